//! `if !map.contains_key(&key) { map.insert(key, value); }`, and the lookups that follow it, become one `entry`.

use super::lookup::{Lookup, with_following};
use crate::Candidate;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId};
use crate::types::Sight;

/// The branch that runs when the key is missing, and the insertion in it.
struct Insertion {
    branch: ExprId,
    statement: ExprId,
    call: ExprId,
    key: ExprId,
    value: Option<ExprId>,
}

fn insertion(test: &Lookup, branch: ExprId) -> Option<Insertion> {
    let code = test.code;
    let statement = code.contents(branch).into_iter().find(|&it| code.touches(&test.place, it).next().is_some())?;
    let Expr::Statement(call) = code.body[statement] else { return None };
    let insert = code
        .std_method(call, &["insert"])
        .filter(|it| code.is_plain_place(it.receiver) && code.place(it.receiver).as_ref() == Some(&test.place))?;
    let key = *insert.args.first()?;
    let is_same_key =
        code.stable(key)?.is_same(&test.key_value) && !code.is_gated_within(code.span(call), code.span(test.expr));
    let before = code.contents(branch).into_iter().filter(|&it| it < statement).chain(insert.args.get(1).copied());
    // `entry` makes room at once, so the insertion must be sure to follow.
    let is_undisturbed = |part: ExprId| {
        !code.may_exit(part)
            && code.touches(&test.place, part).next().is_none()
            && test.key_value.places().all(|it| !code.changes(it, part))
    };
    (is_same_key && before.into_iter().all(is_undisturbed)).then_some(Insertion {
        branch,
        statement,
        call,
        key,
        value: insert.args.get(1).copied(),
    })
}

pub(super) fn test_then_insert(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::If { condition, then, otherwise } = code.body[expr] else { return None };
    let (test, is_present) = Lookup::test(code, condition)?;
    let insertion = insertion(&test, then).filter(|_| !is_present && code.frequency(expr) > Frequency::Rare)?;
    let key = code.stable(insertion.key)?;
    // A key that was only moved when it was missing is now dropped when it is not.
    let drops_quietly = code.facts.is_inert(&code.typed[insertion.key]);
    let following = with_following(code, expr).filter(|_| otherwise.is_none() && code.contents(then).len() == 1);
    let fix = match (insertion.value, following) {
        _ if !drops_quietly => return None,
        (None, _) if key.allocates => return None,
        (None, _) => insert_and_test(&test, condition, &insertion)?,
        (Some(value), Some((statement, later))) => {
            let repeats = test.repeats(&later, |it| it.unwrapped().is_some());
            let moves_quietly = code.body.subtree(value).all(|it| {
                code.body.local(it).is_none() || code.demand(it) < Demand::Move || code.facts.is_inert(&code.typed[it])
            });
            // Making the key for each hit would cost more than the second search on a miss.
            if (key.allocates && repeats.is_empty()) || !moves_quietly {
                return None;
            }
            or_insert(&test, statement, &insertion, value, &repeats, names)
        }
        (Some(_), None)
            if key.allocates
                || code.touches(&test.place, then).count() > 1
                || otherwise.is_some_and(|it| code.touches(&test.place, it).next().is_some()) =>
        {
            return None;
        }
        (Some(value), None) => vacant(&test, condition, &insertion, value, names),
    };
    Some(test.report(
        format!("`{}` is searched again to insert the key that it lacks", test.map_text()),
        "the first search",
        fix,
    ))
}

/// `if set.insert(key) { .. }`
fn insert_and_test(test: &Lookup, condition: ExprId, insertion: &Insertion) -> Option<Step<Candidate>> {
    let (code, set) = (test.code, test.code.typed[test.map].peeled());
    // `insert` may grow a full table even for a key that it has, which shows in the capacity and in a fixed hasher's order.
    let has_no_order =
        code.std_type(test.map) == Some("BTreeSet") || code.facts.types.std_name(set.arg(1)) == Some("RandomState");
    let is_measured =
        code.facts.sighting_of_known(Sight::Size, code.krate(), |seen| seen.could_be(set.arg(0))).is_some();
    if !has_no_order || is_measured || code.contents(insertion.branch).first() != Some(&insertion.statement) {
        return None;
    }
    let mut draft = test.draft("test what `insert` returns");
    let edit = |draft: &mut Draft| {
        match code.body.parent(condition).and_then(|test| with_following(code, test)).filter(|_| {
            code.contents(insertion.branch).len() == 1
                && matches!(
                    code.body.parent(condition).map(|it| &code.body[it]),
                    Some(Expr::If { otherwise: None, .. })
                )
        }) {
            Some((whole, _)) => draft.replace(code.editable(whole)?, code.text(insertion.statement)),
            None => {
                draft.replace(code.editable(condition)?, code.text(insertion.call));
                draft.remove_statement(code.editable(insertion.statement)?);
            }
        }
        Ok(())
    };
    Some(edit(&mut draft).and_then(|()| draft.finish()))
}

/// `if let Entry::Vacant(slot) = map.entry(key) { ..; slot.insert(value); }`
fn vacant(
    test: &Lookup,
    condition: ExprId,
    insertion: &Insertion,
    value: ExprId,
    names: &mut Names,
) -> Step<Candidate> {
    let (code, slot) = (test.code, names.fresh(&["slot"]));
    let module = if code.std_type(test.map) == Some("HashMap") { "hash_map" } else { "btree_map" };
    let entry = format!("{}.entry({})", test.map_text(), code.text(insertion.key));
    let mut draft = test.draft("search once, through `entry`");
    draft.replace(
        code.editable_outer(condition)?,
        format!("let {}::collections::{module}::Entry::Vacant({slot}) = {entry}", code.alloc_crate()),
    );
    draft.reframe(code.editable(insertion.call)?, code.editable_outer(value)?, format!("{slot}.insert("), ")");
    draft.finish()
}

/// `let found = map.entry(key).or_insert_with(|| value);`
fn or_insert(
    test: &Lookup,
    statement: ExprId,
    insertion: &Insertion,
    value: ExprId,
    repeats: &[Lookup],
    names: &mut Names,
) -> Step<Candidate> {
    let (code, sources) = (test.code, &test.code.facts.model.sources);
    let span = code.editable(statement)?;
    let text = sources.moved(code.editable_outer(value)?, span);
    let is_free = matches!(code.body[value], Expr::Literal(_))
        || (code.stable(value).is_some_and(|it| !it.may_panic && !it.allocates) && code.demand(value) == Demand::Copy);
    let default = match (&code.body[value], code.std_call(value)) {
        _ if is_free => format!("or_insert({text})"),
        (Expr::Call { callee, args }, _) if args.is_empty() && matches!(code.body[*callee], Expr::Path(_)) => {
            format!("or_insert_with({})", code.text(*callee))
        }
        _ => format!("or_insert_with(|| {text})"),
    };
    let mut entry = format!("{}.entry({}).{default}", test.map_text(), code.text(insertion.key));
    let mut draft = test.draft("search once, through `entry`");
    if !repeats.is_empty() {
        let name = test.name(names);
        if code.stable(insertion.key).is_some_and(|key| key.allocates) {
            let indent = sources.indent(span);
            entry = format!(
                "match {} {{\n{indent}    Some({name}) => {name},\n{indent}    None => {entry},\n{indent}}}",
                test.spelled("get_mut")
            );
        }
        entry = format!("let {name} = {entry}");
        repeats.iter().try_for_each(|repeat| repeat.replace_unwrapped(&mut draft, &name, true))?;
    }
    draft.replace(span, format!("{entry};"));
    draft.finish()
}
