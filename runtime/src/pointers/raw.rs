//! Raw-memory steps that the pointers share.

use crate::pool;
use core::alloc::Layout;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

/// Moves a possibly wide pointer to `address`, keeping its length or vtable. Rust 1.65 has no function for this.
#[inline]
pub(crate) fn with_address<T: ?Sized>(mut pointer: *mut T, address: *mut u8) -> *mut T {
    let old = pointer.cast::<u8>();
    let first_word = ptr::addr_of_mut!(pointer).cast::<*mut u8>();
    // SAFETY: every pointer is at least a word long. The assertion, which optimizes away, checks that the address is
    // the first word.
    unsafe {
        assert!(first_word.read() == old);
        first_word.write(address);
    }
    pointer
}

/// The layout of a value that directly follows a prefix, and the value's offset. Any padding goes before the prefix,
/// so that it can be found without knowing the value's alignment.
#[inline]
pub(crate) fn prefixed(prefix: Layout, value: Layout) -> (Layout, usize) {
    let (size, align, offset) = prefixed_parts(prefix, value);
    (Layout::from_size_align(size, align).expect("capacity overflow"), offset)
}

/// Returns what [`prefixed`] did, with no checks.
///
/// # Safety
/// It has returned for these layouts.
#[inline]
pub(crate) unsafe fn prefixed_again(prefix: Layout, value: Layout) -> (Layout, usize) {
    let (size, align, offset) = prefixed_parts(prefix, value);
    // SAFETY: by the caller's promise.
    (unsafe { Layout::from_size_align_unchecked(size, align) }, offset)
}

/// The size, alignment and offset. `prefix` is a whole multiple of its alignment.
#[inline]
fn prefixed_parts(prefix: Layout, value: Layout) -> (usize, usize, usize) {
    if value.align() <= prefix.align() {
        return (prefix.size() + value.size(), prefix.align(), prefix.size());
    }
    rarely();
    // The offset is at most half the address space and the value is less, so neither sum overflows.
    let offset = (prefix.size() + value.align() - 1) & !(value.align() - 1);
    (offset + value.size(), value.align(), offset)
}

/// Marks a branch as rare, so that the usual one does not compute it too.
#[cold]
#[inline]
fn rarely() {}

/// Memory from the pool, which is freed unless it is kept.
pub(crate) struct Allocation {
    pub(crate) start: NonNull<u8>,
    layout: Layout,
}

impl Allocation {
    #[inline]
    pub(crate) fn new(layout: Layout) -> Allocation {
        Allocation { start: pool::allocate(layout), layout }
    }

    #[inline]
    pub(crate) fn keep(self) -> NonNull<u8> {
        ManuallyDrop::new(self).start
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `new` allocated it, and nobody kept it.
        unsafe { pool::free(self.start, self.layout) }
    }
}

/// Writes the items that `next` makes to all of `places`. If it panics, the earlier ones are dropped.
///
/// # Safety
/// `places` is valid for `len` writes.
#[inline]
pub(crate) unsafe fn fill<T>(places: *mut T, len: usize, mut next: impl FnMut(usize) -> T) {
    struct Written<T>(*mut T, usize);

    impl<T> Drop for Written<T> {
        fn drop(&mut self) {
            // SAFETY: that many items were written, and nothing else owns them.
            unsafe { ptr::drop_in_place(ptr::slice_from_raw_parts_mut(self.0, self.1)) }
        }
    }

    let mut written = Written(places, 0);
    while written.1 < len {
        // SAFETY: the index is below `len`.
        unsafe { places.add(written.1).write(next(written.1)) };
        written.1 += 1;
    }
    mem::forget(written);
}

/// A pointer that can be made around a value written in place.
///
/// # Safety
/// `reserve` returns a place fit for the layout, which `adopt` takes over together with its allocation.
pub(crate) unsafe trait Emplace<T: ?Sized>: Sized {
    /// Allocates for a value, and says where it goes.
    fn reserve(value: Layout) -> (Allocation, *mut u8);

    /// # Safety
    /// `value` is initialized, at a place from `reserve` whose allocation was kept.
    unsafe fn adopt(value: *mut T) -> Self;

    /// Copies the bytes of `value` into a new pointer.
    ///
    /// # Safety
    /// The original is `Copy`, or is never used or dropped again.
    #[inline]
    unsafe fn moved_from(value: &T) -> Self {
        let (allocation, place) = Self::reserve(Layout::for_value(value));
        allocation.keep();
        let value = value as *const T as *mut T;
        // SAFETY: the place is new, and has the value's layout.
        unsafe {
            ptr::copy_nonoverlapping(value.cast::<u8>(), place, mem::size_of_val(&*value));
            Self::adopt(with_address(value, place))
        }
    }
}

#[inline]
pub(crate) fn cloned_slice<T: Clone, P: Emplace<[T]>>(items: &[T]) -> P {
    let (allocation, place) = P::reserve(Layout::for_value(items));
    // SAFETY: the place has the layout of `items`, and is filled before it is adopted.
    unsafe {
        fill(place.cast(), items.len(), |index| items[index].clone());
        allocation.keep();
        P::adopt(ptr::slice_from_raw_parts_mut(place.cast(), items.len()))
    }
}

/// Ends the process. Without std, a panic during a panic does.
#[cold]
pub(crate) extern "C" fn abort() -> ! {
    #[cfg(feature = "std")]
    std::process::abort();
    #[cfg(not(feature = "std"))]
    {
        struct Again;

        impl Drop for Again {
            fn drop(&mut self) {
                panic!("aborting");
            }
        }

        let _again = Again;
        panic!("a reference count overflowed");
    }
}
