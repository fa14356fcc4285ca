//! The expressions that clone a family's values, by themselves or as a part of their owner.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Facts, Family, Frequency};
use crate::tree::{Expr, ExprId, ItemId};
use crate::types::{Slot, Ty};

/// The clones that may run often, outside tests.
#[derive(Default)]
pub(super) struct Clones {
    /// The expressions that clone one type.
    groups: Vec<Vec<(ItemId, ExprId)>>,
    by_slot: FxHashMap<Slot, Vec<usize>>,
}

/// The type of which an expression makes a copy with `Clone`.
fn cloned_type<'a>(code: Code<'a>, expr: ExprId) -> Option<&'a Ty> {
    let ty = &code.typed[expr];
    match &code.body[expr] {
        Expr::Vec(inner) if matches!(code.body[*inner], Expr::Repeat { .. }) => Some(ty.arg(0)),
        Expr::Call { .. } | Expr::Method(_) => match code.std_call(expr)? {
            ("Clone", "clone") => Some(ty),
            (_, "to_owned") if code.body.method(expr).is_some_and(|it| code.typed[it.receiver].peeled() == ty) => {
                Some(ty)
            }
            (_, "cloned" | "to_vec" | "to_owned" | "repeat" | "repeat_n") => Some(ty.arg(0)),
            (_, "extend_from_slice" | "resize") => Some(code.typed[code.body.method(expr)?.receiver].peeled().arg(0)),
            _ => None,
        },
        _ => None,
    }
}

impl Code<'_> {
    /// How often an expression clones: once for each element, if it does so for a whole sequence.
    pub fn clone_frequency(&self, expr: ExprId) -> Frequency {
        let is_for_each =
            cloned_type(*self, expr).is_some_and(|ty| *ty != self.typed[expr]) && self.std_type(expr) != Some("Option");
        if is_for_each { Frequency::Repeated } else { self.frequency(expr) }
    }
}

impl Facts<'_> {
    fn find_clones(&self) -> Clones {
        let mut clones = Clones::default();
        let mut numbers: FxHashMap<&Ty, usize> = FxHashMap::default();
        for code in self.inferred.items().filter_map(|item| self.code(item)) {
            for (expr, ty) in code.exprs().filter_map(|expr| Some((expr, cloned_type(code, expr)?))) {
                if code.clone_frequency(expr) == Frequency::Rare || self.is_test_only(code.owner, code.span(expr)) {
                    continue;
                }
                let number = *numbers.entry(ty).or_insert_with(|| {
                    for part in self.cloned_parts(ty).iter().filter(|part| part.slot.is_some()) {
                        clones.by_slot.entry(part.slot).or_default().push(clones.groups.len());
                    }
                    clones.groups.push(Vec::new());
                    clones.groups.len() - 1
                });
                clones.groups[number].push((code.owner, expr));
            }
        }
        clones
    }

    /// The expressions outside tests that may clone a family's values often.
    pub fn clones_of<'s>(&'s self, family: &Family) -> impl Iterator<Item = (Code<'s>, ExprId)> + use<'s> {
        let clones = self.clones.get_or_init(|| self.find_clones());
        let mut seen = FxHashSet::default();
        let groups = family.slots().filter_map(|slot| clones.by_slot.get(&slot)).flatten();
        let groups: Vec<usize> = groups.copied().filter(|&group| seen.insert(group)).collect();
        groups
            .into_iter()
            .flat_map(|group| &clones.groups[group])
            .filter_map(|&(owner, expr)| Some((self.code(owner)?, expr)))
    }
}
