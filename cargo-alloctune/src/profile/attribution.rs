//! Which of a profile's allocations each finding accounts for.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use alloctune_analysis::{Analysis, Finding, Remedy, Span};
use alloctune_profiler::{Counts, Profile, Stack};
use alloctune_reports::SourceFile;
use ra_ap_syntax::ast::{self, AstNode, Expr};
use ra_ap_syntax::{Edition, SyntaxKind};
use similar::{DiffTag, TextDiff};

/// A speculative finding needs at least one in this many of the run's allocations.
const SPECULATION_PAYS_AT_ONE_IN: u64 = 200;
/// Inline storage pays if nine blocks in ten are this small, and no more than one in ten grows.
const SHORT_BYTES: u32 = 256;

/// A profile's stacks, matched with findings. Findings are indices into the analysis's.
pub struct Attribution<'a> {
    profile: &'a Profile,
    findings: &'a [Finding],
    /// The findings with a site at each of the profile's frames.
    claims: Vec<Vec<Claim>>,
    /// For each finding, the calls that it accounts for some of, and how many allocations that is in all.
    costs: Vec<(BTreeSet<usize>, u64)>,
}

#[derive(Clone, Copy)]
struct Claim {
    finding: usize,
    /// Whether the site is the call itself, so that what the callee allocates is the finding's too.
    is_the_call: bool,
}

impl<'a> Attribution<'a> {
    /// The files may have changed since the profile. A changed line has no allocations.
    pub fn new(profile: &'a Profile, analysis: &'a Analysis, root: &Path) -> Attribution<'a> {
        let mut sites: HashMap<_, Vec<(usize, Span)>> = HashMap::new();
        for (index, finding) in analysis.findings.iter().enumerate() {
            finding.sites.iter().for_each(|&site| sites.entry(site.file).or_default().push((index, site)));
        }
        let mut claims = vec![Vec::new(); profile.frames.len()];
        for (file, sites) in sites {
            let source = &analysis.sources[file];
            let now = SourceFile::new(root, &source.path, source.text.clone());
            let Some(then) = profile.sources.get(now.name()) else { continue };
            let lines = unchanged_lines(then, now.text());
            let sites = sites.into_iter().map(|(finding, site)| {
                (finding, site.range(), call_in(analysis.sources.text(site), site.start as usize, source.edition))
            });
            let sites: Vec<_> = sites.collect();
            for (frame, claims) in profile.frames.iter().zip(&mut claims).filter(|(it, _)| it.file == now.name()) {
                let Some(line) = lines.get(&(frame.line as usize)).and_then(|&line| now.line_range(line)) else {
                    continue;
                };
                let column = now.text()[line.clone()].char_indices().nth(frame.column.saturating_sub(1) as usize);
                let byte = line.start + column.map_or(0, |(column, _)| column);
                let claiming = sites.iter().filter(|(_, site, call)| call.as_ref().unwrap_or(site).contains(&byte));
                claims.extend(
                    claiming.map(|(finding, _, call)| Claim { finding: *finding, is_the_call: call.is_some() }),
                );
            }
        }
        let mut attribution = Attribution { profile, findings: &analysis.findings, claims, costs: Vec::new() };
        let mut costs = vec![(BTreeSet::new(), 0); analysis.findings.len()];
        for (index, call) in profile.calls.iter().enumerate() {
            for stack in &call.stacks {
                for finding in attribution.claimants(index, stack) {
                    costs[finding].0.insert(index);
                    costs[finding].1 += stack.allocations;
                }
            }
        }
        attribution.costs = costs;
        attribution
    }

    fn claimants(&self, call: usize, stack: &Stack) -> BTreeSet<usize> {
        let innermost = self.profile.calls[call].frame;
        let callees = [innermost].into_iter().chain(stack.callers.iter().copied());
        // A closure that a site calls back, as `collect` does, allocates whatever becomes of the site.
        let above = stack
            .callers
            .iter()
            .zip(callees)
            .filter(|&(_, callee)| !self.profile.frames[callee].function.ends_with("{closure}"));
        let above = above.flat_map(|(&caller, _)| &self.claims[caller]).filter(|claim| claim.is_the_call);
        self.claims[innermost].iter().chain(above).map(|claim| claim.finding).collect()
    }

    /// The allocations that a finding accounts for, or none if its fix removes no allocation.
    pub fn allocations(&self, finding: usize) -> Option<u64> {
        let remedy = self.findings[finding].rule.remedy();
        (!matches!(remedy, Remedy::LookUpOnce | Remedy::Rehash | Remedy::SwapAllocator))
            .then_some(self.costs[finding].1)
    }

    /// Whether the finding needs no run-time facts, or the profile has them.
    pub fn supports(&self, finding: usize) -> bool {
        let rule = self.findings[finding].rule;
        !self.findings[finding].is_speculative
            || self.is_hot(finding) && (rule.remedy() != Remedy::Inline || self.is_short(finding))
    }

    fn is_hot(&self, finding: usize) -> bool {
        self.costs[finding].1 * SPECULATION_PAYS_AT_ONE_IN >= self.profile.totals.allocations
    }

    fn is_short(&self, finding: usize) -> bool {
        let calls = Vec::from_iter(self.costs[finding].0.iter().copied());
        let counts: Counts = calls.iter().map(|&call| self.profile.calls[call].counts).sum();
        self.profile.size_quantile(&calls, 0.9) <= SHORT_BYTES && counts.reallocations * 10 <= counts.blocks()
    }

    /// The findings that account for some of these calls' allocations, with how many, the most first.
    pub fn findings_at(&self, calls: &[usize]) -> Vec<(&'a Finding, u64)> {
        let speaks = |&finding: &usize| self.allocations(finding).is_some() && self.supports(finding);
        let tally = self.profile.tally(calls, |call, stack| self.claimants(call, stack).into_iter().find(speaks));
        tally.into_iter().map(|(finding, allocations)| (&self.findings[finding], allocations)).collect()
    }
}

