//! Text that is copied, or put in another case, only to be compared.

use crate::edit::{Draft, Names};
use crate::facts::{Code, Frequency, RECASINGS};
use crate::rules::Report;
use crate::tree::{BinaryOp, CmpOp, Expr, ExprId, Literal};
use crate::types::{Head, Prim};

/// The two sides of `==` or `!=` on text, and whether it is the latter.
fn equality(code: Code, expr: ExprId) -> Option<([ExprId; 2], bool)> {
    let Expr::Binary { op: BinaryOp::CmpOp(CmpOp::Eq { negated }), left, right } = code.body[expr] else { return None };
    [left, right].iter().all(|&side| code.facts.is_text(code.typed[side].peeled())).then_some(([left, right], negated))
}

fn report(code: Code, made: ExprId, replaced: ExprId, text: String) -> Option<Report> {
    let fix = code.editable(replaced).and_then(|span| {
        let mut draft = Draft::new(code.facts, "compare the original");
        draft.witness(code.editable(made)?, "std_string");
        draft.replace(span, text);
        draft.finish()
    });
    let message = "this `String` is made only to be compared".to_owned();
    (code.frequency(made) > Frequency::Rare)
        .then(|| code.report(made, "compared", message, "allocated, read and freed", fix))
}

/// `name.to_string() == other`
pub(super) fn compared_copy(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    let comparison = code.body.parent(made)?;
    let (sides, _) = equality(code, comparison)?;
    let copy = code.copied(made).filter(|copy| !code.disturbs(comparison, copy.source))?;
    let other = &code.typed[sides[usize::from(sides[0] == made)]];
    // `String` compares with `String`, `str` and `&str`, and `&str` with all of them but `str`.
    let text = match (copy.original.head, other.head) {
        (Head::Prim(Prim::Str), Head::Prim(Prim::Str)) => return None,
        (Head::Prim(Prim::Str), _) => code.borrowed(copy),
        _ => code.with_prefix(&"*".repeat(copy.derefs), copy.source),
    };
    (code.is_postfix_operand(copy.source) || code.body.method(made).is_some()).then_some(())?;
    report(code, made, made, text)
}

/// A change of case: the call, its receiver and its name.
fn recasing<'a>(code: Code<'a>, side: ExprId) -> Option<(ExprId, ExprId, &'a str)> {
    let made = code.lent(side).map_or(side, |(made, _)| made);
    let call = code.std_method(made, RECASINGS)?;
    (code.std_type(made) == Some("String")).then_some((made, call.receiver, &call.name))
}

/// `word.to_lowercase() == "yes"`
pub(super) fn compared_case(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let (sides, is_negated) = equality(code, expr)?;
    let at = sides.iter().position(|&side| recasing(code, side).is_some())?;
    let ((made, source, name), other) = (recasing(code, sides[at])?, sides[1 - at]);
    let (is_lower, is_ascii) = (name.contains("lower"), name.contains("ascii"));
    let receiver = code.text(source);
    let test = match recasing(code, other) {
        Some((_, twin, twin_name)) if is_ascii && twin_name == name && !code.disturbs(expr, source) => {
            let is_shared = code.typed[twin].head == Head::Ref;
            format!("{receiver}.eq_ignore_ascii_case({})", code.with_prefix(if is_shared { "" } else { "&" }, twin))
        }
        None if matches!(code.body[other], Expr::Literal(Literal::Str)) && code.body.is_editable(other) => {
            let literal = code.bare_text(other);
            let is_in_case = |c: char| if is_lower { !c.is_ascii_uppercase() } else { !c.is_ascii_lowercase() };
            literal.strip_prefix('"')?.chars().all(|c| c.is_ascii() && c != '\\' && is_in_case(c)).then_some(())?;
            // The Kelvin sign turns into `k`, and `ß`, `ı`, `ſ` and the ligatures into text with `S`, `I` or `F`.
            let has_twins = if is_lower { literal.contains('k') } else { literal.contains(['S', 'I', 'F']) };
            match is_ascii || !has_twins {
                true => format!("{receiver}.eq_ignore_ascii_case({literal})"),
                false => format!("{receiver}.chars().flat_map(char::{name}).eq({literal}.chars())"),
            }
        }
        _ => return None,
    };
    report(code, made, expr, if is_negated { format!("!{test}") } else { test })
}
