//! The counts of a profile, for one text column.

use std::cmp::Reverse;

use arrow_buffer::BooleanBuffer;
use foldhash::HashMap;
use pyo3::prelude::*;
use textcleanse_core::tally::{Tally, shape};
use textcleanse_core::{Fault, RowFault};

use crate::arrow::{ArrowData, TextCells};
use crate::errors::Stop;
use crate::joining::{KeyIndex, Keys};
use crate::selecting::{largest, text_column};

/// A producer's text may be anything but UTF-8.
fn checked_text(cells: &TextCells, row: usize) -> Result<Option<&str>, RowFault> {
    let checked = |bytes| {
        simdutf8::basic::from_utf8(bytes).map_err(|_| RowFault { row, fault: Fault::NotUtf8, bytes: bytes.len() })
    };
    cells.get(row).map(checked).transpose()
}

/// It lists only what some value has.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
#[derive(Clone)]
pub struct Tallied {
    /// Each with its count and its first row.
    traits: Vec<(&'static str, u64, usize)>,
    null_words: Vec<(String, u64)>,
    scripts: Vec<(&'static str, u64)>,
    most_bytes: usize,
}

impl From<Tally> for Tallied {
    fn from(tally: Tally) -> Self {
        Self {
            traits: tally.traits().collect(),
            scripts: tally.scripts().collect(),
            most_bytes: tally.most_bytes,
            null_words: tally.null_words.into_iter().filter(|&(_, count)| count > 0).collect(),
        }
    }
}

/// `null_words` are in lower case.
#[pyfunction]
pub fn tally(py: Python, column: &ArrowData, null_words: Vec<String>) -> PyResult<Tallied> {
    let mut tally = Tally::new(null_words);
    py.detach(|| {
        let cells = TextCells::new(column)?;
        for row in 0..cells.len() {
            if let Some(text) = checked_text(&cells, row)? {
                tally.add(row, text);
            }
        }
        Ok::<_, Stop>(())
    })?;
    Ok(tally.into())
}

/// A column's values in two parts: the plain ones, in which only the case can be at fault, and the rest.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct Sifted {
    /// In their own rows, with nulls between.
    #[pyo3(get)]
    plain: ArrowData,
    /// The counts of the plain ones.
    #[pyo3(get)]
    tallied: Tallied,
    #[pyo3(get)]
    rest: ArrowData,
    rest_rows: Vec<usize>,
    /// Of the longest value in `rest`.
    #[pyo3(get)]
    most_bytes: usize,
    /// Whether some value has `&` or `<`.
    #[pyo3(get)]
    has_markup_signs: bool,
}

#[pymethods]
impl Sifted {
    #[new]
    fn new(py: Python, column: &ArrowData, null_words: Vec<String>) -> PyResult<Self> {
        Ok(py.detach(|| Self::of(column, Tally::new(null_words)))?)
    }

    /// The column's row for a row of `rest`.
    fn row_of(&self, row: usize) -> Option<usize> {
        self.rest_rows.get(row).copied()
    }
}

impl Sifted {
    fn of(column: &ArrowData, mut tally: Tally) -> Result<Self, Stop> {
        let cells = TextCells::new(column)?;
        let is_plain = |row| cells.get(row).is_none_or(|text| tally.add_if_plain(row, text));
        let plain_rows = BooleanBuffer::collect_bool(cells.len(), is_plain);
        let rest_rows: Vec<_> = (!&plain_rows).set_indices().collect();
        let rest = rest_rows.iter().map(|&row| checked_text(&cells, row)).collect::<Result<Vec<_>, _>>()?;
        let plain = if rest.is_empty() { column.clone() } else { cells.choose(&plain_rows, None) };
        let most_bytes = rest.iter().flatten().map(|text| text.len()).max().unwrap_or(0);
        let has_markup_signs = rest.iter().flatten().any(|text| memchr::memchr2(b'&', b'<', text.as_bytes()).is_some());
        let rest = text_column(rest.into_iter());
        Ok(Self { plain, tallied: tally.into(), rest, rest_rows, most_bytes, has_markup_signs })
    }
}

type Counted = (String, u64);

/// The distinct values of a sample that are not empty, in the order in which they first come.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct Spellings {
    #[pyo3(get)]
    texts: ArrowData,
    cells: TextCells,
    counts: Vec<u64>,
}

