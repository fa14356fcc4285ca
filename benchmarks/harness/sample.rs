//! The types that can be made up. The workspace's own types get an `impl` beside their definition.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::{self, Rc};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{self, Arc, Mutex, RwLock};
use std::time::Duration;

use crate::{Input, Sink};

/// A type whose values can be made up.
pub trait Sample: Sized + 'static {
    /// Makes one up, or panics.
    fn sample(input: &mut Input) -> Self;
}

macro_rules! samples {
    ($($([$($generics:tt)*])? for $($type:ty),+ => |$input:pat_param| $value:expr;)+) => {
        $(samples!(@each [$($($generics)*)?] $($type),+ => |$input| $value);)+
    };
    (@each $generics:tt $($type:ty),+ => |$input:pat_param| $value:expr) => {
        $(samples!(@one $generics $type => |$input| $value);)+
    };
    (@one [$($generics:tt)*] $type:ty => |$input:pat_param| $value:expr) => {
        impl<$($generics)*> Sample for $type {
            fn sample($input: &mut Input) -> Self {
                $value
            }
        }
    };
}

/// A pointer draws exactly what its target does, so that adding or removing one changes no value.
macro_rules! pointer {
    ($($pointer:ident)::+) => {
        samples! {
            [T: Sample] for $($pointer)::+<T> => |input| Self::new(input.sample());
            [T: Sample] for $($pointer)::+<[T]> => |input| input.collect::<T, _>();
            for $($pointer)::+<str> => |input| input.word().into();
        }
    };
}

pointer!(Box);
pointer!(Rc);
pointer!(Arc);

samples! {
    for u8 => |input| input.number();
    for u16, u32, u64, u128, usize, i16, i32, i64, i128, isize, f32, f64 => |input| input.number().into();
    for i8 => |input| input.number() as i8;
    for bool => |input| input.below(2) == 0;
    for char => |input| input.word().chars().next().unwrap_or('a');
    for &'static str => |input| input.word();
    for String => |input| input.word().into();
    for () => |_| {};
    for Sink => |_| Sink;
    for AtomicBool, AtomicU32, AtomicU64, AtomicUsize => |input| Self::new(input.sample());
    for Duration => |input| Duration::from_nanos(input.sample());
    [T: Sample] for &'static T => |input| input.shared();
    [T: Sample] for &'static [T] => |input| input.shared::<Vec<T>>();
    [T: ToOwned<Owned = O> + ?Sized, O: Sample] for Cow<'static, T> => |input| Cow::Owned(input.sample());
    [T: Sample] for Option<T> => |input| input.is_present().then(|| input.sample());
    [T: Sample, E: 'static] for Result<T, E> => |input| Ok(input.sample());
    [T: Sample] for Cell<T>, RefCell<T>, Mutex<T>, RwLock<T> => |input| Self::new(input.sample());
    [T: Sample] for Reverse<T> => |input| Reverse(input.sample());
    [T: Sample] for Range<T> => |input| input.sample()..input.sample();
    [T: 'static] for rc::Weak<T>, sync::Weak<T> => |_| Self::new();
    [T: ?Sized + 'static] for PhantomData<T> => |_| PhantomData;
    [T: Sample, const N: usize] for [T; N] => |input| std::array::from_fn(|_| input.sample());
    [T: Sample] for Vec<T>, VecDeque<T>, LinkedList<T> => |input| input.collect::<T, _>();
    [T: Sample] for std::vec::IntoIter<T> => |input| input.sample::<Vec<T>>().into_iter();
    [T: Sample + Ord] for BTreeSet<T>, BinaryHeap<T> => |input| input.collect::<T, _>();
    [K: Sample + Ord, V: Sample] for BTreeMap<K, V> => |input| input.collect::<(K, V), _>();
    [T: Sample + Eq + Hash, S: BuildHasher + Default + 'static] for HashSet<T, S> => |input| input.collect::<T, _>();
    [K: Sample + Eq + Hash, V: Sample, S: BuildHasher + Default + 'static] for HashMap<K, V, S> => |input| input.collect::<(K, V), _>();
    [A: Sample] for (A,) => |input| (input.sample(),);
    [A: Sample, B: Sample] for (A, B) => |input| (input.sample(), input.sample());
    [A: Sample, B: Sample, C: Sample] for (A, B, C) => |input| (input.sample(), input.sample(), input.sample());
    [A: Sample, B: Sample, C: Sample, D: Sample] for (A, B, C, D) => |input| (input.sample(), input.sample(), input.sample(), input.sample());
}
