//! The call graph: which functions recurse, and which may run often.

use std::iter::once;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Inferred;
use super::exports::Exports;
use super::unresolved::Guesses;
use crate::TargetKind;
use crate::infer::{Link, Typed};
use crate::model::Model;
use crate::tree::{Body, Expr, ExprId, ItemId, LoopHead};

const RECENT_EDGES: usize = 8;

/// How often some code may run, judging by the source alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Frequency {
    /// No loop or recursion leads to it.
    Rare,
    /// The exported API leads to it, so that is up to its users.
    Open,
    Repeated,
}

pub(crate) struct CallGraph {
    /// A node without an item stands for any call through a function pointer or a stored closure.
    graph: DiGraph<Option<ItemId>, ()>,
    nodes: FxHashMap<Option<ItemId>, NodeIndex>,
    frequencies: FxHashMap<NodeIndex, Frequency>,
    deep: FxHashSet<NodeIndex>,
    /// The functions that a loop calls, directly or through one other.
    near_loops: FxHashSet<NodeIndex>,
}

/// The function of std that takes this expression as an argument, and so calls it on the spot.
fn std_consumer(body: &Body, typed: &Typed, expr: ExprId) -> Option<ItemId> {
    let parent = body.parent(expr)?;
    let link = if let Expr::Call { callee, .. } = body[parent] { typed.link(callee) } else { typed.link(parent) };
    match link {
        Link::Method { callee, .. } | Link::Item(callee) if callee.is_std() => Some(callee),
        _ => None,
    }
}

/// Whether the expression runs once for each turn of a loop, or each element of an iterator, in its own body.
pub(super) fn is_in_loop(model: &Model, body: &Body, typed: &Typed, expr: ExprId) -> bool {
    loops_around(model, body, typed, expr).next().is_some()
}

/// The loops, and the closures or functions given to an iterator, that repeat the expression, innermost first.
pub(super) fn loops_around(model: &Model, body: &Body, typed: &Typed, expr: ExprId) -> impl Iterator<Item = ExprId> {
    let runs_for_each = move |callable: ExprId| {
        let consumer = std_consumer(body, typed, callable);
        let subject = consumer.and_then(|it| model[it].parent).map(|it| model[it].is_trait());
        consumer.is_some_and(|it| {
            subject == Some(true)
                || matches!(&*model[it].name, "repeat_with" | "from_fn" | "successors" | "retain" | "resize_with")
                || model[it].name.starts_with("sort")
        })
    };
    let mut inner = expr;
    let is_passed = matches!(body[expr], Expr::Path(_))
        && !matches!(body.parent(expr).map(|it| &body[it]), Some(Expr::Call { callee, .. }) if *callee == expr);
    (is_passed && runs_for_each(expr)).then_some(expr).into_iter().chain(body.ancestors(expr).filter(move |&outer| {
        match (&body[outer], std::mem::replace(&mut inner, outer)) {
            (Expr::Loop { head: LoopHead::For { over, .. }, .. }, inner) => inner != *over,
            (Expr::Loop { .. }, _) => true,
            (Expr::Closure(_), _) => runs_for_each(outer),
            _ => false,
        }
    }))
}

/// Whether the expression is, or lies in, a function or a closure that is kept to be called through a pointer.
fn runs_later(model: &Model, body: &Body, typed: &Typed, expr: ExprId) -> bool {
    once(expr).chain(body.ancestors(expr)).any(|it| match body[it] {
        Expr::Closure(_) => std_consumer(body, typed, it).is_none_or(|consumer| {
            !model[consumer].generics.predicates.iter().any(|it| it.bound.segments[0].name.starts_with("Fn"))
        }),
        Expr::Path(_) => {
            !matches!(body.parent(it).map(|it| &body[it]), Some(Expr::Call { callee, .. }) if *callee == it)
                && std_consumer(body, typed, it).is_none()
        }
        _ => false,
    })
}

