//! Cleanses a Python list, a batch of its items at a time.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};
use textcleanse_core::{Plan, Source, Tile, Workspace, with_cut};

use crate::errors::{Failures, Stop, reason};
use crate::fresh_list::FreshList;
use crate::numbers::push_float;
use crate::strings::{self, Units};
use crate::threads::with_memory;

/// Few enough that the objects are still in the cache when their results are made.
const BATCH: usize = 256;

/// The results, the rows that are neither text, null nor a plain number, and the failures.
pub type Cleansed<'py> = (Bound<'py, PyList>, Vec<usize>, Failures);

/// The text of a switch or a number; `Some(None)` for a null, and `None` for what Python must spell.
#[cold]
fn spell<'py>(value: &Bound<'py, PyAny>) -> Option<Option<Bound<'py, PyString>>> {
    let mut text = String::new();
    if let Ok(flag) = value.cast::<PyBool>() {
        text.push_str(if flag.is_true() { "true" } else { "false" });
    } else if let Ok(number) = value.cast_exact::<PyInt>() {
        text.push_str(itoa::Buffer::new().format(number.extract::<i64>().ok()?));
    } else if let Some(number) = Some(value.cast_exact::<PyFloat>().ok()?.value()).filter(|number| !number.is_nan()) {
        push_float(number, &mut text);
    }
    Some((!text.is_empty()).then(|| PyString::new(value.py(), &text)))
}

/// Strings that wait for the kernel, each with its row.
struct Waiting<'a, 'py>(&'a [(usize, Bound<'py, PyString>)]);

impl Source for Waiting<'_, '_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        for (done, (_, text)) in self.0[rows.clone()].iter().enumerate() {
            if tile.len() >= Tile::BYTES {
                return done;
            }
            // Each was read once already, so this cannot fail.
            Units::of(text).unwrap_or(Units::Ascii(b"")).gather(plan, tile);
        }
        rows.len()
    }
}

pub fn cleanse<'py>(plan: &Plan, values: &Bound<'py, PyList>) -> Result<Cleansed<'py>, Stop> {
    let (py, len) = (values.py(), values.len());
    let for_null = if plan.null().is_text() { PyString::new(py, "").into_any() } else { py.None().into_bound(py) };
    let (mut results, mut others, mut failures) = (FreshList::new(py, len)?, Vec::new(), Vec::new());
    let (mut values, mut texts) = (values.iter().take(len).enumerate(), Vec::with_capacity(BATCH.min(len)));
    with_memory(|memory| {
        for _ in 0..len.div_ceil(BATCH) {
            texts.clear();
            with_cut!(plan, cut => for (row, value) in values.by_ref().take(BATCH) {
                match value.cast_into::<PyString>().map_err(|error| error.into_inner()) {
                    Ok(text) => match strings::cut_directly(plan, cut, &text, Units::of(&text)?) {
                        Some(result) => results.set(row, result?),
                        None => texts.push((row, text)),
                    },
                    Err(other) => match if other.is_none() { Some(None) } else { spell(&other) } {
                        Some(Some(text)) => texts.push((row, text)),
                        Some(None) => results.set(row, for_null.clone()),
                        None => others.push(row),
                    },
                }
            });
            cleanse_texts(plan, &texts, &mut memory.work, &mut results, &mut failures)?;
            py.check_signals()?;
        }
        Ok((results.finish(), others, failures))
    })
}

fn cleanse_texts<'py>(
    plan: &Plan,
    texts: &[(usize, Bound<'py, PyString>)],
    work: &mut Workspace,
    results: &mut FreshList<'py>,
    failures: &mut Failures,
) -> Result<(), Stop> {
    let ran = plan.run(&Waiting(texts), 0..texts.len(), work, |first, rows| {
        for (&(row, ref text), (result, end)) in texts[first..].iter().zip(rows.iter_with_ascii()) {
            if end.is_text() {
                results.set(row, strings::reuse_or_make(text, Units::of(text)?, result, plan.level())?);
            } else if end.is_failure() {
                failures.push((row, reason(end)));
            }
        }
        Ok(())
    });
    ran.map_err(|stop: Stop| stop.map_row(|at| texts[at].0))
}
