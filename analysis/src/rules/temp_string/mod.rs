//! Finds a `String` or a `Vec` that is made only to be appended, compared, printed or iterated.
//!
//! It is not made. Text is written straight to where it goes, a comparison reads the original, and a loop or a
//! consumer takes the iterator that was collected. Two forms are speculative. `to_lowercase` or `to_uppercase` of text
//! that is only read becomes a `Cow`, which pays where the text is mostly in that case already. A chain of `replace`
//! calls looks before it copies, which pays where most text holds nothing to replace.
//!
//! # Before
//! ```rust,ignore
//! pub fn list(items: &[u32], out: &mut String) {
//!     for item in items {
//!         out.push_str(&format!("<li>{item}</li>"));
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::fmt::Write as _;
//!
//! pub fn list(items: &[u32], out: &mut String) {
//!     for item in items {
//!         let _ = write!(out, "<li>{item}</li>");
//!     }
//! }
//! ```
//!
//! # What blocks it
//! A `Display` that may fail or panic where the part written could be seen; text that reads the buffer which it is appended to; a writer that
//! could count the writes; a capacity that is read. An iterator stays collected if it has effects, reads what the loop
//! changes, or may panic where the loop's work could be seen or the loop may panic too.

mod appended;
mod collected;
mod compared;
mod recased;
mod replaced;
mod viewed;

use super::Finder;

pub(super) const FINDERS: &[Finder] = &[
    Finder::Code(appended::appended),
    Finder::Code(appended::reformatted),
    Finder::Code(appended::printed),
    Finder::Code(appended::joined),
    Finder::Code(compared::compared_copy),
    Finder::Code(compared::compared_case),
    Finder::Code(viewed::viewed_copy),
    Finder::Code(collected::collected),
    Finder::Speculative(recased::recased),
    Finder::Speculative(replaced::replaced),
];
