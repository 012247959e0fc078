//! Evaluates a rule's condition over columns. Where its shortcut does not decide, it is interpreted once for each
//! distinct combination of the values that it reads.

mod from_arrow;
mod from_python;

use std::ops::Range;

use arrow_buffer::{BooleanBuffer, Buffer};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};
use textcleanse_conditions::types::{CelBool, CelDouble, CelInt, CelMap, CelNull, CelString};
use textcleanse_conditions::{self as conditions, Block, Decided, Kind, Mistake, Scalar, Value};

use self::from_arrow::ArrowValues;
use self::from_python::Cell;
use crate::arrow::{ArrowData, Groups};
use crate::errors::{Stop, unbuildable};
use crate::panics::without_panic;
use crate::threads;

const GROUPS_PER_TASK: usize = 4096;
/// One evaluation takes about as long as cleansing this many bytes.
const BYTES_PER_GROUP: usize = 256;
const ROWS_PER_TASK: usize = 128 * Block::MOST_ROWS;
/// The same for one row of the shortcut.
const BYTES_PER_ROW: usize = 32;
const LONGEST_SHOWN: usize = 80;

#[pyclass(frozen, module = "textcleanse._native")]
pub struct Condition {
    compiled: conditions::Condition,
    /// The key of each read in a record. `None` if one of them reaches deeper.
    keys: Option<Vec<Py<PyString>>>,
}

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
    fn new(py: Python, source: &str) -> PyResult<Self> {
        let parsed = without_panic(|| conditions::Condition::new(source));
        let parsed = parsed.unwrap_or(Err(Mistake::Syntax("it cannot be parsed".into())));
        let compiled = parsed.map_err(|mistake| match mistake {
            Mistake::Syntax(why) => unbuildable("syntax", &why),
            Mistake::UnknownFunction(name) => unbuildable("function", &name),
            Mistake::WholeContext => unbuildable("ctx", ""),
            Mistake::NotBoolean => unbuildable("not_boolean", ""),
            Mistake::Mismatch => unbuildable("mismatch", ""),
        })?;
        let keys = compiled.reads().iter().map(|read| match &read.path[..] {
            [key] if !key.contains('.') => Some(PyString::new(py, key).unbind()),
            _ => None,
        });
        Ok(Self { keys: keys.collect(), compiled })
    }

    /// Each read's path, and whether it only tests for the field.
    fn reads(&self) -> Vec<(Vec<String>, bool)> {
        self.compiled.reads().iter().map(|read| (read.path.clone(), read.is_test)).collect()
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
        self.compiled.kind(&kinds).is_ok()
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
        let (holding, undecided) = py.detach(|| self.decide(&inputs, &chosen))?;
        let mut holding = holding.sliced()[..size.div_ceil(8)].to_vec();
        let failures = PyDict::new(py);
        if undecided.count_set_bits() > 0 {
            let (groups, verdicts) = py.detach(|| self.interpret(&inputs, &undecided, blank_is_null))?;
            let reasons: Vec<_> =
                verdicts.iter().map(|verdict| verdict.as_ref().err().map(|why| PyString::new(py, why))).collect();
            for (at, row) in undecided.set_indices().enumerate() {
                let group = groups.of_row(at);
                holding[row / 8] |= u8::from(verdicts[group] == Ok(true)) << (row % 8);
                if let Some(reason) = &reasons[group] {
                    failures.set_item(row, reason)?;
                }
            }
        }
        Ok((PyBytes::new(py, &holding), failures))
    }
}

impl Condition {
    /// Whether it holds in one record. `None` if it takes `evaluate` to tell.
    pub fn holds_in(&self, record: &Bound<PyDict>) -> Option<bool> {
        let cell = |(key, read): (&Py<PyString>, &conditions::Read)| match record.get_item(key).ok()? {
            value if read.is_test => Some(Cell::Boolean(value.is_some())),
            Some(value) => Cell::single(&value),
            None => Some(Cell::Null),
        };
        let cells: Vec<_> = self.keys.as_ref()?.iter().zip(self.compiled.reads()).map(cell).collect::<Option<_>>()?;
        let values: Vec<_> = cells.iter().map(Cell::scalar).collect();
        let Decided { holds, fails } = self.compiled.decide(Block { values: &values, rows: 1 });
        if holds | fails != 0 {
            return Some(holds != 0);
        }
        let values: Vec<_> = cells.iter().map(Cell::value).collect::<Option<_>>()?;
        without_panic(|| self.verdict(&values, false))?.ok()
    }

