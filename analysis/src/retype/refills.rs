//! `*boxed = value` after a move out of the box. Only std's `Box` can be refilled, so the pool's is made anew.

use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::tree::{Expr, ExprId};

const NEW: &str = "alloctune::Box::new(";

/// The assignments that refill one box after one move.
pub(super) struct Refills<'a> {
    code: Code<'a>,
    moved: ExprId,
    /// The assignment, the box in its target, and its value.
    all: Vec<(ExprId, ExprId, ExprId)>,
}

impl<'a> Refills<'a> {
    pub fn after(code: Code<'a>, moved: ExprId) -> Refills<'a> {
        let place = code.place(moved);
        let refill = |used: ExprId| {
            let target = code.whole_place(used);
            let assignment = code.body.parent(target)?;
            match (&code.body[assignment], &code.body[target]) {
                (&Expr::Assign { target: written, value }, &Expr::Deref(boxed)) if written == target => {
                    let is_same = code.place(boxed) == place && code.typed[boxed] == code.typed[moved];
                    (is_same && code.may_follow(moved, boxed)).then_some((assignment, boxed, value))
                }
                _ => None,
            }
        };
        let all = place.iter().flat_map(|place| code.touches(place, code.body.root())).filter_map(refill).collect();
        Refills { code, moved, all }
    }

    /// Whether the box is full again at this use.
    pub fn precede(&self, used: ExprId) -> bool {
        let body = self.code.body;
        self.all.iter().any(|&(assignment, boxed, _)| {
            let block = self.code.statement_of(assignment).map_or(assignment, |(_, block)| block);
            body.contains(boxed, used)
                || (used > assignment && (body.contains(block, used) || body.contains(block, self.moved)))
        })
    }

    /// The block of `{ ..; *boxed = value; boxed }`, and its tail.
    fn handing_on(&self, assignment: ExprId, boxed: ExprId) -> Option<(ExprId, ExprId)> {
        let (statement, block) = self.code.statement_of(assignment)?;
        let contents = self.code.body.block(block).filter(|it| it.statements.last() == Some(&statement))?;
        let local = self.code.body.local(boxed).filter(|_| self.code.body.parent(assignment) == Some(statement))?;
        contents.tail.filter(|&tail| self.code.body.local(tail) == Some(local)).map(|tail| (block, tail))
    }

    /// The uses of the variable that go, because the new box is handed on at once.
    pub fn dropped_uses(&self) -> Vec<ExprId> {
        let uses = |&(assignment, boxed, _): &_| self.handing_on(assignment, boxed).map(|(_, tail)| [boxed, tail]);
        self.all.iter().filter_map(uses).flatten().collect()
    }

    pub fn reallocate(&self, draft: &mut Draft) -> Step {
        let code = self.code;
        for &(assignment, boxed, value) in &self.all {
            let (span, value) = (code.editable(assignment)?, code.editable_outer(value)?);
            match self.handing_on(assignment, boxed) {
                Some((block, tail)) => {
                    let is_operand = |parent: ExprId| {
                        matches!(
                            code.body[parent],
                            Expr::Call { .. }
                                | Expr::Method(_)
                                | Expr::Record(_)
                                | Expr::Tuple(_)
                                | Expr::Return(_)
                                | Expr::Declare(_)
                                | Expr::Assign { .. }
                        )
                    };
                    let is_bare = code.contents(block).len() == 2 && code.body.parent(block).is_some_and(is_operand);
                    let whole = if is_bare { code.editable(block)? } else { span.to(code.editable(tail)?) };
                    draft.reframe(whole, value, NEW, ")");
                }
                None => draft.reframe(span, value, format!("{} = {NEW}", code.text(boxed)), ")"),
            }
        }
        Ok(())
    }
}
