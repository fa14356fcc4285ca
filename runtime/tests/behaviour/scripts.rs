//! Seeded scripts that must log the same with our pointers as with std's.

use crate::log::{events_of, note, Noisy, PANICS_IN_CLONE, PANICS_IN_DROP};
use fastrand::Rng;

const SEEDS: u64 = 40;
const STEPS: u32 = 300;

fn pick<T>(rng: &mut Rng, items: &mut Vec<T>) -> Option<T> {
    (!items.is_empty()).then(|| items.swap_remove(rng.usize(..items.len())))
}

/// Turns an owner into a raw pointer and back.
macro_rules! through_raw {
    ($pointer:ident, $owner:expr, $adds_share:expr) => {
        // SAFETY: the owner's share is taken back once, and outlives the one that is added and taken back.
        unsafe {
            let raw = $pointer::into_raw($owner);
            if $adds_share {
                $pointer::increment_strong_count(raw);
                $pointer::decrement_strong_count(raw);
            }
            $pointer::from_raw(raw)
        }
    };
}

/// Stands in for that where there are no raw pointers.
macro_rules! unchanged {
    ($pointer:ident, $owner:expr, $adds_share:expr) => {
        $owner
    };
}

/// Random operations on counted pointers. With `$weak`, on weak references too.
macro_rules! counted_script {
    (@ $pointer:ty, $detour:ident, $source:path $(, $weak:ident)?) => {
        |seed| {
            type P = $pointer;
            let mut rng = Rng::with_seed(seed);
            let mut owners: Vec<P> = Vec::new();
            $(let mut $weak = Vec::new();)?
            for step in 0..STEPS {
                let Some(mut owner) = pick(&mut rng, &mut owners).filter(|_| rng.u8(..8) != 0) else {
                    owners.extend([P::new(Noisy(step)), P::from($source(Noisy(step)))]);
                    continue;
                };
                note(format!("{owner:?} {} {}", P::strong_count(&owner), P::weak_count(&owner)));
                note(owners.iter().filter(|other| P::ptr_eq(other, &owner)).count());
                $(
                    if rng.bool() {
                        $weak.push(P::downgrade(&owner));
                    } else if let Some(weak) = pick(&mut rng, &mut $weak) {
                        note(format!("{} {}", weak.strong_count(), weak.clone().weak_count()));
                        owners.extend(weak.upgrade());
                    }
                )?
                match rng.u8(..10) {
                    0 => note(format!("{:?}", P::try_unwrap(owner).map_err(|shared| owners.push(shared)))),
                    1 => note(format!("{:?}", P::into_inner(owner))),
                    2 => note(format!("{:?}", P::unwrap_or_clone(owner))),
                    3 => note(format!("{:?}", P::get_mut(&mut owner))),
                    4 => {
                        P::make_mut(&mut owner).0 += 1000;
                        owners.push(owner);
                    }
                    5 => owners.push($detour!(P, owner, false)),
                    6 => owners.push($detour!(P, owner, true)),
                    _ => owners.extend([owner.clone(), owner]),
                }
            }
        }
    };
    ($pointer:ty $(, $weak:ident)?) => {
        counted_script!(@ $pointer, through_raw, Box::new $(, $weak)?)
    };
}

fn assert_same_events(model: fn(u64), ours: fn(u64)) {
    for seed in 0..SEEDS {
        let expected = events_of(|| model(seed));
        assert!(expected.len() > STEPS as usize && !expected.contains(&"panic".into()));
        assert_eq!(events_of(|| ours(seed)), expected, "seed {seed}");
    }
}

#[test]
fn sc_behaves_as_rc() {
    assert_same_events(counted_script!(std::rc::Rc<Noisy>), counted_script!(alloctune::Sc<Noisy>));
}

#[test]
fn atomic_sc_behaves_as_arc() {
    assert_same_events(counted_script!(std::sync::Arc<Noisy>), counted_script!(alloctune::AtomicSc<Noisy>));
}

#[test]
fn rc_and_weak_behave_as_stds() {
    assert_same_events(counted_script!(std::rc::Rc<Noisy>, weaks), counted_script!(alloctune::Rc<Noisy>, weaks));
}

#[test]
fn the_lenient_rc_and_weak_behave_as_stds() {
    assert_same_events(
        counted_script!(std::rc::Rc<Noisy>, weaks),
        counted_script!(@ alloctune::lenient::Rc<Noisy>, unchanged, std::convert::identity, weaks),
    );
}

