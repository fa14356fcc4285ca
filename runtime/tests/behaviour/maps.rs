//! The hash maps and the set hold what std's do, on both sides of each size at which they change their form.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{RefUnwindSafe, UnwindSafe};

use alloctune::{small_map, HashMap, HashSet};
use fastrand::Rng;

use crate::log::{events_of, note, Noisy};

#[test]
fn random_edits_leave_what_they_leave_in_stds() {
    for seed in 0..6 {
        let (mut rng, keys) = (Rng::with_seed(seed), 10 + 150 * seed as usize);
        let (mut map, mut model) = (HashMap::new(), BTreeMap::new());
        let (mut set, mut members) = (HashSet::new(), BTreeSet::new());
        for step in 0..1200 {
            let number = rng.usize(..keys);
            let key = number.to_string().repeat(1 + number % 12);
            match rng.u8(..8) {
                0..=2 => assert_eq!(map.insert(key.clone(), step), model.insert(key, step)),
                3 => assert_eq!(map.entry(key.clone()).or_insert(step), model.entry(key).or_insert(step)),
                4 => assert_eq!(map.remove(key.as_str()), model.remove(key.as_str())),
                5 => assert_eq!(map.get(key.as_str()), model.get(key.as_str())),
                _ => assert_eq!(set.insert(number), members.insert(number)),
            }
        }
        assert!(model.iter().all(|(key, value)| map[key] == *value) && members.iter().all(|it| set.contains(it)));
        assert_eq!(map, model.clone().into_iter().collect());
        assert_eq!(map.into_iter().collect::<BTreeMap<_, _>>(), model);
        assert_eq!(set.into_iter().collect::<BTreeSet<_>>(), members);
    }
}

macro_rules! script {
    ($home:path, $seed:expr) => {
        events_of(|| {
            use $home as home;
            let (mut rng, keys) = (Rng::with_seed($seed), 3 + $seed as u32 * 2);
            let mut map = home::HashMap::with_capacity($seed as usize % 11);
            for step in 1000..1150 {
                let (key, value) = (rng.u32(..keys), Noisy(step));
                note(match rng.u8(..24) {
                    0..=6 => format!("{:?}", map.insert(key, value)),
                    7 | 8 => format!("{:?}", map.entry(key).and_modify(|it| it.0 += 1).or_insert(value)),
                    9 => format!("{:?}", (*map.entry(key).key(), map.entry(key).or_insert_with_key(|&it| Noisy(it)))),
                    20 => match map.entry(key) {
                        home::Entry::Occupied(entry) => format!("{:?}", entry.remove_entry()),
                        home::Entry::Vacant(entry) => format!("{:?}", entry.into_key()),
                    },
                    10 | 11 => match map.entry(key) {
                        home::Entry::Occupied(entry) => format!("{:?}", (*entry.key(), entry.remove())),
                        home::Entry::Vacant(entry) => format!("{:?}", (*entry.key(), entry.insert(value))),
                    },
                    12 | 13 => format!("{:?}", map.remove(&key)),
                    14 | 15 => format!("{:?}", (map.get_mut(&key).map(|it| it.0 += 1), map.get_key_value(&key))),
                    16 => format!("{:?}", map.retain(|it, _| *it != key)),
                    17 => format!("{:?}", map.extend([(key, value), (1, Noisy(2))])),
                    18 => format!("{:?}", (map.reserve(rng.usize(..4)), map.shrink_to_fit(), map.len())),
                    19 => format!("{:?}", map.keys().zip(map.values()).max()),
                    _ => {
                        let plain: home::HashMap<u32, u32> = map.iter().map(|(key, value)| (*key, value.0)).collect();
                        let other = home::HashMap::from([(key, step)]);
                        let sorted: BTreeMap<u32, u32> = plain.clone().into_iter().collect();
                        let is_same = plain == sorted.clone().into_iter().collect();
                        format!("{sorted:?} {other:?} {is_same} {}", plain == other)
                    }
                });
            }
            (0..keys).for_each(|key| drop(map.remove(&key)));
        })
    };
}

#[test]
fn a_small_map_shows_and_drops_what_stds_does() {
    for seed in 0..12 {
        assert_eq!(script!(small_map, seed), script!(std::collections::hash_map, seed));
    }
}

#[test]
fn a_missing_index_panics_in_stds_words() {
    let words = |index: fn() -> u8| std::panic::catch_unwind(index).unwrap_err().downcast::<String>().unwrap();
    assert_eq!(
        words(|| small_map::HashMap::from([(1, 1)])[&2]),
        words(|| std::collections::HashMap::from([(1, 1)])[&2])
    );
}

#[test]
fn an_owner_keeps_its_size_auto_traits_and_drop_check() {
    fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(_: &T) {}
    let mut outliving = HashMap::new();
    let name = String::from("a");
    outliving.insert(name.as_str(), 1);
    is_plain(&outliving);
    is_plain(&small_map::HashMap::from([(1, 1)]));
    assert!(size_of::<small_map::HashMap<u8, u8>>() <= size_of::<std::collections::HashMap<u8, u8>>());
    assert_eq!(format!("{outliving:?} {:?}", HashSet::from([2])), r#"{"a": 1} {2}"#);
    assert_eq!(size_of::<Option<HashMap<u8, u8>>>(), size_of::<std::collections::HashMap<u8, u8>>());
}

#[test]
fn serde_reads_writes_and_complains_as_for_stds() {
    type Ours = (HashMap<String, u8>, HashSet<u8>);
    type Stds = (std::collections::HashMap<String, u8>, std::collections::HashSet<u8>);
    for text in [r#"[{"a":1,"a":2},[3,3]]"#, "[{},[]]", "[[],[]]", "[{},{}]", r#"[{"a":-1},[]]"#] {
        let ours = serde_json::from_str::<Ours>(text).and_then(|it| serde_json::to_string(&it));
        let stds = serde_json::from_str::<Stds>(text).and_then(|it| serde_json::to_string(&it));
        let small = serde_json::from_str::<(small_map::HashMap<String, u8>, HashSet<u8>)>(text);
        assert_eq!(format!("{ours:?}"), format!("{stds:?}"));
        assert_eq!(format!("{:?}", small.and_then(|it| serde_json::to_string(&it))), format!("{stds:?}"));
    }
}
