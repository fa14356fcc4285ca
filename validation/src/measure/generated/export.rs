//! Writes the benchmarks as a criterion package that stands on its own, and runs it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use alloctune_analysis::Files;
use alloctune_benchmarks::{Comparison, Model, Side, criterion_package, models_package};
use serde::Deserialize;
use toml_edit::visit_mut::{VisitMut, visit_table_like_kv_mut};
use toml_edit::{DocumentMut, Item, KeyMut, table, value};

use super::Pairing;
use super::program::{Origin, Program};
use crate::cargo::{Cargo, folder_of, output_of};
use crate::draft::{read_if_present, resolved};
use crate::project::normalized;
use crate::{Draft, Error, Fix, Lab, Project};

/// What a run replaces in the folder. Its `target` stays, so that criterion builds once.
const PARTS: [&str; 4] = ["benches", "models", "variants", "workspace"];

/// The package that `bench` leaves under `target/`.
#[derive(Debug)]
pub struct CriterionPackage {
    /// Where it is.
    pub folder: PathBuf,
    comparisons: Vec<Comparison>,
    variants: Vec<Rc<Draft>>,
    models: Vec<Model>,
}

/// Criterion's estimate of the time of one pass, in nanoseconds.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Estimate {
    /// The lower end of the 95% interval.
    #[serde(rename = "lower_bound")]
    pub low: f64,
    /// The mean.
    #[serde(default)]
    pub middle: f64,
    /// The upper end.
    #[serde(rename = "upper_bound")]
    pub high: f64,
}

impl CriterionPackage {
    /// Nothing is written until there is a benchmark.
    pub fn new(project: &Project) -> CriterionPackage {
        let (comparisons, variants, models) = Default::default();
        CriterionPackage { folder: project.state_dir().join("benchmarks"), comparisons, variants, models }
    }

    /// Whether it has no benchmark.
    pub fn is_empty(&self) -> bool {
        self.comparisons.is_empty()
    }

    /// Writes the rest of the package and runs `cargo bench` in it.
    pub fn run(&self, project: &Project) -> Result<(), Error> {
        write_files(&self.folder, &criterion_package(&self.comparisons))?;
        if !self.models.is_empty() {
            write_files(&self.folder.join("models"), &models_package(&self.models))?;
        }
        // Each variant holds every file that any other one changes, so that they can be laid over in any order.
        let changed: BTreeSet<&PathBuf> = self.variants.iter().flat_map(|draft| draft.edited().keys()).collect();
        for (number, draft) in self.variants.iter().enumerate() {
            let present = changed.iter().filter_map(|path| Some((path, draft.read(path).ok()?)));
            let files = present.filter_map(|(path, text)| {
                Some((path.strip_prefix(project.root()).ok()?, self.moved(project, path, text)))
            });
            write_files(&self.folder.join(format!("variants/{number}")), &files.collect())?;
        }
        let (manifest, target_dir) = (Some(self.folder.join("Cargo.toml")), Some(self.folder.join("target")));
        let mut command =
            Cargo { manifest, target_dir, target: None, locked: false, ..project.cargo.clone() }.compile("bench");
        command.env("CRITERION_HOME", self.folder.join("target/criterion"));
        command.envs(project.cargo.offline.then_some(("CARGO_NET_OFFLINE", "true")));
        output_of(&mut command, "the criterion package does not run").map(drop)
    }

    /// What the last run measured for a benchmark, before and after.
    pub fn estimates(&self, name: &str) -> Result<[Estimate; 2], Error> {
        #[derive(Deserialize)]
        struct Estimates {
            mean: Mean,
        }
        #[derive(Deserialize)]
        struct Mean {
            point_estimate: f64,
            confidence_interval: Estimate,
        }
        let read = |side: &str| {
            let path = self.folder.join(format!("target/criterion/{name}/{side}/new/estimates.json"));
            let text = fs::read_to_string(&path).map_err(Error::file("read", &path))?;
            let Estimates { mean } = serde_json::from_str(&text).map_err(|problem| Error::damaged(&path, problem))?;
            Ok::<_, Error>(Estimate { middle: mean.point_estimate, ..mean.confidence_interval })
        };
        Ok([read("before")?, read("after")?])
    }

    /// Adds a comparison, and returns its name.
    pub(super) fn add(&mut self, lab: &Lab<'_>, fix: &Fix, pairing: &Pairing) -> Result<String, Error> {
        if self.is_empty() {
            self.copy_workspace(lab, &fix.stage.draft)?;
        }
        let name = format!("{}-{}", self.comparisons.len() + 1, fix.finding().rule.name());
        let description = format!("{}: {}, on {}", fix.finding().id, fix.candidate().summary, pairing.subject);
        let sides = pairing.sides.each_ref().map(|program| self.side(program, pairing.cases));
        self.comparisons.push(Comparison { name: name.clone(), description, sides });
        Ok(name)
    }

