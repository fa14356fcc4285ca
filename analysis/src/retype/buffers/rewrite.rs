//! Writes the new type, and the conversions at its edges.

use super::Buffers;
use super::uses::Repair;
use crate::edit::{Draft, Step};
use crate::facts::Code;
use crate::infer::Answer;
use crate::retype::Kin;
use crate::retype::What;
use crate::tree::{Expr, ExprId, Location, ScopeId};
use crate::types::{Head, Mention};
use crate::{Blocker, Candidate, Library, Span};

/// A pointer that counts its owners.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counter {
    Rc,
    Arc,
    Sc,
    AtomicSc,
    /// An `Sc<str>` that is shared with an equal string which was made lately.
    Uniqued,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    /// With so many elements in place.
    SmallVec(u64),
    CompactString,
    Shared(Counter),
}

impl Storage {
    fn name(self) -> &'static str {
        match self {
            Storage::SmallVec(_) => "SmallVec",
            Storage::CompactString => "CompactString",
            Storage::Shared(Counter::Rc) => "Rc",
            Storage::Shared(Counter::Arc) => "Arc",
            Storage::Shared(Counter::Sc | Counter::Uniqued) => "Sc",
            Storage::Shared(Counter::AtomicSc) => "AtomicSc",
        }
    }

    fn spell(self, draft: &mut Draft, scope: ScopeId, at: Location) -> String {
        let (library, krate) = match self {
            Storage::Shared(Counter::Rc) => return draft.spell_alloc("rc", "Rc", scope, at),
            Storage::Shared(Counter::Arc) => return draft.spell_alloc("sync", "Arc", scope, at),
            Storage::Shared(_) => (Library::Runtime, "alloctune"),
            Storage::SmallVec(_) => (Library::SmallVec, "smallvec"),
            Storage::CompactString => (Library::CompactStr, "compact_str"),
        };
        draft.need(library);
        draft.spell(krate, self.name(), scope, at)
    }
}

/// The text or the slice of which an expression makes a plain copy.
fn copied_from(code: Code, expr: ExprId) -> Option<ExprId> {
    let copy = code.copied(expr).filter(|_| !matches!(code.body[expr], Expr::Format(_)))?;
    let is_direct =
        copy.derefs == code.typed[copy.source].references() && !matches!(copy.original.head, Head::Array(_));
    is_direct.then_some(copy.source)
}

/// The name of the `vec!` or `format!` that an expression calls.
pub(super) fn macro_name(code: Code, expr: ExprId) -> Option<Span> {
    let span = code.span(expr);
    let is_macro = matches!(code.body[expr], Expr::Format(_) | Expr::Vec(_));
    let length = code.facts.model.sources.text(span).find('!').filter(|_| is_macro)?;
    Some(Span { end: span.start + length as u32, ..span })
}

/// The same, if a twin from the new type's crate can take its place.
fn twinned_macro(code: Code, expr: ExprId) -> Option<Span> {
    let has_twin = match &code.body[expr] {
        Expr::Vec(inner) if matches!(code.body[*inner], Expr::Repeat { .. }) => {
            code.is_copy(code.typed[expr].arg(0)) == Answer::Yes
        }
        // `smallvec!` drops the temporaries of each element before it makes the next.
        Expr::Vec(inner) => code.body.children(*inner).all(|element| {
            let mut parts = code.body.subtree(element).filter(|&part| part != element && code.place(part).is_none());
            parts.all(|part| code.facts.is_inert(&code.typed[part]))
        }),
        _ => true,
    };
    macro_name(code, expr).filter(|_| has_twin)
}

/// Whether the expression can make the new type without making std's first.
pub(super) fn is_direct(code: Code, expr: ExprId) -> bool {
    copied_from(code, expr).is_some() || twinned_macro(code, expr).is_some()
}

