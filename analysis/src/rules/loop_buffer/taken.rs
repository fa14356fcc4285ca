//! A field's buffer that is taken, read and dropped, so that the field has to grow a new one.

use crate::edit::{Draft, Names, Step, Stretch};
use crate::facts::{Code, Demand, Extent, Frequency, Place};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, LocalId, LoopHead, Visibility};
use crate::types::Head;

/// The place that `mem::take(&mut place)` or `mem::replace(&mut place, empty)` empties.
fn emptied(code: Code, expr: ExprId) -> Option<ExprId> {
    let Expr::Call { args, .. } = &code.body[expr] else { return None };
    let is_emptied = match (code.std_call(expr)?, &args[..]) {
        (("", "take"), _) => true,
        (("", "replace"), &[_, new]) => code.empty_buffer(new).is_some_and(|it| it.capacity.is_none()),
        _ => false,
    };
    let Expr::Borrow { of, .. } = code.body[*args.first()?] else { return None };
    (is_emptied && matches!(code.body[of], Expr::Field { .. }) && code.is_plain_place(of)).then_some(of)
}

/// The field that an expression takes, itself or through a method that does nothing else, and how to write it.
fn taken_field(code: Code, expr: ExprId) -> Option<(Place, String)> {
    if let Some(field) = emptied(code, expr) {
        return Some((code.place(field)?, code.text(field).to_owned()));
    }
    let call = code.body.method(expr).filter(|call| call.args.is_empty() && code.is_plain_place(call.receiver))?;
    let (helper, model) = (code.facts.code(code.callee(expr)?)?, code.facts.model);
    let block = helper
        .body
        .block(helper.body.root())
        .filter(|it| it.statements.is_empty() && code.facts.model.is_inherent(helper.owner))?;
    let field = emptied(helper, block.tail?)?;
    let (Expr::Field { base, name }, Link::Field { owner: Some(owner), index, .. }) =
        (&helper.body[field], helper.typed.link(field))
    else {
        return None;
    };
    let home = model.module_of(model[owner].scope);
    let is_visible = model.outwards(model[code.owner].scope).any(|it| it == home)
        || model[owner].fields()[usize::from(index)].visibility == Visibility::Public;
    let mut place = code.place(call.receiver).filter(|_| is_visible && helper.body.local(*base).is_some())?;
    place.fields.push(name.clone());
    Some((place, format!("{}.{name}", code.text(call.receiver))))
}

/// A statement without its semicolon.
fn action_of(code: Code, statement: ExprId) -> ExprId {
    if let Expr::Statement(inner) = code.body[statement] { inner } else { statement }
}

/// Whether a statement that moves `local` can follow `last`, which has its last use.
pub(super) fn may_follow_with_statement(code: Code, local: LocalId, last: ExprId) -> bool {
    let mut extent = Extent::default();
    code.body[local].uses.iter().for_each(|&used| code.extend_over(used, &mut extent));
    let action = action_of(code, last);
    matches!(code.body[last], Expr::Statement(_) | Expr::Declare(_) | Expr::Loop { head: LoopHead::For { .. }, .. })
        && code.typed[action].head != Head::Never
        && !code.is_gated_within(code.span(last), code.body[code.body[local].pat].at.span)
        && extent.ends.iter().all(|&end| end <= last)
}

/// `let name = mem::take(&mut place);`, and the statements up to the last use of `name`.
struct Taken<'a> {
    code: Code<'a>,
    local: LocalId,
    place: Place,
    field: String,
    stretch: Vec<ExprId>,
}

