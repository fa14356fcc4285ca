//! Which types would grow if a family's values did.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::BUDGET;
use super::{Facts, FamilyId};
use crate::Span;
use crate::trim::Trim;
use crate::types::{Head, Pool, Ty};

/// Far more distinct parts than real holders have on average.
const PARTS_PER_HOLDER: usize = 64;

/// A type that some function or exported item holds by value.
pub(crate) struct Holder {
    pub ty: Ty,
    pub span: Span,
    pub is_deep: bool,
    pub is_exported: bool,
}

/// The graph of which type lies within which. Types go by their number in the pool, and holders by their index.
#[derive(Default)]
pub(super) struct Holders {
    all: Vec<Holder>,
    pool: Pool,
    /// Pairs of a type and one that has it directly in place, sorted.
    outer: Vec<(u32, u32)>,
    /// Pairs of a type and a holder of that very type, sorted.
    held: Vec<(u32, u32)>,
    members: FxHashMap<FamilyId, Vec<u32>>,
}

fn paired_with(pairs: &[(u32, u32)], first: u32) -> impl Iterator<Item = u32> {
    pairs[pairs.partition_point(|it| it.0 < first)..].iter().take_while(move |it| it.0 == first).map(|it| it.1)
}

impl Holders {
    fn new(facts: &Facts) -> Holders {
        let mut holders = Holders { all: facts.held_types(), ..Holders::default() };
        holders.held = holders.all.iter().map(|holder| holders.pool.number(&holder.ty)).zip(0..).collect();
        // A type that holds ever larger instances of itself has no end, and does not compile.
        let most = BUDGET as usize + PARTS_PER_HOLDER * holders.all.len();
        let mut number = 0;
        while let Some(ty) = holders.pool.types.get(number as usize).filter(|_| (number as usize) < most).cloned() {
            let parts = match ty.head {
                Head::Param(param) => facts.instances.given_to(param).cloned().collect(),
                _ => facts.parts_within(&ty),
            };
            let may_hold = |part: &&Ty| !part.is_ref() && !matches!(part.head, Head::Prim(_) | Head::Unknown);
            holders.outer.extend(parts.iter().filter(may_hold).map(|part| (holders.pool.number(part), number)));
            if let Some(family) = facts.families.of(&ty) {
                holders.members.entry(family.id).or_default().push(number);
            }
            number += 1;
        }
        holders.outer.sort_unstable();
        holders.held.sort_unstable();
        holders.outer.trim();
        holders.pool.close();
        holders
    }
}

impl Facts<'_> {
    /// The holders that have in place a value of the family which `is_changed` picks.
    pub fn holders_of(&self, family: FamilyId, is_changed: impl Fn(&Ty) -> bool) -> Vec<&Holder> {
        let Holders { all, pool, outer, held, members } = self.holders.get_or_init(|| Holders::new(self));
        let members = members.get(&family).into_iter().flatten().copied();
        let mut queue: Vec<u32> = members.filter(|&it| is_changed(&pool.types[it as usize])).collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(number) = queue.pop() {
            if seen.insert(number) {
                queue.extend(paired_with(outer, number));
                found.extend(paired_with(held, number));
            }
        }
        found.sort_unstable();
        found.into_iter().map(|index| &all[index as usize]).collect()
    }

    fn held_types(&self) -> Vec<Holder> {
        let holder = |ty: &Ty, span, is_deep| Holder { ty: ty.clone(), span, is_deep, is_exported: false };
        let exported = self.exports.types.iter().map(|(ty, span)| holder(ty, *span, false));
        let mut held: Vec<Holder> = exported.map(|holder| Holder { is_exported: true, ..holder }).collect();
        let mut seen: FxHashSet<(&Ty, bool)> = FxHashSet::default();
        let may_hold = |ty: &&Ty| {
            matches!(ty.head, Head::Adt(_) | Head::Tuple | Head::Array(_) | Head::Param(_))
                && !matches!(self.types.std_name(ty), Some("Vec" | "String"))
        };
        for code in self.inferred.items().filter_map(|item| self.code(item)) {
            let is_deep = self.calls.is_deep(code.owner);
            let values = code.exprs().filter(|&expr| code.place(expr).is_none()).map(|expr| &code.typed[expr]);
            let locals = code.locals().map(|local| &code.typed[local]);
            let new = values.chain(locals).filter(may_hold).filter(|ty| seen.insert((ty, is_deep)));
            held.extend(new.map(|ty| holder(ty, self.model[code.owner].name_span, is_deep)));
        }
        // Derived and generated code recurses over a type that holds itself.
        for adt in self.inferred.items().filter(|&item| self.model[item].is_adt()) {
            let ty = &self.types.signatures[adt].output;
            held.push(holder(ty, self.model[adt].name_span, self.derives(ty, "Clone") && self.is_recursive(ty)));
        }
        held.trim();
        held
    }
}
