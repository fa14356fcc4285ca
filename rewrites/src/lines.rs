//! Lines of text as it is saved: with a BOM, CRLF or neither.

use similar::{ChangeTag, TextDiff};

pub(crate) const BOM: &str = "\u{feff}";

/// The ending of the first line.
pub(crate) fn line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The text with no BOM and with LF line endings.
pub(crate) fn plain(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

/// Gives the plain text `new` the BOM and line endings of `saved`. Unchanged lines keep their own ending.
pub(crate) fn saved_like(saved: &str, new: &str) -> String {
    let body = saved.strip_prefix(BOM).unwrap_or(saved);
    let saved_lines: Vec<&str> = body.split_inclusive('\n').collect();
    let old = plain(saved);
    let [old_lines, new_lines] = [&old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut text = saved[..saved.len() - body.len()].to_owned();
    for change in TextDiff::from_slices(&old_lines, &new_lines).iter_all_changes() {
        match (change.tag(), change.old_index()) {
            (ChangeTag::Equal, Some(line)) => text.push_str(saved_lines[line]),
            (ChangeTag::Insert, _) => text.push_str(&change.value().replace('\n', line_ending(saved))),
            _ => {}
        }
    }
    text
}

/// The white space before `offset`, if nothing else precedes it on its line.
pub(crate) fn indentation(text: &str, offset: usize) -> Option<&str> {
    let line = text[..offset].rsplit('\n').next()?.trim_start_matches(BOM);
    line.trim().is_empty().then_some(line)
}

/// Where the next line starts, if only white space follows `offset` on its line.
pub(crate) fn next_line(text: &str, offset: usize) -> Option<usize> {
    let (rest, _) = text[offset..].split_once('\n')?;
    rest.trim().is_empty().then_some(offset + rest.len() + 1)
}
