//! Turns the examples in a file's doc comments into code with the same offsets, so that edits land in the comments.

use std::ops::Range;

const OPENING: &str = "fn f(){";

/// Whether rustdoc compiles an example whose opening fence is followed by `info`, and expects that to succeed.
fn is_compiled(info: &str) -> bool {
    let mut words = info.split([',', ' ', '\t']).filter(|word| !word.is_empty());
    words.all(|word| matches!(word, "rust" | "should_panic" | "no_run" | "test_harness") || word.starts_with("edition"))
}

/// Follows a file's doc comments from line to line.
#[derive(Default)]
struct Comments {
    /// Within `/** */` or `/*! */`: whether its lines start with a star, once the first fence has told.
    block: Option<Option<bool>>,
}

impl Comments {
    /// What a line adds to a doc comment, if it is part of one. That ends where the line's text does.
    fn content<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let line = line.trim();
        let Some(has_stars) = &mut self.block else {
            let opens_block = ["/**", "/*!"].iter().any(|marker| line.starts_with(marker)) && !line.contains("*/");
            self.block = opens_block.then_some(None);
            let is_between_comments = line.is_empty() || line.starts_with("//") || line.starts_with('#');
            let text = ["///", "//!"].iter().find_map(|marker| line.strip_prefix(marker));
            return text.map(str::trim_start).or(is_between_comments.then_some(""));
        };
        if line.ends_with("*/") && !line.contains("/*") {
            self.block = None;
            return None;
        }
        if line.contains("```") || line.contains("~~~") {
            has_stars.get_or_insert(line.starts_with('*'));
        }
        Some(line.strip_prefix('*').filter(|_| *has_stars == Some(true)).unwrap_or(line).trim_start())
    }
}

/// An example whose end has not been reached.
#[derive(Clone, Copy)]
struct Open<'a> {
    /// The run of backticks or tildes, which only as long a run closes.
    fence: &'a str,
    /// Where its function starts, if it is compiled.
    start: Option<usize>,
}

/// The fence that a line starts with, and what follows it.
fn fence_of(content: &str) -> Option<(&str, &str)> {
    let mark = content.chars().next().filter(|it| matches!(it, '`' | '~'))?;
    let (fence, info) = content.split_at(content.len() - content.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some((fence, info))
}

/// The text with each example as a function, and all else blank. Also returns where those functions lie.
pub(super) fn examples(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut code, mut comments) = (String::with_capacity(text.len()), Comments::default());
    let (mut open, mut functions): (Option<Open>, Vec<Range<usize>>) = Default::default();
    for line in text.split_inclusive('\n') {
        let (start, content) = (code.len(), comments.content(line));
        let fence = content.and_then(fence_of);
        // An example that is not closed ends with its comment.
        let ends = open.take_if(|it| content.is_none() || fence.is_some_and(|(own, _)| own.starts_with(it.fence)));
        let kept = match content.filter(|_| open.is_some_and(|it| it.start.is_some())) {
            None | Some("#") => "",
            Some(content) => content.strip_prefix("# ").unwrap_or(content),
        };
        let end = line.trim_end().len();
        code.extend(std::iter::repeat_n(' ', end - kept.len()));
        code.push_str(kept);
        code.extend(std::iter::repeat_n('\n', line.len() - end));
        match (ends, open, fence) {
            (Some(Open { start: Some(first), .. }), ..) => {
                code.replace_range(start..=start, "}");
                functions.push(first..start + 1);
            }
            (None, None, Some((fence, info))) => {
                // A bare fence is shorter than the opening, which then takes some of the blanks before it.
                let is_blank = |at: &usize| code.get(*at..).is_some_and(|room| room.trim().is_empty());
                let start = code.len().checked_sub(OPENING.len()).filter(is_blank).filter(|_| is_compiled(info));
                start.inspect(|&at| code.replace_range(at.., OPENING));
                open = Some(Open { fence, start });
            }
            _ => {}
        }
    }
    functions.extend(open.and_then(|it| Some(it.start?..code.len())));
    (code, functions)
}

/// Blanks each of the functions that does not parse by itself. Those examples are only run, not edited.
pub(super) fn keep_parsing(code: &str, functions: &[Range<usize>], parses: impl Fn(&str) -> bool) -> String {
    let mut kept = code.to_owned();
    for function in functions.iter().filter(|&it| !parses(&code[it.clone()])) {
        kept.replace_range(function.clone(), &" ".repeat(function.len()));
    }
    kept
}
