//! What a hash table needs in order to change its hash.

use super::Maps;
use crate::edit::{Draft, Step};
use crate::retype::Kin;
use crate::{Blocker, Candidate};

impl Maps<'_> {
    pub(super) fn rehash(&self, name: &str) -> Step<Candidate> {
        let draft = Draft::new(self.facts, format!("hash the keys of `{name}` cheaply while they are few"));
        self.finish(draft, "alloctune")
    }

    pub(super) fn keep_hashing_unseen(&self) -> Step {
        if let Some(usage) = self.usages().find(|usage| !self.facts.hashes_plainly(usage.ty.arg(0))) {
            return Err(Blocker::new("its keys may be hashed or compared by hand-written code", usage.span));
        }
        for (_, mention) in &self.family.mentions {
            let written = mention.written.map(|(whole, _)| self.facts.model.sources.text(whole.span));
            if written.is_some_and(|text| text.contains("RandomState")) {
                return Err(Blocker::new("its hasher is named", mention.name.span));
            }
        }
        Ok(())
    }
}
