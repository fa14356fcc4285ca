//! Types as far as they can be known without the compiler.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use triomphe::ThinArc;

use crate::Span;
use crate::tree::ItemId;

/// One occurrence of `Box`, `Rc`, `Arc`, `Vec`, `String` or a hash table. Slots that must keep one type form a family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(u64);

impl Slot {
    const INFERRED: u64 = 1 << 63;
    const STD_FILE: u64 = u32::MAX as u64 >> 1;

    /// The slot of a type name in the source. It is the same in every crate and macro expansion that sees the name.
    pub fn written(name: Span) -> Slot {
        Slot((u64::from(name.file.0) & Slot::STD_FILE) << 32 | u64::from(name.end))
    }

    /// The `number`th slot that inference made up in the `item`th item of the workspace.
    pub fn inferred(item: u32, number: u32) -> Slot {
        Slot(Slot::INFERRED | u64::from(item) << 32 | u64::from(number))
    }

    pub fn is_some(self) -> bool {
        self != Slot::default()
    }

    /// Whether it is written in the model of std, and so stands for a new slot at each use.
    pub fn is_std(self) -> bool {
        self.0 >> 32 == Slot::STD_FILE
    }
}

/// A generic parameter of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Param {
    pub owner: ItemId,
    pub index: u16,
}

/// The names of the integer types, and their sizes on the largest target. The first stands for any of them.
const INTEGERS: [(&str, u64); 13] = [
    ("_", 8),
    ("u8", 1),
    ("i8", 1),
    ("u16", 2),
    ("i16", 2),
    ("u32", 4),
    ("i32", 4),
    ("u64", 8),
    ("i64", 8),
    ("usize", 8),
    ("isize", 8),
    ("u128", 16),
    ("i128", 16),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prim {
    /// An index into the table of integer types.
    Int(u8),
    Float,
    Bool,
    Char,
    Str,
}

impl Prim {
    pub const ANY_INTEGER: Prim = Prim::Int(0);
    pub const U8: Prim = Prim::Int(1);

    pub fn named(name: &str) -> Option<Prim> {
        Some(match name {
            "f32" | "f64" => Prim::Float,
            "bool" => Prim::Bool,
            "char" => Prim::Char,
            "str" => Prim::Str,
            _ => Prim::Int(INTEGERS.iter().position(|(known, _)| *known == name)? as u8),
        })
    }

    /// Its name, which is `_` where inference does not track it, and an upper bound on its size.
    pub fn describe(self) -> (&'static str, Option<u64>) {
        match self {
            Prim::Int(index) => (INTEGERS[usize::from(index)].0, Some(INTEGERS[usize::from(index)].1)),
            Prim::Float => ("_", Some(8)),
            Prim::Bool => ("bool", Some(1)),
            Prim::Char => ("char", Some(4)),
            Prim::Str => ("str", None),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Eq)]
pub(crate) enum Head {
    #[default]
    Unknown,
    /// `_`, or an argument that was left out.
    Omitted,
    Var(u32),
    Param(Param),
    Never,
    Prim(Prim),
    Ref,
    RefMut,
    Ptr,
    Tuple,
    Array(Option<u32>),
    Slice,
    /// A function or a pointer to one. The arguments are a tuple of its parameters, and its result.
    Fn,
    /// With the arguments of `Fn`.
    Closure,
    Adt(ItemId),
    /// With the main trait, if it is known, and that trait's arguments after `Self`.
    Dyn(Option<ItemId>),
    /// `impl Trait` in a result, with the arguments of `Dyn`.
    Opaque(Option<ItemId>),
}

/// Heads are compared all the time, most often with a constant, and the derived code is too large to be inlined.
impl PartialEq for Head {
    #[inline(always)]
    fn eq(&self, other: &Head) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.details() == other.details()
    }
}

impl Hash for Head {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::mem::discriminant(self), self.details()).hash(state);
    }
}

