//! The crate `alloctune_macros`, whose attribute takes the place of std's.

extern crate proc_macro;

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn global_allocator(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut call: TokenStream = "__alloctune_wrap!".parse().unwrap();
    call.extend([TokenTree::Group(Group::new(Delimiter::Brace, item))]);
    call
}
