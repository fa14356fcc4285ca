//! Writes the handle, the struct of its sized fields, and the methods that join them.

use crate::object::Object;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::Field;

pub(crate) fn expand(object: &Object) -> TokenStream {
    let Object { attributes, visibility, name, generics, fields, tail } = object;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let header = format_ident!("{}Fields", name.unraw());
    let header_doc = format!("The sized fields of [`{name}`], which it derefs to.");
    let derives = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let types = fields.iter().map(|field| &field.ty);

    let (tail_type, tail_parameter, tail_value) = match tail {
        Some(Field { ident, ty, .. }) => {
            (quote!(#ty), quote!(#ident: impl ::alloctune::IntoPlace<#ty>), quote!(#ident))
        }
        None => (quote!(()), quote!(), quote!(())),
    };
    // A generic parameter may appear in the tail alone.
    let (marker, marker_value) = if generics.params.is_empty() {
        (quote!(), quote!())
    } else {
        let phantom = quote!(::core::marker::PhantomData);
        (quote!(__tail: #phantom<fn() -> *const (#tail_type)>), quote!(__tail: #phantom))
    };
    let accessors = tail.as_ref().map(|tail| accessors(tail, &quote!(#header #arguments)));

    quote! {
        #(#attributes)*
        #visibility struct #name #generics (::alloctune::Fused<#header #arguments, #tail_type>) #bounds;

        #[doc = #header_doc]
        #(#derives)*
        #[allow(unused_parens)]
        #visibility struct #header #generics #bounds {
            #(#fields,)*
            #marker
        }

        #[allow(dead_code, unused_parens, clippy::too_many_arguments)]
        impl #parameters #name #arguments #bounds {
            /// Makes the object from its fields, in their order, with one allocation.
            #[inline]
            fn fuse(#(#names: #types,)* #tail_parameter) -> Self {
                Self(::alloctune::Fused::new(#header { #(#names,)* #marker_value }, #tail_value))
            }

            #accessors
        }

        impl #parameters ::core::ops::Deref for #name #arguments #bounds {
            type Target = #header #arguments;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl #parameters ::core::ops::DerefMut for #name #arguments #bounds {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    }
}

/// The tail's methods, which are as visible as its field was.
fn accessors(tail: &Field, header: &TokenStream) -> TokenStream {
    let Field { attrs, vis, ident, ty, .. } = tail;
    let docs: Vec<_> = attrs.iter().filter(|attribute| attribute.path().is_ident("doc")).collect();
    let ident_mut = ident.as_ref().map(|ident| format_ident!("{}_mut", ident.unraw()));
    // Behind `&mut`, a bare `dyn Trait` would take the borrow's lifetime. As a generic argument it keeps `'static`.
    let ty = quote!(<::alloctune::Box<#ty> as ::core::ops::Deref>::Target);
    quote! {
        #(#docs)*
        #[inline]
        #vis fn #ident(&self) -> &#ty {
            ::alloctune::Fused::tail(&self.0)
        }

        #(#docs)*
        #[inline]
        #vis fn #ident_mut(&mut self) -> &mut #ty {
            ::alloctune::Fused::tail_mut(&mut self.0)
        }

        /// Lends the sized fields and the tail mutably, at once.
        #[inline]
        fn parts_mut(&mut self) -> (&mut #header, &mut #ty) {
            ::alloctune::Fused::parts_mut(&mut self.0)
        }
    }
}
