//! A getter whose result is only inspected lends it.

use super::callee::Callee;
use super::cloned::{Cloned, Kind, is_only_a_cost};
use super::patch::Patch;
use super::reading::{Form, Reading};
use super::twin::Role;
use super::viewing::owning_call;
use crate::Span;
use crate::edit::Names;
use crate::facts::Code;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId, ItemKind, LocalId, TypeKind};
use crate::types::{Head, Ty};

const ROLE: Role = Role { suffix: "_ref", difference: "lends the result" };
const MAX_DELEGATION: usize = 4;

/// A function that returns a copy of what its first parameter refers to.
struct Getter<'a> {
    callee: Callee<'a>,
    /// What it returns once it lends: a reference, or an `Option` or a `Result` of one.
    form: Form,
    changes: Patch,
    /// Its calls of other getters, whose result it passes on.
    delegations: Vec<(ExprId, Getter<'a>)>,
    has_copy: bool,
}

/// The name of the variant of `Option` or `Result` that an expression makes.
fn std_variant<'a>(code: Code<'a>, expr: ExprId) -> Option<&'a str> {
    code.facts.model.std_name(code.callee(expr)?).filter(|name| matches!(*name, "Some" | "None" | "Ok" | "Err"))
}

/// Whether a reference to the expression is promoted to a `'static` one.
fn is_constant(code: Code, expr: ExprId) -> bool {
    code.body.subtree(expr).all(|inner| match &code.body[inner] {
        Expr::Literal(_) | Expr::Tuple(_) | Expr::Call { .. } => true,
        Expr::Record(record) => record.rest.is_none(),
        Expr::Path(_) => code
            .callee(inner)
            .is_some_and(|it| matches!(code.facts.model[it].kind, ItemKind::Variant(_) | ItemKind::Struct(_))),
        _ => false,
    })
}

impl<'a> Getter<'a> {
    fn new(callee: Callee<'a>, depth: usize) -> Option<Getter<'a>> {
        let (code, written) = (callee.code, callee.function.result.as_ref()?);
        let signature = &code.facts.types.signatures[code.owner];
        let (first, others) = signature.inputs.split_first().filter(|(first, _)| first.is_ref())?;
        let is_elided =
            callee.function.has_self || !others.iter().chain([first.arg(0)]).any(|input| code.facts.may_borrow(input));
        if !is_elided || depth > MAX_DELEGATION || !matches!(signature.output.head, Head::Adt(_) | Head::Tuple) {
            return None;
        }
        let is_wrapped = matches!(code.facts.types.std_name(&signature.output), Some("Option" | "Result"));
        let (form, written) = match &written.kind {
            _ if !is_wrapped => (Form::Ref, written),
            TypeKind::Path(path) => (Form::Inside, path.segments.last()?.args.first()?),
            _ => return None,
        };
        let is_widened = |&result: &ExprId| Cloned::at(code, result).is_some_and(|it| it.kind == Kind::Widened);
        let form = if code.results().iter().any(is_widened) { Form::View } else { form };
        let mut getter = Getter { callee, form, changes: Patch::default(), delegations: Vec::new(), has_copy: false };
        code.results().into_iter().try_for_each(|result| getter.lend(result, form, depth))?;
        match (form, &written.kind) {
            (Form::View, TypeKind::Path(path)) => {
                let view = match &path.segments.last()?.args[..] {
                    _ if code.facts.types.std_name(&signature.output) == Some("String") => "&str".to_owned(),
                    [element] if path.segments.last()?.name == "Vec" => {
                        format!("&[{}]", code.facts.model.sources.text(element.at.span))
                    }
                    _ => return None,
                };
                getter.changes.replace(code, written.at.span, view)?;
            }
            _ => getter.changes.precede(code, written.at, "&")?,
        }
        Some(getter).filter(|it| it.has_copy && is_only_a_cost(code, it.ty()))
    }

    fn ty(&self) -> &'a Ty {
        let output = &self.callee.code.facts.types.signatures[self.callee.code.owner].output;
        if self.form == Form::Inside { output.arg(0) } else { output }
    }

    /// Turns an owned result into one of this form.
    fn lend(&mut self, expr: ExprId, form: Form, depth: usize) -> Option<()> {
        let code = self.callee.code;
        let operands = code.operands(expr);
        if let Some(cloned) = Cloned::at(code, expr) {
            self.has_copy = true;
            self.outlives_call(cloned.source).filter(|()| !code.is_in_unsafe(expr))?;
            return match (cloned.unwrap(&mut self.changes)?, form) {
                (Form::Ref, Form::View) => Some(()),
                (Form::Place, Form::Ref | Form::View) => self.changes.prefix(code, expr, "&"),
                (Form::Place | Form::Ref, Form::Inside) => self
                    .changes
                    .suffix(code, expr, ".as_ref()")
                    .filter(|()| code.std_type(expr) == Some("Option") && code.is_postfix_operand(cloned.source)),
                (found, _) => (found == form).then_some(()),
            };
        }
        if let Some(inner) = Callee::of_call(code, expr) {
            let inner = Getter::new(inner, depth + 1).filter(|it| it.form == form)?;
            self.has_copy = true;
            self.delegations.push((expr, inner));
            return self.outlives_call(operands[0]);
        }
        let method = code.body.method(expr).and(code.std_call(expr));
        match (form, std_variant(code, expr).or(method.map(|(_, name)| name))) {
            (Form::Inside, Some("None" | "Err")) => Some(()),
            (Form::View, _) if code.std_call(expr) == Some(("String", "new")) => {
                self.changes.rewrite(code, expr, "\"\"")
            }
            (Form::View, _) if code.std_call(expr) == Some(("Vec", "new")) => self.changes.rewrite(code, expr, "&[]"),
            (Form::View, _) => None,
            (Form::Inside, Some("Some" | "Ok")) => self.lend(*operands.first()?, Form::Ref, depth),
            (Form::Inside, Some("ok_or" | "ok_or_else")) | (Form::Ref, Some("unwrap" | "expect")) => {
                self.lend(operands[0], Form::Inside, depth)
            }
            (Form::Ref, Some("unwrap_or")) => {
                self.lend(operands[0], Form::Inside, depth)?;
                is_constant(code, operands[1]).then(|| self.changes.prefix(code, operands[1], "&"))?
            }
            (_, Some(name @ ("unwrap_or_else" | "map"))) if (name == "map") == (form == Form::Inside) => {
                let Expr::Closure(closure) = &code.body[operands[1]] else { return None };
                (name == "map" || self.lend(operands[0], Form::Inside, depth).is_some()).then_some(())?;
                self.lend(closure.body, Form::Ref, depth).filter(|()| closure.result.is_none())
            }
            (Form::Ref, _) if is_constant(code, expr) => self.changes.prefix(code, expr, "&"),
            (Form::Ref, _) if matches!(code.body[expr], Expr::Try(_)) => {
                self.lend(code.body.children(expr).next()?, Form::Inside, depth)
            }
            _ => self.lend(code.sole_value(expr)?.0, form, depth),
        }
    }

