//! Questions about each cell of a text column.

use pyo3::prelude::*;
use textcleanse_files::cells::{Kind, is_formula, kind};

use crate::arrow::{ArrowData, TextCells};

/// A byte for each cell: 0 for nothing, 1 for a number, 2 for a date or time, and 3 for other text.
#[pyfunction]
pub fn cell_kinds(py: Python, column: &ArrowData) -> PyResult<Vec<u8>> {
    let cells = TextCells::new(column)?;
    Ok(py.detach(|| (0..cells.len()).map(|row| cells.text(row).map_or(Kind::Nothing, kind) as u8).collect()))
}

/// The rows whose cell a spreadsheet would run.
#[pyfunction]
pub fn formula_rows(py: Python, column: &ArrowData) -> PyResult<Vec<usize>> {
    let cells = TextCells::new(column)?;
    let is_sign = |byte| matches!(byte, b'=' | b'+' | b'-' | b'@');
    Ok(py.detach(|| cells.starting_with(is_sign).filter(|&row| cells.get(row).is_some_and(is_formula)).collect()))
}
