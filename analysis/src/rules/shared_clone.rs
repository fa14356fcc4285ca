//! Finds a `String` or a `Vec` that is cloned often and never changed.
//!
//! It becomes a counted `str` or slice, so that a clone copies nothing: an `Rc` or the runtime's pooled `Sc`, or their
//! atomic twins if another thread or a user may see it. Strings that are made often may also be uniqued. A value that
//! is built step by step, or that the exported API names, is converted where it is handed over. The rule is
//! speculative.
//!
//! # Before
//! ```rust,ignore
//! #[derive(Clone)]
//! struct Location { path: String, line: u32 }
//!
//! fn lines(path: &str) -> Vec<Location> {
//!     let start = Location { path: path.to_string(), line: 0 };
//!     (0..100).map(|line| Location { line, ..start.clone() }).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::rc::Rc;
//!
//! #[derive(Clone)]
//! struct Location { path: Rc<str>, line: u32 }
//!
//! fn lines(path: &str) -> Vec<Location> {
//!     let start = Location { path: Rc::from(path), line: 0 };
//!     (0..100).map(|line| Location { line, ..start.clone() }).collect()
//! }
//! ```
//!
//! # What blocks it
//! Elements with cells, destructors or a hand-written `Clone`; a look at its capacity, at the address of its elements
//! or at its owner's size; `Any`, a trait implemented for it, a derive that is not std's, unsafe code or an unknown
//! macro.

use super::{Finder, Report};
use crate::facts::{Facts, Frequency};
use crate::retype::{Ability, Buffers, Counter, Kin, Storage};

pub(super) const FINDERS: &[Finder] = &[Finder::Workspace(shared_clones)];

fn shared_clones(facts: &Facts) -> Vec<Report> {
    Buffers::search(facts, Ability::Shared, shared_clone)
}

fn shared_clone(buffers: &Buffers) -> Option<Report> {
    let (facts, clones) = (buffers.facts, buffers.clones());
    // Users may clone a field's owner at will, but only a loop makes a variable's clone frequent.
    let least = if buffers.field().is_some() { Frequency::Open } else { Frequency::Repeated };
    if !clones.iter().any(|(code, expr)| code.clone_frequency(*expr) >= least) || !buffers.can_be_shared() {
        return None;
    }
    let (owner, span, name) = buffers.home()?;
    let crosses = buffers.pieces.iter().any(|piece| facts.crossing(piece).is_some());
    let mut counters = if crosses { vec![Counter::Arc, Counter::AtomicSc] } else { vec![Counter::Rc, Counter::Sc] };
    if !buffers.creations().is_empty() {
        counters.reverse();
        counters.extend((buffers.is_text() && !crosses).then_some(Counter::Uniqued));
    }
    Some(Report {
        owner,
        span,
        message: format!("`{name}` is cloned often and never changed"),
        label: format!("each clone copies a `{}`", facts.types.display(buffers.ty())),
        sites: clones.iter().filter_map(|(code, expr)| code.site(*expr)).collect(),
        fixes: counters.into_iter().map(|counter| buffers.retype(&name, Storage::Shared(counter))).collect(),
        subject: name,
    })
}
