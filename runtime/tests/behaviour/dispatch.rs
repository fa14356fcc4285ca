//! Method tables and inline caches.

use alloctune::{InlineCache, MethodTable};
use fastrand::Rng;
use std::cell::Cell;
use std::collections::HashMap;

#[test]
fn a_cache_agrees_with_a_map_as_tables_change_are_cloned_and_replaced() {
    const NAMES: [&str; 3] = ["area", "draw", "größe"];
    let mut rng = Rng::with_seed(4);
    let sites = NAMES.map(InlineCache::new);
    let mut tables = vec![(MethodTable::new(), HashMap::new()); 6];
    for step in 0..20_000 {
        let (which, name) = (rng.usize(..tables.len()), rng.usize(..NAMES.len()));
        let other = tables[rng.usize(..tables.len())].clone();
        let (table, model) = &mut tables[which];
        match rng.u8(..20) {
            0 | 1 => assert_eq!(table.insert(NAMES[name], step), model.insert(NAMES[name], step)),
            2 => assert_eq!(table.remove(NAMES[name]), model.remove(NAMES[name])),
            3 => (*table, *model) = other,
            4 => (*table, *model) = (other.0.iter().collect(), other.1),
            _ => assert_eq!(sites[name].get(table), model.get(NAMES[name]).copied()),
        }
    }
}

#[test]
fn a_site_looks_up_once_for_each_of_four_unchanged_tables() {
    struct Name<'a>(&'a Cell<u32>);
    impl AsRef<str> for Name<'_> {
        fn as_ref(&self) -> &str {
            self.0.set(self.0.get() + 1);
            "id"
        }
    }
    let lookups = Cell::new(0);
    let site = InlineCache::new(Name(&lookups));
    let tables = [1, 2, 3, 4].map(|id| MethodTable::from_iter([("id", id)]));
    assert_eq!(tables.iter().cycle().take(40).filter_map(|table| site.get(table)).sum::<u32>(), 100);
    assert_eq!(lookups.get(), 4);
}
