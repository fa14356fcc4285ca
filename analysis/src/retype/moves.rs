//! Repairs moves out of a box, which only std's own `Box` allows.

use super::refills::Refills;
use super::{Kin, Pointers, What};
use crate::Blocker;
use crate::edit::{Draft, Names, Step, Stretch};
use crate::facts::{Code, Demand, Place};
use crate::infer::Link;
use crate::tree::{Expr, ExprId, ItemId, LocalId, PatKind};

/// The uses of boxed variables that now see the value itself.
pub(super) type Rebound = Vec<(ItemId, ExprId)>;

/// What the repairs in one family have done to its variables.
#[derive(Default)]
struct Progress<'a> {
    /// What goes before a box to take its value out.
    into_inner: String,
    rebound: Rebound,
    /// The uses that now take a field out and leave `None`.
    taken: Vec<(ItemId, ExprId)>,
    /// The variables whose `mut` may have to come or go.
    touched: Vec<(Code<'a>, LocalId)>,
}

fn is_mutating(code: Code, used: ExprId) -> bool {
    matches!(code.demand(used), Demand::Unique | Demand::Write | Demand::Unknown)
}

impl Pointers<'_> {
    pub(super) fn repair_moves(&self, draft: &mut Draft, module: &str) -> Step<Rebound> {
        let mut moves: Vec<(Code, ExprId, ExprId)> = Vec::new();
        for usage in self.usages().filter(|usage| matches!(usage.what, What::Deref | What::AutoDeref)) {
            let Some((code, expr)) = usage.at else { continue };
            let Some(boxed) = self.operand(code, expr).filter(|&it| self.is_member(&code.typed[it])) else { continue };
            // Where the demand is not known, the compiler refuses a move.
            if code.demand(boxed) == Demand::Move {
                moves.push((code, expr, boxed));
            }
        }
        // std frees a box that was moved out of at the end of its scope, so its address is not used again before that.
        let address = |&(code, _, boxed): &(Code, ExprId, ExprId)| {
            self.facts.address_taken_within(code.typed[boxed].arg(0), self.krate())
        };
        if let Some(span) = moves.iter().find_map(address) {
            return Err(Blocker::new("it would be freed earlier, and its address is taken", span));
        }
        moves.sort_by_key(|&(code, expr, _)| (code.owner, expr));
        let mut progress = Progress { into_inner: format!("{module}::Box::into_inner("), ..Progress::default() };
        for (code, expr, boxed) in moves {
            if !progress.rebound.contains(&(code.owner, boxed)) {
                self.repair_move(draft, code, expr, boxed, &mut progress)?;
            }
        }
        for &(code, local) in &progress.touched {
            let mut uses =
                code.body[local].uses.iter().filter(|&&used| !progress.rebound.contains(&(code.owner, used)));
            let needs_mut = uses.any(|&used| progress.taken.contains(&(code.owner, used)) || is_mutating(code, used));
            draft.set_mutable(code, local, needs_mut)?;
        }
        Ok(progress.rebound)
    }

    fn repair_move<'a>(
        &self,
        draft: &mut Draft,
        code: Code<'a>,
        expr: ExprId,
        boxed: ExprId,
        progress: &mut Progress<'a>,
    ) -> Step {
        let refills = Refills::after(code, boxed);
        let dropped = refills.dropped_uses();
        let reallocate = |draft: &mut Draft, progress: &mut Progress<'a>| {
            progress.rebound.extend(dropped.iter().map(|&used| (code.owner, used)));
            progress.touched.extend(dropped.first().and_then(|&used| code.body.local(used)).map(|local| (code, local)));
            refills.reallocate(draft)
        };
        let unbox = |draft: &mut Draft, progress: &mut Progress<'a>| {
            reallocate(draft, progress).and(unbox_in_place(draft, code, expr, boxed, &progress.into_inner))
        };
        let Some(place) = code.place(boxed).filter(|_| !moves_everything(code, expr)) else {
            return unbox(draft, progress);
        };
        let root = code.body.subtree(boxed).next().unwrap_or(boxed);
        let sees_old_value = |used: ExprId| code.may_follow(root, used) && !refills.precede(used);
        let later = code.touches(&place, code.body.root()).filter(|&used| sees_old_value(used)).max();
        let stretch = later.filter(|_| root == boxed).and_then(|last| Stretch::covering(code, boxed, last));
        let sees_value = |used: ExprId| is_looked_through(code, used) && !refills.precede(used);
        let stretch = stretch.filter(|stretch| {
            let mut uses = code.body[place.root].uses.iter();
            uses.all(|&used| !stretch.contains(code, used) || sees_value(used) || dropped.contains(&used))
        });
        // Unboxing drops what stays behind earlier than the box would have.
        let is_unnoticed = |end: ExprId| {
            self.facts.is_inert(code.typed[boxed].arg(0)) || (root == boxed && code.ends_scope(end, place.root))
        };
        let is_safe = is_unnoticed(stretch.map_or(boxed, |stretch| stretch.last));
        let part = code.whole_place(boxed);
        match (later, stretch) {
            (None, _) if is_safe && code.repeaters(boxed, place.root).next().is_none() => {
                return unbox(draft, progress);
            }
            (_, Some(stretch)) if is_safe => {
                reallocate(draft, progress)?;
                rebind(draft, code, place.root, stretch, &dropped, progress)?;
            }
            _ if let Some((group, boxes)) = parts_moved_together(code, expr, &place) => {
                return unbox_together(draft, code, group, &boxes, progress);
            }
            _ if code.std_type(part) == Some("Option") && code.is_moved_whole(part) => {
                draft.wrap(code.editable_outer(part)?, "", ".take()");
                progress.taken.push((code.owner, root));
            }
            (None, _) if is_safe => return unbox(draft, progress),
            _ if is_safe => {
                return Err(Blocker::new("a part is moved out of a box that is then used again", code.span(expr)));
            }
            _ => {
                return Err(Blocker::new(
                    "a part is moved out, and the rest has a destructor that must run later,",
                    code.span(expr),
                ));
            }
        }
        progress.touched.push((code, place.root));
        Ok(())
    }
}

