use arrow_buffer::Buffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textcleanse_files::csv::{Layout, Output, write_rows};
use textcleanse_files::{Text, count_lines};

use super::{broken_excerpts, excerpts, share};
use crate::arrow::{ArrowData, TextCells};

/// The whole rows at the start of some UTF-8 bytes.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct CsvChunk {
    bytes: Buffer,
    layout: Layout,
    width: usize,
}

#[pymethods]
impl CsvChunk {
    /// `width` is the number of cells in the header, if that is known.
    #[new]
    fn new(py: Python, bytes: PyBackedBytes, separator: u8, width: Option<usize>, is_last: bool) -> Self {
        let (bytes, width) = (share(bytes), width.unwrap_or(usize::MAX));
        Self { layout: py.detach(|| Layout::parse(&bytes, separator, width, is_last)), bytes, width }
    }

    fn __len__(&self) -> usize {
        self.layout.len()
    }

    /// How many bytes it took.
    #[getter]
    fn consumed(&self) -> usize {
        self.layout.consumed
    }

    fn lines(&self, py: Python) -> usize {
        py.detach(|| count_lines(&self.bytes[..self.layout.consumed]))
    }

    fn broken(&self) -> Vec<((usize, String), &str)> {
        broken_excerpts(&self.bytes, &self.layout.broken)
    }

    /// For each of `rows`, which are in order: the line ends before it, and its text.
    fn excerpts(&self, rows: Vec<usize>) -> Vec<(usize, String)> {
        excerpts(&self.bytes, rows.into_iter().map(|row| self.layout.row(&self.bytes, row)))
    }

    /// Where a row starts, and where its line ends.
    fn span(&self, row: usize) -> (usize, usize) {
        let range = self.layout.row(&self.bytes, row);
        (range.start, range.end)
    }

    fn cells(&self, row: usize) -> Vec<String> {
        let texts = (0..).map_while(|column| self.layout.text(&self.bytes, row, column));
        let decode = |text| match text {
            Text::At(range) => String::from_utf8_lossy(&self.bytes[range]).into_owned(),
            Text::Unescaped(text) => String::from_utf8_lossy(&text).into_owned(),
        };
        texts.map(decode).collect()
    }

    /// The cells of one column, null where a row is too short to have one.
    fn column(&self, py: Python, column: usize) -> ArrowData {
        py.detach(|| {
            ArrowData::pointing_into(
                &self.bytes,
                (0..self.layout.len()).map(|row| self.layout.text(&self.bytes, row, column)),
            )
        })
    }

    /// The bytes, less broken lines and `rejected` rows. Each output column has the input column whose
    /// place it takes, if any, and its text, if that changes.
    fn splice<'py>(
        &self,
        py: Python<'py>,
        outputs: Vec<(Option<usize>, Option<PyRef<ArrowData>>)>,
        rejected: Vec<usize>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let cells =
            outputs.iter().map(|(source, data)| Ok((*source, data.as_deref().map(TextCells::new).transpose()?)));
        let cells = cells.collect::<PyResult<Vec<_>>>()?;
        let out = py.detach(|| {
            let outputs = cells.iter().map(|(source, cells)| Output {
                source: *source,
                values: cells.as_ref().map(|cells| |row| cells.get(row).unwrap_or_default()),
            });
            let mut gaps: Vec<_> = self.layout.broken.iter().map(|broken| broken.bytes.clone()).collect();
            gaps.extend(rejected.into_iter().map(|row| self.layout.row(&self.bytes, row)));
            gaps.sort_unstable_by_key(|gap| gap.start);
            let mut out = Vec::with_capacity(self.layout.consumed + self.layout.consumed / 8);
            self.layout.splice(&self.bytes, self.width, &outputs.collect::<Vec<_>>(), &gaps, &mut out);
            out
        });
        Ok(PyBytes::new(py, &out))
    }
}

/// New rows of these text columns, which are equally long.
#[pyfunction]
pub fn write_csv<'py>(py: Python<'py>, columns: Vec<PyRef<ArrowData>>, separator: u8) -> PyResult<Bound<'py, PyBytes>> {
    let cells = columns.iter().map(|column| TextCells::new(column)).collect::<Result<Vec<_>, _>>()?;
    let getters: Vec<_> = cells.iter().map(|cells| |row| cells.get(row).unwrap_or_default()).collect();
    let mut out = Vec::new();
    write_rows(cells.first().map_or(0, TextCells::len), &getters, separator, &mut out);
    Ok(PyBytes::new(py, &out))
}
