//! A `str` or a slice that is copied only to be viewed as one again.

use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId};
use crate::types::{Head, UseKind};

/// The expression that sees a `String` or a `Vec` only as its slice: a method call on it, or a borrow of it.
pub(super) fn view_of(code: Code, used: ExprId) -> Option<ExprId> {
    let parent = code.body.parent(used)?;
    let is_view = match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Method(call), Link::Method { callee, derefs, .. }) if call.receiver == used => {
            let is_of_slice = derefs > 0 && code.facts.model.is_inherent(callee);
            let is_shared = callee.is_std() && code.demand(used) == Demand::Shared;
            is_shared && (is_of_slice || matches!(&*call.name, "as_str" | "as_slice" | "as_bytes" | "len" | "is_empty"))
        }
        (Expr::Borrow { mutable: false, .. }, _) => code.uses_at(parent).any(|kind| kind == UseKind::AutoDeref),
        _ => false,
    };
    is_view.then_some(parent)
}

/// `greet(&name.to_string())` and `name.to_string().len()`
pub(super) fn viewed_copy(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    let kind = code.std_type(made).filter(|it| matches!(*it, "String" | "Vec"))?;
    let copy = code.copied(made).filter(|it| it.original.is_unsized() || matches!(it.original.head, Head::Array(_)))?;
    let view = view_of(code, made)?;
    // The copy lived to the end of the statement, and so may the borrow.
    let (statement, _) = code.statement_of(made)?;
    let is_extended = code
        .body
        .ancestors(view)
        .take_while(|&it| it < statement)
        .all(|it| code.body.method(it).is_none() && !matches!(code.body[it], Expr::Call { .. }));
    let is_appended = code.body.parent(view).is_some_and(|it| super::appended::append(code, it).is_some());
    let (replaced, text) = match code.body.method(view).map(|call| &*call.name) {
        None if is_extended => return None,
        None | Some("as_str" | "as_slice") if !code.has_postfix(view) => (view, code.borrowed(copy)),
        Some(name)
            if copy.derefs == 1
                && copy.is_shared
                && code.is_postfix_operand(copy.source)
                && copy.original.is_unsized() =>
        {
            (if matches!(name, "as_str" | "as_slice") { view } else { made }, code.borrowed(copy))
        }
        _ => return None,
    };
    if is_appended
        || code.disturbs(statement, copy.source)
        || code.awaits(statement)
        || code.frequency(made) == Frequency::Rare
        || !code.facts.clone_is_alike(&code.typed[made], code.krate())
    {
        return None;
    }
    let fix = code.editable(replaced).and_then(|span| {
        let mut draft = Draft::new(code.facts, "read the original");
        draft.replace(span, text);
        draft.finish()
    });
    Some(code.report(
        made,
        "viewed",
        format!("this `{kind}` is made only to be read"),
        "allocated, read and freed",
        fix,
    ))
}
