//! Decides which lines a person would change: those of the workspace's own files, less what a macro wrote for them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The source that allocations are charged to.
#[derive(Debug)]
pub struct UserCode {
    root: PathBuf,
    packages: Vec<PathBuf>,
    target_dir: PathBuf,
    files: RefCell<HashMap<PathBuf, Option<Rc<UserFile>>>>,
}

/// One of the user's files.
#[derive(Debug)]
pub(crate) struct UserFile {
    /// Its path from the workspace's root.
    pub(crate) name: String,
    pub(crate) text: String,
    generated: Vec<RangeInclusive<u64>>,
}

impl UserCode {
    /// The files of the packages in these folders, but not what their builds generate under `target_dir`.
    pub fn new<'a>(root: &'a Path, packages: impl IntoIterator<Item = &'a Path>, target_dir: &Path) -> UserCode {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let packages = packages.into_iter().chain([root]).map(real).collect();
        UserCode { root: real(root), packages, target_dir: real(target_dir), files: RefCell::default() }
    }

    /// The file at a path that the compiler recorded, if it is the user's.
    pub(crate) fn file(&self, path: &Path) -> Option<Rc<UserFile>> {
        self.files.borrow_mut().entry(path.to_owned()).or_insert_with(|| self.read(path).map(Rc::new)).clone()
    }

    fn read(&self, path: &Path) -> Option<UserFile> {
        let path = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
        // A vendored dependency lies inside the workspace, but under a manifest of its own.
        let package = path.ancestors().skip(1).find(|folder| folder.join("Cargo.toml").exists())?;
        if path.starts_with(&self.target_dir) || !self.packages.iter().any(|own| own == package) {
            return None;
        }
        let text = fs::read_to_string(&path).ok()?;
        let name = path.strip_prefix(&self.root).unwrap_or(&path).to_string_lossy().into_owned();
        Some(UserFile { name, generated: generated_lines(&text), text })
    }
}

impl UserFile {
    /// Whether a person wrote the code of this line. The compiler gives line 0 to code that it merged or made up.
    pub(crate) fn is_written(&self, line: u64) -> bool {
        line != 0 && !self.generated.iter().any(|lines| lines.contains(&line))
    }
}

/// The attributes whose expansions the compiler charges to the attribute's own lines.
fn generated_lines(text: &str) -> Vec<RangeInclusive<u64>> {
    let (mut found, mut lines) = (Vec::new(), (1..).zip(text.trim_start_matches('\u{feff}').lines()));
    while let Some((first, line)) = lines.find(|(_, line)| line.trim_start().starts_with("#[")) {
        let (mut attribute, mut last) = (line.to_owned(), first);
        while attribute.matches('[').count() > attribute.matches(']').count() {
            let Some((number, line)) = lines.next().filter(|&(number, _)| number < first + 64) else { break };
            (attribute, last) = (attribute + line, number);
        }
        if attribute.contains("derive(") || attribute.contains("global_allocator") {
            found.push(first..=last);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derives_are_generated_however_they_are_laid_out() {
        let text =
            "\u{feff}#[derive(Clone)]\r\nstruct A;\n  #[cfg_attr(\n x,\n derive(Clone)\n)]\n#[inline]\nf(derive(a));";
        assert_eq!(generated_lines(text), [1..=1, 3..=6]);
    }
}
