//! The operations that keep one stretch of a value, and `pad_start`.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{BuildError, Op, RowOp, RowScratch, Spec};
use crate::End;
use crate::chars::{CharSet, Class, decode_first, decode_last};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok(Some(match spec.kind.as_str() {
        "keep_start" => Op::Cut(Cut::KeepStart(spec.count()?)),
        "keep_end" => Op::Cut(Cut::KeepEnd(spec.count()?)),
        "drop_start" => Op::Cut(Cut::DropStart(spec.count()?)),
        "drop_end" => Op::Cut(Cut::DropEnd(spec.count()?)),
        "before_space" => Op::Cut(Cut::BeforeSpace(spec.count()?)),
        "pad_start" => {
            Op::Row(Box::new(PadStart { count: spec.count()?, fills: spec.text("fill").unwrap_or("0").repeat(FILLS) }))
        }
        _ => return Ok(None),
    }))
}

#[derive(Clone, Copy, Default)]
pub struct Sides {
    pub start: bool,
    pub end: bool,
}

/// An operation whose result is a stretch of its input, so that nothing need be copied.
pub enum Cut {
    KeepStart(usize),
    KeepEnd(usize),
    DropStart(usize),
    DropEnd(usize),
    BeforeSpace(usize),
    Trim(Sides),
    TrimChars(Sides, Box<CharSet>),
}

impl Cut {
    /// The bytes that stay. It takes bytes, since checking a row for UTF-8 would cost more than the cut.
    #[inline(always)]
    pub fn range(&self, text: &[u8]) -> Range<usize> {
        match *self {
            Self::KeepStart(count) => 0..after_first(text, count),
            Self::DropStart(count) => after_first(text, count)..text.len(),
            Self::KeepEnd(count) => before_last(text, count)..text.len(),
            Self::DropEnd(count) => 0..before_last(text, count),
            Self::BeforeSpace(count) => 0..nth_space(text, count),
            Self::Trim(sides) => trim_blanks(text, sides),
            Self::TrimChars(sides, ref chars) => trim_chars(text, sides, chars),
        }
    }
}

/// Whether each byte is a grapheme cluster: ASCII, with no CR to join a line feed.
#[inline(always)]
fn is_one_cluster_a_byte(text: &[u8]) -> bool {
    // Bit 7 of the difference is also set by the few controls below CR, which only costs them speed.
    let unusual = |word: &[u8; 8]| {
        let word = u64::from_ne_bytes(*word);
        (word | word.wrapping_sub(0x0E0E_0E0E_0E0E_0E0E)) & 0x8080_8080_8080_8080
    };
    match text.first_chunk().zip(text.last_chunk()) {
        Some((first, last)) if text.len() <= 16 => unusual(first) | unusual(last) == 0,
        Some((_, last)) => text.as_chunks().0.iter().fold(unusual(last), |all, word| all | unusual(word)) == 0,
        None => text.iter().all(|&byte| byte.is_ascii() && byte != b'\r'),
    }
}

/// 1 if a cluster starts at byte `at` and 0 if none does, where that byte tells: in Latin, Greek, Cyrillic and Chinese.
#[inline(always)]
fn starts_cluster(text: &[u8], at: usize) -> Option<usize> {
    const UNCLEAR: u8 = 2;
    static STARTS: [u8; 256] = {
        let (mut starts, mut byte) = ([0; 256], 0);
        while byte < 256 {
            starts[byte] = match byte as u8 {
                0x80..0xC0 => 0,
                b' '..=b'~' | 0xC2..=0xCB | 0xCE..=0xD1 | 0xE4..=0xE9 => 1,
                _ => UNCLEAR,
            };
            byte += 1;
        }
        starts
    };
    match STARTS[usize::from(text[at])] {
        // A combining accent on an ASCII letter.
        UNCLEAR => (text[at] == 0xCC && at > 0 && text[at - 1].is_ascii_alphabetic()).then_some(0),
        known => Some(known.into()),
    }
}

/// Where the first `count` clusters end.
#[inline(always)]
fn after_first(text: &[u8], count: usize) -> usize {
    if count >= text.len() {
        text.len()
    } else if is_one_cluster_a_byte(&text[..=count]) {
        count
    } else {
        after_first_clusters(text, count)
    }
}

#[inline(never)]
fn after_first_clusters(text: &[u8], count: usize) -> usize {
    let mut starts = 0;
    for at in 0..text.len() {
        let Some(is_start) = starts_cluster(text, at) else { break };
        starts += is_start;
        if starts > count || at + 1 == text.len() {
            return at + usize::from(starts <= count);
        }
    }
    let walked = walk_lone_chars(count, |done| decode_first(&text[done..]), text.len());
    walked.unwrap_or_else(|| clusters(text).nth(count).map_or(text.len(), |(at, _)| at))
}

