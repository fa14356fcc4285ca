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
pub(super) struct Copied<'a> {
    pub code: Code<'a>,
    pub expr: ExprId,
    pub source: ExprId,
    pub kind: Kind,
}

pub(super) fn is_same(a: &Ty, b: &Ty) -> bool {
    a.head.kind() == b.head.kind() && a.could_be(b)
}

impl<'a> Copied<'a> {
    pub fn at(code: Code<'a>, expr: ExprId) -> Option<Copied<'a>> {
        let (source, name) = match &code.body[expr] {
            Expr::Method(call) if call.args.is_empty() => (call.receiver, call.name.as_str()),
            Expr::Call { args, .. } if args.len() == 1 => match code.body[args[0]] {
                Expr::Borrow { of, mutable: false } => (of, code.std_call(expr)?.1),
                _ => (args[0], code.std_call(expr)?.1),
            },
            _ => return None,
        };
        let is_copy = match name {
            "clone" | "to_owned" | "to_vec" | "cloned" => true,
            "to_string" => code.std_type(source) == Some("String") || code.typed[source].peeled().is_unsized(),
            "from" | "into" => {
                code.typed[code.operands(expr)[0]].head == Head::Ref
                    && matches!(code.facts.types.std_name(&code.typed[expr]), Some("String" | "Vec"))
            }
            _ => false,
        };
        code.callee(expr).filter(|callee| is_copy && callee.is_std())?;
        let (from, to) = (code.typed[source].peeled(), &code.typed[expr]);
        let kind = match (from.head, code.facts.types.std_name(to)) {
            (_, Some("Option" | "Iter")) if name == "cloned" && code.body.method(expr).is_some() => Kind::Inside,
            _ if name == "cloned" => return None,
            (Head::Prim(Prim::Str), Some("String")) => Kind::Widened,
            (Head::Slice, Some("Vec")) if is_same(from.arg(0), to.arg(0)) => Kind::Widened,
            _ if is_same(from, to) => Kind::Whole,
            _ => return None,
        };
        Some(Copied { code, expr, source, kind })
    }

    /// The type of what is copied.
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
