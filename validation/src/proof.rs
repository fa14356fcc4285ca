//! The compiler's part: witnesses must hold, and rewrites must build with no new warning.

use std::collections::BTreeSet;

use alloctune_analysis::{Condition, Library, PackageId, TargetKind};
use alloctune_rewrites::{Claims, Rendering, crate_name};
use cargo_metadata::CompilerMessage;

use crate::cargo::Build;
use crate::configurations::{Configuration, Configurations};
use crate::sift::{Objection, Reason, Sifted, sift};
use crate::stage::objection_to;
use crate::{Error, Fix, Lab, Stage, blame, counted};

/// Checks fixes of one stage in every configuration.
pub(crate) struct Prover<'a> {
    pub(crate) lab: &'a Lab<'a>,
    pub(crate) configurations: &'a Configurations,
    pub(crate) stage: &'a Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Witnesses,
    Rewrites,
}

impl Prover<'_> {
    /// Keeps the fixes whose code was compiled at all, and whose witnesses hold.
    pub(crate) fn witness(&self, batch: Vec<Fix>) -> Result<Sifted<Fix>, Error> {
        let mut dropped = Vec::new();
        let (mut kept, mut witnessed) = (Vec::new(), Vec::new());
        for fix in batch {
            let mut conditions = fix.candidate().conditions.iter();
            if let Some(Condition { package, target, cfg }) =
                conditions.find(|it| !self.configurations.compile(self.lab, it))
            {
                let name = &self.stage.workspace.packages[package.0].targets[*target].name;
                let under = if cfg == "all()" { String::new() } else { format!(" under `cfg({cfg})`") };
                let reason = Reason::lasting(format!("its code in `{name}`{under} is compiled in no configuration"));
                dropped.push((fix, reason));
            } else if !Claims::default().admit(&fix.candidate().witness) {
                dropped.push((fix, Reason::lasting("the edits of its proof overlap each other")));
            } else if fix.candidate().witness.is_empty() {
                kept.push(fix);
            } else {
                witnessed.push(fix);
            }
        }
        // Witnesses that overlap take turns.
        while !witnessed.is_empty() {
            let mut claims = Claims::default();
            let (now, later): (Vec<_>, Vec<_>) =
                witnessed.iter().partition(|fix| claims.admit(&fix.candidate().witness));
            let now = now.into_iter().cloned().collect();
            let sifted = sift(vec![now], |fixes, _| Ok(self.trial(Subject::Witnesses, fixes)?.err()))?;
            kept.extend(sifted.kept);
            dropped.extend(sifted.dropped);
            witnessed = later.into_iter().cloned().collect();
        }
        Ok(Sifted { kept, dropped })
    }

    /// The files with these rewrites together, unless the compiler has something against them.
    pub(crate) fn build(&self, fixes: &[Fix]) -> Result<Result<Rendering, Objection>, Error> {
        self.trial(Subject::Rewrites, fixes)
    }

    fn trial(&self, subject: Subject, fixes: &[Fix]) -> Result<Result<Rendering, Objection>, Error> {
        let (rewriter, candidates) = (self.stage.rewriter(), Fix::candidates(fixes));
        let (verb, rendered) = match subject {
            Subject::Witnesses => ("proving", rewriter.witnesses(&candidates)),
            Subject::Rewrites => ("checking", rewriter.fixes(&candidates)),
        };
        let rendering = match rendered {
            Ok(rendering) => rendering,
            Err(error) => return objection_to(error).map(Err),
        };
        self.lab.scratch.show(&self.stage.with(&rendering))?;
        let edited: BTreeSet<PackageId> = fixes.iter().flat_map(Fix::packages).collect();
        for (index, configuration) in self.configurations.all.iter().enumerate() {
            if index > 0 && !configuration.packages.iter().any(|package| edited.contains(package)) {
                continue;
            }
            self.lab.observer.step(&format!(
                "{verb} {}{}",
                counted(fixes.len(), "fix", "fixes"),
                configuration.suffix()
            ));
            let mut command = configuration.check(self.lab);
            if subject == Subject::Witnesses {
                self.lab.scratch.cap_lints(&mut command);
            }
            let trial = Trial { prover: self, subject, fixes, rendering: &rendering, configuration };
            if let Some(objection) = trial.judge(&Build::run(&mut command)?) {
                return Ok(Err(objection));
            }
        }
        Ok(Ok(rendering))
    }
}

