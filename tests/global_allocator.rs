//! `global-allocator`: when it speaks, and what stops its fix.

use crate::sandbox::{MANIFEST, Ran, Sandbox};

const MAIN: &str = "fn main() {\n    println!(\"{:?}\", vec![1, 2, 3]);\n}\n";
const FIX: &str = "fix --rule global-allocator --allow-no-vcs";

#[test]
fn it_speaks_only_when_it_is_named() {
    let sandbox = Sandbox::binary(MAIN);
    sandbox.run("check -D all").expect(0, &["No findings."]);
    sandbox.run("fix --workload bin:subject --allow-no-vcs").expect(0, &["Nothing to do."]);
    sandbox.run("check -W global-allocator").expect(0, &["warning[global-allocator]", "`subject` uses the system's"]);
    sandbox.write("Cargo.toml", &format!("{MANIFEST}[package.metadata.alloctune]\ndeny = [\"global-allocator\"]\n"));
    sandbox.run("check").expect(1, &["error[global-allocator]"]);
}

#[test]
fn a_binary_that_no_workload_runs_keeps_its_allocator() {
    let sandbox = Sandbox::binary(MAIN);
    sandbox.write("examples/other.rs", MAIN);
    sandbox.run(&format!("{FIX} --workload example:other")).expect(0, &["Nothing to do."]);
    assert_eq!(sandbox.read("src/main.rs"), MAIN);
}

#[test]
fn the_fix_builds_unless_a_dependency_has_an_allocator() {
    let manifest = format!("{}\n[dependencies]\nheap.path = \"../heap\"\n", MANIFEST.replace("2021", "2015"));
    let main = format!("extern crate heap;\n\n{MAIN}");
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &manifest),
        ("src/main.rs", &main),
        ("../heap/Cargo.toml", &MANIFEST.replace("subject", "heap")),
        ("../heap/src/lib.rs", "#[global_allocator]\nstatic HEAP: std::alloc::System = std::alloc::System;\n"),
    ]);
    sandbox.run(&format!("{FIX} --no-measure")).expect(0, &["it does not build", "global allocator"]);
    assert_eq!([sandbox.read("Cargo.toml"), sandbox.read("src/main.rs")], [manifest, main]);

    sandbox.write("../heap/src/lib.rs", "");
    sandbox.run(&format!("{FIX} --no-measure --retry")).expect(0, &["kept", "mimalloc"]);
    // mimalloc tells of itself when it is asked to.
    let run = sandbox.program("cargo", "run --quiet").env("MIMALLOC_VERBOSE", "1").output().unwrap();
    assert_eq!(Ran::from(run).expect(0, &["mimalloc: "]).stdout, "[1, 2, 3]\n");
    sandbox.run(&format!("{FIX} --no-measure")).expect(0, &["Nothing to do."]);
}
