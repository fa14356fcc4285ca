//! The uniquer.

use crate::log::{events_of, Noisy};
use alloctune::{Equivalent, Internable, Unique, Uniquer};
use fastrand::Rng;
use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};

#[test]
fn handles_are_equal_just_when_their_values_are() {
    let mut rng = Rng::with_seed(5);
    let mut set: Uniquer<[u8]> = Uniquer::new();
    let mut model: HashMap<Vec<u8>, Unique<[u8]>> = HashMap::new();
    for _ in 0..20_000 {
        let mut key: Vec<u8> = (0..rng.usize(..5)).map(|_| rng.u8(..4)).collect();
        let handle = match (rng.u8(..4), model.get(&key).cloned()) {
            (0, Some(handle)) => {
                assert!(set.remove(&handle) && !set.remove(&handle) && set.get(&key[..]).is_none());
                model.remove(&key);
                continue;
            }
            (1, Some(handle)) => {
                if rng.bool() {
                    model.remove(&key);
                }
                key.reverse();
                set.update(handle, <[u8]>::reverse).clone()
            }
            _ => set.intern(&key).clone(),
        };
        assert_eq!(*handle, *key);
        assert!(*model.entry(key).or_insert(handle.clone()) == handle);
        assert_eq!(set.len(), model.len());
    }
}

#[test]
fn keys_that_differ_in_any_one_place_or_in_length_are_told_apart() {
    for len in 0..40 {
        let text = "a".repeat(len);
        let changed = (0..len).map(|at| format!("{}b{}", &text[..at], &text[at + 1..]));
        for other in changed.chain([text.clone(), text.clone() + "a"]) {
            assert_eq!(str::is_same(&text, &other), text == other);
            assert_eq!(<[u8]>::is_same(text.as_bytes(), other.as_bytes()), text == other);
        }
    }
}

#[test]
fn a_composite_key_builds_the_value_only_on_a_miss() {
    #[derive(Hash)]
    struct Call(String, Vec<u8>);
    #[derive(Hash)]
    struct Key<'a>(&'a str, &'a [u8]);
    impl Equivalent<Call> for Key<'_> {
        fn equivalent(&self, call: &Call) -> bool {
            self.0 == call.0 && self.1 == call.1
        }
    }
    let mut set: Uniquer<Call> = Uniquer::new();
    let first = set.intern_with(&Key("f", &[1]), || Call("f".into(), vec![1])).clone();
    assert!(*set.intern_with(&Key("f", &[1]), || -> Call { unreachable!() }) == first);
    assert!(set.get(&Key("f", &[2])).is_none());
}

#[test]
fn an_entry_changed_through_its_cells_is_refiled_or_merged() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Operand(Cell<u8>);
    impl Hash for Operand {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.0.get().hash(state);
        }
    }
    let mut set = Uniquer::new();
    let [one, two] = [1, 2].map(|n| set.intern(&Operand(Cell::new(n))).clone());
    (*one).0.set(3);
    assert_eq!(set.reunique(one.clone()), &one);
    assert_eq!(set.get(&Operand(Cell::new(3))), Some(&one));
    (*one).0.set(2);
    assert_eq!(set.reunique(one), &two);
    assert_eq!(set.len(), 1);
}

#[test]
fn a_value_is_stored_once_changed_in_place_and_dropped_when_unused() {
    let mut set: Uniquer<Noisy> = Uniquer::new();
    let key = Noisy(1);
    let events = events_of(|| {
        set.intern(&key);
        let handle = set.intern(&key).clone();
        let kept = set.update(handle, |value| value.0 = 2).clone();
        set.remove_unused();
        assert_eq!(set.iter().collect::<Vec<_>>(), [&kept]);
        drop(kept);
        set.remove_unused();
    });
    assert_eq!(events, ["clone 1", "drop 2"]);
}
