//! Teaches the harness to make up values of one of the user's types.

use std::collections::BTreeSet;

use alloctune_analysis::FileId;
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{
    self, Adt, AssocItem, FieldList, GenericParam, HasAttrs, HasGenericArgs, HasGenericParams, HasName, HasTypeBounds,
    SelfParamKind,
};

use super::call::{Call, parameter_names};
use super::{conditions, names, span};
use crate::calls::{CallGraph, Hazard, type_name};
use crate::{Injection, Piece};

/// An `impl Sample` that has been written.
#[derive(Default)]
pub(super) struct Sample {
    pub(super) pieces: Vec<Piece>,
    /// The names in the types whose values it makes up in turn.
    pub(super) types: Vec<String>,
}

/// Writes the `impl` after the type, where its private fields and methods can be named.
///
/// A struct comes from its constructors and is filled through its methods, which keeps its invariants. One with no
/// constructor is plain data, and is made field by field, as enums are.
pub(super) fn write(graph: &CallGraph, injection: &mut Injection, file: FileId, declared: &Adt) -> Sample {
    let Some(name) = declared.name().filter(|_| graph.hazard(declared.syntax()) == Hazard::None) else {
        return Sample::default();
    };
    let name = name.to_string();
    let siblings =
        declared.syntax().parent().into_iter().flat_map(|module| module.children()).filter_map(ast::Impl::cast);
    let (inherent, traits): (Vec<ast::Impl>, Vec<ast::Impl>) = siblings
        .filter(|block| block.self_ty().and_then(|it| type_name(&it)).as_ref() == Some(&name))
        .partition(|block| block.trait_().is_none());

    let mut sample = Sample::default();
    let (mut constructors, mut changers) = (BTreeSet::new(), BTreeSet::new());
    for item in inherent.iter().filter_map(|block| block.assoc_item_list()).flat_map(|list| list.assoc_items()) {
        let AssocItem::Fn(function) = item else { continue };
        let (Some(call), Some(method)) = (Call::new(graph, &function), function.name()) else { continue };
        let arguments = call.arguments.iter().map(|argument| argument.inline()).collect::<Vec<_>>().join(", ");
        match (function.param_list().and_then(|list| list.self_param()), unwrapping(&function, &name)) {
            (None, Some(unwrap)) => constructors.insert(format!("|input| Self::{method}({arguments}){unwrap}")),
            (Some(receiver), _) if receiver.kind() == SelfParamKind::MutRef && !arguments.is_empty() => {
                changers.insert(format!("|this, input| alloctune_bench::keep(this.{method}({arguments}))"))
            }
            _ => continue,
        };
        sample.types.extend(call.types);
    }
    let derives = |attribute: ast::Attr| {
        attribute.to_string().starts_with("#[derive(") && attribute.to_string().contains("Default")
    };
    let implements = |block: &ast::Impl| block.trait_().and_then(|it| type_name(&it)).is_some_and(|it| it == "Default");
    // With no method to fill it, a default value would stay empty.
    if !changers.is_empty() && (declared.attrs().any(derives) || traits.iter().any(implements)) {
        constructors.insert("|_| Default::default()".to_owned());
    }
    let makers = match declared {
        Adt::Struct(_) if !constructors.is_empty() => Vec::from_iter(constructors),
        _ => {
            sample.types.extend(names(declared.syntax()));
            literals(graph, declared)
        }
    };

    let (item, whole) = (span(file, declared.syntax()), injection.start(None));
    let opening = format!(
        "\n\n{}{} {{\n    fn sample(input: &mut alloctune_bench::Input) -> Self {{\n        input.build(&[\n",
        conditions(declared.syntax()),
        header(declared, &name, &inherent)
    );
    sample.pieces.push(whole);
    for (before, lines) in [(opening, makers), ("        ], &[\n".to_owned(), Vec::from_iter(changers))] {
        injection.write(whole, item, before);
        for line in lines {
            let piece = injection.start(Some(whole));
            injection.write(piece, item, format!("            {line},\n"));
            sample.pieces.push(piece);
        }
    }
    injection.write(whole, item, "        ])\n    }\n}".to_owned());
    sample
}

