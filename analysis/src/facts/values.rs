//! Expressions that give the same value each time, for as long as the places that they read stay unchanged.

use super::{Code, Place};
use crate::infer::{Answer, Link};
use crate::tree::{BinaryOp, Expr, ExprId, ItemKind, LocalId};
use crate::types::{Head, Prim, Sight, Ty};

/// Methods of std that give another view or a copy of the same value.
const VIEWS: &[&str] = &["as_str", "as_slice", "as_ref", "clone", "to_owned", "to_string", "to_vec"];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Atom<'a> {
    Place(Place),
    Text(&'a str),
    Operator(BinaryOp),
    End,
}

/// What an expression computes, leaving out borrows and copies. Two that are equal give equal values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stable<'a> {
    atoms: Vec<Atom<'a>>,
    pub may_panic: bool,
    pub allocates: bool,
}

impl Stable<'_> {
    pub fn is_same(&self, other: &Stable) -> bool {
        self.atoms == other.atoms
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.atoms.iter().filter_map(|atom| if let Atom::Place(place) = atom { Some(place) } else { None })
    }

    /// Whether it gives the same value before `region` and everywhere within.
    pub fn is_invariant(&self, code: Code, region: ExprId) -> bool {
        self.places().all(|place| !code.is_declared_within(place.root, region) && !code.changes(place, region))
    }
}

impl<'a> Code<'a> {
    pub fn stable(&self, expr: ExprId) -> Option<Stable<'a>> {
        let mut stable = Stable::default();
        self.describe(expr, &mut stable).map(|()| stable)
    }

    /// Whether looking through a value of this type runs none of the user's code and no unsafe code.
    fn derefs_plainly(&self, ty: &Ty, steps: u8) -> bool {
        let is_plain = ty.is_ref()
            || matches!(
                self.facts.types.std_name(ty),
                Some("Box" | "Rc" | "Arc" | "PooledBox" | "Sc" | "Ref" | "RefMut" | "MutexGuard" | "String" | "Vec")
            );
        steps == 0 || (is_plain && self.derefs_plainly(ty.arg(0), steps - 1))
    }

    /// Whether a raw pointer into the variable is made, through which it could change unseen.
    pub fn has_raw_alias(&self, local: LocalId) -> bool {
        let mut addresses =
            self.facts.inferred.done[self.owner].sightings.iter().filter(|it| it.sight == Sight::Address);
        addresses.any(|it| self.body[local].uses.iter().any(|&used| it.span.contains(self.span(used))))
    }

    /// Whether an expression is a variable, or a field of one, that can be read at any time without an effect.
    pub fn is_plain_place(&self, expr: ExprId) -> bool {
        match (&self.body[expr], self.typed.link(expr)) {
            (Expr::Local(local), _) => !self.has_raw_alias(*local),
            (Expr::Deref(of), _) => self.derefs_plainly(&self.typed[*of], 1) && self.is_plain_place(*of),
            (Expr::Field { base, .. }, Link::Field { owner, derefs, .. }) => {
                let is_union = owner.is_some_and(|it| matches!(self.facts.model[it].kind, ItemKind::Union(_)));
                !is_union && self.derefs_plainly(&self.typed[*base], derefs) && self.is_plain_place(*base)
            }
            _ => false,
        }
    }

    fn describe(&self, expr: ExprId, into: &mut Stable<'a>) -> Option<()> {
        let ty = &self.typed[expr];
        let parts = |into: &mut Stable<'a>, name: Atom<'a>, parts: &[ExprId]| {
            into.atoms.push(name);
            parts.iter().try_for_each(|&part| self.describe(part, into))?;
            into.atoms.push(Atom::End);
            Some(())
        };
        let is_text =
            |of: ExprId| self.typed[of].peeled().head == Head::Prim(Prim::Str) || self.std_type(of) == Some("String");
        match &self.body[expr] {
            _ if !self.body.is_editable(expr) => return None,
            _ if self.is_plain_place(expr) => into.atoms.push(Atom::Place(self.place(expr)?)),
            Expr::Path(_) | Expr::Call { .. } | Expr::Method(_) if !self.facts.is_inert(ty) => return None,
            // An item of an inner block means nothing, or something else, outside it.
            Expr::Path(path) if !self.facts.model[path.scope].span.contains(self.span(self.body.root())) => {
                return None;
            }
            Expr::Literal(_) => into.atoms.push(Atom::Text(self.text(expr))),
            Expr::Path(_) => {
                let item = &self.facts.model[self.callee(expr)?];
                let is_constant = matches!(
                    item.kind,
                    ItemKind::Const { is_static: false, .. } | ItemKind::Variant(_) | ItemKind::Struct(_)
                );
                (is_constant || self.facts.is_frozen(ty) && !self.is_in_unsafe(expr))
                    .then(|| into.atoms.push(Atom::Text(self.text(expr))))?;
            }
            Expr::Borrow { of, mutable: false } => self.describe(*of, into)?,
            Expr::Deref(of) if self.derefs_plainly(&self.typed[*of], 1) => self.describe(*of, into)?,
            Expr::Tuple(elements) | Expr::Array(elements) => parts(into, Atom::Text("("), elements)?,
            Expr::Cast { value, ty: to } if matches!(ty.head, Head::Prim(_)) => {
                parts(into, Atom::Text(self.facts.model.sources.text(to.at.span)), &[*value])?
            }
            Expr::Binary { op: op @ BinaryOp::ArithOp(_), left, right }
                if matches!(ty.head, Head::Prim(_)) && matches!(self.typed[*right].peeled().head, Head::Prim(_)) =>
            {
                into.may_panic = true;
                parts(into, Atom::Operator(*op), &[*left, *right])?;
            }
            Expr::Index { base, index }
                if matches!(self.typed[*base].peeled().head, Head::Slice | Head::Array(_))
                    || self.std_type(*base) == Some("Vec")
                    || is_text(*base) =>
            {
                into.may_panic = true;
                parts(into, Atom::Text("["), &[*base, *index])?;
            }
            Expr::Field { base, name } if matches!(self.typed.link(expr), Link::Field { derefs, .. } if self.derefs_plainly(&self.typed[*base], derefs)) =>
            {
                parts(into, Atom::Text(name), &[*base])?;
            }
            Expr::Call { args, .. }
                if self.std_call(expr) == Some(("From", "from")) && is_text(expr) && is_text(*args.first()?) =>
            {
                into.allocates = true;
                self.describe(args[0], into)?;
            }
            Expr::Call { callee, args }
                if self.callee(expr).is_some_and(|it| !self.facts.model[it].fields().is_empty()) =>
            {
                parts(into, Atom::Text(self.text(*callee)), args)?;
            }
            Expr::Method(call) => {
                self.std_method(expr, VIEWS)?;
                let is_faithful = if call.name == "to_string" {
                    is_text(call.receiver)
                } else {
                    self.facts.is_plain(&self.typed[call.receiver], &["Clone"])
                };
                into.allocates |= !ty.is_ref() && self.is_copy(ty) != Answer::Yes;
                is_faithful.then(|| self.describe(call.receiver, into))??;
            }
            _ => return None,
        }
        Some(())
    }
}
