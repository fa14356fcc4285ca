//! `cargo alloctune profile`, and what CI makes of it.

mod ci;
mod counts;
#[path = "../../profiler/benches/corpus/dhat.rs"]
mod dhat;
mod page;
mod steering;

/// The number of the line that ends in the comment `// mark`.
fn line_of(text: &str, mark: &str) -> u32 {
    (1..).zip(text.lines()).find(|(_, line)| line.ends_with(&format!("// {mark}"))).unwrap().0
}
