//! One crate for each target, with the crates that it can name.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::{CrateId, Name};
use crate::{Edition, PackageId, Peer, TargetKind, Workspace};

#[derive(Clone)]
pub(crate) struct Crate {
    pub package: PackageId,
    /// An index into the package's targets.
    pub target: usize,
    pub kind: TargetKind,
    pub root: PathBuf,
    pub edition: Edition,
    /// Each crate that it can name, with its model if that is a member's library or std.
    pub externs: FxHashMap<Name, Option<CrateId>>,
    /// The members that it depends on, directly or not.
    pub upstream: FxHashSet<CrateId>,
    /// For the doc tests of a library, that library.
    pub documents: Option<CrateId>,
}

impl Crate {
    /// Whether its package depends on this crate.
    pub fn has(&self, peer: Peer) -> bool {
        self.externs.contains_key(peer.name())
    }

    pub fn member_dependencies(&self) -> Vec<CrateId> {
        self.externs.values().flatten().copied().filter(|&krate| krate != CrateId::STD).collect()
    }
}

/// The model of std, and then every target in order. Doc tests see only the exported API, so they count only where
/// that may change.
pub(super) fn crates_of(workspace: &Workspace, closed_world: bool) -> Vec<Crate> {
    let std: FxHashMap<Name, Option<CrateId>> =
        ["std", "core", "alloc"].map(|name| (name.into(), Some(CrateId::STD))).into_iter().collect();
    let mut crates = vec![Crate {
        package: PackageId(usize::MAX),
        target: 0,
        kind: TargetKind::Lib,
        root: PathBuf::new(),
        edition: Edition::Edition2021,
        externs: std.clone(),
        upstream: FxHashSet::default(),
        documents: None,
    }];
    let mut libraries: FxHashMap<PackageId, (Name, CrateId)> = FxHashMap::default();
    for (package, member) in workspace.packages.iter().enumerate().map(|(at, member)| (PackageId(at), member)) {
        for (target, it) in member.targets.iter().enumerate() {
            if it.kind == TargetKind::Lib {
                libraries.insert(package, (it.name.replace('-', "_").into(), CrateId(crates.len() as u32)));
            }
            crates.push(Crate {
                package,
                target,
                kind: it.kind,
                root: it.root.clone(),
                edition: it.edition,
                externs: std.clone(),
                upstream: FxHashSet::default(),
                documents: None,
            });
        }
    }
    for at in (1..crates.len()).filter(|&at| closed_world && crates[at].kind == TargetKind::Lib).collect::<Vec<usize>>()
    {
        crates.push(Crate { kind: TargetKind::Example, documents: Some(CrateId(at as u32)), ..crates[at].clone() });
    }
    for krate in &mut crates[1..] {
        for dependency in &workspace.packages[krate.package.0].dependencies {
            let model = dependency.member.and_then(|member| libraries.get(&member)).map(|(_, id)| *id);
            krate.externs.insert(dependency.crate_name.as_str().into(), model);
        }
        let sees_library = !matches!(krate.kind, TargetKind::Lib | TargetKind::BuildScript);
        if let Some((name, id)) = libraries.get(&krate.package).filter(|_| sees_library) {
            krate.externs.insert(name.clone(), Some(*id));
        }
    }
    for at in 0..crates.len() {
        let mut queue = crates[at].member_dependencies();
        while let Some(next) = queue.pop() {
            if crates[at].upstream.insert(next) {
                queue.extend(crates[next.0 as usize].member_dependencies());
            }
        }
    }
    crates
}
