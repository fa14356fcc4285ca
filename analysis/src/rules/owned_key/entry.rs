//! `entry` with a copied key, which is thrown away whenever the key is there already.

use crate::edit::{Draft, Names};
use crate::facts::{Code, Frequency, Risk};
use crate::rules::Report;
use crate::tree::{Expr, ExprId};

/// The statement is written twice, so it must be short.
const MAX_STATEMENT_BYTES: usize = 120;

pub(super) fn copied_entry_key(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let fill = code.std_method(expr, &["or_insert", "or_default", "or_insert_with"])?;
    let entry = code.std_method(fill.receiver, &["entry"])?;
    let (map, made) = (entry.receiver, *entry.args.first()?);
    let copy = code.copied(made)?;
    let (statement, block) = code.statement_of(expr)?;
    let Expr::Statement(action) = code.body[statement] else { return None };
    let place = code.place(map).filter(|_| code.is_plain_place(map))?;
    // `or_insert` evaluates its argument even when the key is there.
    let is_skippable = |&it: &ExprId| {
        fill.name != "or_insert"
            || (code.risk(it) == Risk::None && code.is_pure(it) && code.facts.is_inert(&code.typed[it]))
    };
    let is_leading = code.span(expr).start - code.span(action).start <= 1
        && matches!(code.body[action], Expr::Method(_) | Expr::Binary { .. } | Expr::Assign { .. });
    // This is the shape that the fix leaves.
    let is_fallback = code.body.parent(block).is_some_and(
        |it| matches!(code.body[it], Expr::If { condition, .. } if code.touches(&place, condition).next().is_some()),
    );
    let source = code.stable(copy.source).filter(|it| !it.allocates)?;
    let (text, head) = (code.text(statement), code.span(statement).start as usize);
    if !is_leading
        || is_fallback
        || text.len() > MAX_STATEMENT_BYTES
        || !fill.args.iter().all(is_skippable)
        || !code.hashes_quietly(code.typed[map].peeled())
        || code.touches(&place, statement).count() > 1
        || code.disturbs(statement, copy.source)
        || (source.may_panic && !code.is_pure(action))
        || code.exits(statement).next().is_some()
        || code.frequency(expr) < Frequency::Repeated
    {
        return None;
    }
    let fix = code.editable(statement).and_then(|span| {
        let mut draft = Draft::new(code.facts, "copy the key only when it is new");
        let (value, indent) = (names.fresh(&["value", "existing"]), code.facts.model.sources.indent(span));
        let filled = code.span(expr).range();
        let on_hit = format!("{}{value}{}", &text[..filled.start - head], &text[filled.end - head..]);
        let lookup = format!("{}.get_mut({})", code.text(map), code.borrowed(copy));
        draft.witness_place(code.span(expr), "std_map", code.text(map));
        draft.wrap(
            span,
            format!("if let Some({value}) = {lookup} {{\n{indent}    {on_hit}\n{indent}}} else {{\n{indent}    "),
            format!("\n{indent}}}"),
        );
        draft.finish()
    });
    super::lookups::report(code, made, copy, fix)
}
