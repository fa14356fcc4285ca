//! Type inference, one item at a time.
//!
//! It need not be complete, only honest: whatever meets an unknown type is noted as having escaped, and a name that
//! cannot be resolved is noted as touching everything of that name.

mod alternatives;
mod autoderef;
mod calls;
mod exprs;
mod forwarding;
mod handovers;
mod items;
mod lookup;
mod operators;
mod pats;
mod serde;
mod solve;
mod traits;
mod typed;
mod unify;

use std::cell::Cell;

use self::solve::Obligation;
pub(crate) use self::traits::Answer;
pub(crate) use self::typed::Typed;
use self::typed::{Palette, Tentative};
use crate::Span;
use crate::model::Model;
use crate::tree::{Body, ExprId, ItemId, Name, TypeRef};
use crate::types::{
    Bound, Fixity, Head, Lowering, Notes, Role, Sight, Sighting, SlotUse, Ty, Types, Unresolved, UseKind,
};

/// What an expression refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    #[default]
    None,
    /// The function, constant, struct or variant that a path or a struct literal names.
    Item(ItemId),
    /// A method, whose receiver is dereferenced so many times and then passed.
    Method { callee: ItemId, derefs: u8, pass: Pass },
    /// A field of a struct, or of a tuple if there is no owner.
    Field { owner: Option<ItemId>, index: u16, derefs: u8 },
}

/// How a method takes its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    Value,
    Shared,
    Unique,
}

/// Where a note comes from.
#[derive(Clone, Copy)]
struct Site {
    expr: Option<ExprId>,
    span: Span,
}

/// A loop or labelled block that `break` can leave.
struct Breakable {
    label: Option<Name>,
    is_loop: bool,
    result: Option<Ty>,
}

struct Inference<'a> {
    types: &'a Types<'a>,
    model: &'a Model,
    owner: ItemId,
    body: &'a Body,
    environment: Vec<Bound>,
    typed: Tentative,
    notes: Notes,
    site: Site,
    vars: Vec<Option<Ty>>,
    /// The unsized type that a variable's value is about to be coerced to.
    unsized_hints: Vec<(u32, Ty)>,
    obligations: Vec<Obligation>,
    /// How many more obligations may be worked on. The types in any further ones escape.
    fuel: usize,
    /// How many more times it may be asked whether a trait holds. After that the answer is "maybe".
    questions: Cell<usize>,
    /// Values handed to unknown code, and whether that happened in an `unsafe` block.
    escapes: Vec<(Ty, Fixity, Site, bool)>,
    returns: Ty,
    breakables: Vec<Breakable>,
    in_unsafe: bool,
    /// Whether a closure or an iterator may be cloned, with whatever it holds.
    hides_clones: bool,
    /// The owner's number within the workspace, and how many slots it has made up.
    numbering: (u32, u32),
}

/// Infers the types in `owner`, which is the `number`th item of the workspace.
pub(crate) fn infer(types: &Types, owner: ItemId, number: u32) -> (Typed, Notes) {
    let model = types.model;
    let no_body = Body::default();
    let body = model[owner].body().unwrap_or(&no_body);
    let mut inference = Inference {
        types,
        model,
        owner,
        body,
        environment: types.environment(owner),
        typed: Tentative::new(body),
        notes: Notes::default(),
        site: Site { expr: None, span: model[owner].name_span },
        vars: Vec::new(),
        unsized_hints: Vec::new(),
        obligations: Vec::new(),
        questions: Cell::new((body.nodes.len() + 64) * 4 * solve::FUEL_PER_EXPR),
        fuel: (body.nodes.len() + 64) * solve::FUEL_PER_EXPR,
        escapes: Vec::new(),
        returns: Ty::UNKNOWN,
        breakables: Vec::new(),
        in_unsafe: false,
        hides_clones: false,
        numbering: (number, 0),
    };
    inference.item();
    inference.finish()
}

impl Inference<'_> {
    fn lowering(&mut self) -> Lowering<'_> {
        Lowering::new(self.model, self.owner, &mut self.notes)
    }

    /// Lowers a type in the body, with a variable for each `_`.
    fn lower(&mut self, ty: &TypeRef) -> Ty {
        let lowered = self.lowering().ty(ty);
        self.fill(&lowered)
    }

    fn note_use(&mut self, ty: &Ty, kind: UseKind) {
        if ty.slot.is_some() {
            self.notes.uses.push(SlotUse { ty: ty.clone(), kind, expr: self.site.expr, span: self.site.span });
        }
    }

    fn note_sight(&mut self, sight: Sight, ty: &Ty) {
        self.notes.sightings.push(Sighting { sight, ty: ty.clone(), span: self.site.span });
    }

    fn note_unresolved(&mut self, name: &Name, role: Role) {
        self.notes.unresolved.push(Unresolved { name: name.clone(), role, expr: self.site.expr, span: self.site.span });
    }

    fn escape(&mut self, ty: &Ty) {
        if !matches!(ty.head, Head::Unknown | Head::Prim(_) | Head::Never) {
            let reason = if self.in_unsafe { Fixity::EscapedUnsafely } else { Fixity::Escaped };
            self.escapes.push((ty.clone(), reason, self.site, self.in_unsafe));
        }
    }

    fn set_link(&mut self, expr: ExprId, link: Link) {
        self.typed.links[expr.0 as usize] = link;
    }

    fn finish(mut self) -> (Typed, Notes) {
        self.solve_all();
        let outlives_all = self.model.std_item("Static");
        for (ty, reason, site, in_unsafe) in std::mem::take(&mut self.escapes) {
            let ty = self.resolved(&ty);
            self.site = site;
            self.hides_clones |= ty.any(&|part| part.head == Head::Closure);
            self.notes.use_all(&ty, UseKind::Fixed(reason), site.expr, site.span);
            // Unknown code may take a reference as a raw pointer, or look at a `'static` type through `Any`.
            if in_unsafe && ty.is_ref() {
                self.note_sight(Sight::Address, ty.arg(0));
            }
            let is_static = |bound: &&Bound| bound.of == Some(outlives_all) && ty.any(&|part| *part == bound.args[0]);
            let seen: Vec<Ty> = self.environment.iter().filter(is_static).map(|bound| bound.args[0].clone()).collect();
            seen.iter().for_each(|param| self.note_sight(Sight::Identity, param));
        }
        let (mut notes, mut palette) = (std::mem::take(&mut self.notes), Palette::new(&self.vars, self.body));
        let in_notes = (notes.uses.iter_mut().map(|it| &mut it.ty))
            .chain(notes.sightings.iter_mut().map(|it| &mut it.ty))
            .chain(&mut notes.hidden)
            .chain(notes.instances.iter_mut().map(|(_, ty)| ty));
        in_notes.for_each(|ty| *ty = palette.resolved(ty));
        let typed = self.typed.packed(palette);
        if self.hides_clones {
            let (clone, span) = (UseKind::Trait(self.model.std_item("Clone")), self.model[self.owner].name_span);
            let is_counted = |part: &Ty| matches!(self.types.std_name(part), Some("Rc" | "Arc"));
            typed
                .of_exprs()
                .filter(|ty| is_counted(ty))
                .for_each(|ty| notes.uses.push(SlotUse { ty: ty.clone(), kind: clone, expr: None, span }));
        }
        (typed, notes)
    }
}
