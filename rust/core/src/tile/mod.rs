//! Rows laid end to end, each closed by a byte that UTF-8 never uses.
//!
//! With the row ends in the text itself, a pass is a plain function from bytes to bytes: it keeps no
//! offsets, and a row end is one more mask.

mod rows;

use std::collections::TryReserveError;
use std::ops::Range;

pub use rows::{Complaint, Row, Rows};

use crate::simd::{BLOCK, Block, Level, Simd, dispatch, prefetch, store_positions};

/// The byte that closes a row, and what it says about the row. Operations skip all but `Text`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum End {
    Text = 0xFF,
    Null = 0xFE,
    /// A null that becomes empty text.
    Empty = 0xFD,
    /// The result is longer than the plan's `max_length`.
    TooLong = 0xFC,
    /// `extract_id` found none, and was told that this is an error.
    NoId = 0xFB,
    /// The same for `lookup`.
    NoEntry = 0xFA,
    /// `require` has made a `Complaint`.
    Invalid = 0xF9,
}

impl End {
    pub(crate) const LEAST: u8 = Self::Invalid as u8;

    #[inline(always)]
    pub(crate) fn of(byte: u8) -> Self {
        match byte {
            0xFF => Self::Text,
            0xFE => Self::Null,
            0xFD => Self::Empty,
            0xFC => Self::TooLong,
            0xFB => Self::NoId,
            0xFA => Self::NoEntry,
            _ => Self::Invalid,
        }
    }

    #[inline(always)]
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Empty)
    }

    #[inline(always)]
    pub fn is_failure(self) -> bool {
        (self as u8) < Self::Empty as u8
    }
}

/// A byte buffer with room behind its text, so that whole blocks are read and written at any position.
///
/// A pass reads a sealed tile, whose last block is filled up with row ends. Every pass copies row
/// ends unchanged, so none needs to know where the text stops: it takes the extra ones off its output.
#[derive(Default)]
pub struct Tile {
    bytes: Vec<u8>,
    len: usize,
}

/// The size that a tile grows to when it needs `least` bytes.
fn with_spare(least: usize) -> usize {
    (least + least / 8).next_multiple_of(4096)
}

