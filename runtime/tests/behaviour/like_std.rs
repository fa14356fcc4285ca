//! What a program could notice if its pointer's name were swapped for ours.

use crate::log::{events_of, Noisy};
use alloctune::{unsize, AtomicSc, Sc};
use std::any::Any;
use std::cell::Cell;
use std::collections::hash_map::DefaultHasher;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::marker::{PhantomData, PhantomPinned};
use std::mem::{align_of, size_of};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::MutexGuard;

/// Asserts that `$observe` gives the same for each of our pointers as for its model.
macro_rules! assert_like_std {
    ($observe:ident) => {
        assert_eq!($observe!(alloctune::Box), $observe!(Box));
        assert_eq!($observe!(alloctune::Sc), $observe!(std::rc::Rc));
        assert_eq!($observe!(alloctune::Rc), $observe!(std::rc::Rc));
        assert_eq!($observe!(alloctune::AtomicSc), $observe!(std::sync::Arc));
    };
}

macro_rules! implements {
    ($type:ty: $($bound:ident),*) => {[$({
        struct Of<T>(PhantomData<T>);
        #[allow(dead_code)]
        trait No { const ANSWER: bool = false; }
        impl<T> No for Of<T> {}
        #[allow(dead_code)]
        impl<T: $bound> Of<T> { const ANSWER: bool = true; }
        <Of<$type>>::ANSWER
    }),*]};
}

#[test]
fn auto_traits_size_and_niche_are_stds() {
    macro_rules! observe {
        ($($pointer:ident)::+) => {{
            type P<T> = $($pointer)::+<T>;
            observe!(u8, str, Cell<u8>, &'static mut u8, &'static Cell<u8>, *const u8, MutexGuard<'static, u8>,
                PhantomPinned, dyn Any + Send)
        }};
        ($($value:ty),*) => {
            [$((implements!(P<$value>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe), size_of::<Option<P<$value>>>())),*]
        };
    }
    assert_like_std!(observe);
}

