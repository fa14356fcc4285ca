//! The map and the set hold what std's do, on both sides of the size at which they change their hash.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{RefUnwindSafe, UnwindSafe};

use alloctune::{HashMap, HashSet};
use fastrand::Rng;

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

#[test]
fn an_owner_keeps_its_size_auto_traits_and_drop_check() {
    fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(_: &T) {}
    let mut outliving = HashMap::new();
    let name = String::from("a");
    outliving.insert(name.as_str(), 1);
    is_plain(&outliving);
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
        assert_eq!(format!("{ours:?}"), format!("{stds:?}"));
    }
}
