//! One variant on a fresh copy of one crate.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::ensure;

use crate::figures::{Metric, Row, Variant};
use crate::meter::{Counter, require_same_checksums, seconds, speed_up};
use crate::project::{Build, Project, succeed};
use crate::repository;
use crate::suite::Workload;

const ON_MIMALLOC: &[&str] = &["--features", "mimalloc"];

pub struct Trial<'a> {
    pub workload: &'a Workload,
    pub variant: Variant,
    /// The `cargo-alloctune` to use in place of the repository's.
    pub tool: Option<&'a Path>,
    /// Whether the copy stays afterwards.
    pub keep: bool,
}

impl Trial<'_> {
    pub fn run(&self) -> anyhow::Result<Row> {
        let folder = tempfile::Builder::new().prefix("alloctune-results-").disable_cleanup(self.keep).tempdir()?;
        if self.keep {
            eprintln!("working in {}", folder.path().display());
        }
        let project = Project::lay_out(self.workload, folder.path())?;
        let before = project.build("before", &[])?;
        let counter = Counter::build(&folder.path().join("target"))?;
        let (after, mut row) = match self.variant {
            Variant::Fix => self.fix(&project, &before, "--vendor-runtime")?,
            Variant::ClosedWorld => self.fix(&project, &before, "--closed-world")?,
            Variant::Mimalloc => (project.build("after", ON_MIMALLOC)?, Row::new()),
            Variant::Clippy => (clippy(&project)?, Row::new()),
        };
        ensure!(self.variant == Variant::ClosedWorld || !project.is_workload_edited()?, "the workload was edited");
        require_same_checksums([&before.binary, &after.binary])?;
        row.insert(Metric::Faster, speed_up([&before.binary, &after.binary])?);
        let watch = |build: &Build| counter.watch(&mut Command::new(&build.binary));
        let (old, new) = (watch(&before)?, watch(&after)?);
        row.insert(Metric::PeakMemory, new.peak_resident_kib as f64 / old.peak_resident_kib as f64);
        // mimalloc gets as many calls as glibc did, but the counter does not see them.
        if self.variant != Variant::Mimalloc {
            eprintln!("allocations: {} to {}", old.allocations, new.allocations);
            row.insert(Metric::FewerAllocations, old.allocations as f64 / new.allocations as f64);
        }
        Ok(row)
    }

    /// The fixed workload, and the figures that only `fix` has. The crate must come through intact.
    fn fix(&self, project: &Project, before: &Build, flag: &str) -> anyhow::Result<(Build, Row)> {
        let before_on_mimalloc = project.build("before-on-mimalloc", ON_MIMALLOC)?;
        let passed = project.passing_tests()?;
        ensure!(passed > 0, "none of the crate's tests passes before the fix");

        let mut fix = project.command(self.tool()?);
        fix.args(["alloctune", "fix", "--allow-no-vcs", flag, "--package", &self.workload.subject]);
        let fix_seconds = seconds(fix.arg(format!("--workload=bin:{}", self.workload.name())))?;

        let (after, after_on_mimalloc) =
            (project.build("after", &[])?, project.build("after-on-mimalloc", ON_MIMALLOC)?);
        let passing = project.passing_tests()?;
        ensure!(passing >= passed, "{passed} tests passed before the fix, and {passing} after");
        ensure!(after.warnings <= before.warnings, "{} warnings became {}", before.warnings, after.warnings);
        let on_mimalloc = speed_up([&before_on_mimalloc.binary, &after_on_mimalloc.binary])?;
        Ok((after, Row::from([(Metric::FasterOnMimalloc, on_mimalloc), (Metric::Seconds, fix_seconds)])))
    }

    fn tool(&self) -> anyhow::Result<PathBuf> {
        if let Some(tool) = self.tool {
            return Ok(path::absolute(tool)?);
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository());
        Ok(Build::of(cargo, "cargo-alloctune", &[])?.binary)
    }
}

/// Only the library is linted, and no lint is fatal, so that nothing else in the crate stands in clippy's way.
fn clippy(project: &Project) -> anyhow::Result<Build> {
    let mut clippy = project.cargo();
    clippy.args(["clippy", "--fix", "--allow-no-vcs", "--lib", "--package", &project.workload.subject]);
    let log = succeed(clippy.args(["--", "--cap-lints=warn"]))?.stderr;
    let log = String::from_utf8_lossy(&log);
    eprintln!("clippy edited {} files", log.lines().filter(|line| line.trim_start().starts_with("Fixed ")).count());
    project.build("after", &[])
}
