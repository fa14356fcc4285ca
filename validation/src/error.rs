//! Why validation stops.

use std::io;
use std::path::{Path, PathBuf};

/// A failure that no fix is to blame for.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user pressed Ctrl-C, or the process was asked to end.
    #[error("interrupted")]
    Interrupted,
    /// A build ran out of space.
    #[error("the disk is full")]
    DiskFull,
    /// A program could not be started.
    #[error("cannot run {}", program.display())]
    Run {
        /// The program.
        program: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}", path.display())]
    File {
        /// A verb.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file does not hold what it should.
    #[error("{}: {problem}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A file that a fix changes has to be left alone.
    #[error("{} {why}", path.display())]
    Unwritable {
        /// The file.
        path: PathBuf,
        /// A predicate such as "is read-only".
        why: &'static str,
    },
    /// The fixes could not be rendered.
    #[error(transparent)]
    Rewrite(#[from] alloctune_rewrites::Error),
    /// Allocations could not be counted.
    #[error(transparent)]
    Profiler(#[from] alloctune_profiler::Error),
    /// Cargo or rustc refused.
    #[error("{what}\n\n{}", output.trim_end())]
    Cargo {
        /// What did not work, as a sentence.
        what: String,
        /// What it printed.
        output: String,
    },
    /// A flag names something that the workspace does not have.
    #[error("the workspace has no {kind} `{name}`; it has {}", if known.is_empty() { "none".into() } else { known.join(", ") })]
    Unknown {
        /// "package", "feature" or "workload".
        kind: &'static str,
        /// The name as given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// The source could not be analyzed.
    #[error(transparent)]
    Analysis(#[from] alloctune_analysis::Error),
}

impl Error {
    /// For `map_err` on a file operation.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::File { action, path: path.to_owned(), source }
    }

    pub(crate) fn damaged(path: &Path, problem: impl ToString) -> Error {
        Error::Damaged { path: path.to_owned(), problem: problem.to_string() }
    }
}
