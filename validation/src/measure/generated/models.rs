//! Asks the compiler for the layouts at some sites, and builds models of them.

use std::collections::BTreeMap;
use std::fs;
use std::rc::Rc;

use alloctune_analysis::TargetKind;
use alloctune_benchmarks::{Injection, Layout, Model, layout_probe, models_package};

use super::Pairing;
use super::export::write_files;
use super::program::{Origin, Program};
use super::workshop::{Order, Workshop};
use crate::cargo::{Build, Cargo};
use crate::{Error, Fix, counted};

/// A model of each fix, where one can be made.
pub(super) fn build(workshop: &Workshop<'_>, fixes: &[Fix]) -> Result<Vec<Option<Pairing>>, Error> {
    let lab = workshop.lab;
    let mut models: Vec<Option<Model>> =
        fixes.iter().map(|it| Model::new(it.finding().rule, it.candidate(), None)).collect();
    for holds in [true, false] {
        let open: Vec<usize> = (0..fixes.len()).filter(|&fix| models[fix].is_none()).collect();
        for (fix, layout) in layouts(workshop, fixes, &open, holds)? {
            models[fix] = Model::new(fixes[fix].finding().rule, fixes[fix].candidate(), Some(layout));
        }
    }
    let made: Vec<Model> = models.iter().flatten().copied().collect();
    if made.is_empty() {
        return Ok(vec![None; fixes.len()]);
    }

    lab.observer.step(&format!("building {}", counted(made.len(), "model", "models")));
    let (folder, files) = (lab.scratch.temporary("models"), models_package(&made));
    write_files(&folder, &files)?;
    let cargo = Cargo { manifest: Some(folder.join("Cargo.toml")), ..lab.scratch.cargo.clone() };
    let mut command = cargo.compile("test");
    lab.scratch.cap_lints(command.args(["--release", "--no-run", "--package=models", "--lib"]));
    let build = Build::run(&mut command)?;
    let executable = build.artifacts.iter().find(|artifact| artifact.executable.is_some());
    let executable = executable.ok_or_else(|| build.failure("the generated models do not build"))?;

    let tests: Vec<String> = made.iter().flat_map(Model::tests).collect();
    let (flags, origin) = (vec!["--package=models".to_owned(), "--lib".to_owned()], Origin::Models(Rc::from(made)));
    let programs = Program::all_in(lab, executable, flags, origin, tests.iter().map(String::as_str))?;
    let pair = |model: Model| {
        let [before, after] = model.tests().map(|test| programs.iter().find(|program| program.test == test).cloned());
        Some(Pairing { subject: model.subject(), cases: 1, sides: [before?, after?] })
    };
    Ok(models.into_iter().map(|model| model.and_then(pair)).collect())
}

/// The largest layout at the sites of each fix in `open`. The code is compiled, and never run.
fn layouts(
    workshop: &Workshop<'_>,
    fixes: &[Fix],
    open: &[usize],
    holds: bool,
) -> Result<BTreeMap<usize, Layout>, Error> {
    let mut layouts = BTreeMap::new();
    if open.is_empty() {
        return Ok(layouts);
    }
    workshop.lab.observer.step("asking the compiler for sizes");
    let mut injection = Injection::default();
    for &fix in open {
        for site in fixes[fix].finding().sites.iter().filter(|site| workshop.stage.is_writable(site.file)) {
            injection.add(layout_probe(fix, *site, holds));
        }
    }
    let packages = &workshop.stage.workspace.packages;
    let conditions = open.iter().flat_map(|&fix| &fixes[fix].candidate().conditions);
    let kinds: Vec<TargetKind> = conditions.map(|it| packages[it.package.0].targets[it.target].kind).collect();
    let flags = [(TargetKind::Lib, "--lib"), (TargetKind::Example, "--examples"), (TargetKind::Bench, "--benches")];
    let commands = &|| {
        let mut command = workshop.test_build(fixes);
        command.arg("--bins").args(flags.iter().filter(|(kind, _)| kinds.contains(kind)).map(|(_, flag)| flag));
        vec![command]
    };
    let order = Order { fixes: &[], injection: &injection, pieces: injection.pieces(), may_thin_out: true, commands };
    for file in
        workshop.build(order)?.artifacts.iter().flat_map(|artifact| &artifact.filenames).filter(|it| it.is_file())
    {
        let compiled = fs::read(file).map_err(Error::file("read", file.as_std_path()))?;
        for (fix, layout) in Layout::all_in(&compiled).filter(|(fix, _)| open.contains(fix)) {
            layouts.entry(fix).and_modify(|largest| *largest = layout.max(*largest)).or_insert(layout);
        }
    }
    Ok(layouts)
}
