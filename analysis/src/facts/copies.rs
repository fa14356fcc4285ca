//! What cloning a value costs, and whether the program can tell a clone from its original.

use super::{Facts, Interest};
use crate::tree::CrateId;
use crate::types::{Head, Prim, Sight, Slot, Ty};

const OWNERS: &[&str] = &[
    "String",
    "Vec",
    "Box",
    "PooledBox",
    "PathBuf",
    "VecDeque",
    "BinaryHeap",
    "HashMap",
    "HashSet",
    "BTreeMap",
    "BTreeSet",
];

impl Facts<'_> {
    /// The type and all that a clone copies with it, which leaves out whatever is shared.
    pub(super) fn cloned_parts(&self, ty: &Ty) -> Vec<Ty> {
        self.closure_of(ty, |part| match part.head {
            Head::Adt(adt) if !adt.is_std() => self.possible_field_types(part),
            Head::Adt(_) if matches!(self.types.std_name(part), Some("Rc" | "Arc" | "Sc" | "Weak")) => Vec::new(),
            Head::Adt(_) | Head::Tuple | Head::Array(_) | Head::Slice => part.args().to_vec(),
            _ => Vec::new(),
        })
    }

    pub fn clone_may_allocate(&self, ty: &Ty) -> bool {
        let is_owner = |part: &Ty| self.types.std_name(part).is_some_and(|name| OWNERS.contains(&name));
        is_owner(ty) || self.cloned_parts(ty).iter().any(is_owner)
    }

    /// Whether the original can stand in for its clone, for all that code linked with `krate` can tell.
    pub fn clone_is_alike(&self, ty: &Ty, krate: CrateId) -> bool {
        self.clone_is_quiet(ty) && self.is_inert(ty) && !self.storage_is_seen(ty, krate)
    }

    /// Whether a clone equals its original for as long as that is borrowed, and is made and dropped without an effect.
    pub fn clone_is_quiet(&self, ty: &Ty) -> bool {
        self.cloned_parts(ty).iter().all(|part| match (part.head, self.types.std_name(part)) {
            (_, Some("Rc" | "Arc" | "Sc")) => !self.owners_are_counted(part.arg(0)),
            (_, Some(name)) => !name.contains("Cell") && self.derives(part, "Inert"),
            (Head::Adt(adt), None) => {
                self.derives(part, "Clone")
                    && self.types.inherent_members(part.head, &"clone".into()).is_empty()
                    && self.has_no_drop(adt, part)
            }
            (head, _) => !matches!(head, Head::Dyn(_) | Head::Ptr | Head::Unknown | Head::Closure | Head::Opaque(_)),
        })
    }

    /// Whether code linked with `krate` may look at where a clone's own parts lie, or how much room they have.
    pub fn storage_is_seen(&self, ty: &Ty, krate: CrateId) -> bool {
        let parts = self.cloned_parts(ty);
        let holds = |part: &Ty, seen: &Ty| match (seen.head, self.types.std_name(part)) {
            (Head::Slice, Some("String")) => seen.arg(0).could_be(&Prim::U8.into()),
            (Head::Prim(Prim::Str | Prim::Int(_)), Some("String")) => true,
            (Head::Slice, _) => part.args().first().is_some_and(|element| element.could_be(seen.arg(0))),
            _ => part.could_be(seen),
        };
        let shows_room = |part: &Ty| {
            self.types.std_name(part).is_some_and(|name| OWNERS.contains(&name))
                && self.room_observer(&part.clone().with_slot(Slot::default()), krate, Interest::Relying).is_some()
        };
        self.sighting(Sight::Address, krate, |seen| parts.iter().any(|part| holds(part, seen))).is_some()
            || parts.iter().any(shows_room)
    }
}
