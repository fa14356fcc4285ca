//! Refuses what the grammar accepts but the language does not.

use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{T, ast};

use super::{Refusal, Syntax};

pub(super) fn check(root: Syntax) -> Result<(), Refusal> {
    let first = root.descendants().find_map(|it| Some((it.range().start().into(), fault(it)?.to_owned())));
    first.map_or(Ok(()), Err)
}

fn fault(it: Syntax) -> Option<&'static str> {
    let parent = || it.parent().map_or(SOURCE_FILE, Syntax::kind);
    Some(match it.kind() {
        T![mut] if parent() == CONST => "const globals cannot be mutable",
        ATTR if it.has(T![!]) && is_operand_block(it.parent()?) => {
            "A block in this position cannot accept inner attributes"
        }
        INT_NUMBER if parent() == NAME_REF && !it.text().bytes().all(|byte| byte.is_ascii_digit()) => {
            "Tuple (struct) field access is only allowed through decimal integers with no underscores or suffix"
        }
        VISIBILITY if is_bare_restriction(it) => "incorrect visibility restriction",
        VISIBILITY if parent() == MACRO_RULES => "visibilities are not allowed on `macro_rules!` items",
        VISIBILITY if is_in_plain_trait_impl(it) => "Unnecessary visibility qualifier",
        RANGE_EXPR if it.children().last()?.kind() == T![..=] => "An inclusive range must have an end expression",
        T![self] | T![crate] if parent() == NAME_REF => return misplaced_keyword(it),
        DYN_TRAIT_TYPE | IMPL_TRAIT_TYPE => return faulty_bounds(it),
        LET_EXPR if !is_condition(it) => "`let` expressions are not supported here",
        _ => return None,
    })
}

fn is_operand_block(list: Syntax) -> bool {
    let is_body =
        |around: Syntax| matches!(around.kind(), FN | EXPR_STMT | STMT_LIST | LOOP_EXPR | WHILE_EXPR | FOR_EXPR);
    list.kind() == STMT_LIST && !list.ancestors().nth(2).is_some_and(is_body)
}

/// `pub(name)`
fn is_bare_restriction(visibility: Syntax) -> bool {
    let inner = visibility.child(VISIBILITY_INNER).filter(|inner| !inner.has(T![in]));
    inner.and_then(|inner| inner.child(PATH)?.only_name()).is_some_and(|name| name.has(IDENT))
}

/// An attribute macro may give a meaning to the visibility of a trait's member.
fn is_in_plain_trait_impl(visibility: Syntax) -> bool {
    let is_plain = |block: Syntax| block.kind() == IMPL && block.has(T![for]) && !block.has_attributes();
    visibility.ancestors().nth(3).is_some_and(is_plain)
}

fn misplaced_keyword(keyword: Syntax) -> Option<&'static str> {
    let segment = keyword.ancestors().nth(2).filter(|it| it.kind() == PATH_SEGMENT)?;
    let path = segment.parent()?;
    let is_start = !segment.has(T![::]) && !path.has(PATH);
    if keyword.kind() == T![self] {
        return (!is_start && path.parent()?.kind() == PATH)
            .then_some("The `self` keyword is only allowed at the start or at the end of a path");
    }
    let trees = path.ancestors().take_while(|it| matches!(it.kind(), PATH | USE_TREE | USE_TREE_LIST));
    let has_prefix = trees.filter(|it| it.kind() == USE_TREE).skip(1).any(|tree| tree.has(PATH));
    (!is_start || has_prefix).then_some("The `crate` keyword is only allowed as the first segment of a path")
}

fn faulty_bounds(ty: Syntax) -> Option<&'static str> {
    let (list, parent) = (ty.child(TYPE_BOUND_LIST)?, ty.parent()?);
    let is_operand = matches!(parent.kind(), REF_TYPE | PTR_TYPE)
        || (parent.kind() == RET_TYPE && parent.parent()?.kind() == FN_PTR_TYPE);
    if is_operand && (ty.has(T![dyn]) || ty.has(T![impl])) && list.all::<ast::TypeBound>().count() > 1 {
        return Some("ambiguous `+` in a type");
    }
    let has_trait = list.children().any(|bound| bound.first::<ast::Type>().is_some());
    (!has_trait).then_some("At least one trait is required for an object type")
}

fn is_condition(expr: Syntax) -> bool {
    let is_chain = |it: &Syntax| it.kind() == PAREN_EXPR || (it.kind() == BIN_EXPR && it.has(T![&&]));
    let owner = expr.ancestors().skip(1).find(|it| !is_chain(it));
    owner.is_some_and(|it| matches!(it.kind(), IF_EXPR | WHILE_EXPR | MATCH_GUARD))
}
