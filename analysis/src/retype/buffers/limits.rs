//! What the program could notice about where the elements lie, who shares them, and how large their owners are.

use super::Buffers;
use crate::Blocker;
use crate::edit::Step;
use crate::facts::{Interest, WORD};
use crate::retype::growth::{FEW_WORDS, MAX_GROWTH_BYTES};
use crate::retype::{Kin, Usage, What, fits_frame};
use crate::tree::ItemKind;
use crate::types::{Head, Prim, Sight, Ty};

/// How many variants a `CompactString` has spare bit patterns for.
const SPARE_PATTERNS: usize = 32;

/// How much larger than a `Vec` a `SmallVec` with so many bytes in place is, without its `union` feature.
fn small_vec_growth(bytes: u64) -> u64 {
    bytes.next_multiple_of(WORD) - WORD
}

impl<'a> Buffers<'a> {
    /// Whether an element can own more of the same, so that neither can be stored in the other.
    pub fn is_recursive(&self) -> bool {
        self.contents().iter().any(|element| self.facts.owned_parts(element).iter().any(|part| self.is_member(part)))
    }

    /// The elements move with their owner or are shared, and the owner's size and bytes change.
    pub(super) fn keep_unobserved(&self) -> Step {
        let (facts, krate) = (self.facts, self.krate());
        self.keep_room_from(Interest::Relying)?;
        let slices = self.contents().into_iter().map(|element| Ty::new(Head::Slice, [element.clone()]));
        let mut contents = slices.chain(self.is_text().then(|| Prim::Str.into()));
        contents.try_for_each(|contents| facts.keep_contents_in_place(&contents, krate))?;
        self.keep_unseen(Sight::Size)?;
        self.keep_unseen(Sight::Bytes)
    }

    pub(super) fn keep_room_from(&self, least: Interest) -> Step {
        let observer = self.facts.room_observer(self.ty(), self.krate(), least);
        observer.map_or(Ok(()), |span| Err(Blocker::new("its capacity may be observed", span)))
    }

    /// A copy must be as good as the original, for ever, and dropping it must not matter.
    pub fn can_be_shared(&self) -> bool {
        let facts = self.facts;
        let is_compared = self.usages().any(|usage: Usage| usage.what == What::Trait("PartialEq"));
        self.contents()
            .into_iter()
            .all(|element| facts.clone_is_alike(element, self.krate()) && (!is_compared || facts.is_reflexive(element)))
    }

    /// How many of the values a type holds in place, at most.
    fn copies_in(&self, ty: &Ty, depth: u32) -> u64 {
        let within = |part: &Ty| self.copies_in(part, depth + 1);
        match ty.head {
            _ if self.is_member(ty) => 1,
            _ if !self.is_in_place_in(ty) => 0,
            Head::Array(length) => within(ty.arg(0)).saturating_mul(length.unwrap_or(u32::MAX).into()),
            Head::Tuple => ty.args().iter().map(within).fold(0, u64::saturating_add),
            Head::Adt(_) if depth < 16 => {
                self.facts.types.field_types(ty).iter().map(within).fold(0, u64::saturating_add)
            }
            _ => 1,
        }
    }

    /// Whether an enum within the type needs more spare bit patterns from the values than they have.
    fn needs_patterns(&self, ty: &Ty, spare: usize) -> bool {
        self.facts.inline_parts(ty).iter().any(|part| {
            let variants = part.adt().map(|adt| &self.facts.model[adt].kind);
            matches!(variants, Some(ItemKind::Enum(all)) if all.len() > spare) && self.is_in_place_in(part)
        })
    }

    /// Blocks inline storage of so many bytes where it makes an exported type, a deep frame or any value too large.
    pub(super) fn limit_growth(&self, bytes: Option<u64>) -> Step {
        let (facts, growth) = (self.facts, bytes.map_or(0, small_vec_growth));
        let whole = facts.families.of(self.ty());
        let holders = whole.into_iter().flat_map(|whole| facts.holders_of(whole.id, |ty| self.is_member(ty)));
        for holder in holders.filter(|it| it.is_exported || growth > 0) {
            let (name, total) = (facts.types.display(&holder.ty), growth.saturating_mul(self.copies_in(&holder.ty, 0)));
            let spare = if self.is_text() { SPARE_PATTERNS } else { 0 };
            if holder.is_exported && (total > 0 || self.needs_patterns(&holder.ty, spare)) {
                return Err(Blocker::new(format!("`{name}`, which other code sees, would grow"), holder.span));
            }
            if total > if holder.is_deep { FEW_WORDS } else { MAX_GROWTH_BYTES } {
                return Err(Blocker::new(format!("`{name}` would grow too much"), holder.span));
            }
        }
        for code in self.bodies() {
            let variables = code.locals().filter(|&local| self.is_member(&code.typed[local])).count() as u64;
            if !fits_frame(code, growth * variables) || (growth * variables > 0 && code.awaits(code.body.root())) {
                let function = &facts.model[code.owner];
                return Err(Blocker::new(
                    format!("the frame of `{}` would grow too much", function.name),
                    function.name_span,
                ));
            }
        }
        Ok(())
    }
}
