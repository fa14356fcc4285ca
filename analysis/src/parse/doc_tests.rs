//! Turns the examples in a file's doc comments into code with the same offsets, so that edits land in the comments.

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
    /// What a line adds to a doc comment. It ends where the line's text does.
    fn content<'a>(&mut self, line: &'a str) -> &'a str {
        let line = line.trim();
        let Some(has_stars) = &mut self.block else {
            let opens_block = ["/**", "/*!"].iter().any(|marker| line.starts_with(marker)) && !line.contains("*/");
            self.block = opens_block.then_some(None);
            return ["///", "//!"].iter().find_map(|marker| line.strip_prefix(marker)).unwrap_or_default().trim_start();
        };
        if line.ends_with("*/") && !line.contains("/*") {
            self.block = None;
            return "";
        }
        if line.contains("```") {
            has_stars.get_or_insert(line.starts_with('*'));
        }
        line.strip_prefix('*').filter(|_| *has_stars == Some(true)).unwrap_or(line).trim_start()
    }
}

/// The text with each example as a function, and all else blank.
pub(super) fn examples(text: &str) -> String {
    let (mut code, mut comments) = (String::with_capacity(text.len()), Comments::default());
    // Whether the example that is open is compiled.
    let mut open: Option<bool> = None;
    for line in text.split_inclusive('\n') {
        let (start, content) = (code.len(), comments.content(line));
        let fence = content.strip_prefix("```");
        let kept = match content {
            _ if fence.is_some() || open != Some(true) => "",
            "#" => "",
            _ => content.strip_prefix("# ").unwrap_or(content),
        };
        let end = line.trim_end().len();
        code.extend(std::iter::repeat_n(' ', end - kept.len()));
        code.push_str(kept);
        code.extend(std::iter::repeat_n('\n', line.len() - end));
        match (fence, open) {
            (Some(info), None) => {
                // A bare fence is shorter than the opening, which then takes some of the blanks before it.
                let is_blank = |at: &usize| code.get(*at..).is_some_and(|room| room.trim().is_empty());
                let room = code.len().checked_sub(OPENING.len()).filter(is_blank).filter(|_| is_compiled(info));
                open = Some(room.is_some());
                room.inspect(|&at| code.replace_range(at.., OPENING));
            }
            (Some(_), Some(was_compiled)) => {
                open = None;
                code.replace_range(start..=start, if was_compiled { "}" } else { " " });
            }
            (None, _) => {}
        }
    }
    code
}