/// What goes before an expression to reach its `str` or slice through so many references.
fn view(code: Code, expr: ExprId, wanted: usize) -> String {
    let ty = &code.typed[expr];
    let steps = ty.references() + usize::from(ty.peeled().slot.is_some());
    if steps == wanted && ty.head == Head::Ref && !ty.peeled().slot.is_some() {
        return String::new();
    }
    "&".repeat(wanted) + &"*".repeat(steps)
}

/// Puts text around an expression, which may be a field in shorthand.
pub(super) fn surround(draft: &mut Draft, code: Code, expr: ExprId, before: &str, after: &str) -> Step {
    draft.wrap(code.editable(expr)?, code.shorthand_label(expr) + before, after);
    Ok(())
}

pub(super) fn append_call(draft: &mut Draft, code: Code, expr: ExprId, call: &str) -> Step {
    match code.is_postfix_operand(expr) || code.body.outer(expr) != code.span(expr) {
        true => draft.wrap(code.editable_outer(expr)?, code.shorthand_label(expr), format!(".{call}")),
        false => surround(draft, code, expr, "(", &format!(").{call}"))?,
    }
    Ok(())
}

/// Replaces `whole` by a call with a view of `source`, which lies within it.
fn call_with_view(draft: &mut Draft, code: Code, whole: ExprId, source: ExprId, function: &str) -> Step {
    let (inner, prefix) = match code.body[source] {
        Expr::Borrow { of, .. } if code.typed[of].slot.is_some() => (of, view(code, of, 1)),
        _ => (source, view(code, source, 1)),
    };
    let span = if prefix.is_empty() { code.editable(inner)? } else { code.editable_outer(inner)? };
    draft.rewrap(code.editable(whole)?, span, format!("{function}({prefix}"), ")");
    Ok(())
}

