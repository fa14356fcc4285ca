//! The ways to count a value's owners.

use super::raw::abort;
use core::alloc::Layout;
use core::cell::Cell;
use core::marker::PhantomData;
use core::ptr::NonNull;

/// How a [`Counted`](super::Counted) pointer counts, such as [`Local`] or [`Atomic`]. No other crate can implement it.
pub trait Count: Protocol {}

/// A [`Count`] whose slots come from the thread-safe pool, so that a pointer can be made anywhere.
pub trait Global: Count {}

/// The operations on a count. It cannot be named outside this crate.
pub trait Protocol: Sized {
    /// Whether the pointer that made a value is marked, to be passed as `first` to `decrement`.
    const MARKS_FIRST: bool = false;

    /// The count of a new value.
    fn one() -> Self;
    /// The number of owners.
    fn get(&self) -> usize;
    /// Whether the caller is the only owner, with every former owner's use of the value finished.
    fn is_sole_owner(&self) -> bool;
    /// Adds an owner.
    ///
    /// # Safety
    /// There is one already.
    unsafe fn increment(&self);
    /// Removes an owner, and says whether it was the last.
    ///
    /// # Safety
    /// `count` is live. It is a raw pointer because another thread may free it before this returns.
    unsafe fn decrement(count: *const Self, first: bool) -> bool;

    /// The number of weak references.
    #[inline]
    fn weak(&self) -> usize {
        0
    }

    /// Gives up the owners' hold on the slot, and says whether it is to be freed.
    #[inline]
    fn release_slot(&self) -> bool {
        true
    }

    /// Frees a slot.
    ///
    /// # Safety
    /// It was allocated with that layout for a pointer with this count, and is not used again.
    #[inline]
    unsafe fn free(slot: NonNull<u8>, layout: Layout) {
        // SAFETY: by the caller's promise.
        unsafe { crate::pool::free(slot, layout) }
    }
}

/// The count of an [`Sc`](super::Sc), which stays on one thread at a time.
pub struct Local(Cell<usize>, PhantomData<*const ()>);

impl Count for Local {}
impl Global for Local {}

impl Protocol for Local {
    #[inline]
    fn one() -> Self {
        Local(Cell::new(1), PhantomData)
    }

    #[inline]
    fn get(&self) -> usize {
        self.0.get()
    }

    #[inline]
    fn is_sole_owner(&self) -> bool {
        self.0.get() == 1
    }

    #[inline]
    unsafe fn increment(&self) {
        let count = self.0.get();
        if count == 0 {
            // SAFETY: there is an owner. Knowing so lets a clone and its drop cancel out.
            unsafe { core::hint::unreachable_unchecked() }
        }
        self.0.set(count.wrapping_add(1));
        if self.0.get() == 0 {
            abort();
        }
    }

    #[inline]
    unsafe fn decrement(count: *const Self, _first: bool) -> bool {
        // SAFETY: by the caller's promise.
        let count = unsafe { &(*count).0 };
        count.set(count.get() - 1);
        count.get() == 0
    }
}

/// The count of an [`AtomicSc`](super::AtomicSc), which threads may share.
pub struct Atomic(#[cfg(target_has_atomic = "ptr")] super::AtomicUsize);

#[cfg(target_has_atomic = "ptr")]
mod atomic {
    use super::super::{fence, AtomicUsize};
    use super::{abort, Atomic, Count, Global, Protocol};
    use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

    impl Count for Atomic {}
    impl Global for Atomic {}

    impl Protocol for Atomic {
        const MARKS_FIRST: bool = true;

        #[inline]
        fn one() -> Self {
            Atomic(AtomicUsize::new(1))
        }

        #[inline]
        fn get(&self) -> usize {
            self.0.load(Relaxed)
        }

        #[inline]
        fn is_sole_owner(&self) -> bool {
            // Acquire pairs with the Release decrement of every former owner.
            self.0.load(Acquire) == 1
        }

        #[inline]
        unsafe fn increment(&self) {
            // Relaxed, as the caller already has the value. Half the range is left for threads that race past the check.
            if self.0.fetch_add(1, Relaxed) > isize::MAX as usize {
                abort();
            }
        }

        #[inline]
        unsafe fn decrement(count: *const Self, first: bool) -> bool {
            // SAFETY: the count is live until our decrement, and is not used after it.
            unsafe {
                // With no weak references, a sole owner stays one and needs no atomic write. Looking first slows a
                // contended count, so only the pointer that is likeliest to be alone does.
                if first && (*count).is_sole_owner() {
                    return true;
                }
                if (*count).0.fetch_sub(1, Release) != 1 {
                    return false;
                }
            }
            // Pairs with the Release above, so that every owner's use of the value precedes its drop.
            fence(Acquire);
            true
        }
    }
}
