//! Collects what the processes of a run have counted.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;

use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::{at, Error};
use crate::probe::layout::{Recording, FOLDER_VARIABLE};

/// The exact figures of a run, as Rust's global allocator saw it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Allocations and reallocations.
    pub allocations: u64,
    /// The bytes that they asked for.
    pub bytes: u64,
    /// The most bytes that one process held at once. Each thread that races with others may put it off by 16 KiB.
    pub peak: u64,
}

/// One run of any number of instrumented programs, and of the instrumented programs that they start.
#[derive(Debug)]
pub struct Recorder {
    folder: TempDir,
}

impl Recorder {
    /// A run with nothing in it yet.
    pub fn new() -> Result<Recorder, Error> {
        let folder = tempfile::Builder::new().prefix("alloctune-recordings").tempdir();
        Ok(Recorder { folder: folder.map_err(at(&std::env::temp_dir()))? })
    }

    /// Makes a command part of the run. Tests run one at a time unless the user says otherwise, for a steady peak.
    pub fn attach(&self, command: &mut Command) {
        command.env(FOLDER_VARIABLE, self.folder());
        if std::env::var_os("RUST_TEST_THREADS").is_none() {
            command.env("RUST_TEST_THREADS", "1");
        }
    }

    /// What has been counted, however the programs ended.
    pub fn totals(&self) -> Result<Totals, Error> {
        let mut totals = Totals::default();
        self.each_process(|_, recording| {
            for (_, entry) in recording.sites.entries() {
                totals.allocations += entry.value.blocks.get() + entry.value.reallocations.get();
                totals.bytes += entry.value.bytes.get();
            }
            totals.peak = totals.peak.max(recording.peak.load(Ordering::Relaxed));
        })?;
        if totals.allocations == 0 {
            Err(Error::NothingRecorded)
        } else {
            Ok(totals)
        }
    }

    /// The most bytes that one process had resident, if every process could tell.
    pub fn resident_peak(&self) -> Result<Option<u64>, Error> {
        let mut peaks = Vec::new();
        self.each_process(|_, recording| peaks.push(recording.resident_peak.get()))?;
        Ok(peaks.iter().copied().max().filter(|_| !peaks.contains(&0)))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Visits each process's recording, with the inode of its executable.
    pub(crate) fn each_process(&self, mut visit: impl FnMut(u64, &Recording)) -> Result<(), Error> {
        for entry in fs::read_dir(self.folder()).map_err(at(self.folder()))? {
            let path = entry.map_err(at(self.folder()))?.path();
            let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".heap"));
            let Some(inode) = name.and_then(|name| name.split('.').next()?.parse().ok()) else { continue };
            let file = File::open(&path).map_err(at(&path))?;
            // SAFETY: the folder is private to this run, and a probe never shortens its file.
            let memory = unsafe { Mmap::map(&file) }.map_err(at(&path))?;
            // A process that was killed as it started may not have sized its file.
            if memory.len() != size_of::<Recording>() {
                continue;
            }
            // SAFETY: the mapping is page-aligned and of the right size. A recording is all atomics, so any bytes are
            // valid and a process may still be writing. Only relaxed loads follow, which read-only memory allows.
            let recording: &Recording = unsafe { &*memory.as_ptr().cast() };
            if recording.overflowed.get() != 0 {
                return Err(Error::Overflow);
            }
            visit(inode, recording);
        }
        Ok(())
    }
}