impl Buffers<'_> {
    pub fn retype(&self, name: &str, to: Storage) -> Step<Candidate> {
        self.keep_unobserved()?;
        self.keep_lifetimes()?;
        let element = self.facts.types.display(self.ty().arg(0));
        let contents = if self.is_text() { "str".to_owned() } else { format!("[{element}]") };
        let summary = match to {
            Storage::SmallVec(count) => {
                self.limit_growth(self.element_size().map(|size| size * count))?;
                format!("keep `{name}` in a `SmallVec` with room for {count}")
            }
            Storage::CompactString => {
                self.limit_growth(None)?;
                format!("keep `{name}` in a `CompactString`, with room for 24 bytes")
            }
            Storage::Shared(Counter::Uniqued) => format!("share equal values of `{name}` as one `Sc<str>`"),
            Storage::Shared(_) => format!("share `{name}` as `{}<{contents}>`", to.name()),
        };
        let mut draft = Draft::new(self.facts, summary);
        self.keep_rust_version(to)?;
        let uniqued =
            if to == Storage::Shared(Counter::Uniqued) { self.unique_copies(&mut draft)? } else { Vec::new() };
        for &(_, mention) in self.pieces.iter().flat_map(|piece| &piece.mentions) {
            if !uniqued.iter().any(|path| path.contains(mention.name.span)) {
                self.rename(&mut draft, mention, to);
            }
        }
        self.repairs.iter().try_for_each(|&(code, expr, repair)| self.repair(&mut draft, code, expr, repair, to))?;
        draft.finish()
    }

    /// The most bytes that an element takes.
    pub fn element_size(&self) -> Option<u64> {
        self.contents().into_iter().try_fold(0, |most, element| Some(self.facts.size_of(element)?.max(most)))
    }

    fn keep_rust_version(&self, to: Storage) -> Step {
        let is_std = matches!(to, Storage::Shared(Counter::Rc | Counter::Arc));
        let is_old = self.bodies().first().is_some_and(|code| !code.allows_rust(80));
        match self.usages().find(|usage| usage.what == What::Trait("Default")).filter(|_| is_std && is_old) {
            Some(usage) => {
                Err(Blocker::new("its `Default` needs Rust 1.80, which is past the `rust-version`,", usage.span))
            }
            None => Ok(()),
        }
    }

    /// The arguments that an expression's path needs where nothing else settles them.
    fn turbofish(&self, to: Storage) -> String {
        match to {
            Storage::SmallVec(count) => format!("::<[_; {count}]>"),
            Storage::CompactString => String::new(),
            Storage::Shared(_) => if self.is_text() { "::<str>" } else { "::<[_]>" }.to_owned(),
        }
    }

    fn rename(&self, draft: &mut Draft, mention: &Mention, to: Storage) {
        let mut text = to.spell(draft, mention.scope, mention.name);
        let is_settled = |&(owner, value): &(_, ExprId)| {
            self.facts.code(owner).is_some_and(|code| {
                matches!(code.body[value], Expr::Call { callee, .. } if code.span(callee).contains(mention.name.span))
            })
        };
        match (mention.written, to) {
            (Some((_, Some(element))), Storage::SmallVec(count)) => draft.wrap(element, "[", format!("; {count}]")),
            (Some((_, Some(element))), _) => draft.wrap(element, "[", "]"),
            (Some(_), Storage::Shared(_)) => text += "<str>",
            (None, _) if !self.settled.iter().any(is_settled) => text += &self.turbofish(to),
            _ => {}
        }
        draft.replace_in_every_arm(mention.name.span, &text);
        draft.replace(mention.name.span, text);
        draft.release(mention.scope, mention.name.span);
    }

    /// Sends each `String::from(text)` and `text.into()` through the runtime. Returns the paths that are gone.
    fn unique_copies(&self, draft: &mut Draft) -> Step<Vec<Span>> {
        let mut paths = Vec::new();
        for (code, expr) in self.usages().filter(|usage| usage.what == What::Trait("From")).filter_map(|usage| usage.at)
        {
            let call = code.call_of(expr).map(|(call, _)| call);
            let value = call.unwrap_or(expr);
            if let Some(source) = copied_from(code, value).filter(|_| code.body.is_editable(value)) {
                call_with_view(draft, code, value, source, "alloctune::uniqued")?;
                paths.extend(call.map(|_| code.span(expr)));
            }
        }
        Ok(paths)
    }

    fn repair(&self, draft: &mut Draft, code: Code, expr: ExprId, repair: Repair, to: Storage) -> Step {
        match (repair, &code.body[expr]) {
            (Repair::Enter, _) => return self.enter(draft, code, expr, to),
            (Repair::Leave, _) => return self.leave(draft, code, expr, to),
            (Repair::View(depth), _) => {
                let (open, close) = if code.has_postfix(expr) { ("(", ")") } else { ("", "") };
                draft.wrap(code.editable_outer(expr)?, format!("{open}{}", view(code, expr, depth)), close);
            }
            (Repair::Iterate, Expr::Borrow { of, .. }) if code.is_postfix_operand(*of) => {
                draft.rewrap(code.editable_outer(expr)?, code.editable_outer(*of)?, "", ".iter()");
            }
            (Repair::Keep, _) if matches!(to, Storage::Shared(Counter::Uniqued)) => {}
            (Repair::Keep, Expr::Method(call)) => {
                if let (Ok(receiver), Ok(whole)) = (code.editable_outer(call.receiver), code.editable(expr)) {
                    let call = receiver.tail().to(whole);
                    draft.replace(call, self.facts.model.sources.text(call));
                }
            }
            (Repair::Empty, _) => {
                let path = code.editable(expr)?;
                draft.replace(Span { start: path.end - "new".len() as u32, ..path }, "default");
            }
            (Repair::Iterate, _) => append_call(draft, code, expr, "iter()")?,
            (Repair::Collect, Expr::Method(call)) => {
                let tail = code.editable_outer(call.receiver)?.tail().to(code.editable(expr)?);
                let text = self.facts.model.sources.text(tail);
                let name = tail.start + text.rfind("collect").map_or(0, |at| at + "collect".len()) as u32;
                draft.replace(Span { start: name, end: name, ..tail }, "::<String>");
            }
            (_, Expr::Method(call)) => {
                let (open, close) = if code.has_postfix(expr) { ("(", ")") } else { ("", "") };
                let before = format!("{open}{}", view(code, call.receiver, 1));
                draft.rewrap(code.editable(expr)?, code.editable_outer(call.receiver)?, before, close);
            }
            _ => return Err(Blocker::new("it is used in a way that cannot be rewritten", code.span(expr))),
        }
        Ok(())
    }

    fn enter(&self, draft: &mut Draft, code: Code, expr: ExprId, to: Storage) -> Step {
        let (scope, at) = (self.facts.model[code.owner].scope, code.body.node(expr).at);
        let is_settled = self.settled.contains(&(code.owner, expr));
        let arguments = if is_settled { String::new() } else { self.turbofish(to) };
        let variable = code.body.parent(expr).and_then(|parent| match &code.body[parent] {
            Expr::Declare(it) if it.ty.is_none() && code.body.simple_binding(it.pat).is_some() => {
                Some(code.body[it.pat].at)
            }
            _ => None,
        });
        if code.site(expr).is_some() && code.body.is_editable(expr) {
            draft.witness(at.span, if self.is_text() { "std_string" } else { "std_vec" });
        }
        match (to, twinned_macro(code, expr), copied_from(code, expr)) {
            (Storage::CompactString, Some(name), _) => {
                draft.need(Library::CompactStr);
                draft.replace(code.editable(expr).map(|_| name)?, "compact_str::format_compact");
                draft.release_macro(scope, name);
            }
            (Storage::SmallVec(count), Some(name), _) if is_settled || variable.is_some() => {
                if let Some(variable) = variable {
                    let ty = to.spell(draft, scope, variable);
                    draft.replace(variable.span.tail(), format!(": {ty}<[_; {count}]>"));
                }
                draft.need(Library::SmallVec);
                draft.replace(code.editable(expr).map(|_| name)?, "smallvec::smallvec");
                draft.release_macro(scope, name);
            }
            (Storage::Shared(Counter::Uniqued), _, Some(source)) => {
                draft.need(Library::Runtime);
                call_with_view(draft, code, expr, source, "alloctune::uniqued")?;
            }
            // `String::from` and `into` may be all that names the old type, or gives the source its own.
            (_, _, Some(source)) if code.body.method(expr).is_some_and(|call| call.name != "into") => {
                let function = format!("{}{arguments}::from", to.spell(draft, scope, at));
                call_with_view(draft, code, expr, source, &function)?;
            }
            (Storage::Shared(Counter::Uniqued), ..) => {
                draft.need(Library::Runtime);
                surround(draft, code, expr, "alloctune::uniqued(&String::from(", "))")?;
            }
            _ => {
                let function = if matches!(to, Storage::SmallVec(_)) { "from_vec" } else { "from" };
                let before = format!("{}{arguments}::{function}(", to.spell(draft, scope, at));
                surround(draft, code, expr, &before, ")")?;
            }
        }
        Ok(())
    }

    fn leave(&self, draft: &mut Draft, code: Code, expr: ExprId, to: Storage) -> Step {
        let original = code.std_method(expr, &["clone", "to_owned"]).map(|call| call.receiver);
        match (original.filter(|&it| self.is_member(code.typed[it].peeled())), to) {
            (Some(original), _) if self.is_text() => call_with_view(draft, code, expr, original, "String::from")?,
            (Some(original), _) => draft.rewrap(code.editable(expr)?, code.editable_outer(original)?, "", ".to_vec()"),
            (None, Storage::SmallVec(_)) => append_call(draft, code, expr, "into_vec()")?,
            (None, Storage::CompactString) => append_call(draft, code, expr, "into_string()")?,
            (None, _) => append_call(draft, code, expr, if self.is_text() { "to_string()" } else { "to_vec()" })?,
        }
        Ok(())
    }
}
