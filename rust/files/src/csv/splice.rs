//! Writes rows again with some cells changed, added or removed, and every other byte as it was.

use std::ops::Range;

use super::{Layout, PLAIN, QUOTE, text};
use crate::{Splicer, Text, any_byte};

/// One column of the output.
pub struct Output<V> {
    /// The input column that it takes the place of. These rise from one output to the next.
    pub source: Option<usize>,
    /// Each row's new text, which is empty for a null. Without it the source's cells stay.
    pub values: Option<V>,
}

impl Layout {
    /// `width` is the number of input columns. The bytes in `gaps`, which are whole rows in order, are left out.
    pub fn splice<'a, V: Fn(usize) -> &'a [u8]>(
        &self,
        bytes: &[u8],
        width: usize,
        outputs: &[Output<V>],
        gaps: &[Range<usize>],
        out: &mut Vec<u8>,
    ) {
        let in_place = outputs.iter().map(|output| output.source).eq((0..width).map(Some));
        let changed: Vec<_> = outputs.iter().filter_map(|output| output.source.zip(output.values.as_ref())).collect();
        let mut splicer = Splicer { bytes, done: 0, gaps, out };
        let mut later_gaps = gaps.iter().peekable();
        for row in 0..self.len() {
            let start = self.fences(row)[0] as usize;
            while later_gaps.next_if(|gap| gap.start < start).is_some() {}
            if later_gaps.peek().is_some_and(|gap| gap.start == start) {
                continue;
            }
            if !in_place || self.width(row) < width.max(2) && self.separator != PLAIN {
                self.rebuild_row(row, width, outputs, &mut splicer);
                continue;
            }
            for (column, values) in &changed {
                let cell = self.cell(row, *column).expect("the row is whole");
                splicer.skip(cell.clone());
                self.replace_cell(bytes, cell, values(row), splicer.out);
            }
        }
        splicer.copy_to(self.consumed);
        // Gaps are skipped on the way to a position past their start, so all have been by now.
        debug_assert!(splicer.gaps.is_empty());
    }

    fn rebuild_row<'a, V: Fn(usize) -> &'a [u8]>(
        &self,
        row: usize,
        width: usize,
        outputs: &[Output<V>],
        splicer: &mut Splicer,
    ) {
        let (bytes, fences) = (splicer.bytes, self.fences(row));
        splicer.skip(fences[0] as usize..fences[self.width(row).min(width)] as usize - 1);
        let out = &mut *splicer.out;
        // A short row stays short, unless a value goes into a later cell.
        let (start, mut needed) = (out.len(), out.len());
        for (index, output) in outputs.iter().enumerate() {
            out.extend((index > 0).then_some(self.separator));
            let (before, cell) = (out.len(), output.source.and_then(|source| self.cell(row, source)));
            match (&output.values, cell.clone()) {
                (Some(values), Some(cell)) => self.replace_cell(bytes, cell, values(row), out),
                (Some(values), None) => push_cell(values(row), false, self.separator, out),
                (None, cell) => out.extend_from_slice(&bytes[cell.unwrap_or_default()]),
            }
            if cell.is_some() || out.len() > before || self.width(row) >= width {
                needed = out.len();
            }
        }
        out.truncate(needed);
        if needed == start && self.width(row) <= width {
            // A row of one empty cell would read as a blank line, and be lost.
            out.extend([QUOTE; 2]);
        }
    }

    #[inline]
    fn replace_cell(&self, bytes: &[u8], cell: Range<usize>, value: &[u8], out: &mut Vec<u8>) {
        if self.separator == PLAIN {
            return out.extend_from_slice(value);
        }
        let given = &bytes[cell.clone()];
        let (is_quoted, needs_quotes) = (given.first() == Some(&QUOTE), needs_quotes(value, self.separator));
        // Only a value with a quote, or a cell with text after its closing quote, could be written another way.
        if (given.last() != Some(&QUOTE) && is_quoted || needs_quotes)
            && match text(bytes, cell) {
                Text::At(range) => &bytes[range] == value,
                Text::Unescaped(text) => text == value,
            }
        {
            return out.extend_from_slice(given);
        }
        if needs_quotes {
            return push_cell(value, true, self.separator, out);
        }
        // The quotes are always written and sometimes kept, since a branch on them could not be predicted.
        out.push(QUOTE);
        out.truncate(out.len() - usize::from(!is_quoted));
        out.extend_from_slice(value);
        out.push(QUOTE);
        out.truncate(out.len() - usize::from(!is_quoted));
    }
}

#[inline]
fn needs_quotes(value: &[u8], separator: u8) -> bool {
    any_byte(value, |byte| (byte == separator) | (byte == QUOTE) | (byte == b'\n') | (byte == b'\r'))
}

/// Appends `rows` new rows, each ended by a line feed.
pub fn write_rows<'a>(rows: usize, columns: &[impl Fn(usize) -> &'a [u8]], separator: u8, out: &mut Vec<u8>) {
    for row in 0..rows {
        for (index, column) in columns.iter().enumerate() {
            out.extend((index > 0).then_some(separator));
            push_cell(column(row), columns.len() == 1 && column(row).is_empty(), separator, out);
        }
        out.push(b'\n');
    }
}

/// Appends a cell, in quotes if it needs them or is `quoted`.
#[inline]
fn push_cell(value: &[u8], quoted: bool, separator: u8, out: &mut Vec<u8>) {
    if !quoted && !needs_quotes(value, separator) {
        return out.extend_from_slice(value);
    }
    out.push(QUOTE);
    let mut done = 0;
    for at in memchr::memchr_iter(QUOTE, value) {
        out.extend_from_slice(&value[done..=at]);
        done = at;
    }
    out.extend_from_slice(&value[done..]);
    out.push(QUOTE);
}
