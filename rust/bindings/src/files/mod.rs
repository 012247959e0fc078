//! Chunks of a file as Python sees them: columns to take out, and the bytes with new values put in.

mod csv;
mod encoding;
mod json;
mod parquet;

use std::ops::Range;

use arrow_buffer::Buffer;
use pyo3::pybacked::PyBackedBytes;
use textcleanse_files::{Broken, count_lines};

pub use self::csv::{CsvChunk, write_csv};
pub use self::encoding::{check_utf8, guess_encoding, line_count};
pub use self::json::JsonChunk;
pub use self::parquet::ParquetStitcher;

/// Python's bytes as Arrow memory, so that columns can point into them.
fn share(bytes: PyBackedBytes) -> Buffer {
    bytes::Bytes::from_owner(bytes).into()
}

/// For each stretch that is no row: the line ends before it, its text, and why.
fn broken_excerpts<'a>(bytes: &[u8], broken: &'a [Broken]) -> Vec<((usize, String), &'a str)> {
    let texts = excerpts(bytes, broken.iter().map(|broken| broken.bytes.clone()));
    texts.into_iter().zip(broken.iter().map(|broken| broken.reason.as_str())).collect()
}

/// For each of `ranges`, which are in order: the line ends before it, and its text.
fn excerpts(bytes: &[u8], ranges: impl Iterator<Item = Range<usize>>) -> Vec<(usize, String)> {
    let (mut lines, mut counted) = (0, 0);
    let excerpt = |range: Range<usize>| {
        lines += count_lines(&bytes[std::mem::replace(&mut counted, range.start)..range.start]);
        (lines, String::from_utf8_lossy(&bytes[range]).into_owned())
    };
    ranges.map(excerpt).collect()
}
