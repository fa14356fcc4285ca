//! The pooled `Box`.

use super::raw::{Allocation, Emplace};
use crate::pool;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::panic::UnwindSafe;
use core::pin::Pin;
use core::ptr::{self, NonNull};

/// An owned value in a pooled slot, used like std's `Box`.
///
/// ```
/// use alloctune::Box;
///
/// let mut total = Box::new(40);
/// *total += 2;
/// assert_eq!(Box::into_inner(total), 42);
/// ```
#[repr(transparent)]
pub struct Box<T: ?Sized> {
    value: NonNull<T>,
    owns: PhantomData<T>,
}

// SAFETY: a box owns its value alone, and any thread may free a slot.
unsafe impl<T: ?Sized + Send> Send for Box<T> {}
// SAFETY: a shared box only lends a shared value.
unsafe impl<T: ?Sized + Sync> Sync for Box<T> {}
impl<T: ?Sized> Unpin for Box<T> {}
impl<T: ?Sized + UnwindSafe> UnwindSafe for Box<T> {}

impl<T> Box<T> {
    /// Moves `value` into a slot.
    #[inline]
    #[must_use]
    pub fn new(value: T) -> Self {
        let slot = pool::allocate(Layout::new::<T>()).cast::<T>();
        // SAFETY: the slot is new, and has the layout of `T`.
        unsafe { slot.as_ptr().write(value) };
        Box { value: slot, owns: PhantomData }
    }

    /// Moves `value` into a slot, and pins it there.
    #[inline]
    #[must_use]
    pub fn pin(value: T) -> Pin<Self> {
        Box::into_pin(Box::new(value))
    }

    /// Moves the value out and frees the slot, as `*boxed` does for std's `Box`.
    #[inline]
    pub fn into_inner(boxed: Self) -> T {
        let boxed = ManuallyDrop::new(boxed);
        let _vacated = Vacated(&*boxed);
        // SAFETY: the box is never dropped, so the value is read once.
        unsafe { boxed.value.as_ptr().read() }
    }
}

impl<T: ?Sized> Box<T> {
    /// Pins the value where it is.
    #[inline]
    pub fn into_pin(boxed: Self) -> Pin<Self> {
        // SAFETY: the value stays in its slot until it is dropped.
        unsafe { Pin::new_unchecked(boxed) }
    }

    /// Gives up the box without dropping the value. Only [`Box::from_raw`] can free it, not std's `Box`.
    #[inline]
    #[must_use = "losing the pointer will leak memory"]
    pub fn into_raw(boxed: Self) -> *mut T {
        ManuallyDrop::new(boxed).value.as_ptr()
    }

    /// Takes back a box.
    ///
    /// # Safety
    /// `raw` came from this type's [`Box::into_raw`] or [`Box::leak`], and is taken back once.
    #[inline]
    pub unsafe fn from_raw(raw: *mut T) -> Self {
        // SAFETY: a box's pointer is not null.
        Box { value: unsafe { NonNull::new_unchecked(raw) }, owns: PhantomData }
    }

    /// Keeps the value for the rest of the program.
    #[inline]
    pub fn leak<'a>(boxed: Self) -> &'a mut T {
        // SAFETY: the slot is never freed, not even when its thread exits, and nothing else points to it.
        unsafe { &mut *Box::into_raw(boxed) }
    }

    /// Moves the value's bytes into another kind of pointer.
    #[inline]
    pub(crate) fn rehouse<P: Emplace<T>>(boxed: Self) -> P {
        // SAFETY: the original is freed without being dropped.
        let moved = unsafe { P::moved_from(&boxed) };
        drop(Vacated(&*ManuallyDrop::new(boxed)));
        moved
    }
}

// SAFETY: a box's allocation is just its value.
unsafe impl<T: ?Sized> Emplace<T> for Box<T> {
    #[inline]
    fn reserve(value: Layout) -> (Allocation, *mut u8) {
        let allocation = Allocation::new(value);
        let place = allocation.start.as_ptr();
        (allocation, place)
    }

    #[inline]
    unsafe fn adopt(value: *mut T) -> Self {
        // SAFETY: by the caller's promise.
        unsafe { Box::from_raw(value) }
    }
}

/// Frees the slot of a box that is never used again, once its value is gone.
struct Vacated<'a, T: ?Sized>(&'a Box<T>);

impl<T: ?Sized> Drop for Vacated<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the slot was allocated with the value's layout, which only depends on its type and metadata.
        unsafe { pool::free(self.0.value.cast(), Layout::for_value(self.0.value.as_ref())) }
    }
}

impl<T: ?Sized> Drop for Box<T> {
    // Always inlined, so that a debug build spends no extra frame on each link of a list.
    #[inline(always)]
    fn drop(&mut self) {
        let vacated = Vacated(self);
        // SAFETY: the box owns the value. The slot is freed afterwards, even if this panics.
        unsafe { ptr::drop_in_place(vacated.0.value.as_ptr()) }
    }
}

impl<T: Clone> Clone for Box<T> {
    #[inline]
    fn clone(&self) -> Self {
        Box::new(T::clone(self))
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        T::clone_from(self, source);
    }
}

impl<T: ?Sized> Deref for Box<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box owns an initialized value.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Box<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns an initialized value, and is borrowed exclusively.
        unsafe { self.value.as_mut() }
    }
}
