//! Makes sure that a method which a fix brings in is std's.

use super::{Draft, Step};
use crate::tree::UnitId;
use crate::{Blocker, Edit};

fn methods_called(text: &str) -> impl Iterator<Item = &str> {
    text.split('.').skip(1).filter_map(|rest| rest.split_once('(')).map(|(name, _)| name)
}

impl Draft<'_> {
    /// A trait's method that takes `self` or `&self` is found before an inherent one that takes `&mut self`, or one
    /// behind a `Deref`.
    pub(super) fn calls_only_std(&self) -> Step {
        let (types, model) = (self.facts.types, self.facts.model);
        let edits = &self.candidate.edits;
        let is_old =
            |name: &str| edits.iter().any(|edit| methods_called(model.sources.text(edit.span())).any(|it| it == name));
        let texts = edits.iter().flat_map(|edit| match edit {
            Edit::Replace { text, .. } => [text.as_str(), ""],
            Edit::Wrap { before, after, .. } => [before.as_str(), after],
        });
        // Every collection has a `len` of its own, which takes `&self` and so is found first.
        for name in texts.flat_map(methods_called).filter(|&name| name != "len") {
            for &rival in types.trait_members(name).iter().filter(|it| !it.is_std()) {
                let mut subjects = model[rival].parent.into_iter().flat_map(|of| types.all_impls(of));
                if subjects.any(|block| types.signatures[block].output.peeled().adt().is_none_or(|it| it.is_std()))
                    && model.items_of(UnitId::STD).any(|it| model[it].name == name)
                    && !is_old(name)
                {
                    return Err(Blocker::new(
                        format!("the fix calls `{name}`, which a trait declares too"),
                        model[rival].name_span,
                    ));
                }
            }
        }
        Ok(())
    }
}
