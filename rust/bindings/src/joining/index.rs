//! A hash table of the rows of some text columns.
//!
//! A large one is far bigger than the cache, so it is used a run of rows at a time: each step asks for the memory
//! that the next will read.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::RandomState;
use pyo3::prelude::*;
use textcleanse_core::simd::prefetch;

use crate::arrow::{ArrowData, TextCells};
use crate::errors::{Stop, cleanse_error};
use crate::selecting::{RUN, in_parts, ranges, texts_at};

/// In place of a row or a group.
pub const NONE: u32 = u32::MAX;

/// One or more text columns of one length.
pub struct Keys {
    columns: Vec<TextCells>,
    pub rows: usize,
}

impl Keys {
    pub fn new(columns: &[ArrowData]) -> Result<Self, Stop> {
        let columns = columns.iter().map(TextCells::new).collect::<Result<Vec<_>, _>>()?;
        let rows = columns.iter().map(TextCells::len).min().unwrap_or(0);
        if rows >= NONE as usize {
            return Err(cleanse_error(format!("a table in a join must have fewer than {NONE} rows")).into());
        }
        Ok(Self { columns, rows })
    }

    #[inline]
    pub fn has_null(&self, row: usize) -> bool {
        self.columns.iter().any(|column| column.get(row).is_none())
    }

    #[inline]
    fn equal(&self, row: usize, other: &Self, other_row: usize) -> bool {
        self.columns.iter().zip(&other.columns).all(|(ours, theirs)| ours.get(row) == theirs.get(other_row))
    }

    #[inline]
    fn hash(&self, row: usize, state: &RandomState) -> u32 {
        let mut hasher = state.build_hasher();
        self.columns.iter().for_each(|column| column.get(row).hash(&mut hasher));
        hasher.finish() as u32
    }

    #[inline]
    fn prefetch(&self, row: usize) {
        self.columns.iter().filter_map(|column| column.get(row)).for_each(|text| prefetch(text.as_ptr(), 0));
    }
}

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    /// The first row with its key, or `NONE` in a free slot.
    row: u32,
}

/// Open addressing, and never full.
struct Table {
    slots: Vec<Slot>,
    state: RandomState,
}

impl Table {
    fn for_rows(rows: usize) -> Self {
        Self { slots: vec![Slot { hash: 0, row: NONE }; 2 * rows + 1], state: RandomState::default() }
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 32) as usize
    }

    /// The first slot that is free, or has this hash and a row that `is_it`.
    #[inline]
    fn seek(&self, hash: u32, is_it: impl Fn(usize) -> bool) -> usize {
        let mut at = self.home(hash);
        loop {
            let slot = self.slots[at];
            if slot.row == NONE || slot.hash == hash && is_it(slot.row as usize) {
                return at;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }

    /// The hashes of a run of `sought`, with their slots on the way to the cache.
    fn hashes(&self, sought: &Keys, run: Range<usize>) -> [u32; RUN] {
        let mut hashes = [0; RUN];
        for (row, hash) in run.zip(&mut hashes) {
            *hash = sought.hash(row, &self.state);
            prefetch(&raw const self.slots[self.home(*hash)], 0);
        }
        hashes
    }
}

/// Sorts rows into groups with equal keys, numbered in the order of their first rows. A null equals a null.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct KeyIndex {
    pub keys: Keys,
    table: Table,
    /// Each row's group.
    pub groups: Vec<u32>,
    /// Each group's first row.
    #[pyo3(get)]
    pub firsts: Vec<u32>,
}

#[pymethods]
impl KeyIndex {
    #[new]
    fn of_columns(py: Python, columns: Vec<ArrowData>) -> PyResult<Self> {
        Ok(py.detach(|| Keys::new(&columns).map(Self::new))?)
    }

    /// The number of groups.
    fn __len__(&self) -> usize {
        self.firsts.len()
    }

    /// The columns with one row for each group.
    fn distinct(&self, py: Python) -> PyResult<Vec<ArrowData>> {
        let of_column = |cells| texts_at(cells, self.firsts.len(), |group| Some(self.firsts[group] as usize));
        Ok(py.detach(|| self.keys.columns.iter().map(of_column).collect::<Result<_, _>>())?)
    }
}

impl KeyIndex {
    pub fn new(keys: Keys) -> Self {
        let mut table = Table::for_rows(keys.rows);
        let mut groups = Vec::with_capacity(keys.rows);
        let mut firsts = Vec::new();
        for run in ranges(0..keys.rows, RUN) {
            for (row, hash) in run.clone().zip(table.hashes(&keys, run)) {
                let at = table.seek(hash, |known| keys.equal(known, &keys, row));
                let slot = &mut table.slots[at];
                if slot.row == NONE {
                    *slot = Slot { hash, row: row as u32 };
                    groups.push(firsts.len() as u32);
                    firsts.push(row as u32);
                } else {
                    groups.push(groups[slot.row as usize]);
                }
            }
        }
        Self { keys, table, groups, firsts }
    }

    pub fn has_repeats(&self) -> bool {
        self.firsts.len() < self.groups.len()
    }

    /// The number of rows in each group.
    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes = vec![0; self.firsts.len()];
        self.groups.iter().for_each(|&group| sizes[group as usize] += 1);
        sizes
    }

    pub fn members(&self) -> Members {
        let mut starts = vec![0];
        for size in self.sizes() {
            starts.push(starts[starts.len() - 1] + size as u32);
        }
        let mut next = starts.clone();
        let mut rows = vec![0; self.groups.len()];
        for (row, &group) in self.groups.iter().enumerate() {
            rows[next[group as usize] as usize] = row as u32;
            next[group as usize] += 1;
        }
        Members { starts, rows }
    }

    /// For each row of `sought`, the first row here with its key, or `NONE`.
    pub fn find(&self, sought: &Keys) -> Result<Vec<u32>, Stop> {
        let parts = in_parts(sought.rows, |part| {
            let mut found = Vec::with_capacity(part.len());
            ranges(part, RUN).for_each(|run| self.find_run(sought, run, &mut found));
            found
        })?;
        Ok(parts.concat())
    }

    /// As `find`, but a key with a null matches nothing.
    pub fn matches(&self, sought: &Keys) -> Result<Vec<u32>, Stop> {
        let mut found = self.find(sought)?;
        (0..sought.rows).filter(|&row| sought.has_null(row)).for_each(|row| found[row] = NONE);
        Ok(found)
    }

    fn find_run(&self, sought: &Keys, run: Range<usize>, found: &mut Vec<u32>) {
        let table = &self.table;
        let hashes = table.hashes(sought, run.clone());
        let likely = hashes.map(|hash| table.slots[table.seek(hash, |_| true)].row);
        likely.iter().filter(|&&row| row != NONE).for_each(|&row| self.keys.prefetch(row as usize));
        found.extend(run.zip(hashes).map(|(row, hash)| {
            let at = table.seek(hash, |known| self.keys.equal(known, sought, row));
            table.slots[at].row
        }));
    }
}

/// The rows of each group, in order.
pub struct Members {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Members {
    #[inline]
    pub fn of(&self, group: u32) -> &[u32] {
        &self.rows[self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() as u32 - 1).map(|group| self.of(group))
    }
}
