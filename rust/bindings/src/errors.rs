//! Turns what goes wrong in Rust into the package's exceptions. Their wording is in `reasons.py`.

use std::collections::TryReserveError;

use arrow_schema::ArrowError;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use textcleanse_core::chars::code_points;
use textcleanse_core::ops::BuildError;
use textcleanse_core::{Complaint, End, Fault, RowFault, Rows};

/// The rows that could not be cleansed, in order.
pub type Failures = Vec<(usize, Reason)>;

/// As `reasons.Reason`.
#[derive(Clone, IntoPyObject)]
pub enum Reason {
    Key(&'static str),
    /// The result's length, and the limit.
    TooLong(usize, usize),
    /// The value, and what was required of it.
    Invalid(String, String),
}

/// What ends a whole call.
pub enum Stop {
    Fault(RowFault),
    /// The result does not fit 32-bit offsets.
    Overflow,
    Python(PyErr),
}

pub fn reason(rows: Rows, row: usize, max_length: Option<usize>) -> Reason {
    match rows.end(row) {
        End::Invalid => {
            let Complaint { value, requirement } = rows.complaint(row).expect("an invalid row has one").clone();
            Reason::Invalid(value, requirement)
        }
        End::TooLong => Reason::TooLong(code_points(rows.text(row)), max_length.unwrap_or_default()),
        End::NoId => Reason::Key("no_id"),
        End::NoEntry => Reason::Key("no_entry"),
        End::Text | End::Null | End::Empty => unreachable!("not a failure"),
    }
}

/// The exception that a class or a function of `errors.py` or `reasons.py` makes.
fn raise(module: &str, name: &str, args: impl for<'py> pyo3::call::PyCallArgs<'py>) -> PyErr {
    Python::attach(|py| {
        match py.import(format!("textcleanse.{module}")).and_then(|module| module.getattr(name)?.call1(args)) {
            Ok(error) => PyErr::from_value(error),
            Err(error) => error,
        }
    })
}

pub fn config_error(message: String) -> PyErr {
    raise("errors", "ConfigError", (message,))
}

/// `step` is the operation's place in its pipeline. Python words the message.
pub fn build_error(step: usize, error: BuildError) -> PyErr {
    match error {
        BuildError::Conflict(first, later) => raise("errors", "Unbuildable", (step, "conflict", first, later)),
        BuildError::Pattern(why) => raise("errors", "Unbuildable", (step, "pattern", why)),
        BuildError::Group(name) => raise("errors", "Unbuildable", (step, "group", name)),
        BuildError::Other(why) => config_error(why),
    }
}

/// A mistake in a condition. Python words the message.
pub fn unbuildable(what: &str, detail: &str) -> PyErr {
    raise("errors", "Unbuildable", (what, detail))
}

pub fn cleanse_error(message: String) -> PyErr {
    raise("errors", "CleanseError", (message,))
}

#[cold]
pub fn no_memory() -> Stop {
    PyMemoryError::new_err("there is not enough memory for the result").into()
}

impl From<TryReserveError> for Stop {
    fn from(_: TryReserveError) -> Self {
        no_memory()
    }
}

impl From<RowFault> for Stop {
    fn from(fault: RowFault) -> Self {
        Self::Fault(fault)
    }
}

impl From<PyErr> for Stop {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<ArrowError> for Stop {
    fn from(error: ArrowError) -> Self {
        Self::Python(cleanse_error(format!("cannot use this Arrow column: {error}")))
    }
}

impl From<Stop> for PyErr {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(RowFault { row, fault: Fault::TooLarge, bytes }) => raise("reasons", "too_large", (bytes, row)),
            Stop::Fault(RowFault { row, fault: Fault::NotUtf8, .. }) => {
                raise("reasons", "row_error", ("not_utf8", row))
            }
            Stop::Overflow => cleanse_error("the result does not fit the column's type".into()),
            Stop::Python(error) => error,
        }
    }
}

impl Stop {
    /// Renumbers the row at fault.
    pub fn map_row(self, renumber: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Fault(fault) => Self::Fault(RowFault { row: renumber(fault.row), ..fault }),
            other => other,
        }
    }
}
