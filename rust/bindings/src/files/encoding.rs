//! Questions about a file's bytes that Python would answer slowly, or cannot.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use pyo3::prelude::*;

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
