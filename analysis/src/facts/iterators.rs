//! What becomes of an iterator over a vector, for fixes that put another in the place of std's.
//!
//! A type may name std's. And `zip` asks its first iterator for one element too many, unless both are ones that std
//! can index, so an effect in a `map` before it could tell.

use std::iter::successors;

use super::Code;
use crate::tree::{Expr, ExprId, LoopHead};
use crate::types::Head;

impl Code<'_> {
    fn is_iterator(&self, expr: ExprId) -> bool {
        self.facts.types.std_name(&self.typed[expr]) == Some("Iter") || self.facts.derives(&self.typed[expr], "Adapter")
    }

    /// The calls from an `into_iter()` on, as long as each is a method of the iterator before it.
    pub fn adapters(&self, into_iter: ExprId) -> Vec<ExprId> {
        let outer = |&inner: &ExprId| {
            let outer = self.body.parent(inner).filter(|_| self.is_iterator(inner))?;
            self.body.method(outer).filter(|call| call.receiver == inner).map(|_| outer)
        };
        successors(Some(into_iter), outer).collect()
    }

    /// Whether the iterator that an `into_iter()` makes is used up on the spot, by no method among `picky` or `zip`.
    pub fn only_steps_through(&self, into_iter: ExprId, picky: &[&str]) -> bool {
        let calls = self.adapters(into_iter);
        let is_used_up = |last: ExprId| {
            self.body.parent(last).is_some_and(|parent| match self.body[parent] {
                Expr::Loop { head: LoopHead::For { over, .. }, .. } => over == last,
                _ => self.std_method(parent, &["extend"]).is_some(),
            })
        };
        let may_go_on = |last: ExprId| self.is_iterator(last) || self.typed[last].head == Head::Unknown;
        calls.last().is_some_and(|&last| !may_go_on(last) || is_used_up(last))
            && calls.iter().all(|&call| self.std_method(call, &["zip"]).or(self.std_method(call, picky)).is_none())
    }
}
