//! Measures built workloads.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};

use crate::project::succeed;

const ROUNDS: usize = 11;
/// A second iteration count, since the default one is what a fix was tuned on.
const OTHER_COUNT: &str = "3";

/// How long a command that has to work takes.
pub fn seconds(command: &mut Command) -> anyhow::Result<f64> {
    let start = Instant::now();
    succeed(command)?;
    Ok(start.elapsed().as_secs_f64())
}

/// How many times faster the second binary is. They take turns, and each one's best run counts.
pub fn speed_up(binaries: [&Path; 2]) -> anyhow::Result<f64> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (best, binary) in best.iter_mut().zip(binaries) {
            *best = best.min(seconds(&mut Command::new(binary))?);
        }
    }
    Ok(best[0] / best[1])
}

pub fn require_same_checksums([before, after]: [&Path; 2]) -> anyhow::Result<()> {
    for count in [None, Some(OTHER_COUNT)] {
        let checksum = |binary| succeed(Command::new(binary).args(count)).map(|output| output.stdout);
        ensure!(checksum(before)? == checksum(after)?, "the checksum changed");
    }
    Ok(())
}

/// What one run took.
pub struct HeapUse {
    /// The calls to glibc's allocator.
    pub allocations: u64,
    pub peak_resident_kib: u64,
}

/// The library in `counter/`, built.
pub struct Counter(PathBuf);

impl Counter {
    pub fn build(folder: &Path) -> anyhow::Result<Counter> {
        ensure!(cfg!(all(target_os = "linux", target_env = "gnu")), "counting allocations needs Linux and glibc");
        let library = folder.join("counter.so");
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-O", "-Cpanic=abort", "-Clto", "-Dwarnings", "-o"]);
        succeed(rustc.arg(&library).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/counter/lib.rs")))?;
        Ok(Counter(library))
    }

    pub fn watch(&self, command: &mut Command) -> anyhow::Result<HeapUse> {
        let report = succeed(command.env("LD_PRELOAD", &self.0))?.stderr;
        let report = String::from_utf8_lossy(&report);
        let field = |name: &str| {
            let value = report.lines().rev().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            value.and_then(|value| value.parse().ok()).with_context(|| format!("the counter reported no `{name}`"))
        };
        Ok(HeapUse { allocations: field("Calls:")?, peak_resident_kib: field("VmHWM:")? })
    }
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    use super::*;

    const PROGRAM: &str = "
        #[repr(align(64))]
        struct Aligned(#[allow(dead_code)] u8);

        fn main() {
            for _ in 0..std::env::args().nth(1).unwrap().parse().unwrap() {
                let mut grown = vec![1u8; 1 << 16];
                grown.push(2);
                std::mem::forget(std::hint::black_box((grown, vec![0u8; 8], Box::new(Aligned(1)))));
            }
        }";

    #[test]
    fn the_counter_sees_each_kind_of_call_and_the_memory_that_is_touched() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("program.rs"), PROGRAM).unwrap();
        succeed(Command::new("rustc").arg("program.rs").current_dir(&folder)).unwrap();
        let counter = Counter::build(folder.path()).unwrap();
        let watch = |turns| counter.watch(Command::new(folder.path().join("program")).arg(turns)).unwrap();
        let (few, many) = (watch("100"), watch("300"));
        assert_eq!(many.allocations - few.allocations, 200 * 4);
        assert!(many.peak_resident_kib > few.peak_resident_kib + 150 * 64);
    }
}
