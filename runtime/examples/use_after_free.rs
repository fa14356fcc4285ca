//! Reads a slot after freeing it, to show what valgrind reports with the `valgrind` feature.
//!
//! `cargo build -p alloctune --features valgrind --example use_after_free`, then run it under valgrind with `box` or
//! `pool` as its argument.

fn address_after_drop(owner: impl std::ops::Deref<Target = u64>) -> *const u64 {
    &*owner
}

fn main() {
    let pool = alloctune::Pool::new();
    let freed = match std::env::args().nth(1).as_deref() {
        Some("box") => address_after_drop(alloctune::Box::new(1)),
        Some("pool") => address_after_drop(pool.boxed(1)),
        _ => return eprintln!("usage: use_after_free box|pool"),
    };
    // SAFETY: none. This is the fault to be found.
    println!("{}", unsafe { freed.read_volatile() });
}
