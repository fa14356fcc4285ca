//! A local `Box<dyn Trait>` becomes a reference to one of several variables.

use crate::edit::{Draft, Names, Step, snake_case};
use crate::facts::{Code, Demand, Family, Frequency};
use crate::infer::{Link, Pass};
use crate::retype::{Usage, What, fits_frame};
use crate::rules::Report;
use crate::tree::{Declaration, Expr, ExprId, LocalId, LoopHead};
use crate::types::{Head, Ty};
use crate::{Blocker, Candidate};

/// Traits that a reference passes on to the object just as a box does.
const FORWARDED_TRAITS: &[&str] = &["Debug", "Display", "Iterator", "Fn", "FnMut", "Write"];

/// A `Box::new(value)`.
#[derive(Clone, Copy)]
struct Construction {
    /// With any `as Box<dyn Trait>`.
    whole: ExprId,
    call: ExprId,
    value: ExprId,
}

/// Collects the `Box::new` calls that an expression picks one of. Fails if it can yield anything else.
fn constructions(code: Code, expr: ExprId, found: &mut Vec<Construction>) -> Option<()> {
    match &code.body[expr] {
        _ if code.typed[expr].head == Head::Never => Some(()),
        Expr::If { then, otherwise, .. } => {
            [*then, (*otherwise)?].into_iter().try_for_each(|branch| constructions(code, branch, found))
        }
        Expr::Match { arms, .. } => arms.iter().try_for_each(|arm| constructions(code, arm.body, found)),
        Expr::Block(block) if block.label.is_none() && !block.is_unsafe => constructions(code, block.tail?, found),
        Expr::Cast { value, .. } if matches!(code.body[*value], Expr::Call { .. }) => {
            constructions(code, *value, found)?;
            found.last_mut()?.whole = expr;
            Some(())
        }
        Expr::Call { args, .. } if code.std_call(expr) == Some(("Box", "new")) => {
            found.push(Construction { whole: expr, call: expr, value: *args.first()? });
            Some(())
        }
        _ => None,
    }
}

pub(super) fn boxed_object(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (local, _) = code.body.simple_binding(declaration.pat)?;
    let (ty, value) = (&code.typed[local], declaration.value?);
    let family =
        code.facts.families.of(ty).filter(|family| {
            family.name == "Box" && !family.may_be_needed() && matches!(ty.arg(0).head, Head::Dyn(_))
        })?;
    let mut made = Vec::new();
    constructions(code, value, &mut made)?;
    let is_kept =
        |&used: &ExprId| code.demand(used) <= Demand::Unique || is_called(code, used) || is_iterated(code, used);
    let is_local =
        family.fields.is_empty() && family.mentions.iter().all(|(_, it)| code.span(statement).contains(it.name.span));
    if !is_local || !code.body[local].uses.iter().all(is_kept) || code.frequency(statement) < Frequency::Repeated {
        return None;
    }
    let name = &code.body[local].name;
    let fix = on_stack(code, statement, declaration, family, local, &made, names);
    let report = code.report(
        made.first()?.call,
        name,
        format!("`{name}` is boxed, but never leaves its function"),
        "allocated on each run",
        fix,
    );
    Some(Report {
        span: code.body[declaration.pat].at.span,
        sites: made.iter().filter_map(|it| code.site(it.call)).collect(),
        ..report
    })
}

fn is_called(code: Code, used: ExprId) -> bool {
    code.call_of(used).is_some()
}

/// Whether a loop or an iterator method takes the box by value, as it could take `&mut`.
fn is_iterated(code: Code, used: ExprId) -> bool {
    code.body.parent(used).is_some_and(|parent| match &code.body[parent] {
        Expr::Loop { head: LoopHead::For { over, .. }, .. } => *over == used,
        Expr::Method(call) => {
            call.receiver == used && code.std_call(parent).is_some_and(|(owner, _)| owner == "Iterator")
        }
        _ => false,
    })
}

