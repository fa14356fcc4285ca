//! Parses a schema of 30 types and 30 nested queries, prints both again and minifies the queries.

use std::fmt::Write;

use graphql_parser::{minify_query, parse_query, parse_schema};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_ITERATIONS: usize = 80;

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

const FIELDS: [&str; 6] = ["id", "name", "createdAt", "author", "comments", "repositoryOwner"];
const TYPES: [&str; 5] = ["ID!", "String", "[Int!]!", "Boolean", "[Entity3]"];
const ARGUMENTS: [&str; 5] = [
    "",
    "",
    "(first: $count, after: \"cursor\")",
    "(filter: {state: OPEN, labels: [\"bug\", \"help wanted\"]})",
    " @include(if: $detailed)",
];

fn schema(rng: &mut Rng) -> String {
    let mut text = String::from("interface Node { id: ID! }\nenum State { OPEN CLOSED MERGED }\n");
    for entity in 0..30 {
        writeln!(text, "\"\"\"\nEntity number {entity}.\n\"\"\"\ntype Entity{entity} implements Node {{").unwrap();
        for field in FIELDS {
            let arguments = ["", "(first: Int = 10, state: State)"][rng.below(2)];
            writeln!(text, "  \"Its {field}.\" {field}{arguments}: {}", TYPES[rng.below(5)]).unwrap();
        }
        text.push_str("}\n");
    }
    text
}

fn selection(rng: &mut Rng, depth: usize, text: &mut String) {
    text.push_str(" {\n");
    for _ in 0..2 + rng.below(3) {
        write!(text, "  {}{}", FIELDS[rng.below(6)], ARGUMENTS[rng.below(5)]).unwrap();
        match rng.below(4) {
            0 | 1 if depth > 0 => selection(rng, depth - 1, text),
            2 => text.push_str(" ...Summary\n"),
            _ => text.push('\n'),
        }
    }
    text.push_str("}\n");
}

fn main() {
    let iterations = std::env::args().nth(1).map_or(DEFAULT_ITERATIONS, |a| a.parse().expect("iteration count"));
    let mut sum = Sum(0xcbf2_9ce4_8422_2325);
    let mut rng = Rng(0x9e37_79b9_7f4a_7c15);
    let schema = schema(&mut rng);
    let mut queries = String::from("fragment Summary on Node { id }\n");
    for query in 0..30 {
        write!(queries, "query Page{query}($count: Int = 20, $detailed: Boolean!)").unwrap();
        selection(&mut rng, 3, &mut queries);
    }
    for _ in 0..iterations {
        sum.bytes(parse_schema::<String>(&schema).unwrap().to_string().as_bytes());
        sum.bytes(parse_query::<String>(&queries).unwrap().to_string().as_bytes());
        sum.bytes(minify_query(queries.clone()).unwrap().as_bytes());
    }
    println!("{:016x}", sum.0);
}
