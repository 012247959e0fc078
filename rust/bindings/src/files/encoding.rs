//! A file's bytes and their encoding. Python's codecs do the decoding, since users may name any of them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use textcleanse_files::double_byte;

use crate::errors::cleanse_error;

/// How many bytes at the start are UTF-8, and whether the next is wrong rather than cut off.
#[pyfunction]
pub fn check_utf8(bytes: &[u8]) -> (usize, bool) {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(_) => (bytes.len(), false),
        Err(error) => (error.valid_up_to(), error.error_len().is_some()),
    }
}

/// The web's name for the likeliest encoding other than UTF-8.
#[pyfunction]
pub fn guess_encoding(bytes: &[u8]) -> &'static str {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Deny).name()
}

/// The number of line ends: LF, CRLF or CR.
#[pyfunction]
pub fn line_count(bytes: &[u8]) -> usize {
    textcleanse_files::count_lines(bytes)
}

/// The bytes with no character's second byte in ASCII, and how many were taken.
#[pyfunction]
pub fn shield(bytes: &[u8], is_shift_jis: bool, is_last: bool) -> (Vec<u8>, usize) {
    let mut out = Vec::with_capacity(bytes.len() + bytes.len() / 4);
    let taken = double_byte::shield(bytes, is_shift_jis, is_last, &mut out);
    (out, taken)
}

#[pyfunction]
pub fn unshield(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    double_byte::unshield(bytes, &mut out);
    out
}

/// Some cells in another encoding. They pass through Python together, a line each, and only if they are not ASCII.
pub struct Recoded {
    bytes: Vec<u8>,
    /// Where each cell is in `bytes`; `None` for those that need no recoding.
    places: Vec<Option<(usize, usize)>>,
}

impl Recoded {
    /// `recode` must leave line feeds as they are.
    pub fn new<'a>(cells: impl Iterator<Item = Option<&'a [u8]>>, recode: &Bound<PyAny>) -> PyResult<Self> {
        let mut joined = Vec::new();
        let mut line_counts = Vec::new();
        for cell in cells {
            line_counts.push(cell.filter(|text| !text.is_ascii()).map(|text| {
                joined.extend_from_slice(text);
                joined.push(b'\n');
                1 + text.iter().filter(|&&byte| byte == b'\n').count()
            }));
        }
        let bytes = recode.call1((joined,))?.extract::<PyBackedBytes>()?.to_vec();
        let mut line_ends = memchr::memchr_iter(b'\n', &bytes);
        let mut start = 0;
        let mut place = |lines: usize| {
            let end = line_ends.nth(lines - 1).ok_or_else(|| cleanse_error("this encoding loses line ends".into()))?;
            Ok((std::mem::replace(&mut start, end + 1), end))
        };
        let places = line_counts.into_iter().map(|lines| lines.map(&mut place).transpose()).collect::<PyResult<_>>()?;
        Ok(Self { bytes, places })
    }

    pub fn get(&self, row: usize) -> Option<&[u8]> {
        self.places[row].map(|(start, end)| &self.bytes[start..end])
    }
}
