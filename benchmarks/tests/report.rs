//! Seeded random reports: a whole one is read exactly, and a damaged one is refused or read as it stands.

use std::time::Duration;

use alloctune_benchmarks::Report;
use fastrand::Rng;

const PASSES: u32 = 7;

/// A report, and its lines in any order.
fn random_report(rng: &mut Rng) -> (Report, Vec<String>) {
    let [cases, median, wall, allocations, bytes, peak] = std::array::from_fn(|_| rng.u64(..) >> rng.u32(..64));
    let report = Report {
        cases,
        time: Duration::from_nanos(median),
        wall: Duration::from_nanos(wall) / PASSES,
        heap: rng.bool().then_some([allocations, bytes, peak]),
        reached: (0..rng.usize(..4)).map(|_| (rng.usize(..500), rng.u64(1..))).collect(),
    };
    let heap = report.heap.iter().flat_map(|heap| ["allocations", "bytes", "peak"].into_iter().zip(*heap));
    let figures = [("cases", cases), ("total", 1), ("median", median), ("wall", wall)].into_iter().chain(heap);
    let mut lines: Vec<String> = figures.map(|(name, figure)| format!("{name} {figure}\n")).collect();
    lines.extend(report.reached.iter().map(|(finding, count)| format!("reached-{finding} {count}\n")));
    rng.shuffle(&mut lines);
    (report, lines)
}

#[test]
fn a_whole_report_is_read_exactly() {
    for seed in 0..2000 {
        let (report, lines) = random_report(&mut Rng::with_seed(seed));
        assert_eq!(Report::parse(&lines.concat(), PASSES), Some(report), "{lines:?}");
    }
}

#[test]
fn a_report_with_a_line_that_is_no_figure_is_refused() {
    let lines = ["\n", "cases\n", "wall -1\n", "peak 1.5\n", "bytes 1 2\n", "median 18446744073709551616\n", "é \0\n"];
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let (_, mut damaged) = random_report(&mut rng);
        damaged.insert(rng.usize(..=damaged.len()), rng.choice(lines).unwrap().to_owned());
        assert_eq!(Report::parse(&damaged.concat(), PASSES), None, "{damaged:?}");
    }
}

#[test]
fn a_report_that_is_cut_short_gives_no_wrong_figure() {
    let mut read = 0;
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let (whole, lines) = random_report(&mut rng);
        let text = lines.concat();
        let text = &text[..rng.usize(..text.len())];
        let Some(part) = Report::parse(text, PASSES) else { continue };
        assert_eq!((part.cases, part.time, part.wall), (whole.cases, whole.time, whole.wall), "{text}");
        assert!(part.heap.is_none() || part.heap == whole.heap, "{text}");
        assert!(part.reached.iter().all(|(finding, count)| whole.reached.get(finding) == Some(count)), "{text}");
        read += 1;
    }
    assert!(read > 0);
}
