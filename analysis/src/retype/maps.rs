//! Swaps a family's `HashMap` or `HashSet` for the runtime's.

use super::{Kin, Usage, What};
use crate::edit::{Draft, Step};
use crate::facts::{Code, Facts, Family};
use crate::tree::ExprId;
use crate::types::{Fixity, Ty};
use crate::{Blocker, Candidate, Library, RustVersion};

const LOOKUPS: &[&str] =
    &["get", "get_mut", "get_key_value", "contains_key", "contains", "remove", "take", "insert", "entry"];
const OTHER_FUNCTIONS: &[&str] = &[
    "new",
    "with_capacity",
    "len",
    "is_empty",
    "clear",
    "reserve",
    "shrink_to_fit",
    "retain",
    "drain",
    "iter",
    "iter_mut",
    "keys",
    "values",
    "values_mut",
    "into_keys",
    "into_values",
];
const TRAITS: &[&str] =
    &["Clone", "Debug", "Default", "PartialEq", "Eq", "Index", "Extend", "From", "FromIterator", "IntoIterator"];

/// A family of maps or sets with std's hasher, which no other code needs as they are.
pub(crate) struct Maps<'a> {
    facts: &'a Facts<'a>,
    pub family: &'a Family<'a>,
}

impl<'a> Kin<'a> for Maps<'a> {
    fn facts(&self) -> &'a Facts<'a> {
        self.facts
    }

    fn families(&self) -> &[&'a Family<'a>] {
        std::slice::from_ref(&self.family)
    }
}

impl<'a> Maps<'a> {
    pub fn new(facts: &'a Facts<'a>, family: &'a Family<'a>) -> Option<Maps<'a>> {
        let is_table = matches!(family.name, "HashMap" | "HashSet");
        if !is_table || family.is_exported || family.may_be_needed_beyond(family.following_impls()) {
            return None;
        }
        let has_stds_hasher = |ty: &Ty| ty.args().last().and_then(|it| facts.types.std_name(it)) == Some("RandomState");
        family.types().all(has_stds_hasher).then_some(Maps { facts, family })
    }

    pub fn frequent_lookups(&self) -> Vec<(Code<'a>, ExprId)> {
        let is_lookup = |usage: &Usage| match usage.what {
            What::Own(name) => LOOKUPS.contains(&name),
            what => what == What::Trait("Index"),
        };
        let lookups = self.usages().filter(is_lookup).filter_map(|usage| usage.at);
        lookups.filter(|(code, expr)| code.may_run_often(*expr)).collect()
    }

    pub fn rehash(&self, name: &str) -> Step<Candidate> {
        let (model, own) = (self.facts.model, self.family.name);
        self.family.blocker(&[&[Fixity::Serde], self.family.following_impls()].concat())?;
        self.usages().try_for_each(|usage| self.allow(usage))?;
        let mut draft = Draft::new(self.facts, format!("hash the keys of `{name}` cheaply while they are few"));
        draft.need_since(Library::Runtime, RustVersion::OF_COLLECTIONS);
        self.family.peers().for_each(|peer| draft.need_peer(peer));
        let names = self.family.names();
        for mention in self.mentions() {
            let (mention, span) = mention.map(|it| (it, it.name.span))?;
            if mention.written.is_some_and(|(whole, _)| model.sources.text(whole.span).contains("RandomState")) {
                return Err(Blocker::new("its hasher is named", span));
            }
            if !draft.reimport("alloctune", mention, &names) {
                draft.replace(span, format!("alloctune::{own}"));
                draft.release(mention.scope, span);
            }
        }
        for (code, path) in self.usages().filter(|it| it.what == What::Own("new")).filter_map(|usage| usage.at) {
            let call = code.call_of(path).and_then(|(call, _)| code.editable(call).ok());
            call.inspect(|&call| draft.witness(call, "sip_hashed"));
        }
        draft.finish()
    }

    fn allow(&self, usage: Usage) -> Step {
        if !self.facts.hashes_plainly(usage.ty.arg(0)) {
            return Err(Blocker::new("its keys may be hashed or compared by hand-written code", usage.span));
        }
        match usage.what {
            _ if usage.at.is_some_and(|(code, expr)| code.is_in_unsafe(expr)) => {
                Err(Blocker::new("unsafe code uses it", usage.span))
            }
            What::Own(name) if LOOKUPS.contains(&name) || OTHER_FUNCTIONS.contains(&name) => Ok(()),
            What::Trait(name) if TRAITS.contains(&name) => Ok(()),
            _ => Err(usage.refusal()),
        }
    }
}
