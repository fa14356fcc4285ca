//! Lowers std's formatting macros.

use ra_ap_syntax::{SyntaxKind, T, ast};

use super::Lowerer;
use super::literals::string_value;
use super::macros::AS_ELEMENTS;
use crate::parse::fragments::expression_length;
use crate::parse::template::{Placeholder, placeholders};
use crate::parse::tokens::{Mark, Tree, each_token};
use crate::tree::{Expr, ExprId, Format, Hole, Location, Name, Origin, Root};

/// How many arguments of a formatting macro come before its template.
fn leading_count(name: &str) -> Option<usize> {
    Some(match name {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" => 0,
        "panic" | "unreachable" | "todo" | "unimplemented" => 0,
        "write" | "writeln" | "assert" | "debug_assert" => 1,
        "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => 2,
        _ => return None,
    })
}

fn split_arguments(mut input: &[Tree]) -> Vec<&[Tree]> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        let (argument, rest) = input.split_at(expression_length(input));
        arguments.push(argument);
        input = rest.get(1..).unwrap_or_default();
    }
    arguments
}

/// Whether a template that macros put together may hold a `{:p}`.
fn may_show_address(template: &[Tree]) -> bool {
    let mut text = String::new();
    let mut is_transparent = true;
    each_token(template, &mut |token| match token.is_word() {
        true => is_transparent &= matches!(&*token.text, "concat" | "file" | "line" | "column" | "module_path"),
        false => text.extend(token.kind.is_literal().then(|| token.text.trim_matches(['"', '\'']))),
    });
    !is_transparent || text.contains("p}")
}

impl Lowerer<'_> {
    pub(super) fn format_macro(&mut self, name: &Name, input: &[Tree], at: Location) -> Option<Expr> {
        let count = leading_count(name)?;
        let arguments = split_arguments(input);
        let (leading, message) = arguments.split_at_checked(count)?;
        let is_test = || self.out.unit.gates.iter().any(|gate| gate.span.contains(at.span) && gate.predicate == "test");
        if name.ends_with("assert") && message.is_empty() && !is_test() {
            // The panic message quotes the condition.
            self.freeze(input);
        }
        let (mut values, text) = self.reparse(input, AS_ELEMENTS, at.span, |this, root| {
            let list = root.descendants().find(|it| it.kind() == SyntaxKind::ARRAY_EXPR)?;
            let values = list.all::<ast::Expr>().enumerate().map(|(position, value)| {
                if position > count && value.kind() == SyntaxKind::BIN_EXPR && value.has(T![=]) {
                    return (value.expr().map(|name| name.text().to_owned()), this.second_child(value));
                }
                (None, this.expr(value))
            });
            let values: Vec<(Option<String>, ExprId)> = values.collect();
            Some((values, list.all::<ast::Expr>().nth(count).and_then(string_value)))
        })?;
        let leading: Vec<ExprId> = values.drain(..leading.len().min(values.len())).map(|(_, value)| value).collect();
        let holes = match (message.first(), text) {
            (Some([Tree::Leaf(template)]), Some(text)) => {
                self.holes(&text, template.mark, values.get(1..).unwrap_or_default(), at)
            }
            // A computed template could show its arguments in any style that its pieces allow.
            (template, _) => {
                let styles: &[&str] =
                    if template.is_some_and(|it| may_show_address(it)) { &["Pointer"] } else { &["Display", "Debug"] };
                let holes = values.iter().flat_map(|&(_, value)| styles.iter().map(move |style| (value, style)));
                holes.map(|(value, style)| Hole { value, style, is_plain: false }).collect()
            }
        };
        Some(Expr::Format(Box::new(Format { name: name.clone(), leading, holes, scope: self.scope })))
    }

    fn holes(&mut self, template: &str, mark: Mark, values: &[(Option<String>, ExprId)], at: Location) -> Vec<Hole> {
        let at = Location { origin: Origin::Assembled, ..at };
        let mut positions = 0..;
        let placeholders = placeholders(template);
        let mut holes = Vec::with_capacity(placeholders.len());
        for Placeholder { argument, style, is_plain } in placeholders {
            let position = if argument.is_empty() { positions.next() } else { argument.parse().ok() };
            let given = match position {
                Some(position) => values.get(position),
                None => values.iter().find(|(name, _)| name.as_deref() == Some(argument)),
            };
            let value = given.map(|(_, value)| *value).unwrap_or_else(|| {
                let constant = || Expr::Path(Box::new(self.simple_path(Root::Relative, argument, at)));
                let captured = self.find_local(argument, mark).map_or_else(constant, Expr::Local);
                self.add_expr(captured, self.next_expr(), at)
            });
            holes.push(Hole { value, style, is_plain });
        }
        holes
    }
}
