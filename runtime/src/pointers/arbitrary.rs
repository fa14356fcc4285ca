//! Makes a pooled `Box` from a fuzzer's bytes exactly as the crate arbitrary does std's.

use alloc::boxed::Box as StdBox;
use arbitrary::{Arbitrary, MaxRecursionReached, Result, Unstructured};

use super::Box;

impl<'a, T: Arbitrary<'a>> Arbitrary<'a> for Box<T> {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> Result<Self> {
        StdBox::<T>::arbitrary(bytes).map(Self::from)
    }

    fn arbitrary_take_rest(bytes: Unstructured<'a>) -> Result<Self> {
        StdBox::<T>::arbitrary_take_rest(bytes).map(Self::from)
    }

    fn size_hint(depth: usize) -> (usize, Option<usize>) {
        StdBox::<T>::size_hint(depth)
    }

    fn try_size_hint(depth: usize) -> Result<(usize, Option<usize>), MaxRecursionReached> {
        StdBox::<T>::try_size_hint(depth)
    }
}
