//! Where `use` lines go, and how they leave.

use alloctune_analysis::{Candidate, Edition, Import, Library, Orphan};

use crate::fixture::{Fixture, editing, replace, requiring};

/// Adds `paths` and drops `leaves`, in a clean file and in one with a BOM and CRLF.
#[track_caller]
fn check(before: &str, paths: &[&str], leaves: &[&str], after: &str) {
    for save in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let fixture = Fixture::new(&save(before));
        let mut module = fixture.whole();
        if before.contains("mod inner {") {
            module.start = fixture.span("mod inner {").end - 1;
            module.end = fixture.sources.files[0].text.rfind('}').unwrap() as u32 + 1;
        }
        let candidate = Candidate {
            imports: paths.iter().map(|path| Import { module, path: (*path).into(), cfg: None }).collect(),
            orphans: leaves
                .iter()
                .map(|leaf| Orphan { leaf: fixture.span(leaf), references: vec![], gated: vec![] })
                .collect(),
            ..Candidate::default()
        };
        assert_eq!(fixture.library(&[candidate.clone(), candidate]), save(after));
    }
}

#[test]
fn an_import_joins_its_own_kind_in_order() {
    let before = "use std::fmt; // why\nuse std::rc::Rc;\n\n// Outside.\nuse serde::De;\n\nuse crate::a;\n";
    let after = "use std::fmt; // why\nuse std::mem;\nuse std::rc::Rc;\n\n// Outside.\nuse x::Y;\n\nuse crate::a;\n";
    check(before, &["std::mem"], &[], &after.replace("x::Y", "serde::De"));
    check(before, &["alloctune::Sc"], &[], &before.replace("use serde", "use alloctune::Sc;\nuse serde"));
}

#[test]
fn a_new_kind_of_import_gets_its_own_paragraph() {
    let paths = ["alloctune::Sc", "alloctune::Box"];
    let new = "use alloctune::Box;\nuse alloctune::Sc;\n";
    check("use std::fmt;\n\nuse crate::a;\n", &paths, &[], &format!("use std::fmt;\n\n{new}\nuse crate::a;\n"));
    check("use crate::a;\n", &paths, &[], &format!("{new}\nuse crate::a;\n"));
    check("mod a;\n\nstruct S;\n", &paths, &[], &format!("mod a;\n\n{new}\nstruct S;\n"));
    let header = "// Licence.\n\n//! Docs.\n#![no_std]\n\n";
    check(&format!("{header}/// S.\nstruct S;\n"), &paths, &[], &format!("{header}{new}\n/// S.\nstruct S;\n"));
    check("#[cfg(a)]\nuse b::c;\n", &paths, &[], &format!("{new}#[cfg(a)]\nuse b::c;\n"));
}

#[test]
fn an_inline_module_keeps_its_indentation() {
    let path = ["a::B"];
    check(
        "use z::Y;\nmod inner {\n\t//! Docs.\n\tfn f() {}\n}\n",
        &path,
        &[],
        "use z::Y;\nmod inner {\n\t//! Docs.\n\tuse a::B;\n\n\tfn f() {}\n}\n",
    );
    check("mod inner { fn f() {} }\n", &path, &[], "mod inner { use a::B; fn f() {} }\n");
}

#[test]
fn an_import_that_is_there_is_not_repeated() {
    check("use a::{b::{C, D}, E};\n", &["a::b::D"], &[], "use a::{b::{C, D}, E};\n");
}

#[test]
fn orphans_leave_their_tree_tidy() {
    check("use a::{B, C, D};\n", &[], &["B"], "use a::{C, D};\n");
    check("use a::{B, C, D, E};\n", &[], &["D", "E"], "use a::{B, C};\n");
    check("use a::{B, c::{D, E}};\n", &[], &["B", "E"], "use a::c::D;\n");
    check("use a::{self, B};\n", &[], &["B"], "use a::{self};\n");
    check("use a::{\n    B,\n    // Why.\n    C,\n};\n", &[], &["B"], "use a::{\n    // Why.\n    C,\n};\n");
    check("use a::{\n    B, C,\n    D, E,\n};\n", &[], &["C"], "use a::{\n    B,\n    D, E,\n};\n");
    check("use a::{\n    B, C,\n    D, E,\n};\n", &[], &["B", "C"], "use a::{\n    D, E,\n};\n");
}

#[test]
fn an_emptied_item_goes_with_its_attributes_but_not_its_comments() {
    check("// Licence.\n#[cfg(x)]\nuse a::{B, C};\nuse d::E;\n", &[], &["B", "C"], "// Licence.\nuse d::E;\n");
    check("//! Docs.\n\nuse a::B;\nuse a::C;\n\nfn f() {}\n", &[], &["a::B", "a::C"], "//! Docs.\n\nfn f() {}\n");
    check("use a::B;\n\nfn f() {}\n", &[], &["B"], "fn f() {}\n");
    check("use std::rc::Rc;\n\nfn f() {}\n", &["alloctune::Sc"], &["Rc"], "use alloctune::Sc;\n\nfn f() {}\n");
}

#[test]
fn an_orphan_stays_until_the_set_replaces_every_reference() {
    let fixture = Fixture::new("use a::Rc;\ntype A = Rc<u8>;\ntype B = Rc<i8>;\n");
    let uses = ["Rc<u8>", "Rc<i8>"].map(|text| fixture.span(text));
    let orphan = Orphan { leaf: fixture.span("a::Rc"), references: uses.to_vec(), gated: vec![] };
    let both = uses.map(|span| Candidate { orphans: vec![orphan.clone()], ..editing([replace(span, "u8")]) });
    assert_eq!(fixture.library(&both[..1]), "use a::Rc;\ntype A = u8;\ntype B = Rc<i8>;\n");
    assert_eq!(fixture.library(&both), "type A = u8;\ntype B = u8;\n");
}

#[test]
fn edition_2015_declares_the_crate_once() {
    let mut fixture = Fixture::new("#![no_std]\n\nuse core::fmt;\n");
    fixture.workspace.packages[0].targets[0].edition = Edition::Edition2015;
    let mut for_tests = requiring(Library::SmallVec);
    for_tests.requirements[0].dev_only = true;
    let declared = "#![no_std]\n\nextern crate smallvec;\n\nuse core::fmt;\n";
    assert_eq!(fixture.library(&[for_tests.clone()]), declared.replace("extern", "#[cfg(test)]\nextern"));
    assert_eq!(fixture.library(&[for_tests, requiring(Library::SmallVec)]), declared);
    fixture.sources.files[0].text = declared.into();
    assert_eq!(fixture.library(&[requiring(Library::SmallVec)]), declared);
}
