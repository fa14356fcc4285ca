//! One round's view of the workspace, and the fixes that it offers.

use std::path::Path;
use std::rc::Rc;

use alloctune_analysis::{Analysis, Candidate, Edit, FileId, Finding, Library, PackageId, Turn, Workspace};
use alloctune_rewrites::{self as rewrites, Rendering};

use crate::draft::{hash_of, resolved};
use crate::sift::{Objection, Reason};
use crate::{Draft, Error};

/// A draft and its analysis.
#[derive(Debug)]
pub struct Stage {
    /// The user's root.
    pub root: Box<Path>,
    /// The files.
    pub draft: Draft,
    /// The members, with the dependencies that fixes have added.
    pub workspace: Workspace,
    /// What was found in the files.
    pub analysis: Analysis,
}

impl Stage {
    /// Renders edits to this stage's files.
    pub fn rewriter(&self) -> rewrites::Project<'_> {
        let Stage { root, draft, workspace, analysis } = self;
        rewrites::Project { root, workspace, sources: &analysis.sources, files: draft }
    }

    /// Whether a file lies inside the workspace, so that the scratch copy has its own.
    pub(crate) fn is_writable(&self, file: FileId) -> bool {
        resolved(&self.analysis.sources[file].path).starts_with(&self.root)
    }

    /// The files with these fixes, which must have passed a build together.
    pub fn with_fixes(&self, fixes: &[Fix]) -> Result<Draft, Error> {
        Ok(self.with(&self.rewriter().fixes(&Fix::candidates(fixes))?))
    }

    /// The files with a rendering's.
    pub fn with(&self, rendering: &Rendering) -> Draft {
        self.draft.with(rendering.files.clone())
    }
}

/// Turns a failure to render into an objection, where some candidates are to blame.
pub(crate) fn objection_to(error: rewrites::Error) -> Result<Objection, Error> {
    let reason = Reason::passing(error.to_string());
    match error {
        rewrites::Error::Conflict { .. } => Ok(reason.into()),
        _ if error.candidates().is_empty() => Err(error.into()),
        _ => Ok(Objection::to(error.candidates().iter().copied(), reason)),
    }
}

/// One candidate of one finding.
#[derive(Clone, Debug)]
pub struct Fix {
    /// Where it was found.
    pub stage: Rc<Stage>,
    finding: usize,
    candidate: usize,
}

impl Fix {
    /// The fixes of each finding that has any, the likeliest best first.
    pub fn all(stage: &Rc<Stage>) -> impl Iterator<Item = Vec<Fix>> {
        stage.analysis.findings.iter().enumerate().filter_map(|(finding, found)| {
            let candidates = 0..found.fixes.as_ref().ok()?.len();
            Some(candidates.map(|candidate| Fix { stage: Rc::clone(stage), finding, candidate }).collect())
        })
    }

    /// What is wrong.
    pub fn finding(&self) -> &Finding {
        &self.stage.analysis.findings[self.finding]
    }

    /// What to do about it.
    pub fn candidate(&self) -> &Candidate {
        &self.finding().fixes.as_ref().expect("a fix is made only from a candidate")[self.candidate]
    }

    /// The candidates, as the rewriter takes them.
    pub fn candidates(fixes: &[Fix]) -> Vec<&Candidate> {
        fixes.iter().map(Fix::candidate).collect()
    }

    /// Whether both are for one finding of one stage.
    pub(crate) fn is_alternative_to(&self, other: &Fix) -> bool {
        Rc::ptr_eq(&self.stage, &other.stage) && self.finding == other.finding
    }

    /// Whether another stage had this finding, or a namesake in the same item.
    pub(crate) fn recurs_from(&self, other: &Fix) -> bool {
        let [own, others] = [self, other].map(|fix| {
            let id = &*fix.finding().id;
            id.rsplit_once('#').filter(|(_, number)| number.parse::<usize>().is_ok()).map_or(id, |(name, _)| name)
        });
        own == others && !Rc::ptr_eq(&self.stage, &other.stage)
    }

    /// The crate from the registry that it needs.
    pub(crate) fn library(&self) -> Option<Library> {
        self.candidate().requirements.iter().map(|it| it.library).find(|&library| library != Library::Runtime)
    }

    /// Whether it is a guess or costs a dependency, so that fewer allocations alone do not earn it.
    pub(crate) fn must_save_time(&self) -> bool {
        self.finding().is_speculative || self.library().is_some()
    }

    pub(crate) fn adds_up(&self) -> bool {
        self.finding().rule.adds_up()
    }

    pub(crate) fn comes_late(&self) -> bool {
        self.finding().rule.turn() == Turn::Late
    }

    /// The packages whose code or manifest it changes.
    pub(crate) fn packages(&self) -> impl Iterator<Item = PackageId> {
        let Candidate { conditions, requirements, .. } = self.candidate();
        let others = conditions.iter().map(|it| it.package).chain(requirements.iter().map(|it| it.package));
        others.chain([self.finding().package])
    }

    /// The source files that it or its witness edits.
    pub(crate) fn files(&self) -> impl Iterator<Item = FileId> {
        let Candidate { edits, witness, imports, orphans, .. } = self.candidate();
        let spans = edits.iter().chain(witness).map(Edit::span).chain(imports.iter().map(|it| it.module));
        spans.chain(orphans.iter().map(|it| it.leaf)).map(|span| span.file)
    }

    /// Names the finding in any round or run. The text counts, because an id may pass to a neighbour of a fixed site.
    pub(crate) fn finding_key(&self) -> u64 {
        hash_of((&self.finding().id, words(self.stage.analysis.sources.text(self.finding().span))))
    }

    /// Names the fix in any round or run.
    pub(crate) fn key(&self) -> u64 {
        let texts = self.candidate().edits.iter().map(|edit| match edit {
            Edit::Replace { text, .. } => words(text),
            Edit::Wrap { before, after, .. } => words(before) + &words(after),
        });
        hash_of((self.finding_key(), &self.candidate().summary, texts.collect::<Vec<_>>()))
    }
}

/// What formatting cannot change.
fn words(code: &str) -> String {
    code.chars().filter(|c| c.is_alphanumeric()).collect()
}
