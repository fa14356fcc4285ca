//! Runs one benchmark of one build.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use alloctune_benchmarks::{Harness, Model, Report};
use cargo_metadata::Artifact;
use tempfile::TempPath;

use crate::cargo::folder_of;
use crate::draft::read_if_present;
use crate::process::{self, Streams};
use crate::{Draft, Error, Lab};

/// Made-up arguments can send code into an endless loop, or make it ask for all memory.
const TIME_LIMIT: Duration = Duration::from_secs(4);
const CONFINED: &str = r#"ulimit -c 0; ulimit -d 2097152; exec "$@""#;

/// A test executable, copied out of the way of the next build.
#[derive(Debug)]
pub(super) struct Executable {
    path: TempPath,
    /// Its package's folder, where tests expect to run.
    folder: PathBuf,
    /// The flags with which `cargo test` builds it.
    pub(super) flags: Vec<String>,
    pub(super) origin: Origin,
}

/// The source of an executable.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Workspace(Rc<Draft>),
    Models(Rc<[Model]>),
}

/// A benchmark that an executable is known to hold.
#[derive(Clone, Debug)]
pub(super) struct Program {
    pub(super) executable: Rc<Executable>,
    pub(super) test: String,
}

impl Program {
    /// Finds those of `tests` that are in a built executable.
    pub(super) fn all_in<'t>(
        lab: &Lab<'_>,
        artifact: &Artifact,
        flags: Vec<String>,
        origin: Origin,
        tests: impl Iterator<Item = &'t str>,
    ) -> Result<Vec<Program>, Error> {
        let Some(built) = artifact.executable.as_ref().map(|path| path.as_std_path()) else { return Ok(Vec::new()) };
        let folder = folder_of(artifact.manifest_path.as_std_path()).to_owned();
        let bytes = fs::read(built).map_err(Error::file("read", built))?;
        let path: TempPath = lab.scratch.keep_executable(built)?;
        let executable = Rc::new(Executable { path, folder, flags, origin });
        let held = tests.filter(|test| Harness::is_in(&bytes, test));
        Ok(held.map(|test| Program { executable: Rc::clone(&executable), test: test.to_owned() }).collect())
    }

    /// Runs the picked `cases`, or as many as are quick. Returns `None` if it crashes or hangs, or if every case panics.
    pub(super) fn run(&self, lab: &Lab<'_>, cases: Option<u64>, passes: u32) -> Result<Option<Report>, Error> {
        let report: PathBuf = lab.scratch.temporary("benchmark-report");
        fs::write(&report, "").map_err(Error::file("write", &report))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", CONFINED, "sh"]).arg(&*self.executable.path);
        command.args([&self.test, "--nocapture", "--test-threads=1"]).current_dir(&self.executable.folder);
        command.env("ALLOCTUNE_PASSES", passes.to_string()).env("ALLOCTUNE_REPORT", &report);
        command.envs(cases.map(|cases| ("ALLOCTUNE_CASES", cases.to_string())));
        process::run(command.stdout(Stdio::null()).stderr(Stdio::null()), Streams::Unchanged, Some(TIME_LIMIT))?;
        let text = read_if_present(&report).map_err(Error::file("read", &report))?;
        Ok(text.and_then(|text| Report::parse(&text, passes)))
    }
}
