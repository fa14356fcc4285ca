//! Lowers items, their fields and their generics.

use std::mem;

use ra_ap_syntax::ast::{self, HasName, HasTypeBounds};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, format_smolstr};

use super::attributes::item_attributes;
use super::{Lowerer, unraw};
use crate::tree::{
    Body, Field, Function, GenericParam, Generics, Item, ItemId, ItemKind, Name, Predicate, TypeKind, TypeRef,
    Visibility,
};
use crate::trim::Trim;

fn child<N: AstNode>(node: &SyntaxNode) -> Option<N> {
    node.children().find_map(N::cast)
}

pub(super) fn visibility(node: &SyntaxNode) -> Visibility {
    match child::<ast::Visibility>(node).map(|it| it.kind()) {
        Some(ast::VisibilityKind::Pub) => Visibility::Public,
        None | Some(ast::VisibilityKind::PubSelf) => Visibility::Private,
        Some(_) => Visibility::Restricted,
    }
}

impl Lowerer<'_> {
    /// Lowers the items among the children of `list`, as members of `parent` if there is one.
    pub(super) fn items(&mut self, list: &SyntaxNode, parent: Option<ItemId>) {
        list.children().filter_map(ast::Item::cast).for_each(|item| self.item(&item, parent));
    }

    pub(super) fn item(&mut self, item: &ast::Item, parent: Option<ItemId>) {
        let node = item.syntax();
        self.gate(node);
        match item {
            ast::Item::Module(module) => self.module(module),
            ast::Item::Use(import) => self.use_item(import),
            ast::Item::ExternCrate(krate) => self.extern_crate(krate),
            ast::Item::MacroRules(rules) => self.define_macro(rules),
            ast::Item::MacroCall(call) => self.item_macro(call, parent),
            ast::Item::Fn(function) => self.function(function, parent),
            ast::Item::Struct(_) | ast::Item::Union(_) => {
                let fields = self.fields(node, None);
                let is_struct = node.kind() == SyntaxKind::STRUCT;
                self.declare(node, parent, if is_struct { ItemKind::Struct(fields) } else { ItemKind::Union(fields) });
            }
            ast::Item::Enum(adt) => {
                let id = self.declare(node, parent, ItemKind::Enum(Vec::new()));
                for variant in adt.variant_list().iter().flat_map(ast::VariantList::variants) {
                    self.gate(variant.syntax());
                    let fields = self.fields(variant.syntax(), Some(Visibility::Public));
                    self.declare(variant.syntax(), Some(id), ItemKind::Variant(fields));
                }
            }
            ast::Item::TypeAlias(alias) => {
                let ty = alias.ty().map(|ty| self.ty(&ty));
                self.declare(node, parent, ItemKind::Alias(ty));
            }
            ast::Item::Const(_) | ast::Item::Static(_) => {
                let ty = self.child_type(node);
                let body = child::<ast::Expr>(node).map(|value| Box::new(self.body(None, &value)));
                self.declare(node, parent, ItemKind::Const { ty, body, is_static: node.kind() == SyntaxKind::STATIC });
            }
            ast::Item::Trait(definition) => self.trait_item(definition),
            ast::Item::Impl(block) => {
                let self_ty = self.optional_type(block.self_ty(), node);
                let of = block.trait_().and_then(|ty| match self.ty(&ty).kind {
                    TypeKind::Path(path) => Some(path),
                    _ => None,
                });
                let id = self.declare(node, None, ItemKind::Impl { self_ty, of, members: Vec::new() });
                block.assoc_item_list().inspect(|list| self.items(list.syntax(), Some(id)));
            }
            ast::Item::ExternBlock(block) => {
                let first = self.out.unit.items.len();
                block.extern_item_list().inspect(|list| self.items(list.syntax(), None));
                self.out.unit.items[first..].iter_mut().for_each(|item| item.attributes.is_foreign_facing = true);
            }
            ast::Item::MacroDef(_) | ast::Item::AsmExpr(_) => {}
        }
    }

    /// Adds an item to its parent or to the current scope.
    pub(super) fn declare(&mut self, node: &SyntaxNode, parent: Option<ItemId>, kind: ItemKind) -> ItemId {
        let name = child::<ast::Name>(node);
        let span = self.span(node);
        let item = Item {
            name: name.as_ref().map(|name| unraw(name.text())).unwrap_or_default(),
            span,
            name_span: name.map_or(span, |name| self.span(name.syntax())),
            scope: self.scope,
            parent,
            visibility: visibility(node),
            attributes: item_attributes(node),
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

    fn fields(&mut self, owner: &SyntaxNode, inherited: Option<Visibility>) -> Vec<Field> {
        let Some(list) = child::<ast::FieldList>(owner) else { return Vec::new() };
        let mut fields = Vec::new();
        for node in list.syntax().children() {
            self.gate(&node);
            let name = child::<ast::Name>(&node);
            let ty = self.child_type(&node);
            fields.push(Field {
                span: name.as_ref().map_or(ty.at.span, |name| self.span(name.syntax()).to(ty.at.span)),
                name: name.map_or_else(|| format_smolstr!("{}", fields.len()), |name| unraw(name.text())),
                visibility: inherited.unwrap_or_else(|| visibility(&node)),
                ty,
                has_unknown_attribute: item_attributes(&node).unknown.is_some(),
            });
        }
        fields.trim();
        fields
    }

    fn generics(&mut self, owner: &SyntaxNode) -> Generics {
        let mut generics = Generics::default();
        for param in child::<ast::GenericParamList>(owner).iter().flat_map(ast::GenericParamList::generic_params) {
            let name: Name = child::<ast::Name>(param.syntax()).map(|name| unraw(name.text())).unwrap_or_default();
            match param {
                ast::GenericParam::LifetimeParam(_) => generics.has_lifetimes = true,
                ast::GenericParam::ConstParam(_) => generics.params.push(GenericParam { name, default: None }),
                ast::GenericParam::TypeParam(param) => {
                    let subject = self.named_type(&name, self.locate(param.syntax()));
                    self.add_bounds(&mut generics, &subject, param.type_bound_list());
                    generics.params.push(GenericParam { name, default: param.default_type().map(|ty| self.ty(&ty)) });
                }
            }
        }
        for predicate in child::<ast::WhereClause>(owner).iter().flat_map(ast::WhereClause::predicates) {
            if let Some(subject) = predicate.ty().map(|ty| self.ty(&ty)) {
                self.add_bounds(&mut generics, &subject, predicate.type_bound_list());
            }
        }
        generics.params.trim();
        generics.predicates.trim();
        generics
    }

    fn add_bounds(&mut self, generics: &mut Generics, subject: &TypeRef, list: Option<ast::TypeBoundList>) {
        let bounds = self.bounds(list);
        generics.predicates.extend(bounds.into_iter().map(|bound| Predicate { subject: subject.clone(), bound }));
    }

    fn trait_item(&mut self, definition: &ast::Trait) {
        let id = self.declare(definition.syntax(), None, ItemKind::Trait { members: Vec::new() });
        let mut generics = mem::take(&mut self.item_mut(id).generics);
        generics.params.insert(0, GenericParam { name: "Self".into(), default: None });
        let at = self.locate(definition.syntax());
        self.add_bounds(&mut generics, &self.named_type("Self", at), definition.type_bound_list());
        for member in definition.assoc_item_list().iter().flat_map(ast::AssocItemList::assoc_items) {
            if let ast::AssocItem::TypeAlias(alias) = &member {
                let name: Name = alias.name().map(|name| unraw(name.text())).unwrap_or_default();
                self.add_bounds(&mut generics, &self.named_type(&format!("Self::{name}"), at), alias.type_bound_list());
                generics.params.push(GenericParam { name: format_smolstr!("Self::{name}"), default: None });
            } else {
                self.item(&member.into(), Some(id));
            }
        }
        self.item_mut(id).generics = generics;
    }

    fn function(&mut self, function: &ast::Fn, parent: Option<ItemId>) {
        let list = function.param_list();
        let receiver = list.as_ref().and_then(ast::ParamList::self_param);
        let mut params: Vec<TypeRef> = receiver.iter().map(|receiver| self.receiver_type(receiver)).collect();
        let mut anonymous = Generics::default();
        for param in list.iter().flat_map(ast::ParamList::params) {
            let mut ty = self.child_type(param.syntax());
            self.name_impl_traits(&mut ty, &mut anonymous);
            params.push(ty);
        }
        params.trim();
        let lowered = Function {
            params,
            has_self: receiver.is_some(),
            result: function.ret_type().map(|result| self.child_type(result.syntax())),
            is_async: function.async_token().is_some(),
            is_unsafe: function.unsafe_token().is_some(),
            is_const: function.const_token().is_some(),
            body: function.body().map(|body| self.body(list.as_ref(), &body.into())),
        };
        let id = self.declare(function.syntax(), parent, ItemKind::Fn(Box::new(lowered)));
        let item = self.item_mut(id);
        item.attributes.is_foreign_facing |= function.abi().is_some();
        item.generics.params.extend(anonymous.params);
        item.generics.predicates.extend(anonymous.predicates);
    }

    fn receiver_type(&mut self, receiver: &ast::SelfParam) -> TypeRef {
        if let Some(ty) = receiver.ty() {
            return self.ty(&ty);
        }
        let at = self.locate(receiver.syntax());
        let own = self.named_type("Self", at);
        match receiver.kind() {
            ast::SelfParamKind::Owned => own,
            kind => TypeRef { kind: TypeKind::Ref { to: own.into(), mutable: kind == ast::SelfParamKind::MutRef }, at },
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
                let name = format_smolstr!("impl {}", generics.params.len());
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

    fn body(&mut self, params: Option<&ast::ParamList>, value: &ast::Expr) -> Body {
        let outer = mem::take(&mut self.open);
        if let Some(name) = params.and_then(ast::ParamList::self_param).and_then(|receiver| receiver.name()) {
            let pat = self.self_pat(&name);
            self.open.body.params.push(pat);
        }
        for param in params.iter().flat_map(|list| list.params()) {
            let pat = self.binding_pat(param.pat(), param.syntax());
            self.open.body.params.push(pat);
        }
        self.expr(value);
        let mut body = mem::replace(&mut self.open, outer).body;
        body.nodes.trim();
        body.pats.trim();
        body.locals.trim();
        body
    }
}
