//! Finds an `Rc` or an `Arc` that is never cloned, and so has only one owner.
//!
//! It becomes the plain value or, where that is too large, a box.
//!
//! # Before
//! ```rust,ignore
//! use std::rc::Rc;
//! struct Spec { cost: u32 }
//! struct Job { spec: Rc<Spec> }
//!
//! fn jobs() -> Vec<Job> {
//!     (0..100).map(|cost| Job { spec: Rc::new(Spec { cost }) }).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! struct Spec { cost: u32 }
//! struct Job { spec: Spec }
//!
//! fn jobs() -> Vec<Job> {
//!     (0..100).map(|cost| Job { spec: Spec { cost } }).collect()
//! }
//! ```
//!
//! # What blocks it
//! The compiler must prove that no derive, macro or generic function clones it. The limits of `boxed-field` apply
//! to the plain value, and an exported type must keep its auto traits.

use super::{Finder, Report};
use crate::facts::Frequency;
use crate::retype::{Kin, Pointers, Replacement, What};
use crate::tree::ItemId;

pub(super) const FINDERS: &[Finder] = &[Finder::Pointers(unique_rc)];

fn unique_rc(counted: &Pointers) -> Option<Report> {
    let shares = |what: What| {
        matches!(what, What::Trait("Clone")) || matches!(what, What::Own(name) if !matches!(name, "new" | "as_ref"))
    };
    let is_sole = counted.family.name != "Box"
        && !counted.family.is_fixed()
        && !counted.has_use(shares)
        && !is_a_receiver(counted);
    if !is_sole || !counted.is_sized() || counted.frequency() < Frequency::Open {
        return None;
    }
    let (pointer, pointee) = (counted.family.name, counted.pointee_name());
    let mut fixes = vec![counted.erase(format!("hold `{pointee}` without the `{pointer}`"))];
    if counted.may_be_pooled() && counted.frequency() == Frequency::Repeated {
        fixes.extend([Replacement::PooledBox, counted.pooled_twin()].map(|to| counted.rename(to)));
    }
    // Without the pool, a box only saves the atomic count.
    fixes.extend((pointer == "Arc").then(|| counted.rename(Replacement::StdBox)));
    Some(counted.report(format!("this `{pointer}<{pointee}>` is never cloned"), fixes))
}

/// Whether a method takes one as `self: &Arc<Self>`, and so may clone it.
fn is_a_receiver(counted: &Pointers) -> bool {
    let types = counted.facts.types;
    let takes_pointer = |method: ItemId| {
        let receiver = types.signatures[method].inputs.first();
        !method.is_std() && receiver.is_some_and(|it| types.std_name(it.peeled()) == Some(counted.family.name))
    };
    let calls = counted.usages().filter(|it| it.what == What::AutoDeref).filter_map(|it| it.at);
    calls.filter_map(|(code, call)| code.callee(call)).any(takes_pointer)
}
