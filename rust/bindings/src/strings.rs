//! Reads and makes `str` objects through their own storage.
//!
//! Asking Python for UTF-8 would leave a lasting copy on every string outside ASCII, and its decoder
//! takes longer than the kernel. Only a lack of memory can fail here, and that is told by `None`: a
//! `PyErr` is so large that returning one costs a tenth of a call.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;
use textcleanse_core::simd::{self, BLOCK, Block, Decoded, ENCODED_UNITS, Simd, copy_exactly, first_bits};
use textcleanse_core::{Row, Short, Tile};

/// The code units of a `str`.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    Ascii(Ascii<'a>),
    Other(PyStringData<'a>),
}

/// The text of a `str` that Python knows to be ASCII.
#[derive(Clone, Copy)]
pub struct Ascii<'a>(&'a [u8]);

impl<'a> Ascii<'a> {
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn of(text: &'a Bound<PyString>) -> Option<Self> {
        let behind_header = text.as_ptr().cast::<u8>().wrapping_add(size_of::<ffi::PyASCIIObject>());
        // SAFETY: PyO3 reads CPython's layout of the version that it was built for, and a `str` never
        // changes. Only an ASCII one keeps its text right behind the shortest header.
        unsafe {
            let kind = ffi::PyUnicode_KIND(text.as_ptr());
            if kind == 0 {
                return legacy_data(text).map(Self::Other);
            }
            let (data, len) = (ffi::PyUnicode_DATA(text.as_ptr()), ffi::PyUnicode_GET_LENGTH(text.as_ptr()) as usize);
            Some(match kind {
                _ if std::ptr::eq(data.cast(), behind_header) => Self::Ascii(Ascii(from_raw_parts(behind_header, len))),
                ffi::PyUnicode_1BYTE_KIND => Self::Other(PyStringData::Ucs1(from_raw_parts(data.cast(), len))),
                ffi::PyUnicode_2BYTE_KIND => Self::Other(PyStringData::Ucs2(from_raw_parts(data.cast(), len))),
                _ => Self::Other(PyStringData::Ucs4(from_raw_parts(data.cast(), len))),
            })
        }
    }

    /// It as UTF-8 in one block, if that is quick to make.
    #[inline(always)]
    pub fn short<S: Simd>(self, simd: S) -> Option<Short<S>> {
        match self {
            Self::Ascii(Ascii(bytes)) => Short::load(simd, bytes),
            Self::Other(data) if data.as_bytes().len() <= ENCODED_UNITS * data.value_width_bytes() => {
                let (block, len) = encode_part(simd, data.as_bytes(), data.value_width_bytes())?;
                Short::of(block, len)
            }
            Self::Other(_) => None,
        }
    }

    /// Appends it as UTF-8. Returns false if it had a surrogate, which becomes U+FFFD.
    #[inline(always)]
    pub fn push_to<S: Simd>(self, simd: S, tile: &mut Tile) -> bool {
        let data = match self {
            Self::Ascii(Ascii(bytes)) => {
                tile.push_short(simd, bytes);
                return true;
            }
            Self::Other(data) => data,
        };
        let (width, mut done) = (data.value_width_bytes(), 0);
        if S::IS_WIDE {
            for part in data.as_bytes().chunks(ENCODED_UNITS * width) {
                let Some((block, len)) = encode_part(simd, part, width) else { break };
                tile.push_block(block, len);
                done += ENCODED_UNITS;
            }
        }
        match data {
            _ if done * width >= data.as_bytes().len() => true,
            PyStringData::Ucs1(units) => encode(&units[done..], tile),
            PyStringData::Ucs2(units) => encode(&units[done..], tile),
            PyStringData::Ucs4(units) => encode(&units[done..], tile),
        }
    }
}

/// Until Python 3.12, an extension could make a `str` whose units are not laid out yet.
#[cold]
fn legacy_data<'a>(text: &'a Bound<PyString>) -> Option<PyStringData<'a>> {
    // SAFETY: PyO3 reads CPython's layout of the version that it was built for.
    unsafe { text.data() }.ok()
}

#[inline(always)]
fn encode_part<S: Simd>(simd: S, bytes: &[u8], width: usize) -> Option<(Block<S>, usize)> {
    if width > 2 {
        None
    } else {
        simd::encode(Block::load_filled(simd, bytes, 0), width == 2, bytes.len() >> (width - 1))
    }
}

