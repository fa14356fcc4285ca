//! An object and its parts in one allocation, behind a one-word handle.

/// Formats, compares and hashes a handle as the pair of its header and tail.
macro_rules! forward_to_parts {
    ([$($generics:tt)*] $handle:ty) => {
        impl<$($generics)*> $handle {
            /// Lends the header and the tail.
            #[inline]
            pub fn parts(this: &Self) -> (&H, &T) {
                (this, Self::tail(this))
            }
        }

        impl<$($generics)*> core::fmt::Debug for $handle where H: core::fmt::Debug, T: core::fmt::Debug {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                Self::parts(self).fmt(f)
            }
        }

        impl<$($generics)*> PartialEq for $handle where H: PartialEq, T: PartialEq {
            fn eq(&self, other: &Self) -> bool {
                Self::parts(self) == Self::parts(other)
            }
        }

        impl<$($generics)*> Eq for $handle where H: Eq, T: Eq {}

        impl<$($generics)*> PartialOrd for $handle where H: PartialOrd, T: PartialOrd {
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                Self::parts(self).partial_cmp(&Self::parts(other))
            }
        }

        impl<$($generics)*> Ord for $handle where H: Ord, T: Ord {
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                Self::parts(self).cmp(&Self::parts(other))
            }
        }

        impl<$($generics)*> core::hash::Hash for $handle where H: core::hash::Hash, T: core::hash::Hash {
            fn hash<Hasher: core::hash::Hasher>(&self, state: &mut Hasher) {
                Self::parts(self).hash(state)
            }
        }
    };
}

mod block;
mod counted;
mod owned;

pub use counted::{FusedAtomicSc, FusedCounted, FusedSc};
pub use owned::Fused;
