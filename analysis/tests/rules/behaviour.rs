//! Builds and runs the fixtures that get a fix: as the modules of one program, so that it takes seconds.

use std::fs;
use std::path::Path;
use std::process::Command;

use alloctune_analysis::{Rule, WITNESS_CRATE};

use crate::fixture::Fixture;

const MANIFEST: &str = r#"
[package]
name = "fixtures"
version = "0.0.0"
edition = "2021"

[dependencies]
alloctune = { path = 'RUNTIME', features = ["arbitrary", "serde"] }
alloctune_witness.path = "witness"
anyhow = "1"
arbitrary = { version = "1.4", features = ["derive"] }
arrayvec = "0.7"
compact_str = "0.9"
indexmap = "2"
log = "0.4"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
smallvec = "1"

[features]
mirror = []
observers = []
parallel = []

[profile.dev]
debug = false

[workspace]
"#;

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::write(path, text).unwrap();
    }
}

/// Writes a binary that runs each program's `main` in turn, and has cargo act on it. Returns what it prints.
fn cargo(package: &Path, action: &str, binary: &str, lints: &str, programs: &[(String, String)]) -> String {
    let folder = package.join("src/bin").join(binary);
    let (mut modules, mut calls) = (format!("#![{lints}]\n"), String::new());
    for (name, text) in programs {
        write(
            &folder.join(format!("{name}.rs")),
            &format!("{text}\npub fn run_main() {{\n    println!(\"{{:?}}\", main());\n}}\n"),
        );
        modules += &format!("mod {name};\n");
        calls += &format!("println!(\"== {name}\"); {name}::run_main();\n");
    }
    write(&folder.join("main.rs"), &format!("{modules}fn main() {{\n{calls}}}\n"));
    let output = Command::new(env!("CARGO"))
        .args([action, "--quiet", "--bin", binary])
        .current_dir(package)
        .env("CARGO_TARGET_DIR", package.join("target"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{binary}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn fixed_programs_pass_their_witnesses_draw_no_warning_and_print_the_same() {
    let (mut before, mut after, mut witnessed) = (Vec::new(), Vec::new(), Vec::new());
    for (path, original) in Fixture::all() {
        let mut fixed = original.clone();
        let rounds = fixed.fix();
        // A program has one allocator, so an end-to-end test runs that fix.
        if fixed.main() == original.main()
            || original.named == Some(Rule::GlobalAllocator)
            || !original.main().contains("fn main(")
            || original.directive("rejected").is_some()
        {
            continue;
        }
        let words = path
            .with_extension("")
            .iter()
            .rev()
            .take(2)
            .map(|word| word.to_str().unwrap().replace('-', "_"))
            .collect::<Vec<_>>();
        let name = format!("{}_{}", words[1], words[0]);
        let texts = rounds.into_iter().map(|round| round.witnessed).enumerate().filter(|(_, text)| !text.is_empty());
        witnessed.extend(texts.map(|(round, text)| (format!("{name}_{round}"), text)));
        before.push((name.clone(), original.main().to_owned()));
        after.push((name, fixed.main().to_owned()));
    }
    assert!(!after.is_empty());
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixtures");
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("runtime");
    write(&package.join("Cargo.toml"), &MANIFEST.replace("RUNTIME", runtime.to_str().unwrap()));
    write(&package.join("witness/Cargo.toml"), "[package]\nname = \"alloctune_witness\"\nedition = \"2021\"\n");
    write(&package.join("witness/src/lib.rs"), WITNESS_CRATE);
    cargo(&package, "check", "witnessed", "allow(warnings)", &witnessed);
    let [before, after] = [("before", before), ("after", after)]
        .map(|(binary, programs)| cargo(&package, "run", binary, "deny(warnings)", &programs));
    for (before, after) in before.split("== ").zip(after.split("== ")) {
        assert_eq!(before, after);
    }
    assert_eq!(before.len(), after.len());
}
