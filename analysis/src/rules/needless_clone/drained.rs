//! A value whose parts are cloned through a loop, an iterator or a pattern, and which then dies, gives them up.

use super::cloned::{Cloned, Kind, is_only_a_cost};
use super::moved::is_dying;
use super::patch::Patch;
use super::patterns::{looks_through_references, parts_of, patterns_for};
use super::taking::{may_be_given, take};
use crate::edit::Names;
use crate::facts::{Code, Demand, Extent, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LoopHead, PatId, PatKind};

const SEQUENCES: &[&str] = &["Vec", "VecDeque", "HashSet", "BTreeSet"];
const MAPS: &[&str] = &["HashMap", "BTreeMap"];

/// Lets the variables of `pats` own their values, if that saves a copy and no borrow of them leaves `scope`.
fn take_all(patch: &mut Patch, code: Code, pats: &[PatId], scope: ExprId) -> Option<()> {
    let (parts, mut extent, mut saves) = (parts_of(code, pats), Extent::default(), false);
    let mut locals: Vec<_> = parts.iter().filter_map(|&part| code.body.simple_binding(part)).collect();
    locals.sort_unstable();
    locals.dedup();
    for (local, _) in locals {
        saves |= !take(patch, code, local)?.is_empty();
    }
    pats.iter().for_each(|&pat| code.extend_over_pat(pat, &mut extent));
    // These are matched against the references that go away.
    let is_outer = |part: PatId| {
        let is_item = |pat: &PatId| matches!(&code.body[*pat].kind, PatKind::TupleStruct(_, inner, _) | PatKind::Tuple(inner, _) | PatKind::Or(inner) if inner.contains(&part) && !code.typed[*pat].is_ref());
        (pats.contains(&part) || pats.iter().any(is_item))
            && !matches!(
                code.body[part].kind,
                PatKind::Bind { .. } | PatKind::Ref(_) | PatKind::Opaque | PatKind::Slice(_)
            )
    };
    let is_plain = parts.iter().all(|part| looks_through_references(code, *part) || is_outer(*part));
    let is_result = |end: ExprId| {
        let is_last = end == scope
            || code.body.parent(end).is_some_and(|it| {
                matches!(code.body[it], Expr::Return(_)) || it == scope && matches!(code.body[it], Expr::Closure(_))
            });
        is_last && code.facts.may_borrow(&code.typed[end])
    };
    let stays = extent.ends.iter().all(|&end| code.body.contains(scope, end) && !is_result(end))
        && extent.holders.iter().all(|&holder| code.is_declared_within(holder, scope));
    (saves && is_plain && stays).then_some(())
}

/// The edits that move `owner` to where `view` borrows it.
fn give_up(code: Code, view: ExprId, owner: ExprId) -> Option<Patch> {
    let (mut patch, user, text) = (Patch::default(), code.body.parent(view)?, code.text(owner));
    let kind = code.facts.types.std_name(&code.typed[owner]).unwrap_or_default();
    let is_iterated = code.std_type(view) == Some("Iter");
    let is_collection = SEQUENCES.contains(&kind) || MAPS.contains(&kind);
    match &code.body[user] {
        Expr::Loop { head: LoopHead::For { pat, .. }, .. } if is_collection => {
            take_all(&mut patch, code, &[*pat], user)?
        }
        Expr::Match { .. } if !is_iterated => take_all(&mut patch, code, &patterns_for(code, view)?, user)?,
        Expr::Let { pat, .. } if !is_iterated => {
            let branch = code.body.parent(user).filter(|&it| matches!(code.body[it], Expr::If { .. }))?;
            take_all(&mut patch, code, &[*pat], branch)?;
        }
        Expr::Method(call) if call.receiver == view && is_iterated && is_collection => {
            let consumed = match &call.args[..] {
                _ if Cloned::at(code, user).is_some_and(|it| it.kind == Kind::Inside && it.is_only_a_cost()) => user,
                &[closure] if code.std_method(user, &["map", "filter_map", "for_each"]).is_some() => {
                    let Expr::Closure(it) = &code.body[closure] else { return None };
                    let [(pat, None)] = it.params[..] else { return None };
                    take_all(&mut patch, code, &[pat], closure).map(|()| view)?
                }
                _ => return None,
            };
            // The type of an iterator that is kept or returned may be spelled somewhere.
            let mut outer = code.body.ancestors(view).skip_while(|&it| code.std_type(it) == Some("Iter"));
            outer.next().filter(|&it| matches!(code.body[it], Expr::Loop { .. }) || code.std_call(it).is_some())?;
            let call = if code.has_postfix(consumed) { ".into_iter()" } else { "" };
            return patch.rewrite(code, consumed, format!("{text}{call}")).map(|()| patch);
        }
        Expr::Method(call) if call.name == "extend_from_slice" && call.args[..] == [view] && kind == "Vec" => {
            patch.replace(code, code.callee_name(user).filter(|_| code.std_call(user).is_some())?, "extend")?;
            is_only_a_cost(code, code.typed[owner].arg(0)).then_some(())?;
        }
        _ => return None,
    }
    patch.rewrite(code, view, text).map(|()| patch)
}

pub(super) fn dying_container(code: Code, view: ExprId, _: &mut Names) -> Option<Report> {
    let owner = match &code.body[view] {
        Expr::Borrow { of, mutable: false } => *of,
        Expr::Method(call) if call.name == "iter" || code.std_call(view) == Some(("Option", "as_ref")) => {
            code.std_call(view).map(|_| call.receiver)?
        }
        _ => return None,
    };
    let ty = Some(&code.typed[owner]).filter(|ty| ty.adt().is_some() && code.demand(owner) == Demand::Shared)?;
    let mut patch = give_up(code, view, owner)?;
    (code.frequency(view) > Frequency::Rare && is_dying(code, owner) && may_be_given(code, ty)).then_some(())?;
    code.place(owner).inspect(|place| patch.claim_local(code, place.root));
    let subject = code.brief(owner);
    let message = format!("the parts of `{subject}` are cloned, and it is never used again");
    Some(code.report(view, &subject, message, "its last use", patch.finish(code, "move the parts out")))
}
