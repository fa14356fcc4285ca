//! `[workspace.metadata.alloctune]` and `[package.metadata.alloctune]`.

use std::path::Path;

use alloctune_analysis::{Finding, PackageId};
use alloctune_validation::Project;
use alloctune_validation::workload::Workload;
use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::levels::{Level, Levels, Scope};

const VERSION: u64 = 1;
/// The default of the setting `timeout`.
pub const TIMEOUT_SECONDS: u32 = 300;

/// One manifest's table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    #[serde(rename = "version")]
    _version: Option<u64>,
    allow: Vec<Scope>,
    warn: Vec<Scope>,
    deny: Vec<Scope>,
    pub workloads: Option<Vec<String>>,
    pub closed_world: Option<bool>,
    pub vendor_runtime: Option<bool>,
    /// In seconds.
    pub timeout: Option<u32>,
    /// In seconds.
    pub search_time: Option<u32>,
}

impl Table {
    fn read(metadata: &Value, section: &str, manifest: &Path) -> anyhow::Result<Table> {
        let Some(table) = metadata.get("alloctune") else { return Ok(Table::default()) };
        let read = || {
            let version = table.get("version").and_then(Value::as_u64).unwrap_or(VERSION);
            ensure!(version == VERSION, "they have version {version}, and this alloctune reads version {VERSION}");
            Ok(serde_path_to_error::deserialize(table)?)
        };
        read().with_context(|| {
            format!("cannot read the settings in [{section}.metadata.alloctune] of {}", manifest.display())
        })
    }

    /// A table has no order, so a named rule overrides `all`, and a stricter level a milder one.
    fn changes(&self) -> Vec<(Scope, Level)> {
        let lists = [(&self.allow, Level::Allow), (&self.warn, Level::Warn), (&self.deny, Level::Deny)];
        let mut changes: Vec<_> = lists.iter().flat_map(|(list, level)| list.iter().map(|&it| (it, *level))).collect();
        changes.sort_by_key(|&(scope, _)| scope);
        changes
    }
}

/// The tables of the workspace and of its selected packages.
#[derive(Debug)]
pub struct Settings {
    workspace: Table,
    packages: Vec<(PackageId, Table)>,
}

impl Settings {
    pub fn load(project: &Project) -> anyhow::Result<Settings> {
        let root = project.root().join("Cargo.toml");
        let workspace = Table::read(&project.metadata.workspace_metadata, "workspace", &root)?;
        let packages = project.selected().map(|id| {
            let package = project.package(id);
            Ok((id, Table::read(&package.metadata, "package", package.manifest_path.as_std_path())?))
        });
        Ok(Settings { workspace, packages: packages.collect::<anyhow::Result<_>>()? })
    }

    /// A setting for the whole run. A package's own counts when it alone is selected.
    pub fn get<T>(&self, field: impl Fn(&Table) -> Option<T>) -> Option<T> {
        match &self.packages[..] {
            [(_, package)] => field(package).or_else(|| field(&self.workspace)),
            _ => field(&self.workspace),
        }
    }

    /// The workloads to use when the command line names none.
    pub fn workloads(&self) -> anyhow::Result<Vec<Workload>> {
        let named = self.get(|it| it.workloads.clone()).unwrap_or_default();
        named.iter().map(|name| name.parse()).collect::<Result<_, _>>().context("cannot read the setting `workloads`")
    }

    /// The workspace's levels, overridden by a package's and then by the flags.
    fn changes(&self, package: &Table, flags: &[(Scope, Level)]) -> Vec<(Scope, Level)> {
        [&self.workspace.changes(), &package.changes(), flags].concat()
    }

    /// Whether a flag or a setting gives the finding's rule a level, by its name or as one of `all`.
    pub fn sets_level(&self, flags: &[(Scope, Level)], finding: &Finding) -> bool {
        let tables = self.packages.iter().filter(|(package, _)| *package == finding.package);
        let mut changes = tables.flat_map(|(_, table)| self.changes(table, flags));
        changes.any(|(scope, _)| scope == Scope::All || scope == Scope::One(finding.rule))
    }

    /// The level of each rule in each package.
    pub fn levels(&self, flags: &[(Scope, Level)], speculate: bool) -> Levels {
        let mut levels = Levels::default();
        for (package, table) in &self.packages {
            levels.set(*package, &self.changes(table, flags), speculate);
        }
        levels
    }
}
