//! The two ways in which a map hashes: by one multiplication for each word, or with std's SipHash.

use alloc::boxed::Box;
use core::cell::Cell;
use core::hash::{BuildHasher, Hasher};
use std::collections::hash_map::{DefaultHasher, RandomState};

/// 2^64 over the golden ratio. Its multiples lie far apart.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// Both halves of the product, so that each bit of either factor reaches each bit of the result.
#[inline(always)]
fn mix(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

/// The secrets of one map. It is as large as a `RandomState`, and allocates only once it is strong.
#[derive(Clone)]
pub(super) struct Secrets {
    seed: u64,
    strong: Option<Box<RandomState>>,
}

impl Secrets {
    /// Each map has its own seed. With a shared one, filling a map in the order of another would crowd its slots.
    #[inline]
    pub(super) fn quick() -> Secrets {
        std::thread_local!(static COUNTER: Cell<u64> = Cell::new(RandomState::new().build_hasher().finish()));
        let count = COUNTER.with(|counter| counter.replace(counter.get().wrapping_add(SPREAD)));
        Secrets { seed: mix(count, count.rotate_left(32) ^ SPREAD), strong: None }
    }

    pub(super) fn strong() -> Secrets {
        Secrets { seed: 0, strong: Some(Box::default()) }
    }

    #[inline(always)]
    pub(super) fn is_quick(&self) -> bool {
        self.strong.is_none()
    }
}

impl BuildHasher for Secrets {
    type Hasher = Hashing;

    #[inline(always)]
    fn build_hasher(&self) -> Hashing {
        match &self.strong {
            None => Hashing::Quick(Quick { state: self.seed, secret: self.seed.rotate_left(29) ^ SPREAD }),
            Some(state) => Hashing::Strong(state.build_hasher()),
        }
    }
}

pub(super) enum Hashing {
    Quick(Quick),
    Strong(DefaultHasher),
}

pub(super) struct Quick {
    state: u64,
    secret: u64,
}

/// The first `N` bytes, as a number.
#[inline(always)]
fn number<const N: usize>(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..N].copy_from_slice(&bytes[..N]);
    u64::from_le_bytes(word)
}

impl Quick {
    #[inline(always)]
    fn word(&mut self, word: u64) {
        self.state = mix(self.state ^ word, SPREAD);
    }

    #[inline(always)]
    fn pair(&mut self, first: u64, second: u64) {
        self.state = mix(self.state ^ first, self.secret ^ second);
    }

    /// Two reads that may overlap cover up to 16 bytes, and the length tells the overlaps apart.
    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        let length = bytes.len();
        let (first, last) = match length {
            0 => (0, 0),
            1..=3 => (u64::from(bytes[0]), u64::from(bytes[length / 2]) << 8 | u64::from(bytes[length - 1])),
            4..=7 => (number::<4>(bytes), number::<4>(&bytes[length - 4..])),
            8..=16 => (number::<8>(bytes), number::<8>(&bytes[length - 8..])),
            _ => {
                self.state = Quick { ..*self }.after_blocks(&bytes[..length - 1]);
                (number::<8>(&bytes[length - 16..]), number::<8>(&bytes[length - 8..]))
            }
        };
        self.pair(first, last);
        self.state = self.state.wrapping_add(self.secret.wrapping_mul(length as u64));
    }

    #[inline(never)]
    fn after_blocks(mut self, bytes: &[u8]) -> u64 {
        bytes.chunks_exact(16).for_each(|block| self.pair(number::<8>(block), number::<8>(&block[8..])));
        self.state
    }
}

macro_rules! write_words {
    ($($name:ident $word:ty;)*) => {$(
        #[inline(always)]
        fn $name(&mut self, word: $word) {
            match self {
                Hashing::Quick(quick) => quick.word(word as u64),
                Hashing::Strong(strong) => strong.$name(word),
            }
        }
    )*};
}

impl Hasher for Hashing {
    #[inline(always)]
    fn finish(&self) -> u64 {
        match self {
            Hashing::Quick(quick) => mix(quick.state, quick.secret),
            Hashing::Strong(strong) => strong.finish(),
        }
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match self {
            Hashing::Quick(quick) => quick.bytes(bytes),
            Hashing::Strong(strong) => strong.write(bytes),
        }
    }

    write_words! { write_u8 u8; write_u16 u16; write_u32 u32; write_u64 u64; write_usize usize; }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::vec;
    use std::vec::Vec;

    use super::*;

    fn hash(secrets: &Secrets, bytes: &[u8]) -> u64 {
        let mut hashing = secrets.build_hasher();
        hashing.write(bytes);
        hashing.finish()
    }

    #[test]
    fn every_byte_and_the_length_count() {
        let secrets = Secrets { seed: 0x1234_5678_9abc_def1, strong: None };
        let marked = |length: usize, at: usize| (0..length).map(|it| u8::from(it == at)).collect::<Vec<u8>>();
        let keys: Vec<Vec<u8>> = (0..70).flat_map(|length| (0..=length).map(move |at| marked(length, at))).collect();
        assert_eq!(keys.iter().map(|key| hash(&secrets, key)).collect::<HashSet<u64>>().len(), keys.len());
    }

    #[test]
    fn keys_that_differ_in_any_one_byte_spread_over_the_slots() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (length, at) in (1..40).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let (secrets, mut key) = (Secrets { seed: rng.u64(..), strong: None }, vec![0; length]);
            let slots = (0..=255).map(|byte| {
                key[at] = byte;
                hash(&secrets, &key) % 256
            });
            // Random numbers fill 162 of 256.
            assert!(slots.collect::<HashSet<u64>>().len() > 128, "{length} {at}");
        }
    }

    #[test]
    fn no_two_maps_share_a_seed() {
        assert_eq!((0..1000).map(|_| Secrets::quick().seed).collect::<HashSet<u64>>().len(), 1000);
    }
}
