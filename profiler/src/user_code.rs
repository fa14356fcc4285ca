//! Decides which lines a person would change: those of the workspace's own files, less what a macro wrote for them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ra_ap_rustc_lexer::{tokenize, FrontmatterAllowed};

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

/// The items with a derive or `#[global_allocator]`, whose expansions the compiler places on the item's own lines.
fn generated_lines(text: &str) -> Vec<RangeInclusive<u64>> {
    let (mut found, mut line, mut rest, mut depth) = (Vec::new(), 1, text, 0);
    // The first line and the depth of the attribute that is being read, and of the item that one has marked.
    let (mut attribute, mut item) = (None, None);
    for token in tokenize(text, FrontmatterAllowed::No) {
        let word;
        (word, rest) = rest.split_at(token.len as usize);
        depth += i32::from(matches!(word, "(" | "[" | "{")) - i32::from(matches!(word, ")" | "]" | "}"));
        match word {
            "#" if rest.starts_with('[') => attribute = attribute.or(Some((line, depth))),
            "derive" | "global_allocator" => item = item.or(attribute),
            "]" => attribute = attribute.filter(|&(_, outer)| depth > outer),
            _ => {}
        }
        let has_ended = |&mut (_, outer): &mut (u64, i32)| depth < outer || depth == outer && matches!(word, ";" | "}");
        found.extend(item.take_if(has_ended).map(|(first, _)| first..=line));
        line += word.matches('\n').count() as u64;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deriving_item_is_generated_to_its_end_however_it_is_laid_out() {
        let text =
            "\u{feff}#[derive(Clone)]\r\nstruct A([u8; 1]);\n  #[cfg_attr(\nx, derive(Clone))] enum B {\n/// }\n\
                    #[error(\"}\")] C {},\n}\n#[inline]\nfn f() { derive(\"#[derive(A)]\"); }";
        assert_eq!(generated_lines(text), [1..=2, 3..=7]);
    }
}
