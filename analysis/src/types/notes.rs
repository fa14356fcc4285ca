//! What type lowering and inference learn about slots, types and calls.

use thin_vec::ThinVec;

use super::{Fixity, Head, Param, Slot, Ty};
use crate::Span;
use crate::tree::{ExprId, ItemId, Location, Name, ScopeId};

/// The notes on one item.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// Slots that must keep the same type.
    pub same: ThinVec<(Slot, Slot)>,
    /// Slots that keep the same type unless a conversion is put between them.
    pub handovers: ThinVec<Handover>,
    /// The main trait of each `dyn` or `impl` type that is written with `Send` or `Sync`.
    pub sendable: ThinVec<Option<ItemId>>,
    pub mentions: ThinVec<Mention>,
    /// The types, traits and aliases of the workspace that it names.
    pub named: ThinVec<(ItemId, Span)>,
    pub uses: ThinVec<SlotUse>,
    pub sightings: ThinVec<Sighting>,
    /// The types that the workspace's generic parameters are given.
    pub instances: ThinVec<(Param, Ty)>,
    /// The types behind `impl Trait` in its result.
    pub hidden: ThinVec<Ty>,
    pub unresolved: ThinVec<Unresolved>,
    /// The functions that an expression may run. A trait or an `impl` stands for all of its members.
    pub calls: ThinVec<(ExprId, ItemId)>,
}

/// An expression whose `Vec` or `String` goes to a place with a type of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handover {
    pub from: Slot,
    pub to: Slot,
    /// `Vec` or `String`.
    pub head: Head,
    pub expr: ExprId,
    pub passing: Passing,
    pub seam: Seam,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Moved,
    /// A method borrows its receiver implicitly.
    Lent {
        is_mutable: bool,
        is_implicit: bool,
    },
    /// It moves in an `Option`.
    Optional,
    /// The expression names a function, and other code calls that with the value.
    ToFunction,
}

/// Which conversions can be written at a handover. A type that can cross one kind can cross those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Seam {
    /// Any: a value moves between two known types.
    Move,
    /// Only one that costs nothing and spells out std's type: the value is lent, or a side is generic or unknown.
    Exact,
}

/// A place where the source names the type of a slot.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub ty: Ty,
    /// The path up to the type's name, such as `std::rc::Rc`.
    pub name: Location,
    pub scope: ScopeId,
    /// In a type, as opposed to an expression: all of it, and its first argument.
    pub written: Option<(Location, Option<Span>)>,
}

/// Something that is done with a value whose type is a slot.
#[derive(Clone, Debug)]
pub(crate) struct SlotUse {
    /// The slot's own type, such as `Box<Node>`.
    pub ty: Ty,
    pub kind: UseKind,
    /// Missing for a use that a signature or a derive makes.
    pub expr: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UseKind {
    /// A function or method of std has it in its signature.
    Call(ItemId),
    /// std's implementation of a trait for it is needed.
    Trait(ItemId),
    /// `vec!` or `format!` makes it.
    Macro,
    /// `*value`
    Deref,
    /// A field, method, index, call or coercion looks through it.
    AutoDeref,
    /// `Box<T>` becomes `Box<dyn Trait>`, or the like.
    Unsize,
    /// Nothing may change its type, for this reason.
    Fixed(Fixity),
}

/// A type whose representation the program looks at.
#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    pub sight: Sight,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sight {
    Size,
    /// Its `TypeId` or name.
    Identity,
    /// Where a value of it lies.
    Address,
    /// Its bytes, by `transmute` or across FFI.
    Bytes,
    /// A raw pointer to it is handed to a std pointer or the allocator to own.
    Adopted,
    /// How many owners a value of it has.
    Count,
}

impl Sight {
    /// What code that is not understood may look at, judging by its words.
    pub fn named_in(words: &[Name]) -> impl Iterator<Item = Sight> {
        words.iter().filter_map(|word| match word.as_str() {
            "size_of" | "size_of_val" | "align_of" | "align_of_val" | "offset_of" | "Layout" => Some(Sight::Size),
            "ptr" | "as_ptr" | "as_mut_ptr" | "addr_of" | "addr_of_mut" | "transmute" | "NonNull" => {
                Some(Sight::Address)
            }
            "from_raw" | "dealloc" => Some(Sight::Adopted),
            "strong_count" | "downgrade" | "try_unwrap" => Some(Sight::Count),
            _ => None,
        })
    }
}

/// A name that may refer to any of the workspace's items or fields that have it.
#[derive(Clone, Debug)]
pub(crate) struct Unresolved {
    pub name: Name,
    pub role: Role,
    pub expr: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Field,
    /// With this many arguments after the receiver.
    Method(u16),
    /// The same, on a type from another crate, which has none of the workspace's inherent methods.
    TraitMethod(u16),
    Path,
    /// In a macro call that was not expanded.
    Word,
}

impl Notes {
    /// Notes a use of every slot within `ty`.
    pub fn use_all(&mut self, ty: &Ty, kind: UseKind, expr: Option<ExprId>, span: Span) {
        ty.walk(&mut |part| {
            if part.slot.is_some() {
                self.uses.push(SlotUse { ty: part.clone(), kind, expr, span });
            }
        });
    }

    pub fn fix_all(&mut self, ty: &Ty, reason: Fixity, span: Span) {
        self.use_all(ty, UseKind::Fixed(reason), None, span);
    }
}