/// Whether an expression makes a value whose drop cannot be noticed, judging closures and iterators by their parts.
fn makes_inert_value(code: Code, value: ExprId) -> bool {
    let is_adapter = |ty: &Ty| ty.head == Head::Closure || code.facts.types.std_name(ty) == Some("Iter");
    code.body.subtree(value).all(|inner| {
        let ty = &code.typed[inner];
        if is_adapter(ty) {
            code.body.local(inner).is_none() && code.callee(inner).is_none_or(|it| it.is_std())
        } else {
            code.facts.is_inert(ty)
        }
    })
}

/// A bound on the size of a value, from its type or from that of all its parts.
fn size_bound(code: Code, value: ExprId) -> Option<u64> {
    code.facts.size_of(&code.typed[value]).or_else(|| {
        let is_adapter =
            |inner: &ExprId| code.typed[*inner].head == Head::Closure || code.std_type(*inner) == Some("Iter");
        let parts = code.body.subtree(value).map(|inner| {
            if is_adapter(&inner) {
                Some(32)
            } else {
                code.facts.size_of(&code.typed[inner]).or(code.place(inner).map(|_| 16))
            }
        });
        is_adapter(&value).then(|| parts.sum()).flatten()
    })
}

fn on_stack(
    code: Code,
    statement: ExprId,
    declaration: &Declaration,
    family: &Family,
    local: LocalId,
    made: &[Construction],
    names: &mut Names,
) -> Step<Candidate> {
    family.blocker(&[])?;
    let (facts, variable, span) = (code.facts, &code.body[local], code.editable(statement)?);
    let block = code.body.parent(statement).unwrap_or(statement);
    let growth: Option<u64> = made.iter().map(|it| size_bound(code, it.value)).sum();
    if !growth.is_some_and(|growth| fits_frame(code, growth)) || code.awaits(block) {
        return Err(Blocker::new("the stack frame could grow too much", span));
    }
    if code.is_gated_within(span, code.span(block))
        || made.iter().any(|it| code.is_gated_within(code.span(it.call), span))
    {
        return Err(Blocker::new("it is made under a `cfg` condition", span));
    }
    // The temporaries of a block's tail are dropped after its variables, and those of a statement before.
    if code.locals().any(|it| {
        it != local
            && code.is_declared_within(it, statement)
            && code.body[it].binder.is_some_and(|binder| matches!(code.body[binder], Expr::Declare(_)))
            && !facts.is_inert(&code.typed[it])
    }) {
        return Err(Blocker::new("a destructor would run in another order", span));
    }
    let is_consumed = |&used: &ExprId| code.demand(used) == Demand::Move || code.is_moved_into_closure(used, local);
    if let Some(used) = variable
        .uses
        .iter()
        .copied()
        .find(is_consumed)
        .filter(|_| !made.iter().all(|it| makes_inert_value(code, it.value)))
    {
        return Err(Blocker::new("it is consumed, and its destructor would run later,", code.span(used)));
    }
    let object = facts.types.display(code.typed[local].arg(0));
    let is_mutable = variable
        .uses
        .iter()
        .any(|&used| if is_called(code, used) { object == "dyn FnMut" } else { code.demand(used) >= Demand::Unique });
    let mut draft = Draft::new(facts, format!("keep the `{object}` on the stack"));
    for usage in family.uses.iter().map(|&(owner, used)| Usage::new(facts, owner, used)) {
        repair_use(&mut draft, code, usage, local, is_mutable)?;
    }
    let (borrow, mutability) = if is_mutable { ("&mut ", "mut ") } else { ("&", "") };
    let cast =
        made.iter().find_map(|it| if let Expr::Cast { ty, .. } = &code.body[it.whole] { Some(&**ty) } else { None });
    let written = declaration.ty.as_deref().or(cast).and_then(|ty| Some((ty.at.span, ty.first_argument()?)));
    let Some((whole, inner)) = written else { return Err(Blocker::new("its type is not written out", span)) };
    let spelled = facts.model.sources.text(inner);
    let reference = if spelled.contains('+') { format!("{borrow}({spelled})") } else { format!("{borrow}{spelled}") };
    match declaration.ty {
        Some(_) => draft.replace(whole, reference),
        None => draft.replace(code.body[variable.pat].at.span.tail(), format!(": {reference}")),
    }
    family.mentions.iter().for_each(|(_, mention)| draft.release(mention.scope, mention.name.span));
    draft.set_mutable(
        code,
        local,
        is_mutable && variable.uses.iter().any(|&used| needs_mutable_binding(code, used)),
    )?;
    for &Construction { whole, call, value } in made {
        let kind = code.typed[value].adt().map_or("value".to_owned(), |adt| snake_case(&facts.model[adt].name));
        let own = code.typed[value].adt().is_some_and(|adt| !adt.is_std()).then_some(&*kind);
        let slot = names.fresh(
            &own.into_iter().chain([&*format!("{}_{kind}", variable.name), &*variable.name]).collect::<Vec<&str>>(),
        );
        draft.insert_before(span, &format!("let {mutability}{slot};"));
        let outer = code.editable_outer(whole)?;
        let is_tail = code.body.parent(whole).is_some_and(|parent| code.body.block(parent).is_some());
        let indent = facts.model.sources.indent(outer);
        let gap =
            if is_tail && facts.model.sources.starts_line(outer) { format!("\n{indent}") } else { " ".to_owned() };
        let (open, close) = if is_tail { ("", "") } else { ("{ ", " }") };
        draft.reframe(
            outer,
            code.editable_outer(value)?,
            format!("{open}{slot} = "),
            format!(";{gap}{borrow}{slot}{close}"),
        );
        draft.witness(code.span(call), "std_pointer");
    }
    draft.finish()
}

