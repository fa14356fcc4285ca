//! One body with its types, and how each expression in it is used.

use super::{Facts, Frequency};
use crate::Span;
use crate::infer::{Answer, Link, Pass, Typed};
use crate::tree::{BinaryOp, Body, CrateId, Expr, ExprId, ItemId, LocalId, MethodCall, Name, PatId, PatKind};
use crate::types::{Head, Ty};

#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub facts: &'a Facts<'a>,
    pub owner: ItemId,
    pub body: &'a Body,
    pub typed: &'a Typed,
}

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

/// A variable and a path of fields from it. Dereferences are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub root: LocalId,
    pub fields: Vec<Name>,
}

impl Place {
    /// Whether one of the two lies within the other.
    pub fn overlaps(&self, other: &Place) -> bool {
        self.root == other.root && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

impl<'a> Code<'a> {
    pub fn krate(&self) -> CrateId {
        self.facts.model[self.owner.unit].krate
    }

    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        self.body.subtree(self.body.root())
    }

    pub fn locals(&self) -> impl Iterator<Item = LocalId> + use<> {
        (0..self.body.locals.len() as u32).map(LocalId)
    }

    pub fn span(&self, expr: ExprId) -> Span {
        self.body.span(expr)
    }

    /// The source of an expression, with its parentheses.
    pub fn text(&self, expr: ExprId) -> &'a str {
        self.facts.model.sources.text(self.body.outer(expr))
    }

    /// The name of the type of std that an expression has, behind any references.
    pub fn std_type(&self, expr: ExprId) -> Option<&'a str> {
        self.facts.types.std_name(self.typed[expr].peeled())
    }

    /// The function that a call or a method call runs.
    pub fn callee(&self, expr: ExprId) -> Option<ItemId> {
        match (&self.body[expr], self.typed.link(expr)) {
            (Expr::Call { callee, .. }, _) => self.callee(*callee),
            (Expr::Path(_), Link::Item(item)) | (Expr::Method(_), Link::Method { callee: item, .. }) => Some(item),
            _ => None,
        }
    }

    /// A call of a method of std with one of these names.
    pub fn std_method(&self, expr: ExprId, names: &[&str]) -> Option<&'a MethodCall> {
        self.body
            .method(expr)
            .filter(|call| names.contains(&&*call.name) && self.callee(expr).is_some_and(ItemId::is_std))
    }

    /// The type whose inherent function of std a call runs, and the function's name: `("Box", "new")`.
    pub fn std_call(&self, expr: ExprId) -> Option<(&'a str, &'a str)> {
        self.facts.types.std_function(self.callee(expr)?)
    }

    /// The call whose callee is `path`, and its arguments.
    pub fn call_of(&self, path: ExprId) -> Option<(ExprId, &'a [ExprId])> {
        let call = self.body.parent(path)?;
        match &self.body[call] {
            Expr::Call { callee, args } if *callee == path => Some((call, args)),
            _ => None,
        }
    }

    pub fn is_copy(&self, ty: &Ty) -> Answer {
        self.facts.is_copy(ty, self.owner)
    }

    /// The loops, and the closures given to an iterator, that repeat the expression, innermost first.
    pub fn loops_around(&self, expr: ExprId) -> impl Iterator<Item = ExprId> + use<'a> {
        super::calls::loops_around(self.facts.model, self.body, self.typed, expr)
    }

    /// Whether a loop runs the expression, with at most two calls in between.
    pub fn is_near_loop(&self, expr: ExprId) -> bool {
        self.loops_around(expr).next().is_some() || self.facts.calls.is_near_loop(self.owner)
    }

    pub fn frequency(&self, expr: ExprId) -> Frequency {
        match self.loops_around(expr).next().is_some() {
            true => Frequency::Repeated,
            false => self.facts.calls.frequency(self.owner),
        }
    }

    /// The place that an expression names. An index stands for the whole of what is indexed.
    pub fn place(&self, expr: ExprId) -> Option<Place> {
        match &self.body[expr] {
            Expr::Local(root) => Some(Place { root: *root, fields: Vec::new() }),
            Expr::Deref(inner) | Expr::Expansion(inner) => self.place(*inner),
            Expr::Index { base, .. } => self.place(*base),
            Expr::Field { base, name } => self.place(*base).map(|mut place| {
                place.fields.extend((!self.is_indexed(*base)).then(|| name.clone()));
                place
            }),
            _ => None,
        }
    }

    /// Whether a place goes through an index.
    pub fn is_indexed(&self, expr: ExprId) -> bool {
        match self.body[expr] {
            Expr::Index { .. } => true,
            Expr::Deref(inner) | Expr::Expansion(inner) | Expr::Field { base: inner, .. } => self.is_indexed(inner),
            _ => false,
        }
    }

    /// The largest place that is projected from this expression: `a.b[0].c` for `a`.
    pub fn whole_place(&self, expr: ExprId) -> ExprId {
        match self.body.parent(expr).map(|parent| (parent, &self.body[parent])) {
            Some((parent, Expr::Field { .. } | Expr::Deref(_) | Expr::Expansion(_))) => self.whole_place(parent),
            Some((parent, Expr::Index { base, .. })) if *base == expr => self.whole_place(parent),
            _ => expr,
        }
    }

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
