//! Prints each peer's time as a multiple of ours.
//!
//! Every timing has a process of its own, because one pattern leaves an allocator in a state that slows the next.
//! Contenders take turns, round after round, so that a busy machine affects them alike.

use super::{Case, Pass};
use std::process::Command;
use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
/// Two threads vary far more, with where the system happens to place them.
const THREADED_ROUNDS: usize = 21;
const WARM_UP_PASSES: usize = 3;
const FEWEST_PASSES: usize = 5;
const SHORTEST_TIMING: Duration = Duration::from_millis(20);
/// Tells a child process which case and contender to time.
const TASK: &str = "ALLOCTUNE_BENCH_TASK";

pub(super) fn main(allocator: &str, cases: &[Case]) {
    if let Ok(task) = std::env::var(TASK) {
        let (case, contender) = task.split_once(' ').expect("a task is two indices");
        let index = |text: &str| text.parse::<usize>().expect("a task is two indices");
        return println!("{}", time(cases[index(case)].contenders[index(contender)].1()));
    }
    let filters: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_wanted = |case: &Case| filters.is_empty() || filters.iter().any(|filter| case.name().contains(filter));
    let wanted: Vec<(usize, &Case)> = cases.iter().enumerate().filter(|(_, case)| is_wanted(case)).collect();

    println!("\n| On {allocator} | alloctune, ns | Peers, times as long |\n| --- | --- | --- |");
    for group in wanted.chunk_by(|(_, one), (_, other)| one.group == other.group) {
        let mut ratios = Vec::new();
        for &(index, case) in group {
            let times = race(index, case);
            let peers = case.contenders.iter().zip(&times).skip(1);
            let row: Vec<_> = peers.map(|((name, _), time)| (*name, time / times[0])).collect();
            println!("| {} | {:.1} | {} |", case.name(), times[0], spell_means(&row));
            ratios.extend(row);
        }
        if group.len() > 2 {
            println!("| **{}: geometric mean** | | {} |", group[0].1.group, spell_means(&ratios));
        }
    }
}

/// Each peer's name, with the geometric mean of its ratios.
fn spell_means(ratios: &[(&str, f64)]) -> String {
    let firsts = ratios.iter().enumerate().filter(|&(index, (name, _))| ratios[..index].iter().all(|it| it.0 != *name));
    let means = firsts.map(|(_, (name, _))| {
        let logs: Vec<f64> = ratios.iter().filter(|it| it.0 == *name).map(|it| it.1.ln()).collect();
        format!("{name} {:.2}", (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    });
    means.collect::<Vec<_>>().join(", ")
}

/// Each contender's nanoseconds per operation.
fn race(index: usize, case: &Case) -> Vec<f64> {
    let mut rounds = vec![Vec::new(); case.contenders.len()];
    for _ in 0..if case.is_threaded { THREADED_ROUNDS } else { ROUNDS } {
        for (contender, times) in rounds.iter_mut().enumerate() {
            let mut child = Command::new(std::env::current_exe().expect("this program has a path"));
            let output = child.env(TASK, format!("{index} {contender}")).output().expect("this program can run again");
            assert!(output.status.success(), "{}: {}", case.name(), String::from_utf8_lossy(&output.stderr));
            times.push(String::from_utf8_lossy(&output.stdout).trim().parse().expect("the child prints a time"));
        }
    }
    // Noise only slows one thread down, but it can speed two up by keeping them apart.
    let summary =
        |times: Vec<f64>| if case.is_threaded { median(times) } else { times.into_iter().fold(f64::MAX, f64::min) };
    rounds.into_iter().map(summary).collect()
}

fn time(mut pass: Pass) -> f64 {
    for _ in 0..WARM_UP_PASSES {
        pass();
    }
    let (mut times, start) = (Vec::with_capacity(1 << 10), Instant::now());
    while times.len() < FEWEST_PASSES || start.elapsed() < SHORTEST_TIMING {
        let start = Instant::now();
        let operations = pass();
        times.push(start.elapsed().as_nanos() as f64 / operations as f64);
    }
    median(times)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
