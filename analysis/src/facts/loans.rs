//! What a reference borrows from, and for how long.
//!
//! The compiler has the last word on this. It is worked out here so that the fixes which are proposed also compile.

use super::{Code, Demand, Facts, Place};
use crate::infer::Answer;
use crate::tree::{Expr, ExprId, LocalId, LoopHead, PatId, PatKind};
use crate::types::{Head, Ty};

const GUARDS: &[&str] = &["Ref", "RefMut", "MutexGuard"];
const VIEWS: &[&str] = &["Iter", "Peekable", "Cow", "Entry", "OccupiedEntry", "VacantEntry", "Arguments"];

/// A place that is borrowed.
pub(crate) struct Loan {
    pub place: Place,
    /// The use of the variable that borrows it.
    pub at: ExprId,
    is_unique: bool,
}

/// All that a place or a reference borrows from.
#[derive(Default)]
pub(crate) struct Lenders {
    pub loans: Vec<Loan>,
    /// The variables that it is reached through.
    pub locals: Vec<LocalId>,
    /// Whether it may borrow from a temporary, and so cannot outlast its statement.
    pub is_fleeting: bool,
}

/// The expressions up to whose end a borrow is in use.
#[derive(Clone, Default)]
pub(crate) struct Extent {
    pub ends: Vec<ExprId>,
    /// The variables that may hold it.
    pub holders: Vec<LocalId>,
}

impl Facts<'_> {
    /// Whether a value may hold a borrow.
    pub fn may_borrow(&self, ty: &Ty) -> bool {
        ty.any(&|part| match (part.head, self.types.std_name(part)) {
            (_, Some(name)) => GUARDS.contains(&name) || VIEWS.contains(&name),
            (Head::Adt(adt), None) => self.model[adt].generics.has_lifetimes,
            (head, _) => {
                part.is_ref() || matches!(head, Head::Unknown | Head::Closure | Head::Opaque(_) | Head::Dyn(_))
            }
        })
    }

    fn is_guard(&self, ty: &Ty) -> bool {
        let is_own = |part: &Ty| self.implements_by_hand(part, "Drop") && self.may_borrow(part);
        !ty.is_ref()
            && ty.any(&|part| self.types.std_name(part).map_or_else(|| is_own(part), |it| GUARDS.contains(&it)))
    }
}

