//! A function whose signature a fix may change: its results, and its calls.

use crate::facts::Code;
use crate::tree::{Expr, ExprId, Function, Item, Origin, Visibility};
use crate::types::Head;
use crate::{Span, TargetKind};

/// A function whose calls all resolve to its own body.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub code: Code<'a>,
    pub item: &'a Item,
    pub function: &'a Function,
}

impl Code<'_> {
    /// Where a call spells the name of its function.
    pub(super) fn callee_name(&self, call: ExprId) -> Option<Span> {
        let (name, after) = match &self.body[call] {
            Expr::Method(method) => {
                (&method.name, self.editable_outer(method.receiver).ok()?.tail().to(self.editable(call).ok()?))
            }
            Expr::Call { callee, .. } => {
                let Expr::Path(path) = &self.body[*callee] else { return None };
                let (name, end) =
                    (&self.facts.model[self.callee(call)?].name, path.segments.last()?.prefix.span.tail());
                let start = end.end.checked_sub(name.len() as u32)?.max(self.editable(*callee).ok()?.start);
                (path.segments.last().map(|it| &it.name).filter(|it| *it == name)?, Span { start, ..end })
            }
            _ => return None,
        };
        let rest = self.facts.model.sources.text(after).trim_start_matches(|c: char| c == '.' || c.is_whitespace());
        let start = after.end - rest.len() as u32;
        rest.starts_with(name.as_str()).then(|| Span { start, end: start + name.len() as u32, ..after })
    }

    /// The expressions whose value the function returns, looking into blocks and branches.
    pub(super) fn results(&self) -> Vec<ExprId> {
        let is_own = |expr: &ExprId| !self.body.ancestors(*expr).any(|it| matches!(self.body[it], Expr::Closure(_)));
        let returned = self.exprs().filter_map(|it| if let Expr::Return(value) = self.body[it] { value } else { None });
        let (mut open, mut results): (Vec<ExprId>, _) = (returned.filter(is_own).collect(), Vec::new());
        open.push(self.body.root());
        while let Some(expr) = open.pop() {
            match &self.body[expr] {
                Expr::Block(block) if block.label.is_none() => open.extend(block.tail),
                Expr::If { then, otherwise: Some(otherwise), .. } => open.extend([*then, *otherwise]),
                Expr::Match { arms, .. } => open.extend(arms.iter().map(|arm| arm.body)),
                _ if self.typed[expr].head == Head::Never => {}
                _ => results.push(expr),
            }
        }
        results
    }

    /// The value of a variable that is declared by a plain `let` and used at `expr` alone, with its statement.
    pub(super) fn sole_value(&self, expr: ExprId) -> Option<(ExprId, ExprId)> {
        let local = &self.body[self.body.local(expr)?];
        let Expr::Declare(declaration) = &self.body[local.binder?] else { return None };
        let is_plain = self.body.simple_binding(declaration.pat).is_some() && declaration.ty.is_none();
        Some((declaration.value?, local.binder?)).filter(|_| is_plain && local.uses[..] == [expr])
    }
}

impl<'a> Callee<'a> {
    pub fn new(code: Code<'a>) -> Option<Callee<'a>> {
        let (model, root) = (code.facts.model, code.body.root());
        let item = &model[code.owner];
        let function = item.function().filter(|it| !it.is_async && !it.is_unsafe)?;
        let is_plain = (item.parent.is_none() || code.facts.model.is_inherent(code.owner))
            && item.attributes.unknown.is_none()
            && !item.attributes.is_foreign_facing
            && code.body.node(root).at.origin == Origin::Source;
        is_plain.then_some(Callee { code, item, function })
    }

    /// Lets a finder look at each function once.
    pub fn at_root(code: Code<'a>, expr: ExprId) -> Option<Callee<'a>> {
        (expr == code.body.root()).then(|| Callee::new(code))?
    }

    pub fn of_call(caller: Code<'a>, call: ExprId) -> Option<Callee<'a>> {
        let is_call = matches!(caller.body[call], Expr::Call { .. } | Expr::Method(_));
        Callee::new(caller.facts.code(caller.callee(call).filter(|it| is_call && !it.is_std())?)?)
    }

    pub fn calls(&self) -> impl Iterator<Item = (Code<'a>, ExprId)> + use<'a> {
        self.code.facts.calls_of(self.code.owner)
    }

    /// Whether every use of it is a call that is known, and no other function stands in for it under another `cfg`.
    pub fn may_change(&self) -> bool {
        let (facts, owner) = (self.code.facts, self.code.owner);
        let is_published = self.item.visibility == Visibility::Public
            && facts.options.closed_world
            && facts.model.crate_of(owner.unit).kind == TargetKind::Lib;
        !facts.exports.contains(owner)
            && !is_published
            && !facts.has_unseen_callers(owner)
            && self.is_alone()
            && facts.model.units_in(self.item.span.file).len() == 1
    }

    pub fn is_alone(&self) -> bool {
        let (facts, name) = (self.code.facts, &self.item.name);
        match self.item.parent {
            Some(block) => facts.types.inherent_members(facts.types.signatures[block].output.head, name).len() == 1,
            None => facts.model[self.item.scope].names.get(name).is_some_and(|items| items.len() == 1),
        }
    }

    pub fn is_only_called_by(&self, calls: &[(Code, ExprId)]) -> bool {
        self.may_change() && calls.len() == self.calls().count()
    }

    /// Tries each parameter in turn, unless another reference among them could change what the result borrows from.
    pub fn find_parameter<T>(self, attempt: impl Fn(Callee<'a>, usize) -> Option<T>) -> Option<T> {
        let (code, facts) = (self.code, self.code.facts);
        let is_free = !facts.may_borrow(&facts.types.signatures[code.owner].output);
        (0..code.body.params.len()).filter(|_| is_free).find_map(|position| attempt(self, position))
    }
}
