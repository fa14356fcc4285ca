//! `check`: its formats and levels.

use crate::sandbox::{MANIFEST, Ran, Sandbox, TICKETS};

#[test]
fn a_finding_points_at_its_line_and_names_its_fix_and_nothing_is_built() {
    let sandbox = Sandbox::binary(TICKETS);
    let ran = sandbox.run("check").expect(0, &["warning[boxed-field]", "src/main.rs:9:", "= fix: "]);
    assert_eq!(ran.stderr, "");
    assert!(!sandbox.root.join("target").exists() && !sandbox.root.join("Cargo.lock").exists());
}

#[test]
fn json_is_what_cargo_would_print() {
    let stdout =
        Sandbox::binary(TICKETS).run("check -A all -W boxed-field --message-format json").expect(0, &[]).stdout;
    let first = cargo_metadata::Message::parse_stream(stdout.as_bytes()).next().unwrap().unwrap();
    let cargo_metadata::Message::CompilerMessage(first) = first else { panic!("{stdout}") };
    assert_eq!((&*first.target.name, first.message.spans[0].line_start), ("subject", 9));
}

#[test]
fn a_later_flag_overrides_an_earlier_one_and_the_package_the_workspace() {
    let sandbox = Sandbox::binary(TICKETS);
    sandbox.run("check -A all -D boxed-field").expect(1, &["error[boxed-field]"]);
    sandbox.run("check -D boxed-field -A all").expect(0, &["No findings."]);

    let workspace = format!("{MANIFEST}[workspace.metadata.alloctune]\nallow = [\"all\"]\ndeny = [\"boxed-field\"]\n");
    sandbox.write("Cargo.toml", &workspace);
    sandbox.run("check").expect(1, &["error[boxed-field]"]);
    sandbox.write("Cargo.toml", &format!("{workspace}[package.metadata.alloctune]\nallow = [\"boxed-field\"]\n"));
    sandbox.run("check").expect(0, &["No findings."]);
    sandbox.run("check -W all").expect(0, &["warning[boxed-field]"]);
}

#[test]
fn a_speculative_form_speaks_only_when_its_rule_is_named() {
    let main = "struct Node(Vec<u8>);\nfn main() { for _ in 0..9 { drop(Node(Vec::with_capacity(8)).0) } }\n";
    let sandbox = Sandbox::binary(main);
    sandbox.run("check -D all").expect(0, &["No findings."]);
    sandbox.run("check -W capacity").expect(0, &["warning[capacity]", "may stay empty"]);
}

#[test]
fn a_lead_takes_one_row_unless_its_rule_has_a_level() {
    let main = "fn main() {\n for n in 0..9 {\n let text = format!(\"{n}!\");\n print!(\"{}\", text.len());\n }\n}\n";
    let sandbox = Sandbox::binary(main);
    sandbox.write("examples/tickets.rs", TICKETS);
    let rows = ["loop-buffer  src/main.rs:3", "boxed-field  examples/tickets.rs:9", "2 findings", "2 are leads"];
    assert!(!sandbox.run("check").expect(0, &rows).stdout.contains("warning"));
    sandbox.run("check --message-format short").expect(0, &["note[loop-buffer]", "note[boxed-field]"]);
    sandbox.run("check -W loop-buffer").expect(0, &["warning[loop-buffer]", "1 is a lead"]);
    sandbox.run("check -D all").expect(1, &["error[loop-buffer]", "error[boxed-field]"]);
    sandbox.write("Cargo.toml", &format!("{MANIFEST}[package.metadata.alloctune]\ndeny = [\"boxed-field\"]\n"));
    sandbox.run("check").expect(1, &["error[boxed-field]", "1 is a lead"]);
}

#[test]
fn a_finding_is_a_lead_if_its_fix_adds_more_code_than_it_is_sure_to_pay_for() {
    let library = r#"pub fn list(items: &[u32], out: &mut String) {
        out.push_str(&format!("{} items\n", items.len()));
        println!("{}", items.len().to_string());
    }
    pub struct Queue(Vec<String>);
    impl Queue {
        pub fn first(&self) -> String { self.0[0].clone() }
        fn last(&self) -> String { self.0[9].clone() }
        pub fn width(&self) -> usize { self.first().len() + self.last().len() }
    }"#;
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)]);
    let levels = ["2:23: note[temp", "3:24: warning[temp", "7:16: note[needless", "8:12: warning[needless"];
    sandbox.run("check --message-format short").expect(0, &levels);
}

#[test]
fn findings_come_from_the_selected_packages() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"one\", \"two\"]\n")]);
    for name in ["one", "two"] {
        sandbox.write(&format!("{name}/Cargo.toml"), &MANIFEST.replace("subject", name));
        sandbox.write(&format!("{name}/src/main.rs"), TICKETS);
    }
    for (flags, expected) in [
        ("", [true, true]),
        ("-p t*", [false, true]),
        ("-p one@0.1", [true, false]),
        ("--workspace --exclude one", [false, true]),
        ("--manifest-path one/Cargo.toml", [true, false]),
    ] {
        let stdout = sandbox.run(&format!("check {flags}")).expect(0, &[]).stdout;
        assert_eq!(["one/src", "two/src"].map(|folder| stdout.contains(folder)), expected, "{flags}");
    }
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    let sandbox = Sandbox::binary(TICKETS);
    let is_coloured = |flags: &str, variables: &[&str]| {
        let mut command = sandbox.command(&format!("check {flags}"));
        Ran::from(command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap()).stdout.contains('\x1b')
    };
    assert!(is_coloured("--color always", &[]) && is_coloured("", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("", &[]) && !is_coloured("", &["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn fix_names_the_error_in_a_crate_that_does_not_build_and_has_no_finding() {
    let sandbox = Sandbox::binary("fn main() { let _: u8 = \"text\"; }\n");
    sandbox.run("fix --no-measure --allow-no-vcs").expect(2, &["does not build", "mismatched types"]);
}

#[test]
fn a_file_that_does_not_parse_is_named() {
    let sandbox = Sandbox::binary("fn main() {}\nfn broken( {\n");
    for command in ["check", "fix --no-measure --allow-no-vcs"] {
        sandbox.run(command).expect(2, &["src/main.rs:2"]);
    }
}