/// The bytes at which the compiler places the call that an expression ends in: a method's name, or the callee's path.
fn call_in(text: &str, start: usize, edition: Edition) -> Option<Range<usize>> {
    let mut expression = Expr::cast(Expr::parse(text, edition).syntax_node())?;
    let callee = loop {
        expression = match expression {
            Expr::RefExpr(it) => it.expr()?,
            Expr::ParenExpr(it) => it.expr()?,
            Expr::PrefixExpr(it) => it.expr()?,
            Expr::TryExpr(it) => it.expr()?,
            Expr::CastExpr(it) => it.expr()?,
            Expr::MethodCallExpr(it) => break it.name_ref()?.syntax().text_range(),
            Expr::CallExpr(it) => {
                break it.expr().filter(|it| it.syntax().kind() == SyntaxKind::PATH_EXPR)?.syntax().text_range();
            }
            Expr::MacroExpr(it) => {
                break it.macro_call().as_ref().and_then(ast::MacroCall::path)?.syntax().text_range();
            }
            _ => return None,
        };
    };
    Some(start + usize::from(callee.start())..start + usize::from(callee.end()))
}

/// The present number of each line that is as it was.
fn unchanged_lines(then: &str, now: &str) -> HashMap<usize, usize> {
    let [then, now] = [then, now].map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&then, &now);
    let equal = diff.ops().iter().filter(|operation| operation.tag() == DiffTag::Equal);
    equal.flat_map(|it| it.old_range().zip(it.new_range())).map(|(then, now)| (then + 1, now + 1)).collect()
}

#[cfg(test)]
mod tests {
    use alloctune_analysis::{FileId, PackageId, Rule};
    use alloctune_profiler::{Call, Frame};

    use super::*;

    const TEXT: &str = "let é = Box::new(parse(a.clone()));\nitems.map(|it| it.to_owned()).collect();\nvec![1];\n";

