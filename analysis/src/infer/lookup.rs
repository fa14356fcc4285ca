//! Finds the methods, fields and associated items that names refer to.

use super::{Answer, Inference, Link, Pass};
use crate::tree::{ExprId, ItemId, Name, ScopeId, TypeKind, Visibility};
use crate::types::{Head, Role, Ty};

/// A method, and how the receiver gets to it.
pub(super) struct Found {
    pub callee: ItemId,
    /// The type that the method's `self` parameter is given.
    pub receiver: Ty,
    pub derefs: u8,
    pub pass: Pass,
}

impl Inference<'_> {
    /// The type that `Self` would be if `method` were called on exactly `receiver`.
    fn subject_of<'t>(&'t self, method: ItemId, receiver: &'t Ty) -> Option<&'t Ty> {
        let function = self.model[method].function().filter(|function| function.has_self)?;
        let wanted = match &function.params[0].kind {
            TypeKind::Path(path) if path.segments.first()?.name == "Self" => return Some(receiver),
            _ => self.types.signatures[method].inputs[0].head,
        };
        (receiver.head == wanted).then(|| self.shallow(receiver.arg(0)))
    }

    fn sees(&self, scope: ScopeId, of: ItemId) -> bool {
        let parent = self.model[self.owner].parent;
        let implemented = parent.and_then(|parent| self.types.signatures[parent].implements.as_ref()?.of);
        parent == Some(of) || implemented == Some(of) || self.model.sees_trait(scope, of)
    }

    fn is_visible(&self, visibility: Visibility, declared_in: ScopeId) -> bool {
        let module = self.model.module_of(declared_in);
        visibility != Visibility::Private
            || self.model.outwards(self.model[self.owner].scope).any(|outer| outer == module)
    }

    fn inherent(&self, subject: &Ty, name: &Name, accept: impl Fn(ItemId) -> bool) -> Option<ItemId> {
        self.types.inherent_members(subject.head, name).iter().copied().find(|&member| {
            let item = &self.model[member];
            let applies = |block: ItemId| self.applies(block, std::slice::from_ref(subject), 0).is_possible();
            accept(member)
                && (member.is_std() || self.is_visible(item.visibility, item.scope))
                && item.parent.is_some_and(applies)
        })
    }

    /// The trait member with this name that applies to the type which `subject` picks for it.
    fn trait_member<'t>(
        &'t self,
        name: &str,
        scope: ScopeId,
        subject: impl Fn(ItemId) -> Option<&'t Ty>,
    ) -> Option<(ItemId, Answer)> {
        let mut fitting = self.types.trait_members(name).iter().filter_map(|&member| {
            let (of, subject) = (self.model[member].parent?, subject(member)?);
            if !self.assumed(of, subject).is_empty() {
                return Some((member, Answer::Yes));
            }
            self.sees(scope, of).then(|| (member, self.holds(of, subject))).filter(|(_, answer)| answer.is_possible())
        });
        let first = fitting.next()?;
        Some(fitting.fold(first, |best, next| if next.1 > best.1 { next } else { best }))
    }

    fn method_on(&self, receiver: &Ty, name: &Name, scope: ScopeId) -> Option<(ItemId, Answer)> {
        let inherent = [receiver, self.shallow(receiver.arg(0))].into_iter().find_map(|subject| {
            self.inherent(subject, name, |method| {
                self.subject_of(method, receiver).is_some_and(|it| std::ptr::eq(it, subject))
            })
        });
        let by_trait = || self.trait_member(name, scope, |method| self.subject_of(method, receiver));
        inherent.map(|method| (method, Answer::Yes)).or_else(by_trait)
    }

    /// Searches as rustc does: at each step of dereferencing by value, then by `&`, then by `&mut`.
    pub(super) fn find_method(&mut self, receiver: &Ty, name: &Name, arity: usize, scope: ScopeId) -> Option<Found> {
        let mut steps = self.autoderef(receiver);
        if let Some(array) = steps.last().filter(|last| matches!(last.head, Head::Array(_))) {
            steps.push(Ty::new(Head::Slice, [array.arg(0).clone()]));
        }
        let is_unknown = |step: &Ty| matches!(step.head, Head::Unknown | Head::Dyn(None) | Head::Opaque(None));
        for (at, step) in steps.iter().enumerate() {
            if is_unknown(step) || (step.is_ref() && steps.get(at + 1).is_some_and(is_unknown)) {
                let is_foreign =
                    steps.last().is_some_and(Ty::is_foreign) && steps[..steps.len() - 1].iter().all(Ty::is_ref);
                let arity = arity as u16;
                self.note_unresolved(name, if is_foreign { Role::TraitMethod(arity) } else { Role::Method(arity) });
                break;
            }
            for pass in [Pass::Value, Pass::Shared, Pass::Unique] {
                let receiver =
                    if pass == Pass::Value { step.clone() } else { Ty::reference(step.clone(), pass == Pass::Unique) };
                let Some((callee, answer)) = self.method_on(&receiver, name, scope) else { continue };
                // Which impl of such a trait applies can turn on what is not modelled, such as the pointer being `Copy`.
                let is_delicate = || match self.types.std_name(self.resolved(step).peeled()) {
                    Some("Box") => !self.is_forwarded_by_boxes(callee),
                    name => matches!(name, Some("Rc" | "Arc")),
                };
                if !callee.is_std() && (answer == Answer::Maybe || is_delicate()) {
                    self.escape(step);
                }
                self.pass_through(&steps[..at]);
                let pass = match (pass, step.head) {
                    (Pass::Value, Head::Ref) => Pass::Shared,
                    (Pass::Value, Head::RefMut) => Pass::Unique,
                    _ => pass,
                };
                return Some(Found { callee, receiver, derefs: at as u8, pass });
            }
        }
        self.unknown_method(&steps, scope);
        None
    }

    /// Pointers have no methods of their own beyond the modelled ones, so only a foreign trait could catch one.
    fn unknown_method(&mut self, steps: &[Ty], scope: ScopeId) {
        let is_pointer = |step: &&Ty| step.is_ref() || matches!(self.types.std_name(step), Some("Box" | "Rc" | "Arc"));
        let pointers =
            if self.model.may_see_foreign_trait(scope) { 0 } else { steps.iter().take_while(is_pointer).count() };
        self.pass_through(&steps[..pointers]);
        steps[pointers..].iter().for_each(|step| self.escape(step));
        if self.in_unsafe {
            steps.last().inspect(|&last| self.escape(&Ty::reference(last.clone(), false)));
        }
    }

    /// The item that `Type::name` refers to.
    pub(super) fn find_associated(&self, ty: &Ty, name: &Name, scope: ScopeId) -> Option<ItemId> {
        let variant = ty.adt().and_then(|adt| self.model.member(adt, name));
        let by_trait = || self.trait_member(name, scope, |_| Some(ty)).map(|(member, _)| member);
        variant
            .or_else(|| self.inherent(ty, name, |_| true))
            .or_else(|| by_trait().filter(|_| ty.head != Head::Unknown))
    }

    pub(super) fn field(&mut self, expr: ExprId, base: &Ty, name: &Name) -> Ty {
        let steps = self.autoderef(base);
        for (at, step) in steps.iter().enumerate() {
            let found = match step.head {
                Head::Tuple => {
                    name.parse().ok().and_then(|index: usize| Some((index, step.args().get(index)?.clone())))
                }
                Head::Adt(adt) => self.model[adt].fields().iter().position(|it| it.name == *name).and_then(|index| {
                    let is_visible = self.is_visible(self.model[adt].fields()[index].visibility, self.model[adt].scope);
                    is_visible.then(|| (index, self.types.signatures[adt].inputs[index].substitute(adt, step.args())))
                }),
                _ => None,
            };
            if let Some((index, ty)) = found {
                self.pass_through(&steps[..at]);
                self.set_link(expr, Link::Field { owner: step.adt(), index: index as u16, derefs: at as u8 });
                return ty;
            }
        }
        self.pass_through(&steps);
        steps.last().inspect(|last| self.escape(last));
        self.note_unresolved(name, Role::Field);
        Ty::UNKNOWN
    }
}
