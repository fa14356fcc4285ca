//! The pooled, reference-counted pointers.

use super::count::{Atomic, Count, Global, Local};
use super::raw::{prefixed, prefixed_again, with_address, Allocation, Emplace};
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::{needs_drop, size_of, ManuallyDrop};
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::pin::Pin;
use core::ptr::{self, NonNull};

/// A shared value in a pooled slot, used like std's `Rc` but with no weak count. Its functions are [`Counted`]'s.
///
/// ```
/// use alloctune::Sc;
///
/// let mut name: Sc<String> = Sc::new("left".into());
/// let shared = Sc::clone(&name);
/// Sc::make_mut(&mut name).push_str("over");
/// assert_eq!((name.as_str(), shared.as_str()), ("leftover", "left"));
/// ```
pub type Sc<T> = Counted<T, Local>;

/// An [`Sc`] that threads may share, used like std's `Arc`. A value with one owner costs no atomic write.
///
/// ```
/// use alloctune::AtomicSc;
///
/// let primes = AtomicSc::new([2, 3, 5]);
/// let shared = AtomicSc::clone(&primes);
/// assert_eq!(std::thread::spawn(move || shared.iter().sum::<i32>()).join().unwrap(), 10);
/// assert_eq!(AtomicSc::into_inner(primes), Some([2, 3, 5]));
/// ```
pub type AtomicSc<T> = Counted<T, Atomic>;

/// The pointer behind [`Sc`], [`AtomicSc`] and their kin, which differ only in how they count.
#[repr(transparent)]
pub struct Counted<T: ?Sized, C: Count> {
    /// Points at the value, plus [`MARK`] where the count asks for it. The count lies just before the value.
    pub(crate) marked: NonNull<T>,
    owns: PhantomData<T>,
    counts: PhantomData<fn() -> C>,
}

const MARK: usize = 1;

// SAFETY: every owner can lend the value and any may drop it. The count must bear sharing too, and any thread may free
// a slot.
unsafe impl<T: ?Sized + Send + Sync, C: Count + Sync> Send for Counted<T, C> {}
// SAFETY: a shared pointer can be cloned into an owned one, so the same holds.
unsafe impl<T: ?Sized + Send + Sync, C: Count + Sync> Sync for Counted<T, C> {}
impl<T: ?Sized, C: Count> Unpin for Counted<T, C> {}
impl<T: ?Sized + RefUnwindSafe, C: Count> UnwindSafe for Counted<T, C> {}

/// The layout of a count and a value, and the value's offset. The offset keeps the value's address even.
#[inline]
pub(crate) fn slot_layout<C>(value: Layout) -> (Layout, usize) {
    prefixed(Layout::new::<C>(), value)
}

impl<T, C: Global> Counted<T, C> {
    /// Moves `value` into a slot, with one owner.
    #[inline]
    pub fn new(value: T) -> Self {
        let (allocation, place) = Self::reserve(Layout::new::<T>());
        allocation.keep();
        // SAFETY: the place is new, and has the layout of `T`.
        unsafe {
            place.cast::<T>().write(value);
            Self::adopt(place.cast())
        }
    }

    /// Moves `value` into a slot, and pins it there.
    #[inline]
    pub fn pin(value: T) -> Pin<Self> {
        // SAFETY: the value stays in its slot until it is dropped.
        unsafe { Pin::new_unchecked(Self::new(value)) }
    }
}

impl<T, C: Count> Counted<T, C> {
    /// Moves the value out if this is its only owner, and otherwise gives the pointer back.
    #[inline]
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        if this.count().is_sole_owner() {
            // SAFETY: a sole owner may give up its share and take the value.
            Ok(unsafe { Self::into_inner(this).unwrap_unchecked() })
        } else {
            Err(this)
        }
    }

    /// Gives up this owner's share, and moves the value out if it was the last. Of owners that race, exactly one does.
    #[inline]
    pub fn into_inner(this: Self) -> Option<T> {
        // SAFETY: the pointer is never dropped. The last owner reads the value once, before the slot is freed.
        unsafe {
            let vacated = Vacated::<T, C>(Self::give_up(&ManuallyDrop::new(this))?, PhantomData);
            Some(vacated.0.read())
        }
    }

    /// Moves the value out if this is its only owner, and otherwise clones it.
    #[inline]
    pub fn unwrap_or_clone(this: Self) -> T
    where
        T: Clone,
    {
        Self::try_unwrap(this).unwrap_or_else(|shared| T::clone(&shared))
    }
}

impl<T: ?Sized, C: Count> Counted<T, C> {
    /// The address of the value.
    #[inline]
    #[must_use]
    pub fn as_ptr(this: &Self) -> *const T {
        this.value()
    }

