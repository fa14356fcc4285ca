//! The owned syntax tree that all later stages read. Macros are expanded and local variables resolved.

mod body;
mod item;
mod name;
mod path;

pub(crate) use body::*;
pub(crate) use item::*;
pub(crate) use name::Name;
pub(crate) use path::*;

use crate::Span;

/// One target of one package, or the model of std.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct CrateId(pub u32);

impl CrateId {
    pub const STD: CrateId = CrateId(0);
}

/// One file as one crate sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct UnitId(pub u32);

impl UnitId {
    pub const STD: UnitId = UnitId(0);

    pub fn root(self) -> ScopeId {
        ScopeId { unit: self, index: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ScopeId {
    pub unit: UnitId,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ItemId {
    pub unit: UnitId,
    pub index: u32,
}

impl ItemId {
    pub fn is_std(self) -> bool {
        self.unit == UnitId::STD
    }
}

/// Where a piece of syntax was written, which decides whether it may be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// In place, or as an argument that a std macro evaluates once.
    Source,
    /// As an argument of a `macro_rules!` macro, which may repeat it.
    Argument,
    /// In the body of a `macro_rules!` macro, where an edit reaches every expansion.
    Definition,
    /// Put together from several places. The span is that of the macro call.
    Assembled,
}

/// A span, and how the syntax came to stand there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub span: Span,
    pub origin: Origin,
}
