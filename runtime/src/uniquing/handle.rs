//! The handle to a uniqued value.

use crate::pointers::count::Protocol;
use crate::pointers::raw::abort;
use crate::{Count, FusedCounted, Global};
use core::cell::Cell;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

/// A value with its hash and its count, which share a word: the smaller the entries, the more of them stay in cache.
pub(super) type Stored<T> = FusedCounted<Cell<u32>, T, Narrow>;

/// A count of half a word, on one thread.
pub(super) struct Narrow(Cell<u32>);

impl Count for Narrow {}
impl Global for Narrow {}

impl Protocol for Narrow {
    #[inline]
    fn one() -> Self {
        Narrow(Cell::new(1))
    }

    #[inline]
    fn get(&self) -> usize {
        self.0.get() as usize
    }

    #[inline]
    fn is_sole_owner(&self) -> bool {
        self.0.get() == 1
    }

    #[inline]
    unsafe fn increment(&self) {
        self.0.set(self.0.get().checked_add(1).unwrap_or_else(|| abort()));
    }

    #[inline]
    unsafe fn decrement(count: *const Self, _first: bool) -> bool {
        // SAFETY: by the caller's promise.
        let count = unsafe { &(*count).0 };
        count.replace(count.get() - 1) == 1
    }
}

/// Spreads a stored hash over both ends of a word, which is where the table reads it.
#[inline]
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// A handle to a value of a [`Uniquer`](super::Uniquer), which see for an example. It is one word, compares and hashes by address, and
/// keeps the value alive even after it is removed.
pub struct Unique<T: ?Sized>(pub(super) Stored<T>);

impl<T: ?Sized> Unique<T> {
    /// The hash of the value when it was last uniqued.
    #[inline]
    pub(super) fn cached_hash(this: &Self) -> u64 {
        widen(this.0.get())
    }
}

impl<T: ?Sized> Deref for Unique<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        Stored::tail(&self.0)
    }
}

impl<T: ?Sized> Clone for Unique<T> {
    #[inline]
    fn clone(&self) -> Self {
        Unique(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Unique<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Stored::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Unique<T> {}

impl<T: ?Sized> Hash for Unique<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Unique<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Unique<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
