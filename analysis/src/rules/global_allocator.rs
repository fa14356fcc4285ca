//! Finds a binary that allocates through the system's allocator.
//!
//! It gets mimalloc, which is often faster at small blocks. The rule is opt-in: it speaks only when a flag or a setting
//! names it. `fix` tries it on each binary that is a workload (`--workload bin:NAME`), and keeps it if that runs faster.
//!
//! mimalloc is written in C, so the package then needs a C compiler, also where only its library is built. It is used on
//! Linux, macOS and Windows; other targets and Miri keep the system's allocator. It may hold more memory than that
//! does, which `fix` does not measure.
//!
//! # Before
//! ```rust,ignore
//! fn main() {
//!     println!("{:?}", vec![1, 2, 3]);
//! }
//! ```
//!
//! # After
//! ```rust,ignore
//! #[cfg(any(target_os = "linux", target_os = "macos", windows))]
//! #[cfg(not(miri))]
//! #[global_allocator]
//! static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
//!
//! fn main() {
//!     println!("{:?}", vec![1, 2, 3]);
//! }
//! ```
//!
//! # What blocks it
//! Code in the binary, or in a member that it links, could tell the allocators apart: it takes an address, which it may
//! sort by; it has a foreign function; or it has `unsafe` and gives up a block, adopts one, or asks `malloc` about the
//! heap. A `no_std` binary is left alone, and so is one that links a `#[global_allocator]` under any `cfg`. One in
//! a dependency from outside the workspace fails the build, which drops the fix.

use ra_ap_rustc_lexer::{FrontmatterAllowed, TokenKind, tokenize};
use ra_ap_syntax::{AstNode, ast};
use rustc_hash::FxHashMap;

use super::{Finder, Report};
use crate::edit::{Draft, Step};
use crate::facts::Facts;
use crate::tree::{CrateId, ItemId};
use crate::types::Sight;
use crate::{Blocker, Candidate, Condition, FileId, Library, Span, TargetKind};

pub(super) const FINDERS: &[Finder] = &[Finder::Workspace(system_allocators)];

/// What hands a block over to, or takes one over from, code that may manage it with `malloc` and `free`.
const HANDOVERS: &[&str] = &[
    "into_raw",
    "into_raw_parts",
    "leak",
    "from_raw",
    "from_raw_parts",
    "alloc_zeroed",
    "dealloc",
    "realloc",
    "Layout",
];

/// The C library's ways to inspect or tune its heap.
const HEAP_QUERIES: &[&str] = &[
    "_msize",
    "mallinfo",
    "mallinfo2",
    "malloc_info",
    "malloc_size",
    "malloc_stats",
    "malloc_trim",
    "malloc_usable_size",
    "mallopt",
    "sbrk",
];

/// The first place of each word in the workspace's part of a program. Macros that are not expanded count too.
struct Words<'a>(FxHashMap<&'a str, Span>);

