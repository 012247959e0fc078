use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBool, PyBytes, PyDate, PyDateTime, PyFloat, PyInt, PyList, PyString, PyTime};
use textcleanse_files::workbook::{self, AddedColumn, Changes, Kind, Value, fits_a_cell};

use super::read_safely;
use crate::arrow::{ArrowData, TextCells};
use crate::errors::cleanse_error;

/// Runs `work` without the GIL.
fn run<T: Send>(py: Python, work: impl FnOnce() -> workbook::Result<T> + Send) -> PyResult<T> {
    py.detach(|| read_safely(work)).map_err(cleanse_error)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to_python(py: Python, value: &Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Empty | Value::Uncalculated => Ok(py.None()),
        Value::Text(text) | Value::Error(text) => text.into_py_any(py),
        Value::Whole(number) => {
            i64::try_from(*number).map_or_else(|_| number.into_py_any(py), |small| small.into_py_any(py))
        }
        Value::Number(number) => number.into_py_any(py),
        Value::Bool(is_true) => is_true.into_py_any(py),
        Value::Day(day) => day.into_py_any(py),
        Value::Moment(moment) => moment.into_py_any(py),
        Value::Time(time) => time.into_py_any(py),
        Value::Duration(span) => span.into_py_any(py),
    }
}

/// Takes what `formats.workbook.values.for_cell` gives.
fn from_python(value: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(text) = value.cast::<PyString>() {
        Value::Text(text.to_str()?.into())
    } else if value.is_instance_of::<PyBool>() {
        Value::Bool(value.extract()?)
    } else if value.is_instance_of::<PyInt>() {
        Value::Whole(value.extract::<i64>()?.into())
    } else if value.is_instance_of::<PyFloat>() {
        Value::Number(value.extract()?)
    } else if value.is_instance_of::<PyDateTime>() {
        Value::Moment(value.extract()?)
    } else if value.is_instance_of::<PyDate>() {
        Value::Day(value.extract()?)
    } else if value.is_instance_of::<PyTime>() {
        Value::Time(value.extract()?)
    } else {
        Value::Empty
    })
}

#[pyclass(frozen, module = "textcleanse._native")]
pub struct Workbook(Mutex<workbook::Workbook>);

/// Rows and columns count from 0.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct Sheet(workbook::Sheet);

type ByRow<'py> = HashMap<u32, Bound<'py, PyAny>>;

/// `formats.workbook.writer.Changes`.
#[derive(FromPyObject)]
struct ChangesSpec<'py> {
    top: u32,
    has_header: bool,
    replaced: HashMap<u32, ByRow<'py>>,
    added: Vec<(Option<u32>, ByRow<'py>)>,
    removed: Vec<u32>,
    rejected: Vec<u32>,
    read: Vec<u32>,
}

impl ChangesSpec<'_> {
    fn convert(self) -> PyResult<Changes> {
        let values =
            |by_row: ByRow| by_row.iter().map(|(&row, value)| Ok((row, from_python(value)?))).collect::<PyResult<_>>();
        let added = self.added.into_iter().map(|(after, by_row)| Ok(AddedColumn { after, values: values(by_row)? }));
        Ok(Changes {
            top: self.top,
            has_header: self.has_header,
            replaced: self
                .replaced
                .into_iter()
                .map(|(column, by_row)| Ok((column, values(by_row)?)))
                .collect::<PyResult<_>>()?,
            added: added.collect::<PyResult<_>>()?,
            removed: self.removed.into_iter().collect(),
            rejected: self.rejected.into_iter().collect(),
            read: self.read.into_iter().collect(),
            beside: Default::default(),
        })
    }
}

/// See `workbook::Edited`.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct EditedWorkbook {
    bytes: Py<PyBytes>,
    is_anchored: bool,
    formulas_kept: usize,
    cells_protected: usize,
    links_removed: usize,
    pivot_caches_emptied: usize,
    old_values_spelt: usize,
}

#[pymethods]
impl Workbook {
    #[new]
    fn new(py: Python, bytes: PyBackedBytes) -> PyResult<Self> {
        run(py, || workbook::Workbook::open(Bytes::from_owner(bytes))).map(|book| Self(book.into()))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match locked(&self.0).kind {
            Kind::Xlsx => "xlsx",
            Kind::Xls => "xls",
            Kind::Xlsb => "xlsb",
            Kind::Ods => "ods",
        }
    }

    fn sheet_names(&self) -> Vec<String> {
        locked(&self.0).sheet_names()
    }

    /// Enough of a sheet to hold its first `rows` rows that are not blank.
    fn head(&self, py: Python, name: &str, rows: usize) -> PyResult<Sheet> {
        run(py, || locked(&self.0).head(name, rows)).map(Sheet)
    }

    fn sheet(&self, py: Python, name: &str) -> PyResult<Sheet> {
        run(py, || locked(&self.0).sheet(name)).map(Sheet)
    }

