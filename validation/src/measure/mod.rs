//! The judge that measures fixes with the user's workloads.

mod comparison;
pub mod generated;
mod specimen;
mod statistics;

use std::collections::HashMap;
use std::ffi::OsString;
use std::rc::Rc;
use std::time::{Duration, Instant};

use self::comparison::{Comparison, Effect, excess_peak};
use self::specimen::Specimen;
pub use self::statistics::Ratio;
use crate::cargo::Build;
use crate::probes::Probes;
use crate::process::{self, Ending, Finished, Streams};
use crate::sift::{Objection, Reason, Sifted, sift};
use crate::workload::Resolved;
use crate::{Conclusion, Draft, Error, Fix, Judge, Lab, Stage, counted};

/// A comparison ends after this long or this many pairs of runs, once it has the least number that it needs.
const COMPARISON_TIME: Duration = Duration::from_secs(10);
const MOST_PAIRS: usize = 60;
/// Unoptimized code is slow, so the runs that count passes through each site get this many times the usual limit.
const SURVEY_PATIENCE: u32 = 4;

/// Keeps the fixes that leave the workloads' output alone and make them cheaper.
#[derive(Debug)]
pub struct WorkloadJudge {
    workloads: Vec<Resolved>,
    arguments: Vec<OsString>,
    /// What is left of the time for telling fixes apart. Without any, a round's fixes are measured as one.
    search_time: Duration,
    /// How long the last build and comparison took.
    trial_time: Duration,
    reference: Option<Rc<Reference>>,
    /// By [`Draft::identity`].
    specimens: HashMap<u64, Rc<Specimen>>,
}

/// The workloads before any fix.
#[derive(Debug)]
struct Reference {
    specimen: Rc<Specimen>,
    /// For each program, whether it prints the same every time.
    is_steady: Vec<bool>,
    limit: Duration,
}

impl WorkloadJudge {
    /// Each workload is called with `arguments`.
    pub fn new(workloads: Vec<Resolved>, arguments: Vec<OsString>, search_time: Duration) -> WorkloadJudge {
        let (trial_time, reference, specimens) = Default::default();
        WorkloadJudge { workloads, arguments, search_time, trial_time, reference, specimens }
    }

    fn reference(&mut self, lab: &Lab<'_>, draft: &Draft) -> Result<Rc<Reference>, Error> {
        if let Some(reference) = &self.reference {
            return Ok(Rc::clone(reference));
        }
        lab.observer.step("building and running the workload");
        let start = Instant::now();
        let specimen = self.specimen(lab, &draft.unedited(), lab.timeout)?;
        for (program, run) in specimen.programs.iter().zip(&specimen.runs) {
            // A test that already fails does not stop the run.
            if !run.ending.success() && (!program.has_harness || matches!(run.ending, Ending::TimedOut(_))) {
                let what = format!("the workload `{}` {}, before any fix", program.name, run.ending);
                return Err(Error::Cargo { what, output: String::from_utf8_lossy(&run.stderr).into() });
            }
        }
        let mut is_steady: Vec<bool> = specimen.programs.iter().map(|program| !program.has_harness).collect();
        let build_time = start.elapsed();
        let longest = specimen.runs.iter().map(|run| run.elapsed).max().unwrap_or_default();
        let limit = lab.limit_after(longest);
        for _ in 0..2 {
            for (index, run) in specimen.run(lab, limit)?.iter().enumerate() {
                if is_steady[index] && run.stdout != specimen.runs[index].stdout {
                    is_steady[index] = false;
                    let name = &specimen.programs[index].name;
                    lab.observer
                        .note(&format!("`{name}` prints something else each time, so its output is not compared"));
                }
            }
        }
        self.trial_time = build_time + COMPARISON_TIME.min(longest * MOST_PAIRS as u32);
        Ok(Rc::clone(self.reference.insert(Rc::new(Reference { specimen, is_steady, limit }))))
    }

    fn specimen(&mut self, lab: &Lab<'_>, draft: &Draft, limit: Duration) -> Result<Rc<Specimen>, Error> {
        if let Some(specimen) = self.specimens.get(&draft.identity()) {
            return Ok(Rc::clone(specimen));
        }
        let specimen = Rc::new(Specimen::make(lab, &self.workloads, &self.arguments, draft, limit)?);
        self.specimens.insert(draft.identity(), Rc::clone(&specimen));
        Ok(specimen)
    }

    /// Sets two drafts against each other, unless the new one misbehaves. `is_enough` may end the runs early.
    fn compare(
        &mut self,
        lab: &Lab<'_>,
        [old, new]: [&Draft; 2],
        is_enough: fn(&Comparison) -> bool,
    ) -> Result<Result<Comparison, Reason>, Error> {
        let reference = self.reference(lab, old)?;
        let start = Instant::now();
        let compared = match [self.specimen(lab, old, reference.limit), self.specimen(lab, new, reference.limit)] {
            [_, Err(Error::Cargo { what, output })] if !output.contains("No space left") => Err(Reason::passing(what)),
            [old, new] => reference.race(lab, &*old?, &*new?, is_enough)?,
        };
        self.trial_time = start.elapsed();
        self.search_time = self.search_time.saturating_sub(self.trial_time);
        Ok(compared)
    }

    /// As many trials as there is time for: the hottest fixes alone, and the rest together.
    fn groups(&self, mut batch: Vec<Fix>) -> Vec<Vec<Fix>> {
        let affordable = self.search_time.div_duration_f64(self.trial_time) as usize;
        let rest = batch.split_off(affordable.saturating_sub(1).min(batch.len()));
        batch.into_iter().map(|fix| vec![fix]).chain([rest]).collect()
    }
}

