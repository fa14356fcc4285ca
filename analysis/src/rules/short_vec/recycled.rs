//! A `Vec` or a `String` that starts empty and stays in its function takes its allocation from the last one.

use crate::edit::{Draft, Step};
use crate::facts::{Code, Facts, Frequency, Interest};
use crate::infer::{Link, Pass};
use crate::rules::Report;
use crate::tree::{BinaryOp, Declaration, Expr, ExprId, LocalId, LoopHead};
use crate::types::UseKind;
use crate::{Candidate, Library, Span};

/// What a use of the variable needs once that only derefs to the buffer.
#[derive(Clone, Copy)]
enum Reach {
    Nothing,
    Deref,
    /// A loop takes the elements.
    Drain,
}

pub(super) struct Scratch<'a> {
    code: Code<'a>,
    declaration: &'a Declaration,
    local: LocalId,
    value: ExprId,
    uses: Vec<(ExprId, Reach)>,
}

fn reach(code: Code, used: ExprId) -> Option<Reach> {
    let parent = code.body.parent(used).filter(|_| !code.is_in_unsafe(used))?;
    match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Method(call), Link::Method { callee, pass: Pass::Shared | Pass::Unique, .. })
            if call.receiver == used =>
        {
            // `Borrow` and `Any` are implemented for every type, and so would stop at the wrapper.
            (callee.is_std() && !matches!(&*call.name, "borrow" | "borrow_mut" | "type_id")).then_some(Reach::Nothing)
        }
        (Expr::Index { base, .. }, _) if *base == used => Some(Reach::Nothing),
        (Expr::Borrow { .. }, _) if code.uses_at(parent).any(|kind| kind == UseKind::AutoDeref) => Some(Reach::Nothing),
        (Expr::Format(format), _) if !format.leading.contains(&used) || format.name.starts_with("write") => {
            Some(Reach::Nothing)
        }
        (Expr::Borrow { .. } | Expr::Deref(_) | Expr::Format(_) | Expr::Binary { op: BinaryOp::CmpOp(_), .. }, _) => {
            Some(Reach::Deref)
        }
        (Expr::Binary { op: BinaryOp::Assignment { .. }, left, .. }, _) if *left == used => Some(Reach::Deref),
        (Expr::Loop { head: LoopHead::For { .. }, .. }, _) => Some(Reach::Drain),
        _ => None,
    }
}

impl<'a> Scratch<'a> {
    pub fn all(facts: &'a Facts<'a>) -> Vec<Scratch<'a>> {
        let bodies = facts.inferred.items().filter(|&item| facts.model[item].function().is_some());
        let statements =
            bodies.filter_map(|item| facts.code(item)).flat_map(|code| code.exprs().map(move |it| (code, it)));
        statements.filter_map(|(code, statement)| Scratch::at(code, statement)).collect()
    }

    fn at(code: Code<'a>, statement: ExprId) -> Option<Scratch<'a>> {
        let Expr::Declare(declaration) = &code.body[statement] else { return None };
        let ((local, is_mutable), value) = (code.body.simple_binding(declaration.pat)?, declaration.value?);
        let family = code.facts.families.of(&code.typed[local]).filter(|it| matches!(it.name, "Vec" | "String"))?;
        let is_empty =
            code.empty_buffer(value).is_some_and(|it| it.capacity.is_none()) && !code.text(value).contains('<');
        let starts_right = is_empty || code.std_method(value, &["collect"]).is_some_and(|call| call.types.is_empty());
        let is_free = || {
            !family.is_fixed()
                && code.facts.room_observer(&code.typed[local], code.krate(), Interest::Relying).is_none()
        };
        let is_often = code.frequency(statement) == Frequency::Repeated;
        if !starts_right || !is_often || !is_free() || code.awaits(code.body.root()) {
            return None;
        }
        let reached = |&used: &ExprId| {
            let is_captured = code.repeaters(used, local).any(|it| matches!(code.body[it], Expr::Closure(_)));
            let is_moved_away =
                code.repeaters(used, local).any(|it| matches!(&code.body[it], Expr::Closure(it) if it.is_move));
            match reach(code, used).filter(|_| !is_moved_away)? {
                Reach::Drain if is_captured || !is_mutable => None,
                reach => Some((used, reach)),
            }
        };
        let uses = code.body[local].uses.iter().map(reached).collect::<Option<_>>()?;
        Some(Scratch { code, declaration, local, value, uses })
    }

    pub fn span(&self) -> Span {
        self.code.body[self.declaration.pat].at.span
    }

    pub fn recycle(&self) -> Step<Candidate> {
        let Scratch { code, value, .. } = *self;
        let mut draft = Draft::new(code.facts, format!("recycle the allocation of `{}`", code.body[self.local].name));
        let (span, is_text) = (code.editable(value)?, code.std_type(value) == Some("String"));
        let wrapper =
            draft.spell("alloctune", "Recycled", code.facts.model[code.owner].scope, code.body.node(value).at);
        draft.need(Library::Runtime);
        let is_collected = code.std_method(value, &["collect"]).is_some();
        match &self.declaration.ty {
            Some(written) => draft.wrap(written.at.span, format!("{wrapper}<"), ">"),
            None if is_collected => {
                draft.replace(self.span().tail(), format!(": {wrapper}<{}>", if is_text { "String" } else { "Vec<_>" }))
            }
            None => {}
        }
        if !is_collected {
            draft.witness(span, if is_text { "std_string" } else { "std_vec" });
            draft.replace(span, format!("{wrapper}::{}()", if is_text { "string" } else { "vec" }));
        }
        for &(used, reach) in &self.uses {
            match reach {
                Reach::Nothing => {}
                Reach::Deref => draft.wrap(code.editable(used)?, "*", ""),
                Reach::Drain => draft.wrap(code.editable(used)?, "", ".drain(..)"),
            }
        }
        draft.finish()
    }

    pub fn report(&self) -> Report {
        let (code, name) = (self.code, &self.code.body[self.local].name);
        let message = format!("`{name}` is allocated often, and never leaves its function");
        let mut report = code.report(self.value, name, message, "allocated on each run", self.recycle());
        // It allocates in the calls that fill it.
        let is_call = |expr: &ExprId| matches!(code.body[*expr], Expr::Call { .. } | Expr::Method(_));
        let calls = self.uses.iter().filter_map(|&(used, _)| code.body.ancestors(used).take(2).find(is_call));
        report.sites.extend(calls.filter_map(|call| code.site(call)));
        Report { span: self.span(), ..report }
    }
}
