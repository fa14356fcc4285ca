//! Buffers whose final size is known when they are made.

use super::size::{Size, Term};
use crate::edit::{Draft, Names};
use crate::facts::{Code, Demand, Frequency, Risk};
use crate::infer::Link;
use crate::rules::Report;
use crate::tree::{ArithOp, BinaryOp, Expr, ExprId, LocalId, LoopHead, PatId, PatKind};

/// A longer expression is harder to read than the reallocations are to bear.
const MAX_SIZE_BYTES: usize = 140;

/// A larger constant may not fit a small target's `usize`.
const MAX_CONSTANT: u64 = 1 << 24;

/// Adds up what some code appends to one buffer.
struct Growth<'a> {
    code: Code<'a>,
    buffer: LocalId,
    /// Whether a panic or a `?` may end the growth early.
    may_fail: bool,
}

impl Growth<'_> {
    fn changes(&self, region: ExprId) -> bool {
        self.code.uses_within(self.buffer, region).any(|used| self.code.demand(used) > Demand::Shared)
    }

    /// What an expression appends, and how much of that a branch may leave out.
    fn of(&self, expr: ExprId) -> Option<(Size, u64)> {
        let code = self.code;
        let is_buffer = |it: ExprId| code.body.local(it) == Some(self.buffer);
        let appended =
            |part: ExprId| Size::of(code, part, self.may_fail).filter(|_| !self.changes(part)).map(|size| (size, 0));
        match &code.body[expr] {
            _ if !self.changes(expr) => Some(Default::default()),
            Expr::Statement(inner) => self.of(*inner),
            Expr::Block(_) => {
                code.contents(expr).into_iter().try_fold((Size::default(), 0), |(mut size, optional), part| {
                    let (more, also) = self.of(part)?;
                    size.add(more);
                    code.exits(part)
                        .all(|exit| matches!(code.body[exit], Expr::Try(_)))
                        .then_some((size, optional + also))
                })
            }
            // A separator, or the like.
            Expr::If { condition, then, otherwise } if !self.changes(*condition) => {
                let (first, second) = (self.of(*then)?, otherwise.map_or(Some(Default::default()), |it| self.of(it))?);
                let least = (first.0.constant - first.1).min(second.0.constant - second.1);
                let most = first.0.constant.max(second.0.constant);
                let is_slight = first.0.terms.is_empty() && second.0.terms.is_empty() && most - least <= 2;
                is_slight.then_some((Size::constant(most), most - least))
            }
            Expr::Loop { head: LoopHead::For { pat, over }, body, .. } if !self.changes(*over) => {
                Some((self.of_loop(expr, *pat, *over, *body)?, 0))
            }
            Expr::Binary { op: BinaryOp::Assignment { op: Some(ArithOp::Add) }, left, right } if is_buffer(*left) => {
                appended(*right)
            }
            Expr::Method(call) if is_buffer(call.receiver) => match code.std_call(expr)?.1 {
                "push" | "push_back" | "push_front" if !self.changes(*call.args.first()?) => {
                    Some((Size::constant(1), 0))
                }
                "push_str" | "extend_from_slice" => appended(*call.args.first()?),
                "extend" if code.std_type(call.receiver) != Some("String") => appended(*call.args.first()?),
                _ => None,
            },
            _ => None,
        }
    }

    fn of_loop(&self, repeater: ExprId, pat: PatId, over: ExprId, body: ExprId) -> Option<Size> {
        let code = self.code;
        let (mut each, optional) = self.of(body)?;
        (each.constant > optional || !each.terms.is_empty()).then_some(())?;
        // A character is a byte or more, so a text's length is room enough for a copy of each.
        let is_text = code.facts.is_text(&code.typed[self.buffer]);
        let turns = Size::of(
            code,
            code.std_method(over, &["chars"]).filter(|_| is_text).map_or(over, |call| call.receiver),
            self.may_fail,
        )?;
        let varies = |term: &Term| {
            term.reads.iter().any(|it| code.is_declared_within(it.root, repeater) || code.changes(it, repeater))
        };
        let varying: Vec<Term> = each.terms.extract_if(.., |term| varies(term)).collect();
        let mut size = turns.times(&each);
        if !varying.is_empty() {
            let (list, item) = listed(code, pat, over)?;
            let each = Size { constant: 0, terms: varying };
            each.reads().all(|it| it.root == item && !code.changes(it, body)).then_some(())?;
            let (items, name) = (code.receiver_text(list), &code.body[item].name);
            size.add(Size::term(
                format!("{items}.iter().map(|{name}| {each}).sum::<usize>()"),
                vec![code.place(list)?],
            ));
        }
        Some(size)
    }
}

