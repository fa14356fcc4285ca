//! The criterion package that the user can keep.

use std::collections::BTreeMap;

const MANIFEST: &str = r#"# Written by `cargo alloctune bench`. Run it again with `cargo bench`.

[package]
name = "alloctune-generated"
version = "0.0.0"
edition = "2021"
publish = false
autobenches = false

[[bench]]
name = "fixes"
harness = false

[dev-dependencies]
criterion = { version = "0.8", default-features = false, features = ["cargo_bench_support"] }
serde_json = "1"

# What is timed is built apart, with your own release profile.
[profile.bench]
opt-level = 0

[workspace]
exclude = ["models", "variants", "workspace"]
"#;

/// One benchmark before and after one fix.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Criterion's name for it, which is also a folder's: letters, digits and hyphens.
    pub name: String,
    /// What is compared, for a reader of the code.
    pub description: String,
    /// Before and after.
    pub sides: [Side; 2],
}

/// A benchmark in one state of the code.
#[derive(Clone, Debug)]
pub struct Side {
    /// The folder in `variants/` that is laid over `workspace/`, or `None` for `models/`.
    pub variant: Option<String>,
    /// The flags with which `cargo test` builds it.
    pub flags: Vec<String>,
    /// The test that measures it.
    pub test: String,
    /// One bit for each case to run.
    pub cases: u64,
}

/// The package's own files, by their paths from its root. It expects `workspace/`, `variants/`, `models/` and `cap-lints`.
pub fn criterion_package(comparisons: &[Comparison]) -> BTreeMap<String, String> {
    let mut main = "//! Each proposed fix, before and after.\n\nmod runner;\n\nuse runner::{Runner, Side};\n\n\
                    fn main() {\n    let mut runner = Runner::new();\n"
        .to_owned();
    for Comparison { name, description, sides } in comparisons {
        main += &format!(
            "\n    // {}\n    runner.compare(\n        {name:?},\n",
            description.replace(char::is_control, " ")
        );
        for Side { variant, flags, test, cases } in sides {
            main += &format!(
                "        Side {{ variant: {variant:?}, flags: &{flags:?}, test: {test:?}, cases: {cases:#x} }},\n"
            );
        }
        main += "    );\n";
    }
    let files = [
        ("Cargo.toml", MANIFEST.to_owned()),
        ("benches/fixes.rs", main + "}\n"),
        ("benches/runner.rs", include_str!("../templates/runner.rs").to_owned()),
    ];
    files.into_iter().map(|(path, text)| (path.to_owned(), text)).collect()
}
