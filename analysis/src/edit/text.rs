//! Questions about source text, and names for new variables.

use ra_ap_rustc_lexer::{FrontmatterAllowed, TokenKind, tokenize};
use ra_ap_syntax::SyntaxKind;
use rustc_hash::FxHashSet;

use crate::facts::Code;
use crate::tree::{Expr, ExprId};
use crate::{Edition, Sources, Span};

impl Sources {
    pub(super) fn line_before(&self, span: Span) -> &str {
        let before = &self[span.file].text[..span.start as usize];
        &before[before.rfind('\n').map_or(0, |at| at + 1)..]
    }

    /// The indentation of the line on which a span starts. In a doc test it includes the comment's marker.
    pub(crate) fn indent(&self, span: Span) -> &str {
        let line = self.line_before(span);
        let code = line.trim_start_matches([' ', '\t']);
        let code = code.strip_prefix("///").or(code.strip_prefix("//!")).map_or(code, str::trim_start);
        &line[..line.len() - code.len()]
    }

    pub(crate) fn starts_line(&self, span: Span) -> bool {
        self.line_before(span).trim().is_empty()
    }

    /// The span with the lines that it lies on, if they hold nothing else.
    pub(crate) fn with_line(&self, span: Span) -> Span {
        let before = self.line_before(span);
        let after = self[span.file].text[span.end as usize..].split_inclusive('\n').next().unwrap_or_default();
        match before.trim().is_empty() && after.trim().is_empty() {
            true => Span { start: span.start - before.len() as u32, end: span.end + after.len() as u32, ..span },
            false => span,
        }
    }

    /// The span of a list's element with the comma after it, if there is one.
    pub(crate) fn with_comma(&self, span: Span) -> Span {
        let after = &self[span.file].text[span.end as usize..];
        let rest = after.trim_start().strip_prefix(',').map_or(after, |rest| rest.trim_start_matches(' '));
        Span { end: span.end + (after.len() - rest.len()) as u32, ..span }
    }

    /// The comments within a span.
    pub(crate) fn comments(&self, span: Span) -> impl Iterator<Item = &str> {
        let mut rest = self.text(span);
        tokenize(rest, FrontmatterAllowed::No).filter_map(move |token| {
            let text;
            (text, rest) = rest.split_at(token.len as usize);
            matches!(token.kind, TokenKind::LineComment { .. } | TokenKind::BlockComment { .. })
                .then(|| text.trim_end())
        })
    }

    /// The text of a span that is moved to a line with the indentation of `to`.
    pub(crate) fn moved(&self, span: Span, to: Span) -> String {
        let text = self.text(span).replace("\r\n", "\n");
        let has_multiline_literal = text.lines().any(|line| line.matches('"').count() % 2 == 1);
        if has_multiline_literal {
            text
        } else {
            text.replace(&format!("\n{}", self.indent(span)), &format!("\n{}", self.indent(to)))
        }
    }
}

