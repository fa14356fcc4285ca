//! Workspaces as people have them.

use std::os::unix::fs::symlink;

use alloctune_analysis::{Library, PackageId};
use alloctune_validation::cargo::output_of;
use alloctune_validation::{Tuning, commit};

use crate::fixture::{Fixture, Swap, assert_verdicts, manifest, swap};

fn changed(fixture: &Fixture, tuning: &Tuning) -> Vec<String> {
    tuning.changes.iter().map(|it| it.path.strip_prefix(&fixture.root).unwrap().display().to_string()).collect()
}

#[test]
fn dependents_must_build_however_they_reach_the_member() {
    let root = "[workspace]\nresolver = \"2\"\nmembers = [\"crates/*\"]\n\n[workspace.dependencies]\n\
                outside = { path = \"../outside\" }\n\n[patch.crates-io]\nbase = { path = \"crates/base\" }\n";
    let library = r#"
        pub const NOTE: &str = include_str!("../../../../note.txt");
        pub fn patched() -> impl Copy { outside::ONE + 11 }
        pub const PATCHED: u8 = 1;
        pub const ABSOLUTE: u8 = 2;"#;
    let fixture = Fixture::new(&[
        ("Cargo.toml", root),
        ("../note.txt", ""),
        ("../outside/Cargo.toml", &manifest("outside", "")),
        ("../outside/src/lib.rs", "pub const ONE: u8 = 1;"),
        ("crates/base/Cargo.toml", &manifest("base", "[dependencies]\noutside.workspace = true\n")),
        ("crates/base/src/lib.rs", library),
        ("crates/one/Cargo.toml", &manifest("one", "[dependencies]\nbase = \"0.1\"\n")),
        ("crates/one/src/main.rs", "fn main() { let _: u8 = base::PATCHED; }"),
        ("crates/two/src/main.rs", "fn main() { let _: u8 = base::ABSOLUTE; }"),
    ]);
    let absolute = format!("[dependencies]\nbase.path = '{}/crates/base'\n", fixture.root.display());
    fixture.write("crates/two/Cargo.toml", &manifest("two", &absolute));
    assert_eq!(fixture.project().workspace.packages[1].dependencies[0].member, Some(PackageId(0)));

    let swaps = [
        Swap { witness: Some("0o13"), ..swap("11", "0xb") },
        swap("PATCHED: u8", "PATCHED: u16"),
        swap("ABSOLUTE: u8", "ABSOLUTE: u16"),
    ];
    let expected =
        [("0xb", "kept"), ("PATCHED: u16", "crates/one/src/main.rs"), ("ABSOLUTE: u16", "crates/two/src/main.rs")];
    assert_verdicts(&fixture.tune(&swaps), &expected);
}

#[test]
fn no_file_outside_the_workspace_is_edited_through_a_link() {
    let shared = "fn main() { print!(\"{}\", 22); }";
    let fixture = Fixture::new(&[
        ("Cargo.toml", &manifest("subject", "")),
        ("real/main.rs", "fn main() { print!(\"{}\", 11); }"),
        ("src/bin/.keep", ""),
        ("../shared.rs", shared),
    ]);
    symlink(fixture.root.join("real/main.rs"), fixture.root.join("src/main.rs")).unwrap();
    symlink("../../../shared.rs", fixture.root.join("src/bin/shared.rs")).unwrap();
    let tuning = fixture.tune(&[swap("11", "0xb"), swap("22", "0x16")]);
    assert_verdicts(&tuning, &[("0xb", "kept"), ("0x16", "lies outside the workspace")]);
    assert!(fixture.read("real/main.rs").contains("11"));

    commit::commit(&fixture.home(), &fixture.root, &tuning.changes).unwrap();
    assert!(fixture.root.join("src/main.rs").is_symlink() && fixture.read("real/main.rs").contains("0xb"));
    assert_eq!(fixture.read("../shared.rs"), shared);
}

#[test]
fn the_runtime_needs_leave_in_a_publishable_package_and_the_lock_file_follows() {
    let mut fixture = Fixture::binary("fn main() { print!(\"{}\", 11); }");
    fixture.write("Cargo.toml", &manifest("subject", "description = \"A crate\"\nlicense = \"MIT\"\n"));
    output_of(&mut fixture.cargo.command("generate-lockfile"), "no lock file").unwrap();
    let new = "alloctune::Box::new(0xb)";
    let swaps = [Swap { library: Some(Library::Runtime), ..swap("11", new) }];
    assert_verdicts(&fixture.tune(&swaps), &[(new, "held back: the runtime would stop `cargo publish`")]);

    (fixture.plan.vendor_runtime, fixture.cargo.locked) = (true, true);
    assert_verdicts(&fixture.tune(&swaps), &[(new, "which --locked forbids")]);

    fixture.cargo.locked = false;
    let tuning = fixture.tune(&swaps);
    assert_eq!(tuning.added[0].name, "alloctune");
    commit::commit(&fixture.home(), &fixture.root, &tuning.changes).unwrap();
    output_of(fixture.cargo.command("metadata").arg("--locked"), "the lock file is stale").unwrap();
    assert!(fixture.read("Cargo.lock").contains("name = \"alloctune\""));
    assert_eq!(fixture.project().workspace.packages.len(), 1);
}

#[test]
fn a_library_that_cannot_be_fetched_drops_only_the_fixes_that_need_it() {
    let mut fixture = Fixture::binary("fn main() { print!(\"{}\", 11 + 22); }");
    fixture.write("../registry/.keep", "");
    let empty = format!("source.empty.directory='{}/../registry'", fixture.root.display());
    fixture.cargo.config = vec!["source.crates-io.replace-with='empty'".to_owned(), empty];
    let tuning = fixture.tune(&[Swap { library: Some(Library::SmallVec), ..swap("11", "0xb") }, swap("22", "0x16")]);
    assert_verdicts(&tuning, &[("0xb", "`smallvec` is not to be had"), ("0x16", "kept")]);
    assert_eq!(changed(&fixture, &tuning), ["src/main.rs"]);
}

#[test]
fn shards_share_out_every_fix_and_no_file() {
    let mut fixture =
        Fixture::new(&[("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"a\", \"b\", \"c\"]\n")]);
    for name in ["a", "b", "c"] {
        fixture.write(&format!("{name}/Cargo.toml"), &manifest(name, ""));
        fixture.write(&format!("{name}/src/main.rs"), "fn main() { print!(\"{}\", 11); }");
    }
    let shards = ["1/2", "2/2"].map(|shard| {
        fixture.plan.shard = Some(shard.parse().unwrap());
        changed(&fixture, &fixture.tune(&[swap("11", "0xb")]))
    });
    assert!(shards.iter().all(|files| !files.is_empty()));
    let mut all = shards.concat();
    all.sort();
    assert_eq!(all, ["a/src/main.rs", "b/src/main.rs", "c/src/main.rs"]);
}
