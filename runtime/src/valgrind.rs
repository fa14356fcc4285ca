//! Tells Memcheck which slots of a [`Pool`](crate::Pool) are in use. Without the `valgrind` feature it does nothing.

use core::ptr::NonNull;

// The request numbers of `memcheck.h`.
const MAKE_MEM_NOACCESS: usize = 0x4d43_0000;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;

#[inline]
pub(crate) fn mark_allocated(slot: NonNull<u8>, size: usize) {
    request([MAKE_MEM_UNDEFINED, slot.as_ptr() as usize, size, 0, 0, 0]);
}

#[inline]
pub(crate) fn mark_freed(slot: NonNull<u8>, size: usize) {
    request([MAKE_MEM_NOACCESS, slot.as_ptr() as usize, size, 0, 0, 0]);
}

#[inline]
fn request(_words: [usize; 6]) {
    #[cfg(all(feature = "valgrind", target_arch = "x86_64"))]
    // SAFETY: the rotations add up to two full turns, so a real processor changes nothing but flags. Valgrind takes
    // them as a request, reads the words, and answers in `rdx`.
    unsafe {
        core::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") _words.as_ptr(), inout("rdx") 0usize => _, options(nostack),
        );
    }
}
