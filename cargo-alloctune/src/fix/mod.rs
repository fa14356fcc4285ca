//! `cargo alloctune fix`: applies the fixes that are safe and that pay.

mod patch;
mod summary;
mod vcs;

use std::ffi::OsString;
use std::io::Write;
use std::time::Duration;
use std::{fs, io};

use alloctune_analysis::{Files, Finding, Remedy, Rule, Workspace};
use alloctune_validation::workload::Workload;
use alloctune_validation::{
    BenchmarkJudge, Home, Judge, Pipeline, Plan, Project, Shard, Tuning, Unmeasured, WorkloadJudge, commit, process,
};
use anyhow::ensure;
use clap::Args;

use self::patch::patch;
use self::vcs::VcsFlags;
use crate::Outcome;
use crate::cargo_flags::CargoFlags;
use crate::console::Console;
use crate::levels::{only, parse_rule};
use crate::output::OutputFlags;
use crate::settings::{Settings, TIMEOUT_SECONDS};

const SEARCH_SECONDS: u32 = 120;

const EXAMPLES: &str = "\
Examples:
  cargo alloctune fix --workload bin:indexer -- data.txt   Keep what makes this run faster
  cargo alloctune fix --no-measure --rule boxed-field      Apply one rule's safe fixes
  cargo alloctune fix --workload bench --diff > fix.patch  Change nothing";

/// Rewrite the source, keeping each fix that is proven safe and measures better
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Fix {
    /// Try only this rule's fixes
    #[arg(long, value_parser = parse_rule)]
    rule: Vec<Rule>,
    /// What to measure: bin:NAME, example:NAME, bench[:NAME] or test[:NAME] [default: generated benchmarks]
    #[arg(long)]
    workload: Vec<Workload>,
    /// Apply every fix that is proven safe and passes the tests
    #[arg(long, conflicts_with_all = ["workload", "arguments"])]
    no_measure: bool,
    /// Print a patch and change nothing
    #[arg(long)]
    diff: bool,
    /// Let public types change, because nothing outside the workspace uses them
    #[arg(long)]
    closed_world: bool,
    /// Let a package that is ready for publishing depend on the vendored runtime
    #[arg(long)]
    vendor_runtime: bool,
    /// Do part K of N; the parts' patches apply together
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Try again the fixes that the last run dropped
    #[arg(long)]
    retry: bool,
    /// How long a test target or workload may run [default: 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// How long into the run fixes are still measured one by one, not in batches [default: 120]
    #[arg(long, value_name = "SECONDS")]
    search_time: Option<u32>,
    /// Arguments for the workloads
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    vcs: VcsFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    cargo: CargoFlags,
}

impl Fix {
    pub fn run(self, console: &Console) -> anyhow::Result<Outcome> {
        process::catch_interrupts()?;
        let project = self.cargo.load()?;
        let settings = Settings::load(&project)?;
        let workloads = self.workloads(&settings)?;
        let mut judge = self.judge(&project, &settings, &workloads)?;
        let closed_world = self.closed_world || settings.get(|it| it.closed_world).unwrap_or(false);
        let plan = Plan {
            vendor_runtime: closed_world
                || self.vendor_runtime
                || settings.get(|it| it.vendor_runtime).unwrap_or(false),
            shard: self.shard,
            timeout: seconds(self.timeout.or(settings.get(|it| it.timeout)).unwrap_or(TIMEOUT_SECONDS)),
            retry: self.retry,
        };
        let levels = settings.levels(&only(&self.rule), !workloads.is_empty());

        let home = Home::enter(&project, console)?;
        if commit::is_unfinished(&home) {
            ensure!(
                !self.diff,
                "an earlier run was stopped as it wrote its fixes; run `fix` without --diff to finish it"
            );
            commit::finish(&home, project.root())?;
            console.status("Finished", "writing the fixes of a run that was stopped");
            return Ok(Outcome::Done);
        }
        if !self.diff {
            self.vcs.check(project.root())?;
        }
        let finder = &|workspace: &Workspace, files: &dyn Files| {
            let mut analysis = levels.analyze(workspace, files, closed_world)?;
            analysis.findings.retain(|finding| workloads.is_empty() || can_be_judged(finding, workspace, &workloads));
            Ok(analysis)
        };
        let tuning =
            Pipeline { project: &project, home: &home, plan: &plan, finder, observer: console }.run(&mut *judge)?;
        console.end_steps();

        let report = summary::report(&project, &tuning, self.output.message_format, !self.diff);
        if self.diff {
            io::stdout().write_all(patch(project.root(), &tuning.changes).as_bytes())?;
            self.output.print_aside(report, &project, console)?;
        } else {
            write(&project, &home, &tuning)?;
            self.output.print(report, &project, console)?;
        }
        Ok(Outcome::Done)
    }

    fn workloads(&self, settings: &Settings) -> anyhow::Result<Vec<Workload>> {
        if self.no_measure || !self.workload.is_empty() {
            return Ok(self.workload.clone());
        }
        settings.workloads()
    }

    fn judge(&self, project: &Project, settings: &Settings, workloads: &[Workload]) -> anyhow::Result<Box<dyn Judge>> {
        if self.no_measure {
            return Ok(Box::new(Unmeasured));
        }
        if workloads.is_empty() {
            ensure!(self.arguments.is_empty(), "the arguments after `--` need a --workload to go to");
            return Ok(Box::new(BenchmarkJudge::default()));
        }
        let workloads = workloads.iter().map(|workload| workload.resolve(project)).collect::<Result<_, _>>()?;
        let search_time = self.search_time.or(settings.get(|it| it.search_time)).unwrap_or(SEARCH_SECONDS);
        Ok(Box::new(WorkloadJudge::new(workloads, self.arguments.clone(), seconds(search_time))))
    }
}

/// A binary's allocator has no site to show that it is cold, so it could ride on the gain of another's.
fn can_be_judged(finding: &Finding, workspace: &Workspace, workloads: &[Workload]) -> bool {
    let conditions = finding.fixes.iter().flatten().flat_map(|candidate| &candidate.conditions);
    let mut targets = conditions.map(|it| &workspace.packages[it.package.0].targets[it.target]);
    finding.rule.remedy() != Remedy::SwapAllocator
        || targets.all(|binary| workloads.contains(&Workload::Bin(binary.name.clone())))
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

/// Writes the fixes, or else saves them as a patch, so that the run was not in vain.
fn write(project: &Project, home: &Home, tuning: &Tuning) -> anyhow::Result<()> {
    if tuning.changes.is_empty() {
        return Ok(());
    }
    process::check_interrupt()?;
    let error = match tuning.draft.stale_file() {
        Some(path) => anyhow::anyhow!("{} was edited during the run", path.display()),
        None => match commit::commit(home, project.root(), &tuning.changes) {
            Ok(()) => return Ok(()),
            Err(error) => error.into(),
        },
    };
    let saved = home.join("fix.patch");
    let state = if commit::is_unfinished(home) {
        "only some files were written; the next `fix` writes the rest".to_owned()
    } else if fs::write(&saved, patch(project.root(), &tuning.changes)).is_ok() {
        format!("no file was changed, and the fixes are in {}", saved.display())
    } else {
        "no file was changed".to_owned()
    };
    Err(anyhow::anyhow!("{error:#}; {state}"))
}
