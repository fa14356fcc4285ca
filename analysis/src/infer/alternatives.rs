//! Statements between which a `cfg` picks. All of them are read, so they stand one after another.

use super::Inference;
use crate::tree::{Block, Expr, ExprId, LocalId, PatKind};
use crate::types::Ty;

/// How many variables may lie between two of one name, of which a `cfg` picks one although both are used.
const TWIN_DISTANCE: usize = 256;

impl Inference<'_> {
    fn is_conditional(&self, statement: ExprId) -> bool {
        let conditions = |expr: ExprId| self.model.conditions(self.owner.unit, self.body.span(expr)).count();
        self.body.parent(statement).is_some_and(|block| conditions(block) != conditions(statement))
    }

    /// Parts a block's statements from the blocks at their end that give it its value where its tail is left out.
    pub(super) fn split_off_other_tails<'b>(&self, block: &'b Block) -> (&'b [ExprId], Vec<ExprId>) {
        let body = self.body;
        let as_tail = |&statement: &ExprId| {
            let Expr::Statement(inner) = body[statement] else { return None };
            let lacks_semicolon = body.span(inner).end == body.span(statement).end && body.is_editable(inner);
            (body.block(inner).is_some() && lacks_semicolon && self.is_conditional(statement)).then_some(inner)
        };
        let mut others: Vec<ExprId> = block.statements.iter().rev().map_while(as_tail).collect();
        others.retain(|_| block.tail.is_some_and(|tail| self.is_conditional(tail)));
        others.reverse();
        (&block.statements[..block.statements.len() - others.len()], others)
    }

    /// The next alternative may hide this one's variable, or take its place as the block's value. What would have
    /// become of them is not known.
    pub(super) fn release_hidden_twin(&mut self, statement: ExprId) {
        let body = self.body;
        let is_declared_again = |local: LocalId| {
            body.locals[local.0 as usize + 1..].iter().take(TWIN_DISTANCE).any(|it| it.name == body[local].name)
        };
        let mut hidden: Vec<Ty> = Vec::new();
        match &body[statement] {
            Expr::Declare(declaration) => body.walk_pat(declaration.pat, &mut |pat| {
                if let PatKind::Bind { local, .. } = body[pat].kind
                    && (body[local].uses.is_empty() || is_declared_again(local))
                {
                    hidden.push(self.typed[local].clone());
                }
            }),
            Expr::Statement(inner) if body.block(*inner).is_some() && self.typed[*inner] != Ty::UNIT => {
                hidden.push(self.typed[*inner].clone())
            }
            _ => {}
        }
        if !hidden.is_empty() && self.is_conditional(statement) {
            self.at(statement, |this| hidden.iter().for_each(|ty| this.escape(ty)));
        }
    }
}
