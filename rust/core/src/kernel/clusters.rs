//! Finds where grapheme clusters start, a block at a time. `None` leaves a row to the segmentation library.

use unicode_segmentation::UnicodeSegmentation;

use super::masks::Text;
use crate::chars::{CharTable, decode_first};
use crate::simd::{BLOCK, Simd, bits, first_bits, nth_bit};

/// Where cluster number `count` starts in the first `len` bytes of `source`, or `len`; and how many precede that.
#[inline(always)]
pub fn seek<S: Simd>(simd: S, source: &[u8], len: usize, count: usize) -> Option<(usize, usize)> {
    if source.len() >= Text::<S>::BYTES {
        let (starts, unclear) = plain_starts(&Text::at(simd, source, 0), first_bits(len));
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
    if source.len() >= from + Text::<S>::BYTES {
        let (starts, unclear) = plain_starts(&Text::at(simd, source, from), first_bits(len));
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
fn plain_starts<S: Simd>(text: &Text<S>, within: u64) -> (u64, u64) {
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
            let (mut seen, mut walk, mut last) = (0, Walk::default(), [0; 2 * BLOCK]);
            for from in (0..len).step_by(BLOCK) {
                let mut bytes = &source[from..];
                if bytes.len() < Text::<S>::BYTES {
                    last[..bytes.len()].copy_from_slice(bytes);
                    bytes = &last;
                }
                let (mut starts, unclear) = plain_starts(&Text::at(simd, bytes, 0), first_bits(len - from));
                for offset in bits(unclear) {
                    starts ^= u64::from(walk.joins(&source[..len], from + offset)?) << offset;
                    if (starts & first_bits(offset + 1)).count_ones() as usize > count - seen {
                        break;
                    }
                }
                match nth_bit(simd, starts, count - seen) {
                    BLOCK => seen += starts.count_ones() as usize,
                    at => return Some((from + at, count)),
                }
            }
            Some((len, seen))
        },
    )
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Kind {
    /// It joins nothing but its own marks.
    #[default]
    Base = 1,
    Consonant,
    Mark,
    /// A mark that also joins the next consonant.
    Linker,
    Other,
}

impl Kind {
    #[inline(always)]
    fn of(c: char) -> Self {
        static KINDS: CharTable = CharTable::new();
        match KINDS.get(c, |c| Self::derive(c) as u64) {
            1 => Self::Base,
            2 => Self::Consonant,
            3 => Self::Mark,
            4 => Self::Linker,
            _ => Self::Other,
        }
    }

    /// The library is asked, since its rules may be of another Unicode version than our properties.
    fn derive(c: char) -> Self {
        let is_one = |before: &str, after: &str| format!("{before}{c}{after}").graphemes(true).nth(1).is_none();
        match (is_one("a", ""), is_one("क", "क")) {
            _ if is_one("👩", "👩") || is_one("", "a") || is_one("", "\n") => Self::Other,
            (true, true) => Self::Linker,
            (true, false) => Self::Mark,
            _ if is_one(&c.to_string(), "") || is_one("", "क") || !is_one("", "\u{301}") => Self::Other,
            _ if is_one("क्", "") => Self::Consonant,
            _ => Self::Base,
        }
    }
}

/// What the characters that were looked up mean for the next.
#[derive(Default)]
struct Walk {
    /// Where the last of them ends, and its kind.
    last: (usize, Kind),
    /// Whether its marks hold a linker, and then whether that stands alone after a consonant.
    link: Option<bool>,
}

impl Walk {
    /// Whether the character at `at` belongs to the cluster before it.
    #[inline(always)]
    fn joins(&mut self, text: &[u8], at: usize) -> Option<bool> {
        let c = decode_first(&text[at..])?;
        let kind = Kind::of(c);
        let (end, before) = std::mem::replace(&mut self.last, (at + c.len_utf8(), kind));
        let is_adjacent = end == at && at > 0;
        let link = self.link.take().filter(|_| is_adjacent);
        match kind {
            Kind::Base => Some(false),
            Kind::Consonant => link.map_or(Some(false), |is_plain| is_plain.then_some(true)),
            Kind::Mark | Kind::Linker => {
                let is_linker = kind == Kind::Linker;
                self.link =
                    (is_linker || link.is_some()).then_some(is_linker && is_adjacent && before == Kind::Consonant);
                // A control takes no marks.
                let after_control = || matches!(text[..at], [] | [.., ..b' ' | 0x7F] | [.., 0xC2, _]);
                (is_adjacent || !after_control()).then_some(true)
            }
            Kind::Other => None,
        }
    }
}
