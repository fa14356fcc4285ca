//! Clone-on-write for the counted pointers.

use super::counted::{count_of, Vacated};
use super::raw::Emplace;
use super::{Counted, Global};
use core::marker::PhantomData;
use core::mem;

impl<T: ?Sized + CloneInto<C>, C: Global> Counted<T, C> {
    /// Lends the value mutably, after cloning it if it is shared. Weak references are left behind.
    #[inline]
    pub fn make_mut(this: &mut Self) -> &mut T {
        if !Self::count(this).is_sole_owner() {
            *this = T::clone_into_counted(this);
        } else if Self::weak_count(this) != 0 {
            // SAFETY: the only owner moves the value out, and gives up the old slot without dropping it.
            unsafe {
                let moved = Self::moved_from(this);
                let old = Self::into_raw(mem::replace(this, moved)) as *mut T;
                C::decrement(count_of(old), false);
                drop(Vacated::<T, C>(old, PhantomData));
            }
        }
        // SAFETY: nothing else points to the value now.
        unsafe { &mut *(Self::as_ptr(this) as *mut T) }
    }
}

/// The values that [`Counted::make_mut`] can clone: those that are `Clone`, slices of them, and `str`.
///
/// # Safety
/// The result is the only pointer to its value.
pub unsafe trait CloneInto<C: Global> {
    /// Clones the value into a new slot.
    fn clone_into_counted(&self) -> Counted<Self, C>;
}

// SAFETY: the pointer is new.
unsafe impl<T: Clone, C: Global> CloneInto<C> for T {
    #[inline]
    fn clone_into_counted(&self) -> Counted<T, C> {
        Counted::new(self.clone())
    }
}

// SAFETY: the pointer is new.
unsafe impl<T: Clone, C: Global> CloneInto<C> for [T] {
    fn clone_into_counted(&self) -> Counted<[T], C> {
        self.into()
    }
}

// SAFETY: the pointer is new.
unsafe impl<C: Global> CloneInto<C> for str {
    fn clone_into_counted(&self) -> Counted<str, C> {
        self.into()
    }
}
