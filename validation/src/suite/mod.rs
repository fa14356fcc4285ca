//! The user's tests: those that passed before the fixes must pass after, unless they also fail without them.

mod excerpt;
mod harness;

use std::collections::BTreeSet;
use std::process::Command;

use alloctune_analysis::{PackageId, TargetKind};

pub(crate) use self::excerpt::Excerpt;
use self::harness::{Run, TestTarget, WHOLE_TARGET};
use crate::cargo::Build;
use crate::configurations::Configuration;
use crate::lab::Unit;
use crate::probes::Probes;
use crate::process::Ending;
use crate::sift::Reason;
use crate::{Draft, Error, Fix, Lab, Stage, blame};

/// A test that fails once with the fixes, and then passes this often, failed by chance.
const RETRIES: usize = 4;
/// How often a failed test has to pass without the fixes before they take the blame.
const CONTROL_RUNS: usize = 4;
/// The same, for a test that fails only now and then: the fixes may have brought a race, or it may be an old one.
const CONTROL_RUNS_FOR_RARE_FAILURES: usize = 40;

/// The tests of the affected packages, and how they fared before any fix.
pub(crate) struct Suite {
    packages: Vec<PackageId>,
    original: Draft,
    built: BTreeSet<Unit>,
    baselines: Vec<Baseline>,
}

struct Baseline {
    target: TestTarget,
    run: Run,
    /// Tests that have failed with fixes and proved steady without them.
    steady: BTreeSet<String>,
}

impl Suite {
    /// Runs the tests on the user's code, and counts how often they run the code of each fix of the first stage.
    pub(crate) fn baseline(
        lab: &Lab<'_>,
        primary: &Configuration,
        first: &Stage,
        fixes: &[Fix],
    ) -> Result<(Suite, Vec<Option<u64>>), Error> {
        let (packages, original) = (primary.packages.clone(), first.draft.clone());
        let mut suite = Suite { packages, original, built: BTreeSet::new(), baselines: Vec::new() };
        lab.observer.step("testing the code as it is");
        let (build, probes) = suite.build_with_probes(lab, primary, first, fixes)?;
        suite.built = lab.units(&build);
        for target in TestTarget::of(lab, &suite.packages, &suite.built, build.success) {
            let run = Run::of(&mut probed(lab, &probes, target.command(lab)), lab.timeout)?;
            suite.baselines.push(Baseline { target, run, steady: BTreeSet::new() });
        }
        let counts = probes.counts()?;
        suite.settle_failures(lab)?;
        Ok((suite, counts))
    }

    /// A test that reads the source, or needs the whole stack, may have failed only for the probes.
    fn settle_failures(&mut self, lab: &Lab<'_>) -> Result<(), Error> {
        for Baseline { target, run, .. } in self.baselines.iter_mut().filter(|it| !it.run.ending.success()) {
            if matches!(run.ending, Ending::Exited(_)) {
                lab.scratch.show(&self.original)?;
                *run = Run::of(&mut target.command(lab), lab.timeout)?;
            }
            if !run.ending.success() {
                let (flag, ending) = (&target.flag, run.ending);
                lab.observer
                    .note(&format!("`cargo test {flag}` {ending} before any fix; only its passing tests count"));
            }
        }
        self.baselines.retain(|baseline| !baseline.run.passed.is_empty());
        Ok(())
    }

    /// Whether any test passed before the fixes.
    pub(crate) fn has_tests(&self) -> bool {
        self.baselines.iter().any(|baseline| baseline.run.passed.keys().any(|name| name != WHOLE_TARGET))
    }

    /// How often the tests run the code of fixes of a later stage.
    pub(crate) fn coverage(
        &self,
        lab: &Lab<'_>,
        primary: &Configuration,
        stage: &Stage,
        fixes: &[Fix],
    ) -> Result<Vec<Option<u64>>, Error> {
        lab.observer.step("finding out what the tests run");
        let (_, probes) = self.build_with_probes(lab, primary, stage, fixes)?;
        for baseline in &self.baselines {
            baseline.rerun(lab, probed(lab, &probes, baseline.target.command(lab)))?;
        }
        probes.counts()
    }

