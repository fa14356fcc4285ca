//! The recycled `Vec` and `String`, against std's.

use crate::log::{events_of, note, Noisy, PANICS_IN_CLONE, PANICS_IN_DROP};
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::hash_map::DefaultHasher;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::panic::{catch_unwind, AssertUnwindSafe};

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The events of random steps of the first `$kinds` kinds. Those from 17 on may leave another capacity than std's.
macro_rules! vec_script {
    ($($vec:ident)::+, $seed:expr, $make:expr, $kinds:expr, $shows_room:expr) => {
        events_of(|| {
            let (mut rng, make) = (Rng::with_seed($seed), $make);
            let (mut a, mut b) = ($($vec)::+::new(), $($vec)::+::with_capacity(rng.usize(..9)));
            for step in 0..80 {
                let (at, count) = (rng.usize(..=a.len()), rng.usize(..12));
                match rng.usize(..$kinds) {
                    0..=2 => a.push(make(step)),
                    3 => a.insert(at, make(step)),
                    4 => note(format!("{:?}", a.pop())),
                    5 => a.truncate(at),
                    6 => a.resize(at + count, make(step)),
                    7 => a.append(&mut b),
                    8 => a.extend_from_slice(&b),
                    9 => b = a.clone(),
                    10 => b.clone_from(&a),
                    11 => b = a.split_off(at),
                    12 => a.reserve(count * count * count),
                    13 => note(a.drain(at..).take(count).count()),
                    14 => a = [make(step), make(step + 1)].into(),
                    15 => std::mem::swap(&mut a, &mut b),
                    16 => {
                        let mut rest = std::mem::take(&mut b).into_iter();
                        note(format!("{:?} {:?} {:?}", rest.nth(count / 4), rest.next_back(), rest.clone()));
                    }
                    17 => a.extend((0..count as u32).map(make)),
                    18 => a.extend((0..count as u32).filter(|n| n % 2 == 0).map(make)),
                    _ => b = a.iter().filter(|_| rng.bool()).cloned().collect(),
                }
                let room = $shows_room.then(|| a.capacity());
                note(format!("{a:?} {room:?} {} {:?} {}", a == b, a.cmp(&b), hash_of(&a)));
            }
        })
    };
}

#[test]
fn a_vec_does_what_stds_does() {
    for seed in 0..40 {
        assert_eq!(vec_script!(alloctune::Vec, seed, Noisy, 20, false), vec_script!(Vec, seed, Noisy, 20, false));
        let (byte, unit) = (|n| n as u8, |_| ());
        assert_eq!(vec_script!(alloctune::Vec, seed, byte, 20, false), vec_script!(Vec, seed, byte, 20, false));
        assert_eq!(vec_script!(alloctune::Vec, seed, unit, 20, true), vec_script!(Vec, seed, unit, 20, true));
    }
}

#[test]
fn elements_of_a_word_or_more_get_stds_capacities() {
    let (wide, large) = (|n| (u64::from(n), Noisy(n)), |n| [u128::from(n); 3]);
    for seed in 0..40 {
        assert_eq!(vec_script!(alloctune::Vec, seed, wide, 17, true), vec_script!(Vec, seed, wide, 17, true));
        assert_eq!(vec_script!(alloctune::Vec, seed, large, 17, true), vec_script!(Vec, seed, large, 17, true));
    }
}

macro_rules! string_script {
    ($($string:ident)::+, $($format:ident)::+, $seed:expr) => {
        events_of(|| {
            let mut rng = Rng::with_seed($seed);
            let (mut a, mut b) = ($($string)::+::new(), $($string)::+::from("é"));
            for step in 0..80 {
                let letter = ['a', 'ß', '€', '🦀'][rng.usize(..4)];
                match rng.usize(..11) {
                    0 | 1 => a.push(letter),
                    2 => a += &b,
                    3 => b = a.clone() + "-",
                    4 => a.clone_from(&b),
                    5 => write!(a, "{step:>4}").unwrap(),
                    6 => b = $($format)::+!("{a:.5}|{letter}"),
                    7 => a = b.chars().rev().collect(),
                    8 => b = [a.clone(), letter.into()].into_iter().collect(),
                    9 => note(format!("{:?}", a.pop())),
                    _ => a.clear(),
                }
                note(format!("{a:?} {b:^9} {} {:?} {}", a == "a", a.cmp(&b), hash_of(&a)));
            }
        })
    };
}

#[test]
fn a_string_does_what_stds_does() {
    for seed in 0..40 {
        assert_eq!(string_script!(alloctune::String, alloctune::format, seed), string_script!(String, format, seed));
    }
}

#[test]
fn concat_joins_what_stds_joins() {
    let long = "é".repeat(5000);
    for parts in [&[][..], &["", ""], &["a", "", "bc"], &["<", &long, ">"]] {
        assert_eq!(alloctune::String::concat(parts), *parts.concat());
    }
}

#[test]
fn recased_and_displayed_text_is_stds() {
    use alloctune::String as Own;
    for text in ["", "Select * FROM t1", "Maß", "ΟΔΟΣ Σ", "İi", &"xY".repeat(5000)] {
        assert_eq!([Own::lowercase(text), Own::uppercase(text)], [text.to_lowercase(), text.to_uppercase()]);
        assert_eq!(Own::ascii_lowercase(text), text.to_ascii_lowercase());
        assert_eq!(Own::ascii_uppercase(text), text.to_ascii_uppercase());
        assert_eq!(Own::displayed(&text.escape_default()), text.escape_default().to_string());
    }
}

