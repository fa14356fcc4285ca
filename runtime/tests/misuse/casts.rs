use alloctune::{unsize, Box, PoolSc};

fn main() {
    unsize!(Box::new(1u8) => u64);
    unsize!(Box::new([1u8; 2]) => str);
    PoolSc::<u8>::new(1);
}