impl CallGraph {
    pub(super) fn new(inferred: &Inferred, exports: &Exports, guesses: &Guesses) -> CallGraph {
        let model = inferred.types.model;
        let (nodes, frequencies, deep, near_loops) = Default::default();
        let mut calls = CallGraph { graph: DiGraph::new(), nodes, frequencies, deep, near_loops };
        let (mut repeated, mut stored): (FxHashSet<NodeIndex>, FxHashSet<Option<ItemId>>) = Default::default();
        let mut add = |caller: ItemId, expr: ExprId, callees: &mut dyn Iterator<Item = Option<ItemId>>| {
            let (Some(body), typed) = (model[caller].body(), &inferred.typed[caller]) else { return };
            let (is_stored, is_repeated) = (runs_later(model, body, typed, expr), is_in_loop(model, body, typed, expr));
            let is_shipped = is_repeated && !model.is_test_code(caller.unit, model[caller].span);
            for callee in callees {
                let target = calls.connect(Some(caller), callee);
                stored.extend((is_stored && callee.is_some()).then_some(callee));
                let is_within_test = || {
                    model.crate_of(caller.unit).kind == TargetKind::Test
                        && callee.is_some_and(|it| model[it.unit].krate == model[caller.unit].krate)
                };
                repeated.extend((is_shipped || is_repeated && is_within_test()).then_some(target));
            }
        };
        for (caller, body) in inferred.items().filter_map(|caller| Some((caller, model[caller].body()?))) {
            for &(expr, callee) in &inferred.done[caller].calls {
                add(caller, expr, &mut once(Some(callee)));
            }
            let indirect = body.subtree(body.root()).filter(|&expr| body.is_indirect_call(expr));
            indirect.for_each(|expr| add(caller, expr, &mut once(None)));
        }
        for (caller, expr, callees) in &guesses.calls {
            add(*caller, *expr, &mut callees.iter().copied().map(Some));
        }
        stored.into_iter().for_each(|callee| _ = calls.connect(None, callee));
        for member in inferred.items() {
            if let Some(parent) = model[member].parent.filter(|_| model[member].function().is_some()) {
                calls.connect(Some(parent), Some(member));
            }
            let header = model[member].parent.and_then(|parent| inferred.types.signatures[parent].implements.as_ref());
            if let Some(declaration) = header.and_then(|header| model.member(header.of?, &model[member].name)) {
                calls.connect(Some(declaration), Some(member));
            }
        }
        calls.graph.shrink_to_fit();
        let mut repeated: Vec<NodeIndex> = repeated.into_iter().collect();
        let certain = repeated.iter().filter(|&&node| calls.graph[node].is_some_and(|item| !item.is_std()));
        calls.near_loops = certain.flat_map(|&node| calls.graph.neighbors(node).chain([node])).collect();
        calls.find_cycles(model, &mut repeated);
        calls.spread(repeated, Frequency::Repeated);
        let open = inferred
            .items()
            .filter(|&item| exports.contains(item) && model[item].function().is_some())
            .map(|item| calls.node(Some(item)))
            .collect();
        calls.spread(open, Frequency::Open);
        calls
    }

    fn node(&mut self, item: Option<ItemId>) -> NodeIndex {
        *self.nodes.entry(item).or_insert_with(|| self.graph.add_node(item))
    }

    fn connect(&mut self, caller: Option<ItemId>, callee: Option<ItemId>) -> NodeIndex {
        let (from, to) = (self.node(caller), self.node(callee));
        // A caller's edges are added together, and most repeat a recent one.
        if !self.graph.neighbors(from).take(RECENT_EDGES).any(|known| known == to) {
            self.graph.add_edge(from, to, ());
        }
        to
    }

    /// A function that one on a cycle calls counts as deep too, since it may be inlined there.
    fn find_cycles(&mut self, model: &Model, repeated: &mut Vec<NodeIndex>) {
        for component in petgraph::algo::kosaraju_scc(&self.graph) {
            if component.len() > 1 || self.graph.contains_edge(component[0], component[0]) {
                for callee in component.iter().flat_map(|&node| self.graph.neighbors(node)) {
                    let is_block = self.graph[callee].is_some_and(|item| model[item].function().is_none());
                    if self.deep.insert(callee) && is_block {
                        self.deep.extend(self.graph.neighbors(callee));
                    }
                }
                repeated.extend(component);
            }
        }
    }

    fn spread(&mut self, mut queue: Vec<NodeIndex>, frequency: Frequency) {
        while let Some(node) = queue.pop() {
            if let std::collections::hash_map::Entry::Vacant(unseen) = self.frequencies.entry(node) {
                unseen.insert(frequency);
                queue.extend(self.graph.neighbors(node));
            }
        }
    }

    /// The given functions, and all that may call one of them. A call through a pointer counts as given.
    pub(super) fn callers_of(&self, functions: impl Iterator<Item = ItemId>) -> FxHashSet<ItemId> {
        let mut found: FxHashSet<Option<ItemId>> = FxHashSet::default();
        let mut queue: Vec<Option<ItemId>> = functions.map(Some).chain([None]).collect();
        while let Some(function) = queue.pop() {
            if let (true, Some(&node)) = (found.insert(function), self.nodes.get(&function)) {
                queue.extend(self.graph.neighbors_directed(node, petgraph::Incoming).map(|caller| self.graph[caller]));
            }
        }
        found.into_iter().flatten().collect()
    }

    pub fn frequency(&self, function: ItemId) -> Frequency {
        self.nodes.get(&Some(function)).and_then(|node| self.frequencies.get(node)).copied().unwrap_or(Frequency::Rare)
    }

    pub(super) fn is_near_loop(&self, function: ItemId) -> bool {
        self.nodes.get(&Some(function)).is_some_and(|node| self.near_loops.contains(node))
    }

    /// Whether the function's frame may be on the stack once for each level of a recursion.
    pub fn is_deep(&self, function: ItemId) -> bool {
        self.nodes.get(&Some(function)).is_some_and(|node| self.deep.contains(node))
    }
}
