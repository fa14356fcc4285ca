//! Lowers macro definitions and calls. A call that cannot be expanded becomes opaque, with every name that it may touch.

use std::mem;
use std::sync::Arc;

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::ast;

use super::attributes::has_attribute;
use super::known_macros::model_name;
use super::{Lowerer, TextualMacro, unraw, words_in};
use crate::Span;
use crate::parse::macro_rules::Macro;
use crate::parse::syntax::{Syntax, SyntaxTree};
use crate::parse::tokens::{Frame, Mark, SourceMap, Spelling, Tree, each_token};
use crate::tree::{Block, Body, CrateId, Expr, ExprId, ItemId, Location, Name, Origin};

/// Half of rustc's own default recursion limit.
const MAX_EXPANSION_DEPTH: usize = 64;

pub(super) const AS_ITEMS: Frame = (&[], &[]);
const AS_MEMBERS: Frame = (&["impl", "X", "{"], &["}"]);
const AS_STATEMENTS: Frame = (&["const", "_", ":", "_", "=", "{"], &["}", ";"]);
pub(super) const AS_VALUE: Frame = (&["const", "_", ":", "_", "="], &[";"]);
pub(super) const AS_ELEMENTS: Frame = (&["const", "_", ":", "_", "=", "["], &["]", ";"]);
pub(super) const AS_PATTERN: Frame = (&["const", "_", ":", "_", "=", "{", "let"], &["=", "_", ";", "}", ";"]);

fn macro_name(call: Syntax) -> Name {
    call.child(PATH).and_then(|path| path.child(PATH_SEGMENT)).map(|segment| unraw(segment.text())).unwrap_or_default()
}

/// Whether a definition lies in a block, or in an inline module that shows it to no other file.
fn stays_within_file(rules: Syntax, name: &Name) -> bool {
    let is_closed = |module: Syntax| {
        let lets_out = |node: Syntax| match node.kind() {
            USE => words_in(node.text()).any(|word| word == *name),
            MACRO_CALL => macro_name(node) == "include",
            kind => kind == MODULE && !node.has(ITEM_LIST),
        };
        let inner_use = module.child(ITEM_LIST).is_some_and(|items| has_attribute(items, "macro_use"));
        !has_attribute(module, "macro_use") && !inner_use && !module.descendants().any(lets_out)
    };
    rules.ancestors().any(|around| around.kind() == STMT_LIST || (around.kind() == MODULE && is_closed(around)))
}

/// Whether it is a `vec!` or a `format!`, or a macro that expands to one.
fn is_buffer_macro(body: &Body, expr: ExprId) -> bool {
    match &body[expr] {
        Expr::Expansion(inner) => is_buffer_macro(body, *inner),
        Expr::Format(format) => format.name == "format",
        other => matches!(other, Expr::Vec(_)),
    }
}

