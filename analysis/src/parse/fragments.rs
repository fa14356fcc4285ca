//! Finds where a `macro_rules!` fragment ends, from the tokens that may follow each kind.
//!
//! A wrong guess yields an expansion that does not parse, and the call is then treated as opaque.

use ra_ap_syntax::SyntaxKind;

use super::tokens::Tree;

const ITEM_KEYWORDS: &[&str] = &[
    "fn", "struct", "enum", "impl", "trait", "mod", "use", "type", "pub", "extern", "let", "static", "where", "mut",
    "ref",
];
const TYPE_PREFIXES: &[&str] = &["dyn", "impl", "mut", "const", "unsafe", "extern"];
const EXPRESSION_STARTS: &[&str] = &["-", "!", "*", "&", "&&", "|", "||", "..", "..=", "<", "<<", "::", "#"];

/// How many of `input`'s trees a fragment of this kind takes, if one starts there.
pub(super) fn fragment_length(kind: &str, input: &[Tree]) -> Option<usize> {
    if kind == "vis" {
        return Some(visibility_length(input));
    }
    let first = input.first()?;
    let token = first.first();
    let is_leaf = first.inside().is_none();
    let length = match kind {
        "tt" => 1,
        "ident" => usize::from(token.is_word()),
        "lifetime" => usize::from(token.kind == SyntaxKind::LIFETIME_IDENT),
        "block" => usize::from(first.text() == "{"),
        "literal" => literal_length(input),
        "expr" | "expr_2021" if ITEM_KEYWORDS.contains(&first.text()) => 0,
        "expr" | "expr_2021" if is_leaf && token.kind.is_punct() && !EXPRESSION_STARTS.contains(&first.text()) => 0,
        "expr" | "expr_2021" | "stmt" => expression_length(input),
        "ty" | "path" if token.kind.is_literal() || matches!(first.text(), "@" | "#") => 0,
        "ty" | "path" => type_length(input),
        "pat" => until(input, &[",", "=>", "=", "if", "in", ";"]),
        "pat_param" => until(input, &[",", "=>", "=", "if", "in", ";", "|"]),
        "meta" => until(input, &[",", ";", "=>"]),
        "item" => item_length(input),
        _ => 0,
    };
    (length > 0).then_some(length)
}

fn until(input: &[Tree], stops: &[&str]) -> usize {
    input.iter().take_while(|tree| !stops.contains(&tree.text())).count()
}

fn visibility_length(input: &[Tree]) -> usize {
    let is_restriction = |tree: &Tree| {
        let word = tree.inside().and_then(<[Tree]>::first).map(Tree::text);
        tree.text() == "(" && matches!(word, Some("crate" | "super" | "self" | "in"))
    };
    match input {
        [first, rest @ ..] if first.text() == "pub" => 1 + usize::from(rest.first().is_some_and(is_restriction)),
        _ => 0,
    }
}

fn literal_length(input: &[Tree]) -> usize {
    let sign = usize::from(input[0].text() == "-");
    let is_literal = |tree: &Tree| tree.first().kind.is_literal() || matches!(tree.text(), "true" | "false");
    if input.get(sign).is_some_and(is_literal) { sign + 1 } else { 0 }
}

/// The change in angle-bracket depth that a tree makes.
fn angles(tree: &Tree) -> isize {
    match tree.text() {
        "<" => 1,
        "<<" => 2,
        ">" => -1,
        ">>" => -2,
        _ => 0,
    }
}

fn type_length(input: &[Tree]) -> usize {
    let mut depth: isize = 0;
    for (at, tree) in input.iter().enumerate() {
        let follows_type = matches!(tree.text(), "," | ";" | "=" | "|" | ":" | "=>" | "as" | "where" | "{")
            || (tree.text() == "[" && at > 0 && input[at - 1].first().kind == SyntaxKind::IDENT);
        // A list may have no separator.
        let starts_next = at > 0
            && (tree.first().is_word() || tree.text() == "&")
            && input[at - 1].first().is_word()
            && !TYPE_PREFIXES.contains(&input[at - 1].text());
        depth += angles(tree);
        if depth < 0 || (depth == 0 && (follows_type || starts_next)) {
            return at;
        }
    }
    input.len()
}

/// The length of the expression that `input` starts with. Commas in turbofishes and closure heads do not end it.
pub(super) fn expression_length(input: &[Tree]) -> usize {
    let is_atom = |tree: &Tree| tree.first().kind.is_literal() || tree.first().kind == SyntaxKind::IDENT;
    let mut at = 0;
    while let Some(tree) = input.get(at) {
        let previous = at.checked_sub(1).map(|before| &input[before]);
        let starts_operand = previous.is_none_or(|before| {
            let is_operator = before.inside().is_none() && before.first().kind.is_punct() && before.text() != "?";
            is_operator || matches!(before.text(), "move" | "return" | "async")
        });
        let rest = &input[at + 1..];
        at += 1 + match tree.text() {
            "," | ";" | "=>" => return at,
            // A list may have no separator.
            _ if is_atom(tree) && previous.is_some_and(|it| is_atom(it) && it.text() != "dyn") => return at,
            "->" => type_length(rest),
            "|" if starts_operand => until(rest, &["|"]) + 1,
            "<" | "<<" if starts_operand => {
                let mut depth = angles(tree);
                let inside = rest.iter().take_while(|next| {
                    let is_open = depth > 0;
                    depth += angles(next);
                    is_open
                });
                inside.count()
            }
            _ => 0,
        };
    }
    input.len()
}

fn item_length(input: &[Tree]) -> usize {
    let keyword = input.iter().map(Tree::text).find(|word| {
        matches!(
            *word,
            "fn" | "struct" | "enum" | "union" | "impl" | "trait" | "mod" | "use" | "static" | "type" | "=" | "!" | "{"
        )
    });
    let stops: &[&str] = if matches!(keyword, Some("use" | "static" | "type" | "=")) { &[";"] } else { &[";", "{"] };
    let length = until(input, stops);
    if length < input.len() { length + 1 } else { 0 }
}
