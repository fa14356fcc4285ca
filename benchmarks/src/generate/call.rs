//! Calls a function with made-up arguments.
//!
//! Their types are left for the compiler to infer, so that one text serves before and after a fix changes them.

use std::collections::HashMap;

use ra_ap_syntax::ast::{
    self, GenericParam, HasGenericArgs, HasGenericParams, HasName, HasTypeBounds, SelfParamKind, Type,
};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode};

use super::names;
use crate::calls::{CallGraph, Hazard, Kind, type_name};

pub(super) struct Call {
    /// The function, with its generic arguments.
    path: String,
    receiver: Option<(SelfParamKind, String)>,
    pub(super) arguments: Vec<Argument>,
    /// The names in the types whose values have to be made up.
    pub(super) types: Vec<String>,
}

pub(super) struct Argument {
    /// The type to make up, with `_` for whatever is inferred.
    made: String,
    /// How to pass it, with `$` for the value.
    passed: String,
}

impl Argument {
    fn plain(made: &str) -> Argument {
        Argument { made: made.to_owned(), passed: "$".to_owned() }
    }

    fn making(&self) -> String {
        if self.made == "_" { "input.sample()".to_owned() } else { format!("input.sample::<{}>()", self.made) }
    }

    /// The argument, made on the spot.
    pub(super) fn inline(&self) -> String {
        if self.passed.starts_with("move |") {
            return format!("{{ let value = {}; {} }}", self.making(), self.passed.replace('$', "value"));
        }
        self.passed.replace('$', &self.making())
    }
}

impl Call {
    /// Returns `None` for a function that must not or cannot be called.
    pub(super) fn new(graph: &CallGraph, function: &ast::Fn) -> Option<Call> {
        let block = function.syntax().ancestors().find_map(ast::Impl::cast);
        let is_special = function.async_token().is_some() || function.abi().is_some();
        if is_special || graph.hazard(function.syntax()) != Hazard::None {
            return None;
        }
        let generics = Generics::new(graph, block.iter().map(AstNode::syntax).chain([function.syntax()]));
        let parameters = function.param_list()?;
        let mut types: Vec<String> = names(parameters.syntax()).chain(generics.chosen_types()).collect();
        let mut arguments: Vec<Argument> =
            parameters.params().map(|parameter| Some(generics.argument(&parameter.ty()?))).collect::<Option<_>>()?;
        types.extend(arguments.iter().map(|argument| argument.made.clone()));

        let own: Vec<String> = parameter_names(function).iter().map(|name| generics.type_of(name)).collect();
        let turbofish = if own.is_empty() { String::new() } else { format!("::<{}>", own.join(", ")) };
        let (mut path, mut receiver) = (format!("{}{turbofish}", function.name()?), None);
        if let Some(block) = block {
            let owner = generics.concrete(block.self_ty()?.syntax());
            let implemented = block.trait_().map(|it| format!(" as {}", generics.concrete(it.syntax())));
            path = format!("<{owner}{}>::{path}", implemented.unwrap_or_default());
            types.extend(names(block.self_ty()?.syntax()));
            // A `Formatter` cannot be made, only lent.
            if let Some(style) =
                block.trait_().and_then(|it| type_name(&it)).filter(|it| it == "Display" || it == "Debug")
            {
                (path, arguments) = (format!("alloctune_bench::{}", style.to_lowercase()), Vec::new());
            }
            match parameters.self_param() {
                Some(typed) if typed.ty().is_some() => arguments.insert(0, Argument::plain("_")),
                other => receiver = other.map(|receiver| (receiver.kind(), owner)),
            }
        }
        Some(Call { path, receiver, arguments, types })
    }

