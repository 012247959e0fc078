//! Arrow columns: taken from any PyCapsule producer, cleansed, and handed back the same way.

#[allow(unsafe_code)]
mod capsules;
#[allow(unsafe_code)]
mod cells;
mod children;
mod dictionaries;
#[allow(unsafe_code)]
mod fixed_width;
mod groups;
mod nested;
#[allow(unsafe_code)]
mod offsets;
#[allow(unsafe_code)]
mod segments;
#[allow(unsafe_code)]
mod shared_buffer;
#[allow(unsafe_code)]
mod spelled;
mod spelling;
mod text;
#[allow(unsafe_code)]
mod view_bits;
#[allow(unsafe_code)]
mod views;

use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, StringViewArray, new_empty_array, new_null_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyCapsule};
use textcleanse_core::Plan;

pub use self::cells::{FileCells, TextCells};
pub use self::groups::Groups;
pub use self::spelling::spell;
use crate::errors::{Failures, Reason, Stop, cleanse_error};

/// A column in Arrow memory. It has at least one chunk, and all its chunks have the field's type.
#[pyclass(frozen, from_py_object, module = "textcleanse._native")]
#[derive(Clone)]
pub struct ArrowData {
    field: FieldRef,
    chunks: Vec<ArrayRef>,
}

#[pymethods]
impl ArrowData {
    fn __len__(&self) -> usize {
        self.chunks.iter().map(Array::len).sum()
    }

    /// A column of these strings and nulls.
    #[staticmethod]
    fn from_list(values: Vec<Option<PyBackedStr>>) -> Self {
        Self::of(Arc::new(values.iter().map(|value| value.as_deref()).collect::<StringViewArray>()))
    }

    /// A column of `len` booleans, packed lowest bit first.
    #[staticmethod]
    fn from_bitmap(bits: &[u8], len: usize) -> Self {
        Self::of(Arc::new(BooleanArray::new(BooleanBuffer::new(bits.into(), 0, len), None)))
    }

    /// The values of a text column.
    fn to_list(&self) -> PyResult<Vec<Option<&str>>> {
        Ok(self.chunks.iter().map(texts).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// This text column in the rows of `bitmap`; elsewhere `others`, or null.
    fn choose(&self, bitmap: &[u8], others: Option<&Self>) -> PyResult<Self> {
        let chosen = BooleanBuffer::new(bitmap.into(), 0, self.__len__());
        let lengths = |data: &Self| data.chunks.iter().map(Array::len).collect::<Vec<_>>();
        if others.is_some_and(|others| lengths(others) != lengths(self)) {
            return Ok(TextCells::new(self)?.choose(&chosen, others.map(TextCells::new).transpose()?.as_ref()));
        }
        // Joining the chunks would copy both columns' views once more.
        let cells = |data: &Self, index: usize| TextCells::new(&Self::of(data.chunks[index].clone()));
        let mut chunks = Vec::new();
        for (index, first) in first_rows(&self.chunks).into_iter().enumerate() {
            let (ours, theirs) = (cells(self, index)?, others.map(|others| cells(others, index)).transpose()?);
            chunks.extend(ours.choose(&chosen.slice(first, ours.len()), theirs.as_ref()).chunks);
        }
        Ok(self.with_chunks(chunks))
    }

    /// This column with nulls outside the rows of `bitmap`. No value is copied.
    fn only_in(&self, bitmap: &[u8]) -> PyResult<Self> {
        let others = !&BooleanBuffer::new(bitmap.into(), 0, self.__len__());
        Ok(self.masked(&others, arrow_select::nullif::nullif)?)
    }

    /// A column of the code points in `codes`, where each row has `width` of them and is filled up with zeros.
    #[staticmethod]
    fn from_fixed_width(py: Python, codes: PyBuffer<u32>, width: NonZeroUsize) -> PyResult<Self> {
        Ok(Self::of(py.detach(|| fixed_width::read(&codes, width.get()))?))
    }

    /// The reverse of `from_fixed_width`, into `codes` that are all zero. False if a row is longer than `width`.
    fn to_fixed_width(&self, py: Python, codes: PyBuffer<u32>, width: NonZeroUsize) -> PyResult<bool> {
        Ok(py.detach(|| fixed_width::write(&self.in_one_chunk()?, &codes, width.get()))?)
    }

    #[getter]
    fn null_count(&self) -> usize {
        self.chunks.iter().map(Array::logical_null_count).sum()
    }

    /// The column of any Arrow producer.
    #[new]
    fn adopt(column: &Bound<PyAny>) -> PyResult<Self> {
        Self::import(column)
    }

    /// The bitmap of the rows in which this text column and `other` differ.
    #[pyo3(signature = (other, blank_is_null = false))]
    fn differences<'py>(&self, py: Python<'py>, other: &Self, blank_is_null: bool) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, py.detach(|| cells::differences(self, other, blank_is_null))?.values()))
    }

    /// Whether it has text at any depth.
    #[getter]
    fn holds_text(&self) -> bool {
        children::holds_text(&self.field)
    }

    /// A struct's fields, a list's items or a map's values.
    fn children(&self) -> PyResult<Vec<Self>> {
        Ok(children::children(self)?)
    }

    fn with_children(&self, children: Vec<Self>) -> PyResult<Self> {
        Ok(children::with_children(self, &children)?)
    }

    /// The row that holds each of these rows of a child, unless that row is null.
    fn rows_of(&self, items: Vec<usize>) -> PyResult<Vec<Option<usize>>> {
        children::rows_of(self, &items)
    }

    #[getter]
    fn is_text(&self) -> bool {
        self.field.data_type().is_string()
    }

    /// The bitmap of the rows that are not null.
    fn validity<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let valid: BooleanBuffer =
            self.chunks.iter().flat_map(|chunk| (0..chunk.len()).map(|row| chunk.is_valid(row))).collect();
        PyBytes::new(py, valid.values())
    }

    /// The values of a text column in these rows.
    fn items(&self, rows: Vec<usize>) -> PyResult<Vec<Option<String>>> {
        let cells = TextCells::new(self)?;
        Ok(rows.into_iter().map(|row| cells.get(row).map(|text| String::from_utf8_lossy(text).into_owned())).collect())
    }

    /// The interface lets a producer ignore the requested schema.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        capsules::export_stream(py, self)
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Py<PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        drop(requested_schema);
        capsules::export_array(py, &self.field, &self.in_one_chunk()?)
    }
}

