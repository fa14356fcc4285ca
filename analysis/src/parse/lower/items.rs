//! Lowers items, their fields and their generics.

use std::mem;

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, ast};

use super::attributes::item_attributes;
use super::{Lowerer, name_in, unraw};
use crate::parse::syntax::Syntax;
use crate::tree::{
    Body, Field, Function, GenericParam, Generics, Item, ItemId, ItemKind, Name, Predicate, TypeKind, TypeRef,
    Visibility,
};
use crate::trim::Trim;

pub(super) fn visibility(node: Syntax) -> Visibility {
    let Some(written) = node.child(VISIBILITY) else { return Visibility::Private };
    match written.child(VISIBILITY_INNER).and_then(|inner| inner.child(PATH)) {
        None => Visibility::Public,
        Some(path) if path.text() == "self" => Visibility::Private,
        Some(_) => Visibility::Restricted,
    }
}

impl Lowerer<'_> {
    /// Lowers the items among the children of `list`, as members of `parent` if there is one.
    pub(super) fn items(&mut self, list: Syntax, parent: Option<ItemId>) {
        list.all::<ast::Item>().for_each(|item| self.item(item, parent));
    }

    pub(super) fn item(&mut self, node: Syntax, parent: Option<ItemId>) {
        self.gate(node);
        let is_derivable = matches!(node.kind(), STRUCT | ENUM);
        self.seen_derives = is_derivable.then(|| self.expand_derives(node)).flatten().unwrap_or_default();
        match node.kind() {
            MODULE => self.module(node),
            USE => self.use_item(node),
            EXTERN_CRATE => self.extern_crate(node),
            MACRO_RULES => self.define_macro(node),
            MACRO_CALL => self.item_macro(node, parent),
            FN => self.function(node, parent),
            STRUCT | UNION => {
                let fields = self.fields(node, None);
                let is_struct = node.kind() == STRUCT;
                self.declare(node, parent, if is_struct { ItemKind::Struct(fields) } else { ItemKind::Union(fields) });
            }
            ENUM => {
                let id = self.declare(node, parent, ItemKind::Enum(Vec::new()));
                for variant in node.listed::<ast::Variant>(VARIANT_LIST) {
                    self.gate(variant);
                    let fields = self.fields(variant, Some(Visibility::Public));
                    self.declare(variant, Some(id), ItemKind::Variant(fields));
                }
            }
            TYPE_ALIAS => {
                let ty = self.written_type(node);
                self.declare(node, parent, ItemKind::Alias(ty.map(Box::new)));
            }
            CONST | STATIC => {
                let ty = Box::new(self.child_type(node));
                let body = node.expr().map(|value| Box::new(self.body(None, value)));
                self.declare(node, parent, ItemKind::Const { ty, body, is_static: node.kind() == STATIC });
            }
            TRAIT => self.trait_item(node),
            IMPL => {
                let self_ty = Box::new(self.optional_type(node.all::<ast::Type>().last(), node));
                let of = node.has(T![for]).then(|| self.child_type(node).kind).and_then(|kind| match kind {
                    TypeKind::Path(path) => Some(Box::new(path)),
                    _ => None,
                });
                let id = self.declare(node, None, ItemKind::Impl { self_ty, of, members: Vec::new() });
                node.child(ASSOC_ITEM_LIST).inspect(|&list| self.items(list, Some(id)));
            }
            EXTERN_BLOCK => {
                let first = self.out.unit.items.len();
                node.child(EXTERN_ITEM_LIST).inspect(|&list| self.items(list, None));
                self.out.unit.items[first..].iter_mut().for_each(|item| item.attributes.is_foreign_facing = true);
            }
            _ => {}
        }
        self.seen_derives.clear();
    }

    /// Adds an item to its parent or to the current scope.
    pub(super) fn declare(&mut self, node: Syntax, parent: Option<ItemId>, kind: ItemKind) -> ItemId {
        let name = node.child(NAME);
        let span = self.span(node);
        let item = Item {
            name: name.map(|name| unraw(name.text())).unwrap_or_default(),
            span,
            name_span: name.map_or(span, |name| self.span(name)),
            scope: self.scope,
            parent,
            visibility: visibility(node),
            attributes: item_attributes(node, &self.seen_derives),
            generics: self.generics(node),
            kind,
        };
        let id = ItemId { unit: self.setting.id, index: self.out.unit.items.len() as u32 };
        match parent.map(|parent| &mut self.item_mut(parent).kind) {
            Some(ItemKind::Enum(members) | ItemKind::Trait { members } | ItemKind::Impl { members, .. }) => {
                members.push(id)
            }
            _ if item.name.is_empty() => {}
            _ => self.current_scope().names.entry(item.name.clone()).or_default().push(id),
        }
        self.out.unit.items.push(item);
        id
    }

    pub(super) fn item_mut(&mut self, id: ItemId) -> &mut Item {
        &mut self.out.unit.items[id.index as usize]
    }

    fn fields(&mut self, owner: Syntax, inherited: Option<Visibility>) -> Vec<Field> {
        let Some(list) = owner.first::<ast::FieldList>() else { return Vec::new() };
        let mut fields = Vec::new();
        for node in list.children().filter(|child| !child.is_token()) {
            self.gate(node);
            let name = node.child(NAME);
            let ty = self.child_type(node);
            fields.push(Field {
                span: name.map_or(ty.at.span, |name| self.span(name).to(ty.at.span)),
                name: name.map_or_else(|| fields.len().to_string().into(), |name| unraw(name.text())),
                visibility: inherited.unwrap_or_else(|| visibility(node)),
                ty,
                has_unknown_attribute: item_attributes(node, &self.seen_derives).unknown.is_some(),
            });
        }
        fields.trim();
        fields
    }

    fn generics(&mut self, owner: Syntax) -> Generics {
        let mut generics = Generics::default();
        for param in owner.listed::<ast::GenericParam>(GENERIC_PARAM_LIST) {
            let name = name_in(param, NAME);
            match param.kind() {
                LIFETIME_PARAM => generics.has_lifetimes = true,
                CONST_PARAM => generics.params.push(GenericParam { name, default: None }),
                _ => {
                    let subject = self.named_type(&name, self.locate(param));
                    self.add_bounds(&mut generics, &subject, param);
                    generics.params.push(GenericParam { name, default: self.written_type(param).map(Box::new) });
                }
            }
        }
        for predicate in owner.listed::<ast::WherePred>(WHERE_CLAUSE) {
            if let Some(subject) = self.written_type(predicate) {
                self.add_bounds(&mut generics, &subject, predicate);
            }
        }
        generics.params.trim();
        generics.predicates.trim();
        generics
    }

    fn add_bounds(&mut self, generics: &mut Generics, subject: &TypeRef, owner: Syntax) {
        let bounds = self.bounds(owner);
        generics.predicates.extend(bounds.into_iter().map(|bound| Predicate { subject: subject.clone(), bound }));
    }

    fn trait_item(&mut self, definition: Syntax) {
        let id = self.declare(definition, None, ItemKind::Trait { members: Vec::new() });
        let mut generics = mem::take(&mut self.item_mut(id).generics);
        generics.params.insert(0, GenericParam { name: "Self".into(), default: None });
        let at = self.locate(definition);
        self.add_bounds(&mut generics, &self.named_type("Self", at), definition);
        for member in definition.listed::<ast::AssocItem>(ASSOC_ITEM_LIST) {
            if member.kind() == TYPE_ALIAS {
                let name = name_in(member, NAME);
                self.add_bounds(&mut generics, &self.named_type(&format!("Self::{name}"), at), member);
                generics.params.push(GenericParam { name: Name::from(format!("Self::{name}")), default: None });
            } else {
                self.item(member, Some(id));
            }
        }
        self.item_mut(id).generics = generics;
    }

    fn function(&mut self, function: Syntax, parent: Option<ItemId>) {
        let list = function.child(PARAM_LIST);
        let receiver = list.and_then(|list| list.child(SELF_PARAM));
        let mut params = Vec::with_capacity(list.map_or(0, |list| list.children().filter(|it| !it.is_token()).count()));
        params.extend(receiver.map(|receiver| self.receiver_type(receiver)));
        let mut anonymous = Generics::default();
        for param in function.listed::<ast::Param>(PARAM_LIST) {
            let mut ty = self.child_type(param);
            self.name_impl_traits(&mut ty, &mut anonymous);
            params.push(ty);
        }
        let lowered = Function {
            params: params.into(),
            has_self: receiver.is_some(),
            result: function.child(RET_TYPE).map(|result| self.child_type(result)),
            is_async: function.has(T![async]),
            is_unsafe: function.has(T![unsafe]),
            is_const: function.has(T![const]),
            body: function.child(BLOCK_EXPR).map(|body| self.body(list, body)),
        };
        let id = self.declare(function, parent, ItemKind::Fn(Box::new(lowered)));
        let item = self.item_mut(id);
        item.attributes.is_foreign_facing |= function.has(ABI);
        item.generics.params.extend(anonymous.params);
        item.generics.predicates.extend(anonymous.predicates);
        item.generics.params.trim();
        item.generics.predicates.trim();
    }

    fn receiver_type(&mut self, receiver: Syntax) -> TypeRef {
        if let Some(ty) = self.written_type(receiver) {
            return ty;
        }
        let at = self.locate(receiver);
        let own = self.named_type("Self", at);
        match receiver.has(T![&]) {
            true => TypeRef { kind: TypeKind::Ref { to: own.into(), mutable: receiver.has(T![mut]) }, at },
            false => own,
        }
    }

    /// Turns each `impl Trait` of a parameter into a generic parameter.
    fn name_impl_traits(&self, ty: &mut TypeRef, generics: &mut Generics) {
        match &mut ty.kind {
            TypeKind::Impl(bounds) => {
                let mut bounds = mem::take(bounds);
                for segment in bounds.iter_mut().flat_map(|bound| &mut bound.segments) {
                    let inner = segment.args.iter_mut().chain(segment.bindings.iter_mut().map(|(_, ty)| ty));
                    inner.for_each(|inner| self.name_impl_traits(inner, generics));
                }
                let name = Name::from(format!("impl {}", generics.params.len()));
                *ty = self.named_type(&name, ty.at);
                generics.params.push(GenericParam { name, default: None });
                generics.predicates.extend(bounds.into_iter().map(|bound| Predicate { subject: ty.clone(), bound }));
            }
            TypeKind::Ref { to: inner, .. }
            | TypeKind::Ptr(inner)
            | TypeKind::Slice(inner)
            | TypeKind::Array(inner, _) => {
                self.name_impl_traits(inner, generics);
            }
            TypeKind::Tuple(parts) => parts.iter_mut().for_each(|part| self.name_impl_traits(part, generics)),
            TypeKind::Path(path) => {
                let args = path.segments.iter_mut().flat_map(|segment| &mut segment.args);
                args.for_each(|arg| self.name_impl_traits(arg, generics));
            }
            _ => {}
        }
    }

    fn body(&mut self, params: Option<Syntax>, value: Syntax) -> Body {
        let outer = mem::take(&mut self.open);
        if let Some(name) = params.and_then(|list| list.child(SELF_PARAM)?.child(NAME)) {
            let pat = self.self_pat(name);
            self.open.body.params.push(pat);
        }
        for param in params.into_iter().flat_map(Syntax::all::<ast::Param>) {
            let pat = self.binding_pat(param);
            self.open.body.params.push(pat);
        }
        self.expr(value);
        mem::replace(&mut self.open, outer).body.finished()
    }
}
