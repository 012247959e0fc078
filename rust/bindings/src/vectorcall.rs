//! Lets Python call a pipeline without packing its argument into a tuple, a fifth of a call on a short `str`.
//!
//! PyO3 has no way to declare this protocol for a class, and Python 3.11 does not pass it on to subclasses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use pyo3::{PyTypeInfo, ffi};

use crate::engine::Engine;
use crate::single;

pub type Entry = ffi::vectorcallfunc;
pub const ENTRY: Entry = call;

/// Turns the protocol on for the class of `engine`, unless that has a `__call__` of its own.
pub fn enable(engine: &Bound<Engine>) {
    let offset = std::ptr::from_ref(&engine.get().entry).addr() - engine.as_ptr().addr();
    // SAFETY: both are live type objects. Every instance of the class has `entry` at this offset.
    unsafe {
        let (class, base) = (ffi::Py_TYPE(engine.as_ptr()), Engine::type_object_raw(engine.py()));
        let inherits_call = (*class).tp_call.map(|call| call as usize) == (*base).tp_call.map(|call| call as usize);
        if inherits_call && (*class).tp_vectorcall_offset == 0 {
            (*class).tp_vectorcall_offset = offset as ffi::Py_ssize_t;
            *(&raw mut (*class).tp_flags).cast::<std::ffi::c_ulong>() |= ffi::Py_TPFLAGS_HAVE_VECTORCALL;
        }
    }
}

unsafe extern "C" fn call(
    this: *mut ffi::PyObject,
    args: *const *mut ffi::PyObject,
    flagged_count: usize,
    names: *mut ffi::PyObject,
) -> *mut ffi::PyObject {
    // SAFETY: Python calls this attached, on an `Engine`, with the positional arguments and then a value for each of `names`.
    unsafe {
        let (py, count) = (Python::assume_attached(), ffi::PyVectorcall_NARGS(flagged_count) as usize);
        let argument = |index: usize| Borrowed::from_ptr(py, *args.add(index));
        if count == 1
            && names.is_null()
            && let Ok(text) = argument(0).cast::<PyString>()
            && let engine = Borrowed::from_ptr(py, this).cast_unchecked::<Engine>()
            && let Ok(Some(result)) = catch_unwind(AssertUnwindSafe(|| single::cleanse(&engine.get().plan, &text)))
        {
            return result.into_ptr();
        }
        // Everything else, errors too, goes the ordinary way.
        let ordinary = || {
            let (positional, named) = (PyTuple::new(py, (0..count).map(argument))?, PyDict::new(py));
            if let Some(names) = Borrowed::from_ptr_or_opt(py, names) {
                for (index, name) in names.cast_unchecked::<PyTuple>().iter().enumerate() {
                    named.set_item(name, argument(count + index))?;
                }
            }
            PyResult::Ok(
                (*ffi::Py_TYPE(this))
                    .tp_call
                    .map_or(std::ptr::null_mut(), |call| call(this, positional.as_ptr(), named.as_ptr())),
            )
        };
        ordinary().unwrap_or_else(|error| {
            error.restore(py);
            std::ptr::null_mut()
        })
    }
}
