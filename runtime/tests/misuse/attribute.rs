use alloctune::fused;

#[fused(inline)]
struct Arguments {}

#[fused]
enum NotAStruct {}

#[fused]
struct Unnamed(u8, str);

#[fused]
struct TwoTails {
    name: str,
    items: [u8],
}

#[fused]
#[repr(C)]
struct Laid {}

#[fused]
struct Conditional {
    #[cfg(unix)]
    mode: u32,
}

fn main() {}
