//! Tests the flat tree against rust-analyzer's own.

use fastrand::Rng;
use ra_ap_syntax::{SyntaxKind, TextRange, ast};

use super::{Lexemes, SyntaxTree};
use crate::Edition;

const EDITION: Edition = Edition::Edition2021;

const SAMPLES: &[&str] = &[
    "//! a\n\n// b\n\n/// c\n\n/* d */ #[e] fn f() { // g\n m!(1.5, a::b); /** h */ struct I(/* j */ u8); }\n// k",
    "#!/bin/a\nenum A { /// b\n C { //// d\n\n e: &'static (dyn F + G) } } fn h<T:>() where { }",
    "fn f() -> impl A { a.0.1; a.0.1.2; a.0. b(); 1. + 2e3; a >>= b >> c; ..; a..=b; A { 0: 1 } }",
    "use crate::{a::{self}, b}; use {crate::c}; pub(in a) const A: fn() -> *const dyn B = self::c::<crate::D>;",
    "fn f() { #![a] if let A = b && (c) { } while let A = b { #![a] } match a { _ if let A = b => { } } }",
    "impl A for B { fn c() {} } #[a] impl A for B { pub fn c() {} } macro_rules! m { ($a:tt) => {} }",
    "const mut A: u8 = 1;",
    "fn f() { g({ #![a] }) }",
    "fn f() { a.0u8 }",
    "fn f() { a.1e0 }",
    "pub(a) struct A;",
    "pub macro_rules! m {}",
    "impl A for B { pub fn c() {} }",
    "fn f() { (a..=) }",
    "use a::self::b;",
    "use a::{crate::b};",
    "type A = ::crate::B;",
    "type A = &dyn B + C;",
    "type A = fn() -> impl B + C;",
    "type A = dyn 'a;",
    "fn f() { if let A = b || c {} }",
    "const A: char = '\\q';",
    "const A: &str = \"\\x80\";",
    "const A: &[u8] = b\"é\";",
    "const A: &CStr = c\"\\0\";",
];

type Outline = Vec<(SyntaxKind, TextRange, Option<SyntaxKind>)>;

fn ours(text: &str) -> Option<Outline> {
    let tree = SyntaxTree::parse(text, Lexemes::of(text, EDITION).ok()?).ok()?;
    Some(tree.root().descendants().map(|it| (it.kind(), it.range(), it.parent().map(|it| it.kind()))).collect())
}

fn theirs(text: &str) -> Option<Outline> {
    let parse = ast::SourceFile::parse(text, EDITION);
    let elements = parse.syntax_node().descendants_with_tokens().filter(|it| !it.kind().is_trivia());
    let outline = elements.map(|it| (it.kind(), it.text_range(), it.parent().map(|it| it.kind())));
    parse.errors().is_empty().then(|| outline.collect())
}

#[test]
fn both_trees_have_the_same_elements_and_refuse_the_same_texts() {
    for text in SAMPLES.iter().chain(&[crate::parse::std_model::TEXT, include_str!("../lower/exprs.rs"), ""]) {
        assert_eq!(ours(text), theirs(text), "{text}");
    }
}

#[test]
fn both_trees_agree_after_a_random_change() {
    const PIECES: &[&str] = &[
        "", "\n\n", "/* a */", "/// a\n", "//! a\n", " pub ", " mut ", "crate::", "self::", " + A ", ".0", "#[a]", ",",
    ];
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let mut text = SAMPLES[rng.usize(..SAMPLES.len())].replace('é', "e");
        let start = rng.usize(..text.len());
        text.replace_range(start..text.len().min(start + rng.usize(..3)), PIECES[rng.usize(..PIECES.len())]);
        assert_eq!(ours(&text), theirs(&text), "{text}");
    }
}
