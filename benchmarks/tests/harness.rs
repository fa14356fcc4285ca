//! Compiles the harness here, so that it is formatted and linted, and tests its values.

#[allow(dead_code, unused_imports)]
#[path = "../harness/lib.rs"]
mod harness;

use std::rc::Rc;

use harness::{Input, Sample, Sink, keep};

fn made<T: Sample>(seed: u64) -> T {
    Input::new(seed, &["one", "two"]).sample()
}

#[test]
fn a_fix_that_changes_a_pointer_gets_the_same_values() {
    let mut longest = 0;
    for seed in 0..200 {
        let (boxed, text, list, last): (Box<u64>, String, Vec<u32>, u8) = made(seed);
        let plain: (u64, Rc<str>, Rc<[u32]>, u8) = made(seed);
        assert_eq!((*boxed, &*text, &*list, last), (plain.0, &*plain.1, &*plain.2, plain.3));
        longest = list.len().max(longest);
    }
    assert!(longest > 16);
}

#[test]
fn a_recursive_type_stays_finite() {
    struct Tree(Vec<Tree>, Option<Box<Tree>>);

    impl Sample for Tree {
        fn sample(input: &mut Input) -> Self {
            input.build(&[|input| Tree(input.sample(), input.sample())], &[])
        }
    }

    fn size(tree: &Tree) -> usize {
        1 + tree.0.iter().chain(tree.1.as_deref()).map(size).sum::<usize>()
    }

    let largest = (0..200).map(|seed| size(&made(seed))).max().unwrap();
    assert!((20..1000).contains(&largest), "{largest}");
}
