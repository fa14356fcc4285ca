//! Making and dropping 1,000 strings, or vectors that grow one element at a time.

use super::{Case, Pass};
use compact_str::CompactString;
use fastrand::Rng;
use smallvec::SmallVec;
use std::hint::black_box;

const COUNT: usize = 1000;

/// Makes a value from each of `COUNT` lengths in `1..=LONGEST`, and then drops them all.
fn batches<T: 'static, const LONGEST: usize>(make: impl Fn(usize) -> T + 'static) -> Pass {
    let mut rng = Rng::with_seed(7);
    let lengths: Vec<usize> = (0..COUNT).map(|_| rng.usize(1..=LONGEST)).collect();
    let mut values = Vec::with_capacity(COUNT);
    Box::new(move || {
        values.extend(lengths.iter().map(|&length| make(length)));
        black_box(&mut values).clear();
        COUNT
    })
}

fn copies<S: for<'text> From<&'text str> + 'static, const LONGEST: usize>() -> Pass {
    let text = "x".repeat(LONGEST);
    batches::<S, LONGEST>(move |length| S::from(&text[..length]))
}

macro_rules! pushes {
    ($vec:ty, $longest:literal) => {
        || {
            batches::<$vec, $longest>(|length| {
                let mut numbers = <$vec>::new();
                (0..length).for_each(|number| numbers.push(number));
                numbers
            })
        }
    };
}

pub(super) fn cases() -> Vec<Case> {
    macro_rules! cases {
        ($longest_text:literal, $longest_vec:literal) => {
            [
                Case::new(
                    "String",
                    concat!("copies of up to ", $longest_text, " B"),
                    &[
                        ("ours", copies::<alloctune::String, $longest_text>),
                        ("std", copies::<String, $longest_text>),
                        ("compact_str", copies::<CompactString, $longest_text>),
                    ],
                ),
                Case::new(
                    "Vec",
                    concat!("up to ", $longest_vec, " pushes"),
                    &[
                        ("ours", pushes!(alloctune::Vec<usize>, $longest_vec)),
                        ("std", pushes!(Vec<usize>, $longest_vec)),
                        ("smallvec", pushes!(SmallVec<[usize; 4]>, $longest_vec)),
                    ],
                ),
            ]
        };
    }
    [cases!(16, 4), cases!(100, 30)].into_iter().flatten().collect()
}