    fn side(&mut self, Program { executable, test }: &Program, cases: u64) -> Side {
        let variant = match &executable.origin {
            Origin::Models(models) => {
                self.models.extend(models.iter());
                None
            }
            Origin::Workspace(draft) => {
                let known = self.variants.iter().position(|variant| Rc::ptr_eq(variant, draft));
                self.variants.extend(known.is_none().then(|| Rc::clone(draft)));
                Some(known.unwrap_or(self.variants.len() - 1).to_string())
            }
        };
        Side { variant, flags: executable.flags.clone(), test: test.clone(), cases }
    }

    fn copy_workspace(&self, lab: &Lab<'_>, original: &Draft) -> Result<(), Error> {
        for part in PARTS.map(|part| self.folder.join(part)).iter().filter(|part| part.exists()) {
            fs::remove_dir_all(part).map_err(Error::file("remove", part))?;
        }
        lab.scratch.show(original)?;
        self.copy_folder(lab, lab.project.root())?;
        let wrapper = self.folder.join("cap-lints");
        fs::copy(lab.scratch.temporary("cap-lints"), &wrapper).map(drop).map_err(Error::file("write", &wrapper))
    }

    /// Copies what the scratch copy took from one of the user's folders.
    fn copy_folder(&self, lab: &Lab<'_>, folder: &Path) -> Result<(), Error> {
        let copy = self.place(lab.project, folder);
        fs::create_dir_all(&copy).map_err(Error::file("create", &copy))?;
        for entry in fs::read_dir(lab.scratch.path(folder)).map_err(Error::file("read", folder))? {
            let entry = entry.map_err(Error::file("read", folder))?;
            let (path, to) = (folder.join(entry.file_name()), copy.join(entry.file_name()));
            let manifest = if path.ends_with("Cargo.toml") { read_if_present(&path).ok().flatten() } else { None };
            let copied = match (entry.file_type(), manifest) {
                (Ok(kind), _) if kind.is_dir() => self.copy_folder(lab, &path).map(Ok)?,
                (Ok(kind), _) if kind.is_symlink() => symlink(self.place(lab.project, &resolved(&path)), &to),
                (_, Some(text)) => fs::write(&to, self.moved(lab.project, &path, text)),
                _ => fs::copy(entry.path(), &to).map(drop),
            };
            copied.map_err(Error::file("copy", &path))?;
        }
        Ok(())
    }

    /// Where the package finds one of the user's paths: in its copy, or where it is if that is outside the workspace.
    fn place(&self, project: &Project, path: &Path) -> PathBuf {
        path.strip_prefix(project.root()).map_or(path.to_owned(), |inside| self.folder.join("workspace").join(inside))
    }

    /// A file's text, fitted to the copy if it is a manifest.
    fn moved(&self, project: &Project, path: &Path, text: String) -> String {
        let Some(mut manifest) = text.parse::<DocumentMut>().ok().filter(|_| path.ends_with("Cargo.toml")) else {
            return text;
        };
        if folder_of(path) == project.root() {
            // Otherwise cargo looks further up for a workspace.
            manifest.entry("workspace").or_insert(table());
        }
        Paths { package: self, project, folder: folder_of(path) }.visit_document_mut(&mut manifest);
        manifest.to_string()
    }
}

/// Repairs the paths in a manifest that are absolute or leave the workspace.
struct Paths<'a> {
    package: &'a CriterionPackage,
    project: &'a Project,
    folder: &'a Path,
}

impl VisitMut for Paths<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut<'_>, item: &mut Item) {
        if let Some(written) = item.as_str().filter(|_| key.get() == "path").map(Path::new) {
            let path = normalized(&self.folder.join(written));
            if written.is_absolute() || !path.starts_with(self.project.root()) {
                *item = value(&*self.package.place(self.project, &path).to_string_lossy());
            }
        }
        visit_table_like_kv_mut(self, key, item);
    }
}

/// Writes the files that differ, so that cargo finds the others fresh.
pub(super) fn write_files(folder: &Path, files: &BTreeMap<impl AsRef<Path>, String>) -> Result<(), Error> {
    for (name, text) in files {
        let path = folder.join(name);
        if fs::read_to_string(&path).ok().as_ref() != Some(text) {
            let written = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, text));
            written.map_err(Error::file("write", &path))?;
        }
    }
    Ok(())
}
