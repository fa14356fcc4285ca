//! Workspaces as people have them, from the command line to the changed files.

use crate::sandbox::{MANIFEST, Ran, Sandbox, TICKETS};

const FIX: &str = "fix --rule boxed-field --no-measure --allow-no-vcs --offline";
const FIXED_FIELD: &str = "details: Details,";

#[track_caller]
fn assert_builds(sandbox: &Sandbox, flags: &str) {
    let mut check = sandbox.program(env!("CARGO"), &format!("check --workspace --all-targets --offline {flags}"));
    let ran = Ran::from(check.output().unwrap()).expect(0, &[]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
}

#[test]
fn a_patch_in_cargos_configuration_leads_into_the_copy() {
    let patch = "[patch.crates-io]\nsubject = { path = \"library\" }\n";
    let overridden = patch.replace("library", "gone");
    let ways: [(&[(&str, &str)], &str); 3] = [
        (&[(".cargo/config.toml", patch), ("../.cargo/config.toml", &overridden)], ""),
        (&[(".cargo/config.toml", "include = [{ path = \"more.toml\" }]\n"), (".cargo/more.toml", patch)], ""),
        (&[(".cargo/config.toml", &overridden)], "--config patch.crates-io.subject.path='library'"),
    ];
    let library = "pub struct Details(pub u64);\npub struct Ticket { pub details: Box<Details>, }\n";
    let user = "fn main() { for seat in 0..9 {
        print!(\"{}\", subject::Ticket { details: Box::new(subject::Details(seat)) }.details.0);
    } }";
    for (files, flags) in ways {
        let sandbox = Sandbox::new(files);
        sandbox.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"library\", \"user\"]\n");
        sandbox.write("library/Cargo.toml", MANIFEST);
        sandbox.write("library/src/lib.rs", library);
        let manifest = MANIFEST.replace("subject", "user") + "[dependencies]\nsubject = \"0.1\"\n";
        sandbox.write("user/Cargo.toml", &manifest);
        sandbox.write("user/src/main.rs", user);
        sandbox.run(&format!("{FIX} --closed-world {flags}")).expect(0, &["Kept 1 of 1 fix, and changed 2 files"]);
        assert_builds(&sandbox, flags);
    }
}

#[test]
fn cargos_configuration_gives_the_flags_and_the_target_folder() {
    let sandbox = Sandbox::binary(&format!("#[cfg(not(tuned))] compile_error!(\"no flags\");\n{TICKETS}"));
    sandbox.write(".cargo/config.toml", "[build]\ntarget-dir = \"built\"\nrustflags = [\"--cfg=tuned\"]\n");
    let run = |flags: &str| {
        Ran::from(sandbox.command(&format!("{FIX} {flags}")).env_remove("RUSTFLAGS").output().unwrap())
            .expect(0, &["Kept 1 of 1 fix"])
    };
    run("--diff --target-dir ../elsewhere");
    assert!(sandbox.root.join("../elsewhere/alloctune").exists() && !sandbox.root.join("built").exists());
    run("");
    assert!(sandbox.root.join("built/alloctune").exists() && !sandbox.root.join("target").exists());
}

#[test]
fn a_member_may_depend_on_its_published_self() {
    let sandbox = Sandbox::binary(TICKETS);
    let dependency = "[dev-dependencies]\npublished = { package = \"subject\", version = \"0.1\" }\n";
    sandbox.write("Cargo.toml", &format!("{MANIFEST}{dependency}"));
    let sources = "[source]\ncrates-io.replace-with = \"local\"\nlocal.directory = \"../registry\"\n";
    sandbox.write(".cargo/config.toml", sources);
    for (name, text) in [("Cargo.toml", MANIFEST), ("src/lib.rs", ""), (".cargo-checksum.json", "{\"files\":{}}")] {
        sandbox.write(&format!("../registry/subject/{name}"), text);
    }
    sandbox.run(FIX).expect(0, &["Kept 1 of 1 fix"]);
}

#[test]
fn a_locked_run_leaves_the_lock_file_as_it_is() {
    let sandbox = Sandbox::binary(TICKETS);
    assert_builds(&sandbox, "");
    let lock = sandbox.read("Cargo.lock");
    sandbox.run(&format!("{FIX} --locked")).expect(0, &["which --locked forbids", "changed 1 file"]);
    assert_eq!(sandbox.read("Cargo.lock"), lock);
}

#[test]
fn a_file_that_two_targets_share_is_fixed_once_for_both() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST)]);
    sandbox.write("src/tickets.rs", &TICKETS.replace("fn main", "pub fn sell"));
    let root = "#[path = \"../src/tickets.rs\"]\nmod tickets;\nfn main() { tickets::sell() }\n";
    ["src/main.rs", "examples/sale.rs"].into_iter().for_each(|name| sandbox.write(name, root));
    sandbox.run(FIX).expect(0, &["Kept 1 of 1 fix, and changed 1 file"]);
    assert!(sandbox.read("src/tickets.rs").contains(FIXED_FIELD));
    assert_builds(&sandbox, "");
}

#[test]
fn included_code_blocks_only_the_fixes_that_it_may_touch() {
    let sandbox = Sandbox::binary(&format!("{TICKETS}include!(\"more.rs\");\n"));
    sandbox.write("src/more.rs", "pub fn open(ticket: Ticket) -> Details { *ticket.details }\n");
    sandbox.run("check").expect(0, &["1 finding, none with a fix", "1 is a lead"]);
    sandbox.run("check -W all").expect(0, &["warning[boxed-field]", "no fix: a macro"]);
    sandbox.write("src/more.rs", "pub const ROWS: u8 = 9;\n");
    sandbox.run(FIX).expect(0, &["Kept 1 of 1 fix"]);
}

#[test]
fn a_fix_that_breaks_generated_code_is_dropped_and_another_is_kept() {
    let script = r#"fn main() {
        let path = std::path::Path::new(&std::env::var_os("OUT_DIR").unwrap()).join("made.rs");
        std::fs::write(path, "CODE").unwrap();
    }"#;
    let sandbox = Sandbox::binary(&format!("{TICKETS}include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n"));
    sandbox.write("build.rs", &script.replace("CODE", "const _: fn(Ticket) -> Details = |ticket| *ticket.details;"));
    let before = sandbox.files();
    sandbox.run(FIX).expect(0, &["dropped: it does not build", "no file changed"]);
    assert_eq!(sandbox.files(), before);

    sandbox.write("build.rs", &script.replace("CODE", "const _: u8 = 9;"));
    sandbox.run(FIX).expect(0, &["Kept 1 of 1 fix"]);
    assert!(sandbox.read("src/main.rs").contains(FIXED_FIELD));
    assert_builds(&sandbox, "");
}
