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

/// Implements equality and mutable borrowing for a pointer that is the only owner of its `T`.
macro_rules! forward_to_boxed {
    ([$($generics:tt)*] $pointer:ty) => {
        #[allow(clippy::partialeq_ne_impl)] // A value may define `ne` apart from `eq`.
        impl<$($generics)*> PartialEq for $pointer where T: PartialEq {
            forward_to_value!(@compare eq ne);
        }

        impl<$($generics)*> core::borrow::BorrowMut<T> for $pointer {
            #[inline]
            fn borrow_mut(&mut self) -> &mut T {
                self
            }
        }

        impl<$($generics)*> AsMut<T> for $pointer {
            #[inline]
            fn as_mut(&mut self) -> &mut T {
                self
            }
        }
    };
}

/// Implements equality for a pointer with a `ptr_eq`, as std does for `Rc`.
macro_rules! compare_as_counted {
    ([$($generics:tt)*] $pointer:ty) => {
        #[allow(clippy::partialeq_ne_impl)] // A value may define `ne` apart from `eq`.
        impl<$($generics)*> PartialEq for $pointer where T: PartialEq {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                (Self::ptr_eq(self, other) && crate::pointers::identity::implies_equality::<T>()) || T::eq(self, other)
            }

            #[inline]
            fn ne(&self, other: &Self) -> bool {
                !(Self::ptr_eq(self, other) && crate::pointers::identity::implies_equality::<T>()) && T::ne(self, other)
            }
        }
    };
}
