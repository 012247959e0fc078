//! Cleanses the chunks of a text column, whatever their layout, as one list of tasks.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBuffer};
use arrow_schema::DataType;
use textcleanse_core::simd::{dispatch, prefetch};
use textcleanse_core::{End, Plan, Rows, Tile};

use super::offsets::OffsetsJob;
use super::views::ViewsJob;
use super::{Cleansed, first_rows};
use crate::errors::{Failures, Stop, reason};
use crate::threads::{self, Halt, Memory};

/// Small enough to share work evenly and stay in the cache, large enough that threads rarely meet.
pub const TASK_BYTES: usize = 192 << 10;

/// One chunk on its way through a plan.
pub trait Job: Sync {
    /// About how many bytes its rows take in tiles.
    fn weight(&self) -> usize;

    /// The end of the task that starts at `row`: about `TASK_BYTES`.
    fn task_end(&self, row: usize) -> usize;

    /// Cleanses `rows`, which no other call is given, and shows each tile's results to `rejects`.
    fn run(
        &self,
        plan: &Plan,
        rows: Range<usize>,
        memory: &mut Memory,
        rejects: &Rejects,
        halt: &Halt,
    ) -> Result<(), Stop>;

    /// The result. It panics unless every row has been run.
    fn finish(self, nulls: Option<NullBuffer>) -> ArrayRef;
}

pub fn cleanse(plan: &Plan, chunks: &[ArrayRef]) -> Result<Cleansed, Stop> {
    match chunks[0].data_type() {
        DataType::Utf8View => run(plan, chunks, |chunk| ViewsJob::new(plan, chunk.as_string_view())),
        DataType::LargeUtf8 => run(plan, chunks, |chunk| OffsetsJob::<i64, i64>::new(chunk.as_string())),
        _ => match run(plan, chunks, |chunk| OffsetsJob::<i32, i32>::new(chunk.as_string())) {
            Err(Stop::Overflow) => run(plan, chunks, |chunk| OffsetsJob::<i32, i64>::new(chunk.as_string())),
            result => result,
        },
    }
}

fn run<'a, J: Job>(
    plan: &Plan,
    chunks: &'a [ArrayRef],
    job: impl Fn(&'a ArrayRef) -> Result<J, Stop>,
) -> Result<Cleansed, Stop> {
    let jobs = chunks.iter().map(|chunk| Ok((job(chunk)?, Rejects::new(plan)))).collect::<Result<Vec<_>, Stop>>()?;
    let first_rows = first_rows(chunks);
    let mut tasks = Vec::new();
    for (index, (job, _)) in jobs.iter().enumerate() {
        let mut row = 0;
        while row < chunks[index].len() {
            let end = job.task_end(row).clamp(row + 1, chunks[index].len());
            tasks.push((index, row..end));
            row = end;
        }
    }
    threads::run(&tasks, jobs.iter().map(|(job, _)| job.weight()).sum(), |(index, rows), memory, halt| {
        let (job, rejects) = &jobs[*index];
        job.run(plan, rows.clone(), memory, rejects, halt).map_err(|stop| stop.map_row(|row| first_rows[*index] + row))
    })?;

    let mut cleansed = Cleansed { chunks: Vec::new(), failures: Vec::new() };
    for (((job, rejects), chunk), first_row) in jobs.into_iter().zip(chunks).zip(first_rows) {
        let given = chunk.nulls().filter(|_| plan.null() == End::Null);
        let (nulls, failures) = rejects.finish(chunk.len());
        cleansed.chunks.push(job.finish(NullBuffer::union(given, nulls.as_ref())));
        cleansed.failures.extend(failures.into_iter().map(|(row, reason)| (first_row + row, reason)));
    }
    Ok(cleansed)
}

/// Which rows are not null. It answers with a mask, since the compiler would turn a flag into a branch.
#[derive(Clone, Copy)]
pub struct Validity<'a> {
    bits: &'a [u8],
    offset: usize,
}