/// What turns the function's result into a value of the type, if it is a constructor.
fn unwrapping(function: &ast::Fn, name: &str) -> Option<&'static str> {
    let is_own = |of: &ast::Type| type_name(of).is_some_and(|it| it == name || it == "Self");
    let returned = function.ret_type()?.ty()?;
    if is_own(&returned) {
        return Some("");
    }
    let ast::Type::PathType(path) = &returned else { return None };
    let first = path.path()?.segment()?.generic_arg_list()?.syntax().descendants().find_map(ast::Type::cast)?;
    match type_name(&returned).filter(|_| is_own(&first))?.as_str() {
        "Option" => Some(".unwrap()"),
        "Result" => Some(".ok().unwrap()"),
        _ => None,
    }
}

/// One maker for a struct, or one for each variant, those that nest least first.
fn literals(graph: &CallGraph, declared: &Adt) -> Vec<String> {
    let literal = |path: String, fields: Option<FieldList>| match fields {
        None => format!("|_| {path}"),
        Some(FieldList::TupleFieldList(list)) => {
            format!("|input| {path}({})", vec!["input.sample()"; list.fields().count()].join(", "))
        }
        Some(FieldList::RecordFieldList(list)) => {
            let field =
                |it: ast::RecordField| Some(format!("{}{}: input.sample()", conditions(it.syntax()), it.name()?));
            format!("|input| {path} {{ {} }}", list.fields().filter_map(field).collect::<Vec<_>>().join(", "))
        }
    };
    match declared {
        Adt::Struct(plain) => vec![literal("Self".to_owned(), plain.field_list())],
        Adt::Union(_) => Vec::new(),
        Adt::Enum(choice) => {
            let mut variants: Vec<ast::Variant> =
                choice.variant_list().into_iter().flat_map(|it| it.variants()).collect();
            let is_declared = |name: &String| name == "Self" || graph.named(name).next().is_some();
            variants.sort_by_key(|variant| names(variant.syntax()).filter(is_declared).count());
            variants.iter().filter_map(|it| Some(literal(format!("Self::{}", it.name()?), it.field_list()))).collect()
        }
    }
}

/// `impl<..> Sample for Name<..> where ..`, with the bounds that the type's methods ask for.
fn header(declared: &Adt, name: &str, blocks: &[ast::Impl]) -> String {
    let Some(list) = declared.generic_param_list() else { return format!("impl alloctune_bench::Sample for {name}") };
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    let mut predicates = BTreeSet::from_iter(bounds(declared));
    for parameter in list.generic_params() {
        let name = parameter.syntax().children().find(|it| !ast::Attr::can_cast(it.kind())).map(|it| it.to_string());
        let name = name.unwrap_or_default();
        match parameter {
            GenericParam::LifetimeParam(_) => arguments.push("'static".to_owned()),
            GenericParam::ConstParam(constant) => {
                parameters.extend(constant.ty().map(|of| format!("const {name}: {of}")));
                arguments.push(name);
            }
            GenericParam::TypeParam(_) => {
                parameters.push(format!("{name}: alloctune_bench::Sample"));
                arguments.push(name);
            }
        }
    }
    predicates.extend(blocks.iter().filter(|it| parameter_names(*it) == parameter_names(declared)).flat_map(bounds));
    // Every lifetime parameter has become `'static`.
    predicates.retain(|predicate| !predicate.contains('\'') && !predicate.contains('?'));
    let predicates: String = predicates.iter().map(|predicate| format!(" {predicate},")).collect();
    format!(
        "impl<{}> alloctune_bench::Sample for {name}<{}> where{predicates}",
        parameters.join(", "),
        arguments.join(", ")
    )
}

/// An item's bounds, each as a predicate of a `where` clause.
fn bounds(item: &impl HasGenericParams) -> Vec<String> {
    let parameters = item.generic_param_list().into_iter().flat_map(|list| list.generic_params());
    let inline = parameters.filter_map(|parameter| {
        let GenericParam::TypeParam(parameter) = parameter else { return None };
        Some((parameter.name()?.to_string(), parameter.type_bound_list()?))
    });
    let later = item.where_clause().into_iter().flat_map(|clause| clause.predicates());
    let later = later.filter_map(|predicate| Some((predicate.ty()?.to_string(), predicate.type_bound_list()?)));
    inline.chain(later).flat_map(|(of, list)| list.bounds().map(move |bound| format!("{of}: {bound}"))).collect()
}
