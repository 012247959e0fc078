//! The counts of a profile, for one text column.

use foldhash::HashMap;
use pyo3::prelude::*;
use textcleanse_core::tally::{NULL_WORDS, TRAITS, Tally, shape};
use textcleanse_core::{Fault, RowFault};

use crate::arrow::{ArrowData, TextCells};
use crate::errors::Stop;

type Counts = Vec<(&'static str, u64)>;

fn for_each_text(column: &ArrowData, mut visit: impl FnMut(&str)) -> Result<(), Stop> {
    let cells = TextCells::new(column)?;
    for (row, bytes) in (0..cells.len()).filter_map(|row| Some((row, cells.get(row)?))) {
        visit(simdutf8::basic::from_utf8(bytes).map_err(|_| RowFault {
            row,
            fault: Fault::NotUtf8,
            bytes: bytes.len(),
        })?);
    }
    Ok(())
}

/// The counts of values by trait, by null-like word and by script; and the bytes of the longest.
#[pyfunction]
pub fn tally(py: Python, column: &ArrowData) -> PyResult<(Counts, Counts, Counts, usize)> {
    let (mut tally, mut values) = (Tally::default(), 0);
    py.detach(|| {
        for_each_text(column, |text| {
            tally.add(text);
            values += 1;
        })
    })?;
    let traits = TRAITS.into_iter().zip(tally.counts).chain([("values", values)]).collect();
    Ok((traits, NULL_WORDS.into_iter().zip(tally.null_words).collect(), tally.scripts().collect(), tally.most_bytes))
}

/// The `most` commonest shapes of the values that are not empty.
#[pyfunction]
pub fn shapes(py: Python, column: &ArrowData, most: usize) -> PyResult<Vec<(String, u64)>> {
    let mut counts = HashMap::<String, u64>::default();
    py.detach(|| for_each_text(column, |text| *counts.entry(shape(text)).or_default() += 1))?;
    let mut counts: Vec<_> = counts.into_iter().filter(|(shape, _)| !shape.is_empty()).collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts.truncate(most);
    Ok(counts)
}
