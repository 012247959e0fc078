//! Finds rows and cells.
//!
//! `simd-csv` is fast, but knows only RFC 4180: it takes the quote in `5" disk` for an opening one. Its result
//! is used where every quote and CR is accounted for. Other rows are read cell by cell, as `Dialect` defines them.

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use super::dialect::{BACKSLASH, QUOTE, has_quote};
use super::{Dialect, Layout, Quoting, Width};
use crate::{Broken, lone_returns, past_line_end};

const UNCLOSED: &str =
    "a quote is opened and not closed; if the file does not quote as CSV does, say how with --quoting";
/// A quote after spaces that is still open this far on is data.
const SPACED_QUOTE_REACH: usize = 1 << 20;

enum CellEnd {
    At(usize),
    Unclosed,
    /// It depends on bytes that are still to come.
    Unknown,
}

impl Layout {
    /// Takes the whole rows of `bytes`; with `is_last` that is everything.
    pub fn parse(bytes: &[u8], dialect: Dialect, width: Width, is_last: bool) -> Self {
        // A CR at the very end may be half of a CRLF.
        let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let lines = if is_last { bytes } else { &bytes[..memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1)] };
        let mut layout = Self::empty(dialect, width);
        if dialect == Dialect::PLAIN {
            layout.read_lines(lines);
            return layout;
        }
        let may_be_regular = match dialect.quoting {
            Quoting::Csv => true,
            Quoting::Backslash => memchr2(QUOTE, BACKSLASH, lines).is_none(),
            Quoting::None => memchr(QUOTE, lines).is_none(),
        };
        if may_be_regular && !layout.read_regular(lines) {
            layout = Self::empty(dialect, width);
        }
        while layout.read_row(lines, is_last) {
            layout.is_regular = false;
        }
        layout.consumed = skip_blank_lines(lines, layout.consumed);
        layout
    }

    fn empty(dialect: Dialect, width: Width) -> Self {
        Self {
            dialect,
            width,
            is_regular: dialect.quoting == Quoting::Csv,
            has_doubled_quotes: false,
            fences: Vec::new(),
            rows: vec![0],
            broken: Vec::new(),
            escaped_quote: None,
            consumed: 0,
        }
    }

    fn read_lines(&mut self, bytes: &[u8]) {
        while self.consumed < bytes.len() {
            let end = line_end(bytes, self.consumed);
            self.fences.extend([self.consumed as u32, end as u32 + 1]);
            self.rows.push(self.fences.len() as u32);
            self.consumed = past_line_end(bytes, end);
        }
    }

    /// Reads up to the first row that is not plain RFC 4180. False if some row before it was misread.
    fn read_regular(&mut self, bytes: &[u8]) -> bool {
        let mut builder = simd_csv::ZeroCopyReaderBuilder::with_capacity(32 << 10);
        let mut reader = builder.delimiter(self.dialect.separator).has_headers(false).flexible(true).from_reader(bytes);
        let mut quotes = 0;
        self.fences.reserve(bytes.len() / 8);
        while let Ok(Some(record)) = reader.read_byte_record() {
            let start = skip_blank_lines(bytes, self.consumed);
            let (mut fence, mut row_quotes) = (start, Some(0));
            self.fences.push(start as u32);
            for cell in record.iter() {
                if cell.first() == Some(&QUOTE) {
                    let cell_quotes = quotes_if_closed(cell);
                    self.has_doubled_quotes |= cell_quotes > Some(2);
                    row_quotes = row_quotes.zip(cell_quotes).map(|(before, more)| before + more);
                }
                fence += cell.len() + 1;
                self.fences.push(fence as u32);
            }
            let end = past_line_end(bytes, (fence - 1).min(bytes.len()));
            let Some(row_quotes) = row_quotes.filter(|_| end as u64 == reader.position() && end >= fence) else {
                self.discard_row();
                break;
            };
            quotes += row_quotes;
            self.finish_row(bytes, end);
        }
        let read = &bytes[..self.consumed];
        memchr_iter(QUOTE, read).count() == quotes && lone_returns(read) == 0
    }

    /// False if no whole row is left.
    fn read_row(&mut self, bytes: &[u8], is_last: bool) -> bool {
        let mut at = skip_blank_lines(bytes, self.consumed);
        if at == bytes.len() {
            return false;
        }
        self.fences.push(at as u32);
        loop {
            let end = match self.cell_end(bytes, at, is_last) {
                CellEnd::At(end) => end,
                CellEnd::Unclosed => {
                    self.break_row(past_line_end(bytes, line_end(bytes, at)), UNCLOSED.into());
                    return true;
                }
                CellEnd::Unknown => {
                    self.discard_row();
                    return false;
                }
            };
            self.fences.push(end as u32 + 1);
            if bytes.get(end) != Some(&self.dialect.separator) {
                self.finish_row(bytes, past_line_end(bytes, end));
                return true;
            }
            at = end + 1;
        }
    }

    /// A cell is quoted only if its closing quote stands before a separator or a line end, spaces aside.
    fn cell_end(&mut self, bytes: &[u8], start: usize, is_last: bool) -> CellEnd {
        let dialect = self.dialect;
        // Unless it is the last, `bytes` ends in a line end, which only a backslash keeps from ending the cell.
        let bare = || match dialect.bare_end(bytes, start) {
            end if end == bytes.len() && !is_last => CellEnd::Unknown,
            end => CellEnd::At(end),
        };
        let Some(opening) = dialect.opening_quote(bytes, start) else { return bare() };
        // After spaces a quote may be part of a sentence, so it need not close.
        let is_spaced = opening > start;
        let Some(closing) = dialect.closing_quote(bytes, opening) else {
            let may_close = !is_last && (!is_spaced || bytes.len() - opening < SPACED_QUOTE_REACH);
            return match (may_close, is_spaced) {
                (true, _) => CellEnd::Unknown,
                (false, true) => bare(),
                (false, false) => CellEnd::Unclosed,
            };
        };
        let end = dialect.past_spaces(bytes, closing + 1);
        if bytes.get(end).is_none_or(|&byte| dialect.ends_cell(byte)) {
            return CellEnd::At(end);
        }
        if dialect.quoting == Quoting::Csv && bytes[closing - 1] == BACKSLASH {
            self.escaped_quote.get_or_insert(start);
        }
        // A quote on a later line that ends no cell belongs to a later row.
        let is_on_later_line = memchr2(b'\n', b'\r', &bytes[opening..closing]).is_some();
        if is_on_later_line && !is_spaced { CellEnd::Unclosed } else { bare() }
    }

    fn open_row(&self) -> &[u32] {
        &self.fences[self.rows[self.len()] as usize..]
    }

    #[inline(always)]
    fn finish_row(&mut self, bytes: &[u8], end: usize) {
        if self.open_row().len() - 1 != self.width.cells {
            return self.finish_uneven_row(bytes, end);
        }
        self.rows.push(self.fences.len() as u32);
        self.consumed = end;
    }

    #[cold]
    fn finish_uneven_row(&mut self, bytes: &[u8], end: usize) {
        let (fences, width) = (self.open_row(), self.width.cells);
        let cells = fences.len() - 1;
        let row = &bytes[fences[0] as usize..end];
        if cells == 1 && row.trim_ascii().is_empty() {
            // In a table of several columns, a line of spaces is a blank line.
            self.discard_row();
            self.consumed = end;
            return;
        }
        let is_filler = |byte: &u8| [self.dialect.separator, QUOTE, b' '].contains(byte);
        let advice = if cells > width {
            let surplus = &bytes[fences[width] as usize..fences[cells] as usize - 1];
            let advice = if self.dialect.quoting == Quoting::Csv && self.has_backslash_before_separator(row) {
                "if a backslash escapes the separator, use --quoting backslash"
            } else {
                "a value with the separator in it needs quotes"
            };
            (!surplus.iter().all(is_filler)).then_some(advice)
        } else if self.width.is_exact {
            Some("the rows before it have a name in front, as R writes them")
        } else {
            self.may_lack_a_separator(row).then_some("if a backslash does not escape the separator, use --quoting csv")
        };
        if let Some(advice) = advice {
            return self.break_row(end, format!("the row has {cells} cells and the header {width}; {advice}"));
        }
        self.rows.push(self.fences.len() as u32);
        self.consumed = end;
    }

    /// Whether a short row may be short because a path such as `C:\` took the separator after it.
    fn may_lack_a_separator(&self, row: &[u8]) -> bool {
        self.dialect.quoting == Quoting::Backslash
            && self.width.cells != Width::ANY.cells
            && self.has_backslash_before_separator(row)
    }

    fn has_backslash_before_separator(&self, row: &[u8]) -> bool {
        row.windows(2).any(|pair| pair == [BACKSLASH, self.dialect.separator])
    }

    fn break_row(&mut self, end: usize, reason: String) {
        self.broken.push(Broken { bytes: self.open_row()[0] as usize..end, reason });
        self.discard_row();
        self.consumed = end;
    }

    fn discard_row(&mut self) {
        self.fences.truncate(self.rows[self.len()] as usize);
    }
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |at| from + at)
}

