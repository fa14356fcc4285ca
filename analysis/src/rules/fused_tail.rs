//! Finds a struct behind a `Box`, an `Rc` or an `Arc` that has a `Box<[T]>` or `Box<str>` field which is never replaced.
//!
//! The struct becomes a one-word handle to a single pooled allocation with its other fields and that tail. Its methods
//! and references to it stay as they are.
//!
//! # Before
//! ```rust,ignore
//! struct Word {
//!     line: u32,
//!     text: Box<str>,
//! }
//!
//! fn words(text: &str) -> Vec<Box<Word>> {
//!     text.split(' ').map(|word| Box::new(Word { line: 1, text: word.into() })).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use alloctune::Fused;
//!
//! struct WordHeader {
//!     line: u32,
//! }
//!
//! struct Word(Fused<WordHeader, str>);
//!
//! impl Word {
//!     fn fuse(header: WordHeader, tail: impl alloctune::IntoPlace<str>) -> Self {
//!         Self(Fused::new(header, tail))
//!     }
//! }
//!
//! impl std::ops::Deref for Word {
//!     type Target = WordHeader;
//!
//!     fn deref(&self) -> &WordHeader {
//!         &self.0
//!     }
//! }
//!
//! impl std::ops::DerefMut for Word {
//!     fn deref_mut(&mut self) -> &mut WordHeader {
//!         &mut self.0
//!     }
//! }
//!
//! fn words(text: &str) -> Vec<Word> {
//!     text.split(' ').map(|word| Word::fuse(WordHeader { line: 1 }, word)).collect()
//! }
//! ```
//!
//! # What blocks it
//! The tail is moved, swapped or assigned; a pattern takes the struct apart; a part has a destructor; its size or its
//! address is observed; the pointer's count is; or the struct is generic or exported. The other pointer rules then apply.

use super::{Finder, Report, Rule};
use crate::retype::{Fusion, Pointers};

pub(super) const FINDERS: &[Finder] = &[Finder::Pointers(fused_tail)];

fn fused_tail(pointers: &Pointers) -> Option<Report> {
    let fusion = Fusion::new(pointers).filter(|_| pointers.is_hot() && !pointers.is_in_error_type())?;
    let mut fixes = vec![Ok(fusion.fuse().ok()?)];
    let mut others = Rule::ALL.iter().filter(|&&rule| rule != Rule::FusedTail).flat_map(|rule| rule.finders());
    let fallback = others.find_map(|finder| if let Finder::Pointers(find) = finder { find(pointers) } else { None });
    fixes.extend(fallback.into_iter().flat_map(|report| report.fixes));
    let owner = &pointers.facts.model[fusion.owner];
    let tail = &owner.fields()[fusion.index];
    let message = format!("`{}` is on the heap, and pays a second allocation for `{}`", owner.name, tail.name);
    Some(Report {
        owner: fusion.owner,
        subject: tail.name.to_string(),
        span: tail.span,
        ..pointers.report(message, fixes)
    })
}
