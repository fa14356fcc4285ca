//! Preloaded into a workload, it counts the calls to glibc's allocator. At exit it writes the count and the kernel's
//! status of the process to standard error.
//!
//! It has no `std`, so that it adds next to nothing to the resident memory.

#![no_std]

use core::ffi::{c_char, c_int, c_void};
use core::sync::atomic::{AtomicU64, Ordering};

const STDERR: c_int = 2;
const O_RDONLY: c_int = 0;
const ENOMEM: c_int = 12;

// SAFETY: these are glibc's signatures, and those marked `safe` take any argument.
#[link(name = "c")]
unsafe extern "C" {
    safe fn __libc_malloc(size: usize) -> *mut c_void;
    safe fn __libc_calloc(count: usize, size: usize) -> *mut c_void;
    safe fn __libc_memalign(align: usize, size: usize) -> *mut c_void;
    safe fn abort() -> !;
    fn __libc_realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn read(file: c_int, buffer: *mut u8, length: usize) -> isize;
    fn dprintf(file: c_int, template: *const c_char, ...) -> c_int;
}

static CALLS: AtomicU64 = AtomicU64::new(0);

fn counted(block: *mut c_void) -> *mut c_void {
    CALLS.fetch_add(1, Ordering::Relaxed);
    block
}

// SAFETY: each of the four exports has the signature of the function that it replaces, and returns a block of glibc's,
// which glibc's `free` takes.
#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> *mut c_void {
    counted(__libc_malloc(size))
}

#[unsafe(no_mangle)]
extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    counted(__libc_calloc(count, size))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the caller gives null or a live block, and every block is glibc's.
    counted(unsafe { __libc_realloc(block, size) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(result: *mut *mut c_void, align: usize, size: usize) -> c_int {
    let block = counted(__libc_memalign(align, size));
    if block.is_null() {
        return ENOMEM;
    }
    // SAFETY: the caller gives a place for the address.
    unsafe { result.write(block) };
    0
}

extern "C" fn report() {
    let (calls, mut status) = (CALLS.load(Ordering::Relaxed), [0u8; 4096]);
    // SAFETY: the literals end in NUL, and so does `status`, whose last byte `read` may not touch. The arguments are
    // those that the template names.
    unsafe {
        read(open(c"/proc/self/status".as_ptr(), O_RDONLY), status.as_mut_ptr(), status.len() - 1);
        dprintf(STDERR, c"\nCalls: %llu\n%s".as_ptr(), calls, status.as_ptr());
    }
}

// SAFETY: the section holds functions without arguments, which the loader calls at exit.
#[unsafe(link_section = ".fini_array")]
#[used]
static AT_EXIT: extern "C" fn() = report;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}
