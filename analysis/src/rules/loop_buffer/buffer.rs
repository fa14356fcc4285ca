//! A local buffer whose allocation could serve again.

use super::refill::Start;
use crate::Candidate;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand};
use crate::rules::Report;
use crate::tree::{Declaration, Expr, ExprId, LocalId, LoopHead};
use crate::types::{Head, Prim, Ty};

/// What can be done with a hash table without seeing its order, which depends on its capacity.
const UNORDERED: &[&str] =
    &["insert", "contains", "contains_key", "get", "get_mut", "entry", "remove", "len", "is_empty", "extend", "clear"];

#[derive(Clone, Copy)]
pub(super) struct Buffer<'a> {
    pub code: Code<'a>,
    pub statement: ExprId,
    pub declaration: &'a Declaration,
    pub made: ExprId,
    pub local: LocalId,
    pub start: Start<'a>,
}

impl<'a> Buffer<'a> {
    pub fn at(code: Code<'a>, statement: ExprId) -> Option<Buffer<'a>> {
        let Expr::Declare(declaration) = &code.body[statement] else { return None };
        let (made, (local, _)) = (declaration.value?, code.body.simple_binding(declaration.pat)?);
        let (start, uses) = (Start::of(code, declaration)?, &code.body[local].uses);
        let is_changed = uses.iter().any(|&used| code.demand(used) == Demand::Unique);
        let stays = |&used: &ExprId| keeps_allocation(code, used) && !code.is_moved_into_closure(used, local);
        let is_reusable = !uses.is_empty()
            && uses.iter().all(stays)
            && (is_changed || !start.needs_change())
            && code.facts.is_inert(&code.typed[made])
            && !code.is_in_unsafe(statement);
        is_reusable.then_some(Buffer { code, statement, declaration, made, local, start })
    }

    /// The same, if it is made once for each call of its function, and has a type that can be written anywhere.
    pub fn once_a_call(code: Code<'a>, statement: ExprId) -> Option<(Buffer<'a>, String)> {
        let is_nameable = |part: &Ty| {
            matches!(part.head, Head::Tuple | Head::Prim(Prim::Int(1..) | Prim::Bool | Prim::Char))
                || matches!(code.facts.types.std_name(part), Some("Vec" | "String"))
        };
        let buffer = Buffer::at(code, statement)?;
        let ty = &code.typed[buffer.made];
        let is_vague = ty.any(&|part| !is_nameable(part) || (part.head == Head::Tuple && part.args().len() == 1));
        let is_nested =
            code.body.ancestors(statement).any(|it| matches!(code.body[it], Expr::Loop { .. } | Expr::Closure(_)));
        let is_plain =
            !code.awaits(code.body.root()) && !code.is_gated_within(code.span(statement), code.span(code.body.root()));
        // One that is only lent has been lifted out of a callee, and goes no higher.
        let is_lent = |&used: &ExprId| {
            code.body.parent(used).is_some_and(|it| matches!(code.body[it], Expr::Borrow { mutable: true, .. }))
        };
        (!is_vague && !is_nested && is_plain && !code.body[buffer.local].uses.iter().all(is_lent))
            .then(|| (buffer, code.facts.types.display(ty)))
    }

    pub fn old_name(&self) -> &'a str {
        &self.code.body[self.local].name
    }

    /// The name that it can have if it is declared before `statement`.
    pub fn name_before(&self, statement: ExprId, names: &mut Names) -> String {
        match clashes(self.code, self.local, statement) {
            true => names.fresh(&[&format!("{}_buffer", self.old_name())]),
            false => self.code.written_name(self.local).to_owned(),
        }
    }

