//! Text that is made only to become part of other text.

use crate::edit::{Draft, Names, Sink, Step};
use crate::facts::{Code, Frequency, Risk};
use crate::rules::Report;
use crate::tree::{ArithOp, BinaryOp, Expr, ExprId, Hole, Literal, LocalId};
use crate::types::{Head, Prim};
use crate::{Blocker, Candidate};

fn report(code: Code, made: ExprId, purpose: &str, fix: Step<Candidate>) -> Option<Report> {
    let message = format!("this `String` is made only to be {purpose}");
    (code.frequency(made) > Frequency::Rare)
        .then(|| code.report(made, purpose, message, "allocated, copied and freed", fix))
}

/// The buffer that an expression appends to, and the string that it appends.
pub(super) fn append(code: Code, expr: ExprId) -> Option<(ExprId, Sink, ExprId)> {
    match (&code.body[expr], code.std_call(expr)) {
        (Expr::Binary { op: BinaryOp::Assignment { op: Some(ArithOp::Add) }, left, right }, _) => {
            (code.std_type(*left) == Some("String")).then_some((*left, Sink::Text, code.lent(*right)?.0))
        }
        (Expr::Method(call), Some(("String", "push_str"))) => {
            Some((call.receiver, Sink::Text, code.lent(*call.args.first()?)?.0))
        }
        (Expr::Method(call), Some((_, "extend_from_slice" | "extend"))) if code.alloc_crate() == "std" => {
            let bytes = code.std_method(*call.args.first()?, &["as_bytes", "bytes", "into_bytes"])?;
            (code.std_type(call.receiver) == Some("Vec")).then_some((call.receiver, Sink::Bytes, bytes.receiver))
        }
        _ => None,
    }
}

/// The `let` just before the statement `expr`, and its value, if `used` is the only use of its variable.
fn just_declared(code: Code, used: ExprId, expr: ExprId) -> Option<(ExprId, ExprId)> {
    let variable = &code.body[code.body.local(used)?];
    let (statement, binder) = (code.body.parent(expr)?, variable.binder?);
    let Expr::Declare(declaration) = &code.body[binder] else { return None };
    let is_next = matches!(code.body[statement], Expr::Statement(_))
        && code.body.node(statement).first.0 == binder.0 + 1
        && code.body.parent(statement) == code.body.parent(binder)
        && !code.is_gated_within(code.span(used), code.span(code.body.parent(binder)?))
        && !code.is_gated_within(code.span(binder), code.span(used));
    (is_next && variable.uses.len() == 1 && declaration.pat == variable.pat).then_some((binder, declaration.value?))
}

/// A `write!` that cannot fail, as an expression of type `()` in place of `expr`.
fn unchecked(code: Code, expr: ExprId, call: &str) -> String {
    let is_statement = code.body.parent(expr).is_some_and(|it| matches!(code.body[it], Expr::Statement(_)));
    if is_statement { format!("let _ = {call}") } else { format!("{call}.unwrap()") }
}

/// Whether nothing can see what is in the buffer once a value has failed to format.
fn is_lost_on_panic(code: Code, target: ExprId) -> bool {
    let is_owned = |local: LocalId| !code.typed[local].is_ref() && code.captors(target, local).next().is_none();
    !code.facts.outlives_panics()
        || (code.body.local(target).is_some_and(is_owned) && code.facts.is_text(&code.typed[target]))
}

