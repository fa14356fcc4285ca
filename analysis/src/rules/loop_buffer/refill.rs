//! How a buffer starts out, and the statements that bring a cleared one to the same state.

use crate::edit::Draft;
use crate::facts::{Code, Copied};
use crate::infer::Answer;
use crate::tree::{Declaration, Expr, ExprId};
use crate::types::Head;

#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    /// With the argument of `with_capacity`.
    Empty(Option<ExprId>),
    /// `vec![value; count]`
    Repeated {
        value: ExprId,
        count: ExprId,
    },
    /// `vec![a, b]`
    Listed,
    /// `collect`, with the iterator.
    Collected(ExprId),
    Copied(Copied<'a>),
    /// `to_ascii_lowercase` or its twin, with the text.
    Recased(ExprId, &'a str),
    /// `format!` or `to_string`
    Shown,
}

impl<'a> Start<'a> {
    pub fn of(code: Code<'a>, declaration: &Declaration) -> Option<Start<'a>> {
        let made = declaration.value?;
        if let Some(empty) = code.empty_buffer(made) {
            return Some(Start::Empty(empty.capacity));
        }
        let ty = &code.typed[made];
        let is_vec = match code.facts.types.std_name(ty)? {
            "Vec" => true,
            "String" => false,
            _ => return None,
        };
        match &code.body[made] {
            Expr::Vec(inner) => match code.body[*inner] {
                Expr::Repeat { value, count } => {
                    // `resize` evaluates the two in the other order.
                    let is_fixed = code.stable(value).is_some_and(|it| !it.may_panic && it.is_invariant(code, count));
                    (is_fixed && code.is_copy(ty.arg(0)) == Answer::Yes).then_some(Start::Repeated { value, count })
                }
                _ => (extends_alike(code, made, *inner) && code.allows_rust(53)).then_some(Start::Listed),
            },
            Expr::Method(call) if code.std_method(made, &["collect"]).is_some() => {
                Some(Start::Collected(call.receiver))
            }
            Expr::Method(call) if code.std_call(made).is_some_and(|it| it.1.starts_with("to_ascii_")) && !is_vec => {
                Some(Start::Recased(call.receiver, &call.name["to_".len()..]))
            }
            _ => code.copied(made).map(Start::Copied).or(code.shown(made).map(|_| Start::Shown)),
        }
    }

    /// Whether it is waste only if the buffer is changed afterwards. Otherwise it needs no heap at all.
    pub fn needs_change(self) -> bool {
        matches!(self, Start::Empty(None) | Start::Listed | Start::Copied(_))
    }

    /// The statements that follow `name.clear();`.
    pub fn refill(self, code: Code, draft: &mut Draft, name: &str, made: ExprId) -> Vec<String> {
        let append = if code.std_type(made) == Some("Vec") { "extend_from_slice" } else { "push_str" };
        match self {
            Start::Empty(capacity) => {
                capacity.iter().map(|&it| format!("{name}.reserve({});", code.bare_text(it))).collect()
            }
            Start::Repeated { value, count } => {
                vec![format!("{name}.resize({}, {});", code.bare_text(count), code.bare_text(value))]
            }
            Start::Listed => vec![format!("{name}.extend([{}]);", code.format_arguments(made))],
            Start::Collected(items) if !extends_alike(code, made, items) => {
                let item = if name == "item" { "next" } else { "item" };
                vec![format!("{}.for_each(|{item}| {name}.push({item}));", code.text(items))]
            }
            Start::Collected(items) => vec![format!("{name}.extend({});", code.bare_text(items))],
            Start::Copied(copy) => vec![format!("{name}.{append}({});", code.borrowed(copy))],
            Start::Recased(text, case) => {
                let lend = if code.typed[text].is_ref() { "" } else { "&" };
                vec![format!("{name}.push_str({});", code.with_prefix(lend, text)), format!("{name}.make_{case}();")]
            }
            Start::Shown => vec![draft.write_statement(code, name, made)],
        }
    }

    /// What follows the name in the declaration of an empty buffer of the same type.
    pub fn declaration(self, code: Code, declaration: &Declaration, made: ExprId) -> String {
        let value = match (self, &code.body[made]) {
            (Start::Empty(None), _) => code.bare_text(made).to_owned(),
            (Start::Empty(_), Expr::Call { callee, .. }) => {
                format!("{}()", code.text(*callee).replace("with_capacity", "new"))
            }
            _ => format!("{}::new()", code.std_type(made).unwrap_or_default()),
        };
        let written = written_type(code, declaration)
            .filter(|it| value.contains("Default") || !matches!(*it, "String" | "Vec<_>"));
        written.map_or_else(|| format!(" = {value}"), |ty| format!(": {ty} = {value}"))
    }
}

/// Whether `extend` infers the same types for `items`. On a `Vec` it also takes references to the elements.
fn extends_alike(code: Code, made: ExprId, items: ExprId) -> bool {
    let element = code.typed[made].arg(0);
    let is_number =
        matches!(element.head, Head::Prim(_)) && matches!(code.body[items], Expr::Array(_) | Expr::Range { .. });
    code.std_type(made) != Some("Vec")
        || is_number
        || (code.settles_its_type(items) && (element.head != Head::Ref || element.arg(0).is_unsized()))
}

/// The type in the `let`, or in `collect::<..>`.
fn written_type<'a>(code: Code<'a>, declaration: &Declaration) -> Option<&'a str> {
    let turbofish = || code.std_method(declaration.value?, &["collect"])?.types.first().map(|ty| ty.at.span);
    declaration.ty.as_ref().map(|ty| ty.at.span).or_else(turbofish).map(|span| code.facts.model.sources.text(span))
}
