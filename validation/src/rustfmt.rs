//! Runs the user's rustfmt on text that is not saved yet.

use std::env;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use alloctune_analysis::Edition;
use alloctune_rewrites::Formatter;

/// The rustfmt that `cargo fmt` would run.
#[derive(Clone, Copy, Debug)]
pub struct Rustfmt;

impl Formatter for Rustfmt {
    fn format(&self, path: &Path, edition: Edition, text: &str) -> Option<String> {
        let mut input = tempfile::tempfile().ok()?;
        input.write_all(text.as_bytes()).and_then(|()| input.rewind()).ok()?;
        // On standard input, rustfmt follows no `mod` and looks for its settings from the current folder upwards.
        let mut command = Command::new(env::var_os("RUSTFMT").unwrap_or_else(|| "rustfmt".into()));
        command.arg(format!("--edition={edition}")).current_dir(path.parent()?).stdin(input);
        let output = command.output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok().filter(|text| !text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_settings_above_the_file_and_its_edition() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("src")).unwrap();
        std::fs::write(root.path().join("rustfmt.toml"), "hard_tabs = true\n").unwrap();
        let format =
            |edition| Rustfmt.format(&root.path().join("src/lib.rs"), edition, "mod gone;\nfn f(){let async=1;}");
        assert_eq!(format(Edition::Edition2015).unwrap(), "mod gone;\nfn f() {\n\tlet async = 1;\n}\n");
        assert_eq!(format(Edition::Edition2021), None);
    }
}