/// `out.push_str(&format!(..))`
pub(super) fn appended(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let (target, sink, piece) = append(code, expr)?;
    let declared = just_declared(code, piece, expr);
    let made = declared.map_or(piece, |(_, value)| value);
    let place = code.place(target).filter(|_| code.std_type(made) == Some("String") && !code.is_in_unsafe(expr))?;
    let borrows_target = |part: ExprId| code.borrows_from(part, &place);
    // Until now the buffer was not borrowed, or not evaluated, while the text was made.
    let was_free = declared.is_none() || (code.is_plain_place(target) && code.touches(&place, made).next().is_none());
    if !was_free || code.body.children(made).any(borrows_target) || code.awaits(made) {
        return None;
    }
    let (out, chain) = (code.receiver_text(target), code.std_method(made, &["collect"]).map(|call| call.receiver));
    let holes = code.shown(made);
    let mut draft = Draft::new(code.facts, format!("append to `{out}` directly"));
    let text = match (code.copied(made), holes.as_deref(), sink) {
        (Some(copy), _, Sink::Text) => format!("{out}.push_str({})", code.borrowed(copy)),
        (Some(copy), ..) => format!("{out}.extend_from_slice({}.as_bytes())", code.receiver_text(copy.source)),
        (_, Some(&[Hole { value, .. }]), Sink::Text)
            if code.body.method(made).is_some() && code.typed[value].head == Head::Prim(Prim::Char) =>
        {
            format!("{out}.push({})", code.bare_text(value))
        }
        (_, Some(holes), _) if code.shows_quietly(holes) => {
            unchecked(code, expr, &draft.write_call(code, &out, sink, made))
        }
        (_, Some(_), Sink::Text) if is_lost_on_panic(code, target) => {
            format!("{}{}", draft.write_call(code, &out, sink, made), code.format_failure(made))
        }
        (_, None, Sink::Text) => {
            let chain = chain.filter(|&it| code.risk(it) == Risk::None && code.is_pure(it))?;
            format!("{out}.extend({})", code.bare_text(chain))
        }
        _ => return None,
    };
    let fix = (|| {
        code.may_change_capacity(target)?;
        let (span, value) = (code.editable(expr)?, code.editable(made)?);
        draft.witness(value, "std_string");
        draft.replace(span, text);
        if let Some((statement, _)) = declared {
            draft.remove_statement(code.editable(statement)?);
        }
        draft.finish()
    })();
    report(code, made, "appended", fix)
}

/// `out = format!("{out}..")`
pub(super) fn reformatted(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Assign { target, value: made } = code.body[expr] else { return None };
    let (literal, holes) = (code.template_literal(made)?, code.shown(made)?);
    let (template, first) = (code.text(literal), holes.first().filter(|it| it.is_plain)?.value);
    let place = code.place(target).filter(|it| {
        code.is_plain_place(target) && code.is_plain_place(first) && code.place(first).as_ref() == Some(it)
    })?;
    let (name, rest) = template.strip_prefix("\"{")?.split_once('}')?;
    let others: Vec<ExprId> = code.body.children(made).filter(|&it| it != first && it != literal).collect();
    // Taking an argument out would renumber the others.
    let is_numbered =
        rest.split('{').skip(1).any(|hole| hole.starts_with(|c: char| c.is_ascii_digit())) || rest.contains(['$', '*']);
    let is_captured = name == code.bare_text(first) && code.span(first) == code.span(made);
    if !(name.is_empty() || is_captured)
        || is_numbered
        || rest == "\""
        || holes[1..].iter().any(|hole| hole.value == first)
        || others.iter().any(|&it| code.touches(&place, it).next().is_some() || code.borrows_from(it, &place))
        || !code.shows_quietly(&holes)
        || code.awaits(made)
    {
        return None;
    }
    let out = code.receiver_text(target);
    let fix = (|| {
        code.may_change_capacity(target)?;
        let mut draft = Draft::new(code.facts, format!("append to `{out}` directly"));
        let last = if is_captured { literal } else { first };
        let tail = code.facts.model.sources.text(code.body.outer(last).tail().to(code.editable(made)?));
        draft.import_write(code, Sink::Text, made);
        let call = format!("write!({out}, \"{rest}{})", &tail[..tail.len() - 1]);
        draft.replace(code.editable(expr)?, unchecked(code, expr, &call));
        draft.finish()
    })();
    let message = format!("all of `{out}` is copied to append to it");
    (code.frequency(made) == Frequency::Repeated)
        .then(|| code.report(made, &out, message, "allocated, copied and freed", fix))
}

