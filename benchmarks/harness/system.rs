//! What the system knows of this process: how often it waited, and how long it computed.

use std::ffi::{c_int, c_long};
use std::time::Duration;

const RUSAGE_SELF: c_int = 0;
/// `struct rusage` is two `timeval`s, as wide as two `long`s each, and then 14 `long`s, of which `ru_nvcsw` is the 13th.
const VOLUNTARY_SWITCHES: usize = 16;

unsafe extern "C" {
    fn getrusage(who: c_int, usage: *mut [c_long; 40]) -> c_int;
    fn clock() -> c_long;
}

/// How often the process has waited, as for a socket, a child, a thread or a timer.
pub(crate) fn waits() -> c_long {
    let mut usage = [0; 40];
    // SAFETY: the array is valid for writes, and larger than `struct rusage` with any padding that a libc adds.
    unsafe { getrusage(RUSAGE_SELF, &mut usage) };
    usage[VOLUNTARY_SWITCHES]
}

/// The processor time that the process has used. POSIX counts it in microseconds.
pub(crate) fn processor_time() -> Duration {
    // SAFETY: `clock` has no precondition.
    Duration::from_micros(unsafe { clock() } as u64)
}
