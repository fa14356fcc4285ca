//! Finds an `Arc` that is cloned or allocated often and never leaves its thread.
//!
//! It becomes an `Rc` or the runtime's pooled `Sc`, whose counts need no atomic instruction.
//!
//! # Before
//! ```rust,ignore
//! use std::sync::Arc;
//!
//! fn total(rates: Vec<u32>) -> usize {
//!     let rates = Arc::new(rates);
//!     let orders: Vec<Arc<Vec<u32>>> = (0..100).map(|_| Arc::clone(&rates)).collect();
//!     orders.iter().map(|order| order.len()).sum()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::rc::Rc;
//!
//! fn total(rates: Vec<u32>) -> usize {
//!     let rates = Rc::new(rates);
//!     let orders: Vec<Rc<Vec<u32>>> = (0..100).map(|_| Rc::clone(&rates)).collect();
//!     orders.iter().map(|order| order.len()).sum()
//! }
//! ```
//!
//! # What blocks it
//! It is left alone if a `Send` or `Sync` bound, a static, a raw pointer or an `unsafe impl` reaches it, or if users
//! could see the change in an exported type, an `impl Trait` result or a future. A `Weak`, `Any`, a trait implemented
//! for the pointer itself, unsafe code or an unknown macro blocks the fix.

use super::weakless_rc::weakless_rc;
use super::{Finder, Report};
use crate::facts::Frequency;
use crate::retype::{Pointers, Replacement, What};

pub(super) const FINDERS: &[Finder] = &[Finder::Pointers(local_arc)];

fn local_arc(counted: &Pointers) -> Option<Report> {
    let goes_raw = |what: What| matches!(what, What::Own("into_raw" | "from_raw" | "as_ptr"));
    // Code that is not understood may well need the atomic count.
    if counted.family.name != "Arc" || counted.family.is_fixed() || counted.has_use(goes_raw) {
        return None;
    }
    let mut clones = counted.facts.clones_of(counted.family);
    let is_hot = counted.is_hot() || clones.any(|(code, expr)| code.clone_frequency(expr) == Frequency::Repeated);
    if !is_hot || counted.facts.crossing(counted.family).is_some() {
        return None;
    }
    let mut fixes = vec![counted.rename(Replacement::StdRc)];
    if let Some(weakless) = weakless_rc(counted) {
        fixes.insert(0, counted.rename(Replacement::Sc));
        fixes.extend(weakless.fixes);
    }
    Some(counted.report(format!("this `Arc<{}>` never leaves its thread", counted.pointee_name()), fixes))
}
