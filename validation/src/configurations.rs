//! The choices of features in which fixes are checked, and what builds in each before any fix.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use alloctune_analysis::{Condition, PackageId, TargetKind};
use cargo_platform::{Cfg, CfgExpr};

use crate::cargo::{Build, Cargo, Features, output_of};
use crate::lab::Unit;
use crate::{Draft, Error, Lab};

/// Some packages with some features, in all of their targets.
#[derive(Debug)]
pub(crate) struct Configuration {
    pub(crate) packages: Vec<PackageId>,
    pub(crate) features: Features,
    /// The check of the user's own files.
    pub(crate) baseline: Build,
    /// What passed that check.
    pub(crate) units: BTreeSet<Unit>,
    /// The targets that failed it only by asking for nightly features. rustc still checks their types and borrows.
    pub(crate) nightly: BTreeSet<(PackageId, usize)>,
}

/// "`#![feature]` may not be used on the stable release channel"
const NIGHTLY_ONLY: &str = "E0554";

fn nightly_targets(lab: &Lab<'_>, build: &Build) -> BTreeSet<(PackageId, usize)> {
    let errors = build.errors().filter(|error| !error.message.spans.is_empty());
    let (refusals, faults): (Vec<_>, Vec<_>) =
        errors.partition(|error| error.message.code.as_ref().is_some_and(|code| code.code == NIGHTLY_ONLY));
    let [refused, faulty] =
        [refusals, faults].map(|errors| errors.iter().filter_map(|it| lab.locate(&it.target)).collect::<BTreeSet<_>>());
    &refused - &faulty
}

impl Configuration {
    fn survey(lab: &Lab<'_>, packages: Vec<PackageId>, features: Features) -> Result<Configuration, Error> {
        let (baseline, units, nightly) = Default::default();
        let mut configuration = Configuration { packages, features, baseline, units, nightly };
        lab.observer.step(&format!("checking the code as it is{}", configuration.suffix()));
        configuration.baseline = Build::run(&mut configuration.check(lab))?;
        configuration.units = lab.units(&configuration.baseline);
        configuration.nightly = nightly_targets(lab, &configuration.baseline);
        Ok(configuration)
    }

    /// The targets that passed the first check, or would have on nightly, and fail this one.
    pub(crate) fn lost_in(&self, lab: &Lab<'_>, build: &Build) -> BTreeSet<(PackageId, usize)> {
        let (units, nightly) = (lab.units(build), nightly_targets(lab, build));
        let lost = self.units.difference(&units).map(|unit| (unit.package, unit.target));
        lost.chain(self.nightly.difference(&nightly).copied()).collect()
    }

    /// The `cfg` values of each crate that was compiled from a target, apart from those of the platform.
    fn settings_of(&self, lab: &Lab<'_>, target: (PackageId, usize)) -> Vec<Vec<String>> {
        let package = lab.project.package(target.0);
        let own = self.baseline.artifacts.iter().find(|it| lab.unit(it).is_some_and(|unit| unit.package == target.0));
        let settings = |features: Vec<&str>, is_test: bool, has_assertions: bool| {
            let scripts =
                self.baseline.scripts.iter().filter(|it| Some(&it.package_id) == own.map(|own| &own.package_id));
            let names = [("test", is_test), ("debug_assertions", has_assertions)];
            (features.iter().map(|feature| format!("feature=\"{feature}\"")))
                .chain(scripts.flat_map(|script| script.cfgs.iter().cloned()))
                .chain(names.into_iter().filter(|(_, set)| *set).map(|(name, _)| name.to_owned()))
                .collect()
        };
        if self.nightly.contains(&target) {
            let kind = lab.project.workspace.packages[target.0.0].targets[target.1].kind;
            let is_test = matches!(kind, TargetKind::Test | TargetKind::Bench);
            return vec![settings(enabled(package, &self.features).into_iter().collect(), is_test, true)];
        }
        let crates = self.baseline.artifacts.iter().filter(|it| lab.locate(&it.target) == Some(target));
        crates
            .map(|it| {
                settings(it.features.iter().map(String::as_str).collect(), it.profile.test, it.profile.debug_assertions)
            })
            .collect()
    }

    pub(crate) fn check(&self, lab: &Lab<'_>) -> Command {
        let mut command = lab.compile("check", &self.packages, &self.features);
        command.args(["--all-targets", "--keep-going"]);
        command
    }

