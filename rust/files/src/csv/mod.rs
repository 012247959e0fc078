//! Delimited text: where its rows and cells are.
//!
//! It reads the file's own bytes, in any encoding in which a separator, a quote or a line end is one ASCII byte.

mod dialect;
mod parse;
mod quotes;
mod splice;

use std::ops::Range;

pub use dialect::{Dialect, Quoting};
pub use quotes::{FirstQuoted, QuoteCounts};
pub use splice::{Output, write_rows};

use self::dialect::{QUOTE, has_quote, undoubled};
use crate::{Broken, Text, past_line_end};

/// How many cells a row may have.
#[derive(Clone, Copy)]
pub struct Width {
    /// The number of columns. A row with text beyond them is broken.
    pub cells: usize,
    /// Whether a shorter row is broken too.
    pub is_exact: bool,
}

impl Width {
    /// For the rows among which the header is still to be found.
    pub const ANY: Self = Self { cells: usize::MAX, is_exact: false };
}

/// The rows of some bytes. Blank lines are rows only in plain text. Positions have 32 bits: one line is far shorter.
pub struct Layout {
    dialect: Dialect,
    width: Width,
    /// Whether all is plain RFC 4180, so that a cell's first byte tells if it is quoted.
    is_regular: bool,
    has_doubled_quotes: bool,
    /// For each row: the position of its first cell, then one past the end of each cell.
    fences: Vec<u32>,
    /// Where each row's fences start, and where the last row's stop.
    rows: Vec<u32>,
    pub broken: Vec<Broken>,
    /// The first cell that is not quoted only because a backslash escapes nothing here.
    pub escaped_quote: Option<usize>,
    /// How many bytes were taken. The rest is an unfinished row.
    pub consumed: usize,
}

impl Layout {
    pub fn len(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_regular(&self) -> bool {
        self.is_regular
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    #[inline]
    fn fences(&self, row: usize) -> &[u32] {
        &self.fences[self.rows[row] as usize..self.rows[row + 1] as usize]
    }

    pub fn cell_count(&self, row: usize) -> usize {
        self.fences(row).len() - 1
    }

    /// A row's bytes, with its line end.
    pub fn row(&self, bytes: &[u8], row: usize) -> Range<usize> {
        let fences = self.fences(row);
        fences[0] as usize..past_line_end(bytes, fences[fences.len() - 1] as usize - 1)
    }

    /// A cell's bytes, with its quotes. A short row lacks its last cells.
    #[inline]
    fn cell(&self, row: usize, column: usize) -> Option<Range<usize>> {
        self.fences(row).get(column..column + 2).map(|pair| pair[0] as usize..pair[1] as usize - 1)
    }

    #[inline(always)]
    pub fn text(&self, bytes: &[u8], row: usize, column: usize) -> Option<Text> {
        let cell = self.cell(row, column)?;
        if !self.is_regular {
            return Some(self.dialect.text(bytes, cell));
        }
        // Whether a cell is quoted could not be predicted, so nothing branches on it.
        let quotes = usize::from(bytes.get(cell.start) == Some(&QUOTE));
        let inner = cell.start + quotes..cell.end - quotes;
        let has_escapes = self.has_doubled_quotes && has_quote(&bytes[inner.clone()]);
        Some(if has_escapes { Text::Unescaped(undoubled(&bytes[inner])) } else { Text::At(inner) })
    }
}
