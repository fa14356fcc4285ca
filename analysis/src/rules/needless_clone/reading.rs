//! Adapts the uses of an owned value, so that they work on a borrowed one.

use super::cloned::{Cloned, Kind, is_same};
use super::patch::Patch;
use super::viewing::owning_call;
use crate::facts::{Code, Demand, Extent};
use crate::infer::Link;
use crate::tree::{BinaryOp, Expr, ExprId, LocalId, LoopHead};
use crate::types::Head;

/// What stands where a `T` stood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A `T` that cannot be moved.
    Place,
    Ref,
    /// A `&str` for a `String`, or a slice for a `Vec`.
    View,
    /// An `Option`, a `Result` or an iterator that has a reference where it had a value.
    Inside,
}

/// What becomes of the clone. Where a branch needs the value for itself, that branch clones it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Saved,
    /// Every path would clone it after all.
    Needed,
}

#[derive(Clone)]
pub(super) struct Reading<'a> {
    pub code: Code<'a>,
    pub patch: Patch,
    pub extent: Extent,
    /// The variables whose type changes.
    pub retyped: Vec<LocalId>,
    /// Whether a `let` statement holds the borrow.
    pub is_kept: bool,
    /// Whether some branch now makes a clone of its own.
    pub clones_later: bool,
}

/// Adapters that hand each value to the closure that is their last argument.
const CONSUMERS: &[&str] = &[
    "map",
    "and_then",
    "map_or",
    "is_some_and",
    "is_ok_and",
    "is_none_or",
    "for_each",
    "filter_map",
    "flat_map",
    "find_map",
    "any",
    "all",
    "position",
];

impl Cloned<'_> {
    /// Writes the source in place of the copy.
    pub fn unwrap(&self, patch: &mut Patch) -> Option<Form> {
        let Cloned { code, expr, source, kind } = *self;
        if kind == Kind::Inside {
            let call = code.editable_outer(source).ok()?.tail().to(code.editable(expr).ok()?);
            return patch.replace(code, call, "").map(|()| Form::Inside);
        }
        let is_prefixed = matches!(code.body[source], Expr::Deref(_) | Expr::Borrow { .. });
        let (ty, text) = (&code.typed[source], code.facts.model.sources.text(code.editable(source).ok()?));
        let (form, text) = match ty.head {
            _ if !(is_prefixed || code.is_postfix_operand(source)) => return None,
            _ if ty.is_ref() && ty.arg(0).is_ref() => return None,
            Head::Ref if kind == Kind::Widened => (Form::View, text.to_owned()),
            Head::RefMut if kind == Kind::Widened => return None,
            _ if kind == Kind::Widened => {
                return patch.rewrite(code, expr, code.prefixed(expr, format!("&{text}"))).map(|()| Form::View);
            }
            Head::RefMut if !code.has_postfix(expr) => (Form::Ref, format!("&*{text}")),
            Head::Ref | Head::RefMut => (Form::Ref, text.to_owned()),
            _ => (Form::Place, text.to_owned()),
        };
        patch.rewrite(code, expr, if is_prefixed { code.prefixed(expr, text) } else { text }).map(|()| form)
    }
}

