//! Keeps one copy of each type.

use rustc_hash::FxHashMap;

use super::Ty;
use crate::trim::Trim;

/// Distinct types, by number. Equal parts of them share their memory.
#[derive(Default)]
pub(crate) struct Pool {
    pub types: Vec<Ty>,
    numbers: FxHashMap<Ty, u32>,
}

/// What is computed for each item, and holds types.
pub(crate) trait Pooled: Sized {
    /// Makes the entries of one unit share what they have in common.
    fn share(entries: &mut [Self], pool: &mut Pool);
}

impl Pool {
    pub fn number(&mut self, ty: &Ty) -> u32 {
        self.numbers.get(ty).copied().unwrap_or_else(|| {
            let own = ty.with_equal_args(|arg| self.shared(arg));
            self.numbers.insert(own.clone(), self.types.len() as u32);
            self.types.push(own);
            self.types.len() as u32 - 1
        })
    }

    /// Frees what only adding needs.
    pub fn close(&mut self) {
        self.numbers = FxHashMap::default();
        self.types.trim();
    }

    /// An equal type that takes no memory of its own.
    pub fn shared(&mut self, ty: &Ty) -> Ty {
        if ty.args().is_empty() {
            return ty.clone();
        }
        let number = self.number(ty);
        self.types[number as usize].clone()
    }
}
