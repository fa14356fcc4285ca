//! The `#[fused]` attribute. Use it through the `macros` feature of `alloctune`.

mod expand;
mod object;

use proc_macro::TokenStream;

/// Keeps a struct's fields in one pooled allocation, behind a handle of one word.
#[proc_macro_attribute]
pub fn fused(arguments: TokenStream, item: TokenStream) -> TokenStream {
    object::Object::parse(arguments.into(), item.into())
        .map_or_else(syn::Error::into_compile_error, |object| expand::expand(&object))
        .into()
}
