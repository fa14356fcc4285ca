//! Generated benchmarks judge fixes that a stand-in for the analysis proposes.

use std::fs;
use std::path::Path;
use std::time::Duration;

use alloctune_analysis::{
    Analysis, Candidate, Condition, Edit, FileId, Files, Finding, PackageId, Rule, SourceFile, Sources, Span, Workspace,
};
use alloctune_validation::cargo::{Cargo, Features};
use alloctune_validation::{BenchmarkJudge, Home, Observer, Pipeline, Plan, Project, Selection, Trial};

/// Each fix stores a field inline: its name, its declared type, and the expression that boxes its value.
const FIXES: [(&str, &str, &str); 4] = [
    ("cursor", "Box<Cursor>", "Box::new(Cursor { line, column: 0 })"),
    ("pixels", "Box<[u64; 2048]>", "Box::new([0; 2048])"),
    ("saved", "Box<Entry>", "Box::new(Entry([length; 5]))"),
    ("started", "Box<Clock>", "Box::new(Clock(7))"),
];

struct Silent;

impl Observer for Silent {
    fn step(&self, _: &str) {}
    fn note(&self, _: &str) {}
}

fn find(workspace: &Workspace, files: &dyn Files) -> Result<Analysis, alloctune_analysis::Error> {
    let (package, target) = (PackageId(0), &workspace.packages[0].targets[0]);
    let text = files.read(&target.root).unwrap();
    let span = |part: &str| {
        text.find(part).map(|start| Span { file: FileId(0), start: start as u32, end: (start + part.len()) as u32 })
    };
    let findings = FIXES.iter().filter_map(|&(name, declared, boxing)| {
        let unboxed = [(span(declared)?, &declared[4..]), (span(boxing)?, &boxing[9..])];
        let candidate = Candidate {
            summary: name.into(),
            edits: unboxed.map(|(span, inner)| Edit::Replace { span, text: inner[..inner.len() - 1].into() }).into(),
            conditions: vec![Condition { package, target: 0, cfg: "all()".into() }],
            ..Candidate::default()
        };
        Some(Finding {
            rule: Rule::named("boxed-field")?,
            is_speculative: false,
            id: name.into(),
            package,
            message: String::new(),
            span: span(declared)?,
            label: String::new(),
            sites: vec![span(boxing)?],
            fixes: Ok(vec![candidate]),
        })
    });
    let findings = findings.collect();
    let files = vec![SourceFile { path: target.root.clone(), text, edition: target.edition }];
    Ok(Analysis { sources: Sources { files }, findings, ..Analysis::default() })
}

#[test]
fn real_code_or_a_model_keeps_what_pays_and_drops_a_safe_fix_that_is_slower() {
    let folder = tempfile::tempdir().unwrap();
    let (root, canary) = (folder.path().canonicalize().unwrap(), folder.path().join("canary"));
    let program = include_str!("editor.rs.txt").replace("CANARY", &format!("{canary:?}"));
    fs::create_dir(root.join("src")).unwrap();
    fs::write(root.join("src/main.rs"), program).unwrap();
    fs::write(root.join("Cargo.toml"), "[package]\nname = \"editor\"\nedition = \"2021\"\n").unwrap();
    let cargo =
        Cargo { manifest: Some(root.join("Cargo.toml")), target_dir: Some(root.join("target")), ..Cargo::default() };
    let project = Project::load(cargo, &Selection::default(), Features::default()).unwrap();
    let home = Home::enter(&project, &Silent).unwrap();
    let plan = Plan { vendor_runtime: false, shard: None, timeout: Duration::from_secs(300), retry: false };
    let mut judge = BenchmarkJudge::default();
    let pipeline = Pipeline { project: &project, home: &home, plan: &plan, finder: &find, observer: &Silent };
    let tuning = pipeline.run(&mut judge).unwrap();

    let trial = |name: &str| judge.trials.iter().find(|trial| trial.fix.candidate().summary == name).unwrap();
    let subjects = |trial: &Trial| Vec::from_iter(trial.measurements.iter().map(|it| it.subject.clone()));
    assert!(subjects(trial("cursor")).contains(&"calls to `Buffer::open`".into()));
    let (before, after) = trial("cursor").measurements[0].heap.unwrap();
    assert!(before.allocations > 0 && after.allocations == 0);
    // Inline, each of the test's moves copies 16 KB in place of 8 bytes, which no noise can hide.
    let objection = &trial("pixels").objection.as_ref().unwrap().text;
    assert!(objection.starts_with("it is slower on test `tiles_rotate`"), "{objection}");
    assert_eq!(subjects(trial("saved")), ["a model of 40 bytes"]);
    assert_eq!(subjects(trial("started")), ["a model of 8 bytes"]);
    assert!(!Path::exists(&canary), "neither `main` nor a function that writes files may run");

    let fixed = &tuning.changes[0].new;
    assert_eq!(FIXES.map(|(_, declared, _)| fixed.contains(declared)), [false, true, false, false]);
}
