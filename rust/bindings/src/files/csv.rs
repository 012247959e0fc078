use std::sync::OnceLock;

use arrow_buffer::Buffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use textcleanse_files::csv::{self, Dialect, FirstQuoted, Layout, Output, Quoting, Width, write_rows};
use textcleanse_files::{Text, count_lines};

use super::encoding::Recoded;
use super::{Excerpt, broken_excerpts, excerpts, row_texts, share};
use crate::arrow::{ArrowData, TextCells};

/// The whole rows at the start of some bytes.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct CsvChunk {
    bytes: Buffer,
    layout: Layout,
    is_utf8: OnceLock<bool>,
}

/// See `csv::QuoteCounts`.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct QuoteCounts {
    quoted: usize,
    first_needing_quotes: Option<usize>,
    stray: usize,
    short_rows: usize,
}

/// A column to write: the input column whose place it takes, its text if that changes, and that column's old text.
#[derive(FromPyObject)]
struct OutputSpec {
    source: Option<usize>,
    values: Option<ArrowData>,
    old: Option<ArrowData>,
}

/// The cells that a column gets.
struct NewCells {
    values: TextCells,
    /// Given where writing a cell's text again might not give its bytes.
    old: Option<TextCells>,
    encoded: Option<Recoded>,
}

impl NewCells {
    #[inline(always)]
    fn changed(&self, row: usize) -> Option<&[u8]> {
        let text = self.values.get(row).unwrap_or_default();
        self.old.as_ref().is_none_or(|old| old.get(row) != Some(text)).then_some(text)
    }

    #[inline(always)]
    fn to_write(&self, row: usize) -> Option<&[u8]> {
        self.encoded.as_ref().and_then(|encoded| encoded.get(row)).or_else(|| self.changed(row))
    }
}

#[pymethods]
impl CsvChunk {
    /// `width` is the number of columns, if that is known. With `is_exact` no row may be shorter.
    #[new]
    #[pyo3(signature = (bytes, separator, quoting, *, width, is_last, is_exact = false))]
    fn new(
        py: Python,
        bytes: PyBackedBytes,
        separator: char,
        quoting: &str,
        width: Option<usize>,
        is_last: bool,
        is_exact: bool,
    ) -> PyResult<Self> {
        let quoting = match quoting {
            "csv" => Quoting::Csv,
            "backslash" => Quoting::Backslash,
            "none" => Quoting::None,
            other => return Err(PyValueError::new_err(format!("unknown quoting {other}"))),
        };
        let dialect = Dialect { separator: separator as u8, quoting };
        let width = width.map_or(Width::ANY, |cells| Width { cells, is_exact });
        let bytes = share(bytes);
        let layout = py.detach(|| Layout::parse(&bytes, dialect, width, is_last));
        Ok(Self { layout, bytes, is_utf8: OnceLock::new() })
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
        py.detach(|| count_lines(self.taken()))
    }

    fn is_utf8(&self, py: Python) -> bool {
        py.detach(|| *self.is_utf8.get_or_init(|| simdutf8::basic::from_utf8(self.taken()).is_ok()))
    }

    fn broken(&self) -> Vec<(Excerpt<'_>, &str)> {
        broken_excerpts(&self.bytes, &self.layout.broken)
    }

