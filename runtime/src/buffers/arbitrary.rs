//! Makes the recycled buffers from a fuzzer's bytes exactly as the crate arbitrary does std's.

use arbitrary::{Arbitrary, MaxRecursionReached, Result, Unstructured};

use super::{String, Vec};

macro_rules! made_as_std {
    ([$($param:ident)?] $own:ty, $std:ty) => {
        impl<'a, $($param: Arbitrary<'a>)?> Arbitrary<'a> for $own {
            fn arbitrary(bytes: &mut Unstructured<'a>) -> Result<Self> {
                <$std>::arbitrary(bytes).map(Self::from_std)
            }

            fn arbitrary_take_rest(bytes: Unstructured<'a>) -> Result<Self> {
                <$std>::arbitrary_take_rest(bytes).map(Self::from_std)
            }

            fn size_hint(depth: usize) -> (usize, Option<usize>) {
                <$std>::size_hint(depth)
            }

            fn try_size_hint(depth: usize) -> Result<(usize, Option<usize>), MaxRecursionReached> {
                <$std>::try_size_hint(depth)
            }
        }
    };
}

made_as_std!([] String, alloc::string::String);
made_as_std!([T] Vec<T>, alloc::vec::Vec<T>);
