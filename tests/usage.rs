//! The command line, the settings and what they refuse.

use crate::sandbox::Sandbox;

const MAIN: &str = "fn main() {}\n";

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let sandbox = Sandbox::binary(MAIN);
    let before = sandbox.files();
    for (arguments, cause) in [
        ("check -D boxed-feild", "there is no rule `boxed-feild`"),
        ("explain nothing", "there is no rule `nothing`"),
        ("check -p other", "no package `other`; it has subject"),
        ("check --features fast", "no feature `fast`"),
        ("check --message-format xml", "possible values: human, short, json"),
        ("fix --workload bin:other", "no workload `bin:other`; it has bin:subject"),
        ("fix --workload subject", "`subject` is no workload"),
        ("fix --no-measure --shard 3/2", "K from 1 to N"),
        ("fix --no-measure", "--allow-no-vcs"),
    ] {
        sandbox.run(arguments).expect(2, &[cause]);
    }
    assert_eq!(sandbox.files(), before);
    Sandbox::new(&[]).run("check").expect(2, &["could not find `Cargo.toml`"]);
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (setting, cause) in [
        ("deny = [\"boxed-feild\"]", "there is no rule `boxed-feild`"),
        ("closed_world = true", "unknown field `closed_world`"),
        ("timeout = \"long\"", "timeout: invalid type"),
        ("version = 2\nfuture = 1", "they have version 2"),
    ] {
        let sandbox = Sandbox::binary(MAIN);
        sandbox
            .write("Cargo.toml", &format!("{}[package.metadata.alloctune]\n{setting}\n", sandbox.read("Cargo.toml")));
        sandbox.run("check").expect(2, &["[package.metadata.alloctune]", "Cargo.toml", cause]);
    }
}

#[test]
fn fix_refuses_uncommitted_changes_as_cargo_fix_does() {
    let sandbox = Sandbox::binary(MAIN);
    sandbox.git("init");
    sandbox.run("fix --no-measure").expect(2, &["Cargo.toml (dirty)"]);
    sandbox.run("fix --no-measure --diff").expect(0, &[]);
    sandbox.git("add .");
    sandbox.run("fix --no-measure").expect(2, &["src/main.rs (staged)"]);
    sandbox.run("fix --no-measure --allow-staged").expect(0, &[]);
    sandbox.git("commit -m first");
    sandbox.run("fix --no-measure").expect(0, &["Nothing to do."]);
    sandbox.write("src/main.rs", "fn main() {} // edited\n");
    sandbox.run("fix --no-measure --allow-staged").expect(2, &["src/main.rs (dirty)"]);
    sandbox.run("fix --no-measure --allow-dirty").expect(0, &[]);
}

#[test]
fn every_listed_rule_has_a_page() {
    let sandbox = Sandbox::new(&[]);
    let list = sandbox.run("explain").expect(0, &["boxed-field"]).stdout;
    for rule in list.lines().filter_map(|line| line.split(' ').next()) {
        sandbox.run(&format!("explain {rule}")).expect(0, &[&format!("# {rule}\n")]);
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let sandbox = Sandbox::new(&[]);
    for subcommand in ["", "check", "fix", "explain"] {
        sandbox.run(&format!("{subcommand} --help")).expect(0, &["Examples:\n  cargo alloctune"]);
    }
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&format!("completions {shell}")).expect(0, &["no-measure"]);
    }
}
