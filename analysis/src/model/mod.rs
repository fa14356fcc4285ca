//! The crate model: every item of every target, and what each name means.

mod crates;
mod imports;
mod paths;

use std::iter::successors;
use std::ops::Index;

use rustc_hash::FxHashMap;

pub(crate) use self::crates::Crate;
use self::imports::Bindings;
pub(crate) use self::imports::{Binding, Namespace, Res};
use crate::tree::{Body, CrateId, ExprId, Gate, Item, ItemId, ItemKind, Name, Origin, Scope, ScopeId, Unit, UnitId};
use crate::{DeriveCall, Error, FileId, Files, Sources, Span, TargetKind, Workspace, parse};

pub(crate) struct Model {
    pub crates: Vec<Crate>,
    pub sources: Sources,
    pub units: Vec<Unit>,
    /// By unit and then by scope.
    bindings: Vec<Vec<Bindings>>,
    /// The units that were lowered from each file, apart from its doc tests.
    by_file: FxHashMap<FileId, Vec<UnitId>>,
    /// The conditions on each file's code, from whichever unit expanded it.
    gates: FxHashMap<FileId, Vec<(CrateId, Gate)>>,
    /// In the order of their starts, with each end raised to the furthest so far.
    frozen: FxHashMap<FileId, Vec<Span>>,
}

impl Index<ItemId> for Model {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self[id.unit].items[id.index as usize]
    }
}

impl Index<ScopeId> for Model {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self[id.unit].scopes[id.index as usize]
    }
}

impl Index<UnitId> for Model {
    type Output = Unit;

    fn index(&self, id: UnitId) -> &Unit {
        &self.units[id.0 as usize]
    }
}

impl Index<CrateId> for Model {
    type Output = Crate;

    fn index(&self, id: CrateId) -> &Crate {
        &self.crates[id.0 as usize]
    }
}

impl CrateId {
    pub fn root(self) -> ScopeId {
        UnitId(self.0).root()
    }
}

impl Model {
    pub fn load(workspace: &Workspace, files: &dyn Files, closed_world: bool) -> Result<Model, Error> {
        let crates = crates::crates_of(workspace, closed_world);
        let (sources, units) = parse::load(&crates, files, workspace.expansions.as_ref())?;
        let bindings = units.iter().map(|unit| unit.scopes.iter().map(|_| Bindings::default()).collect()).collect();
        let (by_file, gates, frozen) = Default::default();
        let mut model = Model { crates, sources, units, bindings, by_file, gates, frozen };
        for (index, unit) in model.units.iter().enumerate() {
            if model.crates[unit.krate.0 as usize].documents.is_none() {
                model.by_file.entry(unit.file).or_default().push(UnitId(index as u32));
            }
            unit.gates
                .iter()
                .for_each(|gate| model.gates.entry(gate.span.file).or_default().push((unit.krate, gate.clone())));
            unit.frozen.iter().for_each(|&span| model.frozen.entry(span.file).or_default().push(span));
        }
        for spans in model.frozen.values_mut() {
            spans.sort_unstable();
            (1..spans.len()).for_each(|at| spans[at].end = spans[at].end.max(spans[at - 1].end));
        }
        model.resolve_imports();
        Ok(model)
    }

    pub fn take_derive_calls(&mut self) -> Vec<DeriveCall> {
        self.units.iter_mut().flat_map(|unit| unit.derive_calls.drain(..)).collect()
    }

    pub fn unit_ids(&self) -> impl Iterator<Item = UnitId> + use<> {
        (0..self.units.len() as u32).map(UnitId)
    }

    pub fn items_of(&self, unit: UnitId) -> impl Iterator<Item = ItemId> + use<> {
        (0..self[unit].items.len() as u32).map(move |index| ItemId { unit, index })
    }

