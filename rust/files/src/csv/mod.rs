//! Delimited text: where its rows and cells are.

mod parse;
mod splice;

use std::ops::Range;

pub use splice::{Output, write_rows};

use crate::{Broken, Text, any_byte, past_line_end};

const QUOTE: u8 = b'"';
pub const PLAIN: u8 = b'\n';

/// The rows of some bytes. Blank lines are rows only in plain text. Positions have 32 bits: one line is far shorter.
pub struct Layout {
    /// `PLAIN` for text with one value a line, which has no quotes either.
    separator: u8,
    /// For each row: the position of its first cell, then one past the end of each cell.
    fences: Vec<u32>,
    /// Where each row's fences start, and where the last row's stop.
    rows: Vec<u32>,
    pub broken: Vec<Broken>,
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

    #[inline]
    fn fences(&self, row: usize) -> &[u32] {
        &self.fences[self.rows[row] as usize..self.rows[row + 1] as usize]
    }

    pub fn width(&self, row: usize) -> usize {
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

    #[inline]
    pub fn text(&self, bytes: &[u8], row: usize, column: usize) -> Option<Text> {
        self.cell(row, column).map(|cell| if self.separator == PLAIN { Text::At(cell) } else { text(bytes, cell) })
    }
}

#[inline]
fn text(bytes: &[u8], cell: Range<usize>) -> Text {
    match &bytes[cell.clone()] {
        [QUOTE, inner @ .., QUOTE] if !any_byte(inner, |byte| byte == QUOTE) => Text::At(cell.start + 1..cell.end - 1),
        [QUOTE, rest @ ..] => Text::Unescaped(unquote(rest)),
        _ => Text::At(cell),
    }
}

/// The text of a cell from after its opening quote. What follows the closing quote is kept, as spreadsheets do.
#[cold]
fn unquote(mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(QUOTE, rest) {
        let doubled = rest.get(at + 1) == Some(&QUOTE);
        text.extend_from_slice(&rest[..at + usize::from(doubled)]);
        rest = &rest[at + 1 + usize::from(doubled)..];
        if !doubled {
            break;
        }
    }
    [&text, rest].concat()
}
