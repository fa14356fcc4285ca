//! Builds the crates that go into a workload, with the compiler that builds the workload.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{at, Error};

macro_rules! embed {
    ($folder:literal: $($path:literal),*) => { [$(($path, include_str!(concat!($folder, $path)))),*] };
}

const ROOTS: [(&str, &str); 3] = embed!("../injected/": "macros_root.rs", "probe_root.rs", "system_root.rs");
const MODULES: [(&str, &str); 9] = embed!("": "probe/mod.rs", "probe/allocator.rs", "probe/layout.rs",
    "probe/live.rs", "probe/process.rs", "probe/shadow.rs", "probe/stack.rs", "probe/system.rs", "probe/thread.rs");

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Changes whenever an instrumented build would.
pub(crate) fn version() -> u64 {
    hash((ROOTS, MODULES, include_str!("wrapper.rs")))
}

/// The built crates.
pub(crate) struct ProbeCrates {
    /// `alloctune_probe`.
    pub(crate) probe: PathBuf,
    /// `alloctune_system`.
    pub(crate) system: PathBuf,
}

impl ProbeCrates {
    /// Builds them once in `deps`, where the crates that depend on an instrumented one look for them.
    pub(crate) fn build(rustc: &Path, target: Option<&str>, deps: &Path) -> Result<ProbeCrates, Error> {
        let compiler = Command::new(rustc).arg("-vV").output().map_err(at(rustc))?.stdout;
        let suffix = format!("-{:016x}", hash((version(), compiler, target)));
        let built = |name: &str, extension: &str| deps.join(format!("liballoctune_{name}{suffix}.{extension}"));
        let crates = ProbeCrates { probe: built("probe", "rlib"), system: built("system", "rlib") };

        let source = deps.join(format!("alloctune{suffix}"));
        let (lock, done) = (source.join("lock"), source.join("done"));
        fs::create_dir_all(source.join("probe")).map_err(at(&source))?;
        let _held = File::create(&lock).and_then(|file| file.lock().map(|()| file)).map_err(at(&lock))?;
        if done.exists() {
            return Ok(crates);
        }
        for (path, text) in ROOTS.iter().chain(&MODULES) {
            fs::write(source.join(path), text).map_err(at(&source))?;
        }
        let compile = |name: &str, dependency: Option<(&str, &Path)>| {
            let mut command = Command::new(rustc);
            command.arg(source.join(format!("{name}_root.rs"))).arg(format!("--crate-name=alloctune_{name}"));
            command.args(["--edition=2021", "--cap-lints=allow", &format!("-Cextra-filename={suffix}")]);
            command.arg("--out-dir").arg(deps).arg("-L").arg(deps);
            match dependency {
                None => command.arg("--crate-type=proc-macro"),
                Some((name, path)) => command
                    .args(["--crate-type=rlib", "-Copt-level=3", "-Ccodegen-units=1", "-Cforce-frame-pointers=yes"])
                    .args(target.map(|target| format!("--target={target}")))
                    .arg(format!("--extern=alloctune_{name}={}", path.display())),
            };
            let output = command.output().map_err(at(rustc))?;
            output.status.success().then_some(()).ok_or(Error::Probe(String::from_utf8_lossy(&output.stderr).into()))
        };
        compile("macros", None)?;
        compile("probe", Some(("macros", &built("macros", std::env::consts::DLL_EXTENSION))))?;
        compile("system", Some(("probe", &crates.probe)))?;
        fs::write(&done, "").map_err(at(&done))?;
        Ok(crates)
    }
}
