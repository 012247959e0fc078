//! Finds values in a stretch of a file, and splices new ones between the bytes that stay.
//! It knows nothing of Python or Arrow.

pub mod cells;
pub mod csv;
pub mod double_byte;
pub mod json;
pub mod parquet;
pub mod workbook;

use std::ops::Range;

/// Where a value's text is.
pub enum Text {
    /// In the file as it stands.
    At(Range<usize>),
    /// The file holds it with escapes.
    Unescaped(Vec<u8>),
}

impl Text {
    /// Its bytes, given those of the file.
    #[inline]
    pub fn of<'a>(&'a self, file: &'a [u8]) -> &'a [u8] {
        match self {
            Self::At(range) => &file[range.clone()],
            Self::Unescaped(text) => text,
        }
    }

    /// It with U+FFFD for what is not UTF-8, and whether it was sound as it stood.
    pub fn into_utf8(self, file: &[u8]) -> (Self, bool) {
        match str::from_utf8(self.of(file)) {
            Ok(_) => (self, true),
            Err(_) => (Self::Unescaped(String::from_utf8_lossy(self.of(file)).into_owned().into()), false),
        }
    }
}

/// Lines that are no row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken {
    /// With the line end.
    pub bytes: Range<usize>,
    pub reason: String,
}

/// The number of line ends: LF, CRLF or CR.
pub fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count() + lone_returns(bytes)
}

fn lone_returns(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n')).count()
}

/// Once a few of `rows` rows are in `out`, makes room for the rest, so that it need not grow by copying.
#[inline(always)]
pub fn reserve_for_rest(out: &mut Vec<u8>, done: usize, rows: usize) {
    if done == rows / 32 {
        out.reserve(out.len() * 34);
    }
}

/// Whether any byte `is` something. For values, which are short, this beats `memchr` and a byte loop.
#[inline(always)]
fn any_byte(bytes: &[u8], is: impl Fn(u8) -> bool + Copy) -> bool {
    #[inline(always)]
    fn any_in<const N: usize>(bytes: &[u8; N], is: impl Fn(u8) -> bool) -> bool {
        bytes.iter().fold(0, |any, &byte| any | u8::from(is(byte))) != 0
    }
    if let Some(last) = bytes.last_chunk::<16>() {
        let mut found = any_in(last, is);
        for chunk in bytes.as_chunks::<16>().0 {
            found |= any_in(chunk, is);
        }
        found
    } else if let Some((first, last)) = bytes.first_chunk::<8>().zip(bytes.last_chunk::<8>()) {
        any_in(first, is) | any_in(last, is)
    } else {
        bytes.iter().any(|&byte| is(byte))
    }
}

/// The position after the line end at `at`, if there is one.
fn past_line_end(bytes: &[u8], at: usize) -> usize {
    match bytes[at..] {
        [b'\r', b'\n', ..] => at + 2,
        [b'\r' | b'\n', ..] => at + 1,
        _ => at,
    }
}

/// Copies a file's bytes to an output, except those that it is told to skip.
struct Splicer<'a> {
    bytes: &'a [u8],
    done: usize,
    /// Ranges to leave out, in order.
    gaps: &'a [Range<usize>],
    out: &'a mut Vec<u8>,
}

impl Splicer<'_> {
    #[inline]
    fn copy_to(&mut self, end: usize) {
        while let Some((gap, rest)) = self.gaps.split_first().filter(|(gap, _)| gap.start < end) {
            self.out.extend_from_slice(&self.bytes[self.done..gap.start]);
            (self.done, self.gaps) = (gap.end, rest);
        }
        self.out.extend_from_slice(&self.bytes[self.done..end]);
        self.done = end;
    }

    /// Copies up to `range` and skips it.
    #[inline]
    fn skip(&mut self, range: Range<usize>) {
        self.copy_to(range.start);
        self.done = range.end;
    }
}
