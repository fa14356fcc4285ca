//! The retyping engine: changes the type of a whole family of pointers.
//!
//! Each kind of change lists the uses that it keeps as they are, and those that it can repair. Any other use blocks it.

mod borrows;
mod buffers;
mod erase;
mod fuse;
mod growth;
mod kin;
mod maps;
mod moves;
mod refills;
mod rename;

pub(crate) use self::buffers::{Ability, Buffers, Counter, Storage};
pub(crate) use self::fuse::Fusion;
pub(crate) use self::growth::fits_frame;
pub(crate) use self::kin::Kin;
pub(crate) use self::maps::Maps;
pub(crate) use self::moves::moves_everything;
pub(crate) use self::rename::Replacement;
use crate::edit::{Draft, Step};
use crate::facts::{Code, Facts, Family, Frequency};
use crate::tree::{CrateId, Expr, ExprId, ItemId, Origin};
use crate::types::{Head, SlotUse, Ty, UseKind};
use crate::{Blocker, Edit, Span};

/// A family of `Box`, `Rc` or `Arc` that the workspace itself allocates.
pub(crate) struct Pointers<'a> {
    pub facts: &'a Facts<'a>,
    pub family: &'a Family<'a>,
    /// What they point to. There are several where generics or aliases differ.
    pub pointees: Vec<&'a Ty>,
    /// The expressions that allocate.
    pub sites: Vec<(Code<'a>, ExprId)>,
    /// The item that stands for the family, and the place in it: a field if there is one.
    pub home: (ItemId, Span),
}

