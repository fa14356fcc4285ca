//! A function whose result is dropped makes none.

use super::callee::Callee;
use super::cloned::{Cloned, Kind, is_only_a_cost};
use super::lending::can_lend;
use super::patch::Patch;
use super::twin::Role;
use crate::Span;
use crate::edit::Names;
use crate::facts::{Code, Demand};
use crate::rules::Report;
use crate::tree::{Expr, ExprId, ItemId, ItemKind, MethodCall, PatKind};
use crate::types::Head;

const ROLE: Role = Role { suffix: "_and_discard", difference: "makes no result" };
const MAX_DEPTH: usize = 4;

/// Methods of `Option`, slices and text that neither panic nor run any code but their arguments.
const TOTAL: &[&str] = &["first", "last", "as_ref", "unwrap_or", "unwrap_or_else", "map", "len", "new"];

/// Whether evaluating `expr` clones. Fails unless it surely ends, and has no other effect.
fn clones_idly(code: Code, expr: ExprId, depth: usize) -> Option<bool> {
    let mut clones = false;
    for inner in code.body.subtree(expr) {
        let is_made = |it: ItemId| matches!(code.facts.model[it].kind, ItemKind::Variant(_) | ItemKind::Struct(_));
        let is_idle = match &code.body[inner] {
            Expr::Local(_) | Expr::Field { .. } | Expr::Deref(_) => {
                code.is_plain_place(inner)
                    && (code.demand(inner) <= Demand::Shared || code.facts.is_inert(&code.typed[inner]))
            }
            Expr::Literal(_)
            | Expr::Borrow { mutable: false, .. }
            | Expr::Tuple(_)
            | Expr::Record(_)
            | Expr::Closure(_) => true,
            Expr::Block(block) => block.statements.is_empty() && !block.is_unsafe,
            Expr::Path(_) => code.call_of(inner).is_some() || code.callee(inner).is_some_and(is_made),
            Expr::Call { .. } | Expr::Method(_) => match (Cloned::at(code, inner), Callee::of_call(code, inner)) {
                (Some(cloned), _) => {
                    clones |= code.facts.clone_may_allocate(cloned.ty());
                    code.facts.clone_is_alike(cloned.ty(), code.krate())
                }
                (_, Some(callee)) if depth < MAX_DEPTH => {
                    clones |= clones_idly(callee.code, callee.code.body.root(), depth + 1)?;
                    true
                }
                _ => match code.std_call(inner) {
                    _ if code.callee(inner).is_some_and(is_made) => true,
                    Some((owner, "get")) => owner.is_empty() || owner == "VecDeque",
                    Some((owner, name)) => matches!(owner, "" | "Option" | "Vec" | "String") && TOTAL.contains(&name),
                    None => false,
                },
            },
            _ => false,
        };
        let derefs_plainly = |call: &MethodCall| {
            let ty = code.typed[call.receiver].peeled();
            !code.facts.implements_by_hand(ty, "Deref") && code.demand(call.receiver) != Demand::Unique
        };
        let is_built = matches!(code.body[inner], Expr::Record(_) | Expr::Call { .. } | Expr::Path(_));
        let drops_quietly = !is_built || code.facts.is_inert(&code.typed[inner]);
        (is_idle && drops_quietly && code.body.method(inner).is_none_or(derefs_plainly)).then_some(())?;
    }
    Some(clones)
}

/// The edits that take the result out of a function.
struct Silence<'a> {
    code: Code<'a>,
    patch: Patch,
    removed: Vec<ExprId>,
    saves: bool,
}

