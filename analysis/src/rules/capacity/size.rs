//! Sizes that can be written down before the code that reaches them runs.

use std::fmt;

use crate::facts::{Code, Place};
use crate::tree::{Expr, ExprId, Literal};
use crate::types::{Head, Prim};

/// The most turns to reserve for on the word of a bare number, where bad input may stop the loop early.
const UNTRUSTED_TURNS: u64 = 1024;

/// A constant times a `usize` expression.
#[derive(Clone)]
pub(super) struct Term {
    pub times: u64,
    pub text: String,
    pub reads: Vec<Place>,
}

#[derive(Clone, Default)]
pub(super) struct Size {
    pub constant: u64,
    pub terms: Vec<Term>,
}

impl Size {
    pub fn constant(constant: u64) -> Size {
        Size { constant, terms: Vec::new() }
    }

    pub fn term(text: String, reads: Vec<Place>) -> Size {
        Size { constant: 0, terms: vec![Term { times: 1, text, reads }] }
    }

    pub fn add(&mut self, other: Size) {
        self.constant = self.constant.saturating_add(other.constant);
        for term in other.terms {
            match self.terms.iter_mut().find(|known| known.text == term.text && known.reads == term.reads) {
                Some(known) => known.times = known.times.saturating_add(term.times),
                None => self.terms.push(term),
            }
        }
    }