    /// `rows` are in order.
    fn excerpts(&self, rows: Vec<usize>) -> Vec<Excerpt<'_>> {
        excerpts(&self.bytes, rows.into_iter().map(|row| self.layout.row(&self.bytes, row)))
    }

    /// See `row_texts`.
    fn row_texts(&self, py: Python, rows: Vec<usize>) -> Option<(Vec<usize>, ArrowData)> {
        let ranges = rows.into_iter().map(|row| self.layout.row(&self.bytes, row));
        self.is_utf8(py).then(|| py.detach(|| row_texts(&self.bytes, ranges)))
    }

    /// Where a row starts, and where its line ends.
    fn span(&self, row: usize) -> (usize, usize) {
        let range = self.layout.row(&self.bytes, row);
        (range.start, range.end)
    }

    fn cells(&self, row: usize) -> Vec<Vec<u8>> {
        let texts = (0..).map_while(|column| self.layout.text(&self.bytes, row, column));
        texts.map(|text| text.of(&self.bytes).to_vec()).collect()
    }

    fn count_quotes(&self) -> QuoteCounts {
        let csv::QuoteCounts { quoted, first_needing_quotes, stray, short_rows } =
            self.layout.count_quotes(&self.bytes);
        QuoteCounts { quoted, first_needing_quotes, stray, short_rows }
    }

    /// Whether all is plain RFC 4180.
    #[getter]
    fn is_regular(&self) -> bool {
        self.layout.is_regular()
    }

    /// Whether a cell shows that the file quotes its cells; if not, where a quote seems to join whole rows.
    fn first_quoted(&self) -> (bool, Option<usize>) {
        match self.layout.first_quoted(&self.bytes) {
            FirstQuoted::Nowhere => (false, None),
            FirstQuoted::Credible => (true, None),
            FirstQuoted::JoinsRows(at) => (false, Some(at)),
        }
    }

    /// Where a cell starts that would be quoted if a backslash escaped its inner quotes.
    #[getter]
    fn escaped_quote(&self) -> Option<usize> {
        self.layout.escaped_quote.filter(|&at| at < self.layout.consumed)
    }

    /// The cells of one column, null where a row is too short to have one, and the rows whose cell has a bad byte.
    /// `decode` turns the file's encoding into UTF-8, unless it is that.
    fn column(&self, py: Python, column: usize, decode: Option<Bound<PyAny>>) -> PyResult<(ArrowData, Vec<usize>)> {
        let cells = || (0..self.layout.len()).map(|row| self.layout.text(&self.bytes, row, column));
        if decode.is_none() && self.is_utf8(py) {
            return Ok((py.detach(|| ArrowData::pointing_into(&self.bytes, cells())), Vec::new()));
        }
        let cells: Vec<_> = py.detach(|| cells().collect());
        let raw = cells.iter().map(|cell| cell.as_ref().map(|text| text.of(&self.bytes)));
        let decoded = decode.map(|decode| Recoded::new(raw, &decode)).transpose()?;
        let mut undecodable = Vec::new();
        let checked = cells.into_iter().enumerate().map(|(row, cell)| {
            let recoded = decoded.as_ref().and_then(|decoded| decoded.get(row));
            let text = recoded.map(|text| Text::Unescaped(text.to_vec())).or(cell)?;
            let (text, is_sound) = text.into_utf8(&self.bytes);
            undecodable.extend((!is_sound).then_some(row));
            Some(text)
        });
        Ok((py.detach(|| ArrowData::pointing_into(&self.bytes, checked)), undecodable))
    }

    /// The rows in which a cell cannot hold the text of `values`. `is_alone` says that it is the only column.
    fn unfit_rows(&self, py: Python, values: &ArrowData, is_alone: bool) -> PyResult<Vec<usize>> {
        let (cells, dialect) = (TextCells::new(values)?, self.layout.dialect());
        let is_unfit = |&row: &usize| !dialect.can_hold(cells.get(row).unwrap_or_default(), is_alone);
        Ok(py.detach(|| (0..cells.len()).filter(is_unfit).collect()))
    }

    /// The bytes with these columns, less broken lines and `rejected` rows, which are in order.
    /// `encode` turns UTF-8 into the file's encoding, unless it is that.
    fn splice<'py>(
        &self,
        py: Python<'py>,
        outputs: Vec<OutputSpec>,
        rejected: Vec<usize>,
        encode: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let new_cells = |output: &OutputSpec| -> PyResult<Option<NewCells>> {
            let Some(values) = &output.values else { return Ok(None) };
            let old = output.old.as_ref().map(TextCells::new).transpose()?;
            let mut cells = NewCells { values: TextCells::new(values)?, old, encoded: None };
            if let Some(encode) = &encode {
                let is_kept = |row: &usize| rejected.binary_search(row).is_err();
                let changed = (0..self.layout.len()).map(|row| cells.changed(row).filter(|_| is_kept(&row)));
                cells.encoded = Some(Recoded::new(changed, encode)?);
            }
            Ok(Some(cells))
        };
        let columns = outputs.iter().map(new_cells).collect::<PyResult<Vec<_>>>()?;
        let out = py.detach(|| {
            let outputs = outputs.iter().zip(&columns).map(|(output, cells)| Output {
                source: output.source,
                values: cells.as_ref().map(|cells| |row| cells.to_write(row)),
            });
            let mut gaps: Vec<_> = self.layout.broken.iter().map(|broken| broken.bytes.clone()).collect();
            gaps.extend(rejected.iter().map(|&row| self.layout.row(&self.bytes, row)));
            gaps.sort_unstable_by_key(|gap| gap.start);
            let mut out = Vec::with_capacity(self.layout.consumed + self.layout.consumed / 8);
            self.layout.splice(&self.bytes, &outputs.collect::<Vec<_>>(), &gaps, &mut out);
            out
        });
        Ok(PyBytes::new(py, &out))
    }
}

impl CsvChunk {
    fn taken(&self) -> &[u8] {
        &self.bytes[..self.layout.consumed]
    }
}

/// New rows of these text columns, which are equally long.
#[pyfunction]
pub fn write_csv(py: Python, columns: Vec<ArrowData>, separator: char) -> PyResult<Vec<u8>> {
    let cells = columns.iter().map(TextCells::new).collect::<Result<Vec<_>, _>>()?;
    Ok(py.detach(|| {
        let getters: Vec<_> = cells.iter().map(|cells| |row| cells.get(row).unwrap_or_default()).collect();
        let mut out = Vec::new();
        write_rows(cells.first().map_or(0, TextCells::len), &getters, separator as u8, &mut out);
        out
    }))
}
