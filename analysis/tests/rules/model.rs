//! The crate model, seen through the findings that depend on it.

use crate::fixture::{Fixture, describe};

/// A private boxed field, and a loop that fills it.
const PIMPL: &str = "
struct Part(u32);
struct Owner { part: Box<Part> }
pub fn total() -> u32 { (0..9).map(|n| Owner { part: Box::new(Part(n)) }).map(|owner| owner.part.0).sum() }
";

fn findings(text: &str) -> String {
    describe(&Fixture::new(text).analyze().unwrap())
}

fn error(text: &str) -> String {
    Fixture::new(text).analyze().unwrap_err().to_string()
}

#[track_caller]
fn assert_fixed(text: &str) {
    assert!(findings(text).contains("fix: store `Part` inline"), "{}", findings(text));
}

#[track_caller]
fn assert_blocked(text: &str, reason: &str) {
    assert!(findings(text).contains(&format!("no fix: {reason}")), "{}", findings(text));
}

#[test]
fn modules_are_found_by_every_kind_of_path() {
    for (root, files) in [
        ("mod a;", "src/a.rs"),
        ("mod a;", "src/a/mod.rs"),
        ("mod a { mod b; }", "src/a/b.rs"),
        ("mod a;", "src/a.rs\nmod b;\n//- src/a/b.rs"),
        ("#[path = \"../x/y.rs\"] mod a;", "x/y.rs"),
        ("#[path = \"x/y.rs\"] mod a;", "src/x/y.rs\nmod b;\n//- src/x/b.rs"),
        ("mod a;", "src/a.rs\nmod b { #[path = \"z.rs\"] mod c; }\n//- src/a/b/z.rs"),
        ("#[cfg_attr(windows, path = \"w.rs\")] mod a;", "src/w.rs"),
        ("macro_rules! group { ($($i:item)*) => { $($i)* } } group! { mod a; }", "src/a.rs"),
        ("foreign::cfg_if! { if #[cfg(unix)] { mod u; } else { mod a; } }", "src/a.rs"),
    ] {
        assert_fixed(&format!("{root}\n//- {files}{PIMPL}"));
    }
}

#[test]
fn a_missing_module_is_an_error_unless_it_is_conditional() {
    assert!(error("mod gone;").contains("src/gone.rs"));
    assert_eq!(findings("#[cfg(any())] mod gone;"), "");
}

#[test]
fn a_file_that_does_not_parse_is_named_with_its_line() {
    assert!(error("mod a;\n//- src/a.rs\n\nfn broken( {").contains("src/a.rs:2: the file does not parse"));
}

#[test]
fn what_only_rustc_accepts_is_read_too() {
    for code in [
        "macro_rules! safe { () => {} } safe! {}",
        "#[cfg_attr(version(\"1.80\"), inline)] #[cfg(not(version(\"1.99\")))] fn f() { version(\"1\"); }",
        "//@ edition 2018\nfn f() { foreign::quote!(impl#generics X); }",
        "//@ edition 2015\ntrait Mix { fn mix(&mut self, Self); }",
    ] {
        assert_fixed(&format!("{code}{PIMPL}"));
    }
}

#[test]
fn a_conditional_module_that_does_not_parse_is_unknown_code() {
    assert_fixed(&format!("{PIMPL}#[cfg(any())] mod a;\n//- src/a.rs\n\"turn a feature on\""));
    assert_blocked(&format!("{PIMPL}#[cfg(any())] mod a;\n//- src/a.rs\nnew syntax Owner part"), "a macro");
}

#[test]
fn code_past_the_nesting_limit_is_refused_and_code_within_it_is_read() {
    for (open, close) in [("(", ")"), ("!", ""), ("", ".f()"), ("1 + ", ""), ("|| ", ""), ("if a {1} else ", "")] {
        let nested = |depth: usize| format!("fn f() {{ {}{{1}}{}; }}", open.repeat(depth), close.repeat(depth));
        assert!(error(&nested(50_000)).contains("nests more than"), "{open}{close}");
        assert_eq!(findings(&nested(700)), "");
    }
}

#[test]
fn macros_that_never_end_or_double_each_time_are_left_opaque() {
    assert_fixed(&format!("{PIMPL} macro_rules! m {{ ($($t:tt)*) => {{ m!(x $($t)*); }} }} m!();"));
    assert_fixed(&format!("{PIMPL} macro_rules! m {{ ($($t:tt)*) => {{ m!($($t)* $($t)*); }} }} m!(x);"));
}

#[test]
fn traits_whose_blanket_impls_refer_to_each_other_are_given_up_on() {
    let all: String = (0..12).map(|n| format!("T{n} + ")).collect();
    let traits: String =
        (0..12).map(|n| format!("trait T{n}: {all} {{ fn m{n}(&self); }} impl<T: {all}> T{n} for T {{}}")).collect();
    assert_fixed(&format!("{PIMPL} {traits} fn f(n: u8) {{ n.m0(); T1::m1(&n); }}"));
}

