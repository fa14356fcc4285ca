//! What became of each fix, in this run and in the last one.

use std::collections::{BTreeMap, HashMap};

use alloctune_analysis::{Files, Sources};
use serde::{Deserialize, Serialize};

use crate::draft::hash_of;
use crate::sift::Reason;
use crate::{Draft, Error, Fix, Home, Project};

const REJECTIONS: &str = "rejections.json";

/// What became of a fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is in the result.
    Kept,
    /// It was tried, or its code is cold.
    Dropped(Reason),
    /// A flag would let it be tried.
    HeldBack(String),
}

/// One row of the final table.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The fix.
    pub fix: Fix,
    /// What became of it.
    pub verdict: Verdict,
    /// How often the workloads ran its code, where that is known.
    pub workload_runs: Option<u64>,
    /// How often the tests did.
    pub test_runs: Option<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Rejections {
    /// Stands for the code and the mode in which they were made.
    circumstances: u64,
    reasons: BTreeMap<u64, Reason>,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) entries: Vec<Entry>,
    /// By [`Fix::key`].
    refused: BTreeMap<u64, Option<Reason>>,
    /// By [`Fix::finding_key`].
    pub(crate) workload_runs: HashMap<u64, Option<u64>>,
}

impl Ledger {
    pub(crate) fn recall(&mut self, home: &Home, circumstances: u64) -> Result<(), Error> {
        let stored = home.load::<Rejections>(REJECTIONS)?.filter(|stored| stored.circumstances == circumstances);
        self.refused.extend(stored.unwrap_or_default().reasons.into_iter().map(|(key, reason)| (key, Some(reason))));
        Ok(())
    }

    pub(crate) fn store(&self, home: &Home, circumstances: u64) -> Result<(), Error> {
        let lasting =
            self.refused.iter().filter_map(|(&key, reason)| Some((key, reason.clone().filter(|it| it.lasting)?)));
        home.store(REJECTIONS, Rejections { circumstances, reasons: lasting.collect() })
    }

    pub(crate) fn is_open(&self, fix: &Fix) -> bool {
        !self.refused.contains_key(&fix.key())
    }

    pub(crate) fn record(&mut self, fix: Fix, verdict: Verdict) {
        match &verdict {
            Verdict::Kept => {}
            Verdict::Dropped(reason) => drop(self.refused.insert(fix.key(), Some(reason.clone()))),
            Verdict::HeldBack(_) => drop(self.refused.insert(fix.key(), None)),
        }
        // A finding comes up again when other fixes change the code around it, or the number in its id.
        let is_repeat = |earlier: &Entry| earlier.verdict == verdict && fix.recurs_from(&earlier.fix);
        if verdict != Verdict::Kept && self.entries.iter().any(is_repeat) {
            return;
        }
        let workload_runs = self.workload_runs.get(&fix.finding_key()).copied().flatten();
        self.entries.push(Entry { fix, verdict, workload_runs, test_runs: None });
    }

    /// Drops all of a finding's fixes, and lists only the first.
    pub(crate) fn drop_finding(&mut self, fixes: Vec<Fix>, reason: Reason) {
        self.refused.extend(fixes.iter().map(|fix| (fix.key(), Some(reason.clone()))));
        self.drop_all(fixes.into_iter().next().map(|first| (first, reason)));
    }

    pub(crate) fn drop_all(&mut self, dropped: impl IntoIterator<Item = (Fix, Reason)>) {
        for (fix, reason) in dropped {
            self.record(fix, Verdict::Dropped(reason));
        }
    }
}

/// Changes with any source file or manifest, with the mode and with the tool.
pub(crate) fn circumstances(project: &Project, draft: &Draft, sources: &Sources, mode: &str) -> u64 {
    let manifests = project.workspace.packages.iter().map(|package| package.manifest.clone());
    let paths = sources.files.iter().map(|file| file.path.clone()).chain(manifests);
    let paths = paths.chain([project.root().join("Cargo.toml")]);
    let files: BTreeMap<_, _> = paths.map(|path| (path.clone(), draft.read(&path).ok().map(hash_of))).collect();
    let (cargo, flags) = (&project.cargo, ["RUSTFLAGS", "RUSTUP_TOOLCHAIN"].map(std::env::var_os));
    hash_of((files, mode, project.features.flags(), &cargo.target, &cargo.config, flags, env!("CARGO_PKG_VERSION")))
}
