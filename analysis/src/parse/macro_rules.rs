//! Matches and transcribes `macro_rules!` macros.

use std::sync::Arc;

use ra_ap_syntax::{SmolStr, SyntaxKind};
use rustc_hash::FxHashMap;

use super::fragments::fragment_length;
use super::tokens::{Group, Mark, Token, Tree};
use crate::Span;
use crate::tree::{CrateId, Location, Name, Origin};

/// What `$crate` expands to, followed by the number of the crate.
pub(super) const CRATE_PREFIX: &str = "__alloctune_crate_";

#[derive(Debug)]
pub(super) struct Macro {
    pub name: Name,
    pub krate: CrateId,
    pub span: Span,
    pub is_exported: bool,
    pub is_conditional: bool,
    /// The rules, as written between the outer brackets.
    pub trees: Vec<Tree>,
}

/// The macros that files other than their own can use.
#[derive(Default)]
pub(super) struct MacroTable(FxHashMap<Name, Vec<Arc<Macro>>>);

impl MacroTable {
    pub fn add(&mut self, new: Arc<Macro>) {
        let known = self.0.entry(new.name.clone()).or_default();
        if !known.iter().any(|old| (old.krate, old.span) == (new.krate, new.span)) {
            known.push(new);
        }
    }

    /// The definitions that `name` may stand for in a crate with these dependencies.
    pub fn visible(&self, name: &str, krate: CrateId, dependencies: &[CrateId]) -> Vec<Arc<Macro>> {
        let all = self.0.get(name).into_iter().flatten();
        let own: Vec<Arc<Macro>> = all.clone().filter(|it| it.krate == krate).cloned().collect();
        if !own.is_empty() {
            return own;
        }
        all.filter(|it| it.is_exported && dependencies.contains(&it.krate)).cloned().collect()
    }
}

#[derive(Clone)]
enum Capture<'t> {
    One { trees: &'t [Tree], is_expression: bool },
    Many(Vec<Capture<'t>>),
}

type Captures<'t> = FxHashMap<SmolStr, Capture<'t>>;

/// `$( body ) separator operator`
struct Repetition<'t> {
    body: &'t [Tree],
    separator: Option<&'t Tree>,
    operator: &'t str,
    length: usize,
}

impl<'t> Repetition<'t> {
    fn starting(trees: &'t [Tree]) -> Option<Repetition<'t>> {
        let [dollar, group, next, rest @ ..] = trees else { return None };
        let body = group.inside().filter(|_| dollar.text() == "$" && group.text() == "(")?;
        let is_operator = |tree: &Tree| matches!(tree.text(), "*" | "+" | "?");
        if is_operator(next) {
            return Some(Repetition { body, separator: None, operator: next.text(), length: 3 });
        }
        let operator = rest.first().filter(|tree| is_operator(tree))?.text();
        Some(Repetition { body, separator: Some(next), operator, length: 4 })
    }
}

/// The names that follow a `$` anywhere in `trees`.
fn variables(trees: &[Tree], found: &mut Vec<SmolStr>) {
    for (at, tree) in trees.iter().enumerate() {
        match tree.inside() {
            Some(inner) => variables(inner, found),
            None if at > 0 && trees[at - 1].text() == "$" => found.push(tree.first().text.clone()),
            None => {}
        }
    }
}

/// Matches the start of `input` and returns the rest of it.
fn match_prefix<'t>(mut pattern: &[Tree], mut input: &'t [Tree], captures: &mut Captures<'t>) -> Option<&'t [Tree]> {
    while let Some(first) = pattern.first() {
        if let Some(repetition) = Repetition::starting(pattern) {
            input = match_repetition(&repetition, input, captures)?;
            pattern = &pattern[repetition.length..];
        } else if let [dollar, name, colon, kind, rest @ ..] = pattern
            && (dollar.text(), colon.text()) == ("$", ":")
        {
            let (trees, after) = input.split_at(fragment_length(kind.text(), input)?);
            captures.insert(
                name.first().text.clone(),
                Capture::One { trees, is_expression: kind.text().starts_with("expr") },
            );
            (pattern, input) = (rest, after);
        } else {
            let (given, after) = input.split_first().filter(|(given, _)| given.text() == first.text())?;
            if let Some(inner) = first.inside() {
                match_prefix(inner, given.inside()?, captures).filter(|rest| rest.is_empty())?;
            }
            (pattern, input) = (&pattern[1..], after);
        }
    }
    Some(input)
}

fn match_repetition<'t>(
    repetition: &Repetition,
    mut input: &'t [Tree],
    captures: &mut Captures<'t>,
) -> Option<&'t [Tree]> {
    let mut rounds: Vec<Captures<'t>> = Vec::new();
    while repetition.operator != "?" || rounds.is_empty() {
        let start = match (repetition.separator, input) {
            (Some(separator), [given, rest @ ..]) if !rounds.is_empty() && given.text() == separator.text() => rest,
            (Some(_), _) if !rounds.is_empty() => break,
            _ => input,
        };
        let mut round = Captures::default();
        let Some(rest) = match_prefix(repetition.body, start, &mut round).filter(|rest| rest.len() < start.len())
        else {
            break;
        };
        rounds.push(round);
        input = rest;
    }
    let mut names = Vec::new();
    variables(repetition.body, &mut names);
    for name in names {
        let each = rounds.iter_mut().filter_map(|round| round.remove(&name)).collect();
        captures.insert(name, Capture::Many(each));
    }
    (repetition.operator != "+" || !rounds.is_empty()).then_some(input)
}

