//! Puts statements in front of code that need not be in a block.

use super::{Draft, Step};
use crate::facts::Code;
use crate::tree::{Expr, ExprId};

/// A stretch of code before which a `let` can go.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub first: ExprId,
    /// The last expression that the `let` reaches.
    pub last: ExprId,
    /// Whether `first` is a statement or the tail of a block, rather than the body of an arm or a closure.
    pub is_in_block: bool,
}

impl Stretch {
    /// The innermost stretch that starts with the statement of `from` and reaches `to`.
    pub fn covering(code: Code, from: ExprId, to: ExprId) -> Option<Stretch> {
        let common = code.common_ancestor(from, to);
        [common].into_iter().chain(code.body.ancestors(common)).find_map(|outer| {
            let first = code.child_towards(outer, from);
            let is_body = match &code.body[outer] {
                Expr::Block(_) if first != outer => return Some(Stretch { first, last: outer, is_in_block: true }),
                Expr::Match { arms, .. } => arms.iter().any(|arm| arm.body == first),
                other => matches!(other, Expr::Closure(_)),
            };
            (is_body && code.body.contains(first, to)).then_some(Stretch { first, last: first, is_in_block: false })
        })
    }

    pub fn contains(&self, code: Code, expr: ExprId) -> bool {
        code.body.node(self.first).first <= expr && expr <= self.last
    }

    pub fn declare(&self, draft: &mut Draft, code: Code, statement: &str) -> Step {
        let span = code.editable_outer(self.first)?;
        if self.is_in_block {
            draft.insert_before(span, statement);
        } else {
            let indent = code.facts.model.sources.indent(span);
            draft.wrap(span, format!("{{\n{indent}    {statement}\n{indent}    "), format!("\n{indent}}}"));
        }
        Ok(())
    }
}