impl Head {
    /// What tells it from other heads of its variant.
    #[inline(always)]
    fn details(self) -> (u64, u32) {
        let number = |item: ItemId| u64::from(item.unit.0) << 32 | u64::from(item.index);
        match self {
            Head::Adt(item) => (number(item), 0),
            Head::Param(param) => (number(param.owner), param.index.into()),
            Head::Dyn(Some(of)) | Head::Opaque(Some(of)) => (number(of), 1),
            Head::Var(number) | Head::Array(Some(number)) => (number.into(), 1),
            Head::Prim(Prim::Int(index)) => (index.into(), 0),
            Head::Prim(Prim::Float) => (0, 1),
            Head::Prim(Prim::Bool) => (0, 2),
            Head::Prim(Prim::Char) => (0, 3),
            Head::Prim(Prim::Str) => (0, 4),
            Head::Dyn(None) | Head::Opaque(None) | Head::Array(None) => (0, 0),
            Head::Unknown | Head::Omitted | Head::Never | Head::Ref | Head::RefMut | Head::Ptr => (0, 0),
            Head::Tuple | Head::Slice | Head::Fn | Head::Closure => (0, 0),
        }
    }

    /// The head without the details that inference does not track exactly.
    pub fn kind(self) -> Head {
        match self {
            Head::Prim(Prim::Int(_)) => Head::Prim(Prim::ANY_INTEGER),
            Head::Array(_) => Head::Array(None),
            Head::Closure => Head::Fn,
            other => other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub head: Head,
    pub slot: Slot,
    args: Option<Args>,
}

/// A list that is not empty, with what would otherwise take a walk through it.
#[derive(Clone, Debug, Eq)]
struct Args(ThinArc<Digest, Ty>);

#[derive(Debug, PartialEq, Eq)]
struct Digest {
    hash: u32,
    has_params: bool,
    has_variables: bool,
}

type ArgList = SmallVec<[Ty; 4]>;

impl Args {
    fn new(list: ArgList) -> Option<Args> {
        (!list.is_empty()).then(|| {
            let digest = Digest {
                hash: FxBuildHasher.hash_one(&list) as u32,
                has_params: list.iter().any(Ty::has_params),
                has_variables: list.iter().any(Ty::has_variables),
            };
            Args(ThinArc::from_header_and_iter(digest, list.into_iter()))
        })
    }

    fn digest(&self) -> &Digest {
        &self.0.header.header
    }
}

impl PartialEq for Args {
    fn eq(&self, other: &Args) -> bool {
        self.0.ptr() == other.0.ptr() || (self.digest().hash == other.digest().hash && self.0.slice == other.0.slice)
    }
}

impl Hash for Args {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash.hash(state);
    }
}

static UNKNOWN: Ty = Ty::UNKNOWN;

impl From<Head> for Ty {
    fn from(head: Head) -> Ty {
        Ty { head, slot: Slot(0), args: None }
    }
}

impl From<Prim> for Ty {
    fn from(prim: Prim) -> Ty {
        Head::Prim(prim).into()
    }
}

impl Ty {
    pub const UNKNOWN: Ty = Ty { head: Head::Unknown, slot: Slot(0), args: None };
    pub const UNIT: Ty = Ty { head: Head::Tuple, slot: Slot(0), args: None };

    pub fn new(head: Head, args: impl IntoIterator<Item = Ty>) -> Ty {
        Ty { head, slot: Slot(0), args: Args::new(args.into_iter().collect()) }
    }

    /// An unknown type that another crate declares and that has no arguments, so that it leads to none of ours.
    pub fn foreign() -> Ty {
        Ty::new(Head::Unknown, [Ty::UNKNOWN])
    }

    pub fn is_foreign(&self) -> bool {
        self.head == Head::Unknown && !self.args().is_empty()
    }

    pub fn reference(to: Ty, mutable: bool) -> Ty {
        Ty::new(if mutable { Head::RefMut } else { Head::Ref }, [to])
    }

    pub fn with_slot(self, slot: Slot) -> Ty {
        Ty { slot, ..self }
    }

    pub fn args(&self) -> &[Ty] {
        self.args.as_ref().map_or(&[], |args| &args.0.slice)
    }

