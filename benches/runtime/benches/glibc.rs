//! The suite on the system's allocator.

mod suite;

fn main() {
    suite::main("glibc");
}
