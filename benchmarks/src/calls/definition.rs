//! The named things in a file, and the names that each of them mentions.

use std::collections::BTreeSet;

use alloctune_analysis::{FileId, Span};
use ra_ap_syntax::ast::{self, AssocItem, HasModuleItem, HasName, Item, UseTree};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, SyntaxToken};

pub(crate) struct Definition {
    pub(crate) file: FileId,
    pub(crate) node: SyntaxNode,
    pub(crate) kind: Kind,
    pub(super) names: Vec<String>,
    pub(super) mentions: BTreeSet<Mention>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    /// In an inherent `impl`.
    Method {
        owner: String,
    },
    /// In an `impl` of a trait.
    TraitMethod {
        owner: String,
    },
    /// A struct, enum or union.
    Type,
    /// A leaf of a `use` tree, or an `extern crate`.
    Import,
    /// An item of an `extern` block.
    Foreign,
    /// An alias, constant, trait, macro or macro call.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mention {
    pub(super) name: String,
    pub(super) qualifier: Qualifier,
    pub(super) followed_by: Follower,
}

/// What stands before a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Qualifier {
    None,
    /// A dot.
    Receiver,
    /// `::` and, before it, this token.
    Path(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Follower {
    Path,
    /// `::{`
    Braces,
    /// The `!` of a macro call.
    Bang,
    Other,
}

impl Definition {
    pub(crate) fn span(&self) -> Span {
        let range = self.node.text_range();
        Span { file: self.file, start: range.start().into(), end: range.end().into() }
    }

    /// The names of the workspace's items that it may use.
    pub(crate) fn mentioned(&self) -> impl Iterator<Item = &str> {
        self.mentions.iter().map(|mention| mention.name.as_str())
    }

    pub(super) fn is_glob(&self) -> bool {
        self.kind == Kind::Import && self.names.is_empty()
    }

    pub(super) fn is_rename(&self) -> bool {
        self.kind == Kind::Import && self.node.children().any(|child| ast::Rename::can_cast(child.kind()))
    }
}

/// The last name in a type's path.
pub(crate) fn type_name(of: &ast::Type) -> Option<String> {
    let ast::Type::PathType(of) = of else { return None };
    Some(of.path()?.segment()?.name_ref()?.to_string())
}

pub(super) fn all_in(file: FileId, tree: &ast::SourceFile) -> Vec<Definition> {
    let mut definitions: Vec<Definition> =
        tree.syntax().descendants().filter_map(UseTree::cast).filter_map(|leaf| import(file, &leaf)).collect();
    let mut add = |node: &SyntaxNode, kind: Kind, names: Vec<String>| {
        let mut mentions = mentions(node);
        // A method can do whatever the values in its header can.
        let header = node.ancestors().find_map(ast::Impl::cast).into_iter().flat_map(|it| it.syntax().children());
        mentions.extend(
            header.filter(|part| !ast::AssocItemList::can_cast(part.kind())).flat_map(|it| self::mentions(&it)),
        );
        if let Kind::Method { owner } | Kind::TraitMethod { owner } = &kind {
            let own = |mention: Mention| match &mention.qualifier {
                Qualifier::Path(path) if path == "Self" => {
                    Mention { qualifier: Qualifier::Path(owner.clone()), ..mention }
                }
                _ => mention,
            };
            mentions = mentions.into_iter().map(own).collect();
        }
        definitions.push(Definition { file, node: node.clone(), kind, names, mentions });
    };
    let mut pending: Vec<Item> = tree.items().collect();
    pending.reverse();
    while let Some(item) = pending.pop() {
        let node = item.syntax();
        match &item {
            Item::Module(module) => pending.extend(module.item_list().into_iter().flat_map(|list| list.items())),
            Item::Use(_) => {}
            Item::ExternCrate(_) => add(node, Kind::Import, every_name(node)),
            Item::ExternBlock(_) => add(node, Kind::Foreign, declared_names(node)),
            Item::Fn(_) => add(node, Kind::Function, own_name(node)),
            Item::Struct(_) | Item::Enum(_) | Item::Union(_) => add(node, Kind::Type, own_name(node)),
            Item::Impl(block) => {
                let owner = block.self_ty().as_ref().and_then(type_name).unwrap_or_default();
                for member in block.assoc_item_list().into_iter().flat_map(|list| list.assoc_items()) {
                    let (node, owner) = (member.syntax(), owner.clone());
                    let names =
                        if matches!(member, AssocItem::MacroCall(_)) { passed_names(node) } else { own_name(node) };
                    add(
                        node,
                        if block.trait_().is_some() { Kind::TraitMethod { owner } } else { Kind::Method { owner } },
                        names,
                    );
                }
            }
            Item::Trait(_) | Item::MacroRules(_) => {
                add(node, Kind::Other, [own_name(node), function_names(node)].concat())
            }
            Item::MacroCall(_) => add(node, Kind::Other, passed_names(node)),
            _ => add(node, Kind::Other, own_name(node)),
        }
    }
    definitions
}

/// A leaf mentions each part of its path.
fn import(file: FileId, leaf: &UseTree) -> Option<Definition> {
    if leaf.use_tree_list().is_some() {
        return None;
    }
    let mut prefixes: Vec<ast::Path> =
        leaf.syntax().ancestors().filter_map(UseTree::cast).filter_map(|it| it.path()).collect();
    prefixes.reverse();
    let segments = prefixes.iter().flat_map(|path| path.segments()).filter_map(|segment| segment.name_ref());
    let parts: Vec<String> = segments.map(|name| plain(&name.to_string())).filter(|name| name != "self").collect();
    let mentions = parts.iter().enumerate().map(|(index, name)| Mention {
        name: name.clone(),
        qualifier: index.checked_sub(1).map_or(Qualifier::None, |parent| Qualifier::Path(parts[parent].clone())),
        followed_by: if index == 0 && parts.len() == 1 { Follower::Braces } else { Follower::Path },
    });
    let name = match leaf.rename() {
        Some(rename) => rename.name().map(|name| name.to_string()),
        None => parts.last().cloned().filter(|_| leaf.star_token().is_none()),
    };
    let (node, names) = (leaf.syntax().clone(), Vec::from_iter(name));
    Some(Definition { file, node, kind: Kind::Import, names, mentions: mentions.collect() })
}

/// Reads tokens rather than syntax, to see into macros too.
fn mentions(node: &SyntaxNode) -> BTreeSet<Mention> {
    let mut tokens = tokens(node);
    // What a derive adds to a type runs only for code that names the trait's crate itself.
    if ast::Adt::can_cast(node.kind()) {
        tokens.retain(|token| !token.parent_ancestors().any(|it| ast::Attr::can_cast(it.kind())));
    }
    // Inside a macro, `::` and `..` come as two tokens.
    let texts: Vec<&str> =
        tokens.iter().flat_map(|it| if it.text() == "::" { vec![":", ":"] } else { vec![it.text()] }).collect();
    let is_name = |text: &str| {
        text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') && !text.ends_with(['"', '\'', '#'])
    };
    let mention = |(index, name): (usize, &&str)| {
        let (before, after) = (&texts[..index], &texts[index + 1..]);
        let followed_by = match after {
            [":", ":", "{", ..] => Follower::Braces,
            [":", ":", ..] => Follower::Path,
            ["!", "(" | "[" | "{", ..] => Follower::Bang,
            _ => Follower::Other,
        };
        let qualifier = match before {
            [.., "fn"] => return None,
            [.., ".", "."] => Qualifier::None,
            [.., "."] if followed_by == Follower::Other && after.first() != Some(&"(") => return None,
            [.., "."] => Qualifier::Receiver,
            [.., path, ":", ":"] => Qualifier::Path((*path).to_owned()),
            _ => Qualifier::None,
        };
        Some(Mention { name: plain(name), qualifier, followed_by })
    };
    texts.iter().enumerate().filter(|(_, text)| is_name(text)).filter_map(mention).collect()
}

fn tokens(node: &SyntaxNode) -> Vec<SyntaxToken> {
    node.descendants_with_tokens().filter_map(|part| part.into_token()).filter(|it| !it.kind().is_trivia()).collect()
}

fn plain(name: &str) -> String {
    name.trim_start_matches("r#").to_owned()
}

fn own_name(node: &SyntaxNode) -> Vec<String> {
    Vec::from_iter(node.children().find_map(ast::Name::cast).map(|name| plain(&name.to_string())))
}

fn declared_names(node: &SyntaxNode) -> Vec<String> {
    node.descendants().filter(|it| ast::ExternItem::can_cast(it.kind())).flat_map(|it| own_name(&it)).collect()
}

fn function_names(node: &SyntaxNode) -> Vec<String> {
    tokens(node).windows(2).filter(|pair| pair[0].text() == "fn").map(|pair| plain(pair[1].text())).collect()
}

fn every_name(node: &SyntaxNode) -> Vec<String> {
    let names = tokens(node).into_iter().filter(|token| token.kind() == SyntaxKind::IDENT);
    Vec::from_iter(names.map(|token| plain(token.text())).collect::<BTreeSet<_>>())
}

/// The names that a macro call may define: its arguments, outside the bodies of the functions among them.
fn passed_names(call: &SyntaxNode) -> Vec<String> {
    let is_body = |tree: &SyntaxNode| {
        let earlier = std::iter::successors(tree.prev_sibling_or_token(), |part| part.prev_sibling_or_token());
        tree.first_token().is_some_and(|first| first.text() == "{")
            && earlier.filter_map(|part| part.into_token()).any(|token| token.text() == "fn")
    };
    let arguments = call.children().filter(|child| ast::TokenTree::can_cast(child.kind())).flat_map(|it| tokens(&it));
    let names = arguments.filter(|it| {
        it.kind() == SyntaxKind::IDENT && !it.parent_ancestors().take_while(|it| it != call).any(|it| is_body(&it))
    });
    names.map(|token| plain(token.text())).collect()
}
