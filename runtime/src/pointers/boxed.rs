//! The pooled `Box`.

use super::raw::{Allocation, Emplace};
use crate::pool;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{needs_drop, ManuallyDrop};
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
    slot: Slot<T>,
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
        Box { slot: Slot(slot), owns: PhantomData }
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
        let slot = ManuallyDrop::new(boxed).slot.0;
        // SAFETY: the box is never dropped, so the value is read once, and the slot freed once.
        unsafe {
            let value = slot.as_ptr().read();
            free(slot);
            value
        }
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
        ManuallyDrop::new(boxed).slot.0.as_ptr()
    }

    /// Takes back a box.
    ///
    /// # Safety
    /// `raw` came from this type's [`Box::into_raw`] or [`Box::leak`], and is taken back once.
    #[inline]
    pub unsafe fn from_raw(raw: *mut T) -> Self {
        // SAFETY: a box's pointer is not null.
        Box { slot: Slot(unsafe { NonNull::new_unchecked(raw) }), owns: PhantomData }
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
        drop(Slot(ManuallyDrop::new(boxed).slot.0));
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

/// Frees a box's slot. As a field it is dropped after the value, even if that panics.
#[repr(transparent)]
struct Slot<T: ?Sized>(NonNull<T>);

impl<T: ?Sized> Drop for Slot<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the box is not used again.
        unsafe {
            if needs_drop::<T>() {
                free_out_of_line(self.0)
            } else {
                free(self.0)
            }
        }
    }
}

/// # Safety
/// `value` is the pointer of a box that is not used again.
#[inline]
unsafe fn free<T: ?Sized>(value: NonNull<T>) {
    // SAFETY: the slot was allocated with the value's layout, which only depends on its type and metadata.
    unsafe { pool::free(value.cast(), Layout::for_value(value.as_ref())) }
}

/// Keeps drop glue, which may be recursive, as small in code and in stack as it is with std's `Box`.
///
/// # Safety
/// As for [`free`].
#[inline(never)]
#[allow(improper_ctypes_definitions)] // Only Rust calls it. The ABI says that it cannot unwind.
unsafe extern "C" fn free_out_of_line<T: ?Sized>(value: NonNull<T>) {
    // SAFETY: by the caller's promise.
    unsafe { free(value) }
}

impl<T: ?Sized> Drop for Box<T> {
    // Always inlined and with no temporaries, so that a debug build spends no extra stack on each link of a list.
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the box owns the value, and is transparent over its pointer.
        unsafe { ptr::drop_in_place(*(self as *mut Self as *mut *mut T)) }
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
        unsafe { self.slot.0.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Box<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns an initialized value, and is borrowed exclusively.
        unsafe { self.slot.0.as_mut() }
    }
}
