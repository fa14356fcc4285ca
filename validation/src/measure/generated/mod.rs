//! Judges fixes by generated benchmarks, when no workload is named.

mod export;
mod models;
mod program;
mod race;
mod survey;
mod workshop;

pub use self::export::{CriterionPackage, Estimate};
use self::program::Program;
pub use self::race::Measurement;
use self::race::race;
use self::survey::Survey;
use self::workshop::Workshop;
use crate::sift::{Reason, Sifted};
use crate::{Conclusion, Draft, Error, Fix, Judge, Lab, Stage, counted};

/// Up to this many fixes each get a build of their own. Beyond it, fixes whose benchmarks keep apart share one.
const SEPARATE_BUILDS: usize = 12;

/// Keeps each fix that benchmarks of its own show to pay.
#[derive(Debug, Default)]
pub struct BenchmarkJudge {
    /// Every fix that was judged, in order.
    pub trials: Vec<Trial>,
    package: Option<CriterionPackage>,
}

/// What the benchmarks made of one fix.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The fix.
    pub fix: Fix,
    /// One for each of its benchmarks.
    pub measurements: Vec<Measurement>,
    /// Why it does not pay, if it does not.
    pub objection: Option<Reason>,
}

/// One benchmark, built without and with a fix.
#[derive(Clone, Debug)]
struct Pairing {
    subject: String,
    /// One bit for each case that both sides run.
    cases: u64,
    sides: [Program; 2],
}

impl BenchmarkJudge {
    /// A judge that keeps no fix, so that each candidate meets the user's own code, and that fills `package`.
    pub fn exporting(package: CriterionPackage) -> BenchmarkJudge {
        BenchmarkJudge { trials: Vec::new(), package: Some(package) }
    }

    /// The package that an exporting judge has filled.
    pub fn package(&self) -> Option<&CriterionPackage> {
        self.package.as_ref()
    }

    /// Judges a fix by those of its benchmarks that run alike on both sides. Returns whether there were any.
    fn judge(&mut self, lab: &Lab<'_>, fix: &Fix, pairings: &[Pairing]) -> Result<bool, Error> {
        lab.observer.step(&format!("measuring: {}", fix.candidate().summary));
        let Some(mut result) = race(lab, pairings)? else { return Ok(false) };
        if let Some(package) = &mut self.package {
            for (pairing, measurement) in result.pairings.iter().zip(&mut result.measurements) {
                measurement.name = package.add(lab, fix, pairing)?;
            }
        }
        self.trials.push(Trial { fix: fix.clone(), measurements: result.measurements, objection: result.objection });
        Ok(true)
    }

    /// Judges what the real code can, and returns the fixes that are left to models.
    fn judge_real_code(&mut self, workshop: &Workshop<'_>, batch: Vec<Fix>) -> Result<Vec<Fix>, Error> {
        let survey = Survey::take(workshop, &batch)?;
        let (reached, mut left): (Vec<usize>, Vec<usize>) = (0..batch.len()).partition(|&fix| survey.reaches(fix));
        let before = survey.build(workshop, &[], &reached)?;
        for group in share_builds(&reached, |a, b| survey.interferes(a, b)) {
            let fixes: Vec<Fix> = group.iter().map(|&fix| batch[fix].clone()).collect();
            let after = survey.build(workshop, &fixes, &group)?;
            for fix in group {
                if !self.judge(workshop.lab, &batch[fix], &survey.pairings(fix, &before, &after))? {
                    left.push(fix);
                }
            }
        }
        Ok(left.into_iter().map(|fix| batch[fix].clone()).collect())
    }
}

impl Judge for BenchmarkJudge {
    fn mode(&self) -> String {
        "generated benchmarks".to_owned()
    }

    fn select(&mut self, lab: &Lab<'_>, stage: &Stage, batch: Vec<Fix>) -> Result<Sifted<Fix>, Error> {
        let (workshop, earlier) = (Workshop::new(lab, stage), self.trials.len());
        let unreached = self.judge_real_code(&workshop, batch)?;
        for (fix, model) in unreached.iter().zip(models::build(&workshop, &unreached)?) {
            if !self.judge(lab, fix, model.as_slice())? {
                let reason = Reason::lasting("no benchmark reaches or models it; name a --workload");
                self.trials.push(Trial { fix: fix.clone(), measurements: Vec::new(), objection: Some(reason) });
            }
        }
        let mut sifted = Sifted { kept: Vec::new(), dropped: Vec::new() };
        for Trial { fix, objection, .. } in self.trials[earlier..].iter().cloned() {
            match self.package.as_ref().map(|_| Reason::passing("it was only measured")).or(objection) {
                Some(reason) => sifted.dropped.push((fix, reason)),
                None => sifted.kept.push(fix),
            }
        }
        Ok(sifted)
    }

    fn conclude(&mut self, _: &Lab<'_>, _: &Draft) -> Result<Conclusion, Error> {
        let passed = self.trials.iter().filter(|trial| trial.objection.is_none());
        let lines = passed.flat_map(|trial| {
            trial
                .measurements
                .iter()
                .map(|it| format!("  {}, on {}: {}", trial.fix.candidate().summary, it.subject, it.brief()))
        });
        let heading = format!(
            "Generated benchmarks judged {}. Name a --workload to measure the whole program.",
            counted(self.trials.len(), "fix", "fixes")
        );
        Ok(Conclusion { summary: [heading].into_iter().chain(lines).collect(), veto: None })
    }
}

fn share_builds(fixes: &[usize], interferes: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for &fix in fixes {
        let fits =
            |group: &&mut Vec<usize>| group.iter().all(|&other| !interferes(fix, other) && !interferes(other, fix));
        match groups.iter_mut().find(fits).filter(|_| fixes.len() > SEPARATE_BUILDS) {
            Some(group) => group.push(fix),
            None => groups.push(vec![fix]),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_many_fixes_share_builds_and_never_with_one_that_their_benchmarks_reach() {
        let interferes = |a: usize, b: usize| b == a + 1;
        assert_eq!(share_builds(&[0, 2, 4], interferes), [[0], [2], [4]]);
        let many: Vec<usize> = (0..14).collect();
        assert_eq!(share_builds(&many, interferes), [[0, 2, 4, 6, 8, 10, 12], [1, 3, 5, 7, 9, 11, 13]]);
    }
}
