//! Paths and types as they are written.

use thin_vec::ThinVec;

use super::{CrateId, Location, Name, ScopeId};
use crate::Span;

#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub root: Root,
    pub segments: Box<[Segment]>,
    /// The innermost module or block with items around it.
    pub scope: ScopeId,
}

impl Path {
    pub fn anchor(&self) -> Option<&Anchor> {
        if let Root::Anchor(anchor) = &self.root { Some(anchor) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Root {
    Relative,
    /// `::a::b`
    Global,
    /// `$crate::a`
    Crate(CrateId),
    /// `<T>::a` or `<T as Trait>::a`
    Anchor(Box<Anchor>),
    /// A name that std's prelude or a std macro supplies, whatever the scope holds.
    Std,
}

/// `<ty as of>`
#[derive(Clone, Debug)]
pub(crate) struct Anchor {
    pub ty: TypeRef,
    pub of: Option<Path>,
}

#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub name: Name,
    /// The path from its start to the end of this name.
    pub prefix: Location,
    /// Type and const arguments. `Fn(A, B)` has the one argument `(A, B)`.
    pub args: ThinVec<TypeRef>,
    /// `Item = T`, and the `Output` of `Fn() -> T`.
    pub bindings: ThinVec<(Name, TypeRef)>,
}

impl Segment {
    pub fn new(name: Name, prefix: Location) -> Segment {
        Segment { name, prefix, args: ThinVec::new(), bindings: ThinVec::new() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TypeRef {
    pub kind: TypeKind,
    pub at: Location,
}

impl TypeRef {
    /// The span of the `T` in `Name<T>`.
    pub fn first_argument(&self) -> Option<Span> {
        let TypeKind::Path(path) = &self.kind else { return None };
        Some(path.segments.last()?.args.first()?.at.span)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum TypeKind {
    Path(Path),
    Ref {
        to: Box<TypeRef>,
        mutable: bool,
    },
    Ptr(Box<TypeRef>),
    Tuple(Vec<TypeRef>),
    Array(Box<TypeRef>, Length),
    Slice(Box<TypeRef>),
    /// A tuple of parameters, and the result.
    Fn(Box<[TypeRef; 2]>),
    Dyn(Vec<Path>),
    Impl(Vec<Path>),
    Never,
    Infer,
    /// A macro, a const argument, or syntax that is not modelled.
    Opaque,
}

#[derive(Clone, Debug)]
pub(crate) enum Length {
    Literal(u64),
    Named(Box<Path>),
    Computed,
}

/// One leaf of a `use` tree, or an `extern crate`.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub path: Path,
    /// The name that it binds, which is `_` for an anonymous trait import and `None` for a glob.
    pub name: Option<Name>,
    pub visibility: super::Visibility,
    pub is_extern_crate: bool,
    pub leaf: Span,
}
