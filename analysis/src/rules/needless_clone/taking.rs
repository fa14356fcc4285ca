//! Adapts the uses of a reference to its owning the value, so that a copy at its last use becomes a move.

use super::cloned::{Cloned, Kind};
use super::moved::{is_movable_part, put};
use super::patch::Patch;
use super::reading::resolves_alike;
use crate::facts::{Code, Demand};
use crate::infer::Answer;
use crate::tree::{Expr, ExprId, LocalId};
use crate::types::{Head, Ty};

/// The copy of the variable at `used`, or of a field of it, after which nothing needs the original.
fn last_copy(code: Code, used: ExprId) -> Option<Cloned> {
    let whole = code.whole_place(used);
    let cloned = Cloned::at(code, code.body.parent(whole)?).filter(|it| it.source == whole)?;
    let is_movable = if whole == used {
        cloned.kind != Kind::Inside
    } else {
        cloned.kind == Kind::Whole && is_movable_part(code, whole, 1)
    };
    (is_movable && code.demand(cloned.expr) == Demand::Move && code.is_last_use(whole) && cloned.is_only_a_cost())
        .then_some(cloned)
}

/// Whether a value may move elsewhere and be dropped there, piece by piece.
pub(super) fn may_be_given(code: Code, ty: &Ty) -> bool {
    code.facts.is_inert(ty) && !code.facts.storage_is_seen(ty, code.krate())
}

/// Whether a method call means the same on the owner as on a reference to it.
fn is_inherent(code: Code, call: ExprId) -> bool {
    let has_rival = |name| code.facts.types.trait_members(name).iter().any(|it| !it.is_std());
    code.callee(call).is_some_and(|it| code.facts.model.is_inherent(it) && !has_rival(&code.facts.model[it].name))
        && resolves_alike(code, call)
}

/// Lets `local` own what it refers to, a `String` for a `&str` and a `Vec` for a slice. Returns the copies saved.
pub(super) fn take<'a>(patch: &mut Patch, code: Code<'a>, local: LocalId) -> Option<Vec<Cloned<'a>>> {
    let (ty, mut taken) = (Some(&code.typed[local]).filter(|ty| ty.head == Head::Ref)?.arg(0), Vec::new());
    for &used in &code.body[local].uses {
        let parent = code.body.parent(used)?;
        if code.captors(used, local).any(|it| matches!(&code.body[it], Expr::Closure(it) if it.is_move || it.is_async))
        {
            return None;
        }
        if let Some(cloned) = last_copy(code, used).filter(|_| !ty.is_ref()) {
            put(patch, code, cloned.expr, code.text(cloned.source))?;
            taken.push(cloned);
            continue;
        }
        match &code.body[parent] {
            Expr::Field { .. } => {}
            Expr::Index { base, .. } if *base == used => {}
            Expr::Deref(_) if !ty.is_unsized() && code.body.outer(parent) == code.span(parent) => {
                patch.rewrite(code, parent, code.text(used))?;
            }
            Expr::Format(format) if format.holes.iter().any(|it| it.value == used && it.style != "Pointer") => {}
            Expr::Method(call)
                if call.receiver == used && is_inherent(code, parent) && code.is_copy(ty) != Answer::Maybe => {}
            _ if ty.head == Head::Slice => patch.suffix(code, used, ".as_slice()")?,
            _ if ty.is_unsized() => patch.suffix(code, used, ".as_str()")?,
            _ => patch.prefix(code, used, "&")?,
        }
    }
    patch.claim_local(code, local);
    Some(taken)
}