#[test]
fn lenient_pointers_have_stds_auto_traits_size_and_niche() {
    macro_rules! observe {
        ($($pointer:ident)::+) => {{
            type P<T> = $($pointer)::+<T>;
            observe!(u8, Cell<u8>, &'static mut u8, &'static Cell<u8>, *const u8, MutexGuard<'static, u8>, PhantomPinned)
        }};
        ($($value:ty),*) => {
            [$((implements!(P<$value>: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe), size_of::<Option<P<$value>>>())),*]
        };
    }
    assert_eq!(observe!(alloctune::lenient::Box), observe!(Box));
    assert_eq!(observe!(alloctune::lenient::Rc), observe!(std::rc::Rc));
}

#[test]
fn equality_takes_the_pointer_shortcut_just_where_std_does() {
    #[derive(Clone, PartialEq)]
    struct Reading(f64);
    impl Eq for Reading {}

    macro_rules! observe {
        ($($pointer:ident)::+) => {{
            type P<T> = $($pointer)::+<T>;
            fn compare<P: Clone + PartialEq>(first: P) -> (bool, bool) {
                (first == first.clone(), first != first.clone())
            }
            [
                compare(P::new(Reading(f64::NAN))),
                compare(P::new(f64::NAN)),
                compare(P::<[Reading]>::from([Reading(f64::NAN)])),
                compare(P::<[f64]>::from([f64::NAN])),
                (P::new(Reading(f64::NAN)) == P::new(Reading(f64::NAN)), P::new(1) != P::new(1)),
            ]
        }};
    }
    assert_like_std!(observe);
    assert_eq!(observe!(Sc)[..2], [(true, false), (false, true)]);
}

#[test]
fn formatting_ordering_and_hashing_are_the_values() {
    macro_rules! observe {
        ($($pointer:ident)::+) => {{
            let [low, nan] = [1.25, f64::NAN].map($($pointer)::+::new);
            let mut hasher = DefaultHasher::new();
            $($pointer)::+::<str>::from("key").hash(&mut hasher);
            let is_address = format!("{low:p}") == format!("{:p}", &*low);
            (format!("{low:>8.1} {nan:#?}"), low.partial_cmp(&nan), low <= nan, hasher.finish(), is_address)
        }};
    }
    assert_like_std!(observe);
}

#[test]
fn no_private_name_hides_one_of_the_values() {
    struct Value {
        slot: u8,
        marked: u8,
    }
    impl Value {
        fn count(&self) -> u8 {
            self.slot
        }
        fn value(&self) -> u8 {
            self.marked
        }
    }
    macro_rules! observe {
        ($($pointer:ident)::+) => {{
            let pointer = $($pointer)::+::new(Value { slot: 1, marked: 2 });
            [pointer.slot, pointer.marked, pointer.count(), pointer.value()]
        }};
    }
    assert_like_std!(observe);
}

#[test]
fn pointers_are_covariant() {
    type Lenient<T> = (alloctune::lenient::Box<T>, alloctune::lenient::Rc<T>, alloctune::lenient::Weak<T>);
    type Each<T> = (alloctune::Box<T>, Sc<T>, AtomicSc<T>, alloctune::Weak<T>, alloctune::Fused<T, [T]>, Lenient<T>);
    fn shorten<'a>(pointers: Option<Each<&'static str>>, _: &'a str) -> Option<Each<&'a str>> {
        pointers
    }
    assert!(shorten(None, &1.to_string()).is_none());
}

#[test]
fn zero_sized_values_have_distinct_counted_slots() {
    assert!(!Sc::ptr_eq(&Sc::new(()), &Sc::new(())));
    assert!(!AtomicSc::ptr_eq(&AtomicSc::new(()), &AtomicSc::new(())));
}

#[test]
fn large_over_aligned_and_empty_values_keep_their_alignment() {
    macro_rules! check {
        ($($align:literal * $size:literal),*) => {$({
            #[derive(Clone, Copy, Debug)]
            #[repr(align($align))]
            struct Value([u8; $size]);
            let value = Value([9; $size]);
            let pool = alloctune::Pool::new();
            let held: Vec<_> = (0..70).map(|_| (
                unsize!(alloctune::Box::new(value) => dyn Debug),
                unsize!(AtomicSc::new(value) => dyn Debug),
                alloctune::Rc::new(value),
                alloctune::Fused::<u8, Value>::new(1, value),
                (pool.boxed(value), pool.sc(value)),
            )).collect();
            for (boxed, atomic, rc, fused, (in_pool, shared)) in &held {
                let tail = alloctune::Fused::tail(fused);
                for place in [&**boxed, &**atomic, &**rc, tail, &**in_pool, &**shared] as [&dyn Debug; 6] {
                    assert_eq!(place as *const dyn Debug as *const u8 as usize % align_of::<Value>(), 0);
                }
                assert!([rc.0, tail.0, in_pool.0, shared.0] == [value.0; 4]);
            }
        })*};
    }
    check!(1 * 0, 1 * 3, 64 * 0, 16 * 40, 32 * 130, 256 * 1, 512 * 1, 4096 * 1, 8 * 20_000);
}

#[test]
fn dyn_pointers_drop_their_value_once_and_downcast() {
    let events = events_of(|| {
        let concrete = alloctune::Rc::new(Noisy(1));
        let weak = unsize!(alloctune::Rc::downgrade(&concrete) => dyn Any);
        let any = weak.upgrade().unwrap().downcast::<u8>().unwrap_err();
        assert!(alloctune::Rc::ptr_eq(&any.downcast().unwrap(), &concrete));
        drop(concrete);

        let boxed = alloctune::Box::<dyn Any>::from(Box::new(Noisy(2)) as Box<dyn Any>);
        assert_eq!(AtomicSc::<dyn Any>::from(boxed).downcast::<Noisy>().unwrap().0, 2);
    });
    assert_eq!(events, ["drop 1", "drop 2"]);
}

#[test]
#[cfg(feature = "std")]
fn a_box_iterates_reads_and_writes_through_its_value() {
    use std::io::{BufRead, Cursor, Seek, Write};

    let numbers = unsize!(alloctune::Box::new(1..5) => dyn DoubleEndedIterator<Item = u8>);
    assert_eq!(numbers.rev().skip(1).collect::<Vec<_>>(), [3, 2, 1]);
    let mut file = alloctune::Box::new(Cursor::new(Vec::new()));
    write!(file, "a\nb").unwrap();
    file.rewind().unwrap();
    assert_eq!(file.lines().map(Result::unwrap).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn an_overflowing_count_aborts() {
    const CHILD: &str = "ALLOCTUNE_OVERFLOW";
    fn overflow<C: alloctune::Global>() {
        let pointer = alloctune::Counted::<u64, C>::new(0);
        // SAFETY: the count is the word before the value, and this is what that many leaked clones would leave there.
        unsafe { (alloctune::Counted::as_ptr(&pointer) as *mut usize).sub(1).write(usize::MAX) };
        std::mem::forget(pointer.clone());
    }
    match std::env::var(CHILD).as_deref() {
        Ok("local") => return overflow::<alloctune::Local>(),
        Ok(_) => return overflow::<alloctune::Atomic>(),
        Err(_) => {}
    }
    for count in ["local", "atomic"] {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let status = child.arg("an_overflowing_count_aborts").env(CHILD, count).output().unwrap().status;
        assert!(!matches!(status.code(), Some(0 | 101)), "{count}: {status}");
    }
}
