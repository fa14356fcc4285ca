//! Splits the fixes over several machines, so that no two of them change the same file.

use std::collections::BTreeSet;
use std::str::FromStr;

use crate::Fix;
use crate::cargo::folder_of;

/// `--shard K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

/// Text that names no shard.
#[derive(Debug, thiserror::Error)]
#[error("write K/N, with K from 1 to N")]
pub struct NoShard;

impl FromStr for Shard {
    type Err = NoShard;

    fn from_str(text: &str) -> Result<Shard, NoShard> {
        match text.split_once('/').map(|(number, count)| (number.parse::<usize>(), count.parse())) {
            Some((Ok(number), Ok(count))) if (1..=count).contains(&number) => Ok(Shard { index: number - 1, count }),
            _ => Err(NoShard),
        }
    }
}

/// What only one shard may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Resource {
    /// The root manifest, the lock file and the vendored runtime.
    Dependencies,
    /// A whole package, because fixes in one crate have to be built together.
    Package(usize),
}

/// The resources of one shard.
#[derive(Debug)]
pub(crate) struct Territory(BTreeSet<Resource>);

impl Shard {
    /// Every shard sees the same findings in the user's files, and so draws the same borders.
    pub(crate) fn territory(self, findings: &[Vec<Fix>]) -> Territory {
        let mut groups: Vec<(usize, BTreeSet<Resource>)> = vec![(0, [Resource::Dependencies].into())];
        for fixes in findings {
            let (mut weight, mut joined) = (1, fixes.iter().flat_map(resources).collect::<BTreeSet<_>>());
            let wanted = joined.clone();
            for (more, group) in groups.extract_if(.., |(_, group)| !group.is_disjoint(&wanted)) {
                weight += more;
                joined.extend(group);
            }
            groups.push((weight, joined));
        }
        groups.sort_by(|a, b| b.cmp(a));
        let mut loads = vec![0; self.count.min(groups.len())];
        let mut own = BTreeSet::new();
        for (weight, group) in groups {
            let lightest = (0..loads.len()).min_by_key(|&shard| loads[shard]).expect("there is a shard");
            loads[lightest] += weight;
            if lightest == self.index {
                own.extend(group);
            }
        }
        Territory(own)
    }
}

impl Territory {
    pub(crate) fn holds(&self, fix: &Fix) -> bool {
        resources(fix).is_subset(&self.0)
    }
}

fn resources(fix: &Fix) -> BTreeSet<Resource> {
    let packages = &fix.stage.workspace.packages;
    let holders = fix.files().filter_map(|file| {
        let folder = |index: usize| folder_of(&packages[index].manifest);
        let holders = (0..packages.len()).filter(|&it| fix.stage.analysis.sources[file].path.starts_with(folder(it)));
        holders.max_by_key(|&it| folder(it).as_os_str().len())
    });
    let dependencies = (!fix.candidate().requirements.is_empty()).then_some(Resource::Dependencies);
    fix.packages().map(|id| id.0).chain(holders).map(Resource::Package).chain(dependencies).collect()
}