#[inline]
fn skip_blank_lines(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()
}

/// The number of quotes in a cell that opens with one, if it closes with one and those inside are doubled.
#[inline]
fn quotes_if_closed(cell: &[u8]) -> Option<usize> {
    let [_, inner @ .., QUOTE] = cell else { return None };
    if !has_quote(inner) {
        return Some(2);
    }
    // Such a cell often has many quotes, and a search for each would cost more than this.
    let (mut count, mut has_single) = (0, false);
    for &byte in inner {
        has_single |= (count % 2 == 1) & (byte != QUOTE);
        count += usize::from(byte == QUOTE);
    }
    (!has_single && count % 2 == 0).then_some(count + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO: Width = Width { cells: 2, is_exact: false };

    fn parse(text: &str, quoting: Quoting, is_last: bool) -> Layout {
        Layout::parse(text.as_bytes(), Dialect { separator: b',', quoting }, TWO, is_last)
    }

    fn second_cells(text: &str, quoting: Quoting) -> Vec<String> {
        let (layout, bytes) = (parse(text, quoting, true), text.as_bytes());
        let cell = |row| String::from_utf8(layout.text(bytes, row, 1).unwrap().of(bytes).into()).unwrap();
        (0..layout.len()).map(cell).collect()
    }

    #[test]
    fn a_quoted_cell_holds_separators_quotes_and_line_ends() {
        assert_eq!(second_cells("1,\"a,\"\"b\"\"\r\nc\"\r\n2,d", Quoting::Csv), ["a,\"b\"\r\nc", "d"]);
    }

    #[test]
    fn quotes_inside_a_cell_join_no_rows() {
        assert_eq!(second_cells("1,5\" disk\n2,3\" disk\n", Quoting::Csv), ["5\" disk", "3\" disk"]);
    }

    #[test]
    fn a_backslash_escapes_only_in_its_own_dialect() {
        let [with, without] = [Quoting::Backslash, Quoting::None].map(|quoting| second_cells("1,a\\\"b\n", quoting));
        assert_eq!([&with[0], &without[0]], ["a\"b", "a\\\"b"]);
    }

    #[test]
    fn an_unfinished_row_is_left_for_the_next_chunk() {
        assert_eq!(parse("1,a\n2,\"b\nc", Quoting::Csv, false).consumed, 4);
    }

    #[test]
    fn a_row_with_too_many_cells_is_broken_alone() {
        let layout = parse("1,a\n2,b,c\n3,d\n", Quoting::Csv, true);
        assert_eq!((layout.len(), layout.broken[0].bytes.clone()), (2, 4..10));
    }
}
