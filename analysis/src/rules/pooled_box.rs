//! Finds small boxes that are allocated often, such as the nodes of a tree.
//!
//! They become the runtime's `Box`, which takes a slot from a pool. Moves out of a box, borrows of two of its fields at
//! once and coercions to `dyn`, which only std's `Box` allows, are rewritten. An `Rc` that gets a `Weak` becomes the
//! runtime's `Rc` and `Weak`. A boxed `str` or slice is pooled too. In an exported generic type the pointers come from
//! `alloctune::lenient`, which keeps the drop check of std's.
//!
//! # Before
//! ```rust,ignore
//! struct Node { value: u32, next: Option<Box<Node>> }
//!
//! fn list() -> Option<Box<Node>> {
//!     (0..100).fold(None, |next, value| Some(Box::new(Node { value, next })))
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! struct Node { value: u32, next: Option<alloctune::Box<Node>> }
//!
//! fn list() -> Option<alloctune::Box<Node>> {
//!     (0..100).fold(None, |next, value| Some(alloctune::Box::new(Node { value, next })))
//! }
//! ```
//!
//! # What blocks it
//! `into_raw`, `leak`, `Any`, an `impl` for any `Box<T>` that does more than forward, unsafe code, or a derive or macro
//! that is not understood; and a partial move that would run the rest's destructor earlier. Boxes that reach code whose
//! types are not known change only if they are the nodes of one tree or list, and then all of them do.

use super::{Finder, Report};
use crate::retype::{Pointers, Replacement};

pub(super) const FINDERS: &[Finder] =
    &[Finder::Pointers(pooled_box), Finder::Workspace(|facts| Pointers::search_constrained(facts, pooled_box))];

fn pooled_box(boxes: &Pointers) -> Option<Report> {
    let (name, twin) = (boxes.family.name, boxes.pooled_twin());
    let fits = match twin {
        Replacement::PooledBox => boxes.is_sized() || boxes.is_object() || boxes.is_buffer(),
        Replacement::PooledRc => boxes.is_sized(),
        _ => false,
    };
    let is_poolable = fits && boxes.may_be_pooled();
    // The optimizer removes a box that never leaves its function, and `stack-object` one that is only lent.
    if !is_poolable || boxes.stays_local() || boxes.is_in_error_type() || !boxes.is_hot() {
        return None;
    }
    let message = format!("each `{name}<{}>` takes a call to the global allocator", boxes.pointee_name());
    Some(boxes.report(message, vec![boxes.rename(twin)]))
}