impl Tile {
    /// A tile and its result stay in the CPU's nearest caches.
    pub const BYTES: usize = 10 << 10;

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// The text and at least two blocks of other bytes behind it.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.bytes
    }

    #[inline(always)]
    pub fn row(&self, range: Range<usize>) -> Row<'_> {
        Row { padded: &self.bytes[range.start..], len: range.end - range.start }
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Of the text from `start` on, keeps only `kept`.
    pub fn narrow_tail(&mut self, start: usize, kept: Range<usize>) {
        self.bytes.copy_within(start + kept.start..start + kept.end, start);
        self.len = start + kept.len();
    }

    /// At least `count` bytes and two blocks more to write to; `advance` then adds them to the text.
    #[inline(always)]
    pub fn room(&mut self, count: usize) -> &mut [u8] {
        #[cold]
        #[inline(never)]
        fn grow(bytes: &mut Vec<u8>, least: usize) {
            let len = with_spare(least);
            bytes.reserve_exact(len - bytes.len());
            bytes.resize(len, 0);
        }
        let least = self.len + count + 2 * BLOCK;
        if least > self.bytes.len() {
            grow(&mut self.bytes, least);
        }
        &mut self.bytes[self.len..]
    }

    /// Sees to it that `room(count)` needs no more memory.
    pub fn reserve(&mut self, count: usize) -> Result<(), TryReserveError> {
        let least = self.len + count + 2 * BLOCK;
        if least > self.bytes.len() {
            self.bytes.try_reserve_exact(with_spare(least) - self.bytes.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub fn push(&mut self, text: &[u8]) {
        self.room(text.len())[..text.len()].copy_from_slice(text);
        self.len += text.len();
    }

    #[inline(always)]
    pub fn push_row(&mut self, text: &[u8], end: End) {
        let room = self.room(text.len() + 1);
        room[..text.len()].copy_from_slice(text);
        room[text.len()] = end as u8;
        self.len += text.len() + 1;
    }

    /// `push` without the branches that `memcpy` takes on the length, where the CPU can do that.
    #[inline(always)]
    pub fn push_short<S: Simd>(&mut self, simd: S, text: &[u8]) {
        if S::IS_WIDE && text.len() <= 2 * BLOCK {
            let room = self.room(0);
            Block::load_filled(simd, text, 0).store(window(room, 0));
            Block::load_filled(simd, &text[text.len().min(BLOCK)..], 0).store(window(room, BLOCK));
            self.len += text.len();
        } else {
            self.push(text);
        }
    }

    /// Appends the first `len` bytes of a block.
    #[inline(always)]
    pub fn push_block<S: Simd>(&mut self, block: Block<S>, len: usize) {
        block.store(window(self.room(0), 0));
        self.len += len;
    }

    /// Appends the first `len` bytes of `padded`, which has a block more.
    #[inline(always)]
    pub(crate) fn push_padded<S: Simd>(&mut self, simd: S, padded: &[u8], len: usize) {
        let room = self.room(len);
        Block::load(simd, padded.first_chunk().expect("it is padded")).store(window(room, 0));
        if len > BLOCK {
            copy_exactly(padded, len, room);
        }
        self.len += len;
    }

    /// Appends rows up to `capacity` bytes, and at least one. Returns their number.
    ///
    /// `locate` gives a row as the first so many bytes of a longer slice, which lets it be copied in whole
    /// blocks. `mean` is about their usual length.
    #[inline(always)]
    pub fn fill<'a, S: Simd, T>(
        &mut self,
        simd: S,
        capacity: usize,
        mean: usize,
        items: impl Iterator<Item = T>,
        mut locate: impl FnMut(T) -> (&'a [u8], usize, End),
    ) -> usize {
        let room = &mut self.room(capacity)[..capacity + 2 * BLOCK];
        let (mut written, mut count) = (0, 0);
        // Where rows of one block and of two would alternate, always copying two spares the mispredictions.
        let whole = if mean > BLOCK * 2 / 3 { 2 * BLOCK } else { BLOCK };
        for item in items {
            let (source, len, end) = locate(item);
            if written + len >= capacity {
                if count == 0 {
                    self.push_row(&source[..len], end);
                    return 1;
                }
                break;
            }
            let out = &mut room[written..];
            match (source.first_chunk::<{ 2 * BLOCK }>(), out.first_chunk_mut::<{ 2 * BLOCK }>()) {
                (Some(source), Some(out)) if len <= whole => {
                    let (source, out) = (source.as_chunks().0, out.as_chunks_mut().0);
                    Block::load(simd, &source[0]).store(&mut out[0]);
                    if whole > BLOCK {
                        prefetch(source.as_ptr(), Self::BYTES + BLOCK);
                        Block::load(simd, &source[1]).store(&mut out[1]);
                    }
                }
                _ => copy_long_row(source, len, out),
            }
            room[written + len] = end as u8;
            written += len + 1;
            count += 1;
        }
        self.len += written;
        count
    }

    #[inline(always)]
    pub(crate) fn seal(&mut self) {
        self.room(0)[..BLOCK].fill(End::Text as u8);
    }

    /// The blocks of a sealed tile.
    #[inline(always)]
    pub(crate) fn blocks(&self) -> &[[u8; BLOCK]] {
        self.bytes[..self.len + self.filling()].as_chunks().0
    }

    /// The number of row ends that fill up the last block.
    #[inline(always)]
    pub(crate) fn filling(&self) -> usize {
        self.len.wrapping_neg() % BLOCK
    }

    /// Whether a sealed tile holds only ASCII and row ends.
    #[inline]
    pub(crate) fn is_ascii(&self, level: Level) -> bool {
        dispatch!(level, simd => {
            let mut blocks = self.blocks().iter();
            blocks.all(#[inline(always)] |block| Block::load(simd, block).within(0x80, End::LEAST - 1) == 0)
        })
    }

    pub fn capacity(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn set_end(&mut self, at: usize, end: End) {
        self.bytes[at] = end as u8;
    }

    pub(crate) fn rows<'a>(&'a self, level: Level, slots: &'a mut Vec<u32>) -> Rows<'a> {
        Rows { tile: self, ends: self.row_ends(level, slots), may_hold_rejects: true, complaints: &[] }
    }

    /// Where each row of a sealed tile ends. `slots` is working memory.
    pub(crate) fn row_ends<'a>(&self, level: Level, slots: &'a mut Vec<u32>) -> &'a [u32] {
        let mut count = 0;
        // In parts, so that the room for the worst case stays small.
        for (part, blocks) in self.blocks().chunks(Self::BYTES / BLOCK).enumerate() {
            if slots.len() < count + (blocks.len() + 1) * BLOCK {
                slots.resize(count + (blocks.len() + 1) * BLOCK, 0);
            }
            let slots = &mut slots[count..];
            count += dispatch!(level, simd => {
                let mut found = 0;
                for (at, block) in ((part * Self::BYTES) as u32..).step_by(BLOCK).zip(blocks) {
                    found += store_positions(simd, Block::load(simd, block).at_least(End::LEAST), at, window(slots, found));
                }
                found
            });
        }
        &slots[..count - self.filling()]
    }
}

/// Also asks for what lies a tile further on, as is done for a short row.
#[cold]
#[inline(never)]
fn copy_long_row(source: &[u8], len: usize, out: &mut [u8]) {
    (BLOCK..len).step_by(BLOCK).for_each(|at| prefetch(source.as_ptr(), Tile::BYTES + at));
    out[..len].copy_from_slice(&source[..len]);
}

/// Out of line, so that the loop around it keeps its registers.
#[cold]
#[inline(never)]
fn copy_exactly(source: &[u8], len: usize, out: &mut [u8]) {
    out[..len].copy_from_slice(&source[..len]);
}

/// The block's worth of `items` from `at`.
#[inline(always)]
pub(crate) fn window<T>(items: &mut [T], at: usize) -> &mut [T; BLOCK] {
    // No tile has 4 GiB, and saying so leaves one bounds check of two.
    let at = at as u32 as usize;
    (&mut items[at..at + BLOCK]).try_into().expect("the range is one block")
}
