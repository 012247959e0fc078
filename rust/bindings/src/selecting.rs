//! New text columns out of some rows of others.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder, StringViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{Array, LargeStringArray};
use pyo3::prelude::*;
use textcleanse_core::simd::prefetch;

use crate::arrow::{ArrowData, TextCells};
use crate::errors::{Stop, cleanse_error};
use crate::threads;

/// So many rows that lie far apart are asked for before the first is read.
pub const RUN: usize = 64;
const ROWS_PER_TASK: usize = 1 << 14;
/// To reach a row far from the last takes about as long as to cleanse so much text.
const BYTES_PER_ROW: usize = 32;

/// `all` in pieces of up to `size`.
pub fn ranges(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(size).map(move |start| start..all.end.min(start + size))
}

/// `work` on each part of so many rows, side by side. There is at least one part.
pub fn in_parts<T: Send + Sync>(rows: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Result<Vec<T>, Stop> {
    if rows <= ROWS_PER_TASK {
        return Ok(vec![work(0..rows)]);
    }
    let tasks: Vec<_> = ranges(0..rows, ROWS_PER_TASK).map(|part| (part, OnceLock::new())).collect();
    threads::run(&tasks, rows * BYTES_PER_ROW, |(part, result), _, _| {
        result.get_or_init(|| work(part.clone()));
        Ok(())
    })?;
    Ok(tasks.into_iter().filter_map(|(_, result)| result.into_inner()).collect())
}

/// The `count` of `items` with the largest `size`, in that order. Of equal ones the lower comes first.
pub fn largest(items: impl Iterator<Item = usize>, count: usize, size: impl Fn(usize) -> u64) -> Vec<usize> {
    let mut ranked: Vec<_> = items.map(|item| (Reverse(size(item)), item)).collect();
    if count < ranked.len() {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, item)| item).collect()
}

pub fn text_column<'a>(texts: impl Iterator<Item = Option<&'a str>>) -> ArrowData {
    ArrowData::of(Arc::new(texts.collect::<LargeStringArray>()))
}

/// A column of `count` copies, each of the row that `row_of` names, or null.
pub fn texts_at(
    cells: &TextCells,
    count: usize,
    row_of: impl Fn(usize) -> Option<usize> + Sync,
) -> Result<ArrowData, Stop> {
    let parts = in_parts(count, |part| {
        let mut taken = StringViewBuilder::with_capacity(part.len());
        let mut texts = Vec::with_capacity(RUN);
        for run in ranges(part, RUN) {
            texts.extend(run.map(|at| cells.text(row_of(at)?)));
            texts.iter().flatten().for_each(|text| prefetch(text.as_ptr(), 0));
            taken.extend(texts.drain(..));
        }
        taken.finish()
    })?;
    let parts: Vec<_> = parts.iter().map(|part| part as &dyn Array).collect();
    Ok(ArrowData::of(arrow_select::concat::concat(&parts)?))
}

/// The texts in these `rows`, as `pair_rows` gives them.
#[pyfunction]
pub fn take_texts(py: Python, column: &ArrowData, rows: &ArrowData) -> PyResult<ArrowData> {
    let rows = match rows.chunks() {
        [only] => only.as_primitive_opt::<UInt32Type>(),
        _ => None,
    };
    let rows = rows.ok_or_else(|| cleanse_error("these are not the rows of a join".into()))?;
    let row_of = |at| rows.is_valid(at).then(|| rows.value(at) as usize);
    Ok(py.detach(|| texts_at(&TextCells::new(column)?, rows.len(), row_of))?)
}

#[pyfunction]
pub fn without_nulls(column: &ArrowData) -> PyResult<ArrowData> {
    if column.chunks().iter().all(|chunk| chunk.null_count() == 0) {
        return Ok(column.clone());
    }
    let cells = TextCells::new(column)?;
    Ok(text_column((0..cells.len()).map(|row| cells.text(row)).filter(Option::is_some)))
}

/// Collects copies of texts, so that the memory they came from can go.
#[pyclass(module = "textcleanse._native")]
pub struct Pile {
    texts: LargeStringBuilder,
    #[pyo3(get)]
    characters: usize,
}

#[pymethods]
impl Pile {
    #[new]
    fn new() -> Self {
        Self { texts: LargeStringBuilder::with_capacity(0, 0), characters: 0 }
    }

    fn __len__(&self) -> usize {
        self.texts.len()
    }

    /// Adds the values that are not null, until there are `most` in all.
    #[pyo3(signature = (column, most = usize::MAX))]
    fn add(&mut self, column: &ArrowData, most: usize) -> PyResult<()> {
        let cells = TextCells::new(column)?;
        let start = self.texts.values_slice().len();
        let room = most.saturating_sub(self.texts.len());
        (0..cells.len()).filter_map(|row| cells.text(row)).take(room).for_each(|text| self.texts.append_value(text));
        self.characters += textcleanse_core::chars::code_points(&self.texts.values_slice()[start..]);
        Ok(())
    }

    fn last(&self, count: usize) -> ArrowData {
        let count = count.min(self.texts.len());
        ArrowData::of(Arc::new(self.texts.finish_cloned().slice(self.texts.len() - count, count)))
    }

    /// All that it holds, which leaves it empty.
    fn take(&mut self) -> ArrowData {
        self.characters = 0;
        ArrowData::of(Arc::new(self.texts.finish()))
    }
}
