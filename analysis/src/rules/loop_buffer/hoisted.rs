//! Moves a buffer's declaration in front of the loops around it, or around the calls of its function.

use super::buffer::Buffer;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, Origin};
use crate::types::Head;
use crate::{Blocker, Span};

/// With more, the new parameter is a nuisance.
const MAX_CALLERS: usize = 4;
const MAX_PARAMETERS: usize = 6;

/// The statement around a loop, if a variable that is declared before it can serve all of the loop's turns.
fn statement_before(code: Code, repeater: ExprId) -> Option<ExprId> {
    let (statement, _) = code.statement_of(repeater)?;
    let mut between = code.body.ancestors(repeater).take_while(|&it| it <= statement);
    let is_spent = match &code.body[repeater] {
        // The iterator must be drained on the spot.
        Expr::Closure(closure) => {
            let mut calls = code.body.ancestors(repeater).take_while(|&it| code.body.method(it).is_some());
            !closure.is_move
                && calls.any(|it| {
                    code.callee(it).is_some()
                        && !code.typed[it]
                            .any(&|ty| code.facts.types.std_name(ty) == Some("Iter") || ty.head == Head::Unknown)
                })
        }
        _ => true,
    };
    (is_spent && !between.any(|it| matches!(code.body[it], Expr::Closure(_)))).then_some(statement)
}

/// Whether what the buffer's elements borrow outlasts the loop, and stays unchanged in it.
fn borrows_outlast(code: Code, local: LocalId, repeater: ExprId) -> bool {
    let filling = code.body[local].uses.iter().filter(|&&used| code.demand(used) == Demand::Unique);
    let calls = filling.filter_map(|&used| {
        code.body.ancestors(used).find(|&it| !matches!(code.body[it], Expr::Borrow { .. } | Expr::Index { .. }))
    });
    let stored = calls.flat_map(|it| code.body.children(it)).chain(code.origin(local));
    let loans = stored.filter(|&it| code.facts.may_borrow(&code.typed[it])).flat_map(|it| code.lenders(it).loans);
    loans.map(|loan| loan.place).filter(|place| place.root != local).all(|place| {
        let ty = &code.typed[place.root];
        match code.is_declared_within(place.root, repeater) {
            true => matches!(ty.head, Head::Prim(_)) || code.facts.types.std_name(ty) == Some("Iter"),
            false => !code.changes(&place, repeater),
        }
    })
}

/// The statement before which one buffer can serve every run of `expr`: the outermost loop that `may_leave` accepts.
fn outermost_loop(code: Code, expr: ExprId, may_leave: impl Fn(ExprId) -> bool) -> Option<ExprId> {
    let repeaters: Vec<ExprId> = code.loops_around(expr).collect();
    let mut before = None;
    for outer in code.body.ancestors(expr) {
        let turns_again = || code.exits(outer).any(|it| matches!(code.body[it], Expr::Continue));
        match &code.body[outer] {
            // A branch that ends the loop runs once.
            Expr::Block(_) if code.typed[outer].head == Head::Never && !turns_again() => break,
            _ if repeaters.contains(&outer) => match statement_before(code, outer).filter(|_| may_leave(outer)) {
                Some(found) if !code.is_gated_within(code.span(expr), code.span(code.body.parent(found)?)) => {
                    before = Some(found)
                }
                _ => break,
            },
            Expr::Closure(_) => break,
            _ => {}
        }
    }
    before.filter(|&it| code.body.parent(it).is_some_and(|block| !code.awaits(block)))
}

pub(super) fn buffer_in_loop(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let buffer = Buffer::at(code, statement)?;
    let borrows = code.facts.may_borrow(&code.typed[buffer.made]);
    let before = outermost_loop(code, statement, |outer| !borrows || borrows_outlast(code, buffer.local, outer))?;
    let fix = code.editable_outer(before).and_then(|span| {
        let name = buffer.name_before(before, names);
        let mut draft = Draft::new(code.facts, format!("make `{}` once, and clear it in each turn", buffer.old_name()));
        draft.insert_before(
            span,
            &format!("let mut {name}{};", buffer.start.declaration(code, buffer.declaration, buffer.made)),
        );
        buffer.reuse(&mut draft, &name, format!("{name}.clear();"), |_| None)?;
        draft.finish()
    });
    Some(buffer.report("each turn of the loop", fix))
}

