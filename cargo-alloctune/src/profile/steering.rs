//! `check --profile`: ranks findings by a saved profile, and leaves out the cold ones.

use std::cmp::Reverse;
use std::path::PathBuf;

use alloctune_analysis::{Analysis, Finding};
use alloctune_profiler::{Profile, Stored};
use alloctune_reports::figures::{count_of, share};
use alloctune_validation::Project;
use anyhow::ensure;
use clap::Args;

use super::attribution::Attribution;
use super::{budget, last_profile};

/// Which profile steers `check`.
#[derive(Args, Debug)]
pub struct SteeringFlags {
    /// Rank findings by a saved profile, and leave out the cold ones [default: the last `profile` run]
    #[arg(long, value_name = "FILE")]
    profile: Option<Option<PathBuf>>,
    /// With --profile, the share of all allocations below which a finding is cold
    #[arg(long, value_name = "PERCENT", default_value = "0.1", value_parser = budget::percent, requires = "profile")]
    min_share: f64,
}

/// A finding that is worth reporting.
pub struct Ranked<'a> {
    pub finding: &'a Finding,
    /// Its label, with what the profile adds.
    pub label: String,
}

impl SteeringFlags {
    pub fn load(&self, project: &Project) -> anyhow::Result<Option<Profile>> {
        let Some(named) = &self.profile else { return Ok(None) };
        let last = last_profile(project);
        ensure!(named.is_some() || last.exists(), "there is no profile yet: run `cargo alloctune profile` first");
        let path = named.as_ref().unwrap_or(&last);
        let profile = Profile::load(path)?;
        // Otherwise every finding would pass for cold.
        let is_of_here = profile.sources.keys().any(|file| project.root().join(file).exists());
        ensure!(is_of_here, "{} profiles no file of this workspace", path.display());
        Ok(Some(profile))
    }

    /// The findings to report, the costliest first, and how many are cold. With no profile they stay as they are.
    /// `is_named` says that the user asked for a speculative finding's rule, which then needs no support.
    pub fn rank<'a>(
        &self,
        profile: Option<&Profile>,
        project: &Project,
        analysis: &'a Analysis,
        is_named: impl Fn(&Finding) -> bool,
    ) -> (Vec<Ranked<'a>>, usize) {
        let plain = |finding: &'a Finding| Ranked { finding, label: finding.label.clone() };
        let Some(profile) = profile else { return (analysis.findings.iter().map(plain).collect(), 0) };
        let (attribution, all) = (Attribution::new(profile, analysis, project.root()), profile.totals.allocations);
        let speaking =
            analysis.findings.iter().enumerate().filter(|&(index, it)| attribution.supports(index) || is_named(it));
        let (mut hot, cold): (Vec<_>, Vec<_>) = speaking
            .map(|(index, finding)| (finding, attribution.allocations(index)))
            .partition(|(_, cost)| cost.is_none_or(|cost| cost as f64 * 100.0 >= self.min_share * all as f64));
        hot.sort_by_key(|&(_, cost)| Reverse(cost));
        let ranked = hot.into_iter().map(|(finding, cost)| {
            let measured = cost.map(|cost| format!("{} ({} of all)", count_of(cost, "allocation"), share(cost, all)));
            let parts: Vec<_> =
                [finding.label.clone()].into_iter().chain(measured).filter(|it| !it.is_empty()).collect();
            Ranked { finding, label: parts.join(", ") }
        });
        (ranked.collect(), cold.len())
    }
}