#[test]
fn a_box_that_allocates_nothing_or_is_handed_over_raw_is_no_waste() {
    assert_eq!(findings(&PIMPL.replace("Part(u32)", "Part(())").replace("Part(n)", "Part(())")), "");
    assert_eq!(findings(&format!("{PIMPL} fn f(o: Owner) {{ Box::into_raw(o.part); }}")), "");
}

#[test]
fn a_test_target_may_lack_its_files() {
    assert_fixed(&format!("{PIMPL}\n//- tests/all.rs\nmod left_out;"));
}

#[test]
fn std_is_known_by_renames_aliases_and_globs() {
    assert_fixed(&format!("use std::boxed::Box as B; {}", PIMPL.replace("Box", "B")));
    assert_fixed(&format!("type B<T> = Box<T>; {}", PIMPL.replace("Box", "B")));
    assert_fixed(&format!(
        "mod m {{ pub use ::core::{{mem, *}}; pub use std::boxed::Box as B; }} use m::*; {}",
        PIMPL.replace("Box", "B")
    ));
    assert_fixed(&format!("//@ edition 2015\nmod m {{ use std::boxed; {} }}", PIMPL.replace("Box", "boxed::Box")));
}

#[test]
fn cfg_may_pick_between_two_aliases_of_std() {
    assert_fixed(&format!(
        "{PIMPL} #[cfg(a)] use std::fmt::Result; #[cfg(not(a))] use std::io::Result; fn f(_: Result) {{}}"
    ));
}

#[test]
fn a_shadowed_name_is_not_stds() {
    assert_eq!(findings(&format!("use foreign::Box; {PIMPL}")), "");
    assert_eq!(findings(&format!("mod m {{ pub struct Box<T>(T); }} use m::*; {PIMPL}")), "");
    assert_eq!(findings(&format!("#[cfg(a)] use foreign::Box; #[cfg(not(a))] use std::boxed::Box; {PIMPL}")), "");
}

#[test]
fn only_what_users_can_reach_is_exported() {
    let public = PIMPL.replace("struct", "pub struct").replace("part: Box<", "pub part: Box<");
    assert_fixed(&format!("//@ lib\nmod hidden {{ {public} }}"));
    assert_fixed(&format!("//@ lib\n//@ closed-world\n{public}"));
    for leak in [
        "pub use hidden::*;",
        "pub fn get() -> Option<hidden::Owner> { None }",
        "pub fn get() -> foreign::List<hidden::Owner> { todo!() }",
        "type Alias = hidden::Owner; pub static ALL: &[Alias] = &[];",
        "pub struct Owners; impl Iterator for Owners { type Item = hidden::Owner; }",
        "pub trait Visit { fn visit(_: &hidden::Owner); }",
        "pub fn each(_: impl Fn(hidden::Owner)) {}",
    ] {
        assert_eq!(findings(&format!("//@ lib\nmod hidden {{ {public} }} {leak}")), "", "{leak}");
    }
}

#[test]
fn every_cfg_branch_counts() {
    assert_blocked(
        &format!("{PIMPL} #[cfg(windows)] fn at(o: &Owner) -> *const Part {{ &*o.part }}"),
        "its address is taken",
    );
}

#[test]
fn local_macros_are_looked_into_wherever_they_are_defined() {
    let address = "fn at(o: &Owner) -> usize { at!(*o.part) }";
    let definition = "macro_rules! at { ($e:expr) => { &$e as *const _ as usize } }";
    assert_blocked(&format!("{PIMPL} {definition} {address}"), "its address is taken");
    let elsewhere = format!(
        "#[macro_use] mod a; {PIMPL} {address}\n//- src/a.rs\n#[macro_use] mod b;\n//- src/a/b.rs\n{definition}"
    );
    assert_blocked(&elsewhere, "its address is taken");
    assert_fixed(&format!(
        "{PIMPL} macro_rules! get {{ ($o:ident) => {{ $o.part.0 }} }} fn f(o: Owner) -> u32 {{ get!(o) }}"
    ));
}

#[test]
fn what_cannot_be_seen_blocks_what_it_may_touch() {
    assert_blocked(&format!("{PIMPL} fn f(o: &Owner) {{ foreign::log!(o.part); }}"), "a macro that is not understood");
    assert_blocked(
        &format!("{PIMPL} fn f(o: &Owner) {{ foreign::format!(\"{{}}\", o.part.0); }}"),
        "a macro that is not",
    );
    assert_blocked(&format!("{PIMPL} fn f() {{ foreign::get().part; }}"), "code whose types are not known");
    assert_blocked(&PIMPL.replace("struct Owner", "#[derive(foreign::Encode)] struct Owner"), "a derive");
    assert_blocked(
        &format!("{PIMPL} fn f(o: Owner) {{ assert!(*o.part == Box::new(Part(1)) || o.part == Box::new(Part(1))); }}"),
        "a macro quotes",
    );
    assert_fixed(&format!("{PIMPL} fn f(n: u32) {{ foreign::log!(n); }}"));
}

