//! Which edits can be applied together.

use std::collections::HashMap;

use alloctune_analysis::{Edit, FileId, Span};

/// The edits of the candidates that were admitted to one set.
#[derive(Debug, Default)]
pub struct Claims<'a> {
    by_file: HashMap<FileId, Vec<&'a Edit>>,
}

impl<'a> Claims<'a> {
    /// Claims all of `edits`, or none if one conflicts with a claimed edit or with another of its own.
    pub fn admit(&mut self, edits: &'a [Edit]) -> bool {
        let fits = edits.iter().enumerate().all(|(index, edit)| {
            let claimed = self.by_file.get(&edit.span().file).into_iter().flatten().copied();
            !claimed.chain(&edits[..index]).any(|other| conflict(edit, other))
        });
        if fits {
            for edit in edits {
                self.by_file.entry(edit.span().file).or_default().push(edit);
            }
        }
        fits
    }
}

/// Edits that only touch never conflict, so an insertion conflicts only with a replacement that it is strictly inside.
pub(crate) fn conflict(a: &Edit, b: &Edit) -> bool {
    let (first, second) = (a.span(), b.span());
    let overlap = first.file == second.file && first.start < second.end && second.start < first.end;
    overlap && a != b && !wraps(a, second) && !wraps(b, first)
}

fn wraps(outer: &Edit, inner: Span) -> bool {
    matches!(outer, Edit::Wrap { span, .. } if span.contains(inner))
}
