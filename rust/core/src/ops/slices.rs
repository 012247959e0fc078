//! The operations that keep one stretch of a value, and `pad_start`.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::legal_forms::LegalForms;
use super::{BuildError, Op, Spec};
use crate::MAX_VALUE_BYTES;
use crate::chars::{CharSet, Class, decode_first, decode_last};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    Ok(Some(match spec.kind.as_str() {
        "keep_start" => Op::Cut(Cut::KeepStart(spec.count()?)),
        "keep_end" => Op::Cut(Cut::KeepEnd(spec.count()?)),
        "keep_bytes" => Op::Cut(Cut::KeepBytes(spec.count()?)),
        "drop_start" => Op::Cut(Cut::DropStart(spec.count()?)),
        "drop_end" => Op::Cut(Cut::DropEnd(spec.count()?)),
        "before_space" => Op::Cut(Cut::BeforeSpace(spec.count()?)),
        "pad_start" => Op::Pad(Pad { count: spec.count()?, fill: spec.text("fill").unwrap_or("0").into() }),
        _ => return Ok(None),
    }))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sides {
    pub start: bool,
    pub end: bool,
}

impl Sides {
    pub const START: Self = Self { start: true, end: false };
    pub const END: Self = Self { start: false, end: true };
    pub const BOTH: Self = Self { start: true, end: true };
}

/// An operation whose result is a stretch of its input, so that nothing need be copied.
pub enum Cut {
    KeepStart(usize),
    KeepEnd(usize),
    KeepBytes(usize),
    DropStart(usize),
    DropEnd(usize),
    BeforeSpace(usize),
    Trim(Sides),
    TrimChars(Sides, Box<CharSet>),
    LegalForms(Box<LegalForms>),
}

impl Cut {
    /// The bytes that stay. It takes bytes, since the kernel does not check its rows for UTF-8.
    #[inline(never)]
    pub fn range(&self, text: &[u8]) -> Range<usize> {
        let after_first = |count| clusters(text).nth(count).map_or(text.len(), |(at, _)| at);
        let before_last = |count: usize| match count.checked_sub(1) {
            Some(others) => clusters(text).nth_back(others).map_or(0, |(at, _)| at),
            None => text.len(),
        };
        match *self {
            Self::KeepStart(count) => 0..after_first(count),
            Self::DropStart(count) => after_first(count)..text.len(),
            Self::KeepEnd(count) => before_last(count)..text.len(),
            Self::DropEnd(count) => 0..before_last(count),
            Self::KeepBytes(count) => 0..cluster_start(text, count),
            Self::LegalForms(ref forms) => forms.range(text),
            Self::BeforeSpace(count) => 0..nth_space(text, count),
            Self::Trim(sides) => trim(text, sides, |c| Class::of(c).is(Class::BLANK)),
            Self::TrimChars(sides, ref chars) => trim_chars(text, sides, chars),
        }
    }
}

/// Bytes that are not UTF-8 have no clusters, and so are never cut in the middle.
fn clusters(text: &[u8]) -> impl DoubleEndedIterator<Item = (usize, &str)> {
    simdutf8::basic::from_utf8(text).unwrap_or_default().grapheme_indices(true)
}

/// Where the cluster starts that holds the byte at `at`; or the end of a shorter text.
fn cluster_start(text: &[u8], at: usize) -> usize {
    if at >= text.len() {
        return text.len();
    }
    // No boundary depends on more than one character after it.
    let char_end = at + 1 + text[at + 1..].iter().take_while(|&&byte| byte & 0xC0 == 0x80).count();
    clusters(&text[..char_end]).next_back().map_or(0, |(start, _)| start)
}

fn nth_space(text: &[u8], count: usize) -> usize {
    let is_space = |at: usize| match text[at] {
        b'!'..0xC2 => false,
        _ => decode_first(&text[at..]).is_some_and(|c| Class::of(c).is(Class::SPACE)),
    };
    (0..text.len()).filter(|&at| is_space(at)).nth(count.saturating_sub(1)).unwrap_or(text.len())
}

fn trim_chars(text: &[u8], sides: Sides, chars: &CharSet) -> Range<usize> {
    let mut kept = trim(text, sides, |c| chars.contains(c));
    // A character that carries a mark is another character, and stays.
    while kept.start > 0 && decode_first(&text[kept.clone()]).is_some_and(|c| Class::of(c).is(Class::MARK)) {
        kept.start -= decode_last(&text[..kept.start]).map_or(1, char::len_utf8);
    }
    kept
}

pub(crate) fn trim(text: &[u8], sides: Sides, goes: impl Fn(char) -> bool) -> Range<usize> {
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

/// `pad_start`.
pub struct Pad {
    pub count: usize,
    pub fill: String,
}

impl Pad {
    /// How many fills `text` lacks.
    pub(crate) fn missing(&self, text: &[u8]) -> usize {
        if text.is_empty() { 0 } else { self.count - clusters(text).take(self.count).count() }
    }

    pub(super) fn apply(&self, text: &str, out: &mut String) {
        out.push_str(
            &self.fill.repeat(self.missing(text.as_bytes()).min(MAX_VALUE_BYTES / self.fill.len().max(1) + 1)),
        );
        out.push_str(text);
    }
}
