//! Reads the struct under the attribute, and refuses what cannot be fused.

use proc_macro2::TokenStream;
use syn::{Attribute, Data, DataStruct, DeriveInput, Error, Field, Fields, Generics, Ident, Result, Type, Visibility};

/// A struct, split into its sized fields and its tail.
pub(crate) struct Object {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) fields: Vec<Field>,
    pub(crate) tail: Option<Field>,
}

impl Object {
    pub(crate) fn parse(arguments: TokenStream, item: TokenStream) -> Result<Object> {
        if !arguments.is_empty() {
            return Err(Error::new_spanned(arguments, "`#[fused]` takes no arguments"));
        }
        let not_a_struct = "`#[fused]` needs a struct with named fields";
        let input: DeriveInput = syn::parse2(item).map_err(|error| Error::new(error.span(), not_a_struct))?;
        let Data::Struct(DataStruct { fields: Fields::Named(named), .. }) = input.data else {
            return Err(Error::new_spanned(input.ident, not_a_struct));
        };
        if let Some(repr) = find(&input.attrs, "repr") {
            return Err(Error::new_spanned(repr, "a fused struct is a pointer, so `repr` cannot lay out its fields"));
        }

        let mut fields: Vec<Field> = named.named.into_iter().collect();
        if let Some(cfg) = fields.iter().find_map(|field| find(&field.attrs, "cfg")) {
            return Err(Error::new_spanned(cfg, "a field of a fused struct cannot depend on `cfg`"));
        }
        let tail = if fields.last().is_some_and(is_tail) { fields.pop() } else { None };
        if let Some(early) = fields.iter().find(|field| is_tail(field)) {
            return Err(Error::new_spanned(early, "a fused struct has one unsized field at most, and it comes last"));
        }
        let (attributes, visibility, name, generics) = (input.attrs, input.vis, input.ident, input.generics);
        Ok(Object { attributes, visibility, name, generics, fields, tail })
    }
}

fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident(name))
}

fn is_tail(field: &Field) -> bool {
    is_unsized(&field.ty) || find(&field.attrs, "tail").is_some()
}

fn is_unsized(ty: &Type) -> bool {
    match ty {
        Type::Slice(_) | Type::TraitObject(_) => true,
        Type::Path(path) => path.path.is_ident("str"),
        Type::Group(group) => is_unsized(&group.elem),
        Type::Paren(paren) => is_unsized(&paren.elem),
        _ => false,
    }
}
