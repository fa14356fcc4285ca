//! `cargo alloctune bench`: sets each proposed fix's before and after side by side.

use std::time::Duration;

use alloctune_analysis::{Files, Rule};
use alloctune_reports::{Format, Level, Report, Table};
use alloctune_validation::{
    BenchmarkJudge, CriterionPackage, Estimate, Home, Measurement, Pipeline, Plan, Project, Trial, Tuning, Verdict,
    counted, process,
};
use clap::Args;

use crate::Outcome;
use crate::cargo_flags::CargoFlags;
use crate::console::Console;
use crate::diagnostics::Describer;
use crate::levels::{only, parse_rule};
use crate::output::OutputFlags;
use crate::settings::Settings;

const EXAMPLES: &str = "\
Examples:
  cargo alloctune bench                     Measure every proposed fix
  cargo alloctune bench --rule pooled-box   Measure one rule's";

const COLUMNS: [&str; 8] = ["Where", "Fix", "Benchmark", "Before", "After", "Allocations", "Bytes", "Result"];

/// Write and run a criterion package that measures each proposed fix, and change no file of yours
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Bench {
    /// Measure only this rule's fixes
    #[arg(long, value_parser = parse_rule)]
    rule: Vec<Rule>,
    /// Let public types change, because nothing outside the workspace uses them
    #[arg(long)]
    closed_world: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    cargo: CargoFlags,
}

impl Bench {
    pub fn run(self, console: &Console) -> anyhow::Result<Outcome> {
        process::catch_interrupts()?;
        let project = self.cargo.load()?;
        let settings = Settings::load(&project)?;
        let levels = settings.levels(&only(&self.rule), false);
        let closed_world = self.closed_world || settings.get(|it| it.closed_world).unwrap_or(false);
        // No test runs whole, and no manifest changes.
        let plan = Plan { vendor_runtime: true, shard: None, timeout: Duration::ZERO, retry: true };
        let finder = &|workspace: &_, files: &dyn Files| levels.analyze(workspace, files, closed_world);

        let home = Home::enter(&project, console)?;
        let mut judge = BenchmarkJudge::exporting(CriterionPackage::new(&project));
        let tuning =
            Pipeline { project: &project, home: &home, plan: &plan, finder, observer: console }.run(&mut judge)?;
        let mut report = Report { command: "bench", ..Report::default() };
        let measured = judge.trials.iter().filter(|trial| !trial.measurements.is_empty()).count();
        match judge.package().filter(|package| !package.is_empty()) {
            Some(package) => {
                console.step("building and running the criterion package");
                package.run(&project)?;
                self.tabulate(&mut report, &project, package, &judge.trials)?;
                let (fixes, folder) = (counted(measured, "fix", "fixes"), package.folder.display());
                report
                    .summary
                    .push(format!("Measured {fixes}. Times are criterion's means for one pass, with 95% intervals."));
                report.summary.push(format!("Run it again with `cargo bench` in {folder}."));
            }
            None => report.summary.push("Nothing to measure.".to_owned()),
        }
        report.summary.extend(unmeasured(&project, &tuning, &judge.trials));
        self.output.print(report, &project, console)?;
        Ok(Outcome::Done)
    }

    /// People get a table, and programs a diagnostic for each fix.
    fn tabulate(
        &self,
        report: &mut Report,
        project: &Project,
        package: &CriterionPackage,
        trials: &[Trial],
    ) -> anyhow::Result<()> {
        let mut table = Table::new(&COLUMNS);
        for Trial { fix, measurements, objection } in trials.iter().filter(|trial| !trial.measurements.is_empty()) {
            let mut describer = Describer::new(project, &fix.stage.analysis.sources);
            let mut diagnostic = describer.describe(fix.finding(), Level::Note);
            // The row has the figures, so the first words of the objection are enough.
            let result = objection.as_ref().map_or("it pays", |it| it.text.split(" on ").next().unwrap_or_default());
            let mut once =
                [describer.locate(fix.finding().span).to_string(), fix.candidate().summary.clone(), result.into()];
            (diagnostic.label, diagnostic.notes) = (result.to_owned(), vec![format!("fix: {}", once[1])]);
            for measurement in measurements {
                let [subject, before, after, allocations, bytes] =
                    cells(measurement, package.estimates(&measurement.name)?);
                diagnostic
                    .notes
                    .push(format!("{subject}: {before} to {after}, allocations {allocations}, bytes {bytes}"));
                let [place, summary, result] = std::mem::take(&mut once);
                table.rows.push(vec![place, summary, subject, before, after, allocations, bytes, result]);
            }
            report.diagnostics.extend((self.output.message_format != Format::Human).then_some(diagnostic));
        }
        report.tables.extend((self.output.message_format == Format::Human).then_some(table));
        Ok(())
    }
}

fn cells(measurement: &Measurement, [before, after]: [Estimate; 2]) -> [String; 5] {
    let changes = measurement.heap.map(|(old, new)| [(old.allocations, new.allocations), (old.bytes, new.bytes)]);
    let [allocations, bytes] = match changes {
        Some(changes) => changes.map(|(old, new)| format!("{old} to {new}")),
        None => ["unknown"; 2].map(str::to_owned),
    };
    [measurement.subject.clone(), time(before), time(after), allocations, bytes]
}

fn time(Estimate { low, middle, high }: Estimate) -> String {
    let (scale, unit) =
        [(1e9, "s"), (1e6, "ms"), (1e3, "µs")].into_iter().find(|(scale, _)| middle >= *scale).unwrap_or((1.0, "ns"));
    format!("{:.2} {unit} ({:.2} to {:.2})", middle / scale, low / scale, high / scale)
}

/// A line for each fix that was not safe, or that no benchmark could measure.
fn unmeasured(project: &Project, tuning: &Tuning, trials: &[Trial]) -> Vec<String> {
    let lines = tuning.entries.iter().filter_map(|entry| {
        let trial = trials.iter().find(|trial| std::ptr::eq(trial.fix.candidate(), entry.fix.candidate()));
        let why = match (trial, &entry.verdict) {
            (Some(trial), _) => &trial.objection.as_ref().filter(|_| trial.measurements.is_empty())?.text,
            (None, Verdict::Dropped(reason)) => &reason.text,
            (None, Verdict::HeldBack(why)) => why,
            (None, Verdict::Kept) => return None,
        };
        let place = Describer::new(project, &entry.fix.stage.analysis.sources).locate(entry.fix.finding().span);
        Some(format!("Not measured: {} at {place}: {why}.", entry.fix.candidate().summary))
    });
    lines.collect()
}
