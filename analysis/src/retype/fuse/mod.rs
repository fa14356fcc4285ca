//! Makes a struct that lives behind a pointer its own handle, to one allocation with its fields and its boxed tail.
//!
//! The struct keeps its name and its impls, and derefs to a new struct with the other fields. So references to it stay
//! as they are, and the pointer is erased.

mod definition;
mod literals;

use super::erase::erase_mention;
use super::{Kin, Pointers, Usage, What};
use crate::edit::{Draft, Step};
use crate::facts::{Code, Demand, Family};
use crate::infer::{Link, Pass};
use crate::tree::{Expr, ExprId, ItemId, ItemKind, LoopHead, PatKind};
use crate::types::{Head, Prim, Sight, Ty, UseKind};
use crate::{Blocker, Candidate, Library, Span};

/// A family of pointers to a struct with a `Box<[T]>` or `Box<str>` field.
pub(crate) struct Fusion<'a> {
    pointers: &'a Pointers<'a>,
    pub owner: ItemId,
    /// The position of that field.
    pub index: usize,
    tail: &'a Family<'a>,
    /// The tail's `[T]` or `str`.
    contents: &'a Ty,
}

/// Which of the tail's accessors the program calls.
#[derive(Default)]
struct Lent {
    shared: bool,
    unique: bool,
}

