//! Empty pages, on their way from and to the global allocator.

use crate::pool::page::{PAGE_SIZE, PAGE_SLACK};
use alloc::alloc::{dealloc, Layout};
use core::cell::Cell;
use core::ptr::NonNull;

// SAFETY: the alignment is a power of two, and the size is small.
const PAGE: Layout = unsafe { Layout::from_size_align_unchecked(PAGE_SIZE - PAGE_SLACK, PAGE_SIZE) };
const ALWAYS_KEPT: usize = 2;
/// 32 MiB.
const MOST_KEPT: usize = 512;

type Link = Option<NonNull<u8>>;

/// A stack of empty pages, each holding the link to the next. It only grows for a thread that has had to fetch pages
/// after giving some back: one burst leaves nothing behind, and a repeated one stops paying for page faults.
#[derive(Default)]
pub(super) struct Spares {
    top: Cell<Link>,
    len: Cell<usize>,
    given_back: Cell<usize>,
    regretted: Cell<usize>,
}

impl Spares {
    pub(super) fn take(&self) -> NonNull<u8> {
        self.pop().unwrap_or_else(|| {
            if self.given_back.get() > 0 {
                self.given_back.set(self.given_back.get() - 1);
                self.regretted.set((self.regretted.get() + 1).min(MOST_KEPT - ALWAYS_KEPT));
            }
            crate::pool::allocate_unpooled(PAGE)
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.top.get().is_none()
    }

    fn pop(&self) -> Link {
        let page = self.top.get()?;
        // SAFETY: `put` wrote the link, and nothing else uses a spare page.
        self.top.set(unsafe { page.cast::<Link>().as_ptr().read() });
        self.len.set(self.len.get() - 1);
        Some(page)
    }

    /// # Safety
    /// `page` came from [`Spares::take`], and nothing leads to it any more.
    pub(super) unsafe fn put(&self, page: NonNull<u8>) {
        if self.len.get() < ALWAYS_KEPT + self.regretted.get() {
            // SAFETY: the page is ours to write.
            unsafe { page.cast::<Link>().as_ptr().write(self.top.replace(Some(page))) };
            self.len.set(self.len.get() + 1);
        } else {
            self.given_back.set(self.given_back.get() + 1);
            // SAFETY: `take` allocated it with this layout.
            unsafe { dealloc(page.as_ptr(), PAGE) };
        }
    }

    pub(super) fn clear(&self) {
        while let Some(page) = self.pop() {
            // SAFETY: `take` allocated it with this layout.
            unsafe { dealloc(page.as_ptr(), PAGE) };
        }
        self.given_back.set(0);
        self.regretted.set(0);
    }
}
