//! The allow-lists: the uses of a `Vec` or a `String` that survive a change of its type, and what each needs.

use super::{Ability, recycle};
use crate::facts::{Code, Demand, Facts, Families, Family};
use crate::infer::{Answer, Link, Pass};
use crate::retype::{Usage, What};
use crate::tree::{BinaryOp, Expr, ExprId, LoopHead, Origin};
use crate::types::{Head, Mention, Prim, Ty};

pub(super) const FORWARDED_TRAITS: &[&str] =
    &["Clone", "Debug", "Display", "Default", "Eq", "Ord", "Hash", "Deref", "AsRef", "Borrow"];
/// What a `SmallVec` and a `CompactString` do exactly as std does.
const SAME_METHODS: &[&str] = &[
    "new",
    "with_capacity",
    "len",
    "is_empty",
    "push",
    "pop",
    "reserve",
    "reserve_exact",
    "shrink_to_fit",
    "append",
    "as_slice",
    "as_mut_slice",
    "as_str",
    "as_bytes",
    "push_str",
];
/// These drop elements in another order.
const DROPPING_METHODS: &[&str] = &["clear", "truncate", "resize_with", "dedup", "dedup_by_key", "retain_mut"];
/// The methods of `str` that a `CompactString` answers with another of its kind.
const SHADOWED_METHODS: &[&str] =
    &["to_lowercase", "to_uppercase", "to_ascii_lowercase", "to_ascii_uppercase", "repeat"];

/// What must be done to an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Repair {
    /// Convert it back to std's type.
    Leave,
    /// Lend it as std's type.
    Lend { is_mutable: bool },
    /// It lends std's type, which is to be seen as the new one.
    Adopt { is_mutable: bool, is_implicit: bool },
    /// It is a function that copies text, for which the new type's `from` stands in.
    Construct,
    /// It names a function, whose argument is to be converted from std's type, or else back to it.
    Call { enters: bool },
    /// It is an `Option`, whose value is to be converted from std's type, or else back to it.
    Map { enters: bool },
    /// Look at its elements through so many references.
    View(usize),
    /// Iterate over references to its elements.
    Iterate,
    /// Convert it from std's type.
    Enter,
    /// It is a `collect()` that must go on making a `String`.
    Collect,
    /// It is an `as_str()` or `as_slice()`, which becomes a borrow.
    Borrow,
    /// It is an `into()` that now makes the new type, so no other fix may take it away.
    Keep,
    /// It makes an empty value, which the new type spells differently.
    Empty,
}

pub(super) struct Screen<'a> {
    facts: &'a Facts<'a>,
    pieces: &'a Families<'a>,
    ability: Ability,
}

/// One use in a body.
pub(super) struct Site<'s> {
    pub code: Code<'s>,
    pub expr: ExprId,
    /// The call, if `expr` is its callee.
    pub value: ExprId,
    ty: &'s Ty,
    pub is_member: &'s dyn Fn(&Ty) -> bool,
}

pub(super) type Repairs = Option<Vec<(ExprId, Repair)>>;

pub(super) fn keep_if(is_allowed: bool) -> Repairs {
    is_allowed.then(Vec::new)
}