impl Code<'_> {
    pub fn lenders(&self, expr: ExprId) -> Lenders {
        let mut lenders = Lenders::default();
        self.trace(expr, &mut lenders);
        lenders
    }

    /// The expression that a variable's first value is, or is taken out of.
    pub fn origin(&self, local: LocalId) -> Option<ExprId> {
        let binder = self.body[local].binder?;
        match &self.body[binder] {
            Expr::Declare(declaration) => declaration.value,
            Expr::Let { value, .. } | Expr::Match { value, .. } => Some(*value),
            Expr::Loop { head: LoopHead::For { over, .. }, .. } => Some(*over),
            _ => self.body.method(self.body.parent(binder)?).map(|call| call.receiver).filter(|&it| it != binder),
        }
    }

    /// Whether a borrow of `expr` that lasted through `region` would be breached there.
    pub fn disturbs(&self, region: ExprId, expr: ExprId) -> bool {
        let loans = self.lenders(expr).loans;
        let mut breaches = loans.iter().flat_map(|loan| self.breaches(loan));
        breaches.any(|at| self.body.contains(region, at) && !self.body.contains(expr, at))
    }

    /// Whether a borrow of `expr` would keep any part of `place` borrowed.
    pub fn borrows_from(&self, expr: ExprId, place: &Place) -> bool {
        self.lenders(expr).loans.iter().any(|loan| loan.place.overlaps(place))
    }

    /// The values within `expr` that are only borrowed, and so live to the end of the statement around it.
    pub fn temporaries(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        self.body.subtree(expr).filter(move |&inner| {
            let is_value = !matches!(
                self.body[inner],
                Expr::Local(_)
                    | Expr::Closure(_)
                    | Expr::Path(_)
                    | Expr::Literal(_)
                    | Expr::Field { .. }
                    | Expr::Index { .. }
                    | Expr::Deref(_)
            );
            let mut around = self.body.ancestors(inner).take_while(|&it| it <= expr);
            is_value
                && inner != expr
                && !self.typed[inner].is_ref()
                && (self.whole_place(inner) != inner
                    || matches!(self.demand(inner), Demand::Shared | Demand::Unique | Demand::Unknown))
                && !around.any(|it| matches!(self.body[it], Expr::Closure(_) | Expr::Statement(_) | Expr::Declare(_)))
        })
    }

    fn trace(&self, expr: ExprId, into: &mut Lenders) {
        let borrows = |it: ExprId| self.facts.may_borrow(&self.typed[it]);
        match &self.body[expr] {
            Expr::Local(local) => self.trace_local(expr, *local, into),
            Expr::Field { base: of, .. } | Expr::Index { base: of, .. } | Expr::Borrow { of, .. } => {
                self.trace(*of, into)
            }
            Expr::Deref(of) | Expr::Try(of) | Expr::Expansion(of) => self.trace(*of, into),
            Expr::Literal(_) => {}
            Expr::Method(_) | Expr::Call { .. } => {
                into.is_fleeting |= !borrows(expr) || self.facts.is_guard(&self.typed[expr]);
                let is_lookup = self.std_method(expr, &["get"]).is_some();
                let is_method = self.body.method(expr).is_some();
                for (at, operand) in self.operands(expr).into_iter().enumerate().filter(|_| borrows(expr)) {
                    if (at == 0 && is_method) || (borrows(operand) && !is_lookup) {
                        self.trace(operand, into);
                    }
                }
            }
            _ => {
                let inner = self.body.subtree(expr).filter(|&it| self.body.local(it).is_some() && borrows(expr));
                inner.for_each(|it| self.trace(it, into));
                into.is_fleeting = true;
            }
        }
    }

    fn trace_local(&self, used: ExprId, local: LocalId, into: &mut Lenders) {
        let (ty, whole) = (&self.typed[local], self.whole_place(used));
        // What an iterator yields does not borrow from the iterator.
        let is_advanced = self.body.parent(whole).is_some_and(|it| self.std_method(it, &["next"]).is_some());
        if let Some(place) = self.place(whole).filter(|_| ty.head != Head::Ref && !is_advanced) {
            into.loans.push(Loan { place, at: used, is_unique: self.demand(used) == Demand::Unique });
        }
        if into.locals.contains(&local) {
            return;
        }
        into.locals.push(local);
        let assigned = self.body[local].uses.iter().filter_map(|&it| match self.body[self.body.parent(it)?] {
            Expr::Assign { target, value } if target == it => Some(value),
            _ => None,
        });
        self.origin(local)
            .into_iter()
            .chain(assigned)
            .filter(|_| self.facts.may_borrow(ty))
            .for_each(|it| self.trace(it, into));
    }

    /// Extends `extent` over all that is done with a use of a place, and with whatever borrows from it.
    pub fn extend_over(&self, used: ExprId, extent: &mut Extent) {
        let whole = self.whole_place(used);
        let ty = &self.typed[whole];
        if self.demand(whole) == Demand::Copy && self.is_copy(ty) == Answer::Yes && !self.facts.may_borrow(ty) {
            extent.ends.push(whole);
        } else {
            self.carry(whole, extent);
        }
        self.extend_over_captures(used, extent);
    }

    /// Extends `extent` over the closures that capture this use of a variable.
    pub fn extend_over_captures(&self, used: ExprId, extent: &mut Extent) {
        if let Some(closure) = self.body.local(used).and_then(|local| self.captors(used, local).last()) {
            self.carry(closure, extent);
        }
    }

    /// The closures that capture `local` for this use of it, innermost first.
    pub fn captors(&self, used: ExprId, local: LocalId) -> impl Iterator<Item = ExprId> {
        self.repeaters(used, local).filter(|&outer| matches!(self.body[outer], Expr::Closure(_)))
    }

    fn extend_over_local(&self, local: LocalId, extent: &mut Extent) {
        if self.facts.may_borrow(&self.typed[local]) && !extent.holders.contains(&local) {
            extent.holders.push(local);
            self.body[local].uses.iter().for_each(|&used| self.extend_over(used, extent));
        }
    }

    /// Extends `extent` over the variables of a pattern that may borrow.
    pub fn extend_over_pat(&self, pat: PatId, extent: &mut Extent) {
        self.body.walk_pat(pat, &mut |part| {
            if let PatKind::Bind { local, .. } = self.body[part].kind {
                self.extend_over_local(local, extent);
            }
        });
    }

    /// Follows a value that holds the borrow.
    fn carry(&self, value: ExprId, extent: &mut Extent) {
        extent.ends.push(value);
        if self.facts.is_guard(&self.typed[value]) {
            extent.ends.extend(self.statement_of(value).map(|(_, block)| block));
        }
        let Some(parent) = self.body.parent(value) else { return };
        match &self.body[parent] {
            Expr::Declare(declaration) => self.extend_over_pat(declaration.pat, extent),
            Expr::Let { pat, .. } => self.extend_over_pat(*pat, extent),
            Expr::Match { value: matched, arms } if *matched == value => {
                extent.ends.extend(arms.iter().filter_map(|arm| arm.guard));
                arms.iter().for_each(|arm| self.extend_over_pat(arm.pat, extent));
            }
            Expr::Field { .. } | Expr::Deref(_) | Expr::Index { .. } if self.whole_place(value) != value => {
                self.extend_over(parent, extent);
            }
            Expr::If { condition, .. } if *condition == value => {}
            Expr::Break { .. } => extent.ends.push(self.body.root()),
            other => {
                extent.ends.push(parent);
                if let Expr::Loop { head: LoopHead::For { pat, .. }, .. } = other {
                    self.extend_over_pat(*pat, extent);
                }
                // It may be stored in whatever is changed beside it.
                for sibling in self.body.children(parent).filter(|&it| it != value) {
                    let target = if let Expr::Borrow { of, .. } = self.body[sibling] { of } else { sibling };
                    let is_store = match self.demand(target) {
                        Demand::Unique => !self.typed[target].is_ref() && self.facts.may_borrow(&self.typed[target]),
                        demand => demand == Demand::Write && self.facts.may_borrow(&self.typed[target]),
                    };
                    if let Some(place) = self.place(target).filter(|_| is_store) {
                        self.extend_over_local(place.root, extent);
                    }
                }
                if self.facts.may_borrow(&self.typed[parent]) {
                    self.carry(parent, extent);
                }
            }
        }
    }

    /// Whether a borrow that begins at `start` may still be in use when `expr` ends.
    pub fn outlasts(&self, start: ExprId, extent: &Extent, expr: ExprId) -> bool {
        let repeats = |end: ExprId| {
            let mut loops = self.body.ancestors(expr).filter(|&it| matches!(self.body[it], Expr::Loop { .. }));
            loops.any(|it| self.body.contains(it, end) && !self.body.contains(it, start))
        };
        self.may_follow(start, expr)
            && extent
                .ends
                .iter()
                .any(|&end| self.body.contains(end, expr) || self.may_follow(expr, end) || repeats(end))
    }

    /// The moments at which something is done that a loan forbids.
    pub fn breaches(&self, loan: &Loan) -> impl Iterator<Item = ExprId> {
        let touches = self.touches(&loan.place, self.body.root()).filter(|&used| used != loan.at);
        touches.filter(|&used| loan.is_unique || self.demand(used) > Demand::Shared).map(|used| {
            let whole = self.whole_place(used);
            // A receiver or the target of an assignment changes only once the other operands are ready.
            let late = self.body.parent(whole).filter(|&parent| match &self.body[parent] {
                Expr::Method(call) => call.receiver == whole && self.demand(whole) == Demand::Unique,
                Expr::Assign { target, .. } | Expr::Binary { left: target, .. } => *target == whole,
                _ => false,
            });
            late.unwrap_or(whole)
        })
    }

    /// Whether the variable or field at `expr` can be moved there, because nothing needs it afterwards.
    pub fn is_last_use(&self, expr: ExprId) -> bool {
        let Some(place) = self.place(expr) else { return false };
        let is_guard = |outer: ExprId| match &self.body[outer] {
            Expr::Match { arms, .. } => arms.iter().any(|arm| arm.guard.is_some_and(|it| self.body.contains(it, expr))),
            _ => false,
        };
        if self.captors(expr, place.root).next().is_some() || self.body.ancestors(expr).any(is_guard) {
            return false;
        }
        // After `a = f(a)`, what follows sees the new value.
        let is_refilled = self.body.ancestors(expr).find(|&outer| match self.body[outer] {
            Expr::Assign { target, value } => {
                let jumps = |it: ExprId| matches!(self.body[it], Expr::Break { .. } | Expr::Continue);
                self.body.local(target) == Some(place.root) && !self.body.subtree(value).any(jumps)
            }
            Expr::Return(_) => true,
            _ => false,
        });
        let region = is_refilled.unwrap_or(self.body.root());
        let is_needed = |used: ExprId| {
            let mut extent = Extent::default();
            if self.demand(used) == Demand::Write && self.body.local(self.whole_place(used)).is_some() {
                return false;
            }
            self.extend_over(used, &mut extent);
            let is_later = self.body.contains(region, used) && self.may_follow(expr, used);
            is_later || self.outlasts(used, &extent, expr)
        };
        self.repeaters(expr, place.root).all(|repeater| !self.body.contains(region, repeater))
            && !self.touches(&place, self.body.root()).filter(|&it| !self.body.contains(expr, it)).any(is_needed)
    }
}
