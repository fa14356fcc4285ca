//! Writes alloctune's diagnostics for terminals, editors and CI. A [`Report`] goes in and text comes out: there is no
//! I/O here, and nothing here knows a rule.

mod cargo_json;
mod diagnostic;
pub mod figures;
mod github;
mod gitlab;
mod markdown;
pub mod page;
mod report;
mod sarif;
mod source;
mod terminal;

pub use diagnostic::{Diagnostic, Level, Origin};
pub use report::{Format, Report, Table, UnknownFormat};
pub use source::{Location, Position, SourceFile};
