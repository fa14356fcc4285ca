//! Runs one generated benchmark inside a test executable, and writes what it measured to a file.
//!
//! A benchmark is a set of cases, and a *pass* runs each case once. `ALLOCTUNE_PASSES` says how many passes to time,
//! `ALLOCTUNE_CASES` may pick the cases, one bit for each, and `ALLOCTUNE_REPORT` names the file.

mod heap;
mod input;
mod sample;
mod site;
mod system;

use std::fmt::{Debug, Display, Write};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};
use std::{env, fs};

pub use heap::Counting;
pub use input::{Input, Sink};
pub use sample::Sample;
pub use site::{Payload, Site, reached};
/// For generated code in a `no_std` crate.
pub use std::vec::{IntoIter, Vec};

const SEEDS: u64 = 64;
/// On a busy machine most passes this long are interrupted, so they are charged only for the processor.
const LONG_PASS: Duration = Duration::from_micros(500);
/// Unless cases are picked, no more are tried after this long.
const ENOUGH: Duration = Duration::from_millis(150);

/// Measures calls with made-up arguments. `prepare` makes the arguments, off the clock, and returns the call.
///
/// Strings are drawn from `words`. Cases that panic are left out.
pub fn calls<Call: FnOnce()>(words: &'static [&'static str], prepare: impl Fn(&mut Input) -> Call) {
    measure(SEEDS, |seed| prepare(&mut Input::new(seed, words)));
}

/// Measures a test, or anything else that needs no input.
pub fn repeat<T>(test: impl Fn() -> T) {
    measure(1, |_| || keep(test()));
}

/// Drops a value that the optimizer must assume was looked at.
#[inline]
pub fn keep<T>(value: T) {
    std::hint::black_box(&value);
}

/// Formats a value for nobody.
pub fn display(value: &impl Display) {
    keep(write!(Sink, "{value}"));
}

/// Formats a value for nobody.
pub fn debug(value: &impl Debug) {
    keep(write!(Sink, "{value:?}"));
}

fn measure<Call: FnOnce()>(seeds: u64, prepare: impl Fn(u64) -> Call) {
    // A plain `cargo test` has nothing to measure.
    let Some(report) = env::var_os("ALLOCTUNE_REPORT") else { return };
    let setting = |name: &str| env::var(name).ok().and_then(|text| text.parse::<u64>().ok());
    let (passes, picked) = (setting("ALLOCTUNE_PASSES").unwrap_or(1) as usize, setting("ALLOCTUNE_CASES"));
    panic::set_hook(Box::new(|_| {}));
    let (start, waits) = (Instant::now(), system::waits());
    let is_wanted =
        |&seed: &u64| picked.map_or_else(|| seed == 0 || start.elapsed() < ENOUGH, |bits| bits >> seed & 1 == 1);
    let works = |&seed: &u64| panic::catch_unwind(AssertUnwindSafe(|| prepare(seed)())).is_ok();
    let seeds: Vec<u64> = (0..seeds).filter(is_wanted).filter(works).collect();
    // Code that waits is talking to something outside, and is not to be run over and over.
    assert!(!seeds.is_empty() && (picked.is_some() || system::waits() == waits));

    let mut cases = Vec::with_capacity(seeds.len());
    let refill = |cases: &mut Vec<Call>| cases.extend(seeds.iter().map(|&seed| prepare(seed)));
    let pass = |cases: &mut Vec<Call>| cases.drain(..).for_each(|case| std::hint::black_box(case)());
    refill(&mut cases);
    site::take_counts();
    let start = Instant::now();
    let usage = heap::count(|| pass(&mut cases));
    let is_long = start.elapsed() > LONG_PASS;
    let counts = site::take_counts();

    let start = Instant::now();
    let mut times: Vec<Duration> = Vec::with_capacity(passes);
    for _ in 0..passes {
        refill(&mut cases);
        let (used, start) = (is_long.then(system::processor_time), Instant::now());
        pass(&mut cases);
        let elapsed = start.elapsed();
        times.push(used.map_or(elapsed, |used| elapsed.min(system::processor_time() - used)));
    }
    let with_preparation = start.elapsed();
    times.sort_unstable();

    let mut text = String::new();
    let mut line = |name: &str, figure: u128| writeln!(text, "{name} {figure}").unwrap();
    line("cases", seeds.iter().map(|seed| 1 << seed).sum());
    line("total", times.iter().sum::<Duration>().as_nanos());
    line("median", times[passes / 2].as_nanos());
    line("wall", with_preparation.as_nanos());
    if let Some(usage) = usage {
        line("allocations", usage.allocations as u128);
        line("bytes", usage.bytes as u128);
        line("peak", usage.peak as u128);
    }
    for (finding, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 0) {
        line(&format!("reached-{finding}"), count.into());
    }
    fs::write(report, text).unwrap();
}
