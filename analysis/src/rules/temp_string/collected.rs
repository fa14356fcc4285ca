//! An iterator that is collected only to be iterated again, or counted.

use crate::Span;
use crate::edit::{Draft, Names, Step};
use crate::facts::{Code, Demand, Frequency, Risk};
use crate::rules::Report;
use crate::tree::{BinaryOp, Expr, ExprId, LoopHead, PatKind, TypeRef};
use crate::types::Head;

/// Adapters and consumers that ask for each element once, in order.
const EXHAUSTIVE: &[&str] = &[
    "map",
    "filter",
    "filter_map",
    "flat_map",
    "flatten",
    "enumerate",
    "copied",
    "cloned",
    "sum",
    "product",
    "count",
    "fold",
    "for_each",
    "collect",
    "max",
    "min",
    "max_by",
    "min_by",
    "max_by_key",
    "min_by_key",
];
/// Those that may stop early.
const IMPATIENT: &[&str] =
    &["take", "take_while", "skip", "skip_while", "any", "all", "find", "find_map", "position", "next"];

/// What uses the vector, and how it takes the iterator instead.
struct Consumer {
    /// The expression that ends the iteration.
    end: ExprId,
    /// Whether it may stop before the last element.
    is_impatient: bool,
    /// The expression around the vector that is replaced, and what then follows the iterator.
    replaced: ExprId,
    suffix: String,
    /// An edit to a loop's pattern.
    pattern: Option<(Span, String)>,
}

impl Consumer {
    fn whole(end: ExprId, replaced: ExprId, suffix: &str) -> Consumer {
        Consumer { end, is_impatient: false, replaced, suffix: suffix.to_owned(), pattern: None }
    }

    /// What drains `iterator`, which stands for the vector and yields its elements by value or by reference.
    fn of_iterator(code: Code, iterator: ExprId, by_reference: bool) -> Option<Consumer> {
        let (parent, sources) = (code.body.parent(iterator)?, &code.facts.model.sources);
        match &code.body[parent] {
            Expr::Loop { head: LoopHead::For { pat, over }, body, .. } if *over == iterator => {
                let span = code.body[*pat].at.span;
                let pattern = match code.body[*pat].kind {
                    _ if !by_reference => None,
                    PatKind::Ref(inner) => Some((span, sources.text(code.body[inner].at.span).to_owned())),
                    PatKind::Bind { by_ref: false, mutable: false, inner: None, .. } => {
                        Some((span, format!("ref {}", sources.text(span))))
                    }
                    _ => return None,
                };
                let is_impatient = code.early_ends(*body).next().is_some();
                Some(Consumer { is_impatient, pattern, ..Consumer::whole(parent, iterator, "") })
            }
            Expr::Method(call) if call.receiver != iterator => {
                let is_list = matches!(code.std_type(call.receiver), Some("Vec" | "VecDeque" | "String"));
                (code.std_method(parent, &["extend"]).is_some()
                    && is_list
                    && !by_reference
                    && code.may_change_capacity(call.receiver).is_ok())
                .then(|| Consumer::whole(parent, iterator, ""))
            }
            Expr::Method(call) if by_reference => match &*call.name {
                "copied" | "cloned" if code.facts.is_plain(code.typed[parent].arg(0), &["Clone"]) => {
                    Consumer::of_iterator(code, parent, false)
                }
                "sum" | "product" | "count" if code.typed[parent].adt().is_none() => {
                    Consumer::of_iterator(code, iterator, false)
                }
                _ => None,
            },
            Expr::Method(_) => {
                let is_impatient = code.std_method(parent, EXHAUSTIVE).is_none();
                code.std_method(parent, IMPATIENT).or(code.std_method(parent, EXHAUSTIVE))?;
                let rest = match code.std_type(parent) {
                    Some("Iter") => Consumer::of_iterator(code, parent, false).filter(|it| it.replaced == parent)?,
                    // Collecting into a `Result` or an `Option` stops at the first failure.
                    Some("Result" | "Option") if code.std_method(parent, &["collect", "sum", "product"]).is_some() => {
                        return None;
                    }
                    Some("Vec" | "String") if code.may_change_capacity(parent).is_err() => return None,
                    // How much room a map reserves decides its order.
                    Some("HashMap" | "HashSet" | "ForeignMap" | "ForeignSet") => return None,
                    None if code.typed[parent].head == Head::Unknown => return None,
                    _ => Consumer::whole(parent, parent, ""),
                };
                Some(Consumer { is_impatient: is_impatient || rest.is_impatient, replaced: iterator, ..rest })
            }
            _ => None,
        }
    }

    fn of_vector(code: Code, used: ExprId) -> Option<Consumer> {
        let parent = code.body.parent(used)?;
        match (&code.body[parent], code.std_call(parent).map(|(_, name)| name)) {
            (Expr::Borrow { mutable: false, .. }, _) => Consumer::of_iterator(code, parent, true),
            (Expr::Method(call), name) if call.receiver == used => match name? {
                "into_iter" => Consumer::of_iterator(code, parent, false),
                "iter" => Consumer::of_iterator(code, parent, true),
                "len" => Some(Consumer::whole(parent, parent, ".count()")),
                "is_empty" => {
                    Some(Consumer { is_impatient: true, ..Consumer::whole(parent, parent, ".next().is_none()") })
                }
                _ => None,
            },
            _ => Consumer::of_iterator(code, used, false),
        }
    }
}