impl Taken<'_> {
    fn is_read(&self, used: ExprId) -> bool {
        self.code.demand(used) <= Demand::Unique && self.code.captors(used, self.local).next().is_none()
    }

    fn is_untouched(&self, region: ExprId) -> bool {
        self.code.touches(&self.place, region).next().is_none()
    }

    fn give_back(&self, name: &str, indent: &str) -> String {
        format!("{0} = {name};\n{indent}{0}.clear();", self.field)
    }

    /// Adds the branches of an `if` or a `match` that have no use for the buffer. It must have been only read, and
    /// the field left alone, on the way there.
    fn free_branches(&self, expr: ExprId, free: &mut Vec<ExprId>) {
        let code = self.code;
        let (tests, branches): (Vec<ExprId>, Vec<ExprId>) = match &code.body[expr] {
            Expr::Statement(inner) => return self.free_branches(*inner, free),
            Expr::If { condition, then, otherwise } => {
                (vec![*condition], [*then].into_iter().chain(*otherwise).collect())
            }
            Expr::Match { value, arms } => (
                [*value].into_iter().chain(arms.iter().filter_map(|arm| arm.guard)).collect(),
                arms.iter().map(|arm| arm.body).collect(),
            ),
            _ => return,
        };
        let is_done = |&test: &ExprId| {
            let value = if let Expr::Let { value, .. } = code.body[test] { value } else { test };
            let keeps_borrow =
                code.facts.may_borrow(&code.typed[value]) && code.std_method(value, &["parse"]).is_none();
            let mut uses = code.uses_within(self.local, test).peekable();
            self.is_untouched(test) && (uses.peek().is_none() || !keeps_borrow) && uses.all(|used| self.is_read(used))
        };
        for branch in branches.into_iter().filter(|_| tests.iter().all(is_done)) {
            match code.uses_within(self.local, branch).next().is_some() || matches!(code.body[branch], Expr::If { .. })
            {
                true => self.free_branches(branch, free),
                false => free.extend((code.typed[branch].head != Head::Never).then_some(branch)),
            }
        }
    }

    fn in_branches(&self, draft: &mut Draft, name: &str, free: &[ExprId]) -> Step {
        free.iter().try_for_each(|&branch| {
            let first = self.code.contents(branch).first().copied();
            let stretch = Stretch { first: first.unwrap_or(branch), last: branch, is_in_block: first.is_some() };
            let indent = self.code.facts.model.sources.indent(self.code.span(stretch.first));
            let indent = format!("{indent}{}", if first.is_some() { "" } else { "    " });
            stretch.declare(draft, self.code, &self.give_back(name, &indent))
        })
    }

    fn after(&self, draft: &mut Draft, name: &str, last: ExprId) -> Step {
        let span = self.code.editable(last)?;
        let indent = self.code.facts.model.sources.indent(span);
        let text = match self.stretch.iter().all(|&it| self.is_untouched(it)) {
            true => self.give_back(name, indent),
            false => {
                let inner = format!("{indent}    ");
                format!("if {}.is_empty() {{\n{inner}{}\n{indent}}}", self.field, self.give_back(name, &inner))
            }
        };
        draft.replace(span.tail(), format!("\n{indent}{text}"));
        Ok(())
    }
}

pub(super) fn taken_buffer(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let made = declaration.value.filter(|&it| matches!(code.std_type(it), Some("Vec" | "String")))?;
    let ((place, field), (local, _)) = (taken_field(code, made)?, code.body.simple_binding(declaration.pat)?);
    let (block, uses) = (code.body.parent(statement)?, &code.body[local].uses);
    let last = code.child_towards(block, *uses.iter().max()?);
    let stretch: Vec<ExprId> = code.body.children(block).filter(|&it| statement < it && it <= last).collect();
    let is_hidden = |name: &str| {
        code.locals()
            .any(|it| code.body[it].name == name && code.body[it].binder.is_some_and(|it| statement < it && it <= last))
    };
    let taken = Taken { code, local, place, field, stretch };
    // This is the shape that the fix leaves.
    let is_given_back = |&used: &ExprId| matches!(code.body.parent(used).map(|it| &code.body[it]), Some(Expr::Assign { target, .. }) if code.place(*target).as_ref() == Some(&taken.place));
    if code.frequency(made) < Frequency::Repeated
        || is_hidden(&code.body[taken.place.root].name)
        || uses.iter().any(is_given_back)
        || !code.facts.is_inert(&code.typed[made])
        || code.awaits(block)
        || code.is_in_unsafe(made)
    {
        return None;
    }
    let action = action_of(code, last);
    let is_drained = code.std_type(made) == Some("Vec")
        && matches!(code.body[action], Expr::Loop { head: LoopHead::For { over, .. }, .. } if uses[..] == [over]);
    let keeps_owner = |&it: &ExprId| code.touches(&taken.place, it).all(|used| code.demand(used) <= Demand::Unique);
    let is_only_read = (is_drained || uses.iter().all(|&used| taken.is_read(used)))
        && taken.stretch.iter().all(keeps_owner)
        && may_follow_with_statement(code, local, last);
    let (earlier, mut free) = (&taken.stretch[1..], Vec::new());
    if earlier.iter().all(|&it| taken.is_untouched(it) && code.uses_within(local, it).all(|used| taken.is_read(used))) {
        taken.free_branches(last, &mut free);
    }
    (is_only_read || !free.is_empty()).then_some(())?;
    let (old, field) = (&code.body[local].name, &taken.field);
    let fix = code.may_change_capacity(made).and_then(|()| {
        let mut draft = Draft::new(code.facts, format!("give the buffer back to `{field}`"));
        let mut name = code.written_name(local).to_owned();
        if is_hidden(old) {
            name = names.fresh(&["buffer"]);
            draft.rename(code, local, &name, is_drained)?;
        } else if is_drained {
            draft.set_mutable(code, local, true)?;
        }
        if is_drained {
            draft.wrap(code.editable(uses[0])?, "", ".drain(..)");
        }
        if is_only_read { taken.after(&mut draft, &name, last) } else { taken.in_branches(&mut draft, &name, &free) }?;
        draft.finish()
    });
    let message = format!("the buffer of `{field}` is taken only to be read");
    Some(code.report(made, old, message, "the field then grows a new one", fix))
}
