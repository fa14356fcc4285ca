//! Recognizes code that runs only to report an error or to help with debugging.

use std::path::Path;

use ra_ap_syntax::ast::{self, AstNode, Expr, HasName};
use ra_ap_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

/// A function, type, macro, module or `cfg!` with one of these words in its name is about reporting.
const WORDS: &[&str] = &[
    "debug",
    "diagnostic",
    "diagnostics",
    "dump",
    "err",
    "error",
    "errors",
    "failure",
    "failures",
    "trace",
    "warn",
    "warning",
    "warnings",
];
/// The macros that never return.
const FAILING_MACROS: &[&str] = &["bail", "panic", "todo", "unimplemented", "unreachable"];
/// The other macros, and the methods, whose arguments are a message.
const MESSENGERS: &[&str] =
    &["anyhow", "context", "dbg", "eprint", "eprintln", "expect", "info", "ok_or_else", "with_context"];

/// Whether a whole file is about reporting.
pub fn is_module(file: &Path) -> bool {
    let module = if file.ends_with("mod.rs") { file.parent().and_then(Path::file_name) } else { file.file_stem() };
    module.is_some_and(|name| has_word(&name.to_string_lossy()))
}

/// Whether the code only reports, or only builds a variable for code that does.
pub fn contains(code: &SyntaxNode) -> bool {
    is_within_report(code) || code.ancestors().filter_map(variable_built).any(|it| feeds_only_reports(&it))
}

fn is_within_report(code: &SyntaxNode) -> bool {
    code.ancestors().any(|node| only_reports(&node) == Some(true))
}

fn only_reports(node: &SyntaxNode) -> Option<bool> {
    let is_about_reports = |ty: Option<ast::Type>| match ty {
        Some(ast::Type::PathType(ty)) => last_name(ty.path()).is_some_and(|name| {
            // A `DebugLine` is no report, but a `ParseError` is.
            has_word(&name[name.rfind(char::is_uppercase).unwrap_or(0)..])
        }),
        other => matches!(other, Some(ast::Type::NeverType(_))),
    };
    let takes_message = |name: &str| has_word(name) || MESSENGERS.contains(&name) || FAILING_MACROS.contains(&name);
    Some(match node.kind() {
        SyntaxKind::IMPL => {
            let block = ast::Impl::cast(node.clone())?;
            is_about_reports(block.trait_()) || is_about_reports(block.self_ty())
        }
        SyntaxKind::FN => {
            let function = ast::Fn::cast(node.clone())?;
            has_word(function.name()?.text()) || is_about_reports(function.ret_type()?.ty())
        }
        SyntaxKind::MACRO_CALL => takes_message(&last_name(ast::MacroCall::cast(node.clone())?.path())?),
        SyntaxKind::ARG_LIST => match Expr::cast(node.parent()?)? {
            Expr::MethodCallExpr(call) => takes_message(call.name_ref()?.text()),
            Expr::CallExpr(call) => has_word(&ast::PathExpr::cast(call.expr()?.syntax().clone())?.to_string()),
            _ => false,
        },
        SyntaxKind::BLOCK_EXPR => {
            let block = ast::BlockExpr::cast(node.clone())?;
            is_switched_on_for_debugging(&block) || can_only_fail(&block)
        }
        _ => false,
    })
}

/// `if cfg!(debug_assertions) { .. }`
fn is_switched_on_for_debugging(block: &ast::BlockExpr) -> bool {
    let branch =
        block.syntax().parent().and_then(ast::IfExpr::cast).filter(|it| it.then_branch().as_ref() == Some(block));
    matches!(branch.and_then(|it| it.condition()), Some(Expr::MacroExpr(test)) if has_word(&test.to_string()))
}

fn can_only_fail(block: &ast::BlockExpr) -> bool {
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
            inner.macro_call().and_then(|call| last_name(call.path())).is_some_and(|it| FAILING_MACROS.contains(&&*it))
        }
        _ => false,
    }
}

