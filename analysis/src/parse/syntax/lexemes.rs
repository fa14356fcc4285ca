//! The tokens that the parser reads, which come from a file or straight from a macro.

use ra_ap_parser::{Input, LexedStr};
use ra_ap_syntax::SyntaxKind::{self, *};

use super::{Refusal, limits};
use crate::Edition;

/// A token that is neither whitespace nor a comment. An operator takes one for each character.
#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub kind: SyntaxKind,
    /// Where an item that starts with it does, which is at the comments that belong to the item.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
}

pub(in crate::parse) struct Lexemes {
    pub(super) list: Vec<Lexeme>,
    /// The first that is malformed.
    pub(super) error: Option<Refusal>,
    pub(super) edition: Edition,
}

/// Where the comments start that belong to an item after the trivia `first..end`. A blank line parts the two, unless
/// a doc comment comes before it.
fn lead(lexed: &LexedStr, first: usize, end: usize) -> usize {
    let starts_with = |at: usize, markers: [&str; 2]| markers.iter().any(|it| lexed.text(at).starts_with(it));
    let is_outer_doc = |at: usize| starts_with(at, ["///", "/**"]) && !starts_with(at, ["////", "/***"]);
    let mut lead = end;
    for at in (first..end).rev() {
        match lexed.kind(at) {
            COMMENT if starts_with(at, ["//!", "/*!"]) => break,
            COMMENT => lead = at,
            _ if at == first || (lexed.text(at).contains("\n\n") && !is_outer_doc(at - 1)) => break,
            _ => {}
        }
    }
    lexed.text_start(lead)
}

impl Lexemes {
    pub fn with_capacity(capacity: usize, edition: Edition) -> Lexemes {
        Lexemes { list: Vec::with_capacity(capacity), error: None, edition }
    }

    pub fn of(text: &str, edition: Edition) -> Result<Lexemes, Refusal> {
        limits::check_size(text)?;
        let lexed = LexedStr::new(edition, text);
        let mut lexemes = Lexemes::with_capacity(lexed.len(), edition);
        // `name#` and the like are reserved only from 2021 on.
        let is_fault = |(_, message): &(usize, &str)| edition.at_least_2021() || *message != "unknown literal prefix";
        lexemes.error = lexed.errors().find(is_fault).map(|(at, message)| (lexed.text_start(at), message.to_owned()));
        let (mut trivia, mut has_comments) = (0, false);
        for at in 0..lexed.len() {
            match lexed.kind(at) {
                WHITESPACE => {}
                COMMENT => has_comments = true,
                kind => {
                    let (start, end) = (lexed.text_start(at) as u32, lexed.text_start(at + 1) as u32);
                    let lead = if has_comments { lead(&lexed, trivia, at) as u32 } else { start };
                    lexemes.list.push(Lexeme { kind, lead, start, end });
                    (trivia, has_comments) = (at + 1, false);
                }
            }
        }
        if text.contains("version(\"") {
            lexemes.drop_versions(text);
        }
        Ok(lexemes)
    }

    /// Makes a plain name of each `version("1.80")` in an attribute. The parser lacks that predicate of nightly's.
    fn drop_versions(&mut self, text: &str) {
        let (mut depth, mut kept): (usize, Vec<Lexeme>) = (0, Vec::with_capacity(self.list.len()));
        for &lexeme in &self.list {
            let follows_pound = || kept.iter().rev().find(|it| it.kind != BANG).is_some_and(|it| it.kind == POUND);
            match (lexeme.kind, &kept[..]) {
                (L_BRACK, _) if depth > 0 || follows_pound() => depth += 1,
                (R_BRACK, _) => depth = depth.saturating_sub(1),
                (R_PAREN, [.., name, open, argument])
                    if depth > 0
                        && (open.kind, argument.kind) == (L_PAREN, STRING)
                        && &text[name.start as usize..name.end as usize] == "version" =>
                {
                    kept.truncate(kept.len() - 2);
                    continue;
                }
                _ => {}
            }
            kept.push(lexeme);
        }
        self.list = kept;
    }

    /// Adds a word, literal or operator that is written at `start`. A word may come from another edition.
    pub fn push(&mut self, kind: SyntaxKind, text: &str, start: u32) {
        let mut push = |kind, start, length| self.list.push(Lexeme { kind, lead: start, start, end: start + length });
        if kind.is_punct() {
            (start..).zip(text.chars()).for_each(|(at, it)| push(SyntaxKind::from_char(it).unwrap_or(kind), at, 1));
        } else if kind.is_any_identifier() {
            push(SyntaxKind::from_keyword(text, self.edition).unwrap_or(IDENT), start, text.len() as u32);
        } else {
            push(kind, start, text.len() as u32);
        }
    }

    pub(super) fn input(&self, text: &str) -> Input {
        let mut input = Input::with_capacity(self.list.len());
        for (at, lexeme) in self.list.iter().enumerate() {
            let text = || &text[lexeme.start as usize..lexeme.end as usize];
            if lexeme.kind == IDENT {
                // A macro may have the name of a keyword such as `safe`.
                let is_macro =
                    || self.list.get(at + 1).is_some_and(|next| next.kind == BANG) && text() != "macro_rules";
                let keyword = SyntaxKind::from_contextual_keyword(text(), self.edition).filter(|_| !is_macro());
                input.push_ident(keyword.unwrap_or(IDENT), self.edition);
                continue;
            }
            input.push(lexeme.kind, self.edition);
            // For a float this tells the parser that digits follow the dot, as in `pair.0.1`.
            let is_joint = match lexeme.kind {
                FLOAT_NUMBER => !text().ends_with('.'),
                _ => self.list.get(at + 1).is_some_and(|next| next.start == lexeme.end),
            };
            if is_joint {
                input.was_joint();
            }
        }
        input
    }
}
