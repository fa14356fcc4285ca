//! Fused objects, by hand and through the attribute.

use crate::log::{events_of, Noisy, PANICS_IN_CLONE, PANICS_IN_DROP};
use alloctune::{as_dyn, fused, Fused, FusedAtomicSc, FusedSc, Items};
use fastrand::Rng;
use std::fmt::Debug;
use std::mem::size_of;

#[test]
fn a_fused_object_acts_as_the_pair_of_its_parts() {
    let mut rng = Rng::with_seed(3);
    let mut pairs: Vec<(u8, Vec<u16>)> =
        (0..400).map(|len| (rng.u8(..4), (0..len).map(|_| rng.u16(..3)).collect())).collect();
    let mut owned: Vec<Fused<u8, [u16]>> = pairs.iter().map(|(head, tail)| Fused::new(*head, &tail[..])).collect();
    let mut shared: Vec<FusedSc<u8, [u16]>> =
        pairs.iter().map(|(head, tail)| FusedSc::new(*head, tail.clone())).collect();
    pairs.sort();
    owned.sort();
    shared.sort();
    assert_eq!(format!("{:?}", owned.clone()), format!("{pairs:?}"));
    assert_eq!(format!("{:?}", shared.clone()), format!("{pairs:?}"));
}

#[test]
fn every_handle_is_one_word_even_in_an_option() {
    type Handles = (Option<Fused<[u8; 999]>>, Option<FusedSc<u8, str>>, Option<FusedAtomicSc<(), dyn Debug>>);
    assert_eq!(size_of::<Handles>(), 3 * size_of::<usize>());
}

#[test]
fn an_over_aligned_header_keeps_its_alignment_before_a_byte_tail() {
    #[repr(align(128))]
    struct Header(u8);
    let object: FusedSc<Header, str> = FusedSc::new(Header(4), String::from("abc"));
    assert_eq!((&*object as *const Header as usize % 128, object.0, FusedSc::tail(&object)), (0, 4, "abc"));
}

#[test]
fn the_header_drops_first_and_a_panic_skips_nothing() {
    let object = |header| Fused::<Noisy, [Noisy]>::new(Noisy(header), [Noisy(2), Noisy(3)]);
    assert_eq!(events_of(|| drop(object(1))), ["drop 1", "drop 2", "drop 3"]);
    assert_eq!(events_of(|| drop(object(PANICS_IN_DROP))), ["drop 666", "drop 2", "drop 3", "panic"]);
}

#[test]
fn a_panic_while_the_tail_is_built_drops_what_was_made() {
    let source = [Noisy(2), Noisy(PANICS_IN_CLONE)];
    let events = events_of(|| drop(Fused::<_, [Noisy]>::new(Noisy(1), &source[..])));
    assert_eq!(events, ["clone 2", "drop 2", "drop 1", "panic"]);
}

#[test]
fn an_iterator_that_misstates_its_length_cannot_leave_or_overrun_the_tail() {
    struct ClaimsTwo(std::ops::Range<u32>);
    impl Iterator for ClaimsTwo {
        type Item = Noisy;
        fn next(&mut self) -> Option<Noisy> {
            self.0.next().map(Noisy)
        }
    }
    impl ExactSizeIterator for ClaimsTwo {
        fn len(&self) -> usize {
            2
        }
    }
    let events = |len| events_of(|| drop(Fused::<(), [Noisy]>::new((), Items::new(ClaimsTwo(0..len)))));
    assert_eq!(events(1), ["drop 0", "panic"]);
    assert_eq!(events(9), ["drop 0", "drop 1"]);
}

#[test]
fn shared_parts_are_lent_mutably_only_to_a_sole_owner() {
    let mut first: FusedAtomicSc<Noisy, [u8]> = FusedAtomicSc::new(Noisy(1), [0]);
    let second = first.clone();
    assert!(FusedAtomicSc::get_mut(&mut first).is_none());
    assert!(events_of(|| drop(second)).is_empty());
    FusedAtomicSc::get_mut(&mut first).unwrap().0 .0 = 2;
    assert_eq!(events_of(|| drop(first)), ["drop 2"]);
}

#[test]
fn a_base_and_its_derived_types_share_one_object() {
    struct Control<Kind: ?Sized> {
        label: Noisy,
        kind: Kind,
    }
    #[fused]
    struct Widget {
        id: Noisy,
        #[tail]
        control: Control<dyn Debug>,
    }
    let events = events_of(|| {
        let control = Control { label: Noisy(2), kind: (7u128, Noisy(3)) };
        let mut widget = Widget::fuse(Noisy(1), as_dyn!(control => Control<dyn Debug>));
        let (fields, control) = widget.parts_mut();
        control.label.0 += fields.id.0 * 10;
        assert_eq!(format!("{:?}", &widget.control().kind), "(7, Noisy(3))");
    });
    assert_eq!(events, ["drop 1", "drop 12", "drop 3"]);
}

#[test]
fn the_attribute_keeps_generics_derives_and_visibility() {
    mod library {
        #[alloctune::fused]
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct Row<'a, T: Copy = u8>
        where
            T: Ord,
        {
            pub r#type: &'a str,
            pub cells: [T],
        }

        pub fn row(name: &str) -> Row<'_> {
            Row::fuse(name, [1, 2])
        }
    }
    #[fused]
    struct Task {
        runs: u32,
        step: dyn FnMut() -> u32 + Send,
    }
    #[fused]
    struct Plain {
        left: String,
        right: [u8; 64],
    }

    let mut row = library::row("sizes").clone();
    row.cells_mut().reverse();
    assert_eq!((row.r#type, row.cells()), ("sizes", &[2, 1][..]));
    assert!(library::Row::default() < row);

    let mut task = Task::fuse(1, as_dyn!(|| 4 => dyn FnMut() -> u32 + Send));
    task.runs += task.step_mut()();
    let plain = Plain::fuse("left".into(), [1; 64]);
    assert_eq!((task.runs, plain.left.len(), plain.right[63], size_of::<Plain>()), (5, 4, 1, size_of::<usize>()));
}
