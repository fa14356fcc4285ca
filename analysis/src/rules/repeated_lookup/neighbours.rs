//! Lookups of one key in neighbouring statements share one result.

use super::lookup::{EXPECT_KEY, Kind, Lookup};
use crate::Candidate;
use crate::edit::{Names, Step};
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::{BinaryOp, Expr, ExprId};

/// Whether `expr` runs whenever its statement does, with nothing before it but plain reads.
fn runs_first(code: Code, expr: ExprId, statement: ExprId) -> bool {
    let mut inner = expr;
    code.body.ancestors(expr).take_while(|&outer| code.body.contains(statement, outer)).all(|outer| {
        let inner = std::mem::replace(&mut inner, outer);
        let is_quiet = |other: ExprId| {
            other == inner
                || matches!(code.body[other], Expr::Path(_))
                || code.stable(other).is_some_and(|it| !it.may_panic)
        };
        match &code.body[outer] {
            Expr::If { condition: first, .. }
            | Expr::Match { value: first, .. }
            | Expr::Binary { op: BinaryOp::LogicOp(_), left: first, .. } => *first == inner,
            Expr::Loop { .. } | Expr::Closure(_) | Expr::Block(_) | Expr::Format(_) => false,
            // The right side of an assignment runs before the left.
            Expr::Assign { .. } | Expr::Binary { op: BinaryOp::Assignment { .. }, .. } => {
                code.body.children(outer).all(is_quiet)
            }
            _ => code.body.children(outer).filter(|&other| other < inner).all(is_quiet),
        }
    })
}

/// The lookups from `first` on that can share its result.
fn run_from<'a>(first: &Lookup<'a>, statement: ExprId, block: ExprId) -> Vec<Lookup<'a>> {
    let code = first.code;
    let statements: Vec<ExprId> = code.contents(block).into_iter().filter(|&it| it >= statement).collect();
    if !first.key_value.is_invariant(code, statement) || code.is_declared_within(first.place.root, statement) {
        return Vec::new();
    }
    let unwrapped = first.repeats(&statements, |it| it.unwrapped().is_some());
    if unwrapped.len() > 1 && runs_first(code, first.expr, statement) {
        return unwrapped;
    }
    // An `Option<&V>` can be made early and copied.
    if first.key_value.may_panic { Vec::new() } else { first.repeats(&statements, |it| it.kind == Kind::Get) }
}

/// Whether an earlier lookup or test will take this one with it.
fn is_covered(lookup: &Lookup, statement: ExprId, block: ExprId) -> bool {
    let code = lookup.code;
    let earlier = code.body[lookup.place.root]
        .uses
        .iter()
        .copied()
        .filter(|&used| used < lookup.map && !code.body.contains(lookup.map, used));
    let mut others = earlier.filter_map(|used| code.body.ancestors(used).find_map(|it| Lookup::at(code, it)));
    let is_near = |other: &Lookup| {
        code.statement_of(other.expr).is_some_and(|(at, around)| match other.kind {
            Kind::Test => {
                code.body.contains(at, statement) || code.contents(block).windows(2).any(|pair| pair == [at, statement])
            }
            _ => {
                code.body.contains(around, statement)
                    && run_from(other, at, around).iter().any(|it| it.expr == lookup.expr)
            }
        })
    };
    others.any(|other| other.place == lookup.place && other.key_value.is_same(&lookup.key_value) && is_near(&other))
}

pub(super) fn neighbouring_lookups(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let first = Lookup::at(code, expr).filter(|it| it.kind != Kind::Test && code.frequency(expr) > Frequency::Rare)?;
    let (statement, block) = code.statement_of(expr)?;
    let run = run_from(&first, statement, block);
    let is_repeated = run.first()?.expr == expr && run[1..].iter().any(|later| code.may_follow(expr, later.expr));
    if !is_repeated || code.is_gated_within(code.span(expr), code.span(block)) || is_covered(&first, statement, block) {
        return None;
    }
    let message = format!("`{}` is searched {} times for the same key", first.map_text(), run.len());
    Some(first.report(message, "the first search", share(&run, statement, names)))
}

fn share(run: &[Lookup], statement: ExprId, names: &mut Names) -> Step<Candidate> {
    let (first, code) = (&run[0], run[0].code);
    let (mut draft, name, place) =
        (first.draft("search once, and keep the result"), first.name(names), code.editable_outer(statement)?);
    let unwrapped = first
        .unwrapped()
        .filter(|_| run.iter().all(|it| it.unwrapped().is_some()) && runs_first(code, first.expr, statement));
    let Some(unwrapped) = unwrapped else {
        draft.insert_before(place, &format!("let {name} = {};", first.spelled("get")));
        run.iter().try_for_each(|lookup| code.editable(lookup.expr).map(|span| draft.replace(span, name.as_str())))?;
        return draft.finish();
    };
    let is_mutable = run.iter().any(|lookup| lookup.kind == Kind::GetMut);
    let lookup = first.spelled(if is_mutable { "get_mut" } else { "get" });
    let value = match first.kind {
        Kind::Index if is_mutable => lookup + EXPECT_KEY,
        Kind::Index => format!("&{}", code.text(unwrapped)),
        _ => lookup + code.facts.model.sources.text(code.span(first.expr).tail().to(code.span(unwrapped))).trim_start(),
    };
    draft.insert_before(place, &format!("let {name} = {value};"));
    run.iter().try_for_each(|lookup| lookup.replace_unwrapped(&mut draft, &name, is_mutable))?;
    draft.finish()
}
