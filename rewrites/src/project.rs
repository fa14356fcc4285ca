//! The ways to render: fixes, witnesses, and edits that only a scratch copy sees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use alloctune_analysis::{
    Candidate, Edit, Edition, FileId, Files, Library, Package, PackageId, Sources, Target, TargetKind, WITNESS_CRATE,
    Workspace,
};

use crate::compose::{Owned, compose, merge};
use crate::manifest::{Crate, Manifests, Need, Section};
use crate::{Error, Rendering, imports, vendor};

/// A workspace as it was analyzed.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// The folder of the root manifest, spelled as the packages' paths spell it.
    pub root: &'a Path,
    /// Its members.
    pub workspace: &'a Workspace,
    /// The text that spans point into.
    pub sources: &'a Sources,
    /// Reads manifests, and the runtime if it was vendored earlier, as they were when `sources` was read.
    pub files: &'a dyn Files,
}

/// A one-file crate of edition 2021 that exists only in a scratch copy, in the folder `root/name`.
#[derive(Clone, Copy, Debug)]
pub struct ScratchCrate<'a> {
    /// The name of the package and of its library.
    pub name: &'a str,
    /// Its `lib.rs`.
    pub source: &'a str,
}

impl Project<'_> {
    /// Applies the candidates' rewrites, with their imports, dependencies and the runtime.
    pub fn fixes(&self, candidates: &[&Candidate]) -> Result<Rendering, Error> {
        Draft::of_fixes(self, candidates)?.finish()
    }

    /// Applies the candidates' witnesses to the original source.
    pub fn witnesses(&self, candidates: &[&Candidate]) -> Result<Rendering, Error> {
        let groups: Vec<&[Edit]> = candidates.iter().map(|candidate| &candidate.witness[..]).collect();
        let witnessed = candidates.iter().filter(|candidate| !candidate.witness.is_empty());
        let packages: Vec<PackageId> =
            witnessed.flat_map(|candidate| &candidate.conditions).map(|condition| condition.package).collect();
        self.instrument(&[], &groups, &packages, ScratchCrate { name: "alloctune_witness", source: WITNESS_CRATE })
    }

    /// Applies `fixes`, of which there may be none, and `groups` of edits that name a scratch crate.
    ///
    /// The crate is added to `packages`, and to each package whose folder holds a file that a group edits. In blame
    /// and errors, the groups are numbered after the fixes.
    pub fn instrument(
        &self,
        fixes: &[&Candidate],
        groups: &[&[Edit]],
        packages: &[PackageId],
        scratch: ScratchCrate<'_>,
    ) -> Result<Rendering, Error> {
        let mut draft = Draft::of_fixes(self, fixes)?;
        let mut users: BTreeSet<PackageId> = packages.iter().copied().collect();
        for (index, group) in groups.iter().enumerate() {
            draft
                .edits
                .extend(group.iter().map(|edit| Owned { item: edit.clone(), owners: vec![fixes.len() + index] }));
        }
        let edited: BTreeSet<FileId> = groups.iter().copied().flatten().map(|edit| edit.span().file).collect();
        users.extend(edited.into_iter().flat_map(|file| self.holders(&self.sources[file].path)));
        draft.link(scratch, &users)?;
        draft.finish()
    }

    /// The packages nearest above `file`. For a file outside them all, that is every package.
    fn holders(&self, file: &Path) -> Vec<PackageId> {
        let depth = |package: &Package| {
            package.manifest.parent().filter(|folder| file.starts_with(folder)).map(|folder| folder.iter().count())
        };
        let packages = &self.workspace.packages;
        let nearest = packages.iter().filter_map(depth).max();
        (0..packages.len()).filter(|&index| depth(&packages[index]) == nearest).map(PackageId).collect()
    }
}

/// A rendering under way.
struct Draft<'a> {
    project: &'a Project<'a>,
    edits: Vec<Owned>,
    manifests: Manifests<'a>,
    rendering: Rendering,
}

impl<'a> Draft<'a> {
    fn of_fixes(project: &'a Project<'a>, candidates: &[&Candidate]) -> Result<Self, Error> {
        let edits = owned(candidates, |candidate| candidate.edits.clone());
        let mut draft = Draft { project, edits, manifests: Manifests::new(project), rendering: Rendering::default() };
        draft.require(candidates)?;
        let added = owned(candidates, |candidate| candidate.imports.clone());
        let orphans = owned(candidates, |candidate| candidate.orphans.clone());
        let tidying = imports::edits(project.sources, &draft.edits, &added, &orphans);
        // Imports come first, to land above anything else that is inserted at the top of a module.
        draft.edits.splice(..0, tidying);
        Ok(draft)
    }

