//! `place = Box::new(value)`, where the place holds a box already.

use super::{boxed_value, is_same_type, keeps_address_unseen};
use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId};

pub(super) fn replaced_box(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Assign { target, value: site } = code.body[expr] else { return None };
    let value = boxed_value(code, site).filter(|_| is_same_type(&code.typed[target], &code.typed[site]))?;
    let place = code.place(target)?;
    let variable = &code.body[place.root];
    let is_deferred = matches!(variable.binder.map(|it| &code.body[it]), Some(Expr::Declare(it)) if it.value.is_none());
    // A move out of the box leaves it in its place, and a move of the box or of its owner does not.
    let takes_box = |used: ExprId| {
        let mut projections =
            [used].into_iter().chain(code.body.ancestors(used)).take_while(|&it| it != code.whole_place(used));
        let is_inside =
            projections.any(|it| code.typed[it] == code.typed[target] && code.place(it).as_ref() == Some(&place));
        code.demand(used) >= Demand::Move && !is_inside
    };
    let is_captured = code.repeaters(target, place.root).any(|it| matches!(code.body[it], Expr::Closure(_)));
    if is_deferred
        || is_captured
        || code.touches(&place, code.body.root()).any(takes_box)
        || code.frequency(site) == Frequency::Rare
    {
        return None;
    }
    let fix = keeps_address_unseen(code, site).and_then(|()| {
        let mut draft = Draft::new(code.facts, format!("assign to `*{}`", code.text(target)));
        draft.witness(code.editable(site)?, "std_pointer");
        let (place, value) = (code.editable_outer(target)?, code.editable(value)?);
        draft.reframe(place.to(code.editable_outer(site)?), value, format!("*{} = ", code.text(target)), "");
        draft.finish()
    });
    let message = format!("`{}` gets a new box in place of the one that it has", code.text(target));
    Some(code.report(site, code.text(target), message, "allocated as the old one is freed", fix))
}
