//! Lowers paths and types.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, TextRange, ast};

use super::literals::literal;
use super::{Lowerer, name_in, unraw};
use crate::parse::macro_rules::CRATE_PREFIX;
use crate::parse::syntax::Syntax;
use crate::tree::{Anchor, CrateId, Length, Literal, Location, Path, Reference, Root, Segment, TypeKind, TypeRef};
use crate::trim::{Trim, exact};

/// The commonest names, which no fix imports or stops importing.
fn is_everywhere(name: &str) -> bool {
    matches!(
        name,
        "Self" | "Some" | "None" | "Ok" | "Err" | "Option" | "Result" | "usize" | "u8" | "u32" | "bool" | "str"
    )
}

impl Lowerer<'_> {
    pub(super) fn path(&mut self, path: Syntax) -> Path {
        let path = self.path_unreferenced(path);
        if let (Root::Relative, Some(first)) = (&path.root, path.segments.first())
            && !is_everywhere(&first.name)
        {
            self.out.unit.references.push(Reference {
                name: first.name.clone(),
                scope: self.scope.index,
                span: first.prefix.span,
            });
        }
        path
    }

    pub(super) fn path_unreferenced(&mut self, path: Syntax) -> Path {
        let (root, segments) = self.qualifier(path, 0);
        Path { root, segments: segments.into(), scope: self.scope }
    }

    /// Lowers a path that so many more segments will follow.
    fn qualifier(&mut self, path: Syntax, rest: usize) -> (Root, Vec<Segment>) {
        let (mut root, mut segments) = match path.child(PATH) {
            Some(qualifier) => self.qualifier(qualifier, rest + 1),
            None => (Root::Relative, Vec::with_capacity(rest + 1)),
        };
        let Some(segment) = path.child(PATH_SEGMENT) else { return (root, segments) };
        let Some(name) = segment.child(NAME_REF) else {
            if let Some(anchor) = segment.child(TYPE_ANCHOR) {
                let ty = self.child_type(anchor);
                let of = anchor.all::<ast::Type>().nth(1).and_then(|of| of.child(PATH));
                root = Root::Anchor(Box::new(Anchor { ty, of: of.map(|of| self.path(of)) }));
            }
            return (root, segments);
        };
        if let Some(krate) = name.text().strip_prefix(CRATE_PREFIX).and_then(|number| number.parse().ok()) {
            return (Root::Crate(CrateId(krate)), segments);
        }
        let range = name.range();
        if segments.is_empty() && segment.range().start() < range.start() {
            root = Root::Global;
        }
        let prefix = self.map.locate(TextRange::new(path.range().start(), range.end()));
        let mut own = Segment::new(unraw(name.text()), prefix);
        if segment.range().end() > range.end() {
            self.segment_arguments(segment, &mut own);
            own.args.trim();
            own.bindings.trim();
        }
        segments.push(own);
        (root, segments)
    }

    fn segment_arguments(&mut self, segment: Syntax, own: &mut Segment) {
        if let Some(list) = segment.child(PARENTHESIZED_ARG_LIST) {
            let at = self.locate(list);
            let params = exact(list.all::<ast::TypeArg>().map(|arg| self.child_type(arg)));
            own.args.push(TypeRef { kind: TypeKind::Tuple(params), at });
            own.bindings.push(("Output".into(), self.result_type(segment.child(RET_TYPE), at)));
        }
        for arg in segment.listed::<ast::GenericArg>(GENERIC_ARG_LIST) {
            match arg.kind() {
                LIFETIME_ARG => {}
                ASSOC_TYPE_ARG => own.bindings.push((name_in(arg, NAME_REF), self.child_type(arg))),
                _ => own.args.push(self.child_type(arg)),
            }
        }
    }

    fn result_type(&mut self, result: Option<Syntax>, at: Location) -> TypeRef {
        result.map_or(TypeRef { kind: TypeKind::Tuple(Vec::new()), at }, |result| self.child_type(result))
    }

    pub(super) fn simple_path(&self, root: Root, name: &str, prefix: Location) -> Path {
        Path { root, segments: [Segment::new(name.into(), prefix)].into(), scope: self.scope }
    }

    pub(super) fn named_type(&self, name: &str, at: Location) -> TypeRef {
        TypeRef { kind: TypeKind::Path(self.simple_path(Root::Relative, name, at)), at }
    }

    /// The type among the children of `node`.
    pub(super) fn child_type(&mut self, node: Syntax) -> TypeRef {
        self.optional_type(node.first::<ast::Type>(), node)
    }

    /// The same, where the type may be left out.
    pub(super) fn written_type(&mut self, node: Syntax) -> Option<TypeRef> {
        node.first::<ast::Type>().map(|ty| self.ty(ty))
    }

    pub(super) fn optional_type(&mut self, ty: Option<Syntax>, around: Syntax) -> TypeRef {
        match ty {
            Some(ty) => self.ty(ty),
            None => TypeRef { kind: TypeKind::Opaque, at: self.locate(around) },
        }
    }

    /// The traits that `owner` lists. `'static` counts as a trait, because it lets a value be seen through `Any`.
    pub(super) fn bounds(&mut self, owner: Syntax) -> Vec<Path> {
        let bounds = owner.listed::<ast::TypeBound>(TYPE_BOUND_LIST).filter(|bound| !bound.has(T![?]));
        let paths = bounds.filter_map(|bound| match bound.child(LIFETIME) {
            Some(lifetime) => {
                (lifetime.text() == "'static").then(|| self.simple_path(Root::Std, "Static", self.locate(lifetime)))
            }
            None => Some(self.path(bound.child(FOR_TYPE).unwrap_or(bound).child(PATH_TYPE)?.child(PATH)?)),
        });
        exact(paths)
    }

    pub(super) fn ty(&mut self, node: Syntax) -> TypeRef {
        let at = self.locate(node);
        let kind = match node.kind() {
            PATH_TYPE => node.child(PATH).map_or(TypeKind::Opaque, |path| TypeKind::Path(self.path(path))),
            REF_TYPE => TypeKind::Ref { to: self.child_type(node).into(), mutable: node.has(T![mut]) },
            PTR_TYPE => TypeKind::Ptr(self.child_type(node).into()),
            TUPLE_TYPE => TypeKind::Tuple(exact(node.all::<ast::Type>().map(|part| self.ty(part)))),
            SLICE_TYPE => TypeKind::Slice(self.child_type(node).into()),
            ARRAY_TYPE => {
                let length =
                    node.child(CONST_ARG).and_then(Syntax::expr).map_or(Length::Computed, |it| self.length(it));
                TypeKind::Array(self.child_type(node).into(), length)
            }
            FN_PTR_TYPE => {
                let params = node.listed::<ast::Param>(PARAM_LIST);
                let params = TypeKind::Tuple(params.map(|param| self.child_type(param)).collect());
                TypeKind::Fn(Box::new([TypeRef { kind: params, at }, self.result_type(node.child(RET_TYPE), at)]))
            }
            DYN_TRAIT_TYPE => TypeKind::Dyn(self.bounds(node)),
            IMPL_TRAIT_TYPE => TypeKind::Impl(self.bounds(node)),
            PAREN_TYPE | FOR_TYPE => self.child_type(node).kind,
            NEVER_TYPE => TypeKind::Never,
            INFER_TYPE => TypeKind::Infer,
            MACRO_TYPE => {
                node.child(MACRO_CALL).inspect(|&call| self.opaque_item(call));
                TypeKind::Opaque
            }
            _ => TypeKind::Opaque,
        };
        TypeRef { kind, at }
    }

    fn length(&mut self, length: Syntax) -> Length {
        match (literal(length), length.kind()) {
            (Some(Literal::Int(Some(value))), _) => Length::Literal(value),
            (Some(_), _) => Length::Computed,
            (_, PATH_EXPR) => length.child(PATH).map_or(Length::Computed, |it| Length::Named(self.path(it).into())),
            _ => {
                // `[u8; size_of::<T>()]` observes a size.
                let words = super::words_in(length.text()).collect();
                self.out.unit.opaque.push((self.span(length), words));
                Length::Computed
            }
        }
    }
}
