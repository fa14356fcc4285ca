//! A boxed variable that is done with, and the later `Box::new` that can take its allocation.

use super::{boxed_value, is_same_type, keeps_address_unseen, refill, takes_a_block};
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand, Frequency, Place};
use crate::infer::Link;
use crate::retype::moves_everything;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, LoopHead, PatKind};

/// Whether the use looks inside the box, and leaves the allocation with the variable.
fn looks_inside(code: Code, used: ExprId) -> bool {
    let through_method = code
        .body
        .parent(used)
        .is_some_and(|it| matches!(code.typed.link(it), Link::Method { derefs: 1.., .. }) && code.has_postfix(used));
    code.whole_place(used) != used || through_method || code.demand(used) <= Demand::Unique
}

/// The code in which a variable can be named, as far as it follows the variable's first use.
fn scope(code: Code, local: LocalId) -> Option<ExprId> {
    let Some(binder) = code.body[local].binder else { return Some(code.body.root()) };
    let first = *code.body[local].uses.iter().min()?;
    let has_twins = |pat| {
        let mut found = false;
        code.body.walk_pat(pat, &mut |part| found |= matches!(code.body[part].kind, PatKind::Or(_)));
        found
    };
    let (pat, region) = match &code.body[binder] {
        Expr::Declare(declaration) => (declaration.value.and(Some(declaration.pat))?, code.body.parent(binder)?),
        Expr::Match { arms, .. } => arms.iter().find(|arm| arm.body >= first).map(|arm| (arm.pat, arm.body))?,
        Expr::Loop { head: LoopHead::For { pat, .. }, body, .. } => (*pat, *body),
        Expr::Closure(closure) => (code.body[local].pat, closure.body),
        Expr::Let { pat, .. } => match code.body[code.body.parent(binder)?] {
            Expr::If { then: body, .. } | Expr::Loop { body, .. } => (*pat, body),
            _ => return None,
        },
        _ => return None,
    };
    (!has_twins(pat)).then_some(region)
}

/// Whether the value in the box has lifetimes, and the function more than one to choose them from.
fn may_differ_in_lifetime(code: Code, local: LocalId) -> bool {
    let (model, pointee) = (code.facts.model, code.typed[local].arg(0));
    let signature = model.sources.text(model[code.owner].span.head().to(code.span(code.body.root()).head()));
    let mut lifetimes =
        signature.split('\'').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let first = lifetimes.next();
    lifetimes.any(|other| Some(other) != first) && code.facts.may_borrow(pointee)
}

/// Whether the variable still has its allocation at `site`, and no further use for it.
fn is_spent_at(code: Code, local: LocalId, site: ExprId) -> bool {
    let (uses, binder) = (&code.body[local].uses, code.body[local].binder);
    let is_done = |&used: &ExprId| match code.body.contains(site, used) || code.may_follow(used, site) {
        true => {
            looks_inside(code, used) && code.repeaters(used, local).all(|it| !matches!(code.body[it], Expr::Closure(_)))
        }
        false => !code.may_follow(site, used),
    };
    let is_still_borrowed = |other: LocalId| {
        code.body[other].uses.iter().any(|&used| !code.body.contains(site, used) && code.may_follow(site, used))
            && code.origin(other).is_some_and(|origin| {
                origin < site
                    && code.facts.may_borrow(&code.typed[other])
                    && is_reference(code, other)
                    && code.borrows_from(origin, &Place { root: local, fields: Vec::new() })
            })
    };
    is_same_type(&code.typed[local], &code.typed[site])
        && binder.is_none_or(|it| !matches!(code.body[it], Expr::Declare(_)) || it < site)
        && scope(code, local).is_some_and(|scope| code.body.contains(scope, site))
        && uses.iter().any(|&used| used < site && (code.body.contains(site, used) || code.may_follow(used, site)))
        && uses.iter().all(is_done)
        && code.repeaters(site, local).next().is_none()
        && !code.locals().any(is_still_borrowed)
}

fn is_reference(code: Code, local: LocalId) -> bool {
    code.typed[local].any(&|part| part.is_ref() || code.facts.types.std_name(part) == Some("Iter"))
}

