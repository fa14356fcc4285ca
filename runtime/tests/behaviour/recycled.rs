//! Recycled buffers and recently made strings.

use alloctune::{uniqued, Recycled, Sc};
use std::cell::RefCell;
use std::rc::Rc;

#[test]
#[cfg(feature = "std")]
fn a_buffer_takes_over_only_an_allocation_that_fits_its_elements() {
    let words: Recycled<Vec<u64>> = (0..6).collect();
    let (address, capacity) = (words.as_ptr() as usize, words.capacity());
    drop(words);
    let text: Recycled<String> = "abc".chars().collect();
    assert_ne!(text.as_ptr() as usize, address);
    drop(text);
    let mut pairs = Recycled::vec();
    pairs.push((1u64, 2u64));
    assert_eq!((pairs.as_ptr() as usize, pairs.capacity(), &pairs[..]), (address, capacity / 2, &[(1, 2)][..]));
}

#[test]
fn nested_buffers_keep_their_own_elements_and_drop_them() {
    fn nest(depth: usize, token: &Rc<()>) {
        let mut tokens = Recycled::vec();
        tokens.resize(depth % 7, token.clone());
        let units: Recycled<Vec<()>> = (0..depth).map(drop).collect();
        if depth > 0 {
            nest(depth - 1, token);
        }
        assert_eq!((tokens.len(), units.len()), (depth % 7, depth));
    }
    let token = Rc::new(());
    (0..3).for_each(|_| nest(100, &token));
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn a_large_allocation_is_not_kept() {
    drop((0..5000u32).collect::<Recycled<Vec<u32>>>());
    assert!([1u32].into_iter().collect::<Recycled<Vec<u32>>>().capacity() < 5000);
}

#[test]
fn both_work_while_a_thread_exits() {
    struct Late;
    impl Drop for Late {
        fn drop(&mut self) {
            assert_eq!(&*uniqued(&"late".chars().collect::<Recycled<String>>()), "late");
        }
    }
    thread_local!(static LATE: RefCell<Option<Late>> = const { RefCell::new(None) });
    let thread = std::thread::spawn(|| {
        LATE.with(|late| *late.borrow_mut() = Some(Late));
        drop(Late);
    });
    thread.join().unwrap();
}

#[test]
fn uniqued_strings_keep_their_text_and_equal_ones_share_it() {
    for number in 0..3000 {
        let text = number.to_string().repeat(number % 20);
        let (first, second) = (uniqued(&text), uniqued(&text));
        assert_eq!((&*first, &*second), (&*text, &*text));
        assert_eq!(Sc::ptr_eq(&first, &second), cfg!(feature = "std") && text.len() <= 64);
    }
}
