//! The report that `fix` ends with.

use alloctune_reports::{Format, Level, Report, Table};
use alloctune_validation::{Entry, Project, Tuning, Verdict, counted};

use crate::diagnostics::Describer;

/// People get a table, and programs a diagnostic for each fix.
pub fn report(project: &Project, tuning: &Tuning, format: Format, written: bool) -> Report {
    let mut report = Report { command: "fix", ..Report::default() };
    let mut entries: Vec<&Entry> = tuning.entries.iter().collect();
    entries.sort_by_key(|entry| (entry.verdict != Verdict::Kept, std::cmp::Reverse(entry.workload_runs)));
    let mut table = Table::new(&["Rule", "Where", "Fix", "Run by", "Result"]);
    for entry in entries {
        let (finding, fix) = (entry.fix.finding(), &entry.fix.candidate().summary);
        let mut describer = Describer::new(project, &entry.fix.stage.analysis.sources);
        let (run_by, result) = (run_by(entry), result(&entry.verdict));
        if matches!(format, Format::Human | Format::Markdown) {
            let place = describer.locate(finding.span).to_string();
            table.rows.push(vec![finding.rule.name().to_owned(), place, fix.clone(), run_by, result]);
        } else {
            let mut diagnostic = describer.describe(finding, Level::Note);
            diagnostic.notes = vec![format!("fix: {fix}"), format!("run by: {run_by}")];
            diagnostic.label = result;
            report.diagnostics.push(diagnostic);
        }
    }
    report.tables.extend((!table.rows.is_empty()).then_some(table));
    report.summary = sentences(project, tuning, written);
    report
}

fn run_by(entry: &Entry) -> String {
    let workload = entry.workload_runs.filter(|&runs| runs > 0).map(|runs| format!("workload ({runs}x)"));
    let tests = entry.test_runs.filter(|&runs| runs > 0).map(|_| "tests".to_owned());
    let both: Vec<String> = workload.into_iter().chain(tests).collect();
    match (entry.workload_runs, entry.test_runs) {
        _ if !both.is_empty() => both.join(", "),
        (_, Some(_)) => "nothing".to_owned(),
        (Some(_), None) => "no workload".to_owned(),
        (None, None) => "unknown".to_owned(),
    }
}

fn result(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Kept => "kept".to_owned(),
        Verdict::Dropped(reason) => format!("dropped: {}", reason.text),
        Verdict::HeldBack(why) => format!("held back: {why}"),
    }
}

fn sentences(project: &Project, tuning: &Tuning, written: bool) -> Vec<String> {
    let fixes = |count| counted(count, "fix", "fixes");
    let kept = tuning.entries.iter().filter(|entry| entry.verdict == Verdict::Kept).count();
    let files = counted(tuning.changes.len(), "file", "files");
    let mut sentences = vec![match (tuning.entries.len(), kept) {
        (0, _) => "Nothing to do.".to_owned(),
        (tried, 0) => format!("Kept none of {}; no file changed.", fixes(tried)),
        (tried, _) if written => format!("Kept {kept} of {}, and changed {files}.", fixes(tried)),
        (tried, _) => format!("Kept {kept} of {}; the patch changes {files}.", fixes(tried)),
    }];
    for added in &tuning.added {
        sentences.push(format!("{} now depends on `{}`.", project.package(added.package).name, added.name));
    }
    sentences.extend(tuning.summary.iter().cloned());
    if tuning.recalled > 0 {
        sentences.push(format!("Skipped {} that the last run dropped; --retry tries again.", fixes(tuning.recalled)));
    }
    if tuning.blocked > 0 {
        let findings = counted(tuning.blocked, "finding has", "findings have");
        sentences.push(format!("{findings} no fix; `cargo alloctune check` says why."));
    }
    sentences
}
