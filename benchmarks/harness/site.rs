//! Wraps around the expressions that a finding is about, to learn whether they run and how big their values are.

use std::marker::PhantomData;
use std::mem::{align_of, size_of};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

static COUNTS: Mutex<Vec<u64>> = Mutex::new(Vec::new());

/// Counts one evaluation of a site of `finding`.
pub fn reached<T>(finding: usize, value: T) -> T {
    let mut counts = COUNTS.lock().unwrap();
    if counts.len() <= finding {
        counts.resize(finding + 1, 0);
    }
    counts[finding] += 1;
    value
}

pub(crate) fn take_counts() -> Vec<u64> {
    std::mem::take(&mut COUNTS.lock().unwrap())
}

/// A value that holds others on the heap.
pub trait Payload {
    /// What it holds.
    type Element;
    /// Whether it holds any number of them.
    const MANY: bool;
}

macro_rules! payloads {
    ($many:literal: $($type:ty),+; $($text:ty),*) => {
        $(impl<T> Payload for $type {
            type Element = T;
            const MANY: bool = $many;
        })+
        $(impl Payload for $text {
            type Element = u8;
            const MANY: bool = $many;
        })*
    };
}

payloads!(false: Box<T>, Rc<T>, Arc<T>;);
payloads!(true: Vec<T>, Box<[T]>, Rc<[T]>, Arc<[T]>; String, Box<str>, Rc<str>, Arc<str>);

/// Leaves a layout among the constants of the compiled code, where it is read without running anything.
pub struct Site<T>(pub T);

impl<T: Payload> Site<T> {
    /// Records the layout of what the value holds on the heap.
    pub fn payload<const FINDING: u64>(self) -> T {
        crate::keep(&Record::<T, FINDING>::PAYLOAD);
        self.0
    }
}

impl<T> Site<T> {
    /// Records the layout of the value itself.
    pub fn value<const FINDING: u64>(self) -> T {
        crate::keep(&Record::<T, FINDING>::VALUE);
        self.0
    }
}

struct Record<T, const FINDING: u64>(PhantomData<T>);

impl<T: Payload, const FINDING: u64> Record<T, FINDING> {
    const PAYLOAD: [u64; 6] = record::<T::Element>(FINDING, T::MANY);
}

impl<T, const FINDING: u64> Record<T, FINDING> {
    const VALUE: [u64; 6] = record::<T>(FINDING, false);
}

const fn record<T>(finding: u64, many: bool) -> [u64; 6] {
    let mark = [u64::from_ne_bytes(*b"alloctun"), u64::from_ne_bytes(*b"e layout")];
    [mark[0], mark[1], finding, size_of::<T>() as u64, align_of::<T>() as u64, many as u64]
}
