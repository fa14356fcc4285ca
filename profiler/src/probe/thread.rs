//! A thread's claim on a set of counters.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::live::LiveBytes;
use super::process::Process;
use super::system;

const REUSED_IDS: usize = 1024;

#[allow(clippy::declare_interior_mutable_const)]
const FREE: AtomicBool = AtomicBool::new(false);
/// A new thread takes over the counters of one that has ended, so that they do not grow with the threads started.
static TAKEN: [AtomicBool; REUSED_IDS] = [FREE; REUSED_IDS];
static NEXT_ID: AtomicU32 = AtomicU32::new(REUSED_IDS as u32);

/// What the allocator keeps for each thread. It has no destructor, so it serves until the thread's last instruction.
pub(super) struct Thread {
    process: Cell<Option<&'static Process>>,
    joining: Cell<bool>,
    pub(super) id: Cell<u32>,
    /// Counts this thread's allocations, which is how lifetimes are measured.
    pub(super) clock: Cell<u32>,
    pub(super) live: LiveBytes,
    /// The lowest address of the stack, and one past the highest.
    pub(super) stack: Cell<(usize, usize)>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            process: Cell::new(None),
            joining: Cell::new(false),
            id: Cell::new(0),
            clock: Cell::new(0),
            live: LiveBytes::new(),
            stack: Cell::new((0, 0)),
        }
    };
}

/// Calls `count` if this thread is being recorded.
#[inline(always)]
pub(super) fn if_recorded(count: impl FnOnce(&Thread, &'static Process)) {
    let thread = THREAD.with(|thread| thread as *const Thread);
    // SAFETY: it is this thread's own, and is never dropped. Leaving `with` first keeps `count` in the caller's frame.
    let thread = unsafe { &*thread };
    if let Some(process) = thread.process.get().or_else(|| thread.join()) {
        count(thread, process);
    }
}

impl Thread {
    /// Whether it has the id that the first thread to allocate got.
    #[inline]
    pub(super) fn is_first(&self) -> bool {
        self.id.get() == 0
    }

    #[cold]
    fn join(&self) -> Option<&'static Process> {
        // The probe's own allocations come back here, and go uncounted.
        if self.joining.replace(true) {
            return None;
        }
        if let Some(process) = Process::current() {
            // Acquire pairs with the Release in `leave`, so the counters are seen as the last owner left them.
            let free = TAKEN.iter().position(|taken| !taken.load(Relaxed) && !taken.swap(true, Acquire));
            self.id.set(free.map_or_else(|| NEXT_ID.fetch_add(1, Relaxed), |id| id as u32));
            let stack = if process.has_sites() { system::stack() } else { 0..0 };
            self.stack.set((stack.start, stack.end));
            system::arm(process.exit_key);
            self.process.set(Some(process));
        }
        self.joining.set(false);
        self.process.get()
    }
}

/// Gives up the id. If a later destructor allocates, the thread joins again.
pub(super) extern "C" fn leave(_: *mut c_void) {
    THREAD.with(|thread| {
        let Some(process) = thread.process.take() else { return };
        thread.live.flush(process.recording, thread.is_first());
        if let Some(taken) = TAKEN.get(thread.id.get() as usize) {
            taken.store(false, Release);
        }
    });
}

/// Stops this thread's counting.
pub(super) fn forget() {
    THREAD.with(|thread| thread.process.set(None));
}
