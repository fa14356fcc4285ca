//! Finds an `Rc` or an `Arc` that is allocated often and never gets a `Weak`.
//!
//! It becomes the runtime's `Sc` or `AtomicSc`, which has no weak count and comes from the pool.
//!
//! # Before
//! ```rust,ignore
//! use std::rc::Rc;
//!
//! fn doubled(count: u64) -> Vec<u64> {
//!     let cells: Vec<Rc<u64>> = (0..count).map(Rc::new).collect();
//!     cells.clone().iter().chain(&cells).map(|cell| **cell).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use alloctune::Sc;
//!
//! fn doubled(count: u64) -> Vec<u64> {
//!     let cells: Vec<Sc<u64>> = (0..count).map(Sc::new).collect();
//!     cells.clone().iter().chain(&cells).map(|cell| **cell).collect()
//! }
//! ```
//!
//! # What blocks it
//! A raw pointer made from it, `Any`, a trait implemented for any `Rc<T>`, a derive that is not understood,
//! unsafe code or an unknown macro. An `Rc` that reaches code whose types are not known, or that `cfg` may turn into an
//! `Arc`, changes only if it is a node of a tree or a list. In an exported generic type an `Rc` becomes
//! `alloctune::lenient::Rc` and an `Arc` stays, because users may drop the type after what it borrows.

use super::{Finder, Report};
use crate::retype::{Pointers, What};
use crate::types::Head;

pub(super) const FINDERS: &[Finder] =
    &[Finder::Pointers(weakless_rc), Finder::Workspace(|facts| Pointers::search_constrained(facts, weakless_rc))];

pub(super) fn weakless_rc(counted: &Pointers) -> Option<Report> {
    let (pointer, facts) = (counted.family.name, counted.facts);
    // Code that is not understood could make one.
    let may_get_weak =
        counted.family.is_fixed() && counted.pointees.iter().any(|pointee| facts.owners_are_counted(pointee));
    let is_dynamic = counted.pointees.iter().any(|pointee| matches!(pointee.head, Head::Dyn(_)))
        || counted.has_use(|what| what == What::Unsize);
    if pointer == "Box"
        || counted.gets_weak()
        || may_get_weak
        || (is_dynamic && !counted.is_object())
        || !counted.may_be_pooled()
        || !counted.is_hot()
    {
        return None;
    }
    let message = format!("this `{pointer}<{}>` never gets a `Weak`", counted.pointee_name());
    Some(counted.report(message, vec![counted.rename(counted.pooled_twin())]))
}
