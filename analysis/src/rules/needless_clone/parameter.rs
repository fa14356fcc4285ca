//! A private function that only reads an argument, which its callers clone for it, borrows it.

use super::callee::Callee;
use super::cloned::{Cloned, Kind, is_only_a_cost};
use super::patch::Patch;
use super::reading::{Fate, Form, Reading};
use super::twin::Role;
use crate::edit::Names;
use crate::facts::{Code, Extent};
use crate::rules::Report;
use crate::tree::ExprId;
use crate::types::Head;

const ROLE: Role = Role { suffix: "_borrowing", difference: "borrows its argument" };

/// Passes the original of a cloned argument, if it can stay borrowed throughout the call.
fn pass_original(code: Code, call: ExprId, argument: ExprId) -> Option<Patch> {
    let cloned = Cloned::at(code, argument).filter(|it| it.kind == Kind::Whole && !code.is_in_unsafe(argument))?;
    let (mut patch, lenders) = (Patch::default(), code.lenders(cloned.source));
    if cloned.unwrap(&mut patch)? == Form::Place {
        patch.prefix(code, argument, "&")?;
    }
    let mut extent = Extent::default();
    extent.ends.push(call);
    let mut breaches = lenders.loans.iter().flat_map(|loan| code.breaches(loan));
    let is_breached = breaches.any(|at| code.body.contains(call, at) || code.outlasts(argument, &extent, at));
    lenders.locals.iter().filter(|&&it| !code.typed[it].is_ref()).for_each(|&it| patch.claim_local(code, it));
    (!is_breached && !code.awaits(call)).then_some(patch)
}

fn borrow_parameter(callee: Callee, position: usize) -> Option<Report> {
    let code = callee.code;
    let (local, _) = code.body.simple_binding(code.body.params[position]).filter(|(_, is_mutable)| !is_mutable)?;
    let (ty, name) = (&code.typed[local], &code.body[local].name);
    let argument = |caller: Code, call: ExprId| caller.operands(call).get(position).cloned();
    let is_cloned = |(caller, call)| argument(caller, call).and_then(|it| Cloned::at(caller, it)).is_some();
    if !matches!(ty.head, Head::Adt(_)) || name == "self" || !callee.calls().any(is_cloned) {
        return None;
    }
    let mut reading = Reading::new(code);
    reading.local(local, Form::Ref).filter(|&fate| fate == Fate::Saved && is_only_a_cost(code, ty))?;
    reading.patch.precede(code, callee.function.params[position].at, "&")?;
    reading.retyped.iter().for_each(|&it| reading.patch.claim_local(code, it));
    let (mut patch, mut gains) = (reading.patch, Vec::new());
    for (caller, call) in callee.calls() {
        let argument = argument(caller, call).filter(|_| caller.owner != code.owner)?;
        let mut edits = Patch::default();
        match pass_original(caller, call, argument) {
            Some(original) => {
                gains.push((caller, call));
                edits = original;
            }
            // A borrowed temporary would last across the `.await`.
            None if caller.awaits(caller.body.root()) => return None,
            // This caller would now pay for a clone that some branch of the function makes.
            None if reading.clones_later || !caller.is_postfix_operand(argument) => return None,
            None => edits.rewrite(caller, argument, format!("&{}", caller.text(argument)))?,
        }
        patch.absorb(caller, &edits)?;
    }
    let message = format!("`{}` only reads `{name}`, which its callers clone for it", callee.item.name);
    callee.report(&ROLE, message, &gains, patch, "borrow the argument")
}

pub(super) fn read_argument(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    Callee::at_root(code, expr).filter(Callee::may_change)?.find_parameter(borrow_parameter)
}
