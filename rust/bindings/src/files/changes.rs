//! Writes the log of changes, one JSON line a value.

use arrow_buffer::BooleanBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::convert::{JsonCells, JsonCellsSpec};

/// `files.ledger.Changed`.
#[derive(FromPyObject)]
pub struct ChangedSpec {
    openings: Vec<(Vec<u8>, String)>,
    before: Option<JsonCellsSpec>,
    after: JsonCellsSpec,
}

/// The values of one field that one rule was the last to change.
struct Group<'a> {
    rows: BooleanBuffer,
    opening: &'a str,
    before: Option<&'a JsonCells>,
    after: &'a JsonCells,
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
    let cells_of = |field: &ChangedSpec| {
        Ok((field.before.as_ref().map(JsonCells::new).transpose()?, JsonCells::new(&field.after)?))
    };
    let cells = fields.iter().map(cells_of).collect::<PyResult<Vec<_>>>()?;
    let mut groups = Vec::new();
    for (field, (before, after)) in fields.iter().zip(&cells) {
        for (bitmap, opening) in &field.openings {
            let rows = BooleanBuffer::new(bitmap.as_slice().into(), 0, after.len());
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
                    out.extend_from_slice(b",\"before\":");
                    before.push(row, &mut out);
                }
                out.extend_from_slice(b",\"after\":");
                group.after.push(row, &mut out);
                out.extend_from_slice(b"}\n");
            }
        }
        out
    });
    Ok(PyBytes::new(py, &lines))
}