fn is_looked_through(code: Code, used: ExprId) -> bool {
    code.body.parent(used).is_some_and(|parent| match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Field { .. }, _) | (_, Link::Method { derefs: 1.., .. }) => code.has_postfix(used),
        (expr, _) => matches!(expr, Expr::Deref(_)),
    })
}

/// Shadows a boxed variable with its value, for a stretch in which it is only looked through.
fn rebind(
    draft: &mut Draft,
    code: Code,
    local: LocalId,
    stretch: Stretch,
    dropped: &[ExprId],
    progress: &mut Progress,
) -> Step {
    let name = &code.body[local].name;
    let uses = code.body[local].uses.iter().copied();
    let inside: Vec<ExprId> = uses.filter(|used| stretch.contains(code, *used) && !dropped.contains(used)).collect();
    for deref in
        inside.iter().filter_map(|&used| code.body.parent(used)).filter(|&it| matches!(code.body[it], Expr::Deref(_)))
    {
        draft.replace(code.editable_outer(deref)?, name.as_str());
    }
    let mutability = if inside.iter().any(|&used| is_mutating(code, used)) { "mut " } else { "" };
    progress.rebound.extend(inside.iter().map(|&used| (code.owner, used)));
    stretch.declare(draft, code, &format!("let {mutability}{name} = {}{name});", progress.into_inner))
}

/// Whether the whole value leaves the box, at once or into one variable for each field.
pub(crate) fn moves_everything(code: Code, expr: ExprId) -> bool {
    let binds_all = |pat| {
        let mut is_complete = true;
        code.body.walk_pat(pat, &mut |part| {
            is_complete &= match &code.body[part].kind {
                PatKind::Bind { by_ref, .. } => !by_ref,
                PatKind::Record(_, fields) => fields.len() == code.facts.types.field_types(&code.typed[part]).len(),
                kind => matches!(kind, PatKind::Tuple(_, None) | PatKind::TupleStruct(_, _, None)),
            };
        });
        is_complete
    };
    match (&code.body[expr], code.body.parent(expr).map(|parent| &code.body[parent])) {
        (Expr::Method(_), _) => true,
        (Expr::Deref(_), Some(Expr::Declare(declaration))) => {
            declaration.otherwise.is_none() && binds_all(declaration.pat)
        }
        (Expr::Deref(_), Some(Expr::Record(record))) => record.rest != Some(expr),
        (Expr::Deref(_), _) => code.is_moved_whole(expr),
        _ => false,
    }
}

/// `(pair.0, pair.1)` or the like, and the box in each operand, if they move all of its fields with nothing in between.
fn parts_moved_together(code: Code, part: ExprId, place: &Place) -> Option<(ExprId, Vec<ExprId>)> {
    let group = code.body.parent(part)?;
    matches!(code.body[group], Expr::Tuple(_) | Expr::Call { .. } | Expr::Record(_)).then_some(())?;
    let mut boxes = Vec::new();
    for operand in code.body.children(group) {
        match code.body[operand] {
            Expr::Field { base, .. } if code.place(base).as_ref() == Some(place) && code.is_moved_whole(operand) => {
                boxes.push(base)
            }
            Expr::Literal(_) | Expr::Local(_) | Expr::Path(_) => {}
            _ => return None,
        }
    }
    let value = code.typed[*boxes.first()?].arg(0);
    let fields = if value.adt().is_some() { code.facts.types.field_types(value).len() } else { value.args().len() };
    let moves_each = boxes.len() == fields && boxes.iter().all(|&it| code.demand(it) == Demand::Move);
    (moves_each && fields > 1).then_some((group, boxes))
}

/// Takes the value out once, just before the expression that takes it apart.
fn unbox_together(draft: &mut Draft, code: Code, group: ExprId, boxes: &[ExprId], progress: &mut Progress) -> Step {
    let name = Names::new(code).fresh(&["parts"]);
    let (open, close) = if code.is_delimited(group) { ("", "") } else { ("(", ")") };
    let before = format!("{open}{{ let {name} = {}{}); ", progress.into_inner, code.text(boxes[0]));
    draft.wrap(code.editable(group)?, before, format!(" }}{close}"));
    for &boxed in boxes {
        draft.replace(code.editable_outer(boxed)?, &name);
        progress.rebound.push((code.owner, boxed));
    }
    Ok(())
}

fn unbox_in_place(draft: &mut Draft, code: Code, expr: ExprId, boxed: ExprId, into_inner: &str) -> Step {
    let inner = code.editable(boxed)?;
    match code.body[expr] {
        Expr::Deref(_) => draft.reframe(code.editable_outer(expr)?, inner, into_inner, ")"),
        _ if code.body.outer(boxed) != inner => draft.reframe(code.body.outer(boxed), inner, into_inner, ")"),
        _ => draft.wrap(inner, into_inner, ")"),
    }
    Ok(())
}
