//! Finds where grapheme clusters start, a block at a time. `None` leaves a row to the segmentation library.

use once_cell::race::OnceBox;
use unicode_segmentation::UnicodeSegmentation;

use super::classifier::Classifier;
use super::masks::{Forward, TextBlock};
use crate::simd::{BLOCK, Simd, first_bits, nth_bit};

/// Where cluster number `count` starts in the first `len` bytes of `source`, or `len`; and how many precede that.
#[inline(always)]
pub fn seek<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<(usize, usize)> {
    if source.len() >= TextBlock::<S>::BYTES {
        let (starts, unclear) = plain_starts(&TextBlock::at(simd, source, 0), first_bits(len));
        let at = nth_bit(simd, starts, count);
        if (unclear & first_bits(at + 1) == 0) & (at.min(len.saturating_sub(1)) < BLOCK) {
            return Some((at.min(len), count.min(starts.count_ones() as usize)));
        }
    }
    seek_on(simd, source, len, count)
}

/// Where the last `count` clusters start.
#[inline(always)]
pub fn seek_back<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<usize> {
    let from = len.saturating_sub(BLOCK);
    if source.len() >= from + TextBlock::<S>::BYTES {
        let (starts, unclear) = plain_starts(&TextBlock::at(simd, source, from), first_bits(len));
        let earlier = (starts.count_ones() as usize).saturating_sub(count);
        // The character before the cut could claim the one after it.
        let claimant = nth_bit(simd, starts, earlier.saturating_sub(1)) % BLOCK;
        if (unclear >> claimant == 0) & (earlier.max(usize::from(from == 0)) > 0) {
            return Some(len.min(from + nth_bit(simd, starts, earlier)));
        }
    }
    let (_, all) = seek_on(simd, source, len, usize::MAX)?;
    Some(seek_on(simd, source, len, all.saturating_sub(count))?.0)
}

/// The starts among the bytes `within` as far as those bytes alone tell, and the characters that need a look-up.
#[inline(always)]
fn plain_starts<S: Simd>(text: &TextBlock<S>, within: u64) -> (u64, u64) {
    let block = text.block;
    // Latin, Greek and Cyrillic letters never join each other.
    let plain = block.within(0xC2, 0xCB) | block.within(0xCE, 0xD1);
    let (mut starts, mut unclear) = (!text.tails & within, (text.leads & !plain | block.is(b'\r')) & within);
    if unclear != 0 {
        let (second, third) = (text.bytes_after(1), text.bytes_after(2));
        let kana = block.is(0xE3) & second.at_least(0x81) & !(second.is(0x82) & third.within(0x99, 0x9A));
        let full_width = block.is(0xEF) & second.within(0xBC, 0xBD);
        let accents = block.is(0xCC) & block.within(b' ', b'~') << 1;
        starts &= !accents;
        unclear &= !(text.ideographs() | kana | full_width | accents);
    }
    (starts, unclear)
}

/// `seek` through any number of blocks, and with marks.
#[inline(never)]
fn seek_on<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<(usize, usize)> {
    simd.vectorize(
        #[inline(always)]
        || {
            let (kinds, mut seen, mut last) = (kinds(), 0, [0; 2 * BLOCK]);
            let mut from_control = Forward::AT_ROW_START;
            for from in (0..len).step_by(BLOCK) {
                let mut bytes = &source[from..];
                if bytes.len() < TextBlock::<S>::BYTES {
                    last[..bytes.len()].copy_from_slice(bytes);
                    bytes = &last;
                }
                let (text, within) = (TextBlock::at(simd, bytes, 0), first_bits(len - from));
                let [marks, controls, others] = kinds.find(&text, [MARK, CONTROL, OTHER]);
                let stray = marks & from_control.after(controls, text.tails);
                let starts = !(text.tails | marks) & within;
                let at = nth_bit(simd, starts, count - seen);
                if (others | stray) & within & first_bits(at + 1) != 0 {
                    return None;
                } else if at < BLOCK {
                    return Some((from + at, count));
                }
                seen += starts.count_ones() as usize;
            }
            Some((len, seen))
        },
    )
}

// A character of none of these kinds joins only its own marks.
const MARK: u8 = 1;
/// It takes no marks.
const CONTROL: u8 = 2;
/// It can join what follows it, as an Indic virama or a joiner does.
const OTHER: u8 = 4;

fn kinds() -> &'static Classifier {
    static KINDS: OnceBox<Classifier> = OnceBox::new();
    KINDS.get_or_init(|| Box::new(Classifier::new(kind_of, true)))
}

/// The library is asked, since its rules may be of another Unicode version than our properties.
fn kind_of(c: char) -> u8 {
    let is_one = |before: &str, after: &str| format!("{before}{c}{after}").graphemes(true).nth(1).is_none();
    match (is_one("a", ""), is_one("क", "क")) {
        _ if is_one("👩", "👩") || is_one("", "a") || is_one("", "\n") => OTHER,
        (true, true) => OTHER,
        (true, false) => MARK,
        _ if is_one(&c.to_string(), "") || is_one("", "क") => OTHER,
        _ if !is_one("", "\u{301}") => CONTROL,
        _ => 0,
    }
}
