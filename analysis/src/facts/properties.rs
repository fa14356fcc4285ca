//! What can be said of all values of a type. Where something is not known, the answer is the one that blocks a fix.

use super::Facts;
use crate::infer::Answer;
use crate::model::Res;
use crate::tree::{ItemId, TypeKind};
use crate::types::{Head, Ty};

impl Facts<'_> {
    pub fn derives(&self, ty: &Ty, name: &str) -> bool {
        ty.adt().is_some_and(|adt| self.model[adt].attributes.derives.iter().any(|derive| derive == name))
    }

    /// Whether the workspace implements a trait of std for the type by hand.
    pub fn implements_by_hand(&self, ty: &Ty, name: &str) -> bool {
        ty.adt().is_some() && self.types.impls(self.model.std_item(name), ty.head).iter().any(|block| !block.is_std())
    }

    /// Whether the type is `Copy` inside `owner`.
    pub fn is_copy(&self, ty: &Ty, owner: ItemId) -> Answer {
        let all_args = || ty.args().iter().map(|arg| self.is_copy(arg, owner)).min().unwrap_or(Answer::Yes);
        match ty.head {
            Head::Prim(_) | Head::Ref | Head::Ptr | Head::Fn | Head::Never => Answer::Yes,
            Head::Tuple | Head::Array(_) => all_args(),
            Head::Adt(_) if self.derives(ty, "Copy") => all_args(),
            Head::Adt(_) if self.implements_by_hand(ty, "Copy") => all_args().max(Answer::Maybe),
            Head::Param(_) => {
                let copy = Some(self.model.std_item("Copy"));
                if self.types.environment(owner).iter().any(|it| it.of == copy && it.args[0] == *ty) {
                    Answer::Yes
                } else {
                    Answer::No
                }
            }
            Head::Adt(_) | Head::RefMut | Head::Slice | Head::Dyn(_) => Answer::No,
            _ => Answer::Maybe,
        }
    }

    /// Whether an item that a macro writes, and so is not seen, may implement a trait for the type.
    pub(super) fn may_have_unseen_impls(&self, adt: ItemId) -> bool {
        let unseen = self.unseen_words.get_or_init(|| {
            let calls = self.model.units.iter().flat_map(|unit| unit.opaque.iter().map(|(_, it)| (unit.krate, it)));
            calls.flat_map(|(krate, words)| words.iter().map(move |word| (krate, word.clone()))).collect()
        });
        self.model[adt].attributes.unknown.is_some()
            || unseen.contains(&(self.model[adt.unit].krate, self.model[adt].name.clone()))
    }

    /// The types that implement a trait of the workspace, unless users can add their own.
    fn implementors(&self, of: Option<ItemId>) -> Vec<Ty> {
        let Some(of) = of.filter(|&of| !of.is_std() && !self.exports.contains(of)) else { return vec![Ty::UNKNOWN] };
        self.types.all_impls(of).map(|block| self.types.signatures[block].output.clone()).collect()
    }

    /// The types of the fields, where an alias that differs between `cfg` branches gives each of its targets.
    pub(super) fn possible_field_types(&self, ty: &Ty) -> Vec<Ty> {
        let target = |meaning: Res| match meaning {
            Res::Item(item) if self.model[item].generics.params.is_empty() => {
                self.types.signatures[item].output.clone()
            }
            _ => Ty::UNKNOWN,
        };
        let variants = ty.adt().map(|adt| self.model.variants(adt)).unwrap_or_default();
        let fields = variants.into_iter().flat_map(|variant| self.model[variant].fields());
        let mut types = Vec::new();
        for (field, known) in fields.zip(self.types.field_types(ty)) {
            let meanings = match &field.ty.kind {
                TypeKind::Path(path) if known.head == Head::Unknown => self.model.meanings_of_name(path),
                _ => Vec::new(),
            };
            if meanings.len() > 1 { types.extend(meanings.into_iter().map(target)) } else { types.push(known) }
        }
        types
    }

    /// The type and all that it owns or, if `follows_references`, refers to. `dyn Trait` leads to its implementors.
    pub(super) fn reachable_parts(&self, ty: &Ty, follows_references: bool) -> Vec<Ty> {
        self.closure_of(ty, |part| match part.head {
            Head::Adt(adt) if !adt.is_std() => self.possible_field_types(part),
            Head::Dyn(of) => self.implementors(of),
            Head::Ref | Head::RefMut if !follows_references => Vec::new(),
            Head::Ptr | Head::Fn | Head::Closure => Vec::new(),
            _ => part.args().to_vec(),
        })
    }

    pub fn has_no_drop(&self, adt: ItemId, ty: &Ty) -> bool {
        !self.implements_by_hand(ty, "Drop")
            && !self.may_have_unseen_impls(adt)
            && self.model[adt].attributes.derives.iter().all(|derive| !derive.contains("Drop"))
    }

    /// Whether dropping a value does nothing that the program can notice, so that it may happen at another time.
    pub fn is_inert(&self, ty: &Ty) -> bool {
        self.reachable_parts(ty, false).iter().all(|part| match part.head {
            Head::Adt(adt) if !adt.is_std() => self.has_no_drop(adt, part),
            Head::Adt(_) if matches!(self.types.std_name(part), Some("Rc" | "Arc" | "Sc")) => {
                !self.owners_are_counted(part.arg(0))
            }
            Head::Adt(_) => self.derives(part, "Inert"),
            Head::Unknown | Head::Closure | Head::Opaque(_) => false,
            _ => true,
        })
    }

    /// Whether a value, and all that it refers to, stays the same for as long as it is borrowed.
    pub fn is_frozen(&self, ty: &Ty) -> bool {
        self.reachable_parts(ty, true).iter().all(|part| match part.head {
            Head::Adt(adt) if adt.is_std() => {
                let has_cell = self
                    .inline_parts(&Ty::from(part.head))
                    .iter()
                    .any(|it| self.types.std_name(it) == Some("UnsafeCell"));
                !has_cell
                    && (self.derives(part, "Inert") || matches!(self.types.std_name(part), Some("Rc" | "Arc" | "Sc")))
            }
            Head::Unknown | Head::Closure | Head::Opaque(_) | Head::Ptr => false,
            _ => true,
        })
    }

    /// Whether comparing a value with itself gives `true` and nothing else, or the type is not `Eq` at all.
    pub fn is_reflexive(&self, ty: &Ty) -> bool {
        let claims_eq = |part: &Ty| self.implements_by_hand(part, "Eq");
        self.is_plain(ty, &["PartialEq"]) && !self.reachable_parts(ty, true).iter().any(claims_eq)
    }

    /// Whether looking a key of this type up runs none of the user's code, and so suits any hasher.
    pub fn hashes_plainly(&self, key: &Ty) -> bool {
        self.is_plain_key(key, &["Hash", "PartialEq"])
    }

    /// Whether keys of this type have one fixed order, which none of the user's code decides, and so suit any search.
    pub fn orders_plainly(&self, key: &Ty) -> bool {
        let may_change = |part: &Ty| matches!(self.types.std_name(part), Some("Cell" | "RefCell"));
        self.is_plain_key(key, &["PartialEq", "PartialOrd", "Ord"])
            && !self.reachable_parts(key, true).iter().any(may_change)
    }

    fn is_plain_key(&self, key: &Ty, traits: &[&str]) -> bool {
        let lends_another = |part: &Ty| self.implements_by_hand(part, "Borrow");
        self.is_plain(key, traits) && !self.reachable_parts(key, true).iter().any(lends_another)
    }

    /// Whether std or a derive provides these traits all the way down, so that using them runs none of the user's code.
    pub fn is_plain(&self, ty: &Ty, traits: &[&str]) -> bool {
        self.reachable_parts(ty, true).iter().all(|part| match part.head {
            Head::Adt(adt) if !adt.is_std() => traits.iter().all(|name| self.derives(part, name)),
            Head::Adt(_) => {
                self.derives(part, "Inert") || matches!(self.types.std_name(part), Some("Rc" | "Arc" | "Sc"))
            }
            Head::Unknown | Head::Closure | Head::Opaque(_) | Head::Dyn(_) => false,
            _ => true,
        })
    }
}
