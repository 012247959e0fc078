//! Slices, trims and padding. Masks settle most rows, and the definitions the others.

use std::ops::Range;

use super::clusters::{seek, seek_back};
use super::masks::{Text, ascii_spaces};
use super::{Scratch, within};
use crate::ops::Cut;
use crate::ops::slices::{Pad, Sides};
use crate::simd::{BLOCK, Level, Simd, dispatch, first_bits, nth_bit, signed_below};
use crate::{Fault, Tile};

impl Cut {
    /// `range` of the first `len` bytes of `source`. It is quickest where a block more follows them.
    #[inline(always)]
    pub fn quick_range<S: Simd>(&self, simd: S, source: &[u8], len: usize) -> Range<usize> {
        let found = match *self {
            Self::KeepStart(count) => after_first(simd, source, len, count).map(|at| 0..at),
            Self::DropStart(count) => after_first(simd, source, len, count).map(|at| at..len),
            Self::KeepEnd(count) => before_last(simd, source, len, count).map(|at| at..len),
            Self::DropEnd(count) => before_last(simd, source, len, count).map(|at| 0..at),
            Self::BeforeSpace(count) => nth_space(simd, source, len, count).map(|at| 0..at),
            Self::Trim(sides) => trim_spaces(source, len, sides),
            Self::TrimChars(..) => None,
        };
        found.unwrap_or_else(|| self.range(&source[..len]))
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
    // As signed bytes, all those outside ASCII are below CR too. The few controls there only lose speed.
    const LEAST: i8 = b'\r' as i8 + 1;
    match source.first_chunk() {
        Some(bytes) if len <= 16 => signed_below(simd, bytes, LEAST) & first_bits(len) == 0,
        _ => source[..len].iter().fold(true, |all, &byte| all & (byte as i8 >= LEAST)),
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

/// Most values have at most a few plain spaces to trim; counting those without a branch avoids mispredictions.
#[inline(always)]
fn trim_spaces(source: &[u8], len: usize, sides: Sides) -> Option<Range<usize>> {
    /// For each byte: whether a blank may start with it, then what it says as the last byte and as the one
    /// before. A blank may end in two bytes if those have a bit in common.
    static SIGNS: [[u8; 256]; 3] = {
        let (mut signs, mut byte) = ([[0; 256]; 3], 0);
        while byte < 256 {
            signs[0][byte] = matches!(byte, 0..=0x20 | 0xC2 | 0xE1..=0xE3 | 0xEF) as u8;
            signs[1][byte] = (byte <= 0x20) as u8 | ((byte >= 0x80) as u8) << 1;
            signs[2][byte] = 1 | (matches!(byte, 0 | 0x80 | 0x81 | 0x9A | 0xBB | 0xC2) as u8) << 1;
            byte += 1;
        }
        signs
    };
    const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
    let sign = |table: usize, byte: u64| SIGNS[table][usize::from(byte as u8)];
    let (mut kept, mut doubt) = (0..len, 0);
    if sides.start {
        let head = u64::from_le_bytes(*source.first_chunk()?);
        let spaces = (head ^ SPACES).trailing_zeros() & 56;
        (kept.start, doubt) = (spaces as usize / 8, sign(0, head >> spaces));
    }
    if sides.end {
        // Zeros stand for what is before the row or was not read.
        let tail = u64::from_le_bytes(*source[len.saturating_sub(8)..].first_chunk()?)
            << (8 * 8_usize.saturating_sub(len) % 64);
        let spaces = (tail ^ SPACES).leading_zeros() & 56;
        kept.end = len.saturating_sub(spaces as usize / 8);
        doubt |= sign(1, tail << spaces >> 56) & sign(2, tail << spaces >> 48);
    }
    ((doubt == 0) & (kept.start < kept.end) | (len == 0)).then_some(kept.start.min(len)..kept.end)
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
