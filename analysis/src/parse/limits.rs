//! Refuses text that would overflow the stack of the parser, which has no limit of its own.

use ra_ap_rustc_lexer::{FrontmatterAllowed, TokenKind, tokenize};

/// The largest source file, in bytes.
pub(super) const MAX_FILE_BYTES: usize = 64 << 20;
/// The deepest nesting, counting brackets and the operators of one unbroken chain.
pub(super) const MAX_NESTING: usize = 3000;

/// The offset at which `text` first nests too deeply.
pub(super) fn too_deep(text: &str) -> Option<usize> {
    // A bracket or an operator is at least one byte.
    if text.len() <= MAX_NESTING {
        return None;
    }
    let mut outer: Vec<usize> = Vec::new();
    let (mut depth, mut offset, mut after_block) = (0, 0, false);
    for token in tokenize(text, FrontmatterAllowed::No) {
        let word = &text[offset..offset + token.len as usize];
        offset += word.len();
        let floor = outer.last().map_or(0, |base| base + 1);
        match token.kind {
            TokenKind::Whitespace | TokenKind::LineComment { .. } | TokenKind::BlockComment { .. } => continue,
            TokenKind::Ident if matches!(word, "else" | "as" | "return" | "break" | "move" | "box") => depth += 1,
            // A word or an attribute after a closing brace starts the next item, statement or arm.
            TokenKind::Ident | TokenKind::Literal { .. } | TokenKind::Pound if after_block => depth = floor,
            TokenKind::Ident | TokenKind::Literal { .. } | TokenKind::Pound | TokenKind::Colon => {}
            TokenKind::Comma | TokenKind::Semi => depth = floor,
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => {
                outer.push(depth);
                depth += 1;
            }
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => {
                depth = outer.pop().unwrap_or(0) + 1;
            }
            _ => depth += 1,
        }
        after_block = token.kind == TokenKind::CloseBrace;
        if depth > MAX_NESTING {
            return Some(offset);
        }
    }
    None
}
