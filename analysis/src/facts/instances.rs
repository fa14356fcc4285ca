//! The types that each generic parameter may stand for.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Inferred;
use super::exports::Exports;
use super::unresolved::Touch;
use crate::tree::{ItemId, ItemKind};
use crate::types::{Head, Lowering, Param, Ty};

#[derive(Default)]
pub(super) struct Instances(FxHashMap<Param, FxHashSet<Ty>>);

impl Instances {
    pub fn new(inferred: &Inferred, exports: &Exports, touched: &[Touch]) -> Instances {
        let model = inferred.types.model;
        let mut instances = Instances::default();
        for (_, notes) in inferred.notes() {
            notes.instances.iter().for_each(|(param, ty)| instances.add(*param, ty));
        }
        for item in inferred.items() {
            let signature = &inferred.types.signatures[item];
            let in_body = model[item]
                .body()
                .into_iter()
                .flat_map(|body| body.subtree(body.root()))
                .map(|expr| &inferred.typed[item][expr]);
            signature
                .inputs
                .iter()
                .chain([&signature.output])
                .chain(in_body)
                .for_each(|ty| instances.add_arguments(ty));
            if matches!(model[item].kind, ItemKind::Impl { of: Some(_), .. }) {
                instances.add_implicit(inferred, item);
            }
        }
        let open = inferred.items().filter(|&item| exports.contains(item));
        let unseen = touched
            .iter()
            .filter(|touch| touch.field.is_none())
            .flat_map(|touch| [Some(touch.item), model[touch.item].parent])
            .flatten();
        for owner in open.chain(unseen) {
            (0..model[owner].generics.params.len() as u16)
                .for_each(|index| instances.add(Param { owner, index }, &Ty::UNKNOWN));
        }
        instances
    }

    fn add(&mut self, param: Param, ty: &Ty) {
        let known = self.0.entry(param).or_default();
        if ty.head != Head::Param(param) && !known.contains(ty) {
            known.insert(ty.clone());
        }
    }

    fn add_arguments(&mut self, ty: &Ty) {
        ty.walk(&mut |part| {
            if let Some(owner) = part.adt().filter(|adt| !adt.is_std()) {
                (0..).zip(part.args()).for_each(|(index, arg)| self.add(Param { owner, index }, arg));
            }
        });
    }

    /// A trait's methods run without a call that names them, for whatever arguments the subject has anywhere.
    fn add_implicit(&mut self, inferred: &Inferred, block: ItemId) {
        let model = inferred.types.model;
        let subject = inferred.types.signatures[block].output.peeled();
        let Some(owner) = subject.adt().filter(|adt| !adt.is_std()) else { return };
        for (arg, given) in subject.args().iter().zip(Lowering::own_params(model, owner)) {
            arg.walk(&mut |part| {
                if let Head::Param(param) = part.head {
                    self.add(param, if std::ptr::eq(part, arg) { &given } else { &Ty::UNKNOWN });
                }
            });
        }
    }

    /// The types that `param` may stand for, followed through other parameters. Their arguments may still be generic.
    pub fn of(&self, param: Param) -> Vec<&Ty> {
        let (mut queue, mut found) = (VecDeque::from([param]), Vec::new());
        let mut visited = FxHashSet::from_iter([param]);
        while let Some(param) = queue.pop_front() {
            for ty in self.0.get(&param).into_iter().flatten() {
                match ty.head {
                    Head::Param(inner) => queue.extend(visited.insert(inner).then_some(inner)),
                    _ => found.push(ty),
                }
            }
        }
        found
    }
}
