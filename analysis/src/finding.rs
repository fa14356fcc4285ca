//! What the analysis returns: findings, and the candidate fixes that they carry.

use crate::{PackageId, Rule, Span};

/// One piece of waste: a family of values, or one site.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// Whether it rests on run-time facts, as all findings of a speculative rule do.
    pub is_speculative: bool,
    /// Names it within the workspace, by rule and item path. It survives moved lines and reformatting.
    pub id: String,
    /// The selected package that it belongs to.
    pub package: PackageId,
    /// The headline.
    pub message: String,
    /// Where to point.
    pub span: Span,
    /// What it costs, shown under the span.
    pub label: String,
    /// The expressions that do the wasted work. Each is a value, so a call may be wrapped around it.
    pub sites: Vec<Span>,
    /// Its fixes, the likeliest best first and never none, or what stands in their way.
    pub fixes: Result<Vec<Candidate>, Blocker>,
}

/// Why a finding has no fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    /// A clause such as "its address is taken", to which " at FILE:LINE" is added.
    pub reason: String,
    /// The use that blocks the fix.
    pub span: Span,
}

impl Blocker {
    pub(crate) fn new(reason: impl Into<String>, span: Span) -> Blocker {
        Blocker { reason: reason.into(), span }
    }
}

/// One way to fix a finding. At most one candidate of a finding is applied.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    /// What it does, in the imperative: "store `State` inline".
    pub summary: String,
    /// The rewrite.
    pub edits: Vec<Edit>,
    /// The `use` lines that the edits need.
    pub imports: Vec<Import>,
    /// The imports that the edits may leave unused.
    pub orphans: Vec<Orphan>,
    /// The crates that the edits name.
    pub requirements: Vec<Requirement>,
    /// Edits to the *original* source that compile only if the facts behind the rewrite hold. They name the crate
    /// `alloctune_witness`, whose source is [`crate::WITNESS_CRATE`], and may draw any warning.
    pub witness: Vec<Edit>,
    /// Where the edits are compiled. Each condition must hold in some configuration that was checked.
    pub conditions: Vec<Condition>,
}

/// A change to one file. A `\n` in new text stands for the file's own line ending.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Replaces the span, which may be empty.
    Replace {
        /// The text to drop.
        span: Span,
        /// The text to put there.
        text: String,
    },
    /// Surrounds the span, and whatever other edits make of its inside.
    Wrap {
        /// The text to keep.
        span: Span,
        /// The text to put before it.
        before: String,
        /// The text to put after it.
        after: String,
    },
}

impl Edit {
    /// The text that the edit replaces or surrounds.
    pub fn span(&self) -> Span {
        match self {
            Edit::Replace { span, .. } | Edit::Wrap { span, .. } => *span,
        }
    }
}

/// A `use` line to add to a module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// The module: its whole file, or the braces of an inline module.
    pub module: Span,
    /// The path to import, such as `alloctune::Sc`.
    pub path: String,
    /// The predicate under which it is needed, if not always.
    pub cfg: Option<String>,
}

/// An import that must go once the applied edits have replaced all of its references.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Orphan {
    /// The leaf of the `use` tree.
    pub leaf: Span,
    /// Every name that resolves through it wherever it is compiled.
    pub references: Vec<Span>,
    /// The other names that resolve through it, each with the import that it needs once the leaf is gone.
    pub gated: Vec<(Span, Import)>,
}

/// A dependency that a package needs for a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Requirement {
    /// The package whose manifest must list it.
    pub package: PackageId,
    /// The crate.
    pub library: Library,
    /// Whether only tests, benches and examples name it.
    pub dev_only: bool,
    /// Whether the crate that names it is `no_std` in some configuration.
    pub no_std: bool,
    /// A crate whose derives see the library's types.
    pub peer: Option<Peer>,
}

/// A crate whose traits the runtime implements, under a feature of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Peer {
    /// `serde` 1.
    Serde,
    /// `arbitrary` 1.4.
    Arbitrary,
}

impl Peer {
    /// The name of its package.
    pub fn name(self) -> &'static str {
        match self {
            Peer::Serde => "serde",
            Peer::Arbitrary => "arbitrary",
        }
    }

    /// The crate that a derive of this name is taken to come from.
    pub(crate) fn of_derive(name: &str) -> Option<Peer> {
        match name {
            "Serialize" | "Deserialize" => Some(Peer::Serde),
            "Arbitrary" => Some(Peer::Arbitrary),
            _ => None,
        }
    }
}

/// A crate that rewritten code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Library {
    /// The bundled runtime, `alloctune`.
    Runtime,
    /// `arrayvec` 0.7.
    ArrayVec,
    /// `smallvec` 1.
    SmallVec,
    /// `compact_str` 0.9.
    CompactStr,
    /// `mimalloc` 0.1.
    Mimalloc,
}

impl Library {
    /// The `cfg` predicate for the targets that it is used on, unless it builds for all.
    pub fn platforms(self) -> Option<&'static str> {
        (self == Library::Mimalloc).then_some(r#"any(target_os = "linux", target_os = "macos", windows)"#)
    }
}

/// Says when some edited code is compiled.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition {
    /// The package.
    pub package: PackageId,
    /// An index into the package's targets.
    pub target: usize,
    /// A predicate as written inside `cfg(..)`. It is `all()` for code that is always compiled.
    pub cfg: String,
}
