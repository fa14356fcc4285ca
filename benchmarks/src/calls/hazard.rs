//! What makes code unfit to be called with made-up arguments.

use std::collections::HashSet;

use alloctune_analysis::{FileId, Workspace};

use super::definition::{Follower, Mention, Qualifier};
use super::{CallGraph, Definition, Kind};

/// What running some code may do, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    /// Compute, allocate, print, panic or loop.
    None,
    /// Rely on its caller for soundness. A test may do that, but a generated call may not.
    Unsafe,
    /// Reach files, the network, other processes, the environment, `main`, or code that we cannot see.
    Outside,
}

pub(super) const STD_TYPES: &[&str] = &[
    "Arc",
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "Box",
    "Cell",
    "HashMap",
    "HashSet",
    "Mutex",
    "Rc",
    "RefCell",
    "String",
    "Vec",
    "VecDeque",
];

const STD_MODULES: &[&str] = &["env", "fs", "net", "os", "process"];

/// The functions outside those modules that read input or ask the system.
const STD_FUNCTIONS: &[&str] = &[
    "canonicalize",
    "exists",
    "is_dir",
    "is_file",
    "is_symlink",
    "metadata",
    "read_dir",
    "read_link",
    "stdin",
    "symlink_metadata",
    "try_exists",
];

/// Crates that only compute.
const PURE_CRATES: &[&str] = &[
    "ahash",
    "alloctune",
    "anyhow",
    "arrayvec",
    "bitflags",
    "byteorder",
    "bytes",
    "cfg_if",
    "either",
    "fnv",
    "hashbrown",
    "indexmap",
    "itertools",
    "itoa",
    "lazy_static",
    "log",
    "memchr",
    "num_traits",
    "once_cell",
    "pretty_assertions",
    "regex",
    "rustc_hash",
    "ryu",
    "serde",
    "serde_derive",
    "serde_json",
    "slab",
    "smallvec",
    "thiserror",
];

/// Macros that need no import, from std or by `#[macro_use]` from those crates.
const PURE_MACROS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "column",
    "concat",
    "dbg",
    "debug",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "error",
    "file",
    "format",
    "format_args",
    "include_bytes",
    "include_str",
    "info",
    "lazy_static",
    "line",
    "matches",
    "module_path",
    "option_env",
    "panic",
    "print",
    "println",
    "stringify",
    "thread_local",
    "todo",
    "trace",
    "try",
    "unimplemented",
    "unreachable",
    "vec",
    "warn",
    "write",
    "writeln",
    // These are keywords before a negation.
    "if",
    "in",
    "match",
    "return",
    "while",
];

/// The ways out of a workspace.
pub(super) struct Outside<'a> {
    crates: HashSet<&'a str>,
}

impl<'a> Outside<'a> {
    pub(super) fn new(workspace: &'a Workspace) -> Self {
        let dependencies = workspace.packages.iter().flat_map(|package| &package.dependencies);
        let foreign = dependencies.filter(|it| it.member.is_none()).map(|it| it.crate_name.as_str());
        Outside { crates: foreign.filter(|name| !PURE_CRATES.contains(name)).collect() }
    }

    /// What each definition does by itself.
    pub(super) fn hazards(&self, graph: &CallGraph) -> Vec<Hazard> {
        let own: Vec<Hazard> = graph.definitions.iter().map(|definition| self.hazard(graph, definition)).collect();
        // A glob, an `include!` or a trait that is imported for its methods brings in names that we cannot list.
        let hides_names = |definition: &Definition| {
            let mut others =
                graph.definitions.iter().filter(|it| it.file == definition.file && it.kind != Kind::Import);
            let is_named =
                |other: &Definition| other.mentioned().any(|name| definition.names.iter().any(|own| own == name));
            let is_crate = ra_ap_syntax::SyntaxKind::EXTERN_CRATE == definition.node.kind();
            definition.kind == Kind::Import && !is_crate && !others.any(is_named)
                || definition.mentioned().any(|name| name == "include")
        };
        let outside = graph.definitions.iter().zip(&own).filter(|(_, hazard)| **hazard == Hazard::Outside);
        let opaque: HashSet<FileId> = outside.filter(|(it, _)| hides_names(it)).map(|(it, _)| it.file).collect();
        let in_file = |(definition, own): (&Definition, Hazard)| {
            if opaque.contains(&definition.file) { Hazard::Outside } else { own }
        };
        graph.definitions.iter().zip(own).map(in_file).collect()
    }

    fn hazard(&self, graph: &CallGraph, definition: &Definition) -> Hazard {
        let is_main = definition.kind == Kind::Function && definition.names == ["main"];
        let leads_out = definition.mentions.iter().any(|mention| self.leads_out(graph, definition, mention));
        if is_main || leads_out || definition.kind == Kind::Foreign {
            Hazard::Outside
        } else if definition.mentioned().any(|name| name == "unsafe") {
            Hazard::Unsafe
        } else {
            Hazard::None
        }
    }

    fn leads_out(&self, graph: &CallGraph, definition: &Definition, mention: &Mention) -> bool {
        let name = mention.name.as_str();
        let is_foreign_crate = self.crates.contains(name);
        match (&mention.qualifier, mention.followed_by) {
            (Qualifier::Path(path), _) if path == "std" && STD_MODULES.contains(&name) => true,
            // `use std::*`, `use std as other`, or a `use` tree inside a macro or a function.
            (_, Follower::Braces) if name == "std" => {
                definition.kind == Kind::Import || definition.mentioned().any(|name| STD_MODULES.contains(&name))
            }
            (_, Follower::Path | Follower::Braces) if is_foreign_crate => true,
            (Qualifier::Path(_), Follower::Bang) => name == "asm",
            (_, Follower::Bang) => !PURE_MACROS.contains(&name) && graph.named(name).next().is_none() || name == "asm",
            (Qualifier::Receiver | Qualifier::Path(_), _) => {
                STD_FUNCTIONS.contains(&name) && graph.named(name).all(|it| it.kind == Kind::Import)
            }
            _ => {
                definition.kind == Kind::Import && is_foreign_crate
                    || name == "extern" && definition.kind != Kind::Import
            }
        }
    }
}
