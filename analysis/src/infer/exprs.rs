//! Infers expressions and statements.

use std::mem;

use super::{Breakable, Inference, Link, Site};
use crate::model::Namespace;
use crate::tree::{Block, Declaration, Expr, ExprId, Format, Literal, LoopHead, Name, Record};
use crate::types::{Fixity, Head, Prim, Role, Sight, Ty, UseKind, constant};

fn literal_type(literal: Literal) -> Ty {
    match literal {
        Literal::Str => Ty::reference(Prim::Str.into(), false),
        Literal::Bytes => Ty::reference(Ty::new(Head::Array(None), [Prim::U8.into()]), false),
        Literal::Char => Prim::Char.into(),
        Literal::Byte => Prim::U8.into(),
        Literal::Bool => Prim::Bool.into(),
        Literal::Int(_) => Prim::ANY_INTEGER.into(),
        Literal::Float => Prim::Float.into(),
        Literal::CStr => Ty::UNKNOWN,
    }
}

impl Inference<'_> {
    pub(super) fn at<T>(&mut self, expr: ExprId, act: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.site, Site { expr: Some(expr), span: self.body.span(expr) });
        let result = act(self);
        self.site = outer;
        result
    }

    /// Infers an expression. `hint` is the type that it will be coerced to, or unknown.
    pub(super) fn expr(&mut self, expr: ExprId, hint: &Ty) -> Ty {
        let ty = self.at(expr, |this| this.expr_type(expr, hint));
        self.typed.exprs[expr.0 as usize] = ty.clone();
        ty
    }

    pub(super) fn plain(&mut self, expr: ExprId) -> Ty {
        self.expr(expr, &Ty::UNKNOWN)
    }

    pub(super) fn coerced(&mut self, expr: ExprId, to: &Ty) {
        let ty = self.expr(expr, to);
        self.hand_over(expr, &ty, to);
    }

    /// The type that several branches must be coerced to, if the context settles it.
    fn settled(&self, hint: &Ty) -> Option<Ty> {
        let hint = self.shallow(hint);
        (!matches!(hint.head, Head::Unknown | Head::Var(_) | Head::Dyn(_) | Head::Slice)).then(|| hint.clone())
    }

    /// Infers one of several branches that share a type, which the first that returns settles.
    fn branch(&mut self, expr: ExprId, shared: &mut Option<Ty>, hint: &Ty) {
        let wanted = shared.clone().or_else(|| self.settled(hint));
        let ty = self.expr(expr, wanted.as_ref().unwrap_or(hint));
        if self.shallow(&ty).head == Head::Never {
            return;
        }
        match &wanted {
            // The earlier branches lend a buffer, and rustc coerces them to the contents that this one lends.
            Some(earlier)
                if shared.is_some() && self.settled(hint).is_none() && self.lends_contents_of(&ty, earlier) =>
            {
                self.coerce(earlier, &ty);
                return *shared = Some(ty);
            }
            Some(wanted) => self.hand_over(expr, &ty, wanted),
            None => {}
        }
        *shared = wanted.or(Some(ty));
    }

    fn branches(&mut self, exprs: impl IntoIterator<Item = ExprId>, hint: &Ty) -> Option<Ty> {
        let mut shared = None;
        exprs.into_iter().for_each(|expr| self.branch(expr, &mut shared, hint));
        shared
    }

    fn expr_type(&mut self, expr: ExprId, hint: &Ty) -> Ty {
        let body = self.body;
        let hint = &self.shallow(hint).clone();
        let never = || Ty::from(Head::Never);
        match &body[expr] {
            Expr::Literal(Literal::Int(_)) if matches!(hint.head, Head::Prim(Prim::Int(_))) => hint.clone(),
            Expr::Literal(literal) => literal_type(*literal),
            Expr::Local(local) => self.typed[*local].clone(),
            Expr::Path(path) => self.path_expr(expr, path),
            Expr::Call { callee, args } => self.call(*callee, args, hint),
            Expr::Method(call) => self.method_call(expr, call, hint),
            Expr::Field { base, name } => {
                let base = self.plain(*base);
                self.field(expr, &base, name)
            }
            Expr::Index { base, index } => self.index(*base, *index),
            Expr::Deref(of) => self.deref(*of),
            Expr::Not(of) => self.unary("Not", *of),
            Expr::Negate(of) => self.unary("Neg", *of),
            Expr::Borrow { of, mutable } => {
                let takes_hint =
                    hint.is_ref() && matches!(body[*of], Expr::Closure(_) | Expr::Array(_) | Expr::Tuple(_));
                Ty::reference(self.expr(*of, if takes_hint { hint.arg(0) } else { &Ty::UNKNOWN }), *mutable)
            }
            Expr::RawBorrow(of) => {
                let ty = self.plain(*of);
                self.note_sight(Sight::Address, &ty);
                Ty::new(Head::Ptr, [ty])
            }
            Expr::Binary { op, left, right } => self.binary(*op, *left, *right),
            Expr::Assign { target, value } => {
                let target = self.plain(*target);
                self.coerced(*value, &target);
                Ty::UNIT
            }
            Expr::Cast { value, ty } => self.cast(*value, ty, hint),
            Expr::Try(of) => self.try_operator(*of),
            Expr::Await(of) => {
                let (future, output) = (self.plain(*of), self.fresh());
                self.require_std("Future", [future, output.clone()]);
                output
            }
            Expr::Tuple(parts) => self.tuple(parts, hint),
            Expr::Array(elements) => self.array(elements, elements.len().try_into().ok(), hint),
            Expr::Repeat { value, count } => {
                self.plain(*count);
                self.array(&[*value], constant(self.model, body, *count, 0).and_then(|it| it.try_into().ok()), hint)
            }
            Expr::Vec(inner) => self.vec_macro(*inner, hint),
            Expr::Record(record) => self.record(expr, record, hint),
            Expr::Range { start, end, .. } => {
                let bounds: Vec<Ty> = start.iter().chain(end).map(|&bound| self.plain(bound)).collect();
                let is_vague =
                    |ty: &&Ty| matches!(self.shallow(ty).head, Head::Unknown | Head::Prim(Prim::ANY_INTEGER));
                let element = bounds.iter().find(|ty| !is_vague(ty)).or(bounds.first()).cloned();
                self.types.std_type("Range", [element.unwrap_or_else(|| Prim::ANY_INTEGER.into())])
            }
            Expr::Block(block) => self.block(block, hint),
            Expr::If { condition, then, otherwise } => {
                self.plain(*condition);
                let shared = self.branches([*then].into_iter().chain(*otherwise), hint);
                if otherwise.is_some() { shared.unwrap_or_else(never) } else { Ty::UNIT }
            }
            Expr::Let { pat, value } => {
                let value = self.plain(*value);
                self.pat(*pat, &value);
                Prim::Bool.into()
            }
            Expr::Match { value, arms } => {
                let (value, mut shared) = (self.plain(*value), None);
                for arm in arms {
                    self.pat(arm.pat, &value);
                    arm.guard.map(|guard| self.plain(guard));
                    self.branch(arm.body, &mut shared, hint);
                }
                shared.unwrap_or_else(never)
            }
            Expr::Loop { head, body } => self.loop_expr(&self.body.label(expr), *head, *body),
            Expr::Closure(closure) => self.closure(closure, hint),
            Expr::Break { label, value } => {
                self.break_with(label, *value);
                never()
            }
            Expr::Continue => never(),
            Expr::Return(value) => {
                value.inspect(|&value| self.coerced(value, &self.returns.clone()));
                never()
            }
            Expr::Declare(declaration) => self.declare(declaration),
            Expr::Statement(inner) => {
                let ty = self.plain(*inner);
                if self.shallow(&ty).head == Head::Never { never() } else { Ty::UNIT }
            }
            Expr::Format(format) => self.format(expr, format),
            Expr::Expansion(inner) => self.expr(*inner, hint),
            Expr::Discard => self.fresh(),
            Expr::Opaque(words) => self.opaque(expr, words),
        }
    }

    fn tuple(&mut self, parts: &[ExprId], hint: &Ty) -> Ty {
        let hints = if hint.head == Head::Tuple { hint } else { &Ty::UNKNOWN };
        let parts = parts.iter().enumerate().map(|(at, &part)| {
            let is_handed_over = self.settled(hints.arg(at)).is_some();
            let ty = self.branches([part], hints.arg(at)).unwrap_or(Head::Never.into());
            if is_handed_over { ty } else { self.part_element(part, ty) }
        });
        Ty::new(Head::Tuple, parts.collect::<Vec<Ty>>())
    }

    fn array(&mut self, elements: &[ExprId], length: Option<u32>, hint: &Ty) -> Ty {
        let wanted = if matches!(hint.head, Head::Array(_) | Head::Slice) { hint.arg(0) } else { &Ty::UNKNOWN };
        let element = self.branches(elements.iter().copied(), wanted).unwrap_or_else(|| self.fresh());
        Ty::new(Head::Array(length), [element])
    }

    fn vec_macro(&mut self, inner: ExprId, hint: &Ty) -> Ty {
        let wanted = if self.types.std_name(hint) == Some("Vec") { hint.arg(0).clone() } else { Ty::UNKNOWN };
        let element = self.expr(inner, &Ty::new(Head::Slice, [wanted])).arg(0).clone();
        if matches!(self.body[inner], Expr::Repeat { .. }) {
            self.require_std("Clone", [element.clone()]);
        }
        self.made_by_macro(self.types.std_type("Vec", [element]))
    }

    fn made_by_macro(&mut self, ty: Ty) -> Ty {
        let ty = ty.with_slot(self.fresh_slot());
        self.note_use(&ty, UseKind::Macro);
        ty
    }

    fn record(&mut self, expr: ExprId, record: &Record, hint: &Ty) -> Ty {
        let used = self.use_path(&record.path, Namespace::Type);
        let ty = used.as_ref().map_or(Ty::UNKNOWN, |used| used.output.clone());
        self.expect(&ty, hint);
        used.as_ref().inspect(|used| self.set_link(expr, Link::Item(used.item)));
        for field in &record.fields {
            let declared = self.field_of(used.as_ref(), &field.name);
            self.coerced(field.value, &declared);
        }
        record.rest.inspect(|&rest| self.coerced(rest, &ty));
        ty
    }

    fn block(&mut self, block: &Block, hint: &Ty) -> Ty {
        let outer = self.in_unsafe;
        self.in_unsafe |= block.is_unsafe;
        if block.label.is_some() {
            self.breakables.push(Breakable { label: block.label.clone(), is_loop: false, result: self.settled(hint) });
        }
        let (mut diverges, (statements, other_tails)) = (false, self.split_off_other_tails(block));
        for &statement in statements {
            diverges |= self.plain(statement).head == Head::Never;
            self.release_hidden_twin(statement);
            self.solve(false);
        }
        let mut ty = match block.tail {
            Some(tail) if other_tails.is_empty() => self.expr(tail, hint),
            Some(tail) => self.branches(other_tails.into_iter().chain([tail]), hint).unwrap_or(Head::Never.into()),
            None if diverges => Head::Never.into(),
            None => Ty::UNIT,
        };
        if let Some(Breakable { result: Some(result), .. }) = block.label.as_ref().and_then(|_| self.breakables.pop()) {
            self.coerce(&ty, &result);
            ty = result;
        }
        self.in_unsafe = outer;
        ty
    }

    fn declare(&mut self, declaration: &Declaration) -> Ty {
        let ty = match (&declaration.ty, declaration.value) {
            (Some(written), value) => {
                let ty = self.lower(written);
                value.inspect(|&value| self.coerced(value, &ty));
                ty
            }
            (None, Some(value)) => self.plain(value),
            (None, None) => self.fresh(),
        };
        self.pat(declaration.pat, &ty);
        declaration.otherwise.map(|otherwise| self.plain(otherwise));
        Ty::UNIT
    }

    fn loop_expr(&mut self, label: &Option<Name>, head: LoopHead, body: ExprId) -> Ty {
        match head {
            LoopHead::Forever => {}
            LoopHead::While(condition) => drop(self.plain(condition)),
            LoopHead::For { pat, over } => {
                let (source, item) = (self.plain(over), self.fresh());
                self.at(over, |this| this.require_std("IntoIterator", [source, item.clone()]));
                self.solve(false);
                self.pat(pat, &item);
            }
        }
        self.breakables.push(Breakable { label: label.clone(), is_loop: true, result: None });
        self.plain(body);
        let result = self.breakables.pop().and_then(|exit| exit.result);
        if matches!(head, LoopHead::Forever) { result.unwrap_or(Head::Never.into()) } else { Ty::UNIT }
    }

    fn break_with(&mut self, label: &Option<Name>, value: Option<ExprId>) {
        let target =
            self.breakables.iter().rposition(|exit| if label.is_some() { exit.label == *label } else { exit.is_loop });
        let mut shared = target.map_or(Some(Ty::UNKNOWN), |at| self.breakables[at].result.clone());
        value.inspect(|&value| self.branch(value, &mut shared, &Ty::UNKNOWN));
        target.inspect(|&at| self.breakables[at].result = shared.or(value.is_none().then_some(Ty::UNIT)));
    }

    fn format(&mut self, expr: ExprId, format: &Format) -> Ty {
        let mut children: Vec<ExprId> = self.body.children(expr).collect();
        children.reverse();
        children.into_iter().for_each(|child| drop(self.plain(child)));
        for hole in &format.holes {
            let ty = self.typed[hole.value].clone();
            self.at(hole.value, |this| this.require_std(hole.style, [ty]));
        }
        let leading: Vec<Ty> = format.leading.iter().map(|&value| self.typed[value].clone()).collect();
        match (format.name.as_str(), &leading[..]) {
            ("format", _) => self.made_by_macro(self.types.std_type("String", [])),
            ("format_args", _) => self.types.std_type("Arguments", []),
            ("panic" | "unreachable" | "todo" | "unimplemented", _) => Head::Never.into(),
            ("write" | "writeln", [writer]) => {
                self.use_method(expr, writer, &"write_fmt".into(), &[], 1, format.scope).1
            }
            (_, [left, right]) => {
                self.require_std("PartialEq", [left.clone(), right.clone()]);
                leading.iter().for_each(|side| self.require_std("Debug", [side.clone()]));
                Ty::UNIT
            }
            _ => Ty::UNIT,
        }
    }

    fn opaque(&mut self, expr: ExprId, words: &[Name]) -> Ty {
        for local in self.body.children(expr) {
            let ty = self.plain(local);
            self.escapes.push((ty, Fixity::Macro, self.site, self.in_unsafe));
        }
        words.iter().for_each(|word| self.note_unresolved(word, Role::Word));
        // Whatever the macro looks at has a type that is not known here.
        Sight::named_in(words).for_each(|sight| self.note_sight(sight, &Ty::UNKNOWN));
        Ty::UNKNOWN
    }
}
