//! Every benchmark, and two ways to run them: as a table of ratios or, with `CRITERION=1`, under Criterion.

mod buffers;
mod families;
mod maps;
mod objects;
mod patterns;
mod pointers;
mod ratios;
mod uniquing;

/// One timed pass of a pattern. It returns how many operations it did.
type Pass = Box<dyn FnMut() -> usize>;

/// A way to do a case's work, and the function that sets it up.
type Contender = (&'static str, fn() -> Pass);

/// One pattern, done by us and by each peer.
struct Case {
    /// Cases of a group share a geometric mean.
    group: &'static str,
    pattern: String,
    is_threaded: bool,
    /// Ours comes first.
    contenders: Vec<Contender>,
}

impl Case {
    fn new(group: &'static str, pattern: impl ToString, contenders: &[Contender]) -> Case {
        Case { group, pattern: pattern.to_string(), is_threaded: false, contenders: contenders.to_vec() }
    }

    fn threaded(self) -> Case {
        Case { is_threaded: true, ..self }
    }

    fn name(&self) -> String {
        format!("{}: {}", self.group, self.pattern)
    }
}

pub fn main(allocator: &str) {
    let cases: Vec<Case> = [pointers::cases(), objects::cases(), buffers::cases(), maps::cases(), uniquing::cases()]
        .into_iter()
        .flatten()
        .collect();
    if std::env::var_os("CRITERION").is_some() {
        run_criterion(allocator, &cases);
    } else {
        ratios::main(allocator, &cases);
    }
}

fn run_criterion(allocator: &str, cases: &[Case]) {
    let mut criterion = criterion::Criterion::default().configure_from_args();
    for case in cases {
        let mut group = criterion.benchmark_group(format!("{allocator} {}", case.name()));
        for (name, prepare) in &case.contenders {
            let mut pass = None;
            group.bench_function(*name, |bencher| bencher.iter(pass.get_or_insert_with(prepare)));
        }
    }
    criterion.final_summary();
}
