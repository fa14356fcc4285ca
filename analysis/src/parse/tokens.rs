//! Token trees that remember where each token was written, and text spelled from them for parsing again.

use ra_ap_syntax::{SmolStr, SyntaxKind, TextRange};

use super::syntax::{Lexemes, Syntax};
use crate::tree::{Location, Origin};
use crate::{Edition, FileId, Span};

/// Operators that count as one token tree, though the parser hands them over in single characters.
const COMPOUND_OPERATORS: &[&str] = &[
    "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=",
    "<<=", ">>=", "..", "...", "..=",
];

/// Tells apart the local variables of different macro expansions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mark(pub u32);

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: SyntaxKind,
    pub text: SmolStr,
    /// Missing for a token that expansion made up.
    pub at: Option<Location>,
    /// Where the token before it in the source ends.
    pub follows: u32,
    pub mark: Mark,
}

impl Token {
    pub fn made_up(kind: SyntaxKind, text: &str) -> Token {
        Token { kind, text: text.into(), at: None, follows: 0, mark: Mark::default() }
    }

    pub fn is_word(&self) -> bool {
        self.kind != SyntaxKind::UNDERSCORE && self.kind.is_any_identifier()
    }
}

#[derive(Clone, Debug)]
pub(super) enum Tree {
    Leaf(Token),
    Group(Box<Group>),
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub open: Token,
    pub trees: Vec<Tree>,
    pub close: Token,
}

impl Tree {
    /// The text of a leaf, or the opening bracket of a group.
    pub fn text(&self) -> &str {
        &self.first().text
    }

    pub fn first(&self) -> &Token {
        match self {
            Tree::Leaf(token) => token,
            Tree::Group(group) => &group.open,
        }
    }

    pub fn inside(&self) -> Option<&[Tree]> {
        match self {
            Tree::Leaf(_) => None,
            Tree::Group(group) => Some(&group.trees),
        }
    }
}

/// Calls `visit` on every token, brackets included.
pub(super) fn each_token<'t>(trees: &'t [Tree], visit: &mut impl FnMut(&'t Token)) {
    for tree in trees {
        match tree {
            Tree::Leaf(token) => visit(token),
            Tree::Group(group) => {
                visit(&group.open);
                each_token(&group.trees, visit);
                visit(&group.close);
            }
        }
    }
}

/// Maps positions in parsed text back to the source.
pub(super) enum SourceMap {
    /// The text is the file from byte `base` on.
    File {
        file: FileId,
        base: u32,
    },
    Spelled(Spelling),
    /// A procedural macro made the text, for the code at this place.
    Nowhere(Span),
}

/// The words that go before and after some tokens so that they parse as a file.
pub(super) type Frame = (&'static [&'static str], &'static [&'static str]);

/// Tokens written out as text.
pub(super) struct Spelling {
    placed: Vec<Placed>,
    /// For each byte of the text, how many tokens start at or before it.
    started: Vec<u32>,
    call: Span,
}

struct Placed {
    offset: u32,
    /// Equal for tokens that also stand side by side in the source.
    run: u32,
    at: Option<Location>,
    follows: u32,
    mark: Mark,
}

impl Spelling {
    /// Spells `trees`, which the macro call at `call` produced, within a frame.
    pub fn new(trees: &[Tree], frame: Frame, call: Span, edition: Edition) -> (String, Lexemes, Spelling) {
        let (mut count, mut length) = (0, 0);
        each_token(trees, &mut |token| (count, length) = (count + 1, length + token.text.len() + 1));
        let room = 32;
        let (mut text, mut started) = (String::with_capacity(length + room), Vec::with_capacity(length + room));
        let mut lexemes = Lexemes::with_capacity(count + count / 4 + room, edition);
        let mut write = |kind: SyntaxKind, word: &str, tokens: usize| {
            let offset = text.len() as u32;
            lexemes.push(kind, word, offset);
            text.push_str(word);
            text.push(' ');
            started.resize(text.len(), tokens as u32);
            offset
        };
        let kind = |word: &str| word.chars().next().and_then(SyntaxKind::from_char).unwrap_or(SyntaxKind::IDENT);
        frame.0.iter().for_each(|word| _ = write(kind(word), word, 0));
        let mut placed: Vec<Placed> = Vec::with_capacity(count);
        each_token(trees, &mut |token| {
            let run = placed.last().map_or(0, |last| last.run + u32::from(!adjoins(last, token)));
            let offset = write(token.kind, &token.text, placed.len() + 1);
            placed.push(Placed { offset, run, at: token.at, follows: token.follows, mark: token.mark });
        });
        frame.1.iter().for_each(|word| _ = write(kind(word), word, count));
        (text, lexemes, Spelling { placed, started, call })
    }

