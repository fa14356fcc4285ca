//! Learns what the derives of other crates write, so that the analysis can read it, and sees that fixes leave it alone.

mod provider;
mod rig;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use alloctune_analysis::{DeriveCall, Expansions, Workspace, derive_calls};
use cargo_metadata::Metadata;

use self::provider::{Provider, dependency_graph};
use crate::sift::Reason;
use crate::{Draft, Error, Lab, Stage};

/// The derives of one run. One that cannot be found, built or run stays unknown, and blocks fixes as it does in `check`.
#[derive(Default)]
pub(crate) struct Derives {
    graph: OnceCell<Option<Metadata>>,
    asked: RefCell<BTreeSet<DeriveCall>>,
    answers: RefCell<Expansions>,
}

impl Derives {
    /// The workspace, with all expansions that are known so far.
    pub(crate) fn inform(&self, workspace: Workspace) -> Workspace {
        Workspace { expansions: Some(self.answers.borrow().clone()), ..workspace }
    }

    /// Expands the calls that are new. Returns whether that has told anything.
    pub(crate) fn learn(&self, lab: &Lab<'_>, calls: &[DeriveCall]) -> Result<bool, Error> {
        let is_new = |call: &&DeriveCall| self.asked.borrow_mut().insert((*call).clone());
        let calls: Vec<&DeriveCall> = calls.iter().filter(is_new).collect();
        if calls.is_empty() {
            return Ok(false);
        }
        lab.observer.step("expanding derives");
        if self.graph.get().is_none() {
            _ = self.graph.set(dependency_graph(lab)?);
        }
        let Some(graph) = self.graph.get().and_then(Option::as_ref) else { return Ok(false) };
        let mut by_name: BTreeMap<_, Vec<&DeriveCall>> = BTreeMap::new();
        calls.into_iter().for_each(|call| by_name.entry((call.package, &call.name)).or_default().push(call));
        let mut answers = self.answers.borrow_mut();
        let known = answers.len();
        for ((package, name), calls) in by_name {
            if let Some(provider) = Provider::find(lab, graph, lab.project.package(package), name) {
                answers.extend(rig::expand(lab, &provider, &calls)?);
            }
        }
        Ok(answers.len() > known)
    }

    /// The analysis has read what the derives wrote before the fixes, so that is what they must write after them.
    pub(crate) fn objection(&self, lab: &Lab<'_>, stage: &Stage, fixed: &Draft) -> Result<Option<Reason>, Error> {
        if self.answers.borrow().is_empty() {
            return Ok(None);
        }
        let after = derive_calls(&stage.workspace, fixed)?;
        self.learn(lab, &after)?;
        let answers = self.answers.borrow();
        let written = |calls: &[DeriveCall]| -> BTreeSet<(&String, &String)> {
            let known = calls.iter().filter_map(|call| answers.get_key_value(call));
            known.map(|(call, expansion)| (&call.name, &expansion.code)).collect()
        };
        let (old, new) = (written(&stage.analysis.derive_calls), written(&after));
        let changed = old.symmetric_difference(&new).next();
        Ok(changed.map(|(name, _)| Reason::lasting(format!("the derive `{name}` would write other code"))))
    }
}
