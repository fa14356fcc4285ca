//! Changes a function's signature, or else gives it a private twin with the other signature.

use super::patch::Patch;
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, Function, Item, ItemId, Origin, Visibility};
use crate::types::Head;
use crate::{Span, TargetKind};

/// How a twin is named after its original, and what its comment says of it.
pub(super) struct Role {
    pub suffix: &'static str,
    pub difference: &'static str,
}

/// A function whose calls all resolve to its own body.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub code: Code<'a>,
    pub item: &'a Item,
    pub function: &'a Function,
}

impl Code<'_> {
    /// Where a call spells the name of its function.
    pub(super) fn callee_name(&self, call: ExprId) -> Option<Span> {
        let (name, after) = match &self.body[call] {
            Expr::Method(method) => {
                (&method.name, self.editable_outer(method.receiver).ok()?.tail().to(self.editable(call).ok()?))
            }
            Expr::Call { callee, .. } => {
                let Expr::Path(path) = &self.body[*callee] else { return None };
                let (name, end) =
                    (&self.facts.model[self.callee(call)?].name, path.segments.last()?.prefix.span.tail());
                let start = end.end.checked_sub(name.len() as u32)?.max(self.editable(*callee).ok()?.start);
                (path.segments.last().map(|it| &it.name).filter(|it| *it == name)?, Span { start, ..end })
            }
            _ => return None,
        };
        let rest = self.facts.model.sources.text(after).trim_start_matches(|c: char| c == '.' || c.is_whitespace());
        let start = after.end - rest.len() as u32;
        rest.starts_with(name.as_str()).then(|| Span { start, end: start + name.len() as u32, ..after })
    }

    /// The expressions whose value the function returns, looking into blocks and branches.
    pub(super) fn results(&self) -> Vec<ExprId> {
        let is_own = |expr: &ExprId| !self.body.ancestors(*expr).any(|it| matches!(self.body[it], Expr::Closure(_)));
        let returned = self.exprs().filter_map(|it| if let Expr::Return(value) = self.body[it] { value } else { None });
        let (mut open, mut results): (Vec<ExprId>, _) = (returned.filter(is_own).collect(), Vec::new());
        open.push(self.body.root());
        while let Some(expr) = open.pop() {
            match &self.body[expr] {
                Expr::Block(block) if block.label.is_none() => open.extend(block.tail),
                Expr::If { then, otherwise: Some(otherwise), .. } => open.extend([*then, *otherwise]),
                Expr::Match { arms, .. } => open.extend(arms.iter().map(|arm| arm.body)),
                _ if self.typed[expr].head == Head::Never => {}
                _ => results.push(expr),
            }
        }
        results
    }

    /// The value of a variable that is declared by a plain `let` and used at `expr` alone, with its statement.
    pub(super) fn sole_value(&self, expr: ExprId) -> Option<(ExprId, ExprId)> {
        let local = &self.body[self.body.local(expr)?];
        let Expr::Declare(declaration) = &self.body[local.binder?] else { return None };
        let is_plain = self.body.simple_binding(declaration.pat).is_some() && declaration.ty.is_none();
        Some((declaration.value?, local.binder?)).filter(|_| is_plain && local.uses == [expr])
    }
}

