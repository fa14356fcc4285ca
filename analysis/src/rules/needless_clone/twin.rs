//! Changes a function's signature, or else gives it a private twin with the other signature.

use super::callee::Callee;
use super::patch::Patch;
use crate::facts::{Code, Frequency};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId, Visibility};

/// How a twin is named after its original, and what its comment says of it.
pub(super) struct Role {
    pub suffix: &'static str,
    pub difference: &'static str,
}

impl Callee<'_> {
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
            |it: ItemId| model[it].name == name && model[it].parent.is_some() && !code.facts.model.is_inherent(it);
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
