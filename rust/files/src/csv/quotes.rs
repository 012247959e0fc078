//! What the quotes in some rows say about how their file was written.

use std::ops::Range;

use super::dialect::{BACKSLASH, QUOTE, has_quote};
use super::{Layout, Quoting, Width};
use crate::any_byte;

#[derive(Default)]
pub struct QuoteCounts {
    /// The quoted cells.
    pub quoted: usize,
    /// Where the first of them starts that holds a quote, a separator or a line end, in a whole row.
    pub first_needing_quotes: Option<usize>,
    /// The cells that are not quoted, and have a quote that nothing escapes.
    pub stray: usize,
    pub short_rows: usize,
}

pub enum FirstQuoted {
    /// No cell is quoted.
    Nowhere,
    /// Some cell shows that the file quotes its cells.
    Credible,
    /// The only quoted cells join three or more lines that each look like a row. This is where the first starts.
    JoinsRows(usize),
}

impl Layout {
    /// Cells that join lines which each look like a row count for nothing.
    pub fn count_quotes(&self, bytes: &[u8]) -> QuoteCounts {
        let is_short = |row: usize| self.width.cells != Width::ANY.cells && self.cell_count(row) < self.width.cells;
        let mut counts =
            QuoteCounts { short_rows: (0..self.len()).filter(|&row| is_short(row)).count(), ..Default::default() };
        for (row, cell) in self.cells_with_quotes(bytes) {
            let (start, cell) = (cell.start, &bytes[cell]);
            match self.dialect.inside_quotes(cell) {
                Some(_) if self.joined_rows(bytes, row, cell) > 1 => {}
                Some(inside) => {
                    let is_special = |byte| self.dialect.ends_cell(byte) | (byte == QUOTE);
                    counts.quoted += 1;
                    if any_byte(&cell[inside], is_special) && !is_short(row) {
                        counts.first_needing_quotes.get_or_insert(start);
                    }
                }
                None => {
                    let is_escaped =
                        |at: usize| self.dialect.quoting == Quoting::Backslash && cell[..at].ends_with(&[BACKSLASH]);
                    counts.stray += usize::from(!memchr::memchr_iter(QUOTE, cell).all(is_escaped));
                }
            }
        }
        counts
    }

    pub fn first_quoted(&self, bytes: &[u8]) -> FirstQuoted {
        let mut found = FirstQuoted::Nowhere;
        for (row, cell) in self.cells_with_quotes(bytes) {
            if self.dialect.inside_quotes(&bytes[cell.clone()]).is_none() {
                continue;
            }
            // A lone quote for "the same as above" closes in the next row.
            let is_ditto = [cell.start + 1, cell.end - 2].iter().all(|&at| self.dialect.ends_cell(bytes[at]));
            if self.joined_rows(bytes, row, &bytes[cell.clone()]) < if is_ditto { 2 } else { 3 } {
                return FirstQuoted::Credible;
            }
            if matches!(found, FirstQuoted::Nowhere) {
                found = FirstQuoted::JoinsRows(cell.start);
            }
        }
        found
    }

    fn cells_with_quotes<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = (usize, Range<usize>)> {
        let rows = if memchr::memchr(QUOTE, bytes).is_some() { self.len() } else { 0 };
        (0..rows)
            .flat_map(move |row| (0..).map_while(move |column| Some((row, self.cell(row, column)?))))
            .filter(|(_, cell)| has_quote(&bytes[cell.clone()]))
    }

    /// How many lines the row of `cell` has, if that cell spans lines and each line has a whole row's separators.
    fn joined_rows(&self, bytes: &[u8], row: usize, cell: &[u8]) -> usize {
        if self.width.cells < 2 || memchr::memchr2(b'\n', b'\r', cell).is_none() {
            return 0;
        }
        let lines = bytes[self.row(bytes, row)].split(|byte| matches!(byte, b'\n' | b'\r'));
        let is_row = |line: &[u8]| memchr::memchr_iter(self.dialect.separator, line).count() + 1 == self.width.cells;
        let mut count = 0;
        for line in lines.filter(|line| !line.is_empty()) {
            if !is_row(line) {
                return 0;
            }
            count += 1;
        }
        count
    }
}
