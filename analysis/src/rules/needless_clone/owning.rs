//! A function that copies an argument which its caller is about to drop takes it instead.

use super::callee::Callee;
use super::cloned::{Kind, is_same};
use super::moved::is_dying;
use super::patch::Patch;
use super::taking::{may_be_given, take};
use super::twin::Role;
use crate::edit::Names;
use crate::facts::{Code, WORD};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, TypeKind, TypeRef};
use crate::types::{Head, Ty};

const ROLE: Role = Role { suffix: "_owned", difference: "takes the value that it would copy" };

/// The edits that let a function own the parameter `local`, and the type that it then has.
fn own<'a>(code: Code<'a>, local: LocalId, written: &TypeRef) -> Option<(Patch, &'a Ty)> {
    let mut patch = Patch::default();
    let first = *take(&mut patch, code, local)?.first()?;
    let TypeKind::Ref { to, .. } = &written.kind else { return None };
    let text = |ty: &TypeRef| code.facts.model.sources.text(ty.at.span);
    let (name, ty) = match (&to.kind, first.kind) {
        // A named lifetime lets the reference outlast the call.
        _ if text(written).starts_with("&'") => return None,
        (_, Kind::Whole) => (text(to).to_owned(), code.typed[local].arg(0)),
        _ if code.alloc_crate() != "std" => return None,
        (TypeKind::Slice(element), _) => (format!("Vec<{}>", text(element)), first.ty()),
        _ => ("String".to_owned(), first.ty()),
    };
    // A larger value would make each frame of a recursion larger.
    let is_small = !code.facts.calls.is_deep(code.owner) || code.facts.size_of(ty).is_some_and(|size| size <= 4 * WORD);
    (is_small && may_be_given(code, ty)).then(|| patch.replace(code, written.at.span, name))??;
    Some((patch, ty))
}

/// Passes the owner of a borrowed argument, if that is a temporary or is never used again.
fn give(code: Code, argument: ExprId, ty: &Ty) -> Option<Patch> {
    let owner = match &code.body[argument] {
        Expr::Borrow { of, mutable: false } => *of,
        _ => code.std_method(argument, &["as_str", "as_slice"])?.receiver,
    };
    let mut patch = (is_same(&code.typed[owner], ty) && is_dying(code, owner)).then(Patch::default)?;
    patch.rewrite(code, argument, code.facts.model.sources.text(code.editable(owner).ok()?))?;
    code.place(owner).inspect(|place| patch.claim_local(code, place.root));
    Some(patch)
}

fn own_parameter(callee: Callee, position: usize) -> Option<Report> {
    let code = callee.code;
    let (local, _) = code.body.simple_binding(code.body.params[position]).filter(|(_, is_mutable)| !is_mutable)?;
    let name = &code.body[local].name;
    (code.typed[local].head == Head::Ref && name != "self").then_some(())?;
    let (changes, ty) = own(code, local, &callee.function.params[position])?;
    let givers = callee.calls().filter(|&(caller, call)| callee.twin_serves(caller, call));
    let given = givers
        .filter_map(|(caller, call)| Some(((caller, call), give(caller, *caller.operands(call).get(position)?, ty)?)));
    let (calls, edits): (Vec<(Code, ExprId)>, Vec<Patch>) = given.unzip();
    let patch = callee.change_for(&calls, edits, changes, &ROLE)?;
    let message = format!("`{}` copies `{name}`, which its callers are about to drop", callee.item.name);
    callee.report(&ROLE, message, &calls, patch, "take the argument by value")
}

pub(super) fn dying_argument(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    Callee::at_root(code, expr)?.find_parameter(own_parameter)
}