impl<'a> Callee<'a> {
    pub fn new(code: Code<'a>) -> Option<Callee<'a>> {
        let (model, root) = (code.facts.model, code.body.root());
        let item = &model[code.owner];
        let function = item.function().filter(|it| !it.is_async && !it.is_unsafe)?;
        let is_plain = (item.parent.is_none() || code.facts.types.is_inherent(code.owner))
            && item.attributes.unknown.is_none()
            && !item.attributes.is_foreign_facing
            && code.body.node(root).at.origin == Origin::Source;
        is_plain.then_some(Callee { code, item, function })
    }

    /// Lets a finder look at each function once.
    pub fn at_root(code: Code<'a>, expr: ExprId) -> Option<Callee<'a>> {
        (expr == code.body.root()).then(|| Callee::new(code))?
    }

    pub fn of_call(caller: Code<'a>, call: ExprId) -> Option<Callee<'a>> {
        let is_call = matches!(caller.body[call], Expr::Call { .. } | Expr::Method(_));
        Callee::new(caller.facts.code(caller.callee(call).filter(|it| is_call && !it.is_std())?)?)
    }

    pub fn calls(&self) -> impl Iterator<Item = (Code<'a>, ExprId)> + use<'a> {
        self.code.facts.calls_of(self.code.owner)
    }

    /// Whether every use of it is a call that is known, and no other function stands in for it under another `cfg`.
    pub fn may_change(&self) -> bool {
        let (facts, owner) = (self.code.facts, self.code.owner);
        let is_published = self.item.visibility == Visibility::Public
            && facts.options.closed_world
            && facts.model.crate_of(owner.unit).kind == TargetKind::Lib;
        !facts.exports.contains(owner)
            && !is_published
            && !facts.has_unseen_callers(owner)
            && self.is_alone()
            && facts.model.units_in(self.item.span.file).len() == 1
    }

    fn is_alone(&self) -> bool {
        let (facts, name) = (self.code.facts, &self.item.name);
        match self.item.parent {
            Some(block) => facts.types.inherent_members(facts.types.signatures[block].output.head, name).len() == 1,
            None => facts.model[self.item.scope].names.get(name).is_some_and(|items| items.len() == 1),
        }
    }

    /// Whether a call could name a twin instead, and would keep it from being dead code under any `cfg`.
    pub fn twin_serves(&self, caller: Code, call: ExprId) -> bool {
        let model = caller.facts.model;
        let is_in_scope = self.item.parent.is_some() || model.module_of(model[caller.owner].scope) == self.item.scope;
        let own: Vec<&str> = model.conditions(self.code.owner.unit, self.item.name_span).collect();
        caller.krate() == self.code.krate()
            && caller.owner != self.code.owner
            && is_in_scope
            && model.units_in(caller.span(call).file).len() == model.units_in(self.item.span.file).len()
            && model.conditions(caller.owner.unit, caller.span(call)).all(|it| own.contains(&it))
    }

    /// Has a call name the twin.
    pub fn redirect(&self, patch: &mut Patch, caller: Code, call: ExprId, role: &Role) -> Option<()> {
        patch.replace(caller, caller.callee_name(call)?, format!("{}{}", self.item.name, role.suffix))
    }

    /// The edits that put a changed copy of the function after it, unless an earlier fix already has.
    pub fn twin(&self, mut changes: Patch, role: &Role) -> Option<Patch> {
        let (code, item, model) = (self.code, self.item, self.code.facts.model);
        let (sources, body) = (&model.sources, code.span(code.body.root()));
        // A copy of a `static` in the body would be another `static`.
        let has_items =
            model[code.owner.unit].scopes.iter().any(|scope| body.contains(scope.span) && scope.parent.is_some());
        if has_items || !self.is_alone() || code.exprs().any(|expr| matches!(code.body[expr], Expr::Opaque(_))) {
            return None;
        }
        let name = format!("{}{}", item.name, role.suffix);
        changes.replace(code, item.name_span, &*name)?;
        let text = changes.applied(code, item.name_span.to(item.span));
        let mut patch = Patch::default();
        patch.claim(code, body);
        let mut namesakes = code.facts.inferred.items().filter(|&it| model[it].name == name).map(|it| &model[it]);
        if let Some(other) = namesakes.find(|it| it.parent == item.parent && it.scope == item.scope) {
            let words = |text: &str| text.replace(|c: char| c.is_whitespace() || c == ',', "");
            return (words(sources.text(other.name_span.to(other.span))) == words(&text)).then_some(patch);
        }
        // It would hide a method of that name from a trait, or from what its type dereferences to.
        let is_hiding =
            |it: ItemId| model[it].name == name && model[it].parent.is_some() && !code.facts.types.is_inherent(it);
        let derefs = item
            .parent
            .is_some_and(|it| code.facts.implements_by_hand(&code.facts.types.signatures[it].output, "Deref"));
        if code.facts.inferred.items().any(|it| is_hiding(it) || (derefs && model[it].name == name)) {
            return None;
        }
        let indent = sources.indent(item.name_span);
        let is_kept =
            |line: &&str| ["#[inline", "#[allow", "#[cfg(", "#[track_caller"].iter().any(|it| line.starts_with(it));
        let header = sources.text(item.span.head().to(item.name_span.head()));
        let attributes: String =
            header.lines().map(str::trim).filter(is_kept).map(|it| format!("{indent}{it}\n")).collect();
        let visibility = if item.visibility == Visibility::Private { "" } else { "pub(crate) " };
        let comment = format!("{indent}/// Like `{}`, but {}.", item.name, role.difference);
        patch.replace(code, item.span.tail(), format!("\n\n{comment}\n{attributes}{indent}{visibility}fn {text}"))?;
        Some(patch)
    }

    pub fn is_only_called_by(&self, calls: &[(Code, ExprId)]) -> bool {
        self.may_change() && calls.len() == self.calls().count()
    }

    /// Makes `changes` for the sake of `calls`, each with its own `edits`: in place if it has no other use.
    pub fn change_for(
        &self,
        calls: &[(Code, ExprId)],
        edits: Vec<Patch>,
        changes: Patch,
        role: &Role,
    ) -> Option<Patch> {
        let in_place = calls.first().map(|_| self.is_only_called_by(calls))?;
        let mut patch = if in_place { changes } else { self.twin(changes, role)? };
        for (&(caller, call), mut edits) in calls.iter().zip(edits) {
            if !in_place {
                self.redirect(&mut edits, caller, call, role)?;
            }
            patch.absorb(caller, &edits)?;
        }
        Some(patch)
    }

    /// One report for all of the `calls` that gain, unless each of them is rare.
    pub fn report(
        &self,
        role: &Role,
        message: String,
        calls: &[(Code, ExprId)],
        patch: Patch,
        summary: &str,
    ) -> Option<Report> {
        let label = match calls.len() {
            1 => "in one call".to_owned(),
            count => format!("in {count} calls"),
        };
        calls.iter().any(|(caller, call)| caller.frequency(*call) > Frequency::Rare).then(|| Report {
            owner: self.code.owner,
            subject: role.suffix.trim_start_matches('_').to_owned(),
            span: self.item.name_span,
            message,
            label,
            sites: calls.iter().filter_map(|(caller, call)| caller.site(*call)).collect(),
            fixes: vec![patch.finish(self.code, summary)],
        })
    }
}
