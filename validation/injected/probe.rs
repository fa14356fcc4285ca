//! Counts passes through a site, in a file that is shared with alloctune, so counts survive a crash or an `exit`.
//!
//! It never allocates, because a site may lie in an allocator, or in a test that counts allocations.

use std::os::raw::{c_char, c_int};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::Once;

extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn lseek(file: c_int, offset: isize, from: c_int) -> isize;
    fn mmap(at: *mut u8, length: usize, protection: c_int, flags: c_int, file: c_int, offset: isize) -> *mut AtomicU64;
    fn close(file: c_int) -> c_int;
}

// These are the same on Linux, macOS and the BSDs.
const O_RDWR: c_int = 2;
const SEEK_END: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

static MAPPED: Once = Once::new();
static mut COUNTERS: &[AtomicU64] = &[];

#[inline(always)]
pub fn hit<T>(site: usize, value: T) -> T {
    count(site);
    value
}

fn count(site: usize) {
    // SAFETY: the one write is inside `call_once`, which every read follows.
    let counters = unsafe {
        MAPPED.call_once(|| COUNTERS = map());
        COUNTERS
    };
    if let Some(counter) = counters.get(site) {
        counter.fetch_add(1, Ordering::Relaxed);
    }
}

fn map() -> &'static [AtomicU64] {
    // SAFETY: the strings end in NUL. A mapping that succeeds is aligned, as long as the file and never removed.
    unsafe {
        let path = getenv(b"ALLOCTUNE_PROBES\0".as_ptr().cast());
        let file = if path.is_null() { -1 } else { open(path, O_RDWR) };
        if file < 0 {
            return &[];
        }
        let length = lseek(file, 0, SEEK_END).max(0) as usize;
        let start = mmap(std::ptr::null_mut(), length, PROT_READ_WRITE, MAP_SHARED, file, 0);
        close(file);
        if start as isize == -1 { &[] } else { std::slice::from_raw_parts(start, length / 8) }
    }
}