/// `println!("{}", format!(..))` and `format!("<{}>", x.to_string())`
pub(super) fn printed(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    let outer = code
        .body
        .parent(made)
        .and_then(|it| if let Expr::Borrow { .. } = code.body[it] { code.body.parent(it) } else { Some(it) })?;
    let Expr::Format(format) = &code.body[outer] else { return None };
    let (holes, argument) = (code.shown(made)?, code.child_towards(outer, made));
    let mut own = format.holes.iter().filter(|hole| hole.value == argument).peekable();
    own.peek()?;
    // A width pads a whole string but only parts of other values, and a writer of the user's can count the writes.
    let is_unbroken = code.copied(made).is_some_and(|copy| !matches!(code.body[copy.source], Expr::Literal(_)));
    let goes_to_memory = format.leading.iter().all(|&sink| matches!(code.std_type(sink), Some("String" | "Vec")));
    let is_plain_output = matches!(&*format.name, "format" | "print" | "println" | "write" | "writeln");
    let is_disturbed = code.body.children(made).any(|part| code.disturbs(outer, part));
    if !own.all(|hole| hole.is_plain)
        || !is_plain_output
        || !(is_unbroken || goes_to_memory)
        || is_disturbed
        || !code.shows_quietly(&holes)
        || code.awaits(outer)
    {
        return None;
    }
    let fix = code.editable(argument).and_then(|span| {
        let mut draft = Draft::new(code.facts, "show the value directly");
        let text = match code.body.method(made) {
            Some(call) => {
                code.with_prefix(if code.typed[call.receiver].is_unsized() { "&" } else { "" }, call.receiver)
            }
            None => format!("format_args!({})", code.format_arguments(made)),
        };
        let buffer = format.leading.first().copied().or((format.name == "format").then_some(outer));
        buffer.filter(|_| !is_unbroken).map_or(Ok(()), |it| code.may_change_capacity(it))?;
        draft.replace(span, text);
        draft.finish()
    });
    report(code, made, "printed", fix)
}

/// `items.map(|item| format!(..)).collect::<Vec<_>>().join(", ")`
pub(super) fn joined(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let join =
        code.std_method(expr, &["join", "concat", "collect"]).filter(|_| code.std_type(expr) == Some("String"))?;
    let mapped =
        if join.name == "collect" { join.receiver } else { code.std_method(join.receiver, &["collect"])?.receiver };
    let map = code.std_method(mapped, &["map"]).filter(|_| code.std_type(mapped) == Some("Iter"))?;
    let Expr::Closure(closure) = &code.body[*map.args.first()?] else { return None };
    let ([(item, None)], made) = (&closure.params[..], closure.body) else { return None };
    let separator = join.args.first().copied();
    let is_literal = separator.is_none_or(|it| matches!(code.body[it], Expr::Literal(Literal::Str)));
    let keeps_drops = code.temporaries(mapped).all(|it| code.facts.is_inert(&code.typed[it]));
    if code.shown(made).is_none()
        || !is_literal
        || closure.is_move
        || code.exits(made).next().is_some()
        || !code.may_become_block(expr)
        || !keeps_drops
        || code.awaits(expr)
    {
        return None;
    }
    let fix = (|| {
        code.may_change_capacity(expr)?;
        let span = code.editable(expr)?;
        if code.body.subtree(map.receiver).any(|it| matches!(code.body[it], Expr::Record(_))) {
            return Err(Blocker::new("a struct literal cannot stand in the head of a loop", span));
        }
        let (sources, mut draft) =
            (&code.facts.model.sources, Draft::new(code.facts, "write each part into one string"));
        let (out, item, items) =
            (names.fresh(&["joined", "text"]), sources.text(code.body[*item].at.span), code.text(map.receiver));
        let mut lines = vec![format!("let mut {out} = {}::new();", code.string_type(map.scope))];
        match separator.map(|it| code.text(it)).filter(|it| *it != "\"\"") {
            Some(separator) => {
                let at = names.fresh(&["index", "position"]);
                lines.push(format!("for ({at}, {item}) in {items}.enumerate() {{"));
                lines.extend([
                    format!("    if {at} > 0 {{"),
                    format!("        {out}.push_str({separator});"),
                    "    }".to_owned(),
                ]);
            }
            None => lines.push(format!("for {item} in {} {{", code.bare_text(map.receiver))),
        }
        lines.extend([format!("    {}", draft.write_statement(code, &out, made)), "}".to_owned(), out]);
        draft.replace_with_lines(code, expr, &lines)?;
        draft.finish()
    })();
    report(code, made, "joined", fix)
}
