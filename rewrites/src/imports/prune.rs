//! Removes unused leaves from `use` trees.

use std::collections::HashMap;
use std::ops::Range;

use alloctune_analysis::{Edit, Span};
use ra_ap_syntax::ast::{self, Use, UseTree};
use ra_ap_syntax::{AstNode, Direction, SyntaxKind, T};

use super::{Parsed, range, start_below_comments};
use crate::compose::Owned;
use crate::lines::{BOM, indentation, next_line};

/// The removals from one file.
pub(super) struct Pruned {
    pub(super) edits: Vec<Owned>,
    leaves: HashMap<UseTree, Vec<usize>>,
}

impl Pruned {
    pub(super) fn new(file: &Parsed, unused: &[Owned<Span>]) -> Self {
        let mut pruned = Pruned { edits: Vec::new(), leaves: HashMap::new() };
        let mut items: Vec<Use> = Vec::new();
        for leaf in unused.iter().filter(|leaf| leaf.item.file == file.id) {
            // A `use` inside a macro has no tree, and stays.
            let Some(tree) = file.around(leaf.item).find_map(UseTree::cast) else { continue };
            items.extend(tree.syntax().ancestors().find_map(Use::cast).filter(|item| !items.contains(item)));
            pruned.leaves.entry(tree).or_default().extend(&leaf.owners);
        }
        for item in items {
            let mut cuts = Vec::new();
            match item.use_tree() {
                Some(tree) if !pruned.removes(&tree) => pruned.cut_within(file.text, &tree, &mut cuts),
                _ => cuts.push(with_margin(file.text, start_below_comments(item.syntax())..range(item.syntax()).end)),
            }
            let trees = item.syntax().descendants().filter_map(UseTree::cast);
            let owners: Vec<usize> = trees.filter_map(|tree| pruned.leaves.get(&tree)).flatten().copied().collect();
            let removal = |cut| Owned { item: file.replace(cut, String::new()), owners: owners.clone() };
            pruned.edits.extend(joined(cuts).into_iter().map(removal));
        }
        pruned
    }

    /// Whether nothing is left of `tree`.
    pub(super) fn removes(&self, tree: &UseTree) -> bool {
        let branches: Vec<UseTree> = tree.use_tree_list().into_iter().flat_map(|list| list.use_trees()).collect();
        self.leaves.contains_key(tree) || !branches.is_empty() && branches.iter().all(|branch| self.removes(branch))
    }

    fn cut_within(&self, text: &str, tree: &UseTree, cuts: &mut Vec<Range<usize>>) {
        let Some(list) = tree.use_tree_list() else { return };
        let (dead, alive): (Vec<UseTree>, Vec<UseTree>) = list.use_trees().partition(|branch| self.removes(branch));
        for branch in &alive {
            self.cut_within(text, branch, cuts);
        }
        let Some(last_alive) = alive.last().filter(|_| !dead.is_empty()).map(|last| range(last.syntax())) else {
            return;
        };
        let has_comments = list.syntax().descendants_with_tokens().any(|part| part.kind() == SyntaxKind::COMMENT);
        let names_self =
            alive[0].path().as_ref().and_then(ast::Path::as_single_name_ref).is_some_and(|it| it.text() == "self");
        if alive.len() == 1 && !has_comments && !names_self {
            let braces = range(list.syntax());
            cuts.extend([braces.start..last_alive.start, last_alive.end..braces.end]);
            return;
        }
        let branches = dead.iter().map(|branch| {
            let Range { start, end } = range(branch.syntax());
            let mut following = branch.syntax().siblings_with_tokens(Direction::Next).skip(1);
            match following.find(|part| !part.kind().is_trivia()).filter(|part| part.kind() == T![,]) {
                Some(comma) => start..past_spaces(text, comma.text_range().end().into()),
                None if has_comments => start..end,
                None => last_alive.end..end,
            }
        });
        let runs = joined(branches.collect()).into_iter();
        cuts.extend(runs.map(|run| if run.start == last_alive.end { run } else { with_margin(text, run) }));
    }

    /// Where a whole paragraph of lines goes and nothing is `added` in its place, removes the blank line after it.
    pub(super) fn close_gaps(&mut self, file: &Parsed, added: &[Owned]) {
        for gap in joined(self.edits.iter().map(|edit| edit.item.span().range()).collect()) {
            let above = file.text[..gap.start].trim_start_matches(BOM);
            let opens_paragraph = above.is_empty()
                || above.strip_suffix('\n').is_some_and(|above| {
                    let line = above.rsplit('\n').next().unwrap_or_default().trim();
                    line.is_empty() || line.ends_with('{')
                });
            let refilled = added.iter().any(|edit| (gap.start..=gap.end).contains(&edit.item.span().range().start));
            let last = self.edits.iter_mut().find(|edit| edit.item.span().range().end == gap.end);
            if let (true, false, Some(end)) = (opens_paragraph, refilled, next_line(file.text, gap.end))
                && let Some(Owned { item: Edit::Replace { span, .. }, .. }) = last
            {
                span.end = end as u32;
            }
        }
    }
}

/// Widens a cut to its whole lines if nothing else is on them, and otherwise to the spaces on one side of it.
fn with_margin(text: &str, cut: Range<usize>) -> Range<usize> {
    match (indentation(text, cut.start), next_line(text, cut.end)) {
        (Some(indent), Some(next)) => cut.start - indent.len()..next,
        (None, Some(_)) => text[..cut.start].trim_end_matches([' ', '\t']).len()..cut.end,
        (_, None) => cut.start..past_spaces(text, cut.end),
    }
}

fn past_spaces(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start_matches([' ', '\t']).len()
}

/// Joins the ranges that overlap or touch.
fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}
