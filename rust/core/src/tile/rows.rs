//! Reading the rows of a tile.

use std::ops::Range;

use crate::simd::{BLOCK, Block, Level, Simd, dispatch, first_bits};
use crate::tile::window;
use crate::{End, Tile};

/// One row's text in a tile, with whatever follows it there.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub padded: &'a [u8],
    pub len: usize,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn text(self) -> &'a [u8] {
        &self.padded[..self.len]
    }

    #[inline(always)]
    pub fn block<S: Simd>(self, simd: S, at: usize) -> Block<S> {
        Block::load(simd, self.padded[at..].first_chunk().expect("it is padded"))
    }

    #[inline(always)]
    pub fn is_ascii<S: Simd>(self, simd: S) -> bool {
        none_marked::<S>(
            self.len,
            #[inline(always)]
            |at| self.block(simd, at).at_least(0x80),
        )
    }

    #[inline(always)]
    pub fn equals<S: Simd>(self, simd: S, other: Row) -> bool {
        let len = self.len.min(other.len);
        (self.len == other.len)
            & none_marked::<S>(
                len,
                #[inline(always)]
                |at| self.block(simd, at).differs(other.block(simd, at)),
            )
    }
}

/// Whether `mark` finds nothing in the first `len` bytes. Lengths vary, so it reads two wide blocks before it branches.
#[inline(always)]
fn none_marked<S: Simd>(len: usize, mark: impl Fn(usize) -> u64) -> bool {
    let (mut found, mut at) = (mark(0) & first_bits(len), BLOCK);
    if S::IS_WIDE {
        (found, at) = (found | mark(BLOCK) & first_bits(len.saturating_sub(BLOCK)), 2 * BLOCK);
    }
    while at < len && found == 0 {
        (found, at) = (mark(at) & first_bits(len - at), at + BLOCK);
    }
    found == 0
}

/// A tile whose row ends have been found.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub tile: &'a Tile,
    /// The position of each row's closing byte.
    pub ends: &'a [u32],
    /// False if every row that came as text still is.
    pub may_hold_rejects: bool,
    /// For each row that ends in `End::Invalid`, in order.
    pub complaints: &'a [(usize, Complaint)],
}

/// Why a row is invalid. It travels beside the tile, where later passes would change it.
#[derive(Clone)]
pub struct Complaint {
    pub value: String,
    pub requirement: String,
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

    /// `iter`, with what follows each row.
    #[inline(always)]
    pub fn padded(self) -> impl Iterator<Item = (Row<'a>, End)> + 'a {
        let bytes = self.tile.padded();
        self.ranges().map(move |range| (self.tile.row(range.clone()), End::of(bytes[range.end])))
    }

    #[inline(always)]
    pub fn end(self, row: usize) -> End {
        End::of(self.tile.padded()[self.ends[row] as usize])
    }

    pub fn complaint(self, row: usize) -> Option<&'a Complaint> {
        Some(&self.complaints[self.complaints.binary_search_by_key(&row, |&(row, _)| row).ok()?].1)
    }

    pub fn text(self, row: usize) -> &'a [u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1);
        &self.tile.text()[start..self.ends[row] as usize]
    }

    /// Appends the rows' text to `out` with nothing between them.
    pub fn join(self, level: Level, out: &mut Tile) {
        let room = out.room(self.tile.len());
        let written = dispatch!(level, simd => {
            let mut written = 0;
            for block in self.tile.blocks() {
                let block = Block::load(simd, block);
                written += block.compress(!block.at_least(End::LEAST), window(room, written));
            }
            written
        });
        out.advance(written);
    }
}
