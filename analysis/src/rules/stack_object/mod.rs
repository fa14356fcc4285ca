//! Finds a `Box`, a `Box<dyn Trait>` or a `Vec` of bounded length that never leaves its function.
//!
//! The value moves to the stack: a plain variable, one variable for each type behind the `dyn`, an array, or an
//! `arrayvec::ArrayVec` with room for every push that the code can make.
//!
//! # Before
//! ```rust,ignore
//! use std::fmt::Display;
//!
//! fn report(count: u32) {
//!     for n in 0..count {
//!         let shown: Box<dyn Display> = if n > 2 { Box::new(n) } else { Box::new('-') };
//!         println!("{shown}");
//!     }
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use std::fmt::Display;
//!
//! fn report(count: u32) {
//!     for n in 0..count {
//!         let shown_value;
//!         let shown2;
//!         let shown: &dyn Display = if n > 2 { shown_value = n; &shown_value } else { shown2 = '-'; &shown2 };
//!         println!("{shown}");
//!     }
//! }
//! ```
//!
//! # What blocks it
//! The variable is moved, reassigned or dropped by hand; a trait is implemented for the box or the `Vec` itself; the
//! length has no bound in the source; or the frame would grow by over 2 KiB, or by a few words in recursive code.

mod bounded;
mod object;
mod vec;

use super::{Finder, Report};
use crate::facts::{Demand, Frequency};
use crate::retype::{Pointers, Replacement};
use crate::tree::Expr;

pub(super) const FINDERS: &[Finder] =
    &[Finder::Pointers(lent_box), Finder::Code(object::boxed_object), Finder::Code(vec::bounded_vec)];

impl Pointers<'_> {
    /// Whether each box is made for a variable, which is never moved on.
    pub(super) fn stays_local(&self) -> bool {
        self.family.fields.is_empty()
            && self.sites.iter().all(|&(code, site)| {
                let passes_on = |it: &&Expr| {
                    matches!(it, Expr::If { .. } | Expr::Match { .. } | Expr::Block(_) | Expr::Cast { .. })
                };
                let Some(Expr::Declare(declaration)) =
                    code.body.ancestors(site).map(|it| &code.body[it]).find(|it| !passes_on(it))
                else {
                    return false;
                };
                let is_kept = |used| code.whole_place(used) != used || code.demand(used) <= Demand::Write;
                code.body
                    .simple_binding(declaration.pat)
                    .is_some_and(|(local, _)| code.body[local].uses.iter().copied().all(is_kept))
            })
    }
}

fn lent_box(boxes: &Pointers) -> Option<Report> {
    if boxes.family.name != "Box"
        || !boxes.is_sized()
        || !boxes.stays_local()
        || boxes.frequency() < Frequency::Repeated
    {
        return None;
    }
    let pointee = boxes.pointee_name();
    // A large value is boxed to keep it off the stack.
    let on_stack = boxes.may_be_pooled().then(|| boxes.erase(format!("keep `{pointee}` on the stack")))?;
    let pooled = on_stack.is_err().then(|| boxes.rename(Replacement::PooledBox));
    Some(boxes.report(
        format!("this `Box<{pointee}>` never leaves its function"),
        [on_stack].into_iter().chain(pooled).collect(),
    ))
}
