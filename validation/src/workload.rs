//! Workloads: the programs whose behaviour and speed matter to the user.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::str::FromStr;

use alloctune_analysis::PackageId;
use cargo_metadata::Target;

use crate::cargo::{Build, Cargo, folder_of};
use crate::{Error, Project};

/// What `--workload` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Workload {
    /// `bin:NAME`.
    Bin(String),
    /// `example:NAME`.
    Example(String),
    /// `bench:NAME`, or all the benchmarks of the selected packages.
    Bench(Option<String>),
    /// `test:NAME`, or all the tests of the selected packages, doc tests apart.
    Test(Option<String>),
}

/// Text that names no workload.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is no workload: write bin:NAME, example:NAME, bench[:NAME] or test[:NAME]")]
pub struct NoWorkload(String);

impl FromStr for Workload {
    type Err = NoWorkload;

    fn from_str(text: &str) -> Result<Workload, NoWorkload> {
        match text.split_once(':').map_or((text, None), |(kind, name)| (kind, Some(name.to_owned()))) {
            ("bin", Some(name)) => Ok(Workload::Bin(name)),
            ("example", Some(name)) => Ok(Workload::Example(name)),
            ("bench", name) => Ok(Workload::Bench(name)),
            ("test", name) => Ok(Workload::Test(name)),
            _ => Err(NoWorkload(text.to_owned())),
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            (kind, Some(name)) => write!(f, "{kind}:{name}"),
            (kind, None) => f.write_str(kind),
        }
    }
}

impl Workload {
    fn parts(&self) -> (&'static str, Option<&str>) {
        match self {
            Workload::Bin(name) => ("bin", Some(name)),
            Workload::Example(name) => ("example", Some(name)),
            Workload::Bench(name) => ("bench", name.as_deref()),
            Workload::Test(name) => ("test", name.as_deref()),
        }
    }

    fn of(target: &Target) -> Option<Workload> {
        let name = target.name.clone();
        match () {
            () if target.is_bin() => Some(Workload::Bin(name)),
            () if target.is_example() => Some(Workload::Example(name)),
            () if target.is_bench() => Some(Workload::Bench(Some(name))),
            () if target.is_test() => Some(Workload::Test(Some(name))),
            () => None,
        }
    }

    /// Whether a test harness runs it, whose output holds timings.
    pub fn has_harness(&self) -> bool {
        matches!(self, Workload::Bench(_) | Workload::Test(_))
    }

    /// Finds the packages that provide it. A name may be any member's, and a selected package has the first claim.
    pub fn resolve(&self, project: &Project) -> Result<Resolved, Error> {
        if self.parts().1.is_none() {
            return Ok(Resolved { workload: self.clone(), packages: project.selected().collect(), required: vec![] });
        }
        let offered = project.selected().chain(project.members()).flat_map(|id| {
            project.package(id).targets.iter().filter_map(move |target| Some((Workload::of(target)?, id, target)))
        });
        let offered: Vec<_> = offered.collect();
        let Some((_, id, target)) = offered.iter().find(|(workload, ..)| workload == self) else {
            let mut known: Vec<_> = offered.iter().map(|(workload, ..)| workload.to_string()).collect();
            known.sort();
            known.dedup();
            return Err(Error::Unknown { kind: "workload", name: self.to_string(), known });
        };
        Ok(Resolved { workload: self.clone(), packages: vec![*id], required: target.required_features.clone() })
    }
}

/// A workload that the workspace has.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// As the user named it.
    pub workload: Workload,
    /// The members that provide it.
    pub packages: Vec<PackageId>,
    required: Vec<String>,
}

impl Resolved {
    /// The command that builds it in a cargo profile, such as `release`. Pass it to [`Build::run`].
    pub fn build_command(&self, project: &Project, cargo: &Cargo, profile: &str) -> Command {
        let mut command = cargo.compile("build");
        command.args(["--profile", profile]).args(self.packages.iter().map(|&id| project.package_flag(id)));
        match self.workload.parts() {
            (kind, Some(name)) => command.arg(format!("--{kind}={name}")),
            ("bench", None) => command.arg("--benches"),
            (_, None) => command.arg("--tests"),
        };
        let mut features = project.features_for(&self.packages);
        features.named.extend(self.required.iter().cloned());
        command.args(features.flags());
        command
    }

    /// The programs that a build made for it, in a fixed order. Each takes `arguments`.
    ///
    /// A benchmark gets no `--bench`, with which it would run for a fixed time and not do a fixed amount of work.
    pub fn programs(&self, build: &Build, arguments: &[OsString]) -> Result<Vec<Program>, Error> {
        if !build.success {
            return Err(build.failure(&format!("the workload `{}` does not build", self.workload)));
        }
        let programs = build.artifacts.iter().filter_map(|artifact| {
            let wanted = match self.workload.parts().1 {
                Some(_) => Workload::of(&artifact.target).as_ref() == Some(&self.workload),
                None => artifact.profile.test,
            };
            Some(Program {
                name: artifact.target.name.clone(),
                executable: artifact.executable.clone().filter(|_| wanted)?.into(),
                arguments: arguments.to_vec(),
                package_dir: folder_of(artifact.manifest_path.as_std_path()).to_owned(),
                has_harness: self.workload.has_harness(),
            })
        });
        let mut programs: Vec<_> = programs.collect();
        programs.sort_by(|a, b| (&a.package_dir, &a.name).cmp(&(&b.package_dir, &b.name)));
        if programs.is_empty() {
            return Err(Error::Unknown { kind: "workload", name: self.workload.to_string(), known: vec![] });
        }
        Ok(programs)
    }
}

/// One executable of a workload.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its target's name.
    pub name: String,
    /// The built file.
    pub executable: PathBuf,
    /// What it is called with.
    pub arguments: Vec<OsString>,
    /// The folder of its package.
    pub package_dir: PathBuf,
    /// Whether it is a test or a benchmark.
    pub has_harness: bool,
}

impl Program {
    /// Starts it where cargo would: a test or benchmark in its package, anything else in the current folder.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command.args(&self.arguments).env("CARGO_MANIFEST_DIR", &self.package_dir);
        if self.has_harness {
            command.current_dir(&self.package_dir);
        }
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workload_prints_as_it_was_written() {
        for text in ["bin:a", "example:b-c", "bench", "bench:d", "test", "test:e"] {
            assert_eq!(text.parse::<Workload>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_binary_needs_a_name() {
        for text in ["bin", "example", "", "lib:a"] {
            assert!(text.parse::<Workload>().is_err(), "{text}");
        }
    }
}