#[test]
fn text_of_every_length_is_copied_whole_into_a_used_block() {
    let text: String = ('!'..='~').cycle().take(9000).collect();
    for length in (0..70).chain([1023, 1024, 8192, 8193]) {
        drop(alloctune::String::from(&*" ".repeat(length)));
        let copy = alloctune::String::from(&text[..length]);
        assert!(copy == text[..length] && copy.capacity() >= length);
    }
}

#[test]
fn an_element_that_panics_leaves_the_same_drops_behind() {
    macro_rules! unwinding {
        ($($vec:ident)::+) => {{
            let around = |middle| $($vec)::+::from([1, middle, 3].map(Noisy));
            [
                events_of(|| drop(around(PANICS_IN_DROP))),
                events_of(|| drop(around(PANICS_IN_DROP).into_iter().next())),
                events_of(|| drop(around(PANICS_IN_CLONE).clone())),
                events_of(|| drop(around(PANICS_IN_CLONE).iter().cloned().collect::<$($vec)::+<_>>())),
            ]
        }};
    }
    assert_eq!(unwinding!(alloctune::Vec), unwinding!(Vec));
}

struct Refusing;

impl fmt::Display for Refusing {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Err(fmt::Error)
    }
}

#[test]
fn misuse_panics_in_stds_words() {
    fn message<R>(action: impl FnOnce() -> R) -> String {
        let payload = catch_unwind(AssertUnwindSafe(action)).map(drop).unwrap_err();
        payload
            .downcast_ref::<&str>()
            .map_or_else(|| payload.downcast_ref::<String>().unwrap().clone(), |&it| it.into())
    }
    macro_rules! messages {
        ($($vec:ident)::+, $($format:ident)::+) => {{
            let pair = || $($vec)::+::from([1u64, 2]);
            [
                message(|| pair()[2]),
                message(|| pair().insert(3, 0)),
                message(|| pair().remove(2)),
                message(|| pair().reserve(usize::MAX)),
                message(|| $($vec)::+::<u64>::with_capacity(usize::MAX)),
                message(|| $($format)::+!("é{}", 1).truncate(1)),
                message(|| $($format)::+!("{Refusing}")),
            ]
        }};
    }
    assert_eq!(messages!(alloctune::Vec, alloctune::format), messages!(Vec, format));
    assert_eq!(message(|| alloctune::String::displayed(&Refusing)), message(|| Refusing.to_string()));
}

#[test]
fn either_side_may_grow_and_free_the_others_allocation() {
    for length in 0..40u16 {
        let mut ours = alloctune::Vec::from_std(Vec::from_iter(0..length));
        ours.push(length);
        ours.as_std_mut().push(length + 1);
        let mut plain = ours.into_std();
        alloctune::Vec::from_std_mut(&mut plain).extend([length + 2]);
        assert!(alloctune::Vec::from_std_ref(&plain).iter().copied().eq(0..length + 3));
    }
}

#[test]
fn a_thread_may_use_buffers_while_it_exits() {
    struct Farewell(alloctune::String);
    impl Drop for Farewell {
        fn drop(&mut self) {
            assert_eq!(self.0.clone() + "!", "goodbye!");
        }
    }
    thread_local!(static BEFORE: RefCell<Option<Farewell>> = const { RefCell::new(None) });
    thread_local!(static AFTER: RefCell<Option<Farewell>> = const { RefCell::new(None) });
    let farewell = || Some(Farewell("goodbye".into()));
    let thread = std::thread::spawn(move || [&BEFORE, &AFTER].map(|key| key.with(|it| drop(it.replace(farewell())))));
    thread.join().unwrap();
}

#[test]
fn the_smallest_stack_has_room_for_buffers() {
    let thread = std::thread::Builder::new().stack_size(16 << 10).spawn(|| alloctune::format!("{}", 12).len());
    assert_eq!(thread.unwrap().join().unwrap(), 2);
}

#[test]
fn serde_sees_stds_types() {
    type Ours = alloctune::Vec<(alloctune::String, alloctune::Box<u8>, alloctune::Sc<u8>)>;
    let text = r#"[["a\n",1,2],["",3,4]]"#;
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Ours>(text).unwrap()).unwrap(), text);
    for bad in ["{}", "[[1,2,3]]", r#"[["a","b",3]]"#] {
        let model = serde_json::from_str::<Vec<(String, Box<u8>, u8)>>(bad).unwrap_err();
        assert_eq!(serde_json::from_str::<Ours>(bad).unwrap_err().to_string(), model.to_string());
    }
    for bytes in [&b"text"[..], b"\xff"] {
        use serde::de::{value, Deserialize};
        let source = || value::BytesDeserializer::<value::Error>::new(bytes);
        assert_eq!(alloctune::String::deserialize(source()).map(String::from), String::deserialize(source()));
    }
}

#[test]
fn text_compares_as_stds_does() {
    let texts = ["", "\0", "a", "a\0", "ab", "ac", "b", "bb", "é", "è"];
    for (left, right) in texts.iter().flat_map(|left| texts.map(|right| (*left, right))) {
        let [own, other] = [left, right].map(alloctune::String::from);
        assert_eq!((own.cmp(&other), own < other), (left.cmp(right), left < right));
        assert_eq!([own == other, own == right, left == other], [left == right; 3]);
        let plain = right.to_owned();
        assert_eq!([own == plain, plain == own], [left == right; 2]);
    }
}
