//! The methods of serde's traits that pass whole values in or out, and ask no more of them than its derives do.

use super::Inference;
use crate::Peer;
use crate::types::{Fixity, Head, Ty};

impl Inference<'_> {
    /// The result of a method that was not found, if it is one of these. Its arguments are left to escape.
    pub(super) fn serde_method(&mut self, receiver: &Ty, name: &str, arity: usize) -> Option<Ty> {
        // Nearly every call is of another name, and need not have its receiver resolved.
        if !(name == "serialize" || name.starts_with("next_")) || !self.model.crate_of(self.owner.unit).has(Peer::Serde)
        {
            return None;
        }
        let receiver = self.resolved(receiver);
        let is_access = matches!(receiver.peeled().head, Head::Param(_)) && arity == 0;
        let (seen, is_optional) = match name {
            "serialize" if arity == 1 && receiver.peeled().adt().is_some_and(|adt| adt.is_std()) => {
                self.escapes.push((receiver, Fixity::Serde, self.site, false));
                return Some(Ty::UNKNOWN);
            }
            "next_value" if is_access => (self.fresh(), false),
            "next_element" | "next_key" if is_access => (self.fresh(), true),
            "next_entry" if is_access => (Ty::new(Head::Tuple, [self.fresh(), self.fresh()]), true),
            _ => return None,
        };
        self.escapes.push((seen.clone(), Fixity::Serde, self.site, false));
        let value = if is_optional { self.types.std_type("Option", [seen]) } else { seen };
        Some(self.types.std_type("Result", [value, Ty::UNKNOWN]))
    }
}
