//! Counts how often the code of each finding runs, by wrapping its sites in the scratch copy.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use alloctune_analysis::{Edit, PackageId};
use alloctune_rewrites::{Claims, ScratchCrate};

use crate::cargo::Build;
use crate::sift::{Objection, Reason, sift};
use crate::stage::objection_to;
use crate::{Error, Fix, Lab, Stage, blame};

const CRATE: ScratchCrate<'_> = ScratchCrate { name: "alloctune_probe", source: include_str!("../injected/probe.rs") };

/// Probes that are in the scratch copy and build.
pub(crate) struct Probes {
    /// For each fix, whether all of its sites have one.
    complete: Vec<bool>,
    counters: PathBuf,
}

#[derive(Clone)]
struct Probe {
    fix: usize,
    edit: [Edit; 1],
}

impl Probes {
    /// Wraps the sites of the fixes' findings, except where a call cannot stand.
    ///
    /// `build` builds the copy, with lints capped, and returns the build if it fell short.
    pub(crate) fn place(
        lab: &Lab<'_>,
        stage: &Stage,
        fixes: &[Fix],
        mut build: impl FnMut() -> Result<Option<Build>, Error>,
    ) -> Result<Probes, Error> {
        let mut wanted = Vec::new();
        for (fix, sites) in fixes.iter().map(|fix| &fix.finding().sites).enumerate() {
            let writable = sites.iter().filter(|it| stage.is_writable(it.file));
            wanted.extend(writable.map(|&span| {
                let before = format!("{}::hit({fix}, ", CRATE.name);
                Probe { fix, edit: [Edit::Wrap { span, before, after: ")".into() }] }
            }));
        }
        let mut claims = Claims::default();
        let admitted = wanted.iter().filter(|probe| claims.admit(&probe.edit)).cloned().collect();
        let render = |probes: &[Probe]| {
            let groups: Vec<&[Edit]> = probes.iter().map(|probe| &probe.edit[..]).collect();
            let packages: Vec<PackageId> = probes.iter().flat_map(|probe| fixes[probe.fix].packages()).collect();
            stage.rewriter().instrument(&[], &groups, &packages, CRATE)
        };
        let mut last_passed = false;
        let sifted = sift(vec![admitted], |probes, _| {
            last_passed = false;
            let rendering = match render(probes) {
                Ok(rendering) => rendering,
                Err(error) => return objection_to(error).map(Some),
            };
            lab.scratch.show(&stage.with(&rendering))?;
            let Some(failed) = build()? else {
                last_passed = true;
                return Ok(None);
            };
            let reason = Reason::passing("a probe does not build");
            let mut culprits: Vec<_> =
                failed.errors().filter_map(|it| blame::culprit(lab, &rendering, &it.message)).collect();
            if failed.errors().next().is_none() {
                culprits.extend(0..probes.len());
            }
            Ok(Some(Objection::to(culprits, reason)))
        })?;
        if !last_passed {
            let draft = if sifted.kept.is_empty() { stage.draft.clone() } else { stage.with(&render(&sifted.kept)?) };
            lab.scratch.show(&draft)?;
            build()?;
        }

        let mut missing: Vec<usize> = fixes.iter().map(|fix| fix.finding().sites.len().max(1)).collect();
        for probe in &sifted.kept {
            missing[probe.fix] -= 1;
        }
        let counters = lab.scratch.temporary("probe-counters");
        fs::write(&counters, vec![0; fixes.len() * size_of::<u64>()]).map_err(Error::file("write", &counters))?;
        Ok(Probes { complete: missing.into_iter().map(|count| count == 0).collect(), counters })
    }

    /// Makes a program, and those that it starts, add to the counts.
    pub(crate) fn arm(&self, command: &mut Command) {
        command.env("ALLOCTUNE_PROBES", &self.counters);
    }

    /// How often each fix's code ran. It is unknown where no probe fired and one is missing.
    pub(crate) fn counts(&self) -> Result<Vec<Option<u64>>, Error> {
        let bytes = fs::read(&self.counters).map_err(Error::file("read", &self.counters))?;
        let counts = bytes.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes));
        Ok(counts.zip(&self.complete).map(|(count, &complete)| (count > 0 || complete).then_some(count)).collect())
    }
}
