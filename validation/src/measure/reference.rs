//! The workloads before any fix, whose behaviour every later build has to keep.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::comparison::{Comparison, excess_peak};
use super::specimen::Specimen;
use super::statistics::Ratio;
use crate::process::{Ending, Finished};
use crate::sift::Reason;
use crate::{Error, Lab};

/// A race ends after this long or this many pairs of runs, once it has the least number that it needs.
const RACE_TIME: Duration = Duration::from_secs(10);
const MOST_PAIRS: usize = 60;
/// The time for a race whose estimate is still mostly noise, which would keep or drop a fix by chance.
const NOISY_RACE_TIME: Duration = Duration::from_secs(30);

/// Says whether a race may end early.
pub(super) type Finish = fn(&Comparison) -> bool;

#[derive(Debug)]
pub(super) struct Reference {
    specimen: Rc<Specimen>,
    /// For each program, whether it prints the same every time.
    is_steady: Vec<bool>,
    /// How long a program may run.
    pub(super) limit: Duration,
}

impl Reference {
    pub(super) fn establish(lab: &Lab<'_>, specimen: Rc<Specimen>) -> Result<Reference, Error> {
        for (program, run) in specimen.programs.iter().zip(&specimen.runs) {
            // A test that already fails does not stop the run.
            if !run.ending.success() && (!program.has_harness || matches!(run.ending, Ending::TimedOut(_))) {
                let what = format!("the workload `{}` {}, before any fix", program.name, run.ending);
                return Err(Error::Cargo { what, output: String::from_utf8_lossy(&run.stderr).into() });
            }
        }
        let limit = lab.limit_after(specimen.runs.iter().map(|run| run.elapsed).max().unwrap_or_default());
        let again = [specimen.run(lab, limit)?, specimen.run(lab, limit)?];
        let mut is_steady = Vec::new();
        for (index, program) in specimen.programs.iter().enumerate() {
            let repeats = again.iter().all(|runs| runs[index].stdout == specimen.runs[index].stdout);
            if !repeats && !program.has_harness {
                let name = &program.name;
                lab.observer.note(&format!("`{name}` prints something else each time, so its output is not compared"));
            }
            is_steady.push(repeats && !program.has_harness);
        }
        Ok(Reference { specimen, is_steady, limit })
    }

    /// About how long a race takes.
    pub(super) fn race_time(&self) -> Duration {
        let pair = 2 * self.specimen.runs.iter().map(|run| run.elapsed).sum::<Duration>();
        RACE_TIME.clamp(pair * Ratio::LEAST_PAIRS as u32, pair * MOST_PAIRS as u32)
    }

    /// Runs two builds in turn, unless the new one misbehaves.
    pub(super) fn race(
        &self,
        lab: &Lab<'_>,
        [old, new]: [&Specimen; 2],
        is_enough: Finish,
    ) -> Result<Result<Comparison, Reason>, Error> {
        let excess = self.specimen.peak().zip(new.peak()).and_then(|(original, new)| excess_peak(original, new));
        if let Some(reason) = self.misbehaviour(&new.runs).or(excess) {
            return Ok(Err(Reason::lasting(reason)));
        }
        let cpu = |runs: &[Finished]| runs.iter().map(|run| run.cpu.as_secs_f64()).sum::<f64>().max(1e-6);
        let (start, mut ratios) = (Instant::now(), Vec::new());
        loop {
            // Each goes first in turn, so that neither profits from a warm cache or a drift.
            let mut order = [old, new];
            order.rotate_left(ratios.len() % 2);
            let mut runs = [order[0].run(lab, self.limit)?, order[1].run(lab, self.limit)?];
            runs.rotate_left(ratios.len() % 2);
            if let Some(reason) = self.misbehaviour(&runs[1]) {
                return Ok(Err(Reason::lasting(reason)));
            }
            ratios.push(cpu(&runs[1]) / cpu(&runs[0]));
            let comparison = Comparison { time: Ratio::of(&ratios), heap: old.heap.zip(new.heap) };
            let time = if comparison.is_noisy() { NOISY_RACE_TIME } else { RACE_TIME };
            let is_over = ratios.len() >= MOST_PAIRS || start.elapsed() > time || is_enough(&comparison);
            if ratios.len() >= Ratio::LEAST_PAIRS && is_over {
                return Ok(Ok(comparison));
            }
        }
    }

    fn misbehaviour(&self, runs: &[Finished]) -> Option<String> {
        let Specimen { programs, runs: expected, .. } = &*self.specimen;
        runs.iter().enumerate().find_map(|(index, run)| {
            let name = &programs[index].name;
            if run.ending != expected[index].ending {
                return Some(format!("the workload `{name}` {}", run.ending));
            }
            let differs = self.is_steady[index] && run.stdout != expected[index].stdout;
            differs.then(|| format!("the workload `{name}` prints something else"))
        })
    }
}
