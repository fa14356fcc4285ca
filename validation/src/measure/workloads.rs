//! The judge that measures fixes with the user's workloads.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::rc::Rc;
use std::time::{Duration, Instant};

use alloctune_analysis::Remedy;

use super::comparison::{Comparison, Effect};
use super::reference::{Finish, Reference};
use super::specimen::{self, Kind, Specimen};
use crate::cargo::Build;
use crate::probes::Probes;
use crate::process::{self, Ending, Streams};
use crate::sift::{Objection, Reason, Sifted, sift};
use crate::workload::Resolved;
use crate::{Conclusion, Draft, Error, Fix, Judge, Lab, Stage, counted};

/// Unoptimized code is slow, so the runs that count passes through each site get this many times the usual limit.
const SURVEY_PATIENCE: u32 = 4;
/// Two more builds that each take this long are not worth it, only to take a branch out of the final figure.
const SLOW_BUILD: Duration = Duration::from_secs(10);

/// Keeps the fixes that leave the workloads' output alone and make them cheaper.
#[derive(Debug)]
pub struct WorkloadJudge {
    workloads: Vec<Resolved>,
    arguments: Vec<OsString>,
    start: Instant,
    search_time: Duration,
    /// How long the last build and race took.
    trial_time: Duration,
    /// How long the last build and first run took.
    build_time: Duration,
    has_selected: bool,
    reference: Option<Rc<Reference>>,
    /// By [`Draft::identity`].
    specimens: HashMap<(u64, Kind), Rc<Specimen>>,
}

impl WorkloadJudge {
    /// Each workload is called with `arguments`. Once `search_time` has passed, a round's fixes are measured as one.
    pub fn new(workloads: Vec<Resolved>, arguments: Vec<OsString>, search_time: Duration) -> WorkloadJudge {
        let (trial_time, build_time, has_selected, reference, specimens) = Default::default();
        WorkloadJudge {
            workloads,
            arguments,
            start: Instant::now(),
            search_time,
            trial_time,
            build_time,
            has_selected,
            reference,
            specimens,
        }
    }

    fn reference(&mut self, lab: &Lab<'_>, draft: &Draft) -> Result<Rc<Reference>, Error> {
        if let Some(reference) = &self.reference {
            return Ok(Rc::clone(reference));
        }
        lab.observer.step("building and running the workload");
        let specimen = self.specimen(lab, &draft.unedited(), Kind::Counting, lab.timeout)?;
        let reference = Reference::establish(lab, specimen)?;
        self.trial_time = self.build_time + reference.race_time();
        Ok(Rc::clone(self.reference.insert(Rc::new(reference))))
    }

    fn specimen(&mut self, lab: &Lab<'_>, draft: &Draft, kind: Kind, limit: Duration) -> Result<Rc<Specimen>, Error> {
        if let Some(specimen) = self.specimens.get(&(draft.identity(), kind)) {
            return Ok(Rc::clone(specimen));
        }
        let start = Instant::now();
        let specimen = Rc::new(Specimen::make(lab, &self.workloads, &self.arguments, draft, kind, limit)?);
        self.build_time = start.elapsed();
        self.specimens.insert((draft.identity(), kind), Rc::clone(&specimen));
        Ok(specimen)
    }

    /// Sets two drafts against each other, unless the new one misbehaves.
    fn compare(
        &mut self,
        lab: &Lab<'_>,
        [old, new]: [&Draft; 2],
        kind: Kind,
        is_enough: Finish,
    ) -> Result<Result<Comparison, Reason>, Error> {
        let reference = self.reference(lab, old)?;
        let start = Instant::now();
        let old = self.specimen(lab, old, kind, reference.limit)?;
        let compared = match self.specimen(lab, new, kind, reference.limit) {
            Err(Error::Cargo { what, .. }) => Err(Reason::passing(what)),
            new => reference.race(lab, [&old, &*new?], is_enough)?,
        };
        self.trial_time = start.elapsed();
        Ok(compared)
    }

    /// Measures the fixes after the first `passed` on top of those.
    fn trial(
        &mut self,
        lab: &Lab<'_>,
        stage: &Stage,
        fixes: &[Fix],
        passed: usize,
    ) -> Result<Result<Comparison, Reason>, Error> {
        lab.observer.step(&match &fixes[passed..] {
            [fix] => format!("measuring: {}", fix.candidate().summary),
            new => format!("measuring {}", counted(new.len(), "fix", "fixes")),
        });
        let drafts = [&stage.with_fixes(&fixes[..passed])?, &stage.with_fixes(fixes)?];
        let is_enough: Finish = match &fixes[passed..] {
            new if gains_only_on_the_heap(new) => |it| it.is_unpromising() || it.has_winner(),
            new if must_save_time(new) => Comparison::has_winner,
            _ => Comparison::is_settled,
        };
        let compared = self.compare(lab, drafts, Kind::Counting, is_enough)?;
        Ok(compared.inspect(|comparison| lab.observer.step(&format!("measured {}", comparison.brief()))))
    }

    fn affordable_trials(&self) -> usize {
        self.search_time.saturating_sub(self.start.elapsed()).div_duration_f64(self.trial_time) as usize
    }

