//! Replaces a family's pointer by the value that it points to.

use super::{Kin, Pointers, Usage, What};
use crate::edit::{Draft, Step};
use crate::facts::{Code, Demand};
use crate::infer::{Link, Pass};
use crate::tree::{Expr, ExprId, Origin};
use crate::types::{Head, Mention};
use crate::{Blocker, Candidate, Edit, Span};

/// The traits that a pointer passes on to its value unchanged.
const FORWARDED_TRAITS: &[&str] =
    &["Clone", "Debug", "Display", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

impl Pointers<'_> {
    pub fn erase(&self, summary: String) -> Step<Candidate> {
        self.family.blocker(&[])?;
        self.limit_growth()?;
        let mut draft = Draft::new(self.facts, summary);
        if self.family.name == "Box" {
            self.witness_constructors(&mut draft, "std_pointer");
        } else {
            self.keep_auto_traits()?;
            self.witness_sole_owner(&mut draft)?;
        }
        self.witness_sizes(&mut draft);
        let mut erased: Vec<Span> = Vec::new();
        for usage in self.usages() {
            erased.extend(self.erase_use(&mut draft, usage)?);
        }
        for mention in self.mentions() {
            erase_mention(&mut draft, mention?, &erased)?;
        }
        draft.finish()
    }

    /// Repairs one use. Returns the span of the path that it has removed, if any.
    pub(super) fn erase_use(&self, draft: &mut Draft, usage: Usage) -> Step<Option<Span>> {
        let Some((code, expr)) = usage.at else {
            return if matches!(usage.what, What::Trait(name) if FORWARDED_TRAITS.contains(&name)) {
                Ok(None)
            } else {
                Err(usage.refusal())
            };
        };
        if code.is_in_unsafe(expr) {
            return Err(Blocker::new("unsafe code uses it", usage.span));
        }
        let method = code.body.method(expr).map(|call| (&*call.name, call.receiver));
        let call = code.call_of(expr).filter(|(call, _)| self.is_member(&code.typed[*call]));
        match (usage.what, method, call) {
            (What::Own("new") | What::Trait("From"), _, Some((call, &[value]))) if self.names_pointer(code, expr) => {
                return self.erase_constructor(draft, code, expr, call, value).map(Some);
            }
            (What::Trait("Default"), _, Some(_)) if self.names_pointer(code, expr) => {
                self.keep_inference(code, expr)?;
                draft.replace(code.editable(expr)?, "Default::default");
                return Ok(Some(code.span(expr)));
            }
            (What::Trait("From"), Some(("into", value)), _)
                if self.is_member(&code.typed[expr]) && code.typed[value].could_be(usage.ty.arg(0)) =>
            {
                keep_move(code, expr, value)?;
                draft.reframe(code.editable(expr)?, code.editable_outer(value)?, "", "");
            }
            (What::Own(name @ ("as_ref" | "as_mut")), Some((_, pointer)), _) if self.operand(code, expr).is_some() => {
                erase_view(draft, code, expr, pointer, name == "as_mut")?;
            }
            (What::Trait("Deref"), Some((name @ ("as_deref" | "as_deref_mut"), option)), _) => {
                let call = code.editable_outer(option)?.tail().to(code.editable(expr)?);
                let text = self.facts.model.sources.text(call);
                draft.replace(call, text.replacen(name, if name == "as_deref" { "as_ref" } else { "as_mut" }, 1));
            }
            (What::Trait(name), ..) if FORWARDED_TRAITS.contains(&name) => self.keep_method(code, expr, usage)?,
            (What::Deref, ..) => {
                self.keep_captures(code, expr, usage)?;
                let pointer = self.operand(code, expr).ok_or_else(|| usage.refusal())?;
                let whole =
                    if code.is_postfix_operand(pointer) { code.editable_outer(expr)? } else { code.editable(expr)? };
                draft.reframe(whole, code.editable_outer(pointer)?, "", "");
            }
            // Without the pointer, a reference would come first and might have a method of that name.
            (What::AutoDeref, ..) if matches!(code.typed.link(expr), Link::Method { pass: Pass::Value, derefs: 2.., .. } if !code.callee(expr).is_some_and(|it| self.facts.model.is_inherent(it))) =>
            {
                return Err(usage.refusal());
            }
            (What::AutoDeref, ..) => self.keep_captures(code, expr, usage)?,
            _ => return Err(usage.refusal()),
        }
        Ok(None)
    }

    /// Whether a path starts with the pointer's name or an alias of it, rather than with a trait.
    fn names_pointer(&self, code: Code, path: ExprId) -> bool {
        let Expr::Path(written) = &code.body[path] else { return false };
        let qualifier = written.segments.iter().nth_back(1);
        qualifier.is_none_or(|it| !matches!(&*it.name, "Default" | "From" | "Into"))
    }

    /// A path such as `Box::<u8>::new` may be all that gives the value its type.
    fn keep_inference(&self, code: Code, path: ExprId) -> Step {
        let names_pointer = self.family.mentions.iter().any(|(_, it)| code.span(path).contains(it.name.span));
        match names_pointer && !code.text(path).contains('<') {
            true => Ok(()),
            false => Err(Blocker::new("its constructor gives the value its type", code.span(path))),
        }
    }

    fn erase_constructor(
        &self,
        draft: &mut Draft,
        code: Code,
        path: ExprId,
        call: ExprId,
        value: ExprId,
    ) -> Step<Span> {
        if !code.typed[value].could_be(code.typed[call].arg(0)) {
            return Err(Blocker::new("it is converted from another type", code.span(call)));
        }
        // A number that loses its type becomes an `i32` in silence. Anything else fails to compile.
        if code.typed[value].any(&|part| matches!(part.head, Head::Prim(_))) {
            self.keep_inference(code, path)?;
        }
        keep_move(code, call, value)?;
        let is_bare = code.is_postfix_operand(value) || code.is_delimited(call);
        let (before, after) = if is_bare { ("", "") } else { ("(", ")") };
        let inner = code.editable_outer(value)?;
        // `Owner { part: Box::new(part) }` becomes `Owner { part }`.
        let outer = code.editable(call)?;
        let label = format!("{}: ", code.text(value));
        let is_field = matches!(code.body.parent(call).map(|it| &code.body[it]), Some(Expr::Record(it)) if it.fields.iter().any(|field| field.value == call && field.name == code.text(value)));
        let is_shorthand =
            is_field && self.facts.model.sources[outer.file].text[..outer.start as usize].ends_with(&label);
        let outer = if is_shorthand { Span { start: outer.start - label.len() as u32, ..outer } } else { outer };
        if let Some(statement) = self.rebinding(code, call, value) {
            draft.remove_statement(code.editable(statement)?);
        } else {
            draft.reframe(outer, inner, before, after);
        }
        Ok(code.span(path))
    }

    /// The statement `let x = Box::new(x);`, which would be left with nothing to do.
    fn rebinding(&self, code: Code, call: ExprId, value: ExprId) -> Option<ExprId> {
        let (statement, old) = (code.body.parent(call)?, code.body.local(value)?);
        let Expr::Declare(declaration) = &code.body[statement] else { return None };
        let (new, is_mutable) = code.body.simple_binding(declaration.pat)?;
        let is_same = code.body[new].name == code.body[old].name && !is_mutable && declaration.ty.is_none();
        (is_same && self.facts.is_inert(&code.typed[value])).then_some(statement)
    }

    /// A method that the pointer answers today must not be one that the value would answer differently.
    fn keep_method(&self, code: Code, expr: ExprId, usage: Usage) -> Step {
        let name = code.body.method(expr).map(|call| &call.name);
        let is_shadowed = name.is_some_and(|name| {
            let by_trait = self.facts.types.trait_members(name).iter().any(|member| !member.is_std());
            self.operand(code, expr).is_some()
                && (by_trait || !self.facts.types.inherent_members(usage.ty.arg(0).head, name).is_empty())
        });
        if is_shadowed {
            Err(Blocker::new("the value has a method of the same name as the one called", usage.span))
        } else {
            Ok(())
        }
    }

    /// A closure takes a whole pointer with it, but only the fields that it names of a plain value.
    fn keep_captures(&self, code: Code, expr: ExprId, usage: Usage) -> Step {
        let root = self.operand(code, expr).and_then(|pointer| code.place(pointer)).map(|place| place.root);
        let is_captured = root.is_some_and(|root| {
            code.repeaters(expr, root).any(|it| matches!(&code.body[it], Expr::Closure(closure) if closure.is_move))
        });
        match is_captured && !self.facts.is_inert(usage.ty.arg(0)) {
            true => {
                Err(Blocker::new("a closure would capture less of it, and drop the rest at another time,", usage.span))
            }
            false => Ok(()),
        }
    }

    /// Has the compiler confirm the size that was worked out for a field's value.
    fn witness_sizes(&self, draft: &mut Draft) {
        let model = self.facts.model;
        for &(owner, mention) in &self.family.mentions {
            let adt = &model[model[owner].parent.unwrap_or(owner)];
            let is_concrete = adt.is_adt() && adt.generics.params.is_empty() && !adt.generics.has_lifetimes;
            let (Some((at, Some(pointee))), Some(size)) = (mention.written, self.facts.size_of(mention.ty.arg(0)))
            else {
                continue;
            };
            if is_concrete && at.origin == Origin::Source && !model.sources.text(pointee).contains("Self") {
                let cfg = model.conditions(owner.unit, at.span).collect::<Vec<&str>>().join(",");
                let pointee = model.sources.text(pointee);
                let text =
                    format!(" #[cfg(all({cfg}))] const _: () = alloctune_witness::at_most::<{pointee}>({size});");
                draft.witness_edit(Edit::Replace { span: adt.span.tail(), text });
            }
        }
    }
}