/// The list that a loop reads in order, and the variable for its elements.
fn listed(code: Code, pat: PatId, over: ExprId) -> Option<(ExprId, LocalId)> {
    let (over, pat) = match (code.std_method(over, &["enumerate"]), &code.body[pat].kind) {
        (Some(call), PatKind::Tuple(parts, None)) => (call.receiver, *parts.get(1)?),
        _ => (over, pat),
    };
    let list =
        code.std_method(over, &["iter"]).map(|call| call.receiver).or(code.lent(over).map(|it| it.0)).unwrap_or(over);
    (code.is_plain_place(list) && code.facts.is_sequence(code.typed[list].peeled()))
        .then_some((list, code.body.simple_binding(pat)?.0))
}

/// `let mut out = Vec::new();`, and then appends of known sizes.
pub(super) fn growth(code: Code, statement: ExprId, _: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (made, (buffer, true)) = (declaration.value?, code.body.simple_binding(declaration.pat)?) else { return None };
    let kind = code.std_type(made).filter(|it| matches!(*it, "Vec" | "String" | "VecDeque" | "BinaryHeap"))?;
    let seed = match code.empty_buffer(made) {
        Some(empty) => empty.capacity.is_none().then_some(None)?,
        None => Some(code.copied(made).filter(|_| matches!(kind, "Vec" | "String"))?),
    };
    let block = code.body.parent(statement).filter(|_| code.frequency(made) > Frequency::Rare)?;
    let mut growth = Growth { code, buffer, may_fail: false };
    let later: Vec<ExprId> = code.contents(block).into_iter().filter(|&it| it > statement).collect();
    let grows = |it: ExprId| code.uses_within(buffer, it).any(|used| code.demand(used) == Demand::Unique);
    let (first, last) = (later.iter().position(|&it| grows(it))?, later.iter().rposition(|&it| grows(it))?);
    let may_fail =
        |region: &[ExprId]| region.iter().any(|&it| code.exits(it).next().is_some() || code.risk(it) == Risk::Any);
    growth.may_fail = may_fail(&later[first..=last]);
    let mut size = seed.map_or(Some(Size::default()), |copy| Size::of(code, copy.source, true))?;
    let is_known_at = |size: &Size, from: usize, to: usize| {
        size.reads().all(|it| {
            it.root != buffer
                && later[from..=to].iter().all(|&between| !code.is_declared_within(it.root, between))
                && later[from..to].iter().all(|&between| !code.changes(it, between))
        })
    };
    let (mut appends, mut is_early, mut has_loop) = (usize::from(seed.is_some()), !may_fail(&later[..first]), false);
    let mut unsure = 0;
    for (at, &part) in later.iter().enumerate().take(last + 1).skip(first) {
        let is_gated =
            code.uses_within(buffer, part).any(|used| code.is_gated_within(code.span(used), code.span(block)));
        let known = growth.of(part).filter(|(more, _)| !is_gated && is_known_at(more, first, at));
        let Some((more, optional)) = known else {
            // Sorting and the like leave the size alone. Anything else makes it a guess.
            let keeps_size = |used: ExprId| {
                code.demand(used) != Demand::Unique
                    || code.whole_place(used) != used
                    || code.body.parent(used).is_some_and(|it| {
                        matches!(code.typed.link(it), Link::Method { derefs: 1.., .. })
                            || code.std_method(it, &["pop", "dedup", "truncate", "retain", "pop_front"]).is_some()
                    })
            };
            later[at..=last].iter().all(|&it| code.uses_within(buffer, it).all(keeps_size)).then_some(())?;
            break;
        };
        is_early &= is_known_at(&more, 0, at);
        appends += usize::from(grows(part));
        has_loop |= code.uses_within(buffer, part).any(|used| code.repeaters(used, buffer).next().is_some());
        size.add(more);
        unsure += optional;
        (at == last || code.exits(part).all(|exit| matches!(code.body[exit], Expr::Try(_)))).then_some(())?;
    }
    // std's first allocation has room for this many.
    let least = if kind == "String" || code.facts.size_of(code.typed[made].arg(0)) == Some(1) { 8 } else { 4 };
    let (room, name) = (size.to_string(), &code.body[buffer].name);
    let is_modest = size.constant <= MAX_CONSTANT
        && size.terms.iter().all(|it| it.times <= MAX_CONSTANT)
        && room.len() <= MAX_SIZE_BYTES;
    if !(has_loop || appends > 1)
        || (size.terms.is_empty() && (size.constant <= least || unsure > 0))
        || !is_modest
        || (seed.is_some() && !is_early)
        || code.is_in_unsafe(made)
    {
        return None;
    }
    let fix = code.may_change_capacity(made).and_then(|()| {
        let mut draft = Draft::new(code.facts, format!("reserve `{room}` at once"));
        let (span, indent) = (code.editable(made)?, code.facts.model.sources.indent(code.span(statement)));
        let written = code.written_name(buffer);
        let path = match (&code.body[made], code.std_call(made)) {
            (Expr::Call { callee, .. }, Some((_, "new"))) => code.text(*callee).strip_suffix("::new").unwrap_or(kind),
            _ => kind,
        };
        match is_early {
            true => draft.replace(span, format!("{path}::with_capacity({room})")),
            false => draft.insert_before(code.editable_outer(later[first])?, &format!("{written}.reserve({room});")),
        }
        if let Some(copy) = seed {
            let append = if kind == "Vec" { "extend_from_slice" } else { "push_str" };
            draft.replace(
                code.editable(statement)?.tail(),
                format!("\n{indent}{written}.{append}({});", code.borrowed(copy)),
            );
        }
        draft.finish()
    });
    let report = code.report(
        made,
        name,
        format!("`{name}` grows step by step to a size that is known"),
        "reallocated as it grows",
        fix,
    );
    let is_shadowing = seed.and_then(|copy| code.place(copy.source)).is_some_and(|it| code.body[it.root].name == *name);
    (!is_shadowing).then(|| Report { sites: code.growth_sites(buffer), ..report })
}

