//! Columns on their way from one format to another.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, GenericStringArray, OffsetSizeTrait, StringViewArray, UInt64Array};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::DataType;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use textcleanse_files::Text;
use textcleanse_files::json::push_string;

use super::share;
use crate::arrow::{ArrowData, FileCells, TextCells, spell};
use crate::errors::{Stop, cleanse_error};

/// `formats.json.cells.JsonCells`.
#[derive(FromPyObject)]
pub struct JsonCellsSpec {
    texts: ArrowData,
    bare_bitmap: Vec<u8>,
}

/// Texts, of which some are JSON as they stand. The others are strings.
pub struct JsonCells {
    texts: TextCells,
    bare: BooleanBuffer,
}

impl JsonCells {
    pub fn new(spec: &JsonCellsSpec) -> PyResult<Self> {
        let texts = TextCells::new(&spec.texts)?;
        Ok(Self { bare: BooleanBuffer::new(spec.bare_bitmap.as_slice().into(), 0, texts.len()), texts })
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    #[inline(always)]
    pub fn push(&self, row: usize, out: &mut Vec<u8>) {
        match self.texts.get(row) {
            None => out.extend_from_slice(b"null"),
            Some(json) if self.bare.value(row) => out.extend_from_slice(json),
            Some(text) => push_string(text, out),
        }
    }
}

/// A line for each of `rows` objects. Each value stands after its column's opening, which holds the key.
#[pyfunction]
pub fn write_json(py: Python, openings: Vec<String>, columns: Vec<JsonCellsSpec>, rows: usize) -> PyResult<Vec<u8>> {
    let columns = columns.iter().map(JsonCells::new).collect::<PyResult<Vec<_>>>()?;
    Ok(py.detach(|| {
        let mut out = Vec::new();
        for row in 0..rows {
            out.push(b'{');
            for (opening, cells) in openings.iter().zip(&columns) {
                out.extend_from_slice(opening.as_bytes());
                cells.push(row, &mut out);
            }
            out.extend_from_slice(b"}\n");
            textcleanse_files::reserve_for_rest(&mut out, row + 1, rows);
        }
        out
    }))
}

/// A column of text, numbers, switches or times as text that gives any row at once.
/// With `keeps_point`, a float is spelt so that a reader of JSON takes it for one.
#[pyfunction]
#[pyo3(signature = (column, keeps_point = false))]
pub fn spelt(py: Python, column: &Bound<PyAny>, keeps_point: bool) -> PyResult<ArrowData> {
    let column = ArrowData::import(column)?;
    let spell_chunk = |chunk: &ArrayRef| -> Result<ArrayRef, Stop> {
        let texts = match chunk.data_type() {
            DataType::Float64 if keeps_point => floats_with_point(chunk)?,
            kind if kind.is_string() => checked(chunk)?,
            _ => spell(chunk)?,
        };
        Ok(match texts.data_type() {
            DataType::Utf8 => Arc::new(StringViewArray::from(texts.as_string::<i32>())),
            DataType::LargeUtf8 => Arc::new(StringViewArray::from(texts.as_string::<i64>())),
            _ => texts,
        })
    };
    let whole = py.detach(|| -> Result<ArrayRef, Stop> {
        let chunks = column.chunks().iter().map(spell_chunk).collect::<Result<Vec<_>, _>>()?;
        Ok(arrow_select::concat::concat(&chunks.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
    });
    Ok(ArrowData::of(whole?))
}

/// Readers of Parquet do not check that text is UTF-8.
fn checked(texts: &ArrayRef) -> Result<ArrayRef, Stop> {
    let is_sound = match texts.data_type() {
        DataType::Utf8 => is_utf8(texts.as_string::<i32>()),
        DataType::LargeUtf8 => is_utf8(texts.as_string::<i64>()),
        _ => texts.to_data().validate_values().is_ok(),
    };
    if is_sound { Ok(texts.clone()) } else { Err(not_utf8().into()) }
}

fn is_utf8<O: OffsetSizeTrait>(texts: &GenericStringArray<O>) -> bool {
    let offsets = texts.value_offsets();
    let start = offsets[0].as_usize();
    let whole = simdutf8::basic::from_utf8(&texts.value_data()[start..offsets[texts.len()].as_usize()]);
    whole.is_ok_and(|whole| offsets.iter().all(|offset| whole.is_char_boundary(offset.as_usize() - start)))
}

fn floats_with_point(chunk: &dyn Array) -> Result<ArrayRef, Stop> {
    let (mut texts, mut buffer) = (LargeStringBuilder::new(), ryu::Buffer::new());
    for float in chunk.as_primitive::<Float64Type>() {
        if float.is_some_and(f64::is_infinite) {
            return Err(cleanse_error("JSON has no number for infinity".into()).into());
        }
        texts.append_option(float.filter(|float| !float.is_nan()).map(|float| buffer.format(float)));
    }
    Ok(Arc::new(texts.finish()))
}

/// Some rows that between them show every type that the bare cells have. Those in doubt are all given.
#[pyfunction]
pub fn telling_rows(py: Python, column: JsonCellsSpec) -> PyResult<Vec<usize>> {
    let cells = JsonCells::new(&column)?;
    Ok(py.detach(|| {
        let mut is_shown = [false; 4];
        let tells = |&row: &usize| match cells.texts.text(row).and_then(evident_type) {
            Some(kind) => !std::mem::replace(&mut is_shown[kind as usize], true),
            None => true,
        };
        cells.bare.set_indices().filter(tells).collect()
    }))
}

enum JsonType {
    Nested,
    Switch,
    Whole,
    Float,
}

/// `None` for a number that a float may not hold.
fn evident_type(json: &str) -> Option<JsonType> {
    let unsigned = json.trim_start_matches('-');
    let is_short = unsigned.len() <= f64::DIGITS as usize;
    let is_plain = unsigned.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
    let reads_back = || json.parse::<f64>().is_ok_and(|float| ryu::Buffer::new().format(float) == json);
    match json.as_bytes().first()? {
        b'[' | b'{' => Some(JsonType::Nested),
        b't' | b'f' => Some(JsonType::Switch),
        _ if !is_plain => None,
        _ if !unsigned.bytes().any(|byte| byte == b'.') => is_short.then_some(JsonType::Whole),
        _ => (is_short || reads_back()).then_some(JsonType::Float),
    }
}

/// The length that stands for a null in a packed column.
const NULL: u32 = u32::MAX;

/// A text column for a temporary file: the lengths, and the texts one after another.
#[pyfunction]
pub fn pack_texts(py: Python, column: &ArrowData) -> PyResult<(Vec<u8>, Vec<u8>)> {
    let cells = TextCells::new(column)?;
    Ok(py.detach(|| {
        let (mut lengths, mut texts) = (Vec::with_capacity(4 * cells.len()), Vec::new());
        for row in 0..cells.len() {
            let text = cells.get(row);
            lengths.extend(text.map_or(NULL, |text| text.len() as u32).to_ne_bytes());
            texts.extend_from_slice(text.unwrap_or_default());
            textcleanse_files::reserve_for_rest(&mut texts, row + 1, cells.len());
        }
        (lengths, texts)
    }))
}

#[pyfunction]
pub fn unpack_texts(py: Python, lengths: &[u8], texts: PyBackedBytes) -> PyResult<ArrowData> {
    let texts = share(texts);
    py.detach(|| unpacked(lengths, &texts)).ok_or_else(|| cleanse_error("a temporary file is damaged".into()))
}

fn unpacked(lengths: &[u8], texts: &Buffer) -> Option<ArrowData> {
    let whole = simdutf8::basic::from_utf8(texts).ok()?;
    let (mut column, mut end) = (FileCells::new(texts, lengths.len() / 4), 0);
    for &length in lengths.as_chunks().0 {
        let length = Some(u32::from_ne_bytes(length)).filter(|&length| length != NULL);
        let range = end..end + length.unwrap_or(0) as usize;
        end = whole.get(range.clone()).map(|_| range.end)?;
        column.push(length.map(|_| Text::At(range)));
    }
    Some(column.finish())
}

/// The texts of `base` plus each of `numbers`.
#[pyfunction]
pub fn numbers_from(base: usize, numbers: Vec<usize>) -> PyResult<ArrowData> {
    let sums: UInt64Array = numbers.into_iter().map(|number| (base + number) as u64).collect();
    Ok(ArrowData::of(spell(&(Arc::new(sums) as ArrayRef))?))
}

/// The lines of UTF-8 in which each ends with a line feed.
#[pyfunction]
pub fn split_lines(py: Python, lines: PyBackedBytes) -> PyResult<ArrowData> {
    let lines = share(lines);
    py.detach(|| {
        simdutf8::basic::from_utf8(&lines).map_err(|_| not_utf8())?;
        let (mut column, mut start) = (FileCells::new(&lines, 0), 0);
        for end in memchr::memchr_iter(b'\n', &lines) {
            column.push(Some(Text::At(std::mem::replace(&mut start, end + 1)..end)));
        }
        Ok(column.finish())
    })
}

fn not_utf8() -> PyErr {
    cleanse_error("a value is not UTF-8".into())
}
