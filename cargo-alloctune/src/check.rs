//! `cargo alloctune check`: reports findings without compiling.

use alloctune_reports::{self as reports, Diagnostic, Format, Report};
use alloctune_validation::{Disk, counted};
use clap::Args;

use crate::baseline::{BaselineFlags, KnownFindings};
use crate::cargo_flags::CargoFlags;
use crate::console::Console;
use crate::diagnostics::Describer;
use crate::levels::{Level, LevelFlags};
use crate::output::OutputFlags;
use crate::profile::steering::{Ranked, SteeringFlags};
use crate::settings::Settings;
use crate::{Outcome, leads};

const EXAMPLES: &str = "\
Examples:
  cargo alloctune check --workspace
  cargo alloctune check -D all -A pooled-box     Fail on any finding but that rule's
  cargo alloctune check --message-format json    For editors";

/// Report needless allocations and lookups, without compiling
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    #[command(flatten)]
    levels: LevelFlags,
    /// Take it that nothing outside the workspace uses its crates
    #[arg(long)]
    closed_world: bool,
    #[command(flatten)]
    steering: SteeringFlags,
    #[command(flatten)]
    baselines: BaselineFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    cargo: CargoFlags,
}

impl Check {
    pub fn run(self, console: &Console) -> anyhow::Result<Outcome> {
        let project = self.cargo.load()?;
        let settings = Settings::load(&project)?;
        let (profile, known) = (self.steering.load(&project)?, self.baselines.load::<KnownFindings>()?);
        let levels = settings.levels(&self.levels.0, profile.is_some());
        let closed_world = self.closed_world || settings.get(|it| it.closed_world).unwrap_or(false);
        let analysis = levels.analyze(&project.workspace, &Disk, closed_world)?;

        let named = settings.levels(&self.levels.0, false);
        let (mut findings, cold) =
            self.steering.rank(profile.as_ref(), &project, &analysis, |finding| named.of(finding) != Level::Allow);
        let (now, found) = (KnownFindings::of(&analysis.findings), findings.len());
        findings.retain(|it| !known.as_ref().is_some_and(|known| known.covers(it.finding, &now)));

        let mut describer = Describer::new(&project, &analysis.sources);
        let mut report = Report { command: "check", ..Report::default() };
        let (mut sieve, mut leads) = (leads::Sieve::new(&project, &analysis.sources), Vec::new());
        for &Ranked { finding, ref label } in &findings {
            let is_wanted = profile.is_some() || settings.sets_level(&self.levels.0, finding);
            if !is_wanted && sieve.is_lead(finding) {
                leads.push((finding, describer.describe(finding, reports::Level::Note)));
                continue;
            }
            let level = if levels.of(finding) == Level::Deny { reports::Level::Error } else { reports::Level::Warning };
            report.diagnostics.push(Diagnostic { label: label.clone(), ..describer.describe(finding, level) });
        }
        let fixable = findings.iter().filter(|it| it.finding.fixes.is_ok()).count();
        report.summary.push(match (findings.len(), fixable) {
            (0, _) => "No findings.".to_owned(),
            (found, 0) => format!("{}, none with a fix.", counted(found, "finding", "findings")),
            (found, _) => {
                format!("{}; `cargo alloctune fix` can try {fixable}.", counted(found, "finding", "findings"))
            }
        });
        if !leads.is_empty() {
            let count = counted(leads.len(), "is a lead", "are leads");
            report.summary.push(format!("{count}, worth a change only in hot code; `-W all` shows leads in full."));
        }
        // People get a table, and programs a note for each.
        match self.output.message_format {
            Format::Human => report.tables.push(leads::table(&leads)),
            _ => report.diagnostics.extend(leads.into_iter().map(|(_, note)| note)),
        }
        let old = found - findings.len();
        report.summary.extend((old > 0).then(|| format!("Left out {old} that the baseline knows.")));
        report
            .summary
            .extend((cold > 0).then(|| format!("Left out {cold} that the profile shows cold (see --min-share).")));
        let denied = report.diagnostics.iter().any(|diagnostic| diagnostic.level == reports::Level::Error);
        let outcome = if denied { Outcome::Denied } else { Outcome::Done };
        self.output.print(report, &project, console)?;
        self.baselines.save(&now, outcome, console)?;
        Ok(outcome)
    }
}
