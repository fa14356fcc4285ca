//! The crate `alloctune_probe`. A crate that imports its macros has its own global allocator wrapped in a probe.

mod probe;

pub use alloctune_macros::global_allocator;
pub use probe::Probe;
pub use std::prelude::v1::global_allocator as install;

#[macro_export]
macro_rules! __alloctune_wrap {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident: $type:ty = $value:expr;) => {
        $(#[$attribute])*
        $visibility static $name: $type = $value;

        const _: () = {
            #[$crate::install]
            static ALLOCTUNE_PROBE: $crate::Probe<$type, 8> = $crate::Probe(&$name);
        };
    };
}
