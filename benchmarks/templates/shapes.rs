//! What a site does before and after a fix, for a value of the size and alignment that the compiler gave it.
//!
//! Each function is one evaluation of the site. `N` is 1 for a single value, and an assumed length for a `Vec`,
//! `String` or slice.

use std::collections::HashMap;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;

/// An owner is built, handed on twice and dropped.
fn own<T>(owner: T) {
    black_box(black_box(black_box(owner)));
}

/// A value is built, shared with one more owner and dropped.
fn share<T: Clone>(owner: T) {
    own((black_box(&owner).clone(), owner));
}

pub fn boxed<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    own(Box::new(*values));
}

pub fn pooled<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    own(alloctune::Box::new(*values));
}

pub fn inline<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    own(*values);
}

pub fn on_the_stack<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    black_box(&mut { *values });
}

pub fn box_in_a_box<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    own(Box::new(black_box(Box::new(*values))));
}

pub fn rc<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    share(Rc::new(*values));
}

pub fn arc<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    share(Arc::new(*values));
}

pub fn sc<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    share(alloctune::Sc::new(*values));
}

pub fn atomic_sc<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    share(alloctune::AtomicSc::new(*values));
}

pub fn copied<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    black_box(values.to_vec());
}

pub fn borrowed<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    black_box(values);
}

pub fn shared<T: Copy, const N: usize>(_: &[T; N], state: &mut State<T>) {
    black_box(Arc::clone(&state.shared));
}

pub fn refilled<T: Copy, const N: usize>(values: &[T; N], state: &mut State<T>) {
    state.buffer.clear();
    state.buffer.extend_from_slice(values);
}

pub fn grown<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    fill(Vec::new(), values);
}

pub fn reserved<T: Copy, const N: usize>(values: &[T; N], _: &mut State<T>) {
    fill(Vec::with_capacity(N), values);
}

fn fill<T: Copy>(mut buffer: Vec<T>, values: &[T]) {
    for value in values {
        black_box(&mut buffer).push(*value);
    }
}

pub fn looked_up_twice<T: Copy, const N: usize>(values: &[T; N], state: &mut State<T>) {
    looked_up_once(values, state);
    looked_up_once(values, black_box(state));
}

pub fn looked_up_once<T: Copy, const N: usize>(_: &[T; N], state: &mut State<T>) {
    black_box(state.map.get(black_box(&7)));
}

/// What outlives one evaluation.
pub struct State<T> {
    buffer: Vec<T>,
    shared: Arc<[T]>,
    map: HashMap<u64, T>,
}

/// Measures 256 evaluations of a site.
pub fn measure<T: Copy, const N: usize>(value: T, site: impl Fn(&[T; N], &mut State<T>)) {
    let values = [value; N];
    let map = (0..16).map(|key| (key, value)).collect();
    let state = std::cell::RefCell::new(State { buffer: Vec::new(), shared: Arc::from(&values[..]), map });
    alloctune_bench::repeat(|| {
        let state = &mut *state.borrow_mut();
        for _ in 0..256 {
            site(black_box(&values), black_box(&mut *state));
        }
    });
}
