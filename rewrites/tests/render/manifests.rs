//! How dependencies are added.

use std::path::Path;

use alloctune_analysis::{Candidate, Library, TargetKind};

use crate::fixture::{Fixture, PACKAGE, requiring, wrap};

const ROOT: &str = "/w/Cargo.toml";

#[track_caller]
fn check(before: &str, candidate: &Candidate, after: &str) {
    for save in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let [before, after] = [before, after].map(|tables| save(&format!("{PACKAGE}{tables}")));
        let fixture = Fixture::with_manifest(&before, "#![cfg_attr(not(feature = \"use_std\"), no_std)]");
        let rendering = fixture.render(std::slice::from_ref(candidate));
        assert_eq!(rendering.files.get(Path::new(ROOT)).unwrap_or(&before), &after);
        assert_eq!(rendering.added.is_empty(), before == after);
    }
}

fn without_std(library: Library) -> Candidate {
    let mut candidate = requiring(library);
    candidate.requirements[0].no_std = true;
    candidate
}

#[test]
fn a_dependency_follows_the_style_and_order_of_its_table() {
    let smallvec = requiring(Library::SmallVec);
    check("", &smallvec, "\n[dependencies]\nsmallvec = \"1\"\n");
    let sorted = "[dependencies]\na = '1' # why\n# About z.\nz = '1'\n\n[features]\n";
    check(sorted, &smallvec, &sorted.replace("# About", "smallvec = \"1\"\n# About"));
    check("[dependencies]\nz = '1'\na = '1'\n", &smallvec, "[dependencies]\nz = '1'\na = '1'\nsmallvec = \"1\"\n");
    let published = "\n[dependencies.a]\nversion = '1'\n\n[features]\n";
    check(
        published,
        &smallvec,
        &published.replace("[features]", "[dependencies.smallvec]\nversion = \"1\"\n\n[features]"),
    );
}

#[test]
fn a_crate_that_does_not_build_everywhere_is_listed_for_its_targets() {
    let mimalloc = requiring(Library::Mimalloc);
    let listed =
        format!("\n[target.'cfg({})'.dependencies]\nmimalloc = \"0.1\"\n", Library::Mimalloc.platforms().unwrap());
    check("", &mimalloc, &listed);
    check(&listed, &mimalloc, &listed);
    check("[dependencies]\nmimalloc = '0.1'\n", &mimalloc, "[dependencies]\nmimalloc = '0.1'\n");
    let on_windows = "[target.'cfg(windows)'.dependencies]\nmimalloc = \"0.1\"\n";
    check(on_windows, &mimalloc, &format!("{on_windows}{listed}"));
}

#[test]
fn the_runtime_has_serde_in_the_builds_that_the_package_has_it_in() {
    let mut runtime = requiring(Library::Runtime);
    runtime.requirements[0].peer = Some(alloctune_analysis::Peer::Serde);
    let (table, entry) = ("[dependencies]\n", "alloctune = { path = \"alloctune-runtime\" }\n");
    let always = entry.replace(" }", ", features = [\"serde\"] }");
    check(&format!("{table}serde = '1'\n"), &runtime, &format!("{table}{always}serde = '1'\n"));
    let optional = "serde = { version = '1', optional = true }\n";
    let implied = "\n[features]\nserde = [\"dep:serde\", \"alloctune/serde\"]\n";
    check(&format!("{table}{optional}"), &runtime, &format!("{table}{entry}{optional}{implied}"));
    let named = "[features]\nsave = ['dep:serde']\nstd = ['serde?/std']\n";
    let forwarding = named.replace("'dep:serde'", "'dep:serde', \"alloctune/serde\"");
    check(&format!("{table}{optional}{named}"), &runtime, &format!("{table}{entry}{optional}{forwarding}"));
}

#[test]
fn an_entry_that_is_there_is_used_or_copied() {
    let smallvec = requiring(Library::SmallVec);
    check("[dependencies]\nsmallvec = '1.6'\n", &smallvec, "[dependencies]\nsmallvec = '1.6'\n");
    let for_tests = "[dev-dependencies]\nsmallvec = { version = \"=1.6.1\", features = ['serde'] }\n";
    check(for_tests, &smallvec, &format!("{for_tests}\n[dependencies]\nsmallvec = \"=1.6.1\"\n"));
    let shared = "[workspace.dependencies]\nsmallvec = '1.6'\n";
    check(shared, &smallvec, &format!("{shared}\n[dependencies]\nsmallvec.workspace = true\n"));
}

