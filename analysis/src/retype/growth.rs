//! Limits on how much a value may grow when what it pointed to moves inside it.

use super::{Kin, Pointers, Usage, What};
use crate::Blocker;
use crate::edit::Step;
use crate::facts::{Code, WORD};
use crate::tree::ItemKind;
use crate::types::{Head, Sight, Ty};

/// The largest value that is moved out of its allocation.
const MAX_INLINE_BYTES: u64 = 512;
/// How much a value may grow in a recursive function, or where it is often absent.
pub(super) const FEW_WORDS: u64 = 4 * WORD;
/// How much any value may grow, an array of pointers for one.
pub(super) const MAX_GROWTH_BYTES: u64 = 2048;

/// Whether a function's frame may grow by so many bytes.
pub(crate) fn fits_frame(code: Code, growth: u64) -> bool {
    growth <= if code.facts.calls.is_deep(code.owner) { FEW_WORDS } else { MAX_GROWTH_BYTES }
}

impl Pointers<'_> {
    /// Other fixes may erase their pointers too, so sizes are judged as if all of them did.
    fn may_be_erased(&self, ty: &Ty) -> bool {
        let Some(family) = self.facts.families.of(ty).filter(|it| matches!(it.name, "Box" | "Rc" | "Arc")) else {
            return false;
        };
        let is_cloned = || {
            family.name != "Box"
                && family.uses.iter().any(|&(owner, it)| Usage::new(self.facts, owner, it).what == What::Trait("Clone"))
        };
        let is_small = || {
            self.facts.size_of(ty.arg(0)).is_some_and(|size| size <= MAX_INLINE_BYTES)
                && !self.facts.is_recursive(ty.arg(0))
        };
        family.id == self.family.id || (!family.is_exported && !family.is_fixed() && !is_cloned() && is_small())
    }

    fn grown_size(&self, ty: &Ty) -> Option<u64> {
        self.facts.size_without(ty, &|inner| self.may_be_erased(inner))
    }

    /// Whether some field holds the pointer in an enum, where a larger value takes room even when it is not there.
    fn is_often_absent(&self) -> bool {
        let is_optional = |ty: &Ty| {
            ty.any(&|part| {
                matches!(self.facts.types.std_name(part), Some("Option" | "Result"))
                    && part.any(&|it| self.is_member(it))
            })
        };
        let mut fields = self.family.fields.iter();
        fields.any(|&(owner, at)| {
            matches!(self.facts.model[owner].kind, ItemKind::Variant(_))
                || is_optional(&self.facts.types.signatures[owner].inputs[at])
        })
    }

    /// Blocks an erasure that makes anything too large, or changes a size or an address that the program can see.
    pub(super) fn limit_growth(&self) -> Step {
        let (facts, krate, home) = (self.facts, self.krate(), self.home.1);
        let limit = if self.is_often_absent() { FEW_WORDS } else { MAX_INLINE_BYTES };
        for pointee in &self.pointees {
            match self.grown_size(pointee) {
                None => return Err(Blocker::new("the size of its value is not known", home)),
                Some(size) if size > limit => {
                    return Err(Blocker::new(format!("its value may take {size} bytes"), home));
                }
                Some(_) => {}
            }
            if let Some(span) = facts.address_taken_within(pointee, krate) {
                return Err(Blocker::new("its address is taken", span));
            }
        }
        let holds_family = |seen: &Ty| facts.inline_parts(seen).iter().any(|part| self.is_member(part));
        for (sight, reason) in [
            (Sight::Size, "the size of its owner is observed"),
            (Sight::Address, "the address of its owner is taken"),
            (Sight::Bytes, "the bytes of its owner are reinterpreted"),
        ] {
            if let Some(span) = facts.sighting(sight, krate, holds_family) {
                return Err(Blocker::new(reason, span));
            }
        }
        for holder in facts.holders_of(self.family.id, |_| true) {
            let name = facts.types.display(&holder.ty);
            let is_fixed = holder.ty.adt().is_some_and(|adt| facts.model[adt].attributes.is_foreign_facing);
            if holder.is_exported || is_fixed {
                return Err(Blocker::new(format!("`{name}`, which other code sees, would grow"), holder.span));
            }
            let growth = self
                .growth(&holder.ty)
                .filter(|&growth| growth <= if holder.is_deep { FEW_WORDS } else { MAX_GROWTH_BYTES });
            if growth.is_none() {
                let place = if holder.is_deep { " in a function that recurses" } else { "" };
                return Err(Blocker::new(format!("`{name}` would grow too much{place}"), holder.span));
            }
        }
        Ok(())
    }

    /// The most that a type gains, summed over the pointers in it. Its other parts need no known size.
    fn growth(&self, ty: &Ty) -> Option<u64> {
        if let Some((before, after)) = self.facts.size_of(ty).zip(self.grown_size(ty)) {
            return Some(after.saturating_sub(before));
        }
        let holds_family = |part: &&Ty| self.facts.inline_parts(part).iter().any(|inner| self.is_member(inner));
        let parts = if ty.head == Head::Tuple { ty.args().to_vec() } else { self.facts.types.field_types(ty) };
        let sum = parts.iter().filter(holds_family).map(|part| self.growth(part)).sum::<Option<u64>>();
        sum.filter(|_| !parts.is_empty())
    }
}
