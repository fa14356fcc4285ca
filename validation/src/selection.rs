//! Which members the user wants findings from.

use cargo_metadata::Metadata;

use crate::Error;

/// Cargo's package flags.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each `--package`: a name, a glob or `name@version`.
    pub packages: Vec<String>,
    /// `--workspace`.
    pub workspace: bool,
    /// Each `--exclude`.
    pub exclude: Vec<String>,
}

impl Selection {
    pub(crate) fn apply(&self, metadata: &Metadata) -> Result<Vec<cargo_metadata::PackageId>, Error> {
        let matching = |spec: &String| {
            let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
            let pattern = glob::Pattern::new(name).unwrap_or_default();
            let found = metadata.packages.iter().filter(|package| {
                let own = format!("{}.", package.version);
                pattern.matches(&package.name) && (version.is_empty() || own.starts_with(&format!("{version}.")))
            });
            let found: Vec<_> = found.map(|package| package.id.clone()).collect();
            if found.is_empty() {
                let known = metadata.packages.iter().map(|package| package.name.to_string()).collect();
                return Err(Error::Unknown { kind: "package", name: spec.clone(), known });
            }
            Ok(found)
        };
        let all_matching = |specs: &[String]| specs.iter().map(matching).collect::<Result<Vec<_>, _>>();
        let (named, excluded) = (all_matching(&self.packages)?.concat(), all_matching(&self.exclude)?.concat());
        let mut selected = match (self.workspace, named.is_empty()) {
            (true, _) => metadata.workspace_members.clone(),
            (false, true) if metadata.workspace_default_members.is_available() => {
                metadata.workspace_default_members.to_vec()
            }
            // Cargo before 1.71, which a workspace may pin, does not list them.
            (false, true) => {
                metadata.root_package().map_or(metadata.workspace_members.clone(), |root| vec![root.id.clone()])
            }
            (false, false) => named,
        };
        selected.retain(|id| !excluded.contains(id));
        Ok(selected)
    }
}
