//! One round: picks a batch of fixes that fit together and takes it through every layer of evidence.

use std::cmp::Reverse;
use std::rc::Rc;

use alloctune_analysis::{Rule, Span, Turn};
use alloctune_rewrites::Claims;

use crate::configurations::Configurations;
use crate::derives::Derives;
use crate::ledger::Ledger;
use crate::proof::Prover;
use crate::sift::{Objection, Reason, sift};
use crate::suite::Suite;
use crate::{Error, Fix, Judge, Lab, Stage, Verdict, blame};

/// Code that runs this many times less often than the hottest is left alone.
const COLD_FACTOR: u64 = 2000;

pub(crate) struct Round<'a> {
    pub(crate) lab: &'a Lab<'a>,
    pub(crate) stage: &'a Rc<Stage>,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) judge: &'a mut dyn Judge,
    pub(crate) configurations: &'a mut Configurations,
    pub(crate) derives: &'a Derives,
    /// The tests, once they have failed. Until then they run only at the end.
    pub(crate) suite: Option<&'a mut Suite>,
    /// Whether the analysis may be asked for narrower fixes, if the late ones do not build.
    pub(crate) may_narrow: bool,
}

pub(crate) enum Outcome {
    /// The fixes to apply. At least one fix was settled.
    Kept(Vec<Fix>),
    /// Where the compiler refused the late fixes. One of them may span most of a program, and fail in one corner.
    Refused(Vec<Span>),
}

