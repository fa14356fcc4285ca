//! `cargo alloctune profile`: runs a workload and reports the lines that allocate.

mod attribution;
mod budget;
mod diagnostics;
mod page;
mod run;
pub mod steering;
mod study;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use alloctune_analysis::Analysis;
use alloctune_profiler::{Baseline, Stored, write_whole};
use alloctune_validation::{Disk, Project, process};
use anyhow::{bail, ensure};
use clap::Args;

use self::budget::Budgets;
use self::run::Workloads;
use self::study::Study;
use crate::Outcome;
use crate::baseline::BaselineFlags;
use crate::cargo_flags::CargoFlags;
use crate::console::Console;
use crate::output::OutputFlags;
use crate::settings::Settings;

const EXAMPLES: &str = "\
Examples:
  cargo alloctune profile --html report.html                   Profile the tests
  cargo alloctune profile --workload bin:indexer -- data.txt   Profile one run of a binary
  cargo alloctune profile --baseline base.json --max-growth 5  Fail if a total grew by more than 5%";

/// Run a workload and show the lines that allocate
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Profile {
    #[command(flatten)]
    workloads: Workloads,
    /// How many lines to report
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Write a page with every line, its source and a flame graph
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Save the profile here too, for `check --profile FILE`
    #[arg(long, value_name = "FILE")]
    save_profile: Option<PathBuf>,
    #[command(flatten)]
    baselines: BaselineFlags,
    #[command(flatten)]
    budgets: Budgets,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    cargo: CargoFlags,
}

/// Where the last whole profile is kept. Workspaces may share a target folder.
fn last_profile(project: &Project) -> PathBuf {
    let workspace = BuildHasherDefault::<DefaultHasher>::new().hash_one(project.root());
    project.state_dir().join(format!("profile-{workspace:016x}.json"))
}

impl Profile {
    pub fn run(mut self, console: &Console) -> anyhow::Result<Outcome> {
        process::catch_interrupts()?;
        let project = self.cargo.load()?;
        let settings = Settings::load(&project)?;
        self.workloads.complete(&settings)?;
        let baseline = self.load_baseline()?;
        let run = self.workloads.run(&project, console)?;
        let profile = &run.profile;

        console.step("matching findings");
        let closed_world = settings.get(|it| it.closed_world).unwrap_or(false);
        let analysis =
            settings.levels(&[], true).analyze(&project.workspace, &Disk, closed_world).unwrap_or_else(|error| {
                console.note(format_args!("no hotspot can name a finding: {error}"));
                Analysis::default()
            });
        let study = Study::new(&project, &run, &analysis, baseline.as_ref(), &self.budgets);
        self.output.print(study.report(self.top), &project, console)?;
        if let Some(path) = &self.html {
            write_whole(path, &study.page().render())?;
            console.status("Wrote", path.display());
        }
        if let Some(failure) = run.failure {
            bail!("{failure}; the report holds what was measured, and no profile or baseline was saved");
        }

        profile.save(&last_profile(&project))?;
        if let Some(path) = &self.save_profile {
            profile.save(path)?;
            console.status("Saved", path.display());
        }
        let outcome = if study.breaches.is_empty() { Outcome::Done } else { Outcome::Denied };
        self.baselines.save(&Baseline::of(profile), outcome, console)?;
        Ok(outcome)
    }

    fn load_baseline(&self) -> anyhow::Result<Option<Baseline>> {
        let Some(path) = &self.baselines.baseline else { return Ok(None) };
        let (baseline, workload) = (Baseline::load(path)?, self.workloads.name());
        ensure!(
            baseline.workload == workload,
            "{} is a baseline of `{}`, and this run is of `{workload}`",
            path.display(),
            baseline.workload
        );
        Ok(Some(baseline))
    }
}
