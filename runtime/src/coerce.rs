//! Unsizing, which stable Rust does by itself only for std's pointers.

use crate::{Box, Count, Counted, Downgraded, WeakCount};
use core::any::Any;

/// Turns a pointer to a concrete type into one to a `dyn` type or a slice, in place.
///
/// ```
/// use alloctune::{unsize, Box, Sc};
/// use std::fmt::Display;
///
/// let shown: Box<dyn Display> = unsize!(Box::new(7) => dyn Display);
/// let shared: Sc<[u8]> = unsize!(Sc::new([1, 2]) => [u8]);
/// assert_eq!(format!("{shown} {shared:?}"), "7 [1, 2]");
/// ```
#[macro_export]
macro_rules! unsize {
    ($pointer:expr => $target:ty) => {
        match $pointer {
            // SAFETY: the closure only coerces.
            pointer => unsafe { $crate::Unsize::unsize(pointer, |raw| -> *mut $target { raw }) },
        }
    };
}

/// A pointer that [`unsize!`] takes.
pub trait Unsize<U: ?Sized> {
    /// What it points to now.
    type Value: ?Sized;
    /// The same kind of pointer, to `U`.
    type Output;

    /// # Safety
    /// `coerce` returns its argument, changed by a coercion at most.
    unsafe fn unsize(self, coerce: impl FnOnce(*mut Self::Value) -> *mut U) -> Self::Output;
}

impl<T: ?Sized, U: ?Sized> Unsize<U> for Box<T> {
    type Value = T;
    type Output = Box<U>;

    #[inline]
    unsafe fn unsize(self, coerce: impl FnOnce(*mut T) -> *mut U) -> Box<U> {
        // SAFETY: a coercion keeps the address, layout and destructor.
        unsafe { Box::from_raw(coerce(Box::into_raw(self))) }
    }
}

impl<T: ?Sized, U: ?Sized, C: Count> Unsize<U> for Counted<T, C> {
    type Value = T;
    type Output = Counted<U, C>;

    #[inline]
    unsafe fn unsize(self, coerce: impl FnOnce(*mut T) -> *mut U) -> Counted<U, C> {
        // SAFETY: a coercion keeps the address with its mark, the layout and the destructor.
        unsafe { Counted::from_raw(coerce(core::mem::ManuallyDrop::new(self).marked.as_ptr())) }
    }
}

impl<T: ?Sized, U: ?Sized, C: WeakCount> Unsize<U> for Downgraded<T, C> {
    type Value = T;
    type Output = Downgraded<U, C>;

    #[inline]
    unsafe fn unsize(self, coerce: impl FnOnce(*mut T) -> *mut U) -> Downgraded<U, C> {
        // SAFETY: a coercion keeps the address and layout.
        unsafe { Downgraded::from_raw(coerce(self.into_raw() as *mut T)) }
    }
}

macro_rules! downcasts {
    ($($any:ty),*) => {$(
        impl Box<$any> {
            /// Recovers the concrete type, or gives the box back.
            pub fn downcast<T: Any>(self) -> Result<Box<T>, Self> {
                // SAFETY: the value is a `T`.
                if self.is::<T>() { Ok(unsafe { Box::from_raw(Box::into_raw(self).cast()) }) } else { Err(self) }
            }
        }

        impl<C: Count> Counted<$any, C> {
            /// Recovers the concrete type, or gives the pointer back.
            pub fn downcast<T: Any>(self) -> Result<Counted<T, C>, Self> {
                // SAFETY: the value is a `T`.
                if self.is::<T>() { Ok(unsafe { Counted::from_raw(Self::into_raw(self).cast()) }) } else { Err(self) }
            }
        }
    )*};
}

downcasts!(dyn Any, dyn Any + Send, dyn Any + Send + Sync);
