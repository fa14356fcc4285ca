//! Leads: findings that are worth a change only where their code is hot, which the source does not show.

mod reporting;

use alloctune_analysis::{Finding, Remedy, Rule, Sources};
use alloctune_reports::{Diagnostic, Table};
use alloctune_validation::Project;
use cargo_metadata::Target;

use self::reporting::ReportingCode;
use crate::diagnostics::nearest_target;

/// Tells the leads among the findings of one analysis.
pub struct Sieve<'a> {
    project: &'a Project,
    sources: &'a Sources,
    reporting: ReportingCode<'a>,
}

impl<'a> Sieve<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Sieve<'a> {
        Sieve { project, sources, reporting: ReportingCode::new(sources) }
    }

    pub fn is_lead(&mut self, finding: &Finding) -> bool {
        let target = nearest_target(self.project.package(finding.package), &self.sources[finding.span.file].path);
        let is_aside = |it: &Target| it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build();
        has_a_price(finding) || target.is_some_and(is_aside) || self.reporting.contains(finding.span)
    }
}

/// Whether the change trades simple code for speed, or gives up a pointer that may be there for a reason.
fn has_a_price(finding: &Finding) -> bool {
    matches!(finding.rule, Rule::PooledBox | Rule::WeaklessRc | Rule::LoopBuffer)
        || match &finding.fixes {
            Ok(fixes) => fixes.iter().all(|fix| !fix.requirements.is_empty()),
            Err(_) => matches!(finding.rule.remedy(), Remedy::Unbox | Remedy::Fuse | Remedy::DropAtomics),
        }
}

/// A row for each lead that has a fix.
pub fn table(leads: &[(&Finding, Diagnostic)]) -> Table {
    let row = |(finding, diagnostic): &(&Finding, Diagnostic)| {
        let fix = finding.fixes.as_ref().ok()?.first()?;
        Some(vec![diagnostic.rule.clone(), diagnostic.location.as_ref()?.to_string(), fix.summary.clone()])
    };
    Table { rows: leads.iter().filter_map(row).collect(), ..Table::new(&["Lead", "Where", "Fix, if the code is hot"]) }
}
