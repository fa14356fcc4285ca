//! A box with room of its own.

use crate::pointers::raw::{with_address, Allocation};
use crate::{Box, CloneIntoPlace, IntoPlace};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::{self, NonNull};

/// Holds an object inside itself if it fits in `WORDS` words, and in a pooled slot if not.
///
/// ```
/// use alloctune::{as_dyn, InlineBox};
///
/// type Task = InlineBox<dyn Fn() -> usize, 2>;
///
/// let (step, table) = (2, [1u8; 100]);
/// let small = Task::new(as_dyn!(move || step => dyn Fn() -> usize));
/// let large = Task::new(as_dyn!(move || table.len() => dyn Fn() -> usize));
/// assert_eq!(small() + large(), 102);
/// assert!(!InlineBox::is_spilled(&small) && InlineBox::is_spilled(&large));
/// ```
pub struct InlineBox<T: ?Sized, const WORDS: usize = 4> {
    /// A spilled object's pointer, or else just the length or vtable, at the address [`INSIDE`].
    value: NonNull<T>,
    /// In a cell, as the object may have cells of its own.
    space: UnsafeCell<MaybeUninit<[*const (); WORDS]>>,
    owns: PhantomData<T>,
}

/// No spilled object lies there: its address is an allocation's, or a power of two if it is empty.
const INSIDE: *mut u8 = usize::MAX as *mut u8;

// SAFETY: the box owns its object alone.
unsafe impl<T: ?Sized + Send, const WORDS: usize> Send for InlineBox<T, WORDS> {}
// SAFETY: a shared box only lends a shared object.
unsafe impl<T: ?Sized + Sync, const WORDS: usize> Sync for InlineBox<T, WORDS> {}
impl<T: ?Sized + UnwindSafe, const WORDS: usize> UnwindSafe for InlineBox<T, WORDS> {}
impl<T: ?Sized + RefUnwindSafe, const WORDS: usize> RefUnwindSafe for InlineBox<T, WORDS> {}

impl<T: ?Sized, const WORDS: usize> InlineBox<T, WORDS> {
    /// Builds the object, inside if it fits.
    #[inline]
    pub fn new(source: impl IntoPlace<T>) -> Self {
        let mut space = MaybeUninit::<[*const (); WORDS]>::uninit();
        // SAFETY: either place is fit for the layout. Rust values may move, so the space may too.
        let value = unsafe {
            NonNull::new_unchecked(if super::fits::<[usize; WORDS]>(source.layout()) {
                with_address(source.write(space.as_mut_ptr().cast()), INSIDE)
            } else {
                let allocation = Allocation::new(source.layout());
                let value = source.write(allocation.start.as_ptr());
                allocation.keep();
                value
            })
        };
        InlineBox { value, space: UnsafeCell::new(space), owns: PhantomData }
    }

    /// Whether the object is in a pooled slot.
    #[inline]
    pub fn is_spilled(this: &Self) -> bool {
        this.value.as_ptr().cast() != INSIDE
    }

    #[inline]
    fn object(this: &Self) -> *mut T {
        let address = if Self::is_spilled(this) { this.value.as_ptr().cast() } else { this.space.get().cast() };
        with_address(this.value.as_ptr(), address)
    }
}

impl<T: ?Sized, const WORDS: usize> Deref for InlineBox<T, WORDS> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box owns an initialized object.
        unsafe { &*Self::object(self) }
    }
}

impl<T: ?Sized, const WORDS: usize> DerefMut for InlineBox<T, WORDS> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns an initialized object, and is borrowed exclusively.
        unsafe { &mut *Self::object(self) }
    }
}

impl<T: ?Sized, const WORDS: usize> Drop for InlineBox<T, WORDS> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the box owns the object. A spilled one was allocated just as a `Box` is.
        unsafe {
            if Self::is_spilled(self) {
                drop_spilled(self.value);
            } else {
                ptr::drop_in_place(Self::object(self));
            }
        }
    }
}

/// # Safety
/// As for [`Box::from_raw`].
#[inline(never)]
unsafe fn drop_spilled<T: ?Sized>(value: NonNull<T>) {
    // SAFETY: by the caller's promise.
    drop(unsafe { Box::from_raw(value.as_ptr()) });
}

impl<T: ?Sized + CloneIntoPlace, const WORDS: usize> Clone for InlineBox<T, WORDS> {
    fn clone(&self) -> Self {
        Self::new(T::to_source(self))
    }
}

#[allow(clippy::partialeq_ne_impl)] // A value may define `ne` apart from `eq`.
impl<T: ?Sized + PartialEq, const WORDS: usize> PartialEq for InlineBox<T, WORDS> {
    forward_to_value!(@compare eq ne);
}

forward_to_value!([T: ?Sized, const WORDS: usize] InlineBox<T, WORDS>);
