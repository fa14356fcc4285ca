//! `entry` with a copied key, which is thrown away whenever the key is there already.

use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency, Risk};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemKind, MethodCall};

/// The statement is written twice, so it must be short.
const MAX_STATEMENT_BYTES: usize = 120;

/// Whether nothing comes of evaluating and dropping the argument of `or_insert` or `or_insert_with`, as happens when
/// the key is there.
fn is_skippable(code: Code, fill: &MethodCall, argument: ExprId) -> bool {
    let (facts, ty) = (code.facts, &code.typed[argument]);
    let item = code.callee(argument).map(|it| &facts.model[it].kind);
    match (&code.body[argument], item) {
        (Expr::Closure(closure), _) => code.body.subtree(argument).all(|used| {
            let captured = code.body.local(used).filter(|&it| !code.is_declared_within(it, argument));
            let is_owned = closure.is_move || code.demand(used) == Demand::Move;
            captured.is_none_or(|it| !is_owned || facts.is_inert(&code.typed[it]))
        }),
        (Expr::Path(_), Some(ItemKind::Fn(_))) => true,
        (Expr::Path(_), Some(ItemKind::Variant(fields))) if fields.is_empty() && fill.name == "or_insert" => {
            ty.adt().is_some_and(|adt| adt.is_std() || facts.has_no_drop(adt, ty))
        }
        _ => code.risk(argument) == Risk::None && code.is_pure(argument) && facts.is_inert(ty),
    }
}

/// What is done with the entry's value.
enum Use {
    /// It leads a statement, which each branch then has.
    Leads,
    /// A `let` keeps it.
    Kept,
}

impl Use {
    fn of(code: Code, value: ExprId, statement: ExprId) -> Option<Use> {
        match &code.body[statement] {
            &Expr::Statement(action) => {
                let is_leading = code.span(value).start - code.span(action).start <= 1
                    && matches!(code.body[action], Expr::Method(_) | Expr::Binary { .. } | Expr::Assign { .. });
                (is_leading && code.text(statement).len() <= MAX_STATEMENT_BYTES).then_some(Use::Leads)
            }
            Expr::Declare(it) => (it.value == Some(value) && it.otherwise.is_none()).then_some(Use::Kept),
            _ => None,
        }
    }
}

pub(super) fn copied_entry_key(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let fill = code.std_method(expr, &["or_insert", "or_default", "or_insert_with"])?;
    let entry = code.std_method(fill.receiver, &["entry"])?;
    let (map, made) = (entry.receiver, *entry.args.first()?);
    let copy = code.copied(made)?;
    let (statement, block) = code.statement_of(expr)?;
    let usage = Use::of(code, expr, statement)?;
    // Both the map and the key are evaluated again on a miss.
    let place = code.place(map).filter(|_| code.stable(map).is_some_and(|it| !it.allocates))?;
    let source = code.stable(copy.source).filter(|it| !it.allocates)?;
    // This is the shape that the fix leaves.
    let is_fallback = matches!(usage, Use::Leads)
        && code.body.parent(block).is_some_and(
            |it| matches!(code.body[it], Expr::If { condition, .. } if code.touches(&place, condition).next().is_some()),
        );
    // An assignment may evaluate its right side first, and a panic in the map or the key would now come before that.
    let overtakes = matches!(usage, Use::Leads) && (source.may_panic || !code.is_plain_place(map));
    let is_unnoticed =
        |rest: ExprId| code.body.contains(rest, expr) || code.risk(rest) == Risk::None && code.is_pure(rest);
    if is_fallback
        || !fill.args.iter().all(|&it| is_skippable(code, fill, it))
        || !code.hashes_quietly(code.typed[map].peeled())
        || code.touches(&place, statement).count() > 1
        || code.disturbs(statement, copy.source)
        || (overtakes && !code.body.children(statement).flat_map(|it| code.body.children(it)).all(is_unnoticed))
        || code.exits(statement).next().is_some()
        || code.frequency(expr) < Frequency::Repeated
    {
        return None;
    }
    let fix = code.editable(statement).and_then(|span| {
        let mut draft = Draft::new(code.facts, "copy the key only when it is new");
        let (value, indent) = (names.fresh(&["value", "existing"]), code.facts.model.sources.indent(span));
        let lookup = format!("{}.get_mut({})", code.text(map), code.borrowed(copy));
        draft.witness_place(code.span(expr), "std_map", code.text(map));
        match usage {
            Use::Leads => {
                let (text, filled) = (code.text(statement), code.span(expr));
                let [start, end] = [filled.start, filled.end].map(|at| (at - span.start) as usize);
                let on_hit = format!("{}{value}{}", &text[..start], &text[end..]);
                let test = format!("if let Some({value}) = {lookup} {{\n{indent}    {on_hit}\n{indent}}}");
                draft.wrap(span, format!("{test} else {{\n{indent}    "), format!("\n{indent}}}"));
            }
            Use::Kept => {
                let arms = format!("match {lookup} {{\n{indent}    Some({value}) => {value},\n{indent}    None => ");
                draft.wrap(code.editable(expr)?, arms, format!(",\n{indent}}}"));
            }
        }
        draft.finish()
    });
    super::lookups::report(code, made, copy, fix)
}
