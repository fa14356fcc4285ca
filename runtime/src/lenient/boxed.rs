//! The lenient `Box`.

use super::Tagged;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

/// Drops a [`Slot`] as the [`Typed`] pointer that it is.
#[derive(Clone, Copy)]
struct Tag(unsafe fn(*mut Slot));

/// Like [`alloctune::Box`](crate::Box), with the drop check of std's.
pub struct Box<T> {
    slot: Slot,
    owns: PhantomData<T>,
}

/// The pointer of a `crate::Box<Tagged<Tag, _>>`.
#[repr(transparent)]
struct Slot(NonNull<Tag>);

// SAFETY: any thread may free a slot, and the box's `PhantomData` speaks for the value.
unsafe impl Send for Slot {}
// SAFETY: a shared slot gives access to nothing.
unsafe impl Sync for Slot {}

/// A [`Slot`] with its type. Its field frees the slot after the value is dropped, even if that panics.
#[repr(transparent)]
struct Typed<T>(crate::Box<Tagged<Tag, ManuallyDrop<T>>>);

// Both drops are always inlined and call nothing else, so that a debug build spends little stack on each link of a list.

impl Drop for Slot {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the slot is transparent over its pointer, the tag was written for its type, and it is not used again.
        unsafe { (mem::transmute::<&Slot, &&Tag>(self).0)(self) }
    }
}

impl<T> Drop for Typed<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the box is transparent over its pointer, and owns a value that it does not drop by itself.
        unsafe { ptr::drop_in_place(ptr::addr_of_mut!((**(self as *mut Self as *mut *mut Tagged<Tag, T>)).value)) }
    }
}

impl<T> Box<T> {
    /// Moves `value` into a slot.
    #[inline]
    #[must_use]
    pub fn new(value: T) -> Self {
        // SAFETY: the functions differ only in what their thin pointer points to.
        let tag = unsafe { mem::transmute::<unsafe fn(*mut Typed<T>), Tag>(ptr::drop_in_place) };
        let tagged = crate::Box::into_raw(crate::Box::new(Tagged { tag, value }));
        // SAFETY: a box's pointer is not null.
        Box { slot: Slot(unsafe { NonNull::new_unchecked(tagged.cast()) }), owns: PhantomData }
    }

    /// Moves the value out and frees the slot, as `*boxed` does for std's `Box`.
    #[inline]
    pub fn into_inner(boxed: Self) -> T {
        // SAFETY: the pointer came from `into_raw`, and is taken back once.
        crate::Box::into_inner(unsafe { crate::Box::from_raw(Self::tagged(&ManuallyDrop::new(boxed))) }).value
    }

    #[inline(always)]
    fn tagged(boxed: &Self) -> *mut Tagged<Tag, T> {
        boxed.slot.0.as_ptr().cast()
    }
}

impl<T> Deref for Box<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box owns an initialized value.
        unsafe { &(*Self::tagged(self)).value }
    }
}

impl<T> DerefMut for Box<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns an initialized value, and is borrowed exclusively.
        unsafe { &mut (*Self::tagged(self)).value }
    }
}

stands_for_value!(Box);
forward_to_boxed!([T] Box<T>);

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
