//! Slices and trims. Masks settle most rows, and the definitions the others.

use std::ops::Range;

use super::Scratch;
use crate::Tile;
use crate::chars::blanks::{BLANKS, utf8};
use crate::ops::{Cut, Sides};
use crate::scan::clusters::{seek, seek_back};
use crate::scan::masks::{TextBlock, ascii_spaces};
use crate::simd::{BLOCK, Level, Simd, dispatch, first_bits, nth_bit, signed_below};

impl Cut {
    /// `range` of the first `len` bytes of `source`. It is quickest where a block more follows them.
    #[inline(always)]
    pub fn quick_range<S: Simd>(&self, simd: S, source: &[u8], len: usize) -> Range<usize> {
        self.by_masks(simd, source, len).unwrap_or_else(|| self.range(&source[..len]))
    }

    /// `quick_range`, unless it takes the definition.
    #[inline(always)]
    pub fn by_masks<S: Simd>(&self, simd: S, source: &[u8], len: usize) -> Option<Range<usize>> {
        match *self {
            Self::KeepStart(count) => after_first(simd, source, len, count).map(|at| 0..at),
            Self::DropStart(count) => after_first(simd, source, len, count).map(|at| at..len),
            Self::KeepEnd(count) => before_last(simd, source, len, count).map(|at| at..len),
            Self::DropEnd(count) => before_last(simd, source, len, count).map(|at| 0..at),
            Self::BeforeSpace(count) => nth_space(simd, source, len, count).map(|at| 0..at),
            Self::Trim(sides) => trim_spaces(source, len, sides),
            Self::KeepBytes(count) => within_bytes(&source[..len], count).map(|at| 0..at),
            Self::TrimChars(..) | Self::LegalForms(_) => None,
        }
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

/// A cluster ends between any two printable characters of ASCII.
#[inline(always)]
fn within_bytes(text: &[u8], count: usize) -> Option<usize> {
    match text.get(count.checked_sub(1)?..).and_then(<[u8]>::first_chunk) {
        Some([b' '..=b'~', b' '..=b'~']) | None => Some(count.min(text.len())),
        Some(_) => None,
    }
}

#[inline(always)]
fn nth_space<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<usize> {
    let text = TextBlock::at(simd, source.get(..TextBlock::<S>::BYTES)?, 0);
    let at = nth_bit(simd, ascii_spaces(text.block), count.saturating_sub(1)).min(len);
    ((text.may_be_wide_blanks() & first_bits(at) == 0) & (at < BLOCK)).then_some(at)
}

/// For each byte: whether a blank may start with it, then what it says as the last byte and as the one before.
/// A blank may end in two bytes if those have a bit in common: the first for ASCII, the second for the others.
const SIGNS: &[[u8; 256]; 3] = &{
    let mut signs = [[0; 256], [0; 256], [1; 256]];
    // A zero stands for what is outside the row.
    signs[0][0] = 1;
    signs[1][0] = 1;
    signs[2][0] = 3;
    let mut index = 0;
    while index < BLANKS.len() {
        let bytes = utf8(BLANKS[index]);
        let len = BLANKS[index].len_utf8();
        signs[0][bytes[0] as usize] = 1;
        signs[1][bytes[len - 1] as usize] = if len == 1 { 1 } else { 2 };
        if len > 1 {
            signs[2][bytes[len - 2] as usize] = 3;
        }
        index += 1;
    }
    signs
};

/// Most values have at most a few plain spaces to trim; counting those without a branch avoids mispredictions.
#[inline(always)]
fn trim_spaces(source: &[u8], len: usize, sides: Sides) -> Option<Range<usize>> {
    const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
    let sign = |table: usize, byte: u64| SIGNS[table][usize::from(byte as u8)];
    let (covered, lacking) = (source.get(..len.max(8))?, 8 * (len.max(8) - len));
    // Zeros stand for what is outside the row, and raise doubt.
    let tail = u64::from_le_bytes(*covered.last_chunk()?) << (lacking % 64);
    let head = u64::from_le_bytes(*covered.first_chunk()?) << (lacking % 64) >> (lacking % 64);
    let (mut leading, mut trailing, mut doubt) = (0, 0, 0);
    if sides.start {
        leading = (head ^ SPACES).trailing_zeros() as usize & 56;
        doubt |= sign(0, head >> leading);
    }
    if sides.end {
        trailing = (tail ^ SPACES).leading_zeros() as usize & 56;
        doubt |= sign(1, tail << trailing >> 56) & sign(2, tail << trailing >> 48);
    }
    let if_any = usize::from(len > 0).wrapping_neg();
    (usize::from(doubt) & if_any == 0).then_some((leading / 8) & if_any..len.wrapping_sub(trailing / 8) & if_any)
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
