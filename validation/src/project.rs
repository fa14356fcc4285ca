//! The user's workspace, as cargo describes it and as the analysis wants it.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use alloctune_analysis as analysis;
use alloctune_analysis::{Edition, Files, PackageId, RustVersion, TargetKind, Workspace};
use alloctune_rewrites::is_vendored_runtime;
use cargo_metadata::{Metadata, MetadataCommand, Package, Target};

use crate::cargo::{Cargo, Features, folder_of, output_of};
use crate::draft::resolved;
use crate::patches::patched_folders;
use crate::{Error, Selection};

/// A workspace, and how the user asked for it to be built.
#[derive(Clone, Debug)]
pub struct Project {
    /// Calls cargo on the user's own files.
    pub cargo: Cargo,
    /// The user's feature flags.
    pub features: Features,
    /// Cargo's view, without dependencies. Its packages and their targets are in the order of [`Project::workspace`].
    pub metadata: Metadata,
    /// The analysis's view.
    pub workspace: Workspace,
}

/// Reads files as they are on disk.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        fs::read_to_string(path)
    }
}

impl Project {
    /// Asks cargo for the members. It resolves no dependency and writes nothing.
    pub fn load(mut cargo: Cargo, selection: &Selection, features: Features) -> Result<Project, Error> {
        // With no link in the root's path, a prefix tells what lies inside the workspace.
        if let Some(manifest) = &mut cargo.manifest {
            let absolute = std::path::absolute(&manifest).map_err(Error::file("find", manifest))?;
            if let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) {
                *manifest = resolved(folder).join(name);
            }
        }
        analysis::prepare();
        let what = "cargo cannot read the workspace";
        let json = output_of(cargo.command("metadata").args(["--format-version=1", "--no-deps"]), what)?;
        let mut metadata =
            MetadataCommand::parse(json).map_err(|it| Error::Cargo { what: what.into(), output: it.to_string() })?;
        let selected = selection.apply(&metadata)?;
        // Code that we vendored is no one's to analyze or fix.
        metadata.packages.retain(|package| !is_vendored_runtime(package.manifest_path.as_std_path(), &Disk));
        let patched = patched_folders(metadata.workspace_root.as_std_path(), &cargo)?;
        let packages = metadata.packages.iter().map(|package| analysis::Package {
            name: package.name.to_string(),
            manifest: package.manifest_path.clone().into(),
            selected: selected.contains(&package.id),
            rust_version: package.rust_version.as_ref().map(|version| RustVersion { minor: version.minor }),
            targets: package.targets.iter().map(target).collect(),
            dependencies: package.dependencies.iter().map(|it| dependency(it, &metadata.packages, &patched)).collect(),
        });
        let workspace = Workspace { packages: packages.collect(), ..Workspace::default() };
        Ok(Project { cargo, features, metadata, workspace })
    }

    /// The folder of the root manifest.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// The folder under `target/` that is ours.
    pub fn state_dir(&self) -> PathBuf {
        self.cargo.target_dir.as_deref().unwrap_or(self.metadata.target_directory.as_std_path()).join("alloctune")
    }

    /// Cargo's view of a member.
    pub fn package(&self, id: PackageId) -> &Package {
        &self.metadata.packages[id.0]
    }

    /// Every member.
    pub fn members(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.workspace.packages.len()).map(PackageId)
    }

    /// The members that findings are wanted from.
    pub fn selected(&self) -> impl Iterator<Item = PackageId> {
        self.members().filter(|id| self.workspace.packages[id.0].selected)
    }

    /// The `--package` flag for a member. It is a glob, since cargo matches those with members only, and a dependency
    /// may have the same name and version.
    pub fn package_flag(&self, id: PackageId) -> String {
        let mut rest = self.package(id).name.chars();
        format!("--package=[{}]{}", rest.next().expect("cargo refuses an empty name"), rest.as_str())
    }

    /// The part of the user's feature flags that cargo accepts when it builds only these packages.
    pub fn features_for(&self, packages: &[PackageId]) -> Features {
        let accepts = |package: &Package, feature: &str| match feature.split_once('/') {
            None => package.features.contains_key(feature),
            Some((owner, _)) => {
                *package.name == owner
                    || package.dependencies.iter().any(|it| it.rename.as_ref().unwrap_or(&it.name) == owner)
            }
        };
        let mut features = self.features.clone();
        features.named.retain(|feature| packages.iter().any(|&id| accepts(self.package(id), feature)));
        features
    }

    /// Refuses a named feature that no member has.
    pub fn check_features(&self) -> Result<(), Error> {
        let accepted = self.features_for(&self.members().collect::<Vec<_>>()).named;
        let Some(name) = self.features.named.iter().find(|name| !accepted.contains(name)) else { return Ok(()) };
        let known = self.metadata.packages.iter().flat_map(|package| package.features.keys().cloned()).collect();
        Err(Error::Unknown { kind: "feature", name: name.clone(), known })
    }
}

fn target(target: &Target) -> analysis::Target {
    let kinds = [
        (target.is_proc_macro(), TargetKind::ProcMacro),
        (target.is_bin(), TargetKind::Bin),
        (target.is_example(), TargetKind::Example),
        (target.is_test(), TargetKind::Test),
        (target.is_bench(), TargetKind::Bench),
        (target.is_custom_build(), TargetKind::BuildScript),
    ];
    analysis::Target {
        name: target.name.clone(),
        kind: kinds.into_iter().find_map(|(is, kind)| is.then_some(kind)).unwrap_or(TargetKind::Lib),
        root: normalized(target.src_path.as_std_path()),
        edition: target.edition.as_str().parse().unwrap_or(Edition::LATEST),
    }
}

fn dependency(wanted: &cargo_metadata::Dependency, members: &[Package], patched: &[PathBuf]) -> analysis::Dependency {
    let member = members.iter().position(|member| {
        let folder = folder_of(member.manifest_path.as_std_path());
        match &wanted.path {
            Some(path) => path == folder,
            None => {
                *member.name == wanted.name
                    && patched.iter().any(|patch| patch == folder)
                    && (wanted.req.comparators.is_empty() || wanted.req.matches(&member.version))
            }
        }
    });
    let library = member.and_then(|index| {
        let mut targets = members[index].targets.iter();
        targets.find(|it| matches!(target(it).kind, TargetKind::Lib | TargetKind::ProcMacro))
    });
    let name = wanted.rename.as_ref().or(library.map(|library| &library.name)).unwrap_or(&wanted.name);
    analysis::Dependency { crate_name: name.replace('-', "_"), member: member.map(PackageId) }
}

/// Removes `.` and `..` without asking the file system, as cargo does.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}