    fn has_params(&self) -> bool {
        matches!(self.head, Head::Param(_)) || self.args.as_ref().is_some_and(|args| args.digest().has_params)
    }

    /// Whether a variable of inference stands anywhere in it.
    pub fn has_variables(&self) -> bool {
        matches!(self.head, Head::Var(_)) || self.args.as_ref().is_some_and(|args| args.digest().has_variables)
    }

    pub fn arg(&self, index: usize) -> &Ty {
        self.args().get(index).unwrap_or(&UNKNOWN)
    }

    pub fn adt(&self) -> Option<ItemId> {
        if let Head::Adt(item) = self.head { Some(item) } else { None }
    }

    /// Whether it is a slot that holds values of its one argument: a pointer or a `Vec`.
    pub fn is_container(&self) -> bool {
        self.slot.is_some() && self.args().len() == 1
    }

    pub fn is_ref(&self) -> bool {
        matches!(self.head, Head::Ref | Head::RefMut)
    }

    /// Whether it is `str` or a slice.
    pub fn is_buffer_contents(&self) -> bool {
        matches!(self.head, Head::Slice | Head::Prim(Prim::Str))
    }

    pub fn is_unsized(&self) -> bool {
        self.is_buffer_contents() || matches!(self.head, Head::Dyn(_))
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Ty {
        if self.is_ref() { self.arg(0).peeled() } else { self }
    }

    /// How many references that is.
    pub fn references(&self) -> usize {
        if self.is_ref() { 1 + self.arg(0).references() } else { 0 }
    }

    /// Calls `visit` on the type and on all of its arguments, however deep.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Ty)) {
        visit(self);
        self.args().iter().for_each(|arg| arg.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.args().iter().any(|arg| arg.any(test))
    }

    /// The same type with each argument passed through `change`.
    pub fn map_args(&self, change: impl FnMut(&Ty) -> Ty) -> Ty {
        if self.args.is_none() {
            return self.clone();
        }
        let changed: ArgList = self.args().iter().map(change).collect();
        if *changed == *self.args() { self.clone() } else { Ty { args: Args::new(changed), ..*self } }
    }

    /// The same type, with the equal arguments that `replace` gives.
    pub fn with_equal_args(&self, replace: impl FnMut(&Ty) -> Ty) -> Ty {
        let new: ArgList = self.args().iter().map(replace).collect();
        let is_kept =
            new.iter().zip(self.args()).all(|(new, old)| std::ptr::eq(new.args(), old.args()) || new.args.is_none());
        if is_kept { self.clone() } else { Ty { args: Args::new(new), ..*self } }
    }

    /// Replaces the parameters of `owner` with `args`.
    pub fn substitute(&self, owner: ItemId, args: &[Ty]) -> Ty {
        match self.head {
            Head::Param(param) if param.owner == owner => {
                args.get(usize::from(param.index)).cloned().unwrap_or_default()
            }
            _ if self.has_params() => self.map_args(|arg| arg.substitute(owner, args)),
            _ => self.clone(),
        }
    }

    /// Whether the two could be one type, where a part that is not known matches anything.
    pub fn could_be(&self, other: &Ty) -> bool {
        let is_open = |ty: &Ty| {
            matches!(ty.head, Head::Unknown | Head::Omitted | Head::Var(_) | Head::Param(_) | Head::Opaque(_))
        };
        let same_args = || self.args().iter().zip(other.args()).all(|(a, b)| a.could_be(b));
        is_open(self) || is_open(other) || (self.head.kind() == other.head.kind() && same_args())
    }
}

/// `args[0]: Trait<args[1..]>`, with the trait's associated types as its last arguments.
#[derive(Clone, Debug)]
pub(crate) struct Bound {
    /// Missing for a trait that is not modelled.
    pub of: Option<ItemId>,
    pub args: Vec<Ty>,
}

impl Bound {
    pub fn map(&self, change: impl FnMut(&Ty) -> Ty) -> Bound {
        Bound { of: self.of, args: self.args.iter().map(change).collect() }
    }
}