impl ArrowData {
    fn new(field: Field, mut chunks: Vec<ArrayRef>) -> Self {
        if chunks.is_empty() {
            chunks.push(new_empty_array(field.data_type()));
        }
        Self { field: Arc::new(field), chunks }
    }

    pub fn import(column: &Bound<PyAny>) -> PyResult<Self> {
        match column.cast::<Self>() {
            Ok(data) => Ok(data.get().clone()),
            Err(_) => Ok(capsules::import(column)?),
        }
    }

    pub fn field(&self) -> &Field {
        &self.field
    }

    pub fn chunks(&self) -> &[ArrayRef] {
        &self.chunks
    }

    /// Other chunks under the same name.
    fn with_chunks(&self, chunks: Vec<ArrayRef>) -> Self {
        let field = Field::new(self.field.name(), chunks[0].data_type().clone(), true);
        Self::new(field.with_dict_is_ordered(self.field.dict_is_ordered().unwrap_or(false)), chunks)
    }

    /// Only these rows.
    pub fn filtered(&self, rows: &BooleanBuffer) -> Result<Self, Stop> {
        self.masked(rows, arrow_select::filter::filter)
    }

    /// Runs `kernel` on each chunk and its part of `mask`.
    fn masked(
        &self,
        mask: &BooleanBuffer,
        kernel: fn(&dyn Array, &BooleanArray) -> Result<ArrayRef, ArrowError>,
    ) -> Result<Self, Stop> {
        let parts = self.chunks.iter().zip(first_rows(&self.chunks));
        let chunks = parts.map(|(chunk, first)| kernel(chunk, &mask.slice(first, chunk.len()).into()));
        Ok(self.with_chunks(chunks.collect::<Result<_, _>>()?))
    }

    fn in_one_chunk(&self) -> Result<ArrayRef, Stop> {
        match self.chunks.as_slice() {
            [only] => Ok(only.clone()),
            chunks => Ok(arrow_select::concat::concat(&chunks.iter().map(AsRef::as_ref).collect::<Vec<_>>())?),
        }
    }

    pub fn cleanse(&self, plan: &Plan) -> Result<(Self, Failures), Stop> {
        let Cleansed { chunks, failures } = cleanse(plan, &self.field, &self.chunks)?;
        Ok((self.with_chunks(chunks), failures))
    }
}

/// Cleansed chunks, all of one type. Failed rows are null, and are numbered across the chunks.
struct Cleansed {
    chunks: Vec<ArrayRef>,
    failures: Failures,
}

fn cleanse(plan: &Plan, field: &Field, chunks: &[ArrayRef]) -> Result<Cleansed, Stop> {
    use DataType::*;
    match field.data_type() {
        Utf8 | LargeUtf8 | Utf8View => text::cleanse(plan, chunks),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Ok(refuse(chunks, "bytes")),
        // Its storage would be spelt as a number that means nothing on its own.
        _ if field.extension_type_name().is_some() => {
            let name = field.extension_type_name().unwrap_or_default();
            Err(cleanse_error(format!("a column of type {name} cannot be turned into text; cast it to text first"))
                .into())
        }
        Dictionary(..) => dictionaries::cleanse(plan, chunks),
        List(item) | LargeList(item) | FixedSizeList(item, _) => nested::cleanse(plan, item, chunks),
        Struct(_) | Map(..) => Ok(refuse(chunks, "mapping")),
        _ => text::cleanse(plan, &chunks.iter().map(spell).collect::<Result<Vec<_>, _>>()?),
    }
}

/// Fails every row that is not null.
fn refuse(chunks: &[ArrayRef], reason: &'static str) -> Cleansed {
    let validity = chunks.iter().flat_map(|chunk| (0..chunk.len()).map(|row| chunk.is_valid(row)));
    Cleansed {
        chunks: chunks.iter().map(|chunk| new_null_array(&DataType::Utf8, chunk.len())).collect(),
        failures: validity.enumerate().filter_map(|(row, valid)| valid.then_some((row, Reason::Key(reason)))).collect(),
    }
}

/// The number of each chunk's first row.
pub fn first_rows(chunks: &[ArrayRef]) -> Vec<usize> {
    chunks.iter().scan(0, |next, chunk| Some(std::mem::replace(next, *next + chunk.len()))).collect()
}

/// The values of a text array of any layout.
fn texts(array: &ArrayRef) -> Result<Box<dyn Iterator<Item = Option<&str>> + '_>, Stop> {
    Ok(match array.data_type() {
        DataType::Utf8 => Box::new(array.as_string::<i32>().iter()),
        DataType::LargeUtf8 => Box::new(array.as_string::<i64>().iter()),
        DataType::Utf8View => Box::new(array.as_string_view().iter()),
        other => return Err(cleanse_error(format!("text is needed here, not values of type {other}")).into()),
    })
}
