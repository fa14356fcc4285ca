//! Why there is no profile or baseline.

use std::io;
use std::path::{Path, PathBuf};

/// Why a workload could not be instrumented, or its counts read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A stored file is not what was asked for.
    #[error("cannot use {} as a {format}: {problem}", path.display())]
    Refused {
        /// The file.
        path: PathBuf,
        /// What it should be.
        format: &'static str,
        /// Why it will not do.
        problem: String,
    },
    /// The user's compiler rejects the probe.
    #[error("this toolchain cannot build the profiler's probe, which needs Rust 1.65 or later:\n{0}")]
    Probe(String),
    /// An executable or its debug information is not what rustc writes.
    #[error("cannot read the debug information of {}: {cause}", path.display())]
    DebugInfo {
        /// The executable.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// No process of the run had the probe in it, or none allocated.
    #[error("the workload recorded nothing: it never allocated, or its global allocator could not be wrapped")]
    NothingRecorded,
    /// The counts would be wrong.
    #[error("the workload is past the profiler's limits: a million pairs of thread and call, or its address space")]
    Overflow,
}

/// Names the file that an I/O error is about.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error + '_ {
    move |cause| Error::Io { path: path.to_owned(), cause }
}