impl<'a> Screen<'a> {
    pub fn new(facts: &'a Facts<'a>, pieces: &'a Families<'a>, ability: Ability) -> Screen<'a> {
        Screen { facts, pieces, ability }
    }

    /// What a piece needs in order to change, if it can.
    pub fn repairs(&self, piece: &'a Family<'a>) -> Option<Vec<(Code<'a>, ExprId, Repair)>> {
        keep_if(matches!(piece.name, "Vec" | "String") && !piece.is_exported && self.can_rename(piece))?;
        let is_member = |ty: &Ty| self.pieces.is_member(ty, piece.id);
        let mut all = Vec::new();
        for usage in piece.uses.iter().map(|&(owner, used)| Usage::new(self.facts, owner, used)) {
            let Some((code, expr)) = usage.at else {
                keep_if(
                    matches!(usage.what, What::Trait(it) if FORWARDED_TRAITS.contains(&it) || it.starts_with("Partial")),
                )?;
                continue;
            };
            let value = code.call_of(expr).map_or(expr, |(call, _)| call);
            let site = Site { code, expr, value, ty: usage.ty, is_member: &is_member };
            let repairs = self.repair(&site, usage.what)?;
            all.extend(repairs.into_iter().map(|(expr, repair)| (code, expr, repair)));
        }
        Some(all)
    }

    /// Whether nothing holds the piece to its type, and each place that names it can be edited.
    fn can_rename(&self, piece: &Family) -> bool {
        let model = self.facts.model;
        let shows_arguments = |it: &Mention| {
            let after = &model.sources[it.name.span.file].text[it.name.span.end as usize..];
            matches!(it.written, Some((_, Some(_)))) == after.trim_start_matches([' ', ':']).starts_with('<')
        };
        let mut mentions = piece.mentions.iter().map(|&(_, it)| it);
        mentions.clone().all(|it| it.name.origin != Origin::Assembled)
            && match self.ability {
                Ability::Recycled => {
                    piece.blocker(&recycle::coped_with(piece)).is_ok()
                        && mentions.all(|it| model.can_edit(it.name.span))
                }
                Ability::Inline | Ability::Shared => !piece.is_fixed() && mentions.all(shows_arguments),
            }
    }

    fn repair(&self, site: &Site, what: What) -> Repairs {
        if self.ability == Ability::Recycled {
            let can_convert = |&(expr, repair): &(ExprId, Repair)| {
                repair == Repair::Empty || self.facts.model.can_convert(site.code.owner, expr)
            };
            return site.recycled(what).filter(|repairs| repairs.iter().all(can_convert));
        }
        keep_if(!site.code.is_in_unsafe(site.expr) && self.facts.model[site.code.owner].function().is_some())?;
        let is_result = (site.is_member)(&site.code.typed[site.value]);
        match what {
            // `vec![value; n]` moves the value into the last place, where `smallvec!` clones it once more.
            What::Macro if self.ability == Ability::Inline && site.repeats_loudly() => None,
            What::Macro | What::Other(_) | What::Trait("ToOwned" | "Join") if is_result => {
                Some(vec![(site.value, Repair::Enter)])
            }
            What::Trait("Join") => keep_if(site.is_text()),
            What::Trait(name) if FORWARDED_TRAITS.contains(&name) => Some(Vec::new()),
            What::Trait("PartialEq" | "PartialOrd") if site.is_text() && self.ability == Ability::Inline => {
                Some(Vec::new())
            }
            What::Trait("PartialEq" | "PartialOrd") => site.comparison(),
            What::Trait("From") => site.conversion(self.ability),
            What::Own("into_bytes" | "into_boxed_str") => Some(vec![(site.receiver()?, Repair::Leave)]),
            // A trait of the workspace that is reached through the type might be implemented for the new one too.
            What::AutoDeref if site.code.body.method(site.expr).is_some() && !site.code.callee(site.expr)?.is_std() => {
                None
            }
            _ if self.ability == Ability::Shared => site.shared(what),
            _ => self.inline(site, what),
        }
    }

    fn inline(&self, site: &Site, what: What) -> Repairs {
        let (code, element) = (site.code, site.ty.arg(0));
        match what {
            What::AutoDeref if site.is_text() && code.std_method(site.expr, SHADOWED_METHODS).is_some() => {
                Some(vec![(site.receiver()?, Repair::View(1))])
            }
            What::Deref | What::AutoDeref | What::Trait("FromIterator") => Some(Vec::new()),
            What::Trait("IntoIterator") => site.consumption(&[]),
            What::Own("new") if site.is_text() => Some(vec![(site.expr, Repair::Empty)]),
            // A `Vec` moves the value into the last place, where a `SmallVec` clones it once more.
            What::Own("resize" | "extend_from_slice") => keep_if(code.is_copy(element) == Answer::Yes),
            What::Own(name) if SAME_METHODS.contains(&name) || name == "into_boxed_slice" => Some(Vec::new()),
            // Like `insert`, `remove` and `drain`, this words its panic differently.
            What::Own("truncate") if site.is_text() => None,
            What::Own(name) if DROPPING_METHODS.contains(&name) => {
                keep_if(site.is_text() || self.facts.is_inert(element))
            }
            What::Own("retain") | What::Trait("Write" | "Add" | "AddAssign" | "Extend") if site.is_text() => {
                Some(Vec::new())
            }
            // Unlike a `Vec`, a `SmallVec` cannot be extended by references to its elements.
            What::Trait("Extend") => {
                let source = &code.typed[*code.body.method(site.expr)?.args.first()?];
                keep_if(!source.is_ref() && source.arg(0).is_ref() == element.is_ref())
            }
            _ => None,
        }
    }
}