#[test]
fn well_known_macros_and_lists_of_types_hide_nothing() {
    for call in [
        "lazy_static! { static ref TOTAL: u32 = Owner { part: Box::new(Part(1)) }.part.0; }",
        "quickcheck! { fn holds(n: u32) -> bool { Owner { part: Box::new(Part(n)) }.part.0 == n } }",
        "impl foreign::Deserializer for Part { forward_to_deserialize_any! { bool part } }",
        "macro_rules! each { ($($t:ty)*) => { $(impl From<$t> for Owner { fn from(_: $t) -> Owner { todo!() } })* } }
         each!(u8 &str u16);",
        "macro_rules! each { ($($n:expr)*) => { $(fn f(o: Owner, _: [u8; $n]) -> u32 { o.part.0 })* } } each!(1 2);",
        "macro_rules! run { ($f:expr) => { fn f(o: Owner) -> u32 { $f; o.part.0 } } }
         run!(|| -> Result<u8, u8> { Ok(1) });",
    ] {
        assert_fixed(&format!("{PIMPL}{call}"));
    }
}

#[test]
fn a_type_from_another_crate_has_none_of_our_methods() {
    let getter = "impl Owner { fn boxed(&self) -> Box<Part> { Box::new(Part(self.part.0)) } fn set(&mut self) { self.part = self.boxed(); } }";
    assert_fixed(&format!("{PIMPL}{getter} fn f(it: &std::fs::FileTimes) {{ it.boxed(); }}"));
    assert_blocked(
        &format!("{PIMPL}{getter} fn f(it: &std::mem::Wrapper<Owner>) {{ it.boxed(); }}"),
        "code whose types are not known may use it",
    );
}

#[test]
fn a_macro_of_an_inline_module_shadows_none_elsewhere() {
    let shadow = "mod inner { macro_rules! assert_eq { ($($all:tt)*) => { foreign::log!($($all)*) } } }";
    let compares = "fn f(o: &Owner) { assert_eq!(o.part.0, 1); }";
    assert_fixed(&format!("mod a; {PIMPL} {compares}\n//- src/a.rs\n{shadow}"));
    let shown = format!("#[macro_use] mod a; {PIMPL} {compares}\n//- src/a.rs\n#[macro_use] {shadow}");
    assert_blocked(&shown, "a macro that is not understood");
}

#[test]
fn a_closed_world_reads_doc_tests_beside_macros_and_apart_from_them() {
    let example = "/// ```\n/// let one = 1;\n/// ```\n";
    let definition = "macro_rules! nothing { () => {} }";
    assert_fixed(&format!(
        "//@ lib\n//@ closed-world\n{example}mod a; {definition} {PIMPL}\n//- src/a.rs\n{example}fn f() {{}}"
    ));
}

#[test]
fn a_closed_world_edits_the_examples_in_each_style_of_doc_comment() {
    let library =
        "pub struct Name(pub String); pub fn all(text: &str) { for it in text.lines() { Name(it.to_owned()); } }";
    let example = ["```", "let name = fixture::Name(\"a\".to_owned());", "```"];
    for (open, margin, close) in [("", "//! ", ""), ("/*!\n", "", "*/\n"), ("/**\n", " * ", " */\n")] {
        let lines: String = example.iter().map(|line| format!("{margin}{line}\n")).collect();
        let mut fixture = Fixture::new(&format!("//@ lib\n//@ closed-world\n{open}{lines}{lines}{close}{library}"));
        fixture.rules = vec![alloctune_analysis::Rule::RecycledBuffer];
        fixture.fix();
        assert_eq!(fixture.main().matches("alloctune::String::from(\"a\")").count(), 2, "{}", fixture.main());
    }
}

#[test]
fn allow_comments_cover_a_line_an_item_or_a_file() {
    let before_owner = |comment: &str| PIMPL.replace("struct Owner", &format!("{comment}\nstruct Owner"));
    assert_eq!(findings(&before_owner("// alloctune: allow(boxed-field) kept small")), "");
    assert_eq!(findings(&before_owner("// alloctune: allow(pooled-box, boxed-field)\n#[derive(Debug)]")), "");
    assert_eq!(findings(&PIMPL.replace("Box<Part> }", "Box<Part> } // alloctune: allow(all)")), "");
    assert_eq!(findings(&format!("//! alloctune: allow(boxed-field)\n{PIMPL}")), "");
    assert_fixed(&before_owner("// alloctune: allow(pooled-box)"));
    assert_fixed(&format!("// alloctune: allow(boxed-field)\nconst NOTE: &str = \"// alloctune: allow(all)\";{PIMPL}"));
    assert!(
        error(&before_owner("// alloctune: allow(boxed-feild)")).contains("main.rs:3: there is no rule `boxed-feild`")
    );
}

#[test]
fn ids_survive_moved_lines_and_reformatting() {
    let id = |text: &str| Fixture::new(text).analyze().unwrap().findings.remove(0).id;
    assert_eq!(id(PIMPL), id(&format!("\n\nfn other() {{}}{}", PIMPL.replace(' ', "\n  "))));
}
