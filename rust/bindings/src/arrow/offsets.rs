//! Text in the `string` and `large_string` layouts: one buffer of values, and an offset for each row.
//!
//! A task's place in the output is known once the tasks before it have their lengths. Threads wait
//! their turn only to learn that place, and then copy side by side.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use arrow_array::{Array, ArrayRef, GenericStringArray, OffsetSizeTrait};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use textcleanse_core::simd::{dispatch, prefetch};
use textcleanse_core::{Plan, Source, Tile, with_cut};

use super::shared_buffer::{SharedBuffer, fill};
use super::text::{Job, Rejects, TASK_BYTES, Validity, gather};
use crate::errors::Stop;
use crate::threads::{Halt, Memory};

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
    pub fn new(input: &'a GenericStringArray<I>) -> Result<Self, Stop> {
        Ok(Self {
            input,
            offsets: SharedBuffer::new(input.len() + 1)?,
            values: RwLock::new(SharedBuffer::new(0)?),
            rows_placed: AtomicUsize::new(0),
            bytes_placed: AtomicUsize::new(0),
            rows_written: AtomicUsize::new(0),
        })
    }

    fn weight_before(&self, row: usize) -> usize {
        let offsets = self.input.value_offsets();
        (offsets[row] - offsets[0]).as_usize() + row
    }

    /// Appends what `cut` leaves of each row from `first` to `staged`, and writes where each ends there.
    /// False if a row is longer than `most`, and so needs checking.
    #[inline(always)]
    fn cut_rows(
        &self,
        cut: impl Fn(&[u8], usize) -> Range<usize>,
        first: usize,
        most: usize,
        staged: &mut Tile,
        ends: &mut [MaybeUninit<O>],
    ) -> bool {
        const STEP: usize = 32;
        let (values, offsets) = (self.input.value_data(), &self.input.value_offsets()[first..=first + ends.len()]);
        let bytes = (offsets[ends.len()] - offsets[0]).as_usize();
        if bytes > most && offsets.windows(2).any(|pair| (pair[1] - pair[0]).as_usize() > most) {
            return false;
        }
        let (room, validity, mut written) = (staged.room(bytes + 4 * STEP), Validity::of(self.input.nulls()), 0);
        for ((row, pair), end) in (first..).zip(offsets.windows(2)).zip(ends) {
            let (source, len) = (&values[pair[0].as_usize()..], (pair[1] - pair[0]).as_usize());
            prefetch(source.as_ptr(), Tile::BYTES / 4);
            let kept = cut(source, len & validity.mask(row));
            let (source, len) = (&source[kept.start..], kept.end - kept.start);
            match (source.first_chunk::<{ 4 * STEP }>(), room[written..].first_chunk_mut::<{ 4 * STEP }>()) {
                (Some(source), Some(out)) if len <= 4 * STEP => {
                    out[..STEP].copy_from_slice(&source[..STEP]);
                    // Going by the rows so far, not by this one, keeps the branch predictable.
                    if len > STEP || written > STEP * (row - first) {
                        out[STEP..].copy_from_slice(&source[STEP..]);
                    }
                }
                _ => room[written..written + len].copy_from_slice(&source[..len]),
            }
            written += len;
            end.write(O::usize_as(written));
        }
        staged.advance(written);
        true
    }

    /// Waits for the rows before `rows` to be placed, and returns where their `len` bytes go.
    fn place(&self, rows: Range<usize>, len: usize, halt: &Halt) -> Result<Option<usize>, Stop> {
        if !halt.wait_until(|| self.rows_placed.load(Ordering::Acquire) == rows.start) {
            return Ok(None);
        }
        let start = self.bytes_placed.load(Ordering::Relaxed);
        let end = start + len;
        O::from_usize(end).ok_or(Stop::Overflow)?;
        self.make_room(rows.end, start..end)?;
        self.bytes_placed.store(end, Ordering::Relaxed);
        self.rows_placed.store(rows.end, Ordering::Release);
        Ok(Some(start))
    }

    /// Grows the values to hold `bytes`, with which the first `rows` rows end.
    ///
    /// Growing early, to what those rows predict, spares a copy of a full buffer later.
    /// Pages that are never written cost nothing.
    fn make_room(&self, rows: usize, bytes: Range<usize>) -> Result<(), Stop> {
        let done = self.weight_before(rows);
        let to_come = self.weight() - done;
        // The first few rows may be unlike the rest.
        let most_growth = if done < to_come / 16 { 8.0 } else { f64::INFINITY };
        let growth = (bytes.end as f64 / done as f64).clamp(1.0, most_growth);
        let predicted = bytes.end + (to_come as f64 * growth) as usize;
        if predicted <= self.values.read().unwrap_or_else(PoisonError::into_inner).len() {
            return Ok(());
        }
        let spare = if to_come == 0 { 0 } else { predicted / 8 };
        let mut values = self.values.write().unwrap_or_else(PoisonError::into_inner);
        // A guess that memory cannot hold may still be wrong.
        if values.grow(predicted + spare, bytes.start).is_err() && bytes.end > values.len() {
            values.grow(bytes.end + bytes.end / 4, bytes.start)?;
        }
        Ok(())
    }
}

