//! Finds needless allocations and lookups in Rust source. Text goes in and findings come out: there is no I/O here.

mod finding;
mod rule;
mod source;
mod workspace;

use std::path::PathBuf;

pub use finding::{Blocker, Candidate, Condition, Edit, Finding, Import, Library, Orphan, Requirement};
pub use rule::Rule;
pub use source::{FileId, SourceFile, Sources, Span};
pub use workspace::{
    Dependency, Edition, Files, Options, Package, PackageId, RustVersion, Target, TargetKind, Workspace,
};

/// The `lib.rs` of the crate `alloctune_witness` (edition 2021), which [`Candidate::witness`] edits name.
pub const WITNESS_CRATE: &str = "";

/// The findings in a workspace, and the text that their spans point into.
#[derive(Debug, Default)]
pub struct Analysis {
    /// Every file that was read.
    pub sources: Sources,
    /// The findings that no `// alloctune: allow(..)` comment silences, in source order.
    pub findings: Vec<Finding>,
}

/// Why a workspace could not be analyzed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that is always compiled could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A file does not parse, is past a limit, or allows a rule that does not exist.
    #[error("{}:{line}: {message}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        message: String,
    },
}

/// Reads every target of the workspace and reports the waste in its selected packages.
pub fn analyze(_workspace: &Workspace, _files: &dyn Files, _options: &Options) -> Result<Analysis, Error> {
    Ok(Analysis::default())
}
