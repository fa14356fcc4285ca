//! Runs the parser and lays its steps out as a tree.

use std::panic::catch_unwind;

use ra_ap_parser::{Step, TopEntryPoint};
use ra_ap_syntax::SyntaxKind::{self, *};

use super::lexemes::{Lexeme, Lexemes};
use super::{Element, Refusal, SyntaxTree, limits, validation};
use crate::Edition;

/// The kinds whose range takes in the comments before them.
#[rustfmt::skip]
const COMMENTED: [SyntaxKind; 18] = [
    CONST, ENUM, EXTERN_CRATE, FN, IMPL, MACRO_CALL, MACRO_DEF, MACRO_RULES, MODULE, RECORD_FIELD, STATIC, STRUCT,
    TRAIT, TUPLE_FIELD, TYPE_ALIAS, UNION, USE, VARIANT,
];

struct Builder<'a> {
    text: &'a str,
    /// Those that are still to come.
    lexemes: &'a [Lexeme],
    elements: Vec<Element>,
    open: u32,
    /// How much of the text is placed.
    position: u32,
}

impl<'t> SyntaxTree<'t> {
    /// Parses the lexemes of `text` as a file.
    pub fn parse(text: &'t str, lexemes: Lexemes) -> Result<SyntaxTree<'t>, Refusal> {
        limits::check_size(text)?;
        limits::check_nesting(&lexemes.list)?;
        let output = catch_unwind(|| TopEntryPoint::SourceFile.parse(&lexemes.input(text)));
        let output = output.map_err(|_| (0, "the parser gave up on this file".to_owned()))?;
        let elements = Vec::with_capacity(lexemes.list.len() * 5 / 2);
        let mut builder = Builder { text, lexemes: &lexemes.list, elements, open: 0, position: 0 };
        // In 2015 a trait's method need not name its parameters. Such a one gets an unknown type.
        let is_allowed = |step: &Step| {
            lexemes.edition == Edition::Edition2015
                && matches!(step, Step::Error { msg: "missing type for function parameter" })
        };
        let built = output.iter().filter(|step| !is_allowed(step)).try_for_each(|step| builder.take(step));
        let mut tree = SyntaxTree { text, elements: builder.elements };
        (tree.elements[0].start, tree.elements[0].end) = (0, text.len() as u32);
        match built.and(lexemes.error.map_or(Ok(()), Err)).and_then(|()| validation::check(tree.root())) {
            Ok(()) => Ok(tree),
            Err((offset, message)) => Err((offset.saturating_sub(1), format!("the file does not parse: {message}"))),
        }
    }
}

impl Builder<'_> {
    fn take(&mut self, step: Step) -> Result<(), Refusal> {
        match step {
            Step::Token { kind, n_input_tokens } => {
                let (own, rest) = self.lexemes.split_at(n_input_tokens.into());
                self.lexemes = rest;
                self.token(kind, own[0].start, own[own.len() - 1].end);
            }
            Step::Enter { kind } if self.elements.is_empty() => self.enter(kind, 0),
            Step::Enter { kind } => {
                let end = self.text.len() as u32;
                let (lead, start) = self.lexemes.first().map_or((end, end), |next| (next.lead, next.start));
                let takes_comments = lead < start && self.position <= lead && COMMENTED.contains(&kind);
                self.enter(kind, if takes_comments { lead } else { start });
                self.position = start;
            }
            Step::Exit => self.exit(),
            Step::FloatSplit { ends_in_dot } => self.split_float(ends_in_dot)?,
            Step::Error { msg } => return Err((self.position as usize, msg.to_owned())),
        }
        Ok(())
    }

    /// The `0.1` of `pair.0.1`, whose halves each end a node that the parser leaves open.
    fn split_float(&mut self, ends_in_dot: bool) -> Result<(), Refusal> {
        let Lexeme { start, end, .. } = self.lexemes[0];
        self.lexemes = &self.lexemes[1..];
        let dot = self.text[start as usize..end as usize].find('.');
        let dot = start + dot.ok_or_else(|| (start as usize, "illegal float literal".to_owned()))? as u32;
        self.last_field(start, dot);
        self.token(DOT, dot, dot + 1);
        if !ends_in_dot {
            self.last_field(dot + 1, end);
        }
        Ok(())
    }

    fn last_field(&mut self, start: u32, end: u32) {
        self.enter(NAME_REF, start);
        self.token(INT_NUMBER, start, end);
        self.exit();
        self.exit();
    }

    fn push(&mut self, kind: SyntaxKind, is_token: bool, start: u32, end: u32) {
        let (parent, next) = (self.open, self.elements.len() as u32 + 1);
        self.elements.push(Element { kind, is_token, has_attributes: false, parent, next, start, end });
    }

    fn token(&mut self, kind: SyntaxKind, start: u32, end: u32) {
        self.push(kind, true, start, end);
        self.position = end;
    }

    fn enter(&mut self, kind: SyntaxKind, start: u32) {
        self.push(kind, false, start, start);
        if kind == ATTR {
            self.elements[self.open as usize].has_attributes = true;
        }
        self.open = self.elements.len() as u32 - 1;
    }

    fn exit(&mut self) {
        let next = self.elements.len() as u32;
        let node = &mut self.elements[self.open as usize];
        (node.next, node.end, self.open) = (next, self.position, node.parent);
    }
}
