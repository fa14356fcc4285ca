//! Adds and removes `use` lines.

mod place;
mod prune;

use std::collections::BTreeSet;
use std::ops::Range;

use alloctune_analysis::{Edit, FileId, Import, Orphan, SourceFile, Sources, Span};
use ra_ap_syntax::ast::{self, HasModuleItem};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, TextRange};

use crate::claims::conflict;
use crate::compose::Owned;
use crate::lines::BOM;

/// The edits that add `imports`, and drop the `orphans` that `applied` leaves with no reference.
pub(crate) fn edits(
    sources: &Sources,
    applied: &[Owned],
    imports: &[Owned<Import>],
    orphans: &[Owned<Orphan>],
) -> Vec<Owned> {
    let is_replaced = |reference: &Span| {
        applied.iter().any(|edit| matches!(edit.item, Edit::Replace { span, .. } if span.contains(*reference)))
    };
    let in_use: BTreeSet<Span> = orphans
        .iter()
        .map(|it| &it.item)
        .filter(|it| !it.references.iter().all(is_replaced))
        .map(|it| it.leaf)
        .collect();
    let gone = || orphans.iter().filter(|orphan| !in_use.contains(&orphan.item.leaf));
    let unused: Vec<Owned<Span>> =
        gone().map(|orphan| Owned { item: orphan.item.leaf, owners: orphan.owners.clone() }).collect();
    let narrowed = gone().filter_map(|orphan| {
        let left = orphan.item.gated.iter().filter(|(reference, _)| !is_replaced(reference));
        Some(Owned { item: for_any(left.map(|(_, import)| import))?, owners: orphan.owners.clone() })
    });
    let imports = &imports.iter().cloned().chain(narrowed).collect::<Vec<Owned<Import>>>();
    let files: BTreeSet<FileId> =
        imports.iter().map(|import| import.item.module.file).chain(unused.iter().map(|leaf| leaf.item.file)).collect();

    let mut edits = Vec::new();
    for id in files {
        let file = Parsed::new(sources, id);
        let mut pruned = prune::Pruned::new(&file, &unused);
        // A rule that edits a `use` line itself has the last word on it.
        pruned.edits.retain(|removal| !applied.iter().any(|edit| conflict(&edit.item, &removal.item)));
        let added = place::imports(&file, imports, &pruned);
        pruned.close_gaps(&file, &added);
        edits.extend(added.into_iter().chain(pruned.edits));
    }
    edits
}

/// One import that is there whenever one of these, which differ only in their `cfg`, would be.
fn for_any<'a>(mut imports: impl Iterator<Item = &'a Import> + Clone) -> Option<Import> {
    let predicates: BTreeSet<&str> = imports.clone().filter_map(|import| import.cfg.as_deref()).collect();
    let cfg = match Vec::from_iter(predicates)[..] {
        [only] => only.to_owned(),
        ref several => format!("any({})", several.join(", ")),
    };
    imports.next().map(|first| Import { cfg: Some(cfg), ..first.clone() })
}

/// The edit that declares `extern crate name;` in a crate root, unless the root or an edit in `applied` does.
///
/// A declaration for all builds takes the place of an applied one for tests alone.
pub(crate) fn extern_crate(
    sources: &Sources,
    root: FileId,
    name: &str,
    under_test: bool,
    applied: &mut Vec<Owned>,
) -> Option<Edit> {
    let line = format!("extern crate {name};");
    let for_tests = format!("#[cfg(test)]\n{line}");
    let inserts = |edit: &Owned, line: &str| matches!(&edit.item, Edit::Replace { span, text } if span.file == root && text.contains(line));
    if !under_test {
        applied.retain(|edit| !inserts(edit, &for_tests));
    }
    if applied.iter().any(|edit| inserts(edit, &line)) {
        return None;
    }
    let file = Parsed::new(sources, root);
    let crates: Vec<ast::ExternCrate> = file.tree.syntax().children().filter_map(ast::ExternCrate::cast).collect();
    if crates.iter().any(|declared| declared.name_ref().is_some_and(|declared| declared.text() == name)) {
        return None;
    }
    let line = if under_test { for_tests } else { line };
    Some(match (crates.last(), file.tree.items().next()) {
        (Some(last), _) => place::after(&file, last.syntax(), &[&line]),
        (None, Some(first)) => place::before(&file, range(first.syntax()).start, &[&line, ""]),
        (None, None) => file.replace(file.text.len()..file.text.len(), format!("\n{line}\n")),
    })
}

/// A file's syntax tree, whose offsets are those of the saved text.
pub fn parse(source: &SourceFile) -> ast::SourceFile {
    let blanked = source.text.strip_prefix(BOM).map(|body| " ".repeat(BOM.len()) + body);
    ast::SourceFile::parse(blanked.as_deref().unwrap_or(&source.text), source.edition).tree()
}

struct Parsed<'a> {
    id: FileId,
    text: &'a str,
    tree: ast::SourceFile,
}

impl<'a> Parsed<'a> {
    fn new(sources: &'a Sources, id: FileId) -> Self {
        Parsed { id, text: &sources[id].text, tree: parse(&sources[id]) }
    }

    fn replace(&self, bytes: Range<usize>, text: String) -> Edit {
        Edit::Replace { span: Span { file: self.id, start: bytes.start as u32, end: bytes.end as u32 }, text }
    }

    /// The nodes around a span, innermost first.
    fn around(&self, span: Span) -> impl Iterator<Item = SyntaxNode> {
        self.tree.syntax().covering_element(TextRange::new(span.start.into(), span.end.into())).ancestors()
    }
}

fn range(node: &SyntaxNode) -> Range<usize> {
    node.text_range().into()
}

/// Where an item starts if its attributes and docs count, but not the plain comments that the parser attaches to it.
fn start_below_comments(item: &SyntaxNode) -> usize {
    let mut parts = item.children_with_tokens();
    let first = parts.find(|part| match part.kind() {
        SyntaxKind::WHITESPACE => false,
        SyntaxKind::COMMENT => part
            .as_token()
            .cloned()
            .and_then(<ast::Comment as ra_ap_syntax::AstToken>::cast)
            .is_some_and(|it| it.is_doc()),
        _ => true,
    });
    first.map_or(range(item).start, |part| part.text_range().start().into())
}