struct Transcriber<'t> {
    captures: Captures<'t>,
    /// The current round of each enclosing repetition.
    rounds: Vec<usize>,
    krate: CrateId,
    mark: Mark,
    /// Whether its own tokens keep their place. Those of a modelled macro lie in no file of the workspace.
    is_placed: bool,
}

impl<'t> Transcriber<'t> {
    fn capture(&self, name: &str) -> Option<&Capture<'t>> {
        self.rounds.iter().try_fold(self.captures.get(name)?, |capture, &round| match capture {
            Capture::Many(each) => each.get(round),
            one => Some(one),
        })
    }

    fn own(&self, token: &Token) -> Token {
        let at = token.at.filter(|_| self.is_placed).map(|at| Location { origin: Origin::Definition, ..at });
        Token { at, mark: self.mark, ..token.clone() }
    }

    fn transcribe(&mut self, mut template: &[Tree], out: &mut Vec<Tree>) -> Option<()> {
        while let Some(first) = template.first() {
            let variable = template.get(1).filter(|_| first.text() == "$").map(Tree::text);
            let length = if let Some(repetition) = Repetition::starting(template) {
                self.repeat(&repetition, out)?;
                repetition.length
            } else if variable == Some("crate") {
                out.push(Tree::Leaf(Token::made_up(SyntaxKind::IDENT, &format!("{CRATE_PREFIX}{}", self.krate.0))));
                2
            } else if let Some(capture) = variable.and_then(|name| self.capture(name)) {
                let Capture::One { trees, is_expression } = capture else { return None };
                let trees: Vec<Tree> = trees.iter().map(as_argument).collect();
                if *is_expression && trees.len() > 1 {
                    let (open, close) =
                        (Token::made_up(SyntaxKind::L_PAREN, "("), Token::made_up(SyntaxKind::R_PAREN, ")"));
                    out.push(Tree::Group(Box::new(Group { open, trees, close })));
                } else {
                    out.extend(trees);
                }
                2
            } else {
                out.push(match first {
                    Tree::Leaf(token) => Tree::Leaf(self.own(token)),
                    Tree::Group(group) => {
                        let mut trees = Vec::new();
                        self.transcribe(&group.trees, &mut trees)?;
                        Tree::Group(Box::new(Group {
                            open: self.own(&group.open),
                            trees,
                            close: self.own(&group.close),
                        }))
                    }
                });
                1
            };
            template = &template[length..];
        }
        Some(())
    }

    fn repeat(&mut self, repetition: &Repetition, out: &mut Vec<Tree>) -> Option<()> {
        let mut names = Vec::new();
        variables(repetition.body, &mut names);
        let count = names.iter().find_map(|name| match self.capture(name)? {
            Capture::Many(each) => Some(each.len()),
            Capture::One { .. } => None,
        })?;
        for round in 0..count {
            if let Some(separator) = repetition.separator.filter(|_| round > 0) {
                out.push(Tree::Leaf(self.own(separator.first())));
            }
            self.rounds.push(round);
            self.transcribe(repetition.body, out)?;
            self.rounds.pop();
        }
        Some(())
    }
}

fn as_argument(tree: &Tree) -> Tree {
    let token = |token: &Token| {
        let origin = |old: Origin| if old == Origin::Source { Origin::Argument } else { old };
        Token { at: token.at.map(|at| Location { origin: origin(at.origin), ..at }), ..token.clone() }
    };
    match tree {
        Tree::Leaf(leaf) => Tree::Leaf(token(leaf)),
        Tree::Group(group) => {
            let trees = group.trees.iter().map(as_argument).collect();
            Tree::Group(Box::new(Group { open: token(&group.open), trees, close: token(&group.close) }))
        }
    }
}

impl Macro {
    /// Expands a call in `caller` by the first rule that matches. The macro's own tokens get `mark`.
    pub fn expand(&self, input: &[Tree], mark: Mark, caller: CrateId) -> Option<Vec<Tree>> {
        let (captures, template) = self.trees.chunks(4).find_map(|rule| {
            let [pattern, _arrow, template, ..] = rule else { return None };
            let mut captures = Captures::default();
            match_prefix(pattern.inside()?, input, &mut captures).filter(|rest| rest.is_empty())?;
            Some((captures, template.inside()?))
        })?;
        let mut out = Vec::new();
        let is_placed = self.krate != CrateId::STD || caller == CrateId::STD;
        Transcriber { captures, rounds: Vec::new(), krate: self.krate, mark, is_placed }
            .transcribe(template, &mut out)?;
        Some(out)
    }
}
