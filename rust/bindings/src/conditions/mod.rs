//! Evaluates a rule's condition over columns: once for each distinct combination of the values that it reads.

mod from_arrow;
mod from_python;

use std::sync::OnceLock;

use arrow_buffer::BooleanBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};
use textcleanse_conditions::types::{CelBool, CelDouble, CelInt, CelMap, CelNull, CelString};
use textcleanse_conditions::{self as conditions, Kind, Mistake, Value};

use self::from_arrow::ArrowValues;
use self::from_python::Cell;
use crate::arrow::{ArrowData, Groups};
use crate::errors::{Stop, unbuildable};
use crate::panics::without_panic;
use crate::threads;

const GROUPS_PER_TASK: usize = 4096;
/// One evaluation takes about as long as cleansing this many bytes.
const BYTES_PER_GROUP: usize = 256;
const LONGEST_SHOWN: usize = 80;

#[pyclass(frozen, module = "textcleanse._native")]
pub struct Condition(conditions::Condition);

/// As `conditions.Input`.
#[derive(FromPyObject)]
struct InputSpec<'py> {
    values: Bound<'py, PyAny>,
    keys: Vec<String>,
    is_test: bool,
}

enum Column {
    Arrow(ArrowData, ArrowValues),
    Python(Vec<Cell>),
}

/// Where one read gets its values.
struct Input {
    column: Column,
    /// The value is under these keys, in a column of maps.
    keys: Vec<String>,
    /// The value is whether there is one that is not null.
    is_test: bool,
}

/// Whether a group's rows hold, or what their values are and why they have no verdict.
type Verdict = Result<bool, Box<str>>;

#[pymethods]
impl Condition {
    #[new]
    fn new(source: &str) -> PyResult<Self> {
        let parsed = without_panic(|| conditions::Condition::new(source));
        parsed.unwrap_or(Err(Mistake::Syntax("it cannot be parsed".into()))).map(Self).map_err(
            |mistake| match mistake {
                Mistake::Syntax(why) => unbuildable("syntax", &why),
                Mistake::UnknownFunction(name) => unbuildable("function", &name),
                Mistake::WholeContext => unbuildable("ctx", ""),
                Mistake::NotBoolean => unbuildable("not_boolean", ""),
                Mistake::Mismatch => unbuildable("mismatch", ""),
            },
        )
    }

    /// Each read's path, and whether it only tests for the field.
    fn reads(&self) -> Vec<(Vec<String>, bool)> {
        self.0.reads().iter().map(|read| (read.path.clone(), read.is_test)).collect()
    }

    /// Whether one of its reads can come from a column of this kind.
    fn takes(&self, read: usize, kind: &str) -> bool {
        let mut kinds = vec![Kind::Unknown; read];
        kinds.push(match kind {
            "text" => Kind::Text,
            "int" | "float" => Kind::Number,
            "bool" => Kind::Boolean,
            _ => Kind::Unknown,
        });
        self.0.kind(&kinds).is_ok()
    }

    /// Whether `evaluate` can read this Arrow column as it is.
    #[staticmethod]
    fn reads_arrow(column: &ArrowData) -> bool {
        from_arrow::is_readable(column.field())
    }

    /// The bitmap of the `chosen` rows in which it holds, and by row, why some have no verdict.
    ///
    /// `plain` turns a Python value of another type into `None`, a number, text, a list or a dict.
    fn evaluate<'py>(
        &self,
        inputs: Vec<InputSpec<'py>>,
        chosen: &[u8],
        size: usize,
        blank_is_null: bool,
        plain: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyDict>)> {
        let py = plain.py();
        let inputs = inputs.into_iter().map(|input| Input::new(input, plain)).collect::<PyResult<Vec<_>>>()?;
        let chosen = BooleanBuffer::new(chosen.into(), 0, size);
        let (groups, verdicts) = py.detach(|| {
            let groups = inputs.iter().map(Input::groups).reduce(Groups::with).unwrap_or_else(|| Groups::one(size));
            let verdicts = self.verdicts(&inputs, &groups, &chosen, blank_is_null)?;
            Ok::<_, Stop>((groups, verdicts))
        })?;

        let holds: Vec<_> = verdicts.iter().map(|verdict| *verdict == Ok(true)).collect();
        let holding = &BooleanBuffer::collect_bool(size, |row| holds[groups.of_row(row)]) & &chosen;
        let failures = PyDict::new(py);
        if verdicts.iter().any(Result::is_err) {
            let reasons: Vec<_> =
                verdicts.iter().map(|verdict| verdict.as_ref().err().map(|why| PyString::new(py, why))).collect();
            for row in chosen.set_indices() {
                if let Some(reason) = &reasons[groups.of_row(row)] {
                    failures.set_item(row, reason)?;
                }
            }
        }
        Ok((PyBytes::new(py, &holding.sliced()[..size.div_ceil(8)]), failures))
    }
}

