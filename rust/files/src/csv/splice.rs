//! Writes rows again with some cells changed, added or removed, and every other byte as it was.

use std::ops::Range;

use super::dialect::QUOTE;
use super::{Dialect, Layout, Quoting};
use crate::{Splicer, reserve_for_rest};

/// One column of the output.
pub struct Output<V> {
    /// The input column that it takes the place of. These rise from one output to the next.
    pub source: Option<usize>,
    /// Each row's new text, which the dialect can hold. Where there is none, the source's cell stays.
    pub values: Option<V>,
}

impl Layout {
    /// The bytes in `gaps`, which are whole rows in order, are left out.
    pub fn splice<'a, V: Fn(usize) -> Option<&'a [u8]>>(
        &self,
        bytes: &[u8],
        outputs: &[Output<V>],
        gaps: &[Range<usize>],
        out: &mut Vec<u8>,
    ) {
        let width = self.width.cells;
        let in_place = outputs.iter().map(|output| output.source).eq((0..width).map(Some));
        let changed: Vec<_> = outputs.iter().filter_map(|output| output.source.zip(output.values.as_ref())).collect();
        // A row of one cell needs care, except in plain text: it must not become a blank line.
        let least_cells = if self.dialect == Dialect::PLAIN { 1 } else { width.max(2) };
        let mut splicer = Splicer { bytes, done: 0, gaps, out };
        let mut later_gaps = gaps.iter().peekable();
        for row in 0..self.len() {
            let start = self.fences(row)[0] as usize;
            while later_gaps.next_if(|gap| gap.start < start).is_some() {}
            if later_gaps.peek().is_some_and(|gap| gap.start == start) {
                continue;
            }
            if !in_place || self.cell_count(row) < least_cells {
                self.rebuild_row(row, outputs, &mut splicer);
                continue;
            }
            for (column, values) in &changed {
                if let Some(text) = values(row) {
                    let cell = self.cell(row, *column).expect("the row is whole");
                    splicer.skip(cell.clone());
                    self.push_cell(text, &bytes[cell], splicer.out);
                }
            }
        }
        splicer.copy_to(self.consumed);
        // Gaps are skipped on the way to a position past their start, so all have been by now.
        debug_assert!(splicer.gaps.is_empty());
    }

    #[inline(always)]
    fn push_cell(&self, text: &[u8], old: &[u8], out: &mut Vec<u8>) {
        if self.is_regular {
            self.dialect.push_regular_cell(text, old, out)
        } else {
            self.dialect.push_cell(text, old, out)
        }
    }

    fn rebuild_row<'a, V: Fn(usize) -> Option<&'a [u8]>>(
        &self,
        row: usize,
        outputs: &[Output<V>],
        splicer: &mut Splicer,
    ) {
        let (bytes, fences) = (splicer.bytes, self.fences(row));
        let (cells, width) = (self.cell_count(row), self.width.cells);
        splicer.skip(fences[0] as usize..fences[cells.min(width)] as usize - 1);
        let out = &mut *splicer.out;
        // A short row stays short, unless a value goes into a later cell.
        let start = out.len();
        let mut needed = start;
        for (index, output) in outputs.iter().enumerate() {
            out.extend((index > 0).then_some(self.dialect.separator));
            let before = out.len();
            let cell = output.source.and_then(|source| self.cell(row, source));
            let old = &bytes[cell.clone().unwrap_or_default()];
            match output.values.as_ref().and_then(|values| values(row)) {
                Some(text) => self.push_cell(text, old, out),
                None => out.extend_from_slice(old),
            }
            if cell.is_some() || out.len() > before || cells >= width {
                needed = out.len();
            }
        }
        out.truncate(needed);
        if cells <= width {
            keep_from_being_blank(self.dialect, outputs.len(), start, out);
        }
    }
}

/// The row that starts at `start` would be lost if it read as a blank line.
fn keep_from_being_blank(dialect: Dialect, columns: usize, start: usize, out: &mut Vec<u8>) {
    let row = &out[start..];
    let is_blank = row.is_empty() || (columns > 1 && row.trim_ascii().is_empty() && !row.contains(&dialect.separator));
    match (is_blank, row.is_empty(), dialect.quoting) {
        (false, ..) => {}
        (true, true, Quoting::Csv | Quoting::Backslash) => out.extend([QUOTE; 2]),
        (true, ..) => out.push(dialect.separator),
    }
}

/// Appends `rows` new rows, each ended by a line feed.
pub fn write_rows<'a>(rows: usize, columns: &[impl Fn(usize) -> &'a [u8]], separator: u8, out: &mut Vec<u8>) {
    let dialect = Dialect { separator, quoting: Quoting::Csv };
    for row in 0..rows {
        let start = out.len();
        for (index, column) in columns.iter().enumerate() {
            out.extend((index > 0).then_some(separator));
            dialect.push_regular_cell(column(row), b"", out);
        }
        if columns.len() == 1 {
            keep_from_being_blank(dialect, 1, start, out);
        }
        out.push(b'\n');
        reserve_for_rest(out, row + 1, rows);
    }
}
