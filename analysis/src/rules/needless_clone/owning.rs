//! A function that copies an argument which its caller is about to drop takes it instead.

use super::copied::{Copied, Kind, is_same};
use super::moved::{is_owned, put};
use super::patch::Patch;
use super::reading::resolves_alike;
use super::twin::{Callee, Role};
use crate::edit::Names;
use crate::facts::{Code, Demand};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, TypeKind, TypeRef};
use crate::types::{Head, Ty};

const ROLE: Role = Role { suffix: "_owned", difference: "takes the value that it would copy" };

/// The edits that let a function own the parameter `local`, and the type that it then has.
fn take<'a>(code: Code<'a>, local: LocalId, written: &TypeRef) -> Option<(Patch, &'a Ty)> {
    let copy_of = |used: ExprId| Copied::at(code, code.body.parent(used)?).filter(|it| it.kind != Kind::Inside);
    let is_taken = |copied: &Copied| {
        code.demand(copied.expr) == Demand::Move && code.is_last_use(copied.source) && copied.is_only_a_cost()
    };
    let taken: Vec<Copied> = code.body[local].uses.iter().filter_map(|&used| copy_of(used)).filter(is_taken).collect();
    let (first, mut patch) = (taken.first()?, Patch::default());
    let TypeKind::Ref { to, .. } = &written.kind else { return None };
    let text = |ty: &TypeRef| code.facts.model.sources.text(ty.at.span);
    let (owned, view) = match (&to.kind, first.kind) {
        (_, Kind::Whole) => (text(to).to_owned(), None),
        _ if code.alloc_crate() != "std" => return None,
        (TypeKind::Slice(element), _) => (format!("Vec<{}>", text(element)), Some(".as_slice()")),
        _ => ("String".to_owned(), Some(".as_str()")),
    };
    patch.replace(code, written.at.span, owned)?;
    for &used in &code.body[local].uses {
        let parent = code.body.parent(used)?;
        match &code.body[parent] {
            _ if code
                .captors(used, local)
                .any(|it| matches!(&code.body[it], Expr::Closure(it) if it.is_move || it.is_async)) =>
            {
                return None;
            }
            _ if taken.iter().any(|it| it.source == used) => put(&mut patch, code, parent, code.text(used))?,
            Expr::Field { .. } => {}
            Expr::Index { base, .. } if *base == used => {}
            Expr::Format(format) if format.holes.iter().any(|it| it.value == used && it.style != "Pointer") => {}
            Expr::Method(call) if call.receiver == used && is_inherent(code, parent) => {}
            _ => match view {
                Some(view) => patch.suffix(code, used, view)?,
                None => patch.prefix(code, used, "&")?,
            },
        }
    }
    patch.claim_local(code, local);
    Some((patch, first.ty()))
}

/// Whether a method call means the same on the owner as on a reference to it.
fn is_inherent(code: Code, call: ExprId) -> bool {
    let has_rival = |name| code.facts.types.trait_members(name).iter().any(|it| !it.is_std());
    code.callee(call).is_some_and(|it| code.facts.types.is_inherent(it) && !has_rival(&code.facts.model[it].name))
        && resolves_alike(code, call)
}

/// Passes the owner of a borrowed argument, if that is a temporary or is never used again.
fn give(code: Code, argument: ExprId, ty: &Ty) -> Option<Patch> {
    let owner = match &code.body[argument] {
        Expr::Borrow { of, mutable: false } => *of,
        _ => code.std_method(argument, &["as_str", "as_slice"])?.receiver,
    };
    let is_temporary =
        matches!(code.body[owner], Expr::Call { .. } | Expr::Method(_) | Expr::Format(_) | Expr::Vec(_) | Expr::Try(_));
    let is_dying = is_same(&code.typed[owner], ty)
        && (is_temporary && Copied::at(code, owner).is_none() || is_owned(code, owner) && code.is_last_use(owner));
    let mut patch = (is_dying && !code.is_in_unsafe(argument)).then(Patch::default)?;
    patch.rewrite(code, argument, code.facts.model.sources.text(code.editable(owner).ok()?))?;
    code.place(owner).inspect(|place| patch.claim_local(code, place.root));
    Some(patch)
}

fn own_parameter(callee: Callee, position: usize) -> Option<Report> {
    let code = callee.code;
    let (local, _) = code.body.simple_binding(code.body.params[position]).filter(|(_, is_mutable)| !is_mutable)?;
    let name = &code.body[local].name;
    (code.typed[local].head == Head::Ref && name != "self").then_some(())?;
    let (changes, ty) = take(code, local, &callee.function.params[position])?;
    let givers = callee.calls().filter(|&(caller, call)| callee.twin_serves(caller, call));
    let given = givers
        .filter_map(|(caller, call)| Some(((caller, call), give(caller, *caller.operands(call).get(position)?, ty)?)));
    let (calls, edits): (Vec<(Code, ExprId)>, Vec<Patch>) = given.unzip();
    let in_place = callee.may_change() && calls.len() == callee.calls().count();
    let mut patch = if in_place { changes } else { calls.first().and_then(|_| callee.twin(changes, &ROLE))? };
    for (&(caller, call), mut edits) in calls.iter().zip(edits) {
        (in_place || callee.redirect(&mut edits, caller, call, &ROLE).is_some()).then_some(())?;
        patch.absorb(caller, &edits)?;
    }
    let message = format!("`{}` copies `{name}`, which its callers are about to drop", callee.item.name);
    callee.report(&ROLE, message, &calls, patch, "take the argument by value")
}

pub(super) fn dying_argument(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let callee = Callee::at_root(code, expr)?;
    let is_free = !code.facts.may_borrow(&code.facts.types.signatures[code.owner].output);
    (0..code.body.params.len()).filter(|_| is_free).find_map(|position| own_parameter(callee, position))
}
