//! The output of rust-analyzer's parser as one flat list, which is several times cheaper to build and walk than its
//! own tree. It has the same nodes and ranges, without whitespace and comments.

mod build;
#[cfg(test)]
mod comparison;
mod lexemes;
mod limits;
mod validation;

use std::iter::successors;

use ra_ap_syntax::{AstNode, SyntaxKind, TextRange, ast};

pub(super) use self::lexemes::Lexemes;

/// The offset at which a text cannot be parsed, and why.
pub(super) type Refusal = (usize, String);

/// A text that has parsed without errors.
pub(super) struct SyntaxTree<'t> {
    text: &'t str,
    /// Each node comes before its children.
    elements: Vec<Element>,
}

struct Element {
    kind: SyntaxKind,
    is_token: bool,
    has_attributes: bool,
    /// The root is its own.
    parent: u32,
    /// The index after its last descendant.
    next: u32,
    start: u32,
    end: u32,
}

/// A node or a token.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'t> {
    tree: &'t SyntaxTree<'t>,
    index: u32,
}

impl SyntaxTree<'_> {
    pub fn root(&self) -> Syntax<'_> {
        Syntax { tree: self, index: 0 }
    }
}

impl<'t> Syntax<'t> {
    fn element(self) -> &'t Element {
        &self.tree.elements[self.index as usize]
    }

    pub fn kind(self) -> SyntaxKind {
        self.element().kind
    }

    /// Whether it is of a kind that `N` stands for.
    pub fn is<N: AstNode>(self) -> bool {
        N::can_cast(self.kind())
    }

    pub fn is_token(self) -> bool {
        self.element().is_token
    }

    pub fn range(self) -> TextRange {
        TextRange::new(self.element().start.into(), self.element().end.into())
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.range()]
    }

    pub fn parent(self) -> Option<Syntax<'t>> {
        (self.index > 0).then(|| Syntax { index: self.element().parent, ..self })
    }

    /// Itself, and then the nodes around it.
    pub fn ancestors(self) -> impl Iterator<Item = Syntax<'t>> {
        successors(Some(self), |inner| inner.parent())
    }

    /// Itself, and then all nodes and tokens within it.
    pub fn descendants(self) -> impl Iterator<Item = Syntax<'t>> {
        (self.index..self.element().next).map(move |index| Syntax { index, ..self })
    }

    /// Its own nodes and tokens.
    pub fn children(self) -> impl Iterator<Item = Syntax<'t>> {
        let (mut index, end) = (self.index + 1, self.element().next);
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Syntax { index, ..self })?;
            index = child.element().next;
            Some(child)
        })
    }

    pub fn all<N: AstNode>(self) -> impl Iterator<Item = Syntax<'t>> {
        self.children().filter(|child| child.is::<N>())
    }

    pub fn first<N: AstNode>(self) -> Option<Syntax<'t>> {
        self.all::<N>().next()
    }

    pub fn child(self, kind: SyntaxKind) -> Option<Syntax<'t>> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn has(self, kind: SyntaxKind) -> bool {
        self.child(kind).is_some()
    }

    /// The `N`s in its child of the kind `list`.
    pub fn listed<N: AstNode>(self, list: SyntaxKind) -> impl Iterator<Item = Syntax<'t>> {
        self.child(list).into_iter().flat_map(Syntax::all::<N>)
    }

    pub fn has_attributes(self) -> bool {
        self.element().has_attributes
    }

    pub fn attributes(self) -> impl Iterator<Item = Syntax<'t>> {
        self.children().take_while(move |_| self.has_attributes()).filter(|child| child.kind() == SyntaxKind::ATTR)
    }

    pub fn expr(self) -> Option<Syntax<'t>> {
        self.first::<ast::Expr>()
    }

    /// The first child of this kind that follows a token of that one.
    pub fn after<N: AstNode>(self, token: impl Fn(SyntaxKind) -> bool) -> Option<Syntax<'t>> {
        self.children().skip_while(|child| !token(child.kind())).find(|child| child.is::<N>())
    }

    /// The name in the last segment of a path.
    pub fn last_name(self) -> Option<Syntax<'t>> {
        self.child(SyntaxKind::PATH_SEGMENT)?.child(SyntaxKind::NAME_REF)
    }

    /// The name of a path with one segment.
    pub fn only_name(self) -> Option<Syntax<'t>> {
        self.last_name().filter(|_| !self.has(SyntaxKind::PATH))
    }
}
