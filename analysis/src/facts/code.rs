//! One body with its types.

use super::{Facts, Frequency};
use crate::Span;
use crate::infer::{Answer, Link, Typed};
use crate::tree::{Body, CrateId, Expr, ExprId, ItemId, LocalId, MethodCall, Name};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub facts: &'a Facts<'a>,
    pub owner: ItemId,
    pub body: &'a Body,
    pub typed: &'a Typed,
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

    pub fn may_run_often(&self, expr: ExprId) -> bool {
        // No call leads to a destructor, and it runs once for each value.
        let is_destructor = self.facts.model[self.owner].name == "drop";
        (is_destructor || self.frequency(expr) > Frequency::Rare)
            && !self.facts.is_test_only(self.owner, self.span(expr))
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
}
