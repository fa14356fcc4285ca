//! Lookups by name and by number, in maps on both sides of the size at which ours turns to SipHash, and the
//! life of a sorted map on both sides of the size at which ours turns to a tree.

use super::{Case, Pass};
use rustc_hash::FxHashMap;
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
                    let mut map = <$map>::new();
                    map.extend(names.iter().map(String::as_str).zip(0..));
                    black_box(black_box(&map).clone().into_values().sum::<usize>());
                    map.len()
                };
                (0..LOOKUPS / $entries).map(life).sum()
            })
        }
    };
}

fn sorted_cases() -> [Case; 3] {
    macro_rules! case {
        ($entries:literal) => {
            Case::new(
                "BTreeMap",
                concat!("life with ", $entries, " names"),
                &[
                    ("ours", lives!(alloctune::BTreeMap<&str, usize>, $entries)),
                    ("std", lives!(std::collections::BTreeMap<&str, usize>, $entries)),
                ],
            )
        };
    }
    [case!(4), case!(24), case!(1000)]
}

pub(super) fn cases() -> Vec<Case> {
    macro_rules! case {
        ($entries:literal, $keys:literal, $key:expr) => {
            Case::new(
                "HashMap",
                concat!($entries, " ", $keys),
                &[
                    ("ours", lookups!(alloctune::HashMap<_, usize>, $entries, $key)),
                    ("std", lookups!(std::collections::HashMap<_, usize>, $entries, $key)),
                    ("FxHashMap", lookups!(FxHashMap<_, usize>, $entries, $key)),
                ],
            )
        };
    }
    let cases = [case!(50, "names", name), case!(50, "numbers", std::convert::identity::<usize>)];
    cases
        .into_iter()
        .chain([case!(5000, "names", name), case!(5000, "numbers", std::convert::identity::<usize>)])
        .chain(sorted_cases())
        .collect()
}

fn name(number: usize) -> String {
    format!("name_{number}")
}
