#![deny(missing_docs)]
//! Derives for a struct whose last field is `next`.

use proc_macro::TokenStream;

mod item;

/// Ignores the field.
#[proc_macro_derive(Count)]
pub fn count(input: TokenStream) -> TokenStream {
    item::with_score(input, "7")
}

/// Walks the field.
#[proc_macro_derive(Walk, attributes(walk))]
pub fn walk(input: TokenStream) -> TokenStream {
    item::with_score(input, "self.next.as_ref().map_or(0, |next| subject::Walk::walk(next))")
}

/// Looks at how the field's type is spelled.
#[proc_macro_derive(Spell)]
pub fn spell(input: TokenStream) -> TokenStream {
    let score = usize::from(input.to_string().contains("alloctune"));
    item::with_score(input, &score.to_string())
}

/// Names the field's type.
#[proc_macro_derive(Name)]
pub fn name(input: TokenStream) -> TokenStream {
    item::with_score(input, "::std::any::type_name_of_val(&self.next).len()")
}
