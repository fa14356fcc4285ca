//! Type variables, unification and coercion.

use super::Inference;
use crate::tree::ItemId;
use crate::types::{Bound, Head, Param, Sight, Slot, Ty, UseKind};

/// A type with more parts than this is treated as unknown, which bounds the cost of types that double at each step.
const MAX_TYPE_PARTS: usize = 256;

/// The types that stand for the parameters of an item and its parent at one use.
pub(super) struct Instance {
    pub args: Vec<(ItemId, Vec<Ty>)>,
    slots: Vec<(Slot, Slot)>,
    /// The last `Rc` or `Weak` among them.
    counted: Option<(Head, Slot)>,
    /// What to note for each slot in a signature of std.
    kind: UseKind,
}

impl Instance {
    pub fn of(&self, owner: ItemId) -> &[Ty] {
        self.args.iter().find(|(it, _)| *it == owner).map_or(&[], |(_, args)| args)
    }
}

impl Inference<'_> {
    pub(super) fn fresh(&mut self) -> Ty {
        self.vars.push(None);
        Head::Var(self.vars.len() as u32 - 1).into()
    }

    pub(super) fn fresh_slot(&mut self) -> Slot {
        self.numbering.1 += 1;
        Slot::inferred(self.numbering.0, self.numbering.1)
    }

    /// Puts a variable in place of each omitted part.
    pub(super) fn fill(&mut self, ty: &Ty) -> Ty {
        match ty.head {
            Head::Omitted => self.fresh(),
            _ if ty.any(&|part| part.head == Head::Omitted) => ty.map_args(|arg| self.fill(arg)),
            _ => ty.clone(),
        }
    }

    /// The type with its outermost variables looked up.
    pub(super) fn shallow<'t>(&'t self, mut ty: &'t Ty) -> &'t Ty {
        while let Head::Var(var) = ty.head
            && let Some(bound) = &self.vars[var as usize]
        {
            ty = bound;
        }
        ty
    }

    /// The type with every variable looked up. Those without a value become unknown.
    pub(super) fn resolved(&self, ty: &Ty) -> Ty {
        let ty = self.shallow(ty);
        match ty.head {
            Head::Var(_) | Head::Omitted => Ty::UNKNOWN,
            _ if ty.has_variables() => ty.map_args(|arg| self.resolved(arg)),
            _ => ty.clone(),
        }
    }

    /// How many variables in the type have a value. It grows whenever more is learned about the type.
    pub(super) fn settled_variables(&self, ty: &Ty) -> usize {
        match ty.head {
            Head::Var(var) => self.vars[var as usize].as_ref().map_or(0, |value| 1 + self.settled_variables(value)),
            _ => ty.args().iter().map(|arg| self.settled_variables(arg)).sum(),
        }
    }

    /// The outermost type, where the code relies on its being known by now.
    pub(super) fn known(&mut self, ty: &Ty) -> Ty {
        for is_forced in [false, true] {
            if matches!(self.shallow(ty).head, Head::Var(_)) {
                self.solve(is_forced);
            }
        }
        let ty = self.shallow(ty).clone();
        if let Head::Var(var) = ty.head {
            self.vars[var as usize] = Some(Ty::UNKNOWN);
            return Ty::UNKNOWN;
        }
        ty
    }

    /// Whether `ty` can be the value of `var`: it must not contain it, or be too large.
    fn fits(&self, var: u32, ty: &Ty, budget: &mut usize) -> bool {
        let ty = self.shallow(ty);
        *budget = budget.saturating_sub(1);
        *budget > 0 && ty.head != Head::Var(var) && ty.args().iter().all(|arg| self.fits(var, arg, budget))
    }

    pub(super) fn unify(&mut self, a: &Ty, b: &Ty) {
        let (a, b) = (self.shallow(a).clone(), self.shallow(b).clone());
        match (a.head, b.head) {
            (Head::Var(x), Head::Var(y)) if x == y => {}
            (Head::Never, _) | (_, Head::Never) => {}
            (Head::Var(var), _) if self.fits(var, &b, &mut { MAX_TYPE_PARTS }) => self.vars[var as usize] = Some(b),
            (Head::Var(var), _) => {
                self.vars[var as usize] = Some(Ty::UNKNOWN);
                self.escape(&b);
            }
            (_, Head::Var(_)) => self.unify(&b, &a),
            (x, y) if x.kind() == y.kind() && a.args().len() == b.args().len() => {
                if a.slot != b.slot {
                    self.notes.same.push((a.slot, b.slot));
                }
                a.args().iter().zip(b.args()).for_each(|(a, b)| self.unify(a, b));
            }
            _ if self.types.std_name(&a) == Some("Iter") && self.is_adapter(&b) => {
                self.tie_adapter(&b);
                self.require_std("Iterator", [b, a.arg(0).clone()])
            }
            _ if self.types.std_name(&b) == Some("Iter") && self.is_adapter(&a) => self.unify(&b, &a),
            _ => {
                self.escape(&a);
                self.escape(&b);
            }
        }
    }

    pub(super) fn is_adapter(&self, ty: &Ty) -> bool {
        ty.adt().is_some_and(|adt| adt.is_std() && self.model[adt].attributes.derives.iter().any(|it| it == "Adapter"))
    }

    /// The model forgets what an iterator is made of, so a type that spells that out is tied to the call that makes it.
    fn tie_adapter(&mut self, written: &Ty) {
        let Some(expr) = self.site.expr.filter(|_| self.resolved(written).any(&|part| part.slot.is_some())) else {
            return;
        };
        let (body, adapter) = (self.body, self.types.std_name(written).unwrap_or_default());
        match body.method(body.value_of(expr)).filter(|call| call.name.replace('_', "").eq_ignore_ascii_case(adapter)) {
            Some(call) => {
                for (&part, ty) in [&call.receiver].into_iter().chain(&call.args).zip(written.args()) {
                    self.at(part, |this| this.unify(&this.typed[part].clone(), ty));
                }
            }
            None => {
                body.subtree(expr).for_each(|part| self.escape(&self.typed[part].clone()));
                self.escape(written);
            }
        }
    }

    /// Converts a value of type `from` to `to`, as an argument or an assignment does.
    pub(super) fn coerce(&mut self, from: &Ty, to: &Ty) {
        let (from, to) = (self.shallow(from).clone(), self.shallow(to).clone());
        match (from.head, to.head) {
            (Head::Ref | Head::RefMut, Head::Ptr) => {
                self.note_sight(Sight::Address, from.arg(0));
                self.coerce_pointee(from.arg(0), to.arg(0));
            }
            (Head::Unknown, Head::Ptr) => self.note_sight(Sight::Address, to.arg(0)),
            (Head::Ref | Head::RefMut, Head::Ref | Head::RefMut) => self.coerce_referent(from.arg(0), to.arg(0)),
            (Head::Adt(_), Head::Adt(_)) if from.head == to.head && from.is_container() => {
                self.notes.same.push((from.slot, to.slot));
                if self.coerce_pointee(from.arg(0), to.arg(0)) {
                    self.note_use(&from, UseKind::Unsize);
                }
            }
            _ => self.unify(&from, &to),
        }
    }

    /// Unifies what two pointers point to, and returns whether that took an unsizing.
    fn coerce_pointee(&mut self, from: &Ty, to: &Ty) -> bool {
        let (from, to) = (self.shallow(from).clone(), self.shallow(to).clone());
        match (from.head, to.head) {
            (Head::Array(_), Head::Slice) => self.unify(from.arg(0), to.arg(0)),
            (_, Head::Dyn(of)) if from.head != to.head && !matches!(from.head, Head::Var(_)) => {
                let args = [from].into_iter().chain(to.args().iter().cloned()).collect();
                self.require(Bound { of, args });
            }
            // `Rc<RefCell<T>>` to `Rc<RefCell<dyn Trait>>`
            (Head::Adt(item), _)
                if from.head == to.head && item.is_std() && !from.slot.is_some() && from.args().len() == 1 =>
            {
                return self.coerce_pointee(from.arg(0), to.arg(0));
            }
            _ => {
                self.unify(&from, &to);
                return false;
            }
        }
        true
    }

    fn coerce_referent(&mut self, from: &Ty, to: &Ty) {
        self.solve_if_open(from);
        let wanted = self.shallow(to).clone();
        if matches!(wanted.head, Head::Var(_) | Head::Unknown) || matches!(self.shallow(from).head, Head::Var(_)) {
            return self.unify(from, &wanted);
        }
        let steps = self.autoderef(from);
        let is_object = matches!(wanted.head, Head::Dyn(_));
        let matches = |step: &Ty| match (step.head, wanted.head) {
            (Head::Array(_), Head::Slice) | (Head::Unknown, _) => true,
            // rustc unsizes the outermost type that has the trait, before it looks through a pointer.
            (_, Head::Dyn(of)) => step.head == wanted.head || of.is_none_or(|of| self.holds(of, step).is_possible()),
            (_, _) => step.head.kind() == wanted.head.kind() && self.resolved(step).could_be(&self.resolved(&wanted)),
        };
        let at = steps.iter().position(matches).unwrap_or(0);
        if steps[at].head == Head::Unknown && at > 0 && (is_object || wanted.slot.is_some()) {
            self.escape(&steps[0]);
        }
        self.pass_through(&steps[..at]);
        self.coerce_pointee(&steps[at], &wanted);
    }

    pub(super) fn solve_if_open(&mut self, ty: &Ty) {
        if matches!(self.shallow(ty).head, Head::Var(_)) {
            self.solve(false);
        }
    }

    /// New variables for the parameters of `item` and of its parent.
    pub(super) fn instance(&mut self, item: ItemId, kind: UseKind) -> Instance {
        let mut args = Vec::new();
        for owner in [self.model[item].parent, Some(item)].into_iter().flatten() {
            let vars: Vec<Ty> = self.model[owner].generics.params.iter().map(|_| self.fresh()).collect();
            if !owner.is_std() {
                self.notes.instances.extend((0..).zip(&vars).map(|(index, var)| (Param { owner, index }, var.clone())));
            }
            args.push((owner, vars));
        }
        Instance { args, slots: Vec::new(), counted: None, kind }
    }

    pub(super) fn instantiate(&mut self, instance: &mut Instance, ty: &Ty) -> Ty {
        match ty.head {
            Head::Param(param) => {
                return instance.of(param.owner).get(usize::from(param.index)).cloned().unwrap_or_default();
            }
            Head::Omitted => return self.fresh(),
            _ => {}
        }
        let ty = ty.map_args(|arg| self.instantiate(instance, arg));
        if !ty.slot.is_std() {
            return ty;
        }
        if let Some(&(_, slot)) = instance.slots.iter().find(|(written, _)| *written == ty.slot) {
            return ty.with_slot(slot);
        }
        let slot = self.fresh_slot();
        // The functions that have both an `Rc` and a `Weak` turn one into the other.
        let is_counted = matches!(self.types.std_name(&ty), Some("Rc" | "Weak"));
        if is_counted && let Some(other) = instance.counted.replace((ty.head, slot)).filter(|it| it.0 != ty.head) {
            self.notes.same.push((other.1, slot));
        }
        instance.slots.push((ty.slot, slot));
        let ty = ty.with_slot(slot);
        self.note_use(&ty, instance.kind);
        ty
    }
}
