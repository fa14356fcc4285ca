//! Values that only seem to be dropped, because the branches of a `cfg` stand one after another.

use crate::facts::Code;
use crate::retype::Pointers;
use crate::tree::{Expr, ExprId};

impl Code<'_> {
    /// Whether a value under a `cfg` ends a block that is not the last, or goes to a variable that the next one hides.
    pub(super) fn is_lost_to_a_twin(&self, value: ExprId) -> bool {
        let mut inner = value;
        let end = self.body.ancestors(value).find(|&outer| {
            let inner = std::mem::replace(&mut inner, outer);
            match &self.body[outer] {
                Expr::Block(block) => block.tail != Some(inner),
                other => !matches!(other, Expr::If { .. } | Expr::Match { .. } | Expr::Cast { .. }),
            }
        });
        let is_unused = |pat| self.body.simple_binding(pat).is_some_and(|(local, _)| self.body[local].uses.is_empty());
        let is_dropped = end.is_some_and(|end| match &self.body[end] {
            Expr::Declare(declaration) => is_unused(declaration.pat),
            other => matches!(other, Expr::Block(_) | Expr::Statement(_)),
        });
        is_dropped && self.is_gated_within(self.span(value), self.span(self.body.root()))
    }
}

impl Pointers<'_> {
    /// Whether one of them may have uses that the family does not show.
    pub(in crate::rules) fn is_lost_to_a_twin(&self) -> bool {
        self.sites.iter().any(|(code, site)| code.is_lost_to_a_twin(*site))
    }
}
