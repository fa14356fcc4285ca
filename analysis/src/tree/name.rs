//! Identifiers, each of which is stored once for as long as the process lives.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

/// An identifier, without any `r#`. It takes one word, and two compare by address.
#[derive(Clone, Eq, PartialOrd, Ord)]
pub(crate) struct Name(&'static &'static str);

static ALL: LazyLock<Mutex<FxHashSet<Name>>> = LazyLock::new(Mutex::default);
static EMPTY: &str = "";

thread_local! {
    /// Those that this thread has met, which spares it the lock.
    static MET: RefCell<FxHashSet<Name>> = RefCell::default();
}

impl Name {
    pub fn as_str(&self) -> &str {
        self.0
    }
}

/// The entry of `names` for `text`, which `make` supplies if there is none.
fn entry(names: &mut FxHashSet<Name>, text: &str, make: impl FnOnce() -> Name) -> Name {
    names.get(text).cloned().unwrap_or_else(|| {
        let name = make();
        names.insert(name.clone());
        name
    })
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        if text.is_empty() {
            return Name::default();
        }
        let new = || Name(Box::leak(Box::new(&*text.to_owned().leak())));
        let shared = || entry(&mut ALL.lock().unwrap_or_else(PoisonError::into_inner), text, new);
        MET.with_borrow_mut(|met| entry(met, text, shared))
    }
}

impl From<String> for Name {
    fn from(text: String) -> Name {
        text.as_str().into()
    }
}

impl Default for Name {
    fn default() -> Name {
        Name(&EMPTY)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self.0
    }
}

/// As its text, so that a table of names can be asked for a `str`.
impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

macro_rules! compare_as_text {
    ($($text:ty),*) => {$(
        impl PartialEq<$text> for Name {
            fn eq(&self, other: &$text) -> bool {
                self[..] == other[..]
            }
        }

        impl PartialEq<Name> for $text {
            fn eq(&self, other: &Name) -> bool {
                other == self
            }
        }
    )*};
}

compare_as_text!(str, &str, String);

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_different_threads_are_equal_just_if_their_texts_are() {
        let texts = ["", "a", "b", "größe"];
        let elsewhere = std::thread::spawn(move || texts.map(Name::from)).join().unwrap();
        for text in texts {
            let name = Name::from(text);
            assert_eq!(elsewhere.each_ref().map(|it| *it == name), texts.map(|it| it == text));
        }
        assert_eq!(elsewhere[0], Name::default());
    }
}