/// One use, with the names that allow-lists match on.
#[derive(Clone, Copy)]
pub(crate) struct Usage<'a> {
    pub what: What<'a>,
    pub ty: &'a Ty,
    /// Missing for a use that a derive makes.
    pub at: Option<(Code<'a>, ExprId)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum What<'a> {
    /// One of the type's own functions.
    Own(&'a str),
    /// Another function of std that takes or returns the type.
    Other(&'a str),
    Trait(&'a str),
    Macro,
    Deref,
    AutoDeref,
    Unsize,
}

impl<'a> Usage<'a> {
    pub fn new(facts: &'a Facts<'a>, owner: ItemId, used: &'a SlotUse) -> Usage<'a> {
        let what = match used.kind {
            UseKind::Call(function) => match facts.types.std_function(function) {
                Some((owner, name)) if Some(owner) == facts.types.std_name(&used.ty) => What::Own(name),
                _ => What::Other(&facts.model[function].name),
            },
            UseKind::Trait(of) => What::Trait(&facts.model[of].name),
            UseKind::Macro => What::Macro,
            UseKind::Deref => What::Deref,
            UseKind::AutoDeref => What::AutoDeref,
            UseKind::Unsize | UseKind::Fixed(_) => What::Unsize,
        };
        Usage { what, ty: &used.ty, at: facts.code(owner).zip(used.expr), span: used.span }
    }

    /// The blocker for a use that is on no allow-list.
    pub fn refusal(&self) -> Blocker {
        let reason = match self.what {
            What::Own("as_ptr" | "into_raw" | "from_raw" | "leak") | What::Trait("Pointer") => {
                "its address is taken".to_owned()
            }
            What::Own(name) | What::Other(name) => format!("`{name}` is called on it"),
            What::Trait(name) => format!("its `{name}` implementation is used"),
            What::Unsize => "it is coerced to an unsized type".to_owned(),
            What::Macro | What::Deref | What::AutoDeref => "it is used in a way that cannot be rewritten".to_owned(),
        };
        Blocker::new(reason, self.span)
    }

    /// The expression that makes a new allocation, if this use does.
    fn allocation(&self, is_box: bool) -> Option<(Code<'a>, ExprId)> {
        let (code, expr) = self.at.filter(|(code, _)| code.facts.types.std_name(self.ty) != Some("Weak"))?;
        let allocates =
            matches!(self.what, What::Own("new" | "new_cyclic") | What::Trait("From" | "Default" | "FromIterator"))
                || (is_box && self.what == What::Trait("Clone"));
        allocates.then(|| (code, code.call_of(expr).map_or(expr, |(call, _)| call)))
    }
}

impl<'a> Kin<'a> for Pointers<'a> {
    fn facts(&self) -> &'a Facts<'a> {
        self.facts
    }

    fn families(&self) -> &[&'a Family<'a>] {
        std::slice::from_ref(&self.family)
    }
}

impl<'a> Pointers<'a> {
    /// The pointers of a family that no other code needs as they are.
    pub fn new(facts: &'a Facts<'a>, family: &'a Family<'a>) -> Option<Pointers<'a>> {
        (!family.may_be_needed() && !family.is_whole).then(|| Pointers::of(facts, family))?
    }

    /// What `find` has to say about the other families, if their pooled twins would do.
    pub fn search_constrained<R>(facts: &Facts, find: fn(&Pointers) -> Option<R>) -> Vec<R> {
        let constrained = facts.families.all().iter().filter(|family| family.may_be_needed() || family.is_whole);
        let open = constrained.filter(|family| family.blocker(rename::coped_with(family)).is_ok());
        open.filter_map(|family| find(&Pointers::of(facts, family)?)).collect()
    }

    fn of(facts: &'a Facts<'a>, family: &'a Family<'a>) -> Option<Pointers<'a>> {
        if !matches!(family.name, "Box" | "Rc" | "Arc") || family.is_exported {
            return None;
        }
        let mut pointees: Vec<&Ty> = Vec::new();
        for pointee in family.types().map(|ty| ty.arg(0)) {
            if !pointees.contains(&pointee) {
                pointees.push(pointee);
            }
        }
        let field =
            family.main_field(facts.model).map(|(owner, index)| (owner, facts.model[owner].fields()[index].span));
        let mut pointers = Pointers {
            facts,
            family,
            pointees,
            sites: Vec::new(),
            home: field.or(family.mentions.first().map(|(owner, it)| (*owner, it.name.span)))?,
        };
        pointers.sites = pointers.usages().filter_map(|usage| usage.allocation(family.name == "Box")).collect();
        if pointers.usages().any(|usage| usage.at.is_none() && usage.what == What::Trait("Default")) {
            pointers.sites.extend(pointers.derived_defaults());
        }
        let is_counted = |(code, expr): &(Code, ExprId)| !facts.is_test_only(code.owner, code.span(*expr));
        pointers.pointees.first()?;
        // A pointer that is handed over raw is there for its address, and a box of nothing allocates nothing.
        let is_raw = pointers.has_use(|what| matches!(what, What::Own("into_raw" | "from_raw" | "leak")));
        let mut sized = pointers.pointees.iter().filter(|pointee| !matches!(pointee.head, Head::Dyn(_)));
        if is_raw || (family.name == "Box" && sized.all(|pointee| facts.size_of(pointee) == Some(0))) {
            return None;
        }
        let first = pointers.sites.iter().copied().find(is_counted)?;
        if field.is_none() {
            pointers.home = (first.0.owner, first.0.span(first.1));
        }
        Some(pointers)
    }

    /// The calls of a derived `Default` that fills one of the family's fields.
    fn derived_defaults(&self) -> Vec<(Code<'a>, ExprId)> {
        let is_owner = |ty: &Ty| self.family.fields.iter().any(|&(owner, _)| ty.adt() == Some(owner));
        let model = self.facts.model;
        let units = model.unit_ids().filter(|&unit| model[unit].krate == self.krate());
        let items = units.flat_map(|unit| model.items_of(unit));
        let exprs =
            items.filter_map(|item| self.facts.code(item)).flat_map(|code| code.exprs().map(move |expr| (code, expr)));
        exprs
            .filter(|(code, expr)| is_owner(&code.typed[*expr]) && code.std_call(*expr) == Some(("Default", "default")))
            .collect()
    }

    pub fn has_use(&self, test: impl Fn(What) -> bool) -> bool {
        self.usages().any(|usage| test(usage.what))
    }

    pub fn krate(&self) -> CrateId {
        self.facts.model[self.home.0.unit].krate
    }

    pub fn is_sized(&self) -> bool {
        !self.pointees.iter().any(|pointee| pointee.is_unsized()) && !self.has_use(|what| what == What::Unsize)
    }

    /// Whether they point to a `str` or a slice.
    pub fn is_buffer(&self) -> bool {
        self.pointee().is_buffer_contents() && !self.has_use(|what| what == What::Unsize)
    }

    /// Whether the pointee holds a pointer of this same family, as the nodes of a list or a tree do.
    pub fn is_recursive(&self) -> bool {
        self.pointees.iter().any(|pointee| self.facts.owned_parts(pointee).iter().any(|part| self.is_member(part)))
    }

    pub fn frequency(&self) -> Frequency {
        let outside_tests =
            self.sites.iter().filter(|(code, expr)| !self.facts.is_test_only(code.owner, code.span(*expr)));
        outside_tests.map(|(code, expr)| code.frequency(*expr)).max().unwrap_or(Frequency::Rare)
    }

    /// The most telling spelling of the pointee.
    pub fn pointee(&self) -> &'a Ty {
        let named = self.pointees.iter().find(|pointee| {
            !matches!(pointee.head, Head::Unknown | Head::Param(_))
                && !matches!(pointee.arg(0).head, Head::Param(param) if !self.facts.model[param.owner].is_adt())
        });
        self.pointees.iter().find(|pointee| pointee.is_unsized()).or(named).unwrap_or(&self.pointees[0])
    }

    pub fn pointee_name(&self) -> String {
        self.facts.types.display(self.pointee())
    }

    /// The pointer that an expression looks through, if it is that expression's direct operand.
    fn operand(&self, code: Code, expr: ExprId) -> Option<ExprId> {
        let operand = match &code.body[expr] {
            Expr::Deref(of) | Expr::Field { base: of, .. } | Expr::Index { base: of, .. } | Expr::Borrow { of, .. } => {
                *of
            }
            Expr::Method(call) => call.receiver,
            _ => return None,
        };
        self.is_member(code.typed[operand].peeled()).then_some(operand)
    }

    /// Has the compiler confirm that each constructor is std's, by passing its result through `function`.
    fn witness_constructors(&self, draft: &mut Draft, function: &str) {
        for usage in self.usages().filter(|usage| usage.what == What::Own("new") && usage.allocation(false).is_some()) {
            if let Some((code, (call, _))) = usage.at.and_then(|(code, path)| Some((code, code.call_of(path)?)))
                && code.body.node(call).at.origin != Origin::Assembled
            {
                draft.witness(code.span(call), function);
            }
        }
    }

    /// Has the compiler prove that nothing clones the pointers, by putting a stand-in without `Clone` in their place.
    fn witness_sole_owner(&self, draft: &mut Draft) -> Step {
        for mention in self.mentions() {
            let mention = mention?;
            let is_new = |usage: Usage| {
                usage.what == What::Own("new")
                    && usage.at.is_some_and(|(code, path)| {
                        usage.span.contains(mention.name.span)
                            && code
                                .call_of(path)
                                .is_some_and(|(call, _)| code.body.node(call).at.origin != Origin::Assembled)
                    })
            };
            if !self.usages().any(is_new) {
                draft.witness_edit(Edit::Replace {
                    span: mention.name.span,
                    text: "alloctune_witness::Sole".to_owned(),
                });
            }
        }
        self.witness_constructors(draft, "sole");
        // Two owners compare equal without a look at the value, and a sole owner cannot be told from itself.
        let comparison = self.usages().find(|usage| matches!(usage.what, What::Trait("PartialEq" | "Eq")));
        match comparison.filter(|usage| !self.facts.is_reflexive(usage.ty.arg(0))) {
            Some(usage) => Err(Blocker::new(
                "it is compared, which skips the value's own `eq` for one and the same pointer,",
                usage.span,
            )),
            None => Ok(()),
        }
    }

    /// Blocks a change that would give an exported type other auto traits.
    fn keep_auto_traits(&self) -> Step {
        let owners = self.facts.owners_of(self.family.id, |_| true);
        match owners.into_iter().find(|&owner| self.facts.exports.contains(owner)).map(|owner| &self.facts.model[owner])
        {
            Some(owner) => {
                Err(Blocker::new(format!("the exported `{}` would get other auto traits", owner.name), owner.name_span))
            }
            None => Ok(()),
        }
    }
}
