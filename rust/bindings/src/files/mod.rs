//! Chunks of a file as Python sees them: columns to take out, and the bytes with new values put in.

mod csv;

use std::ops::Range;

use arrow_buffer::Buffer;
use pyo3::pybacked::PyBackedBytes;
use textcleanse_files::{Broken, count_lines};

pub use self::csv::CsvChunk;

/// Python's bytes as Arrow memory, so that columns can point into them.
fn share(bytes: PyBackedBytes) -> Buffer {
    bytes::Bytes::from_owner(bytes).into()
}

/// The bytes to leave out of the output: the broken lines and the `rejected` rows, in order.
fn gaps(broken: &[Broken], rejected: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut gaps: Vec<_> = broken.iter().map(|broken| broken.bytes.clone()).chain(rejected).collect();
    gaps.sort_unstable_by_key(|gap| gap.start);
    gaps.dedup();
    gaps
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
