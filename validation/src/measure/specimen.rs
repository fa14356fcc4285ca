//! The workloads as built from one draft, and what they do when they run.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use alloctune_profiler::{self as profiler, Detail, Recorder, Totals};
use tempfile::TempPath;

use super::comparison::Peak;
use crate::cargo::Build;
use crate::process::{self, Finished, Streams};
use crate::workload::{Program, Resolved};
use crate::{Draft, Error, Lab};

/// How the executables are built. Both kinds are optimized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// They count their allocations when asked to, and otherwise pay only a branch, so one build serves both ends.
    Counting,
    /// As the user builds them.
    Plain,
}

/// The executables of one draft.
#[derive(Debug)]
pub(super) struct Specimen {
    pub(super) programs: Vec<Program>,
    /// Each program's first run, which is the one that is counted.
    pub(super) runs: Vec<Finished>,
    /// `None` if nothing could be counted.
    pub(super) heap: Option<Totals>,
    /// The most bytes that were resident, where that is known.
    pub(super) resident: Option<u64>,
    _executables: Vec<TempPath>,
}

impl Specimen {
    /// Builds the workloads and runs each program once, within its limit.
    pub(super) fn make(
        lab: &Lab<'_>,
        workloads: &[Resolved],
        arguments: &[OsString],
        draft: &Draft,
        kind: Kind,
        limit: Duration,
    ) -> Result<Specimen, Error> {
        lab.scratch.show(draft)?;
        let (mut programs, mut executables) = (Vec::new(), Vec::new());
        for workload in workloads {
            let mut command = workload.build_command(lab.project, &lab.scratch.cargo, "release");
            if kind == Kind::Counting {
                profiler::instrument(&mut command, &lab.home.join("build"), Detail::Totals)?;
            }
            for mut program in workload.programs(&Build::run(&mut command)?, arguments)? {
                let kept: TempPath = lab.scratch.keep_executable(&program.executable)?;
                program.executable = kept.to_path_buf();
                executables.push(kept);
                programs.push(program);
            }
        }
        let recorder = Recorder::new()?;
        let runs = programs.iter().map(|program| {
            let mut command = command(lab, program);
            recorder.attach(&mut command);
            process::run(&mut command, Streams::Separate, Some(limit))
        });
        let runs = runs.collect::<Result<_, _>>()?;
        let heap = match recorder.totals() {
            Err(profiler::Error::NothingRecorded) => None,
            totals => Some(totals?),
        };
        Ok(Specimen { programs, runs, heap, resident: recorder.resident_peak()?, _executables: executables })
    }

    pub(super) fn peak(&self) -> Option<Peak> {
        Some(Peak { heap: self.heap?.peak, resident: self.resident })
    }

    /// Runs each program once, with nothing counted.
    pub(super) fn run(&self, lab: &Lab<'_>, limit: Duration) -> Result<Vec<Finished>, Error> {
        let run = |program| process::run(&mut command(lab, program), Streams::Separate, Some(limit));
        self.programs.iter().map(run).collect()
    }
}

/// Runs a program inside the copy, so that the files it writes are not the user's.
pub(super) fn command(lab: &Lab<'_>, program: &Program) -> Command {
    let mut command = program.command();
    let here: Option<PathBuf> = env::current_dir().ok().filter(|here| here.starts_with(lab.project.root()));
    if let Some(folder) = here.map(|here| lab.scratch.path(&here)).filter(|it| it.is_dir() && !program.has_harness) {
        command.current_dir(folder);
    }
    command.arg0(&program.name);
    command
}
