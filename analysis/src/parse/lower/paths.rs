//! Lowers paths and types.

use ra_ap_syntax::ast::{self, HasGenericArgs};
use ra_ap_syntax::{AstNode, AstToken, SyntaxNode, TextRange};

use super::{Lowerer, unraw};
use crate::parse::macro_rules::CRATE_PREFIX;
use crate::tree::{CrateId, Length, Location, Path, Reference, Root, Segment, TypeKind, TypeRef};
use crate::trim::Trim;

impl Lowerer<'_> {
    pub(super) fn path(&mut self, path: &ast::Path) -> Path {
        let path = self.path_unreferenced(path);
        if let (Root::Relative, Some(first)) = (&path.root, path.segments.first()) {
            self.out.unit.references.push(Reference {
                name: first.name.clone(),
                scope: self.scope,
                span: first.prefix.span,
            });
        }
        path
    }

    pub(super) fn path_unreferenced(&mut self, path: &ast::Path) -> Path {
        let mut lowered = match path.qualifier() {
            Some(qualifier) => self.path_unreferenced(&qualifier),
            None => Path { root: Root::Relative, segments: Vec::with_capacity(1), scope: self.scope },
        };
        let Some(segment) = path.segment() else { return lowered };
        let Some(name) = segment.name_ref() else {
            if let Some(ast::PathSegmentKind::Type { type_ref, trait_ref }) = segment.kind() {
                let ty = self.optional_type(type_ref, segment.syntax());
                let of = trait_ref.and_then(|of| of.path()).map(|of| Box::new(self.path(&of)));
                lowered.root = Root::Anchor(Box::new(ty), of);
            }
            return lowered;
        };
        if let Some(krate) = name.text().strip_prefix(CRATE_PREFIX).and_then(|number| number.parse().ok()) {
            lowered.root = Root::Crate(CrateId(krate));
            return lowered;
        }
        let range = name.syntax().text_range();
        if lowered.segments.is_empty() && segment.syntax().text_range().start() < range.start() {
            lowered.root = Root::Global;
        }
        let prefix = self.map.locate(TextRange::new(path.syntax().text_range().start(), range.end()));
        let mut own = Segment { name: unraw(name.text()), prefix, args: Vec::new(), bindings: Vec::new() };
        if segment.syntax().text_range().end() > range.end() {
            self.segment_arguments(&segment, &mut own);
        }
        own.args.trim();
        own.bindings.trim();
        lowered.segments.reserve_exact(1);
        lowered.segments.push(own);
        lowered
    }

    fn segment_arguments(&mut self, segment: &ast::PathSegment, own: &mut Segment) {
        if let Some(list) = segment.parenthesized_arg_list() {
            let at = self.locate(list.syntax());
            let params = list.type_args().map(|arg| self.child_type(arg.syntax())).collect();
            own.args.push(TypeRef { kind: TypeKind::Tuple(params), at });
            own.bindings.push(("Output".into(), self.result_type(segment.ret_type(), at)));
        }
        for arg in segment.generic_arg_list().iter().flat_map(ast::GenericArgList::generic_args) {
            match &arg {
                ast::GenericArg::LifetimeArg(_) => {}
                ast::GenericArg::AssocTypeArg(binding) => {
                    let name = binding.name_ref().map(|name| unraw(name.text())).unwrap_or_default();
                    own.bindings.push((name, self.child_type(arg.syntax())));
                }
                ast::GenericArg::TypeArg(_) | ast::GenericArg::ConstArg(_) => {
                    own.args.push(self.child_type(arg.syntax()))
                }
            }
        }
    }

    fn result_type(&mut self, result: Option<ast::RetType>, at: Location) -> TypeRef {
        result.map_or(TypeRef { kind: TypeKind::Tuple(Vec::new()), at }, |result| self.child_type(result.syntax()))
    }

    pub(super) fn simple_path(&self, root: Root, name: &str, prefix: Location, args: Vec<TypeRef>) -> Path {
        Path {
            root,
            segments: vec![Segment { name: name.into(), prefix, args, bindings: Vec::new() }],
            scope: self.scope,
        }
    }

    pub(super) fn named_type(&self, name: &str, at: Location) -> TypeRef {
        TypeRef { kind: TypeKind::Path(self.simple_path(Root::Relative, name, at, Vec::new())), at }
    }

    /// The type among the children of `node`.
    pub(super) fn child_type(&mut self, node: &SyntaxNode) -> TypeRef {
        self.optional_type(node.children().find_map(ast::Type::cast), node)
    }

    pub(super) fn optional_type(&mut self, ty: Option<ast::Type>, around: &SyntaxNode) -> TypeRef {
        match ty {
            Some(ty) => self.ty(&ty),
            None => TypeRef { kind: TypeKind::Opaque, at: self.locate(around) },
        }
    }

    /// The traits of a bound list. `'static` counts as a trait, because it lets a value be seen through `Any`.
    pub(super) fn bounds(&mut self, list: Option<ast::TypeBoundList>) -> Vec<Path> {
        let bounds =
            list.iter().flat_map(ast::TypeBoundList::bounds).filter(|bound| bound.question_mark_token().is_none());
        let paths = bounds.filter_map(|bound| match bound.kind()? {
            ast::TypeBoundKind::PathType(_, ty) => Some(self.path(&ty.path()?)),
            ast::TypeBoundKind::Lifetime(lifetime) if lifetime.text() == "'static" => {
                Some(self.simple_path(Root::Std, "Static", self.locate(lifetime.syntax()), Vec::new()))
            }
            _ => None,
        });
        paths.collect()
    }

    pub(super) fn ty(&mut self, ty: &ast::Type) -> TypeRef {
        let node = ty.syntax();
        let at = self.locate(node);
        let kind = match ty {
            ast::Type::PathType(ty) => ty.path().map_or(TypeKind::Opaque, |path| TypeKind::Path(self.path(&path))),
            ast::Type::RefType(ty) => {
                TypeKind::Ref { to: self.child_type(node).into(), mutable: ty.mut_token().is_some() }
            }
            ast::Type::PtrType(_) => TypeKind::Ptr(self.child_type(node).into()),
            ast::Type::TupleType(ty) => TypeKind::Tuple(ty.fields().map(|part| self.ty(&part)).collect()),
            ast::Type::SliceType(_) => TypeKind::Slice(self.child_type(node).into()),
            ast::Type::ArrayType(ty) => {
                let length = self.length(ty.const_arg().and_then(|arg| arg.expr()));
                TypeKind::Array(self.child_type(node).into(), length)
            }
            ast::Type::FnPtrType(ty) => {
                let params = ty.param_list().into_iter().flat_map(|list| list.params());
                let params = TypeKind::Tuple(params.map(|param| self.child_type(param.syntax())).collect());
                TypeKind::Fn(Box::new([TypeRef { kind: params, at }, self.result_type(ty.ret_type(), at)]))
            }
            ast::Type::DynTraitType(ty) => TypeKind::Dyn(self.bounds(ty.type_bound_list())),
            ast::Type::ImplTraitType(ty) => TypeKind::Impl(self.bounds(ty.type_bound_list())),
            ast::Type::ParenType(_) | ast::Type::ForType(_) => self.child_type(node).kind,
            ast::Type::NeverType(_) => TypeKind::Never,
            ast::Type::InferType(_) => TypeKind::Infer,
            ast::Type::MacroType(ty) => {
                ty.macro_call().inspect(|call| self.opaque_item(call));
                TypeKind::Opaque
            }
            ast::Type::PatternType(_) => TypeKind::Opaque,
        };
        TypeRef { kind, at }
    }

    fn length(&mut self, length: Option<ast::Expr>) -> Length {
        match length {
            Some(ast::Expr::Literal(literal)) => {
                let value = ast::IntNumber::cast(literal.token()).and_then(|number| number.value().ok());
                value.and_then(|value| value.try_into().ok()).map_or(Length::Computed, Length::Literal)
            }
            Some(ast::Expr::PathExpr(named)) => {
                named.path().map_or(Length::Computed, |it| Length::Named(self.path(&it).into()))
            }
            Some(other) => {
                // `[u8; size_of::<T>()]` observes a size.
                let words = super::words_in(&other.to_string()).collect();
                self.out.unit.opaque.push((self.span(other.syntax()), words));
                Length::Computed
            }
            None => Length::Computed,
        }
    }
}
