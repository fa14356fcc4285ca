//! Parses 60 nested S-expressions, copies each into a new list and prints that.

use std::fmt::Write;

use lexpr::{Parser, Value};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_ITERATIONS: usize = 1000;

/// Deterministic input generator (xorshift).
struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % n
    }
}

/// Order-dependent checksum that does not allocate.
struct Sum(u64);

impl Sum {
    fn num(&mut self, n: u64) {
        self.0 = (self.0 ^ n).wrapping_mul(0x100_0000_01b3).rotate_left(23);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.num(bytes.len() as u64);
        for chunk in bytes.chunks(8) {
            self.num(chunk.iter().fold(0, |w, &b| w << 8 | u64::from(b)));
        }
    }
}

const SYMBOLS: [&str; 8] = ["define", "lambda", "let*", "if", "vector-ref", "x", "accumulator", "+"];

fn expression(rng: &mut Rng, depth: usize, text: &mut String) {
    match if depth == 0 { 4 + rng.below(4) } else { rng.below(7) } {
        kind @ 0..=3 => {
            text.push_str(["(", "(", "'(", "#("][kind]);
            text.push_str(SYMBOLS[rng.below(8)]);
            for _ in 0..1 + rng.below(4) {
                text.push(' ');
                expression(rng, depth - 1, text);
            }
            text.push(')');
        }
        4 => text.push_str(SYMBOLS[rng.below(8)]),
        5 => write!(text, "{}", rng.below(100_000)).unwrap(),
        6 => write!(text, "\"line {}\\n\"", rng.below(100)).unwrap(),
        _ => write!(text, "({} . #t)", SYMBOLS[rng.below(8)]).unwrap(),
    }
}

fn main() {
    let iterations = std::env::args().nth(1).map_or(DEFAULT_ITERATIONS, |a| a.parse().expect("iteration count"));
    let mut sum = Sum(0xcbf2_9ce4_8422_2325);
    let mut rng = Rng(0x9e37_79b9_7f4a_7c15);
    let mut source = String::new();
    for form in 0..60 {
        write!(source, "; Form {form}.\n(define form-{form} ").unwrap();
        expression(&mut rng, 5, &mut source);
        source.push_str(")\n");
    }
    for _ in 0..iterations {
        for value in Parser::from_str(&source).value_iter() {
            let parts = value.unwrap().to_vec().unwrap();
            let reversed = Value::list(parts.into_iter().rev());
            sum.bytes(lexpr::to_string(&reversed).unwrap().as_bytes());
        }
    }
    println!("{:016x}", sum.0);
}
