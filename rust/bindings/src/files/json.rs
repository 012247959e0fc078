use std::collections::HashMap;
use std::sync::OnceLock;

use arrow_buffer::{BooleanBuffer, Buffer};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textcleanse_files::count_lines;
use textcleanse_files::json::{Change, Edit, Key, Layout, Target, push_on_one_line};

use super::json_fields::{JsonField, Records};
use super::{Excerpt, broken_excerpts, excerpts, row_texts, share};
use crate::arrow::{ArrowData, TextCells};
use crate::errors::cleanse_error;

/// The JSON records in some bytes. An edit gives new bytes, with the same rows.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct JsonChunk {
    bytes: Buffer,
    layout: Layout,
    is_utf8: OnceLock<bool>,
}

/// `formats.json.batch.Edit`.
#[derive(FromPyObject)]
struct EditSpec {
    name: String,
    is_key: bool,
    /// "found", "made", "beside", "sibling", "strings" or "key".
    target: String,
    /// The suffix or key that the target needs.
    key: String,
    rows: Vec<u8>,
    strings: Option<ArrowData>,
    /// By slot: JSON to write in place of the string, or `None` to leave the value.
    others: HashMap<usize, Option<String>>,
    starts: Option<Vec<usize>>,
    /// As in `JsonField`. `rows` is about these too.
    rare: Option<Vec<usize>>,
}

#[pymethods]
impl JsonChunk {
    /// It takes the bytes up to `end`.
    #[new]
    #[pyo3(signature = (bytes, by_line, end = None))]
    fn new(py: Python, bytes: PyBackedBytes, by_line: bool, end: Option<usize>) -> PyResult<Self> {
        let end = end.unwrap_or(bytes.len());
        let bytes = share(bytes).slice_with_length(0, end);
        let layout = py.detach(|| if by_line { Ok(Layout::of_lines(&bytes)) } else { Layout::of_document(&bytes) });
        match layout {
            Ok(layout) => Ok(Self { bytes, layout, is_utf8: OnceLock::new() }),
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

    fn broken(&self) -> Vec<(Excerpt<'_>, &str)> {
        broken_excerpts(&self.bytes, &self.layout.broken)
    }

    /// `rows` are in order.
    fn excerpts(&self, rows: Vec<usize>) -> Vec<Excerpt<'_>> {
        excerpts(&self.bytes, rows.into_iter().map(|row| self.layout.record(row)))
    }

    /// See `row_texts`.
    fn row_texts(&self, py: Python, rows: Vec<usize>) -> Option<(Vec<usize>, ArrowData)> {
        let ranges = rows.into_iter().map(|row| self.layout.record(row));
        py.detach(|| self.is_utf8().then(|| row_texts(&self.bytes, ranges)))
    }

    /// The records that are not UTF-8.
    fn undecodable_rows(&self) -> Vec<usize> {
        let rows = if self.is_utf8() { 0 } else { self.layout.len() };
        (0..rows).filter(|&row| str::from_utf8(&self.bytes[self.layout.record(row)]).is_err()).collect()
    }

    fn is_utf8(&self) -> bool {
        *self.is_utf8.get_or_init(|| simdutf8::basic::from_utf8(&self.bytes).is_ok())
    }

    /// The top-level keys, in the order in which they first appear.
    fn keys(&self, py: Python) -> Vec<&str> {
        py.detach(|| self.layout.keys(&self.bytes)).iter().map(|key| key.name.as_str()).collect()
    }

    fn field(&self, py: Python, name: &str) -> JsonField {
        py.detach(|| self.records().field(name))
    }

    /// The strings of each of the `keys`. See `Records::strings`.
    fn strings(&self, py: Python, is_deep: bool) -> Vec<JsonField> {
        py.detach(|| self.layout.keys(&self.bytes).iter().map(|key| self.records().strings(key, is_deep)).collect())
    }

    /// The keys that a record has which is not `rejected`, in their order in those. See `Records::column`.
    fn columns(&self, py: Python, rejected: foldhash::HashSet<u32>) -> Vec<(&str, (ArrowData, Vec<u8>))> {
        py.detach(|| {
            let first_use = |key: &Key| key.uses.iter().copied().find(|one| !rejected.contains(&one.row));
            let mut keys: Vec<_> =
                self.layout.keys(&self.bytes).iter().filter(|key| first_use(key).is_some()).collect();
            keys.sort_by_cached_key(|key| first_use(key));
            keys.into_iter().map(|key| (key.name.as_str(), self.records().column(key))).collect()
        })
    }

    /// The records that are not `rejected`, one a line.
    fn record_lines(&self, py: Python, rejected: foldhash::HashSet<usize>) -> Vec<u8> {
        py.detach(|| {
            let mut out = Vec::with_capacity(self.bytes.len() + 1);
            for row in (0..self.layout.len()).filter(|row| !rejected.contains(row)) {
                push_on_one_line(&self.bytes[self.layout.record(row)], &mut out);
                out.push(b'\n');
            }
            out
        })
    }

    /// The rows in which a parent of the field is something that can hold no field.
    fn blocked(&self, name: &str) -> Vec<usize> {
        (0..self.layout.len()).filter(|&row| self.layout.is_blocked(&self.bytes, row, name)).collect()
    }

    fn edit<'py>(&self, py: Python<'py>, edits: Vec<EditSpec>) -> PyResult<Bound<'py, PyBytes>> {
        let mut prepared = Vec::new();
        for edit in &edits {
            let rows = BooleanBuffer::new(
                edit.rows.as_slice().into(),
                0,
                edit.rare.as_ref().map_or(self.layout.len(), Vec::len),
            );
            prepared.push((edit, rows, edit.strings.as_ref().map(TextCells::new).transpose()?));
        }
        let out = py.detach(|| {
            let edits = prepared.iter().map(|(edit, rows, strings)| Edit {
                name: &edit.name,
                is_key: edit.is_key,
                target: match edit.target.as_str() {
                    "made" => Target::Made,
                    "beside" => Target::Beside(&edit.key),
                    "sibling" => Target::Sibling(&edit.key),
                    "strings" => Target::Strings,
                    "key" => Target::Key,
                    _ => Target::Found,
                },
                change: move |row: usize, nth: usize| {
                    let Ok(row) = edit.rare.as_ref().map_or(Ok(row), |rare| rare.binary_search(&row)) else {
                        return Change::Keep;
                    };
                    let slot = edit.starts.as_ref().map_or(row, |starts| starts[row] + nth);
                    match (strings, edit.others.get(&slot)) {
                        _ if !rows.value(row) => Change::Keep,
                        _ if edit.target == "key" => Change::Text(edit.key.as_bytes()),
                        (None, _) => Change::Remove,
                        (_, Some(json)) => json.as_ref().map_or(Change::Keep, |json| Change::Json(json.as_bytes())),
                        (Some(strings), None) => strings.get(slot).map_or(Change::Json(b"null"), Change::Text),
                    }
                },
            });
            let mut out = Vec::with_capacity(self.bytes.len() + self.bytes.len() / 8);
            self.layout.splice(&self.bytes, &edits.collect::<Vec<_>>(), &mut out);
            out
        });
        Ok(PyBytes::new(py, &out))
    }

    /// The bytes without the broken records and the `rejected` ones.
    fn leave_out(&self, rejected: Vec<usize>) -> Vec<u8> {
        let mut out = Vec::new();
        self.layout.leave_out(&self.bytes, &rejected, &mut out);
        out
    }
}

impl JsonChunk {
    fn records(&self) -> Records<'_> {
        Records { bytes: &self.bytes, layout: &self.layout, is_utf8: self.is_utf8() }
    }
}