impl Round<'_> {
    /// Takes the open fixes of each finding.
    pub(crate) fn run(mut self, mut findings: Vec<Vec<Fix>>) -> Result<Outcome, Error> {
        self.drop_overdue(&mut findings);
        self.drop_cold(&mut findings)?;
        let turns: Vec<Turn> = findings.iter().map(|fixes| fixes[0].finding().rule.turn()).collect();
        findings.retain(|fixes| fixes[0].finding().rule.turn().has_come(&turns));
        let edited = findings.iter().flatten().flat_map(Fix::packages).collect();
        self.configurations.cover(self.lab, &self.stage.draft.unedited(), edited)?;

        // A rejected fix gives way at once to the next candidate or a rival, so that all share one measurement.
        let mut safe: Vec<Fix> = Vec::new();
        loop {
            let batch = self.pick(&safe, &findings);
            if batch.is_empty() {
                break;
            }
            let batch = self.witness(batch)?;
            let objection = if batch.is_empty() { None } else { self.objection(&[&batch[..], &safe].concat())? };
            let built = match objection {
                Some(objection) if let Some(places) = self.refusal(&batch, &objection) => {
                    return Ok(Outcome::Refused(places));
                }
                Some(objection) => self.build(&safe, batch, Some(objection))?,
                None => batch,
            };
            safe = self.test(safe, built)?;
        }
        if safe.is_empty() {
            return Ok(Outcome::Kept(safe));
        }
        safe.sort_by_key(|fix| Reverse(self.runs(fix)));
        let proven = safe.len();
        let selected = self.judge.select(self.lab, self.stage, safe)?;
        self.ledger.drop_all(selected.dropped);
        let mut kept = selected.kept;
        if kept.len() < proven {
            // A fix may have built, or been free of warnings, only beside one that is now gone.
            kept = self.build(&[], kept, None)?;
        }
        for index in 0..kept.len() {
            let rivals = findings.iter().flatten().filter(|it| it.is_alternative_to(&kept[index]));
            for rival in rivals.filter(|it| it.key() != kept[index].key()).cloned().collect::<Vec<_>>() {
                self.challenge(&mut kept, index, rival)?;
            }
        }
        Ok(Outcome::Kept(kept))
    }

    fn runs(&self, fix: &Fix) -> Option<u64> {
        self.ledger.workload_runs.get(&fix.finding_key()).copied().flatten()
    }

    fn drop_overdue(&mut self, findings: &mut Vec<Vec<Fix>>) {
        let overdue = findings.iter_mut().flat_map(|fixes| fixes.extract_if(.., |fix| !self.judge.has_time_for(fix)));
        let overdue: Vec<_> = overdue.map(|fix| (fix, Reason::lasting("the search time was used up"))).collect();
        self.ledger.drop_all(overdue);
        findings.retain(|fixes| !fixes.is_empty());
    }

    fn drop_cold(&mut self, findings: &mut Vec<Vec<Fix>>) -> Result<(), Error> {
        let firsts = findings.iter().map(|fixes| &fixes[0]);
        let new: Vec<Fix> =
            firsts.filter(|fix| !self.ledger.workload_runs.contains_key(&fix.finding_key())).cloned().collect();
        if !new.is_empty() {
            let runs = self.judge.survey(self.lab, self.stage, &new)?;
            self.ledger.workload_runs.extend(new.iter().map(Fix::finding_key).zip(runs));
        }
        let least = (self.ledger.workload_runs.values().flatten().max().unwrap_or(&0) / COLD_FACTOR).max(1);
        let cold: Vec<_> =
            findings.extract_if(.., |fixes| self.runs(&fixes[0]).is_some_and(|runs| runs < least)).collect();
        for fixes in cold {
            self.ledger.drop_finding(fixes, Reason::lasting("its code is cold"));
        }
        Ok(())
    }

    /// The first open fix of each finding, in the order of the rules, where it conflicts with none before it.
    fn pick(&mut self, safe: &[Fix], findings: &[Vec<Fix>]) -> Vec<Fix> {
        let unsettled = findings.iter().filter(|fixes| !safe.iter().any(|fix| fix.is_alternative_to(&fixes[0])));
        let mut offered: Vec<&Fix> = Vec::new();
        for fixes in unsettled {
            for fix in fixes {
                if !self.ledger.is_open(fix) {
                    continue;
                }
                if Claims::default().admit(&fix.candidate().edits) {
                    offered.push(fix);
                    break;
                }
                self.ledger.record(fix.clone(), Verdict::Dropped(Reason::lasting("its edits overlap each other")));
            }
        }
        offered.sort_by_key(|fix| {
            (Rule::ALL.iter().position(|&rule| rule == fix.finding().rule), Reverse(self.runs(fix)))
        });
        let mut claims = Claims::default();
        for fix in safe {
            claims.admit(&fix.candidate().edits);
        }
        offered.into_iter().filter(|fix| claims.admit(&fix.candidate().edits)).cloned().collect()
    }

    fn witness(&mut self, batch: Vec<Fix>) -> Result<Vec<Fix>, Error> {
        let witnessed = self.prover().witness(batch)?;
        self.ledger.drop_all(witnessed.dropped);
        Ok(witnessed.kept)
    }

    /// What the compiler has against these fixes together, or else a derive, or a doc test that fixes have broken before.
    fn objection(&self, fixes: &[Fix]) -> Result<Option<Objection>, Error> {
        let rendering = match self.prover().build(fixes)? {
            Ok(rendering) => rendering,
            Err(objection) => return Ok(Some(objection)),
        };
        let fixed = self.stage.with(&rendering);
        let objection = self.derives.objection(self.lab, self.stage, &fixed)?.map(Objection::from);
        let (None, Some(suite)) = (&objection, &self.suite) else { return Ok(objection) };
        Ok(suite.recheck(self.lab, &fixed)?.map(|(reason, errors)| {
            let place = |error| blame::place_of(self.lab, &self.stage.analysis.sources, &rendering, error);
            Objection { places: errors.iter().filter_map(place).collect(), ..reason.into() }
        }))
    }

    /// The places, not known so far, at which a batch of late fixes fails to compile.
    fn refusal(&self, batch: &[Fix], objection: &Objection) -> Option<Vec<Span>> {
        let is_new = |place: &Span| !self.stage.workspace.refused.contains(place);
        let places: Vec<Span> = objection.places.iter().copied().filter(is_new).collect();
        (self.may_narrow && batch.iter().all(Fix::comes_late) && !places.is_empty()).then_some(places)
    }

    /// The part of a batch that builds beside `safe`. What stands against all of it may be `known` already.
    fn build(&mut self, safe: &[Fix], batch: Vec<Fix>, mut known: Option<Objection>) -> Result<Vec<Fix>, Error> {
        // The batch comes first, so that the culprits' indices are its own.
        let built = sift(vec![batch], |fixes, _| match known.take() {
            None => self.objection(&[fixes, safe].concat()),
            known => Ok(known),
        })?;
        self.ledger.drop_all(built.dropped);
        Ok(built.kept)
    }

    /// Adds to `safe` the part of a batch that passes the tests beside it, once those run for every batch.
    fn test(&mut self, safe: Vec<Fix>, batch: Vec<Fix>) -> Result<Vec<Fix>, Error> {
        let Some(suite) = &mut self.suite else { return Ok([safe, batch].concat()) };
        let tested = sift(vec![batch], |fixes, _| {
            Ok(suite.judge(self.lab, &self.stage.with_fixes(&[&safe, fixes].concat())?)?.map(Objection::from))
        })?;
        self.ledger.drop_all(tested.dropped);
        Ok([safe, tested.kept].concat())
    }

    /// Puts `rival` in the place of a kept fix, if it is as safe and measures better.
    fn challenge(&mut self, kept: &mut [Fix], index: usize, rival: Fix) -> Result<(), Error> {
        let mut others = kept.to_vec();
        let holder = others.remove(index);
        let mut claims = Claims::default();
        let fits = others.iter().chain([&rival]).all(|fix| claims.admit(&fix.candidate().edits));
        if !fits || !self.ledger.is_open(&rival) || !self.judge.can_compare() {
            return Ok(());
        }
        let witnessed = self.witness(vec![rival.clone()])?;
        let built = self.build(&others, witnessed, None)?;
        let changed = self.test(others, built)?;
        if changed.len() == kept.len() {
            let wins =
                self.judge.prefers(self.lab, &self.stage.with_fixes(kept)?, &self.stage.with_fixes(&changed)?)?;
            let (winner, loser) = if wins { (rival, holder) } else { (holder, rival) };
            self.ledger.record(loser, Verdict::Dropped(Reason::lasting("another fix for it does at least as well")));
            kept[index] = winner;
        }
        Ok(())
    }

    fn prover(&self) -> Prover<'_> {
        Prover { lab: self.lab, configurations: self.configurations, stage: self.stage }
    }
}
