//! A workspace in a temporary folder, and the command to run in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const MANIFEST: &str = "[package]\nname = \"subject\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

/// A program with one private boxed field, on line 9.
pub const TICKETS: &str = include_str!("programs/tickets.rs");

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// Asserts the exit status, and that one of the streams holds each phrase.
    #[track_caller]
    pub fn expect(self, status: i32, phrases: &[&str]) -> Ran {
        let is_said = |phrase: &&str| self.stdout.contains(phrase) || self.stderr.contains(phrase);
        let Ran { status: found, stdout, stderr } = &self;
        assert!(*found == Some(status) && phrases.iter().all(is_said), "status {found:?}\n{stdout}\n{stderr}");
        self
    }
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("größe 1");
        fs::create_dir(&root).unwrap();
        let sandbox = Sandbox { _folder: folder, root };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// The package `subject`, with one binary.
    pub fn binary(main: &str) -> Sandbox {
        Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/main.rs", main)])
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    /// A program with its arguments, which are split at spaces.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.root);
        for variable in ["CARGO_TARGET_DIR", "CLICOLOR_FORCE", "NO_COLOR", "GITHUB_STEP_SUMMARY"] {
            command.env_remove(variable);
        }
        command
    }

    /// `cargo alloctune`, called as cargo calls it.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_cargo-alloctune"), &format!("alloctune {arguments}"))
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) {
        let settings = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
        Ran::from(self.program("git", &format!("{settings} {arguments}")).output().unwrap()).expect(0, &[]);
    }

    /// Every file outside `target/` and `.git/`.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn visit(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_file() {
                    files.insert(path.clone(), fs::read(path).unwrap());
                } else if !path.ends_with("target") && !path.ends_with(".git") {
                    visit(&path, files);
                }
            }
        }
        let mut files = BTreeMap::new();
        visit(&self.root, &mut files);
        files
    }
}
