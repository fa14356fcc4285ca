//! A getter that clones out of a `RefCell` returns the guard instead, if the cell is never written again.

use super::callee::Callee;
use super::cloned::{Cloned, Kind};
use super::patch::Patch;
use super::patterns::patterns_for;
use super::reading::{Form, Reading};
use super::twin::Role;
use crate::edit::Names;
use crate::facts::Code;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, PatKind, TypeKind};
use crate::types::Ty;

const ROLE: Role = Role { suffix: "_guard", difference: "lends the result" };

/// The one copy that makes a result, and whether an `Option` or a `Result` is around it.
fn sole_copy(code: Code, result: ExprId) -> Option<(Cloned, bool)> {
    match (code.std_call(result), code.operands(result).as_slice()) {
        (Some(("Option", "ok_or" | "ok_or_else")), &[inner, _]) => sole_copy(code, inner).filter(|it| it.1),
        (Some(("Option", "map")), &[_, closure]) => match &code.body[closure] {
            Expr::Closure(closure) if closure.result.is_none() => Some((Cloned::at(code, closure.body)?, true)),
            _ => None,
        },
        _ => Some((Cloned::at(code, result)?, false)),
    }
}

/// The call of `RefCell::borrow` that `expr` is a field of.
fn guard_of(code: Code, expr: ExprId) -> Option<ExprId> {
    let Expr::Field { base, .. } = code.body[expr] else { return None };
    if code.std_call(base) == Some(("RefCell", "borrow")) { Some(base) } else { guard_of(code, base) }
}

/// The types of which the code around `value` gets to see a reference.
fn exposed<'a>(code: Code<'a>, value: ExprId) -> Vec<&'a Ty> {
    let matched = code.body.parent(value).filter(|&it| matches!(code.body[it], Expr::Borrow { .. })).unwrap_or(value);
    let Some(pats) = patterns_for(code, matched) else { return vec![&code.typed[value]] };
    let mut types = Vec::new();
    for pat in pats {
        code.body.walk_pat(pat, &mut |part| {
            types.extend(matches!(code.body[part].kind, PatKind::Bind { .. }).then(|| code.typed[part].peeled()));
        });
    }
    types
}

/// Has a call use the guard as a temporary, which ends just where the clone did.
fn inspection(code: Code, call: ExprId, is_wrapped: bool) -> Option<Patch> {
    let unwraps =
        |&it: &ExprId| matches!(code.body[it], Expr::Try(_)) || code.std_method(it, &["unwrap", "expect"]).is_some();
    let value = if is_wrapped { code.body.parent(call).filter(unwraps)? } else { call };
    let (mut reading, lenders) = (Reading::new(code), code.lenders(*code.operands(call).first()?));
    reading.read_only(value, Form::Place)?;
    let is_sound = lenders.loans.is_empty()
        && !reading.is_kept
        && !code.is_in_unsafe(call)
        && !code.awaits(code.body.root())
        && exposed(code, value).iter().all(|ty| !code.facts.storage_is_seen(ty, code.krate()));
    let is_field = code.body.parent(value).is_some_and(|it| matches!(code.body[it], Expr::Field { .. }));
    (is_field || reading.patch.prefix(code, value, "*").is_some()).then_some(())?;
    reading.retyped.iter().for_each(|&local| reading.patch.claim_local(code, local));
    is_sound.then_some(reading.patch)
}

pub(super) fn guarded_result(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let callee = Callee::at_root(code, expr).filter(|it| it.function.has_self && it.function.params.len() == 1)?;
    let [result] = code.results()[..] else { return None };
    let (cloned, is_wrapped) = sole_copy(code, result).filter(|(it, _)| it.kind == Kind::Whole)?;
    let guard = guard_of(code, cloned.source)?;
    let lenders = code.lenders(code.operands(guard)[0]);
    let is_from_self = lenders.loans.is_empty() && !lenders.is_fleeting;
    // The original outlives the guard, so the clone was never the last owner of anything that the two share.
    (is_from_self && code.facts.clone_may_allocate(cloned.ty()) && code.facts.clone_is_quiet(cloned.ty()))
        .then_some(())?;
    let builders = code.facts.cell_builders(code.typed[guard].arg(0))?;
    let written = match callee.function.result.as_ref()? {
        plain if !is_wrapped => plain,
        wrapped => {
            if let TypeKind::Path(path) = &wrapped.kind {
                path.segments.last()?.args.first()?
            } else {
                return None;
            }
        }
    };
    let (mut changes, sources) = (Patch::default(), &code.facts.model.sources);
    let name = if code.alloc_crate() == "std" { "std::cell::Ref" } else { "core::cell::Ref" };
    let fields = sources.text(code.editable_outer(guard).ok()?.tail().to(code.editable(cloned.source).ok()?));
    changes.rewrite(code, cloned.expr, format!("{name}::map({}, |inner| &inner{fields})", code.text(guard)))?;
    changes.replace(code, written.at.span, format!("{name}<'_, {}>", sources.text(written.at.span)))?;
    let served = callee.calls().filter(|&(it, call)| callee.twin_serves(it, call) && !builders.contains(&it.owner));
    let adapted = served.filter_map(|(caller, call)| Some(((caller, call), inspection(caller, call, is_wrapped)?)));
    let (gains, edits): (Vec<(Code, ExprId)>, Vec<Patch>) = adapted.unzip();
    let patch = callee.change_for(&gains, edits, changes, &ROLE)?;
    let message = format!("`{}` clones a result that its callers only read", callee.item.name);
    callee.report(&ROLE, message, &gains, patch, "lend the result through its cell's guard")
}