impl Condition {
    /// One for each group. Those without a chosen row are false.
    fn verdicts(
        &self,
        inputs: &[Input],
        groups: &Groups,
        chosen: &BooleanBuffer,
        blank_is_null: bool,
    ) -> Result<Vec<Verdict>, Stop> {
        let are_all_chosen = chosen.count_set_bits() == chosen.len();
        let mut is_wanted = vec![are_all_chosen; groups.firsts.len()];
        if !are_all_chosen {
            chosen.set_indices().for_each(|row| is_wanted[groups.of_row(row)] = true);
        }
        let parts = groups.firsts.chunks(GROUPS_PER_TASK).zip(is_wanted.chunks(GROUPS_PER_TASK));
        let tasks: Vec<_> = parts.map(|part| (part, OnceLock::<Vec<Verdict>>::new())).collect();
        threads::run(&tasks, BYTES_PER_GROUP * is_wanted.len(), |((rows, is_wanted), done), _, _| {
            let verdict = |(&row, &is_wanted): (&usize, &bool)| match is_wanted {
                true => without_panic(|| self.verdict(inputs, row, blank_is_null))
                    .unwrap_or_else(|| Err(": CEL failed".into())),
                false => Ok(false),
            };
            done.get_or_init(|| rows.iter().zip(*is_wanted).map(verdict).collect());
            Ok(())
        })?;
        Ok(tasks.into_iter().filter_map(|(_, done)| done.into_inner()).flatten().collect())
    }

    fn verdict(&self, inputs: &[Input], row: usize, blank_is_null: bool) -> Verdict {
        let values: Option<Vec<_>> = inputs.iter().map(|input| input.value(row)).collect();
        let values = values.ok_or(": it reads a value that is nested too deep or has no spelling")?;
        let why = match self.0.holds(&values) {
            Ok(holds) => return Ok(holds),
            Err(why) => why,
        };
        let is_blank = |value: &Value| value.downcast_ref::<CelString>().is_some_and(|text| text.is_empty());
        if values.iter().any(|value| is_null(value) || blank_is_null && is_blank(value)) {
            return Ok(false);
        }
        let seen = self
            .0
            .reads()
            .iter()
            .zip(&values)
            .map(|(read, value)| format!("{} is {}", read.path.join("."), show(value)));
        Err(format!(" where {}: {}", seen.collect::<Vec<_>>().join(", "), shortened(&why, 3 * LONGEST_SHOWN)).into())
    }
}

impl Input {
    fn new(spec: InputSpec, plain: &Bound<PyAny>) -> PyResult<Self> {
        let column = match spec.values.cast::<PyList>() {
            Ok(list) => Column::Python(list.iter().map(|value| Cell::new(&value, plain)).collect::<PyResult<_>>()?),
            Err(_) => {
                let data = ArrowData::import(&spec.values)?;
                let values = ArrowValues::new(data.chunks())?;
                Column::Arrow(data, values)
            }
        };
        Ok(Self { column, keys: spec.keys, is_test: spec.is_test })
    }

    fn groups(&self) -> Groups {
        match &self.column {
            Column::Arrow(data, _) => Groups::of(data),
            Column::Python(cells) => Groups::by(cells.len(), cells.iter()),
        }
    }

    fn value(&self, row: usize) -> Option<Value<'_>> {
        let mut value = match &self.column {
            Column::Arrow(_, values) => values.get(row),
            Column::Python(cells) => cells[row].value()?,
        };
        for key in &self.keys {
            let key = CelString::from(key.as_str());
            let indexer = value.as_indexer().filter(|_| value.downcast_ref::<CelMap>().is_some());
            let member = indexer.and_then(|map| Some(map.get(&key).ok()?.into_owned()));
            value = member.unwrap_or(Box::new(CelNull));
        }
        Some(if self.is_test { Box::new(CelBool::from(!is_null(&value))) } else { value })
    }
}

fn is_null(value: &Value) -> bool {
    value.downcast_ref::<CelNull>().is_some()
}

/// A float as CEL takes it. NaN is a null, as everywhere here.
fn number<'a>(value: f64) -> Value<'a> {
    if value.is_nan() { Box::new(CelNull) } else { Box::new(CelDouble::from(value)) }
}

/// A map without the entries whose keys CEL does not allow.
fn map<'a>(entries: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Value<'a> {
    let entries = entries.filter_map(|(key, value)| Some((key.try_into().ok()?, value)));
    Box::new(CelMap::from(entries.collect::<std::collections::HashMap<_, _>>()))
}

fn show(value: &Value) -> String {
    if let Some(text) = value.downcast_ref::<CelString>() {
        format!("'{}'", shortened(text.inner(), LONGEST_SHOWN))
    } else if let Some(whole) = value.downcast_ref::<CelInt>() {
        whole.inner().to_string()
    } else if let Some(number) = value.downcast_ref::<CelDouble>() {
        format!("{:?}", number.inner())
    } else if let Some(flag) = value.downcast_ref::<CelBool>() {
        flag.inner().to_string()
    } else {
        format!("a {}", value.get_type().name())
    }
}

/// With nothing in it that a terminal would obey.
fn shortened(text: &str, most: usize) -> String {
    let visible = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    text.chars().take(most).map(visible).chain(text.chars().nth(most).map(|_| "...".into())).collect()
}
