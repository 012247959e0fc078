//! Reads and makes `str` objects through their own storage.
//!
//! Asking Python for UTF-8 would leave a lasting copy on every string outside ASCII, and its decoder
//! takes longer than the kernel.

use std::hint::select_unpredictable;
use std::ops::Range;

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
            PyStringData::Ucs1(bytes) if is_ascii(text, bytes) => Self::Ascii(bytes),
            other => Self::Other(other),
        })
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

/// Python knows, and reading its flag spares a branch on the length.
#[inline(always)]
fn is_ascii(text: &Bound<PyString>, bytes: &[u8]) -> bool {
    // An ASCII `str` keeps its text right behind the shortest of the headers.
    let behind_header = text.as_ptr().cast::<u8>().wrapping_add(size_of::<ffi::PyASCIIObject>());
    std::ptr::eq(bytes.as_ptr(), behind_header) || !text.is_exact_instance_of::<PyString>() && bytes.is_ascii()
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

/// `result` as a `str`: `original` itself if that says the same.
#[inline(always)]
pub fn reuse_or_make<'py>(
    original: &Bound<'py, PyString>,
    units: Units,
    result: Utf8,
) -> PyResult<Bound<'py, PyString>> {
    let reusable = original.is_exact_instance_of::<PyString>();
    if let Units::Ascii(given) = units {
        let is_same = given.len() == result.bytes.len()
            && given.first_chunk::<8>() == result.bytes.first_chunk()
            && given == result.bytes;
        return if is_same && reusable { Ok(original.clone()) } else { make(original.py(), result) };
    }
    let made = make(original.py(), result)?;
    Ok(if reusable && !result.is_ascii && Units::of(&made)? == units { original.clone() } else { made })
}

/// The result with no tile in between, where the plan only cuts and the text is ASCII.
#[inline(always)]
pub fn cut_directly<'py>(
    plan: &Plan,
    cut: impl Fn(&[u8]) -> Range<usize>,
    text: &Bound<'py, PyString>,
    units: Units,
) -> Option<PyResult<Bound<'py, PyString>>> {
    let (Units::Ascii(given), Some(most)) = (units, plan.cuts_only_up_to()) else { return None };
    let bytes = &given[cut(given)];
    let is_same = bytes.len() == given.len() && text.is_exact_instance_of::<PyString>();
    (given.len() <= most)
        .then(|| if is_same { Ok(text.clone()) } else { make(text.py(), Utf8 { bytes, is_ascii: true }) })
}

/// What a plan made of text that `Units::gather` gave it, and so UTF-8.
#[derive(Clone, Copy)]
pub struct Utf8<'a> {
    pub bytes: &'a [u8],
    pub is_ascii: bool,
}

#[inline(always)]
pub fn make<'py>(py: Python<'py>, Utf8 { bytes, is_ascii }: Utf8) -> PyResult<Bound<'py, PyString>> {
    if bytes.len() < 2 {
        // Python keeps one object for each of these.
        PyString::from_bytes(py, bytes)
    } else if is_ascii {
        // SAFETY: the bytes are ASCII, and there are as many as stated.
        unsafe {
            build(py, bytes.len(), 0x7F, |units: *mut u8| units.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()))
        }
    } else {
        make_wide(py, bytes)
    }
}

fn make_wide<'py>(py: Python<'py>, utf8: &[u8]) -> PyResult<Bound<'py, PyString>> {
    // Most values fit here, where they are decoded before their length and width are known.
    let (mut units, mut count, mut all, mut at) = ([0_u16; 64], 0, 0, 0);
    while let Some(&first) = utf8.get(at) {
        let tail = |offset: usize| u16::from(utf8.get(at + offset).map_or(0, |byte| byte & 0x3F));
        let (unit, width) = match first {
            _ if count == units.len() => return PyString::from_bytes(py, utf8),
            ..0xE0 => {
                select_unpredictable(first < 0x80, (first.into(), 1), (u16::from(first & 0x1F) << 6 | tail(1), 2))
            }
            0xE0..0xF0 => (u16::from(first) << 12 | tail(1) << 6 | tail(2), 3),
            _ => return PyString::from_bytes(py, utf8),
        };
        (units[count], count, all, at) = (unit, count + 1, all | unit, at + width);
    }
    // SAFETY: `all` has every bit of the `count` units, so it tells the narrowest range that holds them.
    unsafe {
        match all {
            ..0x100 => build(py, count, if all < 0x80 { 0x7F } else { 0xFF }, |out: *mut u8| {
                units[..count].iter().enumerate().for_each(|(at, &unit)| out.add(at).write(unit as u8));
            }),
            _ => build(py, count, 0xFFFF, |out: *mut u16| out.copy_from_nonoverlapping(units.as_ptr(), count)),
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
