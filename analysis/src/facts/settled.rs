//! Whether an expression's type follows from its parts, so that a written type around it can go.

use super::Code;
use crate::tree::{ArithOp, BinaryOp, Expr, ExprId, Literal, LocalId};
use crate::types::Head;

/// The methods of std whose result is whatever the caller asks for.
const OPEN_ENDED: &[&str] = &["parse", "into", "try_into", "sum", "product", "collect", "as_ref", "as_mut", "borrow"];

impl Code<'_> {
    /// Whether the expression would have the same type if nothing were expected of it.
    pub fn settles_its_type(&self, expr: ExprId) -> bool {
        let settles = |inner: ExprId| self.settles_its_type(inner);
        let is_generic = |callee| {
            let output = &self.facts.types.signatures[callee].output;
            output.any(&|part| matches!(part.head, Head::Param(_)))
        };
        match &self.body[expr] {
            _ if self.typed[expr].head == Head::Never => true,
            Expr::Literal(Literal::Int(_)) => self.text(expr).contains(['u', 'i']),
            Expr::Literal(Literal::Float) => self.text(expr).contains('f'),
            Expr::Literal(_) | Expr::Format(_) => true,
            Expr::Cast { ty, .. } => !self.facts.model.sources.text(ty.at.span).contains('_'),
            Expr::Local(local) => self.is_settled(*local),
            Expr::Field { base: inner, .. }
            | Expr::Index { base: inner, .. }
            | Expr::Borrow { of: inner, .. }
            | Expr::Deref(inner)
            | Expr::Not(inner)
            | Expr::Negate(inner)
            | Expr::Try(inner)
            | Expr::Expansion(inner) => settles(*inner),
            Expr::Binary { op: BinaryOp::ArithOp(ArithOp::Shl | ArithOp::Shr), left, .. } => settles(*left),
            Expr::Binary { op: BinaryOp::ArithOp(_), left, right } => settles(*left) || settles(*right),
            Expr::Binary { .. } => true,
            Expr::Range { start, end, .. } => start.iter().chain(end).any(|&it| settles(it)),
            Expr::Tuple(parts) => parts.iter().all(|&it| settles(it)),
            Expr::Array(parts) => parts.iter().any(|&it| settles(it)),
            Expr::Block(block) => block.tail.is_none_or(settles),
            Expr::If { then, otherwise, .. } => settles(*then) && otherwise.is_none_or(settles),
            Expr::Match { arms, .. } => arms.iter().all(|arm| settles(arm.body)),
            Expr::Closure(closure) => closure.result.is_some() || settles(closure.body),
            Expr::Record(_) => self.typed[expr].args().is_empty(),
            Expr::Path(_) | Expr::Call { .. } => self.callee(expr).is_some_and(|it| !is_generic(it)),
            Expr::Method(call) => match self.callee(expr) {
                Some(callee) if !is_generic(callee) => true,
                Some(_) if OPEN_ENDED.contains(&&*call.name) => {
                    call.types.first().is_some_and(|ty| !self.facts.model.sources.text(ty.at.span).contains('_'))
                }
                Some(callee) if callee.is_std() => {
                    let has_say = !matches!(
                        &*call.name,
                        "skip" | "take" | "step_by" | "get" | "chunks" | "windows" | "unwrap_or"
                    );
                    settles(call.receiver) && (!has_say || call.args.iter().all(|&it| settles(it)))
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn is_settled(&self, local: LocalId) -> bool {
        let Some(binder) = self.body[local].binder else { return true };
        let is_written = matches!(&self.body[binder], Expr::Declare(declaration)
            if declaration.ty.as_ref().is_some_and(|ty| !self.facts.model.sources.text(ty.at.span).contains('_')));
        let is_concrete = !self.typed[local].any(&|part| part.args().is_empty() && part.adt().is_none());
        is_written || is_concrete || self.origin(local).is_some_and(|origin| self.settles_its_type(origin))
    }
}
