//! Which code is pure: its result depends on its inputs alone, and it changes nothing but what it is given by `&mut`.
//!
//! Pure code may still panic or loop.

use rustc_hash::FxHashSet;

use super::{Code, Facts};
use crate::infer::Link;
use crate::tree::{Expr, ExprId, ItemId, ItemKind, UnitId};
use crate::types::{Head, Ty, UseKind};

/// The types and traits of std whose functions read or change shared state, or reach outside the program.
const STATEFUL: &[&str] = &[
    "Cell",
    "RefCell",
    "UnsafeCell",
    "OnceCell",
    "Mutex",
    "RwLock",
    "LocalKey",
    "Sender",
    "Receiver",
    "Scope",
    "JoinHandle",
    "Weak",
    "NonNull",
    "RandomState",
];
const STATEFUL_FUNCTIONS: &[&str] =
    &["spawn", "scope", "black_box", "read", "strong_count", "weak_count", "get_mut", "try_unwrap", "into_inner"];

/// The functions that are not pure.
pub(super) struct Impure(FxHashSet<ItemId>);

impl Facts<'_> {
    pub fn is_pure(&self, function: ItemId) -> bool {
        let impure = self.impure.get_or_init(|| {
            let is_impure = |&item: &ItemId| match (self.code(item), self.model[item].parent) {
                (_, Some(parent)) if self.model[parent].is_trait() && self.exports.contains(parent) => true,
                (Some(code), _) => {
                    code.exprs().any(|expr| code.has_own_effect(expr))
                        || code.locals().any(|local| !code.drops_quietly(&code.typed[local]))
                }
                (None, parent) => parent.is_none(),
            };
            let functions = self.inferred.items().filter(|&item| self.model[item].function().is_some());
            // A method of std's traits that is called on a type parameter or a `dyn` may be anyone's.
            let of_std_traits = self.model.items_of(UnitId::STD).filter(|&item| self.model[item].function().is_some());
            Impure(self.calls.callers_of(functions.filter(is_impure).chain(of_std_traits)))
        });
        !impure.0.contains(&function)
    }

    /// Whether all that the workspace implements by hand for a type, and for its parts, is pure.
    pub fn has_pure_impls(&self, ty: &Ty, traits: &[&str]) -> bool {
        self.reachable_parts(ty, true).iter().all(|part| {
            let blocks = traits.iter().flat_map(|name| self.types.impls(self.model.std_item(name), part.head));
            let mut members = blocks.filter(|block| !block.is_std()).flat_map(|&block| self.model[block].members());
            match part.head {
                Head::Adt(adt) if !adt.is_std() => {
                    self.model[adt].attributes.unknown.is_none()
                        && !self.may_have_unseen_impls(adt)
                        && members.all(|&it| self.is_pure(it))
                }
                Head::Adt(_) => {
                    !self.types.std_name(part).is_some_and(|name| STATEFUL.contains(&name) && name != "RandomState")
                }
                _ => !matches!(part.head, Head::Unknown | Head::Closure | Head::Opaque(_)),
            }
        })
    }
}

