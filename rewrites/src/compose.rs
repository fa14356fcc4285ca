//! Applies the edits of one file, and records whose text went where.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use alloctune_analysis::{Edit, SourceFile};

use crate::Error;
use crate::lines::line_ending;

/// An edit and the candidates that want it.
#[derive(Clone, Debug)]
pub(crate) struct Owned<T = Edit> {
    pub(crate) item: T,
    pub(crate) owners: Vec<usize>,
}

/// Which candidates made which bytes of a rendered file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origins {
    /// New text. A deletion is an empty range.
    written: Vec<Owned<Range<usize>>>,
    /// Whole wraps, inner ones first.
    wrapped: Vec<Owned<Range<usize>>>,
    /// Each stretch of the source that was kept, in order, with where it now starts.
    kept: Vec<(usize, Range<usize>)>,
}

impl Origins {
    /// The offset in the source of an offset in the result. New text maps to the end of what was kept before it.
    pub(crate) fn source_offset(&self, offset: usize) -> usize {
        let before = self.kept[..self.kept.partition_point(|(start, _)| *start <= offset)].last();
        before.map_or(0, |(start, source)| (source.start + (offset - start)).min(source.end))
    }

    /// The candidates that wrote text in `range`, or else those of the innermost wrap around it.
    pub(crate) fn blame(&self, range: Range<usize>) -> Vec<usize> {
        let meets = |written: &Range<usize>| {
            if written.is_empty() || range.is_empty() {
                written.start <= range.end && range.start <= written.end
            } else {
                written.start < range.end && range.start < written.end
            }
        };
        let written = self.written.iter().filter(|text| meets(&text.item));
        let mut owners: Vec<usize> = written.flat_map(|text| &text.owners).copied().collect();
        if owners.is_empty() {
            let around = self.wrapped.iter().find(|wrap| wrap.item.start <= range.start && range.end <= wrap.item.end);
            owners.extend(around.into_iter().flat_map(|wrap| &wrap.owners));
        }
        owners.sort_unstable();
        owners.dedup();
        owners
    }
}

/// Merges equal items, keeping the place of the first and the owners of all.
pub(crate) fn merge<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = Owned<T>>) -> Vec<Owned<T>> {
    let mut places: HashMap<T, usize> = HashMap::new();
    let mut merged: Vec<Owned<T>> = Vec::new();
    for Owned { item, owners } in items {
        let place = *places.entry(item.clone()).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(earlier) => earlier.owners.extend(owners),
            None => merged.push(Owned { item, owners }),
        }
    }
    merged
}

/// Applies `edits`, which all lie in `file`. An insertion at the edge of a wrap lands outside it.
pub(crate) fn compose(file: &SourceFile, edits: Vec<Owned>) -> Result<(String, Origins), Error> {
    let mut edits = merge(edits);
    // The sort is stable: insertions at one point, and wraps of one span, keep their order.
    edits.sort_by_key(|edit| {
        let span = edit.item.span();
        let has_text = span.start < span.end;
        (span.start, has_text, Reverse(span.end), has_text && matches!(edit.item, Edit::Replace { .. }))
    });
    let mut output = Output {
        source: &file.text,
        ending: line_ending(&file.text),
        consumed: 0,
        text: String::with_capacity(file.text.len()),
        origins: Origins::default(),
    };
    let mut open: Vec<(&Owned, usize)> = Vec::new();
    for edit in &edits {
        let span = edit.item.span();
        while let Some((outer, start)) = open.pop_if(|(outer, _)| outer.item.span().end <= span.start) {
            output.close(outer, start);
        }
        if let Some((outer, _)) = open.last()
            && crate::claims::conflict(&outer.item, &edit.item)
        {
            let candidates = [&outer.owners[..], &edit.owners[..]].concat();
            return Err(Error::Conflict { path: file.path.clone(), candidates });
        }
        open.push((edit, output.open(edit)));
    }
    while let Some((outer, start)) = open.pop() {
        output.close(outer, start);
    }
    output.copy_to(file.text.len());
    Ok((output.text, output.origins))
}

struct Output<'a> {
    source: &'a str,
    ending: &'a str,
    consumed: usize,
    text: String,
    origins: Origins,
}

impl Output<'_> {
    /// Returns where the edit starts in the output.
    fn open(&mut self, edit: &Owned) -> usize {
        self.copy_to(edit.item.span().range().start);
        let start = self.text.len();
        match &edit.item {
            Edit::Replace { span, text } => {
                self.write(text, &edit.owners);
                self.consumed = span.range().end;
            }
            Edit::Wrap { before, .. } => self.write(before, &edit.owners),
        }
        start
    }

    fn close(&mut self, edit: &Owned, start: usize) {
        if let Edit::Wrap { span, after, .. } = &edit.item {
            self.copy_to(span.range().end);
            self.write(after, &edit.owners);
            self.origins.wrapped.push(Owned { item: start..self.text.len(), owners: edit.owners.clone() });
        }
    }

    fn copy_to(&mut self, end: usize) {
        self.origins.kept.push((self.text.len(), self.consumed..end));
        self.text.push_str(&self.source[self.consumed..end]);
        self.consumed = end;
    }

    fn write(&mut self, text: &str, owners: &[usize]) {
        let start = self.text.len();
        // New text may quote the source, whose line endings are already the file's.
        self.text.push_str(&text.replace("\r\n", "\n").replace('\n', self.ending));
        self.origins.written.push(Owned { item: start..self.text.len(), owners: owners.to_vec() });
    }
}