    fn edit(&self, py: Python, sheet: &Sheet, changes: ChangesSpec, is_xlsm: bool) -> PyResult<EditedWorkbook> {
        let (bytes, changes) = (locked(&self.0).bytes.clone(), changes.convert()?);
        let edited = run(py, || workbook::edit(bytes, &sheet.0, changes, is_xlsm))?;
        Ok(EditedWorkbook {
            bytes: PyBytes::new(py, &edited.bytes).unbind(),
            is_anchored: edited.is_anchored,
            formulas_kept: edited.formulas_kept,
            cells_protected: edited.cells_protected,
            links_removed: edited.links_removed,
            pivot_caches_emptied: edited.pivot_caches_emptied,
            old_values_spelt: edited.old_values_spelt,
        })
    }
}

#[pymethods]
impl Sheet {
    /// Those that are not blank.
    fn rows(&self) -> Vec<u32> {
        self.0.rows().to_vec()
    }

    /// Up to the last column that holds something in row `top` or below.
    fn width(&self, top: u32) -> u32 {
        let reaches_top = |&column: &u32| self.0.column(column).last().is_some_and(|&(row, _)| row >= top);
        (0..self.0.width()).rfind(reaches_top).map_or(0, |last| last + 1)
    }

    /// A row's values, up to its last. With `as_formulas`, a formula is given as its text and not its result.
    fn row(&self, py: Python, row: u32, as_formulas: bool) -> PyResult<Vec<Py<PyAny>>> {
        let width =
            (0..self.0.width()).rfind(|&column| *self.0.get(row, column) != Value::Empty).map_or(0, |last| last + 1);
        let cell = |column| match self.0.formula(row, column).filter(|_| as_formulas) {
            Some(formula) => format!("={formula}").into_py_any(py),
            None => to_python(py, self.0.get(row, column)),
        };
        (0..width).map(cell).collect()
    }

    /// A column's values in the rows from `top` on that are not blank. Then the places among those of the error
    /// cells, and of the formulas without a result.
    fn column<'py>(
        &self,
        py: Python<'py>,
        column: u32,
        top: u32,
    ) -> PyResult<(Bound<'py, PyList>, Vec<usize>, Vec<usize>)> {
        let mut cells = self.0.column(column).iter().skip_while(|&&(row, _)| row < top).peekable();
        let (mut values, mut errors, mut uncalculated) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &row) in self.0.rows().iter().filter(|&&row| row >= top).enumerate() {
            let value = cells.next_if(|&&(at, _)| at == row).map_or(&Value::Empty, |(_, value)| value);
            match value {
                Value::Error(_) => errors.push(place),
                Value::Uncalculated => uncalculated.push(place),
                _ => {}
            }
            values.push(to_python(py, value)?);
        }
        Ok((PyList::new(py, values)?, errors, uncalculated))
    }
}

/// The rows whose text is too long for a cell.
#[pyfunction]
pub fn overlong_rows(column: &ArrowData) -> PyResult<Vec<usize>> {
    let cells = TextCells::new(column)?;
    Ok((0..cells.len()).filter(|&row| !cells.text(row).is_none_or(fits_a_cell)).collect())
}

#[pyclass(frozen, module = "textcleanse._native")]
pub struct NewWorkbook(Mutex<Option<workbook::NewWorkbook>>);

enum NewColumn {
    Text(TextCells),
    Values(Vec<Value>),
}

#[pymethods]
impl NewWorkbook {
    #[new]
    fn new(py: Python, is_xlsm: bool) -> PyResult<Self> {
        run(py, || workbook::NewWorkbook::new(is_xlsm)).map(|book| Self(Some(book).into()))
    }

    /// Each column is `ArrowData` of text, or a list, and has `rows` rows.
    fn append(&self, py: Python, columns: Vec<Bound<PyAny>>, rows: usize) -> PyResult<()> {
        let convert = |column: &Bound<PyAny>| match column.cast::<ArrowData>() {
            Ok(data) => Ok(NewColumn::Text(TextCells::new(data.get())?)),
            Err(_) => {
                column.try_iter()?.map(|value| from_python(&value?)).collect::<PyResult<_>>().map(NewColumn::Values)
            }
        };
        let columns = columns.iter().map(convert).collect::<PyResult<Vec<_>>>()?;
        run(py, || {
            let mut guard = locked(&self.0);
            let book = guard.as_mut().expect("it is not finished");
            for row in 0..rows {
                for column in &columns {
                    match column {
                        NewColumn::Text(cells) => book.push_text(cells.text(row).unwrap_or_default())?,
                        NewColumn::Values(values) => book.push(&values[row])?,
                    }
                }
                book.end_row()?;
            }
            Ok(())
        })
    }

    fn finish(&self, py: Python) -> PyResult<Vec<u8>> {
        run(py, || locked(&self.0).take().expect("it is not finished").finish())
    }
}
