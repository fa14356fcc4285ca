//! Seeded random tests of the token trees, of `macro_rules!` and of doc tests.

use fastrand::Rng;
use ra_ap_syntax::{SyntaxKind, TextRange};

use super::macro_rules::Macro;
use super::syntax::SyntaxTree;
use super::tokens::{Mark, SourceMap, Spelling, Tree, each_token};
use super::{doc_tests, parse};
use crate::tree::CrateId;
use crate::{Edition, FileId, Span};

const ROUNDS: u64 = 2000;
const FILE: FileId = FileId(0);
const NOWHERE: Span = Span { file: FILE, start: 0, end: 0 };
const CALL: (&str, &str) = ("m!{", "}");

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The trees of the first macro call in `tree`.
fn trees_in(tree: &SyntaxTree, map: &SourceMap) -> Vec<Tree> {
    map.trees(tree.root().descendants().find(|node| node.kind() == SyntaxKind::TOKEN_TREE).unwrap())
}

fn trees(text: &str) -> Vec<Tree> {
    let text = [CALL.0, text, CALL.1].concat();
    let tree = parse(&text, Edition::Edition2021).unwrap_or_else(|error| panic!("{error:?} in {text}"));
    trees_in(&tree, &SourceMap::File { file: FILE, base: 0 })
}

fn words(trees: &[Tree]) -> Vec<String> {
    let mut words = Vec::new();
    each_token(trees, &mut |token| words.push(token.text.to_string()));
    words
}

fn expand(rules: &str, input: &str) -> Option<Vec<String>> {
    let (name, krate, rules) = ("m".into(), CrateId(1), trees(rules));
    let definition = Macro { name, krate, span: NOWHERE, is_exported: false, is_conditional: false, trees: rules };
    definition.expand(&trees(input), Mark(1), krate).map(|expansion| words(&expansion))
}

/// Tokens with balanced brackets, of which some touch and some have comments between them.
fn soup(rng: &mut Rng, depth: usize) -> String {
    const TOKENS: &[&str] = &[
        "$",
        "$",
        "$a ",
        "$b:tt ",
        "$a:expr ",
        "$c:ty ",
        "$d:item ",
        "$e:vis ",
        "$f:literal ",
        "$crate ",
        "*",
        "+",
        "?",
        ",",
        ";",
        ":",
        "=",
        "<",
        ">",
        "|",
        "&",
        "-",
        ".",
        "!",
        "é ",
        "pub ",
        "fn ",
        " 1 ",
        " \"}\" ",
        " 'a ",
    ];
    let piece = |rng: &mut Rng| match rng.usize(..8) {
        0 if depth > 0 => {
            let brackets = pick(rng, &["()", "()", "[]", "{}"]);
            [pick(rng, &["", "$"]), &brackets[..1], &soup(rng, depth - 1), &brackets[1..]].concat()
        }
        1 => pick(rng, &[" ", "\n", " /* ) */ ", " // ü\n"]).to_owned(),
        _ => pick(rng, TOKENS).to_owned(),
    };
    (0..rng.usize(..8)).map(|_| piece(rng)).collect()
}

#[test]
fn a_token_knows_its_place_even_after_it_is_spelled_and_read_again() {
    for seed in 0..ROUNDS {
        let inside = soup(&mut Rng::with_seed(seed), 3);
        let (source, first) = ([CALL.0, &inside, CALL.1].concat(), trees(&inside));
        let (spelled, lexemes, spelling) =
            Spelling::new(&first, (&["m", "!", "{"], &["}"]), NOWHERE, Edition::Edition2021);
        let map = SourceMap::Spelled(spelling);
        let second = trees_in(&SyntaxTree::parse(&spelled, lexemes).unwrap(), &map);
        assert_eq!(words(&first), words(&second), "{source}");
        for trees in [&first, &second] {
            each_token(trees, &mut |token| assert_eq!(&source[token.at.unwrap().span.range()], token.text, "{source}"));
        }
        assert_eq!(map.locate(TextRange::up_to(1.into())).span, NOWHERE, "the frame is not in the source");
    }
}