    pub fn times(&self, other: &Size) -> Size {
        let mut product = Size::constant(self.constant.saturating_mul(other.constant));
        for (terms, by) in [(&self.terms, other.constant), (&other.terms, self.constant)] {
            let scaled =
                terms.iter().filter(|_| by > 0).map(|it| Term { times: it.times.saturating_mul(by), ..it.clone() });
            product.add(Size { constant: 0, terms: scaled.collect() });
        }
        for (a, b) in self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b))) {
            let (text, reads) = (format!("{} * {}", a.text, b.text), [&a.reads[..], &b.reads].concat());
            product
                .add(Size { constant: 0, terms: vec![Term { times: a.times.saturating_mul(b.times), text, reads }] });
        }
        product
    }

    pub fn reads(&self) -> impl Iterator<Item = &Place> {
        self.terms.iter().flat_map(|term| &term.reads)
    }

    /// The size as one factor, followed by a method call or an operator that binds as tightly as `*`.
    fn followed_by(&self, suffix: &str) -> String {
        match &self.terms[..] {
            [Term { times: 1, text, .. }] if self.constant == 0 && !text.contains(' ') => format!("{text}{suffix}"),
            _ => format!("({self}){suffix}"),
        }
    }

    /// How many elements, or bytes of text, a collection or an iterator has.
    pub fn of(code: Code, expr: ExprId, may_fail: bool) -> Option<Size> {
        let ty = code.typed[expr].peeled();
        let has_length = code.facts.is_text(ty)
            || code.facts.is_sequence(ty)
            || matches!(
                code.std_type(expr),
                Some("VecDeque" | "BinaryHeap" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet")
            );
        match (&code.body[expr], ty.head) {
            (Expr::Borrow { of, .. }, _) => Size::of(code, *of, may_fail),
            (_, Head::Array(Some(length))) => Some(Size::constant(length.into())),
            // A numeric escape counts for more than its bytes, which only leaves room to spare.
            (Expr::Literal(Literal::Str | Literal::Bytes), _) => {
                let inside = code.text(expr).split_once('"')?.1.rsplit_once('"')?.0.replace("\r\n", "\n");
                Some(Size::constant(
                    (inside.len() - inside.matches('\\').count() + inside.matches("\\\\").count()) as u64,
                ))
            }
            (Expr::Range { start: Some(start), end: Some(end), inclusive }, _) => {
                Size::of_range(code, *start, *end, *inclusive, may_fail)
            }
            (Expr::Local(_) | Expr::Field { .. } | Expr::Deref(_), _)
                if has_length && code.is_plain_place(expr) && code.body.is_editable(expr) =>
            {
                let place: String = code.receiver_text(expr).split_whitespace().collect();
                Some(Size::term(format!("{place}.len()"), vec![code.place(expr)?]))
            }
            (Expr::Method(call), _) if code.callee(expr)?.is_std() => {
                let own = || Size::of(code, call.receiver, may_fail);
                let derived = |suffix: String, also: &[Place]| {
                    let own = own().filter(|it| !it.terms.is_empty())?;
                    Some(Size::term(own.followed_by(&suffix), own.reads().chain(also).cloned().collect()))
                };
                match (&*call.name, &call.args[..]) {
                    _ if code.keeps_length(expr) => own(),
                    ("drain", &[range]) if code.text(range) == ".." => own(),
                    ("to_be_bytes" | "to_le_bytes" | "to_ne_bytes", _) => match code.typed[call.receiver].peeled().head
                    {
                        Head::Prim(int @ Prim::Int(1..)) => int.describe().1.map(Size::constant),
                        _ => None,
                    },
                    ("chunks_exact", &[width]) => {
                        derived(format!(" / {}", code.constant(width).filter(|&it| it > 0)?), &[])
                    }
                    ("chunks", &[width]) if code.allows_rust(73) => {
                        derived(format!(".div_ceil({})", code.constant(width).filter(|&it| it > 0)?), &[])
                    }
                    ("windows", &[width]) => {
                        derived(format!(".saturating_sub({})", code.constant(width)?.checked_sub(1)?), &[])
                    }
                    ("zip", &[other]) => {
                        let other = Size::of(code, other, may_fail)?;
                        derived(format!(".min({other})"), &Vec::from_iter(other.reads().cloned()))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The end of a range, and whether it is no more than the length of something that exists.
    fn of_number(code: Code, expr: ExprId) -> Option<(Size, bool)> {
        if let Some(constant) = code.constant(expr) {
            return Some((Size::constant(constant), constant <= UNTRUSTED_TURNS));
        }
        if let Some(call) = code.std_method(expr, &["len"]).filter(|call| code.std_type(call.receiver) != Some("Iter"))
        {
            return Size::of(code, call.receiver, false).map(|size| (size, true));
        }
        let Head::Prim(int) = code.typed[expr].head else { return None };
        let (text, name) = (code.receiver_text(expr), int.describe().0);
        let place = code
            .place(expr)
            .filter(|_| code.is_plain_place(expr) && code.body.is_editable(expr) && code.settles_its_type(expr))?;
        let text = match name {
            _ if matches!(code.body[expr], Expr::Deref(_)) => return None,
            "usize" => text,
            "u8" | "u16" | "u32" | "u64" => format!("({text} as usize)"),
            "i8" | "i16" | "i32" | "i64" | "isize" => format!("({text}.max(0) as usize)"),
            _ => return None,
        };
        Some((Size::term(text, vec![place]), false))
    }

    fn of_range(code: Code, start: ExprId, end: ExprId, is_inclusive: bool, may_fail: bool) -> Option<Size> {
        let ((start, _), (mut size, is_trusted)) = (Size::of_number(code, start)?, Size::of_number(code, end)?);
        let skipped = start.constant.saturating_sub(is_inclusive.into());
        let reads: Vec<Place> = size.reads().chain(start.reads()).cloned().collect();
        let extra = u64::from(is_inclusive && start.constant == 0);
        if reads.is_empty() {
            size.constant = size.constant.saturating_sub(skipped);
        } else if size.terms.is_empty() {
            return None;
        } else if skipped > 0 || !start.terms.is_empty() {
            let start = Size { constant: skipped, ..start };
            size = Size::term(size.followed_by(&format!(".saturating_sub({start})")), reads.clone());
        }
        if may_fail && !is_trusted {
            (!reads.is_empty()).then_some(())?;
            size = Size::term(size.followed_by(&format!(".min({UNTRUSTED_TURNS})")), reads);
        }
        size.add(Size::constant(extra));
        Some(size)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let terms = self
            .terms
            .iter()
            .map(|Term { times, text, .. }| if *times == 1 { text.clone() } else { format!("{text} * {times}") });
        let constant = (self.constant > 0 || self.terms.is_empty()).then(|| self.constant.to_string());
        let sum = terms.chain(constant).collect::<Vec<String>>().join(" + ");
        let cast = sum.strip_prefix('(').and_then(|it| it.strip_suffix(" as usize)")).filter(|it| !it.contains(' '));
        f.write_str(if cast.is_some() { &sum[1..sum.len() - 1] } else { &sum })
    }
}
