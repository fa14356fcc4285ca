//! Stack slots and inline boxes.

use crate::log::{events_of, Noisy, PANICS_IN_CLONE, PANICS_IN_DROP};
use alloctune::{as_dyn, InlineBox, StackSlot};
use std::cell::Cell;
use std::fmt::Debug;

#[test]
fn a_slot_holds_one_object_after_another_and_drops_each_once() {
    let events = events_of(|| {
        let mut slot = StackSlot::<[u64; 2]>::new();
        assert_eq!(format!("{:?}", slot.put::<dyn Debug>(as_dyn!(Noisy(1) => dyn Debug))), "Noisy(1)");
        slot.put::<[Noisy]>([Noisy(2), Noisy(3)]).reverse();
    });
    assert_eq!(events, ["drop 1", "drop 3", "drop 2"]);
}

#[test]
fn a_slot_refuses_an_object_that_is_too_large_or_too_aligned() {
    assert_eq!(events_of(|| drop(StackSlot::<u32>::new().put::<str>("fits?"))), ["panic"]);
    assert_eq!(events_of(|| drop(StackSlot::<[u8; 9]>::new().put::<Noisy>(Noisy(1)))), ["drop 1", "panic"]);
}

#[test]
fn an_inline_box_spills_just_what_does_not_fit_and_may_move() {
    let text = |len| "x".repeat(len);
    let boxes: Vec<InlineBox<str, 2>> = (0..600).map(|len| InlineBox::new(text(len))).collect();
    for (len, boxed) in boxes.clone().into_iter().enumerate() {
        assert_eq!((&*boxed, InlineBox::is_spilled(&boxed)), (&*text(len), len > 2 * std::mem::size_of::<usize>()));
    }

    #[derive(Debug)]
    #[repr(align(64))]
    struct Empty;
    let aligned = InlineBox::<dyn Debug>::new(as_dyn!(Empty => dyn Debug));
    assert!(InlineBox::is_spilled(&aligned) && format!("{aligned:?}") == "Empty");
}

#[test]
fn an_inline_object_may_change_through_its_own_cells() {
    let count = Cell::new(0);
    let next = InlineBox::<dyn Fn() -> u8>::new(as_dyn!(move || count.replace(count.get() + 1) => dyn Fn() -> u8));
    assert_eq!([next(), next(), next()], [0, 1, 2]);
}

#[test]
fn panics_drop_the_same_inline_or_spilled() {
    fn events<const WORDS: usize>() -> [Vec<String>; 2] {
        let source = [Noisy(1), Noisy(PANICS_IN_CLONE)];
        [
            events_of(|| drop(InlineBox::<[Noisy], WORDS>::new([Noisy(PANICS_IN_DROP), Noisy(2)]))),
            events_of(|| drop(InlineBox::<[Noisy], WORDS>::new(&source[..]))),
        ]
    }
    assert_eq!(events::<4>(), [["drop 666", "drop 2", "panic"], ["clone 1", "drop 1", "panic"]]);
    assert_eq!(events::<0>(), events::<4>());
}
