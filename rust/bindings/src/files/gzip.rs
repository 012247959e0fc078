//! gzip, with the interface of Python's `zlib` objects. zlib-rs is two to three times as fast as Python's own.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

const WINDOW_BITS: u8 = 15;

#[pyclass(module = "textcleanse._native")]
pub struct GzipPacker(Compress);

#[pymethods]
impl GzipPacker {
    #[new]
    fn new() -> Self {
        Self(Compress::new_gzip(Compression::default(), WINDOW_BITS))
    }

    fn compress(&mut self, py: Python, data: &[u8]) -> PyResult<Vec<u8>> {
        py.detach(|| self.pack(data, FlushCompress::None))
    }

    fn flush(&mut self) -> PyResult<Vec<u8>> {
        self.pack(&[], FlushCompress::Finish)
    }
}

impl GzipPacker {
    fn pack(&mut self, mut data: &[u8], flush: FlushCompress) -> PyResult<Vec<u8>> {
        let mut out = Vec::new();
        let mut is_done = data.is_empty() && flush == FlushCompress::None;
        while !is_done {
            out.reserve(data.len() / 2 + (64 << 10));
            let before = self.0.total_in();
            let status = self.0.compress_vec(data, &mut out, flush).map_err(value_error)?;
            data = &data[(self.0.total_in() - before) as usize..];
            is_done = if flush == FlushCompress::Finish { status == Status::StreamEnd } else { data.is_empty() };
        }
        Ok(out)
    }
}

#[pyclass(module = "textcleanse._native")]
pub struct GzipUnpacker {
    stream: Decompress,
    #[pyo3(get)]
    eof: bool,
    /// What it was given and has not taken. At the end that is what follows the stream.
    #[pyo3(get)]
    unused_data: Vec<u8>,
}

#[pymethods]
impl GzipUnpacker {
    #[new]
    fn new() -> Self {
        Self { stream: Decompress::new_gzip(WINDOW_BITS), eof: false, unused_data: Vec::new() }
    }

    fn decompress(&mut self, py: Python, data: &[u8], max_length: usize) -> PyResult<Vec<u8>> {
        py.detach(|| {
            self.unused_data.extend_from_slice(data);
            let (mut out, before) = (Vec::with_capacity(max_length), self.stream.total_in());
            let status = self.stream.decompress_vec(&self.unused_data, &mut out, FlushDecompress::None);
            self.eof = status.map_err(value_error)? == Status::StreamEnd;
            self.unused_data.drain(..(self.stream.total_in() - before) as usize);
            Ok(out)
        })
    }
}

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
