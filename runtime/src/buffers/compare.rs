//! Compares text, and calls `memcmp` only where the first bytes do not decide.
//!
//! Besides the call, that spares empty text a masked load from a dangling address, which some processors take long over.

use alloc::borrow::Cow;
use core::cmp::Ordering;

use super::String;

#[inline(always)]
fn are_equal(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && (left.is_empty() || left[0] == right[0] && left == right)
}

impl PartialOrd for String {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for String {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let (left, right) = (self.as_bytes(), other.as_bytes());
        match (left.first(), right.first()) {
            (Some(own), Some(others)) if own == others => left.cmp(right),
            (own, others) => own.cmp(&others),
        }
    }
}

macro_rules! compare_as_text {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            #[inline(always)]
            fn eq(&self, other: &$right) -> bool {
                are_equal(self.as_bytes(), other.as_bytes())
            }
        }
    )*};
}

compare_as_text! {
    String, String;
    String, str;
    String, &str;
    String, Cow<'_, str>;
    str, String;
    &str, String;
    Cow<'_, str>, String;
}
