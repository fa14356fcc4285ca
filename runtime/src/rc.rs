//! The pooled `Rc`, and its `Weak`.

use crate::pointers::count::Protocol;
use crate::pointers::counted::{count_of, Vacated};
use crate::pointers::raw::Emplace;
use crate::{Count, Counted, Global, Local};
use core::alloc::Layout;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;

/// A shared value in a pooled slot, used like std's `Rc`. Its functions are [`Counted`]'s.
///
/// ```
/// use alloctune::Rc;
///
/// let parent = Rc::new("parent");
/// let link = Rc::downgrade(&parent);
/// assert_eq!(link.upgrade().as_deref(), Some(&"parent"));
/// drop(parent);
/// assert_eq!(link.upgrade(), None);
/// ```
pub type Rc<T> = Counted<T, WithWeak>;

/// A reference to an [`Rc`]'s value that does not keep it alive. Its methods are [`Downgraded`]'s.
///
/// ```
/// use alloctune::{Rc, Weak};
///
/// struct Node {
///     this: Weak<Node>,
/// }
///
/// let node = Rc::new_cyclic(|this| Node { this: this.clone() });
/// assert!(Rc::ptr_eq(&node, &node.this.upgrade().unwrap()));
/// ```
pub type Weak<T> = Downgraded<T, WithWeak>;

/// The counts of an [`Rc`].
pub struct WithWeak {
    strong: Local,
    /// The weak references, and one more for all the owners together.
    holds: Local,
}

impl Count for WithWeak {}
impl Global for WithWeak {}

impl Protocol for WithWeak {
    #[inline]
    fn one() -> Self {
        WithWeak { strong: Local::one(), holds: Local::one() }
    }

    #[inline]
    fn get(&self) -> usize {
        self.strong.get()
    }

    #[inline]
    fn is_sole_owner(&self) -> bool {
        self.strong.is_sole_owner()
    }

    #[inline]
    unsafe fn increment(&self) {
        // SAFETY: by the caller's promise.
        unsafe { self.strong.increment() }
    }

    #[inline]
    unsafe fn decrement(count: *const Self, first: bool) -> bool {
        // SAFETY: by the caller's promise.
        unsafe { Local::decrement(&(*count).strong, first) }
    }

    #[inline]
    fn weak(&self) -> usize {
        self.holds.get() - 1
    }

    #[inline]
    fn release_slot(&self) -> bool {
        // SAFETY: a reference is live.
        unsafe { Local::decrement(&self.holds, false) }
    }
}

/// A [`Count`] that also counts weak references.
pub trait WeakCount: Count {
    #[doc(hidden)]
    fn counts(&self) -> &WithWeak;
}

impl WeakCount for WithWeak {
    #[inline]
    fn counts(&self) -> &WithWeak {
        self
    }
}

/// The reference behind [`Weak`] and [`PoolWeak`](crate::PoolWeak).
pub struct Downgraded<T: ?Sized, C: WeakCount> {
    value: NonNull<T>,
    counts: PhantomData<fn() -> C>,
}

/// The address in a reference to nothing. Values lie at even addresses.
const NOWHERE: usize = usize::MAX;

impl<T: ?Sized, C: WeakCount> Counted<T, C> {
    /// Makes a weak reference to the value.
    #[inline]
    pub fn downgrade(this: &Self) -> Downgraded<T, C> {
        // SAFETY: the owners' hold keeps the slot, and the reference only lends it to `clone`.
        Downgraded::clone(&ManuallyDrop::new(unsafe { Downgraded::from_raw(Self::as_ptr(this)) }))
    }
}

impl<T> Rc<T> {
    /// Makes a value that holds weak references to itself. They upgrade only once `make` has returned.
    pub fn new_cyclic(make: impl FnOnce(&Weak<T>) -> T) -> Self {
        let (allocation, place) = Self::reserve(Layout::new::<T>());
        allocation.keep();
        let place = place.cast::<T>();
        // SAFETY: the slot starts with no owner and one hold, which frees it if `make` panics. Otherwise that hold
        // becomes the owners', once the value is there.
        unsafe {
            let counts = count_of::<T, WithWeak>(place);
            counts.write(WithWeak::one());
            WithWeak::decrement(counts, false);
            let this = Weak::from_raw(place);
            place.write(make(&this));
            core::ptr::addr_of_mut!((*counts).strong).write(Local::one());
            Self::from_raw(this.into_raw())
        }
    }
}

impl<T, C: WeakCount> Downgraded<T, C> {
    /// A reference that never upgrades. It allocates nothing.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        // SAFETY: the address is not zero.
        Downgraded { value: unsafe { NonNull::new_unchecked(NOWHERE as *mut T) }, counts: PhantomData }
    }
}

impl<T: ?Sized, C: WeakCount> Downgraded<T, C> {
    #[inline]
    fn counts(&self) -> Option<&WithWeak> {
        let value = self.value.as_ptr();
        // SAFETY: a weak reference keeps the slot, and so the counts.
        (value.cast::<u8>() as usize != NOWHERE).then(|| unsafe { (*count_of::<T, C>(value)).counts() })
    }

    /// Whether dropping it frees the slot.
    #[inline]
    pub(crate) fn is_last_hold(&self) -> bool {
        self.counts().map_or(false, |counts| counts.holds.is_sole_owner())
    }

    /// Becomes an owner, unless the value is gone.
    #[inline]
    pub fn upgrade(&self) -> Option<Counted<T, C>> {
        let counts = self.counts().filter(|counts| counts.get() != 0)?;
        // SAFETY: the value has an owner, and the increment makes a share for one more.
        unsafe {
            counts.increment();
            Some(Counted::from_raw(self.as_ptr()))
        }
    }

    /// The number of owners.
    pub fn strong_count(&self) -> usize {
        self.counts().map_or(0, WithWeak::get)
    }

    /// The number of weak references, or zero once the value is gone.
    pub fn weak_count(&self) -> usize {
        self.counts().filter(|counts| counts.get() != 0).map_or(0, WithWeak::weak)
    }

    /// Whether both refer to the same slot, or both to none.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.value.cast::<u8>() == other.value.cast()
    }

    /// The address of the value, which may be gone.
    pub fn as_ptr(&self) -> *const T {
        self.value.as_ptr()
    }

    /// Gives up the reference but not its hold on the slot.
    #[must_use = "losing the pointer will leak memory"]
    pub fn into_raw(self) -> *const T {
        ManuallyDrop::new(self).as_ptr()
    }

    /// Takes back a reference.
    ///
    /// # Safety
    /// `raw` came from this type's [`Downgraded::into_raw`], and is taken back once.
    pub unsafe fn from_raw(raw: *const T) -> Self {
        // SAFETY: a reference's address is not null.
        Downgraded { value: unsafe { NonNull::new_unchecked(raw as *mut T) }, counts: PhantomData }
    }
}

impl<T: ?Sized, C: WeakCount> Clone for Downgraded<T, C> {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(counts) = self.counts() {
            // SAFETY: this reference is a hold.
            unsafe { counts.holds.increment() }
        }
        Downgraded { ..*self }
    }
}

impl<T: ?Sized, C: WeakCount> Drop for Downgraded<T, C> {
    #[inline]
    fn drop(&mut self) {
        if self.counts().is_some() {
            drop(Vacated::<T, C>(self.value.as_ptr(), PhantomData));
        }
    }
}

impl<T, C: WeakCount> Default for Downgraded<T, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ?Sized, C: WeakCount> fmt::Debug for Downgraded<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}
