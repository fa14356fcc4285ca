//! Values that record what happens to them.

use std::cell::RefCell;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

thread_local!(static EVENTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

pub fn note(event: impl ToString) {
    EVENTS.with(|events| events.borrow_mut().push(event.to_string()));
}

/// The events that `action` causes, ending in "panic" if it does.
pub fn events_of(action: impl FnOnce()) -> Vec<String> {
    EVENTS.with(RefCell::take);
    if catch_unwind(AssertUnwindSafe(action)).is_err() {
        note("panic");
    }
    EVENTS.with(RefCell::take)
}

pub const PANICS_IN_DROP: u32 = 666;
pub const PANICS_IN_CLONE: u32 = 777;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Noisy(pub u32);

impl Clone for Noisy {
    fn clone(&self) -> Self {
        if self.0 == PANICS_IN_CLONE {
            resume_unwind(Box::new(()));
        }
        note(format!("clone {}", self.0));
        Noisy(self.0)
    }

    fn clone_from(&mut self, source: &Self) {
        note(format!("clone {} over {}", source.0, self.0));
        self.0 = source.0;
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        note(format!("drop {}", self.0));
        if self.0 == PANICS_IN_DROP {
            resume_unwind(Box::new(()));
        }
    }
}