impl Code<'_> {
    /// Whether a method call or a field can follow the expression's own text without parentheses.
    pub fn is_postfix_operand(&self, expr: ExprId) -> bool {
        matches!(
            self.body[expr],
            Expr::Literal(_)
                | Expr::Local(_)
                | Expr::Path(_)
                | Expr::Call { .. }
                | Expr::Method(_)
                | Expr::Field { .. }
                | Expr::Index { .. }
                | Expr::Try(_)
                | Expr::Await(_)
                | Expr::Tuple(_)
                | Expr::Array(_)
                | Expr::Repeat { .. }
                | Expr::Vec(_)
                | Expr::Format(_)
                | Expr::Expansion(_)
                | Expr::Opaque(_)
        )
    }

    /// Whether the expression is followed by a field, a method, an index, a call, `?` or `.await`.
    pub fn has_postfix(&self, expr: ExprId) -> bool {
        self.body.parent(expr).is_some_and(|parent| match &self.body[parent] {
            Expr::Method(call) => call.receiver == expr,
            Expr::Index { base: first, .. } | Expr::Call { callee: first, .. } => *first == expr,
            other => matches!(other, Expr::Field { .. } | Expr::Try(_) | Expr::Await(_)),
        })
    }

    /// Whether any expression can stand where this one does without parentheses.
    pub fn is_delimited(&self, expr: ExprId) -> bool {
        self.body.outer(expr) != self.span(expr)
            || self.body.parent(expr).is_none_or(|parent| match &self.body[parent] {
                Expr::Assign { value, .. } => *value == expr,
                Expr::Match { value, .. } => *value != expr,
                Expr::Call { .. } | Expr::Method(_) | Expr::Index { .. } => !self.has_postfix(expr),
                Expr::Declare(declaration) => declaration.otherwise.is_none(),
                other => matches!(
                    other,
                    Expr::Tuple(_)
                        | Expr::Array(_)
                        | Expr::Repeat { .. }
                        | Expr::Record(_)
                        | Expr::Block(_)
                        | Expr::Closure(_)
                        | Expr::Return(_)
                        | Expr::Break { .. }
                        | Expr::Format(_)
                ),
            })
    }

    /// Whether a block can stand where the expression does.
    pub fn may_become_block(&self, expr: ExprId) -> bool {
        let is_lent = self.body.parent(expr).is_some_and(|it| matches!(self.body[it], Expr::Borrow { .. }));
        (self.is_delimited(expr) || is_lent) && !self.has_postfix(expr)
    }

    /// `text`, which starts with `*` or `&`, as it must be written in place of `expr`.
    pub fn prefixed(&self, expr: ExprId, text: String) -> String {
        if self.has_postfix(expr) && !self.is_delimited(expr) { format!("({text})") } else { text }
    }

    /// What must go before an expression that is about to change, if it is a field written as `Struct { name }`.
    pub fn shorthand_label(&self, expr: ExprId) -> String {
        let Some(Expr::Record(record)) = self.body.parent(expr).map(|parent| &self.body[parent]) else {
            return String::new();
        };
        let is_shorthand = record.fields.iter().any(|field| field.value == expr && field.is_shorthand);
        if is_shorthand { format!("{}: ", self.text(expr)) } else { String::new() }
    }
}

/// Hands out names for new variables in one body. They differ from all of its words and from each other.
pub(crate) struct Names<'a> {
    text: &'a str,
    given: FxHashSet<String>,
}

impl<'a> Names<'a> {
    pub fn new(code: Code<'a>) -> Names<'a> {
        let model = code.facts.model;
        Names { text: model.sources.text(model[code.owner].span), given: FxHashSet::default() }
    }

    fn is_free(&self, name: &str) -> bool {
        let is_word_part = |c: char| c.is_alphanumeric() || c == '_';
        // A field or a method of that name is no obstacle.
        let is_written = self.text.match_indices(name).any(|(at, _)| {
            let before = &self.text[..at];
            let is_member = before.ends_with('.') && !before.ends_with("..");
            !is_member && !before.ends_with(is_word_part) && !self.text[at + name.len()..].starts_with(is_word_part)
        });
        let is_identifier = name.starts_with(|c: char| c.is_ascii_lowercase())
            && SyntaxKind::from_keyword(name, Edition::LATEST).is_none();
        is_identifier && !is_written && !self.given.contains(name)
    }

    /// The first of `wishes` that is free, or else the last with a number.
    pub fn fresh(&mut self, wishes: &[&str]) -> String {
        let stem = wishes.last().filter(|it| it.starts_with(|c: char| c.is_ascii_lowercase())).unwrap_or(&"value");
        let mut options =
            wishes.iter().map(|wish| (*wish).to_owned()).chain((2u32..).map(|number| format!("{stem}{number}")));
        let name = options.find(|name| self.is_free(name)).unwrap_or_default();
        self.given.insert(name.clone());
        name
    }
}

/// `RateTable` or `rate.table` as `rate_table`.
pub(crate) fn snake_case(text: &str) -> String {
    let mut snake = String::new();
    let mut previous = '_';
    for c in text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }) {
        if previous != '_' && (c == '_' || (c.is_ascii_uppercase() && !previous.is_ascii_uppercase())) {
            snake.push('_');
        }
        snake.extend((c != '_').then(|| c.to_ascii_lowercase()));
        previous = c;
    }
    snake.trim_end_matches('_').to_owned()
}
