use std::collections::HashMap;
use std::sync::OnceLock;

use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, Buffer};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textcleanse_files::count_lines;
use textcleanse_files::json::{Change, Edit, Layout, Reach, Target, Value};

use super::{Excerpt, broken_excerpts, excerpts, share};
use crate::arrow::{ArrowData, FileCells, TextCells};
use crate::errors::cleanse_error;

/// The JSON records in some bytes. An edit gives new bytes, with the same rows.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct JsonChunk {
    bytes: Buffer,
    layout: Layout,
    is_utf8: OnceLock<bool>,
}

/// The values that a name has in a chunk, each in a slot. A row that lacks it has one slot, with a null.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct JsonField {
    strings: ArrowData,
    /// By slot, the JSON of the values that are neither string nor null.
    others: HashMap<usize, String>,
    /// Each row's first slot, and the number of slots. `None` if no row has several, or any inside an array.
    starts: Option<Vec<usize>>,
    /// The bitmap of the rows that lack it.
    absent: Vec<u8>,
    /// The rows in which the name crosses an array.
    listed: Vec<usize>,
    /// The rows that lack it because that array holds nothing.
    hollow: Vec<usize>,
    /// The rows in which a value is not UTF-8.
    undecodable: Vec<usize>,
}

/// `formats.json.batch.Edit`.
#[derive(FromPyObject)]
struct EditSpec {
    name: String,
    /// "found", "made", "beside", "sibling", "strings" or "key".
    target: String,
    /// The suffix or key that the target needs.
    key: String,
    rows: Vec<u8>,
    strings: Option<ArrowData>,
    /// By slot: JSON to write in place of the string, or `None` to leave the value.
    others: HashMap<usize, Option<String>>,
    starts: Option<Vec<usize>>,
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

    /// The records that are not UTF-8.
    fn undecodable_rows(&self) -> Vec<usize> {
        let rows = if self.is_utf8() { 0 } else { self.layout.len() };
        (0..rows).filter(|&row| str::from_utf8(&self.bytes[self.layout.record(row)]).is_err()).collect()
    }

    /// The top-level keys, in the order in which they first appear.
    fn keys(&self) -> Vec<String> {
        let mut seen = foldhash::HashSet::default();
        let keys = (0..self.layout.len()).flat_map(|row| self.layout.keys(&self.bytes, row));
        keys.filter(|key| seen.insert(key.clone())).map(|key| String::from_utf8_lossy(&key).into_owned()).collect()
    }

    fn field(&self, py: Python, name: &str) -> JsonField {
        py.detach(|| self.read_field(name, false))
    }

    /// The strings at any depth under a top-level key. A row without any lacks the field.
    fn strings(&self, py: Python, key: &str) -> JsonField {
        py.detach(|| self.read_field(key, true))
    }

    /// The rows in which a parent of the field is something that can hold no field.
    fn blocked(&self, name: &str) -> Vec<usize> {
        (0..self.layout.len()).filter(|&row| self.layout.is_blocked(&self.bytes, row, name)).collect()
    }

    fn edit<'py>(&self, py: Python<'py>, edits: Vec<EditSpec>) -> PyResult<Bound<'py, PyBytes>> {
        let mut prepared = Vec::new();
        for edit in &edits {
            let rows = BooleanBuffer::new(edit.rows.as_slice().into(), 0, self.layout.len());
            prepared.push((edit, rows, edit.strings.as_ref().map(TextCells::new).transpose()?));
        }
        let out = py.detach(|| {
            let edits = prepared.iter().map(|(edit, rows, strings)| Edit {
                name: &edit.name,
                target: match edit.target.as_str() {
                    "made" => Target::Made,
                    "beside" => Target::Beside(&edit.key),
                    "sibling" => Target::Sibling(&edit.key),
                    "strings" => Target::Strings,
                    "key" => Target::Key,
                    _ => Target::Found,
                },
                change: move |row: usize, nth: usize| {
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
    fn is_utf8(&self) -> bool {
        *self.is_utf8.get_or_init(|| simdutf8::basic::from_utf8(&self.bytes).is_ok())
    }

    fn read_field(&self, name: &str, is_deep: bool) -> JsonField {
        let (rows, is_utf8) = (self.layout.len(), self.is_utf8());
        let mut slots = FileCells::new(&self.bytes, rows);
        let mut starts = Vec::with_capacity(rows + 1);
        let mut absent = BooleanBufferBuilder::new(rows);
        let mut others = HashMap::new();
        let (mut listed, mut hollow, mut undecodable) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..rows {
            starts.push(slots.len());
            let add = |value| match value {
                Value::Null => slots.push(None),
                Value::Text(text) if is_utf8 => slots.push(Some(text)),
                Value::Text(text) => {
                    let (text, is_sound) = text.into_utf8(&self.bytes);
                    undecodable.extend((!is_sound).then_some(row));
                    slots.push(Some(text));
                }
                Value::Other(json) => {
                    let text = String::from_utf8_lossy(&self.bytes[json.clone()]);
                    undecodable.extend((*text.as_bytes() != self.bytes[json]).then_some(row));
                    others.insert(slots.len(), text.into_owned());
                    slots.push(None);
                }
            };
            let reach = if is_deep {
                let members = self.layout.strings(&self.bytes, row, name, add);
                Reach { members, is_list: members > 1, is_hollow: false }
            } else {
                self.layout.values(&self.bytes, row, name, add)
            };
            absent.append(reach.members == 0);
            if reach.members == 0 {
                slots.push(None);
                hollow.extend(reach.is_hollow.then_some(row));
            } else if reach.is_list {
                listed.push(row);
            }
        }
        starts.push(slots.len());
        JsonField {
            starts: (slots.len() > rows || !listed.is_empty()).then_some(starts),
            strings: slots.finish(),
            others,
            absent: absent.as_slice().to_vec(),
            listed,
            hollow,
            undecodable,
        }
    }
}
