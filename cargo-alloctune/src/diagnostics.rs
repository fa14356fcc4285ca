//! Turns findings into the diagnostics that every format is written from.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use alloctune_analysis::{FileId, Finding, PackageId, Sources, Span};
use alloctune_reports::{Diagnostic, Level, Location, Origin, SourceFile};
use alloctune_validation::Project;
use cargo_metadata::{Package, Target};

/// Describes the findings of one analysis.
pub struct Describer<'a> {
    project: &'a Project,
    sources: &'a Sources,
    files: HashMap<FileId, Arc<SourceFile>>,
}

impl<'a> Describer<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources) -> Describer<'a> {
        Describer { project, sources, files: HashMap::new() }
    }

    pub fn locate(&mut self, span: Span) -> Location {
        let source = &self.sources[span.file];
        let new = || SourceFile::new(self.project.root(), &source.path, source.text.clone());
        Location { file: Arc::clone(self.files.entry(span.file).or_insert_with(new)), bytes: span.range() }
    }

    /// Says what the finding costs, and what its fix is or what blocks it.
    pub fn describe(&mut self, finding: &Finding, level: Level) -> Diagnostic {
        let notes = match &finding.fixes {
            Ok(candidates) => {
                let openings = ["fix"].into_iter().chain(std::iter::repeat("or"));
                openings
                    .zip(candidates)
                    .map(|(opening, candidate)| format!("{opening}: {}", candidate.summary))
                    .collect()
            }
            Err(blocker) => vec![format!("no fix: {} at {}", blocker.reason, self.locate(blocker.span))],
        };
        Diagnostic {
            rule: finding.rule.name().to_owned(),
            level,
            id: finding.id.clone(),
            message: finding.message.clone(),
            location: Some(self.locate(finding.span)),
            label: finding.label.clone(),
            notes,
            origin: origin(self.project, finding.package, &self.sources[finding.span.file].path),
        }
    }
}

/// The target whose root is the file, or lies nearest to it. A library comes first among equals.
pub fn nearest_target<'p>(package: &'p Package, file: &Path) -> Option<&'p Target> {
    package.targets.iter().rev().max_by_key(|target| shared_depth(target.src_path.as_std_path(), file))
}

/// Names the package, and the target that the file belongs to.
pub fn origin(project: &Project, package: PackageId, file: &Path) -> Option<Origin> {
    let package = project.package(package);
    let target = nearest_target(package, file)?;
    Some(Origin {
        package_id: package.id.repr.clone(),
        manifest_path: package.manifest_path.to_string(),
        target: serde_json::to_value(target).ok()?,
    })
}

/// How many leading components two paths have in common.
pub fn shared_depth(one: &Path, other: &Path) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
