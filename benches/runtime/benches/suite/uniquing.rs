//! Uniquing 20,000 names, or lists of operands. A miss includes its share of growing and dropping the set.

use super::{Case, Pass};
use alloctune::Uniquer;
use fastrand::Rng;
use internment::Arena;
use std::hint::black_box;

const KEYS: u32 = 20_000;

trait Key: 'static {
    /// A key that no other `index` gives.
    fn random(rng: &mut Rng, index: u32) -> Box<Self>;
}

impl Key for str {
    fn random(rng: &mut Rng, index: u32) -> Box<str> {
        ((0..rng.usize(2..24)).map(|_| rng.lowercase()).collect::<String>() + &index.to_string()).into()
    }
}

impl Key for [u32] {
    fn random(rng: &mut Rng, index: u32) -> Box<[u32]> {
        (0..rng.usize(1..4)).map(|_| rng.u32(..)).chain([index]).collect()
    }
}

trait Set<K: ?Sized>: 'static {
    fn empty() -> Self;
    fn intern(&mut self, key: &K);
}

macro_rules! sets {
    ($($key:ty => $set:ty = $empty:expr, $intern:expr;)*) => {$(
        impl Set<$key> for $set {
            fn empty() -> Self {
                $empty
            }

            #[inline(always)]
            fn intern(&mut self, key: &$key) {
                black_box($intern(self, key));
            }
        }
    )*};
}

type Hashbrown<K> = hashbrown::HashSet<Box<K>>;
/// With the hasher that we and hashbrown use, which is faster than its own default.
type Lasso = lasso::Rodeo<lasso::Spur, hashbrown::DefaultHashBuilder>;

#[inline(always)]
fn in_hashbrown<'set, K: ?Sized + std::hash::Hash + Eq>(set: &'set mut Hashbrown<K>, key: &K) -> &'set K
where
    Box<K>: for<'key> From<&'key K>,
{
    set.get_or_insert_with(key, |key| key.into())
}

sets! {
    str => Uniquer<str> = Uniquer::new(), Uniquer::intern;
    str => Hashbrown<str> = Hashbrown::new(), in_hashbrown;
    str => Arena<str> = Arena::new(), Arena::<str>::intern;
    str => Lasso = Lasso::with_hasher(Default::default()), Lasso::get_or_intern;
    [u32] => Uniquer<[u32]> = Uniquer::new(), Uniquer::intern;
    [u32] => Hashbrown<[u32]> = Hashbrown::new(), in_hashbrown;
    [u32] => Arena<[u32]> = Arena::new(), Arena::<[u32]>::intern;
}

/// The keys lie in memory in the order given, as a parser's input does.
fn keys<K: ?Sized + Key>(order: impl IntoIterator<Item = u32>) -> Vec<Box<K>> {
    order.into_iter().map(|index| K::random(&mut Rng::with_seed(index.into()), index)).collect()
}

fn filled<K: ?Sized, S: Set<K>>(keys: &[Box<K>]) -> S {
    let mut set = S::empty();
    keys.iter().for_each(|key| set.intern(key));
    set
}

fn hits<K: ?Sized + Key, S: Set<K>>() -> Pass {
    let mut order: Vec<u32> = (0..KEYS).collect();
    Rng::with_seed(4).shuffle(&mut order);
    let (wanted, mut set) = (keys::<K>(order), filled::<K, S>(&keys(0..KEYS)));
    Box::new(move || {
        wanted.iter().for_each(|key| set.intern(key));
        wanted.len()
    })
}

fn misses<K: ?Sized + Key, S: Set<K>>() -> Pass {
    let keys = keys::<K>(0..KEYS);
    Box::new(move || {
        drop(filled::<K, S>(&keys));
        keys.len()
    })
}

pub(super) fn cases() -> Vec<Case> {
    macro_rules! case {
        ($group:literal, $label:literal, $pattern:ident, $key:ty $(, $name:literal: $peer:ty)?) => {
            Case::new($group, $label, &[
                ("ours", $pattern::<$key, Uniquer<$key>>),
                ("hashbrown", $pattern::<$key, Hashbrown<$key>>),
                ("internment", $pattern::<$key, Arena<$key>>),
                $(($name, $pattern::<$key, $peer>))?
            ])
        };
    }
    vec![
        case!("Uniquing hits", "operands", hits, [u32]),
        case!("Uniquing hits", "names", hits, str, "lasso": Lasso),
        case!("Uniquing misses", "operands", misses, [u32]),
        case!("Uniquing misses", "names", misses, str, "lasso": Lasso),
    ]
}
