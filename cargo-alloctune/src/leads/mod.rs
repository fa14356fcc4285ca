//! Leads: findings that are worth a change only where their code is hot, which the source does not show.

mod price;
mod reporting;

use std::collections::HashMap;

use alloctune_analysis::{FileId, Finding, Sources, Span};
use alloctune_reports::{Diagnostic, Table};
use alloctune_validation::Project;
use cargo_metadata::Target;
use ra_ap_syntax::{AstNode, SyntaxNode, TextRange, ast};

use crate::diagnostics::nearest_target;

/// Tells the leads among the findings of one analysis, and parses each file at most once.
pub struct Sieve<'a> {
    project: &'a Project,
    sources: &'a Sources,
    trees: HashMap<FileId, ast::SourceFile>,
}

impl<'a> Sieve<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Sieve<'a> {
        Sieve { project, sources, trees: HashMap::new() }
    }

    pub fn is_lead(&mut self, finding: &Finding) -> bool {
        let (source, Span { file, start, end }) = (&self.sources[finding.span.file], finding.span);
        let is_aside = |it: &Target| {
            it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build() || it.is_proc_macro()
        };
        if nearest_target(self.project.package(finding.package), &source.path).is_some_and(is_aside)
            || reporting::is_module(&source.path)
            || price::is_high(finding, self.sources)
        {
            return true;
        }
        let tree = self.trees.entry(file).or_insert_with(|| alloctune_rewrites::parse(source));
        reporting::contains(&node_at(tree, TextRange::new(start.into(), end.into())))
    }
}

fn node_at(tree: &ast::SourceFile, range: TextRange) -> SyntaxNode {
    tree.syntax().covering_element(range).ancestors().next().expect("the file holds the range")
}

/// A row for each lead that has a fix.
pub fn table(leads: &[(&Finding, Diagnostic)]) -> Table {
    let row = |(finding, diagnostic): &(&Finding, Diagnostic)| {
        let fix = finding.fixes.as_ref().ok()?.first()?;
        Some(vec![diagnostic.rule.clone(), diagnostic.location.as_ref()?.to_string(), fix.summary.clone()])
    };
    Table { rows: leads.iter().filter_map(row).collect(), ..Table::new(&["Lead", "Where", "Fix, if the code is hot"]) }
}
