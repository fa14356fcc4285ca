//! Fused objects, and stack objects with cached methods.

use super::{Case, Pass};
use alloctune::{Fused, InlineBox, InlineCache, MethodTable, as_dyn};
use rustc_hash::FxHashMap;
use smallbox::{SmallBox, smallbox, space::S4};
use std::collections::HashMap;
use std::hint::black_box;

const OPERATIONS: usize = 100_000;

fn repeat(mut operation: impl FnMut(usize) + 'static) -> Pass {
    Box::new(move || {
        (0..OPERATIONS).for_each(&mut operation);
        OPERATIONS
    })
}

trait Shape {
    fn size(&self) -> usize;
}

struct Square(usize);
struct Rectangle([usize; 3]);

impl Shape for Square {
    fn size(&self) -> usize {
        self.0
    }
}

impl Shape for Rectangle {
    fn size(&self) -> usize {
        self.0[2]
    }
}

/// Makes and frees an object with a sized part and a `dyn` part.
fn fused() -> Pass {
    repeat(|n| {
        let object = Fused::<_, dyn Shape>::new((n, [n; 3]), as_dyn!(Rectangle([n; 3]) => dyn Shape));
        black_box(&*object);
    })
}

fn three_boxes() -> Pass {
    repeat(|n| {
        let object = Box::new((n, Box::new([n; 3]), Box::new(Rectangle([n; 3])) as Box<dyn Shape>));
        black_box(&*object);
    })
}

type Method = fn(&dyn Shape) -> usize;

fn methods() -> [(&'static str, Method); 8] {
    ["area", "bounds", "centre", "draw", "hit", "outline", "perimeter", "scale"]
        .map(|name| (name, (|shape| shape.size()) as Method))
}

/// Makes an object of one of two types, finds a method by name, calls it, and frees the object.
macro_rules! calls {
    ($object:ty, |$value:ident| $make:expr, $find:expr) => {
        repeat(move |n| {
            let object: $object = if n % 2 == 0 {
                let $value = Square(n);
                $make
            } else {
                let $value = Rectangle([n; 3]);
                $make
            };
            let method: Option<Method> = $find;
            black_box(method.expect("the method exists")(&*object));
        })
    };
}

fn inline_and_cached() -> Pass {
    let (table, site) = (MethodTable::from_iter(methods()), InlineCache::new("perimeter"));
    calls!(InlineBox<dyn Shape>, |value| InlineBox::new(as_dyn!(value => dyn Shape)), site.get(black_box(&table)))
}

fn boxed_and_by_string() -> Pass {
    let table: HashMap<String, Method> = methods().map(|(name, method)| (name.to_owned(), method)).into();
    calls!(Box<dyn Shape>, |value| Box::new(value), table.get(&String::from(black_box("perimeter"))).copied())
}

fn smallbox_and_fx() -> Pass {
    let table = FxHashMap::from_iter(methods());
    calls!(SmallBox<dyn Shape, S4>, |value| smallbox!(value), black_box(&table).get("perimeter").copied())
}

pub(super) fn cases() -> Vec<Case> {
    vec![
        Case::new("Fused", "an object with two parts", &[("ours", fused), ("three boxes", three_boxes)]),
        Case::new(
            "Stack object",
            "make, call by name, free",
            &[
                ("ours", inline_and_cached),
                ("Box and a String key", boxed_and_by_string),
                ("smallbox and FxHashMap", smallbox_and_fx),
            ],
        ),
    ]
}