/// `a.clone() + b + c`
pub(super) fn concatenation(code: Code, expr: ExprId, _: &mut Names) -> Option<Report> {
    let operands = |it: ExprId| match code.body[it] {
        Expr::Binary { op: BinaryOp::ArithOp(ArithOp::Add), left, right } if code.std_type(left) == Some("String") => {
            Some((left, right))
        }
        _ => None,
    };
    let sums: Vec<(ExprId, ExprId)> = std::iter::successors(operands(expr), |&(left, _)| operands(left)).collect();
    let copy = code
        .copied(sums.last()?.0)
        .filter(|_| code.body.parent(expr).and_then(operands).is_none_or(|(left, _)| left != expr))?;
    // Each part now stays borrowed until the last one is evaluated.
    let is_disturbed = sums.iter().map(|&(_, right)| right).chain([copy.source]).any(|part| code.disturbs(expr, part));
    // The workspace may implement `Add` for operands of its own.
    let is_text = |&(_, right): &(ExprId, ExprId)| {
        code.facts.is_text(code.typed[right].peeled()) || code.std_type(right).is_some()
    };
    if is_disturbed || !sums.iter().all(is_text) || code.awaits(expr) || code.frequency(expr) == Frequency::Rare {
        return None;
    }
    let fix = code.may_change_capacity(expr).and_then(|()| {
        let mut draft = Draft::new(code.facts, "join the parts with `concat`");
        let first = if copy.original.adt().is_some() {
            format!("{}.as_str()", code.receiver_text(copy.source))
        } else {
            code.borrowed(copy)
        };
        let parts: Vec<&str> = sums.iter().rev().map(|&(_, right)| code.bare_text(right)).collect();
        draft.witness(code.editable(expr)?, "std_string");
        draft.replace(code.editable_outer(expr)?, format!("[{first}, {}].concat()", parts.join(", ")));
        draft.finish()
    });
    let message = "this copy is reallocated as each part is added".to_owned();
    Some(code.report(expr, "concatenation", message, "allocated, then grown", fix))
}
