//! Writes the log of changes, one JSON line a value.

use arrow_buffer::BooleanBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use textcleanse_files::json::push_string;

use crate::arrow::{ArrowData, TextCells};

/// `files.ledger.Cells`.
#[derive(FromPyObject)]
struct CellsSpec {
    texts: ArrowData,
    is_json: bool,
}

/// `files.ledger.Changed`.
#[derive(FromPyObject)]
pub struct ChangedSpec {
    openings: Vec<(Vec<u8>, String)>,
    before: Option<CellsSpec>,
    after: CellsSpec,
}

struct Cells {
    texts: TextCells,
    is_json: bool,
}

impl Cells {
    fn new(spec: &CellsSpec) -> PyResult<Self> {
        Ok(Self { texts: TextCells::new(&spec.texts)?, is_json: spec.is_json })
    }

    fn push(&self, key: &str, row: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(key.as_bytes());
        match self.texts.get(row) {
            None => out.extend_from_slice(b"null"),
            Some(json) if self.is_json => out.extend_from_slice(json),
            Some(text) => push_string(text, out),
        }
    }
}

/// The values of one field that one rule was the last to change.
struct Group<'a> {
    rows: BooleanBuffer,
    opening: &'a str,
    before: Option<&'a Cells>,
    after: &'a Cells,
}

/// Each line is `start`, its number and the rest. `offsets` are the rows' lines from `first_line`, if they have gaps.
#[pyfunction]
pub fn change_lines<'py>(
    py: Python<'py>,
    start: &str,
    first_line: usize,
    offsets: Option<Vec<usize>>,
    fields: Vec<ChangedSpec>,
) -> PyResult<Bound<'py, PyBytes>> {
    let cells_of =
        |field: &ChangedSpec| Ok((field.before.as_ref().map(Cells::new).transpose()?, Cells::new(&field.after)?));
    let cells = fields.iter().map(cells_of).collect::<PyResult<Vec<_>>>()?;
    let mut groups = Vec::new();
    for (field, (before, after)) in fields.iter().zip(&cells) {
        for (bitmap, opening) in &field.openings {
            let rows = BooleanBuffer::new(bitmap.as_slice().into(), 0, after.texts.len());
            groups.push(Group { rows, opening, before: before.as_ref(), after });
        }
    }
    let lines = py.detach(|| {
        let mut out = Vec::new();
        for row in 0..groups.first().map_or(0, |group| group.rows.len()) {
            for group in groups.iter().filter(|group| group.rows.value(row)) {
                let line = first_line + offsets.as_ref().map_or(row, |offsets| offsets[row]);
                out.extend_from_slice(start.as_bytes());
                out.extend_from_slice(itoa::Buffer::new().format(line).as_bytes());
                out.extend_from_slice(group.opening.as_bytes());
                if let Some(before) = group.before {
                    before.push(",\"before\":", row, &mut out);
                }
                group.after.push(",\"after\":", row, &mut out);
                out.extend_from_slice(b"}\n");
            }
        }
        out
    });
    Ok(PyBytes::new(py, &lines))
}
