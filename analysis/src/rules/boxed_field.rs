//! Finds a private `Box<T>` field, which costs its owner a second allocation.
//!
//! The value moves into its owner. Where the owner's size must stay, the box comes from the pool instead.
//!
//! # Before
//! ```rust,ignore
//! struct Style { padding: u32 }
//! struct Label { style: Box<Style> }
//!
//! fn labels() -> Vec<Label> {
//!     (0..100).map(|padding| Label { style: Box::new(Style { padding }) }).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! struct Style { padding: u32 }
//! struct Label { style: Style }
//!
//! fn labels() -> Vec<Label> {
//!     (0..100).map(|padding| Label { style: Style { padding } }).collect()
//! }
//! ```
//!
//! # What blocks it
//! The value stays in a box if it takes over 512 bytes, if its address or its owner's size is observed, or if an
//! exported type or the frame of a recursive function would grow. Nothing changes if a trait is implemented for the
//! box itself, or if `Any`, `repr`, FFI, unsafe code or an unknown macro sees it.

use super::{Finder, Report};
use crate::facts::Frequency;
use crate::retype::{Kin, Pointers, Replacement};
use crate::tree::ItemKind;

pub(super) const FINDERS: &[Finder] = &[Finder::Pointers(boxed_field)];

fn boxed_field(boxes: &Pointers) -> Option<Report> {
    let facts = boxes.facts;
    let &(owner, index) = boxes.family.fields.iter().find(|&&(owner, index)| {
        matches!(facts.model[owner].kind, ItemKind::Struct(_))
            && boxes.is_member(&facts.types.signatures[owner].inputs[index])
    })?;
    if boxes.family.name != "Box" || !boxes.is_sized() || boxes.is_recursive() || boxes.is_in_error_type() {
        return None;
    }
    let inline = boxes.erase(format!("store `{}` inline", boxes.pointee_name()));
    // A box that must stay is often there on purpose, so it takes a loop to call it waste.
    if boxes.frequency() < if inline.is_ok() { Frequency::Open } else { Frequency::Repeated } {
        return None;
    }
    let pooled = boxes.may_be_pooled().then(|| boxes.rename(Replacement::PooledBox));
    let (owner, field) = (&facts.model[owner], &facts.model[owner].fields()[index]);
    let part = if field.name.starts_with(char::is_numeric) { boxes.pointee_name() } else { field.name.to_string() };
    let message = format!("`{}` pays a second allocation for `{part}`", owner.name);
    Some(Report { span: field.span, ..boxes.report(message, [inline].into_iter().chain(pooled).collect()) })
}