/// Part of a macro's pattern.
enum Matcher {
    Fragment { name: String, kind: &'static str, examples: &'static [&'static str] },
    Repetition { parts: Vec<Matcher>, separator: &'static str, operator: &'static str },
}

const FRAGMENTS: &[(&str, &[&str])] = &[
    ("tt", &["x", "=>", "(a, b)", "'a"]),
    ("ident", &["x", "r#fn", "größe"]),
    ("lifetime", &["'a", "'static"]),
    ("literal", &["1", "-2.5", "\"a;b\"", "true"]),
    ("block", &["{}", "{ a; b }"]),
    ("expr", &["x", "a < b", "f::<A, B>(1)", "|a, b| a | b", "<A as B<C, D>>::e", "-x?", "if a { b } else { c }"]),
    ("ty", &["u8", "Map<A, Vec<B>>", "&'a mut [u8]", "fn(A, B) -> C", "<A as B>::C"]),
    ("path", &["a::b", "A<B, C>"]),
    ("pat", &["_", "Some(x) | None", "A { b, .. }", "1..=9"]),
    ("meta", &["a", "a = \"b\"", "a(b, c)"]),
    ("item", &["fn f() {}", "struct A(u8);", "use a::{b, c};", "const A: B = B { c: 1 };", "#[a] pub enum E {}"]),
];

impl Matcher {
    fn random(rng: &mut Rng, depth: usize) -> Matcher {
        if depth == 0 || rng.bool() {
            let (kind, examples) = FRAGMENTS[rng.usize(..FRAGMENTS.len())];
            return Matcher::Fragment { name: format!("v{}", rng.u64(..)), kind, examples };
        }
        let parts = (0..rng.usize(1..4)).map(|_| Matcher::random(rng, depth - 1)).collect();
        let operator = pick(rng, &["*", "+", "?"]);
        let separator = if operator == "?" { "" } else { pick(rng, &["", ",", "=>"]) };
        Matcher::Repetition { parts, separator, operator }
    }

    /// As a pattern or, without the kinds, as a template that gives the input back.
    fn spelled(&self, with_kinds: bool) -> String {
        match self {
            Matcher::Fragment { name, kind, .. } if with_kinds => format!("${name}:{kind},"),
            Matcher::Fragment { name, .. } => format!("${name},"),
            Matcher::Repetition { parts, separator, operator } => {
                let parts: String = parts.iter().map(|part| part.spelled(with_kinds)).collect();
                format!("[$(@ {parts} ;) {separator} {operator}]")
            }
        }
    }

    /// An input that matches, and the same with each compound expression in parentheses.
    fn input(&self, rng: &mut Rng) -> [String; 2] {
        match self {
            Matcher::Fragment { kind, examples, .. } => {
                let example = pick(rng, examples);
                let is_compound = *kind == "expr" && example != "x";
                [format!("{example} , "), if is_compound { format!("({example}), ") } else { format!("{example} , ") }]
            }
            Matcher::Repetition { parts, separator, operator } => {
                let count = rng.usize(usize::from(*operator == "+")..if *operator == "?" { 2 } else { 4 });
                let rounds: Vec<Vec<[String; 2]>> =
                    (0..count).map(|_| parts.iter().map(|part| part.input(rng)).collect()).collect();
                [0, 1].map(|side| {
                    let spell = |round: &Vec<[String; 2]>| round.iter().map(|part| &*part[side]).collect::<String>();
                    let rounds: Vec<String> = rounds.iter().map(|round| format!(" @ {} ; ", spell(round))).collect();
                    format!("[{}]", rounds.join(separator))
                })
            }
        }
    }
}

#[test]
fn a_macro_whose_template_is_its_pattern_gives_its_input_back() {
    for seed in 0..ROUNDS {
        let rng = &mut Rng::with_seed(seed);
        let matcher = Matcher::random(rng, 3);
        let rules = format!("(never) => {{}}; ({}) => {{ {} }}", matcher.spelled(true), matcher.spelled(false));
        let [input, expected] = matcher.input(rng);
        assert_eq!(expand(&rules, &input), Some(words(&trees(&expected))), "{rules}\n{input}");
        assert_eq!(expand(&rules, &format!("{input} more")), None, "{rules}\n{input}");
    }
}

#[test]
fn any_rule_ends_on_any_input_and_leaves_the_rest_to_the_next() {
    for seed in 0..ROUNDS * 4 {
        let rng = &mut Rng::with_seed(seed);
        let (rule, input) = (format!("({}) => {{ matched }}", soup(rng, 2)), soup(rng, 2));
        let expected = expand(&rule, &input).unwrap_or_else(|| words(&trees(&input)));
        let rules = format!("{rule}; ($($all:tt)*) => {{ $($all)* }}");
        assert_eq!(expand(&rules, &input), Some(expected), "{rules}\n{input}");
    }
}

#[test]
fn the_code_of_doc_tests_stays_at_its_offsets() {
    const PIECES: &[&str] = &[
        "\n///", "\n///", "\n//!", "\n\t/// ", "```", "```", "text", "no_run", "#", "# ", " ", "\r\n", "\n", "é",
        "\u{a0}", "g(1);", "\n/**", "\n * ", "*/",
    ];
    for seed in 0..ROUNDS * 4 {
        let rng = &mut Rng::with_seed(seed);
        let text: String = (0..rng.usize(..24)).map(|_| pick(rng, PIECES)).collect();
        let (code, _) = doc_tests::examples(&text);
        assert_eq!(code.len(), text.len(), "{text:?}");
        let without_fences = code.replace("fn f(){", "       ").replace('}', " ");
        let is_kept = |(code, text): (u8, u8)| code == text || code == b' ' || code == b'\n';
        assert!(without_fences.bytes().zip(text.bytes()).all(is_kept), "{text:?}\n{code:?}");
    }
}
