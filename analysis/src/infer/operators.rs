//! Infers operators, casts and indexing.

use super::Inference;
use crate::tree::{ArithOp, BinaryOp, CmpOp, ExprId, TypeRef};
use crate::types::{Head, Prim, Sight, Ty, UseKind};

impl Inference<'_> {
    /// The type behind any references, as far as it is known by now.
    fn operand(&mut self, ty: &Ty) -> Ty {
        self.solve_if_open(ty);
        let ty = self.shallow(ty).clone();
        if ty.is_ref() { self.operand(ty.arg(0)) } else { ty }
    }

    pub(super) fn deref(&mut self, of: ExprId) -> Ty {
        let ty = self.plain(of);
        let ty = self.known(&ty);
        self.note_use(&ty, UseKind::Deref);
        let target = if ty.head == Head::Ptr { Some(ty.arg(0).clone()) } else { self.deref_target(&ty) };
        target.unwrap_or_else(|| {
            self.escape(&ty);
            Ty::UNKNOWN
        })
    }

    pub(super) fn unary(&mut self, operator: &str, of: ExprId) -> Ty {
        let ty = self.plain(of);
        let operand = self.operand(&ty);
        if matches!(operand.head, Head::Prim(_) | Head::Var(_)) {
            return operand;
        }
        let output = self.fresh();
        self.require_std(operator, [ty, output.clone()]);
        output
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        let (left, right) = (self.plain(left), self.plain(right));
        let (a, b) = (self.operand(&left), self.operand(&right));
        let are_prims = matches!((a.head, b.head), (Head::Prim(_), Head::Prim(_)));
        let (arith, is_assignment) = match op {
            BinaryOp::ArithOp(arith) => (arith, false),
            BinaryOp::Assignment { op } => (op.unwrap_or(ArithOp::Add), true),
            BinaryOp::CmpOp(_) | BinaryOp::LogicOp(_) => {
                if !are_prims {
                    let is_equality = matches!(op, BinaryOp::CmpOp(CmpOp::Eq { .. }));
                    self.require_std(if is_equality { "PartialEq" } else { "PartialOrd" }, [left, right]);
                }
                return Prim::Bool.into();
            }
        };
        let result = match (a.head, b.head) {
            (Head::Prim(Prim::ANY_INTEGER), Head::Prim(_)) if !matches!(arith, ArithOp::Shl | ArithOp::Shr) => b,
            (Head::Prim(_), Head::Prim(_) | Head::Var(_) | Head::Never) | (Head::Prim(Prim::Int(_)), Head::Unknown) => {
                a
            }
            (Head::Var(_), Head::Prim(_) | Head::Var(_)) => {
                self.unify(&a, &b);
                b
            }
            _ if self.types.std_name(&a) == Some("String") => {
                self.note_use(&a, UseKind::Trait(self.model.std_item(if is_assignment { "AddAssign" } else { "Add" })));
                self.coerce(&right, &Ty::reference(Prim::Str.into(), false));
                a
            }
            _ => self.overloaded(arith, is_assignment, left, right),
        };
        if is_assignment { Ty::UNIT } else { result }
    }

    fn overloaded(&mut self, arith: ArithOp, is_assignment: bool, left: Ty, right: Ty) -> Ty {
        let output = self.fresh();
        match (arith, is_assignment) {
            (ArithOp::Add, true) => self.require_std("AddAssign", [left, right]),
            (ArithOp::Add | ArithOp::Sub | ArithOp::Mul | ArithOp::Div, false) => {
                self.require_std(&format!("{arith:?}"), [left, right, output.clone()]);
            }
            _ => [left, right, output.clone()].iter().for_each(|ty| self.unify(ty, &Ty::UNKNOWN)),
        }
        output
    }

    pub(super) fn index(&mut self, base: ExprId, index: ExprId) -> Ty {
        let (base, index) = (self.plain(base), self.plain(index));
        let is_range = self.types.std_name(self.shallow(&index)) == Some("Range");
        let of = self.model.std_item("Index");
        let steps = self.autoderef(&base);
        for (at, step) in steps.iter().enumerate() {
            let element = match step.head {
                Head::Slice | Head::Array(_) if is_range => Ty::new(Head::Slice, [step.arg(0).clone()]),
                Head::Slice | Head::Array(_) => step.arg(0).clone(),
                Head::Prim(Prim::Str) => step.clone(),
                Head::Adt(_) | Head::Param(_) if self.holds(of, step).is_possible() => {
                    let output = self.fresh();
                    self.require_std("Index", [step.clone(), index, output.clone()]);
                    self.solve(false);
                    output
                }
                _ => continue,
            };
            self.pass_through(&steps[..at]);
            return element;
        }
        self.escape(&base);
        self.escape(&index);
        Ty::UNKNOWN
    }

    pub(super) fn cast(&mut self, value: ExprId, written: &TypeRef, hint: &Ty) -> Ty {
        let target = self.lower(written);
        if matches!(target.head, Head::Var(_)) && hint.head != Head::Unknown {
            self.unify(&target, hint);
        }
        let target = self.shallow(&target).clone();
        if matches!(target.head, Head::Adt(_) | Head::Ref | Head::RefMut | Head::Fn) {
            self.coerced(value, &target);
            return target;
        }
        let source = self.plain(value);
        self.solve_if_open(&source);
        let source = self.shallow(&source).clone();
        match (source.head, target.head) {
            (Head::Ptr, Head::Ptr) if !self.resolved(&source).could_be(&self.resolved(&target)) => {
                [&source, &target].into_iter().for_each(|side| self.note_sight(Sight::Bytes, side.arg(0)));
            }
            (Head::Ref | Head::RefMut | Head::Unknown, Head::Ptr) => self.coerce(&source, &target),
            (Head::Ref | Head::RefMut, _) => self.note_sight(Sight::Address, source.arg(0)),
            _ => {}
        }
        self.escape(&source);
        target
    }

    pub(super) fn try_operator(&mut self, of: ExprId) -> Ty {
        let ty = self.plain(of);
        let ty = self.known(&ty);
        match self.types.std_name(&ty) {
            Some("Option") => {}
            Some("Result") => {
                let returned = self.shallow(&self.returns).clone();
                match returned.head {
                    Head::Adt(_) if returned.head == ty.head => {
                        self.require_std("From", [returned.arg(1).clone(), ty.arg(1).clone()])
                    }
                    _ => self.escape(ty.arg(1)),
                }
            }
            _ => {
                self.escape(&ty);
                return Ty::UNKNOWN;
            }
        }
        ty.arg(0).clone()
    }
}
