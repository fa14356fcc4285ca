//! The sorted map does what std's does, on both sides of the size at which it becomes a tree.

use std::marker::PhantomPinned;
use std::panic::{RefUnwindSafe, UnwindSafe};

use fastrand::Rng;

use crate::buffers::hash_of;
use crate::log::{events_of, note, Noisy, PANICS_IN_DROP};

macro_rules! script {
    ($home:path, $seed:expr) => {
        events_of(|| {
            use $home as home;

            use home::btree_map::Entry;
            let (mut rng, keys) = (Rng::with_seed($seed), 4 + $seed as u32 * 6);
            let mut map = home::BTreeMap::new();
            for step in 1000..1150 {
                let (key, value) = (Noisy(rng.u32(..keys)), Noisy(step));
                let seen = match rng.u8(..40) {
                    0..=15 => format!("{:?}", map.insert(key, value)),
                    16..=19 => format!("{:?}", map.entry(key).and_modify(|it| it.0 += 1).or_insert(value)),
                    20..=22 => match map.entry(key) {
                        Entry::Occupied(entry) => format!("{:?}", (entry.key().0, entry.get().0, entry.remove())),
                        Entry::Vacant(entry) => format!("{:?}", (entry.key().0, entry.insert(value))),
                    },
                    23 | 24 => format!("{:?}", map.remove(&key)),
                    25 | 26 => format!("{:?}", (map.get_mut(&key).map(|it| it.0 += 1), map.get_key_value(&key))),
                    27 => format!("{:?}", map.retain(|key, value| (key.0 + value.0) % 9 != 0)),
                    28 => format!("{:?}", map.extend([(key, value), (Noisy(1), Noisy(2))])),
                    29 => format!("{:?}", (map.iter().max(), map.keys().min(), map.values().last(), map.len())),
                    30 => format!("{:?}", map.values_mut().rev().nth(1)),
                    31 => format!("{} {:?}", map.contains_key(&key), map.iter_mut()),
                    32 => format!("{:?}", map.clone().into_iter().nth(2)),
                    33 => format!("{:?} {:?}", map.clone().into_keys().last(), map.clone().into_values()),
                    34..=36 => {
                        let other: home::BTreeMap<_, _> =
                            (0..rng.u32(..50)).map(|at| (Noisy(rng.u32(..keys)), Noisy(at))).collect();
                        format!("{other:?} {:?}", (map == other, map.cmp(&other), map.partial_cmp(&other)))
                    }
                    _ => hash_of(&map).to_string(),
                };
                note(seen);
            }
            map.insert(Noisy(2), Noisy(PANICS_IN_DROP));
        })
    };
}

#[test]
fn random_edits_show_and_drop_what_they_do_in_stds() {
    for seed in 0..12 {
        assert_eq!(script!(alloctune, seed), script!(std::collections, seed));
    }
}

#[test]
#[should_panic(expected = "no entry found for key")]
fn a_missing_index_panics_in_stds_words() {
    note(alloctune::BTreeMap::from([(1, 1)])[&2]);
}

#[test]
fn an_owner_keeps_its_size_and_auto_traits() {
    fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    type Odd = (PhantomPinned, &'static mut u8);
    is_plain::<(alloctune::BTreeMap<u8, Odd>, alloctune::btree_map::IntoIter<u8, Odd>)>();
    macro_rules! sizes {
        ($($home:ident)::*) => {{
            use $($home)::*::{btree_map, BTreeMap};
            [size_of::<BTreeMap<u8, u8>>(), size_of::<btree_map::Iter<u8, u8>>(), size_of::<btree_map::IntoIter<u8, u8>>()]
        }};
    }
    assert_eq!(sizes!(alloctune), sizes!(std::collections));
}

#[test]
fn serde_reads_writes_and_complains_as_for_stds() {
    type Stds = std::collections::BTreeMap<String, u8>;
    for text in [r#"{"b":1,"a":2,"b":3}"#, "{}", "[]", r#"{"a":-1}"#] {
        let ours =
            serde_json::from_str::<alloctune::BTreeMap<String, u8>>(text).and_then(|it| serde_json::to_string(&it));
        let stds = serde_json::from_str::<Stds>(text).and_then(|it| serde_json::to_string(&it));
        assert_eq!(format!("{ours:?}"), format!("{stds:?}"));
    }
}
