//! Adapts the patterns that take an owned value apart, so that they borrow its parts.

use super::cloned::is_same;
use super::reading::{Fate, Form, Reading};
use crate::facts::Code;
use crate::infer::Answer;
use crate::tree::{Expr, ExprId, LocalId, PatId, PatKind};

/// The patterns that `value` is matched against.
pub(super) fn patterns_for(code: Code, value: ExprId) -> Option<Vec<PatId>> {
    match &code.body[code.body.parent(value)?] {
        Expr::Declare(declaration) if declaration.value == Some(value) => Some(vec![declaration.pat]),
        Expr::Let { pat, .. } => Some(vec![*pat]),
        Expr::Match { value: matched, arms } if *matched == value => Some(arms.iter().map(|arm| arm.pat).collect()),
        _ => None,
    }
}

pub(super) fn parts_of(code: Code, pats: &[PatId]) -> Vec<PatId> {
    let mut parts = Vec::new();
    pats.iter().for_each(|&pat| code.body.walk_pat(pat, &mut |part| parts.push(part)));
    parts
}

/// The patterns for one position of a tuple.
fn column(code: Code, pats: &[PatId], position: usize) -> Option<Vec<PatId>> {
    let columns = pats.iter().map(|&pat| match &code.body[pat].kind {
        PatKind::Wild => Some(Vec::new()),
        PatKind::Tuple(parts, None) => Some(vec![*parts.get(position)?]),
        PatKind::Or(alternatives) => column(code, alternatives, position),
        _ => None,
    });
    Some(columns.collect::<Option<Vec<Vec<PatId>>>>()?.concat())
}

/// Whether a pattern means the same against a reference, but for binding references.
pub(super) fn looks_through_references(code: Code, part: PatId) -> bool {
    match code.body[part].kind {
        PatKind::Wild | PatKind::Rest => true,
        PatKind::Bind { .. } => code.body.simple_binding(part).is_some_and(|(_, is_mutable)| !is_mutable),
        PatKind::Ref(_) | PatKind::Opaque => false,
        _ => !code.typed[part].is_ref(),
    }
}

impl Reading<'_> {
    /// Adapts the `let` or `match` that `expr` is the value of, alone or in a tuple.
    pub(super) fn matched(&mut self, expr: ExprId, form: Form) -> Option<Fate> {
        let code = self.code;
        let parent = code.body.parent(expr)?;
        let (value, pats) = match &code.body[parent] {
            Expr::Tuple(parts) => {
                (parent, column(code, &patterns_for(code, parent)?, parts.iter().position(|&it| it == expr)?)?)
            }
            _ => (expr, patterns_for(code, expr)?),
        };
        let parts = parts_of(code, &pats);
        let bound = || parts.iter().filter_map(|&part| code.body.simple_binding(part));
        let copies = bound().filter(|&(local, _)| code.is_copy(&code.typed[local]) == Answer::Yes).count();
        let is_plain = copies == 0 && parts.iter().all(|&part| looks_through_references(code, part));
        let by_reference =
            value != expr || form == Form::Inside || (is_plain && (form == Form::Ref || bound().count() > 0));
        match &code.body[code.body.parent(value)?] {
            Expr::Match { arms, .. } => self.extent.ends.extend(arms.iter().filter_map(|arm| arm.guard).chain([value])),
            Expr::Declare(declaration) => {
                self.is_kept = true;
                if let Some(written) = &declaration.ty {
                    let is_exact = is_same(&code.typed[declaration.pat], &code.typed[expr]);
                    (is_plain && is_exact && value == expr && form != Form::Inside && bound().count() > 0)
                        .then_some(())?;
                    self.patch.precede(code, written.at, "&")?;
                }
            }
            _ => self.extent.ends.push(value),
        }
        match (by_reference, form) {
            (true, Form::Place) => self.patch.prefix(code, expr, "&").and_then(|()| self.bind(&pats, Form::Ref)),
            (true, _) => self.bind(&pats, form),
            (false, Form::Ref) => self.patch.prefix(code, expr, "*").and_then(|()| self.bind(&pats, Form::Place)),
            (false, _) => self.bind(&pats, Form::Place),
        }
    }

    /// Adapts a `for` loop over `expr`.
    pub(super) fn iterated(&mut self, expr: ExprId, form: Form, pat: PatId) -> Option<Fate> {
        let code = self.code;
        let pats = match (form, code.facts.types.std_name(&code.typed[expr])?) {
            (Form::Inside, _) | (_, "Vec" | "VecDeque" | "HashSet" | "BTreeSet") => vec![pat],
            (_, "HashMap" | "BTreeMap") => [column(code, &[pat], 0)?, column(code, &[pat], 1)?].concat(),
            _ => return None,
        };
        if form == Form::Place {
            self.patch.prefix(code, expr, "&")?;
        }
        // The collection itself is saved, whatever becomes of its elements.
        self.bind(&pats, Form::Ref).map(|fate| if form == Form::Inside { fate } else { Fate::Saved })
    }

    /// Adapts patterns that are now matched against this form, and the uses of their variables.
    pub(super) fn bind(&mut self, pats: &[PatId], form: Form) -> Option<Fate> {
        let code = self.code;
        let mut locals: Vec<(LocalId, Form)> = Vec::new();
        pats.iter().try_for_each(|&pat| self.rebind(pat, form, &mut locals))?;
        locals.sort_by_key(|&(local, _)| local);
        locals.dedup();
        let mut fates = Vec::new();
        for (local, form) in locals {
            let fate = self.local(local, form)?;
            fates.extend(code.facts.clone_may_allocate(&code.typed[local]).then_some(fate));
        }
        Some(if fates.is_empty() || fates.contains(&Fate::Saved) { Fate::Saved } else { Fate::Needed })
    }

    fn rebind(&mut self, pat: PatId, form: Form, locals: &mut Vec<(LocalId, Form)>) -> Option<()> {
        let code = self.code;
        if form == Form::Inside {
            return match &code.body[pat].kind {
                PatKind::Or(alternatives) => alternatives.iter().try_for_each(|&it| self.rebind(it, form, locals)),
                PatKind::TupleStruct(path, parts, _) => match path.segments.last()?.name.as_str() {
                    "Some" | "Ok" => parts.iter().try_for_each(|&part| self.rebind(part, Form::Ref, locals)),
                    name => (name == "Err").then_some(()),
                },
                PatKind::Path(path) => (path.segments.last()?.name == "None").then_some(()),
                PatKind::Wild => Some(()),
                _ => code.body.simple_binding(pat).filter(|it| !it.1).map(|(local, _)| locals.push((local, form))),
            };
        }
        for part in parts_of(code, &[pat]) {
            match code.body[part].kind {
                _ if form == Form::Ref && !looks_through_references(code, part) => return None,
                PatKind::Opaque | PatKind::Bind { by_ref: true, mutable: true, .. } => return None,
                PatKind::Bind { local, .. } if form == Form::Ref => locals.push((local, Form::Ref)),
                PatKind::Bind { by_ref: true, .. } => code.extend_over_pat(part, &mut self.extent),
                PatKind::Bind { local, .. } if code.is_copy(&code.typed[local]) == Answer::Yes => {}
                PatKind::Bind { local, mutable: false, inner: None, .. } => {
                    self.patch.precede(code, code.body[part].at, "ref ")?;
                    locals.push((local, Form::Ref));
                }
                PatKind::Bind { .. } => return None,
                _ => {}
            }
        }
        Some(())
    }
}
