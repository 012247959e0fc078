//! Finds the characters whose bytes in a code page are UTF-8.

use crate::chars::{CharTable, decode_first};
use crate::ops::Texts;
use crate::simd::bits;

const MOST_PAGES: usize = 7;
const NO_BREAK_SPACE: u8 = 0xA0;
const LEADS: std::ops::RangeInclusive<u8> = 0xC2..=0xF4;
const TAILS: std::ops::RangeInclusive<u8> = 0x80..=0xBF;
/// The leads up to this one start the characters of Latin-1, which most garbled text is made of.
const LAST_COMMON_LEAD: u8 = 0xC3;

/// Characters whose bytes are one character of UTF-8.
pub struct Sequence {
    pub start: usize,
    pub end: usize,
    /// How many of them are outside ASCII. The others stand for a lost byte.
    pub wide_chars: i64,
    /// Whether it shows by itself that the text is garbled, and is not just likely once that is known.
    pub is_evidence: bool,
    character: char,
    keeps_space: bool,
}

impl Sequence {
    pub fn decoded(&self) -> impl Iterator<Item = char> {
        [self.character, ' '].into_iter().take(1 + usize::from(self.keeps_space))
    }
}

pub struct CodePages {
    upper_halves: Vec<Vec<char>>,
    /// A character's byte in each code page, or 0; and a last byte that is not 0.
    bytes: CharTable,
    /// Three bytes with a bit for each code page: whether the character is a lead, a tail, and a common lead.
    roles: CharTable,
}

impl CodePages {
    /// The first is Windows-1252, and stands for Latin-1 too.
    pub fn new(upper_halves: &Texts) -> Self {
        let upper_halves = upper_halves.iter().take(MOST_PAGES).map(|half| half.chars().collect()).collect();
        Self { upper_halves, bytes: CharTable::new(), roles: CharTable::new() }
    }

    #[inline(always)]
    fn bytes_of(&self, c: char) -> [u8; 8] {
        let derive = |c: char| {
            let mut bytes = [0, 0, 0, 0, 0, 0, 0, 1];
            for (byte, half) in bytes.iter_mut().zip(&self.upper_halves) {
                *byte = half.iter().position(|&other| other == c).map_or(0, |at| 0x80 | at as u8);
            }
            if ('\u{80}'..'\u{A0}').contains(&c) {
                bytes[0] = c as u8;
            }
            u64::from_le_bytes(bytes)
        };
        self.bytes.get(c, derive).to_le_bytes()
    }

    /// A bit for each code page in which the text may have a sequence that is evidence.
    fn fitting(&self, text: &str) -> u8 {
        let derive = |c: char| {
            let pages = |test: fn(&u8) -> bool| {
                self.bytes_of(c).iter().rev().fold(0, |pages, byte| pages << 1 | u8::from(test(byte)))
            };
            let leads = pages(|byte| LEADS.contains(byte));
            let common = leads & pages(|&byte| byte <= LAST_COMMON_LEAD);
            u64::from_le_bytes([leads, pages(|byte| TAILS.contains(byte)), common, 1, 0, 0, 0, 0])
        };
        let mut found = 0;
        let (mut leads_before, mut end_before) = (0, 0);
        for (at, c) in wide_chars(text) {
            let [leads, tails, common, ..] = self.roles.get(c, derive).to_le_bytes();
            found |= if at == end_before { leads_before & tails } else { 0 };
            (leads_before, end_before) = (leads, at + c.len_utf8());
            found |= if text.as_bytes().get(end_before) == Some(&b' ') { common } else { 0 };
        }
        found
    }

    pub fn may_fit(&self, text: &str, page: usize) -> bool {
        self.fitting(text) >> page & 1 == 1
    }

    /// The code pages that are worth trying.
    pub fn distinct_for(&self, text: &str) -> impl Iterator<Item = usize> {
        bits(self.fitting(text).into())
    }

