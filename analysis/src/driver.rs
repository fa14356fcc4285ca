//! Runs the rules over the facts, and turns their reports into findings.

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::allow::{Allowance, allowances};
use crate::edit::Names;
use crate::facts::Facts;
use crate::retype::Pointers;
use crate::rules::{Finder, Report};
use crate::tree::{Item, ItemId};
use crate::{Blocker, Candidate, Edit, Error, FileId, Finding, Rule, Span, TargetKind, Turn};

fn is_selected(facts: &Facts, item: ItemId) -> bool {
    facts.workspace.packages[facts.model.crate_of(item.unit).package.0].selected
}

fn finders() -> impl Iterator<Item = (Rule, Finder)> {
    Rule::ALL.iter().flat_map(|&rule| rule.finders().iter().map(move |&finder| (rule, finder)))
}

/// A family belongs to the first rule that claims it, whether or not that rule is on.
fn family_reports(facts: &Facts) -> Vec<(Rule, Report)> {
    let reports = facts.families.all().par_iter().filter_map(|family| {
        let pointers = Pointers::new(facts, family).filter(|pointers| is_selected(facts, pointers.home.0))?;
        finders().find_map(
            |(rule, finder)| {
                if let Finder::Pointers(find) = finder { Some((rule, find(&pointers)?)) } else { None }
            },
        )
    });
    reports.filter(|(rule, _)| facts.options.rules.contains(rule)).collect()
}

fn workspace_reports(facts: &Facts) -> Vec<(Rule, Report)> {
    let mut reports = Vec::new();
    for (rule, finder) in finders().filter(|(rule, _)| facts.options.rules.contains(rule)) {
        let Finder::Workspace(find) = finder else { continue };
        reports.extend(find(facts).into_iter().filter(|it| is_selected(facts, it.owner)).map(|it| (rule, it)));
    }
    reports
}

/// The reports of the plain finders, and those of the speculative ones.
///
/// All finders of a body share one [`Names`], so that no two fixes declare the same variable.
fn code_reports(facts: &Facts) -> [Vec<(Rule, Report)>; 2] {
    let is_guess = |finder: &Finder| matches!(finder, Finder::Speculative(_));
    let is_on = |(rule, finder): &(Rule, Finder)| {
        if is_guess(finder) { &facts.options.speculative_forms } else { &facts.options.rules }.contains(rule)
    };
    let mut finders: Vec<(Rule, Finder)> = finders().filter(is_on).collect();
    finders.sort_by_key(|(_, finder)| is_guess(finder));
    let items: Vec<ItemId> = facts
        .inferred
        .items()
        .filter(|&item| is_selected(facts, item) && facts.model[item].function().is_some())
        .collect();
    let reports = items.par_iter().flat_map_iter(|&item| {
        let mut reports = Vec::new();
        let runs_seldom = matches!(facts.model.crate_of(item.unit).kind, TargetKind::Test | TargetKind::BuildScript);
        let Item { attributes, span, name_span, .. } = &facts.model[item];
        // A function that another crate's macro writes has no place of its own.
        let is_ours = attributes.unknown.is_none() && span != name_span && !facts.is_test_only(item, *span);
        if let Some(code) = facts.code(item).filter(|_| is_ours) {
            let mut names = Names::new(code);
            for &(rule, finder) in finders.iter().filter(|(rule, _)| !(runs_seldom && rule.is_minor())) {
                let (Finder::Code(find) | Finder::Speculative(find)) = finder else { continue };
                let found = code.exprs().filter_map(|expr| find(code, expr, &mut names));
                let side = if is_guess(&finder) { Either::Right } else { Either::Left };
                reports.extend(found.map(|report| side((rule, report))));
            }
        }
        reports
    });
    let (plain, guesses) = reports.partition_map(|either| either);
    [plain, guesses].map(|reports| agreed(facts, reports))
}

/// A file that several crates share may mean something else in each, so all of them must agree.
fn agreed(facts: &Facts, mut reports: Vec<(Rule, Report)>) -> Vec<(Rule, Report)> {
    let edits = |report: &Report| report.fixes.iter().flatten().next().map(|fix| fix.edits.clone());
    let is_shared = |report: &Report| facts.model.units_in(report.span.file).len() > 1;
    let mut votes: FxHashMap<(Rule, Span), Vec<Option<Vec<Edit>>>> = FxHashMap::default();
    for (rule, report) in reports.iter().filter(|(_, report)| is_shared(report)) {
        votes.entry((*rule, report.span)).or_default().push(edits(report));
    }
    reports.retain(|(rule, report)| {
        votes.get(&(*rule, report.span)).is_none_or(|votes| {
            let own = edits(report);
            votes.len() >= facts.model.units_in(report.span.file).len()
                && (own.is_none() || votes.iter().all(|it| *it == own))
        })
    });
    reports
}

