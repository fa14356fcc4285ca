//! Gives back the spare room of what is kept until the analysis ends. Most such lists hold one or two things.

/// A finished value that may hold more memory than it uses.
pub(crate) trait Trim {
    fn trim(&mut self);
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
