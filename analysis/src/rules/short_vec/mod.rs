//! Finds a local or private `Vec` or `String` that is made often, and may nearly always be short.
//!
//! It becomes a `SmallVec`, of which several sizes are tried, or a `CompactString`. A value that the exported API
//! names is converted where it is handed over. A variable that stays in its function may instead use the runtime's
//! `Recycled`, which reuses an earlier allocation and takes no more of the stack. The rule is speculative.
//!
//! # Before
//! ```rust,ignore
//! struct Face { corners: Vec<u32> }
//!
//! fn faces() -> Vec<Face> {
//!     (0..100).map(|first| Face { corners: (first..first + 3).collect() }).collect()
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! use smallvec::SmallVec;
//!
//! struct Face { corners: SmallVec<[u32; 4]> }
//!
//! fn faces() -> Vec<Face> {
//!     (0..100).map(|first| Face { corners: (first..first + 3).collect() }).collect()
//! }
//! ```
//!
//! # What blocks it
//! No exported type may grow, and the frame of a recursive function only by a few words. A look at its capacity, at
//! the address of its elements or at its owner's size blocks it, as do `Any`, a trait implemented for it, a derive
//! that is not std's, unsafe code and an unknown macro. So do `insert`, `remove` and `drain`, whose panics would be
//! worded differently.

mod recycled;

use self::recycled::Scratch;
use super::{Finder, Report};
use crate::facts::{Code, Facts};
use crate::retype::{Ability, Buffers, Kin, Storage};
use crate::tree::{Expr, ExprId};

pub(super) const FINDERS: &[Finder] = &[Finder::Workspace(short_vecs)];

/// Beyond this, moving the elements with their owner costs more than the allocation.
const MAX_INLINE_BYTES: u64 = 256;
const MAX_SIZES: usize = 3;

fn short_vecs(facts: &Facts) -> Vec<Report> {
    let mut scratches = Scratch::all(facts);
    let mut reports = Buffers::search(facts, Ability::Inline, |buffers| {
        let mut report = short_vec(buffers)?;
        if let Some(at) = scratches.iter().position(|it| it.span() == report.span) {
            // Room for one element is rarely enough.
            let has_room = report.fixes.iter().filter(|fix| fix.is_ok()).count() > 1 || buffers.is_text();
            report.fixes.insert(if has_room { report.fixes.len() } else { 0 }, scratches.swap_remove(at).recycle());
        }
        Some(report)
    });
    reports.extend(scratches.iter().map(Scratch::report));
    reports
}

/// The length or the capacity that an expression asks for, where the source tells.
fn stated_length(code: Code, expr: ExprId) -> Option<u64> {
    match &code.body[expr] {
        Expr::Vec(inner) => code.most_elements(*inner),
        Expr::Call { args, .. } if code.std_call(expr)?.1 == "with_capacity" => code.constant(*args.first()?),
        _ => None,
    }
}

/// The inline sizes that are worth a try, the likeliest first.
fn sizes(buffers: &Buffers, least: u64) -> Option<Vec<Storage>> {
    if buffers.is_text() {
        return (least <= 24).then(|| vec![Storage::CompactString]);
    }
    let size = buffers.element_size().filter(|&size| size > 0 && !buffers.is_recursive())?;
    let counts: [u64; 6] = match (size, buffers.field()) {
        (1, Some(_)) => [16, 32, 8, 64, 4, 2],
        (1, None) => [32, 64, 16, 8, 4, 2],
        (_, Some(_)) => [4, 8, 2, 16, 1, 32],
        (_, None) => [8, 4, 16, 2, 1, 32],
    };
    let fitting = counts.into_iter().filter(|&count| count >= least && count * size <= MAX_INLINE_BYTES);
    Some(fitting.map(Storage::SmallVec).collect()).filter(|sizes: &Vec<Storage>| !sizes.is_empty())
}

fn short_vec(buffers: &Buffers) -> Option<Report> {
    let sites = buffers.allocations()?;
    let least = buffers.creations().iter().filter_map(|&(code, expr)| stated_length(code, expr)).max().unwrap_or(0);
    let (sizes, (owner, span, name)) = (sizes(buffers, least)?, buffers.home()?);
    let mut fixes = Vec::new();
    for storage in sizes {
        if fixes.iter().filter(|fix| Result::is_ok(fix)).count() < MAX_SIZES {
            fixes.push(buffers.retype(&name, storage));
        }
    }
    Some(Report {
        owner,
        span,
        message: format!("`{name}` is allocated often, however short it is"),
        label: format!("a `{}`", buffers.facts.types.display(buffers.ty())),
        sites,
        fixes,
        subject: name,
    })
}