impl<'a> Words<'a> {
    fn of_program(facts: &'a Facts, binary: CrateId) -> Words<'a> {
        let model = facts.model;
        let linked = model.units.iter().filter(|it| it.krate != CrateId::STD && model.are_linked(it.krate, binary));
        let mut words = FxHashMap::default();
        for file in linked.map(|unit| unit.file) {
            let text = &model.sources[file].text;
            let mut found = words_in(file, text).map(|span| (&text[span.range()], span)).peekable();
            while let Some((word, span)) = found.next() {
                if word != "extern" || found.peek().is_none_or(|(next, _)| *next != "crate") {
                    words.entry(word).or_insert(span);
                }
            }
        }
        Words(words)
    }

    fn any_of(&self, wanted: &[&str]) -> Option<Span> {
        wanted.iter().find_map(|word| self.0.get(word)).copied()
    }
}

/// The identifiers and keywords outside comments and literals.
fn words_in(file: FileId, text: &str) -> impl Iterator<Item = Span> {
    let mut end = 0;
    tokenize(text, FrontmatterAllowed::No).filter_map(move |token| {
        end += token.len;
        (token.kind == TokenKind::Ident).then_some(Span { file, start: end - token.len, end })
    })
}

fn system_allocators(facts: &Facts) -> Vec<Report> {
    let crates = (0..facts.model.crates.len() as u32).map(CrateId);
    let binaries = crates.filter(|&krate| facts.model[krate].kind == TargetKind::Bin);
    binaries.filter_map(|binary| system_allocator(facts, binary)).collect()
}

fn system_allocator(facts: &Facts, binary: CrateId) -> Option<Report> {
    let model = facts.model;
    let main = *model[binary.root()].names.get("main")?.iter().find(|&&it| model[it].function().is_some())?;
    let words = Words::of_program(facts, binary);
    if model[main.unit].no_std || words.any_of(&["global_allocator"]).is_some() {
        return None;
    }
    let target = &facts.workspace.packages[model[binary].package.0].targets[model[binary].target];
    Some(Report {
        owner: main,
        subject: "allocator".to_owned(),
        span: model[main].name_span,
        message: format!("`{}` uses the system's allocator", target.name),
        label: "mimalloc may be faster".to_owned(),
        sites: Vec::new(),
        fixes: vec![is_unobserved(facts, binary, &words).and_then(|()| install(facts, main, &words))],
    })
}

fn is_unobserved(facts: &Facts, binary: CrateId, words: &Words) -> Step {
    let unchecked = |wanted| words.any_of(&["unsafe", "extern"]).and(words.any_of(wanted));
    let model = facts.model;
    let mut linked = facts.inferred.items().filter(|item| model.are_linked(model[item.unit].krate, binary));
    let foreign = linked.find(|&item| model[item].attributes.is_foreign_facing && model[item].function().is_some());
    let observations = [
        ("C's allocator may free, or have made, the block that changes hands", unchecked(HANDOVERS)),
        ("the program inspects or tunes C's heap", unchecked(HEAP_QUERIES)),
        ("the program has a foreign function", foreign.map(|item| model[item].name_span)),
        ("the program looks at an address", facts.sighting(Sight::Address, binary, |_| true)),
    ];
    observations.into_iter().find_map(|(reason, span)| Some(Blocker::new(reason, span?))).map_or(Ok(()), Err)
}

fn install(facts: &Facts, main: ItemId, words: &Words) -> Step<Candidate> {
    let model = facts.model;
    let (file, name_span) = (model[main.unit].file, model[main].name_span);
    if model.units_in(file).len() > 1 {
        return Err(Blocker::new("another crate compiles the file", name_span));
    }
    let place = above(facts, main).ok_or_else(|| Blocker::new("a macro declares `main`", name_span))?;
    let mut name = "ALLOCATOR".to_owned();
    while words.any_of(&[&name]).is_some() {
        name.insert_str(0, "GLOBAL_");
    }
    let platforms = Library::Mimalloc.platforms().unwrap_or("all()");
    let mut draft = Draft::new(facts, "install mimalloc as the global allocator");
    draft.need(Library::Mimalloc);
    // Miri cannot call C.
    let attributes = format!("#[cfg({platforms})]\n#[cfg(not(miri))]\n#[global_allocator]");
    draft.replace(place, format!("{attributes}\nstatic {name}: mimalloc::MiMalloc = mimalloc::MiMalloc;\n\n"));
    let mut candidate = draft.finish()?;
    let binary = model.crate_of(main.unit);
    candidate.conditions.push(Condition { package: binary.package, target: binary.target, cfg: platforms.to_owned() });
    Ok(candidate)
}

/// The place above a function and its comments, if it is written at the top level of its file.
fn above(facts: &Facts, function: ItemId) -> Option<Span> {
    let (file, name) = (facts.model[function.unit].file, facts.model[function].name_span);
    let source = &facts.model.sources[file];
    let tree = ast::SourceFile::parse(&source.text.replace('\u{feff}', "   "), source.edition).tree();
    let ranges = tree.syntax().children().filter_map(ast::Fn::cast).map(|it| it.syntax().text_range());
    let mut spans = ranges.map(|range| Span { file, start: range.start().into(), end: range.end().into() });
    spans.find(|span| span.contains(name)).map(Span::head)
}
