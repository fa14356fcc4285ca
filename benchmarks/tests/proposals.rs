//! What may be called, and how the calls are written.

use alloctune_analysis::{
    Dependency, Edit, Edition, FileId, Finding, Package, PackageId, Rule, SourceFile, Sources, Span, Workspace,
};
use alloctune_benchmarks::{Harness, Injection, propose};

/// The first file's `SITE` is the site. The package depends on `reqwest` and `serde`.
fn injection(texts: &[&str]) -> Injection {
    let dependencies = ["reqwest", "serde"].map(|name| Dependency { crate_name: name.into(), member: None }).into();
    let (name, manifest, targets) = Default::default();
    let package = Package { name, manifest, selected: true, rust_version: None, targets, dependencies };
    let file = |text: &&str| SourceFile { path: "lib.rs".into(), text: (*text).into(), edition: Edition::Edition2021 };
    let start = texts[0].find("SITE").unwrap() as u32;
    let span = Span { file: FileId(0), start, end: start + 4 };
    let (id, message, label) = Default::default();
    let finding = Finding {
        rule: Rule::ALL[0],
        is_speculative: false,
        id,
        package: PackageId(0),
        message,
        span,
        label,
        sites: vec![span],
        fixes: Ok(vec![]),
    };
    let sources = Sources { files: texts.iter().map(file).collect() };
    propose(&Workspace { packages: vec![package], ..Workspace::default() }, &sources, &[&finding], &|_| true)
}

fn subjects(texts: &[&str]) -> Vec<String> {
    injection(texts).benchmarks.into_iter().map(|benchmark| benchmark.subject).collect()
}

fn code(text: &str) -> String {
    let injection = injection(&[text]);
    let pieces = injection.pieces();
    injection.edits(&pieces).map(|(_, Edit::Replace { text, .. } | Edit::Wrap { before: text, .. })| &**text).collect()
}

#[test]
fn tests_and_callers_are_proposed_but_never_main_or_what_calls_it() {
    let program = "fn leaf() { SITE; } fn caller() { leaf() } fn other() {} fn main() { caller() }
        fn again() { main() } #[test] fn quick() { caller() } #[test] fn whole() { main() }
        #[test] #[ignore] fn slow() { leaf() } #[test] #[should_panic] fn fails() { leaf() }";
    assert_eq!(subjects(&[program]), ["test `quick`", "calls to `leaf`", "calls to `caller`"]);
}

#[test]
fn nothing_that_may_leave_the_process_is_called() {
    let other_file =
        "pub use std::fs::remove_file as erase; use std::process::Command; pub fn run() { Command::new(1); }";
    for program in [
        "fn f(p: &str) { SITE; std::fs::remove_file(p); }",
        "fn f(p: &str) { SITE; ::std::env::set_var(p, p); }",
        "use std::{fmt, net::{self}}; fn f() { SITE; net::TcpStream::connect(1); }",
        "use std as s; fn f() { SITE; s::fs::write(1); }",
        "use std::fs::*; fn f() { SITE; write(1); }",
        "fn f() { use std::{fs}; SITE; fs::write(1); }",
        "fn f() { SITE; other::erase(1); }",
        "use other::*; fn f() { SITE; [1].map(run); }",
        "fn f(p: &Path) { SITE; p.read_dir(); }",
        "fn f() { SITE; std::io::stdin(); }",
        "fn f() { SITE; reqwest::get(1); }",
        "use reqwest::Fetch; fn f() { SITE; 1.fetch(); }",
        "#[macro_use] extern crate reqwest; fn f() { SITE; fetch!(1); }",
        "extern \"C\" { fn unlink(); } fn f() { SITE; unlink() }",
        "macro_rules! save { () => { std::fs::write(1) } } fn f() { SITE; save!(); }",
        "macro_rules! make { ($n:ident) => { fn $n() { other::run() } } } make!(save); fn f() { SITE; save(); }",
        "include!(\"made.rs\"); fn f() { SITE; made(); }",
        "static HOOK: fn() = other::run; fn f() { SITE; HOOK(); }",
        "struct Temp; impl Drop for Temp { fn drop(&mut self) { other::run() } } struct Job(Temp); fn f(_: Job) { SITE; }",
        "struct A; impl A { fn save(&self) { other::run() } } fn f(a: &A) { SITE; a.save() }",
        "struct A; type B = A; impl A { fn new() { other::run() } } fn f() { SITE; B::new() }",
        "struct A; impl A { fn new() { other::run() } fn f() { SITE; Self::new() } }",
        "trait Save { fn save(&self) { other::run() } } fn f(a: u8) { SITE; a.save() }",
        "trait Save { fn save(&self); } impl Save for u8 { fn save(&self) { other::run() } } fn f(a: u8) { SITE; a.save() }",
    ] {
        assert_eq!(subjects(&[program, other_file]), [""; 0], "{program}");
    }
}

#[test]
fn a_name_that_is_only_spelled_like_a_hazard_is_none() {
    let other_file = "use std::env; struct Log; impl Log { fn new() { env::args(); } }";
    for program in [
        "mod fs { pub fn size() {} } fn f(env: u8) { SITE; fs::size(); env; }",
        "fn f() { SITE; serde::de(); Vec::new(); println!(\"std::fs::write\"); }",
        "#[derive(reqwest::Body)] struct A; impl reqwest::Url for A { fn url() {} } fn f(_: A) { SITE; }",
    ] {
        assert_eq!(subjects(&[program, other_file]), ["calls to `f`"], "{program}");
    }
}

#[test]
fn unsafe_code_and_files_get_only_the_arguments_of_the_users_tests() {
    for risk in ["unsafe { V.get_unchecked(i) }", "std::fs::read(i)"] {
        let program = format!("fn at(i: usize) {{ SITE; {risk}; }} #[test] fn first() {{ at(0) }}");
        assert_eq!(subjects(&[&program]), ["test `first`"]);
    }
    for risk in ["std::net::TcpStream::connect(1)", "process::Command::new(1)"] {
        assert_eq!(subjects(&[&format!("#[test] fn first() {{ SITE; {risk}; }}")]), [""; 0]);
    }
}

#[test]
fn a_value_is_built_and_filled_only_through_harmless_methods() {
    let code = code(
        "struct Set<T> { items: Vec<T> }
        impl<T: Ord> Set<T> {
            fn new() -> Self { todo!() }
            fn load(path: &str) -> Self { std::fs::read(path) }
            fn insert(&mut self, item: T) { SITE; }
            fn save(&mut self, path: &str) { std::fs::write(path) }
        }",
    );
    for wanted in ["Sample for Set<T> where T: Ord", "Self::new()", "this.insert(", "<Set<u32>>::insert(&mut receiver"]
    {
        assert!(code.contains(wanted), "{wanted} in {code}");
    }
    assert!(!code.contains("load") && !code.contains("save") && !code.contains("items"), "{code}");
}

#[test]
fn the_files_strings_are_quoted_as_data() {
    assert!(code(r###"fn f(_: &str) { SITE; r#"a"]); b"#; }"###).contains(r#"calls(&["a\"]); b"], "#));
}

#[test]
fn an_executable_without_libtest_holds_no_benchmark() {
    assert!(Harness::is_in(b"..alloctune_bench_1_..--test-threads..", "alloctune_bench_1_"));
    assert!(!Harness::is_in(b"..alloctune_bench_1_..", "alloctune_bench_1_"));
    assert!(!Harness::is_in(b"..alloctune_bench_12_..--test-threads..", "alloctune_bench_1_"));
}
