//! A local `Vec` whose length the source bounds becomes an array, or an `ArrayVec` if it grows.

use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Frequency};
use crate::infer::{Answer, Link};
use crate::retype::fits_frame;
use crate::rules::Report;
use crate::source::words;
use crate::tree::{Declaration, Expr, ExprId, ItemId, LocalId, LoopHead, Origin, TypeKind};
use crate::types::{Head, UseKind};
use crate::{Blocker, Candidate, Library, Span};

/// Beyond this, moving the elements around costs more than the allocation.
const MAX_BYTES: u64 = 1024;

/// How the vector starts out.
#[derive(Clone, Copy)]
enum Start {
    Empty,
    /// `vec![..]`
    Literal,
    /// `collect()`
    Collected,
}

/// What one use does to the length.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// It would work on a slice.
    None,
    /// It adds at most so many elements.
    Resizes(u64),
}

fn start(code: Code, value: ExprId) -> Option<(Start, u64)> {
    match (&code.body[value], code.std_call(value)) {
        (Expr::Vec(inner), _) if matches!(&code.body[*inner], Expr::Array(elements) if elements.is_empty()) => {
            Some((Start::Empty, 0))
        }
        (Expr::Vec(inner), _) => {
            let is_cloned = matches!(code.body[*inner], Expr::Repeat { .. })
                && (code.is_copy(code.typed[*inner].arg(0)) != Answer::Yes
                    || !code.facts.is_plain(code.typed[*inner].arg(0), &["Clone"]));
            Some((Start::Literal, code.most_elements(*inner).filter(|_| !is_cloned)?))
        }
        (Expr::Call { args, .. }, Some(("Vec", "new" | "with_capacity")))
            if args.iter().all(|&it| code.constant(it).is_some()) =>
        {
            Some((Start::Empty, 0))
        }
        (Expr::Method(call), Some(("Iterator", "collect"))) => {
            Some((Start::Collected, code.most_elements(call.receiver)?))
        }
        _ => None,
    }
}

fn is_for_adts_only(code: Code, of: ItemId) -> bool {
    [Head::Array(None), Head::Ref, Head::RefMut, Head::Unknown]
        .iter()
        .all(|&head| code.facts.types.impls(of, head).is_empty())
}

fn effect(code: Code, used: ExprId) -> Option<Effect> {
    let parent = code.body.parent(used)?;
    let is_looped_over = |expr: ExprId| matches!(code.body.parent(expr).map(|it| &code.body[it]), Some(Expr::Loop { head: LoopHead::For { over, .. }, .. }) if *over == expr);
    let is_slice_use = match (&code.body[parent], code.typed.link(parent)) {
        (Expr::Method(call), Link::Method { callee, derefs, .. }) if call.receiver == used && callee.is_std() => {
            match &*call.name {
                // A trait of the workspace with a method of that name could be implemented for arrays.
                name if code.facts.types.trait_members(name).iter().any(|it| {
                    !it.is_std() && !code.facts.model[*it].parent.is_some_and(|of| is_for_adts_only(code, of))
                }) =>
                {
                    false
                }
                "len" | "is_empty" => true,
                "as_slice" | "as_mut_slice" => code.allows_rust(57),
                "into_iter" => {
                    let is_2021 = code.facts.model.crate_of(code.owner.unit).edition.at_least_2021();
                    is_2021 && code.only_steps_through(parent, &[])
                }
                "push" => return Some(Effect::Resizes(1)),
                "extend" if !code.typed[*call.args.first()?].any(&|part| part.is_ref()) => {
                    return code.most_elements(call.args[0]).map(Effect::Resizes);
                }
                "pop" | "clear" | "truncate" => return Some(Effect::Resizes(0)),
                name => derefs > 0 && !name.contains("ptr"),
            }
        }
        (Expr::Index { base, .. }, _) => *base == used,
        (Expr::Borrow { .. }, _) => {
            is_looped_over(parent) || code.uses_at(parent).any(|kind| kind == UseKind::AutoDeref)
        }
        (Expr::Format(format), _) => {
            format.holes.iter().all(|hole| hole.value != used || hole.style == "Debug")
                && !format.leading.contains(&used)
        }
        _ => is_looped_over(used) && code.allows_rust(53),
    };
    (is_slice_use && !code.is_in_unsafe(used)).then_some(Effect::None)
}

pub(super) fn bounded_vec(code: Code, statement: ExprId, names: &mut Names) -> Option<Report> {
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (local, _) = code.body.simple_binding(declaration.pat)?;
    let (ty, value) = (&code.typed[local], declaration.value?);
    code.facts.families.of(ty).filter(|family| family.name == "Vec" && !family.is_fixed())?;
    let (start, mut capacity) = start(code, value)?;
    let mut is_fixed = matches!(start, Start::Literal);
    for &used in &code.body[local].uses {
        let is_moved_away = code.is_moved_into_closure(used, local);
        if let Effect::Resizes(more) = effect(code, used).filter(|_| !is_moved_away)? {
            capacity =
                capacity.checked_add(if more > 0 { more.checked_mul(code.most_runs(used, local)?)? } else { 0 })?;
            is_fixed = false;
        }
    }
    let bytes = code.facts.size_of(ty.arg(0))?.checked_mul(capacity)?;
    let fits = capacity > 0
        && bytes <= MAX_BYTES
        && fits_frame(code, bytes.saturating_sub(16))
        && !code.awaits(code.body.parent(statement)?);
    if !fits || code.frequency(statement) < Frequency::Repeated {
        return None;
    }
    let name = &code.body[local].name;
    let message = format!("`{name}` has a length of at most {capacity}, and never leaves its function");
    let item = can_be_pushed(code, statement, local, value).then(|| names.fresh(&["item"]));
    let fix = on_stack(code, declaration, local, start, capacity, is_fixed, item.as_deref());
    Some(code.report(value, name, message, "allocated on each run", fix))
}

