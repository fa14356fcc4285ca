//! `--baseline` and `--save-baseline`, and the baseline of findings that `check` keeps.

use std::collections::BTreeMap;
use std::path::PathBuf;

use alloctune_analysis::Finding;
use alloctune_profiler::Stored;
use clap::Args;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::console::Console;

/// The files that a run is compared with, and saved to.
#[derive(Args, Debug)]
pub struct BaselineFlags {
    /// Report only what is new or worse since this baseline
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Save this run as a baseline
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
}

impl BaselineFlags {
    pub fn load<T: Stored>(&self) -> anyhow::Result<Option<T>> {
        Ok(self.baseline.as_deref().map(T::load).transpose()?)
    }

    /// A run that fails against a baseline saves none, or the same command would pass the next time.
    pub fn save(&self, run: &impl Stored, outcome: Outcome, console: &Console) -> anyhow::Result<()> {
        let Some(path) = &self.save_baseline else { return Ok(()) };
        if outcome == Outcome::Denied && self.baseline.is_some() {
            console.note(format_args!("{} was not saved, since this run fails against its baseline", path.display()));
        } else {
            run.save(path)?;
            console.status("Saved", path.display());
        }
        Ok(())
    }
}

/// The findings of an earlier `check`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct KnownFindings {
    /// How many sites each has, by its id.
    findings: BTreeMap<String, usize>,
}

impl Stored for KnownFindings {
    const FORMAT: &'static str = "check baseline";
    const VERSION: u64 = 1;
}

impl KnownFindings {
    pub fn of(findings: &[Finding]) -> KnownFindings {
        let mut known = KnownFindings::default();
        for finding in findings {
            *known.findings.entry(finding.id.clone()).or_default() += finding.sites.len().max(1);
        }
        known
    }

    /// Whether a finding of the run `now` was known, with no fewer sites.
    pub fn covers(&self, finding: &Finding, now: &KnownFindings) -> bool {
        self.findings.get(&finding.id) >= now.findings.get(&finding.id)
    }
}
