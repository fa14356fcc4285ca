//! Works off trait obligations, and notes which implementations they use.

use std::cell::Cell;
use std::mem;

use super::traits::{CALLABLE, MARKERS, STRUCTURAL};
use super::{Answer, Inference, Link, Site};
use crate::tree::{ExprId, ItemId, Name};
use crate::types::{Bound, Fixity, Head, Prim, Sight, Ty, UseKind};

const MAX_DEPTH: u8 = 10;
/// Obligations that stay open are retried often, so past this many the oldest count as unknown.
const MAX_OPEN: usize = 64;
/// How many obligations an expression may cause on average. Trait-heavy code can ask for exponentially many.
pub(super) const FUEL_PER_EXPR: usize = 16;

pub(super) struct Obligation {
    pub bound: Bound,
    site: Site,
    /// The method that is called, where the obligation comes from calling one.
    method: Option<Name>,
    depth: u8,
    /// How many of its variables had a value when it last proved ambiguous. Until more have, it still is.
    ambiguous_at: Cell<Option<usize>>,
}

/// How many `impl`s fit an obligation.
enum Fit {
    None,
    One(ItemId),
    Several,
}

fn sight(name: &str) -> Option<Sight> {
    Some(match name.strip_prefix("Seen")? {
        "Size" => Sight::Size,
        "Identity" => Sight::Identity,
        "Address" => Sight::Address,
        "Bytes" => Sight::Bytes,
        "Adopted" => Sight::Adopted,
        _ => Sight::Count,
    })
}

