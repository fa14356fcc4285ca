//! Spells a borrow in place of a copy, and a `write!` in place of a `format!`.

use super::{Draft, Step};
use crate::facts::{Code, Copied, Interest};
use crate::tree::{Expr, ExprId, ItemKind, LocalId, Origin};
use crate::types::Head;
use crate::{Blocker, Import};

/// What is written to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sink {
    Text,
    Bytes,
}

impl Code<'_> {
    /// The source of an expression without its parentheses, or the name that a template captures.
    pub fn bare_text(&self, expr: ExprId) -> &str {
        match (&self.body[expr], self.body.node(expr).at.origin) {
            (Expr::Local(local), Origin::Assembled) => &self.body[*local].name,
            (Expr::Path(path), Origin::Assembled) => &path.segments[0].name,
            _ => self.facts.model.sources.text(self.span(expr)),
        }
    }

    /// A variable's name as its declaration spells it.
    pub fn written_name(&self, local: LocalId) -> &str {
        let pattern = self.facts.model.sources.text(self.body[self.body[local].pat].at.span);
        pattern.split_whitespace().last().unwrap_or(pattern)
    }

    /// The expression as it must be written before `.method()`.
    pub fn receiver_text(&self, expr: ExprId) -> String {
        match self.body[expr] {
            Expr::Borrow { of, .. } => self.receiver_text(of),
            Expr::Deref(of) if self.typed[of].is_ref() => self.receiver_text(of),
            _ if self.is_postfix_operand(expr) => self.bare_text(expr).to_owned(),
            _ => format!("({})", self.bare_text(expr)),
        }
    }

    /// The expression behind prefix operators.
    pub fn with_prefix(&self, prefix: &str, expr: ExprId) -> String {
        let binds_tightly =
            self.is_postfix_operand(expr) || matches!(self.body[expr], Expr::Deref(_) | Expr::Borrow { .. });
        let text = self.bare_text(expr);
        if binds_tightly || prefix.is_empty() { format!("{prefix}{text}") } else { format!("{prefix}({text})") }
    }

    /// A shared reference to the original of a copy. An array is lent as a slice.
    pub fn borrowed(&self, copy: Copied) -> String {
        match copy.original.head {
            Head::Array(_) => format!("&{}[..]", self.receiver_text(copy.source)),
            _ if copy.is_shared => self.with_prefix(&"*".repeat(copy.derefs - 1), copy.source),
            _ => self.with_prefix(&format!("&{}", "*".repeat(copy.derefs)), copy.source),
        }
    }

    /// Fails if a fix may not change how much room the buffer that `expr` gives has.
    pub fn may_change_capacity(&self, expr: ExprId) -> Step {
        match self.facts.room_observer(self.typed[expr].peeled(), self.krate(), Interest::Relying) {
            Some(span) => Err(Blocker::new("its capacity may be read or relied on", span)),
            None => Ok(()),
        }
    }

    /// What follows a `write!` so that it panics as `made` does if a value fails to format.
    pub fn format_failure(&self, made: ExprId) -> &'static str {
        match self.body.method(made) {
            Some(_) => ".expect(\"a Display implementation returned an error unexpectedly\")",
            None => ".expect(\"a formatting trait implementation returned an error\")",
        }
    }

    /// The arguments of `format!(..)`, or those that show what `to_string` does.
    pub fn format_arguments(&self, made: ExprId) -> String {
        match self.body.method(made).map(|call| call.receiver) {
            Some(shown) => match self.body.local(shown) {
                Some(local) if self.body[local].name == self.text(shown) && self.allows_rust(58) => {
                    format!("\"{{{}}}\"", self.text(shown))
                }
                _ => format!("\"{{}}\", {}", self.bare_text(shown)),
            },
            None => {
                let call = self.bare_text(made);
                call[call.find(['(', '[', '{']).map_or(0, |open| open + 1)..call.len() - 1].to_owned()
            }
        }
    }
}

impl Draft<'_> {
    /// A `write!` to `target` of what `made`, a `format!` or a `to_string`, shows. Brings its trait into scope.
    pub fn write_call(&mut self, code: Code, target: &str, sink: Sink, made: ExprId) -> String {
        self.import_write(code, sink, made);
        let mut arguments = code.format_arguments(made);
        let template = code.template(made).filter(|it| it.starts_with('"') && !it.ends_with("\\\\n\""));
        let line = template.and_then(|it| Some((it, it.strip_suffix("\\n\"").filter(|rest| rest.len() > 1)?)));
        if let Some((template, rest)) = line {
            arguments = arguments.replacen(template, &format!("{rest}\""), 1);
        }
        let lead = &arguments[..arguments.len() - arguments.trim_start().len()];
        let (name, gap) = (if line.is_some() { "writeln" } else { "write" }, if lead.is_empty() { " " } else { "" });
        format!("{name}!({lead}{target},{gap}{arguments})")
    }

    /// The same as a statement, for a target that nothing sees if a value fails to format.
    pub fn write_statement(&mut self, code: Code, target: &str, made: ExprId) -> String {
        let call = self.write_call(code, target, Sink::Text, made);
        match code.shown(made).is_some_and(|holes| code.shows_quietly(&holes)) {
            true => format!("let _ = {call};"),
            false => format!("{call}{};", code.format_failure(made)),
        }
    }

    /// Brings the trait that `write!` needs into scope at the macro or method call `at`.
    pub fn import_write(&mut self, code: Code, sink: Sink, at: ExprId) {
        let model = self.facts.model;
        let module = if sink == Sink::Text { "fmt" } else { "io" };
        let scope = match &code.body[at] {
            Expr::Format(format) => format.scope,
            Expr::Method(call) => call.scope,
            _ => model[code.owner].scope,
        };
        if let ItemKind::Module(Some(home)) = model[model.std_item(module)].kind
            && model[home].names["Write"].iter().any(|&it| model.sees_trait(scope, it))
        {
            return;
        }
        let path = format!("{}::{module}::Write as _", if code.alloc_crate() == "std" { "std" } else { "core" });
        let (span, outer) = (code.span(at), model[model.module_of(scope)].span);
        // An import must be compiled exactly when its use is, or it draws a warning.
        let blocks = code.body.ancestors(at).filter(|&it| code.body.block(it).is_some());
        let block = blocks.take_while(|&it| !code.is_gated_within(span, code.span(it))).last();
        match block.filter(|_| code.is_gated_within(span, outer) || !outer.contains(span)).map(|it| code.span(it)) {
            Some(block) => {
                let open = block.start + model.sources.text(block).find('{').unwrap_or(0) as u32 + 1;
                let line = format!("\n{}    use {path};", model.sources.indent(block));
                self.replace(crate::Span { start: open, end: open, ..block }, line);
            }
            None => self.candidate.imports.push(Import { module: outer, path, cfg: None }),
        }
    }
}
