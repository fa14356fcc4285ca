//! How strings and vectors are made and lent.

use super::{Code, Facts};
use crate::infer::Answer;
use crate::tree::{Expr, ExprId, Hole, Literal};
use crate::types::{Head, Prim, Ty};

/// The methods that copy text into another case.
pub(crate) const RECASINGS: &[&str] = &["to_lowercase", "to_uppercase", "to_ascii_lowercase", "to_ascii_uppercase"];

/// An expression that makes an empty collection.
#[derive(Clone, Copy)]
pub(crate) struct Empty {
    /// The argument of `with_capacity`.
    pub capacity: Option<ExprId>,
}

/// An expression that allocates a faithful copy of a value that could be lent instead.
#[derive(Clone, Copy)]
pub(crate) struct Copied<'a> {
    pub source: ExprId,
    /// What lies behind the source's pointers: text, a sequence, or the type of the copy.
    pub original: &'a Ty,
    /// How many pointers that is.
    pub derefs: usize,
    /// Whether the last of them is a shared reference.
    pub is_shared: bool,
}

impl Facts<'_> {
    pub fn is_text(&self, ty: &Ty) -> bool {
        ty.head == Head::Prim(Prim::Str) || self.types.std_name(ty) == Some("String")
    }

    pub fn is_sequence(&self, ty: &Ty) -> bool {
        matches!(ty.head, Head::Slice | Head::Array(_)) || self.types.std_name(ty) == Some("Vec")
    }

    /// Whether it is a map or a set.
    pub fn is_table(&self, ty: &Ty) -> bool {
        let name = self.types.std_name(ty).unwrap_or_default();
        matches!(name, "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "ForeignMap" | "ForeignSet")
    }

    pub(super) fn is_buffer(&self, ty: &Ty) -> bool {
        matches!(self.types.std_name(ty), Some("Vec" | "String" | "VecDeque" | "BinaryHeap" | "HashMap" | "HashSet"))
    }
}

impl<'a> Code<'a> {
    /// `Vec::new()`, `vec![]`, `String::with_capacity(n)`, `"".to_owned()` and the like.
    pub fn empty_buffer(&self, expr: ExprId) -> Option<Empty> {
        let is_empty_text =
            |it: ExprId| matches!(self.body[it], Expr::Literal(Literal::Str)) && self.text(it) == "\"\"";
        let capacity = match (&self.body[expr], self.std_call(expr)) {
            _ if !self.facts.is_buffer(&self.typed[expr]) => return None,
            // A table hashes its keys again as it grows.
            _ if self.std_type(expr).is_some_and(|it| it.starts_with("Hash"))
                && !self.hashes_quietly(&self.typed[expr]) =>
            {
                return None;
            }
            (Expr::Vec(inner), _) if matches!(&self.body[*inner], Expr::Array(all) if all.is_empty()) => None,
            (Expr::Call { .. }, Some((_, "new" | "default"))) => None,
            (Expr::Call { args, .. }, Some((_, "with_capacity"))) => Some(*args.first()?),
            _ if self.copied(expr).is_some_and(|copy| is_empty_text(copy.source)) => None,
            _ => return None,
        };
        Some(Empty { capacity })
    }

    /// Whether no one can count how often a map hashes or compares its keys.
    pub fn hashes_quietly(&self, map: &Ty) -> bool {
        let hasher =
            map.args().last().filter(|_| self.facts.types.std_name(map).is_some_and(|it| it.starts_with("Hash")));
        self.facts.has_pure_impls(map.arg(0), &["Hash", "PartialEq", "Ord"])
            && hasher.is_none_or(|it| !it.any(&|part| part.adt().is_some_and(|adt| !adt.is_std())))
    }

    /// The operand and the name of a call that copies it if the types fit, such as `clone` or `into` on a reference.
    pub fn copying_call(&self, expr: ExprId) -> Option<(ExprId, &'a str)> {
        let (source, name) = match &self.body[expr] {
            Expr::Method(call) if call.args.is_empty() => (call.receiver, self.std_call(expr)?.1),
            Expr::Call { args, .. } if args.len() == 1 => (args[0], self.std_call(expr)?.1),
            _ => return None,
        };
        let is_conversion = matches!(name, "from" | "into") && self.typed[source].head == Head::Ref;
        (is_conversion || matches!(name, "to_string" | "to_owned" | "to_vec" | "clone")).then_some((source, name))
    }

