//! Builds workloads with the probe in them, and runs them.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use alloctune_profiler::{Detail, Profile, Profiler, UserCode, instrument, sites_target_dir};
use alloctune_validation::cargo::{Build, Cargo};
use alloctune_validation::process::{self, Ending, Streams};
use alloctune_validation::workload::{Program, Workload};
use alloctune_validation::{Error, Project};
use anyhow::Context;
use clap::Args;

use crate::console::Console;
use crate::settings::{Settings, TIMEOUT_SECONDS};

/// What a test harness exits with when it has run everything, and a test failed.
const TESTS_FAILED: i32 = 101;

/// What to profile.
#[derive(Args, Debug)]
pub struct Workloads {
    /// What to run: bin:NAME, example:NAME, bench[:NAME] or test[:NAME] [default: test]
    #[arg(long = "workload", value_name = "WORKLOAD")]
    workloads: Vec<Workload>,
    /// Stop a program after this long, and report what it did until then [default: 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Arguments for each workload
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// A profile, and how its programs ended.
pub struct Run {
    pub profile: Profile,
    /// Why the figures are those of only part of the work.
    pub failure: Option<String>,
    /// The test programs in which a test failed.
    pub failed_tests: Vec<String>,
}

impl Workloads {
    /// Fills in from the settings what the command line leaves out.
    pub fn complete(&mut self, settings: &Settings) -> anyhow::Result<()> {
        if self.workloads.is_empty() {
            self.workloads = settings.workloads()?;
        }
        if self.workloads.is_empty() {
            self.workloads.push(Workload::Test(None));
        }
        self.timeout = self.timeout.or(settings.get(|it| it.timeout));
        Ok(())
    }

    /// The workloads and their arguments, as the user would write them.
    pub fn name(&self) -> String {
        let mut words: Vec<String> = self.workloads.iter().map(Workload::to_string).collect();
        words.sort();
        words.extend((!self.arguments.is_empty()).then(|| "--".to_owned()));
        words.extend(self.arguments.iter().map(|word| word.display().to_string()));
        words.join(" ")
    }

    pub fn run(&self, project: &Project, console: &Console) -> anyhow::Result<Run> {
        let resolved: Vec<_> = self.workloads.iter().map(|it| it.resolve(project)).collect::<Result<_, _>>()?;
        let state_dir = project.state_dir();
        let target_dir = state_dir.parent().expect("the state is kept in the target folder");
        let cargo = Cargo { target_dir: Some(sites_target_dir(target_dir)), ..project.cargo.clone() };
        let folders = project.workspace.packages.iter().filter_map(|package| package.manifest.parent());
        let mut profiler = Profiler::new(UserCode::new(project.root(), folders, target_dir))?;

        let mut programs = Vec::new();
        for workload in resolved {
            console.step(format_args!("building {}", workload.workload));
            let mut command = workload.build_command(project, &cargo, "release");
            instrument(&mut command, target_dir, Detail::Sites)?;
            let build = Build::run(&mut command)?;
            programs.extend(workload.programs(&build, &self.arguments)?);
            // An integration test may start its package's binaries.
            for executable in build.artifacts.iter().filter_map(|artifact| artifact.executable.as_ref()) {
                profiler.expect(executable.as_std_path())?;
            }
        }

        let (mut failure, mut failed_tests) = (None, Vec::new());
        for program in &programs {
            console.step(format_args!("running {}", program.name));
            let name = &program.name;
            let problem = match self.start(program, &profiler) {
                Ok(ending) if ending.success() => continue,
                Ok(Ending::Exited(status)) if program.has_harness && status.code() == Some(TESTS_FAILED) => {
                    failed_tests.push(name.clone());
                    continue;
                }
                Ok(ending @ Ending::TimedOut(_)) => format!("`{name}` {ending} and was stopped (see --timeout)"),
                Ok(ending) => format!("`{name}` {ending}"),
                Err(Error::Interrupted) => format!("`{name}` was interrupted"),
                Err(error) => return Err(error.into()),
            };
            failure.get_or_insert(problem);
        }
        console.step("reading the stacks");
        let profile = match (profiler.finish(self.name()), &failure) {
            (result @ Err(_), Some(failure)) => result.context(failure.clone())?,
            (result, _) => result?,
        };
        Ok(Run { profile, failure, failed_tests })
    }

    fn start(&self, program: &Program, profiler: &Profiler) -> Result<Ending, Error> {
        let mut command = program.command();
        // One printed backtrace, as from a test that should panic, allocates more than most test suites.
        command.env("RUST_BACKTRACE", "0").env_remove("RUST_LIB_BACKTRACE");
        // Standard output is the report's. Standard error shows why a program failed.
        profiler.attach(command.stdout(Stdio::null()));
        let seconds = self.timeout.unwrap_or(TIMEOUT_SECONDS);
        Ok(process::run(&mut command, Streams::Unchanged, Some(Duration::from_secs(seconds.into())))?.ending)
    }
}
