//! Runs a derive on items of our choice, with stable Rust.
//!
//! Only its own crate can call the function behind a derive. So a copy of that crate gains a macro which calls it and
//! saves the result, and a second crate uses that macro once for each item.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use alloctune_analysis::{DeriveCall, Expansion};
use cargo_metadata::{DependencyKind, Package};
use toml_edit::{Array, DocumentMut, value};

use super::provider::Provider;
use crate::cargo::{Build, Cargo, folder_of};
use crate::draft::hash_of;
use crate::{Error, Lab};

const HOOK: &str = include_str!("../../injected/derive.rs");

/// The expansions of those calls on which the derive works.
pub(super) fn expand(
    lab: &Lab<'_>,
    provider: &Provider<'_>,
    calls: &[&DeriveCall],
) -> Result<Vec<(DeriveCall, Expansion)>, Error> {
    let identity = hash_of((&provider.package.id.repr, &provider.derive.function));
    let folder = lab.scratch.temporary(&format!("derive-{identity:x}"));
    if !folder.exists() {
        lay_out(lab, provider, &folder).map_err(Error::file("write", &folder))?;
    }
    let answers = tempfile::tempdir_in(&folder).map_err(Error::file("write", &folder))?;
    let question =
        |(number, call): (usize, &&DeriveCall)| format!("provider::alloctune! {{ {number} {}\n}}\n", call.input);
    let questions: String = calls.iter().enumerate().map(question).collect();
    fs::write(folder.join("questions.rs"), questions).map_err(Error::file("write", &folder))?;

    let cargo = Cargo { manifest: Some(folder.join("Cargo.toml")), target: None, ..lab.scratch.cargo.clone() };
    let mut command = cargo.compile("check");
    lab.scratch.cap_lints(&mut command);
    Build::run(command.env("ALLOCTUNE_ANSWERS", answers.path()))?;
    let answer = |(number, &call): (usize, &&DeriveCall)| {
        let code = fs::read_to_string(answers.path().join(number.to_string())).ok()?;
        let (helpers, provider) = (provider.derive.helpers.clone(), provider.library.name.replace('-', "_"));
        Some((call.clone(), Expansion { code, provider, helpers }))
    };
    Ok(calls.iter().enumerate().filter_map(answer).collect())
}

fn lay_out(lab: &Lab<'_>, provider: &Provider<'_>, folder: &Path) -> io::Result<()> {
    let Provider { package, library, features, source, derive } = provider;
    let original = |path: &Path| lab.scratch.original(path);
    let home = original(folder_of(package.manifest_path.as_std_path()));
    let root = original(library.src_path.as_std_path());
    // A root outside its package loses its modules, and so fails to build.
    let within: &Path = root.strip_prefix(&home).unwrap_or(Path::new("lib.rs"));
    // Cargo tells members apart by their paths within their workspace, and all rigs share one target folder.
    let name = folder.file_name().expect("it was joined").to_string_lossy();
    let copy = folder.join(&*name);
    link_all_but(&home, &copy, within)?;
    fs::write(copy.join(within), format!("{source}\n{}", HOOK.replace("the_derive", &derive.function)))?;
    fs::write(copy.join("Cargo.toml"), manifest_of(package, within, &library.edition.to_string()))?;

    let mut manifest: DocumentMut = ASKER.parse().expect("it is TOML");
    manifest["dependencies"]["provider"]["path"] = value(&*name);
    manifest["dependencies"]["provider"]["package"] = value(package.name.as_str());
    manifest["dependencies"]["provider"]["features"] = value(Array::from_iter(features.iter().copied()));
    fs::write(folder.join("Cargo.toml"), manifest.to_string())?;
    // The same versions are built already.
    fs::copy(lab.scratch.path(&lab.project.root().join("Cargo.lock")), folder.join("Cargo.lock")).map(drop)
}

const ASKER: &str = r#"
workspace = {}
package = { name = "alloctune-questions", version = "0.0.0", edition = "2021" }
lib.path = "questions.rs"
dependencies.provider = { default-features = false }
"#;

/// Mirrors a package with links, and leaves room for a manifest and for one file.
fn link_all_but(home: &Path, copy: &Path, file: &Path) -> io::Result<()> {
    for folder in file.ancestors().skip(1) {
        fs::create_dir_all(copy.join(folder))?;
        for entry in fs::read_dir(home.join(folder))? {
            let path = folder.join(entry?.file_name());
            if !file.starts_with(&path) && !path.ends_with("Cargo.toml") {
                symlink(home.join(&path), copy.join(&path))?;
            }
        }
    }
    Ok(())
}

/// A manifest for the package that inherits nothing, and works in any folder.
fn manifest_of(package: &Package, root: &Path, edition: &str) -> String {
    let mut manifest = DocumentMut::new();
    manifest["package"]["name"] = value(package.name.as_str());
    manifest["package"]["version"] = value(package.version.to_string());
    manifest["package"]["edition"] = value(edition);
    manifest["package"]["build"] = value(false);
    manifest["lib"]["path"] = value(&*root.to_string_lossy());
    manifest["lib"]["proc-macro"] = value(true);
    for (feature, implied) in &package.features {
        manifest["features"][feature] = value(Array::from_iter(implied));
    }
    for dependency in package.dependencies.iter().filter(|it| it.kind == DependencyKind::Normal) {
        let platform = dependency.target.as_ref().map_or("cfg(all())".to_owned(), ToString::to_string);
        let entry =
            &mut manifest["target"][&platform]["dependencies"][dependency.rename.as_ref().unwrap_or(&dependency.name)];
        entry["package"] = value(&dependency.name);
        entry["optional"] = value(dependency.optional);
        entry["default-features"] = value(dependency.uses_default_features);
        entry["features"] = value(Array::from_iter(&dependency.features));
        match &dependency.path {
            Some(folder) => entry["path"] = value(folder.as_str()),
            None => entry["version"] = value(dependency.req.to_string()),
        }
    }
    manifest.to_string()
}
