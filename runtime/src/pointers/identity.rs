//! Whether two counted pointers to one value are equal without a look at the value.
//!
//! std's `Rc` and `Arc` say so for `T: Eq` and not for `T: PartialEq`, by specialization. Stable code cannot
//! specialize, but it can ask std.

use alloc::rc::Rc;
use core::marker::PhantomData;
use core::mem::{size_of, ManuallyDrop};
use core::ptr;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

/// Unequal to itself, and `Eq` just where `T` is.
struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> PartialEq for Probe<T> {
    #[inline]
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl<T: ?Sized + Eq> Eq for Probe<T> {}

/// One leaked `Rc` of a zero-sized value, which stands for every probe. Its counts are never touched.
/// It is kept by the address of its two counts, where a leak checker looks for it.
static STAND_IN: AtomicPtr<usize> = AtomicPtr::new(ptr::null_mut());

#[inline]
pub(crate) fn implies_equality<T: ?Sized>() -> bool {
    let mut stand_in = STAND_IN.load(Acquire);
    if stand_in.is_null() {
        stand_in = make_stand_in();
    }
    let probe = stand_in.wrapping_add(2).cast::<Probe<T>>();
    // SAFETY: the pointer is from `Rc::into_raw`, for a value with the size and alignment of any number of probes.
    unsafe {
        // std treats unsized values apart, so the probe is unsized if `T` is.
        if size_of::<*const T>() == size_of::<*const ()>() {
            equals_itself(probe)
        } else {
            equals_itself(ptr::slice_from_raw_parts(probe, 1))
        }
    }
}

/// # Safety
/// As for `Rc::from_raw`.
#[inline]
unsafe fn equals_itself<P: ?Sized + PartialEq>(probe: *const P) -> bool {
    // SAFETY: by the caller's promise. It is neither cloned nor dropped, so threads may do this at once.
    let probe = ManuallyDrop::new(unsafe { Rc::from_raw(probe) });
    <Rc<P> as PartialEq>::eq(&probe, &probe)
}

#[cold]
fn make_stand_in() -> *mut usize {
    // Threads that race here each leak two words, once.
    let stand_in = (Rc::into_raw(Rc::new(())) as *mut usize).wrapping_sub(2);
    STAND_IN.store(stand_in, Release);
    stand_in
}