/// Whether `let list = chain.collect();` can become an empty list and a `for_each` that fills it, which takes less work
/// than `ArrayVec`'s own `collect`.
fn can_be_pushed(code: Code, statement: ExprId, list: LocalId, value: ExprId) -> bool {
    let variable = &code.body[list];
    let is_written_plainly = code.text(statement).starts_with("let")
        && [code.body.node(statement).at, code.body[variable.pat].at].iter().all(|at| at.origin == Origin::Source)
        && code.body.outer(value) == code.span(value);
    let shadows = words(code.text(value)).any(|word| variable.name == word);
    // How a `zip` is driven decides whether it makes an element that then has no partner.
    let is_zipped = code.body.subtree(value).any(|it| code.std_method(it, &["zip"]).is_some());
    code.std_method(value, &["collect"]).is_some()
        && code.facts.is_inert(&code.typed[list])
        && is_written_plainly
        && !shadows
        && !is_zipped
}

/// The spans of a written `Vec<T>` and of its `T`.
fn annotation(declaration: &Declaration) -> Option<(Span, Option<Span>)> {
    let ty = declaration.ty.as_ref()?;
    let last = if let TypeKind::Path(path) = &ty.kind { path.segments.last() } else { None };
    Some((ty.at.span, last.filter(|it| it.name == "Vec").and_then(|it| it.args.first()).map(|element| element.at.span)))
}

/// `item` names the parameter of the closure that pushes the collected elements, where one can.
fn on_stack(
    code: Code,
    declaration: &Declaration,
    local: LocalId,
    start: Start,
    capacity: u64,
    is_fixed: bool,
    item: Option<&str>,
) -> Step<Candidate> {
    let value = declaration.value.unwrap_or(code.body.root());
    let (span, sources) = (code.editable(value)?, &code.facts.model.sources);
    let mut draft = Draft::new(
        code.facts,
        format!("keep `{}` in an {}", code.body[local].name, if is_fixed { "array" } else { "`ArrayVec`" }),
    );
    draft.witness(span, "std_vec");
    // An element type that is written anywhere must stay, since it may be all that settles the type of a number.
    let turbofish = match &code.body[value] {
        Expr::Method(call) => call.types.first().map(|ty| (ty.at.span, ty.first_argument())),
        Expr::Call { callee, .. } if let Expr::Path(path) = &code.body[*callee] => {
            path.segments.iter().find_map(|it| it.args.first()).map(|element| (span, Some(element.at.span)))
        }
        _ => None,
    };
    let written = annotation(declaration).or(turbofish);
    let element = match written {
        Some((_, Some(element))) => sources.text(element),
        Some((whole, None)) => return Err(Blocker::new("its type is written through an alias", whole)),
        None => "_",
    };
    let at = code.body.node(value).at;
    let ty = match is_fixed {
        true => format!("[{element}; {capacity}]"),
        false => {
            draft.need(Library::ArrayVec);
            format!(
                "{}<{element}, {capacity}>",
                draft.spell("arrayvec", "ArrayVec", code.facts.model[code.owner].scope, at)
            )
        }
    };
    let path = ty.split('<').next().unwrap_or_default();
    let is_annotated = declaration.ty.is_some();
    let constructor = if is_annotated { path.to_owned() } else { ty.replacen('<', "::<", 1) };
    written
        .filter(|_| is_annotated || matches!(start, Start::Collected) && item.is_none())
        .inspect(|(whole, _)| draft.replace(*whole, ty.clone()));
    match start {
        Start::Empty => draft.replace(span, format!("{constructor}::new()")),
        Start::Collected if is_annotated && turbofish.is_some() => {
            return Err(Blocker::new("its type is written twice", span));
        }
        Start::Collected => {
            if let Some((item, call)) = item.zip(code.body.method(value)) {
                let (chain, list) = (code.editable_outer(call.receiver)?, code.written_name(local));
                let gap = sources.text(chain.tail().to(span.tail())).split('.').next().unwrap_or_default();
                let indent = sources.indent(code.body[declaration.pat].at.span);
                draft.set_mutable(code, local, true)?;
                draft.wrap(span, format!("{constructor}::new();\n{indent}"), "");
                draft.reframe(span, chain, "", format!("{gap}.for_each(|{item}| {list}.push({item}))"));
            }
        }
        Start::Literal => {
            let text = sources.text(span);
            let open = text.find(['[', '(', '{']).unwrap_or(0) as u32;
            let inside = Span { start: span.start + open + 1, end: span.end - 1, ..span };
            let (before, after) =
                if is_fixed { ("[".to_owned(), "]") } else { (format!("{constructor}::from_iter(["), "])") };
            draft.reframe(span, inside, before, after);
        }
    }
    draft.finish()
}
