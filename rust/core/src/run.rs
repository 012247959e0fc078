//! Runs a plan over rows, one tile at a time.

use std::mem::swap;
use std::ops::Range;

use crate::chars::code_points;
use crate::kernel::{Pass, Scratch, Short};
use crate::simd::{Simd, dispatch};
use crate::{End, MAX_VALUE_BYTES, Plan, Row, Rows, Tile};

/// Rows that grow past this together are run again one at a time, so that memory holds one at most.
const MAX_SHARED_TILE_BYTES: usize = 4 << 20;

/// Why a call was refused as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fault {
    TooLarge,
    NotUtf8,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct RowFault {
    pub row: usize,
    pub fault: Fault,
    /// The row's size before any pass.
    pub bytes: usize,
}

/// Where rows come from.
pub trait Source {
    /// Fills the empty `tile` with the first of `rows`, and further ones up to about `Tile::BYTES`.
    /// Each is narrowed by `Plan::cut`, and a null ends in `Plan::null`. Returns their number.
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize;
}

/// The memory that one thread runs plans in.
#[derive(Default)]
pub struct Workspace {
    tile: Tile,
    spare: Tile,
    scratch: Scratch,
}

impl Workspace {
    /// The bytes in its larger tile, which an unusually long row leaves large.
    pub fn capacity(&self) -> usize {
        self.tile.capacity().max(self.spare.capacity())
    }
}

impl Plan {
    /// Cleanses `rows`. It hands `emit` each tile's first row number and its results.
    pub fn run<E: From<RowFault>>(
        &self,
        source: &impl Source,
        mut rows: Range<usize>,
        work: &mut Workspace,
        mut emit: impl FnMut(usize, Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut singly_until = 0;
        while !rows.is_empty() {
            let first = rows.start;
            work.tile.truncate(0);
            let count =
                source.gather(self, if first < singly_until { first..first + 1 } else { rows.clone() }, &mut work.tile);
            let bytes = work.tile.len() - count;
            match self.run_passes(work, count).and_then(|()| self.find_rows(work, count)) {
                Ok(may_hold_rejects) => {
                    let Scratch { ends, complaints, .. } = &mut work.scratch;
                    complaints.sort_by_key(|&(row, _)| row);
                    let results = Rows { tile: &work.tile, ends: &ends[..count], may_hold_rejects, complaints };
                    emit(first, results)?;
                    rows.start += count;
                }
                Err(fault) if count == 1 => return Err(RowFault { row: first, fault, bytes }.into()),
                Err(_) => singly_until = first + count,
            }
        }
        Ok(())
    }

    /// Cleanses one row, which is narrowed by `Plan::cut` and has its end.
    #[inline]
    pub fn run_one<'a>(&self, work: &'a mut Workspace, row: &[u8]) -> Result<(Row<'a>, End), Fault> {
        work.tile.truncate(0);
        work.tile.push(row);
        self.run_passes(work, 1)?;
        let (&end, text) = work.tile.text().split_last().expect("a row has an end");
        let row = work.tile.row(0..text.len());
        Ok((row, if self.is_too_long(text) { End::TooLong } else { End::of(end) }))
    }

    /// Cleanses one row, narrowed by `Plan::cut`, without a tile. `None` if it takes `run_one` after all.
    #[inline(always)]
    pub fn run_short<S: Simd>(&self, mut row: Short<S>) -> Option<Short<S>> {
        for pass in &self.passes {
            row = row.through(pass)?;
        }
        self.max_length.is_none_or(|max| row.len() <= max).then_some(row)
    }

    #[inline]
    fn run_passes(&self, work: &mut Workspace, count: usize) -> Result<(), Fault> {
        let limit = if count == 1 { MAX_VALUE_BYTES + 1 } else { MAX_SHARED_TILE_BYTES };
        if work.tile.len() > limit {
            return Err(Fault::TooLarge);
        }
        work.tile.seal();
        work.scratch.complaints.clear();
        for pass in &self.passes {
            if !pass.skips(self.level, &work.tile) {
                pass.run(self.level, &work.tile, &mut work.spare, limit, &mut work.scratch)?;
                swap(&mut work.tile, &mut work.spare);
            }
        }
        Ok(())
    }

    /// Finds the row ends and applies `max_length`. Returns whether a row may have been rejected.
    fn find_rows(&self, work: &mut Workspace, count: usize) -> Result<bool, Fault> {
        let ends = work.tile.row_ends(self.level, &mut work.scratch.ends);
        if ends.len() != count {
            return Err(Fault::NotUtf8);
        }
        let longest = || ends.iter().zip(&ends[1..]).map(|(end, next)| next - end).fold(ends[0], u32::max);
        let any_long = self.max_length.is_some_and(|max| dispatch!(self.level, _ => longest()) as usize > max);
        if any_long {
            let mut start = 0;
            for &end in ends {
                if self.is_too_long(&work.tile.text()[start..end as usize]) {
                    work.tile.set_end(end as usize, End::TooLong);
                }
                start = end as usize + 1;
            }
        }
        Ok(any_long || self.passes.iter().any(Pass::can_reject))
    }

    #[inline]
    fn is_too_long(&self, text: &[u8]) -> bool {
        self.max_length.is_some_and(|max| text.len() > max && code_points(text) > max)
    }
}
