//! Finds a `format!` that only puts strings one after another.
//!
//! `format!` guesses the size of its result from the template alone, so it often has to allocate again, and it reaches
//! each string through a `dyn Display`. `concat` allocates once and copies. The rule is speculative, since a template
//! is easier to read and only hot code is worth the change.
//!
//! # Before
//! ```rust,ignore
//! pub fn tag(name: &str, body: String) -> String {
//!     format!("<{name}>{}</{name}>", body)
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! pub fn tag(name: &str, body: String) -> String {
//!     ["<", name, ">", &body, "</", name, ">"].concat()
//! }
//! ```
//!
//! # What blocks it
//! A value that is not a `str` or a `String`, a width or another flag, or a capacity that is read. Also an argument
//! that would be evaluated twice or out of turn, or whose temporaries have destructors, which would now run later;
//! an `async` function; and more than three pieces of literal text in a function that recursion may reach.

use super::{Finder, Report};
use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Place, WORD};
use crate::retype::fits_frame;
use crate::tree::{Expr, ExprId, Origin};
use crate::types::{Head, Prim};

pub(super) const FINDERS: &[Finder] = &[Finder::Code(plain_format)];

fn plain_format(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Format(format) = &code.body[expr] else { return None };
    let (literal, holes) = (code.template_literal(expr).filter(|_| format.name == "format")?, &format.holes);
    let values: Vec<ExprId> = holes.iter().filter(|hole| hole.is_plain).map(|hole| hole.value).collect();
    let texts = texts_between_holes(code.text(literal)).filter(|texts| texts.len() == values.len() + 1)?;
    let parts = parts(code, &texts, &values)?;
    let is_written_here =
        |&it: &ExprId| code.body.is_editable(it) || code.body.local(it).is_some() && is_captured(code, it);
    if parts.len() < 2
        || values.len() < holes.len()
        || !values.iter().chain([&literal]).all(is_written_here)
        || !keeps_order(code, expr, &values)
        // These now live to the end of the statement.
        || !values.iter().flat_map(|&value| code.temporaries(value)).all(|it| code.facts.is_inert(&code.typed[it]))
        || code.awaits(code.body.root())
        // Each literal takes two words of the array, as the template did.
        || !fits_frame(code, 2 * WORD * (texts.iter().flatten().count() as u64).saturating_sub(1))
        || !code.may_run_often(expr)
    {
        return None;
    }
    let fix = code.may_change_capacity(expr).and_then(|()| {
        let (span, mut draft) = (code.editable(expr)?, Draft::new(code.facts, "join the parts with `concat`"));
        for &value in &values {
            match is_captured(code, value) {
                true => draft.witness_place(span, "std_text", code.bare_text(value)),
                false => draft.witness_lent(code.span(value), "lent_text"),
            }
        }
        draft.replace(span, format!("[{}].concat()", parts.join(", ")));
        draft.finish()
    });
    let message = "this `format!` only joins strings, without knowing their length".to_owned();
    Some(code.report(expr, "format", message, "allocated, then grown", fix))
}

/// Whether the template names the value, so that it is no argument.
fn is_captured(code: Code, value: ExprId) -> bool {
    code.body.node(value).at.origin == Origin::Assembled
        && code.body.parent(value).map(|it| code.span(it)) == Some(code.span(value))
}

/// The literals that stand before, between and after the holes of a template. An empty one is `None`.
fn texts_between_holes(template: &str) -> Option<Vec<Option<String>>> {
    let quote = template.find('"')?;
    let (open, close) = (&template[..=quote], format!("\"{}", template[..quote].trim_start_matches('r')));
    let mut rest = template[quote + 1..].strip_suffix(&close)?;
    // An escape may spell a brace, or hold one.
    if quote == 0 && (rest.contains("\\u") || rest.contains("\\x") || rest.contains('\n')) {
        return None;
    }
    let mut texts = vec![String::new()];
    while let Some(at) = rest.find(['{', '}']) {
        let is_doubled = rest[at + 1..].starts_with(&rest[at..=at]);
        texts.last_mut()?.push_str(&rest[..at + usize::from(is_doubled)]);
        texts.extend((!is_doubled).then(String::new));
        rest = if is_doubled { &rest[at + 2..] } else { rest[at..].split_once('}')?.1 };
    }
    texts.last_mut()?.push_str(rest);
    Some(texts.into_iter().map(|text| (!text.is_empty()).then(|| format!("{open}{text}{close}"))).collect())
}

/// The elements of the array, if each value is text.
fn parts(code: Code, texts: &[Option<String>], values: &[ExprId]) -> Option<Vec<String>> {
    let mut parts: Vec<String> = texts[0].iter().cloned().collect();
    for (&value, text) in values.iter().zip(&texts[1..]) {
        let value = if let Expr::Borrow { of, .. } = code.body[value] { of } else { value };
        let ty = &code.typed[value];
        let is_owned = ty.peeled().head != Head::Prim(Prim::Str);
        code.facts.is_text(ty.peeled()).then_some(())?;
        // The first element gives the type to which the others are coerced.
        let prefix = match (ty.references() + usize::from(is_owned), ty.head) {
            (1, Head::Ref) => String::new(),
            (steps, _) if parts.is_empty() => format!("&{}", "*".repeat(steps)),
            (_, Head::Ref) => String::new(),
            _ => "&".to_owned(),
        };
        parts.push(code.with_prefix(&prefix, value));
        parts.extend(text.clone());
    }
    Some(parts)
}

/// Whether reading the values in the order of their holes does what evaluating the arguments did.
fn keeps_order(code: Code, call: ExprId, values: &[ExprId]) -> bool {
    let is_computed = |&it: &ExprId| !code.is_plain_place(it) && !matches!(code.body[it], Expr::Literal(_));
    let computed: Vec<ExprId> = values.iter().copied().filter(is_computed).collect();
    // A variable that the template names is read after all arguments, which may assign to it.
    let is_changed = |place: Place| code.touches(&place, call).any(|used| code.demand(used) > Demand::Shared);
    computed.is_sorted_by(|earlier, later| earlier < later)
        && !values.iter().any(|&it| code.disturbs(call, it) || code.place(it).is_some_and(is_changed))
}
