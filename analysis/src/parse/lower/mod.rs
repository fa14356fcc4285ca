//! Lowers one parsed file to a [`Unit`].

mod attributes;
mod derives;
mod exprs;
mod format;
mod items;
mod known_macros;
mod literals;
mod macros;
mod modules;
mod paths;
mod pats;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ra_ap_syntax::SyntaxKind;
use rustc_hash::FxHashMap;

use super::macro_rules::{Macro, MacroTable};
use super::syntax::Syntax;
use super::tokens::{Mark, SourceMap};
use crate::tree::{Body, CrateId, ItemId, LocalId, Location, Name, Scope, ScopeId, Unit, UnitId};
use crate::trim::Trim;
use crate::{Edition, Expansions, FileId, PackageId, Span};

/// What lowering a file depends on besides its text.
pub(super) struct Setting<'a> {
    pub id: UnitId,
    pub krate: CrateId,
    pub file: FileId,
    /// The length of the BOM.
    pub base: u32,
    pub edition: Edition,
    pub path: &'a Path,
    pub directory: &'a Path,
    pub dependencies: Vec<CrateId>,
    pub foreign_crates: Vec<&'a str>,
    pub macros: &'a MacroTable,
    pub package: PackageId,
    pub expansions: Option<&'a Expansions>,
}

#[derive(Clone)]
pub(super) struct Lowered {
    pub unit: Unit,
    pub mounts: Vec<Mount>,
    /// The files that `include!` names.
    pub includes: Vec<(Span, PathBuf)>,
    /// The macros that it defines outside functions.
    pub macros: Vec<Arc<Macro>>,
    /// The macros that it looked for in other files, and how many definitions each had.
    pub lookups: FxHashMap<Name, usize>,
}

/// A `mod x;`
#[derive(Clone)]
pub(super) struct Mount {
    pub item: ItemId,
    /// Where its file may be, and whether that file's child modules lie beside it.
    pub paths: Vec<(PathBuf, bool)>,
    /// The condition under which `cfg_attr` picks this path.
    pub condition: Option<String>,
    pub is_optional: bool,
    pub unit: Option<UnitId>,
}

/// A macro defined earlier in this file.
struct TextualMacro {
    definition: Arc<Macro>,
    /// How many local variables its body can see.
    visible_locals: usize,
}

/// A body under construction.
#[derive(Default)]
struct OpenBody {
    body: Body,
    /// The variables in scope, innermost last.
    visible: Vec<(Mark, LocalId)>,
}

struct Lowerer<'a> {
    setting: Setting<'a>,
    out: Lowered,
    map: SourceMap,
    scope: ScopeId,
    /// The inline modules around the current item, as directory names.
    inline_modules: Vec<String>,
    textual: Vec<TextualMacro>,
    /// For each mark, the `visible_locals` of the macro that it stands for.
    marks: Vec<usize>,
    expansion_depth: usize,
    /// How many more tokens macros may produce in this file.
    fuel: usize,
    open: OpenBody,
    /// The derives of the current item whose code is lowered, and their helper attributes.
    seen_derives: Vec<Name>,
}

const EXPANSION_FUEL: usize = 400_000;

pub(super) fn lower_file(file: Syntax, setting: Setting) -> Lowered {
    let map = SourceMap::File { file: setting.file, base: setting.base };
    let unit = Unit {
        krate: setting.krate,
        file: setting.file,
        scopes: Vec::new(),
        items: Vec::new(),
        gates: Vec::new(),
        frozen: Vec::new(),
        exported_macros: Vec::new(),
        opaque: Vec::new(),
        references: Vec::new(),
        derive_calls: Vec::new(),
        no_std: attributes::says_no_std(file),
    };
    let mut lowerer = Lowerer {
        out: Lowered {
            unit,
            mounts: Vec::new(),
            includes: Vec::new(),
            macros: Vec::new(),
            lookups: FxHashMap::default(),
        },
        scope: setting.id.root(),
        setting,
        map,
        inline_modules: Vec::new(),
        textual: Vec::new(),
        marks: vec![0],
        expansion_depth: 0,
        fuel: EXPANSION_FUEL,
        open: OpenBody::default(),
        seen_derives: Vec::new(),
    };
    let span = Span { start: 0, ..lowerer.span(file) };
    lowerer.new_scope(None, true, span);
    lowerer.gate(file);
    lowerer.items(file, None);
    lowerer.out.unit.items.trim();
    lowerer.out.unit.references.trim();
    lowerer.out.unit.gates.trim();
    lowerer.out.unit.scopes.trim();
    lowerer.out.unit.scopes.iter_mut().for_each(|scope| scope.uses.trim());
    lowerer.out
}

/// Every identifier in `text`, in comments and strings too.
pub(super) fn words_in(text: &str) -> impl Iterator<Item = Name> {
    crate::source::words(text).map(Name::from)
}

fn unraw(text: &str) -> Name {
    text.strip_prefix("r#").unwrap_or(text).into()
}

/// The name that a node declares or refers to, by the kind of its child, or an empty one.
fn name_in(node: Syntax, kind: SyntaxKind) -> Name {
    node.child(kind).map(|name| unraw(name.text())).unwrap_or_default()
}

impl Lowerer<'_> {
    fn locate(&self, node: Syntax) -> Location {
        self.map.locate(node.range())
    }

    fn span(&self, node: Syntax) -> Span {
        self.locate(node).span
    }

    fn new_scope(&mut self, parent: Option<ScopeId>, is_module: bool, span: Span) -> ScopeId {
        let scopes = &mut self.out.unit.scopes;
        scopes.push(Scope {
            parent,
            declaration: None,
            is_module,
            span,
            names: FxHashMap::default(),
            uses: Vec::new(),
        });
        ScopeId { unit: self.setting.id, index: scopes.len() as u32 - 1 }
    }

    fn current_scope(&mut self) -> &mut Scope {
        &mut self.out.unit.scopes[self.scope.index as usize]
    }
}