    /// `x.to_string()`, `x.to_vec()`, `x.clone()`, `String::from(x)`, `format!("{x}")` and the like.
    pub fn copied(&self, expr: ExprId) -> Option<Copied<'a>> {
        let (facts, copy) = (self.facts, &self.typed[expr]);
        let (source, name) = match &self.body[expr] {
            Expr::Format(format) if format.name == "format" => match format.holes[..] {
                [Hole { value, is_plain: true, .. }] if self.template(expr).is_some_and(is_one_hole) => {
                    (value, "to_string")
                }
                _ => return None,
            },
            _ => self.copying_call(expr)?,
        };
        let is_conversion = matches!(name, "from" | "into");
        let is_pointer = |ty: &Ty| matches!(facts.types.std_name(ty), Some("Box" | "Rc" | "Arc"));
        let content = if is_conversion && is_pointer(copy) { copy.arg(0) } else { copy };
        let is_original = |ty: &Ty| match content {
            _ if facts.is_text(content) => facts.is_text(ty),
            _ if facts.is_sequence(content) => facts.is_sequence(ty),
            _ => !is_conversion && ty.head == content.head && !content.is_ref(),
        };
        let mut copied = Copied { source, original: &self.typed[source], derefs: 0, is_shared: false };
        while !is_original(copied.original) {
            let outer = copied.original;
            let forwards = matches!(facts.types.std_name(outer), Some("Cow" | "Ref" | "RefMut" | "MutexGuard"));
            (outer.is_ref() || is_pointer(outer) || forwards).then_some(())?;
            copied = Copied {
                source,
                original: outer.arg(0),
                derefs: copied.derefs + 1,
                is_shared: outer.head == Head::Ref,
            };
        }
        let allocates = || {
            let owns_heap = |part: &Ty| matches!(facts.types.std_name(part), Some("String" | "Vec" | "Box"));
            self.is_copy(copy) == Answer::No && (is_conversion || facts.inline_parts(copy).iter().any(owns_heap))
        };
        let is_faithful = || facts.is_plain(content, &["Clone"]) && facts.is_frozen(content);
        (facts.is_text(content) || allocates() && is_faithful()).then_some(copied)
    }

    /// The value that `&x`, `&*x`, `&x[..]`, `x.as_str()` or `x.as_slice()` lends, and whether that is as a slice.
    pub fn lent(&self, expr: ExprId) -> Option<(ExprId, bool)> {
        match self.body[expr] {
            Expr::Borrow { of, mutable: false } => Some(match self.body[of] {
                Expr::Deref(inner) if self.facts.is_buffer(&self.typed[inner]) => (inner, true),
                Expr::Index { base, index } if self.text(index) == ".." => (base, true),
                _ => (of, false),
            }),
            _ => self.std_method(expr, &["as_str", "as_slice"]).map(|call| (call.receiver, true)),
        }
    }

    /// What `format!` or `to_string` shows.
    pub fn shown(&self, expr: ExprId) -> Option<Vec<Hole>> {
        match &self.body[expr] {
            Expr::Format(format) if format.name == "format" => self.template(expr).map(|_| format.holes.clone()),
            _ => self
                .std_method(expr, &["to_string"])
                .filter(|call| !self.may_lack_display(self.typed[call.receiver].peeled()))
                .map(|call| vec![Hole { value: call.receiver, style: "Display", is_plain: true }]),
        }
    }

    /// Whether a type that has `to_string` may have it from elsewhere than `Display`.
    fn may_lack_display(&self, ty: &Ty) -> bool {
        let display = Some(self.facts.model.std_item("Display"));
        match ty.head {
            Head::Param(_) => {
                !self.facts.types.environment(self.owner).iter().any(|it| it.of == display && it.args[0] == *ty)
            }
            Head::Opaque(of) | Head::Dyn(of) => of == Some(self.facts.model.std_item("ToString")),
            _ => false,
        }
    }

    /// The template of a formatting macro, quotes and all, if it is a literal that stands in the call.
    pub fn template(&self, expr: ExprId) -> Option<&'a str> {
        self.template_literal(expr).map(|literal| self.text(literal))
    }

    pub fn template_literal(&self, expr: ExprId) -> Option<ExprId> {
        let Expr::Format(format) = &self.body[expr] else { return None };
        let first = self.body.children(expr).filter(|it| !format.leading.contains(it)).last()?;
        (matches!(self.body[first], Expr::Literal(Literal::Str)) && self.span(expr).contains(self.span(first)))
            .then_some(first)
    }
}

fn is_one_hole(template: &str) -> bool {
    let inside = template.strip_prefix("\"{").and_then(|rest| rest.strip_suffix("}\""));
    inside.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}
