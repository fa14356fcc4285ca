//! Each kind of pointer behind one trait, so that a pattern is written once.

use std::ops::Deref;

pub(super) trait Family: 'static {
    type Pointer<T: 'static>: Deref<Target = T>;
    /// What an allocation needs to be handed, if anything.
    type Pool<T: 'static>: Default;

    fn make<T>(pool: &Self::Pool<T>, value: T) -> Self::Pointer<T>;

    /// Lends the value if the pointers in it must be dropped beforehand. onsen panics on a nested drop.
    #[inline(always)]
    fn unnest<T>(_: &mut Self::Pointer<T>) -> Option<&mut T> {
        None
    }
}

macro_rules! families {
    ($($name:ident: $pointer:ty, $pool:ty, $make:expr $(, unnest by $lend:ident)?;)*) => {$(
        pub(super) struct $name;

        impl Family for $name {
            type Pointer<T: 'static> = $pointer;
            type Pool<T: 'static> = $pool;

            #[inline(always)]
            fn make<T: 'static>(pool: &$pool, value: T) -> $pointer {
                $make(pool, value)
            }

            $(#[inline(always)]
            fn unnest<T: 'static>(pointer: &mut $pointer) -> Option<&mut T> {
                Some(std::ops::DerefMut::$lend(pointer))
            })?
        }
    )*};
}

families! {
    PooledBox: alloctune::Box<T>, (), |_, value| alloctune::Box::new(value);
    PoolBox: alloctune::PoolBox<T>, alloctune::Pool<T>, alloctune::Pool::boxed;
    Sc: alloctune::Sc<T>, (), |_, value| alloctune::Sc::new(value);
    AtomicSc: alloctune::AtomicSc<T>, (), |_, value| alloctune::AtomicSc::new(value);
    StdBox: Box<T>, (), |_, value| Box::new(value);
    StdRc: std::rc::Rc<T>, (), |_, value| std::rc::Rc::new(value);
    StdArc: std::sync::Arc<T>, (), |_, value| std::sync::Arc::new(value);
    OnsenBox: onsen::Box<T>, onsen::RcPool<T>, |pool, value| onsen::Box::new(value, pool), unnest by deref_mut;
    OnsenSc: onsen::Sc<T>, onsen::RcPool<onsen::ScInner<T>>, |pool, value| onsen::Sc::new(value, pool), unnest by deref_mut;
    Triomphe: triomphe::Arc<T>, (), |_, value| triomphe::Arc::new(value);
}