impl Inference<'_> {
    pub(super) fn require(&mut self, bound: Bound) {
        self.require_for(bound, None, 0);
    }

    pub(super) fn require_std(&mut self, name: &str, args: impl IntoIterator<Item = Ty>) {
        self.require(Bound { of: Some(self.model.std_item(name)), args: args.into_iter().collect() });
    }

    pub(super) fn require_for(&mut self, bound: Bound, mut method: Option<Name>, depth: u8) {
        let mut all = Vec::new();
        match bound.of.and_then(|of| self.model.std_name(of)) {
            Some(name) if STRUCTURAL.contains(&name) || name == "Copy" => all.push(bound),
            _ => self.types.elaborate(bound, &mut all),
        }
        for bound in all {
            let name = bound.of.and_then(|of| self.model.std_name(of)).unwrap_or_default();
            let method = method.take();
            if let Some(sight) = sight(name) {
                self.note_sight(sight, &bound.args[0]);
            } else if bound.of.is_none() || depth > MAX_DEPTH || self.fuel == 0 {
                bound.args.iter().for_each(|arg| self.escape(arg));
            } else if !MARKERS.contains(&name) {
                self.fuel -= 1;
                let bound = bound.map(|arg| self.fill(arg));
                self.obligations.push(Obligation {
                    bound,
                    site: self.site,
                    method,
                    depth,
                    ambiguous_at: Cell::new(None),
                });
            }
        }
    }

    /// Solves what can be solved. When forced, it also takes an only candidate whose arguments are still open.
    pub(super) fn solve(&mut self, is_forced: bool) {
        let site = self.site;
        let mut is_progressing = true;
        while mem::take(&mut is_progressing) {
            for obligation in mem::take(&mut self.obligations) {
                self.site = obligation.site;
                if self.discharge(&obligation, is_forced).is_some() {
                    is_progressing = true;
                } else {
                    self.obligations.push(obligation);
                }
            }
        }
        self.abandon(self.obligations.len().saturating_sub(MAX_OPEN));
        self.site = site;
    }

    pub(super) fn solve_all(&mut self) {
        self.solve(false);
        self.solve(true);
        self.abandon(self.obligations.len());
    }

    fn abandon(&mut self, count: usize) {
        for obligation in self.obligations.drain(..count).collect::<Vec<Obligation>>() {
            self.site = obligation.site;
            self.give_up(&obligation);
        }
    }

    fn give_up(&mut self, obligation: &Obligation) {
        let (inputs, outputs) = self.inputs_and_outputs(&obligation.bound);
        let conversion = match (obligation.bound.of.and_then(|of| self.model.std_name(of)), inputs) {
            (Some("From"), [target, source]) | (Some("Into"), [source, target]) => Some((source, target)),
            _ => None,
        };
        match conversion.filter(|(_, target)| self.is_boxed_buffer(target)) {
            // Whatever the source is, only an `impl` of std's can make this type, or one that names it.
            Some((source, target)) => {
                let target = self.shallow(target).clone();
                self.note_use(&target, UseKind::Fixed(Fixity::UnknownSource));
                [target.arg(0), source].into_iter().for_each(|arg| self.escape(arg));
            }
            None => inputs.iter().for_each(|arg| self.escape(arg)),
        }
        outputs.iter().for_each(|arg| self.unify(arg, &Ty::UNKNOWN));
        // Any of the workspace's conversions that fits may be the one, and then takes what has just escaped.
        let has_slot = |ty: &Ty| ty.any(&|part| part.slot.is_some());
        if let Some(of) = obligation.bound.of.filter(|&of| self.is_conversion(Some(of)))
            && inputs.iter().any(|arg| has_slot(&self.resolved(arg)))
        {
            let types = self.types;
            for block in types.all_impls(of).filter(|block| !block.is_std()) {
                let header = types.signatures[block].implements.iter().flat_map(|bound| &bound.args);
                if header.clone().any(has_slot) && self.applies(block, inputs, 0).is_possible() {
                    header.for_each(|ty| self.escape(ty));
                }
            }
        }
        self.note_dynamic_call(obligation);
    }

    fn is_boxed_buffer(&self, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        self.types.std_name(ty) == Some("Box") && self.shallow(ty.arg(0)).is_buffer_contents()
    }

    /// How many of a trait's parameters pick the `impl`. The rest are associated types.
    pub(super) fn input_count(&self, of: ItemId) -> usize {
        self.model[of].generics.params.iter().take_while(|param| !param.name.starts_with("Self::")).count()
    }

    /// A bound's arguments for those, and for the rest.
    fn inputs_and_outputs<'b>(&self, bound: &'b Bound) -> (&'b [Ty], &'b [Ty]) {
        bound.args.split_at(bound.of.map_or(0, |of| self.input_count(of)).clamp(1, bound.args.len()))
    }

    /// Notes that any implementation of the trait may run.
    fn note_dynamic_call(&mut self, obligation: &Obligation) {
        if let Some((expr, of)) = self.site.expr.zip(obligation.bound.of) {
            self.note_calls(expr, of, obligation.method.as_ref());
        }
    }

    /// Notes a call of one member of a trait or an `impl` or, with no name, of the whole of it.
    fn note_calls(&mut self, expr: ExprId, parent: ItemId, method: Option<&Name>) {
        match method {
            Some(name) => {
                let named = self.model[parent].members().iter().filter(|&&member| self.model[member].name == *name);
                self.notes.calls.extend(named.map(|&member| (expr, member)));
            }
            None => self.notes.calls.extend((!parent.is_std()).then_some((expr, parent))),
        }
    }

    fn unify_args(&mut self, a: &[Ty], b: &[Ty]) {
        let known = |ty: &Ty| if ty.head == Head::Omitted { Ty::UNKNOWN } else { ty.clone() };
        a.iter().zip(b).for_each(|(a, b)| self.unify(a, &known(b)));
    }

    /// Returns `None` while too little is known.
    fn discharge(&mut self, obligation: &Obligation, is_forced: bool) -> Option<()> {
        let (of, args) = (obligation.bound.of?, &obligation.bound.args);
        let name = self.model.std_name(of).unwrap_or_default();
        let subject = self.shallow(&args[0]).clone();
        let (inputs, _) = self.inputs_and_outputs(&obligation.bound);
        let nested =
            |this: &mut Self, args: Vec<Ty>| this.require_for(Bound { of: Some(of), args }, None, obligation.depth + 1);
        match subject.head {
            Head::Var(_) if matches!(name, "PartialEq" | "PartialOrd") && is_forced && args.len() > 1 => {
                self.unify(&args[0], &args[1])
            }
            Head::Var(_) => return None,
            Head::Never => {}
            Head::Unknown if name == "PartialEq" && args.len() > 1 => {
                self.compare_with_unknown(&args[1]);
                self.note_dynamic_call(obligation);
            }
            Head::Unknown => self.give_up(obligation),
            _ if CALLABLE.contains(&name) => match self.call_signature(&subject) {
                Some(signature) => self.unify_args(&args[1..], &signature),
                None if subject.is_ref() || subject.is_container() => {
                    self.note_use(&subject, UseKind::Trait(of));
                    nested(self, vec![subject.arg(0).clone(), args[1].clone(), args[2].clone()]);
                }
                None => self.give_up(obligation),
            },
            _ if self.assume(obligation, &subject, inputs) => {}
            _ if name == "From" && self.is_identity(&subject, &args[1])? => self.unify(&subject, &args[1]),
            _ => {
                let is_open = inputs.iter().any(|arg| matches!(self.shallow(arg).head, Head::Var(_)));
                match self.fit(obligation, of, inputs) {
                    Fit::None if matches!(name, "PartialEq" | "PartialOrd") && args.len() > 1 => {
                        self.compare(obligation, &subject, is_forced)?
                    }
                    Fit::None => self.derived(obligation, name, &subject),
                    Fit::One(_) if is_open && !is_forced && of.is_std() => return None,
                    Fit::One(block) => self.confirm(obligation, block),
                    Fit::Several => return None,
                }
            }
        }
        Some(())
    }

    /// An `impl` for a particular type wins over blanket ones.
    fn fit(&self, obligation: &Obligation, of: ItemId, inputs: &[Ty]) -> Fit {
        let settled = Some(inputs.iter().map(|arg| self.settled_variables(arg)).sum());
        if obligation.ambiguous_at.get() == settled {
            return Fit::Several;
        }
        let is_blanket = |block: ItemId| matches!(self.types.signatures[block].output.head, Head::Param(_));
        let mut blocks = self.candidates(of, inputs, 0).map(|(block, _)| block);
        let Some(first) = blocks.next() else { return Fit::None };
        if !blocks.any(|rival| is_blanket(first) || !is_blanket(rival)) {
            return Fit::One(first);
        }
        // An `impl` for a type that is not modelled seems to fit anything, but cannot overlap one that really does.
        let is_known = |ty: &Ty| !ty.any(&|part| part.head == Head::Unknown);
        if self.is_conversion(Some(of)) && inputs.iter().all(|arg| is_known(&self.resolved(arg))) {
            let header = |block: ItemId| self.types.signatures[block].implements.iter().flat_map(|it| &it.args[..2]);
            let mut known = self.candidates(of, inputs, 0).filter(|&(block, _)| header(block).all(is_known));
            if let (Some((block, Answer::Yes)), None) = (known.next(), known.next()) {
                return Fit::One(block);
            }
        }
        obligation.ambiguous_at.set(settled);
        Fit::Several
    }

    /// Whether `From` converts a type to itself, once that can be told.
    fn is_identity(&self, target: &Ty, source: &Ty) -> Option<bool> {
        let source = self.shallow(source);
        let is_same =
            source.head.kind() == target.head.kind() && self.resolved(source).could_be(&self.resolved(target));
        (!matches!(source.head, Head::Var(_))).then_some(is_same)
    }

    /// Discharges the obligation by a where clause, or by the trait of a `dyn` or `impl` type.
    fn assume(&mut self, obligation: &Obligation, subject: &Ty, inputs: &[Ty]) -> bool {
        let Some(of) = obligation.bound.of else { return false };
        let mut bounds = self.assumed(of, subject);
        bounds.retain(|bound| {
            bound.args.iter().zip(inputs).all(|(given, wanted)| given.could_be(&self.resolved(wanted)))
        });
        match &bounds[..] {
            [] => return false,
            [bound] => self.unify_args(&obligation.bound.args[1..], &bound.args[1..]),
            _ => obligation.bound.args[1..].iter().for_each(|arg| self.unify(arg, &Ty::UNKNOWN)),
        }
        // Where a generic parameter is given its type, all of that type's methods count as called.
        if obligation.method.is_some() || !matches!(subject.head, Head::Param(_)) {
            self.note_dynamic_call(obligation);
        }
        true
    }

    fn confirm(&mut self, obligation: &Obligation, block: ItemId) {
        let (Some(of), Some(header)) = (obligation.bound.of, &self.types.signatures[block].implements) else { return };
        let mut instance = self.instance(block, UseKind::Trait(of));
        let header = header.map(|arg| self.instantiate(&mut instance, arg));
        self.unify_args(&obligation.bound.args, &header.args);
        for bound in &self.types.signatures[block].bounds {
            let bound = bound.map(|arg| self.instantiate(&mut instance, arg));
            self.require_for(bound, None, obligation.depth + 1);
        }
        let Some(expr) = self.site.expr.filter(|_| !block.is_std()) else { return };
        let own = obligation.method.as_ref().and_then(|name| self.model.member(block, name));
        self.note_calls(expr, block, own.and(obligation.method.as_ref()));
        match (own, self.typed.link(expr)) {
            (Some(callee), Link::Method { derefs, pass, .. }) => {
                self.set_link(expr, Link::Method { callee, derefs, pass })
            }
            (Some(callee), Link::Item(_)) => self.set_link(expr, Link::Item(callee)),
            (None, _) if !of.is_std() => self.note_calls(expr, of, obligation.method.as_ref()),
            _ => {}
        }
    }

    fn derived(&mut self, obligation: &Obligation, name: &str, subject: &Ty) {
        let Some(parts) = self.structural_parts(name, subject) else {
            // A generic parameter has what its caller was made to prove.
            return if matches!(subject.head, Head::Param(_)) && obligation.bound.args.len() == 1 {
            } else {
                self.give_up(obligation)
            };
        };
        self.hides_clones |=
            name == "Clone" && (subject.head == Head::Closure || self.types.std_name(subject) == Some("Iter"));
        let of = obligation.bound.of;
        of.inspect(|&of| self.note_use(subject, UseKind::Trait(of)));
        for part in parts {
            self.require_for(Bound { of, args: vec![part; obligation.bound.args.len()] }, None, obligation.depth + 1);
        }
    }

    /// `==` looks through nothing, so with other text it picks the same blanket `impl`, one of text, or none.
    fn compare_with_unknown(&mut self, operand: &Ty) {
        match self.resolved(operand).peeled() {
            text if self.types.std_name(text) == Some("String") => {
                self.note_use(text, UseKind::Fixed(Fixity::Compared))
            }
            _ => self.escape(operand),
        }
    }

    /// `left == right` or `left < right`, where std or a derive provides the operator.
    fn compare(&mut self, obligation: &Obligation, left: &Ty, is_forced: bool) -> Option<()> {
        let of = obligation.bound.of?;
        let right = self.shallow(&obligation.bound.args[1]).clone();
        let is_sequence =
            |ty: &Ty| matches!(ty.head, Head::Slice | Head::Array(_)) || self.types.std_name(ty) == Some("Vec");
        let is_text =
            |ty: &Ty| ty.head == Head::Prim(Prim::Str) || matches!(self.types.std_name(ty), Some("String" | "Cow"));
        let (both_sequences, both_text) = (is_sequence(left) && is_sequence(&right), is_text(left) && is_text(&right));
        let nested = |this: &mut Self, a: &Ty, b: &Ty| {
            this.require_for(Bound { of: Some(of), args: vec![a.clone(), b.clone()] }, None, obligation.depth + 1);
        };
        match right.head {
            Head::Var(_) if !is_forced && (is_text(left) || is_sequence(left) || left.is_ref()) => return None,
            Head::Unknown if self.model[of].name == "PartialEq" => self.compare_with_unknown(left),
            Head::Unknown => self.escape(left),
            Head::Ref | Head::RefMut => nested(self, if left.is_ref() { left.arg(0) } else { left }, right.arg(0)),
            _ if left.is_ref() && !matches!(right.head, Head::Var(_)) => nested(self, left.arg(0), &right),
            _ if both_sequences || both_text => {
                [left, &right].into_iter().for_each(|side| self.note_use(side, UseKind::Trait(of)));
                if left.head == right.head {
                    self.notes.same.push((left.slot, right.slot));
                }
                if both_sequences {
                    nested(self, left.arg(0), right.arg(0));
                }
            }
            _ => {
                self.unify(left, &right);
                self.derived(obligation, &self.model[of].name, left);
            }
        }
        Some(())
    }
}
