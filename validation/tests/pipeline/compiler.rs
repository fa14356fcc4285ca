//! Witnesses, builds, configurations and rounds.

use alloctune_validation::{Unmeasured, commit};

use crate::fixture::{Fixture, Swap, assert_verdicts, manifest, swap};

#[test]
fn bad_fixes_are_dropped_by_name_and_not_tried_again_until_the_code_changes() {
    let fixture = Fixture::binary(
        "\u{feff}fn main() {\r\n\tlet größe = 1;\r\n\tprint!(\"{}\", 11 + 22 + 33 + 44 + 55);\r\n}\r\n",
    );
    let swaps = [
        Swap { witness: Some("{ #[deny(unused)] let unused = 0; 11 }"), ..swap("11", "0xb") },
        Swap { witness: Some("\"22\""), ..swap("22", "0x16") },
        Swap { new: vec!["missing", "0x21"], ..swap("33", "") },
        swap("44", "{ let idle = 0; 0x2c }"),
        swap("0xb", "0o13"),
    ];
    let tuning = fixture.tune(&swaps);
    assert_verdicts(
        &tuning,
        &[
            ("0xb", "kept"),
            ("0x16", "its proof fails"),
            ("missing", "it does not build: cannot find value `missing` in this scope at src/main.rs:3"),
            ("0x21", "kept"),
            ("{ let idle = 0; 0x2c }", "it draws a new warning: unused variable: `idle`"),
            ("0o13", "kept"),
        ],
    );
    assert!(fixture.read("src/main.rs").contains("11 + 22"), "the pipeline itself writes nothing");
    commit::commit(&fixture.home(), &fixture.root, &tuning.changes).unwrap();
    let fixed = "\u{feff}fn main() {\r\n\tlet größe = 1;\r\n\tprint!(\"{}\", 0o13 + 22 + 0x21 + 44 + 55);\r\n}\r\n";
    assert_eq!(fixture.read("src/main.rs"), fixed);

    let again = fixture.tune(&swaps);
    assert_eq!((again.entries.len(), again.recalled, fixture.steps("copying")), (0, 2, 0));
    fixture.write("src/main.rs", &fixed.replace("55", "56"));
    assert_eq!(fixture.tune(&swaps[3..4]).entries.len(), 1);
}

#[test]
fn builds_do_not_grow_with_the_number_of_findings() {
    let names = |prefix: &str| (100..140).map(|number| &*format!("{prefix}{number}").leak()).collect::<Vec<_>>();
    let fixture = Fixture::binary(&format!("fn main() {{ print!(\"{{:?}}\", [{}]); }}", names("7").join(", ")));
    let mut swaps: Vec<Swap> = names("7").into_iter().zip(names("0x")).map(|(old, new)| swap(old, new)).collect();
    swaps[5].new = vec!["unknown"];
    swaps[30].new = vec!["undefined"];
    let tuning = fixture.tune(&swaps);
    assert_eq!(tuning.changes[0].new.matches("0x").count(), 38);
    assert_eq!(
        (fixture.steps("checking 40"), fixture.steps("checking"), fixture.steps("testing the fixes")),
        (1, 3, 1)
    );
}

#[test]
fn every_configuration_counts_even_when_features_exclude_each_other() {
    let main = r#"
        #[cfg(all(feature = "a", feature = "b"))] compile_error!("choose one");
        #[cfg(feature = "a")] fn value() -> u8 { 11 }
        #[cfg(feature = "b")] fn value() -> u8 { 22 }
        #[cfg(not(any(feature = "a", feature = "b")))] fn value() -> u8 { 0 }
        #[cfg(target_os = "haiku")] const UNSEEN: u8 = 33;
        #[cfg(unix)] const SEEN: u8 = 44;
        fn main() { print!("{}", value() + SEEN); }"#;
    let fixture =
        Fixture::new(&[("Cargo.toml", &manifest("subject", "[features]\na = []\nb = []\n")), ("src/main.rs", main)]);
    let tuning = fixture.tune(&[
        Swap { cfg: Some("feature = \"a\""), ..swap("11", "0xb") },
        Swap { cfg: Some("feature = \"b\""), ..swap("22", "true") },
        Swap { cfg: Some("target_os = \"haiku\""), ..swap("33", "0x21") },
        Swap { cfg: Some("all(unix, not(test))"), ..swap("44", "0x2c") },
    ]);
    assert_verdicts(
        &tuning,
        &[
            ("0xb", "kept"),
            ("true", "it does not build with --features=b"),
            ("0x21", "compiled in no configuration"),
            ("0x2c", "kept"),
        ],
    );
}

#[test]
fn a_target_that_does_not_build_blocks_only_its_own_fixes() {
    let fixture = Fixture::binary("fn main() { print!(\"{}\", 11); }");
    fixture.write("src/bin/broken.rs", "fn main() { let _: bool = 22; }");
    fixture.write("benches/nightly.rs", "#![feature(no_such_feature)]");
    let tuning = fixture.tune(&[swap("11", "0xb"), swap("22", "0x16")]);
    assert_verdicts(&tuning, &[("0xb", "kept"), ("0x16", "`broken` is compiled in no configuration")]);
    assert!(fixture.noted("the target `nightly` does not build"));
}

#[test]
fn a_target_that_needs_nightly_is_still_type_checked() {
    let fixture = Fixture::binary("fn main() { print!(\"{}\", 11); }");
    fixture.write("benches/nightly.rs", "#![feature(test)]\npub const SIZES: [u8; 2] = [22, 33];");
    let tuning = fixture.tune(&[swap("22", "0x16"), swap("33", "true")]);
    assert_verdicts(&tuning, &[("0x16", "kept"), ("true", "it does not build: mismatched types")]);
}

#[test]
fn code_that_does_not_build_is_an_error_that_shows_why() {
    let fixture = Fixture::binary("fn main() { let _: bool = 11; }");
    let error = fixture.judged(&[swap("11", "0xb")], &mut Unmeasured).unwrap_err().to_string();
    assert!(error.contains("does not build") && error.contains("mismatched types"), "{error}");
}

#[test]
fn fixes_that_undo_each_other_come_to_an_end() {
    let tuning = Fixture::binary("fn main() { print!(\"{}\", 11); }").tune(&[swap("11", "0xb"), swap("0xb", "11")]);
    assert_verdicts(&tuning, &[("0xb", "kept"), ("11", "it undoes another fix")]);
}

#[test]
fn a_finding_that_a_later_round_drops_for_the_same_reason_is_listed_once() {
    let uncompiled = |id, old, new| Swap { id: Some(id), cfg: Some("any()"), ..swap(old, new) };
    let swaps = [swap("1 + 1", "0x2"), uncompiled("sum#2", "7", "0x7"), uncompiled("sum", "0x2", "2")];
    let tuning = Fixture::binary("fn main() { println!(\"{} {}\", 1 + 1, 7); }").tune(&swaps);
    assert_verdicts(&tuning, &[("0x2", "kept"), ("0x7", "in no configuration")]);
}
