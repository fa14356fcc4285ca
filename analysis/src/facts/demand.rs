//! What a body does with each of its places: copy, borrow, write or move.

use super::Code;
use crate::infer::{Answer, Link, Pass};
use crate::tree::{BinaryOp, Expr, ExprId, PatId, PatKind};
use crate::types::{Head, Ty};

/// What is done with a place or a part of it, from the mildest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Demand {
    Copy,
    Shared,
    Unique,
    Write,
    Move,
    /// Any of the others.
    Unknown,
}

impl Code<'_> {
    /// What is done with the expression, or with the part of it that the enclosing projections pick.
    pub fn demand(&self, expr: ExprId) -> Demand {
        let whole = self.whole_place(expr);
        match self.own_demand(whole) {
            Demand::Write if whole != expr => Demand::Unique,
            demand => demand,
        }
    }

    /// Whether a move takes the expression as one value, rather than by a field or a pattern that may leave some of it.
    pub fn is_moved_whole(&self, expr: ExprId) -> bool {
        match self.body.parent(expr).map(|parent| &self.body[parent]) {
            Some(Expr::Declare(declaration)) => self.body.simple_binding(declaration.pat).is_some(),
            Some(Expr::Match { value, .. }) => *value != expr,
            Some(Expr::Assign { target, .. }) => {
                matches!(self.body[*target], Expr::Local(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_))
            }
            parent => !matches!(parent, Some(Expr::Let { .. })) && self.whole_place(expr) == expr,
        }
    }

    fn by_value(&self, ty: &Ty) -> Demand {
        match self.is_copy(ty) {
            Answer::Yes => Demand::Copy,
            Answer::No if ty.head == Head::RefMut => Demand::Unique,
            Answer::No => Demand::Move,
            Answer::Maybe => Demand::Unknown,
        }
    }

    fn own_demand(&self, expr: ExprId) -> Demand {
        let by_value = || self.by_value(&self.typed[expr]);
        let Some(parent) = self.body.parent(expr) else { return by_value() };
        match &self.body[parent] {
            Expr::Borrow { mutable: false, .. } | Expr::Binary { op: BinaryOp::CmpOp(_), .. } => Demand::Shared,
            Expr::Borrow { .. } | Expr::RawBorrow(_) => Demand::Unique,
            Expr::Assign { target, .. } if *target == expr => Demand::Write,
            Expr::Binary { op: BinaryOp::Assignment { .. }, left, .. } if *left == expr => Demand::Unique,
            Expr::Tuple(_) | Expr::Array(_) if self.own_demand(parent) == Demand::Write => Demand::Write,
            Expr::Format(format) if format.name.starts_with("write") && format.leading.first() == Some(&expr) => {
                Demand::Unique
            }
            Expr::Format(_) => Demand::Shared,
            Expr::Call { callee, .. } if *callee == expr && self.typed[expr].head != Head::Fn => Demand::Unknown,
            Expr::Method(call) if call.receiver == expr => self.receiver_demand(parent, &self.typed[expr]),
            Expr::Let { pat, .. } => self.pat_demand(*pat),
            Expr::Declare(declaration) if declaration.value == Some(expr) => self.pat_demand(declaration.pat),
            Expr::Match { value, arms } if *value == expr => {
                arms.iter().map(|arm| self.pat_demand(arm.pat)).max().unwrap_or(Demand::Shared)
            }
            Expr::Record(record) if record.rest == Some(expr) => {
                let declared = self.typed[expr].adt().map_or(&[][..], |adt| self.facts.model[adt].fields());
                let types = self.facts.types.field_types(&self.typed[expr]);
                let taken = declared
                    .iter()
                    .zip(&types)
                    .filter(|(field, _)| record.fields.iter().all(|given| given.name != field.name));
                taken.map(|(_, ty)| self.by_value(ty)).max().unwrap_or_else(by_value)
            }
            Expr::Opaque(_) => Demand::Unknown,
            _ => by_value(),
        }
    }

    fn receiver_demand(&self, call: ExprId, receiver: &Ty) -> Demand {
        match self.typed.link(call) {
            Link::Method { pass: Pass::Shared, .. } => Demand::Shared,
            Link::Method { pass: Pass::Unique, .. } => Demand::Unique,
            Link::Method { derefs, .. } => {
                // Only a `Box` can be moved out of. Through anything else, the method's receiver is `Copy`.
                let through = (0..derefs)
                    .try_fold(receiver, |ty, _| (self.facts.types.std_name(ty) == Some("Box")).then(|| ty.arg(0)));
                through.map_or(Demand::Copy, |ty| self.by_value(ty))
            }
            _ => Demand::Unknown,
        }
    }

    /// What matching a pattern does with the value that it is matched against.
    pub fn pat_demand(&self, pat: PatId) -> Demand {
        let mut demand = Demand::Copy;
        self.body.walk_pat(pat, &mut |part| match self.body[part].kind {
            PatKind::Bind { local, .. } => {
                let (matched, bound) = (&self.typed[part], &self.typed[local]);
                let is_borrowed = bound.is_ref() && bound.arg(0) == matched;
                demand = demand.max(if is_borrowed && bound.head == Head::Ref {
                    Demand::Shared
                } else {
                    self.by_value(bound)
                });
            }
            PatKind::Opaque => demand = Demand::Unknown,
            _ => {}
        });
        demand
    }
}
