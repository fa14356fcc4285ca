//! A clone of a value that is never used again becomes a move.

use super::borrowed::borrow;
use super::cloned::{Cloned, Kind};
use super::patch::Patch;
use crate::Span;
use crate::edit::Names;
use crate::facts::{Code, Demand, Frequency};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId};

/// Whether `expr` is a variable, or a field that can be moved out of one once it has `references` fewer.
pub(super) fn is_movable_part(code: Code, expr: ExprId, references: u8) -> bool {
    let (Expr::Field { base, .. }, Link::Field { derefs, .. }) = (&code.body[expr], code.typed.link(expr)) else {
        return code.body.local(expr).is_some_and(|local| !may_be_reference(code, local))
            && code.typed[expr].is_ref() == (references > 0);
    };
    let ty = code.typed[*base].peeled();
    derefs == code.body.local(*base).map_or(0, |_| references)
        && !code.typed[expr].is_ref()
        && !ty.adt().is_some_and(|adt| code.facts.model[adt].attributes.is_foreign_facing)
        && !code.facts.implements_by_hand(ty, "Drop")
        && !ty.adt().is_some_and(|adt| code.facts.model[adt].attributes.derives.iter().any(|it| it.contains("Drop")))
        && is_movable_part(code, *base, references)
}

/// Whether a pattern takes the variable out of what an unknown function passes to a closure. The pattern then gives it
/// the type of the part, though it binds a reference if it is matched against one.
fn may_be_reference(code: Code, local: LocalId) -> bool {
    let is_unwritten = |local: LocalId| {
        let Some(closure) = code.body[local].binder else { return false };
        let Expr::Closure(it) = &code.body[closure] else { return false };
        let is_unknown =
            |call| matches!(code.body[call], Expr::Method(_) | Expr::Call { .. }) && code.callee(call).is_none();
        it.params.iter().any(|(_, written)| written.is_none()) && code.body.parent(closure).is_some_and(is_unknown)
    };
    let whole = |part: &LocalId| code.place(code.origin(*part)?).map(|it| it.root);
    !code.typed[local].is_ref() && std::iter::successors(Some(local), whole).any(is_unwritten)
}

/// Whether `expr` is a temporary that is no mere copy, or a variable or field that is never used again.
pub(super) fn is_dying(code: Code, expr: ExprId) -> bool {
    let is_temporary = matches!(
        code.body[expr],
        Expr::Call { .. } | Expr::Method(_) | Expr::Format(_) | Expr::Vec(_) | Expr::Record(_) | Expr::Try(_)
    );
    !code.is_in_unsafe(expr)
        && (is_temporary && Cloned::at(code, expr).is_none()
            || is_movable_part(code, expr, 0) && code.is_last_use(expr))
}

/// Writes `text` in place of `expr`, as a shorthand if it is the name of the field that `expr` fills.
pub(super) fn put(patch: &mut Patch, code: Code, expr: ExprId, text: &str) -> Option<()> {
    let span = code.editable(expr).ok()?;
    let before = &code.facts.model.sources[span.file].text[..span.start as usize];
    let is_named = match code.body.parent(expr).map(|parent| &code.body[parent]) {
        Some(Expr::Record(record)) => record.fields.iter().any(|field| field.value == expr && field.name == text),
        _ => false,
    };
    let start = before.strip_suffix(&format!("{text}: ")).filter(|_| is_named).map_or(span.start, |it| it.len() as u32);
    patch.replace(code, Span { start, ..span }, text)
}

pub(super) fn at_last_use(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let cloned = Cloned::at(code, expr).filter(|it| it.kind == Kind::Whole && is_movable_part(code, it.source, 0))?;
    let is_needless = code.frequency(expr) > Frequency::Rare
        && code.demand(expr) == Demand::Move
        && code.is_last_use(cloned.source)
        && cloned.is_only_a_cost()
        && borrow(cloned).is_none();
    let mut patch = is_needless.then(Patch::default)?;
    put(&mut patch, code, expr, code.facts.model.sources.text(code.editable(cloned.source).ok()?))?;
    patch.claim_local(code, code.place(cloned.source)?.root);
    let subject = code.brief(cloned.source);
    let message = format!("`{subject}` is cloned and never used again");
    Some(code.report(expr, &subject, message, "its last use", patch.finish(code, "move the original")))
}
