//! Text as NumPy's `U` arrays hold it: the same number of code points for each row, filled up with zeros.

use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::{Array, ArrayRef};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;

use super::spelled::column_of;
use super::text::TASK_BYTES;
use super::texts;
use crate::errors::Stop;
use crate::threads;

/// A surrogate becomes U+FFFD.
pub fn read(codes: &PyBuffer<u32>, width: usize) -> Result<ArrayRef, Stop> {
    check(codes.is_c_contiguous() && codes.item_count() > 0)?;
    // SAFETY: the buffer has so many aligned items in a row, and its owner keeps them while `codes` lives.
    let codes = unsafe { std::slice::from_raw_parts(codes.buf_ptr().cast::<u32>(), codes.item_count()) };
    let column = column_of(codes.len() / width, width * size_of::<u32>(), |row, out| {
        let row = without_filling(&codes[row * width..][..width]);
        out.extend(row.iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)));
        Ok(())
    })?;
    Ok(Arc::new(column))
}

fn without_filling(mut row: &[u32]) -> &[u32] {
    // Most of a row is often filling.
    while let Some((rest, block)) = row.split_last_chunk::<16>()
        && block.iter().fold(0, |any, code| any | code) == 0
    {
        row = rest;
    }
    &row[..row.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1)]
}

/// Whether every row fits. Nobody else uses `codes` meanwhile.
pub fn write(column: &ArrayRef, codes: &PyBuffer<u32>, width: usize) -> Result<bool, Stop> {
    check(codes.is_c_contiguous() && !codes.readonly() && !column.is_empty())?;
    check(codes.item_count() == column.len() * width)?;
    // SAFETY: as in `read`, and the buffer can be written.
    let codes = unsafe { std::slice::from_raw_parts_mut(codes.buf_ptr().cast::<u32>(), codes.item_count()) };
    let (step, bytes) = (TASK_BYTES.div_ceil(width), size_of_val(codes));
    let parts: Vec<_> = codes.chunks_mut(step * width).map(Mutex::new).collect();
    let fits = threads::map_ranges(column.len(), step, bytes, |rows| {
        let mut part = parts[rows.start / step].lock().unwrap_or_else(PoisonError::into_inner);
        let column = column.slice(rows.start, rows.len());
        Ok(texts(&column)?.zip(part.chunks_mut(width)).all(|(text, out)| put(text.unwrap_or_default(), out)))
    })?;
    Ok(!fits.contains(&false))
}

fn put(text: &str, out: &mut [u32]) -> bool {
    if text.is_ascii() {
        out.iter_mut().zip(text.as_bytes()).for_each(|(code, &byte)| *code = byte.into());
        return text.len() <= out.len();
    }
    let mut chars = text.chars();
    out.iter_mut().zip(&mut chars).for_each(|(code, c)| *code = c.into());
    chars.next().is_none()
}

fn check(is_fit: bool) -> Result<(), Stop> {
    if is_fit { Ok(()) } else { Err(PyValueError::new_err("the buffer does not have the column's shape").into()) }
}
