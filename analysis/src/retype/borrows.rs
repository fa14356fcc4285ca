//! Repairs borrows of two fields at once, which the compiler tells apart only through std's own `Box`.

use super::moves::Rebound;
use super::{Kin, Pointers, What};
use crate::edit::{Draft, Names, Step, Stretch};
use crate::facts::{Code, Demand, Place};
use crate::infer::Link;
use crate::tree::{Expr, ExprId, LoopHead};
use crate::types::Ty;

/// A field that is reached through one of the family's boxes.
struct Access<'a> {
    code: Code<'a>,
    /// The box, or a reference to it.
    pointer: ExprId,
    place: Place,
    field: &'a str,
    demand: Demand,
}

/// The expression during which a borrow of `place` may stay alive, if it outlasts the expression that takes it.
fn borrow_region(code: Code, place: ExprId) -> Option<ExprId> {
    let holds_borrow =
        |ty: &Ty| ty.any(&|part| part.is_ref() || matches!(code.facts.types.std_name(part), Some("Iter" | "Entry")));
    let mut inner = code.whole_place(place);
    let mut is_borrowed = false;
    for outer in code.body.ancestors(inner) {
        match &code.body[outer] {
            Expr::Declare(_) => return code.body.parent(outer),
            Expr::Let { .. } => {
                return code
                    .body
                    .ancestors(outer)
                    .find(|&it| matches!(code.body[it], Expr::If { .. } | Expr::Loop { .. }));
            }
            Expr::Match { value, .. } | Expr::Loop { head: LoopHead::For { over: value, .. }, .. }
                if *value == inner =>
            {
                return Some(outer);
            }
            Expr::Assign { .. } | Expr::Binary { .. } if code.is_indexed(inner) => return Some(outer),
            Expr::Borrow { .. } | Expr::Method(_) | Expr::Call { .. } => is_borrowed = true,
            _ if !is_borrowed => return None,
            _ => {}
        }
        if !holds_borrow(&code.typed[outer]) || code.body.block(outer).is_some() {
            return Some(outer);
        }
        inner = outer;
    }
    None
}

impl<'a> Pointers<'a> {
    fn accesses(&self, rebound: &Rebound) -> Vec<Access<'a>> {
        let usages = self.usages().filter(|usage| usage.what == What::AutoDeref);
        let accesses = usages.filter_map(|usage| {
            let (code, expr) = usage.at?;
            let Expr::Field { base: pointer, name } = &code.body[expr] else { return None };
            let is_direct = self.operand(code, expr).is_some()
                && !rebound.contains(&(code.owner, *pointer))
                && !code.is_indexed(*pointer);
            Some(Access {
                code,
                pointer: *pointer,
                place: code.place(*pointer).filter(|_| is_direct)?,
                field: name,
                demand: code.demand(expr),
            })
        });
        let mut accesses: Vec<Access> = accesses.collect();
        accesses.sort_by_key(|access| (access.code.owner, access.pointer));
        accesses
    }

    pub(super) fn repair_borrows(&self, draft: &mut Draft, rebound: &Rebound) -> Step {
        for body in self.accesses(rebound).chunk_by(|a, b| a.code.owner == b.code.owner) {
            let code = body[0].code;
            let mut names = Names::new(code);
            let mut repaired: Vec<ExprId> = Vec::new();
            for (at, first) in body.iter().enumerate() {
                let is_held =
                    matches!(first.demand, Demand::Shared | Demand::Unique) && !repaired.contains(&first.pointer);
                let Some(region) = is_held.then(|| borrow_region(code, first.pointer)).flatten() else { continue };
                let clashes = |other: &&Access| {
                    let is_exclusive = first.demand == Demand::Unique || other.demand == Demand::Unique;
                    is_exclusive
                        && other.place == first.place
                        && other.field != first.field
                        && code.body.contains(region, other.pointer)
                };
                if let Some(last) = body[at..].iter().rfind(clashes) {
                    repaired.extend(reborrow(draft, &mut names, first, last.pointer)?);
                }
            }
        }
        Ok(())
    }
}

/// Borrows the whole value once, and has the uses from `first` to `last` go through that. Returns those uses.
fn reborrow(draft: &mut Draft, names: &mut Names, first: &Access, last: ExprId) -> Step<Vec<ExprId>> {
    let code = first.code;
    let Some(stretch) = Stretch::covering(code, first.pointer, last) else { return Ok(Vec::new()) };
    let references = code.typed[first.pointer].references() + 1;
    let declaration = |name: &str| format!("let {name} = &mut {}{};", "*".repeat(references), code.text(first.pointer));
    let uses_in = |stretch: Stretch| {
        code.body[first.place.root].uses.iter().copied().filter(move |&used| stretch.contains(code, used))
    };
    let same_pointer = |used: ExprId| {
        [used]
            .into_iter()
            .chain(code.body.ancestors(used))
            .take_while(|&it| code.place(it).is_some())
            .find(|&it| code.place(it).as_ref() == Some(&first.place))
    };
    let is_looked_through = |&pointer: &ExprId| {
        let link = code.body.parent(pointer).map(|parent| code.typed.link(parent));
        code.has_postfix(pointer)
            && matches!(link, Some(Link::Field { .. } | Link::Method { derefs: 1.., .. }))
            && code.demand(pointer) < Demand::Move
    };
    // Where this repair does not fit, the compiler decides whether one was needed.
    if code.is_declared_within(first.place.root, stretch.first) {
        return Ok(Vec::new());
    }
    let variable = &code.body[first.place.root].name;
    if first.place.fields.is_empty() && variable != "self" && uses_in(stretch).all(|used| is_looked_through(&used)) {
        stretch.declare(draft, code, &declaration(variable))?;
        return Ok(uses_in(stretch).collect());
    }
    let end = if stretch.is_in_block { code.child_towards(stretch.last, last) } else { stretch.last };
    let pointers: Vec<ExprId> = uses_in(Stretch { last: end, ..stretch }).filter_map(same_pointer).collect();
    if !pointers.iter().all(is_looked_through) {
        return Ok(Vec::new());
    }
    let stem = first.place.fields.last().unwrap_or(variable);
    let name = names.fresh(&[stem, &format!("{stem}_mut")]);
    stretch.declare(draft, code, &declaration(&name))?;
    for &pointer in &pointers {
        draft.replace(code.editable_outer(pointer)?, name.as_str());
    }
    Ok(pointers)
}
