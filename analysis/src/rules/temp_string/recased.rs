//! Text that is put in one case only to be read. Where it is in that case already, the original will do.

use super::viewed::view_of;
use crate::edit::{Draft, Names};
use crate::facts::{Code, Frequency, RECASINGS};
use crate::rules::Report;
use crate::tree::{Expr, ExprId};
use crate::types::{Head, Prim, Sight, Ty};

/// Whether the `String` is only shown, or used as the `str` that it derefs to.
fn is_viewed(code: Code, used: ExprId) -> bool {
    let is_shown =
        |parent: ExprId| matches!(&code.body[parent], Expr::Format(format) if !format.leading.contains(&used));
    view_of(code, used).is_some() || code.body.parent(used).is_some_and(is_shown)
}

pub(super) fn recased(code: Code, made: ExprId, names: &mut Names) -> Option<Report> {
    let call = code.std_method(made, RECASINGS)?;
    let (source, (statement, block)) = (call.receiver, code.statement_of(made)?);
    let Expr::Declare(declaration) = &code.body[statement] else { return None };
    let (local, _) = code.body.simple_binding(declaration.pat)?;
    let (value, uses) = (declaration.value?, &code.body[local].uses);
    let is_owner = value == made && declaration.ty.is_none() && uses.iter().all(|&used| is_viewed(code, used));
    let is_lent = code.lent(value) == Some((made, false)) && code.typed[local].arg(0).head == Head::Prim(Prim::Str);
    let is_moved = |&used: &ExprId| code.is_moved_into_closure(used, local);
    let is_bytes = |ty: &Ty| code.facts.is_text(ty) || ty.head == Head::Slice;
    if !(is_owner || is_lent)
        || code.std_type(made) != Some("String")
        || !code.facts.is_text(code.typed[source].peeled())
        || uses.iter().any(is_moved)
        || code.temporaries(made).next().is_some()
        || code
            .body
            .children(block)
            .any(|later| later > statement && (code.disturbs(later, source) || code.awaits(later)))
        || code.frequency(made) == Frequency::Rare
        || code.facts.sighting_of_known(Sight::Address, code.krate(), is_bytes).is_some()
    {
        return None;
    }
    let fix = (|| {
        let (span, mut draft) =
            (code.editable(statement)?, Draft::new(code.facts, "copy the text only if its case changes"));
        let mut original = code.receiver_text(source);
        if !code.is_plain_place(source) {
            let name = names.fresh(&["original"]);
            draft.insert_before(
                span,
                &format!(
                    "let {name} = {};",
                    code.with_prefix(if code.typed[source].is_ref() { "" } else { "&" }, source)
                ),
            );
            original = name;
        }
        let other_case = if call.name.contains("lower") { "uppercase" } else { "lowercase" };
        let (byte, indent) = (names.fresh(&["byte"]), code.facts.model.sources.indent(span));
        let beyond = if call.name.contains("ascii") { String::new() } else { format!("!{byte}.is_ascii() || ") };
        let cow = format!("{}::borrow::Cow", code.core_path().replace("core", "alloc"));
        let choice = [
            format!("if {original}.bytes().any(|{byte}| {beyond}{byte}.is_ascii_{other_case}()) {{"),
            format!("    {cow}::Owned({original}.{}())", call.name),
            "} else {".to_owned(),
            format!("    {cow}::Borrowed(&{original}[..])"),
            "}".to_owned(),
        ];
        let choice = choice.join(&format!("\n{indent}"));
        let choice = if code.may_lack_alloc() { format!("{{ extern crate alloc; {choice} }}") } else { choice };
        if is_owner {
            draft.replace(code.editable(made)?, choice);
        } else {
            let name = names.fresh(&["recased"]);
            draft.insert_before(span, &format!("let {name} = {choice};"));
            draft.replace(code.editable(made)?, name);
        }
        for view in uses.iter().filter(|_| is_owner).filter_map(|&used| code.body.parent(used)) {
            if let Some(call) = code.std_method(view, &["as_str"]) {
                draft.replace(code.editable(view)?, code.prefixed(view, format!("&*{}", code.text(call.receiver))));
            }
        }
        draft.finish()
    })();
    let message = "this text is copied even if it is in that case already".to_owned();
    Some(code.report(made, &code.body[local].name, message, "allocated, read and freed", fix))
}
