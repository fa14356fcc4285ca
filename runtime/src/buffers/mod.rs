//! std's `Vec` and `String`, with allocations that the thread keeps for its next ones.
//!
//! Every allocation comes from the global allocator and has the layout that std expects. So a value converts to and
//! from std's type for nothing, and either side may grow or free it.
//!
//! This module builds by itself on Rust 1.56.

/// What `Vec` and `String` have in common: the conversions to and from `$std`, and the traits that only look at it.
macro_rules! wraps_std {
    ([$($param:ident)?] $own:ty, $std:ty, $slice:ty) => {
        impl<$($param)?> $own {
            /// An empty one, which allocates nothing.
            #[inline]
            #[must_use]
            pub const fn new() -> Self {
                Self(<$std>::new())
            }

            /// Takes over std's value and its allocation.
            #[inline(always)]
            pub const fn from_std(value: $std) -> Self {
                Self(value)
            }

            /// Looks at std's value as one of these.
            #[inline(always)]
            pub fn from_std_ref(value: &$std) -> &Self {
                // SAFETY: `Self` is a transparent wrapper that adds no invariant.
                unsafe { &*(value as *const $std).cast() }
            }

            /// Lets std's value be changed as one of these.
            #[inline(always)]
            pub fn from_std_mut(value: &mut $std) -> &mut Self {
                // SAFETY: `Self` is a transparent wrapper that adds no invariant.
                unsafe { &mut *(value as *mut $std).cast() }
            }

            /// Hands the contents and the allocation to std's type.
            #[inline(always)]
            pub fn into_std(self) -> $std {
                // SAFETY: the wrapper is forgotten, so the copy is the only owner.
                unsafe { core::ptr::read(&core::mem::ManuallyDrop::new(self).0) }
            }

            /// Lends it as std's type.
            #[inline(always)]
            pub const fn as_std(&self) -> &$std {
                &self.0
            }

            /// Lends it as std's type, to be changed.
            #[inline(always)]
            pub fn as_std_mut(&mut self) -> &mut $std {
                &mut self.0
            }
        }

        impl<$($param)?> Default for $own {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl<$($param)?> core::ops::Deref for $own {
            type Target = $slice;

            #[inline(always)]
            fn deref(&self) -> &$slice {
                &self.0
            }
        }

        impl<$($param)?> core::ops::DerefMut for $own {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $slice {
                &mut self.0
            }
        }

        impl<$($param)?> core::borrow::Borrow<$slice> for $own {
            #[inline]
            fn borrow(&self) -> &$slice {
                self
            }
        }

        // A map with one kind of key can be searched with the other.
        impl<$($param)?> core::borrow::Borrow<$std> for $own {
            #[inline]
            fn borrow(&self) -> &$std {
                self.as_std()
            }
        }

        impl<$($param)?> core::borrow::Borrow<$own> for $std {
            #[inline]
            fn borrow(&self) -> &$own {
                <$own>::from_std_ref(self)
            }
        }

        impl<$($param)?> AsMut<$slice> for $own {
            #[inline]
            fn as_mut(&mut self) -> &mut $slice {
                self
            }
        }

        impl<$($param,)? Range> core::ops::Index<Range> for $own where $std: core::ops::Index<Range> {
            type Output = <$std as core::ops::Index<Range>>::Output;

            #[inline(always)]
            fn index(&self, index: Range) -> &Self::Output {
                &self.0[index]
            }
        }

        impl<$($param,)? Range> core::ops::IndexMut<Range> for $own where $std: core::ops::IndexMut<Range> {
            #[inline(always)]
            fn index_mut(&mut self, index: Range) -> &mut Self::Output {
                &mut self.0[index]
            }
        }

        impl<$($param: core::fmt::Debug)?> core::fmt::Debug for $own {
            #[inline(always)]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                <$slice>::fmt(self, f)
            }
        }

        impl<$($param: Eq)?> Eq for $own {}

        impl<$($param: core::hash::Hash)?> core::hash::Hash for $own {
            #[inline(always)]
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                <$slice>::hash(self, state)
            }
        }
    };
}

/// Methods that allocate nothing, or seldom, and are left to std.
macro_rules! leave_to_std {
    ($($receiver:ty {$(
        fn $name:ident $(<$($param:ident: $bound:path),*>)? ($($argument:ident: $type:ty),*) $(-> $output:ty)?;
    )*})*) => {$($(
        /// As in std.
        #[inline]
        #[track_caller]
        pub fn $name $(<$($param: $bound),*>)? (self: $receiver, $($argument: $type),*) $(-> $output)? {
            self.0.$name($($argument),*)
        }
    )*)*};
}

#[cfg(feature = "arbitrary")]
mod arbitrary;
mod blocks;
mod compare;
mod convert;
mod into_iter;
mod room;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "std")]
mod spares;
mod string;
mod vec;

pub use self::into_iter::IntoIter;
pub use self::string::String;
pub use self::vec::Vec;
