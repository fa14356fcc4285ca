//! Finds a `HashMap` or a `HashSet` that is searched often with std's SipHash, and a `BTreeMap` that is filled often.
//!
//! A `HashMap` becomes the runtime's, which is one recycled list up to 8 entries. Up to 224, it and a `HashSet` hash with a
//! few multiplications and a random seed. A tree becomes one sorted, recycled buffer up to 32. Beyond that each works as
//! std's does, so hostile keys cannot make it quadratic. No type grows. Where a table cannot be a list, only its hash
//! changes. The rule is speculative, since a large map gains nothing.
//!
//! # Before
//! ```rust,ignore
//! use std::collections::HashMap;
//!
//! fn distinct(text: &str) -> usize {
//!     let mut counts: HashMap<&str, usize> = HashMap::new();
//!     for word in text.split(' ') {
//!         *counts.entry(word).or_default() += 1;
//!     }
//!     counts.len()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use alloctune::small_map::HashMap;
//!
//! fn distinct(text: &str) -> usize {
//!     let mut counts: HashMap<&str, usize> = HashMap::new();
//!     for word in text.split(' ') {
//!         *counts.entry(word).or_default() += 1;
//!     }
//!     counts.len()
//! }
//! ```
//!
//! # What blocks it
//! A key that users choose, or that has `Hash`, a comparison or `Borrow` written by hand: such code may count its
//! calls, or work only with SipHash. Also `capacity`, set algebra, `Any`, a derive that is not understood, and code
//! whose types are not known. For a tree also `range`, a cell in its key, the address of an entry, and a `zip` with an
//! effect on either side.

use super::{Finder, Report};
use crate::facts::Facts;
use crate::retype::{Kin, Maps};

pub(super) const FINDERS: &[Finder] = &[Finder::Workspace(small_maps)];

fn small_maps(facts: &Facts) -> Vec<Report> {
    facts.families.all().iter().filter_map(|family| small_map(&Maps::new(facts, family)?)).collect()
}

fn small_map(maps: &Maps) -> Option<Report> {
    let uses = maps.frequent_uses();
    let (owner, span, name) = maps.home().filter(|_| !uses.is_empty())?;
    Some(Report {
        owner,
        span,
        message: match maps.is_tree() {
            true => format!("`{name}` allocates the nodes of a tree, however few its entries are"),
            false => format!("each lookup in `{name}` runs SipHash"),
        },
        label: format!("a `{}`", maps.family.name),
        sites: uses.into_iter().filter_map(|(code, expr)| code.site(expr)).collect(),
        fixes: maps.swaps(&name),
        subject: name,
    })
}
