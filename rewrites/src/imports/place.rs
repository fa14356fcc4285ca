//! Chooses where a new `use` line goes.

use std::collections::BTreeMap;

use alloctune_analysis::{Edit, Import, Span};
use ra_ap_syntax::ast::{self, HasAttrs, HasVisibility, Item, Use, UseTree};
use ra_ap_syntax::{AstNode, SyntaxNode};

use super::prune::Pruned;
use super::{Parsed, range, start_below_comments};
use crate::compose::Owned;
use crate::lines::{indentation, next_line};

/// Where an import comes from, in the order in which paragraphs of imports are usually written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Standard,
    External,
    Local,
}

impl Origin {
    fn of(path: &str) -> Origin {
        match path.trim_start_matches("::").split("::").next() {
            Some("std" | "core" | "alloc") => Origin::Standard,
            Some("crate" | "self" | "super") => Origin::Local,
            _ => Origin::External,
        }
    }
}

/// A private `use` item of the module.
struct Line {
    item: Use,
    path: String,
    removed: bool,
}

/// The insertions for those `imports` that belong in `file` and are not there yet.
pub(super) fn imports(file: &Parsed, imports: &[Owned<Import>], pruned: &Pruned) -> Vec<Owned> {
    let mut wanted: BTreeMap<(Span, Origin), Vec<&Owned<Import>>> = BTreeMap::new();
    for import in imports.iter().filter(|import| import.item.module.file == file.id) {
        wanted.entry((import.item.module, Origin::of(&import.item.path))).or_default().push(import);
    }
    let mut edits = Vec::new();
    for ((module, origin), mut imports) in wanted {
        let body =
            file.around(module).find(|node| ast::ItemList::can_cast(node.kind()) && range(node) == module.range());
        let body = body.unwrap_or_else(|| file.tree.syntax().clone());
        let paragraphs = paragraphs(file, &body, pruned);
        imports
            .retain(|import| !paragraphs.iter().flatten().any(|line| provides(&line.item, &import.item.path, pruned)));
        imports.sort_by_key(|import| &import.item.path);
        let statement = |import: &Owned<Import>| match &import.item.cfg {
            Some(cfg) => format!("#[cfg({cfg})]\nuse {};", import.item.path),
            None => format!("use {};", import.item.path),
        };
        if let Some(home) = home(&paragraphs, origin) {
            edits.extend(imports.iter().map(|import| Owned {
                item: among(file, home, &import.item.path, &statement(import)),
                owners: import.owners.clone(),
            }));
        } else if !imports.is_empty() {
            let statements: Vec<String> = imports.iter().map(|import| statement(import)).collect();
            let statements: Vec<&str> = statements.iter().map(String::as_str).collect();
            edits.push(Owned {
                item: new_paragraph(file, &body, &paragraphs, origin, &statements),
                owners: imports.iter().flat_map(|import| &import.owners).copied().collect(),
            });
        }
    }
    edits
}

/// The runs of private `use` items that no blank line or other item parts.
fn paragraphs(file: &Parsed, body: &SyntaxNode, pruned: &Pruned) -> Vec<Vec<Line>> {
    let mut paragraphs: Vec<Vec<Line>> = Vec::new();
    let mut previous_end = None;
    for item in body.children().filter_map(Use::cast).filter(|item| item.visibility().is_none()) {
        let Some(tree) = item.use_tree() else { continue };
        let bytes = range(item.syntax());
        let continues = previous_end.is_some_and(|end| file.text[end..bytes.start].matches('\n').count() <= 1);
        previous_end = Some(bytes.end);
        let line = Line { path: tree.syntax().to_string(), removed: pruned.removes(&tree), item };
        match paragraphs.last_mut().filter(|_| continues) {
            Some(paragraph) => paragraph.push(line),
            None => paragraphs.push(vec![line]),
        }
    }
    paragraphs
}

