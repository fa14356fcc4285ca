//! Runs the assembler on an instruction set and a program of 60 routines that includes it, and formats the output.

use std::fmt::Write;

use customasm::{asm, diagn, util};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_ITERATIONS: usize = 25;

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

const INSTRUCTION_SET: &str = "
#subruledef register {
    a => 0x0
    b => 0x1
    c => 0x2
    d => 0x3
}

#subruledef operand {
    {r: register} => 0x0 @ r
    #{value: i8} => 0x10 @ value
    [{address: u16}] => 0x20 @ $le(address)
    [{r: register} + {offset: u8}] => 0x3 @ r @ offset
}

#fn distance(target, from) => target - from - 2

#ruledef {
    load {r: register}, {source: operand} => 0x1 @ r @ source
    store {r: register}, {target: operand} => 0x2 @ r @ target
    add {r: register}, {source: operand} => 0x3 @ r @ source
    compare {r: register}, {source: operand} => 0x4 @ r @ source
    call {address: u16} => 0x50 @ $le(address)
    return => 0x51
    branch {target} => {
        offset = distance(target, $)
        $assert(offset >= -128 && offset < 128)
        0x60 @ offset`8
    }
    branch {target} => 0x61 @ $le(target`16)
    clear {r: register} => asm { load {r}, #0 }
}
";
const ROUTINES: usize = 60;
const REGISTERS: [&str; 4] = ["a", "b", "c", "d"];

fn program(rng: &mut Rng) -> String {
    let mut text = String::from("#include \"cpu.asm\"\n\nSCREEN = 0x8000\n");
    for routine in 0..ROUTINES {
        writeln!(text, "\nroutine{routine}:\n.again:").unwrap();
        for _ in 0..8 {
            let [first, second] = [rng.below(4), rng.below(4)].map(|at| REGISTERS[at]);
            let (number, other) = (rng.below(100), rng.below(ROUTINES));
            match rng.below(7) {
                0 => writeln!(text, "    load {first}, #{number}"),
                1 => writeln!(text, "    load {first}, [table{other} + 2]"),
                2 => writeln!(text, "    store {first}, [SCREEN + {number} * 40]"),
                3 => writeln!(text, "    add {first}, [{second} + {number}]"),
                4 => writeln!(text, "    compare {first}, {second}\n    branch .again"),
                5 => writeln!(text, "    call routine{other} ; may come later"),
                _ => writeln!(text, "    clear {first}\n    branch routine{other}"),
            }
            .unwrap();
        }
        writeln!(text, "    return\ntable{routine}:\n    #d8 1, 2, {routine}\n    #d \"routine {routine}\"").unwrap();
    }
    text
}

fn main() {
    let iterations = std::env::args().nth(1).map_or(DEFAULT_ITERATIONS, |a| a.parse().expect("iteration count"));
    let mut sum = Sum(0xcbf2_9ce4_8422_2325);
    let mut rng = Rng(0x9e37_79b9_7f4a_7c15);
    let program = program(&mut rng);
    for _ in 0..iterations {
        let mut files = util::FileServerMock::new();
        files.add("cpu.asm", INSTRUCTION_SET);
        files.add("main.asm", program.as_str());
        let mut report = diagn::Report::new();
        let assembly = asm::assemble(&mut report, &asm::AssemblyOptions::new(), &mut files, &["main.asm"]);
        report.print_all(&mut std::io::stderr(), &files, false);
        let output = assembly.output.expect("the program assembles");
        sum.bytes(&output.format_binary(&mut report));
        sum.bytes(output.format_hexdump().as_bytes());
        sum.bytes(output.format_intelhex(8).as_bytes());
    }
    println!("{:016x}", sum.0);
}