    /// As many groups as there is time for: the hottest fixes alone, and the rest together. Those that must save time
    /// go last and by dependency, so that none rides on the gain of others. Those whose gains add up stay together.
    fn groups(&self, mut batch: Vec<Fix>) -> Vec<Vec<Fix>> {
        let summand = |fix: &Fix| fix.adds_up().then(|| fix.finding().rule);
        let kind = |fix: &Fix| (fix.must_save_time(), fix.library(), summand(fix));
        let kinds = batch.iter().map(kind).collect::<HashSet<_>>().len();
        let singles = self.affordable_trials().saturating_sub(kinds);
        let alone: Vec<Vec<Fix>> =
            batch.extract_if(.., |fix| summand(fix).is_none()).take(singles).map(|fix| vec![fix]).collect();
        batch.sort_by_key(kind);
        alone.into_iter().chain(batch.chunk_by(|a, b| kind(a) == kind(b)).map(<[Fix]>::to_vec)).collect()
    }
}

fn must_save_time(fixes: &[Fix]) -> bool {
    fixes.iter().all(Fix::must_save_time)
}

/// Whether they are guesses that can save time only by saving allocations.
fn gains_only_on_the_heap(fixes: &[Fix]) -> bool {
    let is_on_heap = |fix: &Fix| matches!(fix.finding().rule.remedy(), Remedy::Share | Remedy::Inline | Remedy::Reuse);
    must_save_time(fixes) && fixes.iter().all(is_on_heap)
}

/// Whether a guess adds no dependency and stands in the way of no other fix, as a shared or an inline value would.
fn risks_little(fix: &Fix) -> bool {
    fix.library().is_none() && !matches!(fix.finding().rule.remedy(), Remedy::Share | Remedy::Inline)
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
                    programs.clear();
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
        self.has_selected = true;
        let mut slight = HashSet::new();
        let mut sifted = sift(self.groups(batch), |fixes, passed| {
            let comparison = match self.trial(lab, stage, fixes, passed)? {
                Ok(comparison) => comparison,
                Err(reason) => return Ok(Some(reason.into())),
            };
            let reason = |what| Reason::lasting(format!("{what}: {}", comparison.brief()));
            Ok(match (comparison.effect(), &fixes[passed..]) {
                (_, new) if gains_only_on_the_heap(new) && comparison.is_unpromising() => {
                    Some(Objection::to(passed..fixes.len(), reason("it saves hardly any allocations")))
                }
                (Effect::Gain, new) if new.iter().all(risks_little) && comparison.is_far_leaner() => None,
                (Effect::Gain | Effect::None, new) if must_save_time(new) && !comparison.is_faster() => {
                    Some(Objection::to(passed..fixes.len(), reason("it saves no time that can be measured")))
                }
                (Effect::Gain, _) => None,
                (Effect::Loss, _) => Some(reason("it costs time").into()),
                (Effect::None, [fix]) => {
                    slight.extend((comparison.time.middle < 1.0).then(|| fix.key()));
                    Some(reason("it gains nothing").into())
                }
                // A gain and a loss may have cancelled, but finding out is a luxury.
                (Effect::None, _) if self.can_compare() => Some(reason("it gains nothing").into()),
                (Effect::None, _) => Some(Objection::to(passed..fixes.len(), reason("its batch gains nothing"))),
            })
        })?;
        // Gains that are too slight to see one by one may show together.
        if slight.len() > 1 {
            let is_slight = |fix: &Fix| slight.contains(&fix.key());
            let dropped = sifted.dropped.iter().map(|(fix, _)| fix).filter(|fix| is_slight(fix));
            let all: Vec<Fix> = sifted.kept.iter().chain(dropped).cloned().collect();
            if self.trial(lab, stage, &all, sifted.kept.len())?.is_ok_and(|it| it.effect() == Effect::Gain) {
                sifted.dropped.retain(|(fix, _)| !is_slight(fix));
                sifted.kept = all;
            }
        }
        Ok(sifted)
    }

    /// Every fix gets its first turn. Each further round would cost a trial for each kind of guess.
    fn has_time_for(&self, fix: &Fix) -> bool {
        !self.has_selected || !fix.must_save_time() || fix.adds_up() || self.can_compare()
    }

    fn can_compare(&self) -> bool {
        self.affordable_trials() > 0
    }

    fn prefers(&mut self, lab: &Lab<'_>, kept: &Draft, rival: &Draft) -> Result<bool, Error> {
        lab.observer.step("measuring one fix against another");
        let compared = self.compare(lab, [kept, rival], Kind::Counting, Comparison::has_winner)?;
        Ok(compared.is_ok_and(|comparison| comparison.is_faster()))
    }

    /// The time that the user is told is that of the builds that they would make, where those are quick.
    fn conclude(&mut self, lab: &Lab<'_>, fixed: &Draft) -> Result<Conclusion, Error> {
        lab.observer.step("measuring all the fixes together");
        let (original, limit) = (fixed.unedited(), self.reference(lab, fixed)?.limit);
        let mut heap = |draft| self.specimen(lab, draft, Kind::Counting, limit).map(|specimen| specimen.heap);
        let heap = heap(&original)?.zip(heap(fixed)?);
        let kind = if self.build_time < SLOW_BUILD { Kind::Plain } else { Kind::Counting };
        Ok(match self.compare(lab, [&original, fixed], kind, Comparison::is_precise)? {
            Ok(comparison) if comparison.effect() == Effect::Loss => {
                let veto = Reason::lasting(format!("together the fixes cost time: {}", comparison.brief()));
                Conclusion { summary: Vec::new(), veto: Some(veto) }
            }
            Ok(comparison) => Conclusion { summary: Comparison { heap, ..comparison }.sentences(), veto: None },
            Err(reason) => Conclusion { summary: Vec::new(), veto: Some(reason) },
        })
    }
}
