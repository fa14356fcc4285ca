//! The exported API: all that a user of a library can reach, whether or not it can be named.

use rustc_hash::FxHashSet;

use super::Inferred;
use super::unresolved::Touch;
use crate::model::{Model, Res};
use crate::tree::{CrateId, ItemId, ItemKind, ScopeId, Visibility};
use crate::types::{Role, Slot, Ty};
use crate::{Span, TargetKind};

#[derive(Default)]
pub(crate) struct Exports {
    items: FxHashSet<ItemId>,
    /// The slots that the API spells.
    pub slots: Vec<Slot>,
    /// The exported structs and enums, and the types behind exported `impl Trait` results.
    pub types: Vec<(Ty, Span)>,
    modules: FxHashSet<ScopeId>,
}

impl Exports {
    pub(super) fn new(inferred: &Inferred, touched: &[Touch], closed_world: bool) -> Exports {
        let model = inferred.types.model;
        let mut exports = Exports::default();
        if closed_world {
            return exports;
        }
        let libraries =
            (1..model.crates.len() as u32).map(CrateId).filter(|&krate| model[krate].kind == TargetKind::Lib);
        let mut queue: Vec<Res> = libraries.map(|krate| Res::Module(krate.root())).collect();
        // A macro that is not understood may export any public type that it names.
        let is_public_type = |item: ItemId| model[item].is_adt() && model[item].visibility == Visibility::Public;
        let by_macros = touched.iter().filter(|it| it.role == Role::Word && !it.is_in_body && is_public_type(it.item));
        queue.extend(
            by_macros.filter(|it| model.crate_of(it.item.unit).kind == TargetKind::Lib).map(|it| Res::Item(it.item)),
        );
        let in_library = |item: &ItemId| model.crate_of(item.unit).kind == TargetKind::Lib;
        let mut impls: Vec<ItemId> =
            inferred.items().filter(in_library).filter(|&it| matches!(model[it].kind, ItemKind::Impl { .. })).collect();
        loop {
            while let Some(reached) = queue.pop() {
                exports.reach(inferred, reached, &mut queue);
            }
            // An impl can be used once its subject and its trait can be.
            let is_usable = |block: &mut ItemId| {
                inferred.declared[*block].named.iter().all(|(named, _)| {
                    exports.contains(*named)
                        || !is_nominal(model, *named)
                        || !in_header(model, *block, *named, inferred)
                })
            };
            queue.extend(impls.extract_if(.., is_usable).map(Res::Item));
            if queue.is_empty() {
                return exports;
            }
        }
    }

    fn reach(&mut self, inferred: &Inferred, reached: Res, queue: &mut Vec<Res>) {
        let model = inferred.types.model;
        match reached {
            Res::Module(module) if module.unit.0 > 0 && self.modules.insert(module) => {
                let public = model.bound_in(module).filter(|binding| binding.visibility == Visibility::Public);
                queue.extend(public.flat_map(|binding| &binding.meanings));
            }
            // rustc lets no other crate handle a value of a type that is not `pub`, even through a public signature.
            Res::Item(id) if is_nominal(model, id) && model[id].visibility != Visibility::Public => {}
            Res::Item(id) if !id.is_std() && self.items.insert(id) => {
                let (item, notes) = (&model[id], &inferred.declared[id]);
                let private: Vec<Span> = item
                    .fields()
                    .iter()
                    .filter(|it| it.visibility != Visibility::Public)
                    .map(|it| it.ty.at.span)
                    .collect();
                // Where a macro put the fields together, their spans do not tell them apart.
                let is_hidden = |span: Span| private.iter().any(|it| it.contains(span) && !it.contains(item.name_span));
                queue.extend(
                    notes.named.iter().filter(|(_, span)| !is_hidden(*span)).map(|(named, _)| Res::Item(*named)),
                );
                self.slots.extend(notes.mentions.iter().filter(|it| !is_hidden(it.name.span)).map(|it| it.ty.slot));
                let is_inherent = matches!(item.kind, ItemKind::Impl { of: None, .. });
                let members =
                    item.members().iter().filter(|&&it| !is_inherent || model[it].visibility == Visibility::Public);
                queue.extend(members.chain(&item.parent).copied().map(Res::Item));
                let own = item.is_adt().then(|| inferred.types.signatures[id].output.clone());
                self.types.extend(
                    own.into_iter().chain(inferred.done[id].hidden.iter().cloned()).map(|ty| (ty, item.name_span)),
                );
            }
            _ => {}
        }
    }

    pub fn contains(&self, item: ItemId) -> bool {
        self.items.contains(&item)
    }
}

fn is_nominal(model: &Model, item: ItemId) -> bool {
    model[item].is_adt() || model[item].is_trait()
}

/// Whether an impl is for `named` or of it, as opposed to mentioning it in a bound.
fn in_header(model: &Model, block: ItemId, named: ItemId, inferred: &Inferred) -> bool {
    let signature = &inferred.types.signatures[block];
    model[named].is_adt() && signature.output.peeled().adt() == Some(named)
        || signature.implements.as_ref().is_some_and(|it| it.of == Some(named))
}
