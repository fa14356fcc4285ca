//! Recognizes code that runs only to report an error or to help with debugging.

use std::collections::HashMap;

use alloctune_analysis::{FileId, Sources, Span};
use ra_ap_syntax::ast::{self, AstNode, Expr};
use ra_ap_syntax::{SyntaxNode, TextRange};

/// Answers for the files of one analysis, and parses each at most once.
pub struct ReportingCode<'a> {
    sources: &'a Sources,
    trees: HashMap<FileId, SyntaxNode>,
}

impl<'a> ReportingCode<'a> {
    pub fn new(sources: &'a Sources) -> ReportingCode<'a> {
        ReportingCode { sources, trees: HashMap::new() }
    }

    pub fn contains(&mut self, span: Span) -> bool {
        let source = &self.sources[span.file];
        let parse = || ast::SourceFile::parse(&source.text, source.edition).syntax_node();
        let tree = self.trees.entry(span.file).or_insert_with(parse);
        tree.covering_element(TextRange::new(span.start.into(), span.end.into())).ancestors().any(only_reports)
    }
}

fn only_reports(node: SyntaxNode) -> bool {
    if let Some(block) = ast::Impl::cast(node.clone()) {
        let name = |ty: Option<ast::Type>| match ty? {
            ast::Type::PathType(ty) => last_name(ty.path()),
            _ => None,
        };
        return name(block.trait_()).as_deref() == Some("Debug")
            || name(block.self_ty()).is_some_and(|name| name.ends_with("Error"));
    }
    let Some(block) = ast::BlockExpr::cast(node) else { return false };
    let last_statement = || match block.statements().last()? {
        ast::Stmt::ExprStmt(statement) => statement.expr(),
        _ => None,
    };
    // A block that can be left earlier, such as a search that fails at its end, does real work too.
    let is_exit = |node: SyntaxNode| {
        matches!(Expr::cast(node), Some(Expr::ReturnExpr(_) | Expr::ContinueExpr(_) | Expr::BreakExpr(_)))
    };
    block.tail_expr().or_else(last_statement).is_some_and(|last| {
        let mut earlier = block.syntax().descendants().take_while(|node| node != last.syntax());
        fails(&last) && !earlier.any(is_exit)
    })
}

fn fails(expr: &Expr) -> bool {
    match expr {
        Expr::ReturnExpr(exit) => exit.expr().is_some_and(|value| fails(&value)),
        Expr::CallExpr(call) => {
            matches!(call.expr(), Some(Expr::PathExpr(callee)) if last_name(callee.path()).as_deref() == Some("Err"))
        }
        Expr::MacroExpr(inner) => {
            let name = inner.macro_call().and_then(|call| last_name(call.path()));
            matches!(name.as_deref(), Some("bail" | "panic" | "unreachable"))
        }
        _ => false,
    }
}

fn last_name(path: Option<ast::Path>) -> Option<String> {
    Some(path?.segment()?.name_ref()?.text().to_string())
}

#[cfg(test)]
mod tests {
    use alloctune_analysis::{Edition, SourceFile};

    use super::*;

    #[test]
    fn code_reports_if_it_can_only_fail_or_belongs_to_an_error_or_to_debug() {
        for (text, expected) in [
            ("fn f() { if a { let m = HERE; return Err(m); } }", true),
            ("\u{feff}fn f() {\r\n match a { _ => { HERE; anyhow::bail!(\"é\") } } }", true),
            ("impl<T> a::ScanError<T> { fn new() { HERE } }", true),
            ("impl fmt::Debug for A { fn fmt() { HERE } }", true),
            ("impl fmt::Display for A { fn fmt() { HERE } }", false),
            ("fn f() { HERE; if a { return Err(1); } Ok(()) }", false),
            ("fn f() { for a in b { if HERE { return Ok(a); } } Err(1) }", false),
        ] {
            let file = SourceFile { path: "a.rs".into(), text: text.to_owned(), edition: Edition::LATEST };
            let start = text.find("HERE").unwrap() as u32;
            let span = Span { file: FileId(0), start, end: start + 4 };
            assert_eq!(ReportingCode::new(&Sources { files: vec![file] }).contains(span), expected, "{text}");
        }
    }
}
