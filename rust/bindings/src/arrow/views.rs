//! Text in the `string_view` layout: 16 bytes a row, which hold short text or point to longer text.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::{Buffer, NullBuffer};
use textcleanse_core::simd::dispatch;
use textcleanse_core::{End, Plan, Rows, Source, Tile, Workspace};

use super::shared_buffer::SharedBuffer;
use super::text::{Job, Rejects};
use crate::errors::Stop;
use crate::threads::Halt;

const INLINE: usize = 12;

/// The view of the first `len` bytes of `source`, which stand at `offset` in data buffer `buffer`.
#[inline(always)]
pub fn view(source: &[u8], len: usize, buffer: u32, offset: usize) -> u128 {
    /// By length: the bits of a view that hold text.
    static TEXT_BITS: [u128; INLINE + 2] = {
        let mut masks = [(u32::MAX as u128) << 32; INLINE + 2];
        let mut len = 0;
        while len <= INLINE {
            masks[len] = ((1 << (8 * len)) - 1) << 32;
            len += 1;
        }
        masks
    };
    let head = source.first_chunk::<INLINE>().copied().unwrap_or_else(|| std::array::from_fn(|at| source.get(at).copied().unwrap_or(0)));
    let [a, b, c, d, rest @ ..] = head;
    let text = u128::from(u32::from_le_bytes([a, b, c, d])) << 32 | u128::from(u64::from_le_bytes(rest)) << 64;
    let place = select_unpredictable(len > INLINE, u64::from(buffer) | (offset as u64) << 32, 0);
    len as u128 | text & TEXT_BITS[len.min(INLINE + 1)] | u128::from(place) << 64
}

pub struct ViewsJob<'a> {
    input: &'a StringViewArray,
    /// The views' own bytes, then each data buffer.
    sources: Vec<&'a [u8]>,
    mean_length: usize,
    views: SharedBuffer<u128>,
    /// The input's data buffers, if the plan only cuts; then one for each tile that needs one.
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

    #[inline(always)]
    fn gather_rows<const PLAIN: bool>(&self, plan: &Plan, rows: Range<usize>, out: &mut Tile) -> usize {
        let (sources, nulls) = (self.sources.as_slice(), self.input.nulls());
        let (mut tile, mut count) = (out.take_empty(), rows.len());
        for (row, &view) in (rows.start..).zip(&self.input.views()[rows.clone()]) {
            if tile.len() >= 2 * Workspace::TILE_BYTES {
                count = row - rows.start;
                break;
            }
            if PLAIN {
                let (source, len) = Self::locate(sources, row, view);
                tile.push_row(source, len, End::Text);
            } else {
                let valid = nulls.is_none_or(|nulls| nulls.is_valid(row));
                let (source, len) = Self::locate(sources, row, select_unpredictable(valid, view, 0));
                let kept = plan.cut(&source[..len]);
                tile.push_row(&source[kept.start..], kept.len(), select_unpredictable(valid, End::Text, plan.null()));
            }
        }
        *out = tile;
        count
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
            out.write(view(&source[kept.start..], kept.len(), (given >> 64) as u32, (given >> 96) as usize + kept.start));
            (longest_given, longest_kept) = (longest_given.max(len), longest_kept.max(kept.len()));
        }
        self.any_long.fetch_or(longest_kept > INLINE, Relaxed);
        longest_given <= most
    }

    #[inline(always)]
    fn write(&self, rows: Rows, spare: &mut Tile, out: &mut [MaybeUninit<u128>]) {
        let buffer = {
            let mut buffers = self.buffers();
            buffers.push(Buffer::default());
            buffers.len() - 1
        };
        let bytes = rows.tile.padded();
        // Where many rows fit their views, only the others are worth keeping.
        let data = if rows.tile.len() < 2 * INLINE * out.len() {
            let mut long = spare.take_empty();
            for (range, out) in rows.ranges().zip(out) {
                let (source, len) = (&bytes[range.start..], range.len());
                out.write(view(source, len, buffer as u32, long.len()));
                long.push_from(source, select_unpredictable(len > INLINE, len, 0));
            }
            *spare = long;
            spare.text()
        } else {
            for (range, out) in rows.ranges().zip(out) {
                out.write(view(&bytes[range.start..], range.len(), buffer as u32, range.start));
            }
            rows.tile.text()
        };
        self.any_long.fetch_or(!data.is_empty(), Relaxed);
        let data = Buffer::from_vec(data.to_vec());
        self.buffers()[buffer] = data;
    }
}

impl Source for ViewsJob<'_> {
    fn gather(&self, plan: &Plan, rows: Range<usize>, tile: &mut Tile) -> usize {
        if self.input.null_count() == 0 && !plan.has_cuts() {
            dispatch!(plan.level(), _ => self.gather_rows::<true>(plan, rows, tile))
        } else {
            dispatch!(plan.level(), _ => self.gather_rows::<false>(plan, rows, tile))
        }
    }
}

impl Job for ViewsJob<'_> {
    fn weight(&self) -> usize {
        self.input.len() * (self.mean_length + 1)
    }

    fn task_end(&self, row: usize) -> usize {
        row + Workspace::TILE_BYTES / (self.mean_length + 4)
    }

    fn run(&self, plan: &Plan, rows: Range<usize>, work: &mut Workspace, rejects: &Rejects, _: &Halt) -> Result<(), Stop> {
        // SAFETY: no other call is given these rows.
        let out = unsafe { self.views.part(rows.clone()) };
        let is_cut = plan.cuts_only_up_to().is_some_and(|most| dispatch!(plan.level(), _ => self.cut_in_place(plan, rows.start, most, out)));
        if !is_cut {
            plan.run(self, rows.clone(), work, |first, results, spare| {
                rejects.note(first, results);
                let out = &mut out[first - rows.start..][..results.ends.len()];
                dispatch!(plan.level(), _ => self.write(results, spare, out));
                Ok::<(), Stop>(())
            })?;
        }
        self.rows_written.fetch_add(rows.len(), Relaxed);
        Ok(())
    }

    fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef {
        assert_eq!(self.rows_written.load(Relaxed), self.input.len());
        let buffers = if self.any_long.load(Relaxed) { std::mem::take(&mut *self.buffers()) } else { Vec::new() };
        // SAFETY: every view was written and points into its buffer, and the kernel turns UTF-8 into UTF-8.
        Arc::new(unsafe { StringViewArray::new_unchecked(self.views.into_vec(self.input.len()).into(), buffers.into(), nulls) })
    }
}
