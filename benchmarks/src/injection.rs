//! Code to add to a scratch copy, in pieces that can be left out one by one.

use std::collections::BTreeSet;

use alloctune_analysis::{Edit, Span};

/// A part of an [`Injection`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece(usize);

/// How a benchmark gets to the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driver {
    /// It runs one of their tests.
    Test,
    /// It calls a function with made-up arguments.
    Calls,
}

/// A `#[test]` function that measures some of the user's code.
#[derive(Clone, Debug)]
pub struct Benchmark {
    /// The function's name, which is part of no other.
    pub test: String,
    /// What it runs: "test `parses_lists`" or "calls to `Parser::parse`".
    pub subject: String,
    /// How it does so.
    pub driver: Driver,
    /// Its code, and the code that makes its arguments.
    pub pieces: BTreeSet<Piece>,
}

/// Benchmarks, and the edits that add them to the source.
#[derive(Clone, Debug, Default)]
pub struct Injection {
    /// The benchmarks.
    pub benchmarks: Vec<Benchmark>,
    /// In the order in which they are to stand.
    fragments: Vec<(Piece, Edit)>,
    /// For each piece, the one that it stands inside, or itself.
    outer: Vec<Piece>,
}

impl Injection {
    /// The edits of these pieces, in order. A piece inside one that is left out is left out too.
    pub fn edits<'a>(&'a self, pieces: &'a BTreeSet<Piece>) -> impl Iterator<Item = &'a (Piece, Edit)> {
        self.fragments.iter().filter(|(piece, _)| pieces.contains(piece) && pieces.contains(&self.outer(*piece)))
    }

    /// Every piece.
    pub fn pieces(&self) -> BTreeSet<Piece> {
        (0..self.outer.len()).map(Piece).collect()
    }

    /// The piece that this one stands inside, or itself.
    pub fn outer(&self, piece: Piece) -> Piece {
        self.outer[piece.0]
    }

    /// Adds an edit as a piece of its own.
    pub fn add(&mut self, edit: Edit) -> Piece {
        let piece = self.start(None);
        self.fragments.push((piece, edit));
        piece
    }

    pub(crate) fn start(&mut self, outer: Option<Piece>) -> Piece {
        let piece = Piece(self.outer.len());
        self.outer.push(outer.unwrap_or(piece));
        piece
    }

    /// Adds to a piece some text that follows `item`.
    pub(crate) fn write(&mut self, piece: Piece, item: Span, text: String) {
        self.fragments.push((piece, Edit::Replace { span: item.tail(), text }));
    }
}
