//! A private function that takes a `String` or a `Vec`, or a reference to one, only to look it up.

use super::lookups::{Keyed, report};
use crate::edit::{Draft, Names, Step};
use crate::facts::Code;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, Origin, TypeKind, TypeRef};

/// The slice that a written `String` or `Vec<T>` derefs to.
fn slice_of(code: Code, written: &TypeRef) -> Option<String> {
    let TypeKind::Path(path) = &written.kind else { return None };
    match path
        .segments
        .last()
        .filter(|_| written.at.origin == Origin::Source)
        .map(|last| (&*last.name, &last.args[..]))?
    {
        ("Vec", [element]) => Some(format!("[{}]", code.facts.model.sources.text(element.at.span))),
        ("String", []) => Some("str".to_owned()),
        _ => None,
    }
}

/// Lends an argument that was given away.
fn lend(code: Code, draft: &mut Draft, call: ExprId, argument: ExprId) -> Step {
    let text = match code.copied(argument).filter(|copy| !code.disturbs(call, copy.source)) {
        Some(copy) => code.borrowed(copy),
        None => code.with_prefix("&", argument),
    };
    draft.replace(code.editable_outer(argument)?, text);
    Ok(())
}

/// `self.price(name.to_string())` or `self.price(&name.to_string())`
pub(super) fn key_for_helper(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    code.std_type(made).filter(|it| matches!(*it, "String" | "Vec"))?;
    let key = code
        .body
        .parent(made)
        .filter(|&it| matches!(code.body[it], Expr::Borrow { mutable: false, .. }))
        .unwrap_or(made);
    let (call, facts) = (code.body.parent(key)?, code.facts);
    let helper = facts.code(code.callee(call)?)?;
    let position = code.operands(call).iter().position(|&it| it == key)?;
    let copy = code.copied(made).filter(|copy| !code.disturbs(call, copy.source))?;
    let (item, (param, false)) =
        (&facts.model[helper.owner], helper.body.simple_binding(*helper.body.params.get(position)?)?)
    else {
        return None;
    };
    let (function, lookups) = (item.function()?, Keyed::of(helper, param)?);
    let written = match &function.params[position].kind {
        TypeKind::Ref { to, mutable: false } if key != made => to,
        _ => &function.params[position],
    };
    let slice = slice_of(code, written).filter(|_| helper.typed[param].peeled().head == code.typed[made].head)?;
    let is_ours = (item.parent.is_none() || facts.model.is_inherent(helper.owner))
        && item.attributes.unknown.is_none()
        && !facts.exports.contains(helper.owner)
        && !facts.has_unseen_callers(helper.owner);
    // A second reference among the parameters would leave the lifetime of a borrowed result open.
    let keeps_lifetimes =
        key != made || function.has_self || !facts.may_borrow(&facts.types.signatures[helper.owner].output);
    // These would give a value of whichever type is asked for.
    let is_open = |(caller, call): (Code, ExprId)| {
        let argument = caller.operands(call)[position];
        let value = caller.lent(argument).map_or(argument, |it| it.0);
        caller.copied(value).is_none() && caller.place(value).is_none() && !caller.settles_its_type(value)
    };
    if !is_ours || !keeps_lifetimes || function.is_async || facts.calls_of(helper.owner).any(is_open) {
        return None;
    }
    let fix = (|| {
        let mut draft = Draft::new(facts, format!("let `{}` take `&{slice}`, and lend it the key", item.name));
        if key == made {
            draft.replace(written.at.span, format!("&{slice}"));
            lookups.lend(&mut draft)?;
            facts
                .calls_of(helper.owner)
                .try_for_each(|(caller, call)| lend(caller, &mut draft, call, caller.operands(call)[position]))?;
        } else {
            draft.replace(written.at.span, slice.as_str());
            draft.replace(code.editable(key)?, code.borrowed(copy));
        }
        draft.finish()
    })();
    report(code, made, copy, fix)
}
