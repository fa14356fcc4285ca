//! A seeded source of made-up values. A fix that changes a type still gets the same values.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::{fmt, io};

use crate::Sample;

/// From this depth of nesting on, values are as small as they can be.
const DEEP: u32 = 4;
/// A type that nests deeper than this has no finite value that we can make.
const BOTTOM: u32 = 16;
/// How many values of a type shared references choose from.
const SHARED_VALUES: u64 = 16;

thread_local! {
    static SHARED: RefCell<BTreeMap<(TypeId, u64, u32), &'static dyn Any>> = RefCell::new(BTreeMap::new());
}

/// Makes up values.
pub struct Input {
    state: u64,
    depth: u32,
    words: &'static [&'static str],
}

impl Input {
    pub(crate) fn new(seed: u64, words: &'static [&'static str]) -> Input {
        Input { state: seed, depth: 0, words }
    }

    /// A value of any type that can be made up.
    pub fn sample<T: Sample>(&mut self) -> T {
        T::sample(self)
    }

    /// The arguments for a run of calls on one receiver.
    pub fn several<T>(&mut self, mut arguments: impl FnMut(&mut Input) -> T) -> [T; 8] {
        std::array::from_fn(|_| arguments(self))
    }

    /// Makes a value with one of `makers`, of which the first is the simplest, and applies some `changers` to it.
    pub fn build<T>(&mut self, makers: &[fn(&mut Input) -> T], changers: &[fn(&mut T, &mut Input)]) -> T {
        if makers.is_empty() || self.depth > BOTTOM {
            panic::resume_unwind(Box::new(()));
        }
        let choices = if self.depth < DEEP { makers.len() } else { 1 };
        let mut value = makers[self.below(choices as u64) as usize](&mut self.inner());
        for _ in 0..self.length() * usize::from(!changers.is_empty()) {
            let changer = changers[self.below(changers.len() as u64) as usize];
            // A method that refuses its arguments leaves a value that is still safe to use.
            let _ = panic::catch_unwind(AssertUnwindSafe(|| changer(&mut value, &mut self.inner())));
        }
        value
    }

    /// Some values, fewer the deeper they lie.
    pub fn collect<T: Sample, C: FromIterator<T>>(&mut self) -> C {
        (0..self.length()).map(|_| self.inner().sample()).collect()
    }

    /// A number that is small enough for an index or a depth, most of the time.
    pub(crate) fn number(&mut self) -> u8 {
        let limit = [3, 8, 16, 64][self.below(4) as usize];
        self.below(limit) as u8
    }

    pub(crate) fn word(&mut self) -> &'static str {
        let words =
            if self.words.is_empty() || self.below(8) == 0 { &["a", "name", "two words", "42"] } else { self.words };
        words[self.below(words.len() as u64) as usize]
    }

    pub(crate) fn is_present(&mut self) -> bool {
        self.below(4) > 0 && self.depth <= DEEP
    }

    /// One of a few values that are made once and never freed.
    pub(crate) fn shared<T: Sample>(&mut self) -> &'static T {
        let key = (TypeId::of::<T>(), self.below(SHARED_VALUES), self.depth);
        let value = SHARED.with(|shared| shared.borrow().get(&key).copied()).unwrap_or_else(|| {
            let value: &'static T = Box::leak(Box::new(Input { state: !key.1, ..*self }.sample()));
            SHARED.with(|shared| shared.borrow_mut().insert(key, value));
            value
        });
        value.downcast_ref().expect("the key holds the type")
    }

    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        // SplitMix64.
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % limit
    }

    fn length(&mut self) -> usize {
        let limit = [24, 12, 5, 4, 3].get(self.depth as usize).copied().unwrap_or(1);
        self.below(limit) as usize
    }

    fn inner(&mut self) -> Input {
        Input { state: self.below(u64::MAX), depth: self.depth + 1, words: self.words }
    }
}

/// A writer that forgets what it is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sink;

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(std::hint::black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        crate::keep(text);
        Ok(())
    }
}
