//! Control flow within a body, read off its nesting.

use super::{Code, Demand, Place};
use crate::tree::{BinaryOp, Expr, ExprId, LocalId, LoopHead};
use crate::types::Head;

impl Code<'_> {
    /// The innermost expression that contains both.
    pub fn common_ancestor(&self, a: ExprId, b: ExprId) -> ExprId {
        [a].into_iter()
            .chain(self.body.ancestors(a))
            .find(|&outer| self.body.contains(outer, b))
            .unwrap_or(self.body.root())
    }

    /// The child of `outer` that contains `inner`.
    pub fn child_towards(&self, outer: ExprId, inner: ExprId) -> ExprId {
        [inner]
            .into_iter()
            .chain(self.body.ancestors(inner))
            .find(|&it| self.body.parent(it) == Some(outer))
            .unwrap_or(outer)
    }

    /// Whether `later` may run after `earlier`, without a loop around both turning in between.
    pub fn may_follow(&self, earlier: ExprId, later: ExprId) -> bool {
        let common = self.common_ancestor(earlier, later);
        let (first, second) = (self.child_towards(common, earlier), self.child_towards(common, later));
        let is_ordered = match &self.body[common] {
            Expr::If { condition, .. } => first == *condition && later > earlier,
            Expr::Match { arms, .. } => later > earlier && arms.iter().all(|arm| arm.body != first),
            // The value is evaluated before the place that it is assigned to.
            Expr::Assign { value, .. } => first == *value && second != first || later > earlier,
            _ => later > earlier,
        };
        let between = self.body.ancestors(earlier).take_while(|&outer| outer != common);
        let mut ends = between.filter(|&outer| self.typed[outer].head == Head::Never);
        // A `break` lands after its loop, and a `return` in a closure only leaves the closure.
        let leaves_for_good = |end: ExprId| {
            let inside = self.body.ancestors(end).take_while(|&outer| outer != common);
            let has_break =
                self.body.subtree(end).any(|inner| matches!(self.body[inner], Expr::Break { .. } | Expr::Continue));
            !inside.into_iter().any(|outer| match &self.body[outer] {
                Expr::Loop { .. } => has_break,
                Expr::Block(block) => has_break && block.label.is_some(),
                other => matches!(other, Expr::Closure(_)),
            })
        };
        is_ordered && !ends.any(leaves_for_good)
    }

    /// The loops and closures that may run `expr` more than once while `local` keeps its value, innermost first.
    pub fn repeaters(&self, expr: ExprId, local: LocalId) -> impl Iterator<Item = ExprId> {
        let binder = self.body[local].binder;
        let outside = self
            .body
            .ancestors(expr)
            .take_while(move |&outer| binder.is_none_or(|binder| !self.body.contains(outer, binder)));
        outside.filter(move |&outer| match self.body[outer] {
            Expr::Loop { head: LoopHead::For { over, .. }, .. } => !self.body.contains(over, expr),
            Expr::Loop { .. } | Expr::Closure(_) => true,
            _ => false,
        })
    }

    /// Whether a temporary made in `expr` is dropped when `local` would be, with nothing noticeable in between.
    pub fn ends_scope(&self, expr: ExprId, local: LocalId) -> bool {
        let scope = match self.body[local].binder.map(|binder| (binder, &self.body[binder])) {
            None => self.body.root(),
            Some((binder, Expr::Declare(_))) => self.body.parent(binder).unwrap_or(binder),
            Some((binder, Expr::Let { .. })) => {
                self.body.parent(binder).map_or(binder, |it| self.child_towards(it, expr))
            }
            Some((binder, _)) => self.child_towards(binder, expr),
        };
        let (mut inner, mut is_over) = (expr, self.body.block(expr).is_some());
        let is_last = self.body.contains(scope, expr)
            && self.body.ancestors(expr).take_while(|&outer| self.body.contains(scope, outer)).all(|outer| {
                let inner = std::mem::replace(&mut inner, outer);
                let is_result = match &self.body[outer] {
                    Expr::Block(block) => block.tail == Some(inner),
                    Expr::If { condition: first, .. } | Expr::Match { value: first, .. } if *first != inner => true,
                    Expr::Statement(_)
                    | Expr::Declare(_)
                    | Expr::Loop { .. }
                    | Expr::Closure(_)
                    | Expr::If { .. }
                    | Expr::Let { .. } => false,
                    Expr::Binary { op: BinaryOp::LogicOp(_), .. } => false,
                    // Once the temporaries are gone, nothing more may run.
                    _ => return !is_over,
                };
                is_over = true;
                is_result
            });
        let is_sibling = |other: LocalId| {
            other != local
                && (self.body[other].binder == self.body[local].binder || self.is_declared_within(other, scope))
        };
        let is_lent_temporary = |it: ExprId| {
            matches!(self.body[it], Expr::Call { .. } | Expr::Method(_)) && self.demand(it) != Demand::Move
        };
        let temporaries =
            self.body.subtree(self.body.value_of(scope)).filter(|&it| is_lent_temporary(it)).map(|it| &self.typed[it]);
        is_last
            && self
                .locals()
                .filter(|&it| is_sibling(it))
                .map(|it| &self.typed[it])
                .chain(temporaries)
                .all(|ty| self.facts.is_inert(ty))
    }

    /// The uses of a variable within `region`.
    pub fn uses_within(&self, local: LocalId, region: ExprId) -> impl Iterator<Item = ExprId> {
        self.body[local].uses.iter().copied().filter(move |&used| self.body.contains(region, used))
    }

    /// The uses within `region` of anything that overlaps `place`.
    pub fn touches(&self, place: &Place, region: ExprId) -> impl Iterator<Item = ExprId> {
        self.uses_within(place.root, region)
            .filter(move |&used| self.place(self.whole_place(used)).is_none_or(|it| it.overlaps(place)))
    }

    /// Whether `region` may assign to, move or mutably borrow any part of `place`.
    pub fn changes(&self, place: &Place, region: ExprId) -> bool {
        self.touches(place, region).any(|used| self.demand(used) > Demand::Shared)
    }

    pub fn is_declared_within(&self, local: LocalId, region: ExprId) -> bool {
        self.body[local].binder.is_some_and(|binder| self.body.contains(region, binder))
    }

    /// Whether it runs at compile time too.
    pub fn is_const(&self) -> bool {
        self.facts.model[self.owner].function().is_none_or(|function| function.is_const)
    }

    /// The statements and the tail of a block.
    pub fn contents(&self, block: ExprId) -> Vec<ExprId> {
        self.body
            .block(block)
            .map(|block| block.statements.iter().copied().chain(block.tail).collect())
            .unwrap_or_default()
    }

    /// Whether a `move` closure takes the variable at this use.
    pub fn is_moved_into_closure(&self, used: ExprId, local: LocalId) -> bool {
        self.repeaters(used, local).any(|it| matches!(&self.body[it], Expr::Closure(closure) if closure.is_move))
    }

    /// The statement or tail expression that contains `expr`, and its block.
    pub fn statement_of(&self, expr: ExprId) -> Option<(ExprId, ExprId)> {
        let block = self.body.ancestors(expr).find(|&outer| self.body.block(outer).is_some())?;
        Some((self.child_towards(block, expr), block))
    }

    pub fn is_in_unsafe(&self, expr: ExprId) -> bool {
        let in_block =
            self.body.ancestors(expr).any(|outer| self.body.block(outer).is_some_and(|block| block.is_unsafe));
        in_block || self.facts.model[self.owner].function().is_some_and(|function| function.is_unsafe)
    }

    /// Whether `region` has an `.await`, across which any new variable would change the future's size and traits.
    pub fn awaits(&self, region: ExprId) -> bool {
        self.body.subtree(region).any(|inner| match &self.body[inner] {
            Expr::Opaque(words) => words.iter().any(|word| matches!(&**word, "await" | "select" | "join" | "try_join")),
            other => matches!(other, Expr::Await(_)),
        })
    }

    /// The jumps that may leave `region`. One that stays within a loop or a closure inside it does not count.
    pub fn exits(&self, region: ExprId) -> impl Iterator<Item = ExprId> {
        self.body.subtree(region).filter(move |&inner| {
            let is_within = |test: fn(&Expr) -> bool| {
                self.body.ancestors(inner).take_while(|&it| it <= region).any(|it| test(&self.body[it]))
            };
            match self.body[inner] {
                Expr::Break { label: None, .. } => !is_within(|it| matches!(it, Expr::Loop { .. })),
                Expr::Continue if self.text(inner) == "continue" => !is_within(|it| matches!(it, Expr::Loop { .. })),
                Expr::Break { .. }
                | Expr::Continue
                | Expr::Return(_)
                | Expr::Try(_)
                | Expr::Await(_)
                | Expr::Opaque(_) => !is_within(|it| matches!(it, Expr::Closure(_))),
                _ => false,
            }
        })
    }

    /// The jumps that may end a loop with this body before its last turn.
    pub fn early_ends(&self, body: ExprId) -> impl Iterator<Item = ExprId> {
        self.exits(body).filter(|&exit| self.text(exit) != "continue")
    }

    /// Whether control may leave `region` other than by reaching its end or panicking.
    pub fn may_exit(&self, region: ExprId) -> bool {
        self.body.subtree(region).any(|inner| {
            matches!(
                self.body[inner],
                Expr::Return(_) | Expr::Try(_) | Expr::Break { .. } | Expr::Continue | Expr::Await(_) | Expr::Opaque(_)
            )
        })
    }
}
