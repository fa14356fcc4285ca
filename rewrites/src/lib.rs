//! Turns any set of candidate fixes into new file contents. Text goes in and text comes out: there is no I/O here.
//!
//! Imports, manifests and vendoring follow from the whole set, so every subset that [`Claims`] admits can be built.

mod claims;
mod compose;
mod imports;
mod lines;
mod manifest;
mod project;
mod rendering;
mod vendor;

use std::path::PathBuf;

pub use claims::Claims;
pub use imports::parse;
pub use manifest::crate_name;
pub use project::{Project, ScratchCrate};
pub use rendering::{AddedDependency, Formatter, Rendering};
pub use vendor::{RUNTIME_FOLDER, is_vendored_runtime, runtime_exporting};

/// Why a set of candidates could not be rendered. Candidates are named by their index in the set.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Two edits overlap. A set that [`Claims`] admitted never gives this.
    #[error("two edits overlap in {}", path.display())]
    Conflict {
        /// The source file.
        path: PathBuf,
        /// The candidates that made the edits.
        candidates: Vec<usize>,
    },
    /// A crate that some candidates need cannot be added. The set renders without them.
    #[error("`{name}` cannot be added to {}: {reason}", path.display())]
    Dependency {
        /// The manifest or folder that is in the way.
        path: PathBuf,
        /// The crate.
        name: String,
        /// What is in the way.
        reason: String,
        /// The candidates that need it.
        candidates: Vec<usize>,
    },
    /// A manifest, or a file of the vendored runtime, could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A manifest, or the stamp of the vendored runtime, is damaged or comes from a later version.
    #[error("{}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        message: String,
    },
}

impl Error {
    /// The candidates to blame. There are none when no set could be rendered.
    pub fn candidates(&self) -> &[usize] {
        match self {
            Error::Conflict { candidates, .. } | Error::Dependency { candidates, .. } => candidates,
            Error::Unreadable { .. } | Error::Invalid { .. } => &[],
        }
    }
}
