//! The crate that benchmarks run on, and what it reports.

use std::collections::BTreeMap;
use std::time::Duration;

use alloctune_analysis::{Edit, Span};
use alloctune_rewrites::RUNTIME_FOLDER;

/// The harness, fitted to one state of a workspace. It lies in a folder of its name in the workspace's root.
#[derive(Clone, Debug, Default)]
pub struct Harness {
    /// Whether it counts allocations, which it cannot if the program has an allocator of its own.
    pub counts: bool,
    /// Those of [`Harness::POINTERS`] that the vendored runtime has to make up values for.
    pub pointers: Vec<&'static str>,
    /// Whether it has to make up values of `SmallVec`.
    pub smallvec: bool,
}

impl Harness {
    /// The name of the crate.
    pub const NAME: &str = "alloctune_bench";

    /// The runtime's pointers that a fix may put in a field or a signature.
    pub const POINTERS: [&str; 4] = ["alloctune::Box", "alloctune::Rc", "alloctune::Sc", "alloctune::AtomicSc"];

    /// The edit that makes a [`Report`] count the evaluations of a site.
    pub fn probe(finding: usize, span: Span) -> Edit {
        Edit::Wrap { span, before: format!("{}::reached({finding}, ", Harness::NAME), after: ")".into() }
    }

    /// Its files, by their paths from the workspace's root.
    pub fn files(&self) -> impl Iterator<Item = (String, String)> + use<> {
        let mut manifest = format!(
            "[package]\nname = \"{}\"\nversion = \"0.0.0\"\nedition = \"2021\"\npublish = false\n\n\
             [lib]\npath = \"lib.rs\"\ntest = false\ndoctest = false\n\n[dependencies]\n",
            Harness::NAME
        );
        let mut root = include_str!("../harness/lib.rs").to_owned();
        let mut samples = include_str!("../harness/sample.rs").to_owned();
        if self.counts {
            root += "\n#[global_allocator]\nstatic ALLOCATOR: Counting = Counting;\n";
        }
        if !self.pointers.is_empty() {
            manifest += &format!("alloctune = {{ path = \"../{RUNTIME_FOLDER}\", default-features = false }}\n");
            samples.extend(self.pointers.iter().map(|pointer| format!("pointer!({pointer});\n")));
        }
        if self.smallvec {
            manifest += "smallvec = \"1\"\n";
            samples += "samples! {\n    [T: Sample, A: smallvec::Array<Item = T> + 'static] for smallvec::SmallVec<A> \
                        => |input| input.collect::<T, _>();\n}\n";
        }
        let files = [
            ("Cargo.toml", manifest),
            ("lib.rs", root),
            ("sample.rs", samples),
            ("heap.rs", include_str!("../harness/heap.rs").into()),
            ("input.rs", include_str!("../harness/input.rs").into()),
            // The user's toolchain builds it, and may be older than `unsafe extern`.
            ("system.rs", include_str!("../harness/system.rs").replace("unsafe extern", "extern")),
            ("site.rs", include_str!("../harness/site.rs").into()),
        ];
        files.into_iter().map(|(name, text)| (format!("{}/{name}", Harness::NAME), text))
    }

    /// Whether an executable holds this benchmark and runs it through libtest. Any other would run its `main`.
    pub fn is_in(executable: &[u8], test: &str) -> bool {
        [test, "--test-threads"].iter().all(|text| memchr::memmem::find(executable, text.as_bytes()).is_some())
    }
}

/// What one run of a benchmark measured. Every figure is for one pass over its cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// One bit for each case that did not panic.
    pub cases: u64,
    /// The median time.
    pub time: Duration,
    /// The mean time with the making of arguments.
    pub wall: Duration,
    /// Allocations, the bytes that they asked for, and the most that the heap grew, if they were counted.
    pub heap: Option<[u64; 3]>,
    /// How often the probes of each finding ran.
    pub reached: BTreeMap<usize, u64>,
}

impl Report {
    /// Reads the file that a run of `passes` passes wrote. One that ends within a line may have lost digits.
    pub fn parse(text: &str, passes: u32) -> Option<Report> {
        let line = |line| str::split_once(line, ' ').and_then(|(name, figure)| Some((name, figure.parse().ok()?)));
        let figures: BTreeMap<&str, u64> = text.strip_suffix('\n')?.split('\n').map(line).collect::<Option<_>>()?;
        let reached =
            figures.iter().filter_map(|(name, count)| Some((name.strip_prefix("reached-")?.parse().ok()?, *count)));
        let figure = |name| figures.get(name).copied();
        let heap = || Some([figure("allocations")?, figure("bytes")?, figure("peak")?]);
        Some(Report {
            cases: figure("cases")?,
            time: Duration::from_nanos(figure("median")?),
            wall: Duration::from_nanos(figure("wall")?) / passes,
            heap: heap(),
            reached: reached.collect(),
        })
    }
}