/// Whether a use borrows the variable itself mutably, rather than the object behind it.
fn needs_mutable_binding(code: Code, used: ExprId) -> bool {
    code.body.parent(used).is_some_and(|parent| match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Borrow { mutable, .. }, _) => *mutable,
        (Expr::Method(call), Link::Method { derefs: 0, pass: Pass::Unique, .. }) => call.name == "by_ref",
        _ => false,
    })
}

fn repair_use(draft: &mut Draft, code: Code, usage: Usage, local: LocalId, is_mutable: bool) -> Step {
    let Some((_, expr)) = usage.at.filter(|(at, expr)| at.owner == code.owner && !code.is_in_unsafe(*expr)) else {
        return Err(usage.refusal());
    };
    let object = code.typed[local].arg(0);
    match usage.what {
        What::Own("new") | What::Unsize | What::Deref => Ok(()),
        What::Own("as_ref" | "as_mut") => {
            let receiver =
                code.body.method(expr).map(|call| call.receiver).filter(|&it| code.body.local(it) == Some(local));
            let name = code.text(receiver.ok_or_else(|| usage.refusal())?);
            let reborrow = if usage.what == What::Own("as_mut") {
                "&mut *"
            } else if is_mutable {
                "&*"
            } else {
                ""
            };
            draft.replace(
                code.editable(expr)?,
                if reborrow.is_empty() { name.to_owned() } else { code.prefixed(expr, format!("{reborrow}{name}")) },
            );
            Ok(())
        }
        // A trait that references implement would now be found first.
        What::AutoDeref => {
            let of = code
                .callee(expr)
                .and_then(|callee| code.facts.model[callee].parent)
                .filter(|&it| code.facts.model[it].is_trait() && !it.is_std());
            let for_references = of.is_some_and(|of| {
                [Head::Ref, Head::RefMut, Head::Unknown]
                    .iter()
                    .any(|&head| !code.facts.types.impls(of, head).is_empty())
            });
            let is_resolved = code.body.method(expr).is_none() || code.callee(expr).is_some();
            if is_resolved && !for_references { Ok(()) } else { Err(usage.refusal()) }
        }
        What::Trait(name) if FORWARDED_TRAITS.contains(&name) && code.facts.types.display(object) != "dyn FnOnce" => {
            Ok(())
        }
        _ => Err(usage.refusal()),
    }
}
