//! What the threads of a process share, set up by its first allocation.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::Once;
use std::{env, io, mem, ptr};

use super::layout::{Recording, FOLDER_VARIABLE};
use super::system::{self, ThreadKey};
use super::thread;

/// A process that is being recorded.
pub(super) struct Process {
    pub(super) recording: &'static Recording,
    pub(super) image_base: usize,
    pub(super) exit_key: ThreadKey,
    user_code: Vec<u8>,
}

static CURRENT: AtomicPtr<Process> = AtomicPtr::new(ptr::null_mut());

impl Process {
    /// This process, unless nobody asked for a recording. The first call allocates.
    pub(super) fn current() -> Option<&'static Process> {
        static START: Once = Once::new();
        START.call_once(|| {
            if let Some(process) = Process::start() {
                CURRENT.store(Box::into_raw(Box::new(process)), Ordering::Relaxed);
                system::after_fork(stop);
                system::at_exit(note_resident_peak);
            }
        });
        // SAFETY: it is null or a leaked box, whose writes `call_once` has made visible.
        unsafe { CURRENT.load(Ordering::Relaxed).as_ref() }
    }

    fn start() -> Option<Process> {
        let folder = PathBuf::from(env::var_os(FOLDER_VARIABLE)?);
        let inode = fs::metadata(env::current_exe().ok()?).ok()?.ino();
        let create = |attempt: u32| {
            let path = folder.join(format!("{inode}.{}.{attempt}.heap", std::process::id()));
            File::options().read(true).write(true).create_new(true).open(path)
        };
        let taken =
            |file: &io::Result<File>| matches!(file, Err(error) if error.kind() == io::ErrorKind::AlreadyExists);
        let file = (0..).map(create).find(|file| !taken(file))?.ok()?;
        file.set_len(mem::size_of::<Recording>() as u64).ok()?;
        let memory = system::map(mem::size_of::<Recording>(), Some(&file))?;
        Some(Process {
            // SAFETY: the mapping is page-aligned, large enough and never unmapped, and a recording is all atomics.
            recording: unsafe { &*memory.cast() },
            image_base: system::image_base(),
            exit_key: system::exit_key(thread::leave)?,
            user_code: fs::read(folder.join(format!("{inode}.map"))).unwrap_or_default(),
        })
    }

    /// Whether sites are wanted, and not only totals.
    #[inline]
    pub(super) fn has_sites(&self) -> bool {
        !self.user_code.is_empty()
    }

    /// Whether the instruction at this distance from the executable's start stands for a line of the user's.
    #[inline]
    pub(super) fn is_user_code(&self, offset: usize) -> bool {
        matches!(self.user_code.get(offset / 8), Some(bits) if bits >> (offset % 8) & 1 != 0)
    }
}

extern "C" fn note_resident_peak() {
    if let Some((process, bytes)) = Process::current().zip(system::resident_peak()) {
        process.recording.resident_peak.set(bytes);
    }
}

/// The child of a `fork` shares its parent's counters, which have room for only one writer.
extern "C" fn stop() {
    CURRENT.store(ptr::null_mut(), Ordering::Relaxed);
    thread::forget();
}
