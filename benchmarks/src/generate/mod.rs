//! Proposes benchmarks that may reach the sites of some findings.

mod call;
mod sample;

use std::collections::{BTreeSet, HashMap, HashSet};

use alloctune_analysis::{FileId, Finding, Sources, Span, Workspace};
use ra_ap_syntax::ast::{self, HasAttrs, HasName};
use ra_ap_syntax::{AstNode, AstToken, SyntaxNode};

use self::call::{Call, subject};
use crate::calls::{CallGraph, Definition, Hazard, Kind};
use crate::{Benchmark, Driver, Injection, Piece};

/// How many functions, and how many tests, are proposed for a finding.
const NEAREST: usize = 12;
/// How many of a file's string literals serve as made-up strings.
const WORDS: usize = 24;

/// Writes a benchmark for the tests and functions nearest to each finding's sites, in the files that are `writable`.
///
/// Nothing that may reach `main`, another process or the network is ever called. Nothing that may reach files, the
/// environment, `unsafe` code or an unknown crate gets made-up arguments.
pub fn propose(
    workspace: &Workspace,
    sources: &Sources,
    findings: &[&Finding],
    writable: &dyn Fn(FileId) -> bool,
) -> Injection {
    let graph = CallGraph::new(workspace, sources);
    let mut generator = Generator { graph: &graph, writable, injection: Injection::default(), samples: HashMap::new() };
    let mut proposed = HashSet::new();
    for finding in findings {
        let reaching = graph.reaching(&finding.sites).into_iter().map(|id| &graph.definitions[id]);
        let functions: Vec<(&Definition, ast::Fn)> = reaching
            .filter(|it| writable(it.file))
            .filter_map(|it| Some((it, ast::Fn::cast(it.node.clone())?)))
            .collect();
        let tests =
            functions.iter().filter(|(it, test)| is_plain_test(test) && graph.hazard(&it.node) < Hazard::Forbidden);
        for (definition, test) in tests.take(NEAREST).filter(|(it, _)| proposed.insert(it.span())) {
            let body =
                format!("alloctune_bench::repeat({});", test.name().map(|it| it.to_string()).unwrap_or_default());
            generator.add(definition, test, Driver::Test, &body, BTreeSet::new());
        }
        let others = functions.iter().filter(|(_, function)| !has_attribute(function, "test"));
        let calls =
            others.filter_map(|(definition, function)| Some((definition, function, Call::new(&graph, function)?)));
        for (definition, function, call) in calls.take(NEAREST).filter(|(it, ..)| proposed.insert(it.span())) {
            let samples = generator.samples_for(call.types.clone());
            generator.add(definition, function, Driver::Calls, &call.benchmark(&words(&definition.node)), samples);
        }
    }
    generator.injection
}

struct Generator<'a> {
    graph: &'a CallGraph,
    writable: &'a dyn Fn(FileId) -> bool,
    injection: Injection,
    /// The `impl Sample` of each type that has one so far.
    samples: HashMap<Span, sample::Sample>,
}

impl Generator<'_> {
    fn add(
        &mut self,
        definition: &Definition,
        function: &ast::Fn,
        driver: Driver,
        body: &str,
        samples: BTreeSet<Piece>,
    ) {
        let test = format!("alloctune_bench_{}_", self.injection.benchmarks.len());
        let item =
            definition.node.ancestors().find(|it| ast::Impl::can_cast(it.kind())).unwrap_or(definition.node.clone());
        let gates =
            conditions(&item) + &if item == definition.node { String::new() } else { conditions(&definition.node) };
        let piece = self.injection.start(None);
        let text = format!("\n\n{gates}#[test]\nfn {test}() {{\n    {body}\n}}");
        self.injection.write(piece, span(definition.file, &item), text);
        let pieces = samples.into_iter().chain([piece]).collect();
        let subject = format!("{} `{}`", if driver == Driver::Test { "test" } else { "calls to" }, subject(function));
        self.injection.benchmarks.push(Benchmark { test, subject, driver, pieces });
    }

    /// The pieces that make up values of the types that these names lead to.
    fn samples_for(&mut self, mut names: Vec<String>) -> BTreeSet<Piece> {
        let (mut seen, mut pieces) = (HashSet::new(), BTreeSet::new());
        while let Some(name) = names.pop() {
            for definition in self.graph.named(&name).filter(|it| (self.writable)(it.file) && seen.insert(it.span())) {
                if definition.kind == Kind::Import || ast::TypeAlias::can_cast(definition.node.kind()) {
                    names.extend(definition.mentioned().map(str::to_owned));
                } else if let Some(declared) = ast::Adt::cast(definition.node.clone()) {
                    let write = || sample::write(self.graph, &mut self.injection, definition.file, &declared);
                    let sample = self.samples.entry(definition.span()).or_insert_with(write);
                    names.extend(sample.types.iter().cloned());
                    pieces.extend(&sample.pieces);
                }
            }
        }
        pieces
    }
}

fn is_plain_test(function: &ast::Fn) -> bool {
    has_attribute(function, "test") && !has_attribute(function, "ignore") && !has_attribute(function, "should_panic")
}

fn has_attribute(function: &ast::Fn, name: &str) -> bool {
    function.attrs().any(|attribute| attribute.path().is_some_and(|path| path.to_string() == name))
}

/// An item's `#[cfg]` attributes, each on a line.
fn conditions(item: &SyntaxNode) -> String {
    let attributes = item.children().filter_map(ast::Attr::cast).map(|attribute| attribute.to_string());
    attributes.filter(|text| text.starts_with("#[cfg(")).map(|text| text + "\n").collect()
}

/// The file's own strings, which are far likelier than random ones to be keys, keywords or valid input.
fn words(node: &SyntaxNode) -> String {
    let tokens = node.ancestors().last().into_iter().flat_map(|file| file.descendants_with_tokens());
    let literals = tokens.filter_map(|part| ast::String::cast(part.into_token()?));
    let data = literals.filter(|literal| !literal.syntax().parent_ancestors().any(|it| ast::Attr::can_cast(it.kind())));
    let values = data.filter_map(|literal| Some(literal.value().ok()?.into_owned()));
    let words: BTreeSet<String> = values.filter(|word| word.len() < 200 && !is_format(word)).collect();
    let spread = words.iter().step_by(words.len().div_ceil(WORDS).max(1));
    format!("{:?}", spread.collect::<Vec<_>>())
}

fn is_format(word: &str) -> bool {
    word.split('{').skip(1).any(|rest| rest.starts_with(|next: char| next.is_alphanumeric() || "}:".contains(next)))
}

/// The identifiers in some syntax.
fn names(node: &SyntaxNode) -> impl Iterator<Item = String> + use<> {
    node.descendants().filter_map(ast::NameRef::cast).map(|name| name.to_string())
}

fn span(file: FileId, node: &SyntaxNode) -> Span {
    Span { file, start: node.text_range().start().into(), end: node.text_range().end().into() }
}
