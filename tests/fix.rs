//! `fix`: what it writes, and that nothing is lost when it is disturbed.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use crate::sandbox::{Ran, Sandbox, TICKETS};

const FIX: &str = "fix --rule boxed-field --no-measure --allow-no-vcs";

#[test]
fn a_measured_fix_is_reported_and_a_second_run_has_nothing_to_do() {
    let sandbox = Sandbox::binary(
        &TICKETS.replace("let ticket = Ticket::new(seat)", "let ticket = black_box(Ticket::new(seat))"),
    );
    let fix = "fix --rule boxed-field --workload bin:subject --allow-no-vcs";
    let ran =
        sandbox.run(fix).expect(0, &["workload (500000x)", "kept", "CPU time: ", "Allocations: -100.0%", "Peak heap"]);
    assert_eq!(ran.stderr, "");
    assert!(sandbox.read("src/main.rs").contains("details: Details,"));
    sandbox.run(fix).expect(0, &["Nothing to do."]);
}

#[test]
fn a_corner_that_refuses_a_recycled_buffer_keeps_stds_and_the_rest_changes() {
    let sandbox = Sandbox::binary(
        r#"
struct Line<'a> { words: Vec<&'a str> }

fn main() {
    for number in 0..9 {
        let line = Line { words: "a b".split(' ').collect() };
        let mut held: Vec<&str> = line.words;
        // Only std's `Vec` may outlive this.
        let last = number.to_string();
        held.push(&last);
        println!("{held:?}");
    }
}
"#,
    );
    sandbox.run("fix --rule recycled-buffer --no-measure --allow-no-vcs").expect(0, &["kept"]);
    let fixed = sandbox.read("src/main.rs");
    assert!(
        fixed.contains("words: alloctune::Vec<") && fixed.contains("held: Vec<&str> = line.words.into_std()"),
        "{fixed}"
    );
}

#[test]
fn a_doc_test_that_refuses_a_recycled_buffer_keeps_stds_and_the_rest_changes() {
    let sandbox = Sandbox::binary("fn main() {}\n");
    let package = sandbox.read("Cargo.toml").split('"').nth(1).unwrap().replace('-', "_");
    let library = r#"
/// ```
/// let mut line = PACKAGE::split("a b");
/// // Only std's `Vec` may outlive this.
/// let last = 1.to_string();
/// line.words.push(&last);
/// ```
pub struct Line<'a> { pub words: Vec<&'a str> }

pub struct Sizes { pub all: Vec<usize> }

pub fn split(text: &str) -> Line<'_> { Line { words: text.split(' ').collect() } }

pub fn sizes(text: &str) -> Vec<Sizes> {
    text.lines().map(|line| Sizes { all: split(line).words.iter().map(|word| word.len()).collect() }).collect()
}
"#;
    sandbox.write("src/lib.rs", &library.replace("PACKAGE", &package));
    sandbox.run("fix --rule recycled-buffer --closed-world --no-measure --allow-no-vcs").expect(0, &["kept"]);
    let fixed = sandbox.read("src/lib.rs");
    assert!(fixed.contains("all: alloctune::Vec<") && fixed.contains("words: Vec<"), "{fixed}");
}

#[test]
fn diff_changes_nothing_and_git_applies_it_to_a_file_saved_on_windows() {
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::binary(&on_windows(TICKETS));
    let before = sandbox.files();
    let patch = sandbox.run(&format!("{FIX} --diff")).expect(0, &["the patch changes 1 file"]).stdout;
    assert_eq!(sandbox.files(), before);

    sandbox.write("../fix.patch", &patch);
    sandbox.git("apply ../fix.patch");
    let fixed = TICKETS
        .replace("Box<Details>", "Details")
        .replace("Box::new(Details { seat, price: 12 })", "Details { seat, price: 12 }");
    assert_eq!(sandbox.read("src/main.rs"), on_windows(&fixed));
}

/// A run of `fix` whose one test waits at a gate, holding a lock that shows whether it is alive.
struct Paused {
    sandbox: Sandbox,
    fix: Child,
}

impl Paused {
    fn start() -> Paused {
        let gated = r#"
            #[test]
            fn waits() {
                let folder = std::path::PathBuf::from(std::env::var_os("GATE").unwrap());
                let alive = std::fs::File::create(folder.join("alive")).unwrap();
                alive.lock().unwrap();
                std::fs::write(folder.join("waiting"), "").unwrap();
                while !folder.join("open").exists() {
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            }"#;
        let sandbox = Sandbox::binary(&format!("{TICKETS}{gated}"));
        let mut paused = Paused { fix: spawn(&sandbox), sandbox };
        while !paused.sandbox.root.join("../waiting").exists() {
            assert_eq!(paused.fix.try_wait().unwrap(), None, "the run ended before its tests");
            thread::sleep(Duration::from_millis(10));
        }
        paused
    }

    fn signal(&self, name: &str) {
        assert!(
            self.sandbox
                .program("sh", "-c")
                .arg(format!("kill -s {name} {}", self.fix.id()))
                .status()
                .unwrap()
                .success()
        );
    }
}

fn spawn(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command(FIX);
    command.env("GATE", sandbox.root.join("..")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn home(sandbox: &Sandbox) -> PathBuf {
    let entries = sandbox.root.join("target/alloctune").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
}

#[test]
fn an_interrupt_or_a_kill_leaves_no_change_no_process_and_no_copy() {
    for (signal, status) in [("INT", Some(2)), ("KILL", None)] {
        let paused = Paused::start();
        let (before, home) = (paused.sandbox.files(), home(&paused.sandbox));
        assert!(home.join("scratch").exists());
        paused.signal(signal);
        assert_eq!(Ran::from(paused.fix.wait_with_output().unwrap()).status, status);
        // These return once the test has died and the cleaning up has ended.
        for lock in [paused.sandbox.root.join("../alive"), home.join("lock")] {
            File::open(lock).unwrap().lock().unwrap();
        }
        assert!(!home.join("scratch").exists());
        assert_eq!(paused.sandbox.files(), before);
    }
}

#[test]
fn a_file_that_is_edited_during_the_run_is_not_overwritten() {
    let Paused { sandbox, fix } = Paused::start();
    let edited = sandbox.read("src/main.rs").replace("500_000", "600_000");
    sandbox.write("src/main.rs", &edited);
    sandbox.write("../open", "");
    Ran::from(fix.wait_with_output().unwrap()).expect(2, &["main.rs was edited during the run", "fix.patch"]);
    assert_eq!(sandbox.read("src/main.rs"), edited);
    assert!(std::fs::read_to_string(home(&sandbox).join("fix.patch")).unwrap().contains("+    details: Details,"));
}

#[test]
fn a_second_run_waits_for_the_first() {
    let Paused { sandbox, fix } = Paused::start();
    let mut second = spawn(&sandbox);
    let mut said = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(second.stderr.take().unwrap()), &mut said).unwrap();
    assert_eq!(said, "note: waiting for another run to end\n");
    sandbox.write("../open", "");
    Ran::from(fix.wait_with_output().unwrap()).expect(0, &["Kept 1 of 1 fix"]);
    Ran::from(second.wait_with_output().unwrap()).expect(0, &["Nothing to do."]);
}
