//! The traits that every smart pointer passes on to its value.

/// Implements formatting, ordering, hashing and borrowing for a pointer that derefs to `T`.
macro_rules! forward_to_value {
    ([$($generics:tt)*] $pointer:ty) => {
        impl<$($generics)*> core::fmt::Debug for $pointer where T: core::fmt::Debug {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                T::fmt(self, f)
            }
        }

        impl<$($generics)*> core::fmt::Display for $pointer where T: core::fmt::Display {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                T::fmt(self, f)
            }
        }

        impl<$($generics)*> core::fmt::Pointer for $pointer {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Pointer::fmt(&(&**self as *const T), f)
            }
        }

        impl<$($generics)*> Eq for $pointer where T: Eq {}

        impl<$($generics)*> PartialOrd for $pointer where T: PartialOrd {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                T::partial_cmp(self, other)
            }

            forward_to_value!(@compare lt le gt ge);
        }

        impl<$($generics)*> Ord for $pointer where T: Ord {
            #[inline]
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                T::cmp(self, other)
            }
        }

        impl<$($generics)*> core::hash::Hash for $pointer where T: core::hash::Hash {
            #[inline]
            fn hash<Hasher: core::hash::Hasher>(&self, state: &mut Hasher) {
                T::hash(self, state)
            }
        }

        impl<$($generics)*> core::borrow::Borrow<T> for $pointer {
            #[inline]
            fn borrow(&self) -> &T {
                self
            }
        }

        impl<$($generics)*> AsRef<T> for $pointer {
            #[inline]
            fn as_ref(&self) -> &T {
                self
            }
        }
    };
    // A value may define these apart from `eq` and `partial_cmp`.
    (@compare $($method:ident)*) => {$(
        #[inline]
        fn $method(&self, other: &Self) -> bool {
            T::$method(self, other)
        }
    )*};
}
