//! A profile as a report: broken budgets, and the lines that are busiest or that grew.

use std::cmp::Reverse;

use alloctune_analysis::PackageId;
use alloctune_profiler::Hotspot;
use alloctune_reports::figures::{bytes, change, count, count_of, share};
use alloctune_reports::{Diagnostic, Level, Location, Origin, Report, Table};

use super::budget::{Breach, Metric};
use super::study::Study;
use crate::diagnostics::{origin, shared_depth};

/// A line is worse once it has grown by more than one part in this many, which hash seeds and threads stay within.
const NOISE_IS_ONE_IN: u64 = 100;
const MOST_BLAMED: usize = 5;
/// A line is blamed for a broken budget if it has at least one part in this many of what the worst line has.
const BLAMED_AT_ONE_IN: u64 = 10;

const RULE_PAGES: [(&str, &str); 3] = [
    ("hotspot", "One of the lines that allocate most in the workload."),
    ("growth", "A line that allocates more than it did in the baseline."),
    ("budget", "A total of the workload that is over its limit."),
];

impl Study<'_> {
    /// Reports the `top` lines, and every line that a broken budget blames.
    pub fn report(&self, top: usize) -> Report {
        let blamed: Vec<Vec<&Hotspot>> = self.breaches.iter().map(|breach| self.blamed(breach)).collect();
        let is_blamed = |hotspot: &Hotspot| blamed.iter().flatten().any(|it| it.frame == hotspot.frame);
        let worse =
            |hotspot: &&Hotspot| self.comparison.is_none() || is_blamed(hotspot) || self.grown(hotspot).is_some();
        let mut lines: Vec<&Hotspot> = self.hotspots.iter().filter(worse).collect();
        lines.sort_by_cached_key(|it| Reverse((is_blamed(it), self.growth(it, Metric::Allocations))));
        let found = lines.len();
        lines.truncate(top.max(lines.partition_point(|hotspot| is_blamed(hotspot))));

        let mut summary = vec![self.totals()];
        summary.extend(self.breaches.iter().zip(&blamed).map(|(breach, lines)| match lines.first() {
            Some(worst) => format!("Failed: {}, most of all at {}.", breach.message, place(worst)),
            None => format!("Failed: {}.", breach.message),
        }));
        summary.extend(match (&self.comparison, found) {
            (Some(_), 0) => Some("No line is new or worse.".to_owned()),
            _ if found == lines.len() => None,
            (Some(_), _) => Some(format!("Shown: {} of {found} lines that are new or worse (see --top).", lines.len())),
            (None, _) => Some(format!("Shown: {} of {found} lines that allocate (see --top and --html).", lines.len())),
        });
        summary.extend(self.remarks());

        // GitHub shows ten errors, and those on the user's lines matter most.
        let mut diagnostics: Vec<_> = lines.iter().map(|hotspot| self.line(hotspot, is_blamed(hotspot))).collect();
        let budgets = self.breaches.iter().zip(&blamed).map(|(breach, lines)| self.budget(breach, lines));
        let errors = diagnostics.partition_point(|diagnostic| diagnostic.level == Level::Error);
        diagnostics.splice(errors..errors, budgets);
        let rule_pages = RULE_PAGES.iter().map(|&(name, page)| (name.to_owned(), page.to_owned())).collect();
        Report {
            command: "profile",
            diagnostics,
            tables: vec![self.table(&lines)],
            summary,
            rule_pages,
            ..Report::default()
        }
    }

    /// With no baseline, the whole figure.
    fn growth(&self, hotspot: &Hotspot, metric: Metric) -> u64 {
        metric.of(hotspot.counts.totals()).saturating_sub(metric.of(self.before(hotspot).unwrap_or_default()))
    }

    /// A line's part of the peak depends on every other line, so it does not make the line worse.
    fn grown(&self, hotspot: &Hotspot) -> Option<Metric> {
        let before = self.before(hotspot)?;
        let grew = |&metric: &Metric| self.growth(hotspot, metric) > metric.of(before) / NOISE_IS_ONE_IN;
        [Metric::Allocations, Metric::Bytes].into_iter().find(grew)
    }

    fn blamed(&self, breach: &Breach) -> Vec<&Hotspot<'_>> {
        let mut lines: Vec<_> = self.hotspots.iter().map(|it| (self.growth(it, breach.metric), it)).collect();
        lines.sort_by_key(|&(growth, _)| Reverse(growth));
        let least = lines.first().map_or(0, |(worst, _)| worst / BLAMED_AT_ONE_IN);
        lines.into_iter().take(MOST_BLAMED).filter(|&(growth, _)| growth > least).map(|(_, line)| line).collect()
    }

    fn line(&self, hotspot: &Hotspot, is_blamed: bool) -> Diagnostic {
        let (frame, counts, all) = (hotspot.frame, hotspot.counts, self.profile.totals.allocations);
        let function = &frame.function;
        let through = Some(self.callee(hotspot)).filter(|it| !it.is_empty()).map(|it| format!(" through `{it}`"));
        let through = through.unwrap_or_default();
        let (rule, level, message, label) = match self.before(hotspot) {
            None => {
                let message =
                    format!("`{function}` makes {} of the allocations{through}", share(counts.allocations, all));
                (
                    "hotspot",
                    Level::Note,
                    message,
                    format!("{}, {}", count_of(counts.allocations, "allocation"), bytes(counts.bytes)),
                )
            }
            Some(before) => {
                let verb = if before.allocations == 0 { "now allocates" } else { "allocates more" };
                let shown =
                    |it: &Metric| *it != Metric::Peak || self.breaches.iter().any(|breach| breach.metric == *it);
                let changes = Metric::ALL.into_iter().filter(shown);
                let changes: Vec<_> =
                    changes.map(|it| format!("{} {}", it.name(), it.show_change(before, counts.totals()))).collect();
                ("growth", Level::Warning, format!("`{function}` {verb}{through}"), changes.join(", "))
            }
        };
        Diagnostic {
            rule: rule.to_owned(),
            level: if is_blamed { Level::Error } else { level },
            id: self.profile.fingerprint(frame),
            message,
            location: Location::of_line(&self.files[&*frame.file], frame.line as usize),
            label,
            notes: self.notes(hotspot),
            origin: self.origin(&frame.file),
        }
    }

    fn budget(&self, breach: &Breach, lines: &[&Hotspot]) -> Diagnostic {
        let (metric, sign) = (breach.metric, if self.comparison.is_some() { "+" } else { "" });
        let note = |it: &&Hotspot| {
            format!("{sign}{} at {} in `{}`", metric.show(self.growth(it, metric)), place(it), it.frame.function)
        };
        Diagnostic {
            rule: "budget".to_owned(),
            level: Level::Error,
            id: format!(
                "{}: {} {}",
                self.profile.workload,
                metric.name(),
                if breach.is_growth { "growth" } else { "limit" }
            ),
            message: breach.message.clone(),
            notes: lines.iter().map(note).collect(),
            origin: self.origin("Cargo.toml"),
            ..Diagnostic::default()
        }
    }

    /// The package that lies nearest to a file.
    fn origin(&self, file: &str) -> Option<Origin> {
        let (project, file) = (self.project, self.project.root().join(file));
        let nearness = |id: &PackageId| {
            let folder = project.workspace.packages[id.0].manifest.with_file_name("");
            (shared_depth(&folder, &file), file.starts_with(folder))
        };
        origin(project, project.members().max_by_key(nearness)?, &file)
    }

    fn table(&self, lines: &[&Hotspot]) -> Table {
        let relative = if self.comparison.is_some() { "Change" } else { "Share" };
        let mut table = Table::new(&[
            "Line",
            "Allocations",
            relative,
            "Bytes",
            "Reallocs",
            "Size",
            "Short-lived",
            "Peak",
            "Finding",
        ]);
        table.rows.extend(lines.iter().map(|hotspot| {
            let (counts, all) = (hotspot.counts, self.profile.totals);
            let change = self.before(hotspot).map(|before| change(before.allocations, counts.allocations));
            vec![
                place(hotspot),
                count(counts.allocations),
                change.unwrap_or_else(|| share(counts.allocations, all.allocations)),
                bytes(counts.bytes),
                count(counts.reallocations),
                self.sizes(hotspot),
                share(counts.short_lived, counts.blocks()),
                share(counts.at_peak, all.peak),
                self.rules(hotspot),
            ]
        }));
        table
    }
}

fn place(hotspot: &Hotspot) -> String {
    format!("{}:{}", hotspot.frame.file, hotspot.frame.line)
}