    fn build_with_probes(
        &self,
        lab: &Lab<'_>,
        primary: &Configuration,
        stage: &Stage,
        fixes: &[Fix],
    ) -> Result<(Build, Probes), Error> {
        let mut last = Build::default();
        let probes = Probes::place(lab, stage, fixes, || {
            let mut command = self.build_command(lab);
            lab.scratch.cap_lints(&mut command);
            last = Build::run(&mut command)?;
            // An error with no place in the source, such as the linker's, is no probe's doing.
            let errors = blame::new_errors(&primary.baseline, &last);
            let fell_short = last.artifacts.is_empty() || errors.iter().any(|error| !error.message.spans.is_empty());
            Ok(fell_short.then(|| last.clone()))
        })?;
        Ok((last, probes))
    }

    fn build_command(&self, lab: &Lab<'_>) -> Command {
        let mut command = lab.compile("build", &self.packages, &lab.project.features_for(&self.packages));
        let mut targets = self.packages.iter().flat_map(|id| &lab.project.workspace.packages[id.0].targets);
        let has_library = targets.any(|target| matches!(target.kind, TargetKind::Lib | TargetKind::ProcMacro));
        command.args(["--profile=test", "--keep-going", "--tests", "--bins"]).args(has_library.then_some("--lib"));
        command
    }

