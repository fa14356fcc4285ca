//! A lookup that gives the same result in each turn of a loop is made once, before it.

use super::lookup::{EXPECT_KEY, Kind, Lookup};
use crate::Candidate;
use crate::edit::{Draft, Names, Step, snake_case};
use crate::facts::{Code, Stable};
use crate::infer::Answer;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId};
use crate::types::{Head, Ty};

const LABEL: &str = "the same in each turn";

/// The statement of the outermost loop around `expr` in which none of `inputs` changes.
fn invariant_in(code: Code, expr: ExprId, inputs: &[Stable]) -> Option<ExprId> {
    let statements = code.loops_around(expr).filter_map(|repeater| Some((repeater, code.statement_of(repeater)?)));
    let hoistable = statements.take_while(|&(repeater, (statement, block))| {
        let between = || code.body.ancestors(expr).take_while(move |&outer| outer != block);
        // A branch that leaves runs once at most.
        let runs_once = between().any(|outer| {
            code.typed[outer].head == Head::Never
                && code.body.contains(repeater, outer)
                && code.body.parent(outer) != Some(repeater)
                && outer != repeater
        });
        let is_moved_away = between()
            .any(|outer| matches!(&code.body[outer], Expr::Closure(closure) if closure.is_move || closure.is_async));
        let is_gated = code.is_gated_within(code.span(expr), code.span(block));
        !runs_once
            && !is_moved_away
            && !is_gated
            && !code.awaits(block)
            && inputs.iter().all(|input| input.is_invariant(code, statement))
    });
    hoistable.last().map(|(_, (statement, _))| statement)
}

/// The largest expression around a lookup that is just as invariant, and cannot panic.
fn with_adapters(code: Code, expr: ExprId, statement: ExprId) -> ExprId {
    let outer = code.body.parent(expr).filter(|&parent| {
        let call = code.std_method(parent, &["copied", "cloned", "is_some", "is_none", "unwrap_or"]);
        let is_fixed = |&arg: &ExprId| {
            code.stable(arg).is_some_and(|it| !it.may_panic && !it.allocates && it.is_invariant(code, statement))
        };
        let is_plain_copy =
            code.is_copy(&code.typed[parent]) == Answer::Yes && code.facts.is_plain(&code.typed[parent], &["Clone"]);
        call.is_some_and(|call| call.receiver == expr && call.args.iter().all(is_fixed)) && is_plain_copy
    });
    outer.map_or(expr, |outer| with_adapters(code, outer, statement))
}

pub(super) fn invariant_lookup(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let lookup = Lookup::at(code, expr).filter(|it| it.kind != Kind::GetMut && !it.key_value.may_panic)?;
    let statement = invariant_in(code, expr, &[code.stable(lookup.map)?, lookup.key_value.clone()])?;
    let message = format!("`{}` is searched for the same key in each turn of a loop", lookup.map_text());
    Some(lookup.report(message, LABEL, hoist(&lookup, statement, names)))
}

fn hoist(lookup: &Lookup, statement: ExprId, names: &mut Names) -> Step<Candidate> {
    let (code, sources) = (lookup.code, &lookup.code.facts.model.sources);
    let (mut draft, place) = (lookup.draft("look it up once, before the loop"), code.editable_outer(statement)?);
    if lookup.kind == Kind::Index {
        let name = lookup.name(names);
        draft.insert_before(place, &format!("let {name} = {};", lookup.spelled("get")));
        lookup.replace_unwrapped(&mut draft, &format!("{name}{EXPECT_KEY}"), false)?;
        return draft.finish();
    }
    let whole = with_adapters(code, lookup.expr, statement);
    if let Some(declaration) = movable_declaration(code, whole) {
        let span = code.editable(declaration)?;
        draft.insert_before(place, &sources.moved(span, place));
        draft.remove_statement(span);
    } else {
        let (name, span) = (lookup.name(names), code.editable(whole)?);
        draft.insert_before(place, &format!("let {name} = {};", sources.moved(span, place)));
        draft.replace(span, name);
    }
    draft.finish()
}

