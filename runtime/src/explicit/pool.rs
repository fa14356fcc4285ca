//! The pool itself.

use super::arena::Arena;
use super::handles::{InPool, PoolBox, PoolRc, PoolSc};
use super::slot::state::{Initialized, Movable, State, Uninitialized};
use super::slot::Slot;
use crate::pointers::count::Protocol;
use crate::pointers::counted::{count_of, slot_layout};
use crate::{Count, Counted};
use alloc::boxed::Box;
use core::alloc::Layout;
use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

/// Slots for values of one type, on one thread. Its blocks double in size, and are freed when it is dropped.
///
/// A [`Slot`] is freed by hand. [`PoolBox`], [`PoolSc`] and [`PoolRc`] free themselves. None of them borrows the pool,
/// so they nest, and can be kept beside it. That is sound because a pool that is dropped while slots are in use leaks
/// its memory; in a debug build it also panics.
///
/// ```
/// use alloctune::Pool;
///
/// let pool = Pool::new();
/// let mut slot = pool.alloc(String::from("po")).into_mutable();
/// slot.push_str("ol");
/// assert_eq!(pool.take(slot), "pool");
/// assert!(pool.is_empty());
/// ```
pub struct Pool<T> {
    arenas: Arenas,
    serves: PhantomData<fn(T) -> T>,
}

/// The arenas for plain values, `PoolSc`s and `PoolRc`s. Handles reach them through their pages, so they are kept by a
/// raw pointer. The destructor is not generic, so `T` may borrow from what is dropped first.
struct Arenas(NonNull<[Arena; 3]>);

impl Arenas {
    #[inline]
    fn get(&self) -> &[Arena; 3] {
        // SAFETY: they are freed only when this is dropped.
        unsafe { self.0.as_ref() }
    }

    fn live(&self) -> usize {
        self.get().iter().map(Arena::live).sum()
    }
}

impl Drop for Arenas {
    fn drop(&mut self) {
        let live = self.live();
        if live == 0 {
            // SAFETY: they came from a box, and no handle is left to reach them.
            return drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
        #[cfg(feature = "std")]
        if std::thread::panicking() {
            return;
        }
        debug_assert!(live == 0, "a pool was dropped with {live} slots in use");
    }
}

impl<T> Pool<T> {
    const SLOT: Layout = Layout::new::<T>();

    /// A pool with no blocks yet.
    pub fn new() -> Self {
        Pool { arenas: Arenas(Box::leak(Box::<[Arena; 3]>::default()).into()), serves: PhantomData }
    }

    /// The number of slots in use.
    pub fn len(&self) -> usize {
        self.arenas.live()
    }

    /// Whether no slot is in use.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Gives up the pool, and leaves its slots valid for the rest of the program.
    pub fn leak(self) {
        core::mem::forget(self);
    }

    /// Takes a slot, to be written later.
    #[inline]
    pub fn alloc_uninit(&self) -> Slot<T, Uninitialized> {
        // SAFETY: this arena only ever serves `T`, and the slot is new.
        unsafe { Slot::new(self.arenas.get()[0].allocate(Self::SLOT).cast()) }
    }

    /// Moves `value` into a slot.
    #[inline]
    pub fn alloc(&self, value: T) -> Slot<T, Initialized> {
        self.alloc_uninit().write(value)
    }

    /// Drops a slot's value, if it has one, and frees it.
    ///
    /// # Panics
    /// If the slot is another pool's, or is free already.
    #[inline]
    #[track_caller]
    pub fn free<S: State>(&self, slot: Slot<T, S>) {
        let place = self.check(slot);
        // SAFETY: the slot is ours and in use, and its handle is gone. A box drops the value where it lies.
        unsafe {
            if S::HAS_VALUE {
                drop(PoolBox::from_place(place));
            } else {
                self.arenas.get()[0].free(place.cast(), Self::SLOT);
            }
        }
    }

    /// Moves a slot's value out and frees it.
    ///
    /// # Panics
    /// As [`Pool::free`] does.
    #[inline]
    #[track_caller]
    pub fn take<S: Movable>(&self, slot: Slot<T, S>) -> T {
        // SAFETY: the slot is ours, in use and not pinned, and its handle is gone.
        PoolBox::into_inner(unsafe { PoolBox::from_place(self.check(slot)) })
    }

    #[inline]
    #[track_caller]
    fn check<S: State>(&self, slot: Slot<T, S>) -> NonNull<T> {
        let (place, arena) = (Slot::into_place(slot), &self.arenas.get()[0]);
        // SAFETY: some pool of `T` allocated the slot, and a pool's memory outlives its handles.
        unsafe {
            assert!(core::ptr::eq(Arena::of(place.cast(), Self::SLOT), arena), "the slot belongs to another pool");
            assert!(!arena.is_free(place.cast(), Self::SLOT), "the slot was freed twice");
        }
        place
    }

    /// Moves `value` into a slot that frees itself.
    #[inline]
    pub fn boxed(&self, value: T) -> PoolBox<T> {
        // SAFETY: the slot holds a value, and its handle is gone.
        unsafe { PoolBox::from_place(Slot::into_place(self.alloc(value))) }
    }

    /// Moves `value` into a shared slot.
    #[inline]
    pub fn sc(&self, value: T) -> PoolSc<T> {
        // SAFETY: this arena only ever serves this kind of pointer.
        unsafe { counted(&self.arenas.get()[1], value) }
    }

    /// Moves `value` into a shared slot that may have weak references.
    #[inline]
    pub fn rc(&self, value: T) -> PoolRc<T> {
        // SAFETY: this arena only ever serves this kind of pointer.
        unsafe { counted(&self.arenas.get()[2], value) }
    }
}

/// # Safety
/// Every use of `arena` is with the same `T` and `C`.
#[inline]
unsafe fn counted<T, C: Count>(arena: &Arena, value: T) -> Counted<T, InPool<C>> {
    let (layout, offset) = slot_layout::<InPool<C>>(Layout::new::<T>());
    // SAFETY: the slot is laid out as `Counted` expects, and `InPool` frees it into its arena.
    unsafe {
        let place = arena.allocate(layout).as_ptr().add(offset).cast::<T>();
        count_of::<T, InPool<C>>(place).write(InPool::one());
        place.write(value);
        Counted::from_raw(place)
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Pool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("len", &self.len()).finish()
    }
}
