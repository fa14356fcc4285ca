//! Reads the values of literals and the meanings of operators.

use ra_ap_syntax::SyntaxKind::{self, *};
use ra_ap_syntax::T;
use ra_ap_syntax::ast::{LogicOp, Ordering};
use ra_ap_syntax::unescape::unescape_str;

use crate::parse::syntax::Syntax;
use crate::tree::{ArithOp, BinaryOp, CmpOp, Literal};

/// The literal that an expression is, if it is one.
pub(super) fn literal(expr: Syntax) -> Option<Literal> {
    let token = literal_token(expr)?;
    Some(match token.kind() {
        STRING => Literal::Str,
        BYTE_STRING => Literal::Bytes,
        C_STRING => Literal::CStr,
        INT_NUMBER => number(token.text()),
        FLOAT_NUMBER => Literal::Float,
        CHAR => Literal::Char,
        BYTE => Literal::Byte,
        _ => Literal::Bool,
    })
}

fn literal_token(expr: Syntax<'_>) -> Option<Syntax<'_>> {
    (expr.kind() == LITERAL).then(|| expr.children().last())?
}

fn number(text: &str) -> Literal {
    let (radix, text) = match text.split_at_checked(2) {
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0x", rest)) => (16, rest),
        _ => (10, text),
    };
    let starts_suffix = |it: char| it.is_ascii_alphabetic() && !it.is_digit(radix);
    let (digits, suffix) = text.split_at(text.find(starts_suffix).unwrap_or(text.len()));
    let append = |value: u64, digit: char| value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into());
    match suffix.starts_with('f') {
        true => Literal::Float,
        false => Literal::Int(digits.chars().filter(|&it| it != '_').try_fold(0, append)),
    }
}

/// The value of an expression that is a string literal.
pub(super) fn string_value(expr: Syntax) -> Option<String> {
    let text = literal_token(expr).filter(|token| token.kind() == STRING)?.text();
    let (prefix, rest) = text.split_once('"')?;
    let inside = rest.rsplit_once('"')?.0;
    if !prefix.is_empty() || !inside.contains('\\') {
        return Some(inside.to_owned());
    }
    let mut characters = Vec::new();
    unescape_str(inside, |_, character| characters.push(character.ok()));
    characters.into_iter().collect()
}

/// The operator of a token, unless that is plain assignment.
pub(super) fn operator(token: SyntaxKind) -> Option<BinaryOp> {
    let ordered = |ordering, strict| BinaryOp::CmpOp(CmpOp::Ord { ordering, strict });
    let arithmetic =
        |op, plain| if token == plain { BinaryOp::ArithOp(op) } else { BinaryOp::Assignment { op: Some(op) } };
    Some(match token {
        T![||] => BinaryOp::LogicOp(LogicOp::Or),
        T![&&] => BinaryOp::LogicOp(LogicOp::And),
        T![==] | T![!=] => BinaryOp::CmpOp(CmpOp::Eq { negated: token == T![!=] }),
        T![<] | T![<=] => ordered(Ordering::Less, token == T![<]),
        T![>] | T![>=] => ordered(Ordering::Greater, token == T![>]),
        T![+] | T![+=] => arithmetic(ArithOp::Add, T![+]),
        T![*] | T![*=] => arithmetic(ArithOp::Mul, T![*]),
        T![-] | T![-=] => arithmetic(ArithOp::Sub, T![-]),
        T![/] | T![/=] => arithmetic(ArithOp::Div, T![/]),
        T![%] | T![%=] => arithmetic(ArithOp::Rem, T![%]),
        T![<<] | T![<<=] => arithmetic(ArithOp::Shl, T![<<]),
        T![>>] | T![>>=] => arithmetic(ArithOp::Shr, T![>>]),
        T![^] | T![^=] => arithmetic(ArithOp::BitXor, T![^]),
        T![|] | T![|=] => arithmetic(ArithOp::BitOr, T![|]),
        T![&] | T![&=] => arithmetic(ArithOp::BitAnd, T![&]),
        _ => return None,
    })
}