    fn placed_at(&self, offset: u32) -> Option<&Placed> {
        self.placed.get(self.started.get(offset as usize)?.checked_sub(1)? as usize)
    }

    fn locate(&self, range: TextRange) -> Option<Location> {
        let (start, end) = (u32::from(range.start()), u32::from(range.end()));
        let (first, last) = (self.placed_at(start)?, self.placed_at(end.checked_sub(1)?)?);
        let (from, to) = (first.at?, last.at?);
        // The parser splits operators such as `>>`, so a range may start or end inside a token.
        let start = from.span.start + (start - first.offset);
        let end = to.span.end.min(to.span.start + (end - last.offset));
        (first.run == last.run).then_some(Location { span: Span { start, end, ..from.span }, origin: from.origin })
    }
}

fn adjoins(before: &Placed, after: &Token) -> bool {
    let (Some(left), Some(right)) = (before.at, after.at) else { return false };
    (left.span.file, left.span.end, left.origin, before.mark)
        == (right.span.file, after.follows, right.origin, after.mark)
}

impl SourceMap {
    pub fn locate(&self, range: TextRange) -> Location {
        match self {
            SourceMap::File { file, base } => {
                let span =
                    Span { file: *file, start: base + u32::from(range.start()), end: base + u32::from(range.end()) };
                Location { span, origin: Origin::Source }
            }
            SourceMap::Spelled(spelling) => {
                spelling.locate(range).unwrap_or(Location { span: spelling.call, origin: Origin::Assembled })
            }
            SourceMap::Nowhere(call) => Location { span: *call, origin: Origin::Assembled },
        }
    }

    pub fn mark(&self, range: TextRange) -> Mark {
        match self {
            SourceMap::File { .. } | SourceMap::Nowhere(_) => Mark::default(),
            SourceMap::Spelled(spelling) => {
                spelling.placed_at(range.start().into()).map_or(Mark::default(), |placed| placed.mark)
            }
        }
    }

    /// The trees between the outer brackets of a token tree node.
    pub fn trees(&self, node: Syntax) -> Vec<Tree> {
        match self.group(node, &mut 0) {
            Some(group) => group.trees,
            None => Vec::new(),
        }
    }

    fn group(&self, node: Syntax, follows: &mut u32) -> Option<Group> {
        let mut children = node.children();
        let open = self.token(children.next()?, follows);
        let mut trees: Vec<Tree> = Vec::with_capacity(node.children().count() - 1);
        let mut previous_end = None;
        for child in children {
            if !child.is_token() {
                trees.extend(self.group(child, follows).map(|it| Tree::Group(it.into())));
                continue;
            }
            let token = self.token(child, follows);
            let touches = previous_end.replace(child.range().end()) == Some(child.range().start());
            if !(touches && trees.last_mut().is_some_and(|last| glue(last, &token))) {
                trees.push(Tree::Leaf(token));
            }
        }
        let Tree::Leaf(close) = trees.pop()? else { return None };
        Some(Group { open, trees, close })
    }

    fn token(&self, raw: Syntax, follows: &mut u32) -> Token {
        let range = raw.range();
        let location = self.locate(range);
        let at = (!matches!(self, SourceMap::Nowhere(_))).then_some(location);
        let mut token = Token { at, follows: *follows, ..Token::made_up(raw.kind(), raw.text()) };
        *follows = location.span.end;
        if let SourceMap::Spelled(spelling) = self
            && let Some(placed) = spelling.placed_at(range.start().into())
        {
            (token.follows, token.mark) = (placed.follows, placed.mark);
            token.at = placed.at.and(token.at);
        }
        token
    }
}

/// Extends `last` by `next` if together they make one operator.
fn glue(last: &mut Tree, next: &Token) -> bool {
    let Tree::Leaf(last) = last else { return false };
    if !last.kind.is_punct() || !next.kind.is_punct() {
        return false;
    }
    let joined =
        COMPOUND_OPERATORS.iter().find(|operator| operator.strip_prefix(last.text.as_str()) == Some(&next.text));
    let Some(joined) = joined else { return false };
    last.text = SmolStr::new_static(joined);
    if let (Some(at), Some(end)) = (&mut last.at, next.at) {
        at.span.end = end.span.end;
    }
    true
}
