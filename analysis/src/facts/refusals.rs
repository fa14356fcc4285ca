//! The values that the compiler meant when it refused a new type at some place.

use super::{Code, Facts};
use crate::Span;
use crate::tree::{Expr, ExprId};
use crate::types::Ty;

impl<'a> Facts<'a> {
    /// The types at each refused place. An error names one operand, but the fault may lie with any other.
    pub(super) fn refused_types(&self) -> Vec<(&Ty, Span)> {
        let mut types = Vec::new();
        for &place in &self.workspace.refused {
            let units = self.model.unit_ids().filter(|&unit| self.model[unit].file == place.file);
            let items = units.flat_map(|unit| self.model.items_of(unit));
            for item in items.filter(|&item| self.model[item].span.contains(place)) {
                let mentions = [&self.inferred.declared[item], &self.inferred.done[item]].map(|notes| &notes.mentions);
                let named = mentions.into_iter().flatten().filter(|it| place.contains(it.name.span));
                types.extend(named.map(|it| (&it.ty, place)));
                if let Some(code) = self.code(item) {
                    types.extend(operands_around(code, place).map(|expr| (&code.typed[expr], place)));
                }
            }
        }
        types
    }
}

/// The innermost operation around a place, and its operands.
fn operands_around(code: Code, place: Span) -> impl Iterator<Item = ExprId> {
    // Operands come before their operation.
    let inner = code.exprs().find(|&expr| code.span(expr).contains(place));
    let is_operation = |expr: ExprId| {
        matches!(code.body[expr], Expr::Call { .. } | Expr::Method(_) | Expr::Binary { .. } | Expr::Assign { .. })
    };
    let outer = inner.and_then(|inner| code.body.parent(inner)).filter(|&it| is_operation(it));
    inner.into_iter().chain(outer).flat_map(move |expr| code.body.children(expr).chain([expr]))
}