/// The `let name = value;` that `value` makes up, if that name means nothing else anywhere in the body.
fn movable_declaration(code: Code, value: ExprId) -> Option<ExprId> {
    let statement = code.body.parent(value)?;
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (local, is_mutable) = code.body.simple_binding(declaration.pat)?;
    let name = &code.body[local].name;
    let is_named = |expr: ExprId| match &code.body[expr] {
        Expr::Path(path) => path.segments.len() == 1 && path.segments[0].name == *name,
        Expr::Opaque(words) => words.contains(name),
        _ => false,
    };
    let is_unique =
        code.locals().filter(|&other| code.body[other].name == *name).count() == 1 && !code.exprs().any(is_named);
    (is_unique && !is_mutable && declaration.otherwise.is_none()).then_some(statement)
}

/// Whether a function looks something up in a map, itself or in the functions that it calls.
fn looks_up(code: Code, function: ItemId, depth: usize) -> bool {
    code.facts.code(function).is_some_and(|inner| {
        let is_lookup = |expr: ExprId| match &inner.body[expr] {
            Expr::Index { base, .. } => matches!(inner.std_type(*base), Some("HashMap" | "BTreeMap")),
            _ => matches!(
                inner.std_call(expr),
                Some(("HashMap" | "BTreeMap" | "HashSet" | "BTreeSet", "get" | "contains" | "contains_key"))
            ),
        };
        let mut callees =
            code.facts.inferred.done[function].calls.iter().filter(|(_, callee)| depth > 0 && *callee != function);
        inner.exprs().any(is_lookup) || callees.any(|&(_, callee)| looks_up(code, callee, depth - 1))
    })
}

pub(super) fn invariant_helper(code: Code, call: ExprId, names: &mut Names) -> Option<Report> {
    let inputs: Vec<ExprId> = match &code.body[call] {
        Expr::Method(method) => [method.receiver].into_iter().chain(method.args.iter().copied()).collect(),
        Expr::Call { args, .. } => args.to_vec(),
        _ => return None,
    };
    let helper = code.callee(call).filter(|callee| !callee.is_std() && code.loops_around(call).next().is_some())?;
    let caller = code.body.parent(call).and_then(|closure| code.body.parent(closure));
    if caller.is_some_and(|it| code.std_method(it, &["get_or_insert_with"]).is_some()) {
        return None;
    }
    let ty = &code.typed[call];
    let takes_unique =
        code.facts.types.signatures[helper].inputs.iter().any(|input| input.any(&|part| part.head == Head::RefMut));
    if takes_unique || *ty == Ty::UNIT || code.is_copy(ty) != Answer::Yes || !looks_up(code, helper, 2) {
        return None;
    }
    let inputs: Vec<Stable> = inputs.iter().map(|&input| code.stable(input)).collect::<Option<_>>()?;
    let statement = invariant_in(code, call, &inputs).filter(|_| code.is_pure(call))?;
    let helper = &code.facts.model[helper].name;
    let message = format!("`{helper}` makes the same lookup each time that a loop reaches it");
    Some(code.report(call, code.text(call), message, LABEL, remember(code, call, helper, statement, names)))
}

/// The helper may panic or never return, so it is still first called where it was.
fn remember(code: Code, call: ExprId, helper: &str, statement: ExprId, names: &mut Names) -> Step<Candidate> {
    let mut draft = Draft::new(code.facts, "remember the result of the first call");
    let name = names.fresh(&[&format!("cached_{}", snake_case(helper))]);
    draft.insert_before(code.editable_outer(statement)?, &format!("let mut {name} = None;"));
    let (open, close) = if code.has_postfix(call) && !code.is_delimited(call) { ("(", ")") } else { ("", "") };
    draft.wrap(code.editable(call)?, format!("{open}*{name}.get_or_insert_with(|| "), format!("){close}"));
    draft.finish()
}
