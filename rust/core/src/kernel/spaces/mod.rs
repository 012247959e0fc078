//! One pass for any run of whitespace operations.
//!
//! It marks the whitespace of the whole tile, decides from the masks alone, and then writes. The
//! deciding loop needs only each mask's two neighbours, so the compiler runs it on many masks at once.

mod words;

pub use words::WordMasks;

use crate::chars::{Class, decode_first};
use crate::ops::slices::Sides;
use crate::ops::whitespace::SpaceOp;
use crate::scan::masks::{TextBlock, ascii_spaces, split, spread_back};
use crate::simd::{BLOCK, Block, Level, Simd, bits, dispatch};
use crate::tile::window;
use crate::{End, Tile};

/// One mask of each kind for each block, with a block of row ends before the first and after the last.
/// Every byte of a whitespace character is marked.
struct Masks<'a> {
    ends: &'a mut [u64],
    spaces: &'a mut [u64],
    blanks: &'a mut [u64],
    dropped: &'a mut [u64],
    /// What becomes a plain space.
    blanked: &'a mut [u64],
}

#[derive(Default)]
pub struct SpacesPass {
    collapse: bool,
    trim: Sides,
    join_initials: bool,
    separate_digits: bool,
}

impl SpacesPass {
    pub fn add(&mut self, op: SpaceOp) {
        match op {
            SpaceOp::JoinInitials => self.join_initials = true,
            SpaceOp::Collapse => self.collapse = true,
            SpaceOp::Trim(Sides { start, end }) => {
                self.trim.start |= start;
                self.trim.end |= end;
            }
            SpaceOp::SeparateDigits => self.separate_digits = true,
        }
    }

    /// Whether it looks at more than whitespace.
    pub fn reads_words(&self) -> bool {
        self.join_initials || self.separate_digits
    }

    pub fn as_trim(&self) -> Option<Sides> {
        (!self.collapse && !self.reads_words()).then_some(self.trim)
    }

    pub(super) fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        memory: &mut Vec<u64>,
        words: &mut Vec<WordMasks>,
    ) {
        let count = input.blocks().len();
        words.resize(words.len().max(count), WordMasks::default());
        let (masks, words, room) = (split(memory, count + 2), &mut words[..count], out.room(input.len()));
        let written = dispatch!(level, simd => self.edit(simd, input.padded(), masks, words, room));
        out.advance(written - input.filling());
    }

    /// Writes as many blocks of `padded` as there are `words`, and returns their bytes. The `masks` have two more.
    #[inline(always)]
    pub(super) fn edit<S: Simd>(
        &self,
        simd: S,
        padded: &[u8],
        [ends, spaces, blanks, dropped, blanked]: [&mut [u64]; 5],
        words: &mut [WordMasks],
        room: &mut [u8],
    ) -> usize {
        let mut m = Masks { ends, spaces, blanks, dropped, blanked };
        let (blocks, inner) = (&padded.as_chunks().0[..words.len()], 1..words.len() + 1);
        let has_blank_block = mark(simd, padded, blocks, &mut m);
        // Whitespace between initials is never between digits, so there it goes anyway.
        if self.separate_digits {
            let edits = (&mut m.dropped[inner.clone()], &mut m.blanked[inner.clone()]);
            words::separate_digits(simd, padded, &m.blanks[inner], edits, words);
        } else if self.join_initials {
            words::join_initials(simd, padded, &m.spaces[inner.clone()], &mut m.dropped[inner], words);
        }
        if has_blank_block && blocks.len() > 1 {
            self.trim_blank_blocks(&mut m);
        }
        self.decide(&mut m);
        let mut written = 0;
        for (block, (dropped, blanked)) in blocks.iter().zip(m.dropped[1..].iter().zip(&m.blanked[1..])) {
            written += Block::load(simd, block).set(*blanked, b' ').compress(!dropped, window(room, written));
        }
        written
    }

    #[inline(always)]
    fn decide(&self, m: &mut Masks) {
        let all_if = |wanted: bool| if wanted { u64::MAX } else { 0 };
        let (trim_start, trim_end, collapse) = (all_if(self.trim.start), all_if(self.trim.end), all_if(self.collapse));
        let len = m.ends.len();
        let (ends, spaces, blanks) = (&m.ends[..len], &m.spaces[..len], &m.blanks[..len]);
        let (dropped, blanked) = (&mut m.dropped[..len], &mut m.blanked[..len]);
        for at in 1..len - 1 {
            let starts = ends[at] << 1 | u64::from(ends_at_row_start(ends[at - 1], blanks[at - 1]));
            let leading = blanks[at] & !blanks[at].wrapping_add(starts & blanks[at]);
            let stops = ends[at] >> 1 | u64::from(starts_at_row_end(ends[at + 1], blanks[at + 1])) << 63;
            let trailing = blanks[at] & spread_back(stops, blanks[at]);
            let repeated = spaces[at] & (spaces[at] << 1 | spaces[at - 1] >> 63);
            dropped[at] |= leading & trim_start | trailing & trim_end | repeated & collapse;
            blanked[at] |= spaces[at] & collapse;
        }
    }

    /// A block of nothing but blanks hides a row's edge from its neighbour. Where it is trimmed, it becomes that edge.
    #[cold]
    fn trim_blank_blocks(&self, m: &mut Masks) {
        let inner = 1..m.ends.len() - 1;
        let onward = inner.clone().filter(|_| self.trim.start).map(|at| (at, at - 1));
        for (at, beside) in onward.chain(inner.rev().filter(|_| self.trim.end).map(|at| (at, at + 1))) {
            let reaches = if beside < at { ends_at_row_start } else { starts_at_row_end };
            if m.blanks[at] == u64::MAX && reaches(m.ends[beside], m.blanks[beside]) {
                (m.ends[at], m.blanks[at], m.dropped[at]) = (u64::MAX, 0, u64::MAX);
            }
        }
    }
}

