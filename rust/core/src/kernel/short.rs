//! The passes on a row that fits one block, as a call on a single value mostly does.
//!
//! It is the code that runs on tiles, on arrays of a fixed size: the loops and the bookkeeping fall away.

use std::ops::Range;
use std::slice::from_ref;

use super::map::{Mapping, SPLICE_ROOM, map_block};
use super::{Pass, key};
use crate::End;
use crate::ops::Cut;
use crate::scan::masks::TextBlock;
use crate::simd::{BLOCK, Block, Simd, first_bits};
use crate::tile::window;

/// A row of UTF-8, filled up with at least one row end.
#[derive(Clone, Copy)]
pub struct Short<S: Simd> {
    block: Block<S>,
    len: usize,
}

impl Pass {
    pub fn takes_short_rows(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Spaces(_) | Self::Capitals(_) | Self::Cut(_) | Self::Key | Self::Mend(_))
    }
}

impl<S: Simd> Short<S> {
    #[inline(always)]
    pub fn load(simd: S, text: &[u8]) -> Option<Self> {
        if text.len() < BLOCK {
            Some(Self { block: Block::load_filled(simd, text, End::Text as u8), len: text.len() })
        } else {
            None
        }
    }

    /// The first `len` bytes of a block.
    #[inline(always)]
    pub fn of(block: Block<S>, len: usize) -> Option<Self> {
        if len < BLOCK { Some(Self { block: block.set(!first_bits(len), End::Text as u8), len }) } else { None }
    }

    #[inline(always)]
    pub fn block(self) -> Block<S> {
        self.block
    }

    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(self) -> usize {
        self.len
    }

    /// What `cut` leaves of it.
    #[inline(always)]
    pub fn narrowed(self, cut: impl FnOnce(&[u8], usize) -> Range<usize>) -> Option<Self> {
        let padded = self.padded();
        let kept = cut(&padded, self.len);
        Self::of(Block::load(self.block.simd(), padded[kept.start..].first_chunk()?), kept.len())
    }

    #[inline(always)]
    fn padded(self) -> [u8; 2 * BLOCK] {
        let mut padded = [End::Text as u8; 2 * BLOCK];
        self.block.store(window(&mut padded, 0));
        padded
    }

    /// `None` if the row outgrows its block or needs more than tables.
    #[inline(always)]
    pub(crate) fn through(self, pass: &Pass) -> Option<Self> {
        let (simd, padded) = (self.block.simd(), self.padded());
        match pass {
            Pass::Map(chars) => self.mapped(&padded, chars.as_ref()),
            Pass::Capitals(pass) => self.mapped(&padded, &pass.mapping(simd, &padded, &mut [0; 2])),
            Pass::Spaces(pass) => {
                let (mut masks, mut out) = ([[0; 3]; 5], [0; BLOCK]);
                let masks = masks.each_mut().map(|masks| masks.as_mut_slice());
                let written = pass.edit(simd, &padded, masks, &mut [Default::default()], &mut out);
                self.rewritten(&out, written)
            }
            Pass::Key => {
                let (mut masks, mut out) = ([[0; 2]; 3], [0; BLOCK]);
                let written = key::edit(simd, &padded, masks.each_mut().map(|masks| masks.as_mut_slice()), &mut out);
                self.rewritten(&out, written)
            }
            Pass::Cut(cut) => self.narrowed(
                #[inline(always)]
                |source, len| Cut::range_of_all(simd, from_ref(cut), source, len),
            ),
            Pass::Mend(op) => (op.clue().bytes(&TextBlock::at(simd, &padded, 0)) == 0).then_some(self),
            _ => None,
        }
    }

    #[inline(always)]
    fn mapped(self, padded: &[u8; 2 * BLOCK], mapping: &impl Mapping) -> Option<Self> {
        let (mut out, mut written) = ([0; SPLICE_ROOM], 0);
        map_block(self.block.simd(), mapping, padded, 0, &mut Default::default(), &mut out, &mut written).ok()?;
        self.rewritten(window(&mut out, 0), written)
    }

    /// The row in the `written` bytes that a pass made of its block.
    #[inline(always)]
    fn rewritten(self, out: &[u8; BLOCK], written: usize) -> Option<Self> {
        Self::of(Block::load(self.block.simd(), out), written + self.len - BLOCK)
    }
}
