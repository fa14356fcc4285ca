//! The profiler on the corpus: how it agrees with DHAT, and what it costs beside heaptrack, dhat-rs and DHAT.
//!
//! `cargo bench -p alloctune-profiler --bench corpus -- [agreement|overhead|peers] [CRATE]...` prints Markdown tables.

mod dhat;
mod subject;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use alloctune_profiler::{Profile, Profiler, UserCode};

use self::subject::{succeed, Subject};

const ROUNDS: usize = 11;
const PEER_ROUNDS: usize = 2;
/// The peers run this many times fewer iterations.
const PEER_DIVISOR: u64 = 10;

fn main() -> ExitCode {
    if let Some(status) = alloctune_profiler::stand_in_for_rustc() {
        return status;
    }
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/corpus");
    let mut workloads: Vec<_> = fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()).collect();
    workloads.retain(|path| path.is_dir());
    workloads.sort();
    let is_asked = |name: &str| env::args().any(|word| word == name);
    let named: Vec<_> = workloads.iter().filter(|path| env::args().skip(1).any(|word| path.ends_with(word))).collect();
    let chosen = if named.is_empty() { workloads.iter().collect() } else { named };
    let subjects: Vec<_> = chosen.into_iter().map(|path| Subject::lay_out(path)).collect();
    let all = !["agreement", "overhead", "peers"].into_iter().any(is_asked);
    if all || is_asked("agreement") {
        println!(
            "| Crate | Allocations | DHAT's | Bytes, off by | Peak | DHAT's | Top five lines | Their counts, off by |"
        );
        subjects.iter().for_each(agreement);
    }
    if all || is_asked("overhead") || is_asked("peers") {
        overheads(&subjects, all || is_asked("peers"));
    }
    ExitCode::SUCCESS
}

/// Returns the profile, the seconds of the run, and those of the work before and after it.
fn profile(subject: &Subject, program: &Path, iterations: u64) -> (Profile, f64, f64) {
    let start = Instant::now();
    let members = ["workload", "subject"].map(|member| subject.root.join(member));
    let user = UserCode::new(&subject.root, members.iter().map(|it| &**it), &subject.root.join("target"));
    let mut profiler = Profiler::new(user).unwrap();
    profiler.expect(program).unwrap();
    let mut command = Command::new(program);
    profiler.attach(command.arg(iterations.to_string()));
    let run = seconds(&mut command);
    (profiler.finish(String::new()).unwrap(), run, start.elapsed().as_secs_f64() - run)
}

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    succeed(command);
    start.elapsed().as_secs_f64()
}

fn agreement(subject: &Subject) {
    let iterations = subject.iterations / PEER_DIVISOR;
    let (ours, ..) = profile(subject, &subject.with_probe(), iterations);
    let theirs = dhat::dhat(&subject.plain(), &[&iterations.to_string()], &subject.root);
    let off = |ours: u64, theirs: u64| 100.0 * ours.abs_diff(theirs) as f64 / theirs as f64;
    let hotspots = ours.hotspots();
    let lines: Vec<_> =
        hotspots.iter().map(|it| (format!("{}:{}", it.frame.file, it.frame.line), it.counts.allocations)).collect();
    // Lines that tie for fifth place are all among the top five.
    let top: Vec<_> = lines.iter().take_while(|(_, count)| *count >= lines[4.min(lines.len() - 1)].1).collect();
    let counts = theirs
        .lines
        .iter()
        .take(5)
        .filter_map(|(line, count)| Some(off(top.iter().find(|it| it.0 == *line)?.1, *count)));
    let counts: Vec<f64> = counts.collect();
    println!(
        "| {} | {} | {} | {:.3}% | {} | {} | {} of 5 | {:.3}% |",
        subject.name,
        ours.totals.allocations,
        theirs.allocations,
        off(ours.totals.bytes, theirs.bytes),
        ours.totals.peak,
        theirs.peak,
        counts.len(),
        counts.iter().copied().fold(0.0, f64::max),
    );
    if counts.len() < 5 {
        eprintln!("ours: {top:?}\nDHAT's: {:?}", &theirs.lines[..8.min(theirs.lines.len())]);
    }
}

fn overheads(subjects: &[Subject], with_peers: bool) {
    let peers = if with_peers { " heaptrack | dhat-rs | DHAT |" } else { "" };
    println!("| Crate | Plain run | Reading debug information | alloctune |{peers}");
    let factors = |row: &[f64]| row.iter().map(|factor| format!(" {factor:.2} |")).collect::<String>();
    let mut rows = Vec::new();
    for subject in subjects {
        let (plain, probed) = (subject.plain(), subject.with_probe());
        let [mut base, mut run, mut reading] = [f64::MAX; 3];
        for _ in 0..ROUNDS {
            base = base.min(seconds(&mut Command::new(&plain)));
            let (_, this_run, this_reading) = profile(subject, &probed, subject.iterations);
            (run, reading) = (run.min(this_run), reading.min(this_reading));
        }
        let mut row = vec![run / base];
        if with_peers {
            row.extend(peer_seconds(subject, &plain).map(|peer| peer / base));
        }
        println!("| {} | {:.0} ms | {:.0} ms |{}", subject.name, base * 1e3, reading * 1e3, factors(&row));
        rows.push(row);
    }
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    println!("| Geometric mean | | |{}", factors(&Vec::from_iter((0..rows[0].len()).map(mean))));
}

/// What each peer would take for all iterations. Its time for one iteration is taken off, and with it its start-up.
fn peer_seconds(subject: &Subject, plain: &Path) -> [f64; 3] {
    let (plain, with_dhat_rs) = (plain.to_str().unwrap(), subject.with_dhat_rs());
    let peers: [&[&str]; 3] = [
        &["heaptrack", "-o", "heaptrack", plain],
        &[with_dhat_rs.to_str().unwrap()],
        &["valgrind", "--tool=dhat", "--dhat-out-file=dhat.json", plain],
    ];
    let iterations = subject.iterations / PEER_DIVISOR;
    peers.map(|words| {
        let best = |count: u64| {
            let mut command = Command::new(words[0]);
            command.args(&words[1..]).arg(count.to_string()).current_dir(&subject.root);
            (0..PEER_ROUNDS).map(|_| seconds(&mut command)).fold(f64::MAX, f64::min)
        };
        (best(iterations + 1) - best(1)) * subject.iterations as f64 / iterations as f64
    })
}
