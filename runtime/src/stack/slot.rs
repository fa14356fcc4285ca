//! A caller's slot, which a callee fills.

use crate::{Box, IntoPlace};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

/// Room for one object, with the size and alignment of `Space`. It can be lent to a function that picks the type.
///
/// ```
/// use alloctune::{as_dyn, StackBox, StackSlot};
/// use std::fmt::Display;
///
/// fn describe(slot: &mut StackSlot<[usize; 4]>, count: u32) -> StackBox<'_, dyn Display> {
///     match count {
///         0 => slot.put(as_dyn!("none" => dyn Display)),
///         _ => slot.put(as_dyn!(count => dyn Display)),
///     }
/// }
///
/// let mut slot = StackSlot::new();
/// assert_eq!(describe(&mut slot, 0).to_string(), "none");
/// assert_eq!(describe(&mut slot, 3).to_string(), "3");
/// ```
pub struct StackSlot<Space>(MaybeUninit<Space>);

impl<Space> StackSlot<Space> {
    /// An empty slot.
    #[inline]
    pub const fn new() -> Self {
        StackSlot(MaybeUninit::uninit())
    }

    /// Builds an object in the slot. Use an [`InlineBox`](crate::InlineBox) for one that may not fit.
    ///
    /// # Panics
    /// If the object is larger or more aligned than `Space`.
    #[inline]
    #[track_caller]
    pub fn put<T: ?Sized>(&mut self, source: impl IntoPlace<T>) -> StackBox<'_, T> {
        assert!(super::fits::<Space>(source.layout()), "the object does not fit in the stack slot");
        // SAFETY: the object fits, and the slot stays borrowed for as long as its handle lives.
        let value = unsafe { NonNull::new_unchecked(source.write(self.0.as_mut_ptr().cast())) };
        StackBox { value, slot: PhantomData, owns: PhantomData }
    }
}

impl<Space> Default for StackSlot<Space> {
    fn default() -> Self {
        Self::new()
    }
}

/// The owner of the object in a [`StackSlot`], which see for an example.
pub struct StackBox<'slot, T: ?Sized> {
    value: NonNull<T>,
    slot: PhantomData<&'slot ()>,
    owns: PhantomData<Box<T>>,
}

// SAFETY: the handle owns its object alone.
unsafe impl<T: ?Sized + Send> Send for StackBox<'_, T> {}
// SAFETY: a shared handle only lends a shared object.
unsafe impl<T: ?Sized + Sync> Sync for StackBox<'_, T> {}

impl<T: ?Sized> Deref for StackBox<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the handle owns an initialized object.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for StackBox<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the handle owns an initialized object, and is borrowed exclusively.
        unsafe { self.value.as_mut() }
    }
}

impl<T: ?Sized> Drop for StackBox<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the slot itself never drops what it holds.
        unsafe { ptr::drop_in_place(self.value.as_ptr()) }
    }
}

#[allow(clippy::partialeq_ne_impl)] // A value may define `ne` apart from `eq`.
impl<T: ?Sized + PartialEq> PartialEq for StackBox<'_, T> {
    forward_to_value!(@compare eq ne);
}

forward_to_value!([T: ?Sized] StackBox<'_, T>);
