//! Infers paths, calls and closures.

use std::mem;

use super::traits::CALLABLE;
use super::unify::Instance;
use super::{Inference, Link};
use crate::model::{Namespace, Res};
use crate::tree::{Anchor, Closure, Expr, ExprId, ItemId, ItemKind, MethodCall, Name, Path, ScopeId, TypeRef};
use crate::types::{Bound, Head, Role, Ty, UseKind};

/// An item as one expression or pattern uses it.
pub(super) struct Used {
    pub item: ItemId,
    /// The types of its parameters or fields.
    pub inputs: Vec<Ty>,
    pub output: Ty,
}

impl Inference<'_> {
    /// Instantiates `item`, given what the code says about its parent's arguments and its own.
    fn use_item(&mut self, item: ItemId, subject: Option<&[Ty]>, explicit: &[TypeRef]) -> Used {
        let signature = &self.types.signatures[item];
        let mut instance = self.instance(item, UseKind::Call(item));
        for (at, written) in explicit.iter().enumerate() {
            let written = self.lower(written);
            let owner = if matches!(self.model[item].kind, ItemKind::Variant(_)) {
                self.model[item].parent
            } else {
                Some(item)
            };
            let var = owner.and_then(|owner| instance.of(owner).get(at)).cloned().unwrap_or_default();
            self.unify(&var, &written);
        }
        if let Some(parent) = self.model[item].parent {
            self.use_parent(item, parent, subject, &mut instance);
        }
        if self.model[item].function().is_some() {
            self.require_bounds(item, &mut instance);
            self.notes.calls.extend(
                self.site.expr.filter(|_| !item.is_std() && !self.is_trait_member(item)).map(|expr| (expr, item)),
            );
        }
        let inputs = signature.inputs.iter().map(|input| self.instantiate(&mut instance, input)).collect();
        let mut output = self.instantiate(&mut instance, &signature.output);
        if self.model[item].function().is_some_and(|function| function.is_async) {
            output = Ty::new(Head::Opaque(Some(self.model.std_item("Future"))), [output]);
        }
        // The model cannot tie what a `Cow` owns to what it borrows, so that must keep its type too.
        if self.model.std_name(item) == Some("Owned") {
            self.escape(&output);
        }
        Used { item, inputs, output }
    }

    fn is_trait_member(&self, item: ItemId) -> bool {
        self.model[item].parent.is_some_and(|parent| self.model[parent].is_trait())
    }

    fn require_bounds(&mut self, item: ItemId, instance: &mut Instance) {
        for bound in &self.types.signatures[item].bounds {
            let bound = bound.map(|arg| self.instantiate(instance, arg));
            self.require(bound);
        }
    }

    fn use_parent(&mut self, item: ItemId, parent: ItemId, subject: Option<&[Ty]>, instance: &mut Instance) {
        let own: Vec<Ty> = if self.model[parent].is_trait() {
            let args = instance.of(parent).to_vec();
            self.require_for(Bound { of: Some(parent), args: args.clone() }, Some(self.model[item].name.clone()), 0);
            args
        } else {
            self.require_bounds(parent, instance);
            vec![self.instantiate(instance, &self.types.signatures[parent].output)]
        };
        own.iter().zip(subject.unwrap_or_default()).for_each(|(own, given)| self.unify(own, given));
    }

    /// Resolves a path in an expression or a pattern.
    pub(super) fn use_path(&mut self, path: &Path, namespace: Namespace) -> Option<Used> {
        let used = self.try_path(path, namespace);
        if used.is_none() {
            let length = path.segments.len();
            self.lowering().discard(path, length);
            if !matches!(self.model.resolve(path, namespace), Some((Res::Foreign, _))) {
                path.segments.last().inspect(|last| self.note_unresolved(&last.name, Role::Path));
            }
        }
        used
    }

    fn try_path(&mut self, path: &Path, namespace: Namespace) -> Option<Used> {
        let (last, qualifier) = path.segments.split_last()?;
        if let Some(Anchor { ty, of: Some(of) }) = path.anchor() {
            let subject = self.lower(ty);
            let bound = self.lowering().bound(subject, of);
            return self.use_trait_member(bound, &last.name, &last.args);
        }
        match self.model.resolve(path, namespace) {
            Some((Res::Item(item), used)) if used == path.segments.len() && !self.model[item].is_trait() => {
                match self.model[item].kind {
                    ItemKind::Alias(_) => self.use_struct(path),
                    ItemKind::Variant(_) if qualifier.last().is_some_and(|it| !it.args.is_empty()) => {
                        self.use_relative(path)
                    }
                    _ => Some(self.use_item(item, None, &last.args)),
                }
            }
            Some((Res::Item(of), used)) if used == qualifier.len() && self.model[of].is_trait() => {
                let subject = self.fresh();
                let mut bound = self.lowering().trait_bound(subject, of, qualifier.last()?);
                if qualifier.last()?.args.is_empty() {
                    bound.args.truncate(1);
                }
                self.use_trait_member(bound, &last.name, &last.args)
            }
            _ if qualifier.is_empty() && last.name == "Self" => self.use_struct(path),
            _ => self.use_relative(path),
        }
    }

    fn use_trait_member(&mut self, bound: Bound, name: &str, explicit: &[TypeRef]) -> Option<Used> {
        let bound = bound.map(|arg| self.fill(arg));
        let member = bound.of.and_then(|of| self.model.member(of, name));
        if member.is_none() {
            bound.args.iter().for_each(|arg| self.escape(arg));
        }
        Some(self.use_item(member?, Some(&bound.args), explicit))
    }

    /// `Self` or an alias, as a constructor.
    fn use_struct(&mut self, path: &Path) -> Option<Used> {
        let ty = self.lowering().path(path, path.segments.len(), None);
        let ty = self.fill(&ty);
        let used = self.use_item(ty.adt()?, None, &[]);
        self.unify(&used.output, &ty);
        Some(used)
    }

    /// `Type::name`
    fn use_relative(&mut self, path: &Path) -> Option<Used> {
        let (last, qualifier) = path.segments.split_last()?;
        let ty = self.lowering().path(path, qualifier.len(), None);
        let ty = self.fill(&ty);
        let item = self.find_associated(&ty, &last.name, path.scope);
        if item.is_none() {
            self.escape(&ty);
        }
        Some(self.use_item(item?, Some(&[ty]), &last.args))
    }

    pub(super) fn path_expr(&mut self, expr: ExprId, path: &Path) -> Ty {
        let Some(Used { item, inputs, output }) = self.use_path(path, Namespace::Value) else { return Ty::UNKNOWN };
        self.set_link(expr, Link::Item(item));
        let is_called = self
            .body
            .parent(expr)
            .is_some_and(|it| matches!(self.body[it], Expr::Call { callee, .. } if callee == expr));
        if self.model[item].function().is_none()
            && inputs.is_empty()
            && !(is_called && self.model[item].body().is_none())
        {
            return output;
        }
        let inputs = if is_called || item.is_std() { inputs } else { self.part_parameter(expr, inputs) };
        Ty::new(Head::Fn, [Ty::new(Head::Tuple, inputs), output])
    }

    pub(super) fn call(&mut self, callee: ExprId, args: &[ExprId], hint: &Ty) -> Ty {
        let callee = self.expr(callee, &Ty::UNKNOWN);
        let steps = self.autoderef(&callee);
        let Some((at, [params, result])) =
            steps.iter().enumerate().find_map(|(at, step)| Some((at, self.call_signature(step)?)))
        else {
            self.escape(&callee);
            return self.arguments(&[], &Ty::UNKNOWN, args, hint);
        };
        for step in &steps[..at] {
            self.note_use(step, UseKind::Trait(self.model.std_item("Fn")));
        }
        let params = self.shallow(&params).clone();
        self.arguments(params.args(), &result, args, hint)
    }

    pub(super) fn method_call(&mut self, expr: ExprId, call: &MethodCall, hint: &Ty) -> Ty {
        let receiver = self.expr(call.receiver, &Ty::UNKNOWN);
        if call.types.is_empty()
            && self.types.trait_members(&call.name).is_empty()
            && let Some(output) = self.serde_method(&receiver, &call.name, call.args.len())
        {
            return self.arguments(&[], &output, &call.args, hint);
        }
        let receiver = self.part_from_unknown_method(call, receiver);
        let (inputs, output) = self.use_method(expr, &receiver, &call.name, &call.types, call.args.len(), call.scope);
        let is_text = call.name == "to_string" && call.args.is_empty() && !self.types.has_odd_to_string;
        let output = if is_text && output.head == Head::Unknown { self.text_of_unknown() } else { output };
        self.arguments(&inputs, &output, &call.args, hint)
    }

    /// The result of `to_string` on a value whose type is not known.
    fn text_of_unknown(&mut self) -> Ty {
        let text = self.types.std_type("String", []).with_slot(self.fresh_slot());
        let method = self.model.member(self.model.std_item("ToString"), "to_string");
        method.inspect(|&method| self.note_use(&text, UseKind::Call(method)));
        text
    }

    /// Resolves a method, and returns its parameters after `self` and its result.
    pub(super) fn use_method(
        &mut self,
        expr: ExprId,
        receiver: &Ty,
        name: &Name,
        explicit: &[TypeRef],
        arity: usize,
        scope: ScopeId,
    ) -> (Vec<Ty>, Ty) {
        let Some(found) = self.find_method(receiver, name, arity, scope) else {
            for written in explicit {
                let written = self.lower(written);
                self.escape(&written);
            }
            return (Vec::new(), Ty::UNKNOWN);
        };
        self.set_link(expr, Link::Method { callee: found.callee, derefs: found.derefs, pass: found.pass });
        let mut used = self.use_item(found.callee, None, explicit);
        // These may turn out to need std's own buffer.
        let is_choosy = !found.callee.is_std() || matches!(name.as_str(), "into" | "try_into" | "extend");
        let receiver = match self.body.method(expr).filter(|_| is_choosy) {
            Some(call) => self.part_receiver(call.receiver, &found.receiver, found.pass),
            None => found.receiver,
        };
        self.unify(&used.inputs.remove(0), &receiver);
        self.solve(false);
        let spelled = (name == "into_iter" && found.callee.is_std()).then(|| self.spelled_into_iter(&receiver));
        (used.inputs, spelled.flatten().unwrap_or(used.output))
    }

    /// The `IntoIter` of a type of the workspace, where that is an adapter which says what it is made of.
    fn spelled_into_iter(&self, receiver: &Ty) -> Option<Ty> {
        let (receiver, signatures) = (self.resolved(receiver), &self.types.signatures);
        receiver.peeled().adt().filter(|adt| !adt.is_std())?;
        let mut blocks = self.types.all_impls(self.model.std_item("IntoIterator"));
        let block =
            blocks.find(|&it| signatures[it].output == receiver && self.model[it].generics.params.is_empty())?;
        Some(signatures[self.model.member(block, "IntoIter")?].output.clone()).filter(|ty| self.is_adapter(ty))
    }

    /// Checks arguments against `params`, closures last so that the others can give them their types.
    fn arguments(&mut self, params: &[Ty], result: &Ty, args: &[ExprId], hint: &Ty) -> Ty {
        self.expect(result, hint);
        for wants_closures in [false, true] {
            for (at, &arg) in args.iter().enumerate() {
                if matches!(self.body[arg], Expr::Closure(_)) == wants_closures {
                    if wants_closures {
                        self.solve(false);
                    }
                    self.coerced(arg, params.get(at).unwrap_or(&Ty::UNKNOWN));
                }
            }
        }
        result.clone()
    }

    /// Lets the type that the context wants settle open parts of a result, so that the arguments coerce to them.
    pub(super) fn expect(&mut self, result: &Ty, hint: &Ty) {
        let (result, hint) = (self.shallow(result).clone(), self.shallow(hint).clone());
        // Nothing else coerces to a type of the workspace, or to a slice from a slice.
        let is_exact = |ty: &Ty| ty.adt().is_some_and(|adt| !adt.is_std()) && !ty.any(&|it| it.head == Head::Unknown);
        match (result.head, hint.head) {
            (Head::Var(_), _) if is_exact(&self.resolved(&hint)) => return self.unify(&result, &hint),
            (Head::Ref, Head::Ref) if [&result, &hint].iter().all(|it| it.arg(0).head == Head::Slice) => {
                return self.expect(result.arg(0).arg(0), hint.arg(0).arg(0));
            }
            (Head::Adt(_) | Head::Tuple, _) if result.head == hint.head => {}
            _ => return,
        }
        for (own, wanted) in result.args().iter().zip(hint.args()) {
            let wanted = self.resolved(wanted);
            let may_unsize = wanted.is_unsized()
                || (result.is_container()
                    && wanted.args().last().is_some_and(Ty::is_unsized)
                    && !wanted.slot.is_some());
            match self.shallow(own).head {
                Head::Var(var) if may_unsize => self.unsized_hints.push((var, wanted)),
                Head::Var(_) if wanted.head != Head::Unknown => {
                    let wanted = self.reopen(&wanted);
                    self.unify(own, &wanted)
                }
                _ => self.expect(own, &wanted),
            }
        }
    }

    /// Puts a variable in place of each unknown part, which the arguments may yet tell.
    fn reopen(&mut self, ty: &Ty) -> Ty {
        if ty.head == Head::Unknown { self.fresh() } else { ty.map_args(|arg| self.reopen(arg)) }
    }

    /// The signature that the context gives to a closure.
    fn expected_signature(&self, hint: &Ty) -> Option<[Ty; 2]> {
        let hint = self.shallow(hint);
        let Head::Var(var) = hint.head else { return self.call_signature(hint) };
        let is_callable = |bound: &&Bound| {
            let name = bound.of.and_then(|of| self.model.std_name(of)).unwrap_or_default();
            CALLABLE.contains(&name) && self.shallow(&bound.args[0]).head == hint.head
        };
        let required = self.obligations.iter().map(|obligation| &obligation.bound).find(is_callable);
        let by_unsizing = || self.call_signature(&self.unsized_hints.iter().rfind(|(it, _)| *it == var)?.1);
        required.map(|bound| [bound.args[1].clone(), bound.args[2].clone()]).or_else(by_unsizing)
    }

    pub(super) fn closure(&mut self, closure: &Closure, hint: &Ty) -> Ty {
        let expected = self.expected_signature(hint).filter(|_| !closure.is_async);
        let mut params = Vec::new();
        for (at, (pat, written)) in closure.params.iter().enumerate() {
            let ty = if let Some(written) = written { self.lower(written) } else { self.fresh() };
            if let Some([wanted, _]) = &expected {
                self.unify(&ty, &self.shallow(wanted).arg(at).clone());
            }
            self.pat(*pat, &ty);
            params.push(ty);
        }
        let result = match (&closure.result, expected) {
            (Some(written), _) => self.lower(written),
            (None, Some([_, wanted])) => wanted,
            (None, None) => self.fresh(),
        };
        let outer = (mem::replace(&mut self.returns, result.clone()), mem::take(&mut self.breakables));
        self.coerced(closure.body, &result);
        (self.returns, self.breakables) = outer;
        if closure.is_async {
            params.iter().for_each(|param| self.escape(param));
            return Ty::new(Head::Opaque(Some(self.model.std_item("Future"))), [result]);
        }
        Ty::new(Head::Closure, [Ty::new(Head::Tuple, params), result])
    }
}
