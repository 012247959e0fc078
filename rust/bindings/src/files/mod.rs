//! Chunks of a file as Python sees them: columns to take out, and the bytes with new values put in.

mod cells;
mod changes;
mod convert;
mod csv;
mod encoding;
mod gzip;
mod json;
mod json_fields;
mod parquet;
mod workbook;

use std::fmt::Display;
use std::ops::Range;

use arrow_buffer::Buffer;
use pyo3::pybacked::PyBackedBytes;
use textcleanse_files::{Broken, Text, count_lines};

pub use self::cells::{cell_kinds, formula_rows};
pub use self::changes::change_lines;
pub use self::convert::{numbers_from, pack_texts, spelt, split_lines, telling_rows, unpack_texts, write_json};
pub use self::csv::{CsvChunk, QuoteCounts, write_csv};
pub use self::encoding::{check_utf8, guess_encoding, line_count, shield, unshield};
pub use self::gzip::{GzipPacker, GzipUnpacker};
pub use self::json::JsonChunk;
pub use self::json_fields::JsonField;
pub use self::parquet::{ParquetConcatenation, ParquetGroup, ParquetRewriter};
pub use self::workbook::{EditedWorkbook, NewWorkbook, Sheet, Workbook, overlong_rows};
use crate::arrow::ArrowData;
use crate::panics::without_panic;

/// The line ends before some bytes, and those bytes.
type Excerpt<'a> = (usize, &'a [u8]);

/// Python's bytes as Arrow memory, so that columns can point into them.
fn share(bytes: PyBackedBytes) -> Buffer {
    bytes::Bytes::from_owner(bytes).into()
}

/// Each stretch that is no row, and why.
fn broken_excerpts<'a>(bytes: &'a [u8], broken: &'a [Broken]) -> Vec<(Excerpt<'a>, &'a str)> {
    let texts = excerpts(bytes, broken.iter().map(|broken| broken.bytes.clone()));
    texts.into_iter().zip(broken.iter().map(|broken| broken.reason.as_str())).collect()
}

/// `ranges` are in order.
fn excerpts(bytes: &[u8], ranges: impl Iterator<Item = Range<usize>>) -> Vec<Excerpt<'_>> {
    let (mut lines, mut counted) = (0, 0);
    let excerpt = |range: Range<usize>| {
        lines += count_lines(&bytes[std::mem::replace(&mut counted, range.start)..range.start]);
        (lines, &bytes[range])
    };
    ranges.map(excerpt).collect()
}

/// `excerpts` as two columns, without the rows' line ends. The rows must be UTF-8.
fn row_texts(bytes: &Buffer, ranges: impl ExactSizeIterator<Item = Range<usize>> + Clone) -> (Vec<usize>, ArrowData) {
    let offsets = excerpts(bytes, ranges.clone()).into_iter().map(|(lines, _)| lines).collect();
    let without_end = |range: Range<usize>| {
        let row = &bytes[range.clone()];
        let row = row.strip_suffix(b"\n").unwrap_or(row);
        let row = row.strip_suffix(b"\r").unwrap_or(row);
        Some(Text::At(range.start..range.start + row.len()))
    };
    (offsets, ArrowData::pointing_into(bytes, ranges.map(without_end)))
}

/// Runs a library's reader on a file that may be damaged.
fn read_safely<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    without_panic(read).ok_or("the file is damaged")?.map_err(|error| error.to_string())
}
