//! A profile as the page that `--html` writes.

use alloctune_profiler::{Counts, Hotspot, Totals};
use alloctune_reports::figures::{bytes, change, count, share};
use alloctune_reports::page::{Cell, Flame, Headline, Page, Row};

use super::budget::Metric;
use super::study::Study;

impl Study<'_> {
    pub fn page(&self) -> Page {
        let mut headings = vec!["Allocations", "Share"];
        headings.extend(self.comparison.iter().flat_map(|_| ["Before", "Change"]));
        headings.extend(["Bytes", "Reallocs", "Size", "Short-lived", "Peak", "Finding", "Through"]);
        let gone = self.comparison.iter().flat_map(|comparison| &comparison.gone).map(|(name, before)| Row {
            place: None,
            function: name.clone(),
            allocations: 0,
            cells: self.cells(Counts::default(), Some(*before), None),
            notes: Vec::new(),
        });
        let failures = self.breaches.iter().map(|breach| format!("Failed: {}.", breach.message));
        Page {
            title: format!("Allocations of {}", self.profile.workload),
            headlines: Metric::ALL.into_iter().map(|metric| self.headline(metric)).collect(),
            summary: failures.chain(self.remarks()).collect(),
            headings,
            rows: self.hotspots.iter().map(|hotspot| self.row(hotspot)).chain(gone).collect(),
            flame: self.flame(),
        }
    }

    fn headline(&self, metric: Metric) -> Headline {
        let now = metric.of(self.profile.totals);
        let before = self.comparison.as_ref().map(|comparison| metric.of(comparison.totals));
        Headline {
            name: metric.name(),
            value: metric.show(now),
            comparison: before.map(|it| format!("{} from {}", change(it, now), metric.show(it))).unwrap_or_default(),
            is_over_budget: self.breaches.iter().any(|breach| breach.metric == metric),
        }
    }

    fn row(&self, hotspot: &Hotspot) -> Row {
        Row {
            place: Some((self.files[&*hotspot.frame.file].clone(), hotspot.frame.line as usize)),
            function: hotspot.frame.function.clone(),
            allocations: hotspot.counts.allocations,
            cells: self.cells(hotspot.counts, self.before(hotspot), Some(hotspot)),
            notes: self.notes(hotspot),
        }
    }

    fn cells(&self, counts: Counts, before: Option<Totals>, hotspot: Option<&Hotspot>) -> Vec<Cell> {
        let number = |text: String, order: u64| Cell { text, order: Some(order.into()) };
        let words = |text: Option<String>| Cell { text: text.unwrap_or_default(), order: None };
        let (now, all) = (counts.allocations, self.profile.totals);
        let mut cells = vec![number(count(now), now), number(share(now, all.allocations), now)];
        if let Some(Totals { allocations: before, .. }) = before {
            let growth = Cell { text: change(before, now), order: Some(i128::from(now) - i128::from(before)) };
            cells.extend([number(count(before), before), growth]);
        }
        let median = hotspot.map_or(0, |it| self.profile.size_quantile(&it.calls, 0.5));
        cells.extend([
            number(bytes(counts.bytes), counts.bytes),
            number(count(counts.reallocations), counts.reallocations),
            number(hotspot.map(|it| self.sizes(it)).unwrap_or_default(), median.into()),
            number(share(counts.short_lived, counts.blocks()), counts.short_lived * 1000 / counts.blocks().max(1)),
            number(share(counts.at_peak, all.peak), counts.at_peak),
            words(hotspot.map(|it| self.rules(it))),
            words(hotspot.map(|it| self.callee(it).to_owned())),
        ]);
        cells
    }

    fn flame(&self) -> Flame {
        let mut flame = Flame::default();
        flame.add([], Some("outside this workspace"), self.profile.outside.allocations);
        for call in &self.profile.calls {
            for stack in &call.stacks {
                let frames = stack.callers.iter().rev().chain([&call.frame]);
                let functions = frames.map(|&frame| self.profile.frames[frame].function.as_str());
                flame.add(functions, Some(&*stack.callee).filter(|it| !it.is_empty()), stack.allocations);
            }
        }
        flame
    }
}
