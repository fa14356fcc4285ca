//! A profile beside the findings, the baseline and the budgets: what the report and the page are both made from.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use alloctune_analysis::{Analysis, Finding};
use alloctune_profiler::{Baseline, Comparison, Hotspot, Profile, Totals};
use alloctune_reports::figures::{bytes, count_of, share};
use alloctune_reports::{Level, SourceFile};
use alloctune_validation::Project;

use super::attribution::Attribution;
use super::budget::{Breach, Budgets, Metric};
use super::run::Run;
use crate::diagnostics::Describer;

const MOST_CALLERS: usize = 3;
/// A caller or a finding is named if it has at least one in this many of its line's allocations.
const NAMED_AT_ONE_IN: u64 = 20;

pub struct Study<'a> {
    pub project: &'a Project,
    pub profile: &'a Profile,
    pub hotspots: Vec<Hotspot<'a>>,
    pub comparison: Option<Comparison>,
    pub breaches: Vec<Breach>,
    pub files: HashMap<&'a str, Arc<SourceFile>>,
    run: &'a Run,
    analysis: &'a Analysis,
    attribution: Attribution<'a>,
}

impl<'a> Study<'a> {
    pub fn new(
        project: &'a Project,
        run: &'a Run,
        analysis: &'a Analysis,
        baseline: Option<&Baseline>,
        budgets: &Budgets,
    ) -> Study<'a> {
        let (profile, root) = (&run.profile, project.root());
        let file =
            |(name, text): (&'a String, &String)| (&**name, SourceFile::new(root, Path::new(name), text.clone()));
        Study {
            project,
            profile,
            hotspots: profile.hotspots(),
            comparison: baseline.map(|baseline| baseline.compare(profile)),
            breaches: budgets.breaches(profile.totals, baseline.map(|baseline| baseline.totals)),
            files: profile.sources.iter().map(file).collect(),
            run,
            analysis,
            attribution: Attribution::new(profile, analysis, root),
        }
    }

    /// The line's figures in the baseline, if there is one.
    pub fn before(&self, hotspot: &Hotspot) -> Option<Totals> {
        self.comparison.as_ref().map(|comparison| comparison.before(&hotspot.calls))
    }

    /// The function that most of the line's allocations go through.
    pub fn callee(&self, hotspot: &Hotspot) -> &'a str {
        let callees = self.profile.tally(&hotspot.calls, |_, stack| Some(&*stack.callee).filter(|it| !it.is_empty()));
        callees.first().map_or("", |&(callee, _)| callee)
    }

    /// The sizes of the middle four fifths of the line's blocks.
    pub fn sizes(&self, hotspot: &Hotspot) -> String {
        match [0.1, 0.9].map(|share| self.profile.size_quantile(&hotspot.calls, share).into()) {
            [low, high] if low == high => bytes(low),
            [low, high] if high < 1024 => format!("{low}–{}", bytes(high)),
            [low, high] => format!("{}–{}", bytes(low), bytes(high)),
        }
    }

    fn findings(&self, hotspot: &Hotspot) -> impl Iterator<Item = (&'a Finding, u64)> {
        let findings = self.attribution.findings_at(&hotspot.calls).into_iter();
        findings.filter(|(_, part)| part * NAMED_AT_ONE_IN >= hotspot.counts.allocations)
    }

    /// The rules that would remove some of the line's allocations.
    pub fn rules(&self, hotspot: &Hotspot) -> String {
        let mut rules = Vec::new();
        for rule in self.findings(hotspot).map(|(finding, _)| finding.rule.name()) {
            rules.extend((!rules.contains(&rule)).then_some(rule));
        }
        rules.join(", ")
    }

    /// The line's blocks, its callers and its findings, a sentence each.
    pub fn notes(&self, hotspot: &Hotspot) -> Vec<String> {
        let counts = hotspot.counts;
        let mut notes = vec![format!(
            "blocks of {}, {} short-lived, {}, {} of the peak",
            self.sizes(hotspot),
            share(counts.short_lived, counts.blocks()),
            count_of(counts.reallocations, "reallocation"),
            share(counts.at_peak, self.profile.totals.peak),
        )];
        let callers = self.profile.tally(&hotspot.calls, |_, stack| {
            let frames = stack.callers.iter().map(|&frame| &self.profile.frames[frame]);
            frames
                .map(|it| (&it.file, it.line, &it.function))
                .find(|it| (it.0, it.1) != (&hotspot.frame.file, hotspot.frame.line))
        });
        let named =
            callers.into_iter().take(MOST_CALLERS).filter(|(_, part)| part * NAMED_AT_ONE_IN >= counts.allocations);
        notes.extend(named.map(|((file, line, function), part)| {
            format!("{} called from `{function}` at {file}:{line}", share(part, counts.allocations))
        }));
        let mut describer = Describer::new(self.project, &self.analysis.sources);
        for (finding, part) in self.findings(hotspot) {
            let (part, place) = (share(part, counts.allocations), describer.locate(finding.span));
            notes.push(format!("{part} is {} at {place}: {}", finding.rule.name(), finding.message));
            notes.extend(describer.describe(finding, Level::Note).notes.into_iter().take(1));
        }
        notes
    }

    /// The totals in a sentence.
    pub fn totals(&self) -> String {
        let (now, workload) = (self.profile.totals, &self.profile.workload);
        let figure = |metric: Metric| match &self.comparison {
            Some(comparison) => format!("{} {}", metric.name(), metric.show_change(comparison.totals, now)),
            None => format!("{} {}", metric.show(metric.of(now)), metric.name().replace("bytes ", "")),
        };
        format!("`{workload}`: {}.", Metric::ALL.map(figure).join(", "))
    }

    /// What the findings explain, and whatever casts doubt on the figures.
    pub fn remarks(&self) -> Vec<String> {
        let (all, outside) = (self.profile.totals.allocations, self.profile.outside.allocations);
        let findings = self.attribution.findings_at(&Vec::from_iter(0..self.profile.calls.len()));
        let explained: u64 = findings.iter().map(|(_, part)| part).sum();
        let fixable: u64 = findings.iter().filter(|(finding, _)| finding.fixes.is_ok()).map(|(_, part)| part).sum();
        let [rest, explained, fixable] =
            [all.saturating_sub(explained), explained, fixable].map(|part| share(part, all));
        let mut remarks = vec![format!(
            "Findings explain {explained} of the allocations, and {fixable} have a fix. No rule explains {rest} yet."
        )];
        if outside * 100 >= all {
            remarks.push(format!("No line of this workspace is on the stack for {} of them.", share(outside, all)));
        }
        remarks.extend(
            self.run.failed_tests.iter().map(|name| format!("A test in `{name}` failed, and counts as far as it ran.")),
        );
        remarks.extend(self.run.failure.iter().map(|failure| format!("These figures are incomplete: {failure}.")));
        remarks
    }
}
