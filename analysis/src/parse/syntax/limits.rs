//! Refuses text that would overflow the stack of the parser, which has no limit of its own.

use ra_ap_syntax::T;

use super::Refusal;
use super::lexemes::Lexeme;

/// The largest source file, in bytes.
const MAX_FILE_BYTES: usize = 64 << 20;
/// The deepest nesting, counting brackets and the operators of one unbroken chain.
const MAX_NESTING: usize = 3000;

pub(super) fn check_size(text: &str) -> Result<(), Refusal> {
    if text.len() > MAX_FILE_BYTES {
        return Err((0, format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

pub(super) fn check_nesting(lexemes: &[Lexeme]) -> Result<(), Refusal> {
    if lexemes.len() <= MAX_NESTING {
        return Ok(());
    }
    let mut outer: Vec<usize> = Vec::new();
    let (mut depth, mut after_block) = (0, false);
    for &Lexeme { kind, end, .. } in lexemes {
        let floor = || outer.last().map_or(0, |base| base + 1);
        match kind {
            T![else] | T![as] | T![return] | T![break] | T![move] | T![box] => depth += 1,
            T![:] => {}
            T![,] | T![;] => depth = floor(),
            T!['('] | T!['['] | T!['{'] => {
                outer.push(depth);
                depth += 1;
            }
            T![')'] | T![']'] | T!['}'] => depth = outer.pop().unwrap_or(0) + 1,
            // A word or an attribute after a closing brace starts the next item, statement or arm.
            _ if matches!(kind, T![#] | T![_]) || kind.is_any_identifier() || kind.is_literal() => {
                depth = if after_block { floor() } else { depth }
            }
            _ => depth += 1,
        }
        after_block = kind == T!['}'];
        if depth > MAX_NESTING {
            return Err((end as usize, format!("the code nests more than {MAX_NESTING} levels deep")));
        }
    }
    Ok(())
}
