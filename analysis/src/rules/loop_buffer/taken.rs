//! A field's buffer that is taken, read and dropped, so that the field has to grow a new one.

use crate::edit::{Draft, Names, Step, Stretch};
use crate::facts::{Code, Demand, Frequency, Place};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, LoopHead, Visibility};
use crate::types::Head;

/// The place that `mem::take(&mut place)` or `mem::replace(&mut place, empty)` empties.
fn emptied(code: Code, expr: ExprId) -> Option<ExprId> {
    let Expr::Call { args, .. } = &code.body[expr] else { return None };
    let is_emptied = match (code.std_call(expr)?, &args[..]) {
        (("", "take"), _) => true,
        (("", "replace"), &[_, new]) => code.empty_buffer(new).is_some_and(|it| it.capacity.is_none()),
        _ => false,
    };
    let Expr::Borrow { of, .. } = code.body[*args.first()?] else { return None };
    (is_emptied && matches!(code.body[of], Expr::Field { .. }) && code.is_plain_place(of)).then_some(of)
}

/// The field that an expression takes, itself or through a method that does nothing else, and how to write it.
fn taken_field(code: Code, expr: ExprId) -> Option<(Place, String)> {
    if let Some(field) = emptied(code, expr) {
        return Some((code.place(field)?, code.text(field).to_owned()));
    }
    let call = code.body.method(expr).filter(|call| call.args.is_empty() && code.is_plain_place(call.receiver))?;
    let (helper, model) = (code.facts.code(code.callee(expr)?)?, code.facts.model);
    let block = helper
        .body
        .block(helper.body.root())
        .filter(|it| it.statements.is_empty() && code.facts.types.is_inherent(helper.owner))?;
    let field = emptied(helper, block.tail?)?;
    let (Expr::Field { base, name }, Link::Field { owner: Some(owner), index, .. }) =
        (&helper.body[field], helper.typed.link(field))
    else {
        return None;
    };
    let home = model.module_of(model[owner].scope);
    let is_visible = model.outwards(model[code.owner].scope).any(|it| it == home)
        || model[owner].fields()[usize::from(index)].visibility == Visibility::Public;
    let mut place = code.place(call.receiver).filter(|_| is_visible && helper.body.local(*base).is_some())?;
    place.fields.push(name.clone());
    Some((place, format!("{}.{name}", code.text(call.receiver))))
}

pub(super) fn taken_buffer(code: Code, statement: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let made = declaration.value.filter(|&it| matches!(code.std_type(it), Some("Vec" | "String")))?;
    let ((place, field), (local, _)) = (taken_field(code, made)?, code.body.simple_binding(declaration.pat)?);
    let (block, uses) = (code.body.parent(statement)?, &code.body[local].uses);
    let last = code.child_towards(block, *uses.iter().max()?);
    let stretch: Vec<ExprId> = code.body.children(block).filter(|&it| statement < it && it <= last).collect();
    let is_read = |&used: &ExprId| {
        code.demand(used) <= Demand::Unique
            && !code.repeaters(used, local).any(|it| matches!(code.body[it], Expr::Closure(_)))
    };
    let action = if let Expr::Statement(inner) = code.body[last] { inner } else { last };
    // Nothing that is declared on the way may hide the names, or still borrow from the buffer.
    let root = &code.body[place.root].name;
    let is_in_the_way = |it: LocalId| {
        let variable = &code.body[it];
        let borrows = || code.facts.may_borrow(&code.typed[it]) && variable.uses.iter().any(|&used| used > last);
        variable.binder.is_some_and(|binder| statement < binder && binder <= last)
            && (variable.name == *root || variable.name == code.body[local].name || borrows())
    };
    if code.frequency(made) < Frequency::Repeated
        || code.locals().any(is_in_the_way)
        || !code.facts.is_inert(&code.typed[made])
        || code.awaits(block)
        || code.is_in_unsafe(made)
    {
        return None;
    }
    let is_untouched = |it: &ExprId| code.touches(&place, *it).next().is_none();
    let (name, sources) = (&code.body[local].name, &code.facts.model.sources);
    let mut draft = Draft::new(code.facts, format!("give the buffer back to `{field}`"));
    let lines = [format!("{field} = {name};"), format!("{field}.clear();")];
    let edits: Step = match &code.body[action] {
        // The arms that do not need the buffer give it back first.
        Expr::Match { value, arms }
            if !code.facts.may_borrow(&code.typed[*value]) || code.std_method(*value, &["parse"]).is_some() =>
        {
            let is_free = |body: ExprId| code.uses_within(local, body).next().is_none();
            let free: Vec<ExprId> = arms.iter().map(|arm| arm.body).filter(|&body| is_free(body)).collect();
            let mut early = uses.iter().filter(|&&used| arms.iter().all(|arm| !code.body.contains(arm.body, used)));
            let mut on_the_way = stretch[1..].iter().chain([value]).chain(arms.iter().flat_map(|arm| &arm.guard));
            // This is the shape that the fix leaves.
            let is_given_back = arms.iter().any(|arm| {
                code.touches(&place, arm.body).any(|it| code.place(code.whole_place(it)).as_ref() == Some(&place))
            });
            (!free.is_empty() && !is_given_back && early.all(is_read) && on_the_way.all(is_untouched)).then_some(())?;
            free.iter().try_for_each(|&body| {
                let first = code.body.block(body).and_then(|_| code.body.children(body).last());
                let stretch = Stretch { first: first.unwrap_or(body), last: body, is_in_block: first.is_some() };
                let indent = sources.indent(code.span(stretch.first));
                stretch.declare(
                    &mut draft,
                    code,
                    &lines.join(&format!("\n{indent}{}", if first.is_some() { "" } else { "    " })),
                )
            })
        }
        _ => {
            let is_drained = matches!(code.body[action], Expr::Loop { head: LoopHead::For { over, .. }, .. } if uses[..] == [over])
                && code.std_type(made) == Some("Vec");
            let ends_as_statement = matches!(code.body[last], Expr::Statement(_) | Expr::Declare(_))
                || matches!(code.body[last], Expr::Loop { head: LoopHead::For { .. }, .. });
            let keeps_owner =
                stretch.iter().all(|&it| code.touches(&place, it).all(|used| code.demand(used) <= Demand::Unique));
            (ends_as_statement
                && keeps_owner
                && (is_drained || uses.iter().all(is_read))
                && code.typed[action].head != Head::Never)
                .then_some(())?;
            code.editable(last).and_then(|span| {
                let indent = sources.indent(span);
                if is_drained {
                    draft.wrap(code.editable(uses[0])?, "", ".drain(..)");
                    draft.replace(code.body[declaration.pat].at.span, format!("mut {name}"));
                }
                let text = match stretch.iter().all(is_untouched) {
                    true => lines.join(&format!("\n{indent}")),
                    false => format!(
                        "if {field}.is_empty() {{\n{indent}    {}\n{indent}}}",
                        lines.join(&format!("\n{indent}    "))
                    ),
                };
                draft.replace(span.tail(), format!("\n{indent}{text}"));
                Ok(())
            })
        }
    };
    let fix = edits.and(code.may_change_capacity(made)).and_then(|()| draft.finish());
    Some(code.report(
        made,
        name,
        format!("the buffer of `{field}` is taken only to be read"),
        "the field then grows a new one",
        fix,
    ))
}
