use alloctune::Pool;

fn only_a_mutable_slot_is_written(pool: &Pool<u8>) {
    *pool.alloc(1) = 2;
    *pool.alloc(1).into_pinned() = 2;
    *pool.alloc(1).into_taggable() = 2;
}

fn main() {
    let pool = Pool::<u8>::new();
    let _read_before_written = *pool.alloc_uninit();
    pool.take(pool.alloc_uninit());
    pool.take(pool.alloc(1).into_pinned());
    pool.alloc(1).into_pinned().into_mutable();
    pool.alloc(1).into_mutable().into_nan_tagged(0);
}
