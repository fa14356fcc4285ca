//! Programs that must not compile. `TRYBUILD=overwrite cargo test --test misuse` updates the expected errors.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
