//! Workloads as a judge of fixes. Counting allocations makes this program stand in for rustc, so it has its own `main`.

mod fixture;

use std::process::ExitCode;
use std::time::Duration;

use alloctune_validation::workload::Workload;
use alloctune_validation::{Error, Tuning, WorkloadJudge};
use fixture::{Fixture, Swap, assert_verdicts, swap};
use libtest_mimic::{Arguments, Trial};

/// The costs lie orders of magnitude apart, so no load on the machine changes a verdict.
const PROGRAM: &str = r#"
#![allow(dead_code)]
use std::hint::black_box;
fn churn(times: u64) -> u64 { (0..times).map(|it| *black_box(Box::new(it)) & 0).sum() }
fn spin(times: u64) -> u64 { (0..times).map(|it| black_box(it) & 0).sum() }
fn hoard() -> u64 { black_box(Vec::<u8>::with_capacity(64 << 20)).len() as u64 }
fn main() {
    let mut sum = churn(400_000) + 11 + (20 + 2) + (30 + 3);
    if std::env::args().len() > 2 { sum += 44; }
    println!("{sum} {}", std::env::args().nth(1).unwrap());
}"#;

fn measure(fixture: &Fixture, swaps: &[Swap], arguments: &[&str], search_time: Duration) -> Result<Tuning, Error> {
    let workload = Workload::Bin("subject".to_owned()).resolve(&fixture.project())?;
    let arguments = arguments.iter().map(Into::into).collect();
    fixture.judged(swaps, &mut WorkloadJudge::new(vec![workload], arguments, search_time))
}

fn only_fixes_that_pay_and_change_nothing_are_kept() {
    let swaps = [
        Swap { new: vec!["churn(100_000)", "churn(1)"], ..swap("churn(400_000)", "") },
        swap("11", "12"),
        swap("20 + 2", "22 + spin(200_000_000)"),
        swap("30 + 3", "33 + hoard()"),
        swap("44", "0x2c"),
    ];
    let tuning = measure(&Fixture::binary(PROGRAM), &swaps, &["word"], Duration::MAX).unwrap();
    assert_verdicts(
        &tuning,
        &[
            ("churn(100_000)", "another fix for it"),
            ("churn(1)", "kept"),
            ("12", "prints something else"),
            ("22 + spin(200_000_000)", "it costs time"),
            ("33 + hoard()", "it costs memory"),
            ("0x2c", "its code is cold"),
        ],
    );
    assert!(tuning.summary[1].starts_with("Allocations: -100.0% (4000"), "{:?}", tuning.summary);
}

fn a_bad_fix_does_not_sink_its_batch() {
    let swaps = [swap("11", "12"), swap("churn(400_000)", "churn(1)")];
    let tuning = measure(&Fixture::binary(PROGRAM), &swaps, &["word"], Duration::ZERO).unwrap();
    assert_verdicts(&tuning, &[("12", "prints something else"), ("churn(1)", "kept")]);
}

fn a_workload_that_fails_before_any_fix_is_an_error() {
    let error = measure(&Fixture::binary(PROGRAM), &[swap("11", "0xb")], &[], Duration::ZERO).unwrap_err().to_string();
    assert!(error.contains("exit status: 101, before any fix") && error.contains("`None` value"), "{error}");
}

fn main() -> ExitCode {
    if let Some(status) = alloctune_profiler::stand_in_for_rustc() {
        return status;
    }
    macro_rules! trials {
        ($($test:ident),*) => { vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*] };
    }
    let trials = trials![
        only_fixes_that_pay_and_change_nothing_are_kept,
        a_bad_fix_does_not_sink_its_batch,
        a_workload_that_fails_before_any_fix_is_an_error
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
