//! How the runtime is delivered.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use alloctune_analysis::{Candidate, Import, Library};
use alloctune_rewrites::{is_vendored_runtime, runtime_exporting};

use crate::fixture::{Fixture, requiring};

fn vendored(name: &str) -> PathBuf {
    Path::new("/w/alloctune-runtime").join(name)
}

fn importing(fixture: &Fixture, name: &str) -> Candidate {
    let import = Import { module: fixture.whole(), path: format!("alloctune::{name}"), cfg: None };
    Candidate { imports: vec![import], ..requiring(Library::Runtime) }
}

/// A workspace that has a runtime with no modules.
fn with_bare_runtime() -> Fixture {
    let mut fixture = Fixture::new("");
    let files = fixture.render(&[requiring(Library::Runtime)]).files;
    fixture.files.extend(files);
    fixture
}

/// The files of the runtime that a fix which uses `Sc` writes.
fn written(fixture: &Fixture) -> Vec<PathBuf> {
    let files = fixture.render(&[importing(fixture, "Sc")]).files;
    files.into_keys().filter(|path| path.starts_with(vendored(""))).collect()
}

fn edit(fixture: &mut Fixture, name: &str, from: &str, to: &str) {
    let text = fixture.files.get_mut(&vendored(name)).unwrap();
    assert!(text.contains(from));
    *text = text.replace(from, to);
}

#[test]
fn the_runtime_grows_with_what_fixes_use_and_is_written_once() {
    let mut fixture = with_bare_runtime();
    assert!(is_vendored_runtime(&vendored("Cargo.toml"), &fixture));
    assert!(!is_vendored_runtime(Path::new("/w/Cargo.toml"), &fixture));
    assert!(fixture.files.contains_key(&vendored("LICENSE-MIT")));
    assert_eq!(fixture.files.keys().filter(|path| path.starts_with(vendored("src"))).count(), 1);
    edit(&mut fixture, "src/lib.rs", "\n", "\r\n");
    assert!(written(&fixture).contains(&vendored("src/lib.rs")) && written(&fixture).len() > 3);
    let files = fixture.render(&[importing(&fixture, "Sc")]).files;
    fixture.files.extend(files);
    assert_eq!(written(&fixture), [] as [PathBuf; 0]);
    assert!(fixture.render(&[requiring(Library::Runtime)]).files.is_empty(), "what earlier fixes use stays");
}

#[test]
fn the_buffers_alone_ask_for_an_older_rust() {
    let fixture = Fixture::new("");
    for (name, oldest) in [("String", "1.56"), ("format", "1.56"), ("Sc", "1.65")] {
        let manifest = &fixture.render(&[importing(&fixture, name)]).files[&vendored("Cargo.toml")];
        assert!(manifest.contains(&format!("rust-version = \"{oldest}\"")), "{name}: {manifest}");
    }
}

#[test]
fn what_the_user_edited_is_never_replaced() {
    let mut fixture = with_bare_runtime();
    edit(&mut fixture, "src/lib.rs", "The parts", "My parts");
    assert!(!written(&fixture).contains(&vendored("src/lib.rs")) && !written(&fixture).is_empty());
    edit(&mut fixture, "vendored.toml", env!("CARGO_PKG_VERSION"), "0.0.1");
    assert!(written(&fixture).is_empty(), "two releases are never mixed");
}

#[test]
fn a_later_runtime_stays_and_a_later_or_damaged_stamp_is_refused() {
    let mut fixture = with_bare_runtime();
    edit(&mut fixture, "vendored.toml", env!("CARGO_PKG_VERSION"), "99.0.0");
    assert!(written(&fixture).is_empty());
    for (from, to, complaint) in [("modules", "nodules", "damaged"), ("format = 1", "format = 2", "later")] {
        edit(&mut fixture, "vendored.toml", from, to);
        let error = fixture.project().fixes(&[&requiring(Library::Runtime)]).unwrap_err().to_string();
        assert!(error.contains("vendored.toml") && error.contains(complaint), "{error}");
    }
}

#[test]
fn a_folder_of_the_users_is_not_written_to() {
    let mut fixture = Fixture::new("");
    fixture.files.insert(vendored("Cargo.toml"), "mine".into());
    assert_eq!(fixture.project().fixes(&[&requiring(Library::Runtime)]).unwrap_err().candidates(), [0]);
}

#[test]
fn the_vendored_runtime_upsets_neither_lints_nor_formatting_nor_tests() {
    let manifest = "[package]\nname = \"demo\"\nedition = \"2021\"\n\n[workspace]\nmembers = [\".\"]\n";
    let fixture = Fixture::with_manifest(manifest, "#[must_use]\npub fn one() -> u8 {\n\t*Sc::new(1)\n}\n");
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("rustfmt.toml"), "hard_tabs = true\n").unwrap();
    save(root.path(), fixture.render(&[importing(&fixture, "Sc")]).files);
    for command in ["fmt --all --check", "clippy --workspace -- -Dwarnings -Dclippy::pedantic", "test --workspace"] {
        let mut cargo = Command::new(env!("CARGO"));
        let output =
            cargo.args(command.split(' ')).env("CARGO_TARGET_DIR", "target").current_dir(&root).output().unwrap();
        let report = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && !report.contains("warning"), "cargo {command}\n{report}");
        assert!(!report.contains("Doc-tests alloctune"));
    }
}

#[test]
fn each_module_of_the_runtime_builds_with_only_what_it_is_given() {
    let root = tempfile::tempdir().unwrap();
    let exports = include_str!("../../embedded/src/lib.rs").lines().filter_map(|line| line.strip_prefix("pub use "));
    let names = exports.filter_map(|path| path.trim_end_matches(['}', ';']).rsplit([' ', ':', '{']).next());
    let mut sizes = Vec::new();
    for files in names.map(|name| runtime_exporting(&[name])).collect::<BTreeSet<_>>() {
        let folder = root.path().join(sizes.len().to_string());
        sizes.push(files.len());
        save(&folder, files);
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2021", "--crate-type=lib", "--emit=metadata", "--cfg=feature=\"std\"", "src/lib.rs"]);
        let output = rustc.current_dir(folder).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(runtime_exporting(&["Box"]).len() < *sizes.iter().max().unwrap());
}

fn save(folder: &Path, files: impl IntoIterator<Item = (impl AsRef<Path>, String)>) {
    for (path, text) in files {
        let path = folder.join(path.as_ref().strip_prefix("/w").unwrap_or(path.as_ref()));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