/// Whether the iterator yields the same whenever it runs, so long as what it borrows stays unchanged.
fn is_timeless(code: Code, chain: ExprId) -> bool {
    let mut outer = code
        .body
        .subtree(chain)
        .filter(|&it| code.body.local(it).is_some_and(|it| !code.is_declared_within(it, chain)));
    let is_steady = |used: ExprId| {
        let ty = &code.typed[code.whole_place(used)];
        code.facts.is_frozen(ty)
            && (code.demand(used) <= Demand::Shared || code.demand(used) == Demand::Move && code.facts.is_inert(ty))
    };
    let is_foreign_iterator = |it: ExprId| code.facts.implements_by_hand(code.typed[it].peeled(), "Iterator");
    outer.all(is_steady) && !code.body.subtree(chain).any(is_foreign_iterator) && code.is_pure(chain)
}

/// Whether nobody could tell how much of `region` ran before a panic.
fn leaves_no_trace(code: Code, region: ExprId) -> bool {
    let is_lost = |used: ExprId| {
        let ty = code.body.local(used).map(|local| &code.typed[local]);
        let is_captured = code.body.ancestors(region).any(|it| matches!(code.body[it], Expr::Closure(_)));
        ty.is_none_or(|ty| {
            code.demand(used) <= Demand::Shared
                || !(is_captured || code.facts.may_borrow(ty)) && code.facts.is_inert(ty)
        })
    };
    code.is_pure(region) && (!code.facts.outlives_panics() || code.body.subtree(region).all(is_lost))
}

pub(super) fn collected(code: Code, made: ExprId, _: &mut Names) -> Option<Report> {
    let call = code.std_method(made, &["collect"]).filter(|_| code.std_type(made) == Some("Vec"))?;
    let (chain, parent) = (call.receiver, code.body.parent(made)?);
    let declaration = if let Expr::Declare(it) = &code.body[parent] { Some(it) } else { None };
    let used = match declaration {
        Some(it) => match (code.body.simple_binding(it.pat)?, &code.body[code.body.simple_binding(it.pat)?.0].uses[..])
        {
            ((local, false), &[used]) if code.repeaters(used, local).next().is_none() => used,
            _ => return None,
        },
        None => made,
    };
    let consumer = Consumer::of_vector(code, used)?;
    // All that now runs before the last element is made.
    let mut overlap = vec![consumer.end];
    let mut is_certain = !consumer.is_impatient;
    if declaration.is_some() {
        let (statement, block) = code.statement_of(used)?;
        let is_conditional = |it: ExprId| {
            matches!(
                code.body[it],
                Expr::If { .. } | Expr::Match { .. } | Expr::Binary { op: BinaryOp::LogicOp(_), .. }
            )
        };
        let is_direct = !code.body.ancestors(used).take_while(|&it| it != block).any(is_conditional);
        let declared_in = code.body.parent(parent)?;
        overlap = code
            .body
            .children(declared_in)
            .filter(|&it| parent < it && it <= code.child_towards(declared_in, statement))
            .collect();
        is_certain &= block == declared_in && is_direct && overlap.iter().all(|&it| code.exits(it).next().is_none());
        // These take the iterator by `&mut`, and the variable is not `mut`.
        let first = code.body.parent(consumer.replaced).filter(|_| consumer.suffix.is_empty());
        let is_advanced = consumer.suffix.starts_with(".next")
            || first.is_some_and(|it| code.std_method(it, &IMPATIENT[5..]).is_some());
        (!is_advanced && code.temporaries(chain).next().is_none()).then_some(())?;
    }
    let written: Option<&TypeRef> = declaration.and_then(|it| it.ty.as_deref()).or(call.types.first());
    let decides_type = written.is_some_and(|ty| code.facts.model.sources.text(ty.at.span) != "Vec<_>");
    // If the iterator may panic, what it now takes turns with must neither show nor get in first with a panic of its own.
    let may_go_first = |it: ExprId| leaves_no_trace(code, it) && code.risk_around(it, made) == Risk::None;
    if code.frequency(made) < Frequency::Repeated
        || !code.facts.is_inert(&code.typed[made])
        || !is_timeless(code, chain)
        || overlap.iter().any(|&it| code.disturbs(it, chain) || code.awaits(it))
        || (decides_type && !code.settles_its_type(chain))
        || (code.risk(chain) != Risk::None && !(is_certain && overlap.iter().all(|&it| may_go_first(it))))
    {
        return None;
    }
    let fix = (|| -> Step<_> {
        let mut draft = Draft::new(code.facts, "use the iterator directly");
        let (span, chain) = (code.editable(made)?, code.editable_outer(chain)?);
        let replaced = code.editable(consumer.replaced)?;
        draft.witness(span, "std_vec");
        match declaration {
            Some(declaration) => {
                draft.reframe(code.body[declaration.pat].at.span.tail().to(span), chain, " = ", "");
                draft.reframe(replaced, code.editable(used)?, "", consumer.suffix);
            }
            None => draft.reframe(replaced, chain, "", consumer.suffix),
        }
        consumer.pattern.into_iter().for_each(|(span, text)| draft.replace(span, text));
        draft.finish()
    })();
    let message = "this `Vec` is made only to be iterated".to_owned();
    Some(code.report(made, "collected", message, "allocated, read once and freed", fix))
}
