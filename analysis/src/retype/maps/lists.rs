//! What a map needs in order to become a list, which has entries and iterators of its own.

use super::{Maps, WALKS};
use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::retype::{Kin, What};
use crate::tree::{Expr, ExprId, Origin, PatId, PatKind};
use crate::types::{Sight, Ty};
use crate::{Blocker, Candidate};

impl<'a> Maps<'a> {
    /// The runtime's module with the entries and iterators of the list.
    fn list_module(&self) -> &'static str {
        if self.is_tree() { "alloctune::btree_map" } else { "alloctune::small_map" }
    }

    /// Where the runtime has the map itself.
    fn list_home(&self) -> &'static str {
        if self.is_tree() { "alloctune" } else { self.list_module() }
    }

    pub(super) fn keep_order_unseen(&self) -> Step {
        let odd = self.usages().find(|usage| !self.facts.orders_plainly(usage.ty.arg(0)));
        odd.map_or(Ok(()), |it| Err(Blocker::new("its keys may change, or be compared by hand-written code", it.span)))
    }

    pub(super) fn list(&self, name: &str) -> Step<Candidate> {
        self.usages().find(|it| it.what == What::Own("drain")).map_or(Ok(()), |usage| Err(usage.refusal()))?;
        self.contents().into_iter().try_for_each(|part| self.facts.keep_contents_in_place(part, self.krate()))?;
        self.keep_unseen(Sight::Size)?;
        self.keep_unseen(Sight::Bytes)?;
        self.keep_lifetimes()?;
        self.keep_walks_alike()?;
        let mut draft = Draft::new(self.facts, format!("keep the entries of `{name}` in a list while they are few"));
        self.rename_iterators(&mut draft)?;
        for (code, call) in self.usages().filter(|it| it.what == What::Own("entry")).filter_map(|it| it.at) {
            patterns_on(code, call)
                .into_iter()
                .try_for_each(|pat| rename_variant(&mut draft, code, pat, self.list_module()))?;
        }
        self.finish(draft, self.list_home())
    }

    /// Only the iterators of std's tree are trusted with their length. That shows in `zip`, and in the room that `collect` makes.
    fn keep_walks_alike(&self) -> Step {
        let is_walk =
            |what: What| what == What::Trait("IntoIterator") || matches!(what, What::Own(it) if WALKS.contains(&it));
        if !self.is_tree() || !self.usages().any(|usage| is_walk(usage.what)) {
            return Ok(());
        }
        if let Some(span) = self.facts.collected_room_observer(self.krate()) {
            return Err(Blocker::new("the capacity of what is collected from it may be observed", span));
        }
        let zip = self.facts.telling_zip(self.krate());
        zip.map_or(Ok(()), |span| Err(Blocker::new("a `zip` may ask one side for another element", span)))
    }

    /// The model does not follow iterators, so this takes all that could be this map's. The compiler refuses a wrong one.
    fn rename_iterators(&self, draft: &mut Draft) -> Step {
        let facts = self.facts;
        let is_ours = |iterator: &Ty| {
            let contents = |map: &Ty| map.args().iter().zip(iterator.args()).all(|(own, its)| own.could_be(its));
            self.family.types().any(contents)
        };
        for family in facts.map_iterators(self.family.name) {
            let named = family.mentions.iter().filter(|(owner, it)| {
                is_ours(&it.ty) && facts.model.are_linked(facts.model[owner.unit].krate, self.krate())
            });
            for (_, mention) in named {
                if family.is_exported || mention.name.origin == Origin::Assembled {
                    return Err(Blocker::new("the type of its iterator cannot change", mention.name.span));
                }
                let path = match family.name.strip_prefix("IntoIterOf") {
                    Some(map) => format!("{}::{map}", self.list_home()),
                    None => format!("{}::{}", self.list_module(), family.name),
                };
                draft.replace(mention.name.span, path);
                draft.release(mention.scope, mention.name.span);
            }
        }
        Ok(())
    }
}

/// The patterns that a value is matched against.
fn patterns_on(code: Code, value: ExprId) -> Vec<PatId> {
    match code.body.parent(value).map(|parent| &code.body[parent]) {
        Some(Expr::Match { value: matched, arms }) if *matched == value => arms.iter().map(|arm| arm.pat).collect(),
        Some(Expr::Let { pat, .. }) => vec![*pat],
        Some(Expr::Declare(declared)) => vec![declared.pat],
        _ => Vec::new(),
    }
}

fn rename_variant(draft: &mut Draft, code: Code, pat: PatId, module: &str) -> Step {
    let PatKind::TupleStruct(path, ..) = &code.body[pat].kind else { return Ok(()) };
    let Some(variant) = path.segments.last().filter(|it| matches!(&*it.name, "Occupied" | "Vacant")) else {
        return Err(Blocker::new("its entries are matched under another name", code.body[pat].at.span));
    };
    draft.replace(variant.prefix.span, format!("{module}::Entry::{}", variant.name));
    draft.release(path.scope, variant.prefix.span);
    Ok(())
}
