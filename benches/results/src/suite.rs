//! The workloads in the repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Each suite's name in the docs, and its folder.
const SUITES: [(&str, &str); 2] = [("corpus", "benches/corpus"), ("holdout", "benches/holdout/corpus")];

/// Workloads whose figures are summed up together.
pub struct Suite {
    pub name: &'static str,
    pub workloads: Vec<Workload>,
}

/// A program that takes an iteration count, exercises one published crate and prints a checksum.
pub struct Workload {
    /// The crate, after which the folder is named.
    pub subject: String,
    pub folder: PathBuf,
}

impl Workload {
    /// The name of its package and of its binary.
    pub fn name(&self) -> String {
        format!("workload-{}", self.subject)
    }
}

impl Suite {
    pub fn all(repository: &Path) -> anyhow::Result<Vec<Suite>> {
        let suite = |(name, folder)| {
            let mut workloads = Vec::new();
            for entry in fs::read_dir(repository.join(folder)).with_context(|| format!("cannot list {folder}"))? {
                let entry = entry?;
                if entry.file_type()?.is_dir() {
                    workloads.push(Workload { subject: entry.file_name().display().to_string(), folder: entry.path() });
                }
            }
            workloads.sort_by(|a, b| a.subject.cmp(&b.subject));
            Ok(Suite { name, workloads })
        };
        SUITES.into_iter().map(suite).collect()
    }

    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.workloads.iter().map(|workload| workload.subject.as_str())
    }

    #[cfg(test)]
    pub fn of(subjects: &[&str]) -> Suite {
        let workloads = subjects.iter().map(|&it| Workload { subject: it.to_owned(), folder: PathBuf::new() });
        Suite { name: "sample", workloads: workloads.collect() }
    }
}
