//! The few calls that std does not offer, on Linux and macOS.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::os::unix::io::AsRawFd;
use std::ptr;

#[cfg(target_os = "macos")]
pub(super) type ThreadKey = std::ffi::c_ulong;
#[cfg(not(target_os = "macos"))]
pub(super) type ThreadKey = std::ffi::c_uint;

const READ_AND_WRITE: c_int = 1 | 2;
const SHARED: c_int = 1;
const PRIVATE: c_int = 2;
const ANONYMOUS_AND_UNRESERVED: c_int = if cfg!(target_os = "macos") { 0x1000 } else { 0x20 | 0x4000 };

type Handler = Option<extern "C" fn()>;

extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "_mh_execute_header")]
    static __ehdr_start: u8;

    fn mmap(at: *mut c_void, length: usize, protection: c_int, flags: c_int, file: c_int, offset: i64) -> *mut c_void;
    fn munmap(at: *mut c_void, length: usize) -> c_int;
    fn atexit(handler: extern "C" fn()) -> c_int;
    fn pthread_atfork(prepare: Handler, parent: Handler, child: Handler) -> c_int;
    fn pthread_key_create(key: *mut ThreadKey, destructor: extern "C" fn(*mut c_void)) -> c_int;
    fn pthread_setspecific(key: ThreadKey, value: *const c_void) -> c_int;
    fn pthread_self() -> usize;
}

/// Where the executable is loaded.
pub(super) fn image_base() -> usize {
    // SAFETY: the linker defines this symbol, and only its address is taken.
    unsafe { &__ehdr_start as *const u8 as usize }
}

/// Maps a file, or without one zeroes that take memory only where they are touched.
pub(super) fn map(length: usize, file: Option<&File>) -> Option<*mut c_void> {
    let (flags, file) = file.map_or((PRIVATE | ANONYMOUS_AND_UNRESERVED, -1), |file| (SHARED, file.as_raw_fd()));
    // SAFETY: the kernel picks an unused address, so no memory changes under anyone.
    let address = unsafe { mmap(ptr::null_mut(), length, READ_AND_WRITE, flags, file, 0) };
    Some(address).filter(|&address| address as isize != -1)
}

/// # Safety
/// `address` and `length` come from one call of [`map`], and nothing uses that memory again.
pub(super) unsafe fn unmap(address: *mut c_void, length: usize) {
    // SAFETY: the caller's promise.
    unsafe { munmap(address, length) };
}

/// Has the child of every `fork` call `handler`.
pub(super) fn after_fork(handler: extern "C" fn()) {
    // SAFETY: the handler is a function of the executable, which is never unloaded.
    unsafe { pthread_atfork(None, None, Some(handler)) };
}

/// Has `exit` call `handler`.
pub(super) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a function of the executable, which is never unloaded.
    unsafe { atexit(handler) };
}

/// The most bytes that have been resident, on Linux. `getrusage` would give those of the parent before `exec`, if more.
pub(super) fn resident_peak() -> Option<u64> {
    // An allocation would be counted.
    let mut status = [0; 4096];
    let length = File::open("/proc/self/status").ok()?.read(&mut status).ok()?;
    let line = status[..length].split(|&byte| byte == b'\n').find(|line| line.starts_with(b"VmHWM:"))?;
    Some(std::str::from_utf8(line).ok()?.split_whitespace().nth(1)?.parse::<u64>().ok()? * 1024)
}

/// Makes a key whose `destructor` runs as a thread exits, if that thread has called [`arm`].
pub(super) fn exit_key(destructor: extern "C" fn(*mut c_void)) -> Option<ThreadKey> {
    let mut key = 0;
    // SAFETY: `key` is valid for a write.
    (unsafe { pthread_key_create(&mut key, destructor) } == 0).then_some(key)
}

/// Has this thread run the key's destructor.
pub(super) fn arm(key: ThreadKey) {
    // SAFETY: the key came from `exit_key`, and the value is never read through.
    unsafe { pthread_setspecific(key, ptr::NonNull::dangling().as_ptr()) };
}

/// The addresses of this thread's stack.
#[cfg(target_os = "macos")]
pub(super) fn stack() -> Range<usize> {
    extern "C" {
        fn pthread_get_stackaddr_np(thread: usize) -> usize;
        fn pthread_get_stacksize_np(thread: usize) -> usize;
    }
    // SAFETY: the calling thread is alive.
    let (top, size) = unsafe { (pthread_get_stackaddr_np(pthread_self()), pthread_get_stacksize_np(pthread_self())) };
    top - size..top
}

/// The addresses of this thread's stack, or none if they are unknown.
#[cfg(not(target_os = "macos"))]
pub(super) fn stack() -> Range<usize> {
    /// Twice the size of the largest `pthread_attr_t`.
    type Attributes = [u64; 16];
    extern "C" {
        fn pthread_getattr_np(thread: usize, attributes: *mut Attributes) -> c_int;
        fn pthread_attr_getstack(attributes: *const Attributes, bottom: *mut usize, size: *mut usize) -> c_int;
        fn pthread_attr_destroy(attributes: *mut Attributes) -> c_int;
    }
    let (mut attributes, mut bottom, mut size) = ([0; 16], 0, 0);
    // SAFETY: every pointer is valid for a write, and the attributes are used only once they are filled.
    unsafe {
        if pthread_getattr_np(pthread_self(), &mut attributes) == 0 {
            pthread_attr_getstack(&attributes, &mut bottom, &mut size);
            pthread_attr_destroy(&mut attributes);
        }
    }
    bottom..bottom + size
}