/// The name of the variable that a `let` declares, or that a `push`, `push_str` or `+=` appends to.
fn variable_built(node: SyntaxNode) -> Option<SyntaxToken> {
    let target = match Expr::cast(node.clone()) {
        Some(Expr::MethodCallExpr(call)) if call.name_ref()?.text().starts_with("push") => call.receiver()?,
        Some(Expr::BinExpr(sum)) if sum.op_token()?.text() == "+=" => sum.lhs()?,
        _ => return ast::IdentPat::cast(ast::LetStmt::cast(node)?.pat()?.syntax().clone())?.name()?.ident_token(),
    };
    ast::PathExpr::cast(target.syntax().clone())?.path()?.as_single_name_ref()?.ident_token()
}

/// Whether its function, apart from building the variable, names it in reports and nowhere else.
fn feeds_only_reports(variable: &SyntaxToken) -> bool {
    let Some(function) = variable.parent_ancestors().find_map(ast::Fn::cast) else { return false };
    let hole = format!("{{{}", variable.text());
    let tokens = function.syntax().descendants_with_tokens().filter_map(|it| it.into_token());
    let mentions = tokens
        .filter(|it| it.text() == variable.text() || it.kind() == SyntaxKind::STRING && it.text().contains(&hole));
    let mut reads = mentions.filter(|it| it.parent_ancestors().filter_map(variable_built).all(|built| built != *it));
    let is_reported = |read: SyntaxToken| read.parent().is_some_and(|it| is_within_report(&it));
    reads.next().is_some_and(is_reported) && reads.all(is_reported)
}

/// Whether a name in snake case or camel case, or a path of such names, has one of [`WORDS`].
fn has_word(name: &str) -> bool {
    let spaced: String = name.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])).collect();
    spaced.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| WORDS.contains(&word))
}

fn last_name(path: Option<ast::Path>) -> Option<String> {
    Some(path?.segment()?.name_ref()?.text().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The code at the word `HERE`.
    fn marked(text: &str) -> SyntaxNode {
        let tree = ast::SourceFile::parse(text, ra_ap_syntax::Edition::LATEST).tree();
        crate::leads::node_at(&tree, ra_ap_syntax::TextRange::at((text.find("HERE").unwrap() as u32).into(), 4.into()))
    }

    #[test]
    fn code_reports_if_it_can_only_fail_or_makes_a_message() {
        for text in [
            "fn f() { if a { let m = g(HERE); h(m); return Err(1); } }",
            "fn f() {\r\n match a { _ => { HERE; anyhow::bail!(\"é\") } } }",
            "impl<T> a::ScanError<T> { fn new() { HERE } }",
            "impl fmt::Debug for A { fn fmt() { HERE } }",
            "fn f() -> ParseError { HERE }",
            "fn print_failure() { HERE }",
            "fn f() { a.map_err(|_| HERE)?; g() }",
            "fn f() { log::info!(\"{}\", HERE); }",
            "fn f() { g(Error::new(HERE)) }",
            "fn f() { if cfg!(debug_assertions) { HERE } }",
            "fn f() { let m = HERE; g(); warn!(\"{m}\"); }",
            "fn f() { let mut m = g(); for a in b { m.push_str(HERE); } shell.warn(m); }",
        ] {
            assert!(contains(&marked(text)), "{text}");
        }
    }

    #[test]
    fn code_beside_a_report_does_real_work() {
        for text in [
            "impl fmt::Display for A { fn fmt() { HERE } }",
            "impl DebugLine { fn parse() { HERE } }",
            "fn terror() -> Result<A, Error> { HERE }",
            "fn f() { HERE; if a { return Err(1); } Ok(()) }",
            "fn f() { for a in b { if HERE { return Ok(a); } } Err(1) }",
            "fn f() { g(HERE).map_err(h) }",
            "fn f() { if cfg!(debug_assertions) {} else { HERE } }",
            "fn f() { let m = HERE; warn!(\"{m}\"); g(m) }",
            "fn f(m: &mut String) { m.push_str(HERE); warn!(\"{m}\"); }",
        ] {
            assert!(!contains(&marked(text)), "{text}");
        }
    }

    #[test]
    fn a_module_is_named_by_its_file_or_its_folder() {
        let files = ["src/errors.rs", "src/error/mod.rs", "src/mirror.rs", "error-chain/src/lib.rs"];
        assert_eq!(files.map(|file| is_module(Path::new(file))), [true, true, false, false]);
    }
}
