//! Where another iterator may take the place of std's `vec::IntoIter`.

use super::uses::{Repair, Repairs, Site, keep_if};
use crate::tree::{Expr, ExprId};

/// The methods that only step through what they are given.
const STEPPING_METHODS: &[&str] = &["extend", "chain", "flat_map", "flatten"];

impl Site<'_> {
    /// What a use of `IntoIterator` needs. The `picky` methods go on getting std's iterator too.
    pub(super) fn consumption(&self, picky: &[&str]) -> Repairs {
        let code = self.code;
        let is_member = |expr: &ExprId| (self.is_member)(&code.typed[*expr]);
        if let Some(source) = code.std_method(self.expr, &["into_iter"]).map(|call| call.receiver).filter(is_member) {
            return Some(
                (!code.only_steps_through(self.expr, picky)).then_some((source, Repair::Leave)).into_iter().collect(),
            );
        }
        let owns_vec = |&argument: &ExprId| {
            !code.typed[argument].is_ref()
                && code.typed[argument].any(&|part| code.facts.types.std_name(part) == Some("Vec"))
        };
        let is_given = match &code.body[self.value] {
            Expr::Call { args, .. } => args.iter().any(owns_vec),
            Expr::Method(call) => {
                code.std_method(self.value, STEPPING_METHODS).is_none() && call.args.iter().any(owns_vec)
            }
            _ => false,
        };
        // A loop over the result of a call uses the result, not the arguments.
        keep_if(!is_given || (self.is_member)(code.typed[self.value].peeled()))
    }
}
