//! Weighs what a fix does to the code against what it saves.

use alloctune_analysis::{Candidate, Edit, Finding, Remedy, Rule, Sources};
use ra_ap_syntax::SyntaxNode;
use ra_ap_syntax::ast::{self, AstNode, HasLoopBody};

/// The rules that save an allocation or two on each run, however much data there is.
const SMALL_SAVERS: [Rule; 3] = [Rule::Capacity, Rule::TempString, Rule::ReusedBox];
/// How many words longer their fix may make the code: enough for `with_capacity(a.len() + b.len())`.
const MOST_ADDED_WORDS: isize = 4;

/// The methods that run a closure for each element.
const ITERATING: &[&str] =
    &["all", "any", "filter", "filter_map", "find", "flat_map", "fold", "for_each", "map", "retain", "try_for_each"];

/// Whether the change trades simple code for speed, or gives up something that may be there for a reason.
pub fn is_high(finding: &Finding, sources: &Sources) -> bool {
    let saves_little = SMALL_SAVERS.contains(&finding.rule);
    let is_clumsy = |fix| growth(fix, sources, statements) > 0 || growth(fix, sources, words) > MOST_ADDED_WORDS;
    matches!(finding.rule, Rule::PooledBox | Rule::WeaklessRc | Rule::LoopBuffer)
        || match &finding.fixes {
            Ok(fixes) => fixes.iter().all(|fix| !fix.requirements.is_empty() || saves_little && is_clumsy(fix)),
            Err(_) => {
                saves_little || matches!(finding.rule.remedy(), Remedy::Unbox | Remedy::Fuse | Remedy::DropAtomics)
            }
        }
}

/// Whether the fix saves so little that it takes a loop to pay for a change that does not shorten the code.
pub fn needs_a_loop(finding: &Finding, sources: &Sources) -> bool {
    SMALL_SAVERS.contains(&finding.rule) && finding.fixes.iter().flatten().all(|fix| growth(fix, sources, words) >= 0)
}

/// Whether a loop or an iterator in its own function repeats the code.
pub fn is_in_loop(code: &SyntaxNode) -> bool {
    let repeats = |inner: SyntaxNode| {
        let outer = inner.parent()?;
        Some(match ast::Expr::cast(outer.clone())? {
            ast::Expr::ForExpr(it) => *it.loop_body()?.syntax() == inner,
            ast::Expr::WhileExpr(_) | ast::Expr::LoopExpr(_) => true,
            ast::Expr::ClosureExpr(_) => {
                ITERATING.contains(&ast::MethodCallExpr::cast(outer.parent()?.parent()?)?.name_ref()?.text())
            }
            _ => false,
        })
    };
    code.ancestors().take_while(|it| !ast::Fn::can_cast(it.kind())).any(|it| repeats(it) == Some(true))
}

/// How much more of something the code has after the fix.
fn growth(fix: &Candidate, sources: &Sources, count: fn(&str) -> usize) -> isize {
    let added = |edit: &Edit| match edit {
        // An import is no part of the code that is read.
        Edit::Replace { text, .. } if text.trim_start().starts_with("use ") => 0,
        Edit::Replace { span, text } => count(text) as isize - count(sources.text(*span)) as isize,
        Edit::Wrap { before, after, .. } => (count(before) + count(after)) as isize,
    };
    fix.edits.iter().map(added).sum()
}

fn words(code: &str) -> usize {
    // A `\n` is no word, and `writeln!` takes one away.
    code.replace("\\n", " ").split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).count()
}

fn statements(code: &str) -> usize {
    code.matches(';').count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::leads::marked;

    #[test]
    fn a_loop_repeats_its_body_and_an_iterator_its_closure() {
        for (text, expected) in [
            ("fn f() { for a in b { if c { HERE; } } }", true),
            ("fn f() { while HERE {} }", true),
            ("fn f() { a.iter().fold(0, |b, c| { HERE }) }", true),
            ("fn f() { for a in HERE {} }", false),
            ("fn f() { a.unwrap_or_else(|| HERE) }", false),
            ("fn f() { loop { fn g() { HERE } } }", false),
        ] {
            assert_eq!(is_in_loop(&marked(text)), expected, "{text}");
        }
    }
}
