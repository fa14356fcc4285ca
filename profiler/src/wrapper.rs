//! This program in the role of rustc. It links the probe into executables and wraps the allocators that crates declare.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::{env, fs};

use crate::error::{at, Error};
use crate::mirror::Mirror;
use crate::probe_crates::ProbeCrates;
use crate::Detail;

/// Its `global_allocator` hides std's in the whole crate.
const WRAP_OWN_ALLOCATOR: &str = "\n#[macro_use] extern crate alloctune_probe;";
const USE_SYSTEM_ALLOCATOR: &str = "extern crate alloctune_system;";

/// If cargo has called this program in place of rustc, does that job and returns the status to exit with.
pub fn stand_in_for_rustc() -> Option<ExitCode> {
    let called_as = PathBuf::from(env::args_os().next()?);
    let detail = [Detail::Totals, Detail::Sites].into_iter().find(|it| called_as.ends_with(it.wrapper_name()))?;
    let mut words = env::args().skip(1);
    let call = Call { rustc: words.next()?.into(), arguments: words.collect() };
    Some(call.run(detail).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    }))
}

/// What cargo asked of rustc.
struct Call {
    rustc: PathBuf,
    arguments: Vec<String>,
}

impl Call {
    /// The values of a flag, which cargo writes as separate words.
    fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    fn run(mut self, detail: Detail) -> Result<ExitCode, Error> {
        let is_test = self.arguments.iter().any(|word| word == "--test")
            // A test or benchmark with no harness.
            || self.values("--crate-type").next().is_none();
        let is_executable = is_test || self.values("--crate-type").any(|kind| kind == "bin");
        let serves_the_build = self.values("--crate-name").all(|name| name.starts_with("build_script_"))
            || self.values("--crate-type").any(|kind| kind == "proc-macro");
        // Cargo's questions and the trial builds of build scripts have no `deps` folder.
        let deps = self.values("-L").find_map(|path| path.strip_prefix("dependency=")).map(PathBuf::from);
        let root = self.arguments.iter().position(|word| word.ends_with(".rs") && Path::new(word).is_file());
        if let (Some(deps), Some(root), false) = (deps, root, serves_the_build) {
            if detail == Detail::Sites {
                self.arguments.extend(["-Cforce-frame-pointers=yes", "-Cdebuginfo=1"].map(String::from));
            }
            if is_executable || Path::new(&self.arguments[root]).parent().is_some_and(may_declare_allocator) {
                return self.inject(root, &deps, is_executable);
            }
        }
        Err(at(&self.rustc)(Command::new(&self.rustc).args(&self.arguments).exec()))
    }

    fn inject(&self, root: usize, deps: &Path, is_executable: bool) -> Result<ExitCode, Error> {
        let crates = ProbeCrates::build(&self.rustc, self.values("--target").next(), deps)?;
        let compile = |added: &[&str]| {
            self.compile_with(root, &added.concat(), &crates).map_err(at(Path::new(&self.arguments[root])))
        };
        let mut output = compile(&[WRAP_OWN_ALLOCATOR, if is_executable { USE_SYSTEM_ALLOCATOR } else { "" }])?;
        // Only the compiler knows whether this crate or one below it declares an allocator, and it says so early.
        if !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("global allocator") {
            output = compile(&[WRAP_OWN_ALLOCATOR])?;
        }
        let relayed = io::stdout().write_all(&output.stdout).and_then(|()| io::stderr().write_all(&output.stderr));
        Ok(if relayed.is_ok() && output.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn compile_with(&self, root: usize, added: &str, crates: &ProbeCrates) -> io::Result<Output> {
        let (mirror, folder) = (Mirror::new()?, env::current_dir()?);
        let original = folder.join(&self.arguments[root]);
        let replaced = mirror.replace(&original, &[&fs::read(&original)?, added.as_bytes()].concat())?;
        // A relative path keeps `file!()` and cargo's list of inputs as they were. It must not lead through a link.
        let mirrored_folder = mirror.open(&folder)?;
        let still_leads_there = mirrored_folder.join(&self.arguments[root]).canonicalize()? == replaced;
        let mut arguments: Vec<&OsStr> = self.arguments.iter().map(OsStr::new).collect();
        if !still_leads_there {
            arguments[root] = replaced.as_os_str();
        }
        let mut command = Command::new(&self.rustc);
        command.args(arguments).current_dir(mirrored_folder);
        command.arg(format!("--remap-path-prefix={}=/", mirror.open(Path::new("/"))?.display()));
        command.arg(format!("--extern=alloctune_probe={}", crates.probe.display()));
        command.arg(format!("--extern=alloctune_system={}", crates.system.display()));
        command.args(self.values("--cap-lints").next().is_none().then_some("--cap-lints=allow"));
        command.output()
    }
}

/// Whether a file in or below this folder has the attribute outside a comment.
fn may_declare_allocator(folder: &Path) -> bool {
    let declares = |line: &str| line.split("//").next().is_some_and(|code| code.contains("global_allocator"));
    let folder = Path::new(".").join(folder);
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return !path.join("CACHEDIR.TAG").exists() && may_declare_allocator(&path);
        }
        path.extension().is_some_and(|it| it == "rs")
            && fs::read_to_string(path).is_ok_and(|it| it.lines().any(declares))
    })
}
