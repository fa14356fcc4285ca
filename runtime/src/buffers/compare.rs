//! Compares text, and calls `memcmp` only where the first bytes do not decide.
//!
//! Empty text never gets there: on some processors `memcmp` is slow on it, most likely for its dangling address.

use alloc::borrow::Cow;
use alloc::string::String as StdString;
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
    String, StdString;
    StdString, String;
}
