//! `fix` reads what a derive writes, and changes a type only where that code neither notices nor changes.

use crate::sandbox::{MANIFEST, Ran, Sandbox};

const ITEM: &str = r#"
pub fn with_score(input: proc_macro::TokenStream, score: &str) -> proc_macro::TokenStream {
    let name = input.into_iter().map(|it| it.to_string()).skip_while(|it| it != "struct").nth(1).unwrap();
    format!("impl {name} {{ fn score(&self) -> usize {{ {score} }} }}").parse().unwrap()
}"#;

/// The trait has its derive's name, and the derive's code names the crate.
const WALKS: &str = "
extern crate self as subject;
use derives::Walk;
use walks::*;

mod walks {
    pub trait Walk {
        fn walk(&self) -> usize;
    }

    impl Walk for Box<crate::Walked> {
        fn walk(&self) -> usize {
            1 + self.score()
        }
    }
}
";

fn list(name: &str, attributes: &str) -> String {
    format!(
        "{attributes}\nstruct {name} {{\n    next: Option<Box<{name}>>,\n}}\n
fn {}() -> usize {{
    let mut list = {name} {{ next: None }};
    for _ in 0..5 {{
        list = {name} {{ next: Some(Box::new(list)) }};
    }}
    list.score() + usize::from(list.next.is_some())
}}\n",
        name.to_lowercase()
    )
}

#[test]
fn a_derive_lets_a_type_change_unless_it_could_tell() {
    let lists = [
        WALKS.to_owned(),
        list("Walked", "/// A list.\n#[cfg_attr(all(), derive(Walk), walk(all))]"),
        list("Counted", "#[derive(derives::Count)]"),
        list("Spelled", "#[derive(derives::Spell)]"),
        list("Named", "#[derive(derives::Name)]"),
    ];
    let main = lists.concat() + "fn main() {\n    println!(\"{:?}\", [walked(), counted(), spelled(), named()]);\n}\n";
    let root = "[dependencies]\nderives.path = \"derives\"\n[workspace]\npackage.version = \"0.2.0\"\n";
    let library =
        "[package]\nname = \"derives\"\nversion.workspace = true\nedition = \"2021\"\n[lib]\nproc-macro = true\n";
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", &format!("{MANIFEST}{root}")),
        ("src/main.rs", &main.replace('\n', "\r\n")),
        ("derives/Cargo.toml", library),
        ("derives/src/lib.rs", include_str!("programs/derives.rs")),
        ("derives/src/item.rs", ITEM),
    ]);
    let output =
        || Ran::from(sandbox.program(env!("CARGO"), "run -q --offline").output().unwrap()).expect(0, &[]).stdout;
    let before = output();
    sandbox
        .run("fix --rule pooled-box --no-measure --allow-no-vcs --offline")
        .expect(0, &["Kept 2 of 3 fixes", "the derive `Spell` would write other code", "1 finding has no fix"]);
    assert!(sandbox.read("src/main.rs").contains("Option<alloctune::Box<Walked>>"));
    assert_eq!(sandbox.read("derives/src/lib.rs"), include_str!("programs/derives.rs"));
    assert_eq!(output(), before);
}