    /// " with --all-features", or nothing for the default features.
    pub(crate) fn suffix(&self) -> String {
        let flags = self.features.flags().join(" ");
        if flags.is_empty() { flags } else { format!(" with {flags}") }
    }

    fn builds(&self, lab: &Lab<'_>, package: PackageId) -> bool {
        let targets = &lab.project.workspace.packages[package.0].targets;
        self.units.iter().any(|unit| unit.package == package && targets[unit.target].kind != TargetKind::BuildScript)
    }

    fn require_one_of(&self, lab: &Lab<'_>, packages: impl IntoIterator<Item = PackageId>) -> Result<(), Error> {
        match packages.into_iter().any(|package| self.builds(lab, package)) {
            true => Ok(()),
            false => Err(self.baseline.failure("the code does not build, before any fix")),
        }
    }

    /// Whether every crate of the package was built with just these features.
    fn has_features(&self, lab: &Lab<'_>, package: PackageId, features: &BTreeSet<&str>) -> bool {
        let own = self.baseline.artifacts.iter().filter(|it| lab.unit(it).is_some_and(|unit| unit.package == package));
        let mut sets = own.map(|it| it.features.iter().map(String::as_str).filter(|&it| it != "default").collect());
        self.builds(lab, package) && sets.all(|set: BTreeSet<&str>| set == *features)
    }
}

/// Every configuration that matters to the packages that fixes edit.
#[derive(Debug, Default)]
pub(crate) struct Configurations {
    edited: BTreeSet<PackageId>,
    /// First the edited packages and their dependents as the user builds them, then each package's other choices.
    pub(crate) all: Vec<Configuration>,
    platform: Vec<Cfg>,
}

impl Configurations {
    /// The configuration in which tests run.
    pub(crate) fn primary(&self) -> &Configuration {
        &self.all[0]
    }

    /// Adds what is needed to check edits to these packages.
    pub(crate) fn cover(
        &mut self,
        lab: &Lab<'_>,
        original: &Draft,
        packages: BTreeSet<PackageId>,
    ) -> Result<(), Error> {
        let added: Vec<PackageId> = packages.difference(&self.edited).copied().collect();
        if added.is_empty() {
            return Ok(());
        }
        self.edited.extend(&added);
        lab.scratch.show(original)?;
        let affected = with_dependents(lab, &self.edited);
        if self.all.is_empty() {
            self.platform = platform(lab)?;
        }
        if self.all.first().is_none_or(|primary| primary.packages != affected) {
            let features = lab.project.features_for(&affected);
            let primary = Configuration::survey(lab, affected, features)?;
            primary.require_one_of(lab, self.edited.iter().copied())?;
            let broken: BTreeSet<_> = primary.baseline.errors().map(|error| &error.target.name).collect();
            for name in broken {
                lab.observer.note(&format!("the target `{name}` does not build before any fix, so it is skipped"));
            }
            self.all.splice(..self.all.len().min(1), [primary]);
        }
        added.into_iter().try_for_each(|package| self.vary(lab, package))
    }

    /// Fails unless some selected package builds as it is.
    pub(crate) fn require_build(lab: &Lab<'_>, original: &Draft) -> Result<(), Error> {
        lab.scratch.show(original)?;
        let packages = lab.project.workspace.packages.iter().enumerate();
        let selected: Vec<PackageId> = packages.filter(|(_, it)| it.selected).map(|(at, _)| PackageId(at)).collect();
        let features = lab.project.features_for(&selected);
        Configuration::survey(lab, selected.clone(), features)?.require_one_of(lab, selected)
    }

    fn vary(&mut self, lab: &Lab<'_>, package: PackageId) -> Result<(), Error> {
        let usual = lab.project.features_for(&[package]);
        for features in [usual, Features::default(), Features { no_default: true, ..Features::default() }] {
            self.add(lab, package, features)?;
        }
        if self.add(lab, package, Features { all: true, ..Features::default() })? {
            return Ok(());
        }
        // Some features need nightly or exclude each other. Try each alone, then see whether the good ones combine.
        let first_single = self.all.len();
        let mut named = Vec::new();
        for feature in lab.project.package(package).features.keys() {
            let with = |no_default| Features { named: vec![feature.clone()], no_default, all: false };
            if self.add(lab, package, with(false))? {
                named.push(feature.clone());
            } else {
                self.add(lab, package, with(true))?;
            }
        }
        let singles = self.all.len() - first_single;
        if singles > 1 && self.add(lab, package, Features { named, ..Features::default() })? {
            let combined = self.all.len() - 1;
            self.all
                .extract_if(first_single..combined, |it| !it.features.no_default && it.builds(lab, package))
                .for_each(drop);
        }
        Ok(())
    }

