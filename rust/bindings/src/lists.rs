//! Cleanses a Python list, a batch of its items at a time.

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};
use textcleanse_core::{End, Plan, Source, Tile};

use crate::errors::{Failures, Stop, reason};
use crate::numbers::push_float;
use crate::strings::{self, Units};
use crate::threads::with_memory;

/// Few enough that the objects are still in the cache when their results are made.
const BATCH: usize = 256;

enum Item<'a, 'py> {
    Text(&'a Bound<'py, PyString>, Units<'a>),
    Number(String),
    Null,
    /// Left for Python to spell.
    Other,
}

impl<'a, 'py> Item<'a, 'py> {
    #[inline(always)]
    fn of(value: &'a Bound<'py, PyAny>) -> PyResult<Self> {
        match value.cast::<PyString>() {
            Ok(text) => Ok(Self::Text(text, Units::of(text)?)),
            Err(_) => Ok(Self::of_other(value)),
        }
    }

    fn of_other(value: &Bound<PyAny>) -> Self {
        if value.is_none() {
            Self::Null
        } else if let Ok(flag) = value.cast::<PyBool>() {
            Self::Number(flag.is_true().to_string())
        } else if let Ok(number) = value.cast_exact::<PyInt>() {
            number
                .extract::<i64>()
                .map_or(Self::Other, |number| Self::Number(itoa::Buffer::new().format(number).into()))
        } else if let Ok(number) = value.cast_exact::<PyFloat>() {
            if number.value().is_nan() {
                return Self::Null;
            }
            let mut text = String::new();
            push_float(number.value(), &mut text);
            Self::Number(text)
        } else {
            Self::Other
        }
    }
}

struct Items<'a, 'py>(Vec<Item<'a, 'py>>);

impl Source for Items<'_, '_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        for (done, item) in self.0[rows.clone()].iter().enumerate() {
            if tile.len() >= Tile::BYTES {
                return done;
            }
            match item {
                Item::Text(_, units) => units.gather(plan, tile),
                Item::Number(text) => Units::Ascii(text.as_bytes()).gather(plan, tile),
                Item::Null => tile.push_row(b"", plan.null()),
                Item::Other => tile.push_row(b"", End::Null),
            }
        }
        rows.len()
    }
}

/// The results, the rows that are neither text, null nor a plain number, and the failures.
pub fn cleanse<'py>(
    plan: &Plan,
    values: &Bound<'py, PyList>,
) -> Result<(Bound<'py, PyList>, Vec<usize>, Failures), Stop> {
    let py = values.py();
    let (mut results, mut others, mut failures) = (Vec::with_capacity(values.len()), Vec::new(), Vec::new());
    let (mut values, mut batch) = (values.iter(), Vec::new());
    with_memory(|memory| {
        loop {
            batch.clear();
            batch.extend(values.by_ref().take(BATCH));
            if batch.is_empty() {
                return Ok::<(), Stop>(());
            }
            let mut items = Items(Vec::with_capacity(batch.len()));
            for value in &batch {
                items.0.push(Item::of(value)?);
            }
            let done = results.len();
            let ran = plan.run(&items, 0..batch.len(), &mut memory.work, |first, rows| {
                for (item, (text, end)) in items.0[first..].iter().zip(rows.iter()) {
                    if matches!(item, Item::Other) {
                        others.push(results.len());
                    } else if end.is_failure() {
                        failures.push((results.len(), reason(end)));
                    }
                    results.push(match item {
                        _ if !end.is_text() => py.None().into_bound(py),
                        Item::Text(original, units) => strings::reuse_or_make(original, *units, text)?.into_any(),
                        _ => strings::make(py, text)?.into_any(),
                    });
                }
                Ok(())
            });
            ran.map_err(|stop: Stop| stop.map_row(|row| done + row))?;
            py.check_signals()?;
        }
    })?;
    Ok((PyList::new(py, results)?, others, failures))
}
