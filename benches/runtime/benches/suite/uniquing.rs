//! Uniquing 20,000 names. A miss includes its share of growing and dropping the set.

use super::{Case, Pass};
use alloctune::Uniquer;
use fastrand::Rng;
use std::hint::black_box;

const NAMES: usize = 20_000;

trait Set: 'static {
    fn empty() -> Self;
    fn intern(&mut self, name: &str);
}

macro_rules! sets {
    ($($set:ty = $empty:expr, |$this:ident, $name:ident| $intern:expr;)*) => {$(
        impl Set for $set {
            fn empty() -> Self {
                $empty
            }

            #[inline(always)]
            fn intern(&mut self, $name: &str) {
                let $this = self;
                black_box($intern);
            }
        }
    )*};
}

type Hashbrown = hashbrown::HashSet<Box<str>>;
/// With the hasher that we and hashbrown use, which is faster than its own default.
type Lasso = lasso::Rodeo<lasso::Spur, hashbrown::DefaultHashBuilder>;

sets! {
    Uniquer<str> = Uniquer::new(), |set, name| Uniquer::intern(set, name);
    Hashbrown = Hashbrown::new(), |set, name| set.get_or_insert_with(name, |name| name.into());
    Lasso = Lasso::with_hasher(Default::default()), |set, name| set.get_or_intern(name);
    internment::Arena<str> = internment::Arena::new(), |set, name| internment::Arena::<str>::intern(set, name);
}

fn names() -> Vec<String> {
    let mut rng = Rng::with_seed(3);
    (0..NAMES)
        .map(|index| (0..rng.usize(2..24)).map(|_| rng.lowercase()).collect::<String>() + &index.to_string())
        .collect()
}

fn filled<S: Set>(names: &[String]) -> S {
    let mut set = S::empty();
    names.iter().for_each(|name| set.intern(name));
    set
}

fn hits<S: Set>() -> Pass {
    let mut names = names();
    let mut set: S = filled(&names);
    Rng::with_seed(4).shuffle(&mut names);
    // A copy lies in the order in which it is read, as a parser's input does.
    let names = names.clone();
    Box::new(move || {
        names.iter().for_each(|name| set.intern(name));
        NAMES
    })
}

fn misses<S: Set>() -> Pass {
    let names = names();
    Box::new(move || {
        drop(filled::<S>(&names));
        NAMES
    })
}

pub(super) fn cases() -> Vec<Case> {
    macro_rules! contenders {
        ($pattern:ident) => {
            &[
                ("ours", $pattern::<Uniquer<str>>),
                ("hashbrown", $pattern::<Hashbrown>),
                ("lasso", $pattern::<Lasso>),
                ("internment", $pattern::<internment::Arena<str>>),
            ]
        };
    }
    vec![Case::new("Uniquing", "hits", contenders!(hits)), Case::new("Uniquing", "misses", contenders!(misses))]
}
