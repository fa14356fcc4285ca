//! The fused object with many owners.

use super::block::Block;
use crate::{Atomic, Global, IntoPlace, Local};
use core::marker::PhantomData;
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};

/// A shared [`Fused`](crate::Fused) object: count, header and tail in one allocation. Its functions are
/// [`FusedCounted`]'s.
///
/// ```
/// use alloctune::FusedSc;
///
/// let token: FusedSc<u32, str> = FusedSc::new(14, "while");
/// let copy = token.clone();
/// assert!(FusedSc::ptr_eq(&token, &copy));
/// assert_eq!(FusedSc::parts(&copy), (&14, "while"));
/// ```
pub type FusedSc<H, T> = FusedCounted<H, T, Local>;

/// A [`FusedSc`] that threads may share.
///
/// ```
/// use alloctune::FusedAtomicSc;
///
/// let row: FusedAtomicSc<&str, [u8]> = FusedAtomicSc::new("sizes", [1, 2]);
/// assert_eq!(std::thread::spawn(move || FusedAtomicSc::tail(&row).len()).join().unwrap(), 2);
/// ```
pub type FusedAtomicSc<H, T> = FusedCounted<H, T, Atomic>;

/// The handle behind [`FusedSc`] and [`FusedAtomicSc`]. Comparisons always look at the parts.
pub struct FusedCounted<H, T: ?Sized, C: Global> {
    block: Block<Uninspected<C>, H, T>,
    owns: PhantomData<(H, T)>,
}

/// A count, whose cell is no reason for a handle not to be unwind safe.
type Uninspected<C> = core::panic::AssertUnwindSafe<C>;

// SAFETY: every owner can lend the parts and any may drop them. The count must bear sharing too.
unsafe impl<H: Send + Sync, T: ?Sized + Send + Sync, C: Global + Sync> Send for FusedCounted<H, T, C> {}
// SAFETY: a shared handle can be cloned into an owned one, so the same holds.
unsafe impl<H: Send + Sync, T: ?Sized + Send + Sync, C: Global + Sync> Sync for FusedCounted<H, T, C> {}
impl<H, T: ?Sized, C: Global> Unpin for FusedCounted<H, T, C> {}
impl<H: RefUnwindSafe, T: ?Sized + RefUnwindSafe, C: Global> UnwindSafe for FusedCounted<H, T, C> {}

impl<H, T: ?Sized, C: Global> FusedCounted<H, T, C> {
    /// Allocates once, for the count and both parts.
    #[inline]
    pub fn new(header: H, tail: impl IntoPlace<T>) -> Self {
        FusedCounted { block: Block::new(core::panic::AssertUnwindSafe(C::one()), header, tail), owns: PhantomData }
    }

    /// Lends the tail.
    #[inline]
    pub fn tail(this: &Self) -> &T {
        // SAFETY: an owner keeps the tail alive.
        unsafe { &*this.block.tail() }
    }

    /// Lends both parts mutably if this is their only owner.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<(&mut H, &mut T)> {
        // SAFETY: the parts do not overlap, and their only handle is borrowed exclusively.
        Self::count(this).is_sole_owner().then(|| unsafe { (&mut *this.block.header(), &mut *this.block.tail()) })
    }

    /// Whether both are handles of the same object.
    #[inline]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.block.count() == other.block.count()
    }

    /// The number of owners.
    #[inline]
    pub fn strong_count(this: &Self) -> usize {
        Self::count(this).get()
    }

    #[inline]
    fn count(this: &Self) -> &C {
        // SAFETY: an owner keeps the count alive.
        unsafe { &(*this.block.count()).0 }
    }

    /// # Safety
    /// The last owner has given up its share.
    #[inline(never)]
    unsafe fn destroy(block: Block<Uninspected<C>, H, T>) {
        // SAFETY: nobody else has the object.
        unsafe { block.destroy() }
    }
}

impl<H, T: ?Sized, C: Global> Clone for FusedCounted<H, T, C> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: this handle is an owner.
        unsafe { Self::count(self).increment() };
        FusedCounted { ..*self }
    }
}

impl<H, T: ?Sized, C: Global> Drop for FusedCounted<H, T, C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this owner keeps the count alive, and gives up its share once.
        unsafe {
            if C::decrement(core::ptr::addr_of!((*self.block.count()).0), false) {
                Self::destroy(self.block);
            }
        }
    }
}

impl<H, T: ?Sized, C: Global> Deref for FusedCounted<H, T, C> {
    type Target = H;

    #[inline]
    fn deref(&self) -> &H {
        // SAFETY: an owner keeps the header alive.
        unsafe { &*self.block.header() }
    }
}

forward_to_parts!([H, T: ?Sized, C: Global] FusedCounted<H, T, C>);