/// Whether `item` imports `path` in every configuration, and still will.
fn provides(item: &Use, path: &str, pruned: &Pruned) -> bool {
    let trees = item.syntax().descendants().filter_map(UseTree::cast);
    let mut leaves = trees.filter(|tree| tree.use_tree_list().is_none() && tree.star_token().is_none());
    item.attrs().next().is_none()
        && leaves.any(|leaf| {
            let prefixes = leaf.syntax().ancestors().filter_map(UseTree::cast).filter_map(|tree| tree.path());
            let mut parts: Vec<String> = prefixes.map(|prefix| prefix.to_string()).collect();
            parts.reverse();
            let rename = leaf.rename().map(|rename| format!(" {rename}")).unwrap_or_default();
            parts.join("::") + &rename == path && !pruned.removes(&leaf)
        })
}

/// The paragraph with imports of this origin, or one that mixes origins, or one that is being removed.
fn home(paragraphs: &[Vec<Line>], origin: Origin) -> Option<&Vec<Line>> {
    let origin_of = |line: &Line| Origin::of(&line.path);
    let alike = paragraphs.iter().find(|lines| lines.iter().any(|line| origin_of(line) == origin));
    let mixed = || paragraphs.iter().find(|lines| lines.iter().any(|line| origin_of(line) != origin_of(&lines[0])));
    alike.or_else(mixed).or_else(|| paragraphs.iter().find(|lines| lines.iter().all(|line| line.removed)))
}

fn among(file: &Parsed, paragraph: &[Line], path: &str, statement: &str) -> Edit {
    match paragraph.iter().position(|line| line.path.as_str() > path) {
        // A comment above the first line is about the paragraph or the file.
        Some(0) => before(file, start_below_comments(paragraph[0].item.syntax()), &[statement]),
        next => after(file, paragraph[next.unwrap_or(paragraph.len()) - 1].item.syntax(), &[statement]),
    }
}

fn new_paragraph(file: &Parsed, body: &SyntaxNode, others: &[Vec<Line>], origin: Origin, lines: &[&str]) -> Edit {
    let below = |node: &SyntaxNode| after(file, node, &[&[""], lines].concat());
    let above = |offset: usize| before(file, offset, &[lines, &[""]].concat());
    let earlier = others.iter().take_while(|paragraph| Origin::of(&paragraph[0].path) < origin).flatten().last();
    if let Some(line) = earlier {
        return below(line.item.syntax());
    }
    if let Some(paragraph) = others.first() {
        return above(start_below_comments(paragraph[0].item.syntax()));
    }
    let mut members = body.children().filter(|node| !ast::Attr::can_cast(node.kind())).peekable();
    let first = members.peek().cloned();
    let declarations = members.take_while(|node| match Item::cast(node.clone()) {
        Some(Item::Module(module)) => module.item_list().is_none(),
        other => matches!(other, Some(Item::ExternCrate(_))),
    });
    match (declarations.last(), first) {
        (Some(last), _) => below(&last),
        (None, Some(first)) => above(range(&first).start),
        (None, None) => {
            let end = range(body).end - usize::from(body.parent().is_some());
            file.replace(end..end, format!("\n{}\n", lines.join("\n")))
        }
    }
}

/// Inserts `lines` above the item that starts at `offset`, or beside it if it shares its line.
pub(super) fn before(file: &Parsed, offset: usize, lines: &[&str]) -> Edit {
    match indentation(file.text, offset) {
        Some(indent) => file.replace(offset - indent.len()..offset - indent.len(), indented(indent, lines)),
        None => file.replace(offset..offset, format!("{} ", lines.join(" ").trim())),
    }
}

/// Inserts `lines` below `item` and its trailing comment, or beside it if it shares its line.
pub(super) fn after(file: &Parsed, item: &SyntaxNode, lines: &[&str]) -> Edit {
    let end = range(item).end;
    let rest = file.text[end..].lines().next().unwrap_or_default();
    let line_end = if rest.trim_start().starts_with("//") { end + rest.len() } else { end };
    match (indentation(file.text, range(item).start), next_line(file.text, line_end)) {
        (Some(indent), Some(next)) => file.replace(next..next, indented(indent, lines)),
        _ => file.replace(end..end, format!(" {}", lines.join(" ").trim())),
    }
}

fn indented(indent: &str, lines: &[&str]) -> String {
    lines.iter().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}