impl Code<'_> {
    /// Whether the expression and all within it is pure.
    pub fn is_pure(&self, expr: ExprId) -> bool {
        let mut calls =
            self.facts.inferred.done[self.owner].calls.iter().filter(|(call, _)| self.body.contains(expr, *call));
        self.body.subtree(expr).all(|inner| !self.has_own_effect(inner) && !self.body.is_indirect_call(inner))
            && calls.all(|&(_, callee)| self.facts.is_pure(callee))
    }

    /// Closures and iterators own nothing but what other expressions in the body made, and those are judged themselves.
    fn drops_quietly(&self, ty: &Ty) -> bool {
        let is_adapter = ty.head == Head::Closure
            || matches!(
                self.facts.types.std_name(ty),
                Some("Iter" | "Peekable" | "Entry" | "OccupiedEntry" | "VacantEntry")
            );
        !matches!(
            ty.head,
            Head::Unknown | Head::Adt(_) | Head::Tuple | Head::Array(_) | Head::Param(_) | Head::Opaque(_)
        ) || is_adapter
            || self.facts.is_inert(ty)
    }

    /// Whether the expression itself has an effect, leaving out its children and the workspace's functions.
    fn has_own_effect(&self, expr: ExprId) -> bool {
        let (model, ty) = (self.facts.model, &self.typed[expr]);
        let is_stateful = |item: ItemId| match self.facts.types.std_function(item) {
            Some((owner, name)) => {
                (STATEFUL.contains(&owner) && name != "new")
                    || (matches!(owner, "" | "Rc" | "Arc" | "Sc") && STATEFUL_FUNCTIONS.contains(&name))
            }
            None => matches!(&model[item].kind, ItemKind::Const { is_static: true, .. } if !self.facts.is_frozen(ty)),
        };
        let own = match (&self.body[expr], self.typed.link(expr)) {
            (_, Link::Item(item) | Link::Method { callee: item, .. }) if is_stateful(item) => true,
            (Expr::Path(_) | Expr::Method(_), Link::None)
            | (Expr::Opaque(_) | Expr::Await(_) | Expr::RawBorrow(_), _) => true,
            (Expr::Block(block), _) => block.is_unsafe,
            (Expr::Format(format), _) => {
                format.name.contains("print") || format.holes.iter().any(|hole| !self.is_shown_plainly(hole.value))
            }
            (Expr::Method(call), _) => self.runs_hidden_code(expr, call.receiver),
            (Expr::Binary { left, .. } | Expr::Index { base: left, .. }, _) => self.runs_hidden_code(expr, *left),
            _ => false,
        };
        own || ty.head == Head::Unknown
            || self.is_in_unsafe(expr)
            || (self.place(expr).is_none() && !self.drops_quietly(ty))
    }

    fn is_shown_plainly(&self, value: ExprId) -> bool {
        self.facts.is_frozen(&self.typed[value]) && !self.has_hand_written_parts(&self.typed[value], &["Debug"])
    }

    /// Whether a derive may pass on to an impl that the call graph does not show, or read a cell.
    fn runs_hidden_code(&self, expr: ExprId, operand: ExprId) -> bool {
        let ty = self.typed[operand].peeled();
        let by_std = !matches!(self.body[expr], Expr::Method(_)) || self.callee(expr).is_some_and(ItemId::is_std);
        let traits: &[&str] = match self.body.method(expr).map(|call| &*call.name) {
            Some(
                "len" | "is_empty" | "iter" | "as_ref" | "unwrap" | "expect" | "is_some" | "is_none" | "map" | "copied"
                | "and_then",
            ) => &[],
            _ => &["Clone", "PartialEq", "PartialOrd", "Ord", "Hash"],
        };
        // The values of a map take no part in its lookups.
        let is_lookup = self.body.method(expr).is_none_or(|call| matches!(&*call.name, "get" | "contains_key"))
            && !matches!(self.body[expr], Expr::Binary { .. });
        let ty = if is_lookup && self.facts.is_table(ty) {
            ty.arg(0)
        } else if is_lookup {
            return false;
        } else {
            ty
        };
        by_std
            && !traits.is_empty()
            && !matches!(ty.head, Head::Prim(_))
            && (self.has_hand_written_parts(ty, traits) || self.reads_cell(ty))
    }

    fn has_hand_written_parts(&self, ty: &Ty, traits: &[&str]) -> bool {
        self.facts.reachable_parts(ty, true).iter().any(|part| {
            part.head == Head::Unknown || traits.iter().any(|name| self.facts.implements_by_hand(part, name))
        })
    }

    fn reads_cell(&self, ty: &Ty) -> bool {
        self.facts
            .reachable_parts(ty, true)
            .iter()
            .any(|part| self.facts.types.std_name(part).is_some_and(|name| name.contains("Cell")))
    }

    /// How the slot of an expression's own type is used at `expr`.
    pub fn uses_at(&self, expr: ExprId) -> impl Iterator<Item = UseKind> {
        self.facts.inferred.done[self.owner]
            .uses
            .iter()
            .filter(move |used| used.expr == Some(expr))
            .map(|used| used.kind)
    }
}
