//! Lowers the macros of std and of well-known crates, whose definitions are not read.

use ra_ap_syntax::SyntaxKind::TRUE_KW;
use ra_ap_syntax::ast;

use super::Lowerer;
use super::macros::{AS_ELEMENTS, AS_ITEMS, AS_VALUE};
use crate::Span;
use crate::parse::syntax::Syntax;
use crate::parse::tokens::{Frame, Token, Tree, each_token};
use crate::tree::{Expr, ExprId, Gate, ItemKind, Literal, Location, Name, Root, TypeKind, TypeRef};

const LOGGERS: &[&str] = &["log", "tracing"];
const ERROR_CRATES: &[&str] = &["anyhow", "eyre", "color_eyre"];

/// The name under which std.rs.txt may model a macro that comes from std or from one of these crates.
pub(super) fn model_name<'n>(name: &'n str, crates: &[&str]) -> &'n str {
    let (providers, model): (&[&str], &str) = match name {
        "trace" | "debug" | "info" | "warn" | "error" => (LOGGERS, "__log"),
        "anyhow" | "eyre" | "format_err" => (ERROR_CRATES, "__error"),
        "bail" => (ERROR_CRATES, "__bail"),
        "ensure" => (ERROR_CRATES, "__ensure"),
        "criterion_group" => (&["criterion"], "__criterion_group"),
        "criterion_main" => (&["criterion"], "__criterion_main"),
        "assert_matches" => (&["matches", "assert_matches"], "__assert_matches"),
        "smallvec" => (&["smallvec"], "__smallvec"),
        "indoc" => (&["indoc"], "__indoc"),
        _ => return name,
    };
    if providers.iter().any(|it| crates.contains(it)) { model } else { name }
}

impl Lowerer<'_> {
    pub(super) fn include(&mut self, call: Syntax) -> Option<()> {
        let [file] = &self.input(call)[..] else { return None };
        let path = self.setting.path.with_file_name(file.text().strip_prefix('"')?.strip_suffix('"')?);
        self.out.includes.push((self.span(call), path));
        Some(())
    }

    pub(super) fn thread_locals(&mut self, input: &[Tree], call: Span) -> Option<()> {
        let frame: Frame = if input.last()?.text() == ";" { AS_ITEMS } else { (&[], &[";"]) };
        self.reparse(input, frame, call, |this, root| {
            for item in root.all::<ast::Item>() {
                this.item(item, None);
                let at = this.locate(item);
                let mut key = this.simple_path(Root::Std, "LocalKey", at);
                if let ItemKind::Const { ty, .. } = &mut this.out.unit.items.last_mut()?.kind {
                    key.segments[0].args.push((**ty).clone());
                    **ty = TypeRef { kind: TypeKind::Path(key), at };
                }
            }
            Some(())
        })
    }

    /// Records the condition of each branch of `cfg_if! { if #[cfg(..)] {..} else {..} }`, and returns the branches.
    fn cfg_branches<'t>(&mut self, input: &'t [Tree]) -> Option<Vec<&'t Tree>> {
        let (mut earlier, mut branches): (Vec<String>, Vec<&Tree>) = Default::default();
        for (at, branch) in input.iter().enumerate().filter(|(_, tree)| tree.text() == "{") {
            let mut own = String::from("all");
            let condition = input[..at].last()?.inside().and_then(<[Tree]>::last);
            each_token(condition.map(std::slice::from_ref).unwrap_or_default(), &mut |token| own.push_str(&token.text));
            own.extend(condition.is_none().then_some("()"));
            let Tree::Group(group) = branch else { return None };
            let span = group.open.at?.span.to(group.close.at?.span);
            let predicate = format!("all({own},not(any({})))", earlier.join(",")).into();
            self.out.unit.gates.push(Gate { span, predicate });
            earlier.push(own);
            branches.push(branch);
        }
        Some(branches)
    }

    pub(super) fn conditional_items(&mut self, input: &[Tree], call: Span) -> Option<()> {
        self.cfg_branches(input)?.into_iter().try_for_each(|branch| {
            self.reparse(branch.inside()?, AS_ITEMS, call, |this, root| {
                this.items(root, None);
                Some(())
            })
        })
    }

    /// `cfg_if!` with a value counts as an `if`. One whose branches declare variables for later code is left opaque.
    fn conditional_value(&mut self, input: &[Tree], call: Span) -> Option<ExprId> {
        let branches = self.cfg_branches(input)?;
        if branches
            .iter()
            .any(|branch| branch.inside().and_then(<[Tree]>::last).is_none_or(|last| matches!(last.text(), ";" | "{")))
        {
            return None;
        }
        let is_condition = |tree: &&Tree| tree.text() != "[";
        let chain = input.iter().filter(is_condition).map(|tree| match tree.text() {
            "#" => Tree::Leaf(Token::made_up(TRUE_KW, "true")),
            _ => tree.clone(),
        });
        self.reparse(&chain.collect::<Vec<Tree>>(), AS_VALUE, call, |this, root| {
            Some(this.expr(root.descendants().find(|it| it.is::<ast::Expr>())?))
        })
    }

    pub(super) fn std_macro(&mut self, name: &Name, input: &[Tree], at: Location) -> Option<ExprId> {
        let first = self.next_expr();
        let expr = match name.as_str() {
            "vec" => Expr::Vec(self.reparse(input, AS_ELEMENTS, at.span, |this, root| {
                Some(this.expr(root.descendants().find(|it| it.is::<ast::Expr>())?))
            })?),
            "stringify" | "concat" | "env" | "file" | "module_path" | "include_str" => {
                self.freeze(input);
                Expr::Literal(Literal::Str)
            }
            "cfg_if" => Expr::Expansion(self.conditional_value(input, at.span)?),
            "include_bytes" => Expr::Literal(Literal::Bytes),
            "line" | "column" => Expr::Literal(Literal::Int(None)),
            "cfg" => Expr::Literal(Literal::Bool),
            _ => self.format_macro(name, input, at)?,
        };
        Some(self.add_expr(expr, first, at))
    }
}