#[pymethods]
impl Spellings {
    #[new]
    fn new(py: Python, sample: ArrowData) -> PyResult<Self> {
        py.detach(|| {
            let cells = TextCells::new(&sample)?;
            let index = KeyIndex::new(Keys::new(&[sample])?);
            let distinct = index.firsts.iter().map(|&row| cells.text(row as usize)).zip(index.sizes());
            let (texts, counts): (Vec<_>, _) = distinct.filter(|(text, _)| !text.is_none_or(str::is_empty)).unzip();
            let texts = text_column(texts.into_iter());
            Ok(Self { cells: TextCells::new(&texts)?, texts, counts })
        })
    }

    fn commonest(&self, count: usize) -> Vec<Counted> {
        largest(0..self.counts.len(), count, |at| self.counts[at]).into_iter().map(|at| self.counted(at)).collect()
    }

    /// The `count` commonest shapes, and the `count` rarest apart from the `spared` commonest. Each has its count and
    /// its first value.
    fn shapes(&self, py: Python, count: usize, spared: usize) -> [Vec<(String, u64, &str)>; 2] {
        let shapes = py.detach(|| self.shapes_by_count());
        [shapes.iter().take(count).cloned().collect(), shapes.into_iter().skip(spared).rev().take(count).collect()]
    }

    /// The groups that share one of `keys` that is not empty: the largest first, and in each the commonest.
    fn groups(&self, py: Python, keys: ArrowData) -> PyResult<Vec<Vec<Counted>>> {
        py.detach(|| {
            let cells = TextCells::new(&keys)?;
            let members = KeyIndex::new(Keys::new(&[keys])?).members();
            let is_shared =
                |group: &&[u32]| group.len() > 1 && !cells.text(group[0] as usize).is_none_or(str::is_empty);
            let counted = |group: &[u32]| group.iter().map(|&at| self.counted(at as usize)).collect();
            let mut groups: Vec<Vec<_>> = members.iter().filter(is_shared).map(counted).collect();
            groups.iter_mut().for_each(|group| group.sort_by_key(|&(_, count)| Reverse(count)));
            groups.sort_by_key(|group| Reverse((group.len(), group.iter().map(|(_, count)| count).sum::<u64>())));
            Ok(groups)
        })
    }
}

impl Spellings {
    fn text(&self, at: usize) -> &str {
        self.cells.text(at).unwrap_or_default()
    }

    fn counted(&self, at: usize) -> Counted {
        (self.text(at).into(), self.counts[at])
    }

    fn shapes_by_count(&self) -> Vec<(String, u64, &str)> {
        let mut found = HashMap::<String, (u64, &str)>::default();
        let mut current = String::new();
        for (at, &count) in self.counts.iter().enumerate() {
            shape(self.text(at), &mut current);
            match found.get_mut(&current) {
                Some((total, _)) => *total += count,
                None => drop(found.insert(current.clone(), (count, self.text(at)))),
            }
        }
        found.remove("");
        let mut shapes: Vec<_> = found.into_iter().map(|(shape, (count, first))| (shape, count, first)).collect();
        shapes.sort_unstable_by(|one, other| other.1.cmp(&one.1).then_with(|| one.0.cmp(&other.0)));
        shapes
    }
}

/// How many of a column's first `rows` values have an ASCII digit, and how many are sure not to be blank.
#[pyfunction]
pub fn count_digits(py: Python, column: &ArrowData, rows: usize) -> PyResult<(usize, usize)> {
    py.detach(|| {
        let cells = TextCells::new(column)?;
        let texts = (0..cells.len().min(rows)).filter_map(|row| cells.get(row));
        let with_digits = texts.clone().filter(|text| text.iter().any(u8::is_ascii_digit)).count();
        Ok((with_digits, texts.filter(|text| text.iter().any(u8::is_ascii_graphic)).count()))
    })
}
