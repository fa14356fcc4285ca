//! Which code is sure to finish: without a panic, a formatting error, or anything that reaches outside the program.

use super::{Code, Facts};
use crate::TargetKind;
use crate::tree::{ArithOp, BinaryOp, Expr, ExprId, Hole, ItemId, Literal, LoopHead};
use crate::types::{Head, Prim, Ty};

/// Functions of std that cannot fail, given types whose traits std or a derive provides.
const INFALLIBLE: &str = "all and_then any as_bytes as_deref as_ref as_slice as_str bytes chain char_indices chars clear clone \
    cloned cmp collect contains contains_key copied count count_ones ends_with enumerate eq eq_ignore_ascii_case extend \
    extend_from_slice filter filter_map find first flat_map flatten fold from get into into_iter iter iter_mut keys last len \
    lines map map_or max min new next ok pad parse position push push_back push_str rev rotate_left rotate_right skip \
    skip_while split split_once split_whitespace starts_with strip_prefix strip_suffix take take_while then then_some \
    unwrap_or values write_char write_str zip";
const INFALLIBLE_PREFIXES: &[&str] = &["is_", "to_", "trim", "wrapping_", "saturating_", "checked_"];

/// The traits that those functions call.
const CALLED_TRAITS: &[&str] =
    &["Clone", "PartialEq", "PartialOrd", "Ord", "Hash", "Iterator", "IntoIterator", "Deref"];

/// How many calls deep to look.
const MAX_DEPTH: usize = 6;

/// What may keep some code from finishing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Risk {
    None,
    /// Integer arithmetic, where it is checked.
    Overflow,
    Any,
}

impl Facts<'_> {
    /// Whether code may run after a panic, and see what the panicking code left half done.
    pub fn outlives_panics(&self) -> bool {
        *self.outlives_panics.get_or_init(|| {
            let drop = Some(self.model.std_item("Drop"));
            let is_lib = |item: ItemId| self.model.crate_of(item.unit).kind == TargetKind::Lib;
            let resumes = |text: &str| ["catch_unwind", "set_hook", "spawn"].iter().any(|word| text.contains(word));
            self.model.sources.files.iter().any(|file| resumes(&file.text))
                || self.inferred.items().any(|item| {
                    (is_lib(item) && !self.options.closed_world)
                        || self.types.signatures[item].implements.as_ref().is_some_and(|bound| bound.of == drop)
                })
        })
    }
}

/// A walk through calls, which judges each function once.
struct Survey<'a> {
    facts: &'a Facts<'a>,
    seen: Vec<ItemId>,
    depth: usize,
}

