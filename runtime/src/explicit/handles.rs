//! The handles that free themselves into their [`Pool`](super::Pool).

use super::arena::Arena;
use crate::pointers::count::Protocol;
use crate::{Count, Counted, Downgraded, Local, WeakCount, WithWeak};
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

/// A one-word box in a [`Pool`](super::Pool).
///
/// ```
/// use alloctune::{Pool, PoolBox};
///
/// struct Node(u32, Option<PoolBox<Node>>);
///
/// let pool = Pool::new();
/// let list = pool.boxed(Node(1, Some(pool.boxed(Node(2, None)))));
/// assert_eq!((list.0, pool.len()), (1, 2));
/// drop(list);
/// assert!(pool.is_empty());
/// ```
pub struct PoolBox<T> {
    place: Place<T>,
    owns: PhantomData<T>,
}

/// Frees a box's slot. As a field it is dropped after the value, even if that panics.
struct Place<T>(NonNull<T>);

impl<T> Drop for Place<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the slot is a plain one of a pool of `T`, and its box is gone.
        unsafe { free(self.0.cast(), Layout::new::<T>()) }
    }
}

/// # Safety
/// An arena allocated `slot` for that layout, and it is in use until now.
#[inline]
unsafe fn free(slot: NonNull<u8>, layout: Layout) {
    // SAFETY: an arena with a slot in use is never dropped, and neither pools nor handles leave their thread.
    unsafe { Arena::of(slot, layout).free(slot, layout) }
}

impl<T> PoolBox<T> {
    /// # Safety
    /// `place` is a plain slot of a pool, which holds a value and has no other handle.
    #[inline]
    pub(super) unsafe fn from_place(place: NonNull<T>) -> Self {
        PoolBox { place: Place(place), owns: PhantomData }
    }

    /// Moves the value out and frees the slot.
    #[inline]
    pub fn into_inner(boxed: Self) -> T {
        let place = Place(ManuallyDrop::new(boxed).place.0);
        // SAFETY: the box is never dropped, so the value is read once.
        unsafe { place.0.as_ptr().read() }
    }
}

impl<T> Drop for PoolBox<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the box owns the value.
        unsafe { ptr::drop_in_place(self.place.0.as_ptr()) }
    }
}

impl<T> Deref for PoolBox<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box owns an initialized value.
        unsafe { self.place.0.as_ref() }
    }
}

impl<T> DerefMut for PoolBox<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns an initialized value, and is borrowed exclusively.
        unsafe { self.place.0.as_mut() }
    }
}

#[allow(clippy::partialeq_ne_impl)] // A value may define `ne` apart from `eq`.
impl<T: PartialEq> PartialEq for PoolBox<T> {
    forward_to_value!(@compare eq ne);
}

forward_to_value!([T] PoolBox<T>);

/// An [`Sc`](crate::Sc) in a [`Pool`](super::Pool). Its functions are [`Counted`]'s.
///
/// ```
/// use alloctune::{Pool, PoolSc};
///
/// let pool = Pool::new();
/// let first = pool.sc("shared");
/// let second = first.clone();
/// assert_eq!((PoolSc::strong_count(&second), pool.len()), (2, 1));
/// ```
pub type PoolSc<T> = Counted<T, InPool<Local>>;

/// An [`Rc`](crate::Rc) in a [`Pool`](super::Pool). Its functions are [`Counted`]'s.
///
/// ```
/// use alloctune::{Pool, PoolRc, PoolWeak};
///
/// let pool = Pool::new();
/// let value = pool.rc(1);
/// let weak: PoolWeak<i32> = PoolRc::downgrade(&value);
/// drop(value);
/// assert!(weak.upgrade().is_none());
/// ```
pub type PoolRc<T> = Counted<T, InPool<WithWeak>>;

/// A weak reference to the value of a [`PoolRc`], which see for an example.
pub type PoolWeak<T> = Downgraded<T, InPool<WithWeak>>;

/// The count of a pointer into a [`Pool`](super::Pool).
#[repr(transparent)]
pub struct InPool<C>(C);

impl<C: Count> Count for InPool<C> {}

impl WeakCount for InPool<WithWeak> {
    #[inline]
    fn counts(&self) -> &WithWeak {
        &self.0
    }
}

impl<C: Count> Protocol for InPool<C> {
    #[inline]
    fn one() -> Self {
        InPool(C::one())
    }

    #[inline]
    fn get(&self) -> usize {
        self.0.get()
    }

    #[inline]
    fn is_sole_owner(&self) -> bool {
        self.0.is_sole_owner()
    }

    #[inline]
    unsafe fn increment(&self) {
        // SAFETY: by the caller's promise.
        unsafe { self.0.increment() }
    }

    #[inline]
    unsafe fn decrement(count: *const Self, first: bool) -> bool {
        // SAFETY: by the caller's promise. The wrapper is transparent.
        unsafe { C::decrement(count.cast(), first) }
    }

    #[inline]
    fn weak(&self) -> usize {
        self.0.weak()
    }

    #[inline]
    fn release_slot(&self) -> bool {
        self.0.release_slot()
    }

    #[inline]
    unsafe fn free(slot: NonNull<u8>, layout: Layout) {
        // SAFETY: only a pool makes pointers with this count.
        unsafe { free(slot, layout) }
    }
}
