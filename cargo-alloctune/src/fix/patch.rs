//! Writes changes as a patch that `git apply` takes in the workspace's root.

use std::path::Path;

use alloctune_validation::Change;
use similar::TextDiff;

/// With no `diff --git` lines, git reads the names from the current folder, wherever the repository's root is.
pub fn patch(root: &Path, changes: &[Change]) -> String {
    let mut patch = String::new();
    for Change { path, old, new } in changes {
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let from = if old.is_some() { quoted("a", &name) } else { "/dev/null".to_owned() };
        // Only `\n` ends a line for git.
        let [old, new] = [old.as_deref().unwrap_or(""), new].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
        patch += &diff.unified_diff().header(&from, &quoted("b", &name)).to_string();
    }
    patch
}

fn quoted(side: &str, name: &str) -> String {
    if !name.contains([' ', '"', '\\', '\t', '\n']) {
        return format!("{side}/{name}");
    }
    format!("\"{side}/{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\t', "\\t").replace('\n', "\\n"))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn git_applies_it_below_the_root_of_a_repository_whatever_the_names_and_line_endings() {
        let repository = tempfile::tempdir().unwrap();
        let root = repository.path().join("workspace");
        fs::create_dir(&root).unwrap();
        let files = [
            ("crlf.rs", Some("\u{feff}a\r\nb\r\n"), "\u{feff}a\r\nc\r\n"),
            ("with space \"größe\".rs", Some("a\rb\nno end"), "a\rc\nstill no end"),
            ("new/lib.rs", None, "a\n"),
        ];
        let changes =
            files.map(|(name, old, new)| Change { path: root.join(name), old: old.map(Into::into), new: new.into() });
        for change in &changes {
            change.old.iter().for_each(|old| fs::write(&change.path, old).unwrap());
        }
        fs::write(root.join("fix.patch"), patch(&root, &changes)).unwrap();
        for arguments in [["init", ".."], ["apply", "fix.patch"]] {
            let output = Command::new("git").args(arguments).current_dir(&root).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        for change in changes {
            assert_eq!(fs::read_to_string(change.path).unwrap(), change.new);
        }
    }
}