/// Where the last `count` clusters start.
#[inline(always)]
fn before_last(text: &[u8], count: usize) -> usize {
    if count >= text.len() {
        0
    } else if count == 0 || is_one_cluster_a_byte(&text[text.len() - count - 1..]) {
        text.len() - count
    } else {
        before_last_clusters(text, count)
    }
}

#[inline(never)]
fn before_last_clusters(text: &[u8], count: usize) -> usize {
    let (mut starts, mut start) = (0, 0);
    // It goes on to the character before, which could claim the one after it.
    for at in (0..text.len()).rev() {
        let Some(is_start) = starts_cluster(text, at) else { break };
        start = if starts < count { at } else { start };
        starts += is_start;
        if starts > count || at == 0 {
            return start;
        }
    }
    let walked = walk_lone_chars(count, |done| decode_last(&text[..text.len() - done]), text.len());
    walked.map_or_else(|| clusters(text).nth_back(count - 1).map_or(0, |(at, _)| at), |done| text.len() - done)
}

/// The bytes in `count` characters, if they and the one beyond are clusters on their own.
fn walk_lone_chars(count: usize, next: impl Fn(usize) -> Option<char>, len: usize) -> Option<usize> {
    let lone = |done| next(done).filter(|&c| Class::of(c).is(Class::STANDS_ALONE));
    let mut done = 0;
    for _ in 0..count {
        done += lone(done)?.len_utf8();
        if done == len {
            return Some(len);
        }
    }
    lone(done).map(|_| done)
}

/// Bytes that are not UTF-8 have no clusters, and so are never cut in the middle.
fn clusters(text: &[u8]) -> impl DoubleEndedIterator<Item = (usize, &str)> {
    simdutf8::basic::from_utf8(text).unwrap_or_default().grapheme_indices(true)
}

fn nth_space(text: &[u8], count: usize) -> usize {
    let is_space = |at: usize| match text[at] {
        b'!'..0xC2 => false,
        _ => decode_first(&text[at..]).is_some_and(|c| Class::of(c).is(Class::SPACE)),
    };
    (0..text.len()).filter(|&at| is_space(at)).nth(count.saturating_sub(1)).unwrap_or(text.len())
}

#[inline(always)]
fn trim_blanks(text: &[u8], sides: Sides) -> Range<usize> {
    let is_visible = |byte: u8| byte.is_ascii_graphic();
    // Most values have nothing to trim or one space; deciding that without a branch avoids mispredictions.
    if let [first, second, .., last_but_one, last] = *text {
        let (start, end) = (sides.start & (first == b' '), sides.end & (last == b' '));
        let first = if start { second } else { first };
        let last = if end { last_but_one } else { last };
        if (is_visible(first) | !sides.start) & (is_visible(last) | !sides.end) {
            return usize::from(start)..text.len() - usize::from(end);
        }
    }
    trim(text, sides, |c| Class::of(c).is(Class::BLANK))
}

fn trim_chars(text: &[u8], sides: Sides, chars: &CharSet) -> Range<usize> {
    let mut kept = trim(text, sides, |c| chars.contains(c));
    // A character that carries a mark is another character, and stays.
    while kept.start > 0 && decode_first(&text[kept.clone()]).is_some_and(|c| Class::of(c).is(Class::MARK)) {
        kept.start -= decode_last(&text[..kept.start]).map_or(1, char::len_utf8);
    }
    kept
}

#[inline(never)]
fn trim(text: &[u8], sides: Sides, goes: impl Fn(char) -> bool) -> Range<usize> {
    let mut kept = 0..text.len();
    while sides.start
        && let Some(c) = decode_first(&text[kept.clone()]).filter(|&c| goes(c))
    {
        kept.start += c.len_utf8();
    }
    while sides.end
        && let Some(c) = decode_last(&text[kept.clone()]).filter(|&c| goes(c))
    {
        kept.end -= c.len_utf8();
    }
    kept
}

struct PadStart {
    count: usize,
    /// The fill, `FILLS` times over.
    fills: String,
}

const FILLS: usize = 64;

impl RowOp for PadStart {
    fn apply(&self, text: &str, out: &mut String, _: &mut RowScratch) -> End {
        let bytes = text.as_bytes();
        let length = if is_one_cluster_a_byte(bytes) {
            Some(text.len())
        } else {
            (0..text.len()).map(|at| starts_cluster(bytes, at)).sum()
        };
        let length = length.unwrap_or_else(|| text.graphemes(true).take(self.count).count());
        if length > 0 {
            let mut missing = self.count.saturating_sub(length) * (self.fills.len() / FILLS);
            while missing > 0 && out.len() <= crate::MAX_VALUE_BYTES {
                out.push_str(&self.fills[..missing.min(self.fills.len())]);
                missing = missing.saturating_sub(self.fills.len());
            }
        }
        out.push_str(text);
        End::Text
    }

    fn composes(&self) -> bool {
        false
    }
}
