//! Runs rules on records without a batch, which costs microseconds a rule.
//!
//! It knows only rules that map text at the top level, and only while they succeed. `None` leaves a record to
//! `recipe/run.py`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use textcleanse_core::Plan;

use super::AHEAD;
use crate::conditions::Condition;
use crate::engine::Engine;
use crate::raw_list::prefetch_item;
use crate::single;

/// As `plain.PlainRule`.
#[derive(FromPyObject)]
pub struct PlainRule {
    condition: Option<Py<Condition>>,
    /// Each field with its target. `None` for every text field.
    writes: Option<Vec<(Py<PyString>, Py<PyString>)>>,
    pipeline: Py<Engine>,
}

#[pyclass(frozen, module = "textcleanse._native")]
pub struct PlainRules(pub Vec<PlainRule>);

#[pymethods]
impl PlainRules {
    /// A new record.
    fn on_record<'py>(&self, given: &Bound<'py, PyAny>) -> Option<Bound<'py, PyDict>> {
        let record = given.cast_exact::<PyDict>().ok()?.copy().ok()?;
        self.0.iter().try_for_each(|rule| rule.apply(&record))?;
        Some(record)
    }

    /// New records for all, or for none.
    fn on_records<'py>(&self, given: &Bound<'py, PyList>) -> Option<Vec<Bound<'py, PyDict>>> {
        let records = given.iter().enumerate().map(|(row, record)| {
            prefetch_item(given, row + AHEAD);
            self.on_record(&record)
        });
        records.collect()
    }
}

impl PlainRule {
    fn apply(&self, record: &Bound<PyDict>) -> Option<()> {
        if let Some(condition) = &self.condition
            && !condition.get().holds_in(record)?
        {
            return Some(());
        }
        let plan = &self.pipeline.get().plan;
        let Some(writes) = &self.writes else { return cleanse_every_text(plan, record) };
        for (field, target) in writes {
            let value = record.get_item(field).ok()??;
            let result = match value.cast::<PyString>() {
                Ok(text) => single::cleanse(plan, text)?,
                Err(_) if !value.is_none() => return None,
                Err(_) if plan.null().is_text() => PyString::new(record.py(), "").into_any(),
                Err(_) => value,
            };
            record.set_item(target, result).ok()?;
        }
        Some(())
    }
}

fn cleanse_every_text(plan: &Plan, record: &Bound<PyDict>) -> Option<()> {
    for (key, value) in record {
        if let Ok(text) = value.cast::<PyString>() {
            // Any other key could run code as it is looked up.
            let key = key.cast_exact::<PyString>().ok()?;
            record.set_item(key, single::cleanse(plan, text)?).ok()?;
        }
    }
    Some(())
}
