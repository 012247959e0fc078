use std::collections::HashMap;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, Buffer};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textcleanse_files::count_lines;
use textcleanse_files::json::{Change, Edit, Layout, Value};

use super::{broken_excerpts, excerpts, share};
use crate::arrow::{ArrowData, TextCells};
use crate::errors::cleanse_error;

/// The JSON records in some UTF-8 bytes. An edit gives a new chunk, with the same rows.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct JsonChunk {
    bytes: Buffer,
    layout: Layout,
}

/// The field, the suffix of a new key beside it, the bitmap of the rows, their text or with none a
/// removal, and the JSON of the rows that are to hold something else.
type EditSpec<'py> = (String, Option<String>, Vec<u8>, Option<PyRef<'py, ArrowData>>, HashMap<usize, String>);

#[pymethods]
impl JsonChunk {
    #[new]
    fn new(py: Python, bytes: PyBackedBytes, by_line: bool) -> PyResult<Self> {
        let bytes = share(bytes);
        let layout = py.detach(|| if by_line { Ok(Layout::of_lines(&bytes)) } else { Layout::of_document(&bytes) });
        match layout {
            Ok(layout) => Ok(Self { bytes, layout }),
            Err(broken) => {
                Err(cleanse_error(format!("line {}: {}", 1 + count_lines(&bytes[..broken.bytes.start]), broken.reason)))
            }
        }
    }

    fn __len__(&self) -> usize {
        self.layout.len()
    }

    fn lines(&self, py: Python) -> usize {
        py.detach(|| count_lines(&self.bytes))
    }

    fn broken(&self) -> Vec<((usize, String), &str)> {
        broken_excerpts(&self.bytes, &self.layout.broken)
    }

    /// For each of `rows`, which are in order: the line ends before it, and its text.
    fn excerpts(&self, rows: Vec<usize>) -> Vec<(usize, String)> {
        excerpts(&self.bytes, rows.into_iter().map(|row| self.layout.record(row)))
    }

    /// The top-level keys, in the order in which they first appear.
    fn keys(&self) -> Vec<String> {
        let mut seen = foldhash::HashSet::default();
        let keys = (0..self.layout.len()).flat_map(|row| self.layout.keys(&self.bytes, row));
        keys.filter(|key| seen.insert(key.clone())).map(|key| String::from_utf8_lossy(&key).into_owned()).collect()
    }

    /// A field's strings, the bitmap of the rows that lack it, and the JSON of the values that are neither string nor null.
    fn field<'py>(&self, py: Python<'py>, name: &str) -> (ArrowData, Bound<'py, PyBytes>, Vec<(usize, String)>) {
        let (mut absent, mut others) = (BooleanBufferBuilder::new(self.layout.len()), Vec::new());
        let texts = py.detach(|| {
            let cells = (0..self.layout.len()).map(|row| {
                let value = self.layout.value(&self.bytes, row, name);
                absent.append(matches!(value, Value::Absent));
                match value {
                    Value::Text(text) => return Some(text),
                    Value::Other(json) => others.push((row, String::from_utf8_lossy(&self.bytes[json]).into_owned())),
                    Value::Absent | Value::Null => {}
                }
                None
            });
            ArrowData::pointing_into(&self.bytes, cells)
        });
        (texts, PyBytes::new(py, absent.as_slice()), others)
    }

    /// The rows in which a parent of the field is something other than an object or null.
    fn blocked(&self, name: &str) -> Vec<usize> {
        (0..self.layout.len()).filter(|&row| self.layout.is_blocked(&self.bytes, row, name)).collect()
    }

    fn edit<'py>(&self, py: Python<'py>, edits: Vec<EditSpec<'py>>) -> PyResult<Bound<'py, PyBytes>> {
        let mut prepared = Vec::new();
        for (name, suffix, rows, texts, others) in edits {
            let texts = texts.as_deref().map(TextCells::new).transpose()?;
            prepared.push((name, suffix, BooleanBuffer::new(rows.into(), 0, self.layout.len()), texts, others));
        }
        let out = py.detach(|| {
            let edits = prepared.iter().map(|(name, suffix, rows, texts, others)| Edit {
                name,
                suffix: suffix.as_deref(),
                change: move |row| match (texts, others.get(&row)) {
                    _ if !rows.value(row) => Change::Keep,
                    (None, _) => Change::Remove,
                    (_, Some(json)) => Change::Json(json.as_bytes()),
                    (Some(texts), None) => texts.get(row).map_or(Change::Json(b"null"), Change::Text),
                },
            });
            let mut out = Vec::with_capacity(self.bytes.len() + self.bytes.len() / 8);
            self.layout.splice(&self.bytes, &edits.collect::<Vec<_>>(), &mut out);
            out
        });
        Ok(PyBytes::new(py, &out))
    }

    /// The bytes without the broken records and the `rejected` ones.
    fn leave_out<'py>(&self, py: Python<'py>, rejected: Vec<usize>) -> Bound<'py, PyBytes> {
        let mut out = Vec::new();
        self.layout.leave_out(&self.bytes, &rejected, &mut out);
        PyBytes::new(py, &out)
    }
}
