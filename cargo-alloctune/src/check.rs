//! `cargo alloctune check`: reports findings without compiling.

use alloctune_reports::{self as reports, Report};
use alloctune_validation::{Disk, counted};
use clap::Args;

use crate::Outcome;
use crate::cargo_flags::CargoFlags;
use crate::diagnostics::Describer;
use crate::levels::{Level, LevelFlags};
use crate::output::OutputFlags;
use crate::settings::Settings;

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
    output: OutputFlags,
    #[command(flatten)]
    cargo: CargoFlags,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let project = self.cargo.load()?;
        let settings = Settings::load(&project)?;
        let levels = settings.levels(&self.levels.0, false);
        let closed_world = self.closed_world || settings.get(|it| it.closed_world).unwrap_or(false);
        let analysis = levels.analyze(&project.workspace, &Disk, closed_world)?;

        let mut describer = Describer::new(&project, &analysis.sources);
        let mut report = Report { command: "check", ..Report::default() };
        for finding in &analysis.findings {
            let level = if levels.of(finding) == Level::Deny { reports::Level::Error } else { reports::Level::Warning };
            report.diagnostics.push(describer.describe(finding, level));
        }
        let fixable = analysis.findings.iter().filter(|finding| finding.fixes.is_ok()).count();
        report.summary.push(match (analysis.findings.len(), fixable) {
            (0, _) => "No findings.".to_owned(),
            (found, 0) => format!("{}, none with a fix.", counted(found, "finding", "findings")),
            (found, _) => {
                format!("{}; `cargo alloctune fix` can try {fixable}.", counted(found, "finding", "findings"))
            }
        });
        self.output.print(&report)?;
        let denied = report.diagnostics.iter().any(|diagnostic| diagnostic.level == reports::Level::Error);
        Ok(if denied { Outcome::Denied } else { Outcome::Done })
    }
}