    /// What the tests have against a draft.
    pub(crate) fn judge(&mut self, lab: &Lab<'_>, draft: &Draft) -> Result<Option<Reason>, Error> {
        if let Some((reason, _)) = self.recheck(lab, draft)? {
            return Ok(Some(reason));
        }
        lab.observer.step("testing the fixes");
        let build = self.build(lab, draft)?;
        if !self.built.is_subset(&lab.units(&build)) {
            // The probed build had its lints capped, so it may have got further than the user's own would.
            let before = self.build(lab, &self.original)?;
            self.built = lab.units(&before);
            if !self.built.is_subset(&lab.units(&build)) {
                let errors = blame::new_errors(&before, &build);
                let cause = errors.first().map_or("cargo failed".into(), |it| blame::headline(lab, &it.message));
                return Ok(Some(Reason::lasting(format!("it does not build: {cause}"))));
            }
            self.build(lab, draft)?;
        }
        for index in 0..self.baselines.len() {
            if let Some(reason) = self.judge_target(lab, draft, index)? {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }

    /// Runs only the doc tests that fixes have broken before, which is far quicker than all of them.
    pub(crate) fn recheck(&self, lab: &Lab<'_>, draft: &Draft) -> Result<Option<(Reason, Vec<Excerpt>)>, Error> {
        let Some(baseline) = self.baselines.iter().find(|it| it.filters(&it.steady).is_some()) else { return Ok(None) };
        lab.observer.step("running the doc tests that failed before");
        lab.scratch.show(draft)?;
        let (lost, run) = baseline.losses(lab, &baseline.steady)?;
        Ok(baseline.reason(&lost, run.ending).map(|reason| (reason, run.errors)))
    }

    fn build(&self, lab: &Lab<'_>, draft: &Draft) -> Result<Build, Error> {
        lab.scratch.show(draft)?;
        Build::run(&mut self.build_command(lab))
    }

    fn judge_target(&mut self, lab: &Lab<'_>, draft: &Draft, index: usize) -> Result<Option<Reason>, Error> {
        let baseline = &self.baselines[index];
        let (mut suspects, Run { ending, .. }) = baseline.losses(lab, &BTreeSet::new())?;
        if suspects.is_disjoint(&baseline.steady) && !suspects.is_empty() {
            let retries = if matches!(ending, Ending::TimedOut(_)) { 1 } else { RETRIES };
            let later =
                (0..retries).map(|_| Ok(baseline.losses(lab, &suspects)?.0)).collect::<Result<Vec<_>, Error>>()?;
            suspects.retain(|name| later.iter().any(|lost| lost.contains(name)));
            if !suspects.is_empty() {
                let always_fails = later.iter().all(|lost| lost.is_superset(&suspects));
                let runs = if always_fails { CONTROL_RUNS } else { CONTROL_RUNS_FOR_RARE_FAILURES };
                self.excuse_flaky(lab, index, runs, &mut suspects)?;
                self.baselines[index].steady.extend(suspects.iter().cloned());
                if suspects.is_empty() {
                    self.build(lab, draft)?;
                }
            }
        }
        Ok(self.baselines[index].reason(&suspects, ending))
    }

    /// Stops expecting the tests that fail without any fix.
    fn excuse_flaky(
        &mut self,
        lab: &Lab<'_>,
        index: usize,
        runs: usize,
        suspects: &mut BTreeSet<String>,
    ) -> Result<(), Error> {
        lab.observer.step("seeing whether a failed test also fails without the fixes");
        self.build(lab, &self.original)?;
        let baseline = &mut self.baselines[index];
        for _ in 0..runs {
            for name in baseline.losses(lab, suspects)?.0 {
                if name != WHOLE_TARGET {
                    lab.observer.note(&format!("the test `{name}` is flaky, so it is ignored"));
                }
                suspects.remove(&name);
                baseline.run.passed.remove(&name);
            }
            if suspects.is_empty() {
                break;
            }
        }
        Ok(())
    }
}

impl Baseline {
    /// Runs the target as it is now in the copy. It may leave out tests other than the `suspects`, if there are any.
    fn losses(&self, lab: &Lab<'_>, suspects: &BTreeSet<String>) -> Result<(BTreeSet<String>, Run), Error> {
        let (mut command, filters) = (self.target.command(lab), self.filters(suspects));
        filters.iter().for_each(|filters| _ = command.arg("--").args(filters));
        let run = self.rerun(lab, command)?;
        let lost = self.run.lost_in(&run).filter(|name| filters.is_none() || suspects.contains(*name));
        Ok((lost.cloned().collect(), run))
    }

    /// Words that pick out these tests, if they are doc tests. Others share a process, so they may need each other.
    fn filters<'t>(&self, tests: &'t BTreeSet<String>) -> Option<Vec<&'t str>> {
        let words: Vec<&str> = tests.iter().filter_map(|name| name.split_whitespace().rfind(|it| *it != "-")).collect();
        (self.target.is_doc() && !words.is_empty() && !words.iter().any(|it| it.starts_with('-'))).then_some(words)
    }

    fn reason(&self, lost: &BTreeSet<String>, ending: Ending) -> Option<Reason> {
        lost.last().map(|name| match ending {
            Ending::Exited(_) if name != WHOLE_TARGET => Reason::lasting(format!("the test `{name}` fails")),
            _ => Reason::lasting(format!("`cargo test {}` {ending}", self.target.flag)),
        })
    }

    fn rerun(&self, lab: &Lab<'_>, mut command: Command) -> Result<Run, Error> {
        if matches!(self.run.ending, Ending::Exited(_)) {
            return Run::of(&mut command, lab.limit_after(self.run.elapsed));
        }
        // Leave out whichever test hung. Rustdoc splits its arguments at spaces, so doc tests cannot be named.
        if !self.target.is_doc() {
            command.args(["--", "--exact"]).args(self.run.passed.keys());
        }
        Run::of(&mut command, lab.timeout)
    }
}

fn probed(lab: &Lab<'_>, probes: &Probes, mut command: Command) -> Command {
    lab.scratch.cap_lints(&mut command);
    probes.arm(&mut command);
    command
}
