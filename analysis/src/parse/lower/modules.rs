//! Lowers `mod`, `use` and `extern crate`.

use std::path::PathBuf;

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, ast};

use super::attributes::{attributes, has_attribute, predicate_text};
use super::items::visibility;
use super::literals::string_value;
use super::{Lowerer, Mount, name_in, unraw};
use crate::parse::syntax::Syntax;
use crate::tree::{ItemKind, Path, Reference, Root, Segment, Use, Visibility};

/// The value of `path = ".."`.
fn path_value(meta: Syntax) -> Option<String> {
    let is_path = meta.child(PATH)?.only_name()?.text() == "path";
    string_value(meta.expr().filter(|_| is_path)?)
}

/// Each path that the module may have, with the condition that picks it. `None` is the default path.
fn possible_paths(module: Syntax) -> Vec<(Option<String>, Option<String>)> {
    let mut paths: Vec<(Option<String>, Option<String>)> = Vec::new();
    for meta in attributes(module) {
        if let Some(path) = path_value(meta) {
            return vec![(Some(path), None)];
        }
        if meta.kind() == CFG_ATTR_META
            && let Some(path) = meta.all::<ast::Meta>().find_map(path_value)
        {
            paths.push((Some(path), predicate_text(meta)));
        }
    }
    let taken: Vec<&str> = paths.iter().filter_map(|(_, condition)| condition.as_deref()).collect();
    let otherwise = (!taken.is_empty()).then(|| format!("not(any({}))", taken.join(",")));
    paths.push((None, otherwise));
    paths
}

impl Lowerer<'_> {
    pub(super) fn module(&mut self, module: Syntax) {
        let name = name_in(module, NAME);
        let mut paths = possible_paths(module);
        let Some(list) = module.child(ITEM_LIST) else {
            return paths.into_iter().for_each(|(path, condition)| self.mount(module, &name, path, condition));
        };
        let scope = self.new_scope(Some(self.scope), true, self.span(list));
        let item = self.declare(module, None, ItemKind::Module(Some(scope)));
        let outer = std::mem::replace(&mut self.scope, scope);
        self.current_scope().declaration = Some(item);
        self.gate(list);
        self.inline_modules.push(paths.swap_remove(0).0.unwrap_or_else(|| name.to_string()));
        let macros = self.textual.len();
        self.items(list, None);
        if !has_attribute(module, "macro_use") {
            self.textual.truncate(macros);
        }
        self.inline_modules.pop();
        self.scope = outer;
    }

    fn mount(&mut self, module: Syntax, name: &str, path: Option<String>, condition: Option<String>) {
        let item = self.declare(module, None, ItemKind::Module(None));
        let mut directory: PathBuf = self.setting.directory.to_owned();
        directory.extend(&self.inline_modules);
        let paths = match path {
            Some(path) if self.inline_modules.is_empty() => vec![(self.setting.path.with_file_name(path), true)],
            Some(path) => vec![(directory.join(path), true)],
            None => vec![(directory.join(format!("{name}.rs")), false), (directory.join(name).join("mod.rs"), true)],
        };
        let span = self.span(module);
        let is_gated = self.out.unit.gates.iter().any(|gate| gate.span.contains(span));
        let is_optional = is_gated || condition.is_some() || self.expansion_depth > 0;
        self.out.mounts.push(Mount { item, paths, condition, is_optional, unit: None });
    }

    pub(super) fn use_item(&mut self, item: Syntax) {
        let start = Path { root: Root::Relative, segments: Box::default(), scope: self.scope };
        if let Some(tree) = item.child(USE_TREE) {
            self.use_tree(tree, start, visibility(item));
        }
    }

    fn use_tree(&mut self, tree: Syntax, mut path: Path, visibility: Visibility) {
        let is_start = path.segments.is_empty() && matches!(path.root, Root::Relative);
        match tree.child(PATH).map(|own| self.path_unreferenced(own)) {
            Some(own) if is_start => path = own,
            Some(own) => path.segments = path.segments.into_iter().chain(own.segments).collect(),
            None if is_start && tree.has(T![::]) => path.root = Root::Global,
            None => {}
        }
        if let Some(list) = tree.child(USE_TREE_LIST) {
            return list.all::<ast::UseTree>().for_each(|inner| self.use_tree(inner, path.clone(), visibility));
        }
        if path.segments.len() > 1 && path.segments.last().is_some_and(|last| last.name == "self") {
            path.segments = path.segments[..path.segments.len() - 1].into();
        }
        let name = match tree.child(RENAME) {
            _ if tree.has(T![*]) => None,
            Some(rename) => Some(rename.child(NAME).map_or("_".into(), |name| unraw(name.text()))),
            None => Some(path.segments.last().map(|last| last.name.clone()).unwrap_or_default()),
        };
        if self.imports_derive(&path) {
            return;
        }
        let leaf = self.span(tree);
        if let (Root::Relative, Some(first)) = (&path.root, path.segments.first()) {
            self.out.unit.references.push(Reference { name: first.name.clone(), scope: self.scope.index, span: leaf });
        }
        self.current_scope().uses.push(Use { path, name, visibility, is_extern_crate: false, leaf });
    }

    pub(super) fn extern_crate(&mut self, item: Syntax) {
        let Some(krate) = item.child(NAME_REF) else { return };
        let prefix = self.locate(krate);
        let segment = Segment::new(unraw(krate.text()), prefix);
        let name = item
            .child(RENAME)
            .and_then(|rename| rename.child(NAME))
            .map_or(segment.name.clone(), |name| unraw(name.text()));
        let path = Path { root: Root::Global, segments: [segment].into(), scope: self.scope };
        let visibility = visibility(item);
        self.current_scope().uses.push(Use {
            path,
            name: Some(name),
            visibility,
            is_extern_crate: true,
            leaf: prefix.span,
        });
    }
}
