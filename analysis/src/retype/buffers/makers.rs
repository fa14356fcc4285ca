//! Has the expressions that make a new buffer make a recycled one at once.

use super::Buffers;
use super::rewrite::{macro_name, surround};
use crate::edit::{Draft, Step};
use crate::facts::{Code, RECASINGS};
use crate::infer::Link;
use crate::retype::{Kin, fits_frame};
use crate::tree::{Expr, ExprId};
use crate::types::{Head, Prim};

pub(super) const COPYING_METHODS: &[&str] = &["to_string", "to_owned", "to_vec"];

/// A function of the runtime's type that stands in for a method call.
struct Maker {
    function: &'static str,
    /// The receiver of the call.
    source: ExprId,
    /// What must go before the receiver to make it the argument.
    view: String,
}

fn maker(code: Code, expr: ExprId) -> Option<Maker> {
    let call = code.body.method(expr).filter(|call| code.body.is_editable(call.receiver))?;
    let Link::Method { callee, derefs, .. } = code.typed.link(expr) else { return None };
    let (source, (owner, name)) = (call.receiver, code.facts.types.std_function(callee)?);
    let (ty, contents) = (&code.typed[source], contents_of(code, source));
    // A type with `Deref` may lack `Display`, and so may a generic one that has `ToString`.
    let is_displayed =
        usize::from(derefs) <= ty.references() && matches!(ty.peeled().head, Head::Adt(_) | Head::Prim(_));
    let (function, view) = match (owner, name, contents) {
        (_, _, Some(view)) if COPYING_METHODS.contains(&name) => ("from", view),
        ("", _, Some(view)) => (RECASINGS.iter().find(|&&method| method == name)?.strip_prefix("to_")?, view),
        ("Cow", "into_owned", _) if derefs == 0 && ty.arg(0).head == Head::Prim(Prim::Str) => ("from", String::new()),
        ("ToString", _, _) if is_displayed => ("displayed", if ty.head == Head::Ref { "" } else { "&" }.to_owned()),
        _ => return None,
    };
    Some(Maker { function, source, view })
}

/// What must go before an expression to get the `char`, `&str` or `&[T]` that it leads to.
fn contents_of(code: Code, source: ExprId) -> Option<String> {
    let (mut ty, mut derefs) = (&code.typed[source], 0);
    loop {
        let name = code.facts.types.std_name(ty);
        match ty.head {
            Head::Prim(Prim::Char) => return Some("*".repeat(derefs)),
            Head::Prim(Prim::Str) | Head::Slice => break,
            _ if matches!(name, Some("String" | "Vec")) => return Some(format!("&*{}", "*".repeat(derefs))),
            _ if ty.is_ref() || matches!(name, Some("Box" | "Rc" | "Arc" | "Sc" | "Cow")) => ty = ty.arg(0),
            _ => return None,
        }
        derefs += 1;
    }
    let is_view = derefs == 1 && code.typed[source].head == Head::Ref;
    Some(if is_view { String::new() } else { format!("&{}", "*".repeat(derefs)) })
}

/// Whether the runtime's macro can take the place of std's. Its `vec!` lists the elements on the stack first.
fn has_twin(code: Code, expr: ExprId) -> bool {
    match code.body[expr] {
        Expr::Format(_) => true,
        Expr::Vec(inner) => match &code.body[inner] {
            Expr::Array(elements) if elements.len() <= 1 => true,
            Expr::Array(elements) => {
                let size = code.facts.size_of(code.typed[expr].arg(0));
                size.is_some_and(|size| fits_frame(code, size * (elements.len() as u64 - 1)))
            }
            _ => false,
        },
        _ => false,
    }
}

/// The array in `[a, b].concat()`, if it lists `str`s.
fn concatenated(code: Code, expr: ExprId) -> Option<ExprId> {
    let parts = code.std_method(expr, &["concat"])?.receiver;
    let is_text = code.typed[parts].arg(0).arg(0).head == Head::Prim(Prim::Str) && code.typed[parts].arg(0).is_ref();
    (matches!(code.body[parts], Expr::Array(_)) && is_text && code.body.is_editable(parts)).then_some(parts)
}

/// Whether the expression can take a recycled allocation.
pub(super) fn is_direct(code: Code, expr: ExprId) -> bool {
    maker(code, expr).is_some() || has_twin(code, expr) || concatenated(code, expr).is_some()
}

impl Buffers<'_> {
    /// Has an expression that makes std's type make the runtime's.
    pub(super) fn make(&self, draft: &mut Draft, code: Code, expr: ExprId) -> Step {
        let (ty, scope) = (self.recycled_type(), self.facts.model[code.owner].scope);
        // What comes in through a handover is std's own value, and may be shared with a piece that stays.
        let is_fresh = self.is_member(&code.typed[expr]);
        let whole = code.editable(expr)?;
        if let Some(name) = macro_name(code, expr).filter(|_| has_twin(code, expr)) {
            draft.replace(name, if self.is_text() { "alloctune::format" } else { "alloctune::vec" });
            draft.release_macro(scope, name);
        } else if let Some(Maker { function, source, view }) = maker(code, expr) {
            let inner = if view.is_empty() { code.editable(source)? } else { code.editable_outer(source)? };
            draft.rewrap(whole, inner, format!("{ty}::{function}({view}"), ")");
            draft.release_copying(scope, whole);
        } else if let Some(parts) = concatenated(code, expr) {
            draft.rewrap(whole, code.editable(parts)?, format!("{ty}::concat(&"), ")");
        } else {
            return surround(draft, code, expr, &format!("{ty}::from_std("), ")");
        }
        if is_fresh && code.site(expr).is_some() {
            draft.witness(whole, if self.is_text() { "std_string" } else { "std_vec" });
        }
        Ok(())
    }
}
