//! Hotspots name findings, and a profile or a baseline steers `check`.

use crate::sandbox::Sandbox;

const FINDINGS: &str = include_str!("fixtures/findings.rs");

#[test]
fn a_hotspot_names_its_finding_and_the_profile_ranks_and_filters_check() {
    let sandbox = Sandbox::binary(FINDINGS);
    sandbox.run("check --profile").expect(2, &["run `cargo alloctune profile` first"]);
    let named = ["100% is boxed-field at src/main.rs:8", "Findings explain 75%", "No rule explains 25% yet"];
    sandbox.run("profile --workload bin:subject --save-profile saved.json").expect(0, &named);

    sandbox.write("src/main.rs", &format!("// The profile is a line behind.\n{FINDINGS}"));
    let lines = |flags: &str| {
        let ran = sandbox.run(&format!("check -A all -W boxed-field --message-format short {flags}")).expect(0, &[]);
        ran.stdout.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let hot = lines("--profile");
    assert!(hot[0].contains("`Hot`") && hot[0].ends_with("3.00 k allocations (75% of all)"), "{hot:?}");
    assert!(hot[1].starts_with("1 finding") && hot[2].starts_with("Left out 1 "), "{hot:?}");
    let all = lines("--profile --min-share 0");
    assert!(all[0].contains("`Hot`") && all[1].contains("`Cold`"), "{all:?}");

    sandbox.write("other.json", &sandbox.read("saved.json").replace("src/main.rs", "src/other.rs"));
    sandbox.run("check --profile other.json").expect(2, &["other.json profiles no file of this workspace"]);
}

#[test]
fn a_baseline_hides_old_findings_wherever_they_move() {
    let sandbox = Sandbox::binary(FINDINGS);
    sandbox.run("check --save-baseline known.json").expect(0, &["boxed-field"]);
    let moved = format!("\n\n{}", FINDINGS.replace("    ", "\t").replace("{ state", "{\nstate"));
    sandbox.write("src/main.rs", &moved);
    sandbox.run("check -D all --baseline known.json").expect(0, &["No findings", "that the baseline knows"]);

    let another_site = "fn warm() -> u64 { let it = Cold { state: Box::new(State { total: 2 }) }; it.state.total }";
    sandbox.write("src/main.rs", &format!("{moved}{another_site}\n"));
    let ran = sandbox.run("check -D all --baseline known.json").expect(1, &["`Cold`"]);
    assert!(!ran.stdout.contains("`Hot`"), "{}", ran.stdout);
}