impl Reference {
    fn misbehaviour(&self, runs: &[Finished]) -> Option<Reason> {
        let expected = self.specimen.programs.iter().zip(&self.specimen.runs).zip(&self.is_steady);
        expected
            .zip(runs)
            .find_map(|(((program, expected), &is_steady), run)| match () {
                () if run.ending != expected.ending => Some(format!("the workload `{}` {}", program.name, run.ending)),
                () if is_steady && run.stdout != expected.stdout => {
                    Some(format!("the workload `{}` prints something else", program.name))
                }
                () => None,
            })
            .map(Reason::lasting)
    }

    fn race(
        &self,
        lab: &Lab<'_>,
        old: &Specimen,
        new: &Specimen,
        is_enough: fn(&Comparison) -> bool,
    ) -> Result<Result<Comparison, Reason>, Error> {
        let excess = self.specimen.heap.zip(new.heap).and_then(|(original, new)| excess_peak(original, new));
        if let Some(reason) = self.misbehaviour(&new.runs).or(excess.map(Reason::lasting)) {
            return Ok(Err(reason));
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
                return Ok(Err(reason));
            }
            ratios.push(cpu(&runs[1]) / cpu(&runs[0]));
            let comparison = Comparison { time: Ratio::of(&ratios), heap: old.heap.zip(new.heap) };
            let is_over = ratios.len() >= MOST_PAIRS || start.elapsed() > COMPARISON_TIME || is_enough(&comparison);
            if ratios.len() >= Ratio::LEAST_PAIRS && is_over {
                return Ok(Ok(comparison));
            }
        }
    }
}

impl Judge for WorkloadJudge {
    fn mode(&self) -> String {
        format!("{:?} {:?}", self.workloads, self.arguments)
    }

    fn survey(&mut self, lab: &Lab<'_>, stage: &Stage, fixes: &[Fix]) -> Result<Vec<Option<u64>>, Error> {
        let limit = self.reference(lab, &stage.draft)?.limit * SURVEY_PATIENCE;
        lab.observer.step("finding out what the workload runs");
        let mut programs = Vec::new();
        let probes = Probes::place(lab, stage, fixes, || {
            programs.clear();
            for workload in &self.workloads {
                let mut command = workload.build_command(lab.project, &lab.scratch.cargo, "dev");
                lab.scratch.cap_lints(&mut command);
                let build = Build::run(&mut command)?;
                if !build.success {
                    return Ok(Some(build));
                }
                programs.extend(workload.programs(&build, &self.arguments)?);
            }
            Ok(None)
        })?;
        let mut ran_to_the_end = !programs.is_empty();
        for program in &programs {
            let mut command = specimen::command(lab, program);
            probes.arm(&mut command);
            let ending = process::run(&mut command, Streams::Separate, Some(limit))?.ending;
            ran_to_the_end &= ending.success() || (program.has_harness && matches!(ending, Ending::Exited(_)));
        }
        // After half a run, code that looks cold may only come late.
        Ok(if ran_to_the_end { probes.counts()? } else { vec![None; fixes.len()] })
    }

    fn select(&mut self, lab: &Lab<'_>, stage: &Stage, batch: Vec<Fix>) -> Result<Sifted<Fix>, Error> {
        self.reference(lab, &stage.draft)?;
        sift(self.groups(batch), |fixes, passed| {
            lab.observer.step(&match &fixes[passed..] {
                [fix] => format!("measuring: {}", fix.candidate().summary),
                new => format!("measuring {}", counted(new.len(), "fix", "fixes")),
            });
            let drafts = [&stage.with_fixes(&fixes[..passed])?, &stage.with_fixes(fixes)?];
            let comparison = match self.compare(lab, drafts, Comparison::is_settled)? {
                Ok(comparison) => comparison,
                Err(reason) => return Ok(Some(reason.into())),
            };
            lab.observer.step(&format!("measured {}", comparison.brief()));
            let reason = |what| Reason::lasting(format!("{what}: {}", comparison.brief()));
            Ok(match comparison.effect() {
                Effect::Gain => None,
                Effect::Loss => Some(reason("it costs time").into()),
                // A gain and a loss may cancel, but finding out is a luxury.
                Effect::None if self.can_compare() => Some(reason("it gains nothing").into()),
                Effect::None => {
                    let reason =
                        reason(if fixes.len() - passed == 1 { "it gains nothing" } else { "its batch gains nothing" });
                    Some(Objection { culprits: (passed..fixes.len()).map(|it| (it, reason.clone())).collect(), reason })
                }
            })
        })
    }

    fn can_compare(&self) -> bool {
        self.search_time > self.trial_time
    }

    fn prefers(&mut self, lab: &Lab<'_>, kept: &Draft, rival: &Draft) -> Result<bool, Error> {
        lab.observer.step("measuring one fix against another");
        let is_enough = |it: &Comparison| it.time.low > 0.99 || it.time.high < 0.99;
        Ok(self.compare(lab, [kept, rival], is_enough)?.is_ok_and(|comparison| comparison.is_faster()))
    }

    fn conclude(&mut self, lab: &Lab<'_>, fixed: &Draft) -> Result<Conclusion, Error> {
        lab.observer.step("measuring all the fixes together");
        Ok(match self.compare(lab, [&fixed.unedited(), fixed], |it| it.time.high / it.time.low < 1.02)? {
            Ok(comparison) if comparison.effect() == Effect::Loss => {
                let veto = Reason::lasting(format!("together the fixes cost time: {}", comparison.brief()));
                Conclusion { summary: Vec::new(), veto: Some(veto) }
            }
            Ok(comparison) => Conclusion { summary: comparison.sentences(), veto: None },
            Err(reason) => Conclusion { summary: Vec::new(), veto: Some(reason) },
        })
    }
}
