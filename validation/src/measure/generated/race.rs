//! Times a fix's benchmarks in interleaved runs, and decides whether it pays.

use std::time::Duration;

use alloctune_benchmarks::Report;
use alloctune_profiler::Totals;

use super::Pairing;
use crate::measure::Ratio;
use crate::measure::comparison::{Comparison, Effect, Peak, excess_peak};
use crate::sift::Reason;
use crate::{Error, Lab};

const RUN_TIME: Duration = Duration::from_millis(10);
const MOST_PAIRS: usize = 24;
/// One benchmark that is surely this much slower outweighs whatever the others gain.
const VETO: f64 = 1.1;
/// Where code lands in memory moves a small benchmark by this much, so a fix that saves no allocation has to beat it.
const SURE_GAIN: f64 = 0.95;

/// One benchmark, before and after a fix.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// Its name in the criterion package, if one was written.
    pub name: String,
    /// New time over old.
    pub time: Ratio,
    /// What one pass allocates before and after, unless the program has an allocator of its own.
    pub heap: Option<(Totals, Totals)>,
    /// What ran: "test `parses_lists`", "calls to `Parser::parse`" or "a model of 48 bytes".
    pub subject: String,
}

impl Measurement {
    pub(super) fn brief(&self) -> String {
        Comparison { time: self.time, heap: self.heap }.brief()
    }
}

pub(super) struct Finish<'a> {
    /// Those that ran alike on both sides.
    pub(super) pairings: Vec<&'a Pairing>,
    pub(super) measurements: Vec<Measurement>,
    pub(super) objection: Option<Reason>,
}

struct Lane<'a> {
    pairing: &'a Pairing,
    passes: u32,
    heap: Option<(Totals, Totals)>,
    ratios: Vec<f64>,
}

/// Returns `None` if no benchmark runs the same cases on both sides.
pub(super) fn race<'a>(lab: &Lab<'_>, pairings: &'a [Pairing]) -> Result<Option<Finish<'a>>, Error> {
    let mut lanes = Vec::new();
    for pairing in pairings {
        if let Some([before, after]) = run_both(lab, pairing, 3, false)? {
            let passes = (RUN_TIME.div_duration_f64(before.wall.max(after.wall)) as u32).clamp(1, 20_000);
            let heap = totals(&before).zip(totals(&after));
            lanes.push(Lane { pairing, passes, heap, ratios: Vec::new() });
        }
    }
    for pair in 1..=MOST_PAIRS {
        for lane in &mut lanes {
            let reports = run_both(lab, lane.pairing, lane.passes, pair % 2 == 0)?;
            lane.ratios.extend(reports.map(|[before, after]| nanoseconds(after.time) / nanoseconds(before.time)));
        }
        lanes.retain(|lane| lane.ratios.len() == pair);
        if lanes.is_empty() {
            return Ok(None);
        }
        if pair >= Ratio::LEAST_PAIRS && overall(&lanes).is_settled() {
            break;
        }
    }
    let measure = |Lane { pairing, heap, ratios, .. }: &Lane<'_>| Measurement {
        name: String::new(),
        time: Ratio::of(ratios),
        heap: *heap,
        subject: pairing.subject.clone(),
    };
    let measurements: Vec<Measurement> = lanes.iter().map(measure).collect();
    let objection = objection(&measurements, &overall(&lanes)).map(Reason::lasting);
    Ok(Some(Finish { pairings: lanes.iter().map(|lane| lane.pairing).collect(), measurements, objection }))
}

fn run_both(lab: &Lab<'_>, pairing: &Pairing, passes: u32, after_first: bool) -> Result<Option<[Report; 2]>, Error> {
    let mut reports = [None, None];
    for side in if after_first { [1, 0] } else { [0, 1] } {
        reports[side] = pairing.sides[side].run(lab, Some(pairing.cases), passes)?;
    }
    let [before, after] = reports;
    Ok(before.zip(after).filter(|(before, after)| before.cases == after.cases).map(Into::into))
}

/// Every benchmark has the same weight in the time, however long it takes.
fn overall(lanes: &[Lane<'_>]) -> Comparison {
    let mean = |pair: usize| lanes.iter().map(|lane| lane.ratios[pair]).product::<f64>().powf(1.0 / lanes.len() as f64);
    let ratios: Vec<f64> = (0..lanes[0].ratios.len()).map(mean).collect();
    let add = |a: Totals, b: Totals| Totals { allocations: a.allocations + b.allocations, ..a };
    let heap = lanes.iter().filter_map(|lane| lane.heap).reduce(|a, b| (add(a.0, b.0), add(a.1, b.1)));
    Comparison { time: Ratio::of(&ratios), heap }
}

fn objection(measurements: &[Measurement], overall: &Comparison) -> Option<String> {
    let slowest = measurements.iter().max_by(|a, b| a.time.low.total_cmp(&b.time.low))?;
    let on = |measurement: &Measurement| format!("on {}: {}", measurement.subject, measurement.brief());
    let peak = |totals: Totals| Peak { heap: totals.peak, resident: None };
    let memory =
        measurements.iter().find_map(|it| it.heap.and_then(|(before, after)| excess_peak(peak(before), peak(after))));
    let saves = overall.heap.is_some_and(|(before, after)| after.allocations < before.allocations);
    match overall.effect() {
        effect if effect == Effect::Loss || slowest.time.low > VETO => Some(format!("it is slower {}", on(slowest))),
        effect if effect == Effect::None || !saves && overall.time.middle > SURE_GAIN => {
            Some(format!("it gains nothing {}", on(slowest)))
        }
        _ => memory,
    }
}

fn totals(report: &Report) -> Option<Totals> {
    report.heap.map(|[allocations, bytes, peak]| Totals { allocations, bytes, peak })
}

/// A pass can be too short for the clock.
fn nanoseconds(time: Duration) -> f64 {
    time.as_nanos().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The objection to a fix whose benchmarks take these shares of their old time and allocations.
    fn verdict(times: &[f64], allocations: u64) -> Option<String> {
        let totals = |allocations| Totals { allocations, ..Totals::default() };
        let heap = Some((totals(100), totals(allocations)));
        let around = |middle: f64| Ratio { low: middle - 0.02, middle, high: middle + 0.02 };
        let measure = |(index, &time): (usize, &f64)| Measurement {
            name: String::new(),
            time: around(time),
            heap,
            subject: format!("test `t{index}`"),
        };
        let mean = times.iter().product::<f64>().powf(1.0 / times.len() as f64);
        objection(&times.iter().enumerate().map(measure).collect::<Vec<_>>(), &Comparison { time: around(mean), heap })
    }

    #[test]
    fn one_benchmark_that_is_much_slower_outweighs_a_gain_in_another() {
        assert!(verdict(&[0.3, 1.3], 0).unwrap().starts_with("it is slower on test `t1`"));
        assert_eq!(verdict(&[0.3, 1.05], 0), None);
    }

    #[test]
    fn with_the_time_unchanged_a_fix_has_to_save_allocations() {
        assert!(verdict(&[0.96], 100).unwrap().starts_with("it gains nothing"));
        assert_eq!(verdict(&[1.0], 50), None);
    }
}
