//! Text in the `string_view` layout: 16 bytes a row, which hold short text or point to longer text.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::{Buffer, NullBuffer};
use textcleanse_core::simd::{dispatch, prefetch};
use textcleanse_core::{Plan, Rows, Source, Tile, with_cut};

use super::segments::Segments;
use super::shared_buffer::{SharedBuffer, fill};
use super::text::{Job, Rejects, TASK_BYTES, Validity, gather};
use super::view_bits::{INLINE, keep_long_rows, long_bytes, view, write_all};
use crate::errors::Stop;
use crate::threads::{Halt, Memory};

pub struct ViewsJob<'a> {
    input: &'a StringViewArray,
    /// The views' own bytes, then each data buffer.
    sources: Vec<&'a [u8]>,
    mean_length: usize,
    views: SharedBuffer<u128>,
    /// The input's data buffers, if the plan only cuts.
    kept: &'a [Buffer],
    segments: Segments,
    /// Whether a view points into `kept`. If none does, the input can be freed.
    any_long: AtomicBool,
    rows_written: AtomicUsize,
}

impl<'a> ViewsJob<'a> {
    pub fn new(plan: &Plan, input: &'a StringViewArray) -> Result<Self, Stop> {
        let data = input.data_buffers();
        let sample = input.views().iter().step_by(input.len() / 64 + 1).map(|&view| view as u32 as usize);
        let mean_length = sample.clone().sum::<usize>() / sample.len().max(1);
        let valid_rows = input.len() - input.null_count();
        let kept = if plan.cuts_only_up_to().is_some() { &data[..] } else { &[] };
        Ok(Self {
            input,
            sources: [input.views().inner().as_slice()].into_iter().chain(data.iter().map(Buffer::as_slice)).collect(),
            mean_length,
            views: SharedBuffer::new(input.len())?,
            kept,
            segments: Segments::new(kept.len(), valid_rows * mean_length + input.len()),
            any_long: AtomicBool::new(false),
            rows_written: AtomicUsize::new(0),
        })
    }

    /// The bytes from a row's text onwards, and the text's length. Short and long rows mix, so it does not branch.
    #[inline(always)]
    fn locate(sources: &[&'a [u8]], row: usize, view: u128, valid: usize) -> (&'a [u8], usize) {
        let len = view as u32 as usize & valid;
        let source = select_unpredictable(len > INLINE, (view >> 64) as u32 as usize + 1, 0);
        let start = select_unpredictable(len > INLINE, (view >> 96) as usize, row * 16 + 4);
        (&sources[source][start..], len)
    }

    /// Points the views into the input. False if a row is longer than `most`, and so needs checking.
    #[inline(always)]
    fn cut_in_place(
        &self,
        cut: impl Fn(&[u8], usize) -> Range<usize>,
        first: usize,
        most: usize,
        out: &mut [MaybeUninit<u128>],
    ) -> bool {
        let (sources, validity) = (self.sources.as_slice(), Validity::of(self.input.nulls()));
        let (mut longest_given, mut longest_kept) = (0, 0);
        for ((row, &given), out) in (first..).zip(&self.input.views()[first..]).zip(out) {
            let (source, len) = Self::locate(sources, row, given, validity.mask(row));
            prefetch(source.as_ptr(), Tile::BYTES / 4);
            let kept = cut(source, len);
            out.write(view(
                &source[kept.start..],
                kept.len(),
                (given >> 64) as u32,
                (given >> 96) as usize + kept.start,
            ));
            (longest_given, longest_kept) = (longest_given.max(len), longest_kept.max(kept.len()));
        }
        self.any_long.fetch_or(longest_kept > INLINE, Relaxed);
        longest_given <= most
    }

    /// Writes one tile's views, and the text that they point to.
    fn write(&self, plan: &Plan, rows: Rows, spare: &mut Tile, out: &mut [MaybeUninit<u128>]) -> Result<(), Stop> {
        // Where a third of the text fits its views, only the other rows are worth keeping.
        let are_short = rows.tile.len() < 2 * INLINE * out.len();
        let long = if are_short { dispatch!(plan.level(), _ => long_bytes(rows)) } else { rows.tile.len() };
        let is_sparse = 3 * long < 2 * rows.tile.len();
        let len = if is_sparse { long } else { rows.tile.len() };
        let place = self.segments.take(len)?;
        dispatch!(plan.level(), simd => write_all(simd, rows, place.number, place.start, out));
        if is_sparse {
            spare.truncate(0);
            dispatch!(plan.level(), _ => keep_long_rows(rows, place.number, place.start, spare, out));
        }
        fill(place.bytes, if is_sparse { spare.text() } else { rows.tile.text() });
        Ok(())
    }
}

impl Source for ViewsJob<'_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        let (sources, views) = (self.sources.as_slice(), (rows.start..).zip(&self.input.views()[rows.clone()]));
        gather(
            plan,
            self.input.nulls(),
            rows.start,
            self.mean_length,
            tile,
            views,
            #[inline(always)]
            move |(row, view), valid| {
                prefetch(view, Tile::BYTES);
                Self::locate(sources, row, *view, valid)
            },
        )
    }
}

impl Job for ViewsJob<'_> {
    fn weight(&self) -> usize {
        self.input.len() * (self.mean_length + 1)
    }

    fn task_end(&self, row: usize) -> usize {
        row + TASK_BYTES / (self.mean_length + 4)
    }

    fn run(
        &self,
        plan: &Plan,
        rows: Range<usize>,
        memory: &mut Memory,
        rejects: &Rejects,
        _: &Halt,
    ) -> Result<(), Stop> {
        // SAFETY: no other call is given these rows.
        let out = unsafe { self.views.part(rows.clone()) };
        let is_cut = plan
            .cuts_only_up_to()
            .is_some_and(|most| with_cut!(plan, cut => self.cut_in_place(cut, rows.start, most, out)));
        if !is_cut {
            let Memory { work, staged } = memory;
            plan.run(self, rows.clone(), work, |first, results| {
                rejects.note(first, results);
                self.write(plan, results, staged, &mut out[first - rows.start..][..results.ends.len()])
            })?;
        }
        self.rows_written.fetch_add(rows.len(), Relaxed);
        Ok(())
    }

    fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert_eq!(self.rows_written.load(Relaxed), self.input.len());
        // SAFETY: every row has run, so every place is filled and every view is written and points
        // into its buffer. The kernel turns UTF-8 into UTF-8.
        unsafe {
            let buffers = self
                .kept
                .iter()
                .cloned()
                .map(|buffer| if self.any_long.load(Relaxed) { buffer } else { Buffer::default() });
            let buffers = buffers.chain(self.segments.finish());
            Arc::new(StringViewArray::new_unchecked(
                self.views.into_vec(self.input.len()).into(),
                buffers.collect(),
                nulls,
            ))
        }
    }
}
