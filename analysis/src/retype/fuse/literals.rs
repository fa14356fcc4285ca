//! Turns a literal of the struct into a header and the source of its tail.

use super::Fusion;
use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::tree::{Expr, ExprId, Record};
use crate::types::{Head, Prim, Ty};
use crate::{Blocker, Span};

/// A part of the expression that made the box, and what goes around it.
struct Source(ExprId, &'static str, &'static str);

/// Whether an iterator knows its length exactly.
fn is_exact(code: Code, iterator: ExprId) -> bool {
    match (
        &code.body[iterator],
        code.std_method(iterator, &["map", "copied", "cloned", "rev", "enumerate", "iter", "bytes"]),
    ) {
        (Expr::Range { inclusive: false, .. }, _) => {
            matches!(code.typed[iterator].arg(0).head, Head::Prim(it) if matches!(it.describe().0, "u8" | "u16" | "u32" | "i32" | "usize"))
        }
        (_, Some(call)) if matches!(&*call.name, "iter" | "bytes") => {
            code.std_call(iterator).is_some_and(|(owner, _)| owner.is_empty() || owner == "VecDeque")
        }
        (_, call) => call.is_some_and(|call| is_exact(code, call.receiver)),
    }
}

/// Whether the runtime fills a tail from a value of this type.
fn is_source(code: Code, ty: &Ty) -> bool {
    let is_view = ty.head == Head::Ref && matches!(ty.arg(0).head, Head::Slice | Head::Prim(Prim::Str));
    is_view || matches!(ty.head, Head::Array(_)) || matches!(code.facts.types.std_name(ty), Some("Vec" | "String"))
}

impl Fusion<'_> {
    /// What the box was made from. `is_last` says that nothing runs between the expression and the allocation.
    fn source(&self, code: Code, value: ExprId, is_last: bool) -> Option<Source> {
        let is_text = self.contents.head != Head::Slice;
        if let Some(call) = code.std_method(value, &["collect"]) {
            return Some(match is_text {
                true => Source(call.receiver, "", ".collect::<String>()"),
                false if is_last && is_exact(code, call.receiver) => {
                    Source(call.receiver, "alloctune::Items::new(", ")")
                }
                false => Source(call.receiver, "", ".collect::<Vec<_>>()"),
            });
        }
        let origin = match &code.body[value] {
            Expr::Call { args, .. } if matches!(code.std_call(value)?, ("From", "from") | ("Box", "new")) => {
                *args.first()?
            }
            _ => code.std_method(value, &["into", "into_boxed_slice", "into_boxed_str"])?.receiver,
        };
        let original = code.copied(origin).map(|copy| copy.source).filter(|&it| is_last && code.typed[it].is_ref());
        original.into_iter().chain([origin]).find(|&it| is_source(code, &code.typed[it])).map(|it| Source(it, "", ""))
    }

    /// The same for the tail's value in a literal. A variable that only brings the box there is given the source.
    fn given_source(&self, draft: &mut Draft, code: Code, value: ExprId, is_last: bool) -> Step<Source> {
        let variable = code.body.local(value).map(|local| &code.body[local]).filter(|it| it.uses.len() == 1);
        let initial = variable.and_then(|it| match &code.body[it.binder?] {
            Expr::Declare(declaration) if declaration.ty.is_none() && declaration.pat == it.pat => declaration.value,
            _ => None,
        });
        if let Some((initial, source)) = initial.and_then(|it| Some((it, self.source(code, it, false)?))) {
            write_source(draft, code, initial, source)?;
            return Ok(Source(value, "", ""));
        }
        let unboxed =
            Source(value, if self.contents.head == Head::Slice { "Vec::from(" } else { "String::from(" }, ")");
        Ok(self.source(code, value, is_last).unwrap_or(unboxed))
    }

    /// The header's name, as the literal's module can write it.
    fn header_path(&self, code: Code, record: &Record, written: &str) -> Option<String> {
        let (model, scope) = (code.facts.model, code.facts.model[self.owner].scope);
        if code.krate() != model[scope.unit].krate {
            return written.rsplit_once("::").map(|(module, _)| format!("{module}::{}", self.header()));
        }
        let (here, there) = (model.module_path(record.path.scope), model.module_path(scope));
        let common = here.iter().zip(&there).take_while(|(a, b)| a == b).count();
        let down: String = there[common..].iter().map(|module| format!("{module}::")).collect();
        Some("super::".repeat(here.len() - common) + &down + &self.header())
    }

    pub(super) fn repair_literal(&self, draft: &mut Draft, code: Code, expr: ExprId, record: &Record) -> Step {
        let (sources, span) = (&code.facts.model.sources, code.editable(expr)?);
        let refusal = || Blocker::new("it is built in a way that cannot be rewritten", span);
        let name = &code.facts.model[self.owner].fields()[self.index].name;
        let at = record
            .fields
            .iter()
            .position(|it| it.name == *name)
            .filter(|_| record.rest.is_none())
            .ok_or_else(refusal)?;
        let path = record.path.segments.last().ok_or_else(refusal)?.prefix.span;
        let (value, later) = (record.fields[at].value, &record.fields[at + 1..]);
        let (whole, source) = (code.editable_outer(value)?, self.given_source(draft, code, value, later.is_empty())?);
        draft.replace(path, self.header_path(code, record, sources.text(path)).ok_or_else(refusal)?);
        let opening = format!("{}::fuse(", sources.text(path));
        if later.is_empty() {
            let previous = code.editable_outer(record.fields[at - 1].value)?;
            let closing = sources.text(whole.tail().to(span.tail())).replace("\r\n", "\n");
            draft.wrap(span, opening, ")");
            draft.replace(previous.tail().to(whole.head()), format!("{closing}, "));
            draft.replace(whole.tail().to(span.tail()), "");
            return write_source(draft, code, value, source);
        }
        // The tail's text moves behind the other fields, so it must need no edit, and they must not notice.
        let mut parts = code.body.subtree(value);
        let is_untouched = parts.all(|it| !code.typed[it].any(&|part| part.adt() == Some(self.owner)));
        let is_indifferent = |other: ExprId| {
            let is_read = code.place(other).is_some_and(|it| code.is_plain_place(other) && !code.changes(&it, value));
            matches!(code.body[other], Expr::Literal(_)) || is_read && code.body.local(other).is_some()
        };
        if !is_untouched || code.body.local(value).is_none() && !later.iter().all(|it| is_indifferent(it.value)) {
            return Err(refusal());
        }
        let before = sources.text(span.head().to(whole.head()));
        let label =
            if record.fields[at].is_shorthand { before.len() } else { before.rfind(&**name).ok_or_else(refusal)? };
        draft.replace(sources.with_line(sources.with_comma(Span { start: span.start + label as u32, ..whole })), "");
        let Source(kept, before, after) = source;
        draft.wrap(span, opening, format!(", {before}{}{after})", sources.moved(code.editable_outer(kept)?, span)));
        Ok(())
    }
}

fn write_source(draft: &mut Draft, code: Code, value: ExprId, Source(kept, before, after): Source) -> Step {
    // A receiver may have had parentheses that an argument does not need.
    let inner = if after.starts_with('.') { code.editable_outer(kept)? } else { code.editable(kept)? };
    draft.rewrap(code.editable_outer(value)?, inner, before, after);
    Ok(())
}
