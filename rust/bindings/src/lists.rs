//! Cleanses a Python list, a batch of its items at a time.

mod cells;
pub mod records;

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};
use textcleanse_core::simd::{Simd, dispatch};
use textcleanse_core::{Plan, Source, Tile, Workspace};

use crate::errors::{Failures, Stop, no_memory, reason};
use crate::numbers::push_float;
use crate::raw_list::{FreshList, prefetch_item};
use crate::single::{Staged, cut_directly, only_cuts, stage};
use crate::strings::Units;
use crate::threads::{Memory, with_memory};

/// Few enough that the objects are still in the cache when their results are made.
const BATCH: usize = 128;
/// How many items early an object is fetched from memory.
const AHEAD: usize = 32;

/// The results, the rows that are left for Python to turn into text, and the failures.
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

/// A list on its way through a plan.
struct Run<'a, 'py> {
    plan: &'a Plan,
    for_null: Bound<'py, PyAny>,
    results: FreshList<'py>,
    others: Vec<usize>,
    failures: Failures,
    /// The strings in the staged tile, each with its row.
    waiting: Vec<(usize, Staged<'py>)>,
}

struct Waiting<'a, 'py>(&'a [(usize, Staged<'py>)], &'a Tile);

impl Source for Waiting<'_, '_> {
    fn gather(&self, _: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        let (first, last) = (&self.0[rows.start].1, &self.0[rows.end - 1].1);
        tile.push(&self.1.text()[first.place.start..=last.place.end]);
        rows.len()
    }
}

pub fn cleanse<'py>(plan: &Plan, values: &Bound<'py, PyList>) -> Result<Cleansed<'py>, Stop> {
    let (results, mut others, failures) = cleanse_values(plan, values)?;
    if !others.is_empty() && cells::cleanse(plan, values, &others, &results)? {
        others.clear();
    }
    Ok((results, others, failures))
}

/// It leaves all that is neither text, null nor a plain number.
fn cleanse_values<'py>(plan: &Plan, values: &Bound<'py, PyList>) -> Result<Cleansed<'py>, Stop> {
    let (py, len) = (values.py(), values.len());
    let mut run = Run {
        plan,
        for_null: if plan.null().is_text() { PyString::new(py, "").into_any() } else { py.None().into_bound(py) },
        results: FreshList::new(py, len)?,
        others: Vec::new(),
        failures: Vec::new(),
        waiting: Vec::new(),
    };
    let mut items = values.iter().take(len).enumerate();
    with_memory(|Memory { work, staged }| {
        while items.len() > 0 {
            let batch = items.by_ref().take(BATCH).inspect(|&(row, _)| prefetch_item(values, row + AHEAD));
            dispatch!(plan.level(), simd => run.stage(simd, batch, staged)).ok_or_else(no_memory)?;
            run.cleanse_waiting(staged, work)?;
            py.check_signals()?;
        }
        Ok((run.results.finish(), run.others, run.failures))
    })
}

impl<'py> Run<'_, 'py> {
    /// Answers or stages `items`, until the tile is full.
    #[inline(always)]
    fn stage<S: Simd>(
        &mut self,
        simd: S,
        items: impl Iterator<Item = (usize, Bound<'py, PyAny>)>,
        staged: &mut Tile,
    ) -> Option<()> {
        self.waiting.clear();
        staged.truncate(0);
        for (row, value) in items {
            let text = match value.cast_into::<PyString>().map_err(|error| error.into_inner()) {
                Ok(text) => text,
                Err(other) => match if other.is_none() { Some(None) } else { spell(&other) } {
                    Some(Some(text)) => text,
                    Some(None) => {
                        self.results.set(row, self.for_null.clone());
                        continue;
                    }
                    None => {
                        self.others.push(row);
                        continue;
                    }
                },
            };
            let units = Units::of(&text)?;
            if let Units::Ascii(given) = units
                && only_cuts(self.plan, given)
            {
                self.results.set(row, cut_directly(simd, self.plan, &text, given)?);
                continue;
            }
            let (place, is_whole) = stage(simd, self.plan, units, staged);
            self.waiting.push((row, Staged::new(text, place, is_whole)));
            if staged.len() >= Tile::BYTES {
                break;
            }
        }
        Some(())
    }

    fn cleanse_waiting(&mut self, staged: &Tile, work: &mut Workspace) -> Result<(), Stop> {
        let Self { plan, waiting, results, failures, .. } = self;
        let ran = plan.run(&Waiting(waiting, staged), 0..waiting.len(), work, |first, rows| {
            dispatch!(plan.level(), simd => {
                for (at, (&(row, ref given), (result, end))) in waiting[first..].iter().zip(rows.padded()).enumerate() {
                    if end.is_text() {
                        results.set(row, given.reuse_or_make(simd, staged, result)?);
                    } else if end.is_failure() {
                        failures.push((row, reason(rows, at, plan.max_length())));
                    }
                }
                Some(())
            })
            .ok_or_else(no_memory)
        });
        ran.map_err(|stop| stop.map_row(|at| waiting[at].0))
    }
}
