//! A box that is emptied without ever having a name, as in `let node = *list.take()?;`.

use super::{boxed_value, is_same_type, keeps_address_unseen, refill, takes_a_block};
use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency};
use crate::retype::moves_everything;
use crate::rules::Report;
use crate::tree::{Expr, ExprId};

pub(super) fn unnamed_box(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::Deref(boxed) = code.body[expr] else { return None };
    let ty = Some(&code.typed[boxed]).filter(|ty| code.facts.types.std_name(ty) == Some("Box"))?;
    let (statement, block) = code.statement_of(expr)?;
    // It gets a statement of its own, so nothing may be evaluated before it.
    let leads = |outer: ExprId| match &code.body[outer] {
        Expr::Match { value, .. } => code.body.contains(*value, expr),
        other => matches!(other, Expr::Declare(_) | Expr::Statement(_)),
    };
    if !matches!(code.body[boxed], Expr::Method(_) | Expr::Call { .. } | Expr::Try(_))
        || code.demand(boxed) != Demand::Move
        || !code.body.ancestors(expr).take_while(|&it| it != block).all(leads)
        || !(moves_everything(code, expr) || code.facts.is_inert(ty))
        || !code.temporaries(boxed).all(|it| code.facts.is_inert(&code.typed[it]))
        || code.facts.may_borrow(ty)
        || code.frequency(expr) == Frequency::Rare
        || code.awaits(block)
    {
        return None;
    }
    let mut sites: Vec<(ExprId, ExprId)> = Vec::new();
    for site in code.body.subtree(block).filter(|&it| it > expr) {
        let Some(value) = boxed_value(code, site).filter(|_| is_same_type(ty, &code.typed[site])) else { continue };
        let is_repeated = code
            .body
            .ancestors(site)
            .take_while(|&it| it != block)
            .any(|it| matches!(code.body[it], Expr::Loop { .. } | Expr::Closure(_)));
        let is_gated = code.is_gated_within(code.span(site), code.span(block));
        if !is_repeated
            && !is_gated
            && takes_a_block(code, site)
            && sites.iter().all(|&(earlier, _)| !code.may_follow(earlier, site))
        {
            sites.push((site, value));
        }
    }
    let &(first, _) = sites.first().filter(|_| !code.is_gated_within(code.span(expr), code.span(block)))?;
    let fix = keeps_address_unseen(code, first).and_then(|()| {
        let (name, mut draft) =
            (names.fresh(&["boxed"]), Draft::new(code.facts, "keep the emptied box, and refill it"));
        draft.insert_before(code.editable_outer(statement)?, &format!("let mut {name} = {};", code.bare_text(boxed)));
        draft.replace(code.editable_outer(boxed)?, name.as_str());
        refill(code, &mut draft, &name, &sites)?;
        draft.finish()
    });
    let message = "a new box is allocated just after one of its type is emptied".to_owned();
    Some(code.report(first, "emptied", message, "allocated as the old one is freed", fix))
}
