//! The figures are right, however a program allocates and however it ends.

use alloctune_profiler::{Counts, Hotspot, Profile, Stored};

use super::dhat::dhat;
use super::line_of;
use crate::sandbox::{MANIFEST, Ran, Sandbox};

const PATTERNS: &str = include_str!("fixtures/patterns.rs");
const BESIDE: &str = "#[inline(always)]\npub fn boxed(n: u32) -> Box<[u32; 12]> {\n\tBox::new([n; 12]) // box\n}\n";
const OWN_ALLOCATOR: &str = include_str!("fixtures/own_allocator.rs");

fn patterns() -> Sandbox {
    let sandbox = Sandbox::binary(&format!("\u{feff}{}", PATTERNS.replace('\n', "\r\n")));
    sandbox.write("beside/größe.rs", BESIDE);
    sandbox
}

fn profile(sandbox: &Sandbox, arguments: &str) -> Profile {
    sandbox.run(&format!("profile --save-profile target/saved.json {arguments}")).expect(0, &[]);
    Profile::load(&sandbox.root.join("target/saved.json")).unwrap()
}

fn hotspot<'a>(profile: &'a Profile, file: &str, mark: &str) -> Hotspot<'a> {
    let line = line_of(&profile.sources[file], mark);
    profile.hotspots().into_iter().find(|it| it.frame.file == file && it.frame.line == line).expect(mark)
}

#[test]
#[ignore = "needs valgrind"]
fn each_line_has_its_exact_figures_and_the_totals_are_those_of_dhat() {
    let sandbox = patterns();
    Ran::from(sandbox.program("cargo", "generate-lockfile").output().unwrap()).expect(0, &[]);
    let files = sandbox.files();
    let profile = profile(&sandbox, "--workload bin:subject");
    assert_eq!(sandbox.files(), files);

    let counts = |mark| hotspot(&profile, "src/main.rs", mark).counts;
    assert_eq!(counts("derive").allocations, 1000 * (15 + 7));
    let growth = Counts { allocations: 2000, bytes: 500 * 480, reallocations: 1500, short_lived: 500, at_peak: 0 };
    assert_eq!(counts("growth"), growth);
    assert_eq!((counts("peak").at_peak, counts("later").at_peak), (4_000_000, 0));
    assert_eq!(counts("peak").short_lived, 17);
    let all: Counts = profile.calls.iter().map(|call| call.counts).chain([profile.outside]).sum();
    assert_eq!(all.totals(), profile.totals);

    let boxed = hotspot(&profile, "beside/größe.rs", "box");
    assert_eq!((boxed.counts.allocations, profile.size_quantile(&boxed.calls, 0.5)), (50_000, 48));
    let callers = profile.tally(&boxed.calls, |_, stack| Some((profile.frames[stack.callers[0]].line, &*stack.callee)));
    let from = |mark| (line_of(PATTERNS, mark), "Box::new");
    assert_eq!(callers, [(from("often"), 40_000), (from("seldom"), 10_000)]);

    if cfg!(target_os = "linux") {
        let mut build = sandbox.program("cargo", "build --release --config profile.release.debug=1");
        Ran::from(build.output().unwrap()).expect(0, &[]);
        let dhat = dhat(&sandbox.root.join("target/release/subject"), &[], &sandbox.root);
        let totals = profile.totals;
        for (ours, theirs) in
            [(totals.allocations, dhat.allocations), (totals.bytes, dhat.bytes), (totals.peak, dhat.peak)]
        {
            assert!(ours.abs_diff(theirs) * 1000 <= theirs, "{ours} against {theirs}");
        }
        let line = |it: &Hotspot| (format!("{}:{}", it.frame.file, it.frame.line), it.counts.allocations);
        assert_eq!(profile.hotspots()[..5].iter().map(line).collect::<Vec<_>>(), dhat.lines[..5]);
    }
}

#[test]
fn threads_lose_nothing_and_a_run_that_ends_badly_gives_what_was_measured() {
    let sandbox = patterns();
    let threaded = profile(&sandbox, "--workload bin:subject -- threads");
    let counts = hotspot(&threaded, "src/main.rs", "threads").counts;
    assert_eq!(counts, Counts { allocations: 60_000, bytes: 240_000, ..Counts::default() });
    assert_eq!(hotspot(&threaded, "src/main.rs", "alone").counts.at_peak, 9_000_000);
    assert!((9_000_000..9_010_000).contains(&threaded.totals.peak), "{:?}", threaded.totals);

    let measured = "50.0 k allocations";
    sandbox.run("profile --workload bin:subject -- leave").expect(0, &[measured]);
    for (ending, cause) in [("abort", "SIGABRT"), ("exit", "exit status: 3"), ("hang", "did not end in 2 s")] {
        let ran =
            sandbox.run(&format!("profile --workload bin:subject --timeout 2 --save-baseline b.json -- {ending}"));
        ran.expect(2, &[measured, "These figures are incomplete", cause]);
        assert!(!sandbox.root.join("b.json").exists());
    }
}

#[test]
fn tests_are_the_default_and_count_through_their_own_allocator_and_the_programs_they_start() {
    let starts = "#[test] fn a() { std::process::Command::new(env!(\"CARGO_BIN_EXE_subject\")).status().unwrap(); }
                  #[test] fn b() { panic!() }";
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &format!("{MANIFEST}[profile.release]\nstrip = true\ndebug = false\n")),
        ("src/lib.rs", OWN_ALLOCATOR),
        ("src/main.rs", "fn main() { subject::work(200) }"),
        ("tests/starts.rs", starts),
    ]);
    assert_eq!(hotspot(&profile(&sandbox, ""), "src/lib.rs", "own").counts.allocations, 1200);
    let ran = Ran::from(sandbox.command("profile").env("RUST_BACKTRACE", "1").output().unwrap());
    let ran = ran.expect(0, &["A test in `starts` failed"]);
    assert!(ran.stdout.lines().nth(1).is_some_and(|busiest| busiest.contains("src/lib.rs")), "{}", ran.stdout);
    assert!(!ran.stdout.contains("A test in `subject` failed"), "{}", ran.stdout);

    sandbox.write("src/main.rs", "fn main() { subject::work(true) }");
    sandbox.run("profile").expect(2, &["does not build", "src/main.rs:1:27", "mismatched types"]);
}
