//! Text in the `string_view` layout: 16 bytes a row, which hold short text or point to longer text.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::{Buffer, NullBuffer};
use textcleanse_core::simd::{dispatch, prefetch};
use textcleanse_core::{Plan, Rows, Source, Tile};

use super::shared_buffer::SharedBuffer;
use super::text::{Job, Rejects, TASK_BYTES, gather};
use super::view_bits::{INLINE, keep_long_rows, view, write_all};
use crate::errors::Stop;
use crate::threads::{Halt, Memory};

pub struct ViewsJob<'a> {
    input: &'a StringViewArray,
    /// The views' own bytes, then each data buffer.
    sources: Vec<&'a [u8]>,
    mean_length: usize,
    views: SharedBuffer<u128>,
    /// The input's data buffers, if the plan only cuts; then those of the tasks.
    buffers: Mutex<Vec<Buffer>>,
    any_long: AtomicBool,
    rows_written: AtomicUsize,
}

impl<'a> ViewsJob<'a> {
    pub fn new(plan: &Plan, input: &'a StringViewArray) -> Self {
        let data = input.data_buffers();
        let sample = input.views().iter().step_by(input.len() / 64 + 1).map(|&view| view as u32 as usize);
        Self {
            input,
            sources: [input.views().inner().as_slice()].into_iter().chain(data.iter().map(Buffer::as_slice)).collect(),
            mean_length: sample.clone().sum::<usize>() / sample.len().max(1),
            views: SharedBuffer::new(input.len()),
            buffers: Mutex::new(if plan.cuts_only_up_to().is_some() { data.to_vec() } else { Vec::new() }),
            any_long: AtomicBool::new(false),
            rows_written: AtomicUsize::new(0),
        }
    }

    fn buffers(&self) -> MutexGuard<'_, Vec<Buffer>> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes from a row's text onwards, and the text's length. Short and long rows mix, so it does not branch.
    #[inline(always)]
    fn locate(sources: &[&'a [u8]], row: usize, view: u128) -> (&'a [u8], usize) {
        let len = view as u32 as usize;
        let source = select_unpredictable(len > INLINE, (view >> 64) as u32 as usize + 1, 0);
        let start = select_unpredictable(len > INLINE, (view >> 96) as usize, row * 16 + 4);
        (&sources[source][start..], len)
    }

    /// Points the views into the input. False if a row is longer than `most`, and so needs checking.
    #[inline(always)]
    fn cut_in_place(&self, plan: &Plan, first: usize, most: usize, out: &mut [MaybeUninit<u128>]) -> bool {
        let (sources, nulls) = (self.sources.as_slice(), self.input.nulls());
        let (mut longest_given, mut longest_kept) = (0, 0);
        for ((row, &given), out) in (first..).zip(&self.input.views()[first..]).zip(out) {
            let given = select_unpredictable(nulls.is_none_or(|nulls| nulls.is_valid(row)), given, 0);
            let (source, len) = Self::locate(sources, row, given);
            let kept = plan.cut(&source[..len]);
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

    /// Writes one tile's views, and appends the text that they point to to `data`. `rows_left` counts this tile's too.
    fn write(
        &self,
        plan: &Plan,
        rows: Rows,
        rows_left: usize,
        data: &mut Data,
        spare: &mut Tile,
        out: &mut [MaybeUninit<u128>],
    ) {
        // Where many rows fit their views, only the others are worth keeping.
        let is_sparse = rows.tile.len() < 2 * INLINE * out.len();
        if data.number.is_none() || data.bytes.spare_capacity_mut().len() < rows.tile.len() {
            self.store(data);
            let mut buffers = self.buffers();
            data.number = Some(buffers.len() as u32);
            buffers.push(Buffer::default());
        }
        let (buffer, base) = (data.number.unwrap_or_default(), data.bytes.len());
        dispatch!(plan.level(), simd => write_all(simd, rows, buffer, base, out));
        let text = if is_sparse {
            spare.truncate(0);
            dispatch!(plan.level(), _ => keep_long_rows(rows, buffer, base, spare, out));
            spare.text()
        } else {
            rows.tile.text()
        };
        if data.bytes.capacity() == 0 {
            // Sized for the rest of the task if it is like this tile. If it is not, another buffer follows.
            data.bytes.reserve_exact((text.len() * rows_left / out.len()).min(4 * TASK_BYTES).max(text.len()));
        }
        data.bytes.extend_from_slice(text);
    }

    fn store(&self, data: &mut Data) {
        let Data { number: Some(number), mut bytes } = std::mem::take(data) else { return };
        self.any_long.fetch_or(!bytes.is_empty(), Relaxed);
        if bytes.len() < bytes.capacity() / 2 {
            bytes.shrink_to_fit();
        }
        self.buffers()[number as usize] = Buffer::from_vec(bytes);
    }
}

/// A data buffer that a task is filling.
#[derive(Default)]
struct Data {
    number: Option<u32>,
    bytes: Vec<u8>,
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
                prefetch(std::slice::from_ref(view), Tile::BYTES);
                Self::locate(sources, row, select_unpredictable(valid, *view, 0))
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
            .is_some_and(|most| dispatch!(plan.level(), _ => self.cut_in_place(plan, rows.start, most, out)));
        if !is_cut {
            let Memory { work, staged } = memory;
            let mut data = Data::default();
            plan.run(self, rows.clone(), work, |first, results| {
                rejects.note(first, results);
                self.write(
                    plan,
                    results,
                    rows.end - first,
                    &mut data,
                    staged,
                    &mut out[first - rows.start..][..results.ends.len()],
                );
                Ok::<(), Stop>(())
            })?;
            self.store(&mut data);
        }
        self.rows_written.fetch_add(rows.len(), Relaxed);
        Ok(())
    }

    fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert_eq!(self.rows_written.load(Relaxed), self.input.len());
        let buffers = if self.any_long.load(Relaxed) { std::mem::take(&mut *self.buffers()) } else { Vec::new() };
        // SAFETY: every view was written and points into its buffer, and the kernel turns UTF-8 into UTF-8.
        Arc::new(unsafe {
            StringViewArray::new_unchecked(self.views.into_vec(self.input.len()).into(), buffers.into(), nulls)
        })
    }
}
