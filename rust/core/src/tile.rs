//! Rows laid end to end, each closed by a byte that UTF-8 never uses.
//!
//! With the row ends in the text itself, a pass is a plain function from bytes to bytes: it keeps no
//! offsets, and a row end is one more mask.

use std::mem::take;
use std::ops::Range;

use crate::simd::{BLOCK, Block, Level, Simd, dispatch, first_bits, store_positions};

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
}

impl End {
    pub(crate) const LEAST: u8 = Self::TooLong as u8;

    #[inline(always)]
    pub(crate) fn of(byte: u8) -> Self {
        match byte {
            0xFF => Self::Text,
            0xFE => Self::Null,
            0xFD => Self::Empty,
            _ => Self::TooLong,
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
/// Hot loops move it into a local with `take`, which lets the compiler hold its fields in registers.
#[derive(Default)]
pub struct Tile {
    bytes: Vec<u8>,
    len: usize,
}

impl Tile {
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

    /// The text and at least a block of arbitrary bytes behind it.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.bytes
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

    /// Moves the buffer out, emptied.
    #[inline(always)]
    pub fn take_empty(&mut self) -> Self {
        Self { len: 0, ..take(self) }
    }

    /// At least `count` bytes and a block more to write to; `advance` then adds them to the text.
    #[inline(always)]
    pub fn room(&mut self, count: usize) -> &mut [u8] {
        #[cold]
        #[inline(never)]
        fn grown(mut bytes: Vec<u8>, least: usize) -> Vec<u8> {
            bytes.resize((least + least / 4).next_multiple_of(4096), 0);
            bytes
        }
        let least = self.len + count + BLOCK;
        if least > self.bytes.len() {
            self.bytes = grown(take(&mut self.bytes), least);
        }
        &mut self.bytes[self.len..]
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

    /// Appends the first `len` bytes of `source`. Where more follow, it copies whole blocks, which is faster.
    #[inline(always)]
    pub fn push_from(&mut self, source: &[u8], len: usize) {
        let room = self.room(len + 1);
        if len <= BLOCK && source.len() >= BLOCK {
            room[..BLOCK].copy_from_slice(&source[..BLOCK]);
        } else if len <= 2 * BLOCK && len > BLOCK && source.len() >= 2 * BLOCK {
            room[..2 * BLOCK].copy_from_slice(&source[..2 * BLOCK]);
        } else {
            room[..len].copy_from_slice(&source[..len]);
        }
        self.len += len;
    }

    /// Appends a row from the first `len` bytes of `source`.
    #[inline(always)]
    pub fn push_row(&mut self, source: &[u8], len: usize, end: End) {
        self.push_from(source, len);
        self.bytes[self.len] = end as u8;
        self.len += 1;
    }

    #[inline(always)]
    pub fn end_row(&mut self, end: End) {
        self.push(&[end as u8]);
    }

    /// Appends the bytes of `block` that are in `keep`.
    #[inline(always)]
    pub(crate) fn push_kept<S: Simd>(&mut self, block: Block<S>, keep: u64) {
        let room = self.room(BLOCK).first_chunk_mut().expect("room was made");
        self.len += block.compress(keep, room);
    }

    /// The block at byte `at`, and the mask of its bytes that are text.
    #[inline(always)]
    pub(crate) fn block<S: Simd>(&self, simd: S, at: usize) -> (Block<S>, u64) {
        let bytes = self.bytes[at..].first_chunk().expect("a tile has a block of padding");
        (Block::load(simd, bytes), first_bits(self.len - at))
    }

    #[inline(always)]
    pub(crate) fn block_count(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn set_end(&mut self, at: usize, end: End) {
        self.bytes[at] = end as u8;
    }

    pub(crate) fn rows<'a>(&'a self, level: Level, slots: &'a mut Vec<u32>) -> Rows<'a> {
        Rows { tile: self, ends: self.row_ends(level, slots), may_hold_rejects: true }
    }

    /// Where each row ends. `slots` is working memory.
    pub(crate) fn row_ends<'a>(&self, level: Level, slots: &'a mut Vec<u32>) -> &'a [u32] {
        let count = dispatch!(level, simd => {
            let mut count = 0;
            for at in (0..self.len).step_by(BLOCK) {
                if slots.len() < count + BLOCK {
                    slots.resize(2 * count + BLOCK, 0);
                }
                let (block, valid) = self.block(simd, at);
                let out = slots[count..].first_chunk_mut().expect("room was made");
                count += store_positions(simd, block.at_least(End::LEAST) & valid, at as u32, out);
            }
            count
        });
        &slots[..count]
    }
}

/// A tile whose row ends have been found.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub tile: &'a Tile,
    /// The position of each row's closing byte.
    pub ends: &'a [u32],
    /// False if every row that came as text still is.
    pub may_hold_rejects: bool,
}

impl<'a> Rows<'a> {
    /// Where each row's text is in the tile.
    #[inline(always)]
    pub fn ranges(self) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut next = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut next, end as usize + 1)..end as usize)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], End)> + 'a {
        let bytes = self.tile.padded();
        self.ranges().map(move |range| (&bytes[range.clone()], End::of(bytes[range.end])))
    }

    #[inline(always)]
    pub fn end(self, row: usize) -> End {
        End::of(self.tile.padded()[self.ends[row] as usize])
    }

    /// Writes the rows' text into `out` with nothing between them.
    pub fn join(self, level: Level, out: &mut Tile) {
        dispatch!(level, simd => {
            let mut joined = out.take_empty();
            for at in (0..self.tile.len).step_by(BLOCK) {
                let (block, valid) = self.tile.block(simd, at);
                joined.push_kept(block, !block.at_least(End::LEAST) & valid);
            }
            *out = joined;
        });
    }
}