    fn require(&mut self, candidates: &[&Candidate]) -> Result<(), Error> {
        let mut needs = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            for requirement in &candidate.requirements {
                let targets = &self.project.workspace.packages[requirement.package.0].targets;
                let conditions = candidate.conditions.iter().filter(|it| it.package == requirement.package);
                let mut sections = BTreeSet::new();
                let usual = if requirement.dev_only { Section::Dev } else { Section::Normal };
                for target in conditions.map(|condition| &targets[condition.target]) {
                    sections.insert(if target.kind == TargetKind::BuildScript { Section::Build } else { usual });
                    let under_test = requirement.dev_only
                        && matches!(target.kind, TargetKind::Lib | TargetKind::ProcMacro | TargetKind::Bin);
                    // A crate that only some targets have is named by whole paths, which need no `extern crate`.
                    if requirement.library.platforms().is_none() {
                        self.declare(target, Crate::of(requirement.library).name, under_test, vec![index]);
                    }
                }
                if sections.is_empty() {
                    sections.insert(usual);
                }
                for section in sections {
                    let need = Need {
                        package: requirement.package,
                        section,
                        std: !requirement.no_std,
                        peer: requirement.peer,
                    };
                    needs.push(Owned { item: (need, requirement.library), owners: vec![index] });
                }
            }
        }
        let mut needs = merge(needs);
        needs.sort_by_key(|need| need.item);
        let mut runtime_users = Vec::new();
        for Owned { item: (need, library), owners } in needs {
            if self.manifests.require(need, Crate::of(library), &owners)? && library == Library::Runtime {
                runtime_users.extend(owners);
            }
        }
        if !runtime_users.is_empty() {
            self.rendering.files.extend(vendor::files(
                self.project.root,
                self.project.files,
                candidates,
                runtime_users,
            )?);
        }
        Ok(())
    }

    fn link(
        &mut self,
        ScratchCrate { name, source }: ScratchCrate<'_>,
        users: &BTreeSet<PackageId>,
    ) -> Result<(), Error> {
        let folder = self.project.root.join(name);
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"2021\"\npublish = false\n\n\
             [lib]\npath = \"lib.rs\"\ntest = false\ndoctest = false\nbench = false\n"
        );
        self.rendering
            .files
            .extend([(folder.join("Cargo.toml"), manifest), (folder.join("lib.rs"), source.to_owned())]);
        for &package in users {
            for target in &self.project.workspace.packages[package.0].targets {
                let section = if target.kind == TargetKind::BuildScript { Section::Build } else { Section::Normal };
                self.manifests.require(Need { package, section, std: true, peer: None }, Crate::scratch(name), &[])?;
                self.declare(target, name, false, Vec::new());
            }
        }
        Ok(())
    }

    /// In edition 2015, a `use` finds only the crates that the root declares.
    fn declare(&mut self, target: &Target, name: &str, under_test: bool, owners: Vec<usize>) {
        if target.edition != Edition::Edition2015 {
            return;
        }
        let sources = self.project.sources;
        let Some(root) = sources.files.iter().position(|file| file.path == target.root) else { return };
        let declaration = imports::extern_crate(sources, FileId(root as u32), name, under_test, &mut self.edits);
        self.edits.extend(declaration.map(|item| Owned { item, owners }));
    }

    fn finish(self) -> Result<Rendering, Error> {
        let Draft { project, edits, manifests, mut rendering } = self;
        let mut by_file: BTreeMap<FileId, Vec<Owned>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.item.span().file).or_default().push(edit);
        }
        for (file, edits) in by_file {
            let source = &project.sources[file];
            let (text, origins) = compose(source, edits)?;
            rendering.files.insert(source.path.clone(), text);
            rendering.origins.insert(source.path.clone(), origins);
        }
        manifests.write(&mut rendering);
        Ok(rendering)
    }
}

/// One part of every candidate, with equal items merged.
fn owned<T: Clone + Eq + std::hash::Hash>(candidates: &[&Candidate], part: fn(&Candidate) -> Vec<T>) -> Vec<Owned<T>> {
    let parts = candidates.iter().enumerate().map(|(index, candidate)| (index, part(candidate)));
    merge(parts.flat_map(|(index, items)| items.into_iter().map(move |item| Owned { item, owners: vec![index] })))
}