/// Whether a refill at `site` drops nothing whose destructor could tell that it ran early.
fn drops_nothing_early(code: Code, local: LocalId, site: ExprId) -> bool {
    let empties = |&used: &ExprId| {
        let is_certain = code.statement_of(used).is_some_and(|(_, block)| code.body.contains(block, site))
            && code
                .body
                .ancestors(used)
                .take_while(|&it| !code.body.contains(it, site))
                .all(|it| !matches!(code.body[it], Expr::If { .. } | Expr::Match { .. } | Expr::Binary { .. }));
        let is_before = used < site && (code.body.contains(site, used) || code.may_follow(used, site));
        is_certain
            && is_before
            && !code.body.contains(site, used)
            && code.demand(used) == Demand::Move
            && code.body.parent(used).is_some_and(|it| moves_everything(code, it))
    };
    code.body[local].uses.iter().any(empties) || code.facts.is_inert(code.typed[local].arg(0))
}

fn is_box(code: Code, local: LocalId) -> bool {
    code.facts.types.std_name(&code.typed[local]) == Some("Box")
        && code.body.simple_binding(code.body[local].pat).is_some()
}

/// The sites that take the box of `wanted`. Each takes the first spent box that no site on the way to it has taken.
fn sites_of(code: Code, wanted: LocalId) -> Vec<(ExprId, ExprId)> {
    let boxes: Vec<LocalId> =
        code.locals().filter(|&it| is_box(code, it) && is_same_type(&code.typed[it], &code.typed[wanted])).collect();
    let mut taken: Vec<(LocalId, ExprId, ExprId)> = Vec::new();
    for (site, value) in code.exprs().filter_map(|site| Some((site, boxed_value(code, site)?))) {
        let is_free =
            |local: LocalId| !taken.iter().any(|&(owner, earlier, _)| owner == local && code.may_follow(earlier, site));
        let fits = |&&local: &&LocalId| {
            is_spent_at(code, local, site) && is_free(local) && drops_nothing_early(code, local, site)
        };
        if let Some(&local) = boxes.iter().find(fits).filter(|_| takes_a_block(code, site)) {
            taken.push((local, site, value));
        }
    }
    taken.into_iter().filter(|&(local, ..)| local == wanted).map(|(_, site, value)| (site, value)).collect()
}

/// Makes the variable `mut`, and renames it if a namesake may hide it before `last`. Returns its name.
fn prepare(code: Code, draft: &mut Draft, local: LocalId, last: ExprId, names: &mut Names) -> Step<String> {
    let variable = &code.body[local];
    let span = code.body[variable.pat].at.span;
    let is_between =
        |other: LocalId| (span.end..code.span(last).start).contains(&code.body[code.body[other].pat].at.span.start);
    if !code.locals().any(|other| code.body[other].name == variable.name && is_between(other)) {
        draft.set_mutable(code, local, true)?;
        // A fix that retypes the box must wait, and then see the refill.
        let derefs = variable.uses.iter().filter_map(|&used| code.body.parent(used));
        derefs.filter(|&it| matches!(code.body[it], Expr::Deref(_))).for_each(|it| draft.claim(code, it));
        return Ok(code.written_name(local).to_owned());
    }
    let name = names.fresh(&[&format!("{}_box", variable.name)]);
    draft.rename(code, local, &name, true)?;
    Ok(name)
}

/// Reports at the first use of the variable.
pub(super) fn spent_box(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let local = code.body.local(expr).filter(|&it| is_box(code, it) && code.body[it].uses.first() == Some(&expr))?;
    let sites = sites_of(code, local);
    let (&(first, _), &(last, _)) = (sites.first()?, sites.last()?);
    if code.frequency(first) == Frequency::Rare || may_differ_in_lifetime(code, local) {
        return None;
    }
    let old = &code.body[local].name;
    let fix = keeps_address_unseen(code, first).and_then(|()| {
        let mut draft = Draft::new(code.facts, format!("refill `{old}`"));
        let name = prepare(code, &mut draft, local, last, names)?;
        refill(code, &mut draft, &name, &sites)?;
        draft.finish()
    });
    let report = code.report(
        first,
        old,
        format!("a new box is allocated while `{old}` has one to spare"),
        "allocated as the old one is freed",
        fix,
    );
    Some(Report { sites: sites.iter().filter_map(|&(site, _)| code.site(site)).collect(), ..report })
}
