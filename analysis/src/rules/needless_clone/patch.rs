//! Replacements that are gathered before it is known whether they go into a function or into a copy of it.

use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::tree::{Expr, ExprId, LocalId, Location, Origin};
use crate::{Candidate, Span};

#[derive(Clone, Default)]
pub(super) struct Patch(Vec<(Span, String)>);

impl Patch {
    /// Fails on text that a macro quotes.
    pub fn replace(&mut self, code: Code, span: Span, text: impl Into<String>) -> Option<()> {
        let edit = (span, text.into());
        let is_new = !self.0.contains(&edit);
        (!code.facts.model.is_frozen(span)).then(|| self.0.extend(is_new.then_some(edit)))
    }

    pub fn rewrite(&mut self, code: Code, expr: ExprId, text: impl Into<String>) -> Option<()> {
        self.replace(code, code.editable(expr).ok()?, text)
    }

    pub fn surround(&mut self, code: Code, expr: ExprId, before: &str, after: &str) -> Option<()> {
        let span = code.editable(expr).ok().filter(|&span| !code.facts.model.is_frozen(span))?;
        let before = code.shorthand_label(expr) + before;
        let edits = [(span.head(), before), (span.tail(), after.to_owned())];
        self.0.extend(edits.into_iter().filter(|(_, text)| !text.is_empty()));
        Some(())
    }

    /// Puts a unary operator before an expression.
    pub fn prefix(&mut self, code: Code, expr: ExprId, operator: &str) -> Option<()> {
        match code.has_postfix(expr) && !code.is_delimited(expr) {
            true => self.surround(code, expr, &format!("({operator}"), ")"),
            false => self.surround(code, expr, operator, ""),
        }
    }

    /// Puts a method call after an expression.
    pub fn suffix(&mut self, code: Code, expr: ExprId, call: &str) -> Option<()> {
        match code.is_postfix_operand(expr) {
            true => self.surround(code, expr, "", call),
            false => self.surround(code, expr, "(", &format!("){call}")),
        }
    }

    /// Puts text before a pattern or a type.
    pub fn precede(&mut self, code: Code, at: Location, text: &str) -> Option<()> {
        let is_written = matches!(at.origin, Origin::Source | Origin::Argument) && !code.facts.model.is_frozen(at.span);
        is_written.then(|| self.replace(code, at.span.head(), text))?
    }

    /// Keeps other fixes of the same round away from text that this one relies on.
    pub fn claim(&mut self, code: Code, span: Span) {
        let is_edited = self.0.iter().any(|(it, _)| it.file == span.file && it.start < span.end && span.start < it.end);
        if !is_edited {
            self.replace(code, span, code.facts.model.sources.text(span));
        }
    }

    /// Claims a variable's name wherever it is written.
    pub fn claim_local(&mut self, code: Code, local: LocalId) {
        // Other rules give a buffer another type by replacing no more than the expression that makes it.
        let buffer = code.body[local].binder.and_then(|binder| match &code.body[binder] {
            Expr::Declare(declaration) => declaration.value.filter(|&value| code.empty_buffer(value).is_some()),
            _ => None,
        });
        let uses = code.body[local].uses.iter().copied().chain(buffer).map(|used| code.body.node(used).at);
        for at in uses.chain([code.body[code.body[local].pat].at]) {
            if matches!(at.origin, Origin::Source | Origin::Argument) {
                self.claim(code, at.span);
            }
        }
    }

    /// Adds all of `other`, or nothing if the two disagree. A mere claim gives way.
    pub fn absorb(&mut self, code: Code, other: &Patch) -> Option<()> {
        let is_claim = |(span, text): &(Span, String)| code.facts.model.sources.text(*span) == text;
        let clash = |a: &(Span, String), b: &(Span, String)| {
            a.0.file == b.0.file && a.0.start < b.0.end && b.0.start < a.0.end && a != b
        };
        if other.0.iter().any(|new| !is_claim(new) && self.0.iter().any(|old| !is_claim(old) && clash(old, new))) {
            return None;
        }
        self.0.retain(|old| !is_claim(old) || !other.0.iter().any(|new| clash(old, new)));
        let is_open = |new: &&(Span, String)| self.0.iter().all(|old| old != *new && !clash(old, new));
        let added: Vec<(Span, String)> = other.0.iter().filter(is_open).cloned().collect();
        self.0.extend(added);
        Some(())
    }

    /// The text at `span` with the replacements made.
    pub fn applied(mut self, code: Code, span: Span) -> String {
        let sources = &code.facts.model.sources;
        self.0.retain(|(it, _)| span.contains(*it));
        self.0.sort_by_key(|(it, _)| (it.start, it.end));
        let (mut text, mut done) = (String::new(), span.head());
        for (replaced, new) in self.0 {
            text.extend([sources.text(done.to(replaced.head())), &new]);
            done = replaced.tail();
        }
        text + sources.text(done.to(span))
    }

    pub fn finish(self, code: Code, summary: impl Into<String>) -> Step<Candidate> {
        let mut draft = Draft::new(code.facts, summary);
        self.0.into_iter().for_each(|(span, text)| draft.replace(span, text));
        draft.finish()
    }
}
