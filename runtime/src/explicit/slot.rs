//! The handle that is freed by hand.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::pin::Pin;
use core::ptr::NonNull;
use state::{Initialized, Mutable, Pinned, Readable, State, Taggable, Uninitialized};

/// What a [`Slot`] may be used for.
pub mod state {
    mod sealed {
        pub trait Sealed {}
    }

    /// Any state.
    pub trait State: sealed::Sealed {
        /// Whether the slot holds a value.
        const HAS_VALUE: bool;
    }

    /// A state with a value to read.
    pub trait Readable: State {}

    /// A state with a value that may be moved out.
    pub trait Movable: Readable {}

    macro_rules! states {
        ($($(#[$doc:meta])* $state:ident = $has_value:literal $(+ $ability:ident)*;)*) => {$(
            $(#[$doc])*
            pub enum $state {}

            impl sealed::Sealed for $state {}
            impl State for $state {
                const HAS_VALUE: bool = $has_value;
            }
            $(impl $ability for $state {})*
        )*};
    }

    states! {
        /// It can only be written or freed.
        Uninitialized = false;
        /// It can be read, and can enter one of the states below for good.
        Initialized = true + Readable + Movable;
        /// It can be changed.
        Mutable = true + Readable + Movable;
        /// Its value never moves, and is changed only through `Pin`.
        Pinned = true + Readable;
        /// It can become a NaN-tagged `u64`. As that can be copied, it is never lent mutably.
        Taggable = true + Readable + Movable;
    }
}

/// A one-word handle to a slot of a [`Pool`](crate::Pool), which must be given back to it.
///
/// ```
/// use alloctune::{Pool, Slot};
///
/// let pool = Pool::new();
/// let word = pool.alloc_uninit().write("object").into_taggable().into_nan_tagged(5);
/// assert!(f64::from_bits(word).is_nan());
///
/// // SAFETY: the word came from a slot of this type, which is still in use.
/// let (slot, tag) = unsafe { Slot::from_nan_tagged(word) }.unwrap();
/// assert_eq!((pool.take(slot), tag), ("object", 5));
/// ```
#[must_use = "a slot stays in use until it is given back to its pool"]
#[repr(transparent)]
pub struct Slot<T, S: State = Initialized> {
    place: NonNull<T>,
    state: PhantomData<fn() -> S>,
}

/// The exponent and the top two bits of the fraction. Arithmetic gives NaNs with at most the first of the two.
const NAN: u64 = 0x7ffc << 48;
const PAYLOAD: u64 = (1 << 48) - 1;
const TAG: u64 = 7;

impl<T, S: State> Slot<T, S> {
    /// # Safety
    /// `place` is a slot in use of a pool of `T`, in that state.
    #[inline]
    pub(super) unsafe fn new(place: NonNull<T>) -> Self {
        Slot { place, state: PhantomData }
    }

    #[inline]
    pub(super) fn into_place(this: Self) -> NonNull<T> {
        this.place
    }

    /// The address of the slot.
    #[inline]
    pub fn as_ptr(this: &Self) -> *mut T {
        this.place.as_ptr()
    }

    #[inline]
    fn enter<Next: State>(self) -> Slot<T, Next> {
        Slot { place: self.place, state: PhantomData }
    }
}

impl<T> Slot<T, Uninitialized> {
    /// Moves `value` in.
    #[inline]
    pub fn write(self, value: T) -> Slot<T, Initialized> {
        // SAFETY: the handle owns a slot for a `T`.
        unsafe { self.place.as_ptr().write(value) };
        self.enter()
    }

    /// Accepts a value that was built in place.
    ///
    /// # Safety
    /// A whole value has been written through [`Slot::as_ptr`].
    #[inline]
    pub unsafe fn assume_init(self) -> Slot<T, Initialized> {
        self.enter()
    }
}

impl<T> Slot<T, Initialized> {
    /// Lets the value be changed.
    #[inline]
    pub fn into_mutable(self) -> Slot<T, Mutable> {
        self.enter()
    }

    /// Pins the value.
    #[inline]
    pub fn into_pinned(self) -> Slot<T, Pinned> {
        self.enter()
    }

    /// Lets the handle become a `u64`.
    #[inline]
    pub fn into_taggable(self) -> Slot<T, Taggable> {
        self.enter()
    }
}

impl<T> Slot<T, Pinned> {
    /// Lends the pinned value.
    #[inline]
    pub fn as_pin(&mut self) -> Pin<&mut T> {
        // SAFETY: the value cannot be moved out, and its memory is only reused after `Pool::free` has dropped it.
        unsafe { Pin::new_unchecked(self.place.as_mut()) }
    }
}

impl<T> Slot<T, Taggable> {
    /// Packs the handle and a tag into the bits of a NaN that no arithmetic on numbers gives.
    ///
    /// # Panics
    /// If `tag` is above 7, or the address has more than 48 bits.
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn into_nan_tagged(self, tag: u8) -> u64 {
        let address = self.place.as_ptr() as usize as u64;
        assert!(u64::from(tag) <= TAG, "a tag has three bits");
        assert!(address <= PAYLOAD, "the address does not fit in a NaN");
        NAN | address | u64::from(tag)
    }

    /// Unpacks a handle and its tag, or returns `None` for any other bits, such as a number's.
    ///
    /// # Safety
    /// Bits of this form came from [`Slot::into_nan_tagged`] for the same `T` on this thread, and their pool has
    /// not freed its memory.
    ///
    /// Once the slot is freed, a handle to it may only be passed to `Pool::free` or `Pool::take`, which panic,
    /// and only until the pool allocates again.
    #[inline]
    pub unsafe fn from_nan_tagged(bits: u64) -> Option<(Self, u8)> {
        let place = NonNull::new((bits & PAYLOAD & !TAG) as usize as *mut T).filter(|_| bits & !PAYLOAD == NAN)?;
        Some((Slot { place, state: PhantomData }, (bits & TAG) as u8))
    }
}

impl<T, S: Readable> Deref for Slot<T, S> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the slot holds a value, and a pool keeps its memory while any slot is in use.
        unsafe { self.place.as_ref() }
    }
}

impl<T> DerefMut for Slot<T, Mutable> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`, and a mutable slot has no other handle.
        unsafe { self.place.as_mut() }
    }
}

impl<T, S: State> core::fmt::Debug for Slot<T, S> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Slot").field(&self.place).finish()
    }
}
