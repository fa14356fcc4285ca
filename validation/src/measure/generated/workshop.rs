//! Builds the scratch copy with generated code in it, weeding out what does not compile.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;
use std::slice;

use alloctune_analysis::{Edit, Files, PackageId};
use alloctune_benchmarks::{Harness, Injection, Piece};
use alloctune_rewrites::{RUNTIME_FOLDER, Rendering, ScratchCrate, is_vendored_runtime};
use cargo_metadata::Artifact;
use cargo_metadata::diagnostic::Diagnostic;

use crate::cargo::Build;
use crate::{Draft, Error, Fix, Lab, Stage, blame};

/// Each build uncovers the errors of one more compiler phase, or of one more crate.
const MOST_BUILDS: usize = 12;

pub(super) struct Workshop<'a> {
    pub(super) lab: &'a Lab<'a>,
    pub(super) stage: &'a Stage,
    /// False once the program turns out to have an allocator of its own.
    counts: Cell<bool>,
}

/// What to build.
pub(super) struct Order<'a> {
    pub(super) fixes: &'a [Fix],
    pub(super) injection: &'a Injection,
    pub(super) pieces: BTreeSet<Piece>,
    /// Whether an `impl Sample` may lose a line and stay. It may not once its values have to match another build's.
    pub(super) may_thin_out: bool,
    pub(super) commands: &'a dyn Fn() -> Vec<Command>,
}

pub(super) struct Built {
    pub(super) draft: Rc<Draft>,
    /// The pieces that compiled.
    pub(super) pieces: BTreeSet<Piece>,
    /// What was made of the members' targets.
    pub(super) artifacts: Vec<Artifact>,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(lab: &'a Lab<'a>, stage: &'a Stage) -> Self {
        Workshop { lab, stage, counts: Cell::new(true) }
    }

    /// A quick build of the tests of the packages that `fixes` touch.
    pub(super) fn test_build(&self, fixes: &[Fix]) -> Command {
        let packages = Vec::from_iter(fixes.iter().flat_map(Fix::packages).collect::<BTreeSet<PackageId>>());
        let mut command = self.lab.compile("build", &packages, &self.lab.project.features_for(&packages));
        command.args(["--profile=test", "--keep-going", "--tests"]);
        command
    }

    pub(super) fn build(&self, order: Order<'_>) -> Result<Built, Error> {
        let Order { fixes, injection, mut pieces, may_thin_out, commands } = order;
        let run = |mut command: Command| {
            self.lab.scratch.cap_lints(&mut command);
            Build::run(&mut command)
        };
        let mut built = Built { draft: Rc::default(), pieces: BTreeSet::new(), artifacts: Vec::new() };
        for _ in 0..MOST_BUILDS {
            let edits: Vec<&(Piece, Edit)> = injection.edits(&pieces).collect();
            let rendering = match self.render(fixes, &edits) {
                Err(error) if !error.candidates().is_empty() => {
                    let at_fault = error.candidates().iter().filter_map(|group| group.checked_sub(fixes.len()));
                    let at_fault: Vec<Piece> = at_fault.map(|edit| injection.outer(edits[edit].0)).collect();
                    pieces.retain(|piece| !at_fault.contains(piece));
                    continue;
                }
                rendered => rendered?,
            };
            built.draft = Rc::new(self.stage.with(&rendering));
            self.lab.scratch.show(&built.draft)?;
            let builds: Vec<Build> = commands().into_iter().map(run).collect::<Result<_, _>>()?;
            let errors: Vec<&Diagnostic> = builds.iter().flat_map(Build::errors).map(|error| &error.message).collect();
            if errors.iter().any(|error| error.message.contains("#[global_allocator]")) && self.counts.replace(false) {
                continue;
            }
            let weeds = self.weeds(&rendering, fixes.len(), &edits, &errors);
            let weeds: Vec<Piece> =
                weeds.into_iter().map(|piece| if may_thin_out { piece } else { injection.outer(piece) }).collect();
            if weeds.is_empty() {
                let artifacts = builds.into_iter().flat_map(|build| build.artifacts);
                built.artifacts = artifacts.filter(|artifact| self.lab.unit(artifact).is_some()).collect();
                built.pieces = pieces;
                break;
            }
            pieces.retain(|piece| !weeds.contains(piece));
        }
        Ok(built)
    }

    /// The pieces that errors point at, or failing that, all those in a file that has one.
    fn weeds(
        &self,
        rendering: &Rendering,
        fixes: usize,
        edits: &[&(Piece, Edit)],
        errors: &[&Diagnostic],
    ) -> Vec<Piece> {
        let blamed = errors.iter().filter_map(|error| blame::culprit(self.lab, rendering, error)?.checked_sub(fixes));
        let mut weeds: Vec<Piece> = blamed.map(|edit| edits[edit].0).collect();
        if weeds.is_empty() {
            let spans = errors.iter().flat_map(|error| &error.spans).filter(|span| span.is_primary);
            let files: Vec<_> = spans.map(|span| self.lab.scratch.original(Path::new(&span.file_name))).collect();
            let sources = &self.stage.analysis.sources;
            weeds.extend(
                edits.iter().filter(|(_, edit)| files.contains(&sources[edit.span().file].path)).map(|it| it.0),
            );
        }
        weeds
    }

    fn render(&self, fixes: &[Fix], edits: &[&(Piece, Edit)]) -> Result<Rendering, alloctune_rewrites::Error> {
        let groups: Vec<&[Edit]> = edits.iter().map(|(_, edit)| slice::from_ref(edit)).collect();
        let placeholder = ScratchCrate { name: Harness::NAME, source: "" };
        let mut rendering = self.stage.rewriter().instrument(&Fix::candidates(fixes), &groups, &[], placeholder)?;
        let draft = self.stage.with(&rendering);
        let sources = &self.stage.analysis.sources.files;
        let texts: Vec<&String> = sources.iter().map(|it| rendering.files.get(&it.path).unwrap_or(&it.text)).collect();
        let has_runtime = is_vendored_runtime(&self.stage.root.join(RUNTIME_FOLDER).join("Cargo.toml"), &draft);
        let is_used = |pointer: &&str| has_runtime && texts.iter().any(|text| text.contains(pointer));
        let mut manifests = self.stage.workspace.packages.iter().filter_map(|it| draft.read(&it.manifest).ok());
        let harness = Harness {
            counts: self.counts.get(),
            pointers: Harness::POINTERS.into_iter().filter(is_used).collect(),
            smallvec: manifests.any(|manifest| manifest.contains("smallvec")),
        };
        rendering.files.extend(harness.files().map(|(path, text)| (self.stage.root.join(path), text)));
        Ok(rendering)
    }
}
