//! The type of every item, and the tables that find methods and trait implementations.

mod fixity;
mod lower;
mod notes;
mod per_item;
mod pool;
mod ty;

use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

pub(crate) use self::fixity::Fixity;
pub(crate) use self::lower::{HEAP_TYPES, Lowering, constant};
pub(crate) use self::notes::*;
pub(crate) use self::per_item::{NotesPerItem, PerItem};
pub(crate) use self::pool::{Pool, Pooled};
pub(crate) use self::ty::*;
use crate::model::Model;
use crate::tree::{ItemId, ItemKind, Name};
use crate::trim::Trim;

/// The types that an item is declared with.
#[derive(Debug, Default)]
pub(crate) struct Signature {
    /// A function's parameters, or the fields of a struct or variant.
    pub inputs: Box<[Ty]>,
    /// A function's result, a constant's type, an alias's target, an `impl`'s subject, or the ADT itself.
    pub output: Ty,
    /// What its generic parameters must satisfy. For a trait, this includes its supertraits.
    pub bounds: ThinVec<Bound>,
    /// What a trait `impl` provides.
    pub implements: Option<Box<Bound>>,
}

impl Pooled for Signature {
    fn share(signatures: &mut [Signature], pool: &mut Pool) {
        for Signature { inputs, output, bounds, implements } in signatures {
            bounds.trim();
            bounds.iter_mut().chain(implements.as_deref_mut()).for_each(|bound| bound.args.trim());
            let bounded = bounds.iter_mut().chain(implements.as_deref_mut()).flat_map(|bound| &mut bound.args);
            inputs.iter_mut().chain([output]).chain(bounded).for_each(|ty| *ty = pool.shared(ty));
        }
    }
}

pub(crate) struct Types<'a> {
    pub model: &'a Model,
    pub signatures: PerItem<Signature>,
    /// The members of inherent `impl`s.
    inherent: FxHashMap<(Head, Name), Vec<ItemId>>,
    /// Trait `impl`s by trait and subject. A blanket `impl` has the unknown subject.
    impls: FxHashMap<(ItemId, Head), Vec<ItemId>>,
    by_trait: FxHashMap<ItemId, Vec<ItemId>>,
    /// The members of traits.
    trait_members: FxHashMap<Name, Vec<ItemId>>,
    /// Whether some function named `to_string` returns another type than `String`.
    pub has_odd_to_string: bool,
}

fn signature(model: &Model, id: ItemId) -> (Signature, Notes) {
    let item = &model[id];
    let mut notes = Notes::default();
    let mut lowering = Lowering::new(model, id, &mut notes);
    let mut signature = Signature::default();
    for predicate in &item.generics.predicates {
        let subject = lowering.ty(&predicate.subject);
        signature.bounds.push(lowering.bound(subject, &predicate.bound));
    }
    item.generics.params.iter().flat_map(|param| &param.default).for_each(|default| drop(lowering.ty(default)));
    match &item.kind {
        ItemKind::Struct(_) | ItemKind::Union(_) | ItemKind::Enum(_) | ItemKind::Variant(_) => {
            let adt = item.parent.unwrap_or(id);
            signature.inputs = item.fields().iter().map(|field| lowering.ty(&field.ty)).collect();
            signature.output = Ty::new(Head::Adt(adt), Lowering::own_params(model, adt));
        }
        ItemKind::Fn(function) => {
            signature.inputs = function.params.iter().map(|param| lowering.ty(param)).collect();
            signature.output = function.result.as_ref().map_or(Ty::UNIT, |result| lowering.ty(result));
        }
        ItemKind::Alias(Some(ty)) | ItemKind::Const { ty, .. } => signature.output = lowering.ty(ty),
        ItemKind::Impl { self_ty, of, members } => {
            signature.output = lowering.ty(self_ty);
            signature.implements = of.as_ref().map(|of| lowering.bound(signature.output.clone(), of).into());
            if let Some(Bound { of: Some(of), args }) = signature.implements.as_deref_mut() {
                for (param, arg) in model[*of].generics.params.iter().zip(args) {
                    let member = members.iter().find(|&&it| param.name.strip_prefix("Self::") == Some(&model[it].name));
                    if let Some((&member, ItemKind::Alias(Some(ty)))) = member.map(|it| (it, &model[*it].kind)) {
                        *arg = Lowering::new(model, member, &mut Notes::default()).ty(ty);
                    } else if arg.head == Head::Omitted {
                        *arg = Ty::UNKNOWN;
                    }
                }
            }
        }
        ItemKind::Module(_) | ItemKind::Trait { .. } | ItemKind::Alias(None) => {}
    }
    (signature, notes)
}

