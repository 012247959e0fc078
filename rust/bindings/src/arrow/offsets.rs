//! Text in the `string` and `large_string` layouts: one buffer of values, and an offset for each row.
//!
//! A tile's place in the output is known once the tiles before it have their lengths. Threads wait
//! their turn only to learn that place, and then copy side by side.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use arrow_array::{Array, ArrayRef, GenericStringArray, OffsetSizeTrait};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use textcleanse_core::simd::dispatch;
use textcleanse_core::{End, Plan, Rows, Source, Tile, Workspace};

use super::shared_buffer::{SharedBuffer, fill};
use super::text::{Job, Rejects};
use crate::errors::Stop;
use crate::threads::Halt;

/// Reads offsets of type `I` and writes offsets of type `O`.
pub struct OffsetsJob<'a, I: OffsetSizeTrait, O> {
    input: &'a GenericStringArray<I>,
    offsets: SharedBuffer<O>,
    /// Locked for writing only to grow.
    values: RwLock<SharedBuffer<u8>>,
    rows_placed: AtomicUsize,
    bytes_placed: AtomicUsize,
    rows_written: AtomicUsize,
}

impl<'a, I: OffsetSizeTrait, O: OffsetSizeTrait> OffsetsJob<'a, I, O> {
    pub fn new(input: &'a GenericStringArray<I>) -> Self {
        Self {
            input,
            offsets: SharedBuffer::new(input.len() + 1),
            values: RwLock::new(SharedBuffer::new(0)),
            rows_placed: AtomicUsize::new(0),
            bytes_placed: AtomicUsize::new(0),
            rows_written: AtomicUsize::new(0),
        }
    }

    fn weight_before(&self, row: usize) -> usize {
        let offsets = self.input.value_offsets();
        (offsets[row] - offsets[0]).as_usize() + row
    }

    #[inline(always)]
    fn gather_rows<const PLAIN: bool>(&self, plan: &Plan, rows: Range<usize>, out: &mut Tile) -> usize {
        let (values, nulls) = (self.input.value_data(), self.input.nulls());
        let mut tile = out.take_empty();
        for (row, pair) in rows.clone().zip(self.input.value_offsets()[rows.start..].windows(2)) {
            let (source, len) = (&values[pair[0].as_usize()..], (pair[1] - pair[0]).as_usize());
            if PLAIN {
                tile.push_row(source, len, End::Text);
            } else {
                let valid = nulls.is_none_or(|nulls| nulls.is_valid(row));
                let kept = plan.cut(&source[..select_unpredictable(valid, len, 0)]);
                tile.push_row(&source[kept.start..], kept.len(), select_unpredictable(valid, End::Text, plan.null()));
            }
        }
        *out = tile;
        rows.len()
    }

    /// Waits for the rows before `rows` to be placed, and returns where their `len` bytes go.
    fn place(&self, rows: Range<usize>, len: usize, halt: &Halt) -> Result<Option<usize>, Stop> {
        if !halt.wait_until(|| self.rows_placed.load(Ordering::Acquire) == rows.start) {
            return Ok(None);
        }
        let start = self.bytes_placed.load(Ordering::Relaxed);
        let end = start + len;
        O::from_usize(end).ok_or(Stop::Overflow)?;
        // Growing early, to what the rows so far predict, spares a copy of a full buffer later.
        // Pages that are never written cost nothing.
        let (done, to_come) = (self.weight_before(rows.end), self.weight() - self.weight_before(rows.end));
        let predicted = end + (to_come as f64 * (end as f64 / done as f64).clamp(1.0, 8.0)) as usize;
        if predicted > self.values.read().unwrap_or_else(PoisonError::into_inner).len() {
            let spare = if to_come == 0 { 0 } else { predicted / 8 };
            self.values.write().unwrap_or_else(PoisonError::into_inner).grow(predicted + spare, start);
        }
        self.bytes_placed.store(end, Ordering::Relaxed);
        self.rows_placed.store(rows.end, Ordering::Release);
        Ok(Some(start))
    }

    fn write(&self, plan: &Plan, first: usize, rows: Rows, joined: &mut Tile, halt: &Halt) -> Result<(), Stop> {
        rows.join(plan.level(), joined);
        let count = rows.ends.len();
        let Some(start) = self.place(first..first + count, joined.len(), halt)? else { return Ok(()) };
        let values = self.values.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: `place` gives these bytes and rows to one tile only.
        let (text, offsets) = unsafe { (values.part(start..start + joined.len()), self.offsets.part(first + 1..first + 1 + count)) };
        fill(text, joined.text());
        dispatch!(plan.level(), _ => {
            for (row, (offset, &end)) in offsets.iter_mut().zip(rows.ends).enumerate() {
                offset.write(O::usize_as(start + end as usize - row));
            }
        });
        self.rows_written.fetch_add(count, Ordering::Relaxed);
        Ok(())
    }
}

impl<I: OffsetSizeTrait, O: OffsetSizeTrait> Source for OffsetsJob<'_, I, O> {
    /// A task is about one tile already, so this takes all its rows.
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        if self.input.null_count() == 0 && !plan.has_cuts() {
            dispatch!(plan.level(), _ => self.gather_rows::<true>(plan, rows, tile))
        } else {
            dispatch!(plan.level(), _ => self.gather_rows::<false>(plan, rows, tile))
        }
    }
}

impl<I: OffsetSizeTrait, O: OffsetSizeTrait> Job for OffsetsJob<'_, I, O> {
    fn weight(&self) -> usize {
        self.weight_before(self.input.len())
    }

    fn task_end(&self, row: usize) -> usize {
        let target = self.weight_before(row) + Workspace::TILE_BYTES;
        // A guess from the mean row nearly always fits, and touches far less memory than a search.
        let mut count = (Workspace::TILE_BYTES * self.input.len() / self.weight()).min(self.input.len() - row);
        while count > 1 && self.weight_before(row + count) > target + Workspace::TILE_BYTES {
            count /= 2;
        }
        row + count
    }

    fn run(&self, plan: &Plan, rows: Range<usize>, work: &mut Workspace, rejects: &Rejects, halt: &Halt) -> Result<(), Stop> {
        plan.run(self, rows, work, |first, rows, spare| {
            rejects.note(first, rows);
            self.write(plan, first, rows, spare, halt)
        })
    }

    fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert_eq!(self.rows_written.into_inner(), self.input.len());
        let values = self.values.into_inner().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: every row was written, with rising offsets, and the kernel turns UTF-8 into UTF-8.
        unsafe {
            self.offsets.part(0..1)[0].write(O::default());
            let offsets = OffsetBuffer::new_unchecked(self.offsets.into_vec(self.input.len() + 1).into());
            let values = values.into_vec(self.bytes_placed.into_inner());
            Arc::new(GenericStringArray::<O>::new_unchecked(offsets, values.into(), nulls))
        }
    }
}
