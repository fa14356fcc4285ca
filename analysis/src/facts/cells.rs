//! Cells that are written only while they are built, so that holding a borrow of one can never make a write panic.

use rustc_hash::FxHashSet;

use super::{Code, Demand, Facts};
use crate::tree::{Expr, ExprId, ItemId, LocalId, Name, PatKind};
use crate::types::{Head, Ty};

const WRITES: &[&str] = &["borrow_mut", "try_borrow_mut", "replace", "replace_with", "take", "swap"];

impl Facts<'_> {
    /// The functions that write to a `RefCell` of `content`, provided that each writes only to cells that it has just
    /// made. No function further up the stack can hold a borrow of those.
    pub fn cell_builders(&self, content: &Ty) -> Option<Vec<ItemId>> {
        content.adt().filter(|&adt| !adt.is_std() && !self.exports.contains(adt))?;
        let names_write = |words: &[Name]| words.iter().any(|word| word.contains("borrow_mut"));
        if self.model.units.iter().flat_map(|unit| &unit.opaque).any(|(_, words)| names_write(words)) {
            return None;
        }
        let may_be_cell =
            |ty: &Ty| ty.any(&|part| self.types.std_name(part) == Some("RefCell") && part.arg(0).could_be(content));
        let mut builders = Vec::new();
        for code in self.inferred.items().filter_map(|item| self.code(item)) {
            for expr in code.exprs() {
                let (name, cell) = match &code.body[expr] {
                    Expr::Opaque(words) if names_write(words) => return None,
                    Expr::Method(call) => (&call.name, call.receiver),
                    Expr::Path(path) => (&path.segments.last()?.name, expr),
                    _ => continue,
                };
                let is_write = WRITES.contains(&name.as_str())
                    && match code.callee(expr) {
                        Some(_) => {
                            code.std_call(expr).is_some_and(|(owner, _)| matches!(owner, "RefCell" | "LocalKey"))
                        }
                        None => name.contains("borrow_mut") || code.typed[cell].peeled().head != Head::Unknown,
                    };
                let ty = &code.typed[cell];
                // The cell may lie behind a `Deref` of the user's.
                let shows_cell = ty.any(&|part| self.types.std_name(part) == Some("RefCell"));
                if is_write && (may_be_cell(ty) || !shows_cell) {
                    (code.is_fresh(cell, &mut FxHashSet::default()) && !code.awaits(code.body.root())).then_some(())?;
                    builders.push(code.owner);
                }
            }
        }
        Some(builders)
    }
}

impl Code<'_> {
    /// Whether `expr` can lead to no other cell than one made in this very call.
    fn is_fresh(&self, expr: ExprId, seen: &mut FxHashSet<LocalId>) -> bool {
        match &self.body[expr] {
            Expr::Local(local) => {
                self.captors(expr, *local).next().is_none() && (!seen.insert(*local) || self.stays_fresh(*local, seen))
            }
            Expr::Borrow { of, mutable: false } => self.is_fresh(*of, seen),
            _ => match self.std_call(expr) {
                Some(("RefCell", "new") | ("Option", "None")) => true,
                Some(
                    ("Rc" | "Sc", "new" | "as_ref") | ("Option", "Some" | "as_ref" | "unwrap") | ("Clone", "clone"),
                ) => self.operands(expr).first().is_some_and(|&inner| self.is_fresh(inner, seen)),
                _ => false,
            },
        }
    }

    fn stays_fresh(&self, local: LocalId, seen: &mut FxHashSet<LocalId>) -> bool {
        let (pat, value) = match self.body[local].binder.map(|binder| &self.body[binder]) {
            Some(Expr::Declare(declaration)) => (declaration.pat, declaration.value),
            Some(Expr::Let { pat, value }) => (*pat, Some(*value)),
            _ => return false,
        };
        let own = self.body[local].pat;
        let is_unwrapped = matches!(&self.body[pat].kind, PatKind::TupleStruct(_, parts, _) if parts[..] == [own]);
        let keeps_fresh =
            |used: ExprId, seen: &mut FxHashSet<LocalId>| match self.body.parent(used).map(|it| &self.body[it]) {
                Some(Expr::Assign { target, value }) if *target == used => {
                    self.captors(used, local).next().is_none() && self.is_fresh(*value, seen)
                }
                _ => matches!(self.demand(used), Demand::Copy | Demand::Shared | Demand::Move),
            };
        (pat == own || is_unwrapped)
            && value.is_some_and(|value| self.is_fresh(value, seen))
            && self.body[local].uses.iter().all(|&used| keeps_fresh(used, seen))
    }
}
