//! What the analysis is given: packages, a way to read their files, and options.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub use ra_ap_syntax::Edition;

use crate::{Rule, Span};

/// The members of a cargo workspace.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    /// Every member, selected or not, because families cross crates.
    pub packages: Vec<Package>,
    /// Where the compiler refused a new type for a `Vec` or a `String`. The values there keep theirs.
    pub refused: Vec<Span>,
    /// What derives of other crates write, if the caller can find that out. [`crate::Analysis::derive_calls`] asks for it.
    pub expansions: Option<Expansions>,
}

/// The calls whose result is known.
pub type Expansions = BTreeMap<DeriveCall, Expansion>;

/// A derive on one item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeriveCall {
    /// The item's package.
    pub package: PackageId,
    /// The last segment of the derive's path.
    pub name: String,
    /// The item as the derive would get it if every `cfg` held.
    pub input: String,
}

/// The result of a [`DeriveCall`].
#[derive(Clone, Debug)]
pub struct Expansion {
    /// What the derive writes.
    pub code: String,
    /// The name of its crate, which exports nothing but macros.
    pub provider: String,
    /// The attributes that only the derive reads.
    pub helpers: Vec<String>,
}

/// An index into [`Workspace::packages`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PackageId(pub usize);

/// One member of the workspace.
#[derive(Clone, Debug)]
pub struct Package {
    /// The name in its manifest.
    pub name: String,
    /// The path of its `Cargo.toml`.
    pub manifest: PathBuf,
    /// Whether findings are wanted from it.
    pub selected: bool,
    /// Its `rust-version`, if it states one.
    pub rust_version: Option<RustVersion>,
    /// Its library, binaries, examples, tests, benches and build script.
    pub targets: Vec<Target>,
    /// Its dependencies of every kind, optional ones included.
    pub dependencies: Vec<Dependency>,
}

/// A stable Rust release, `1.minor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RustVersion {
    /// The 65 of 1.65.
    pub minor: u64,
}

/// A crate that a package may name.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// The name that source code uses for it.
    pub crate_name: String,
    /// The member that provides it, if one does.
    pub member: Option<PackageId>,
}

/// One crate of a package.
#[derive(Clone, Debug)]
pub struct Target {
    /// Cargo's name for it.
    pub name: String,
    /// What it is built as.
    pub kind: TargetKind,
    /// The path of its root file.
    pub root: PathBuf,
    /// The edition that it is written in.
    pub edition: Edition,
}

/// What a target is built as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    /// A library of any crate type but `proc-macro`.
    Lib,
    /// A procedural macro.
    ProcMacro,
    /// A binary.
    Bin,
    /// An example.
    Example,
    /// An integration test.
    Test,
    /// A benchmark.
    Bench,
    /// A build script.
    BuildScript,
}

/// The analysis does no I/O of its own: it asks for each file that a `mod` tree names.
pub trait Files: Sync {
    /// Returns the file's text as saved, with any BOM and CRLF.
    fn read(&self, path: &Path) -> io::Result<String>;
}

/// What to look for.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The rules to run. A speculative rule that is listed here reports every site that it finds.
    pub rules: Vec<Rule>,
    /// Those of the rules whose speculative forms run too.
    pub speculative_forms: Vec<Rule>,
    /// Whether nothing outside the workspace uses its crates, so that public types may change.
    pub closed_world: bool,
}

impl RustVersion {
    /// The oldest that builds the whole runtime.
    pub const OF_RUNTIME: RustVersion = RustVersion { minor: 65 };
    /// The oldest that builds the runtime's buffers and maps alone.
    pub const OF_COLLECTIONS: RustVersion = RustVersion { minor: 56 };
}
