//! What an item's declaration does with its slots, and the entry to its body.

use super::Inference;
use crate::Peer;
use crate::tree::{ItemId, ItemKind, STD_DERIVES, TypeKind};
use crate::types::{Bound, Fixity, Head, Lowering, Sight, Ty};

impl Inference<'_> {
    pub(super) fn item(&mut self) {
        let (item, signature) = (&self.model[self.owner], &self.types.signatures[self.owner]);
        let declared: Vec<&Ty> = signature.inputs.iter().chain([&signature.output]).collect();
        let outer = item.parent.map(|parent| &self.model[parent].attributes);
        let span = item.name_span;
        if item.attributes.is_foreign_facing
            || outer.is_some_and(|it| it.is_foreign_facing)
            || matches!(item.kind, ItemKind::Union(_))
        {
            self.fix_declared(&declared, Fixity::Representation);
            signature
                .inputs
                .iter()
                .filter(|ty| item.function().is_some() && !matches!(ty.head, Head::Prim(_)))
                .for_each(|ty| self.note_sight(Sight::Address, ty.peeled()));
        }
        if item.attributes.unknown.is_some() || outer.is_some_and(|it| it.unknown.is_some()) {
            self.fix_declared(&declared, Fixity::Attribute);
        }
        for arg in signature.bounds.iter().map(|bound| &bound.args[0]) {
            self.notes.fix_all(arg, Fixity::Bound, span);
        }
        match &item.kind {
            ItemKind::Struct(_) | ItemKind::Variant(_) => self.derives(),
            ItemKind::Impl { .. } => {
                let header = signature.implements.iter().flat_map(|bound| &bound.args);
                let of = signature.implements.as_ref().and_then(|bound| bound.of);
                let reason =
                    match of {
                        _ if self.is_conversion(of) => Fixity::Converted,
                        Some(of) if !of.is_std() && !self.catches_contents(of) => {
                            if self.only_forwards(self.owner, of) { Fixity::Forwarded } else { Fixity::Extended }
                        }
                        _ => Fixity::Implemented,
                    };
                self.fix_declared(&header.collect::<Vec<&Ty>>(), reason);
            }
            ItemKind::Fn(function) => {
                // Only std's pointers can stand in `self: Box<Self>`.
                let is_wrapped = |own: &TypeKind| matches!(own, TypeKind::Path(path) if path.segments.last().is_some_and(|it| it.name != "Self"));
                if function.has_self && is_wrapped(&function.params[0].kind) && signature.inputs[0].slot.is_some() {
                    self.fix_declared(&declared[..1], Fixity::Receiver);
                }
                self.match_trait(&declared);
            }
            ItemKind::Const { .. } => self.match_trait(&declared),
            // Callers see only its items, whose type the `impl` spells again.
            ItemKind::Alias(_)
                if let Some(items) = self.items_of_own_loop()
                    && item.name == "IntoIter" =>
            {
                self.require_std("Iterator", [signature.output.clone(), items])
            }
            ItemKind::Alias(_) if item.parent.is_some() => self.fix_declared(&declared, Fixity::Associated),
            _ => {}
        }
        if !self.body.nodes.is_empty() {
            self.returns = self.reveal(&signature.output);
            self.body.params.iter().zip(&signature.inputs).for_each(|(&pat, ty)| self.pat(pat, ty));
            self.in_unsafe = item.function().is_some_and(|function| function.is_unsafe);
            self.coerced(self.body.root(), &self.returns.clone());
        }
    }

    /// In an `impl` of `IntoIterator`, its `Item`.
    fn items_of_own_loop(&self) -> Option<Ty> {
        let header = self.types.signatures[self.model[self.owner].parent?].implements.as_ref()?;
        (self.model.std_name(header.of?) == Some("IntoIterator")).then(|| header.args[1].clone())
    }

    fn fix_declared(&mut self, declared: &[&Ty], reason: Fixity) {
        declared.iter().for_each(|ty| self.notes.fix_all(ty, reason, self.site.span));
    }

    pub(super) fn is_conversion(&self, of: Option<ItemId>) -> bool {
        matches!(of.and_then(|of| self.model.std_name(of)), Some("From" | "TryFrom"))
    }

    /// Whether a trait is implemented for `str`, for a slice, for any type, or for one that is not known.
    fn catches_contents(&self, of: ItemId) -> bool {
        let mut subjects = self.types.all_impls(of).map(|block| self.types.signatures[block].output.peeled());
        subjects.any(|it| it.is_buffer_contents() || matches!(it.head, Head::Param(_) | Head::Unknown))
    }

    fn derives(&mut self) {
        let adt = self.model[self.owner].parent.unwrap_or(self.owner);
        let fields = self.model[self.owner].fields().iter().zip(&self.types.signatures[self.owner].inputs);
        for (field, ty) in fields.filter(|(_, ty)| ty.any(&|part| part.slot.is_some())) {
            self.site.span = field.span;
            for derive in &self.model[adt].attributes.derives {
                match derive.as_str() {
                    "Default" if adt != self.owner => {}
                    name @ ("PartialEq" | "PartialOrd") => self.require_std(name, [ty.clone(), ty.clone()]),
                    "Copy" => {}
                    name if STD_DERIVES.contains(&name) => self.require_std(name, [ty.clone()]),
                    name if let Some(peer) = Peer::of_derive(name)
                        && self.model.crate_of(self.owner.unit).has(peer)
                        && !field.has_unknown_attribute =>
                    {
                        self.fix_declared(&[ty], peer.into())
                    }
                    _ => self.fix_declared(&[ty], Fixity::Derive),
                }
            }
        }
    }

    /// Ties a member of a trait `impl` to the trait's declaration of it.
    fn match_trait(&mut self, own: &[&Ty]) {
        let item = &self.model[self.owner];
        let Some(header) = item.parent.and_then(|parent| self.types.signatures[parent].implements.as_ref()) else {
            return;
        };
        let declaration = header
            .of
            .filter(|of| !of.is_std() || self.is_conversion(header.of))
            .and_then(|of| Some((of, self.model.member(of, &item.name)?)));
        let Some((of, member)): Option<(ItemId, ItemId)> = declaration else {
            let returns_into_iter = usize::from(self.items_of_own_loop().is_some());
            return self.fix_declared(&own[..own.len() - returns_into_iter], Fixity::ForeignTrait);
        };
        let declared = &self.types.signatures[member];
        let generics: Vec<Ty> = Lowering::own_params(self.model, self.owner).collect();
        for (own, declared) in own.iter().zip(declared.inputs.iter().chain([&declared.output])) {
            self.unify(own, &declared.substitute(of, &header.args).substitute(member, &generics));
        }
        // The trait's callers give their types to the declaration's parameters, and so to these.
        for (own, declared) in generics.iter().zip(Lowering::own_params(self.model, member)) {
            if let Head::Param(param) = own.head {
                self.notes.instances.push((param, declared));
            }
        }
        for bound in self.types.signatures[self.owner].bounds.iter().chain(&declared.bounds) {
            bound.args.iter().for_each(|arg| self.notes.fix_all(arg, Fixity::Bound, self.site.span));
        }
    }

    /// The result type as the body sees it, with a variable behind each `impl Trait`.
    fn reveal(&mut self, ty: &Ty) -> Ty {
        let Head::Opaque(of) = ty.head else { return ty.map_args(|arg| self.reveal(arg)) };
        let hidden = self.fresh();
        let args = [hidden.clone()].into_iter().chain(ty.args().iter().map(|arg| self.reveal(arg))).collect();
        self.require(Bound { of, args });
        self.notes.hidden.push(hidden.clone());
        hidden
    }
}