#[test]
fn an_entry_that_cannot_serve_blames_the_candidates_that_need_it() {
    for (entry, reason) in [
        ("smallvec = '0.6'", "version 0.6"),
        ("smallvec = { version = '1', optional = true }", "optional"),
        ("smallvec = { package = 'other', version = '1' }", "`other`"),
        ("small = { package = 'smallvec', version = '1' }", "`small`"),
    ] {
        let fixture = Fixture::with_manifest(&format!("{PACKAGE}[dependencies]\n{entry}\n"), "");
        let error = fixture.project().fixes(&[&Candidate::default(), &requiring(Library::SmallVec)]).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert_eq!(error.candidates(), [1]);
    }
}

#[test]
fn tests_and_build_scripts_use_their_own_tables() {
    let mut candidate = requiring(Library::ArrayVec);
    candidate.requirements[0].dev_only = true;
    check("", &candidate, "\n[dev-dependencies]\narrayvec = \"0.7\"\n");
    let mut fixture = Fixture::new("");
    fixture.workspace.packages[0].targets[0].kind = TargetKind::BuildScript;
    let manifest = &fixture.render(&[requiring(Library::ArrayVec)]).files[Path::new(ROOT)];
    assert_eq!(*manifest, format!("{PACKAGE}\n[build-dependencies]\narrayvec = \"0.7\"\n"));
}

#[test]
fn a_no_std_crate_forwards_its_own_std_feature() {
    let runtime = "\n[dependencies]\nalloctune = { path = \"alloctune-runtime\", default-features = false }\n";
    check("", &without_std(Library::Runtime), runtime);
    check(
        "[features]\nuse_std = []\n",
        &without_std(Library::Runtime),
        &format!("[features]\nuse_std = [\"alloctune/std\"]\n{runtime}"),
    );
    check(
        "[features]\nstd = [\n  'a/std', # why\n]\n",
        &without_std(Library::ArrayVec),
        "[features]\nstd = [\n  'a/std', # why\n  \"arrayvec/std\",\n]\n\n\
         [dependencies]\narrayvec = { version = \"0.7\", default-features = false }\n",
    );
}

#[test]
fn a_member_reaches_the_runtime_that_the_virtual_root_excludes() {
    let mut fixture = Fixture::with_manifest("[workspace]\nmembers = ['crates/*']\n\n[profile.dev]\n", "");
    let member = Path::new("/w/crates/demo/Cargo.toml");
    fixture.workspace.packages[0].manifest = member.into();
    fixture.files.insert(member.into(), PACKAGE.into());
    let files = fixture.render(&[requiring(Library::Runtime)]).files;
    assert_eq!(
        files[member],
        format!("{PACKAGE}\n[dependencies]\nalloctune = {{ path = \"../../alloctune-runtime\" }}\n")
    );
    assert_eq!(
        files[Path::new(ROOT)],
        "[workspace]\nmembers = ['crates/*']\nexclude = [\"alloctune-runtime\"]\n\n[profile.dev]\n"
    );
}

#[test]
fn witnesses_edit_the_original_source_and_link_their_crate() {
    let fixture = Fixture::new("const A: u8 = 1;");
    let candidate = Candidate { witness: vec![wrap(fixture.span("1"), "w(", ")")], ..requiring(Library::SmallVec) };
    let files = fixture.project().witnesses(&[&candidate]).unwrap().files;
    assert_eq!(files[Path::new("/w/src/lib.rs")], "const A: u8 = w(1);");
    assert_eq!(
        files[Path::new(ROOT)],
        format!("{PACKAGE}\n[dependencies]\nalloctune_witness = {{ path = \"alloctune_witness\" }}\n")
    );
    assert_eq!(files[Path::new("/w/alloctune_witness/lib.rs")], alloctune_analysis::WITNESS_CRATE);
}

#[test]
fn a_damaged_manifest_is_named() {
    let error = Fixture::with_manifest("[package", "").project().fixes(&[&requiring(Library::SmallVec)]).unwrap_err();
    assert!(error.to_string().starts_with(ROOT) && error.candidates().is_empty());
}
