//! Reads and makes `str` objects through their own storage.
//!
//! Asking Python for UTF-8 would leave a lasting copy on every string outside ASCII, and its decoder
//! takes longer than the kernel.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;
use textcleanse_core::{End, Plan, Tile};

/// The code units of a `str`.
#[derive(Clone, Copy, PartialEq)]
pub enum Units<'a> {
    Ascii(&'a [u8]),
    Other(PyStringData<'a>),
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn of(text: &'a Bound<PyString>) -> PyResult<Self> {
        // SAFETY: PyO3 reads CPython's layout of the version that it was built for, and a `str` never changes.
        Ok(match unsafe { text.data() }? {
            PyStringData::Ucs1(bytes) if bytes.is_ascii() => Self::Ascii(bytes),
            other => Self::Other(other),
        })
    }

    /// Appends it as a row of UTF-8, narrowed by the plan's cuts. A surrogate becomes U+FFFD.
    #[inline(always)]
    pub fn gather(self, plan: &Plan, tile: &mut Tile) {
        let start = tile.len();
        match self {
            Self::Ascii(bytes) => return tile.push_row(&bytes[plan.cut(bytes)], End::Text),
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
                let pair = std::hint::select_unpredictable(code < 0x80, code as u16, pair);
                room[len..len + 2].copy_from_slice(&pair.to_le_bytes());
                len += 1 + usize::from(code >= 0x80);
            } else {
                len += char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut room[len..]).len();
            }
        }
        tile.advance(len);
    }
}

/// `result` as a `str`: `original` itself if that says the same.
#[inline(always)]
pub fn reuse_or_make<'py>(
    original: &Bound<'py, PyString>,
    units: Units,
    result: &[u8],
) -> PyResult<Bound<'py, PyString>> {
    let reusable = original.is_exact_instance_of::<PyString>();
    if reusable && units == Units::Ascii(result) {
        return Ok(original.clone());
    }
    let made = make(original.py(), result)?;
    let same = reusable && matches!(units, Units::Other(_)) && Units::of(&made)? == units;
    Ok(if same { original.clone() } else { made })
}

#[inline(always)]
pub fn make<'py>(py: Python<'py>, utf8: &[u8]) -> PyResult<Bound<'py, PyString>> {
    if utf8.len() < 2 {
        // Python keeps one object for each of these.
        PyString::from_bytes(py, utf8)
    } else if utf8.is_ascii() {
        // SAFETY: the bytes are ASCII, and there are as many as stated.
        unsafe {
            build(py, utf8.len(), 0x7F, |units: *mut u8| units.copy_from_nonoverlapping(utf8.as_ptr(), utf8.len()))
        }
    } else {
        make_wide(py, utf8)
    }
}

fn make_wide<'py>(py: Python<'py>, utf8: &[u8]) -> PyResult<Bound<'py, PyString>> {
    let Ok(text) = simdutf8::basic::from_utf8(utf8) else { return PyString::from_bytes(py, utf8) };
    let (mut count, mut widest) = (0, 0);
    for &byte in utf8 {
        count += usize::from(byte & 0xC0 != 0x80);
        widest = widest.max(byte);
    }
    let chars = text.chars().enumerate();
    // SAFETY: `count` is the number of characters, and the highest byte of UTF-8 is the first byte of
    // the widest one, which tells the narrowest unit that holds them all.
    unsafe {
        match widest {
            ..0xC4 => build(py, count, 0xFF, |units: *mut u8| chars.for_each(|(at, c)| units.add(at).write(c as u8))),
            0xC4..0xF0 => {
                build(py, count, 0xFFFF, |units: *mut u16| chars.for_each(|(at, c)| units.add(at).write(c as u16)))
            }
            _ => build(py, count, 0x10_FFFF, |units: *mut u32| chars.for_each(|(at, c)| units.add(at).write(c as u32))),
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
