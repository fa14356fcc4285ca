extern crate proc_macro as alloctune_macro;

/// Takes a number and an item, and saves what the derive writes for the item in a file of that name.
#[proc_macro]
pub fn alloctune(input: alloctune_macro::TokenStream) -> alloctune_macro::TokenStream {
    let mut tokens = input.into_iter();
    let number = tokens.next().unwrap().to_string();
    let code = the_derive(tokens.collect()).to_string();
    let folder = ::std::env::var_os("ALLOCTUNE_ANSWERS").unwrap();
    ::std::fs::write(::std::path::Path::new(&folder).join(number), code).unwrap();
    alloctune_macro::TokenStream::new()
}
