//! Two things that PyO3's lists cannot do: look ahead, and be filled in any order.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::PyList;
use textcleanse_core::simd::{BLOCK, prefetch};

/// Asks for the memory of an item, if there is one `at` that place. Taking the item would wait for it.
#[inline(always)]
pub fn prefetch_item(list: &Bound<PyList>, at: usize) {
    with_critical_section(list.as_any(), || {
        if at < list.len() {
            // SAFETY: `at` is within the list, which nobody can change meanwhile. The pointer is not followed.
            let item = unsafe { ffi::PyList_GET_ITEM(list.as_ptr(), at as ffi::Py_ssize_t) };
            [0, BLOCK, 2 * BLOCK].into_iter().for_each(|distance| prefetch(item, distance));
        }
    });
}

/// A list that is not first filled with `None`. Its unset items are null pointers, which its destructor allows for.
///
/// Until it is finished the collector does not know of it, since `gc.get_objects` would hand it to Python code.
pub struct FreshList<'py> {
    list: Bound<'py, PyAny>,
    len: usize,
}

impl<'py> FreshList<'py> {
    pub fn new(py: Python<'py>, len: usize) -> PyResult<Self> {
        // SAFETY: `PyList_New` returns a new reference, or null with an exception set.
        let list = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyList_New(len.try_into()?))? };
        // SAFETY: it is a live object of a type that the collector tracks.
        unsafe { ffi::PyObject_GC_UnTrack(list.as_ptr().cast()) };
        Ok(Self { list, len })
    }

    /// An item that is set twice leaks its first value.
    #[inline(always)]
    pub fn set<T>(&mut self, at: usize, item: Bound<'py, T>) {
        assert!(at < self.len);
        // SAFETY: it is a list that nobody else holds, `at` is within it, and it takes over the reference.
        unsafe { ffi::PyList_SET_ITEM(self.list.as_ptr(), at as ffi::Py_ssize_t, item.into_ptr()) }
    }

    /// The list, with `None` where nothing was set.
    pub fn finish(mut self) -> Bound<'py, PyList> {
        let py = self.list.py();
        for at in 0..self.len {
            // SAFETY: as in `set`; the pointer is only compared.
            if unsafe { ffi::PyList_GET_ITEM(self.list.as_ptr(), at as ffi::Py_ssize_t) }.is_null() {
                self.set(at, py.None().into_bound(py));
            }
        }
        // SAFETY: it has not been tracked since `new`.
        unsafe { ffi::PyObject_GC_Track(self.list.as_ptr().cast()) };
        // SAFETY: it is a list, and now every item is an object.
        unsafe { self.list.cast_into_unchecked() }
    }
}