#[inline(never)]
fn encode<T: Copy + Into<u32>>(units: &[T], tile: &mut Tile) -> bool {
    let mut is_exact = true;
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
                is_exact &= char::from_u32(code).is_some();
                len += char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut room[len..]).len();
            }
        }
        tile.advance(len);
    }
    is_exact
}

/// The `str` of a row of a tile.
#[inline(always)]
pub fn make<'py, S: Simd>(py: Python<'py>, simd: S, row: Row) -> Option<Bound<'py, PyString>> {
    if row.is_ascii(simd) {
        // SAFETY: that has just been checked.
        unsafe { make_ascii(py, simd, row.text()) }
    } else if row.len <= BLOCK {
        make_short(py, row.block(simd, 0), row.len)
    } else {
        decode(py, row.text())
    }
}

#[inline(never)]
fn decode<'py>(py: Python<'py>, bytes: &[u8]) -> Option<Bound<'py, PyString>> {
    PyString::from_bytes(py, bytes).ok()
}

/// The part `kept` of a `str` that is ASCII.
#[inline(always)]
pub fn slice<'py, S: Simd>(py: Python<'py>, simd: S, text: Ascii, kept: Range<usize>) -> Option<Bound<'py, PyString>> {
    // SAFETY: the type says that it is ASCII.
    unsafe { make_ascii(py, simd, &text.0[kept]) }
}

/// # Safety
/// `bytes` are ASCII.
#[inline(always)]
unsafe fn make_ascii<'py, S: Simd>(py: Python<'py>, simd: S, bytes: &[u8]) -> Option<Bound<'py, PyString>> {
    if bytes.len() < 2 {
        // Python keeps one object for each of these.
        return decode(py, bytes);
    }
    // SAFETY: every unit is written, and the caller vouches for them.
    unsafe {
        build(
            py,
            bytes.len(),
            0x7F,
            #[inline(always)]
            |out| copy_exactly(simd, bytes, out),
        )
    }
}

/// The `str` of the first `len` bytes of a block, which are UTF-8.
#[inline(always)]
pub fn make_short<'py, S: Simd>(py: Python<'py>, block: Block<S>, len: usize) -> Option<Bound<'py, PyString>> {
    // SAFETY: every unit is written. The block is ASCII, or else `decode` tells the least units that hold it.
    unsafe {
        if len >= 2 && block.at_least(0x80) & first_bits(len) == 0 {
            return build(
                py,
                len,
                0x7F,
                #[inline(always)]
                |out| block.store_first(out),
            );
        }
        match simd::decode(block, len) {
            Some((Decoded::Latin1(units), count @ 2..)) => build(
                py,
                count,
                0xFF,
                #[inline(always)]
                |out| units.store_first(out),
            ),
            Some((Decoded::Wide([first, second]), count)) => build(
                py,
                count,
                0xFFFF,
                #[inline(always)]
                |out| {
                    let (head, rest) = out.split_at_mut(out.len().min(BLOCK));
                    first.store_first(head);
                    second.store_first(rest);
                },
            ),
            _ => {
                let mut bytes = [0; BLOCK];
                block.store(&mut bytes);
                decode(py, &bytes[..len])
            }
        }
    }
}

/// # Safety
/// `fill` writes all the bytes of `count` units, none above `max`, and `max` is the least of 0x7F, 0xFF
/// and 0xFFFF that holds them.
#[inline(always)]
unsafe fn build<'py>(
    py: Python<'py>,
    count: usize,
    max: u32,
    fill: impl FnOnce(&mut [MaybeUninit<u8>]),
) -> Option<Bound<'py, PyString>> {
    // SAFETY: `PyUnicode_New` returns a new `str`, which nobody else sees yet, with room for `count` units.
    unsafe {
        let Some(text) = Bound::from_owned_ptr_or_opt(py, ffi::PyUnicode_New(count as ffi::Py_ssize_t, max)) else {
            ffi::PyErr_Clear();
            return None;
        };
        fill(from_raw_parts_mut(ffi::PyUnicode_DATA(text.as_ptr()).cast(), if max > 0xFF { 2 * count } else { count }));
        Some(text.cast_into_unchecked())
    }
}
