//! The ways to spell a copy.

use crate::facts::Code;
use crate::tree::{Expr, ExprId};
use crate::types::{Head, Prim, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A `T` from a `T`, or from a reference to one.
    Whole,
    /// A `String` from a `&str`, or a `Vec` from a slice.
    Widened,
    /// `cloned()` on an `Option` or an iterator.
    Inside,
}

/// An expression that copies `source`.
#[derive(Clone, Copy)]
pub(super) struct Cloned<'a> {
    pub code: Code<'a>,
    pub expr: ExprId,
    pub source: ExprId,
    pub kind: Kind,
}

pub(super) fn is_same(a: &Ty, b: &Ty) -> bool {
    a.head.kind() == b.head.kind() && a.could_be(b)
}

impl<'a> Cloned<'a> {
    pub fn at(code: Code<'a>, expr: ExprId) -> Option<Cloned<'a>> {
        if let Some(call) = code.std_method(expr, &["cloned"]) {
            return Some(Cloned { code, expr, source: call.receiver, kind: Kind::Inside });
        }
        let (source, name) = code.copying_call(expr)?;
        let source = match code.body[source] {
            Expr::Borrow { of, mutable: false } if code.body.method(expr).is_none() => of,
            _ => source,
        };
        let (from, to) = (code.typed[source].peeled(), &code.typed[expr]);
        let kind = match (from.head, code.facts.types.std_name(to)) {
            (Head::Prim(Prim::Str), Some("String")) => Kind::Widened,
            (Head::Slice, Some("Vec")) if is_same(from.arg(0), to.arg(0)) => Kind::Widened,
            // A `From<&T>` for any other `T` is written by hand.
            (_, Some("String" | "Vec")) if is_same(from, to) => Kind::Whole,
            _ if is_same(from, to) && matches!(name, "clone" | "to_owned") => Kind::Whole,
            _ => return None,
        };
        Some(Cloned { code, expr, source, kind })
    }

    /// The type of what is cloned.
    pub fn ty(&self) -> &'a Ty {
        let ty = &self.code.typed[self.expr];
        if self.kind == Kind::Inside { ty.arg(0) } else { ty }
    }

    /// Whether it may allocate, and nothing else comes of it.
    pub fn is_only_a_cost(&self) -> bool {
        !self.code.is_in_unsafe(self.expr) && is_only_a_cost(self.code, self.ty())
    }
}

impl Code<'_> {
    /// The text of an expression or, if that is long, its type.
    pub(super) fn brief(&self, expr: ExprId) -> String {
        let text = self.text(expr);
        if text.len() > 40 || text.contains('\n') {
            self.facts.types.display(&self.typed[expr])
        } else {
            text.to_owned()
        }
    }
}

/// Whether cloning a value of this type may allocate, and nothing else comes of it.
pub(super) fn is_only_a_cost(code: Code, ty: &Ty) -> bool {
    code.facts.clone_may_allocate(ty) && code.facts.clone_is_alike(ty, code.krate())
}
