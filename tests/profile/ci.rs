//! The action and the documented GitLab job, run on a change that adds an allocation to a loop.

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::sandbox::{MANIFEST, Ran, Sandbox};

const BASE: &str = "use std::hint::black_box;
fn main() {
    for round in 0..1000 {
        black_box(black_box(\"kept\").to_owned());
        black_box(round);
    }
}
";
/// Reformatted too, so that only the new line may be blamed.
const CHANGE: &str = "use std::hint::black_box;

fn main() {
    for round in 0..1000 {
        black_box(round.to_string());
        black_box(
            black_box(\"kept\")
                .to_owned(),
        );
    }
}
";

fn example(name: &str) -> Yaml {
    let text =
        include_str!("../../docs/ci.md").split("```yaml\n").find(|block| block.starts_with(&format!("# {name}")));
    YamlLoader::load_from_str(text.unwrap().split("```").next().unwrap()).unwrap().remove(0)
}

/// A shell that finds the built command on its path, as a runner would after installing it.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let tool = Path::new(env!("CARGO_BIN_EXE_cargo-alloctune")).parent().unwrap();
    let mut shell = sandbox.program("bash", "-eo pipefail -c");
    shell.arg(script).env("PATH", format!("{}:{}", tool.display(), env::var("PATH").unwrap()));
    shell
}

/// Runs the action's steps with these inputs, and returns how the last one ended.
fn action(sandbox: &Sandbox, inputs: &[(&str, &str)]) -> Ran {
    let action = YamlLoader::load_from_str(include_str!("../../action.yml")).unwrap().remove(0);
    let home = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let evaluate = |text: &Yaml| {
        let expression = text.as_str().unwrap().trim_matches(['$', '{', ' ', '}']);
        let Some(name) = expression.strip_prefix("inputs.") else { return home };
        let given = inputs.iter().find(|(input, _)| *input == name).map(|(_, value)| *value);
        given.unwrap_or_else(|| action["inputs"][name]["default"].as_str().unwrap())
    };
    let steps = action["runs"]["steps"].as_vec().unwrap().iter().map(|step| {
        let mut shell = shell(sandbox, step["run"].as_str().unwrap());
        shell.current_dir(sandbox.root.join(evaluate(&step["working-directory"]))).env("GITHUB_ACTION_PATH", home);
        shell.env("RUNNER_TEMP", sandbox.root.parent().unwrap());
        shell.env("GITHUB_STEP_SUMMARY", sandbox.root.join("summary.md"));
        shell
            .envs(step["env"].as_hash().into_iter().flatten().map(|(name, it)| (name.as_str().unwrap(), evaluate(it))));
        Ran::from(shell.output().unwrap())
    });
    steps.reduce(|earlier, later| (earlier.expect(0, &[]), later).1).unwrap()
}

#[test]
fn the_action_fails_on_the_line_that_a_pull_request_added() {
    let manifest = MANIFEST.replace("subject", "server");
    let sandbox = Sandbox::new(&[("app/Cargo.toml", &manifest), ("app/src/main.rs", BASE)]);
    ["init -q", "add .", "commit -qm base"].into_iter().for_each(|arguments| sandbox.git(arguments));
    sandbox.write("app/src/main.rs", CHANGE);

    let with = &example(".github")["jobs"]["allocations"]["steps"][1]["with"];
    let (arguments, growth) = (with["arguments"].as_str().unwrap(), with["max-growth"].as_i64().unwrap().to_string());
    let inputs = [("arguments", arguments), ("max-growth", &growth), ("base", "HEAD"), ("working-directory", "app")];
    let ran = action(&sandbox, &inputs).expect(1, &["allocations: 1.00 k → 2.00 k (+99%) is over the budget of +5%"]);
    let on_lines: Vec<_> = ran.stdout.lines().filter(|line| line.contains("file=")).collect();
    assert!(matches!(on_lines[..], [it] if it.starts_with("::error ") && it.contains("file=app/src/main.rs,line=5,")));
    assert!(sandbox.read("summary.md").contains("black_box(round.to_string());"));
}

#[test]
fn the_gitlab_job_passes_a_reformatting_and_fails_on_the_added_line() {
    let sandbox = Sandbox::new(&[("Cargo.toml", &MANIFEST.replace("subject", "server")), ("src/main.rs", BASE)]);
    sandbox.run("profile --workload bin:server --save-baseline allocations.json").expect(0, &[]);
    let job = || {
        let script = example(".gitlab-ci.yml")["allocations"]["script"][0].clone();
        let ran = Ran::from(shell(&sandbox, script.as_str().unwrap()).output().unwrap());
        (ran, serde_json::from_str::<Vec<Value>>(&sandbox.read("code-quality.json")).unwrap())
    };

    sandbox.write("src/main.rs", &CHANGE.replace(".to_string()", ""));
    let (ran, issues) = job();
    ran.expect(0, &["No line is new or worse"]);
    assert_eq!(issues, [] as [Value; 0]);

    sandbox.write("src/main.rs", CHANGE);
    let (ran, issues) = job();
    ran.expect(1, &["most of all at src/main.rs:5"]);
    assert_eq!(issues[0]["location"], serde_json::json!({ "path": "src/main.rs", "lines": { "begin": 5 } }));
    assert!(sandbox.read("allocations.html").contains("+99% from 1.00 k"));

    let saved = sandbox.read("allocations.json");
    let again = "profile --workload bin:server --baseline allocations.json";
    sandbox.run(&format!("{again} --max-growth 5 --save-baseline allocations.json")).expect(1, &["was not saved"]);
    assert_eq!(sandbox.read("allocations.json"), saved);
    sandbox.run(again).expect(0, &["warning[growth]: `main` now allocates"]);
    sandbox
        .run("profile --workload bin:server --max-allocations 1500")
        .expect(1, &["over the budget of 1.50 k", "main.rs:5"]);

    sandbox.run("profile --baseline allocations.json").expect(2, &["a baseline of `bin:server`"]);
    sandbox.run("check --baseline allocations.json").expect(2, &["allocations.json", "it is a profile baseline"]);
    sandbox.run("profile --max-growth 5").expect(2, &["--baseline"]);
    sandbox.write("allocations.json", &saved[..saved.len() / 2]);
    sandbox.run(again).expect(2, &["allocations.json", "damaged"]);
}
