//! Swaps a family's pointer for another that keeps its value at one address.

use super::{Kin, Pointers, Usage, What};
use crate::edit::{Draft, Step};
use crate::facts::{COPED_WITH_BY_WHOLES, Family};
use crate::model::{Namespace, Res};
use crate::tree::Item;
use crate::types::{Fixity, Head, Sight, Ty};
use crate::{Blocker, Candidate, Library, Peer};

/// The largest value that the runtime pools.
const MAX_POOLED_BYTES: u64 = 512;
const FORWARDED_TRAITS: &[&str] = &[
    "Clone",
    "Debug",
    "Display",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Deref",
    "AsRef",
    "AsMut",
    "Borrow",
    "From",
    "FromIterator",
    "Iterator",
];
const SHARED_FUNCTIONS: &[&str] = &[
    "new",
    "as_ref",
    "as_mut",
    "ptr_eq",
    "strong_count",
    "get_mut",
    "make_mut",
    "try_unwrap",
    "into_inner",
    "unwrap_or_clone",
];
const BOXING_METHODS: &[&str] = &["into_boxed_str", "into_boxed_slice"];
const LENIENT: &str = "alloctune::lenient";
const WEAK_FUNCTIONS: &[&str] = &["downgrade", "upgrade", "new_cyclic", "weak_count"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Replacement {
    /// `alloctune::Box`
    PooledBox,
    /// `alloctune::Rc`, with `alloctune::Weak`
    PooledRc,
    /// `alloctune::Sc`
    Sc,
    /// `alloctune::AtomicSc`
    AtomicSc,
    /// std's `Box`
    StdBox,
    /// std's `Rc`
    StdRc,
}

/// `dyn Trait` or `RefCell<dyn Trait>`, for a trait of the workspace.
fn is_object(ty: &Ty) -> bool {
    matches!(ty.head, Head::Dyn(Some(of)) if !of.is_std())
        || (ty.adt().is_some_and(|adt| adt.is_std())
            && !ty.slot.is_some()
            && ty.args().len() == 1
            && is_object(ty.arg(0)))
}

/// What need not keep a family from being pooled.
pub(super) fn coped_with(family: &Family) -> &'static [Fixity] {
    // serde reads an unsized value through std's `Box`. A call that misses a conversion cannot compile.
    match family.types().any(|ty| ty.arg(0).is_unsized()) {
        _ if family.is_whole => COPED_WITH_BY_WHOLES,
        true if family.name == "Box" && !family.fields.is_empty() => &[Fixity::UnknownSource, Fixity::Converted],
        true => &[],
        false if family.name == "Box" => &[Fixity::Serde, Fixity::Arbitrary, Fixity::Forwarded],
        false => &[Fixity::Serde],
    }
}

impl Replacement {
    fn is_std(self) -> bool {
        matches!(self, Replacement::StdBox | Replacement::StdRc)
    }
}

