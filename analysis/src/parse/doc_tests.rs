//! Turns the examples in a file's doc comments into code with the same offsets, so that edits land in the comments.

/// As long as the shortest line that can open an example, `///` and a fence.
const OPENING: &str = "fn f(){";

/// Whether rustdoc compiles an example whose opening fence is followed by `info`, and expects that to succeed.
fn is_compiled(info: &str) -> bool {
    let mut words = info.split([',', ' ', '\t']).filter(|word| !word.is_empty());
    words.all(|word| matches!(word, "rust" | "should_panic" | "no_run" | "test_harness") || word.starts_with("edition"))
}

/// The text with each example as a function, and all else blank.
pub(super) fn examples(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    // Whether the example that is open is compiled.
    let mut open: Option<bool> = None;
    for line in text.split_inclusive('\n') {
        let comment = ["///", "//!"].iter().find_map(|marker| line.trim_start().strip_prefix(marker));
        let content = comment.unwrap_or_default().trim();
        let kept = match (content.strip_prefix("```"), open) {
            (Some(info), None) => {
                open = Some(is_compiled(info));
                // A fence that ends the file has no room, and opens nothing.
                if is_compiled(info) && line.len() >= OPENING.len() { OPENING } else { "" }
            }
            (Some(_), Some(_)) => {
                if open.take() == Some(true) {
                    "}"
                } else {
                    ""
                }
            }
            (None, Some(true)) if content == "#" => "",
            (None, Some(true)) => content.strip_prefix("# ").unwrap_or(content),
            (None, _) => "",
        };
        // Each kept piece ends where its line's text does, or with the line if it is longer than the text.
        let end = line.trim_end().len().max(kept.len());
        code.extend(std::iter::repeat_n(' ', end - kept.len()));
        code.push_str(kept);
        code.extend(std::iter::repeat_n('\n', line.len() - end));
    }
    code
}
