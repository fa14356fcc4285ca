//! Objects of any type, `dyn` included, that live in their user's frame.

mod inline;
mod slot;

pub use inline::InlineBox;
pub use slot::{StackBox, StackSlot};

use core::alloc::Layout;
use core::mem::{align_of, size_of};

#[inline]
fn fits<Space>(layout: Layout) -> bool {
    layout.size() <= size_of::<Space>() && layout.align() <= align_of::<Space>()
}
