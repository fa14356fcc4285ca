//! Which pointers meet in which patterns.

use super::Case;
use super::families::*;
use super::patterns::*;

macro_rules! case {
    ($group:expr, $label:expr, $pattern:ident::<$size:literal>, [$($name:literal: $family:ty),*]) => {
        Case::new($group, $label, &[$(($name, $pattern::<$family, $size>)),*])
    };
}

/// Every pattern on one thread, for values of `$words` words. A tree's node is its `$payload` and two pointers.
macro_rules! on_one_thread {
    ($group:expr, $words:literal, $payload:literal, $contenders:tt) => {
        [
            case!($group, sized("allocate and free", $words), allocate_and_free::<$words>, $contenders),
            case!($group, sized("batches", $words), batches::<$words>, $contenders),
            case!($group, sized("steady replacement", $words), steady_replacement::<$words>, $contenders),
            case!($group, sized("random frees", $words), random_frees::<$words>, $contenders),
            case!($group, sized("trees", $words), trees::<$payload>, $contenders),
            case!($group, sized("fragmented trees", $words), fragmented_trees::<$payload>, $contenders),
        ]
    };
}

fn sized(pattern: &str, words: usize) -> String {
    format!("{pattern}, {} B", words * size_of::<usize>())
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    macro_rules! boxes {
        ($($group:literal: $words:literal, $payload:literal);*) => {$(
            cases.extend(on_one_thread!($group, $words, $payload, ["ours": PooledBox, "std": StdBox, "onsen": OnsenBox]));
            let label = sized("producer and consumer", $words);
            cases.push(case!($group, label, producer_and_consumer::<$words>, ["ours": PooledBox, "std": StdBox]).threaded());
        )*};
    }
    boxes!("Box": 2, 0; "Box": 8, 6; "Large Box": 32, 30);
    cases.extend(on_one_thread!("PoolBox", 8, 6, ["ours": PoolBox, "std": StdBox, "onsen": OnsenBox]));

    macro_rules! counted {
        ($group:literal, $contenders:tt) => {
            cases.extend([
                case!($group, sized("one owner", 2), allocate_and_free::<2>, $contenders),
                case!($group, sized("one owner", 8), allocate_and_free::<8>, $contenders),
                case!($group, sized("trees", 2), trees::<0>, $contenders),
                case!($group, sized("trees", 8), trees::<6>, $contenders),
            ])
        };
    }
    counted!("Sc", ["ours": Sc, "Rc": StdRc, "onsen": OnsenSc]);
    counted!("AtomicSc", ["ours": AtomicSc, "Arc": StdArc, "triomphe": Triomphe]);

    macro_rules! clones {
        ($group:literal, $contenders:tt) => {
            cases.extend([
                case!($group, "1 clone", clone_and_drop::<1>, $contenders),
                case!($group, "32 clones", clone_and_drop::<32>, $contenders),
                case!($group, "1,024 clones", clone_and_drop::<1024>, $contenders),
            ])
        };
    }
    clones!("Shared Sc", ["ours": Sc, "Rc": StdRc]);
    clones!("Shared AtomicSc", ["ours": AtomicSc, "Arc": StdArc]);
    let contenders = [("ours", contended_clones::<AtomicSc> as fn() -> _), ("Arc", contended_clones::<StdArc>)];
    cases.push(Case::new("Shared AtomicSc", "two contending threads", &contenders).threaded());
    cases
}
