//! Traces the compiler's complaints to the edits that drew them.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;
use std::path::Path;

use alloctune_analysis::{FileId, Sources, Span};
use alloctune_rewrites::Rendering;
use cargo_metadata::CompilerMessage;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use crate::Lab;
use crate::cargo::Build;
use crate::suite::Excerpt;

/// The one edit group that a diagnostic points at. Its primary spans speak first, then its labels and notes.
pub(crate) fn culprit(lab: &Lab<'_>, rendering: &Rendering, diagnostic: &Diagnostic) -> Option<usize> {
    let blamed = |spans: &mut dyn Iterator<Item = &DiagnosticSpan>| {
        let calls = spans.flat_map(|span| iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span)));
        let mut groups: Vec<usize> = calls
            .flat_map(|span| {
                let path = lab.scratch.original(Path::new(&span.file_name));
                rendering.blame(&path, span.byte_start as usize..span.byte_end as usize)
            })
            .collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    };
    let mut groups = blamed(&mut diagnostic.spans.iter().filter(|span| span.is_primary));
    if groups.is_empty() {
        groups = blamed(&mut iter::once(diagnostic).chain(&diagnostic.children).flat_map(|it| &it.spans));
    }
    (groups.len() == 1).then(|| groups[0])
}

/// The place in the stage's sources that a diagnostic points at. Within a macro's expansion, that is its outermost call.
pub(crate) fn place(lab: &Lab<'_>, sources: &Sources, rendering: &Rendering, diagnostic: &Diagnostic) -> Option<Span> {
    let primary = diagnostic.spans.iter().find(|span| span.is_primary);
    let span = iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span)).last()?;
    let path = lab.scratch.original(Path::new(&span.file_name));
    source_span(sources, rendering, &path, span.byte_start as usize..span.byte_end as usize)
}

/// The same for an error in a doc test.
pub(crate) fn place_of(lab: &Lab<'_>, sources: &Sources, rendering: &Rendering, excerpt: &Excerpt) -> Option<Span> {
    let path = lab.scratch.original(&excerpt.path);
    let unedited = || sources.files.iter().find(|file| file.path == path).map(|file| &file.text);
    source_span(sources, rendering, &path, excerpt.bytes_in(rendering.files.get(&path).or_else(unedited)?)?)
}

fn source_span(sources: &Sources, rendering: &Rendering, path: &Path, rendered: Range<usize>) -> Option<Span> {
    let file = FileId(sources.files.iter().position(|file| file.path == path)? as u32);
    let bytes = rendering.source_range(path, rendered);
    Some(Span { file, start: bytes.start as u32, end: bytes.end as u32 })
}

/// A diagnostic on one line.
pub(crate) fn headline(lab: &Lab<'_>, diagnostic: &Diagnostic) -> String {
    let message = diagnostic.message.lines().next().unwrap_or_default();
    match diagnostic.spans.iter().find(|span| span.is_primary) {
        Some(span) => {
            let path = lab.scratch.original(Path::new(&span.file_name));
            format!("{message} at {}:{}", lab.relative(&path), span.line_start)
        }
        None => message.to_owned(),
    }
}

/// The errors that a target did not draw before.
pub(crate) fn new_errors<'a>(before: &Build, after: &'a Build) -> Vec<&'a CompilerMessage> {
    after.errors().filter(|error| !before.errors().any(|old| says_the_same(old, error))).collect()
}

/// The warnings that may be new: those of each lint that fires more often in a file than it did.
///
/// Counting lints, not texts, keeps an old warning old when a fix changes a type that it names.
pub(crate) fn new_warnings<'a>(before: &Build, after: &'a Build) -> Vec<&'a CompilerMessage> {
    let old = warnings_by_lint(before);
    let mut new = Vec::new();
    for (lint, warnings) in warnings_by_lint(after) {
        let old = old.get(&lint).map_or(&[][..], Vec::as_slice);
        if warnings.len() > old.len() {
            let (known, unknown): (Vec<_>, Vec<_>) =
                warnings.into_iter().partition(|warning| old.iter().any(|old| says_the_same(old, warning)));
            new.extend(if unknown.is_empty() { known } else { unknown });
        }
    }
    new
}

fn warnings_by_lint(build: &Build) -> BTreeMap<[&str; 4], Vec<&CompilerMessage>> {
    let mut warnings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for warning in build.messages.iter().filter(|it| it.message.level == DiagnosticLevel::Warning) {
        let Some(span) = warning.message.spans.iter().find(|span| span.is_primary) else { continue };
        let lint = warning.message.code.as_ref().map_or("", |code| &code.code);
        let key = [warning.target.src_path.as_str(), &warning.target.name, &span.file_name, lint];
        warnings.entry(key).or_default().push(warning);
    }
    warnings
}

fn says_the_same(a: &CompilerMessage, b: &CompilerMessage) -> bool {
    a.target.src_path == b.target.src_path && a.message.message == b.message.message
}
