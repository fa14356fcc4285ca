//! Reads `// alloctune: allow(rule, ..) reason` comments.
//!
//! One on a line of its own covers the item, field or statement after it, one after code covers that line, and one
//! that starts with `//!` covers its file.

use ra_ap_syntax::{AstNode, Direction, SyntaxKind, SyntaxToken, TextRange, ast};

use crate::{Error, FileId, Rule, SourceFile, Span};

const MARKER: &str = "alloctune:";

/// The code in which a rule, or every rule, is to stay silent.
pub(crate) struct Allowance {
    pub rule: Option<Rule>,
    pub span: Span,
}

fn covered(comment: &SyntaxToken, text: &str) -> TextRange {
    let (range, whole) = (comment.text_range(), TextRange::up_to((text.len() as u32).into()));
    let line_start = text[..range.start().into()].rfind('\n').map_or(0, |at| at + 1);
    if comment.text().starts_with("//!") {
        return whole;
    }
    if !text[line_start..range.start().into()].trim().is_empty() {
        return TextRange::new((line_start as u32).into(), range.end());
    }
    let is_code = |token: &SyntaxToken| !token.kind().is_trivia();
    let Some(next) = std::iter::successors(comment.next_token(), SyntaxToken::next_token).find(is_code) else {
        return range;
    };
    let starts_here = |node: &ra_ap_syntax::SyntaxNode| {
        let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
        let mut own = tokens.filter(|token| {
            is_code(token) && (*token == next || !token.parent_ancestors().any(|it| it.kind() == SyntaxKind::ATTR))
        });
        node.parent().is_some() && own.next().as_ref() == Some(&next)
    };
    let node = next.parent_ancestors().take_while(starts_here).last();
    // Inside a macro call there are only tokens, so the comment covers those up to the next `;`.
    let tokens =
        next.siblings_with_tokens(Direction::Next).take_while(|element| element.kind() != SyntaxKind::SEMICOLON);
    node.map(|node| node.text_range()).or(tokens.last().map(|last| range.cover(last.text_range()))).unwrap_or(range)
}

pub(crate) fn allowances(file: FileId, source: &SourceFile) -> Result<Vec<Allowance>, Error> {
    if !source.text.contains(MARKER) {
        return Ok(Vec::new());
    }
    let text = source.text.replace('\u{feff}', "   ");
    let tree = ast::SourceFile::parse(&text, source.edition).tree();
    let tokens = tree.syntax().descendants_with_tokens().filter_map(|element| element.into_token());
    let mut found = Vec::new();
    for comment in tokens.filter(|token| token.kind() == SyntaxKind::COMMENT) {
        let directive = comment.text().trim_start_matches(['/', '!', '*']).trim_start().strip_prefix(MARKER);
        let Some(list) = directive.and_then(|rest| rest.trim_start().strip_prefix("allow")) else { continue };
        let invalid =
            |message: String| Error::invalid(&source.path, &text, comment.text_range().start().into(), message);
        let names = list.trim_start().strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (names, _reason) = names.ok_or_else(|| invalid("expected `alloctune: allow(RULE)`".to_owned()))?;
        let range = covered(&comment, &text);
        for name in names.split(',').map(str::trim) {
            let rule = Rule::named(name);
            if rule.is_none() && name != "all" {
                return Err(invalid(format!("there is no rule `{name}` to allow")));
            }
            found.push(Allowance { rule, span: Span { file, start: range.start().into(), end: range.end().into() } });
        }
    }
    Ok(found)
}
