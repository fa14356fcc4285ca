//! Stands in for a site that no benchmark of the real code reaches.

use std::collections::{BTreeMap, BTreeSet};

use alloctune_analysis::{Candidate, Edit, Library, Remedy, Rule, Span};
use alloctune_rewrites::{RUNTIME_FOLDER, runtime_exporting};

use crate::Harness;

/// The compiler knows the size of an element but not how many there will be.
const ASSUMED_LENGTH: usize = 16;

/// What a site allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout {
    /// The size of one value, in bytes.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
    /// Whether it is an element of a `Vec`, `String` or slice.
    pub is_element: bool,
}

impl Layout {
    /// The layouts that [`layout_probe`]s left in a compiled crate, with the number of their finding.
    pub fn all_in(compiled: &[u8]) -> impl Iterator<Item = (usize, Layout)> {
        const MARK: &[u8] = b"alloctune layout";
        memchr::memmem::find_iter(compiled, MARK).filter_map(|start| {
            let words: &[[u8; 8]; 4] = compiled[start + MARK.len()..].as_chunks().0.first_chunk()?;
            let [finding, size, align, many] = words.map(u64::from_ne_bytes);
            (align.is_power_of_two() && many < 2)
                .then_some((finding as usize, Layout { size, align, is_element: many == 1 }))
        })
    }
}

/// The edit that records the layout of what a site's value holds on the heap, or with `holds` false, of the value itself.
pub fn layout_probe(finding: usize, span: Span, holds: bool) -> Edit {
    let method = if holds { "payload" } else { "value" };
    Edit::Wrap { span, before: format!("{}::Site(", Harness::NAME), after: format!(").{method}::<{finding}>()") }
}

/// A site and its fix, in the abstract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Model {
    /// Functions of `templates/shapes.rs`.
    shapes: [&'static str; 2],
    layout: Layout,
}

impl Model {
    /// Returns `None` if the model depends on a layout and there is none, or if only a whole program can judge the fix.
    pub fn new(rule: Rule, fix: &Candidate, layout: Option<Layout>) -> Option<Model> {
        let is_pooled = fix.requirements.iter().any(|requirement| requirement.library == Library::Runtime);
        let is_atomic = fix.imports.iter().any(|it| it.path.contains("AtomicSc")) || fix.summary.contains("AtomicSc");
        let shapes = match rule.remedy() {
            Remedy::Rehash | Remedy::SwapAllocator => return None,
            Remedy::LookUpOnce => {
                let layout = Layout { size: 8, align: 8, is_element: false };
                return Some(Model { shapes: ["looked_up_twice", "looked_up_once"], layout });
            }
            Remedy::DropWeakCount if is_atomic => ["arc", "atomic_sc"],
            Remedy::DropWeakCount => ["rc", "sc"],
            Remedy::DropAtomics => ["arc", if is_pooled { "sc" } else { "rc" }],
            Remedy::Unbox => ["boxed", if is_pooled { "pooled" } else { "inline" }],
            Remedy::Fuse => ["box_in_a_box", "boxed"],
            Remedy::Inline => ["copied", "on_the_stack"],
            Remedy::Reuse => ["copied", "refilled"],
            Remedy::Reserve => ["grown", "reserved"],
            Remedy::Share => ["copied", "shared"],
            Remedy::Borrow => ["copied", "borrowed"],
        };
        Some(Model { shapes, layout: layout? })
    }

    /// The names of the tests that measure its before and its after. Neither is part of another test's name.
    pub fn tests(&self) -> [String; 2] {
        let (Layout { size, align, .. }, length) = (self.layout, self.length());
        self.shapes.map(|shape| format!("model_{length}x{size}_align_{align}_{shape}_"))
    }

    /// What is modelled, for the user.
    pub fn subject(&self) -> String {
        let Layout { size, is_element, .. } = self.layout;
        match self.shapes[0] {
            "looked_up_twice" => "a model of a hash lookup".to_owned(),
            _ if is_element => format!("a model of {ASSUMED_LENGTH} × {size} bytes"),
            _ => format!("a model of {size} bytes"),
        }
    }

    fn length(&self) -> usize {
        if self.layout.is_element { ASSUMED_LENGTH } else { 1 }
    }

    fn sources(&self) -> impl Iterator<Item = String> {
        let (Layout { size, align, .. }, length) = (self.layout, self.length());
        self.tests().into_iter().zip(self.shapes).map(move |(test, shape)| {
            format!(
                "\n#[test]\nfn {test}() {{\n    #[derive(Clone, Copy)]\n    #[repr(align({align}))]\n    \
                 struct Value([u8; {size}]);\n\n    \
                 shapes::measure::<_, {length}>(Value([1; {size}]), shapes::{shape});\n}}\n"
            )
        })
    }
}

/// A workspace of its own whose library's tests measure the models. Paths are from its root.
pub fn models_package(models: &[Model]) -> BTreeMap<String, String> {
    let manifest = format!(
        "[package]\nname = \"models\"\nversion = \"0.0.0\"\nedition = \"2021\"\npublish = false\n\n\
         [lib]\npath = \"lib.rs\"\n\n\
         [dependencies]\nalloctune = {{ path = \"support/{RUNTIME_FOLDER}\" }}\n{0} = {{ path = \"support/{0}\" }}\n\n[workspace]\n",
        Harness::NAME
    );
    let mut root = "//! Models of the sites that no benchmark of the real code reaches.\n\n\
                    #![cfg(test)]\n#![allow(dead_code)]\n\nmod shapes;\n"
        .to_owned();
    root.extend(models.iter().flat_map(Model::sources).collect::<BTreeSet<_>>());
    let own =
        [("Cargo.toml", manifest), ("lib.rs", root), ("shapes.rs", include_str!("../templates/shapes.rs").into())];
    let runtime = runtime_exporting(&["Box", "Sc", "AtomicSc"]).into_iter();
    let runtime = runtime.map(|(path, text)| (format!("{RUNTIME_FOLDER}/{path}"), text));
    let harness = Harness { counts: true, ..Harness::default() }.files();
    // Cargo tells crates apart by their paths from the root, and the user's workspace shares our target folder.
    let support = runtime.chain(harness).map(|(path, text)| (format!("support/{path}"), text));
    own.into_iter().map(|(path, text)| (path.to_owned(), text)).chain(support).collect()
}
