//! Moves a buffer's declaration in front of the loops around it.

use super::refill::Start;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, LoopHead};
use crate::types::Head;

/// What can be done with a hash table without seeing its order, which depends on its capacity.
const UNORDERED: &[&str] =
    &["insert", "contains", "contains_key", "get", "get_mut", "entry", "remove", "len", "is_empty", "extend", "clear"];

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

/// The expression that consumes the buffer element by element, and so can drain it.
fn drained(code: Code, used: ExprId) -> Option<ExprId> {
    let parent = code.body.parent(used).filter(|_| matches!(code.std_type(used), Some("Vec" | "VecDeque")))?;
    let is_looped_over = |it: ExprId| {
        code.body.parent(it).is_some_and(
            |outer| matches!(code.body[outer], Expr::Loop { head: LoopHead::For { over, .. }, .. } if over == it),
        )
    };
    match code.std_call(parent) {
        Some((_, "extend")) => code.body.method(parent).filter(|call| call.receiver != used).map(|_| used),
        Some((_, "into_iter")) => {
            let chain = std::iter::successors(Some(parent), |&it| {
                code.body.parent(it).filter(|&next| {
                    code.std_type(it) == Some("Iter") && code.body.method(next).is_some_and(|call| call.receiver == it)
                })
            });
            // Collecting a vector's own iterator reuses its allocation.
            chain
                .last()
                .filter(|&end| is_looped_over(end) || matches!(code.typed[end].head, Head::Prim(_)))
                .map(|_| parent)
        }
        _ => is_looped_over(used).then_some(used),
    }
}

/// Whether the use leaves the buffer's allocation with its variable.
fn keeps_allocation(code: Code, used: ExprId) -> bool {
    let outer = code.body.ancestors(used).find(|&it| !matches!(code.body[it], Expr::Borrow { .. }));
    if code.std_type(used).is_some_and(|name| name.starts_with("Hash")) {
        return outer.and_then(|it| code.std_method(it, UNORDERED)).is_some_and(|call| call.receiver == used);
    }
    // How much a reader is asked for at once depends on the spare room.
    let is_read_into = outer.and_then(|it| code.body.method(it)).is_some_and(|call| call.name.starts_with("read_to"));
    let is_swapped = outer.is_some_and(|it| {
        code.body.method(it).is_none() && matches!(code.std_call(it), Some(("", "take" | "replace" | "swap")))
    });
    (code.demand(used) <= Demand::Unique && !is_read_into && !is_swapped) || drained(code, used).is_some()
}

/// Whether the variable, if it were declared before `statement`, could be confused with another name.
fn clashes(code: Code, local: LocalId, statement: ExprId) -> bool {
    let (name, start) = (&code.body[local].name, code.body.node(statement).first);
    let reached = (start.0..=code.body.parent(statement).unwrap_or(statement).0).map(ExprId);
    let mut namesakes = code.locals().filter(|&it| it != local && code.body[it].name == *name);
    let is_declared_later =
        |it: LocalId| code.body[it].binder.is_some_and(|binder| code.body.node(binder).first > statement);
    namesakes.any(|it| {
        code.is_declared_within(it, statement)
            || (!is_declared_later(it) && code.body[it].uses.iter().any(|&used| used >= start))
    }) || reached.into_iter().any(|it| match &code.body[it] {
        Expr::Path(path) => matches!(&path.segments[..], [only] if only.name == *name),
        Expr::Opaque(words) => words.contains(name),
        _ => false,
    })
}

pub(super) fn buffer_in_loop(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (made, (local, _)) = (declaration.value?, code.body.simple_binding(declaration.pat)?);
    code.loops_around(statement).next()?;
    let (start, ty, uses) = (Start::of(code, declaration)?, &code.typed[made], &code.body[local].uses);
    let is_moved_in = |&used: &ExprId| code.is_moved_into_closure(used, local);
    let is_changed = uses.iter().any(|&used| code.demand(used) == Demand::Unique);
    if uses.is_empty()
        || !uses.iter().all(|&used| keeps_allocation(code, used))
        || uses.iter().any(is_moved_in)
        || (start.needs_change() && !is_changed)
        || !code.facts.is_inert(ty)
    {
        return None;
    }
    let borrows = code.facts.may_borrow(ty);
    let mut before = None;
    for outer in code.body.ancestors(statement) {
        let is_repeater = code.loops_around(statement).any(|it| it == outer);
        match &code.body[outer] {
            // A branch that ends the loop runs once.
            Expr::Block(_)
                if code.typed[outer].head == Head::Never
                    && !code.exits(outer).any(|it| matches!(code.body[it], Expr::Continue)) =>
            {
                break;
            }
            _ if is_repeater => {
                match statement_before(code, outer).filter(|_| !borrows || borrows_outlast(code, local, outer)) {
                    Some(found) if !code.is_gated_within(code.span(statement), code.span(code.body.parent(found)?)) => {
                        before = Some(found)
                    }
                    _ => break,
                }
            }
            Expr::Closure(_) => break,
            _ => {}
        }
    }
    let before = before
        .filter(|&it| !code.is_in_unsafe(statement) && code.body.parent(it).is_some_and(|block| !code.awaits(block)))?;
    let old = &code.body[local].name;
    let fix = (|| -> Step<_> {
        code.may_change_capacity(made)?;
        let (span, mut draft) = (
            code.editable(statement)?,
            Draft::new(code.facts, format!("make `{old}` once, and clear it in each turn")),
        );
        let written =
            code.facts.model.sources.text(code.body[declaration.pat].at.span).trim_start_matches("mut ").trim();
        let is_renamed = clashes(code, local, before);
        let name = if is_renamed { names.fresh(&[&format!("{old}_buffer")]) } else { written.to_owned() };
        for &used in uses {
            match drained(code, used) {
                Some(whole) => draft.replace(code.editable(whole)?, format!("{name}.drain(..)")),
                None if is_renamed => draft.replace(code.editable(used)?, name.as_str()),
                // A fix that turns this copy into a move must not be made as well.
                None => code
                    .body
                    .parent(used)
                    .into_iter()
                    .filter(|&it| code.copied(it).is_some())
                    .for_each(|it| draft.claim(code, it)),
            }
        }
        if let Some(witness) =
            [("Vec", "std_vec"), ("String", "std_string")].iter().find(|it| code.std_type(made) == Some(it.0))
        {
            draft.witness(code.editable(made)?, witness.1);
        }
        draft.insert_before(
            code.editable_outer(before)?,
            &format!("let mut {name}{};", start.declaration(code, declaration, made)),
        );
        let mut lines = vec![format!("{name}.clear();")];
        lines.extend(start.refill(code, &mut draft, &name, made));
        draft.replace(span, lines.join(&format!("\n{}", code.facts.model.sources.indent(span))));
        draft.finish()
    })();
    Some(code.report(
        made,
        old,
        format!("`{old}` is made anew in each turn of the loop"),
        "allocated in each turn",
        fix,
    ))
}
