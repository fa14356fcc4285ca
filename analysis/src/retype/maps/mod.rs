//! Swaps a family's `HashMap`, `HashSet` or `BTreeMap` for the runtime's.

mod lists;
mod tables;

use super::{Kin, Usage, What};
use crate::edit::{Draft, Step};
use crate::facts::{Code, Facts, Family};
use crate::tree::ExprId;
use crate::types::{Fixity, Ty};
use crate::{Blocker, Candidate, Library, RustVersion};

const LOOKUPS: &[&str] =
    &["get", "get_mut", "get_key_value", "contains_key", "contains", "remove", "take", "insert", "entry"];
const WALKS: &[&str] = &["iter", "iter_mut", "keys", "values", "values_mut", "into_keys", "into_values"];
const OTHER_FUNCTIONS: &[&str] =
    &["new", "with_capacity", "len", "is_empty", "clear", "reserve", "shrink_to_fit", "retain", "drain"];
const TRAITS: &[&str] = &[
    "Clone",
    "Debug",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Index",
    "Extend",
    "From",
    "FromIterator",
    "IntoIterator",
];

/// A family of trees, or of tables with std's hasher, which no other code needs as they are.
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
        let has_stds_hasher = |ty: &Ty| ty.args().last().and_then(|it| facts.types.std_name(it)) == Some("RandomState");
        let is_known = match family.name {
            "HashMap" | "HashSet" => family.types().all(has_stds_hasher),
            name => name == "BTreeMap",
        };
        (is_known && !family.is_exported && !family.may_be_needed_beyond(family.following_impls()))
            .then_some(Maps { facts, family })
    }

    pub fn is_tree(&self) -> bool {
        self.family.name == "BTreeMap"
    }

    /// The uses that may run often and that the runtime's type makes cheaper.
    pub fn frequent_uses(&self) -> Vec<(Code<'a>, ExprId)> {
        let gains = |usage: &Usage| match usage.what {
            What::Own("insert" | "entry") => true,
            what if self.is_tree() => matches!(what, What::Trait("Clone" | "From" | "FromIterator" | "Extend")),
            What::Own(name) => LOOKUPS.contains(&name),
            what => what == What::Trait("Index"),
        };
        let uses = self.usages().filter(gains).filter_map(|usage| usage.at);
        uses.filter(|(code, expr)| code.may_run_often(*expr)).collect()
    }

    /// Each of the runtime's types that could take its place, the likeliest best first.
    pub fn swaps(&self, name: &str) -> Vec<Step<Candidate>> {
        let is_open = self.family.blocker(&[&[Fixity::Serde], self.family.following_impls()].concat());
        let keeps_keys = |()| if self.is_tree() { self.keep_order_unseen() } else { self.keep_hashing_unseen() };
        if let Err(blocker) = is_open.and_then(|()| self.usages().try_for_each(allow)).and_then(keeps_keys) {
            return vec![Err(blocker)];
        }
        let list = (self.family.name != "HashSet").then(|| self.list(name));
        list.into_iter().chain((!self.is_tree()).then(|| self.rehash(name))).collect()
    }

    /// Gives the family the type of its name in the runtime's module `home`.
    fn finish(&self, mut draft: Draft, home: &str) -> Step<Candidate> {
        let witness = if self.is_tree() { "std_tree" } else { "sip_hashed" };
        draft.need_since(Library::Runtime, RustVersion::OF_COLLECTIONS);
        self.family.peers().for_each(|peer| draft.need_peer(peer));
        self.rename(&mut draft, home)?;
        for (code, path) in self.usages().filter(|it| it.what == What::Own("new")).filter_map(|usage| usage.at) {
            let call = code.call_of(path).filter(|_| !code.is_const()).and_then(|(call, _)| code.editable(call).ok());
            call.inspect(|&call| draft.witness(call, witness));
        }
        draft.finish()
    }

    fn rename(&self, draft: &mut Draft, home: &str) -> Step {
        let names = self.family.names();
        for mention in self.mentions() {
            let (mention, span) = mention.map(|it| (it, it.name.span))?;
            if !draft.reimport(home, mention, &names) {
                draft.replace(span, format!("{home}::{}", self.family.name));
                draft.release(mention.scope, span);
            }
        }
        Ok(())
    }
}

fn allow(usage: Usage) -> Step {
    match usage.what {
        _ if usage.at.is_some_and(|(code, expr)| code.is_in_unsafe(expr)) => {
            Err(Blocker::new("unsafe code uses it", usage.span))
        }
        What::Own(name) if [LOOKUPS, WALKS, OTHER_FUNCTIONS].iter().any(|it| it.contains(&name)) => Ok(()),
        What::Trait(name) if TRAITS.contains(&name) => Ok(()),
        _ => Err(usage.refusal()),
    }
}
