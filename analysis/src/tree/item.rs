//! Files, scopes and items.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{Body, CrateId, ItemId, Name, Path, ScopeId, TypeRef, Use};
use crate::{FileId, Span};

/// One file as one crate sees it.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub krate: CrateId,
    pub file: FileId,
    /// The file's own scope comes first.
    pub scopes: Vec<Scope>,
    pub items: Vec<Item>,
    pub gates: Vec<Gate>,
    /// Text whose spelling shows, as in `stringify!`, or that unseen code expands.
    pub frozen: Vec<Span>,
    /// The definitions that users may expand, unless the world is closed.
    pub exported_macros: Vec<Span>,
    /// The identifiers in each item-level macro call that could not be expanded.
    pub opaque: Vec<(Span, Vec<Name>)>,
    /// The start of each path that may go through an import that a fix cares about, with the scope it is written in.
    pub references: Vec<Reference>,
    pub derive_calls: Vec<crate::DeriveCall>,
    /// Whether the file says `#![no_std]`, under a condition or not.
    pub no_std: bool,
}

/// The first name of a path.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub name: Name,
    /// The index of a scope in the same unit.
    pub scope: u32,
    pub span: Span,
}

/// Code under `#[cfg(..)]`.
#[derive(Clone, Debug)]
pub(crate) struct Gate {
    pub span: Span,
    pub predicate: Name,
}

/// A module, or a block that holds items.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    /// The `mod` item. A crate root and a block have none.
    pub declaration: Option<ItemId>,
    pub is_module: bool,
    pub span: Span,
    /// A name has several items where `cfg` branches or namespaces differ.
    pub names: FxHashMap<Name, SmallVec<[ItemId; 2]>>,
    pub uses: Vec<Use>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Private,
    /// `pub(crate)`, `pub(super)` or `pub(in ..)`
    Restricted,
    Public,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// Empty for an `impl`.
    pub name: Name,
    pub span: Span,
    pub name_span: Span,
    pub scope: ScopeId,
    /// The `impl`, trait or enum that it is a member of.
    pub parent: Option<ItemId>,
    pub visibility: Visibility,
    pub attributes: Attributes,
    pub generics: Generics,
    pub kind: ItemKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ItemKind {
    /// The scope is missing when a conditional module has no file.
    Module(Option<ScopeId>),
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum(Vec<ItemId>),
    Variant(Vec<Field>),
    Alias(Option<Box<TypeRef>>),
    Trait {
        members: Vec<ItemId>,
    },
    Impl {
        self_ty: Box<TypeRef>,
        of: Option<Box<Path>>,
        members: Vec<ItemId>,
    },
    Fn(Box<Function>),
    /// A `const` or a `static`.
    Const {
        ty: Box<TypeRef>,
        body: Option<Box<Body>>,
        is_static: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// The position, for a tuple field.
    pub name: Name,
    pub span: Span,
    pub visibility: Visibility,
    pub ty: TypeRef,
    pub has_unknown_attribute: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// With `self` first, if it takes one.
    pub params: Box<[TypeRef]>,
    pub has_self: bool,
    pub result: Option<TypeRef>,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub is_const: bool,
    pub body: Option<Body>,
}

pub(crate) const STD_DERIVES: &[&str] =
    &["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes {
    pub derives: ThinVec<Name>,
    /// Whether `repr`, an ABI or an exported symbol fixes its representation.
    pub is_foreign_facing: bool,
    /// An attribute that may be a procedural macro.
    pub unknown: Option<Name>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Generics {
    /// Type and const parameters. A trait's are `Self`, its own, and then its associated types.
    pub params: ThinVec<GenericParam>,
    pub predicates: ThinVec<Predicate>,
    pub has_lifetimes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct GenericParam {
    pub name: Name,
    pub default: Option<Box<TypeRef>>,
}

/// `subject: bound`
#[derive(Clone, Debug)]
pub(crate) struct Predicate {
    pub subject: TypeRef,
    pub bound: Path,
}

impl Item {
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            ItemKind::Struct(fields) | ItemKind::Union(fields) | ItemKind::Variant(fields) => fields,
            _ => &[],
        }
    }

    /// The variants of an enum, or the items of a trait or `impl`.
    pub fn members(&self) -> &[ItemId] {
        match &self.kind {
            ItemKind::Enum(members) | ItemKind::Trait { members } | ItemKind::Impl { members, .. } => members,
            _ => &[],
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            ItemKind::Fn(function) => Some(function),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        match &self.kind {
            ItemKind::Fn(function) => function.body.as_ref(),
            ItemKind::Const { body, .. } => body.as_deref(),
            _ => None,
        }
    }

    pub fn is_adt(&self) -> bool {
        matches!(self.kind, ItemKind::Struct(_) | ItemKind::Union(_) | ItemKind::Enum(_))
    }

    pub fn is_trait(&self) -> bool {
        matches!(self.kind, ItemKind::Trait { .. })
    }
}
