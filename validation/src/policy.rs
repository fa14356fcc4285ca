//! Which fixes may be tried at all.

use std::collections::HashMap;
use std::path::PathBuf;

use alloctune_analysis::{Library, Requirement};
use alloctune_rewrites::crate_name;
use cargo_metadata::{DependencyKind, Package};

use crate::draft::resolved;
use crate::sift::Reason;
use crate::{Fix, Plan, Project, Stage, Verdict};

/// The user's flags, applied to one stage.
pub(crate) struct Policy<'a> {
    project: &'a Project,
    plan: &'a Plan,
    /// Where each source file really lies.
    real_paths: Vec<PathBuf>,
    /// How many source files each of those stands for.
    spellings: HashMap<PathBuf, usize>,
}

impl<'a> Policy<'a> {
    pub(crate) fn new(project: &'a Project, plan: &'a Plan, stage: &Stage) -> Policy<'a> {
        let real_paths: Vec<_> = stage.analysis.sources.files.iter().map(|file| resolved(&file.path)).collect();
        let mut spellings = HashMap::new();
        for path in &real_paths {
            *spellings.entry(path.clone()).or_default() += 1;
        }
        Policy { project, plan, real_paths, spellings }
    }

    /// The verdict on a fix that may not be tried.
    pub(crate) fn refusal(&self, fix: &Fix) -> Option<Verdict> {
        self.misplaced(fix).map(|text| Verdict::Dropped(Reason::passing(text))).or_else(|| {
            let mut requirements = fix.candidate().requirements.iter();
            requirements.find_map(|requirement| self.obstacle(requirement)).map(Verdict::HeldBack)
        })
    }

    fn misplaced(&self, fix: &Fix) -> Option<String> {
        let sources = fix.files().map(|file| self.real_paths[file.0 as usize].clone());
        let manifests = fix.packages().map(|id| resolved(&self.project.workspace.packages[id.0].manifest));
        let generated = self.project.metadata.target_directory.as_std_path();
        sources.chain(manifests).find_map(|path| {
            let why = match () {
                () if !path.starts_with(self.project.root()) => "lies outside the workspace",
                () if path.starts_with(generated) => "is generated",
                () if self.spellings.get(&path) > Some(&1) => "is compiled under two names, through a link",
                () => return None,
            };
            Some(format!("{} {why}", path.display()))
        })
    }

    fn obstacle(&self, requirement: &Requirement) -> Option<String> {
        let package = self.project.package(requirement.package);
        let name = crate_name(requirement.library);
        let mut listed = package.dependencies.iter().filter(|dependency| dependency.name == name);
        if listed.any(|dependency| dependency.kind == DependencyKind::Normal || requirement.dev_only) {
            None
        } else if self.project.cargo.locked {
            Some(format!("it adds `{name}` to Cargo.lock, which --locked forbids"))
        } else if requirement.library == Library::Runtime && !self.plan.vendor_runtime && is_publishable(package) {
            Some(format!("the runtime would stop `cargo publish` of {}; --vendor-runtime allows it", package.name))
        } else {
            None
        }
    }
}

/// Whether a registry would take the package as it is. crates.io asks for a description and a licence.
fn is_publishable(package: &Package) -> bool {
    let described = package.description.is_some() && (package.license.is_some() || package.license_file.is_some());
    let is_local = |it: &cargo_metadata::Dependency| {
        it.kind != DependencyKind::Development && it.path.is_some() && it.req.comparators.is_empty()
    };
    package.publish.as_ref().map_or(described, |registries| !registries.is_empty())
        && !package.dependencies.iter().any(is_local)
}