    /// Replaces the declaration by `first` and what refills the buffer, and gives each use the text that `adapt` has
    /// for it, if any.
    pub fn reuse(
        &self,
        draft: &mut Draft,
        name: &str,
        first: String,
        adapt: impl Fn(ExprId) -> Option<String>,
    ) -> Step {
        let code = self.code;
        code.may_change_capacity(self.made)?;
        let is_renamed = name != code.written_name(self.local);
        for &used in &code.body[self.local].uses {
            match (drained(code, used), adapt(used).or(is_renamed.then(|| name.to_owned()))) {
                (Some(whole), _) => draft.replace(code.editable(whole)?, format!("{name}.drain(..)")),
                (None, Some(text)) => draft.replace(code.editable(used)?, text),
                // A fix that turns this copy into a move must not be made as well.
                (None, None) => code
                    .body
                    .parent(used)
                    .into_iter()
                    .filter(|&it| code.copied(it).is_some())
                    .for_each(|it| draft.claim(code, it)),
            }
        }
        match code.std_type(self.made) {
            Some("Vec") => draft.witness(code.editable(self.made)?, "std_vec"),
            Some("String") => draft.witness(code.editable(self.made)?, "std_string"),
            _ => {}
        }
        let (span, mut lines) = (code.editable(self.statement)?, vec![first]);
        lines.extend(self.start.refill(code, draft, name, self.made));
        draft.replace(span, lines.join(&format!("\n{}", code.facts.model.sources.indent(span))));
        Ok(())
    }

    pub fn report(&self, when: &str, fix: Step<Candidate>) -> Report {
        let (code, name) = (self.code, self.old_name());
        let report =
            code.report(self.made, name, format!("`{name}` is made anew in {when}"), "allocated each time", fix);
        Report { sites: [report.sites, code.growth_sites(self.local)].concat(), ..report }
    }
}

/// The expression that consumes the buffer element by element, and so can drain it.
fn drained(code: Code, used: ExprId) -> Option<ExprId> {
    let parent = code.body.parent(used).filter(|_| matches!(code.std_type(used), Some("Vec" | "VecDeque")))?;
    let is_looped_over = |it: ExprId| {
        code.body.parent(it).is_some_and(
            |outer| matches!(code.body[outer], Expr::Loop { head: LoopHead::For { over, .. }, .. } if over == it),
        )
    };
    match code.std_call(parent) {
        Some((_, "extend")) => code.body.method(parent).filter(|call| call.receiver != used).map(|_| used),
        Some((_, "into_iter")) => {
            // Collecting a vector's own iterator reuses its allocation.
            code.adapters(parent)
                .pop()
                .filter(|_| code.only_steps_through(parent, &[]))
                .filter(|&end| is_looped_over(end) || matches!(code.typed[end].head, Head::Prim(_)))
                .map(|_| parent)
        }
        _ => is_looped_over(used).then_some(used),
    }
}

/// Whether the use leaves the buffer's allocation with its variable.
fn keeps_allocation(code: Code, used: ExprId) -> bool {
    let outer = code.body.ancestors(used).find(|&it| !matches!(code.body[it], Expr::Borrow { .. }));
    if code.std_type(used).is_some_and(|name| name.starts_with("Hash")) {
        return outer.and_then(|it| code.std_method(it, UNORDERED)).is_some_and(|call| call.receiver == used);
    }
    // How much a reader is asked for at once depends on the spare room.
    let is_read_into = outer.and_then(|it| code.body.method(it)).is_some_and(|call| call.name.starts_with("read_to"));
    let is_swapped = outer.is_some_and(|it| {
        code.body.method(it).is_none() && matches!(code.std_call(it), Some(("", "take" | "replace" | "swap")))
    });
    (code.demand(used) <= Demand::Unique && !is_read_into && !is_swapped) || drained(code, used).is_some()
}

/// Whether the variable, if it were declared before `statement`, could be confused with another name.
fn clashes(code: Code, local: LocalId, statement: ExprId) -> bool {
    let (name, start) = (&code.body[local].name, code.body.node(statement).first);
    let reached = (start.0..=code.body.parent(statement).unwrap_or(statement).0).map(ExprId);
    let mut namesakes = code.locals().filter(|&it| it != local && code.body[it].name == *name);
    let is_declared_later =
        |it: LocalId| code.body[it].binder.is_some_and(|binder| code.body.node(binder).first > statement);
    namesakes.any(|it| {
        code.is_declared_within(it, statement)
            || (!is_declared_later(it) && code.body[it].uses.iter().any(|&used| used >= start))
    }) || reached.into_iter().any(|it| match &code.body[it] {
        Expr::Path(path) => matches!(&path.segments[..], [only] if only.name == *name),
        Expr::Opaque(words) => words.contains(name),
        _ => false,
    })
}