/// A buffer in a private function that a loop calls. The caller now makes it, and lends it.
pub(super) fn buffer_in_helper(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let ((buffer, ty), facts) = (Buffer::once_a_call(code, statement)?, code.facts);
    let (item, output) = (&facts.model[code.owner], &facts.types.signatures[code.owner].output);
    let function = item.function()?;
    let is_ours = (item.parent.is_none() || facts.model.is_inherent(code.owner))
        && !item.attributes.is_foreign_facing
        && !function.is_async
        && !facts.exports.contains(code.owner)
        && !facts.has_unseen_callers(code.owner);
    let calls: Vec<(Code, ExprId)> = facts.calls_of(code.owner).filter(|_| is_ours).collect();
    // The result's lifetime could no longer be left out.
    if facts.may_borrow(output)
        || calls.len() > MAX_CALLERS
        || function.params.len() >= MAX_PARAMETERS
        || !calls.iter().any(|&(caller, call)| {
            caller.owner != code.owner
                && outermost_loop(caller, call, |_| true).is_some()
                && !facts.is_test_only(caller.owner, caller.span(call))
        })
    {
        return None;
    }
    let fix = (|| -> Step<_> {
        let (name, new) = (
            buffer.name_before(code.body.root(), names),
            format!("{}::new()", code.std_type(buffer.made).unwrap_or_default()),
        );
        let mut draft =
            Draft::new(facts, format!("let the callers of `{}` lend it `{}`", item.name, buffer.old_name()));
        let last = function.params.last().map(|param| param.at).filter(|at| at.origin == Origin::Source);
        let last = last.ok_or_else(|| Blocker::new("its parameters cannot be edited", item.name_span))?;
        // Rewriting the last type makes a second new parameter wait for the next round.
        draft.replace(last.span, format!("{}, {name}: &mut {ty}", facts.model.sources.text(last.span)));
        let is_as_before = |used: ExprId| match code.body.parent(used).map(|it| (&code.body[it], code.typed.link(it))) {
            Some((Expr::Method(call), Link::Method { callee, .. })) => call.receiver == used && callee.is_std(),
            Some((Expr::Format(format), _)) => !format.leading.contains(&used) || format.name.starts_with("write"),
            parent => matches!(parent, Some((Expr::Index { .. }, _))),
        };
        buffer.reuse(&mut draft, &name, format!("{name}.clear();"), |used| {
            (!is_as_before(used)).then(|| code.prefixed(used, format!("*{name}")))
        })?;
        for (at, &(caller, call)) in calls.iter().enumerate() {
            let mut lent = new.clone();
            if let Some(before) = outermost_loop(caller, call, |_| true) {
                let earlier = calls[..at]
                    .iter()
                    .filter(|&&(other, call)| {
                        other.owner == caller.owner && outermost_loop(other, call, |_| true).is_some()
                    })
                    .count();
                let (wish, mut names) = (format!("{}_{}", item.name, buffer.old_name()), Names::new(caller));
                lent = (0..=earlier).map(|_| names.fresh(&[&wish])).last().unwrap_or_default();
                draft.insert_before(caller.editable_outer(before)?, &format!("let mut {lent} = {new};"));
            }
            let arguments = caller.operands(call).split_off(usize::from(caller.body.method(call).is_some()));
            let last = arguments.last().map(|&it| caller.editable_outer(it)).transpose()?;
            let close = caller.editable(call).map(|span| Span { start: span.end - 1, end: span.end - 1, ..span })?;
            draft.replace(
                last.map_or(close, Span::tail),
                format!("{}&mut {lent}", if last.is_some() { ", " } else { "" }),
            );
        }
        draft.finish()
    })();
    Some(buffer.report("each call from a loop", fix))
}
