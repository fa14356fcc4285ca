//! Pointers whose value is written after they are made.

use crate::pointers::raw::Emplace;
use crate::{Box, Counted, Global};
use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::ptr;

macro_rules! uninit {
    ($pointer:ident $(, $count:ident)?) => {
        impl<T $(, $count: Global)?> $pointer<T $(, $count)?> {
            /// Allocates for a value, without writing it.
            #[inline]
            #[must_use]
            pub fn new_uninit() -> $pointer<MaybeUninit<T> $(, $count)?> {
                // SAFETY: the place has the value's layout.
                unsafe { unwritten(Layout::new::<T>(), <*mut u8>::cast) }
            }
        }

        impl<T $(, $count: Global)?> $pointer<[T] $(, $count)?> {
            /// Allocates for `len` items, without writing them.
            #[must_use]
            pub fn new_uninit_slice(len: usize) -> $pointer<[MaybeUninit<T>] $(, $count)?> {
                let layout = Layout::array::<T>(len).expect("capacity overflow");
                // SAFETY: the place has the layout of that many items.
                unsafe { unwritten(layout, |place| ptr::slice_from_raw_parts_mut(place.cast(), len)) }
            }
        }

        uninit!(@assume $pointer, MaybeUninit<T> => T $(, $count)?);
        uninit!(@assume $pointer, [MaybeUninit<T>] => [T] $(, $count)?);
    };
    (@assume $pointer:ident, $before:ty => $after:ty $(, $count:ident)?) => {
        impl<T $(, $count: Global)?> $pointer<$before $(, $count)?> {
            /// Accepts what was written.
            ///
            /// # Safety
            /// All of the value is initialized.
            #[inline]
            pub unsafe fn assume_init(self) -> $pointer<$after $(, $count)?> {
                // SAFETY: by the caller's promise. The layout is the same.
                unsafe { $pointer::from_raw(Self::into_raw(self) as *mut $after) }
            }
        }
    };
}

uninit!(Box);
uninit!(Counted, C);

/// # Safety
/// `typed` returns its argument, as a pointer to a type of that layout which needs no initializing.
#[inline]
unsafe fn unwritten<T: ?Sized, P: Emplace<T>>(layout: Layout, typed: impl FnOnce(*mut u8) -> *mut T) -> P {
    let (allocation, place) = P::reserve(layout);
    allocation.keep();
    // SAFETY: by the caller's promise.
    unsafe { P::adopt(typed(place)) }
}

impl<T> Box<MaybeUninit<T>> {
    /// Writes the value.
    #[inline]
    pub fn write(mut boxed: Self, value: T) -> Box<T> {
        MaybeUninit::write(&mut boxed, value);
        // SAFETY: it was just written.
        unsafe { boxed.assume_init() }
    }
}
