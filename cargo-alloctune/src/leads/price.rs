//! Weighs what a fix does to the code against what it saves.

use alloctune_analysis::{Candidate, Edit, Finding, Remedy, Rule, Sources};

/// The rules whose fixes trade simple or flexible code for speed, or only spare a buffer the few steps in which it grows.
const ALWAYS: [Rule; 5] = [Rule::PooledBox, Rule::WeaklessRc, Rule::LocalArc, Rule::LoopBuffer, Rule::Capacity];
/// The rules that save one allocation on each run, however much data there is.
const SMALL_SAVERS: [Rule; 4] = [Rule::TempString, Rule::OwnedKey, Rule::ReusedBox, Rule::StackObject];
/// How many words new statements may add for each of several sites that gain: enough for `let entry = ..;`.
const MOST_WORDS_FOR_A_SITE: usize = 4;

/// Whether the change costs more than it is sure to save, or gives up something that may be there for a reason.
pub fn is_high(finding: &Finding, sources: &Sources) -> bool {
    let saves_little = SMALL_SAVERS.contains(&finding.rule);
    let allowance = if finding.sites.len() > 1 { (MOST_WORDS_FOR_A_SITE * finding.sites.len()) as isize } else { 0 };
    let is_costly = |fix: &Candidate| {
        let (has_more_statements, words) = (growth(fix, sources, statements) > 0, growth(fix, sources, words));
        let only_moves_copy =
            finding.rule == Rule::NeedlessClone && fix.edits.iter().any(|edit| added(edit, sources, copies) > 0);
        !fix.requirements.is_empty()
            || only_moves_copy
            || if saves_little { has_more_statements || words >= 0 } else { has_more_statements && words > allowance }
    };
    ALWAYS.contains(&finding.rule)
        || match &finding.fixes {
            Ok(fixes) => fixes.iter().all(is_costly),
            Err(_) => saves_little || matches!(finding.rule.remedy(), Remedy::Unbox | Remedy::Fuse),
        }
}

/// How much more of something the code has after the fix.
fn growth(fix: &Candidate, sources: &Sources, count: fn(&str) -> usize) -> isize {
    fix.edits.iter().map(|edit| added(edit, sources, count)).sum()
}

fn added(edit: &Edit, sources: &Sources, count: fn(&str) -> usize) -> isize {
    match edit {
        // An import is no part of the code that is read.
        Edit::Replace { text, .. } if text.trim_start().starts_with("use ") => 0,
        Edit::Replace { span, text } => count(text) as isize - count(sources.text(*span)) as isize,
        Edit::Wrap { before, after, .. } => (count(before) + count(after)) as isize,
    }
}

fn copies(code: &str) -> usize {
    [".clone", ".to_owned(", ".to_string(", ".to_vec("].iter().map(|call| code.matches(call).count()).sum()
}

fn words(code: &str) -> usize {
    // A `\n` is no word, and `writeln!` takes one away.
    code.replace("\\n", " ").split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).count()
}

/// A function counts as one.
fn statements(code: &str) -> usize {
    code.matches(';').count() + code.matches("fn ").count()
}
