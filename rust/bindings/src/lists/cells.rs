//! Cleanses the cells of a list that are themselves lists, all their items as one list.

use pyo3::prelude::*;
use pyo3::types::PyList;
use textcleanse_core::Plan;

use super::cleanse_values;
use crate::errors::Stop;

/// Puts the result of each of `rows` in `results`. False, with nothing done, unless they all hold lists of plain
/// values and none of those fails.
pub fn cleanse(plan: &Plan, values: &Bound<PyList>, rows: &[usize], results: &Bound<PyList>) -> Result<bool, Stop> {
    let py = values.py();
    let (items, mut ends) = (PyList::empty(py), Vec::new());
    for &row in rows {
        let Ok(cell) = values.get_item(row)?.cast_into_exact::<PyList>() else { return Ok(false) };
        cell.iter().try_for_each(|item| items.append(item))?;
        ends.push(items.len());
    }
    let cleansed = match cleanse_values(plan, &items) {
        Ok((cleansed, others, failures)) if others.is_empty() && failures.is_empty() => cleansed,
        Err(Stop::Python(error)) => return Err(error.into()),
        _ => return Ok(false),
    };
    without_collections(py, || {
        let mut start = 0;
        for (&row, end) in rows.iter().zip(ends) {
            results.set_item(row, cleansed.get_slice(start, end))?;
            start = end;
        }
        Ok(())
    })?;
    Ok(true)
}

/// New lists start the garbage collector again and again, which takes several times as long as making them.
/// `make` runs no Python code, so none sees the pause.
fn without_collections(py: Python, make: impl FnOnce() -> PyResult<()>) -> PyResult<()> {
    let collector = py.import("gc")?;
    if !collector.call_method0("isenabled")?.is_truthy()? {
        return make();
    }
    let enable = collector.getattr("enable")?;
    collector.call_method0("disable")?;
    let made = make();
    enable.call0()?;
    made
}
