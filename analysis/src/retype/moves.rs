//! Repairs moves out of a box, which only std's own `Box` allows.

use super::{Pointers, What};
use crate::edit::{Draft, Step};
use crate::facts::{Code, Demand};
use crate::infer::Link;
use crate::tree::{Expr, ExprId, ItemId, LocalId, PatKind};
use crate::{Blocker, Span};

const INTO_INNER: &str = "alloctune::Box::into_inner(";

/// The uses of boxed variables that now see the value itself.
pub(super) type Rebound = Vec<(ItemId, ExprId)>;

/// A stretch of code before which a `let` can go.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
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

impl Pointers<'_> {
    pub(super) fn repair_moves(&self, draft: &mut Draft) -> Step<Rebound> {
        let mut moves: Vec<(Code, ExprId, ExprId)> = Vec::new();
        for usage in self.usages().filter(|usage| matches!(usage.what, What::Deref | What::AutoDeref)) {
            let Some((code, expr)) = usage.at else { continue };
            let Some(boxed) = self.operand(code, expr).filter(|&it| self.is_member(&code.typed[it])) else { continue };
            // Where the demand is not known, the compiler refuses a move.
            if code.demand(boxed) == Demand::Move {
                moves.push((code, expr, boxed));
            }
        }
        moves.sort_by_key(|&(code, expr, _)| (code.owner, expr));
        // std frees a box that was moved out of at the end of its scope, so its address is not used again before that.
        let address = |&(code, _, boxed): &(Code, ExprId, ExprId)| {
            self.facts.address_taken_within(code.typed[boxed].arg(0), self.krate())
        };
        if let Some(span) = moves.iter().find_map(address) {
            return Err(Blocker::new("it would be freed earlier, and its address is taken", span));
        }
        let mut rebound = Rebound::new();
        for (code, expr, boxed) in moves {
            if !rebound.contains(&(code.owner, boxed)) {
                self.repair_move(draft, code, expr, boxed, &mut rebound)?;
            }
        }
        Ok(rebound)
    }

    fn repair_move(&self, draft: &mut Draft, code: Code, expr: ExprId, boxed: ExprId, rebound: &mut Rebound) -> Step {
        let is_temporary = code.place(boxed).is_none();
        if is_temporary || moves_everything(code, expr) {
            return unbox_in_place(draft, code, expr, boxed);
        }
        // What stays behind in the box is now dropped earlier.
        if !self.facts.is_inert(code.typed[boxed].arg(0)) {
            return Err(Blocker::new(
                "a part is moved out, and the rest has a destructor that must run later,",
                code.span(expr),
            ));
        }
        let Some(local) = code.body.local(boxed) else { return unbox_in_place(draft, code, expr, boxed) };
        let later = code.body[local].uses.iter().copied().filter(|&used| code.may_follow(boxed, used));
        match later.max() {
            None => unbox_in_place(draft, code, expr, boxed),
            Some(last) => self.rebind(draft, code, local, Stretch::covering(code, boxed, last), rebound),
        }
    }

    /// Shadows a boxed variable with its value, for a stretch in which it is only looked through.
    fn rebind(
        &self,
        draft: &mut Draft,
        code: Code,
        local: LocalId,
        stretch: Option<Stretch>,
        rebound: &mut Rebound,
    ) -> Step {
        let variable = &code.body[local];
        let refusal = |span: Span| Blocker::new("a part is moved out of a box that is then used again", span);
        let stretch = stretch.ok_or_else(|| refusal(code.body[variable.pat].at.span))?;
        let (inside, outside): (Vec<ExprId>, Vec<ExprId>) =
            variable.uses.iter().partition(|&&used| stretch.contains(code, used));
        for &used in &inside {
            match code.body.parent(used).map(|parent| (parent, &code.body[parent], code.typed.link(parent))) {
                Some((parent, Expr::Deref(_), _)) => {
                    draft.replace(code.editable_outer(parent)?, variable.name.as_str())
                }
                Some((_, Expr::Field { .. }, _) | (_, _, Link::Method { derefs: 1.., .. }))
                    if code.has_postfix(used) => {}
                _ => return Err(refusal(code.span(used))),
            }
        }
        let is_mutated = |uses: &[ExprId]| {
            uses.iter().any(|&used| matches!(code.demand(used), Demand::Unique | Demand::Write | Demand::Unknown))
        };
        let (name, mutability) = (&variable.name, if is_mutated(&inside) { "mut " } else { "" });
        stretch.declare(draft, code, &format!("let {mutability}{name} = {INTO_INNER}{name});"))?;
        rebound.extend(inside.iter().map(|&used| (code.owner, used)));
        let still_boxed: Vec<ExprId> =
            outside.into_iter().filter(|&used| !rebound.contains(&(code.owner, used))).collect();
        if matches!(code.body[variable.pat].kind, PatKind::Bind { mutable: true, .. }) && !is_mutated(&still_boxed) {
            draft.replace(code.body[variable.pat].at.span, name.as_str());
        }
        Ok(())
    }
}

/// Whether the whole value leaves the box, at once or into one variable for each field.
fn moves_everything(code: Code, expr: ExprId) -> bool {
    let binds_all = |pat| {
        let mut is_complete = true;
        code.body.walk_pat(pat, &mut |part| {
            is_complete &= match &code.body[part].kind {
                PatKind::Bind { by_ref, .. } => !by_ref,
                PatKind::Record(_, fields) => fields.len() == code.facts.types.field_types(&code.typed[part]).len(),
                kind => matches!(kind, PatKind::Tuple(_, None) | PatKind::TupleStruct(_, _, None)),
            };
        });
        is_complete
    };
    match (&code.body[expr], code.body.parent(expr).map(|parent| &code.body[parent])) {
        (Expr::Method(_), _) => true,
        (Expr::Deref(_), Some(Expr::Declare(declaration))) => {
            declaration.otherwise.is_none() && binds_all(declaration.pat)
        }
        (Expr::Deref(_), Some(Expr::Match { value, .. })) => *value != expr,
        (Expr::Deref(_), Some(Expr::Record(record))) => record.rest != Some(expr),
        (Expr::Deref(_), parent) => !matches!(parent, Some(Expr::Let { .. } | Expr::Field { .. } | Expr::Index { .. })),
        _ => false,
    }
}

fn unbox_in_place(draft: &mut Draft, code: Code, expr: ExprId, boxed: ExprId) -> Step {
    let inner = code.editable(boxed)?;
    match code.body[expr] {
        Expr::Deref(_) => draft.reframe(code.editable_outer(expr)?, inner, INTO_INNER, ")"),
        _ if code.body.node(boxed).outer != inner => draft.reframe(code.body.node(boxed).outer, inner, INTO_INNER, ")"),
        _ => draft.wrap(inner, INTO_INNER, ")"),
    }
    Ok(())
}
