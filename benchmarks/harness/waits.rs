//! Notices when the process waits, for a socket, a child, a thread or a timer.

use std::ffi::{c_int, c_long};

const RUSAGE_SELF: c_int = 0;
/// `struct rusage` is two `timeval`s, as wide as two `long`s each, and then 14 `long`s, of which `ru_nvcsw` is the 13th.
const VOLUNTARY_SWITCHES: usize = 16;

unsafe extern "C" {
    fn getrusage(who: c_int, usage: *mut [c_long; 40]) -> c_int;
}

/// How often the process has given up the processor.
pub(crate) fn count() -> c_long {
    let mut usage = [0; 40];
    // SAFETY: the array is valid for writes, and larger than `struct rusage` with any padding that a libc adds.
    unsafe { getrusage(RUSAGE_SELF, &mut usage) };
    usage[VOLUNTARY_SWITCHES]
}
