//! Bounds that the source sets on how many elements an iterator yields, and how often a statement runs.

use crate::facts::Code;
use crate::tree::{Expr, ExprId, LocalId, LoopHead};
use crate::types::{Head, constant};

/// Methods whose result has as many elements as their receiver.
const SAME_LENGTH: &[&str] = &[
    "iter",
    "iter_mut",
    "into_iter",
    "enumerate",
    "copied",
    "cloned",
    "rev",
    "map",
    "inspect",
    "keys",
    "values",
    "values_mut",
    "bytes",
    "as_bytes",
    "as_str",
    "as_slice",
];

/// Methods whose result may have fewer, but no more.
const SHRINKING: &[&str] =
    &["filter", "filter_map", "map_while", "skip", "skip_while", "take_while", "step_by", "zip", "take"];

impl Code<'_> {
    pub(in crate::rules) fn constant(&self, expr: ExprId) -> Option<u64> {
        match self.body[expr] {
            Expr::Cast { value, .. } => self.constant(value).filter(|&small| small < 128),
            _ => constant(self.facts.model, self.body, expr, 0),
        }
    }

    /// Whether it is a call of one of std's methods whose result has as many elements as its receiver.
    pub(in crate::rules) fn keeps_length(&self, expr: ExprId) -> bool {
        // The `bytes` of a reader yields its errors too.
        self.std_method(expr, SAME_LENGTH)
            .is_some_and(|call| call.name != "bytes" || self.facts.is_text(self.typed[call.receiver].peeled()))
    }

    /// The most elements that iterating over the expression can yield.
    pub(crate) fn most_elements(&self, expr: ExprId) -> Option<u64> {
        match (&self.body[expr], self.typed[expr].peeled().head) {
            (_, Head::Array(Some(length))) => Some(length.into()),
            _ if self.std_type(expr) == Some("Option") => Some(1),
            (Expr::Range { start: Some(start), end: Some(end), inclusive }, _) => {
                let end = self.constant(*end)?.checked_add(u64::from(*inclusive))?;
                match self.body[*start] {
                    Expr::Negate(below) => end.checked_add(self.constant(below)?),
                    _ => Some(end.saturating_sub(self.constant(*start)?)),
                }
            }
            (Expr::Method(call), _) if self.keeps_length(expr) => self.most_elements(call.receiver),
            _ => {
                let call = self.std_method(expr, SHRINKING).or(self.std_method(expr, &["chain"]))?;
                let own = self.most_elements(call.receiver);
                match (&*call.name, call.args.first()) {
                    ("chain", Some(&other)) => own?.checked_add(self.most_elements(other)?),
                    ("take", Some(&count)) => own.into_iter().chain(self.constant(count)).min(),
                    ("zip", Some(&other)) => own.into_iter().chain(self.most_elements(other)).min(),
                    _ => own,
                }
            }
        }
    }

    /// The most times that `expr` can run for one value of `local`.
    pub(super) fn most_runs(&self, expr: ExprId, local: LocalId) -> Option<u64> {
        self.repeaters(expr, local).try_fold(1u64, |runs, repeater| match self.body[repeater] {
            Expr::Loop { head: LoopHead::For { over, .. }, .. } => runs.checked_mul(self.most_elements(over)?),
            _ => None,
        })
    }
}