    /// Succeeds if `source` lies behind the first parameter, and nothing changes it before the function returns.
    fn outlives_call(&self, source: ExprId) -> Option<()> {
        let code = self.callee.code;
        let (lenders, (first, _)) = (code.lenders(source), code.body.simple_binding(code.body.params[0])?);
        let is_view = |&local: &LocalId| {
            local == first || code.facts.may_borrow(&code.typed[local]) && code.body[local].binder.is_some()
        };
        let is_changed = lenders.loans.iter().any(|loan| {
            let repeats = |at: ExprId| code.loops_around(at).any(|it| code.body.contains(it, loan.at));
            code.breaches(loan).any(|at| code.may_follow(loan.at, at) || repeats(at))
        });
        (!lenders.is_fleeting && lenders.locals.iter().all(is_view) && !is_changed).then_some(())
    }

    /// The getter and those that it delegates to.
    fn chain(&self) -> Vec<ItemId> {
        self.delegations.iter().flat_map(|(_, inner)| inner.chain()).chain([self.callee.code.owner]).collect()
    }

    fn inspection(&self, caller: Code, call: ExprId) -> Option<Patch> {
        let source = *caller.operands(call).first()?;
        Reading::new(caller).lend(call, self.form, source).filter(|_| !caller.is_in_unsafe(call))
    }

    /// Makes it lend, and adapts its callers outside `chain`. Returns the calls that gain.
    fn rewrite(&self, patch: &mut Patch, chain: &[ItemId], is_first: bool) -> Option<Vec<(Code<'a>, ExprId)>> {
        let (callee, code) = (self.callee, self.callee.code);
        let (mut gains, mut changes) = (Vec::new(), self.changes.clone());
        for (call, inner) in &self.delegations {
            inner.rewrite(patch, chain, false)?;
            if inner.callee.may_change() {
                changes.replace(code, last_byte(code, *call)?, ")")?;
            } else {
                inner
                    .callee
                    .redirect(&mut changes, code, *call, &ROLE)
                    .filter(|()| inner.callee.twin_serves(code, *call))?;
            }
        }
        let in_place = callee.may_change();
        for (caller, call) in callee.calls().filter(|_| in_place || is_first) {
            let is_delegated = chain.contains(&caller.owner);
            let edits = self
                .inspection(caller, call)
                .filter(|_| !is_delegated && (in_place || callee.twin_serves(caller, call)));
            let adapted = edits.and_then(|mut edits| {
                if in_place {
                    edits.replace(caller, last_byte(caller, call)?, ")")
                } else {
                    callee.redirect(&mut edits, caller, call, &ROLE)
                }?;
                patch.absorb(caller, &edits)
            });
            match adapted {
                Some(()) => gains.push((caller, call)),
                None if in_place && !is_delegated => {
                    let mut edits = Patch::default();
                    let is_result = self.form == Form::Inside && caller.std_type(call) == Some("Result");
                    (!is_result || caller.allows_rust(59)).then_some(())?;
                    let copy = match self.form {
                        Form::Inside => ".cloned()",
                        Form::View => owning_call(caller, call),
                        _ => ".clone()",
                    };
                    edits.replace(caller, last_byte(caller, call)?, format!("){copy}"))?;
                    patch.absorb(caller, &edits)?;
                }
                None => {}
            }
        }
        patch.absorb(code, &if in_place { changes } else { callee.twin(changes, &ROLE)? })?;
        Some(gains)
    }
}

/// The closing parenthesis of a call. Replacing it keeps two fixes from adapting the same call in different ways.
fn last_byte(code: Code, call: ExprId) -> Option<Span> {
    code.editable(call).ok().map(|span| Span { start: span.end - 1, ..span })
}

/// Whether the function can lend its result, which also serves the callers that drop it.
pub(super) fn can_lend(callee: Callee) -> bool {
    Getter::new(callee, 0).is_some()
}

pub(super) fn inspected_result(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let getter = Getter::new(Callee::at_root(code, expr)?, 0)?;
    let mut patch = Patch::default();
    let gains = getter.rewrite(&mut patch, &getter.chain(), true)?;
    let message = format!("`{}` clones a result that its callers only read", getter.callee.item.name);
    getter.callee.report(&ROLE, message, &gains, patch, "lend the result")
}
