//! What makes code unfit to be called with made-up arguments.

use std::collections::{HashMap, HashSet};

use alloctune_analysis::{FileId, Workspace};
use ra_ap_syntax::{AstNode, SyntaxKind, ast};

use super::definition::{Follower, Mention, Qualifier};
use super::{CallGraph, Definition, Kind};

/// What running some code may do, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    /// Compute, allocate, print, panic or loop.
    None,
    /// Touch files or the environment, or run `unsafe` code or code that we cannot see. The user's tests choose their
    /// arguments for that, but a generated call cannot.
    Guarded,
    /// Run `main`, start a process or use the network. Not even a test that does so is repeated.
    Forbidden,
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
    "compact_str",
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
            let is_crate = definition.node.kind() == SyntaxKind::EXTERN_CRATE;
            definition.kind == Kind::Import && !is_crate && !others.any(is_named)
                || definition.mentioned().any(|name| name == "include")
        };
        let risky = graph.definitions.iter().zip(&own).filter(|(_, hazard)| **hazard > Hazard::None);
        let mut opaque: HashMap<FileId, Hazard> = HashMap::new();
        for (definition, &hazard) in risky.filter(|(definition, _)| hides_names(definition)) {
            opaque.entry(definition.file).and_modify(|worst| *worst = hazard.max(*worst)).or_insert(hazard);
        }
        let in_file =
            |(definition, own): (&Definition, Hazard)| opaque.get(&definition.file).map_or(own, |it| own.max(*it));
        graph.definitions.iter().zip(own).map(in_file).collect()
    }

    /// Whether a method implements another crate's trait, and so runs only for code that names that crate.
    pub(super) fn owns_trait_of(&self, method: &Definition) -> bool {
        let implemented = method.node.ancestors().find_map(ast::Impl::cast).and_then(|block| block.trait_());
        let root = implemented.and_then(|it| it.syntax().descendants().find_map(ast::NameRef::cast));
        root.is_some_and(|root| self.crates.contains(root.to_string().as_str()))
    }

    fn hazard(&self, graph: &CallGraph, definition: &Definition) -> Hazard {
        let is_main = definition.kind == Kind::Function && definition.names == ["main"];
        let leaves_the_machine = |Mention { name, qualifier, .. }: &Mention| matches!(qualifier, Qualifier::Path(path) if [("std", "net"), ("process", "Command")].contains(&(path, name)));
        let leads_out = |mention: &Mention| mention.name == "unsafe" || self.leads_out(graph, definition, mention);
        if is_main || definition.mentions.iter().any(leaves_the_machine) {
            Hazard::Forbidden
        } else if definition.kind == Kind::Foreign || definition.mentions.iter().any(leads_out) {
            Hazard::Guarded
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