/// Slices and strings of every size, on both sides of the pool's limit, through each conversion.
macro_rules! conversion_script {
    ($($boxed:ident)::+, $($shared:ident)::+) => {
        |seed| {
            type B<T> = $($boxed)::+<T>;
            type S<T> = $($shared)::+<T>;
            let mut rng = Rng::with_seed(seed);
            for _ in 0..3 {
                let items = || (0..rng.clone().u32(..200)).map(Noisy);
                let boxed: B<[Noisy]> = items().collect();
                let mut copy = B::<[Noisy]>::from(&boxed[..]);
                copy.clone_from(&boxed);
                let mut shared = S::<[Noisy]>::from(copy);
                let other = shared.clone();
                S::make_mut(&mut shared).reverse();
                note(format!("{shared:?} {other:?} {:?} {:?}", boxed.into_vec(), items().collect::<S<[_]>>()));

                let text: String = (0..rng.usize(..400)).map(|_| rng.char('a'..='ÿ')).collect();
                let boxed = B::<str>::from(text.clone());
                note(S::<str>::from(boxed.clone()));
                note(format!("{:?}", S::<[u8]>::from(S::<str>::from(text))));
                note(boxed.into_string());
            }
            note(format!("{:?}", B::<[Noisy; 2]>::try_from(B::<[Noisy]>::from([Noisy(1), Noisy(2)]))));
            note(format!("{:?}", S::<[Noisy; 1]>::try_from(S::<[Noisy]>::default())));
            note(format!("{:?}", B::<[()]>::from(vec![(); 3]).into_vec()));
            note(format!("{:?}", B::write(B::new_uninit(), Noisy(3))));
            let mut unwritten = S::<[Noisy]>::new_uninit_slice(1);
            S::get_mut(&mut unwritten).unwrap()[0].write(Noisy(4));
            // SAFETY: its one item was just written.
            note(format!("{:?}", unsafe { unwritten.assume_init() }));
        }
    };
}

#[test]
fn slices_and_strings_convert_as_stds() {
    assert_same_events(conversion_script!(Box, std::rc::Rc), conversion_script!(alloctune::Box, alloctune::Sc));
    assert_same_events(
        conversion_script!(Box, std::sync::Arc),
        conversion_script!(alloctune::Box, alloctune::AtomicSc),
    );
}

macro_rules! panics_of {
    ($($pointer:ident)::+) => {{
        type P<T> = $($pointer)::+<T>;
        [
            events_of(|| drop(P::new((Noisy(PANICS_IN_DROP), P::new(Noisy(1)))))),
            events_of(|| drop(P::<[Noisy]>::from([Noisy(1), Noisy(PANICS_IN_DROP), Noisy(2)]))),
            events_of(|| drop(P::<[Noisy]>::from(&[Noisy(1), Noisy(2), Noisy(PANICS_IN_CLONE)][..]))),
            events_of(|| drop(P::new(Noisy(PANICS_IN_CLONE)).clone())),
            events_of(|| P::new(Noisy(1)).clone_from(&P::new(Noisy(2)))),
        ]
    }};
}

#[test]
fn a_panic_in_a_clone_or_drop_drops_what_std_drops() {
    assert_eq!(panics_of!(alloctune::Box), panics_of!(Box));
    assert_eq!(panics_of!(alloctune::Sc), panics_of!(std::rc::Rc));
    assert_eq!(panics_of!(alloctune::Rc), panics_of!(std::rc::Rc));
    assert_eq!(panics_of!(alloctune::AtomicSc), panics_of!(std::sync::Arc));
}

#[test]
fn a_lenient_pointer_drops_what_std_drops() {
    macro_rules! drops_of {
        ($($pointer:ident)::+) => {{
            type P<T> = $($pointer)::+<T>;
            #[repr(align(64))]
            struct Wide(#[allow(dead_code)] Noisy, #[allow(dead_code)] [u8; 700]);
            [
                events_of(|| drop(P::new((Noisy(PANICS_IN_DROP), P::new(Noisy(1)))))),
                events_of(|| drop(P::new(Noisy(PANICS_IN_CLONE)).clone())),
                events_of(|| P::new(Noisy(1)).clone_from(&P::new(Noisy(2)))),
                events_of(|| note(&*P::new(Wide(Noisy(1), [0; 700])) as *const Wide as usize % 64)),
                events_of(|| drop(P::new(()))),
            ]
        }};
    }
    assert_eq!(drops_of!(alloctune::lenient::Box), drops_of!(Box));
    assert_eq!(drops_of!(alloctune::lenient::Rc), drops_of!(std::rc::Rc));
    let moved = events_of(|| note(alloctune::lenient::Box::into_inner(Noisy(1).into()).0));
    assert_eq!(moved, ["1", "drop 1"]);
}

#[test]
fn a_panic_in_new_cyclic_leaves_dead_weak_references() {
    let mut escaped = alloctune::Weak::<Noisy>::new();
    let events = events_of(|| {
        alloctune::Rc::new_cyclic(|this| {
            escaped = this.clone();
            note(this.upgrade().is_some());
            Noisy(PANICS_IN_CLONE).clone()
        });
    });
    assert_eq!(events, ["false", "drop 777", "panic"]);
    assert!(escaped.upgrade().is_none() && !escaped.ptr_eq(&alloctune::Weak::new()));
}
