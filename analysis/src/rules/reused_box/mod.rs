//! Finds a box that is emptied or given up, and then allocated again for a value of the same type.
//!
//! The new value goes into the old box. If `pooled-box` later moves the boxes into the pool, it undoes a refill after a
//! move, which only std's `Box` allows.
//!
//! # Before
//! ```rust,ignore
//! pub struct Node { key: String, left: Option<Box<Node>>, right: Option<Box<Node>> }
//!
//! pub fn mirror(node: Box<Node>) -> Box<Node> {
//!     let Node { key, left, right } = *node;
//!     Box::new(Node { key, left: right.map(mirror), right: left.map(mirror) })
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! pub struct Node { key: String, left: Option<Box<Node>>, right: Option<Box<Node>> }
//!
//! pub fn mirror(mut node: Box<Node>) -> Box<Node> {
//!     let Node { key, left, right } = *node;
//!     *node = Node { key, left: right.map(mirror), right: left.map(mirror) };
//!     node
//! }
//! ```
//!
//! # What blocks it
//! The program takes the address of such a value; what stays in the box has a destructor, which would run earlier; or
//! the two types may differ, if only in a lifetime or in the type of a number.

mod refilled;
mod replaced;
mod unnamed;

use super::Finder;
use crate::Blocker;
use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::tree::{Expr, ExprId};
use crate::types::{Head, Prim, Ty};

pub(super) const FINDERS: &[Finder] =
    &[Finder::Code(refilled::spent_box), Finder::Code(unnamed::unnamed_box), Finder::Code(replaced::replaced_box)];

/// Whether the two are one type, and all of it is known.
fn is_same_type(a: &Ty, b: &Ty) -> bool {
    let is_vague = matches!(
        a.head,
        Head::Unknown
            | Head::Omitted
            | Head::Var(_)
            | Head::Closure
            | Head::Fn
            | Head::Opaque(_)
            | Head::Dyn(_)
            | Head::Array(None)
            | Head::Prim(Prim::ANY_INTEGER | Prim::Float)
    );
    !is_vague
        && a.head == b.head
        && a.args().len() == b.args().len()
        && a.args().iter().zip(b.args()).all(|(a, b)| is_same_type(a, b))
}

/// The value that `Box::new`, `Box::from` or `into` puts in a new box.
fn boxed_value(code: Code, site: ExprId) -> Option<ExprId> {
    let value = match (&code.body[site], code.std_call(site)?) {
        (Expr::Call { args, .. }, ("Box", "new") | ("From", "from")) => *args.first()?,
        (Expr::Method(call), ("Into", "into")) => call.receiver,
        _ => return None,
    };
    let ty = &code.typed[site];
    (code.facts.types.std_name(ty) == Some("Box")
        && is_same_type(ty.arg(0), &code.typed[value])
        && !code.is_in_unsafe(site))
    .then_some(value)
}

fn keeps_address_unseen(code: Code, site: ExprId) -> Step {
    match code.facts.address_taken_within(code.typed[site].arg(0), code.krate()) {
        Some(span) => Err(Blocker::new("the new value would have the old one's address, which is taken", span)),
        None => Ok(()),
    }
}

/// Whether a block that moves a variable can stand at `site`. It drops its temporaries earlier than the call did.
fn takes_a_block(code: Code, site: ExprId) -> bool {
    let is_in_guard = |it: ExprId| matches!(&code.body[it], Expr::Match { arms, .. } if arms.iter().any(|arm| arm.guard.is_some_and(|guard| code.body.contains(guard, site))));
    code.is_delimited(site)
        && !code.has_postfix(site)
        && !code.body.ancestors(site).any(is_in_guard)
        && code.temporaries(site).all(|it| code.facts.is_inert(&code.typed[it]))
}

/// Puts each site's value in the box `name`.
fn refill(code: Code, draft: &mut Draft, name: &str, sites: &[(ExprId, ExprId)]) -> Step {
    for &(site, value) in sites {
        let (span, value) = (code.editable_outer(site)?, code.editable(value)?);
        let indent = code.facts.model.sources.indent(span);
        let is_tail =
            code.body.parent(site).and_then(|it| code.body.block(it)).is_some_and(|block| block.tail == Some(site));
        draft.witness(code.span(site), "std_pointer");
        match is_tail {
            true => draft.reframe(span, value, format!("*{name} = "), format!(";\n{indent}{name}")),
            false => draft.reframe(span, value, format!("{{ *{name} = "), format!("; {name} }}")),
        }
    }
    Ok(())
}