impl Survey<'_> {
    fn function(&mut self, function: ItemId) -> Risk {
        let is_overridable = self.facts.model[function].parent.is_some_and(|it| self.facts.model[it].is_trait());
        match self.facts.code(function) {
            _ if self.seen.contains(&function) => Risk::None,
            Some(code) if self.depth < MAX_DEPTH && !is_overridable => {
                self.seen.push(function);
                self.depth += 1;
                let risk = self.worst_of(code, code.body.subtree(code.body.root()));
                self.depth -= 1;
                risk
            }
            _ => Risk::Any,
        }
    }

    fn worst_of(&mut self, code: Code, exprs: impl Iterator<Item = ExprId>) -> Risk {
        let mut worst = Risk::None;
        for expr in exprs {
            worst = worst.max(self.own(code, expr));
            if worst == Risk::Any {
                break;
            }
        }
        worst
    }

    fn showing(&mut self, ty: &Ty, style: &str) -> Risk {
        let facts = self.facts;
        if !matches!(style, "Display" | "Debug") {
            return unless(style == "LowerHex" && matches!(ty.peeled().head, Head::Prim(_)));
        }
        let mut worst = unless(facts.is_frozen(ty));
        let shown = facts.closure_of(ty, |part| match part.head {
            Head::Adt(adt) if !adt.is_std() && facts.implements_by_hand(part, style) => Vec::new(),
            Head::Adt(adt) if !adt.is_std() => facts.types.field_types(part),
            _ => part.args().to_vec(),
        });
        for part in shown.iter().filter(|part| part.adt().is_none_or(|adt| !adt.is_std())) {
            let blocks = part.adt().map_or(&[][..], |_| facts.types.impls(facts.model.std_item(style), part.head));
            let is_known =
                part.adt().is_none() || !blocks.is_empty() || (style == "Debug" && facts.derives(part, style));
            worst = worst.max(unless(is_known && !matches!(part.head, Head::Dyn(_))));
            for &member in blocks.iter().filter(|block| !block.is_std()).flat_map(|&block| facts.model[block].members())
            {
                worst = worst.max(self.function(member));
            }
        }
        worst
    }

    /// Whether std's functions run none of the workspace's code on a value of this type, apart from closures.
    fn is_plain(&self, ty: &Ty) -> bool {
        let facts = self.facts;
        facts
            .closure_of(ty, |part| match part.head {
                Head::Adt(adt) if !adt.is_std() => facts.types.field_types(part),
                _ => part.args().to_vec(),
            })
            .iter()
            .all(|part| match part.adt() {
                Some(adt) if adt.is_std() => {
                    let name = &facts.model[adt].name;
                    !name.contains("Cell") && !matches!(&**name, "Mutex" | "RwLock" | "Receiver")
                }
                Some(_) => !CALLED_TRAITS.iter().any(|name| facts.implements_by_hand(part, name)),
                None => !matches!(part.head, Head::Unknown | Head::Opaque(_) | Head::Dyn(_)),
            })
    }

    fn call(&mut self, code: Code, expr: ExprId, receiver: Option<ExprId>) -> Risk {
        let Some(callee) = code.callee(expr) else { return Risk::Any };
        let item = &self.facts.model[callee];
        match (&*item.name, receiver) {
            (_, _) if item.function().is_none() => unless(item.name != "Error" || !callee.is_std()),
            (_, _) if !callee.is_std() => self.function(callee),
            ("to_string", Some(shown)) => self.showing(&code.typed[shown], "Display"),
            ("fmt", Some(shown)) => self.showing(&code.typed[shown], code.std_call(expr).map_or("", |it| it.0)),
            ("from" | "into" | "parse" | "collect" | "to_string", _)
                if code.typed[expr].any(&|it| it.adt().is_some_and(|it| !it.is_std())) =>
            {
                unless(item.name == "collect" && code.std_type(expr) == Some("Vec"))
            }
            ("sum" | "abs" | "pow", Some(_)) if matches!(code.typed[expr].head, Head::Prim(_)) => Risk::Overflow,
            (name, _) => {
                let is_listed = INFALLIBLE.split(' ').any(|it| it == name)
                    || INFALLIBLE_PREFIXES.iter().any(|it| name.starts_with(it));
                let only_views = matches!(name, "len" | "is_empty" | "iter")
                    && receiver.is_some_and(|it| self.facts.is_sequence(code.typed[it].peeled()));
                unless(is_listed && (only_views || receiver.is_none_or(|it| self.is_plain(&code.typed[it]))))
            }
        }
    }

    /// The risk in the expression itself, leaving out its children.
    fn own(&mut self, code: Code, expr: ExprId) -> Risk {
        match &code.body[expr] {
            Expr::Path(_) => self.call(code, expr, None),
            Expr::Method(call) => self.call(code, expr, Some(call.receiver)),
            Expr::Call { callee, .. } => unless(matches!(code.body[*callee], Expr::Path(_))),
            Expr::Binary { op: BinaryOp::ArithOp(op) | BinaryOp::Assignment { op: Some(op) }, left, right } => {
                let is_nonzero = matches!(code.body[*right], Expr::Literal(Literal::Int(Some(1..))));
                match (code.typed[*left].peeled().head, op) {
                    (Head::Prim(Prim::Int(_)), ArithOp::Div | ArithOp::Rem) => unless(is_nonzero),
                    (Head::Prim(Prim::Int(_)), ArithOp::BitAnd | ArithOp::BitOr | ArithOp::BitXor) => Risk::None,
                    (Head::Prim(Prim::Int(_)), _) => Risk::Overflow,
                    (head, _) => unless(matches!(head, Head::Prim(_)) || code.std_type(*left) == Some("String")),
                }
            }
            Expr::Binary { left: operand, .. } | Expr::Not(operand) => unless(self.is_plain(&code.typed[*operand])),
            Expr::Negate(of) if matches!(code.body[*of], Expr::Literal(_)) => Risk::None,
            Expr::Negate(_) => unless(matches!(code.typed[expr].head, Head::Prim(_))).max(Risk::Overflow),
            Expr::Deref(of) => unless(code.typed[*of].is_ref() || code.std_type(*of).is_some()),
            Expr::Format(format) => {
                let into_memory = |&sink: &ExprId| matches!(code.std_type(sink), Some("Formatter" | "String" | "Vec"));
                let is_quiet = format.name.starts_with("format")
                    || (format.name.starts_with("write") && format.leading.iter().all(into_memory));
                let shown = format.holes.iter().map(|hole| self.showing(&code.typed[hole.value], hole.style));
                shown.fold(unless(is_quiet), Risk::max)
            }
            Expr::Loop { head: LoopHead::For { over, .. }, .. } => unless(
                code.typed[*over].peeled().adt().is_none_or(|it| it.is_std())
                    && !matches!(code.typed[*over].peeled().head, Head::Unknown | Head::Param(_) | Head::Opaque(_)),
            ),
            Expr::Block(block) => unless(!block.is_unsafe),
            Expr::Loop { .. } | Expr::Index { .. } | Expr::Await(_) | Expr::Opaque(_) => Risk::Any,
            _ => Risk::None,
        }
    }
}

fn unless(is_safe: bool) -> Risk {
    if is_safe { Risk::None } else { Risk::Any }
}

impl<'a> Code<'a> {
    fn survey(&self) -> Survey<'a> {
        Survey { facts: self.facts, seen: Vec::new(), depth: 0 }
    }

    pub fn risk(&self, region: ExprId) -> Risk {
        self.survey().worst_of(*self, self.body.subtree(region))
    }

    /// The risk in what a region does apart from `part`.
    pub fn risk_around(&self, region: ExprId, part: ExprId) -> Risk {
        self.survey().worst_of(*self, self.body.subtree(region).filter(|&it| !self.body.contains(part, it)))
    }

    /// Whether the values are sure to be shown in full, and with no effect, so that it does not matter when or where to.
    pub fn shows_quietly(&self, holes: &[Hole]) -> bool {
        holes.iter().all(|hole| self.survey().showing(&self.typed[hole.value], hole.style) == Risk::None)
    }
}
