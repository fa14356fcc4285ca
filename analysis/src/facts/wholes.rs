//! Finds the pointers to one node type that may change all at once, although inference loses track of some of them.
//!
//! No other crate can name a type of the workspace. So where every pointer to it that meets unknown code gets the same
//! new type, that code either takes any type, or is the workspace's and follows, or fails to compile. What is left is a
//! call that falls through to the node's own `impl`, and a look at the type's identity. Both are ruled out here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Facts, Family, FamilyId};
use crate::Peer;
use crate::tree::{ItemId, ItemKind, UnitId};
use crate::types::{Fixity, Head, Sight, Ty};

/// What need not stop a whole.
pub(crate) const COPED_WITH_BY_WHOLES: &[Fixity] = &[
    Fixity::Serde,
    Fixity::Escaped,
    Fixity::Unresolved,
    Fixity::UnknownSource,
    Fixity::Implemented,
    Fixity::Converted,
    Fixity::Extended,
    Fixity::Conditional,
];

const SERDE_TRAITS: &[&str] = &["Serialize", "Deserialize", "Deserializer", "IntoDeserializer"];

impl Family<'_> {
    /// `Box` or `Rc`. A pair of aliases between which `cfg` picks counts as the latter.
    fn pointer(&self) -> Option<&str> {
        let name = if self.has(Fixity::Conditional) { "Rc" } else { self.name };
        matches!(name, "Box" | "Rc").then_some(name)
    }

    /// Whether it has an `impl` for a pointer to anything. Unknown code may call that on pointers which stay std's.
    fn serves_other_pointers(&self) -> bool {
        (self.has(Fixity::Implemented) || self.has(Fixity::Extended))
            && self.types().any(|ty| matches!(ty.arg(0).head, Head::Param(_)))
    }

    /// What it points to, unless that is generic or not known anywhere.
    fn known_pointee(&self) -> Option<&Ty> {
        self.types().map(|ty| ty.arg(0)).find(|it| !matches!(it.head, Head::Unknown | Head::Param(_)))
    }
}

impl Facts<'_> {
    /// Each set of families that can only change together.
    pub(super) fn wholes(&self) -> Vec<Vec<FamilyId>> {
        let lost =
            self.families.all().iter().filter(|family| family.blocker(&[Fixity::Serde, Fixity::Arbitrary]).is_err());
        let mut by_node: FxHashMap<(&str, ItemId), Vec<&Family>> = FxHashMap::default();
        let mut vague: Vec<&Family> = Vec::new();
        for (pointer, family) in lost.filter_map(|family| Some((family.pointer()?, family))) {
            match family.known_pointee().map(Ty::adt) {
                Some(Some(node)) if !node.is_std() => by_node.entry((pointer, node)).or_default().push(family),
                Some(_) => {}
                None => vague.push(family),
            }
        }
        let with_foreign_traits = self.with_foreign_traits();
        let mut wholes: Vec<Vec<FamilyId>> = (by_node.into_iter())
            .filter(|((pointer, node), families)| {
                let is_open = |family: &&Family| {
                    !family.is_exported
                        && !family.serves_other_pointers()
                        && family.blocker(COPED_WITH_BY_WHOLES).is_ok()
                };
                families.iter().all(is_open)
                    && self.is_plain_node(*node)
                    && !with_foreign_traits.contains(node)
                    && !vague.iter().any(|other| other.pointer() == Some(pointer) && self.may_be_linked(other, *node))
                    && !self.may_be_identified(*node)
            })
            .map(|(_, families)| families.iter().map(|family| family.id).collect())
            .collect();
        wholes.sort_unstable();
        wholes
    }

    fn may_be_linked(&self, family: &Family, node: ItemId) -> bool {
        let mut users = family.mentions.iter().map(|it| it.0).chain(family.uses.iter().map(|it| it.0));
        users.any(|user| self.model.are_linked(self.model[user.unit].krate, self.model[node.unit].krate))
    }

    fn may_be_identified(&self, node: ItemId) -> bool {
        let points_to_it =
            |ty: &Ty| ty.any(&|part| part.is_container() && part.arg(0).could_be(&Head::Adt(node).into()));
        self.sighting(Sight::Identity, self.model[node.unit].krate, points_to_it).is_some()
    }

    fn is_serdes(&self, trait_name: &str, node: ItemId) -> bool {
        SERDE_TRAITS.contains(&trait_name) && self.model.crate_of(node.unit).has(Peer::Serde)
    }

    /// The types that implement a trait which another crate may also give to std's pointers.
    fn with_foreign_traits(&self) -> FxHashSet<ItemId> {
        let subject = |block: ItemId| {
            let ItemKind::Impl { of: Some(path), .. } = &self.model[block].kind else { return None };
            let signature = &self.types.signatures[block];
            let is_foreign = signature.implements.as_ref()?.of.is_none();
            let subject = signature.output.peeled().adt().filter(|_| is_foreign)?;
            (!path.segments.last().is_some_and(|last| self.is_serdes(&last.name, subject))).then_some(subject)
        };
        self.inferred.items().filter_map(subject).collect()
    }

    /// Whether it is the node of a tree or a list, and derives no such trait.
    fn is_plain_node(&self, node: ItemId) -> bool {
        let (model, ty) = (self.model, &self.types.signatures[node].output);
        let is_serdes = |name: &str| self.is_serdes(name, node);
        let is_stds = |name: &str| model[UnitId::STD.root()].names.contains_key(name);
        self.is_recursive(ty)
            && !self.may_have_unseen_impls(node)
            && !self.implements_by_hand(ty, "Deref")
            && model[node].attributes.derives.iter().all(|name| name != "Deref" && (is_stds(name) || is_serdes(name)))
    }
}
