//! The pages of one slot size that are worth allocating from.

use super::page::{Page, Run};
use core::cell::Cell;

/// A doubly linked list of pages. A page leaves when it runs out and returns once a quarter of it is free, so that a
/// visit to a page always pays for itself. A listed page's alarm is its capacity.
#[derive(Default)]
pub(crate) struct Shelf {
    first: Cell<Option<Page>>,
}

impl Shelf {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.first.get().is_none()
    }

    pub(crate) fn add(&self, page: Page) {
        let next = self.first.replace(Some(page));
        page.alarm.set(page.capacity);
        page.previous.set(None);
        page.next.set(next);
        if let Some(next) = next {
            next.previous.set(Some(page));
        }
    }

    fn remove(&self, page: Page) {
        let (previous, next) = (page.previous.get(), page.next.get());
        match previous {
            Some(previous) => previous.next.set(next),
            None => self.first.set(next),
        }
        if let Some(next) = next {
            next.previous.set(previous);
        }
    }

    /// Lets `take` draw slots from a page that has some, unless the shelf is empty.
    #[inline]
    pub(crate) fn draw<R>(&self, take: impl FnOnce(Page) -> R) -> Option<R> {
        let page = self.first.get()?;
        let taken = take(page);
        if page.free.get() == 0 {
            self.remove(page);
            page.alarm.set(page.capacity / 4);
        }
        Some(taken)
    }

    /// Takes back slots of one of this shelf's pages. Gives up the page if all of it is now free.
    #[inline]
    pub(crate) fn put(&self, run: &Run) -> Option<Page> {
        if run.mark_free() {
            self.answer_alarm(run.page)
        } else {
            None
        }
    }

    #[cold]
    fn answer_alarm(&self, page: Page) -> Option<Page> {
        if page.alarm.get() != page.capacity {
            self.add(page);
        }
        (page.free.get() == page.capacity).then(|| {
            self.remove(page);
            page
        })
    }
}
