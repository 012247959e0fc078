//! Python's values, copied so that a condition can read them without the GIL.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};
use textcleanse_conditions::types::{CelBool, CelBytes, CelInt, CelList, CelNull, CelString, CelUInt};
use textcleanse_conditions::{Scalar, Value};

use super::{float, map, number};
use crate::settings::MAX_DEPTH;

#[derive(PartialEq, Eq, Hash)]
pub enum Cell {
    Null,
    Boolean(bool),
    Whole(i64),
    Large(u64),
    /// Its bits.
    Float(u64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Cell>),
    Map(Vec<(Cell, Cell)>),
    /// It is nested too deep, or has no spelling.
    Unreadable,
}

impl Cell {
    /// `plain` is as for `Condition::evaluate`, and gives `NotImplemented` for what it cannot convert.
    pub fn new(value: &Bound<PyAny>, plain: &Bound<PyAny>) -> PyResult<Self> {
        Self::at_depth(value, plain, 0)
    }

    /// `None` unless it is a null, a boolean, a number or text, of Python's own types.
    pub fn single(value: &Bound<PyAny>) -> Option<Self> {
        Some(if let Ok(text) = value.cast_exact::<PyString>() {
            Self::Text(text.to_string_lossy().into_owned())
        } else if value.is_none() {
            Self::Null
        } else if let Ok(flag) = value.cast::<PyBool>() {
            Self::Boolean(flag.is_true())
        } else if value.is_exact_instance_of::<PyInt>() {
            let float = |_| Self::Float(value.extract().unwrap_or(f64::INFINITY).to_bits());
            value.extract().map(Self::Whole).or_else(|_| value.extract().map(Self::Large)).unwrap_or_else(float)
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Self::Float(number.value().to_bits())
        } else {
            return None;
        })
    }

    fn at_depth(value: &Bound<PyAny>, plain: &Bound<PyAny>, depth: usize) -> PyResult<Self> {
        let inner = |item: Bound<PyAny>| Self::at_depth(&item, plain, depth + 1);
        Ok(if let Some(single) = Self::single(value) {
            single
        } else if let Ok(bytes) = value.cast::<PyBytes>() {
            Self::Bytes(bytes.as_bytes().into())
        } else if depth > MAX_DEPTH || value.is(value.py().NotImplemented()) {
            Self::Unreadable
        } else if let Ok(list) = value.cast::<PyList>() {
            Self::List(list.iter().map(inner).collect::<PyResult<_>>()?)
        } else if let Ok(mapping) = value.cast::<PyDict>() {
            // A copy, since `plain` can run code that changes it.
            let entries = mapping.copy()?.into_iter().map(|(key, item)| Ok((inner(key)?, inner(item)?)));
            Self::Map(entries.collect::<PyResult<_>>()?)
        } else {
            inner(plain.call1((value,))?)?
        })
    }

    pub fn scalar(&self) -> Scalar<'_> {
        match self {
            Self::Null => Scalar::Null,
            Self::Boolean(flag) => Scalar::Boolean(*flag),
            Self::Whole(whole) => Scalar::Whole(*whole),
            Self::Float(bits) => float(f64::from_bits(*bits)),
            Self::Text(text) => Scalar::Text(text),
            _ => Scalar::Other,
        }
    }

    /// `None` if any part of it is unreadable.
    pub fn value(&self) -> Option<Value<'_>> {
        Some(match self {
            Self::Null => Box::new(CelNull),
            Self::Boolean(flag) => Box::new(CelBool::from(*flag)),
            Self::Whole(whole) => Box::new(CelInt::from(*whole)),
            Self::Large(whole) => Box::new(CelUInt::from(*whole)),
            Self::Float(bits) => number(f64::from_bits(*bits)),
            Self::Text(text) => Box::new(CelString::from(text.as_str())),
            Self::Bytes(bytes) => Box::new(CelBytes::from(bytes.clone())),
            Self::List(items) => Box::new(CelList::from(items.iter().map(Self::value).collect::<Option<Vec<_>>>()?)),
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, item)| Some((key.value()?, item.value()?)));
                map(entries.collect::<Option<Vec<_>>>()?.into_iter())
            }
            Self::Unreadable => return None,
        })
    }
}
