//! Families that change together: their uses, what may notice the change, and what stands for them in a report.

use super::Usage;
use crate::edit::Step;
use crate::facts::{Code, Facts, Family};
use crate::tree::{CrateId, Expr, ItemId, LocalId, Origin};
use crate::types::{Head, Mention, Sight, Ty};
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

    fn types<'s>(&'s self) -> impl Iterator<Item = &'a Ty>
    where
        'a: 's,
    {
        self.families().iter().flat_map(|family| family.types())
    }

    /// The types of what the values hold: elements, or keys and values.
    fn contents(&self) -> Vec<&'a Ty> {
        let mut contents: Vec<&Ty> = Vec::new();
        for part in self.types().flat_map(|ty| ty.args()) {
            if !contents.contains(&part) {
                contents.push(part);
            }
        }
        contents
    }

    fn krate(&self) -> CrateId {
        let named = self.families().iter().flat_map(|family| &family.mentions).map(|(owner, _)| *owner);
        let using = self.families().iter().flat_map(|family| &family.uses).map(|(owner, _)| *owner);
        let owner = self.field().map(|(owner, _)| owner).into_iter().chain(named).chain(using).next();
        self.facts().model[owner.expect("a family has a type, so it is named or used").unit].krate
    }

    fn is_in_place_in(&self, ty: &Ty) -> bool {
        self.facts().inline_parts(ty).iter().any(|part| self.is_member(part))
    }

    /// Blocks the change if the program looks at the size, or else the bytes, of an owner.
    fn keep_unseen(&self, sight: Sight) -> Step {
        refuse_look(sight, self.facts().sighting(sight, self.krate(), |seen| self.is_in_place_in(seen)))
    }

    /// The same, among the types that are known.
    fn keep_known_owners_unseen(&self, sight: Sight) -> Step {
        refuse_look(sight, self.facts().sighting_of_known(sight, self.krate(), |seen| self.is_in_place_in(seen)))
    }

    /// Only std's collections may outlive what their contents borrow, and the compiler cannot check users.
    fn keep_lifetimes(&self) -> Step {
        let (facts, model) = (self.facts(), self.facts().model);
        let whole = self.types().next().and_then(|ty| facts.families.of(ty)).filter(|_| self.field().is_some());
        let mut owners = whole.into_iter().flat_map(|whole| facts.owners_of(whole.id, |_| true));
        let may_borrow = self
            .contents()
            .iter()
            .any(|it| facts.may_borrow(it) || it.any(&|part| matches!(part.head, Head::Param(_))));
        match owners.find(|&owner| may_borrow && facts.exports.contains(owner)).map(|owner| &model[owner]) {
            Some(owner) => Err(Blocker::new(
                format!("the exported `{}` would be stricter about lifetimes", owner.name),
                owner.name_span,
            )),
            None => Ok(()),
        }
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

fn refuse_look(sight: Sight, sighting: Option<Span>) -> Step {
    let reason = match sight {
        Sight::Size => "the size of its owner is observed",
        _ => "the bytes of its owner are reinterpreted",
    };
    sighting.map_or(Ok(()), |span| Err(Blocker::new(reason, span)))
}
