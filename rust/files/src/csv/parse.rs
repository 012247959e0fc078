//! Finds rows and cells with two parsers.
//!
//! `simd-csv` is fast, but takes a quote inside a cell (`5" disk`) for an opening one and knows no lone
//! CR. Its result is used only where every quote and CR is accounted for; otherwise `csv-core` reads.

use csv_core::ReadFieldResult;
use memchr::{memchr_iter, memchr2, memrchr2};

use super::{Layout, PLAIN, QUOTE};
use crate::{Broken, any_byte, lone_returns, past_line_end};

impl Layout {
    /// Takes the whole rows of `bytes`; with `is_last` that is everything. A row with text beyond `width` cells is broken.
    pub fn parse(bytes: &[u8], separator: u8, width: usize, is_last: bool) -> Self {
        // A CR at the very end may be half of a CRLF.
        let settled = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let lines = if is_last { bytes } else { &bytes[..memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1)] };
        let empty = || Self { separator, fences: Vec::new(), rows: vec![0], broken: Vec::new(), consumed: 0 };
        let mut layout = empty();
        if separator == PLAIN {
            while layout.consumed < lines.len() {
                let end =
                    memchr2(b'\n', b'\r', &lines[layout.consumed..]).map_or(lines.len(), |at| layout.consumed + at);
                layout.fences.extend([layout.consumed as u32, end as u32 + 1]);
                layout.finish_row(lines, past_line_end(lines, end), 1);
            }
            return layout;
        }
        if !layout.read_regular(lines, width) {
            layout = empty();
        }
        layout.read_any(lines, width, is_last);
        layout
    }

    /// Reads up to the first row that is not plain RFC 4180. False if some row before it was misread.
    fn read_regular(&mut self, bytes: &[u8], width: usize) -> bool {
        let mut builder = simd_csv::ZeroCopyReaderBuilder::with_capacity(32 << 10);
        let mut reader = builder.delimiter(self.separator).has_headers(false).flexible(true).from_reader(bytes);
        let mut quotes = 0;
        self.fences.reserve(bytes.len() / 8);
        while let Ok(Some(record)) = reader.read_byte_record() {
            let start = skip_blank_lines(bytes, self.consumed);
            let (mut fence, mut row_quotes) = (start, Some(0));
            self.fences.push(start as u32);
            for cell in record.iter() {
                if cell.first() == Some(&QUOTE) {
                    row_quotes = row_quotes.zip(quotes_if_closed(cell)).map(|(before, more)| before + more);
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
            self.finish_row(bytes, end, width);
        }
        let read = &bytes[..self.consumed];
        memchr_iter(QUOTE, read).count() == quotes && lone_returns(read) == 0
    }

    fn read_any(&mut self, bytes: &[u8], width: usize, is_last: bool) {
        if skip_blank_lines(bytes, self.consumed) < bytes.len() {
            let mut reader = csv_core::ReaderBuilder::new().delimiter(self.separator).build();
            while self.read_row(&mut reader, bytes, width, is_last) {}
        }
        self.consumed = skip_blank_lines(bytes, self.consumed);
    }

    /// False if no whole row is left.
    fn read_row(&mut self, reader: &mut csv_core::Reader, bytes: &[u8], width: usize, is_last: bool) -> bool {
        let start = skip_blank_lines(bytes, self.consumed);
        if start == bytes.len() {
            return false;
        }
        let (mut cell_start, mut at, mut unused) = (start, start, [0; 256]);
        self.fences.push(start as u32);
        // A blank line first keeps the reader from taking a cell's U+FEFF for the file's byte order mark.
        reader.reset();
        reader.read_field(b"\n", &mut unused);
        loop {
            let (result, read, _) = reader.read_field(&bytes[at..], &mut unused);
            at += read;
            let ReadFieldResult::Field { record_end } = result else { continue };
            let (ran_out, cell_end) = (read == 0, at - read.min(1));
            let cell = &bytes[cell_start..cell_end];
            if cell.first() == Some(&QUOTE) && quotes_if_closed(cell).is_none() {
                let is_open = ran_out && memchr_iter(QUOTE, cell).count() % 2 == 1;
                if is_open && !is_last {
                    self.discard_row();
                    return false;
                }
                // Text after a closing quote is harmless on one line. Across lines, the quote belongs to a later row.
                if is_open || memchr2(b'\n', b'\r', cell).is_some() {
                    let line_end = memchr2(b'\n', b'\r', cell).map_or(cell_end, |at| cell_start + at);
                    self.break_row(past_line_end(bytes, line_end), "a quote is opened and not closed".into());
                    return true;
                }
            }
            self.fences.push(cell_end as u32 + 1);
            cell_start = at;
            if record_end {
                self.finish_row(bytes, past_line_end(bytes, cell_end), width);
                return true;
            }
        }
    }

    fn open_row(&self) -> &[u32] {
        &self.fences[self.rows[self.len()] as usize..]
    }

    #[inline]
    fn finish_row(&mut self, bytes: &[u8], end: usize, width: usize) {
        let fences = self.open_row();
        let cells = fences.len() - 1;
        if cells == 1 && width > 1 && bytes[fences[0] as usize..end].trim_ascii().is_empty() {
            // In a table of several columns, a line of spaces is a blank line.
            self.discard_row();
            self.consumed = end;
            return;
        }
        let is_filler = |byte: &u8| [self.separator, QUOTE, b' '].contains(byte);
        if cells > width && !bytes[fences[width] as usize..fences[cells] as usize - 1].iter().all(is_filler) {
            let reason = format!(
                "the row has {cells} cells and the header {width}; a value with the separator in it needs quotes"
            );
            return self.break_row(end, reason);
        }
        self.rows.push(self.fences.len() as u32);
        self.consumed = end;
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

#[inline]
fn skip_blank_lines(bytes: &[u8], from: usize) -> usize {
    from + bytes[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()
}

/// The number of quotes in a cell that opens with one, if it closes with one and those inside are doubled.
#[inline]
fn quotes_if_closed(cell: &[u8]) -> Option<usize> {
    let [_, inner @ .., QUOTE] = cell else { return None };
    if !any_byte(inner, |byte| byte == QUOTE) {
        return Some(2);
    }
    let (mut inside, mut count) = (memchr_iter(QUOTE, inner), 2);
    while let Some(first) = inside.next() {
        inside.next().filter(|&second| second == first + 1)?;
        count += 2;
    }
    Some(count)
}
