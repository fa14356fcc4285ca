//! Notes the places where a `Vec` or a `String` could be converted on its way.

use super::{Inference, Link, Pass};
use crate::tree::{Expr, ExprId, MethodCall, Name};
use crate::types::{Handover, Head, Passing, Prim, Seam, Ty};

impl Inference<'_> {
    /// Coerces the value of an expression.
    pub(super) fn hand_over(&mut self, expr: ExprId, from: &Ty, to: &Ty) {
        let (from, to) = (self.shallow(from).clone(), self.shallow(to).clone());
        // A macro that is not understood may never return, and a conversion around it would draw a warning.
        let is_opaque = matches!(self.body[self.body.value_of(expr)], Expr::Opaque(_));
        let parted =
            if is_opaque { None } else { self.part(expr, &from, &to).or_else(|| self.part_optional(expr, &from, &to)) };
        let (from, to) = parted.unwrap_or((from, to));
        self.at(expr, |this| this.coerce(&from, &to));
    }

    pub(super) fn is_buffer(&self, ty: &Ty) -> bool {
        ty.slot.is_some() && matches!(self.types.std_name(ty), Some("Vec" | "String"))
    }

    /// Whether one type refers to a `str` or a slice, and the other to a buffer.
    pub(super) fn lends_contents_of(&self, view: &Ty, buffer: &Ty) -> bool {
        let referent =
            |ty: &Ty| Some(self.shallow(ty)).filter(|it| it.is_ref()).map(|it| self.shallow(it.arg(0)).clone());
        referent(view).is_some_and(|it| it.is_buffer_contents())
            && referent(buffer).is_some_and(|it| self.is_buffer(&it))
    }

    /// Notes a handover, and returns the two types with one slot, so that coercing them joins only their elements.
    fn part(&mut self, expr: ExprId, from: &Ty, to: &Ty) -> Option<(Ty, Ty)> {
        let is_open = |ty: &Ty| matches!(ty.head, Head::Var(_) | Head::Unknown);
        let loan = [to, from].into_iter().find(|side| side.is_ref()).map(|side| side.head == Head::RefMut);
        let [own, wanted] = [from, to].map(|side| match side.is_ref() {
            true => Some(self.shallow(side.arg(0)).clone()),
            false => (loan.is_none() || is_open(side)).then(|| side.clone()),
        });
        let (own, wanted) = (own?, wanted?);
        let passing = loan.map_or(Passing::Moved, |is_mutable| Passing::Lent { is_mutable, is_implicit: false });
        let replaced = |side: &Ty, inner: Ty| if side.is_ref() { Ty::new(side.head, [inner]) } else { inner };
        match (self.is_buffer(&own), self.is_buffer(&wanted)) {
            (true, true) if own.head == wanted.head && own.slot != wanted.slot => {
                let seam = if loan.is_none() { Seam::Move } else { Seam::Exact };
                self.note_handover(expr, [&own, &wanted], passing, seam);
                Some((from.clone(), replaced(to, wanted.with_slot(own.slot))))
            }
            (true, false) if is_open(&wanted) => {
                let passed = own.clone().with_slot(self.fresh_slot());
                self.note_handover(expr, [&own, &passed], passing, Seam::Exact);
                Some((replaced(from, passed), to.clone()))
            }
            (false, true) if is_open(&own) => {
                let given = wanted.clone().with_slot(self.fresh_slot());
                self.note_handover(expr, [&given, &wanted], passing, Seam::Exact);
                Some((from.clone(), replaced(to, given)))
            }
            _ => None,
        }
    }

    /// The same for an optional buffer that comes from unknown code, or goes to it.
    fn part_optional(&mut self, expr: ExprId, from: &Ty, to: &Ty) -> Option<(Ty, Ty)> {
        let held = |ty: &Ty| match self.types.std_name(ty) {
            Some("Option") => Some(self.shallow(ty.arg(0)).clone()),
            _ => (ty.head == Head::Unknown).then_some(Ty::UNKNOWN),
        };
        let (own, wanted) = (held(from)?, held(to)?);
        // `Some(..)` hands its value over by itself, and `None` has none.
        let is_spelled = |this: &Self| match this.body[this.body.value_of(expr)] {
            Expr::Call { callee, .. } => matches!(this.typed.link(callee), Link::Item(item) if item.is_std()),
            ref other => matches!(other, Expr::Path(_)),
        };
        match (own.head, wanted.head) {
            (Head::Unknown, _) if self.is_buffer(&wanted) && !is_spelled(self) => {
                let given = wanted.clone().with_slot(self.fresh_slot());
                self.note_handover(expr, [&given, &wanted], Passing::Optional, Seam::Exact);
                Some((from.clone(), Ty::new(to.head, [given])))
            }
            (_, Head::Unknown) if self.is_buffer(&own) && !is_spelled(self) => {
                let passed = own.clone().with_slot(self.fresh_slot());
                self.note_handover(expr, [&own, &passed], Passing::Optional, Seam::Exact);
                Some((Ty::new(from.head, [passed]), to.clone()))
            }
            _ => None,
        }
    }

    /// The type that a part of a tuple has there, which for a buffer has a slot of its own.
    pub(super) fn part_element(&mut self, expr: ExprId, ty: Ty) -> Ty {
        let is_assigned =
            |outer: ExprId| matches!(self.body[outer], Expr::Assign { target, .. } if self.body.contains(target, expr));
        if !self.is_buffer(self.shallow(&ty)) || self.body.ancestors(expr).any(is_assigned) {
            return ty;
        }
        let passed = self.fresh();
        self.hand_over(expr, &ty, &passed);
        passed
    }

    /// The receiver of a method, with a slot of its own if the expression is a buffer or refers straight to one.
    pub(super) fn part_receiver(&mut self, expr: ExprId, receiver: &Ty, pass: Pass) -> Ty {
        let (written, receiver) = (self.shallow(&self.typed[expr]).clone(), self.shallow(receiver).clone());
        let [own, taken] =
            [&written, &receiver].map(|ty| self.shallow(if ty.is_ref() { ty.arg(0) } else { ty }).clone());
        if !self.is_buffer(&taken) || own.slot != taken.slot || (written.is_ref() && !receiver.is_ref()) {
            return receiver;
        }
        let passed = taken.clone().with_slot(self.fresh_slot());
        let passing = match pass {
            Pass::Value => Passing::Moved,
            _ => Passing::Lent { is_mutable: pass == Pass::Unique, is_implicit: !written.is_ref() },
        };
        self.note_handover(expr, [&taken, &passed], passing, Seam::Exact);
        if receiver.is_ref() { Ty::new(receiver.head, [passed]) } else { passed }
    }

    /// The same for a method that is not modelled, where a conversion leaves it with just the receiver that it has now,
    /// or fails to compile.
    pub(super) fn part_from_unknown_method(&mut self, call: &MethodCall, receiver: Ty) -> Ty {
        let written = self.shallow(&receiver).clone();
        let buffer = self.shallow(if written.is_ref() { written.arg(0) } else { &written }).clone();
        if !self.is_buffer(&buffer) || self.is_modelled_method(&buffer, &call.name) {
            return receiver;
        }
        let pass = match (written.head, &self.body[call.receiver]) {
            (Head::Ref, _) => Pass::Shared,
            (Head::RefMut, _) => Pass::Unique,
            (_, Expr::Call { .. } | Expr::Method(_) | Expr::Format(_) | Expr::Vec(_)) => Pass::Value,
            // If it only borrows after all, the text is dropped sooner, which nothing can tell.
            _ if call.name.starts_with("into_") && buffer.args().is_empty() => Pass::Value,
            _ => return receiver,
        };
        self.part_receiver(call.receiver, &written, pass)
    }

    fn is_modelled_method(&self, buffer: &Ty, name: &Name) -> bool {
        let contents = if buffer.args().is_empty() { Head::Prim(Prim::Str) } else { Head::Slice };
        [buffer.head, contents].into_iter().any(|head| !self.types.inherent_members(head, name).is_empty())
            || !self.types.trait_members(name).is_empty()
    }

    /// The parameters of a function that is itself an argument. A sole buffer among them gets a slot of its own.
    pub(super) fn part_parameter(&mut self, function: ExprId, params: Vec<Ty>) -> Vec<Ty> {
        let is_argument = self.body.parent(function).is_some_and(|parent| match &self.body[parent] {
            Expr::Call { args, .. } => args.contains(&function),
            Expr::Method(call) => call.args.contains(&function),
            _ => false,
        });
        match &params[..] {
            [param] if is_argument && self.is_buffer(param) => {
                let given = param.clone().with_slot(self.fresh_slot());
                self.note_handover(function, [&given, param], Passing::ToFunction, Seam::Exact);
                vec![given]
            }
            _ => params,
        }
    }

    fn note_handover(&mut self, expr: ExprId, [from, to]: [&Ty; 2], passing: Passing, seam: Seam) {
        self.notes.handovers.push(Handover { from: from.slot, to: to.slot, head: from.head, expr, passing, seam });
    }
}
