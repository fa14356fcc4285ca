//! Leads: findings that are worth a change only where their code is hot, which the source does not show.

use alloctune_analysis::{Candidate, Finding, Remedy, Rule, Sources};
use alloctune_reports::{Diagnostic, Table};
use alloctune_validation::Project;

use crate::diagnostics::nearest_target;

/// Whether its fix trades simple code for speed, its pointer may be there for a reason, or its code does not ship.
pub fn is_lead(finding: &Finding, project: &Project, sources: &Sources) -> bool {
    let needs_crate = |fix: &Candidate| !fix.requirements.is_empty();
    let target = nearest_target(project.package(finding.package), &sources[finding.span.file].path);
    matches!(finding.rule, Rule::PooledBox | Rule::WeaklessRc | Rule::LoopBuffer)
        || finding.fixes.as_ref().is_ok_and(|fixes| fixes.iter().all(needs_crate))
        || (finding.fixes.is_err()
            && matches!(finding.rule.remedy(), Remedy::Unbox | Remedy::Fuse | Remedy::DropAtomics))
        || target.is_some_and(|it| it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build())
}

/// A row for each lead that has a fix.
pub fn table(leads: &[(&Finding, Diagnostic)]) -> Table {
    let row = |(finding, diagnostic): &(&Finding, Diagnostic)| {
        let fix = finding.fixes.as_ref().ok()?.first()?;
        Some(vec![diagnostic.rule.clone(), diagnostic.location.as_ref()?.to_string(), fix.summary.clone()])
    };
    Table { rows: leads.iter().filter_map(row).collect(), ..Table::new(&["Lead", "Where", "Fix, if the code is hot"]) }
}