    /// The sequences, and whether they hold all the characters outside ASCII.
    pub fn sequences(&self, text: &str, page: usize) -> (Vec<Sequence>, bool) {
        let mut found = Vec::new();
        let mut is_whole = true;
        let mut done = 0;
        while let Some((at, c)) = wide_chars(&text[done..]).next() {
            let sequence = self.sequence(text, done + at, c, page);
            is_whole &= sequence.is_some();
            done = sequence.as_ref().map_or(done + at + c.len_utf8(), |sequence| sequence.end);
            found.extend(sequence);
        }
        (found, is_whole)
    }

    /// The one that starts with the character `first`, at `start`.
    #[inline]
    fn sequence(&self, text: &str, start: usize, first: char, page: usize) -> Option<Sequence> {
        let lead = Some(self.bytes_of(first)[page]).filter(|byte| LEADS.contains(byte))?;
        let length = lead.leading_ones() as usize;
        let mut bytes = [lead, 0, 0, 0];
        let mut rest = text[start + first.len_utf8()..].chars();
        let (mut sound, mut spaces, mut replacements) = (0, 0, 0);
        let mut has_lost = false;
        for byte in &mut bytes[1..length] {
            match rest.next()? {
                // The byte of a no-break space, which many programs turn into a plain one.
                ' ' if self.bytes_of('\u{A0}')[page] == NO_BREAK_SPACE => {
                    (*byte, spaces) = (NO_BREAK_SPACE, spaces + 1)
                }
                '?' => has_lost = true,
                char::REPLACEMENT_CHARACTER => (has_lost, replacements) = (true, replacements + 1),
                c => {
                    *byte = Some(self.bytes_of(c)[page]).filter(|byte| TAILS.contains(byte))?;
                    sound += 1;
                }
            }
        }
        let is_common = lead <= LAST_COMMON_LEAD;
        if sound + replacements == 0 && !is_common && (length, spaces) != (2, 1) {
            return None;
        }
        let mut sequence = Sequence {
            start,
            end: text.len() - rest.as_str().len(),
            wide_chars: 1 + sound + replacements,
            is_evidence: !has_lost && (spaces == 0 || is_common),
            character: char::REPLACEMENT_CHARACTER,
            keeps_space: false,
        };
        if has_lost {
            return Some(sequence);
        }
        let Some(character) = decode_first(&bytes) else { return self.surrogate_pair(text, start, page) };
        sequence.character = character;
        sequence.keeps_space = character == 'à' && spaces > 0 && ends_word_with_a_grave(rest.as_str());
        Some(sequence)
    }

    /// Java and some databases write each half of a pair as three bytes.
    #[cold]
    fn surrogate_pair(&self, text: &str, start: usize, page: usize) -> Option<Sequence> {
        let mut rest = text[start..].chars();
        let mut half = || match [(); 3].map(|()| rest.next().map_or(0, |c| self.bytes_of(c)[page])) {
            [0xED, high @ 0xA0..0xC0, low @ 0x80..0xC0] => {
                Some(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F))
            }
            _ => None,
        };
        let character = char::decode_utf16([half()?, half()?]).next()?.ok()?;
        let end = text.len() - rest.as_str().len();
        Some(Sequence { start, end, wide_chars: 6, is_evidence: true, character, keeps_space: false })
    }
}

/// Whether a space between words has merged with the last byte of `à`. It has not in Portuguese `às` and `àquele`.
fn ends_word_with_a_grave(after: &str) -> bool {
    after != "s" && ![" ", "s ", "quel", "quil"].iter().any(|start| after.starts_with(start))
}

/// The characters outside ASCII, with their places.
#[inline(always)]
fn wide_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = done + text.as_bytes()[done..].iter().position(|byte| !byte.is_ascii())?;
        let c = text[at..].chars().next()?;
        done = at + c.len_utf8();
        Some((at, c))
    })
}
