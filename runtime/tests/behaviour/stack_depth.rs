//! A list that std's pointers can clone or drop recursively must not overflow the stack with ours.

use std::cell::Cell;

thread_local!(static LOWEST: Cell<usize> = const { Cell::new(usize::MAX) });

/// Notes how deep the stack is when it is cloned or dropped.
struct Gauge;

#[inline(never)]
fn note_depth() {
    let local = 0u8;
    let address = std::ptr::addr_of!(local) as usize;
    LOWEST.with(|lowest| lowest.set(lowest.get().min(address)));
}

impl Clone for Gauge {
    fn clone(&self) -> Self {
        note_depth();
        Gauge
    }
}

impl Drop for Gauge {
    fn drop(&mut self) {
        note_depth();
    }
}

fn lowest_during<R>(action: impl FnOnce() -> R) -> usize {
    LOWEST.with(|lowest| lowest.set(usize::MAX));
    let _result = action();
    LOWEST.with(Cell::get)
}

/// The bytes of stack for each link, in a clone and in a drop.
fn bytes_per_link<T: Clone>(build: impl Fn(usize) -> T) -> [usize; 2] {
    let [short, long] =
        [500, 1000].map(build).map(|list| [lowest_during(|| list.clone()), lowest_during(|| drop(list))]);
    [0, 1].map(|action| (short[action] - long[action]) / 500)
}

macro_rules! stack_use {
    ($($pointer:ident)::+) => {{
        type P<T> = $($pointer)::+<T>;
        #[derive(Clone)]
        struct List(#[allow(dead_code)] Option<P<List>>, Gauge);
        #[derive(Clone)]
        #[allow(dead_code)]
        enum Tree {
            Leaf(Gauge),
            Named(String, P<Tree>),
            Fork(P<Tree>, P<Tree>),
        }
        let leaf = || Tree::Leaf(Gauge);
        let list = bytes_per_link(|len| (0..len).fold(None, |next, _| Some(P::new(List(next, Gauge)))));
        let tree = bytes_per_link(|len| (0..len).fold(leaf(), |tree, depth| match depth % 2 {
            0 => Tree::Fork(P::new(tree), P::new(leaf())),
            _ => Tree::Named(String::new(), P::new(tree)),
        }));
        [list, tree].concat()
    }};
}

macro_rules! stack_use_of_vec {
    ($($vec:ident)::+) => {{
        #[derive(Clone)]
        struct Tree(#[allow(dead_code)] $($vec)::+<Tree>, Gauge);
        bytes_per_link(|len| (0..len).fold(Tree([].into(), Gauge), |child, _| Tree([child].into(), Gauge))).to_vec()
    }};
}

#[test]
fn recursion_takes_no_more_stack_than_with_std() {
    for (ours, model) in [
        (stack_use!(alloctune::Box), stack_use!(Box)),
        (stack_use_of_vec!(alloctune::Vec), stack_use_of_vec!(Vec)),
        (stack_use!(alloctune::Sc), stack_use!(std::rc::Rc)),
        (stack_use!(alloctune::AtomicSc), stack_use!(std::sync::Arc)),
    ] {
        assert!(model[1] > 0 && ours.iter().zip(&model).all(|(ours, model)| ours <= model), "{ours:?} > {model:?}");
    }
}

#[test]
fn a_lenient_pointer_adds_at_most_four_words_to_each_level() {
    for (ours, model) in [
        (stack_use!(alloctune::lenient::Box), stack_use!(Box)),
        (stack_use!(alloctune::lenient::Rc), stack_use!(std::rc::Rc)),
    ] {
        let fits = |(ours, model): (&usize, &usize)| *ours <= model + 4 * size_of::<usize>();
        assert!(model[1] > 0 && ours.iter().zip(&model).all(fits), "{ours:?} > {model:?}");
    }
}
