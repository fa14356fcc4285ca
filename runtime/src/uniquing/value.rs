//! The values that are their own keys.

use crate::CloneIntoPlace;
use core::hash::Hash;

/// A value that [`Uniquer::intern`](super::Uniquer::intern) takes: one that is `Clone`, `Hash` and `Eq`, a slice of
/// such, or `str`.
pub trait Internable: CloneIntoPlace + Hash + Eq {
    /// Answers as `==` does. Short keys are the usual ones, and for them a call to `memcmp` is much of a lookup.
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }
}

impl<T: Clone + Hash + Eq> Internable for T {}

impl<E: Clone + Hash + Eq> Internable for [E] {
    #[inline]
    fn is_same(&self, other: &[E]) -> bool {
        let len = self.len();
        if len != other.len() || !(1..=4).contains(&len) || core::mem::size_of::<E>() > 8 {
            return self == other;
        }
        // These cover every item, with no branch on the length to mispredict.
        [0, (len - 1) / 2, len / 2, len - 1].iter().all(|&index| self[index] == other[index])
    }
}

impl Internable for str {
    #[inline]
    fn is_same(&self, other: &str) -> bool {
        let (one, other) = (self.as_bytes(), other.as_bytes());
        one.len() == other.len()
            && match one.len() {
                4..=7 => ends_match::<4>(one, other),
                8..=16 => ends_match::<8>(one, other),
                17..=32 => ends_match::<16>(one, other),
                _ => one == other,
            }
    }
}

/// Compares the first and the last `N` bytes, which may overlap, of two slices of one length.
#[inline]
fn ends_match<const N: usize>(one: &[u8], other: &[u8]) -> bool {
    let last = one.len() - N;
    one[..N] == other[..N] && one[last..][..N] == other[last..][..N]
}