    /// The body of a benchmark that draws its strings from the array `words`.
    pub(super) fn benchmark(&self, words: &str) -> String {
        let name = |index: usize| format!("argument_{index}");
        let numbered = || self.arguments.iter().enumerate();
        let made: String = self.arguments.iter().map(|argument| argument.making() + ", ").collect();
        let pattern: String = numbered().map(|(index, _)| format!("mut {}, ", name(index))).collect();
        let (made, pattern) = (made.trim_end(), pattern.trim_end());
        let mut passed: Vec<String> = numbered().map(|(index, it)| it.passed.replace('$', &name(index))).collect();
        let mut lines = Vec::new();
        if let Some((kind, owner)) = &self.receiver {
            let (made, how) = match kind {
                SelfParamKind::Ref => (format!("&{owner}"), "receiver"),
                SelfParamKind::MutRef => (owner.clone(), "&mut receiver"),
                SelfParamKind::Owned => (owner.clone(), "receiver"),
            };
            lines.push(format!("let mut receiver: {made} = input.sample();"));
            passed.insert(0, how.to_owned());
        }
        let call = format!("alloctune_bench::keep({}({}))", self.path, passed.join(", "));
        if matches!(self.receiver, Some((SelfParamKind::MutRef, _))) {
            lines.push(format!("let calls = input.several(|input| ({made}));"));
            lines.push(format!("move || for ({pattern}) in calls {{ {call} }}"));
        } else {
            lines.extend((!made.is_empty()).then(|| format!("let ({pattern}) = ({made});")));
            lines.push(format!("move || {call}"));
        }
        let lines: String = lines.iter().map(|line| format!("        {line}\n")).collect();
        format!("alloctune_bench::calls(&{words}, |input| {{\n{lines}    }});")
    }
}

/// A function as the user knows it.
pub(super) fn subject(function: &ast::Fn) -> String {
    let owner = function.syntax().ancestors().find_map(ast::Impl::cast).and_then(|it| type_name(&it.self_ty()?));
    owner.into_iter().chain(function.name().map(|name| name.to_string())).collect::<Vec<_>>().join("::")
}

/// The names of an item's type and const parameters.
pub(super) fn parameter_names(item: &impl HasGenericParams) -> Vec<String> {
    let parameters = item.generic_param_list().into_iter().flat_map(|list| list.type_or_const_params());
    parameters.filter_map(|parameter| Some(parameter.name()?.to_string())).collect()
}

/// What stands for a type parameter, an `impl Trait` or a `dyn Trait`.
#[derive(Clone)]
enum Choice {
    /// A type, or the value of a const parameter.
    Named(String),
    /// A closure with this many parameters, which always returns one made-up value.
    Closure(usize),
}

struct Generics<'a> {
    graph: &'a CallGraph,
    choices: HashMap<String, Choice>,
}