impl Lowerer<'_> {
    pub(super) fn define_macro(&mut self, rules: Syntax) {
        let (Some(name), Some(body)) = (rules.child(NAME), rules.child(TOKEN_TREE)) else { return };
        let span = self.span(rules);
        let definition = Arc::new(Macro {
            name: unraw(name.text()),
            krate: self.setting.krate,
            span,
            is_exported: has_attribute(rules, "macro_export"),
            is_conditional: has_attribute(rules, "cfg"),
            trees: self.map.trees(body),
        });
        if definition.is_exported {
            self.out.unit.exported_macros.push(span);
        }
        if definition.is_exported || !stays_within_file(rules, &definition.name) {
            self.out.macros.push(definition.clone());
        }
        self.textual.push(TextualMacro { definition, visible_locals: self.open.visible.len() });
    }

    /// The workspace's definitions that a macro name may stand for, each with the variables that it can see.
    fn definitions(&mut self, name: &Name) -> Vec<(Arc<Macro>, usize)> {
        let earlier = self.textual.iter().rev().filter(|it| it.definition.name == *name);
        let mut found: Vec<(Arc<Macro>, usize)> = Vec::new();
        for textual in earlier {
            found.push((textual.definition.clone(), textual.visible_locals));
            if !textual.definition.is_conditional {
                break;
            }
        }
        if found.is_empty() {
            let visible = self.setting.macros.visible(name, self.setting.krate, &self.setting.dependencies);
            self.out.lookups.insert(name.clone(), visible.len());
            found.extend(visible.into_iter().map(|definition| (definition, 0)));
        }
        if found.is_empty() { self.modelled(model_name(name, &self.setting.foreign_crates)) } else { found }
    }

    fn modelled(&self, name: &str) -> Vec<(Arc<Macro>, usize)> {
        self.setting.macros.visible(name, CrateId::STD, &[]).into_iter().map(|definition| (definition, 0)).collect()
    }

    pub(super) fn input(&self, call: Syntax) -> Vec<Tree> {
        call.child(TOKEN_TREE).map(|tree| self.map.trees(tree)).unwrap_or_default()
    }

    /// Parses `trees` within `frame`, and hands the result to `lower` with positions mapped back to the tokens' own.
    pub(super) fn reparse<T>(
        &mut self,
        trees: &[Tree],
        frame: Frame,
        call: Span,
        lower: impl FnOnce(&mut Self, Syntax) -> Option<T>,
    ) -> Option<T> {
        if self.expansion_depth >= MAX_EXPANSION_DEPTH {
            return None;
        }
        let (text, lexemes, spelling) = Spelling::new(trees, frame, call, self.setting.edition);
        let tree = SyntaxTree::parse(&text, lexemes).ok()?;
        let outer = mem::replace(&mut self.map, SourceMap::Spelled(spelling));
        self.expansion_depth += 1;
        let result = lower(self, tree.root());
        self.expansion_depth -= 1;
        self.map = outer;
        result
    }

    /// The dependency that a call's path starts with, if that is no member.
    fn foreign_crate<'t>(&self, call: Syntax<'t>) -> Option<&'t str> {
        let first = call.child(PATH)?.child(PATH)?.descendants().find(|it| it.kind() == PATH_SEGMENT)?;
        Some(first.text().trim_start_matches(':').trim()).filter(|name| self.setting.foreign_crates.contains(name))
    }

    /// Expands a call of a `macro_rules!` macro that has exactly one possible definition.
    pub(super) fn expand<T>(
        &mut self,
        call: Syntax,
        frame: Frame,
        lower: impl FnOnce(&mut Self, Syntax) -> Option<T>,
    ) -> Option<T> {
        let name = macro_name(call);
        let definitions = match self.foreign_crate(call) {
            None => self.definitions(&name),
            Some(krate) => self.modelled(Some(model_name(&name, &[krate])).filter(|&model| name != model)?),
        };
        let [(definition, visible_locals)] = &definitions[..] else { return None };
        if self.fuel == 0 {
            return None;
        }
        self.marks.push(*visible_locals);
        let trees = definition.expand(&self.input(call), Mark(self.marks.len() as u32 - 1), self.setting.krate)?;
        each_token(&trees, &mut |_| self.fuel = self.fuel.saturating_sub(1));
        self.reparse(&trees, frame, self.span(call), lower)
    }

    /// Notes where a call ends in a macro's definition, if it makes a `Vec` or a `String` whatever the arguments are.
    pub(super) fn note_closing_bracket(&mut self, id: ExprId, node: Syntax) -> ExprId {
        let body = &self.open.body;
        if body.node(id).at.origin != Origin::Assembled {
            return id;
        }
        let name = match &body[id] {
            _ if is_buffer_macro(body, id) => node.child(MACRO_CALL).and_then(|call| call.child(PATH)?.last_name()),
            Expr::Method(call) if matches!(&*call.name, "to_string" | "to_vec") => node.child(NAME_REF),
            Expr::Call { .. } => node.expr().filter(|callee| words_in(callee.text()).eq(["String", "from"])),
            _ => None,
        };
        let in_definition = |part: Syntax| Some(self.locate(part)).filter(|at| at.origin == Origin::Definition);
        let bracket = name.and_then(in_definition).and_then(|_| in_definition(node.descendants().last()?));
        self.open.body.closing_brackets.extend(bracket.map(|at| (id, at.span)));
        id
    }

    /// Every identifier in the call and in the macros that it may reach, whose bodies may then not be edited.
    fn reachable_words(&mut self, call: Syntax) -> Vec<Name> {
        let mut words: Vec<Name> = Vec::new();
        let mut macros: Vec<Name> = vec![macro_name(call)];
        let input = self.input(call);
        self.freeze(&input);
        collect_words(&input, &mut words, &mut macros);
        let mut next = 0;
        while let Some(name) = macros.get(next).cloned() {
            next += 1;
            for (definition, _) in self.definitions(&name) {
                self.out.unit.frozen.push(definition.span);
                collect_words(&definition.trees, &mut words, &mut macros);
            }
        }
        words.push(macro_name(call));
        words.sort_unstable();
        words.dedup();
        words
    }

    pub(super) fn freeze(&mut self, trees: &[Tree]) {
        let frozen = &mut self.out.unit.frozen;
        each_token(trees, &mut |token| match (token.at, frozen.last_mut()) {
            (Some(at), Some(last)) if (last.file, last.end) == (at.span.file, token.follows) => last.end = at.span.end,
            (Some(at), _) if at.origin != Origin::Assembled => frozen.push(at.span),
            _ => {}
        });
    }

    pub(super) fn opaque_item(&mut self, call: Syntax) {
        let words = self.reachable_words(call);
        self.out.unit.opaque.push((self.span(call), words));
    }

    pub(super) fn opaque_expr(&mut self, words: Vec<Name>, at: Location) -> ExprId {
        let first = self.next_expr();
        let named: Vec<_> =
            self.open.visible.iter().filter(|(_, it)| words.contains(&self.open.body[*it].name)).copied().collect();
        for (_, local) in named {
            self.add_expr(Expr::Local(local), self.next_expr(), Location { origin: Origin::Assembled, ..at });
        }
        self.add_expr(Expr::Opaque(words.into()), first, at)
    }

    pub(super) fn item_macro(&mut self, call: Syntax, parent: Option<ItemId>) {
        let lower = |this: &mut Self, root: Syntax| {
            let list =
                if parent.is_some() { root.descendants().find(|it| it.kind() == ASSOC_ITEM_LIST)? } else { root };
            this.items(list, parent);
            Some(())
        };
        let frame = if parent.is_some() { AS_MEMBERS } else { AS_ITEMS };
        let span = self.span(call);
        let understood = self.expand(call, frame, lower).or_else(|| match macro_name(call).as_str() {
            "thread_local" => self.thread_locals(&self.input(call), span),
            "cfg_if" => self.conditional_items(&self.input(call), span),
            "include" => self.include(call),
            _ => None,
        });
        if understood.is_none() {
            self.opaque_item(call);
        }
    }

    /// Splices a macro statement into `block`, so that the variables that it declares stay in scope.
    pub(super) fn statement_macro(&mut self, statement: Syntax, block: &mut Block) -> bool {
        let Some(call) = statement.child(MACRO_EXPR).and_then(|inner| inner.child(MACRO_CALL)) else { return false };
        self.gate(call);
        if macro_name(call) == "thread_local" {
            self.scope = self.new_scope(Some(self.scope), false, self.span(statement));
            self.item_macro(call, None);
            return true;
        }
        let at = Location { origin: Origin::Assembled, ..self.locate(statement) };
        let spliced = self.expand(call, AS_STATEMENTS, |this, root| {
            this.statements(root.descendants().find(|it| it.is::<ast::StmtList>())?, block);
            if let Some(tail) = block.tail.take() {
                block.statements.push(this.add_expr(Expr::Statement(tail), this.open.body.node(tail).first, at));
            }
            Some(())
        });
        spliced.is_some()
    }

    pub(super) fn expr_macro(&mut self, call: Option<Syntax>, at: Location) -> ExprId {
        let Some(call) = call else { return self.opaque_expr(Vec::new(), at) };
        self.gate(call);
        let name = macro_name(call);
        let may_be_stds = self.foreign_crate(call).is_none() || name == "cfg_if";
        let understood = if may_be_stds && self.definitions(&name).is_empty() {
            self.std_macro(&name, &self.input(call), at)
        } else {
            let first = self.next_expr();
            let lower = |this: &mut Self, root: Syntax| {
                let block = root.descendants().find(|it| it.is::<ast::BlockExpr>())?;
                // A lone expression keeps its place and temporaries.
                let lone =
                    block.child(STMT_LIST).filter(|list| list.first::<ast::Stmt>().is_none()).and_then(Syntax::expr);
                Some(this.expr(lone.unwrap_or(block)))
            };
            self.expand(call, AS_STATEMENTS, lower).map(|inner| self.add_expr(Expr::Expansion(inner), first, at))
        };
        understood.unwrap_or_else(|| {
            let words = self.reachable_words(call);
            self.opaque_expr(words, at)
        })
    }
}

fn collect_words(trees: &[Tree], words: &mut Vec<Name>, macros: &mut Vec<Name>) {
    let mut previous: Option<&str> = None;
    each_token(trees, &mut |token| {
        if token.is_word() {
            words.push(unraw(&token.text));
        } else if token.kind == STRING {
            // A template may name variables, and `{:p}` shows an address.
            let holes = token.text.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
            words.extend(holes.flat_map(|(hole, _)| words_in(hole).chain(hole.ends_with('p').then(|| "ptr".into()))));
        } else if let Some(name) = previous.filter(|name| token.text == "!" && !macros.iter().any(|it| it == name)) {
            macros.push(name.into());
        } else if previous.is_some_and(|word| word == "as") && token.text == "*" {
            words.push("ptr".into());
        }
        previous = token.is_word().then_some(token.text.as_str());
    });
}
