//! Function bodies. Expressions are stored children first, so each one's descendants are the ids just before its own.

use std::iter::successors;
use std::ops::Index;

pub(crate) use ra_ap_syntax::ast::{ArithOp, BinaryOp, CmpOp};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{Location, Name, Origin, Path, ScopeId, TypeRef};
use crate::Span;
use crate::trim::Trim;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ExprId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PatId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct LocalId(pub u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub nodes: Vec<Node>,
    pub pats: Vec<Pat>,
    pub locals: Vec<Local>,
    pub params: ThinVec<PatId>,
    /// The expressions that stand in parentheses, in order, each with the span of the outermost pair.
    pub parentheses: ThinVec<(ExprId, Span)>,
    /// The loops that have a label.
    pub labels: ThinVec<(ExprId, Name)>,
    /// The calls that make a buffer from a macro's arguments, in order, each with its last token in the definition.
    pub closing_brackets: ThinVec<(ExprId, Span)>,
    /// The macro arguments that it holds more than once, in order.
    repeated: ThinVec<ExprId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    pub at: Location,
    /// Zero for none, since a parent comes after its children.
    pub parent: ExprId,
    /// Its first descendant, or itself.
    pub first: ExprId,
}

// Nodes take more memory than anything else.
const _: () = assert!(size_of::<Node>() <= 48);

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Literal(Literal),
    Local(LocalId),
    Path(Box<Path>),
    Call {
        callee: ExprId,
        args: Box<[ExprId]>,
    },
    Method(Box<MethodCall>),
    Field {
        base: ExprId,
        name: Name,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Deref(ExprId),
    Not(ExprId),
    Negate(ExprId),
    Borrow {
        of: ExprId,
        mutable: bool,
    },
    RawBorrow(ExprId),
    /// Any operator but plain assignment.
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Assign {
        target: ExprId,
        value: ExprId,
    },
    Cast {
        value: ExprId,
        ty: Box<TypeRef>,
    },
    Try(ExprId),
    Await(ExprId),
    Tuple(Box<[ExprId]>),
    Array(Box<[ExprId]>),
    Repeat {
        value: ExprId,
        count: ExprId,
    },
    /// `vec![..]` around an `Array` or a `Repeat`.
    Vec(ExprId),
    Record(Box<Record>),
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        inclusive: bool,
    },
    Block(Box<Block>),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    /// The `let` of `if let` and `while let`.
    Let {
        pat: PatId,
        value: ExprId,
    },
    Match {
        value: ExprId,
        arms: Box<[Arm]>,
    },
    Loop {
        head: LoopHead,
        body: ExprId,
    },
    /// A closure, or an `async` block.
    Closure(Box<Closure>),
    Break {
        label: Option<Name>,
        value: Option<ExprId>,
    },
    Continue,
    Return(Option<ExprId>),
    /// A `let` statement.
    Declare(Box<Declaration>),
    /// An expression statement, with its semicolon.
    Statement(ExprId),
    Format(Box<Format>),
    /// A call of a `macro_rules!` macro, around what it expands to.
    Expansion(ExprId),
    /// `_`
    Discard,
    /// A macro call or syntax that is not understood. Its children are the locals that it names.
    Opaque(Box<[Name]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Literal {
    Str,
    Bytes,
    Char,
    Byte,
    Bool,
    Int(Option<u64>),
    Float,
    CStr,
}

#[derive(Clone, Debug)]
pub(crate) struct MethodCall {
    pub receiver: ExprId,
    pub name: Name,
    pub types: ThinVec<TypeRef>,
    pub args: Box<[ExprId]>,
    pub scope: ScopeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub path: Path,
    pub fields: Vec<FieldInit>,
    pub rest: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub(crate) struct FieldInit {
    pub name: Name,
    pub value: ExprId,
    pub is_shorthand: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub statements: Vec<ExprId>,
    pub tail: Option<ExprId>,
    pub label: Option<Name>,
    pub is_unsafe: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arm {
    pub pat: PatId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum LoopHead {
    Forever,
    While(ExprId),
    For { pat: PatId, over: ExprId },
}

#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub params: Vec<(PatId, Option<TypeRef>)>,
    pub result: Option<TypeRef>,
    pub body: ExprId,
    pub is_move: bool,
    pub is_async: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub pat: PatId,
    pub ty: Option<Box<TypeRef>>,
    pub value: Option<ExprId>,
    pub otherwise: Option<ExprId>,
}

/// A call of one of std's formatting macros: `format!`, `write!`, `assert_eq!`, `panic!` and the like.
#[derive(Clone, Debug)]
pub(crate) struct Format {
    pub name: Name,
    /// The arguments before the template: a writer, a condition, or two values to compare.
    pub leading: Vec<ExprId>,
    pub holes: Vec<Hole>,
    pub scope: ScopeId,
}

/// A `{..}` of a template.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hole {
    pub value: ExprId,
    /// The formatting trait that it calls.
    pub style: &'static str,
    /// Whether it asks for `Display` with no width, precision or flag.
    pub is_plain: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Pat {
    pub kind: PatKind,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub(crate) enum PatKind {
    Wild,
    /// A literal or a range.
    Literal,
    Bind {
        local: LocalId,
        by_ref: bool,
        mutable: bool,
        inner: Option<PatId>,
    },
    /// The position of `..`, if any, follows the parts.
    Tuple(ThinVec<PatId>, Option<u16>),
    TupleStruct(Box<Path>, ThinVec<PatId>, Option<u16>),
    Record(Box<Path>, ThinVec<(Name, PatId)>),
    Slice(ThinVec<PatId>),
    Rest,
    Path(Box<Path>),
    Ref(PatId),
    Or(ThinVec<PatId>),
    Opaque,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: Name,
    pub pat: PatId,
    /// The statement, `let`, `match`, loop or closure that binds it. A parameter has none.
    pub binder: Option<ExprId>,
    pub uses: SmallVec<[ExprId; 4]>,
}

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.node(id).expr
    }
}

impl Index<PatId> for Body {
    type Output = Pat;

    fn index(&self, id: PatId) -> &Pat {
        &self.pats[id.0 as usize]
    }
}

impl Index<LocalId> for Body {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }
}

impl Body {
    /// Ends its construction.
    pub fn finished(mut self) -> Body {
        let arguments = (0..).zip(&self.nodes).filter(|(_, node)| node.at.origin == Origin::Argument);
        let mut arguments: Vec<(Span, ExprId)> = arguments.map(|(id, node)| (node.at.span, ExprId(id))).collect();
        arguments.sort_unstable();
        let twins = arguments.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        self.repeated = twins.flatten().map(|&(_, id)| id).collect();
        self.repeated.sort_unstable();
        self.nodes.trim();
        self.pats.trim();
        self.locals.trim();
        self
    }

    pub fn root(&self) -> ExprId {
        ExprId(self.nodes.len() as u32 - 1)
    }

    pub fn node(&self, id: ExprId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub fn span(&self, id: ExprId) -> Span {
        self.node(id).at.span
    }

    /// The span with any parentheses around it.
    pub fn outer(&self, id: ExprId) -> Span {
        let found = self.parentheses.binary_search_by_key(&id, |&(inner, _)| inner);
        found.map_or(self.span(id), |at| self.parentheses[at].1)
    }

    pub fn closing_bracket(&self, call: ExprId) -> Option<Span> {
        let found = self.closing_brackets.binary_search_by_key(&call, |&(id, _)| id);
        found.ok().map(|at| self.closing_brackets[at].1)
    }

    pub fn label(&self, looping: ExprId) -> Option<Name> {
        self.labels.iter().find(|(id, _)| *id == looping).map(|(_, label)| label.clone())
    }

    pub fn parent(&self, id: ExprId) -> Option<ExprId> {
        Some(self.node(id).parent).filter(|parent| parent.0 > 0)
    }

    /// The enclosing expressions, innermost first.
    pub fn ancestors(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        successors(self.parent(id), |&inner| self.parent(inner))
    }

    /// The expression and all that it contains, children first.
    pub fn subtree(&self, id: ExprId) -> impl DoubleEndedIterator<Item = ExprId> + Clone + use<> {
        (self.node(id).first.0..=id.0).map(ExprId)
    }

    /// The direct children, last first.
    pub fn children(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        let first = self.node(id).first.0;
        let before = move |at: ExprId| (at.0 > first).then(|| ExprId(at.0 - 1));
        successors(before(id), move |&child| before(self.node(child).first))
    }

    /// Whether `inner` is `outer` or lies within it.
    pub fn contains(&self, outer: ExprId, inner: ExprId) -> bool {
        self.node(outer).first <= inner && inner <= outer
    }

    /// Whether the expression stands in the source exactly once, so that an edit changes it and nothing else.
    pub fn is_editable(&self, id: ExprId) -> bool {
        match self.node(id).at.origin {
            Origin::Source => true,
            Origin::Argument => self.repeated.binary_search(&id).is_err(),
            Origin::Definition | Origin::Assembled => false,
        }
    }

    /// The expression itself or, for a block, the tail that gives it its value.
    pub fn value_of(&self, id: ExprId) -> ExprId {
        let tail = self.block(id).filter(|block| block.label.is_none()).and_then(|block| block.tail);
        tail.map_or(id, |tail| self.value_of(tail))
    }

    /// Whether it is a call of a value, and not of a path.
    pub fn is_indirect_call(&self, id: ExprId) -> bool {
        matches!(self[id], Expr::Call { callee, .. } if !matches!(self[callee], Expr::Path(_)))
    }

    pub fn method(&self, id: ExprId) -> Option<&MethodCall> {
        match &self[id] {
            Expr::Method(call) => Some(call),
            _ => None,
        }
    }

    pub fn block(&self, id: ExprId) -> Option<&Block> {
        match &self[id] {
            Expr::Block(block) => Some(block),
            _ => None,
        }
    }

    pub fn local(&self, id: ExprId) -> Option<LocalId> {
        match self[id] {
            Expr::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The variable of a pattern that is nothing but a by-value name, and whether it is `mut`.
    pub fn simple_binding(&self, pat: PatId) -> Option<(LocalId, bool)> {
        match self[pat].kind {
            PatKind::Bind { local, by_ref: false, mutable, inner: None } => Some((local, mutable)),
            _ => None,
        }
    }

    /// Calls `visit` on the pattern and all patterns within it.
    pub fn walk_pat(&self, pat: PatId, visit: &mut impl FnMut(PatId)) {
        visit(pat);
        match &self[pat].kind {
            PatKind::Bind { inner: Some(inner), .. } | PatKind::Ref(inner) => self.walk_pat(*inner, visit),
            PatKind::Tuple(parts, _)
            | PatKind::TupleStruct(_, parts, _)
            | PatKind::Slice(parts)
            | PatKind::Or(parts) => {
                parts.iter().for_each(|&part| self.walk_pat(part, visit));
            }
            PatKind::Record(_, fields) => fields.iter().for_each(|&(_, part)| self.walk_pat(part, visit)),
            _ => {}
        }
    }
}
