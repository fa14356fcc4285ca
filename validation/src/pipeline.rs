//! Drives `fix`: rounds until nothing changes, then the tests, then the list of changes.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::rc::Rc;
use std::time::{Duration, Instant};

use alloctune_analysis::{self as analysis, Analysis, Dependency, Files, Span, Workspace};
use alloctune_rewrites::{AddedDependency, Rendering};

use crate::cargo::{Cargo, output_of};
use crate::configurations::Configurations;
use crate::derives::Derives;
use crate::draft::{read_if_present, resolved};
use crate::ledger::{Ledger, circumstances};
use crate::policy::Policy;
use crate::round::{Outcome, Round};
use crate::shard::Territory;
use crate::sift::Reason;
use crate::suite::Suite;
use crate::{
    Change, Conclusion, Draft, Entry, Error, Fix, Home, Judge, Lab, Observer, Project, Rustfmt, Scratch, Shard, Stage,
    Verdict,
};

/// Far more rounds of fixes than any chain of rules needs. It ends the run if two rules undo each other.
const MOST_STAGES: usize = 32;
/// How often a run asks for fixes that leave out what did not compile. Errors in a library hide those in its users.
const MOST_NARROWINGS: usize = 6;
/// Tests that take longer than this are not run again only to learn what they cover.
const QUICK_TESTS: Duration = Duration::from_secs(10);

/// Finds the waste in some state of the workspace.
pub type Finder<'a> = dyn Fn(&Workspace, &dyn Files) -> Result<Analysis, analysis::Error> + 'a;

/// What the user asked of `fix`.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Whether a package that is ready for publishing may come to depend on the vendored runtime.
    pub vendor_runtime: bool,
    /// The part of the work to do.
    pub shard: Option<Shard>,
    /// How long a test target or workload may take before any fix.
    pub timeout: Duration,
    /// Whether to try again the fixes that the last run rejected.
    pub retry: bool,
}

/// The result of a run. Nothing of the user's has been written yet.
#[derive(Debug)]
pub struct Tuning {
    /// What became of each fix.
    pub entries: Vec<Entry>,
    /// How many fixes were not tried because the last run rejected them.
    pub recalled: usize,
    /// How many findings have no fix.
    pub blocked: usize,
    /// The dependencies that manifests gain.
    pub added: Vec<AddedDependency>,
    /// What the judge measured.
    pub summary: Vec<String>,
    /// The files as they should be.
    pub draft: Draft,
    /// The difference from the user's files.
    pub changes: Vec<Change>,
}

/// Everything that a run is given.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    /// The user's workspace.
    pub project: &'a Project,
    /// The folder to work in.
    pub home: &'a Home,
    /// The user's flags.
    pub plan: &'a Plan,
    /// The analysis.
    pub finder: &'a Finder<'a>,
    /// Where progress goes.
    pub observer: &'a dyn Observer,
}

/// A stage, and the fixes that led to it from the one before.
struct Step {
    stage: Rc<Stage>,
    fixes: Vec<Fix>,
    added: Vec<AddedDependency>,
}

struct Run<'a> {
    pipeline: Pipeline<'a>,
    judge: &'a mut dyn Judge,
    territory: Option<Territory>,
    steps: Vec<Step>,
    ledger: Ledger,
    configurations: Configurations,
    derives: Derives,
}

impl<'a> Pipeline<'a> {
    /// Finds the fixes that are safe and that the judge keeps.
    pub fn run(self, judge: &'a mut dyn Judge) -> Result<Tuning, Error> {
        let Pipeline { project, home, plan, observer, .. } = self;
        let derives = Derives::default();
        let first = self.analyze(Draft::default(), derives.inform(project.workspace.clone()))?;
        let mut ledger = Ledger::default();
        let mode = judge.mode();
        let at_start = circumstances(project, &first.draft, &first.analysis.sources, &mode);
        if !plan.retry {
            ledger.recall(home, at_start)?;
        }
        let recalled = Fix::all(&first).flatten().filter(|fix| !ledger.is_open(fix)).count();
        let territory = plan.shard.map(|shard| shard.territory(&Fix::all(&first).collect::<Vec<_>>()));
        let steps = vec![Step { stage: Rc::clone(&first), fixes: Vec::new(), added: Vec::new() }];
        let mut run =
            Run { pipeline: self, judge, territory, steps, ledger, configurations: Configurations::default(), derives };

        let (mut draft, mut summary) = (first.draft.clone(), Vec::new());
        let has_work = !run.open_findings().is_empty();
        // With nothing to try, code that does not build is still an error. A remembered run has already built it.
        if has_work || recalled == 0 {
            observer.step("copying the workspace");
            let lab = Lab { project, home, scratch: Scratch::create(project, home)?, observer, timeout: plan.timeout };
            if project.cargo.locked {
                let cargo = Cargo { locked: true, ..lab.scratch.cargo.clone() };
                output_of(cargo.command("update").arg("--workspace"), "Cargo.lock is not up to date")?;
            }
            if !has_work {
                Configurations::require_build(&lab, &draft)?;
            }
            (draft, summary) = run.tune(&lab)?;
            run.ledger.store(home, circumstances(project, &draft, &first.analysis.sources, &mode))?;
        }
        Ok(Tuning {
            recalled,
            blocked: run.stage().analysis.findings.iter().filter(|finding| finding.fixes.is_err()).count(),
            added: run.steps.iter().flat_map(|step| &step.added).cloned().collect(),
            summary,
            changes: draft.changes()?,
            draft,
            entries: run.ledger.entries,
        })
    }