impl<'a> Fusion<'a> {
    pub fn new(pointers: &'a Pointers<'a>) -> Option<Fusion<'a>> {
        let facts = pointers.facts;
        let owner = pointers.pointee().adt().filter(|&adt| !adt.is_std() && !facts.exports.contains(adt))?;
        let (item, fields) = (&facts.model[owner], &facts.types.signatures[owner].inputs);
        let is_tail = |ty: &Ty| {
            facts.types.std_name(ty) == Some("Box") && matches!(ty.arg(0).head, Head::Slice | Head::Prim(Prim::Str))
        };
        let index = fields.iter().rposition(is_tail)?;
        let is_plain = matches!(item.kind, ItemKind::Struct(_))
            && fields.len() > 1
            && !item.fields()[0].name.starts_with(char::is_numeric)
            && item.generics.params.is_empty()
            && !item.generics.has_lifetimes;
        let is_only = pointers.pointees.iter().all(|pointee| pointee.adt() == Some(owner)) && pointers.is_sized();
        let tail = facts.families.of(&fields[index]).filter(|_| is_plain && is_only)?;
        Some(Fusion { pointers, owner, index, tail, contents: fields[index].arg(0) })
    }

    fn is_counted(&self) -> bool {
        self.pointers.family.name != "Box"
    }

    fn ty(&self) -> &'a Ty {
        &self.pointers.facts.types.signatures[self.owner].output
    }

    fn refuse<T>(&self, reason: &str) -> Step<T> {
        Err(Blocker::new(reason, self.pointers.facts.model[self.owner].name_span))
    }

    pub fn fuse(&self) -> Step<Candidate> {
        let (pointers, facts) = (self.pointers, self.pointers.facts);
        pointers.family.blocker(&[])?;
        self.tail.blocker(&[])?;
        pointers.keep_allocator()?;
        self.keep_behaviour()?;
        let item = &facts.model[self.owner];
        let summary = format!("keep `{}` and its `{}` in one allocation", item.name, item.fields()[self.index].name);
        let mut draft = Draft::new(facts, summary);
        draft.need(Library::Runtime);
        pointers.witness_constructors(&mut draft, "std_pointer");
        let mut erased: Vec<Span> = Vec::new();
        for usage in pointers.usages() {
            erased.extend(self.erase_use(&mut draft, usage)?);
        }
        for mention in pointers.mentions() {
            erase_mention(&mut draft, mention?, &erased)?;
        }
        let mut lent = Lent::default();
        for code in facts.inferred.items().filter_map(|item| facts.code(item)) {
            self.repair_body(&mut draft, code, &mut lent)?;
        }
        self.redefine(&mut draft, &lent)?;
        draft.finish()
    }

    fn keep_behaviour(&self) -> Step {
        let (pointers, facts, ty) = (self.pointers, self.pointers.facts, self.ty());
        let attributes = &facts.model[self.owner].attributes;
        // The parts are dropped in another order, and a closure captures all of them.
        if !facts.is_inert(ty) || !facts.clone_is_alike(self.contents, pointers.krate()) {
            return self.refuse("making or dropping its parts may have an effect");
        }
        if attributes.is_foreign_facing {
            return self.refuse("its representation is fixed");
        }
        let holds_owner = |seen: &Ty| facts.inline_parts(seen).iter().any(|part| part.adt() == Some(self.owner));
        let mut sights = [Sight::Size, Sight::Address, Sight::Bytes].into_iter();
        if let Some(span) = sights.find_map(|sight| facts.sighting(sight, pointers.krate(), holds_owner)) {
            return Err(Blocker::new("its size or its address is observed", span));
        }
        let copies = facts.implements_by_hand(ty, "Clone") || facts.derives(ty, "Clone") && !facts.is_frozen(ty);
        let skips_comparison = pointers.has_use(|what| what == What::Trait("PartialEq")) && !facts.is_reflexive(ty);
        if self.is_counted() && (copies || skips_comparison) {
            return self.refuse("its value and its pointer are cloned or compared differently");
        }
        facts.crossing(self.tail).filter(|_| pointers.family.name == "Rc").cloned().map_or(Ok(()), Err)
    }

    /// `Rc::clone(&pointer)` becomes a clone of the handle.
    fn erase_use(&self, draft: &mut Draft, usage: Usage) -> Step<Option<Span>> {
        match usage
            .at
            .filter(|(code, expr)| usage.what == What::Trait("Clone") && matches!(code.body[*expr], Expr::Path(_)))
        {
            Some((code, path)) => {
                match code.call_of(path).and_then(|(call, args)| Some((call, &code.body[*args.first()?]))) {
                    Some((call, &Expr::Borrow { of, .. }))
                        if code.is_postfix_operand(of) && !code.typed[of].is_ref() =>
                    {
                        draft.rewrap(code.editable(call)?, code.editable_outer(of)?, "", ".clone()");
                    }
                    _ => draft.replace(code.editable(path)?, "Clone::clone"),
                }
                Ok(Some(code.span(path)))
            }
            None => self.pointers.erase_use(draft, usage),
        }
    }

    fn repair_body(&self, draft: &mut Draft, code: Code, lent: &mut Lent) -> Step {
        let is_owner = |ty: &Ty| ty.peeled().adt() == Some(self.owner);
        let mut patterns = code.body.pats.iter().zip((0..).map(crate::tree::PatId));
        if let Some((pat, _)) =
            patterns.find(|(pat, id)| matches!(pat.kind, PatKind::Record(..)) && is_owner(&code.typed[*id]))
        {
            return Err(Blocker::new("a pattern takes it apart", pat.at.span));
        }
        for expr in code.exprs() {
            match (&code.body[expr], code.typed.link(expr)) {
                (Expr::Record(record), _) if is_owner(&code.typed[expr]) => {
                    self.repair_literal(draft, code, expr, record)?
                }
                (_, Link::Field { owner, index, .. }) if owner == Some(self.owner) => {
                    let demand = code.demand(expr);
                    let is_changed = matches!(demand, Demand::Unique | Demand::Write);
                    if demand == Demand::Move || is_changed && self.is_counted() || code.is_in_unsafe(expr) {
                        return Err(Blocker::new("a field is used in a way that cannot be rewritten", code.span(expr)));
                    }
                    if usize::from(index) == self.index {
                        self.lend_tail(draft, code, expr, is_changed)?;
                        *(if is_changed { &mut lent.unique } else { &mut lent.shared }) = true;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Calls an accessor in place of the field, wherever only the box's contents are wanted.
    fn lend_tail(&self, draft: &mut Draft, code: Code, field: ExprId, is_changed: bool) -> Step {
        let refusal = || Blocker::new("its tail is used as a box of its own", code.span(field));
        let (parent, span) = (code.body.parent(field).ok_or_else(refusal)?, code.editable(field)?);
        let outside = code.body.parent(parent).map(|it| &code.body[it]);
        match (&code.body[parent], code.typed.link(parent)) {
            (Expr::Method(call), Link::Method { callee, derefs, pass })
                if call.receiver == field && callee.is_std() =>
            {
                match &*call.name {
                    "as_ref" | "as_mut" if derefs == 0 => draft.reframe(code.editable(parent)?, span, "", ""),
                    "to_string" => {}
                    _ if derefs > 0 && pass != Pass::Value && code.facts.model.is_inherent(callee) => {}
                    _ => return Err(refusal()),
                }
            }
            // The accessor borrows the whole handle before the index is worked out.
            (Expr::Index { base, index }, _) if *base == field => {
                if is_changed && code.place(field).is_none_or(|it| code.uses_within(it.root, *index).next().is_some()) {
                    return Err(refusal());
                }
            }
            (Expr::Deref(_), _) => {}
            (Expr::Format(format), _)
                if format.holes.iter().any(|hole| hole.value == field && hole.style != "Pointer") => {}
            (Expr::Borrow { .. }, _)
                if is_coerced(code, parent)
                    || matches!(outside, Some(Expr::Loop { head: LoopHead::For { .. }, .. })) =>
            {
                draft.reframe(code.editable(parent)?, span, "", "");
            }
            _ => return Err(refusal()),
        }
        let written = code.facts.model.sources.text(span).rsplit('.').next().unwrap_or_default();
        let name = Span { start: span.end - written.len() as u32, ..span };
        draft.replace(name, format!("{}{}()", self.accessor(), if is_changed { "_mut" } else { "" }));
        Ok(())
    }
}

/// Whether a reference to a box is coerced to one to its contents, at once or as the value of its block.
fn is_coerced(code: Code, borrow: ExprId) -> bool {
    let mut places =
        [borrow].into_iter().chain(code.body.ancestors(borrow)).take_while(|&it| code.body.value_of(it) == borrow);
    places.any(|place| code.uses_at(place).any(|kind| kind == UseKind::AutoDeref))
}
