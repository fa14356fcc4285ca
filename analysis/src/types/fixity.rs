//! The reasons why the type of a slot cannot change.

use crate::Peer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fixity {
    Escaped,
    /// The same, in `unsafe` code.
    EscapedUnsafely,
    /// `From` makes it out of a type that is not known.
    UnknownSource,
    /// It is text, and `==` sets it against a type that is not known.
    Compared,
    InForeignType,
    ForeignTrait,
    Associated,
    Receiver,
    Representation,
    Attribute,
    Derive,
    /// serde writes or reads it.
    Serde,
    /// A fuzzer makes it, through the crate arbitrary.
    Arbitrary,
    Bound,
    Implemented,
    /// `From` or `TryFrom` is implemented with it. Unlike with other traits, a call that misses it cannot compile.
    Converted,
    /// A trait of the workspace is implemented with it, and for nothing that a call which misses it could fall through to.
    Extended,
    /// The same for any `Box<T>`, with methods that only call those of `T`.
    Forwarded,
    Conditional,
    Macro,
    Unresolved,
    Identity,
    Bytes,
    RawPointer,
    Refused,
}

impl From<Peer> for Fixity {
    fn from(peer: Peer) -> Fixity {
        match peer {
            Peer::Serde => Fixity::Serde,
            Peer::Arbitrary => Fixity::Arbitrary,
        }
    }
}

impl Fixity {
    pub fn reason(self) -> &'static str {
        match self {
            Fixity::Escaped | Fixity::EscapedUnsafely | Fixity::UnknownSource | Fixity::Compared => {
                "it reaches code whose types are not known"
            }
            Fixity::InForeignType => "it is part of a type that is not modelled",
            Fixity::ForeignTrait => "the signature of a trait from another crate names it",
            Fixity::Associated => "it is an associated type",
            Fixity::Receiver => "it is the type of `self`",
            Fixity::Representation => "its representation is fixed by `repr`, a union or FFI",
            Fixity::Attribute => "an attribute macro sees it",
            Fixity::Derive => "a derive that is not std's sees it",
            Fixity::Serde => "serde writes or reads it",
            Fixity::Arbitrary => "a fuzzer makes it",
            Fixity::Bound => "a where clause names it",
            Fixity::Implemented | Fixity::Converted | Fixity::Extended | Fixity::Forwarded => {
                "a trait is implemented with it"
            }
            Fixity::Conditional => "`cfg` picks its pointer",
            Fixity::Macro => "a macro that is not understood names it",
            Fixity::Unresolved => "code whose types are not known may use it",
            Fixity::Identity => "its type is observed through `Any` or by name",
            Fixity::Bytes => "its bytes are reinterpreted",
            Fixity::RawPointer => "a raw pointer points to it",
            Fixity::Refused => "the compiler refused its new type",
        }
    }

    /// Whether other code may well need exactly this type, so that calling it waste would be a guess.
    pub fn may_be_needed(self) -> bool {
        use Fixity::*;
        matches!(
            self,
            Escaped
                | EscapedUnsafely
                | UnknownSource
                | Compared
                | InForeignType
                | ForeignTrait
                | Associated
                | Receiver
                | Implemented
                | Converted
                | Extended
                | Forwarded
                | Bound
                | Conditional
        )
    }
}
