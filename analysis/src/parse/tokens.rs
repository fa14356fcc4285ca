//! Token trees that remember where each token was written, and text spelled from them for parsing again.

use ra_ap_syntax::{NodeOrToken, SyntaxKind, SyntaxNode, SyntaxToken, TextRange};

use crate::tree::{Location, Name, Origin};
use crate::{FileId, Span};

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
    pub text: Name,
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
}

/// Tokens written out as text.
pub(super) struct Spelling {
    placed: Vec<Placed>,
    call: Span,
}

struct Placed {
    offset: u32,
    /// Equal for tokens that also stand side by side in the source.
    run: u32,
    token: Token,
}

impl Spelling {
    /// Spells `trees`, which the macro call at `call` produced, between a prefix and a suffix.
    pub fn new(prefix: &str, trees: &[Tree], suffix: &str, call: Span) -> (String, Spelling) {
        let mut text = prefix.to_owned();
        let mut placed: Vec<Placed> = Vec::new();
        each_token(trees, &mut |token| {
            let run = placed.last().map_or(0, |last| last.run + u32::from(!adjoins(&last.token, token)));
            placed.push(Placed { offset: text.len() as u32, run, token: token.clone() });
            text.push_str(&token.text);
            text.push(' ');
        });
        (text + suffix, Spelling { placed, call })
    }

    fn placed_at(&self, offset: u32) -> Option<&Placed> {
        self.placed[..self.placed.partition_point(|placed| placed.offset <= offset)].last()
    }

    fn locate(&self, range: TextRange) -> Option<Location> {
        let (start, end) = (u32::from(range.start()), u32::from(range.end()));
        let (first, last) = (self.placed_at(start)?, self.placed_at(end.checked_sub(1)?)?);
        let (from, to) = (first.token.at?, last.token.at?);
        // The parser splits operators such as `>>`, so a range may start or end inside a token.
        let start = from.span.start + (start - first.offset);
        let end = to.span.end.min(to.span.start + (end - last.offset));
        (first.run == last.run).then_some(Location { span: Span { start, end, ..from.span }, origin: from.origin })
    }
}

fn adjoins(before: &Token, after: &Token) -> bool {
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
        }
    }

    pub fn mark(&self, range: TextRange) -> Mark {
        match self {
            SourceMap::File { .. } => Mark::default(),
            SourceMap::Spelled(spelling) => {
                spelling.placed_at(range.start().into()).map_or(Mark::default(), |placed| placed.token.mark)
            }
        }
    }

    /// The trees between the outer brackets of a token tree node.
    pub fn trees(&self, node: &SyntaxNode) -> Vec<Tree> {
        match self.group(node, &mut 0) {
            Some(group) => group.trees,
            None => Vec::new(),
        }
    }

    fn group(&self, node: &SyntaxNode, follows: &mut u32) -> Option<Group> {
        let mut trees: Vec<Tree> = Vec::new();
        let mut previous_end = None;
        for element in node.children_with_tokens() {
            match element {
                NodeOrToken::Node(inner) => trees.extend(self.group(&inner, follows).map(|it| Tree::Group(it.into()))),
                NodeOrToken::Token(token) if token.kind().is_trivia() => {}
                NodeOrToken::Token(raw) => {
                    let token = self.token(&raw, follows);
                    let touches = previous_end.replace(raw.text_range().end()) == Some(raw.text_range().start());
                    if !(touches && trees.last_mut().is_some_and(|last| glue(last, &token))) {
                        trees.push(Tree::Leaf(token));
                    }
                }
            }
        }
        let Tree::Leaf(close) = trees.pop()? else { return None };
        let open = trees.first()?.first().clone();
        trees.remove(0);
        Some(Group { open, trees, close })
    }

    fn token(&self, raw: &SyntaxToken, follows: &mut u32) -> Token {
        let range = raw.text_range();
        let location = self.locate(range);
        let mut token = Token { at: Some(location), follows: *follows, ..Token::made_up(raw.kind(), raw.text()) };
        *follows = location.span.end;
        if let SourceMap::Spelled(spelling) = self
            && let Some(placed) = spelling.placed_at(range.start().into())
        {
            (token.follows, token.mark) = (placed.token.follows, placed.token.mark);
            token.at = placed.token.at.and(token.at);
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
    last.text = Name::new_static(joined);
    if let (Some(at), Some(end)) = (&mut last.at, next.at) {
        at.span.end = end.span.end;
    }
    true
}
