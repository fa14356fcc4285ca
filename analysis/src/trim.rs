//! Gives back the spare room of what is kept until the analysis ends. Most such lists hold one or two things.

use thin_vec::ThinVec;

/// A finished value that may hold more memory than it uses.
pub(crate) trait Trim {
    fn trim(&mut self);
}

/// Collects a list without spare room.
pub(crate) fn exact<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut list: Vec<T> = items.collect();
    list.trim();
    list
}

impl<T> Trim for Vec<T> {
    /// Moves to a new block, because an allocator may answer `shrink_to_fit` by keeping the old one.
    fn trim(&mut self) {
        if self.capacity() > self.len() {
            let mut exact = Vec::with_capacity(self.len());
            exact.append(self);
            *self = exact;
        }
    }
}

impl<T> Trim for ThinVec<T> {
    fn trim(&mut self) {
        if self.capacity() > self.len() {
            let mut exact = ThinVec::with_capacity(self.len());
            exact.append(self);
            *self = exact;
        }
    }
}