impl Silence<'_> {
    /// The statement that does all that `value` does besides making a value, if anything is left.
    fn residue(&mut self, value: ExprId) -> Option<Option<String>> {
        let code = self.code;
        if let Some(clones) = clones_idly(code, value, 0) {
            self.saves |= clones;
            self.removed.push(value);
            return Some(None);
        }
        // Finding the original may panic.
        let cloned = Cloned::at(code, value).filter(|it| it.kind != Kind::Widened && it.is_only_a_cost())?;
        self.saves = true;
        let operator = if cloned.kind == Kind::Inside || code.typed[cloned.source].is_ref() { "" } else { "&" };
        let is_lazy = code.std_type(value) == Some("Iter");
        (!is_lazy).then(|| Some(format!("let _ = {operator}{};", code.text(cloned.source))))
    }

    fn put(&mut self, span: Span, statement: Option<String>) -> Option<()> {
        let span = if statement.is_some() { span } else { self.code.facts.model.sources.with_line(span) };
        self.patch.replace(self.code, span, statement.unwrap_or_default())
    }

    fn drop_result(&mut self, result: ExprId) -> Option<()> {
        let code = self.code;
        let residue = match code.sole_value(result) {
            Some((value, declaration)) => {
                let residue = self.residue(value)?;
                self.removed.push(declaration);
                self.put(code.editable(declaration).ok()?, residue).map(|()| None)?
            }
            None => self.residue(result)?,
        };
        let (parent, span) = (code.body.parent(result)?, code.editable_outer(result).ok()?);
        match (&code.body[parent], residue) {
            (Expr::Block(_), residue) => self.put(span, residue),
            (Expr::Return(_), None) => self.patch.rewrite(code, parent, "return"),
            (Expr::Return(_), Some(residue)) => self.patch.rewrite(code, parent, format!("{{ {residue} return }}")),
            (_, residue) => self.patch.replace(code, span, format!("{{{}}}", residue.unwrap_or_default())),
        }
    }

    /// Unnames the variables that only the result used.
    fn drop_unused(&mut self) -> Option<()> {
        let code = self.code;
        let is_removed = |expr: &ExprId| self.removed.iter().any(|&it| code.body.contains(it, *expr));
        for local in code.locals().map(|local| &code.body[local]).filter(|it| it.name != "self") {
            if !local.uses.is_empty()
                && local.uses.iter().all(is_removed)
                && !local.binder.as_ref().is_some_and(is_removed)
            {
                let at = code.body[local.pat].at;
                let is_plain = code.body.simple_binding(local.pat).is_some_and(|(_, is_mutable)| !is_mutable);
                let is_field = code.body.pats.iter().any(
                    |it| matches!(&it.kind, PatKind::Record(_, fields) if fields.iter().any(|it| it.1 == local.pat)),
                );
                (is_plain && !is_field).then(|| self.patch.precede(code, at, "_"))??;
            }
        }
        Some(())
    }
}

fn is_dropped(code: Code, call: ExprId) -> bool {
    code.body.parent(call).is_some_and(|parent| match &code.body[parent] {
        Expr::Declare(it) => matches!(code.body[it.pat].kind, PatKind::Wild) && it.ty.is_none(),
        other => matches!(other, Expr::Statement(_)),
    })
}

/// Takes a `let _ =` off a call.
fn as_statement(code: Code, call: ExprId) -> Option<Patch> {
    let (mut patch, statement) = (Patch::default(), code.body.parent(call)?);
    if matches!(code.body[statement], Expr::Declare(_)) {
        patch.replace(code, code.editable(statement).ok()?.head().to(code.editable_outer(call).ok()?.head()), "")?;
    }
    Some(patch)
}

pub(super) fn dropped_result(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let callee = Callee::at_root(code, expr)?;
    let (written, output) = (callee.function.result.as_ref()?, &code.facts.types.signatures[code.owner].output);
    let calls: Vec<(Code, ExprId)> =
        callee.calls().filter(|&(caller, call)| is_dropped(caller, call) && callee.twin_serves(caller, call)).collect();
    let leaves_early =
        || code.exprs().any(|it| matches!(code.body[it], Expr::Try(_) | Expr::Break { value: Some(_), .. }));
    if calls.is_empty() || !matches!(output.head, Head::Adt(_)) || leaves_early() || !is_only_a_cost(code, output) {
        return None;
    }
    let mut silence = Silence { code, patch: Patch::default(), removed: Vec::new(), saves: false };
    code.results().into_iter().try_for_each(|result| silence.drop_result(result))?;
    silence.drop_unused().filter(|()| silence.saves && !can_lend(callee))?;
    let header = code.facts.model.sources.text(callee.item.name_span.head().to(written.at.span.head()));
    let start = callee.item.name_span.start + header.trim_end().strip_suffix("->")?.trim_end().len() as u32;
    silence.patch.replace(code, Span { start, ..written.at.span }, "")?;
    // A function that only the result called would become dead code.
    let mut removed = silence.removed.iter().flat_map(|&it| code.body.subtree(it));
    if callee.is_only_called_by(&calls) && removed.any(|it| Callee::of_call(code, it).is_some()) {
        return None;
    }
    let edits = calls.iter().map(|&(caller, call)| as_statement(caller, call)).collect::<Option<Vec<Patch>>>()?;
    let patch = callee.change_for(&calls, edits, silence.patch, &ROLE)?;
    let message = format!("`{}` clones a result that its callers drop", callee.item.name);
    callee.report(&ROLE, message, &calls, patch, "make no result")
}