/// `&Box::new(x)` moves or copies `x`, and `&x` would not.
fn keep_move(code: Code, call: ExprId, value: ExprId) -> Step {
    let is_place = matches!(
        code.body[value],
        Expr::Local(_) | Expr::Path(_) | Expr::Field { .. } | Expr::Index { .. } | Expr::Deref(_) | Expr::Expansion(_)
    );
    match is_place && !(code.is_moved_whole(call) && code.demand(call) == Demand::Move && !code.has_postfix(call)) {
        true => Err(Blocker::new("it is a temporary that takes its value from a variable", code.span(call))),
        false => Ok(()),
    }
}

/// `pointer.as_ref()` becomes `&pointer`.
fn erase_view(draft: &mut Draft, code: Code, call: ExprId, pointer: ExprId, is_mutable: bool) -> Step {
    let ty = &code.typed[pointer];
    let references = ty.references();
    let is_field_base = code.body.parent(call).is_some_and(|parent| matches!(code.body[parent], Expr::Field { .. }));
    let is_already = references == 1 && ty.head == Head::Ref;
    let prefix = match (is_field_base || is_already, is_mutable) {
        (true, _) => String::new(),
        (false, true) => format!("&mut {}", "*".repeat(references)),
        (false, false) => format!("&{}", "*".repeat(references)),
    };
    let needs_parentheses = !prefix.is_empty() && code.has_postfix(call) && !code.is_delimited(call);
    let (before, after) = if needs_parentheses { (format!("({prefix}"), ")") } else { (prefix, "") };
    draft.reframe(code.editable(call)?, code.editable_outer(pointer)?, before, after);
    Ok(())
}

pub(super) fn erase_mention(draft: &mut Draft, mention: &Mention, erased: &[Span]) -> Step {
    draft.release(mention.scope, mention.name.span);
    match mention.written {
        _ if erased.iter().any(|path| path.contains(mention.name.span)) => {}
        Some((whole, Some(pointee))) if whole.origin != Origin::Assembled && whole.span.contains(pointee) => {
            draft.reframe(whole.span, pointee, "", "")
        }
        _ => return Err(Blocker::new("it is named in a way that cannot be rewritten", mention.name.span)),
    }
    Ok(())
}
