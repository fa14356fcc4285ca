//! Finds the function behind a derive's name.

use std::fs;

use alloctune_analysis::{DeclaredDerive, declared_derives};
use cargo_metadata::{Metadata, MetadataCommand, Node, Package, PackageId, Target};

use crate::cargo::{output_of, rustc};
use crate::process::{self, Streams};
use crate::{Error, Lab};

/// A procedural macro crate, and one of its derives.
pub(super) struct Provider<'a> {
    pub(super) package: &'a Package,
    pub(super) library: &'a Target,
    pub(super) features: Vec<&'a str>,
    /// The text of the library's root.
    pub(super) source: String,
    pub(super) derive: DeclaredDerive,
}

/// Every package that some feature brings in, unless cargo cannot get them all.
pub(super) fn dependency_graph(lab: &Lab<'_>) -> Result<Option<Metadata>, Error> {
    let compiler = output_of(rustc().arg("-vV"), "rustc cannot describe itself")?;
    let host = compiler.lines().find_map(|line| line.strip_prefix("host: "));
    let mut command = lab.scratch.cargo.command("metadata");
    command.args(["--format-version=1", "--all-features"]);
    command.args(lab.scratch.cargo.target.as_deref().or(host).map(|platform| format!("--filter-platform={platform}")));
    let finished = process::run(&mut command, Streams::Separate, None)?;
    Ok(MetadataCommand::parse(String::from_utf8_lossy(&finished.stdout)).ok())
}

impl<'a> Provider<'a> {
    /// The only derive of this name among a member's dependencies, and those whose macros they may pass on.
    pub(super) fn find(lab: &Lab<'_>, graph: &'a Metadata, member: &Package, name: &str) -> Option<Provider<'a>> {
        let resolve = graph.resolve.as_ref()?;
        let user = graph.workspace_packages().into_iter().find(|it| it.name == member.name)?;
        let below = |id: &PackageId| resolve[id].dependencies.iter();
        let mut near: Vec<&PackageId> =
            below(&user.id).flat_map(|id| below(id).chain([id])).chain([&user.id]).collect();
        near.sort_unstable();
        near.dedup();
        let mut found: Vec<Provider> = Vec::new();
        for (package, Node { features, .. }) in near.into_iter().map(|id| (&graph[id], &resolve[id])) {
            let Some(library) = package.targets.iter().find(|target| target.is_proc_macro()) else { continue };
            let source = fs::read_to_string(lab.scratch.original(library.src_path.as_std_path())).ok()?;
            found.extend(declared_derives(&source, name)?.into_iter().map(|derive| {
                let features = features.iter().map(|feature| feature.as_str()).collect();
                Provider { package, library, features, source: source.clone(), derive }
            }));
        }
        // A build script could write to the real package, through the links that stand for it.
        found.pop().filter(|it| found.is_empty() && !it.package.targets.iter().any(Target::is_custom_build))
    }
}