/// Whether the last byte of a block that is not blank is a row end.
#[inline(always)]
fn ends_at_row_start(ends: u64, blanks: u64) -> bool {
    ends > !(ends | blanks)
}

/// Whether the first byte of a block that is not blank is a row end.
#[inline(always)]
fn starts_at_row_end(ends: u64, blanks: u64) -> bool {
    blanks.wrapping_add(1) & ends & !blanks != 0
}

/// Fills the masks of row ends and whitespace, and clears the others. Returns whether a block is all blanks.
#[inline(always)]
fn mark<S: Simd>(simd: S, padded: &[u8], blocks: &[[u8; BLOCK]], m: &mut Masks) -> bool {
    let len = m.ends.len();
    let (ends, spaces, blanks) = (&mut m.ends[..len], &mut m.spaces[..len], &mut m.blanks[..len]);
    (ends[0], spaces[0], blanks[0], ends[len - 1], blanks[len - 1]) = (u64::MAX, 0, 0, u64::MAX, 0);
    let (dropped, blanked) = (&mut m.dropped[..len], &mut m.blanked[..len]);
    for (index, block) in (1..len).zip(blocks) {
        let block = Block::load(simd, block);
        (ends[index], spaces[index]) = (block.at_least(End::LEAST), ascii_spaces(block));
        // For now `blanked` holds the first bytes of wider characters.
        (blanks[index], dropped[index], blanked[index]) = (spaces[index], 0, block.within(0xC2, 0xEF));
    }
    // Asked afterwards, the compiler checks many masks at once.
    let any_wide = blanked[1..len - 1].iter().fold(0, |all, mask| all | mask) != 0;
    for index in (1..len - 1).take_while(|_| any_wide) {
        if std::mem::take(&mut blanked[index]) == 0 {
            continue;
        }
        let text = TextBlock::at(simd, padded, (index - 1) * BLOCK);
        for at in bits(text.may_be_wide_blanks()) {
            let Some(c) = decode_first(text.from(at)) else { continue };
            let bytes = ((1_u128 << c.len_utf8()) - 1) << at;
            for (masks, class) in [(&mut *spaces, Class::SPACE), (&mut *blanks, Class::BLANK)] {
                if Class::of(c).is(class) {
                    masks[index] |= bytes as u64;
                    masks[index + 1] |= (bytes >> 64) as u64;
                }
            }
        }
    }
    blanks.iter().fold(false, |any, &mask| any | (mask == u64::MAX))
}
