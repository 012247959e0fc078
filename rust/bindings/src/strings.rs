//! Reads and makes `str` objects through their own storage.
//!
//! Asking Python for UTF-8 would leave a lasting copy on every string outside ASCII, and its decoder
//! takes longer than the kernel.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::slice::from_raw_parts;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;
use textcleanse_core::simd::{BLOCK, Level, decode_narrow, dispatch};
use textcleanse_core::{End, Plan, Row, Tile};

/// The code units of a `str`.
#[derive(Clone, Copy, PartialEq)]
pub enum Units<'a> {
    Ascii(&'a [u8]),
    Other(PyStringData<'a>),
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn of(text: &'a Bound<PyString>) -> PyResult<Self> {
        let behind_header = text.as_ptr().cast::<u8>().wrapping_add(size_of::<ffi::PyASCIIObject>());
        // SAFETY: PyO3 reads CPython's layout of the version that it was built for, and a `str` never
        // changes. Only an ASCII one keeps its text right behind the shortest header.
        unsafe {
            let kind = ffi::PyUnicode_KIND(text.as_ptr());
            if kind == 0 {
                // Until Python 3.12, an extension could make a `str` whose units are not laid out yet.
                return Ok(Self::Other(text.data()?));
            }
            let (data, len) = (ffi::PyUnicode_DATA(text.as_ptr()), ffi::PyUnicode_GET_LENGTH(text.as_ptr()) as usize);
            Ok(match kind {
                _ if std::ptr::eq(data.cast(), behind_header) => Self::Ascii(from_raw_parts(behind_header, len)),
                ffi::PyUnicode_1BYTE_KIND => Self::Other(PyStringData::Ucs1(from_raw_parts(data.cast(), len))),
                ffi::PyUnicode_2BYTE_KIND => Self::Other(PyStringData::Ucs2(from_raw_parts(data.cast(), len))),
                _ => Self::Other(PyStringData::Ucs4(from_raw_parts(data.cast(), len))),
            })
        }
    }

    /// Appends it as a row of UTF-8, narrowed by the plan's cuts. A surrogate becomes U+FFFD.
    #[inline(always)]
    pub fn gather(self, plan: &Plan, tile: &mut Tile) {
        let start = tile.len();
        match self {
            Self::Ascii(bytes) if !plan.has_cuts() => return tile.push_row(bytes, End::Text),
            Self::Ascii(bytes) => tile.push(bytes),
            Self::Other(PyStringData::Ucs1(units)) => encode(units, tile),
            Self::Other(PyStringData::Ucs2(units)) => encode(units, tile),
            Self::Other(PyStringData::Ucs4(units)) => encode(units, tile),
        }
        if plan.has_cuts() {
            tile.narrow_tail(start, plan.cut(&tile.text()[start..]));
        }
        tile.push_row(b"", End::Text);
    }
}

fn encode<T: Copy + Into<u32>>(units: &[T], tile: &mut Tile) {
    // In parts, so that the room for the worst case stays small.
    for part in units.chunks(4096) {
        let room = tile.room(4 * part.len());
        let mut len = 0;
        for code in part.iter().map(|&unit| unit.into()) {
            if code < 0x800 {
                let pair = (0xC0 | code >> 6) as u16 | ((0x80 | code & 0x3F) as u16) << 8;
                let pair = select_unpredictable(code < 0x80, code as u16, pair);
                room[len..len + 2].copy_from_slice(&pair.to_le_bytes());
                len += 1 + usize::from(code >= 0x80);
            } else {
                len += char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut room[len..]).len();
            }
        }
        tile.advance(len);
    }
}