    pub fn scopes_of(&self, unit: UnitId) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self[unit].scopes.len() as u32).map(move |index| ScopeId { unit, index })
    }

    /// The innermost scope of `unit` around `span`.
    pub fn scope_at(&self, unit: UnitId, span: Span) -> ScopeId {
        self.scopes_of(unit).filter(|&it| self[it].span.contains(span)).last().unwrap_or(unit.root())
    }

    /// Every item, std's first.
    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        self.unit_ids().flat_map(|unit| self.items_of(unit))
    }

    pub fn units_in(&self, file: FileId) -> &[UnitId] {
        self.by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn crate_of(&self, unit: UnitId) -> &Crate {
        &self[self[unit].krate]
    }

    /// Whether one of two crates is the other or depends on it.
    pub fn are_linked(&self, a: CrateId, b: CrateId) -> bool {
        a == b || self[a].upstream.contains(&b) || self[b].upstream.contains(&a)
    }

    /// The scope and those around it, out to the crate root.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        successors(Some(scope), |&inner| self[inner].parent)
    }

    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).find(|&outer| self[outer].is_module).unwrap_or(scope)
    }

    /// The name of an item of std.
    pub fn std_name(&self, item: ItemId) -> Option<&str> {
        item.is_std().then(|| self[item].name.as_str())
    }

    /// An item that the root of the model of std declares.
    pub fn std_item(&self, name: &str) -> ItemId {
        self[UnitId::STD.root()].names[name][0]
    }

    /// The member of an enum, trait or `impl` with this name.
    pub fn member(&self, parent: ItemId, name: &str) -> Option<ItemId> {
        self[parent].members().iter().copied().find(|&member| self[member].name == name)
    }

    /// Whether it is a member of an `impl` that has no trait.
    pub fn is_inherent(&self, member: ItemId) -> bool {
        self[member].parent.is_some_and(|parent| matches!(self[parent].kind, ItemKind::Impl { of: None, .. }))
    }

    /// The variants of an enum, or the struct or union itself.
    pub fn variants(&self, adt: ItemId) -> Vec<ItemId> {
        if self[adt].members().is_empty() { vec![adt] } else { self[adt].members().to_vec() }
    }

    /// The `cfg` predicates that must hold for `unit` to compile the code at `span`.
    pub fn conditions(&self, unit: UnitId, span: Span) -> impl Iterator<Item = &str> {
        let krate = self[unit].krate;
        let files = successors(Some(unit), |&inner| Some(self[inner.root()].parent?.unit)).skip(1);
        let places = [span].into_iter().chain(files.map(|outer| self[outer.root()].span));
        places.flat_map(move |place| {
            let gates = self.gates.get(&place.file).into_iter().flatten();
            gates
                .filter(move |(owner, gate)| *owner == krate && gate.span.contains(place))
                .map(|(_, gate)| &*gate.predicate)
        })
    }

    /// Whether only tests compile the code at `span`.
    pub fn is_test_code(&self, unit: UnitId, span: Span) -> bool {
        let needs_test = |predicate: &str| {
            predicate == "test"
                || predicate.starts_with("all(test,")
                || predicate.ends_with(",test)") && predicate.starts_with("all(")
        };
        self.crate_of(unit).kind == TargetKind::Test || self.conditions(unit, span).any(needs_test)
    }

    /// Whether an edit at `span` would change text that is quoted, or that unseen code expands.
    pub fn is_frozen(&self, span: Span) -> bool {
        let frozen = self.frozen.get(&span.file).map_or(&[][..], Vec::as_slice);
        frozen[..frozen.partition_point(|it| it.start < span.end)].last().is_some_and(|it| span.start < it.end)
    }

    /// The definition of the exported macro that a span lies in.
    pub fn exported_macro(&self, span: Span) -> Option<Span> {
        let mut definitions = self.units_in(span.file).iter().flat_map(|&unit| &self[unit].exported_macros);
        definitions.find(|definition| definition.contains(span)).copied()
    }

    /// Whether an edit at `span` changes only code that is seen.
    pub fn can_edit(&self, span: Span) -> bool {
        !self.is_frozen(span) && self.exported_macro(span).is_none()
    }

    /// Whether a call can be written around the value of an expression.
    pub fn can_convert(&self, owner: ItemId, expr: ExprId) -> bool {
        self.value_at_run_time(owner, expr)
            .is_some_and(|(body, it)| body.is_editable(it) && self.can_edit(body.span(it)))
    }

    /// Where that value, or its end, is written in a macro's definition, if `into()` can follow it in every expansion.
    pub fn place_in_macro(&self, owner: ItemId, expr: ExprId) -> Option<Span> {
        let (body, value) = self.value_at_run_time(owner, expr)?;
        let at = body.node(value).at;
        let span = if at.origin == Origin::Definition { Some(at.span) } else { body.closing_bracket(value) };
        span.filter(|&span| !self.is_frozen(span))
    }

    fn value_at_run_time(&self, owner: ItemId, expr: ExprId) -> Option<(&Body, ExprId)> {
        let body = self[owner].function().filter(|function| !function.is_const)?.body.as_ref()?;
        Some((body, body.value_of(expr)))
    }

    /// The path of a module from its crate's root, such as `tree::node`.
    pub fn module_path(&self, scope: ScopeId) -> Vec<Name> {
        let mut names: Vec<Name> =
            self.outwards(scope).filter_map(|it| self[it].declaration).map(|it| self[it].name.clone()).collect();
        names.reverse();
        names
    }
}