/// Tells apart the families of one field or variable, such as a `Vec` and its `String`s. They must change in the same
/// round, because a late fix hides what its new type holds.
fn family_mark(rule: Rule, report: &Report) -> Option<Span> {
    let fix = report.fixes.iter().flatten().next().filter(|_| rule.turn() == Turn::Late)?;
    fix.edits.iter().map(Edit::span).min()
}

/// `package/target::module::Type::item`
fn item_path(facts: &Facts, item: ItemId) -> String {
    let (model, krate) = (facts.model, facts.model.crate_of(item.unit));
    let package = &facts.workspace.packages[krate.package.0];
    let mut path = model.module_path(model[item].scope);
    let parent =
        model[item].parent.map(|parent| facts.types.signatures[parent].output.peeled().adt().unwrap_or(parent));
    path.extend(parent.into_iter().chain([item]).map(|it| model[it].name.clone()));
    format!("{}/{}::{}", package.name, package.targets[krate.target].name, path.join("::"))
}

pub(crate) fn findings(facts: &Facts) -> Result<Vec<Finding>, Error> {
    let local = || rayon::join(|| family_reports(facts), || code_reports(facts));
    let (global, (mut reports, [more, guesses])) = rayon::join(|| workspace_reports(facts), local);
    let guessed: FxHashSet<(Rule, Span)> = guesses.iter().map(|(rule, report)| (*rule, report.span)).collect();
    reports.extend(guesses.into_iter().chain(more).chain(global));
    reports.sort_by_key(|(rule, report)| (&facts.model.sources[report.span.file].path, report.span.start, *rule));
    let mut seen = FxHashSet::default();
    reports.retain(|(rule, report)| seen.insert((*rule, report.span, family_mark(*rule, report))));
    let fixable = reports.iter().filter(|(_, report)| report.fixes.iter().any(Result::is_ok));
    let removed: FxHashSet<(Rule, Span)> =
        fixable.map(|(rule, report)| (*rule, report.span)).filter(|it| !guessed.contains(it)).collect();
    reports.retain(|(rule, report)| !rule.yields_to().iter().any(|&it| removed.contains(&(it, report.span))));
    let files = facts.model.sources.files.par_iter().enumerate();
    let allowed: Vec<Vec<Allowance>> =
        files.map(|(at, source)| allowances(FileId(at as u32), source)).collect::<Result<_, _>>()?;
    let mut ordinals: FxHashMap<String, usize> = FxHashMap::default();
    let mut findings = Vec::new();
    for (rule, report) in reports {
        let mut id = format!("{}:{}:{}", rule.name(), item_path(facts, report.owner), report.subject);
        let ordinal = ordinals.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
        id.extend((*ordinal > 1).then(|| format!("#{ordinal}")));
        let is_allowed = |span: &Span| {
            allowed[span.file.0 as usize]
                .iter()
                .any(|it| it.rule.is_none_or(|it| it == rule) && it.span.contains(span.head()))
        };
        if report.sites.iter().chain([&report.span]).any(is_allowed) || facts.is_test_only(report.owner, report.span) {
            continue;
        }
        let package = facts.model.crate_of(report.owner.unit).package;
        let allocator = facts.own_allocator(facts.model[report.owner.unit].krate);
        let Report { span, message, label, sites, mut fixes, .. } = report;
        if let Some(allocator) = allocator {
            fixes = vec![Err(Blocker::new("the program's own allocator would see the change", allocator))];
        }
        let is_speculative = rule.is_speculative() || guessed.contains(&(rule, span));
        findings.push(Finding { rule, is_speculative, id, package, message, span, label, sites, fixes: best(fixes) });
    }
    Ok(findings)
}

/// The fixes that are open or, if there is none, what blocks the least demanding one.
fn best(fixes: Vec<Result<Candidate, Blocker>>) -> Result<Vec<Candidate>, Blocker> {
    match fixes.last() {
        Some(Err(blocker)) if fixes.iter().all(Result::is_err) => Err(blocker.clone()),
        _ => Ok(fixes.into_iter().flatten().collect()),
    }
}
