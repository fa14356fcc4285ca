//! Finds a `Vec` or a `String` that is made and dropped often.
//!
//! It becomes the runtime's `Vec` or `String`, which wraps std's and leaves its allocation to the thread's next one of
//! that size. No type grows. Where a value meets code that needs std's type, it is converted without a copy. The rule
//! is speculative, and `fix` turns to it after the rules that remove allocations altogether.
//!
//! # Before
//! ```rust,ignore
//! struct Tag { name: String, line: usize }
//!
//! fn print_tags(text: &str, print: fn(Tag)) {
//!     for (line, name) in text.lines().enumerate() {
//!         print(Tag { name: name.to_string(), line });
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! struct Tag { name: alloctune::String, line: usize }
//!
//! fn print_tags(text: &str, print: fn(Tag)) {
//!     for (line, name) in text.lines().enumerate() {
//!         print(Tag { name: alloctune::String::from(name), line });
//!     }
//! }
//! ```
//!
//! # What blocks it
//! `Any`, a derive that is not understood, an unknown macro, or a look at a capacity that could
//! differ from std's. An exported generic type keeps std's `Vec`, because only that may outlive what its elements
//! borrow. Where the compiler refuses the new type, `fix` leaves the values at that place alone and tries the rest
//! again.

use super::{Finder, Report};
use crate::facts::Facts;
use crate::retype::{Ability, Buffers, Kin};

pub(super) const FINDERS: &[Finder] = &[Finder::Workspace(recycled_buffers)];

fn recycled_buffers(facts: &Facts) -> Vec<Report> {
    Buffers::search(facts, Ability::Recycled, recycled_buffer)
}

fn recycled_buffer(buffers: &Buffers) -> Option<Report> {
    let sites = buffers.allocations()?;
    let (owner, span, name) = buffers.home()?;
    Some(Report {
        owner,
        span,
        message: format!("`{name}` is allocated and freed often"),
        label: format!("a `{}`", buffers.facts.types.display(buffers.ty())),
        sites,
        fixes: vec![buffers.recycle(&name)],
        subject: name,
    })
}
