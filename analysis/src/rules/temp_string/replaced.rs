//! Text that a chain of `replace` calls copies at each link, even where there is nothing to replace.

use std::iter::successors;

use crate::edit::{Draft, Names};
use crate::facts::Code;
use crate::rules::Report;
use crate::tree::{Expr, ExprId, Literal, MethodCall};

/// A `replace` of one literal by another.
fn link<'a>(code: Code<'a>, expr: ExprId) -> Option<&'a MethodCall> {
    let is_literal = |&arg: &ExprId| matches!(code.body[arg], Expr::Literal(Literal::Str | Literal::Char));
    let call = code.std_method(expr, &["replace"]).filter(|_| code.std_type(expr) == Some("String"))?;
    (call.args.len() == 2 && call.args.iter().all(is_literal) && code.body.is_editable(expr)).then_some(call)
}

/// `text.replace('&', "&amp;").replace('<', "&lt;")`
pub(super) fn replaced(code: Code, expr: ExprId, names: &mut Names) -> Option<Report> {
    let last = link(code, expr)?;
    // The first link stays, since it makes the one copy that is needed.
    let links = successors(Some(last), |call| link(code, call.receiver));
    let later: Vec<&MethodCall> = links.take_while(|call| link(code, call.receiver).is_some()).collect();
    let first = later.last()?.receiver;
    if !code.may_become_block(expr)
        || !code.may_run_often(expr)
        || !code.temporaries(first).all(|it| code.facts.is_inert(&code.typed[it]))
        || code.awaits(expr)
    {
        return None;
    }
    let fix = code.may_change_capacity(expr).and_then(|()| {
        let mut draft = Draft::new(code.facts, "copy the text only where there is something to replace");
        let text = names.fresh(&["replaced"]);
        let mut lines = vec![format!("let mut {text} = {};", code.bare_text(first))];
        for call in later.iter().rev() {
            let (from, to) = (code.text(call.args[0]), code.text(call.args[1]));
            lines.push(format!("if {text}.contains({from}) {{"));
            lines.extend([format!("    {text} = {text}.replace({from}, {to});"), "}".to_owned()]);
        }
        lines.push(text);
        draft.witness(code.editable(first)?, "std_string");
        draft.replace_with_lines(code, expr, &lines)?;
        draft.finish()
    });
    let message = "each `replace` copies this text, even if it finds nothing".to_owned();
    Some(code.report(expr, "replaced", message, "allocated, copied and freed", fix))
}
