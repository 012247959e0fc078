//! Slices, trims and padding. Masks settle most rows, and the definitions the others.

use std::ops::Range;

use super::clusters::{seek, seek_back};
use super::masks::{Text, ascii_spaces};
use super::{Scratch, within};
use crate::ops::Cut;
use crate::ops::slices::{Pad, Sides};
use crate::simd::{BLOCK, Block, Level, Simd, dispatch, first_bits, nth_bit};
use crate::{Fault, Tile};

impl Cut {
    /// `range` of the first `len` bytes of `source`. It is quickest where a block more follows them.
    #[inline(always)]
    pub fn quick_range<S: Simd>(&self, simd: S, source: &[u8], len: usize) -> Range<usize> {
        let text = &source[..len];
        let found = match *self {
            Self::KeepStart(count) => after_first(simd, source, len, count).map(|at| 0..at),
            Self::DropStart(count) => after_first(simd, source, len, count).map(|at| at..len),
            Self::KeepEnd(count) => before_last(simd, source, len, count).map(|at| at..len),
            Self::DropEnd(count) => before_last(simd, source, len, count).map(|at| 0..at),
            Self::BeforeSpace(count) => nth_space(simd, source, len, count).map(|at| 0..at),
            Self::Trim(sides) => trim_one_space(text, sides),
            Self::TrimChars(..) => None,
        };
        found.unwrap_or_else(|| self.range(text))
    }

    /// `quick_range` of one cut after another. It holds the code of every kind, and so is not inlined.
    #[inline(never)]
    pub(crate) fn range_of_all<S: Simd>(simd: S, cuts: &[Self], source: &[u8], len: usize) -> Range<usize> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut kept = 0..len;
                for cut in cuts {
                    let part = cut.quick_range(simd, &source[kept.start..], kept.end - kept.start);
                    kept = kept.start + part.start..kept.start + part.end;
                }
                kept
            },
        )
    }
}

/// Whether each of the first `len` bytes is a grapheme cluster: ASCII, with no CR to join a line feed.
#[inline(always)]
fn is_one_cluster_a_byte<S: Simd>(simd: S, source: &[u8], len: usize) -> bool {
    if S::IS_WIDE && len <= BLOCK {
        let block = Block::load_filled(simd, &source[..len], 0);
        return block.at_least(0x80) | block.is(b'\r') == 0;
    }
    // Bit 7 of the difference is also set by the few controls below CR, which only costs them speed.
    let unusual = |word: &[u8; 8]| {
        let word = u64::from_ne_bytes(*word);
        (word | word.wrapping_sub(0x0E0E_0E0E_0E0E_0E0E)) & 0x8080_8080_8080_8080
    };
    let text = &source[..len];
    match text.first_chunk().zip(text.last_chunk()) {
        Some((first, last)) if len <= 16 => unusual(first) | unusual(last) == 0,
        Some((_, last)) => text.as_chunks().0.iter().fold(unusual(last), |all, word| all | unusual(word)) == 0,
        None => text.iter().all(|&byte| byte.is_ascii() && byte != b'\r'),
    }
}

#[inline(always)]
fn after_first<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<usize> {
    if is_one_cluster_a_byte(simd, source, len.min(count.saturating_add(1))) {
        return Some(count.min(len));
    }
    Some(seek(simd, source, len, count)?.0)
}

#[inline(always)]
fn before_last<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<usize> {
    let from = len.saturating_sub(count.saturating_add(1));
    if is_one_cluster_a_byte(simd, &source[from..], len - from) {
        return Some(len.saturating_sub(count));
    }
    seek_back(simd, source, len, count)
}

#[inline(always)]
fn nth_space<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<usize> {
    let text = Text::at(simd, source.get(..Text::<S>::BYTES)?, 0);
    let at = nth_bit(simd, ascii_spaces(text.block), count.saturating_sub(1)).min(len);
    ((text.may_be_wide_blanks() & first_bits(at) == 0) & (at < BLOCK)).then_some(at)
}

/// Most values have nothing to trim or one space; deciding that without a branch avoids mispredictions.
#[inline(always)]
fn trim_one_space(text: &[u8], sides: Sides) -> Option<Range<usize>> {
    const FIRST: u8 = 1;
    const LAST: u8 = 2;
    const LAST_BUT_ONE: u8 = 4;
    /// Which bytes of a blank each byte can be. Of an ASCII blank, any byte is the last but one.
    static PLACES: [u8; 256] = {
        let (mut places, mut byte) = ([0; 256], 0);
        while byte < 256 {
            places[byte] = match byte as u8 {
                ..=b' ' => FIRST | LAST,
                0xC2 => FIRST | LAST_BUT_ONE,
                0xE1..=0xE3 | 0xEF => FIRST,
                0x80 | 0x81 | 0x9A | 0xBB => LAST_BUT_ONE,
                _ => 0,
            };
            byte += 1;
        }
        places
    };
    let [first, _, .., last] = *text else { return None };
    let kept = usize::from(sides.start & (first == b' '))..text.len() - usize::from(sides.end & (last == b' '));
    let places = |at: usize| PLACES[usize::from(text[at])];
    let starts_blank = places(kept.start) & FIRST != 0;
    let ends_blank =
        (places(kept.end - 1) & LAST != 0) | (text[kept.end - 1] >= 0x80) & (places(kept.end - 2) & LAST_BUT_ONE != 0);
    (!(sides.start & starts_blank | sides.end & ends_blank)).then_some(kept)
}

pub fn run(level: Level, cut: &Cut, input: &Tile, out: &mut Tile, scratch: &mut Scratch) {
    let rows = input.rows(level, &mut scratch.ends);
    dispatch!(level, simd => {
        out.fill(simd, input.len(), input.len() / rows.ends.len().max(1), rows.padded(), #[inline(always)] |(row, end)| {
            let kept = cut.quick_range(simd, row.padded, row.len);
            (&row.padded[kept.start..], kept.len(), end)
        })
    });
}

pub struct PadPass {
    op: Pad,
    /// The fill, `FILLS` times and for a block more.
    fills: Vec<u8>,
}

const FILLS: usize = 256;

impl PadPass {
    pub fn new(op: Pad) -> Self {
        Self { fills: op.fill.repeat(FILLS + BLOCK).into_bytes(), op }
    }

    pub(super) fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        let (rows, count, width) = (input.rows(level, &mut scratch.ends), self.op.count, self.op.fill.len());
        dispatch!(level, simd => {
            for (row, _) in rows.padded() {
                let mut missing = match seek(simd, row.padded, row.len, count) {
                    Some((_, found)) => (count - found) * usize::from(row.len > 0),
                    None => self.op.missing(row.text()),
                };
                within(out.len().saturating_add(missing.saturating_mul(width)), limit)?;
                while missing > FILLS {
                    out.push(&self.fills[..FILLS * width]);
                    missing -= FILLS;
                }
                out.push_padded(simd, &self.fills, missing * width);
                out.push_padded(simd, row.padded, row.len + 1);
            }
            Ok(())
        })
    }
}