impl<'a> Generics<'a> {
    fn new<'n>(graph: &'a CallGraph, items: impl Iterator<Item = &'n SyntaxNode> + Clone) -> Self {
        let parts = || items.clone().flat_map(SyntaxNode::children);
        let predicates: Vec<ast::WherePred> =
            parts().filter_map(ast::WhereClause::cast).flat_map(|it| it.predicates()).collect();
        let mut choices = HashMap::new();
        for parameter in parts().filter_map(ast::GenericParamList::cast).flat_map(|list| list.generic_params()) {
            let (name, choice) = match parameter {
                GenericParam::LifetimeParam(_) => continue,
                GenericParam::ConstParam(constant) => (constant.name(), Choice::Named("4".to_owned())),
                GenericParam::TypeParam(parameter) => {
                    let name = parameter.name().map(|name| name.to_string());
                    let later = predicates.iter().filter(|predicate| predicate.ty().map(|it| it.to_string()) == name);
                    let bounds = later.map(|it| it.type_bound_list()).chain([parameter.type_bound_list()]).flatten();
                    (parameter.name(), choose(graph, bounds))
                }
            };
            choices.extend(name.map(|name| (name.to_string(), choice)));
        }
        Generics { graph, choices }
    }

    fn chosen_types(&self) -> impl Iterator<Item = String> {
        self.choices.keys().map(|name| self.type_of(name))
    }

    fn type_of(&self, parameter: &str) -> String {
        match &self.choices[parameter] {
            Choice::Named(name) => name.clone(),
            Choice::Closure(_) => "_".to_owned(),
        }
    }

    /// A type's text with no parameter left in it.
    fn concrete(&self, node: &SyntaxNode) -> String {
        let tokens = node.descendants_with_tokens().filter_map(|part| part.into_token());
        let texts = tokens.map(|token| match token.kind() {
            SyntaxKind::LIFETIME_IDENT => "'static".to_owned(),
            _ if self.choices.contains_key(token.text()) => self.type_of(token.text()),
            _ => token.text().to_owned(),
        });
        texts.collect()
    }

    fn argument(&self, of: &Type) -> Argument {
        if let Type::RefType(reference) = of
            && let Some(target) = reference.ty()
        {
            let lend = if reference.mut_token().is_some() { "&mut " } else { "&" };
            let inner = match (self.choice(&target), &target) {
                (None | Some(Choice::Named(_)), Type::PathType(_)) | (None, _) if lend == "&" => {
                    return Argument::plain("_");
                }
                (None, Type::SliceType(_)) => Argument::plain("alloctune_bench::Vec<_>"),
                (Some(Choice::Named(name)), _) => Argument::plain(&name),
                _ => self.argument(&target),
            };
            return Argument { passed: format!("{lend}{}", inner.passed), ..inner };
        }
        match self.choice(of) {
            None => Argument::plain("_"),
            Some(Choice::Named(_)) if matches!(of, Type::PathType(_)) => Argument::plain("_"),
            Some(Choice::Named(name)) => Argument::plain(&name),
            Some(Choice::Closure(count)) => Argument {
                made: "&_".into(),
                passed: format!("move |{}| Clone::clone($)", vec!["_"; count].join(", ")),
            },
        }
    }

    fn choice(&self, of: &Type) -> Option<Choice> {
        match of {
            Type::ImplTraitType(bounded) => Some(choose(self.graph, bounded.type_bound_list())),
            Type::DynTraitType(bounded) => Some(choose(self.graph, bounded.type_bound_list())),
            Type::ParenType(inner) => self.choice(&inner.ty()?),
            _ => self.choices.get(&of.to_string()).cloned(),
        }
    }
}

fn choose(graph: &CallGraph, bounds: impl IntoIterator<Item = ast::TypeBoundList>) -> Choice {
    let named = |name: &str| Some(Choice::Named(name.to_owned()));
    let mut bounds = bounds.into_iter().flat_map(|list| list.bounds());
    let choice = bounds.find_map(|bound| {
        let segment = bound.syntax().descendants().find_map(ast::Path::cast)?.segment()?;
        let name = segment.name_ref()?.to_string();
        let about = |word: &str| names(segment.syntax()).any(|name| name == word);
        match name.as_str() {
            "Fn" | "FnMut" | "FnOnce" => Some(Choice::Closure(segment.parenthesized_arg_list()?.type_args().count())),
            "Iterator" | "IntoIterator" | "ExactSizeIterator" | "DoubleEndedIterator" => {
                named("alloctune_bench::IntoIter<_>")
            }
            "Write" => named("alloctune_bench::Sink"),
            "Read" | "BufRead" => named("&'static [u8]"),
            "AsRef" | "Into" | "Borrow" if about("u8") => named("&'static [u8]"),
            "AsRef" | "Into" | "Borrow" if about("str") || about("String") => named("&'static str"),
            "Into" | "Borrow" | "BorrowMut" => named(&segment.generic_arg_list()?.generic_args().next()?.to_string()),
            _ => named(&implementor(graph, &name)?),
        }
    });
    choice.unwrap_or_else(|| Choice::Named("u32".to_owned()))
}

/// A harmless type that implements one of the workspace's traits.
fn implementor(graph: &CallGraph, name: &str) -> Option<String> {
    graph.named(name).find(|definition| ast::Trait::can_cast(definition.node.kind()))?;
    graph.definitions.iter().find_map(|method| {
        let Kind::TraitMethod { owner } = &method.kind else { return None };
        let block = method.node.ancestors().find_map(ast::Impl::cast).filter(|it| it.generic_param_list().is_none())?;
        let is_harmless = graph.named(owner).all(|definition| graph.hazard(&definition.node) == Hazard::None);
        (type_name(&block.trait_()?)? == name && graph.declares_type(owner) && is_harmless).then(|| owner.clone())
    })
}