impl<'a> Validity<'a> {
    pub fn of(nulls: Option<&'a NullBuffer>) -> Self {
        nulls.map_or(Self { bits: &[], offset: 0 }, |nulls| Self { bits: nulls.validity(), offset: nulls.offset() })
    }

    /// All ones for a row that is valid, and otherwise zero.
    #[inline(always)]
    pub fn mask(self, row: usize) -> usize {
        let at = self.offset + row;
        self.bits.get(at / 8).map_or(usize::MAX, |byte| usize::from(byte >> (at % 8) & 1).wrapping_neg())
    }
}

/// `Source::gather` for either layout. `locate` gives the bytes from an item's text onwards and the
/// text's length, which is zero where the `Validity::mask` is.
#[inline(always)]
pub fn gather<'a, T>(
    plan: &Plan,
    nulls: Option<&NullBuffer>,
    first: usize,
    mean: usize,
    tile: &mut Tile,
    items: impl Iterator<Item = T>,
    locate: impl Fn(T, usize) -> (&'a [u8], usize),
) -> usize {
    let (validity, ends) = (Validity::of(nulls), [plan.null(), End::Text]);
    // Each case is compiled apart, since asking in the loop would slow the plainer ones by half.
    macro_rules! fill {
        ($has_nulls:literal, $has_cuts:literal) => {
            dispatch!(plan.level(), simd => {
                tile.fill(simd, Tile::BYTES, mean, (first..).zip(items), #[inline(always)] move |(row, item)| {
                    let valid = if $has_nulls { validity.mask(row) } else { usize::MAX };
                    let (source, len) = locate(item, valid);
                    prefetch(source.as_ptr(), Tile::BYTES);
                    let kept = if $has_cuts { plan.cut(simd, source, len) } else { 0..len };
                    (&source[kept.start..], kept.len(), if $has_nulls { ends[valid & 1] } else { End::Text })
                })
            })
        };
    }
    match (nulls, plan.has_cuts()) {
        (None, false) => fill!(false, false),
        (Some(_), false) => fill!(true, false),
        (_, true) => fill!(true, true),
    }
}

/// The rows of one chunk that the plan made null or failed.
pub struct Rejects {
    /// The first row, validity and failures of each tile that has some.
    tiles: Mutex<Vec<(usize, BooleanBuffer, Failures)>>,
    max_length: Option<usize>,
}

impl Rejects {
    fn new(plan: &Plan) -> Self {
        Self { tiles: Mutex::default(), max_length: plan.max_length() }
    }

    pub fn note(&self, first: usize, rows: Rows) {
        if !rows.may_hold_rejects {
            return;
        }
        let valid = BooleanBuffer::collect_bool(rows.ends.len(), |row| rows.end(row).is_text());
        let failed = (!&valid).set_indices().filter(|&row| rows.end(row).is_failure()).collect::<Vec<_>>();
        let failures = failed.into_iter().map(|row| (first + row, reason(rows, row, self.max_length))).collect();
        self.tiles.lock().unwrap_or_else(PoisonError::into_inner).push((first, valid, failures));
    }

    fn finish(self, len: usize) -> (Option<NullBuffer>, Failures) {
        let mut tiles = self.tiles.into_inner().unwrap_or_else(PoisonError::into_inner);
        if tiles.is_empty() {
            return (None, Vec::new());
        }
        tiles.sort_unstable_by_key(|&(first, ..)| first);
        let (mut valid, mut all_failures) = (BooleanBufferBuilder::new(len), Vec::new());
        for (first, bits, failures) in tiles {
            valid.append_n(first - valid.len(), true);
            valid.append_buffer(&bits);
            all_failures.extend(failures);
        }
        valid.append_n(len - valid.len(), true);
        (Some(NullBuffer::new(valid.finish())).filter(|nulls| nulls.null_count() > 0), all_failures)
    }
}