impl Site<'_> {
    fn is_text(&self) -> bool {
        self.code.facts.types.std_name(self.ty) == Some("String")
    }

    fn refers_to_member(&self, expr: ExprId) -> bool {
        (self.is_member)(self.code.typed[expr].peeled())
    }

    pub fn receiver(&self) -> Option<ExprId> {
        self.code.body.method(self.expr).map(|call| call.receiver).filter(|&it| self.refers_to_member(it))
    }

    /// The new types compare only with their own kind.
    fn comparison(&self) -> Repairs {
        let operands = match &self.code.body[self.expr] {
            Expr::Binary { op: BinaryOp::CmpOp(_), left, right } => [*left, *right],
            Expr::Format(format) => format.leading[..].try_into().ok()?,
            _ => return Some(Vec::new()),
        };
        match operands.map(|it| self.refers_to_member(it)) {
            [true, true] | [false, false] => Some(Vec::new()),
            [is_left, _] => {
                let (own, other) = (operands[usize::from(!is_left)], &self.code.typed[operands[usize::from(is_left)]]);
                let is_view = matches!(other.peeled().head, Head::Slice | Head::Array(_) | Head::Prim(Prim::Str));
                is_view.then(|| vec![(own, Repair::View(other.references()))])
            }
        }
    }

    /// Whether it is a `vec![value; n]` whose clones can be counted.
    fn repeats_loudly(&self) -> bool {
        let (code, element) = (self.code, self.ty.arg(0));
        matches!(code.body[self.expr], Expr::Vec(inner) if matches!(code.body[inner], Expr::Repeat { .. }))
            && !(code.facts.is_plain(element, &["Clone"]) && code.facts.is_inert(element))
    }

    /// `From`, where it makes a member out of something that the new type takes too.
    fn conversion(&self, ability: Ability) -> Repairs {
        let (code, own) = (self.code, &self.code.typed[self.expr]);
        let (source, target) = match code.body.method(self.expr) {
            Some(call) => (&code.typed[call.receiver], own),
            None if own.head == Head::Fn => (own.arg(0).arg(0), own.arg(1)),
            None => return None,
        };
        keep_if((self.is_member)(target))?;
        let kept = code.body.method(self.expr).map(|_| (self.expr, Repair::Keep)).into_iter().collect();
        match (source.head, source.arg(0).head) {
            (Head::Ref, Head::Slice) => Some(kept),
            (Head::Ref, Head::Prim(Prim::Str)) => self.is_text().then_some(kept),
            (Head::Array(_), _) if ability == Ability::Shared => keep_if(code.allows_rust(74)),
            _ => None,
        }
    }

    fn shared(&self, what: What) -> Repairs {
        let (code, expr) = (self.code, self.expr);
        match (what, &code.body[expr]) {
            (What::Own("len" | "is_empty" | "as_bytes"), Expr::Method(_)) => Some(Vec::new()),
            (What::Own("as_str" | "as_slice"), _) => self.receiver().map(|_| vec![(expr, Repair::Borrow)]),
            (What::Deref | What::AutoDeref, kind) => {
                let is_place = matches!(kind, Expr::Index { .. } | Expr::Deref(_)) && !code.typed[expr].is_ref();
                let is_changed = matches!(code.typed.link(expr), Link::Method { pass: Pass::Unique, .. })
                    || code.typed[expr].head == Head::RefMut
                    || is_place && code.demand(expr) > Demand::Shared;
                keep_if(!is_changed)
            }
            (What::Trait("FromIterator"), _) if !self.is_text() => Some(Vec::new()),
            (What::Trait("FromIterator"), Expr::Method(call)) if call.name == "collect" && call.types.is_empty() => {
                (self.is_member)(&code.typed[expr]).then(|| vec![(expr, Repair::Enter), (expr, Repair::Collect)])
            }
            (What::Trait("Add"), Expr::Binary { left, .. }) => {
                Some(vec![(*left, Repair::Leave), (expr, Repair::Enter)])
            }
            (What::Trait("IntoIterator"), _) => self.iteration(),
            _ => None,
        }
    }

    /// A loop over a shared slice sees references, so one that took the elements gets a copy of them.
    fn iteration(&self) -> Repairs {
        let code = self.code;
        let is_looped_over = code.body.parent(self.expr).is_some_and(
            |parent| matches!(code.body[parent], Expr::Loop { head: LoopHead::For { over, .. }, .. } if over == self.expr),
        );
        let call = code.std_method(self.expr, &["into_iter", "extend", "zip", "chain"]);
        let given = call.map(|call| call.args.first().copied().unwrap_or(call.receiver));
        let source =
            is_looped_over.then_some(self.expr).into_iter().chain(given).find(|&it| self.refers_to_member(it))?;
        match code.typed[source].head {
            Head::RefMut => None,
            Head::Ref => Some(vec![(source, Repair::Iterate)]),
            _ => Some(vec![(source, Repair::Leave)]),
        }
    }
}
