//! Values that only seem to be dropped, because the branches of a `cfg` stand one after another.

use crate::facts::Code;
use crate::retype::Pointers;
use crate::tree::{Expr, ExprId};

impl Code<'_> {
    /// Whether a value under a `cfg` ends a block that is not the last, or is made in a `let` that the next one hides.
    pub(super) fn is_lost_to_a_twin(&self, value: ExprId) -> bool {
        let mut inner = value;
        let end = self.body.ancestors(value).find(|&outer| {
            let inner = std::mem::replace(&mut inner, outer);
            match &self.body[outer] {
                Expr::Block(block) => block.tail != Some(inner),
                other => !matches!(other, Expr::If { .. } | Expr::Match { .. } | Expr::Cast { .. }),
            }
        });
        let is_unused = |outer: ExprId| {
            matches!(self.body[outer], Expr::Declare(_))
                && self.locals().any(|it| self.body[it].binder == Some(outer) && self.body[it].uses.is_empty())
        };
        let is_dropped = end.is_some_and(|end| matches!(self.body[end], Expr::Block(_) | Expr::Statement(_)))
            || self.body.ancestors(value).any(is_unused);
        is_dropped && self.is_gated_within(self.span(value), self.span(self.body.root()))
    }
}

impl Pointers<'_> {
    /// Whether one of them may have uses that the family does not show.
    pub(in crate::rules) fn is_lost_to_a_twin(&self) -> bool {
        self.sites.iter().any(|(code, site)| code.is_lost_to_a_twin(*site))
    }
}
