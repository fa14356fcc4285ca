//! A method's buffer that can wait in `self` for the next call.

use super::buffer::Buffer;
use super::taken::may_follow_with_statement;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId, ItemKind, Origin, Visibility};
use crate::types::{Head, Sight, Ty};
use crate::{Blocker, Span};

/// Whether the struct can get another field, and grow, with no one the wiser.
fn may_gain_field(code: Code, adt: ItemId, ty: &Ty) -> bool {
    let (facts, item) = (code.facts, &code.facts.model[adt]);
    let holds = |outer: &Ty| facts.inline_parts(outer).iter().any(|part| part.adt() == Some(adt));
    let is_named =
        item.fields().iter().any(|field| field.visibility == Visibility::Private && field.name.parse::<u32>().is_err());
    matches!(item.kind, ItemKind::Struct(_))
        && is_named
        && facts.model.outwards(facts.model[code.owner].scope).any(|it| it == facts.model.module_of(item.scope))
        && item.attributes.derives.iter().all(|it| matches!(&**it, "Clone" | "Default"))
        && item.attributes.unknown.is_none()
        && !item.attributes.is_foreign_facing
        && !facts.implements_by_hand(ty, "Deref")
        && !facts.is_recursive(ty)
        && !facts.exports.types.iter().any(|(exported, _)| holds(exported))
        && [Sight::Size, Sight::Bytes].iter().all(|&sight| facts.sighting(sight, code.krate(), holds).is_none())
}

/// Declares the field, and starts it out empty wherever the struct is built.
fn add_field(code: Code, draft: &mut Draft, adt: ItemId, field: &str, ty: &str) -> Step {
    let (facts, model) = (code.facts, code.facts.model);
    let mut append = |last: Span, text: String| {
        let gap =
            if model.sources.starts_line(last) { format!("\n{}", model.sources.indent(last)) } else { " ".to_owned() };
        draft.replace(last.tail(), format!(",{gap}{text}"));
    };
    let last = model[adt].fields().last().filter(|it| it.ty.at.origin == Origin::Source);
    append(
        last.ok_or_else(|| Blocker::new("a macro declares the struct", model[adt].name_span))?.span,
        format!("{field}: {ty}"),
    );
    for user in model.items_of(adt.unit).filter_map(|item| facts.code(item)) {
        for expr in user.exprs().filter(|&it| user.typed[it].adt() == Some(adt)) {
            if let Expr::Record(record) = &user.body[expr]
                && let (Some(last), None) = (record.fields.last(), record.rest)
            {
                append(
                    user.editable_outer(last.value)?,
                    format!("{field}: {}::new()", ty.split('<').next().unwrap_or(ty)),
                );
            }
        }
    }
    Ok(())
}

pub(super) fn buffer_in_method(code: Code, statement: ExprId, _: &mut Names) -> Option<Report> {
    let (this, _) = code.body.simple_binding(*code.body.params.first()?)?;
    let owner = Some(&code.typed[this]).filter(|ty| ty.head == Head::RefMut && code.body[this].name == "self")?.arg(0);
    let ((buffer, ty), adt) = (Buffer::once_a_call(code, statement)?, owner.adt()?);
    let last = code.child_towards(code.body.parent(statement)?, *code.body[buffer.local].uses.iter().max()?);
    let is_hidden = code.locals().any(|it| {
        it != buffer.local
            && code.body[it].name == buffer.old_name()
            && code.body[it].binder.is_some_and(|it| statement < it && it <= last)
    });
    if code.frequency(statement) < Frequency::Repeated
        || is_hidden
        || !code.allows_rust(40)
        || !may_follow_with_statement(code, buffer.local, last)
        || !may_gain_field(code, adt, owner)
    {
        return None;
    }
    let fix = code.editable(last).and_then(|span| {
        let (name, fields) = (code.written_name(buffer.local), code.facts.model[adt].fields());
        // Two methods may get a field in one round, so each has its own name.
        let field = format!("{}_{}", code.facts.model[code.owner].name, buffer.old_name());
        if fields.iter().any(|it| it.name == field) {
            return Err(Blocker::new(format!("there is a field `{field}` already"), code.facts.model[adt].name_span));
        }
        let mut draft = Draft::new(code.facts, format!("keep the buffer in `self.{field}` between calls"));
        add_field(code, &mut draft, adt, &field, &ty)?;
        let root = code.core_path();
        buffer.reuse(&mut draft, name, format!("let mut {name} = {root}::mem::take(&mut self.{field});"), |_| None)?;
        let indent = code.facts.model.sources.indent(span);
        draft.replace(span.tail(), format!("\n{indent}{name}.clear();\n{indent}self.{field} = {name};"));
        draft.finish()
    });
    Some(buffer.report("each call", fix))
}