impl<'a> Reading<'a> {
    pub fn new(code: Code<'a>) -> Reading<'a> {
        Reading {
            code,
            patch: Patch::default(),
            extent: Extent::default(),
            retyped: Vec::new(),
            is_kept: false,
            clones_later: false,
        }
    }

    /// The edits that let `expr` be a borrow of `source`, if that saves a clone and the borrow can last.
    pub fn lend(mut self, expr: ExprId, form: Form, source: ExprId) -> Option<Patch> {
        let code = self.code;
        self.read_only(expr, form)?;
        let lenders = code.lenders(source);
        let is_breached =
            lenders.loans.iter().flat_map(|it| code.breaches(it)).any(|at| code.outlasts(expr, &self.extent, at));
        if is_breached || (lenders.is_fleeting && self.is_kept) || code.awaits(code.body.root()) {
            return None;
        }
        let owners = lenders.locals.into_iter().filter(|&local| !code.typed[local].is_ref());
        self.retyped.iter().cloned().chain(owners).for_each(|local| self.patch.claim_local(code, local));
        Some(self.patch)
    }

    /// Adapts the uses of `expr`, if that saves a clone.
    pub fn read_only(&mut self, expr: ExprId, form: Form) -> Option<()> {
        (self.read(expr, form)? == Fate::Saved).then_some(())
    }

    /// Adapts whatever is done with `expr`, which now has this form.
    pub(super) fn read(&mut self, expr: ExprId, form: Form) -> Option<Fate> {
        let code = self.code;
        self.extent.ends.push(expr);
        let Some(parent) = code.body.parent(expr) else { return self.plain(expr, form) };
        match (&code.body[parent], form) {
            (Expr::Expansion(_), _) => self.read(parent, form),
            (Expr::Statement(_), Form::Ref | Form::View | Form::Inside) => Some(Fate::Saved),
            (Expr::Format(format), _) if !format.leading.contains(&expr) => {
                code.extend_over(expr, &mut self.extent);
                format.holes.iter().all(|hole| hole.value != expr || hole.style != "Pointer").then_some(Fate::Saved)
            }
            (Expr::Opaque(_), _) => None,
            (_, Form::View) => self.or_plain(expr, form, |this| this.viewed(expr, parent)),
            (Expr::Declare(_) | Expr::Let { .. } | Expr::Match { .. } | Expr::Tuple(_), _) => {
                self.or_plain(expr, form, |this| this.matched(expr, form))
            }
            (Expr::Loop { head: LoopHead::For { pat, over }, .. }, _) if *over == expr => {
                self.extent.ends.push(parent);
                self.or_plain(expr, form, |this| this.iterated(expr, form, *pat))
            }
            (Expr::Try(_), Form::Inside) => self.read(parent, Form::Ref),
            (Expr::Method(call), _) if call.receiver == expr => self.receiver(expr, parent, form),
            (Expr::Binary { op: BinaryOp::CmpOp(_), left, right }, Form::Inside) => {
                let other = if *left == expr { *right } else { *left };
                self.extent.ends.push(parent);
                match (code.std_call(other)?.1, &code.operands(other)[..]) {
                    ("None", _) => Some(Fate::Saved),
                    ("Some", &[inner])
                        if code.is_postfix_operand(inner) && is_same(&code.typed[inner], code.typed[expr].arg(0)) =>
                    {
                        self.patch.prefix(code, inner, "&").map(|()| Fate::Saved)
                    }
                    _ => None,
                }
            }
            (_, Form::Inside) => self.plain(expr, form),
            (Expr::Field { .. }, _) | (Expr::Deref(_), Form::Place) => self.read(parent, Form::Place),
            (Expr::Index { base, .. }, _) if *base == expr => self.read(parent, Form::Place),
            (Expr::Deref(_), _) => self.patch.prefix(code, expr, "*").and_then(|()| self.read(parent, Form::Place)),
            (Expr::Borrow { mutable: false, .. }, Form::Ref) => {
                code.extend_over(expr, &mut self.extent);
                let operator = code.editable(parent).ok()?.head().to(code.editable_outer(expr).ok()?.head());
                self.patch.replace(code, operator, "").map(|()| Fate::Saved)
            }
            _ => self.plain(expr, form),
        }
    }

    fn or_plain(&mut self, expr: ExprId, form: Form, attempt: impl FnOnce(&mut Self) -> Option<Fate>) -> Option<Fate> {
        let before = self.clone();
        attempt(self).or_else(|| {
            *self = before;
            let is_moved =
                self.code.demand(expr) == Demand::Move || self.code.is_copy(&self.code.typed[expr]).is_possible();
            self.plain(expr, form).filter(|_| is_moved)
        })
    }

    /// Gives a use exactly the type that it had.
    fn plain(&mut self, expr: ExprId, form: Form) -> Option<Fate> {
        let code = self.code;
        match (code.demand(expr), form) {
            (Demand::Move, _) => {
                let is_dropped = code.body.parent(expr).is_some_and(|it| code.std_call(it) == Some(("", "drop")));
                let is_captured = code.place(expr).is_some_and(|it| code.captors(expr, it.root).next().is_some());
                let call = match form {
                    _ if is_dropped || is_captured => return None,
                    Form::Inside => matches!(code.std_type(expr), Some("Option" | "Iter")).then_some(".cloned()")?,
                    Form::View => owning_call(code, expr),
                    _ => ".clone()",
                };
                self.clones_later = true;
                self.patch.suffix(code, expr, call).map(|()| Fate::Needed)
            }
            (Demand::Copy | Demand::Shared, Form::Place | Form::Ref) => {
                code.extend_over(expr, &mut self.extent);
                if form == Form::Ref { self.patch.prefix(code, expr, "*") } else { Some(()) }.map(|()| Fate::Saved)
            }
            _ => None,
        }
    }

    fn receiver(&mut self, expr: ExprId, call: ExprId, form: Form) -> Option<Fate> {
        let code = self.code;
        let is_moved = code.demand(expr) == Demand::Move;
        match (form, code.std_type(expr)) {
            (Form::Inside, _) => self.or_plain(expr, form, |this| this.adapted(call)),
            (_, Some("Option")) if is_moved => self.or_plain(expr, form, |this| {
                this.patch.suffix(code, expr, ".as_ref()")?;
                this.adapted(call)
            }),
            (_, Some("Vec" | "VecDeque")) if is_moved && code.std_method(call, &["into_iter"]).is_some() => self
                .or_plain(expr, form, |this| {
                    this.patch.replace(code, code.callee_name(call)?, "iter")?;
                    this.read(call, Form::Inside)
                }),
            (Form::Ref, _)
                if code.demand(expr) == Demand::Shared && !code.typed[expr].is_ref() && resolves_alike(code, call) =>
            {
                self.plain(expr, Form::Place)
            }
            _ => self.plain(expr, form),
        }
    }

    /// A method of an `Option`, a `Result` or an iterator that now holds references.
    fn adapted(&mut self, call: ExprId) -> Option<Fate> {
        let code = self.code;
        let method = code.body.method(call).filter(|it| it.types.is_empty() && code.std_call(call).is_some())?;
        self.extent.ends.push(call);
        match method.name.as_str() {
            "is_some" | "is_none" | "is_ok" | "is_err" | "count" => Some(Fate::Saved),
            "as_ref" | "as_deref" if code.std_type(call) == Some("Option") => {
                let view = match code.facts.types.std_name(code.typed[method.receiver].arg(0)) {
                    _ if method.name == "as_ref" => "",
                    Some("String") => ".map(String::as_str)",
                    _ => ".map(|value| &**value)",
                };
                code.extend_over(call, &mut self.extent);
                self.is_kept = true;
                let span = code.editable_outer(method.receiver).ok()?.tail().to(code.editable(call).ok()?);
                self.patch.replace(code, span, view).map(|()| Fate::Saved)
            }
            "unwrap" | "expect" => self.read(call, Form::Ref),
            "ok" | "ok_or" | "ok_or_else" | "rev" | "skip" | "take" | "step_by"
                if code.demand(method.receiver) == Demand::Move =>
            {
                self.read(call, Form::Inside)
            }
            name if CONSUMERS.contains(&name) => {
                let Expr::Closure(closure) = &code.body[*method.args.last()?] else { return None };
                let [(pat, None)] = closure.params[..] else { return None };
                if code.std_type(call) == Some("Iter") {
                    code.extend_over(call, &mut self.extent);
                    self.is_kept = true;
                }
                self.bind(&[pat], Form::Ref).filter(|_| !closure.is_async)
            }
            _ => None,
        }
    }

    /// Adapts every use of a variable that now has this form.
    pub fn local(&mut self, local: LocalId, form: Form) -> Option<Fate> {
        let code = self.code;
        self.retyped.push(local);
        let mut needs = Vec::new();
        for &used in &code.body[local].uses {
            let is_taken = |it: ExprId| matches!(&code.body[it], Expr::Closure(it) if it.is_move || it.is_async);
            if code.captors(used, local).any(is_taken) {
                return None;
            }
            code.extend_over_captures(used, &mut self.extent);
            needs.extend((self.read(used, form)? == Fate::Needed).then_some(used));
        }
        let scope =
            needs.first().map(|&first| match code.body[local].binder.map(|it| code.common_ancestor(it, first)) {
                Some(common) if code.body.block(common).is_none() => code.child_towards(common, first),
                common => common.unwrap_or(code.body.root()),
            });
        Some(if scope.is_some_and(|scope| always_reaches(code, scope, &needs)) { Fate::Needed } else { Fate::Saved })
    }
}

/// Whether a method call finds the same method when its receiver gains or loses a reference.
pub(super) fn resolves_alike(code: Code, call: ExprId) -> bool {
    match (code.typed.link(call), code.body.method(call)) {
        (Link::Method { derefs: 0, .. }, _) => true,
        (Link::Method { .. }, Some(method)) => {
            code.facts.types.trait_members(&method.name).iter().all(|it| it.is_std())
        }
        _ => false,
    }
}

/// Whether each path through `region` that goes on normally evaluates one of `exprs`.
fn always_reaches(code: Code, region: ExprId, exprs: &[ExprId]) -> bool {
    let reaches = |inner: ExprId| always_reaches(code, inner, exprs);
    let is_settled = |branch: ExprId| code.typed[branch].head == Head::Never || reaches(branch);
    exprs.iter().any(|&it| code.body.contains(region, it))
        && match &code.body[region] {
            Expr::Local(_) => true,
            Expr::If { condition, then, otherwise } => {
                reaches(*condition) || (is_settled(*then) && otherwise.is_some_and(is_settled))
            }
            Expr::Match { value, arms } => reaches(*value) || arms.iter().all(|arm| is_settled(arm.body)),
            _ => code.body.children(region).any(reaches),
        }
}
