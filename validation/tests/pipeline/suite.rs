//! The user's tests as a judge of fixes.

use std::time::Duration;

use crate::fixture::{Fixture, assert_verdicts, manifest, swap};

#[test]
fn a_test_that_passed_must_pass_and_one_that_failed_need_not() {
    let library = "
        pub fn tested() -> u8 { 11 }
        /// ```
        /// assert_eq!(subject::documented(), 0x16);
        /// ```
        pub fn documented() -> u8 { 22 }
        pub fn both() -> [u8; 2] { [33, LIMIT] }
        pub fn idle() -> u8 { 44 }
        const LIMIT: u8 = 55;
        #[test] fn eleven() { assert_eq!((tested(), both()[0]), (0xb, 0x21)); }
        #[test] fn broken() { panic!(); }";
    let fixture = Fixture::new(&[("Cargo.toml", &manifest("subject", "")), ("src/lib.rs", library)]);
    let swaps = [swap("11", "12"), swap("22", "23"), swap("33", "0o41"), swap("44", "0o54"), swap("55", "0o67")];
    let tuning = fixture.tune(&swaps);
    assert_verdicts(
        &tuning,
        &[
            ("12", "the test `eleven` fails"),
            ("23", "the test `src/lib.rs - documented` fails"),
            ("0o41", "kept"),
            ("0o54", "kept"),
            ("0o67", "kept"),
        ],
    );
    let runs = |new| tuning.entries.iter().find(|entry| entry.fix.candidate().summary == new).unwrap().test_runs;
    assert_eq!(["0o41", "23", "0o54", "0o67"].map(runs), [Some(1), Some(1), Some(0), None]);
    assert!(fixture.noted("only its passing tests count"));
}

#[test]
fn a_flaky_test_is_not_blamed_on_a_fix() {
    let fixture = Fixture::binary(
        r#"fn main() { print!("{}", 11); }
        #[test] fn first_time_only() { std::fs::create_dir("has-run").unwrap(); }"#,
    );
    assert_verdicts(&fixture.tune(&[swap("11", "0xb")]), &[("0xb", "kept")]);
    assert!(fixture.noted("`first_time_only` is flaky"));
    assert!(!fixture.root.join("has-run").exists());
}

#[test]
fn a_test_that_hangs_before_any_fix_is_left_out() {
    let mut fixture = Fixture::binary(
        r#"fn main() { print!("{}", 11); }
        #[test] fn waits() { loop { std::thread::park(); } }"#,
    );
    fixture.plan.timeout = Duration::from_secs(2);
    assert_verdicts(&fixture.tune(&[swap("11", "0xb")]), &[("0xb", "kept")]);
    assert!(fixture.noted("did not end in 2 s before any fix"));
}
