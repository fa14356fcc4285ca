//! Limits on a run's totals, absolute or relative to a baseline.

use std::str::FromStr;

use alloctune_profiler::Totals;
use alloctune_reports::figures;
use clap::{Args, ValueEnum};

/// One of a run's totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Metric {
    Allocations,
    Bytes,
    Peak,
}

impl Metric {
    pub const ALL: [Metric; 3] = [Metric::Allocations, Metric::Bytes, Metric::Peak];

    pub fn name(self) -> &'static str {
        match self {
            Metric::Allocations => "allocations",
            Metric::Bytes => "bytes allocated",
            Metric::Peak => "peak memory",
        }
    }

    pub fn of(self, totals: Totals) -> u64 {
        match self {
            Metric::Allocations => totals.allocations,
            Metric::Bytes => totals.bytes,
            Metric::Peak => totals.peak,
        }
    }

    pub fn show(self, value: u64) -> String {
        if self == Metric::Allocations { figures::count(value) } else { figures::bytes(value) }
    }

    /// As in "1.00 k → 2.00 k (+100%)".
    pub fn show_change(self, before: Totals, now: Totals) -> String {
        let (before, now) = (self.of(before), self.of(now));
        format!("{} → {} ({})", self.show(before), self.show(now), figures::change(before, now))
    }
}

/// The limits that the user set.
#[derive(Args, Debug, Default)]
#[command(next_help_heading = "Budgets")]
pub struct Budgets {
    /// Fail if a total grew by more than this. `allocations=`, `bytes=` or `peak=` before it sets one total's own limit
    #[arg(long, value_name = "PERCENT", requires = "baseline")]
    max_growth: Vec<Growth>,
    /// Fail above this many allocations, such as 250000 or 1.5M
    #[arg(long, value_name = "N", value_parser = amount)]
    max_allocations: Option<u64>,
    /// Fail above this many bytes allocated, such as 300MB or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = amount)]
    max_bytes: Option<u64>,
    /// Fail above this many bytes held at once
    #[arg(long, value_name = "SIZE", value_parser = amount)]
    max_peak: Option<u64>,
}

/// A total that is over a limit.
#[derive(Debug)]
pub struct Breach {
    pub metric: Metric,
    /// Whether the limit is relative to the baseline.
    pub is_growth: bool,
    pub message: String,
}

impl Budgets {
    /// The limits that a run is over.
    pub fn breaches(&self, now: Totals, before: Option<Totals>) -> Vec<Breach> {
        let limits = Metric::ALL.into_iter().zip([self.max_allocations, self.max_bytes, self.max_peak]);
        let absolute = limits.filter_map(|(metric, limit)| {
            let (limit, value) = (limit?, metric.of(now));
            let (name, over) = (metric.name(), metric.show(value.checked_sub(limit).filter(|&over| over > 0)?));
            let message = format!("{name}: {} is {over} over the budget of {}", metric.show(value), metric.show(limit));
            Some(Breach { metric, is_growth: false, message })
        });
        let relative = Metric::ALL.into_iter().filter_map(|metric| {
            let limit_for = |wanted| self.max_growth.iter().rfind(|limit| limit.metric == wanted);
            let (before, percent) = (before?, limit_for(Some(metric)).or(limit_for(None))?.percent);
            let growth = metric.of(now).saturating_sub(metric.of(before));
            let message =
                format!("{}: {} is over the budget of +{percent}%", metric.name(), metric.show_change(before, now));
            (growth as f64 * 100.0 > metric.of(before) as f64 * percent).then_some(Breach {
                metric,
                is_growth: true,
                message,
            })
        });
        absolute.chain(relative).collect()
    }
}

#[derive(Clone, Copy, Debug)]
struct Growth {
    metric: Option<Metric>,
    percent: f64,
}

impl FromStr for Growth {
    type Err = String;

    fn from_str(text: &str) -> Result<Growth, String> {
        let (metric, number) = text.split_once('=').map_or((None, text), |(metric, number)| (Some(metric), number));
        let metric = metric.map(|name| Metric::from_str(name, false)).transpose();
        Ok(Growth { metric: metric.or(Err("the totals are allocations, bytes and peak"))?, percent: percent(number)? })
    }
}

/// A number that is not negative, with or without `%`.
pub fn percent(text: &str) -> Result<f64, String> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    number.ok_or_else(|| "write a percentage, such as 5 or 0.5".to_owned())
}

fn amount(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text)
        .map_err(|_| "write a number, with k, M, G, KiB, MiB or GiB after it if you like".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: Totals = Totals { allocations: 1000, bytes: 1000, peak: 1000 };

    fn broken(budgets: &Budgets, allocations: u64, bytes: u64, peak: u64) -> Vec<Metric> {
        budgets.breaches(Totals { allocations, bytes, peak }, Some(BEFORE)).iter().map(|it| it.metric).collect()
    }

    #[test]
    fn a_total_may_reach_its_limit_but_not_pass_it() {
        let budgets =
            Budgets { max_bytes: amount("1KiB").ok(), max_allocations: amount("1.5k").ok(), ..Budgets::default() };
        assert_eq!(broken(&budgets, 1500, 1024, 9999), []);
        assert_eq!(broken(&budgets, 1501, 1025, 9999), [Metric::Allocations, Metric::Bytes]);
    }

    #[test]
    fn a_totals_own_growth_limit_wins_over_the_shared_one() {
        let budgets =
            Budgets { max_growth: ["peak=50%", "5"].map(|it| it.parse().unwrap()).into(), ..Budgets::default() };
        assert_eq!(broken(&budgets, 1050, 1, 1500), []);
        assert_eq!(broken(&budgets, 1051, 1, 1501), [Metric::Allocations, Metric::Peak]);
    }

    #[test]
    fn a_limit_that_could_never_be_broken_is_refused() {
        for text in ["NaN", "inf", "-1", "time=5", ""] {
            assert!(text.parse::<Growth>().is_err(), "{text}");
        }
    }
}
