//! The models, and the harness with everything that it can be fitted with.

use std::fs;
use std::process::Command;

use alloctune_analysis::{Candidate, Remedy, Rule};
use alloctune_benchmarks::{Harness, Layout, Model, models_package};
use alloctune_rewrites::{RUNTIME_FOLDER, runtime_exporting};

#[test]
fn every_rules_model_compiles_beside_every_pointer() {
    let layout = |is_element| Some(Layout { size: 96, align: 32, is_element });
    let of_sites = Rule::ALL.iter().filter(|rule| !matches!(rule.remedy(), Remedy::Rehash | Remedy::SwapAllocator));
    let models = of_sites.flat_map(|&rule| [true, false].map(|it| Model::new(rule, &Candidate::default(), layout(it))));
    let mut files = models_package(&models.collect::<Option<Vec<_>>>().unwrap());
    files.extend(
        Harness { counts: true, pointers: Harness::POINTERS.into(), smallvec: true }
            .files()
            .map(|(path, text)| (format!("support/{path}"), text)),
    );
    let runtime = runtime_exporting(&Harness::POINTERS.map(|path| path.trim_start_matches("alloctune::")));
    files.extend(runtime.into_iter().map(|(path, text)| (format!("support/{RUNTIME_FOLDER}/{path}"), text)));

    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut cargo = Command::new(env!("CARGO"));
    let output =
        cargo.args(["check", "--tests", "--offline", "--target-dir=target"]).current_dir(&root).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