    fn analyze(&self, draft: Draft, workspace: Workspace) -> Result<Rc<Stage>, Error> {
        self.observer.step("analyzing");
        let analysis = (self.finder)(&workspace, &draft)?;
        Ok(Rc::new(Stage { root: self.project.root().into(), draft, workspace, analysis }))
    }
}

impl Run<'_> {
    fn stage(&self) -> Rc<Stage> {
        Rc::clone(&self.steps.last().expect("the first step stays").stage)
    }

    /// Has new derives expanded, and analyzes the latest files again with what they write.
    fn read_derives(&mut self, lab: &Lab<'_>) -> Result<(), Error> {
        let stage = self.stage();
        if self.derives.learn(lab, &stage.analysis.derive_calls)? {
            self.analyze_again(stage.workspace.clone())?;
        }
        Ok(())
    }

    fn analyze_again(&mut self, workspace: Workspace) -> Result<(), Error> {
        let stage = self.pipeline.analyze(self.stage().draft.clone(), self.derives.inform(workspace))?;
        self.steps.last_mut().expect("the first step stays").stage = stage;
        Ok(())
    }

    /// For each finding of the latest stage, the fixes that are left to try.
    fn open_findings(&mut self) -> Vec<Vec<Fix>> {
        let stage = self.stage();
        let policy = Policy::new(self.pipeline.project, self.pipeline.plan, &stage);
        let mut findings: Vec<Vec<Fix>> = Fix::all(&stage).collect();
        for fixes in &mut findings {
            fixes.retain(|fix| {
                let ours = self.territory.as_ref().is_none_or(|territory| territory.holds(fix));
                ours && self.ledger.is_open(fix)
                    && policy.refusal(fix).map(|verdict| self.ledger.record(fix.clone(), verdict)).is_none()
            });
        }
        findings.retain(|fixes| !fixes.is_empty());
        findings
    }

    fn tune(&mut self, lab: &Lab<'_>) -> Result<(Draft, Vec<String>), Error> {
        let original = self.stage().draft.clone();
        self.rounds(lab, None)?;
        if self.steps.len() == 1 {
            return Ok((original, Vec::new()));
        }
        let (mut suite, coverage) = self.baseline(lab)?;
        let mut draft = self.formatted();
        let mut veto = suite.judge(lab, &draft)?;
        if veto.is_some() {
            // Go back to a stage that passes, and from there test every batch.
            self.steps.pop();
            while self.steps.len() > 1 && suite.judge(lab, &self.stage().draft)?.is_some() {
                self.steps.pop();
            }
            self.rounds(lab, Some(&mut suite))?;
            draft = self.formatted();
            veto = if self.steps.len() > 1 { suite.judge(lab, &draft)? } else { None };
        }
        let mut summary = Vec::new();
        if veto.is_none() && self.steps.len() > 1 {
            Conclusion { summary, veto } = self.judge.conclude(lab, &self.stage().draft)?;
        }
        let verdict = veto.map_or(Verdict::Kept, Verdict::Dropped);
        for fix in self.steps.iter().flat_map(|step| &step.fixes) {
            self.ledger.record(fix.clone(), verdict.clone());
        }
        for entry in &mut self.ledger.entries {
            entry.test_runs = coverage.get(&entry.fix.finding_key()).copied().flatten();
        }
        if verdict != Verdict::Kept {
            self.steps.truncate(1);
            return Ok((original, Vec::new()));
        }
        Ok((self.with_lock_file(lab, draft)?, summary))
    }

    fn rounds(&mut self, lab: &Lab<'_>, mut suite: Option<&mut Suite>) -> Result<(), Error> {
        let mut narrowings = 0;
        while self.steps.len() <= MOST_STAGES {
            self.read_derives(lab)?;
            let (stage, findings) = (self.stage(), self.open_findings());
            if findings.is_empty() {
                break;
            }
            let Run { ledger, configurations, derives, .. } = self;
            let (suite, may_narrow) = (suite.as_deref_mut(), narrowings < MOST_NARROWINGS);
            let round =
                Round { lab, stage: &stage, ledger, judge: self.judge, configurations, derives, suite, may_narrow };
            let fixes = match round.run(findings)? {
                Outcome::Kept(fixes) if fixes.is_empty() => continue,
                Outcome::Kept(fixes) => fixes,
                Outcome::Refused(places) => {
                    narrowings += 1;
                    self.narrow(places)?;
                    continue;
                }
            };
            let rendering = stage.rewriter().fixes(&Fix::candidates(&fixes))?;
            let draft = stage.with(&rendering);
            if self.steps.iter().any(|step| step.stage.draft.identity() == draft.identity()) {
                self.ledger.drop_all(fixes.into_iter().map(|fix| (fix, Reason::lasting("it undoes another fix"))));
                continue;
            }
            // The refused places have moved.
            let mut workspace = self.derives.inform(Workspace { refused: Vec::new(), ..stage.workspace.clone() });
            for AddedDependency { package, name } in &rendering.added {
                workspace.packages[package.0].dependencies.push(Dependency { crate_name: name.clone(), member: None });
            }
            self.steps.push(Step { stage: self.pipeline.analyze(draft, workspace)?, fixes, added: rendering.added });
        }
        Ok(())
    }

    /// Analyzes the latest files again, for fixes that leave the values at these places alone.
    fn narrow(&mut self, places: Vec<Span>) -> Result<(), Error> {
        let mut workspace = self.stage().workspace.clone();
        workspace.refused.extend(places);
        self.analyze_again(workspace)
    }

    /// Runs the tests on the user's code, and learns how often they run each finding's.
    fn baseline(&self, lab: &Lab<'_>) -> Result<(Suite, Coverage), Error> {
        let tried = self.steps.iter().flat_map(|step| &step.fixes).chain(self.ledger.entries.iter().map(|it| &it.fix));
        let mut unknown: BTreeSet<u64> = tried.map(Fix::finding_key).collect();
        let mut take =
            |stage| Fix::all(stage).flatten().filter(|it| unknown.remove(&it.finding_key())).collect::<Vec<_>>();
        let (primary, first) = (self.configurations.primary(), &self.steps[0].stage);
        let (start, fixes) = (Instant::now(), take(first));
        let (suite, counts) = Suite::baseline(lab, primary, first, &fixes)?;
        let is_quick = start.elapsed() < QUICK_TESTS;
        let mut coverage: Coverage = fixes.iter().map(Fix::finding_key).zip(counts).collect();
        for Step { stage, .. } in &self.steps[1..] {
            let fixes = take(stage);
            let counts = match suite.has_tests() {
                false => vec![Some(0); fixes.len()],
                true if is_quick && !fixes.is_empty() => suite.coverage(lab, primary, stage, &fixes)?,
                true => continue,
            };
            coverage.extend(fixes.iter().map(Fix::finding_key).zip(counts));
        }
        Ok((suite, coverage))
    }

    /// The latest files, formatted wherever the user's were.
    fn formatted(&self) -> Draft {
        let draft = &self.stage().draft;
        let mut rendering = Rendering::default();
        rendering.files.clone_from(draft.edited());
        rendering.keep_formatted(&self.steps[0].stage.analysis.sources, &Rustfmt);
        draft.with(rendering.files)
    }

    /// Adds the new dependencies to the lock file, if the user has one.
    fn with_lock_file(&self, lab: &Lab<'_>, draft: Draft) -> Result<Draft, Error> {
        let path = lab.project.root().join("Cargo.lock");
        if self.steps.iter().all(|step| step.added.is_empty()) || !resolved(&path).starts_with(lab.project.root()) {
            return Ok(draft);
        }
        let Ok(current) = draft.read(&path) else { return Ok(draft) };
        lab.scratch.show(&draft)?;
        // Trials have added and removed packages, and the user's file may have changed since it was copied.
        fs::write(lab.scratch.path(&path), current).map_err(Error::file("copy", &path))?;
        output_of(lab.scratch.cargo.command("update").arg("--workspace"), "cargo cannot update Cargo.lock")?;
        let text = read_if_present(&lab.scratch.path(&path)).map_err(Error::file("read", &path))?;
        Ok(draft.with(text.map(|text| (path, text))))
    }
}

/// How often the tests ran each finding's code, by [`Fix::finding_key`].
type Coverage = HashMap<u64, Option<u64>>;
