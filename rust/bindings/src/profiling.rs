//! The counts of a profile, for one text column.

use foldhash::HashMap;
use pyo3::prelude::*;
use textcleanse_core::tally::{Tally, shape};
use textcleanse_core::{Fault, RowFault};

use crate::arrow::{ArrowData, TextCells};
use crate::errors::Stop;

fn for_each_text(column: &ArrowData, mut visit: impl FnMut(usize, &str)) -> Result<(), Stop> {
    let cells = TextCells::new(column)?;
    for (row, bytes) in (0..cells.len()).filter_map(|row| Some((row, cells.get(row)?))) {
        let not_utf8 = |_| RowFault { row, fault: Fault::NotUtf8, bytes: bytes.len() };
        visit(row, simdutf8::basic::from_utf8(bytes).map_err(not_utf8)?);
    }
    Ok(())
}

/// It lists only what some value has.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct Tallied {
    /// Each with its count and its first row.
    traits: Vec<(&'static str, u64, usize)>,
    null_words: Vec<(String, u64)>,
    scripts: Vec<(&'static str, u64)>,
    most_bytes: usize,
}

/// `null_words` are in lower case.
#[pyfunction]
pub fn tally(py: Python, column: &ArrowData, null_words: Vec<String>) -> PyResult<Tallied> {
    let mut tally = Tally::new(null_words);
    py.detach(|| for_each_text(column, |row, text| tally.add(row, text)))?;
    Ok(Tallied {
        traits: tally.traits().collect(),
        scripts: tally.scripts().collect(),
        most_bytes: tally.most_bytes,
        null_words: tally.null_words.into_iter().filter(|&(_, count)| count > 0).collect(),
    })
}

/// The shapes of the values that are not empty, the commonest first, each with its count and its first row.
#[pyfunction]
pub fn shapes(py: Python, column: &ArrowData) -> PyResult<Vec<(String, u64, usize)>> {
    let mut found = HashMap::<String, (u64, usize)>::default();
    py.detach(|| for_each_text(column, |row, text| found.entry(shape(text)).or_insert((0, row)).0 += 1))?;
    found.remove("");
    let mut shapes: Vec<_> = found.into_iter().map(|(shape, (count, row))| (shape, count, row)).collect();
    shapes.sort_unstable_by(|one, other| other.1.cmp(&one.1).then_with(|| one.0.cmp(&other.0)));
    Ok(shapes)
}
