//! The Arrow PyCapsule interface, for single columns. arrow-rs itself streams only tables.

use std::ffi::{CStr, c_char, c_int};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream as Stream;
use arrow_array::{Array, ArrayRef, NullArray, make_array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::ArrowData;
use crate::errors::Stop;

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";
const STREAM: &CStr = c"arrow_array_stream";
const EINVAL: c_int = 22;

fn broken(what: &str) -> ArrowError {
    ArrowError::CDataInterface(what.into())
}

pub fn import(column: &Bound<PyAny>) -> Result<ArrowData, Stop> {
    let py = column.py();
    // A stream is preferred: a producer that has both joins its chunks to give one array.
    if let Some(export) = column.getattr_opt(intern!(py, "__arrow_c_stream__"))? {
        let capsule = export.call0()?.cast_into::<PyCapsule>().map_err(PyErr::from)?;
        // SAFETY: a capsule of this name holds a stream, which the consumer moves out.
        return Ok(read_stream(unsafe { Stream::from_raw(capsule.pointer_checked(Some(STREAM))?.cast().as_ptr()) })?);
    }
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
        column.call_method0(intern!(py, "__arrow_c_array__"))?.extract()?;
    // SAFETY: capsules of these names hold a schema, borrowed while its capsule lives, and an array to move out.
    let (schema, array) = unsafe {
        (
            schema.pointer_checked(Some(SCHEMA))?.cast::<FFI_ArrowSchema>().as_ref(),
            FFI_ArrowArray::from_raw(array.pointer_checked(Some(ARRAY))?.cast().as_ptr()),
        )
    };
    if schema.release().is_none() || array.is_released() {
        return Err(broken("its capsules were used up").into());
    }
    let field = Field::try_from(schema)?;
    let chunk = adopt(array, &field)?;
    Ok(ArrowData::new(field, vec![chunk]))
}

fn adopt(array: FFI_ArrowArray, field: &Field) -> Result<ArrayRef, ArrowError> {
    if field.data_type() == &DataType::Null {
        // Polars exports these with a buffer, which arrow-rs refuses.
        return Ok(std::sync::Arc::new(NullArray::new(array.len())));
    }
    // SAFETY: the producer promises that the array has the layout of the schema that came with it.
    Ok(make_array(unsafe { from_ffi_and_data_type(array, field.data_type().clone()) }?))
}

fn read_stream(mut stream: Stream) -> Result<ArrowData, ArrowError> {
    let (Some(get_schema), Some(get_next), Some(_)) = (stream.get_schema(), stream.get_next(), stream.release()) else {
        return Err(broken("its stream was used up"));
    };
    let mut schema = FFI_ArrowSchema::empty();
    // SAFETY: the stream is not released, and `schema` is there to be written.
    if unsafe { get_schema(&mut stream, &mut schema) } != 0 {
        return Err(last_error(&mut stream));
    }
    let (field, mut chunks) = (Field::try_from(&schema)?, Vec::new());
    loop {
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: as above.
        if unsafe { get_next(&mut stream, &mut array) } != 0 {
            return Err(last_error(&mut stream));
        }
        if array.is_released() {
            return Ok(ArrowData::new(field, chunks));
        }
        chunks.push(adopt(array, &field)?);
    }
}

fn last_error(stream: &mut Stream) -> ArrowError {
    // SAFETY: the last call on the stream failed; the message is null or a C string that lasts until the next call.
    let message =
        unsafe { stream.get_last_error().and_then(|get| get(stream).as_ref()).map(|text| CStr::from_ptr(text)) };
    broken(&message.map_or("its stream failed".into(), CStr::to_string_lossy))
}

pub fn export_array<'py>(
    py: Python<'py>,
    field: &Field,
    array: &ArrayRef,
) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
    let schema = FFI_ArrowSchema::try_from(field).map_err(Stop::from)?;
    Ok((
        PyCapsule::new_with_value(py, schema, SCHEMA)?,
        PyCapsule::new_with_value(py, FFI_ArrowArray::new(&array.to_data()), ARRAY)?,
    ))
}

struct Exported {
    field: FieldRef,
    chunks: std::vec::IntoIter<ArrayRef>,
}

pub fn export_stream<'py>(py: Python<'py>, data: &ArrowData) -> PyResult<Bound<'py, PyCapsule>> {
    unsafe extern "C" fn get_schema(stream: *mut Stream, out: *mut FFI_ArrowSchema) -> c_int {
        // SAFETY: the consumer passes the live stream made below, and room for a schema.
        unsafe {
            let exported = &*(*stream).private_data().cast::<Exported>();
            FFI_ArrowSchema::try_from(exported.field.as_ref()).map(|schema| out.write(schema)).map_or(EINVAL, |()| 0)
        }
    }
    unsafe extern "C" fn get_next(stream: *mut Stream, out: *mut FFI_ArrowArray) -> c_int {
        // SAFETY: the consumer passes the live stream made below, and room for an array.
        unsafe {
            let chunk = (*(*stream).private_data().cast::<Exported>()).chunks.next();
            out.write(chunk.map_or_else(FFI_ArrowArray::empty, |chunk| FFI_ArrowArray::new(&chunk.to_data())));
        }
        0
    }
    unsafe extern "C" fn get_last_error(_: *mut Stream) -> *const c_char {
        std::ptr::null()
    }
    unsafe extern "C" fn release(stream: *mut Stream) {
        // SAFETY: it is called once, on the stream made below. Writing an empty stream marks it released.
        unsafe {
            drop(Box::from_raw((*stream).private_data().cast::<Exported>()));
            stream.write(Stream::empty());
        }
    }
    let exported = Box::new(Exported { field: data.field.clone(), chunks: data.chunks.clone().into_iter() });
    // SAFETY: the four callbacks above keep the stream interface's contract for this private data.
    let stream = unsafe {
        Stream::new_unchecked(
            Some(get_schema),
            Some(get_next),
            Some(get_last_error),
            Some(release),
            Box::into_raw(exported).cast(),
        )
    };
    PyCapsule::new_with_value(py, stream, STREAM)
}
