//! Room that is reserved for a buffer which may well stay empty.

use crate::Blocker;
use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId};

/// Whether every change to the variable is under a condition.
fn may_stay_empty(code: Code, local: LocalId, block: ExprId) -> bool {
    let is_conditional = |used: ExprId| {
        code.body.ancestors(used).take_while(|&it| it != block).any(|it| match code.body[it] {
            Expr::If { condition: first, .. } | Expr::Match { value: first, .. } => !code.body.contains(first, used),
            _ => false,
        })
    };
    code.body[local].uses.iter().all(|&used| code.demand(used) != Demand::Unique || is_conditional(used))
}

pub(super) fn eager_buffer(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Call { callee, .. } = code.body[made] else { return None };
    let capacity = code.empty_buffer(made)?.capacity?;
    let (count, parent) = (code.constant(capacity).filter(|&it| it > 0)?, code.body.parent(made)?);
    let name = match &code.body[parent] {
        Expr::Record(record) => &record.fields.iter().find(|field| field.value == made)?.name,
        Expr::Call { .. } => code
            .callee(parent)
            .map(|it| &code.facts.model[it])
            .filter(|it| it.function().is_none())
            .map(|it| &it.name)?,
        Expr::Declare(declaration) => {
            let (local, _) = code.body.simple_binding(declaration.pat)?;
            may_stay_empty(code, local, code.body.parent(parent)?).then_some(&code.body[local].name)?
        }
        _ => return None,
    };
    let fix = (|| {
        code.may_change_capacity(made)?;
        let (span, model) = (code.editable(made)?, code.facts.model);
        if let Some(constant) = code.callee(capacity).filter(|it| !it.is_std() && !code.facts.exports.contains(*it)) {
            let units = model.units.iter().filter(|unit| unit.krate == model[constant.unit].krate);
            let mut others = units.flat_map(|unit| &unit.references).filter(|it| it.name == model[constant].name);
            // Each of these may go too.
            if others.all(|it| model.sources[it.span.file].text[..it.span.start as usize].ends_with("with_capacity(")) {
                return Err(Blocker::new("the fix would leave a constant unused", code.span(capacity)));
            }
        }
        let mut draft = Draft::new(code.facts, "allocate at the first push");
        draft.replace(span, format!("{}()", code.text(callee).replace("with_capacity", "new")));
        draft.finish()
    })();
    let message = format!("`{name}` reserves room for {count}, and may stay empty");
    (code.frequency(made) > Frequency::Rare)
        .then(|| code.report(made, name, message, "allocated whether or not it is used", fix))
}