impl<'a> Types<'a> {
    /// Lowers every signature. Also returns the notes that this took.
    pub fn new(model: &'a Model) -> (Types<'a>, NotesPerItem) {
        let (signatures, notes) = PerItem::with_notes(model, |item| signature(model, item));
        let (inherent, impls, by_trait, trait_members) = Default::default();
        let mut types = Types { model, signatures, inherent, impls, by_trait, trait_members, has_odd_to_string: false };
        for id in model.items() {
            let signature = &types.signatures[id];
            types.has_odd_to_string |=
                model[id].name == "to_string" && types.std_name(&signature.output) != Some("String");
            let subject = match signature.output.head {
                Head::Param(_) => Head::Unknown,
                head => head.kind(),
            };
            let members = model[id].members().iter().map(|&member| (model[member].name.clone(), member));
            match (&model[id].kind, signature.implements.as_deref()) {
                (ItemKind::Trait { .. }, _) => {
                    members.for_each(|(name, it)| types.trait_members.entry(name).or_default().push(it))
                }
                (ItemKind::Impl { .. }, None) => {
                    members.for_each(|(name, it)| types.inherent.entry((subject, name)).or_default().push(it))
                }
                (_, Some(Bound { of: Some(of), .. })) => {
                    types.impls.entry((*of, subject)).or_default().push(id);
                    types.by_trait.entry(*of).or_default().push(id);
                }
                _ => {}
            }
        }
        (types, notes)
    }

    pub fn inherent_members(&self, head: Head, name: &Name) -> &[ItemId] {
        self.inherent.get(&(head.kind(), name.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn trait_members(&self, name: &str) -> &[ItemId] {
        self.trait_members.get(name).map_or(&[], Vec::as_slice)
    }

    /// The `impl`s of a trait for types with this head. The unknown head gives those for any type.
    pub fn impls(&self, of: ItemId, head: Head) -> &[ItemId] {
        self.impls.get(&(of, head.kind())).map_or(&[], Vec::as_slice)
    }

    /// Every `impl` of a trait.
    pub fn all_impls(&self, of: ItemId) -> impl Iterator<Item = ItemId> {
        self.by_trait.get(&of).into_iter().flatten().copied()
    }

    /// The name of a struct or enum of std.
    pub fn std_name(&self, ty: &Ty) -> Option<&'a str> {
        self.model.std_name(ty.adt()?)
    }

    /// The type that a function of std belongs to, and its name. A trait's method gives the trait.
    pub fn std_function(&self, function: ItemId) -> Option<(&'a str, &'a str)> {
        let name = self.model.std_name(function)?;
        let owner = self.model[function]
            .parent
            .map(|it| self.std_name(&self.signatures[it].output).unwrap_or(&self.model[it].name));
        Some((owner.unwrap_or_default(), name))
    }

    pub fn std_type(&self, name: &str, args: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::new(Head::Adt(self.model.std_item(name)), args)
    }

    /// The type of each field of a struct or enum, with the type's own arguments put in.
    pub fn field_types(&self, ty: &Ty) -> Vec<Ty> {
        let Some(adt) = ty.adt() else { return Vec::new() };
        let declared = self.model.variants(adt).into_iter().flat_map(|variant| &self.signatures[variant].inputs);
        declared.map(|field| field.substitute(adt, ty.args())).collect()
    }

    /// The bound and those of its supertraits.
    pub fn elaborate(&self, bound: Bound, all: &mut Vec<Bound>) {
        if all.iter().any(|known| known.of == bound.of && known.args == bound.args) || all.len() > 256 {
            return;
        }
        all.push(bound.clone());
        let Some(of) = bound.of else { return };
        let is_supertrait = |it: &&Bound| it.args[0].head == Head::Param(Param { owner: of, index: 0 });
        for inherited in self.signatures[of].bounds.iter().filter(is_supertrait) {
            self.elaborate(inherited.map(|arg| arg.substitute(of, &bound.args)), all);
        }
    }

    /// The bounds that hold inside an item.
    pub fn environment(&self, item: ItemId) -> Vec<Bound> {
        let mut all = Vec::new();
        for owner in [Some(item), self.model[item].parent].into_iter().flatten() {
            self.signatures[owner].bounds.iter().for_each(|bound| self.elaborate(bound.clone(), &mut all));
            if self.model[owner].is_trait() {
                self.elaborate(
                    Bound { of: Some(owner), args: Lowering::own_params(self.model, owner).collect() },
                    &mut all,
                );
            }
        }
        all
    }

    /// Spells a type for a message.
    pub fn display(&self, ty: &Ty) -> String {
        let list = |args: &[Ty]| args.iter().map(|arg| self.display(arg)).collect::<Vec<_>>().join(", ");
        let shown = ty.args().iter().take_while(|arg| self.std_name(arg) != Some("RandomState")).count();
        match ty.head {
            Head::Adt(item) if ty.args()[..shown].iter().all(|arg| arg.head == Head::Unknown) => {
                self.model[item].name.to_string()
            }
            Head::Adt(item) => format!("{}<{}>", self.model[item].name, list(&ty.args()[..shown])),
            Head::Param(param) => self.model[param.owner].generics.params[usize::from(param.index)].name.to_string(),
            Head::Ref => format!("&{}", list(ty.args())),
            Head::RefMut => format!("&mut {}", list(ty.args())),
            Head::Tuple => format!("({})", list(ty.args())),
            Head::Slice => format!("[{}]", list(ty.args())),
            Head::Array(Some(length)) => format!("[{}; {length}]", list(ty.args())),
            Head::Dyn(Some(of)) => format!("dyn {}", self.model[of].name),
            Head::Prim(prim) => prim.describe().0.to_owned(),
            _ => "_".to_owned(),
        }
    }
}
