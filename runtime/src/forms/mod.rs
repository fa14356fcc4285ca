//! What the maps share that are one recycled list of entries while they are small.
//!
//! This module builds on Rust 1.56, beside the buffers.

/// Something of a map that is a list, or of one that has outgrown that.
#[derive(Clone)]
pub(crate) enum Form<List, Grown> {
    List(List),
    Grown(Grown),
}

pub(crate) type List<K, V> = crate::buffers::Vec<(K, V)>;

/// Evaluates the arm for the form that it finds.
macro_rules! by_form {
    ($form:expr, $list:pat => $of_list:expr, $grown:pat => $of_grown:expr $(,)?) => {
        match $form {
            Form::List($list) => $of_list,
            Form::Grown($grown) => $of_grown,
        }
    };
}

#[macro_use]
mod entry;
#[macro_use]
mod iterators;
#[macro_use]
mod map;
#[cfg(feature = "serde")]
#[macro_use]
pub(crate) mod serde;
