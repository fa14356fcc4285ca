//! Asks whether a type has a trait, without changing what is inferred.

use super::Inference;
use crate::tree::ItemId;
use crate::types::{Bound, Head, Prim, Ty};

/// Traits that compound types have when their parts do.
pub(super) const STRUCTURAL: &[&str] =
    &["Clone", "Debug", "Display", "LowerHex", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];
/// Traits that run no code of their own, or none beyond their supertraits'.
pub(super) const MARKERS: &[&str] = &[
    "Sized",
    "Send",
    "Sync",
    "Unpin",
    "Static",
    "Copy",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "DerefMut",
    "IndexMut",
];
pub(super) const CALLABLE: &[&str] = &["Fn", "FnMut", "FnOnce"];
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    No,
    Maybe,
    Yes,
}

impl Answer {
    pub fn is_possible(self) -> bool {
        self != Answer::No
    }
}

impl Inference<'_> {
    /// The bounds on `ty` for this trait that come from a where clause, or from its being `dyn` or `impl`.
    pub(super) fn assumed(&self, of: ItemId, ty: &Ty) -> Vec<Bound> {
        let mut own = Vec::new();
        let all = match ty.head {
            Head::Param(_) => &self.environment,
            Head::Dyn(main) | Head::Opaque(main) => {
                let args = [ty.clone()].into_iter().chain(ty.args().iter().cloned()).collect();
                self.types.elaborate(Bound { of: main, args }, &mut own);
                &own
            }
            _ => &own,
        };
        all.iter().filter(|bound| bound.of == Some(of) && bound.args[0].head == ty.head).cloned().collect()
    }

    /// The parameters and result of a type that can be called.
    pub(super) fn call_signature(&self, ty: &Ty) -> Option<[Ty; 2]> {
        if matches!(ty.head, Head::Fn | Head::Closure) {
            return Some([ty.arg(0).clone(), ty.arg(1).clone()]);
        }
        let bound = CALLABLE.iter().find_map(|name| self.assumed(self.model.std_item(name), ty).pop())?;
        Some([bound.args[1].clone(), bound.args[2].clone()])
    }

    /// The parts on which a built-in or derived implementation of the trait depends, if there is one.
    pub(super) fn structural_parts(&self, name: &str, ty: &Ty) -> Option<Vec<Ty>> {
        let is_copying = matches!(name, "Clone" | "Default");
        match ty.head {
            _ if !STRUCTURAL.contains(&name) => None,
            Head::Prim(Prim::Str) | Head::Slice | Head::RefMut if is_copying => None,
            Head::Prim(_) | Head::Ptr | Head::Fn | Head::Closure | Head::Never => Some(Vec::new()),
            Head::Ref if is_copying => Some(Vec::new()),
            Head::Tuple | Head::Array(_) | Head::Slice if name == "Display" => None,
            Head::Ref | Head::RefMut | Head::Tuple | Head::Array(_) | Head::Slice => Some(ty.args().to_vec()),
            Head::Adt(item) if self.model[item].attributes.derives.iter().any(|derive| derive == name) => {
                let parts = ty.args().iter().map(|arg| self.shallow(arg));
                let parts = parts.filter(|arg| arg.head != Head::Prim(Prim::Str) && !self.is_hasher(arg));
                Some(
                    parts
                        .map(|arg| if arg.head == Head::Slice && is_copying { arg.arg(0) } else { arg }.clone())
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn is_hasher(&self, ty: &Ty) -> bool {
        matches!(self.types.std_name(ty), Some("RandomState" | "BuildHasherDefault"))
    }

    /// Matches a type in the header of `block` against `ty`, and collects what the parameters stand for.
    pub(super) fn bind_header(&self, block: ItemId, header: &Ty, ty: &Ty, bound: &mut [Ty]) -> bool {
        let ty = self.shallow(ty);
        match (header.head, ty.head) {
            (Head::Param(param), _) if param.owner == block => {
                let earlier = &mut bound[usize::from(param.index)];
                if matches!(earlier.head, Head::Unknown | Head::Var(_)) {
                    *earlier = ty.clone();
                }
                self.resolved(earlier).could_be(&self.resolved(ty))
            }
            (Head::Unknown | Head::Omitted, _) | (_, Head::Unknown | Head::Var(_)) => true,
            (a, b) => {
                a.kind() == b.kind()
                    && header.args().iter().zip(ty.args()).all(|(a, b)| self.bind_header(block, a, b, bound))
            }
        }
    }

    /// A quick test that rules out most of a trait's many `impl`s, by the two outer levels of a type.
    fn may_match(&self, header: &Ty, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        let is_open = |ty: &Ty| matches!(ty.head, Head::Unknown | Head::Omitted | Head::Var(_) | Head::Param(_));
        let agree = |header: &Ty, ty: &Ty| is_open(header) || is_open(ty) || header.head.kind() == ty.head.kind();
        agree(header, ty) && agree(header.arg(0), self.shallow(ty.arg(0)))
    }

    /// How well an `impl` fits `args`: its subject, and perhaps the trait's arguments.
    pub(super) fn applies(&self, block: ItemId, args: &[Ty], depth: usize) -> Answer {
        let signature = &self.types.signatures[block];
        let header = signature.implements.as_ref().map_or(std::slice::from_ref(&signature.output), |bound| &bound.args);
        if !header.iter().zip(args).all(|(header, arg)| self.may_match(header, arg)) {
            return Answer::No;
        }
        let mut bound = vec![Ty::UNKNOWN; self.model[block].generics.params.len()];
        if !header.iter().zip(args).all(|(header, arg)| self.bind_header(block, header, arg, &mut bound)) {
            return Answer::No;
        }
        // The model lacks many of std's impls, so a failed condition only rules out an impl that is little else.
        let subject = signature.output.peeled();
        if !matches!(subject.head, Head::Param(_)) && self.types.std_name(subject) != Some("Box") {
            return Answer::Yes;
        }
        let mut answers = signature.bounds.iter().map(|condition| match condition.of {
            Some(of) => self.holds_within(of, &condition.args[0].substitute(block, &bound), depth + 1),
            None => Answer::Maybe,
        });
        answers.try_fold(Answer::Yes, |least, next| next.is_possible().then(|| least.min(next))).unwrap_or(Answer::No)
    }

    /// Whether the orphan rule keeps the workspace from implementing a trait for these types. An `impl` for a type
    /// that is not known would seem to fit them.
    fn is_stds_alone(&self, of: ItemId, args: &[Ty]) -> bool {
        of.is_std() && args.iter().all(|arg| self.is_never_local(arg)) && args.len() >= self.input_count(of)
    }

    /// To the orphan rule, a reference or a `Box` is as local as what it points to.
    fn is_never_local(&self, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        match ty.head {
            _ if ty.is_ref() || self.types.std_name(ty) == Some("Box") => self.is_never_local(ty.arg(0)),
            // Any iterator may stand behind an `Iter`.
            Head::Adt(adt) => adt.is_std() && self.model[adt].name != "Iter",
            head => matches!(head, Head::Prim(_) | Head::Tuple | Head::Array(_) | Head::Slice),
        }
    }

    /// The `impl`s of a trait that may fit, those for a particular type first.
    pub(super) fn candidates(&self, of: ItemId, args: &[Ty], depth: usize) -> impl Iterator<Item = (ItemId, Answer)> {
        let heads = [self.shallow(&args[0]).head, Head::Unknown];
        let is_stds_alone = self.is_stds_alone(of, args);
        (heads.into_iter().flat_map(move |head| self.types.impls(of, head)))
            .filter(move |block| block.is_std() || !is_stds_alone)
            .map(move |&block| (block, self.applies(block, args, depth)))
            .filter(|(_, answer)| answer.is_possible())
    }

    /// Blanket impls that refer to each other make the search exponential, so each body has only so many questions.
    fn spend_question(&self) -> bool {
        self.questions.replace(self.questions.get().saturating_sub(1)) > 0
    }

    pub(super) fn holds(&self, of: ItemId, ty: &Ty) -> Answer {
        self.holds_within(of, ty, 0)
    }

    fn holds_within(&self, of: ItemId, ty: &Ty, depth: usize) -> Answer {
        let ty = self.shallow(ty);
        let name = self.model.std_name(of).unwrap_or_default();
        if MARKERS.contains(&name) || name.starts_with("Seen") || name == "From" || !self.assumed(of, ty).is_empty() {
            return Answer::Yes;
        }
        if matches!(ty.head, Head::Unknown | Head::Var(_) | Head::Dyn(None) | Head::Opaque(None))
            || depth > MAX_DEPTH
            || !self.spend_question()
        {
            return Answer::Maybe;
        }
        if CALLABLE.contains(&name) {
            let inner = if ty.is_ref() || ty.is_container() { self.shallow(ty.arg(0)) } else { ty };
            return if self.call_signature(inner).is_some() { Answer::Yes } else { Answer::No };
        }
        let mut by_impl = None;
        for (_, answer) in self.candidates(of, std::slice::from_ref(ty), depth) {
            if answer == Answer::Yes {
                return answer;
            }
            by_impl = Some(answer);
        }
        let by_parts = self
            .structural_parts(name, ty)
            .map(|parts| parts.iter().map(|part| self.holds_within(of, part, depth + 1)).min().unwrap_or(Answer::Yes));
        let may_be_derived =
            ty.adt().is_some_and(|item| self.model[item].attributes.unknown.is_some()) && name == "Display";
        by_impl.max(by_parts).unwrap_or(if may_be_derived { Answer::Maybe } else { Answer::No })
    }
}
