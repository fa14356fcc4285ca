//! What every trial needs.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use alloctune_analysis::{PackageId, TargetKind};
use cargo_metadata::Target;

use crate::cargo::{Build, Features};
use crate::{Home, Project, Scratch};

/// The shortest time limit, which leaves room for a busy machine.
const LEAST_LIMIT: Duration = Duration::from_secs(20);

/// Hears what a run is doing.
pub trait Observer {
    /// A step has begun.
    fn step(&self, doing: &str);
    /// Something that the user should know.
    fn note(&self, fact: &str);
}

/// A scratch copy and its circumstances.
pub struct Lab<'a> {
    /// The user's workspace.
    pub project: &'a Project,
    /// The folder whose contents outlast the run.
    pub home: &'a Home,
    /// The copy.
    pub scratch: Scratch,
    /// Where progress goes.
    pub observer: &'a dyn Observer,
    /// How long a test target or workload may take before any fix.
    pub timeout: Duration,
}

/// One crate as cargo compiles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Unit {
    pub(crate) package: PackageId,
    pub(crate) target: usize,
    pub(crate) test: bool,
}

impl Lab<'_> {
    /// How long to wait for a program that took `before` without the fixes.
    pub fn limit_after(&self, before: Duration) -> Duration {
        (before * 5).max(LEAST_LIMIT.min(self.timeout))
    }

    /// A cargo command that compiles these packages in the copy.
    pub(crate) fn compile(&self, subcommand: &str, packages: &[PackageId], features: &Features) -> Command {
        let mut command = self.scratch.cargo.compile(subcommand);
        command.args(packages.iter().map(|&id| self.project.package_flag(id))).args(features.flags());
        command
    }

    /// The member and the index of a target that a message from the copy names.
    pub(crate) fn locate(&self, target: &Target) -> Option<(PackageId, usize)> {
        let root = self.scratch.original(target.src_path.as_std_path());
        self.project.members().find_map(|id| {
            let mut targets =
                self.project.package(id).targets.iter().zip(&self.project.workspace.packages[id.0].targets);
            let index = targets.position(|(cargo, ours)| {
                cargo.name == target.name && cargo.kind == target.kind && ours.root == root
            })?;
            Some((id, index))
        })
    }

    pub(crate) fn unit(&self, artifact: &cargo_metadata::Artifact) -> Option<Unit> {
        self.locate(&artifact.target).map(|(package, target)| Unit { package, target, test: artifact.profile.test })
    }

    /// The members' crates that built.
    pub(crate) fn units(&self, build: &Build) -> BTreeSet<Unit> {
        build.artifacts.iter().filter_map(|artifact| self.unit(artifact)).collect()
    }

    /// The flag that selects a unit's target in its package.
    pub(crate) fn target_flag(&self, unit: Unit) -> String {
        let target = &self.project.workspace.packages[unit.package.0].targets[unit.target];
        match target.kind {
            TargetKind::Lib | TargetKind::ProcMacro | TargetKind::BuildScript => "--lib".to_owned(),
            TargetKind::Bin => format!("--bin={}", target.name),
            TargetKind::Example => format!("--example={}", target.name),
            TargetKind::Test => format!("--test={}", target.name),
            TargetKind::Bench => format!("--bench={}", target.name),
        }
    }

    /// A path as messages show it.
    pub(crate) fn relative<'p>(&self, path: &'p Path) -> std::path::Display<'p> {
        path.strip_prefix(self.project.root()).unwrap_or(path).display()
    }
}

/// "1 fix" or "2 fixes".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
