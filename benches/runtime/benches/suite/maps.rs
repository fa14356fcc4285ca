//! Lookups by name and by number, in maps on both sides of the size at which ours turns to SipHash, and the
//! life of each listed map on both sides of the size at which it outgrows its list.

use super::{Case, Pass};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;

const LOOKUPS: usize = 10_000;

macro_rules! lookups {
    ($map:ty, $entries:literal, $key:expr) => {
        || -> Pass {
            let map: $map = (0..$entries).map(|number| ($key(number), number)).collect();
            let keys: Vec<_> = (0..LOOKUPS).map(|at| $key(at * 7919 % $entries)).collect();
            Box::new(move || keys.iter().filter(|&key| black_box(&map).contains_key(key)).count())
        }
    };
}

macro_rules! lives {
    ($map:ty, $entries:literal) => {
        || -> Pass {
            let names: Vec<String> = (0..$entries).map(|at| name(at * 7919 % $entries)).collect();
            Box::new(move || {
                let life = |_| {
                    let mut map = <$map>::default();
                    map.extend(names.iter().map(String::as_str).zip(0..));
                    black_box(black_box(&map).clone().into_values().sum::<usize>());
                    map.len()
                };
                (0..LOOKUPS / $entries).map(life).sum()
            })
        }
    };
}

fn listed_cases() -> [Case; 6] {
    macro_rules! case {
        ($group:literal, $entries:literal, $($peer:literal $map:ty),*) => {
            Case::new($group, concat!("life with ", $entries, " names"), &[$(($peer, lives!($map, $entries))),*])
        };
    }
    macro_rules! tree {
        ($entries:literal) => {
            case!("BTreeMap", $entries, "ours" alloctune::BTreeMap<&str, usize>, "std" BTreeMap<&str, usize>)
        };
    }
    macro_rules! table {
        ($entries:literal) => {
            case!("small_map", $entries, "ours" alloctune::small_map::HashMap<&str, usize>,
                "std" HashMap<&str, usize>, "FxHashMap" FxHashMap<&str, usize>)
        };
    }
    [table!(4), table!(24), table!(1000), tree!(4), tree!(24), tree!(1000)]
}

pub(super) fn cases() -> Vec<Case> {
    macro_rules! case {
        ($entries:literal, $keys:literal, $key:expr) => {
            Case::new(
                "HashMap",
                concat!($entries, " ", $keys),
                &[
                    ("ours", lookups!(alloctune::HashMap<_, usize>, $entries, $key)),
                    ("std", lookups!(HashMap<_, usize>, $entries, $key)),
                    ("FxHashMap", lookups!(FxHashMap<_, usize>, $entries, $key)),
                ],
            )
        };
    }
    let cases = [case!(50, "names", name), case!(50, "numbers", std::convert::identity::<usize>)];
    cases
        .into_iter()
        .chain([case!(5000, "names", name), case!(5000, "numbers", std::convert::identity::<usize>)])
        .chain(listed_cases())
        .collect()
}

fn name(number: usize) -> String {
    format!("name_{number}")
}