struct Trial<'a> {
    prover: &'a Prover<'a>,
    subject: Subject,
    fixes: &'a [Fix],
    rendering: &'a Rendering,
    configuration: &'a Configuration,
}

impl Trial<'_> {
    fn judge(&self, build: &Build) -> Option<Objection> {
        let (lab, before) = (self.prover.lab, self.configuration);
        let lost = before.lost_in(lab, build);
        let (verdict, mut complaints, concerned) = if lost.is_empty() {
            let concerned = before.units.iter().map(|unit| (unit.package, unit.target)).collect();
            ("it draws a new warning", blame::new_warnings(&before.baseline, build), concerned)
        } else if self.subject == Subject::Witnesses {
            ("its proof fails", blame::new_errors(&before.baseline, build), lost.clone())
        } else {
            ("it does not build", blame::new_errors(&before.baseline, build), lost.clone())
        };
        complaints.retain(|it| lab.locate(&it.target).is_some_and(|target| concerned.contains(&target)));
        let reason = |complaint: &CompilerMessage| {
            Reason::lasting(format!("{verdict}{}: {}", before.suffix(), blame::headline(lab, &complaint.message)))
        };
        let Some(first) = complaints.first() else { return (!lost.is_empty()).then(|| self.cargo_refused(build)) };
        let culprits = complaints.iter().filter_map(|complaint| {
            let culprit = blame::culprit(lab, self.rendering, &complaint.message);
            Some((culprit.or_else(|| self.only_fix_seen_by(lab.locate(&complaint.target)?))?, reason(complaint)))
        });
        let (sources, errors) = (&self.prover.stage.analysis.sources, complaints.iter().filter(|_| !lost.is_empty()));
        let places = errors.filter_map(|error| blame::place(lab, sources, self.rendering, &error.message)).collect();
        Some(Objection { reason: reason(first), culprits: culprits.collect(), places })
    }

    /// The fix to blame if no other one edits this target or a library.
    fn only_fix_seen_by(&self, target: (PackageId, usize)) -> Option<usize> {
        let packages = &self.prover.stage.workspace.packages;
        let reaches = |it: &Condition| {
            let kind = packages[it.package.0].targets[it.target].kind;
            (it.package, it.target) == target
                || matches!(kind, TargetKind::Lib | TargetKind::ProcMacro | TargetKind::BuildScript)
        };
        let mut seen =
            (0..self.fixes.len()).filter(|&index| self.fixes[index].candidate().conditions.iter().any(reaches));
        seen.next().filter(|_| seen.next().is_none())
    }

    /// The build failed outside the members' code, most likely over a dependency that a fix adds.
    fn cargo_refused(&self, build: &Build) -> Objection {
        let said = build.log.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or("cargo failed");
        let mut culprits = Vec::new();
        let required = self.fixes.iter().flat_map(|fix| &fix.candidate().requirements);
        for library in required.map(|it| it.library).filter(|&it| it != Library::Runtime).collect::<BTreeSet<_>>() {
            let name = crate_name(library);
            if self.subject == Subject::Rewrites && said.contains(name) {
                let needs = |fix: &Fix| fix.candidate().requirements.iter().any(|it| it.library == library);
                let reason = Reason::passing(format!("`{name}` is not to be had: {said}"));
                culprits
                    .extend((0..self.fixes.len()).filter(|&it| needs(&self.fixes[it])).map(|it| (it, reason.clone())));
            }
        }
        Objection { culprits, ..Reason::passing(format!("it does not build: {said}")).into() }
    }
}
