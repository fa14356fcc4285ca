//! A test for a key, followed by a read of its value, becomes `if let` or `let .. else`.

use super::lookup::{Kind, Lookup, with_following};
use crate::Candidate;
use crate::edit::{Names, Step};
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId};
use crate::types::{Head, Ty};

/// The lookups that the test makes needless, and the rewrite's shape.
struct Guard<'a> {
    test: Lookup<'a>,
    repeats: Vec<Lookup<'a>>,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    /// The reads are in the first branch.
    IfLet,
    /// The test is negative, and the reads are in this `else` block.
    Swapped { then: ExprId, otherwise: ExprId },
    /// The test is negative, its block leaves, and the reads follow this statement.
    LetElse { statement: ExprId, then: ExprId },
}

fn guard<'a>(code: Code<'a>, expr: ExprId) -> Option<Guard<'a>> {
    let Expr::If { condition, then, otherwise } = code.body[expr] else { return None };
    let (test, is_present) = Lookup::test(code, condition).filter(|(test, _)| !test.is_set())?;
    let (shape, statements) = match otherwise {
        _ if is_present => (Shape::IfLet, code.contents(then)),
        Some(otherwise) => (Shape::Swapped { then, otherwise }, code.contents(otherwise)),
        None if code.typed[then].head == Head::Never && code.allows_rust(65) => {
            with_following(code, expr).map(|(statement, later)| (Shape::LetElse { statement, then }, later))?
        }
        None => return None,
    };
    let repeats = test.repeats(&statements, |it| it.unwrapped().is_some());
    let is_needed = repeats.iter().any(returns_borrow) && code.changes(&test.place, code.body.root());
    (!repeats.is_empty() && !is_needed).then_some(Guard { test, repeats, shape })
}

/// Whether the function returns a reference into the map. If one search gave it, the borrow checker would hold the map
/// on the other path too.
fn returns_borrow(read: &Lookup) -> bool {
    let code = read.code;
    let has_reference = |ty: &Ty| ty.any(&Ty::is_ref);
    let returns = |it: ExprId| matches!(code.body[it], Expr::Return(Some(value)) if has_reference(&code.typed[value]));
    !has_reference(code.typed[read.map].peeled().arg(1)) && code.body.ancestors(read.expr).any(returns)
}

pub(super) fn test_then_read(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::If { condition, .. } = code.body[expr] else { return None };
    let guard = guard(code, expr).filter(|_| code.frequency(expr) > Frequency::Rare)?;
    let message = format!("`{}` is searched again for the key that it was just found to have", guard.test.map_text());
    Some(guard.test.report(message, "the first search", merge(&guard, expr, condition, names)))
}

fn merge(
    Guard { test, repeats, shape }: &Guard,
    expr: ExprId,
    condition: ExprId,
    names: &mut Names,
) -> Step<Candidate> {
    let (code, name) = (test.code, repeats[0].name(names));
    let is_mutable = repeats.iter().any(|repeat| repeat.kind == Kind::GetMut);
    let binding = format!("let Some({name}) = {}", test.spelled(if is_mutable { "get_mut" } else { "get" }));
    let mut draft = test.draft("keep what the first search found");
    match *shape {
        Shape::IfLet => draft.replace(code.editable_outer(condition)?, binding),
        Shape::Swapped { then, otherwise } => {
            let (whole, then, otherwise) = (code.editable(expr)?, code.editable(then)?, code.editable(otherwise)?);
            let missing = code.facts.model.sources.moved(then, then);
            draft.reframe(whole, otherwise, format!("if {binding} "), format!(" else {missing}"));
        }
        Shape::LetElse { statement, then } => {
            draft.reframe(code.editable(statement)?, code.editable(then)?, format!("{binding} else "), ";")
        }
    }
    repeats.iter().try_for_each(|repeat| repeat.replace_unwrapped(&mut draft, &name, is_mutable))?;
    draft.finish()
}