impl<I: OffsetSizeTrait, O: OffsetSizeTrait> Source for OffsetsJob<'_, I, O> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        let (values, offsets) = (self.input.value_data(), &self.input.value_offsets()[rows.start..=rows.end]);
        let mean = self.weight() / self.input.len();
        gather(
            plan,
            self.input.nulls(),
            rows.start,
            mean,
            tile,
            offsets.windows(2),
            #[inline(always)]
            |pair, valid| (&values[pair[0].as_usize()..], (pair[1] - pair[0]).as_usize() & valid),
        )
    }
}

impl<I: OffsetSizeTrait, O: OffsetSizeTrait> Job for OffsetsJob<'_, I, O> {
    fn weight(&self) -> usize {
        self.weight_before(self.input.len())
    }

    fn task_end(&self, row: usize) -> usize {
        let target = self.weight_before(row) + TASK_BYTES;
        // A guess from the mean row nearly always fits, and touches far less memory than a search.
        let mut count = (TASK_BYTES * self.input.len() / self.weight()).min(self.input.len() - row);
        while count > 1 && self.weight_before(row + count) > target + TASK_BYTES {
            count /= 2;
        }
        row + count
    }

    fn run(
        &self,
        plan: &Plan,
        rows: Range<usize>,
        memory: &mut Memory,
        rejects: &Rejects,
        halt: &Halt,
    ) -> Result<(), Stop> {
        let Memory { work, staged } = memory;
        // SAFETY: no other call is given these rows.
        let offsets = unsafe { self.offsets.part(rows.start + 1..rows.end + 1) };
        staged.truncate(0);
        let is_cut = plan
            .cuts_only_up_to()
            .is_some_and(|most| with_cut!(plan, cut => self.cut_rows(cut, rows.start, most, staged, offsets)));
        plan.run(self, if is_cut { 0..0 } else { rows.clone() }, work, |first, results| {
            rejects.note(first, results);
            let (start, offsets) = (staged.len(), &mut offsets[first - rows.start..]);
            staged.reserve(results.tile.len())?;
            results.join(plan.level(), staged);
            dispatch!(plan.level(), _ => {
                for (row, (offset, &end)) in offsets.iter_mut().zip(results.ends).enumerate() {
                    offset.write(O::usize_as(start + end as usize - row));
                }
            });
            Ok::<(), Stop>(())
        })?;
        let Some(start) = self.place(rows.clone(), staged.len(), halt)? else { return Ok(()) };
        let values = self.values.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: `place` gives these bytes to this call alone.
        fill(unsafe { values.part(start..start + staged.len()) }, staged.text());
        // SAFETY: the plan has run, so every offset has been written.
        dispatch!(plan.level(), _ => offsets.iter_mut().for_each(|offset| *unsafe { offset.assume_init_mut() } += O::usize_as(start)));
        self.rows_written.fetch_add(rows.len(), Ordering::Relaxed);
        Ok(())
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