    /// The `chosen` rows in which the shortcut finds that it holds, and those that it leaves undecided.
    fn decide(&self, inputs: &[Input], chosen: &BooleanBuffer) -> Result<(BooleanBuffer, BooleanBuffer), Stop> {
        let size = chosen.len();
        if !self.compiled.has_shortcut() || inputs.iter().any(|input| !input.keys.is_empty()) {
            return Ok((BooleanBuffer::new_unset(size), chosen.clone()));
        }
        let parts = threads::map_ranges(size, ROWS_PER_TASK, size * BYTES_PER_ROW, |rows| {
            let mut values = Vec::new();
            let blocks = rows.clone().step_by(Block::MOST_ROWS).map(|start| {
                let block = start..rows.end.min(start + Block::MOST_ROWS);
                values.clear();
                inputs.iter().for_each(|input| input.scalars(block.clone(), &mut values));
                self.compiled.decide(Block { values: &values, rows: block.len() })
            });
            Ok(blocks.collect::<Vec<_>>())
        })?;
        let among_chosen = |mask: fn(&Decided) -> u64| {
            let words: Vec<_> = parts.iter().flatten().map(|block| mask(block).to_le()).collect();
            &BooleanBuffer::new(Buffer::from_vec(words), 0, size) & chosen
        };
        Ok((among_chosen(|block| block.holds), among_chosen(|block| !(block.holds | block.fails))))
    }

    /// The groups of `rows`, which are numbered among themselves, and a verdict for each group.
    fn interpret(
        &self,
        inputs: &[Input],
        rows: &BooleanBuffer,
        blank_is_null: bool,
    ) -> Result<(Groups, Vec<Verdict>), Stop> {
        let positions: Vec<_> = rows.set_indices().collect();
        let groups = inputs.iter().map(|input| input.groups(rows)).collect::<Result<Vec<_>, _>>()?;
        let groups = groups.into_iter().reduce(Groups::with).unwrap_or_else(|| Groups::one(positions.len()));
        let verdict = |row: usize| {
            let values: Option<Vec<_>> = inputs.iter().map(|input| input.value(row)).collect();
            self.verdict(&values.ok_or(": it reads a value that is nested too deep or has no spelling")?, blank_is_null)
        };
        let guarded =
            |&first: &usize| without_panic(|| verdict(positions[first])).unwrap_or_else(|| Err(": CEL failed".into()));
        let count = groups.firsts.len();
        let parts = threads::map_ranges(count, GROUPS_PER_TASK, count * BYTES_PER_GROUP, |part| {
            Ok(groups.firsts[part].iter().map(guarded).collect::<Vec<_>>())
        })?;
        Ok((groups, parts.into_iter().flatten().collect()))
    }

    fn verdict(&self, values: &[Value], blank_is_null: bool) -> Verdict {
        let why = match self.compiled.holds(values) {
            Ok(holds) => return Ok(holds),
            Err(why) => why,
        };
        let is_blank = |value: &Value| value.downcast_ref::<CelString>().is_some_and(|text| text.is_empty());
        if values.iter().any(|value| is_null(value) || blank_is_null && is_blank(value)) {
            return Ok(false);
        }
        let seen = self
            .compiled
            .reads()
            .iter()
            .zip(values)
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

    fn groups(&self, rows: &BooleanBuffer) -> Result<Groups, Stop> {
        Ok(match &self.column {
            Column::Arrow(data, _) => Groups::of(&data.filtered(rows)?),
            Column::Python(cells) => Groups::by(rows.count_set_bits(), rows.set_indices().map(|row| &cells[row])),
        })
    }

    /// Appends the values in `rows`, for an input without keys.
    fn scalars<'a>(&'a self, rows: Range<usize>, out: &mut Vec<Scalar<'a>>) {
        let start = out.len();
        match &self.column {
            Column::Arrow(_, values) => values.scalars(rows, out),
            Column::Python(cells) => out.extend(cells[rows].iter().map(Cell::scalar)),
        }
        if self.is_test {
            for value in out[start..].iter_mut().filter(|value| **value != Scalar::Other) {
                *value = Scalar::Boolean(*value != Scalar::Null);
            }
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

/// The same for the shortcut.
fn float<'a>(value: f64) -> Scalar<'a> {
    if value.is_nan() { Scalar::Null } else { Scalar::Float(value) }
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
