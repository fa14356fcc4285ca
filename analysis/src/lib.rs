//! Finds needless allocations and lookups in Rust source. Text goes in and findings come out: there is no I/O here.

mod allow;
mod driver;
mod edit;
mod facts;
mod finding;
mod infer;
mod model;
mod parse;
mod retype;
mod rules;
mod source;
mod tree;
mod trim;
mod types;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use finding::{Blocker, Candidate, Condition, Edit, Finding, Import, Library, Orphan, Peer, Requirement};
pub use parse::providers::{DeclaredDerive, declared_derives};
pub use rules::{Activation, Remedy, Rule, Turn};
pub use source::{FileId, SourceFile, Sources, Span};
pub use workspace::{
    Dependency, DeriveCall, Edition, Expansion, Expansions, Files, Options, Package, PackageId, RustVersion, Target,
    TargetKind, Workspace,
};

/// The `lib.rs` of the crate `alloctune_witness` (edition 2021), which [`Candidate::witness`] edits name.
pub const WITNESS_CRATE: &str = include_str!("witness.rs.txt");

/// The findings in a workspace, and the text that their spans point into.
#[derive(Debug, Default)]
pub struct Analysis {
    /// Every file that was read.
    pub sources: Sources,
    /// The findings that no `// alloctune: allow(..)` comment silences, in source order.
    pub findings: Vec<Finding>,
    /// Each derive that is not understood by itself, if [`Workspace::expansions`] are to be had.
    pub derive_calls: Vec<DeriveCall>,
}

/// Why a workspace could not be analyzed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file that is always compiled could not be read.
    #[error("cannot read {}", path.display())]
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

impl Error {
    fn invalid(path: &Path, text: &str, offset: usize, message: String) -> Error {
        let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        Error::Invalid { path: path.to_owned(), line, message }
    }
}

/// Room for the deepest code that is accepted. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

static WORKERS: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("the system can start threads")
});

/// Starts, in the background, on the part of [`analyze`] that is the same for every workspace.
pub fn prepare() {
    WORKERS.spawn(parse::std_model::prepare);
}

/// Reads every target of the workspace and reports the waste in its selected packages.
pub fn analyze(workspace: &Workspace, files: &dyn Files, options: &Options) -> Result<Analysis, Error> {
    WORKERS.install(|| {
        let mut model = model::Model::load(workspace, files, options.closed_world)?;
        let inferred = facts::Inferred::new(&model);
        let findings = driver::findings(&facts::Facts::new(workspace, options, &inferred))?;
        // Freeing these takes a twentieth of the time, and nobody has to wait for it.
        let tables = (inferred.typed, inferred.declared, inferred.done, inferred.types.signatures);
        let sources = std::mem::take(&mut model.sources);
        let derive_calls = model.take_derive_calls();
        WORKERS.spawn(move || drop((tables, model)));
        Ok(Analysis { sources, findings, derive_calls })
    })
}

/// Only [`Analysis::derive_calls`], which takes no inference.
pub fn derive_calls(workspace: &Workspace, files: &dyn Files) -> Result<Vec<DeriveCall>, Error> {
    WORKERS.install(|| Ok(model::Model::load(workspace, files, false)?.take_derive_calls()))
}
