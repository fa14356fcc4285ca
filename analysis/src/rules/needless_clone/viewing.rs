//! Adapts the uses of a `String` or a `Vec`, so that they work on a `&str` or a slice.

use super::reading::{Fate, Form, Reading, resolves_alike};
use crate::facts::{Code, Demand};
use crate::infer::Link;
use crate::tree::{BinaryOp, CmpOp, Expr, ExprId, LoopHead};
use crate::types::{Head, Prim};

/// The call that turns a view back into the type of `expr`.
pub(super) fn owning_call(code: Code, expr: ExprId) -> &'static str {
    if code.std_type(expr) == Some("String") { ".to_string()" } else { ".to_vec()" }
}

impl Reading<'_> {
    pub(super) fn viewed(&mut self, expr: ExprId, parent: ExprId) -> Option<Fate> {
        let code = self.code;
        let (own, whole) = (code.editable_outer(expr).ok()?, code.editable(parent).ok()?);
        match &code.body[parent] {
            Expr::Declare(declaration) if declaration.ty.is_none() => {
                self.is_kept = true;
                return self.local(code.body.simple_binding(declaration.pat).filter(|it| !it.1)?.0, Form::View);
            }
            Expr::Loop { head: LoopHead::For { pat, .. }, .. } => {
                self.extent.ends.push(parent);
                return self.iterated(expr, Form::Ref, *pat);
            }
            Expr::Index { base, .. } if *base == expr => return self.read(parent, Form::Place),
            Expr::Method(call) if call.receiver == expr && code.demand(expr) == Demand::Shared => {
                let is_of_view =
                    matches!(code.typed.link(parent), Link::Method { derefs: 1, .. }) && resolves_alike(code, parent);
                match code.std_call(parent)?.1 {
                    "as_str" | "as_slice" => self.patch.replace(code, own.tail().to(whole), "")?,
                    "len" | "is_empty" | "as_bytes" => {}
                    _ => is_of_view.then_some(())?,
                }
            }
            Expr::Binary { op: BinaryOp::CmpOp(CmpOp::Eq { .. }), left, right } => {
                let other = &code.typed[if *left == expr { *right } else { *left }];
                let is_text = code.facts.types.std_name(other) == Some("String")
                    || (other.head == Head::Ref && other.arg(0).head == Head::Prim(Prim::Str));
                (is_text && code.std_type(expr) == Some("String")).then_some(())?;
            }
            Expr::Borrow { mutable: false, .. } => {
                let call = code.body.parent(parent)?;
                let position = code.operands(call).iter().position(|&it| it == parent)?;
                let wanted = code.facts.types.signatures[code.callee(call)?].inputs.get(position)?;
                let is_view =
                    wanted.head == Head::Ref && matches!(wanted.arg(0).head, Head::Slice | Head::Prim(Prim::Str));
                is_view.then(|| self.patch.replace(code, whole.head().to(own.head()), ""))??;
            }
            _ => return None,
        }
        code.extend_over(expr, &mut self.extent);
        Some(Fate::Saved)
    }
}
