//! The map's iterators, which run in order and from both ends.

use alloc::collections::btree_map as grown;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::BTreeMap;
use crate::forms::Form;

macro_rules! in_order {
    (methods of Values) => { in_order!(last); };
    (methods of ValuesMut) => { in_order!(last); };
    (methods of IntoValues) => { in_order!(last); };
    (methods of IntoIter) => { in_order!(last); };
    // The extremes of keys are found at once, as in std.
    (methods of $name:ident) => {
        in_order!(last);

        #[inline]
        fn min(mut self) -> Option<Self::Item> {
            self.next()
        }

        #[inline]
        fn max(mut self) -> Option<Self::Item> {
            self.next_back()
        }
    };
    (last) => {
        #[inline]
        fn last(mut self) -> Option<Self::Item> {
            self.next_back()
        }
    };
    (traits of $name:ident<$($life:lifetime)?>, $entry:pat => $part:expr) => {
        impl<$($life,)? K, V> DoubleEndedIterator for $name<$($life,)? K, V> {
            #[inline]
            fn next_back(&mut self) -> Option<Self::Item> {
                by_form!(&mut self.0, list => list.next_back().map(|$entry| $part), tree => tree.next_back())
            }
        }

        impl<$($life,)? K, V> Unpin for $name<$($life,)? K, V> {}
    };
}

walks!(BTreeMap, in_order);

impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoIter<K, V> {}
impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoKeys<K, V> {}
impl<K: RefUnwindSafe, V: RefUnwindSafe> UnwindSafe for IntoValues<K, V> {}