/// `result`, which a plan made of `units`, as a `str`: `original` itself if that says the same.
#[inline(always)]
pub fn reuse_or_make<'py>(
    original: &Bound<'py, PyString>,
    units: Units,
    result: Row,
    level: Level,
) -> PyResult<Bound<'py, PyString>> {
    let (reusable, bytes) = (original.is_exact_instance_of::<PyString>(), result.text());
    if let Units::Ascii(given) = units {
        let is_same = given.len() == bytes.len() && given.first_chunk::<8>() == bytes.first_chunk() && given == bytes;
        return if is_same && reusable { Ok(original.clone()) } else { make(original.py(), result, level) };
    }
    let made = make(original.py(), result, level)?;
    let is_same = match (units, reusable && !result.is_ascii) {
        // Mostly the first units differ already.
        (Units::Other(given), true) => {
            matches!(Units::of(&made)?, Units::Other(new) if new.as_bytes().first() == given.as_bytes().first() && new == given)
        }
        _ => false,
    };
    Ok(if is_same { original.clone() } else { made })
}

/// The result with no tile in between, where the plan only cuts and the text is ASCII.
#[inline(always)]
pub fn cut_directly<'py>(
    plan: &Plan,
    cut: impl Fn(&[u8]) -> Range<usize>,
    text: &Bound<'py, PyString>,
    units: Units,
) -> Option<PyResult<Bound<'py, PyString>>> {
    let (most, Units::Ascii(given)) = (plan.cuts_only_up_to()?, units) else { return None };
    let bytes = &given[cut(given)];
    let is_same = bytes.len() == given.len() && text.is_exact_instance_of::<PyString>();
    (given.len() <= most).then(|| {
        if is_same {
            Ok(text.clone())
        } else {
            make(text.py(), Row { padded: bytes, len: bytes.len(), is_ascii: true }, plan.level())
        }
    })
}

#[inline(always)]
fn make<'py>(py: Python<'py>, row: Row, level: Level) -> PyResult<Bound<'py, PyString>> {
    let bytes = row.text();
    if bytes.len() < 2 {
        // Python keeps one object for each of these.
        PyString::from_bytes(py, bytes)
    } else if row.is_ascii {
        // SAFETY: the bytes are ASCII, and there are as many as stated.
        unsafe {
            build(py, bytes.len(), 0x7F, |units: *mut u8| units.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()))
        }
    } else {
        make_wide(py, row, level)
    }
}

fn make_wide<'py>(py: Python<'py>, row: Row, level: Level) -> PyResult<Bound<'py, PyString>> {
    let mut units = [0; BLOCK];
    let decoded = row
        .padded
        .first_chunk()
        .and_then(|padded| dispatch!(level, simd => decode_narrow(simd, padded, row.len, &mut units)));
    // SAFETY: the row is not ASCII, and `decode_narrow` tells whether its `count` units pass Latin-1.
    unsafe {
        match decoded {
            Some((count, true)) => {
                build(py, count, 0xFFFF, |out: *mut u16| out.copy_from_nonoverlapping(units.as_ptr(), count))
            }
            Some((count, false)) => build(py, count, 0xFF, |out: *mut u8| {
                out.copy_from_nonoverlapping(units.map(|unit| unit as u8).as_ptr(), count);
            }),
            None => PyString::from_bytes(py, row.text()),
        }
    }
}

/// # Safety
/// `fill` writes exactly `count` units, none above `max`; `max` is the least of Python's four ranges
/// that holds them, and `T` is that range's unit.
#[inline(always)]
unsafe fn build<'py, T>(
    py: Python<'py>,
    count: usize,
    max: u32,
    fill: impl FnOnce(*mut T),
) -> PyResult<Bound<'py, PyString>> {
    // SAFETY: `PyUnicode_New` returns a new `str`, which nobody else sees yet, with room for `count` units.
    unsafe {
        let text = Bound::from_owned_ptr_or_err(py, ffi::PyUnicode_New(count as ffi::Py_ssize_t, max))?;
        fill(ffi::PyUnicode_DATA(text.as_ptr()).cast());
        Ok(text.cast_into_unchecked())
    }
}