    /// Whether both point to the same slot.
    #[inline]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.value().cast::<u8>() == other.value().cast::<u8>()
    }

    /// The number of owners.
    #[inline]
    pub fn strong_count(this: &Self) -> usize {
        this.count().get()
    }

    /// The number of weak references, which is zero where there can be none.
    #[inline]
    pub fn weak_count(this: &Self) -> usize {
        this.count().weak()
    }

    /// Lends the value mutably if nothing else points to it.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        // SAFETY: nothing else points to the value, and this pointer is borrowed exclusively.
        (this.count().is_sole_owner() && this.count().weak() == 0).then(|| unsafe { &mut *this.value() })
    }

    /// Gives up the pointer but not its share. Only [`Counted::from_raw`] can take it back, not std's `Rc`.
    #[inline]
    #[must_use = "losing the pointer will leak memory"]
    pub fn into_raw(this: Self) -> *const T {
        ManuallyDrop::new(this).value()
    }

    /// Takes back a pointer.
    ///
    /// # Safety
    /// `raw` came from this type's [`Counted::into_raw`], and stands for a share that is taken back once.
    #[inline]
    pub unsafe fn from_raw(raw: *const T) -> Self {
        // SAFETY: a value's address is not null.
        Counted { marked: unsafe { NonNull::new_unchecked(raw as *mut T) }, owns: PhantomData, counts: PhantomData }
    }

    /// Adds a share to a value, as a clone that is given to [`Counted::into_raw`] would.
    ///
    /// # Safety
    /// `raw` came from this type's [`Counted::into_raw`], and its value still has an owner.
    #[inline]
    pub unsafe fn increment_strong_count(raw: *const T) {
        // SAFETY: by the caller's promise.
        unsafe { (*count_of::<T, C>(raw as *mut T)).increment() }
    }

    /// Takes back a pointer and drops it.
    ///
    /// # Safety
    /// As for [`Counted::from_raw`].
    #[inline]
    pub unsafe fn decrement_strong_count(raw: *const T) {
        // SAFETY: by the caller's promise.
        drop(unsafe { Self::from_raw(raw) });
    }

    // What follows is private, so it hides no method of the value from other crates.

    /// Gives up this owner's share, and returns the address of the value if it was the last.
    ///
    /// # Safety
    /// The pointer is not used or dropped again.
    #[inline]
    pub(crate) unsafe fn give_up(this: &Self) -> Option<*mut T> {
        // SAFETY: this owner keeps the count alive.
        unsafe { C::decrement(this.count_ptr(), this.is_marked()) }.then(|| this.value())
    }

    #[inline]
    fn is_marked(&self) -> bool {
        C::MARKS_FIRST && self.marked.as_ptr().cast::<u8>() as usize & MARK != 0
    }

    #[inline]
    fn value(&self) -> *mut T {
        let marked = self.marked.as_ptr();
        if !C::MARKS_FIRST {
            return marked;
        }
        with_address(marked, marked.cast::<u8>().wrapping_sub(marked.cast::<u8>() as usize & MARK))
    }

    #[inline]
    fn count_ptr(&self) -> *mut C {
        count_of(self.value())
    }

    #[inline]
    pub(super) fn count(&self) -> &C {
        // SAFETY: an owner keeps the slot alive.
        unsafe { &*self.count_ptr() }
    }

    /// # Safety
    /// The last owner has given up its share of `value`.
    #[inline(never)]
    unsafe fn destroy(value: *mut T) {
        let _vacated = Vacated::<T, C>(value, PhantomData);
        // SAFETY: nobody else has the value. The slot is freed afterwards, even if this panics.
        unsafe { ptr::drop_in_place(value) }
    }
}

#[inline]
pub(crate) fn count_of<T: ?Sized, C>(value: *mut T) -> *mut C {
    value.cast::<u8>().wrapping_sub(size_of::<C>()).cast()
}

/// Lets go of a slot that has no owner left, once its value is gone.
pub(crate) struct Vacated<T: ?Sized, C: Count>(pub(crate) *mut T, pub(crate) PhantomData<C>);

impl<T: ?Sized, C: Count> Drop for Vacated<T, C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the slot is still allocated, with a layout that only depends on the value's type and metadata.
        unsafe {
            if (*count_of::<T, C>(self.0)).release_slot() {
                let (layout, offset) = prefixed_again(Layout::new::<C>(), Layout::for_value(&*self.0));
                C::free(NonNull::new_unchecked(self.0.cast::<u8>().sub(offset)), layout);
            }
        }
    }
}

// SAFETY: the place lies at the offset from which `Vacated` finds the allocation again.
unsafe impl<T: ?Sized, C: Global> Emplace<T> for Counted<T, C> {
    #[inline]
    fn reserve(value: Layout) -> (Allocation, *mut u8) {
        let (layout, offset) = slot_layout::<C>(value);
        let allocation = Allocation::new(layout);
        let place = allocation.start.as_ptr().wrapping_add(offset);
        (allocation, place)
    }

    #[inline]
    unsafe fn adopt(value: *mut T) -> Self {
        // SAFETY: `reserve` left room for the count.
        unsafe {
            count_of::<T, C>(value).write(C::one());
            Self::from_raw(if C::MARKS_FIRST {
                with_address(value, value.cast::<u8>().wrapping_add(MARK))
            } else {
                value
            })
        }
    }
}

impl<T: ?Sized, C: Count> Clone for Counted<T, C> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: this pointer is an owner, and the increment makes a share for the clone.
        unsafe {
            self.count().increment();
            Self::from_raw(self.value())
        }
    }
}

impl<T: ?Sized, C: Count> Drop for Counted<T, C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this owner keeps the count alive, and gives up its share once.
        unsafe {
            if !C::decrement(self.count_ptr(), self.is_marked()) {
                return;
            }
            // Freeing a plain value of a known size is hardly more code than a call.
            if needs_drop::<T>() || size_of::<Self>() != size_of::<usize>() {
                Self::destroy(self.value());
            } else {
                drop(Vacated::<T, C>(self.value(), PhantomData));
            }
        }
    }
}

impl<T: ?Sized, C: Count> Deref for Counted<T, C> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: an owner keeps the value alive.
        unsafe { &*self.value() }
    }
}

forward_to_value!([T: ?Sized, C: Count] Counted<T, C>);
compare_as_counted!([T: ?Sized, C: Count] Counted<T, C>);

#[cfg(feature = "std")]
#[allow(deprecated)] // A value may still define the old method.
impl<T: ?Sized + std::error::Error> std::error::Error for AtomicSc<T> {
    fn cause(&self) -> Option<&dyn std::error::Error> {
        T::cause(self)
    }

    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        T::source(self)
    }
}