    /// Returns whether the package builds with these features. A choice that comes to the same as another is not added.
    fn add(&mut self, lab: &Lab<'_>, package: PackageId, features: Features) -> Result<bool, Error> {
        let enabled = enabled(lab.project.package(package), &features);
        if self.all.iter().any(|known| known.has_features(lab, package, &enabled)) {
            return Ok(true);
        }
        let configuration = Configuration::survey(lab, vec![package], features)?;
        let builds = configuration.builds(lab, package);
        // One choice that needs nightly is enough, and the first has all the features.
        let needs_nightly =
            |it: &Configuration| !it.builds(lab, package) && it.nightly.iter().any(|it| it.0 == package);
        let is_useful = builds || (needs_nightly(&configuration) && !self.all.iter().any(needs_nightly));
        self.all.extend(is_useful.then_some(configuration));
        Ok(builds)
    }

    /// Whether code under this condition was compiled in any configuration.
    pub(crate) fn compile(&self, lab: &Lab<'_>, condition: &Condition) -> bool {
        let Ok(predicate) = condition.cfg.parse::<CfgExpr>() else { return false };
        let mut crates = self.all.iter().flat_map(|it| it.settings_of(lab, (condition.package, condition.target)));
        crates.any(|own| {
            let all = own.iter().filter_map(|cfg| cfg.parse().ok()).chain(self.platform.iter().cloned());
            predicate.matches(&all.collect::<Vec<Cfg>>())
        })
    }
}

fn with_dependents(lab: &Lab<'_>, edited: &BTreeSet<PackageId>) -> Vec<PackageId> {
    let mut affected = edited.clone();
    let depends = |id: PackageId, on: &BTreeSet<PackageId>| {
        let mut dependencies = lab.project.workspace.packages[id.0].dependencies.iter();
        dependencies.any(|dependency| dependency.member.is_some_and(|member| on.contains(&member)))
    };
    while let Some(dependent) = lab.project.members().find(|id| !affected.contains(id) && depends(*id, &affected)) {
        affected.insert(dependent);
    }
    affected.into_iter().collect()
}

/// The package's own features that a choice turns on, apart from `default`.
fn enabled<'a>(package: &'a cargo_metadata::Package, features: &Features) -> BTreeSet<&'a str> {
    let mut pending: Vec<&str> = features.named.iter().map(String::as_str).collect();
    pending.extend((!features.no_default).then_some("default"));
    pending.extend(package.features.keys().filter(|_| features.all).map(String::as_str));
    let mut enabled = BTreeSet::new();
    while let Some(wanted) = pending.pop() {
        let own = wanted.split_once('/').map_or(wanted, |(owner, it)| if *package.name == owner { it } else { owner });
        if let Some((name, implied)) = package.features.get_key_value(own)
            && enabled.insert(name.as_str())
        {
            pending.extend(implied.iter().map(String::as_str));
        }
    }
    enabled.remove("default");
    enabled
}

/// The `cfg` values that every crate sees. Asking through cargo brings in the user's target and `rustflags`.
fn platform(lab: &Lab<'_>) -> Result<Vec<Cfg>, Error> {
    let (manifest, library) =
        (lab.scratch.temporary("platform/Cargo.toml"), lab.scratch.temporary("platform/src/lib.rs"));
    fs::create_dir_all(lab.scratch.temporary("platform/src"))
        .and_then(|()| {
            fs::write(
                &manifest,
                "[package]\nname = \"platform\"\nedition = \"2021\"\nversion = \"0.0.0\"\n[workspace]\n",
            )
        })
        .and_then(|()| fs::write(&library, ""))
        .map_err(Error::file("write", &manifest))?;
    let cargo = Cargo { manifest: Some(manifest), ..lab.scratch.cargo.clone() };
    let printed =
        output_of(cargo.compile("rustc").args(["--lib", "--", "--print=cfg"]), "rustc cannot describe the target")?;
    Ok(printed.lines().filter(|&line| line != "debug_assertions").filter_map(|line| line.parse().ok()).collect())
}
