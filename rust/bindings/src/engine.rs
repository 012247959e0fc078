//! The base class of `Pipeline`: a compiled plan and the ways to call it.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyInt, PyList, PyString};
use textcleanse_core::ops::{Op, Spec, Texts, Value};
use textcleanse_core::{End, Plan};
use textcleanse_similar::{Lookup, Missing};

use crate::arrow::ArrowData;
use crate::errors::{Failures, build_error};
use crate::lists::records::{PlainRule, PlainRules};
use crate::{lists, settings, single, vectorcall};

/// An operation's kind and options.
type Step<'py> = (String, Bound<'py, PyDict>);

#[pyclass(frozen, subclass, module = "textcleanse._native")]
pub struct Engine {
    pub plan: Plan,
    pub entry: vectorcall::Entry,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(steps: Vec<Step>, null_is_empty: bool, max_length: Option<usize>) -> PyResult<Self> {
        let ops = steps.into_iter().enumerate().map(|(number, step)| op(step, number));
        let null = if null_is_empty { End::Empty } else { End::Null };
        Ok(Self {
            plan: Plan::new(ops.collect::<PyResult<Vec<_>>>()?, null, max_length, settings::level()),
            entry: vectorcall::ENTRY,
        })
    }

    /// A `str` is answered here, without a Python frame. All else, a failure too, goes to `_call_other`.
    #[pyo3(signature = (values, /))]
    fn __call__<'py>(this: &Bound<'py, Self>, values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if let Ok(text) = values.cast::<PyString>()
            && let Some(result) = single::cleanse(&this.get().plan, text)
        {
            return Ok(result);
        }
        this.call_method1(intern!(this.py(), "_call_other"), (values,))
    }

    /// Called once the object is made.
    fn _ready(this: &Bound<Self>) {
        vectorcall::enable(this);
    }

    fn _cleanse_list<'py>(&self, values: &Bound<'py, PyList>) -> PyResult<lists::Cleansed<'py>> {
        Ok(lists::cleanse(&self.plan, values)?)
    }

    /// Rules, each with its own pipeline, made ready for records.
    #[staticmethod]
    fn _plain_rules(rules: Vec<PlainRule>) -> PlainRules {
        PlainRules(rules)
    }

    fn _cleanse_arrow(&self, column: &Bound<PyAny>) -> PyResult<(ArrowData, Failures)> {
        let data = ArrowData::import(column)?;
        Ok(column.py().detach(|| data.cleanse(&self.plan))?)
    }
}

/// `number` is its place in the pipeline, for errors.
fn op((kind, options): Step, number: usize) -> PyResult<Op> {
    if kind == "lookup" {
        return lookup(options.extract()?, number, options.py());
    }
    let spec = spec(kind, &options)?;
    let op = Op::new(&spec).and_then(|op| spec.check_all_read().map(|()| op));
    op.map_err(|error| build_error(number, error))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct LookupOptions<'py> {
    entries: Vec<String>,
    valid: Vec<String>,
    key: Vec<Step<'py>>,
    threshold: Option<f32>,
    missing: String,
}

/// It is built here, since the matcher stands above the core.
fn lookup(options: LookupOptions, number: usize, py: Python) -> PyResult<Op> {
    let LookupOptions { entries, valid, key, threshold, missing } = options;
    let key_ops = key.into_iter().map(|step| op(step, number)).collect::<PyResult<Vec<_>>>()?;
    let key = Plan::new(key_ops, End::Null, None, settings::level());
    let missing = match &missing[..] {
        "null" => Missing::Null,
        "error" => Missing::Error,
        _ => Missing::Keep,
    };
    Ok(Op::Row(Box::new(py.detach(|| Lookup::new(entries, valid, key, threshold, missing)))))
}

fn spec(kind: String, options: &Bound<PyDict>) -> PyResult<Spec> {
    let options = options.iter().filter(|(_, value)| !value.is_none()).map(|(name, value)| {
        let value = if value.is_instance_of::<PyBool>() {
            Value::Flag(value.extract()?)
        } else if value.is_instance_of::<PyInt>() {
            // No value is long enough to tell a larger count from the largest.
            Value::Count(value.extract().unwrap_or(usize::MAX))
        } else if value.is_instance_of::<PyString>() {
            Value::Text(value.extract()?)
        } else {
            let mut texts = Texts::default();
            for item in value.try_iter()? {
                texts.push(item?.cast::<PyString>()?.to_str()?);
            }
            Value::Texts(texts)
        };
        Ok((name.extract()?, value))
    });
    Ok(Spec::new(kind, options.collect::<PyResult<_>>()?))
}
