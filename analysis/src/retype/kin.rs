//! Families that change together: their uses, and the field or variable that stands for them in a report.

use super::Usage;
use crate::edit::Step;
use crate::facts::{Code, Facts, Family};
use crate::tree::{Expr, ItemId, LocalId, Origin};
use crate::types::{Mention, Ty};
use crate::{Blocker, Span};

/// Families whose type changes together.
pub(crate) trait Kin<'a> {
    fn facts(&self) -> &'a Facts<'a>;

    fn families(&self) -> &[&'a Family<'a>];

    fn is_member(&self, ty: &Ty) -> bool {
        self.families().iter().any(|family| self.facts().families.is_member(ty, family.id))
    }

    /// Each place that names the type, or why it cannot be edited.
    fn mentions<'s>(&'s self) -> impl Iterator<Item = Step<&'a Mention>>
    where
        'a: 's,
    {
        self.families().iter().flat_map(|family| &family.mentions).map(|&(_, mention)| match mention.name.origin {
            Origin::Assembled => Err(Blocker::new("a macro puts its name together", mention.name.span)),
            _ => Ok(mention),
        })
    }

    fn usages<'s>(&'s self) -> impl Iterator<Item = Usage<'a>>
    where
        'a: 's,
    {
        let (facts, uses) = (self.facts(), self.families().iter().flat_map(|family| &family.uses));
        uses.map(move |&(owner, used)| Usage::new(facts, owner, used))
    }

    fn field(&self) -> Option<(ItemId, usize)> {
        self.families().iter().flat_map(|family| &family.fields).copied().min()
    }

    /// The bodies that use the values.
    fn bodies(&self) -> Vec<Code<'a>> {
        let named = self.families().iter().flat_map(|family| &family.mentions).map(|(owner, _)| *owner);
        let uses = self.families().iter().flat_map(|family| &family.uses).filter(|(_, used)| used.expr.is_some());
        let mut owners: Vec<ItemId> = named.chain(uses.map(|(owner, _)| *owner)).collect();
        owners.sort_unstable();
        owners.dedup();
        owners.into_iter().filter_map(|owner| self.facts().code(owner)).collect()
    }

    /// The first variable that is declared with one of the values in it.
    fn variable(&self) -> Option<(Code<'a>, LocalId)> {
        self.bodies().into_iter().find_map(|code| {
            let is_declared =
                |local: LocalId| code.body[local].binder.is_some_and(|it| matches!(code.body[it], Expr::Declare(_)));
            let holds =
                |local: LocalId| code.typed[local].any(&|part| self.is_member(part)) && !code.typed[local].is_ref();
            code.locals().find(|&local| is_declared(local) && holds(local)).map(|local| (code, local))
        })
    }

    /// The item that stands for the values, with the place and the name of their field or variable.
    fn home(&self) -> Option<(ItemId, Span, String)> {
        let by_field = self.field().map(|(owner, at)| {
            let (item, field) = (&self.facts().model[owner], &self.facts().model[owner].fields()[at]);
            (owner, field.span, if field.name.starts_with(char::is_numeric) { &item.name } else { &field.name })
        });
        let by_variable = || {
            let (code, local) = self.variable()?;
            Some((code.owner, code.body[code.body[local].pat].at.span, &code.body[local].name))
        };
        by_field.or_else(by_variable).map(|(owner, span, name)| (owner, span, name.to_string()))
    }
}