    /// A profile with one stack for each list of frames, innermost first. Stack `n` has `10^n` allocations.
    fn profile(stacks: &[&[&str]]) -> Profile {
        let mut profile = Profile { sources: [("a.rs".to_owned(), TEXT.to_owned())].into(), ..Profile::default() };
        let file = SourceFile::new(Path::new(""), Path::new("a.rs"), TEXT.to_owned());
        for (power, words) in (0..).zip(stacks) {
            let frame = profile.frames.len();
            profile.frames.extend(words.iter().map(|word| {
                let at = file.position(TEXT.find(word).unwrap());
                let function = if *word == "to_owned" { "f::{closure}" } else { "f" }.to_owned();
                Frame { file: "a.rs".to_owned(), line: at.line as u32, column: at.column as u32, function }
            }));
            let callers = (frame + 1..profile.frames.len()).collect();
            let stacks = vec![Stack { callee: String::new(), callers, allocations: 10u64.pow(power) }];
            profile.calls.push(Call { frame, counts: Default::default(), sizes: vec![], stacks });
        }
        profile
    }

    fn analysis(text: &str, site: &str) -> Analysis {
        let start = text.find(site).unwrap() as u32;
        let span = Span { file: FileId(0), start, end: start + site.len() as u32 };
        let mut analysis = Analysis::default();
        let source =
            alloctune_analysis::SourceFile { path: "/w/a.rs".into(), text: text.into(), edition: Edition::LATEST };
        analysis.sources.files.push(source);
        let [id, message, label] = Default::default();
        let (rule, package) = (Rule::BoxedField, PackageId(0));
        analysis.findings.push(Finding {
            rule,
            is_speculative: false,
            id,
            package,
            message,
            span,
            label,
            sites: vec![span],
            fixes: Ok(vec![]),
        });
        analysis
    }

    fn cost(profile: &Profile, text: &str, site: &str) -> Option<u64> {
        Attribution::new(profile, &analysis(text, site), Path::new("/w")).allocations(0)
    }

    #[test]
    fn speculation_needs_a_hot_site_whose_blocks_are_small_and_do_not_grow() {
        let hot_and_short = |all, large, reallocations| {
            let (mut profile, analysis) = (profile(&[&["vec"]]), analysis(TEXT, "vec![1]"));
            profile.totals.allocations = all;
            profile.calls[0].sizes = vec![(256, 100 - large), (257, large)];
            profile.calls[0].counts = Counts { allocations: 100 + reallocations, reallocations, ..Counts::default() };
            let attribution = Attribution::new(&profile, &analysis, Path::new("/w"));
            (attribution.is_hot(0), attribution.is_short(0))
        };
        assert_eq!(hot_and_short(200, 10, 10), (true, true));
        assert_eq!(hot_and_short(201, 11, 10), (false, false));
        assert_eq!(hot_and_short(200, 10, 11), (true, false));
    }

    #[test]
    fn a_site_gets_its_own_call_and_not_those_of_its_arguments() {
        let profile = profile(&[&["Box"], &["clone"], &["vec", "parse"], &["vec", "clone"]]);
        assert_eq!(cost(&profile, TEXT, "Box::new(parse(a.clone()))"), Some(1));
        assert_eq!(cost(&profile, TEXT, "a.clone()"), Some(1010));
    }

    #[test]
    fn a_site_does_not_get_what_its_closures_allocate() {
        let profile = profile(&[&["collect"], &["to_owned", "collect"]]);
        assert_eq!(cost(&profile, TEXT, "items.map(|it| it.to_owned()).collect()"), Some(1));
    }

    #[test]
    fn a_profile_follows_moved_lines_and_drops_changed_ones() {
        let profile = profile(&[&["clone"], &["vec"]]);
        let edited = format!("\u{feff}// New.\n{TEXT}").replace("[1]", "[2]").replace('\n', "\r\n");
        assert_eq!((cost(&profile, &edited, "a.clone()"), cost(&profile, &edited, "vec![2]")), (Some(1), Some(0)));
    }
}