impl Pointers<'_> {
    /// The pooled pointer that counts its owners the way this family does.
    pub fn pooled_twin(&self) -> Replacement {
        match self.family.name {
            "Rc" if self.gets_weak() => Replacement::PooledRc,
            "Rc" => Replacement::Sc,
            "Arc" => Replacement::AtomicSc,
            _ => Replacement::PooledBox,
        }
    }

    pub fn gets_weak(&self) -> bool {
        self.family.types().any(|ty| self.facts.types.std_name(ty) == Some("Weak"))
            || self
                .has_use(|what| matches!(what, What::Own(name) | What::Other(name) if WEAK_FUNCTIONS.contains(&name)))
    }

    /// Whether the pointee is not known to be too large for the pool.
    pub fn may_be_pooled(&self) -> bool {
        self.pointees.iter().all(|pointee| self.facts.size_of(pointee).is_none_or(|size| size <= MAX_POOLED_BYTES))
    }

    pub fn rename(&self, to: Replacement) -> Step<Candidate> {
        self.family.blocker(if to.is_std() { &[] } else { coped_with(self.family) })?;
        let module = if to.is_std() { "" } else { self.runtime_module(to)? };
        let pointee = self.pointee_name();
        let (name, summary) = match to {
            Replacement::PooledBox => ("Box", format!("keep `{pointee}` in a pooled `Box`")),
            Replacement::PooledRc => ("Rc", format!("share `{pointee}` through a pooled `Rc`")),
            Replacement::Sc => ("Sc", format!("share `{pointee}` through a pooled `Sc`")),
            Replacement::AtomicSc => ("AtomicSc", format!("share `{pointee}` through a pooled `AtomicSc`")),
            Replacement::StdBox => ("Box", format!("keep `{pointee}` in a `Box`")),
            Replacement::StdRc => ("Rc", format!("share `{pointee}` through an `Rc`")),
        };
        let mut draft = Draft::new(self.facts, summary);
        self.usages().try_for_each(|usage| self.allow(usage, to))?;
        self.keep_allocator()?;
        if to != self.pooled_twin() {
            self.keep_auto_traits()?;
        }
        if name == "Box" && self.family.name != "Box" {
            self.witness_sole_owner(&mut draft)?;
        } else {
            self.witness_constructors(&mut draft, "std_pointer");
        }
        if !to.is_std() {
            draft.need(Library::Runtime);
            // Where the flow is not known, a bound on serde's traits may pick an `impl`.
            let may_bound = self.family.is_whole && self.facts.model[self.krate()].has(Peer::Serde);
            self.family.peers().chain(may_bound.then_some(Peer::Serde)).for_each(|peer| draft.need_peer(peer));
            self.repair_unsizing(&mut draft)?;
            self.repair_boxing(&mut draft)?;
        }
        let name = if module == LENIENT && name == "Sc" { "Rc" } else { name };
        let names = self.family.names();
        for mention in self.mentions() {
            let (mention, model) = (mention?, self.facts.model);
            if name == "Rc" && !to.is_std() && draft.reimport(module, mention, &names) {
                continue;
            }
            let text = match (to, model.binding(mention.scope, "Box", Namespace::Type)) {
                (Replacement::StdBox, Some(binding)) if binding.meanings[..] != [Res::Item(model.std_item("Box"))] => {
                    "std::boxed::Box".to_owned()
                }
                (Replacement::StdBox, _) => name.to_owned(),
                (Replacement::StdRc, _) => draft.spell_alloc("rc", name, mention.scope, mention.name),
                _ => {
                    let own = match self.facts.types.std_name(&mention.ty) {
                        Some("Weak") => "Weak",
                        Some("Arc") if self.family.is_whole => "AtomicSc",
                        _ => name,
                    };
                    draft.spell(module, own, mention.scope, mention.name)
                }
            };
            draft.replace(mention.name.span, text);
            draft.release(mention.scope, mention.name.span);
        }
        if self.family.name == "Box" {
            let rebound = self.repair_moves(&mut draft, module)?;
            self.repair_borrows(&mut draft, &rebound)?;
        }
        draft.finish()
    }

    /// Where the runtime's pointer comes from. The lenient ones keep the drop check, and have fewer abilities.
    fn runtime_module(&self, to: Replacement) -> Step<&'static str> {
        let Err(blocker) = self.keep_drop_check() else { return Ok("alloctune") };
        let lacks = |what: What| matches!(what, What::Own("new_cyclic") | What::Trait("Iterator"));
        let has_twin =
            to != Replacement::AtomicSc && !self.family.has(Fixity::Conditional) && !self.family.has(Fixity::Arbitrary);
        if has_twin && self.is_sized() && !self.has_use(lacks) { Ok(LENIENT) } else { Err(blocker) }
    }

    fn allow(&self, usage: Usage, to: Replacement) -> Step {
        let is_in_unsafe = usage.at.is_some_and(|(code, expr)| code.is_in_unsafe(expr));
        match usage.what {
            What::Deref | What::AutoDeref => Ok(()),
            _ if is_in_unsafe => Err(Blocker::new("unsafe code uses it", usage.span)),
            What::Own(name) if SHARED_FUNCTIONS.contains(&name) => Ok(()),
            What::Own(name) | What::Other(name) if to == Replacement::PooledRc && WEAK_FUNCTIONS.contains(&name) => {
                Ok(())
            }
            What::Other(name) if to == Replacement::PooledBox && BOXING_METHODS.contains(&name) => Ok(()),
            What::Trait(name) if FORWARDED_TRAITS.contains(&name) => Ok(()),
            What::Unsize if to.is_std() || self.is_object() => Ok(()),
            _ => Err(usage.refusal()),
        }
    }

    /// Only std's buffers box themselves, and only into std's `Box`.
    fn repair_boxing(&self, draft: &mut Draft) -> Step {
        for usage in self.usages().filter(|it| matches!(it.what, What::Other(name) if BOXING_METHODS.contains(&name))) {
            let (code, expr) = usage.at.ok_or_else(|| usage.refusal())?;
            let buffer = code.body.method(expr).ok_or_else(|| usage.refusal())?.receiver;
            let contents = if usage.ty.arg(0).head == Head::Slice { "[_]" } else { "str" };
            let before = format!("alloctune::Box::<{contents}>::from(");
            draft.rewrap(code.editable(expr)?, code.editable(buffer)?, before, ")");
        }
        Ok(())
    }

    /// Only std's pointers become `dyn` by themselves.
    fn repair_unsizing(&self, draft: &mut Draft) -> Step {
        for usage in self.usages().filter(|usage| usage.what == What::Unsize) {
            let objects = self.family.mentions.iter().filter(|(_, mention)| is_object(mention.ty.arg(0)));
            let written = objects.filter_map(|(_, mention)| mention.written?.1);
            let nearest =
                written.min_by_key(|span| (span.file != usage.span.file, span.start.abs_diff(usage.span.start)));
            let ((code, expr), object) = usage.at.zip(nearest).ok_or_else(|| usage.refusal())?;
            let expr = code.body.value_of(expr);
            let before = format!("{}alloctune::unsize!(", code.shorthand_label(expr));
            draft.wrap(code.editable(expr)?, before, format!(" => {})", self.facts.model.sources.text(object)));
        }
        Ok(())
    }

    /// Whether they point to objects of one of the workspace's traits.
    pub fn is_object(&self) -> bool {
        self.pointees.iter().any(|pointee| is_object(pointee))
    }

    /// The pool gives other addresses, and a std pointer must never free one of them.
    pub(super) fn keep_allocator(&self) -> Step {
        for pointee in &self.pointees {
            if let Some(span) = self.facts.sighting_of_known(Sight::Address, self.krate(), |seen| {
                pointee.head == seen.head && seen.could_be(pointee)
            }) {
                return Err(Blocker::new("its address is taken", span));
            }
            let adoption = self.facts.sighting(Sight::Adopted, self.krate(), |seen| seen.could_be(pointee));
            if let Some(span) =
                adoption.filter(|_| self.facts.sighting(Sight::Address, self.krate(), |_| false).is_some())
            {
                return Err(Blocker::new("a raw pointer to its value may be adopted", span));
            }
        }
        // std boxes a full buffer where it lies.
        if self.pointee().is_buffer_contents() {
            self.facts.keep_contents_in_place(self.pointee(), self.krate())?;
        }
        let holds_family = |seen: &Ty| self.facts.inline_parts(seen).iter().any(|part| self.is_member(part));
        match self.facts.sighting_of_known(Sight::Bytes, self.krate(), holds_family) {
            Some(span) => Err(Blocker::new("the bytes of its owner are reinterpreted", span)),
            None => Ok(()),
        }
    }

    /// Only std's pointers may outlive what their value borrows. The compiler checks the workspace, but not its users.
    fn keep_drop_check(&self) -> Step {
        let (facts, model) = (self.facts, self.facts.model);
        let may_borrow = |ty: &Ty| {
            matches!(ty.head, Head::Param(_) | Head::Ref | Head::RefMut | Head::Dyn(_) | Head::Unknown)
                || ty.adt().is_some_and(|adt| model[adt].generics.has_lifetimes)
        };
        if !self.pointees.iter().any(|pointee| pointee.any(&may_borrow)) {
            return Ok(());
        }
        // A type with its own `Drop` already demands that all it borrows is alive.
        let owners = facts.owners_of(self.family.id, |owner| {
            !facts.implements_by_hand(&facts.types.signatures[owner].output, "Drop")
        });
        let is_generic = |owner: &Item| owner.generics.has_lifetimes || !owner.generics.params.is_empty();
        match owners
            .into_iter()
            .filter(|&owner| facts.exports.contains(owner))
            .map(|owner| &model[owner])
            .find(|owner| is_generic(owner))
        {
            Some(owner) => Err(Blocker::new(
                format!(
                    "users may drop the exported `{}` after what it borrows, which only std's pointers allow,",
                    owner.name
                ),
                owner.name_span,
            )),
            None => Ok(()),
        }
    }
}
