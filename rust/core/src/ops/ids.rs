//! `extract_id`: runs the rule that Python made of a format.

use std::ops::Range;

use super::iban::GroupedIban;
use super::{BuildError, Op, Spec};
use crate::End;
use crate::chars::{Class, chars, decode_first, decode_last};

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "extract_id" {
        return Ok(None);
    }
    let missing = match spec.text("missing") {
        Some("null") => End::Null,
        Some("error") => End::NoId,
        _ => End::Text,
    };
    let mut rule = IdRule {
        accepts: [0; 256],
        repeats: 0,
        ends: 0,
        opening: Vec::new(),
        unproven: Vec::new(),
        is_all_opening: false,
        grouped: spec.texts("iban_lengths").ok().map(GroupedIban::new),
        missing,
    };
    let (mut place, mut is_fixed) = (0, true);
    let longest_opening = if rule.grouped.is_some() { 4 } else { OPENING };
    // Each step is the characters that it takes, and how often: once, `+`, or `?` at the end.
    for (chars, times) in spec.texts("steps")?.iter().zip(spec.text("times").unwrap_or_default().chars()) {
        let places: Vec<&[u8]> =
            if chars.is_ascii() { vec![chars.as_bytes()] } else { chars.as_bytes().chunks(1).collect() };
        for bytes in places {
            let bit = 1_u128.checked_shl(place).ok_or_else(|| BuildError::Other("the format is too long".into()))?;
            bytes.iter().for_each(|&byte| rule.accepts[usize::from(byte)] |= bit);
            rule.repeats |= if times == '+' { bit } else { 0 };
            rule.ends = if times == '?' { rule.ends | bit } else { bit };
            if is_fixed && times != '?' && rule.opening.len() < longest_opening {
                let kinds = Kinds::of(bytes);
                if kinds.others || bytes.len() < 52 * usize::from(kinds.letters) + 10 * usize::from(kinds.digits) {
                    rule.unproven.push(rule.opening.len());
                }
                rule.opening.push(kinds);
            }
            is_fixed &= times == '1';
            place += 1;
        }
    }
    rule.is_all_opening = is_fixed && rule.opening.len() == place as usize;
    Ok(Some(Op::Id(Box::new(rule))))
}

/// Looking further ahead by kind rules out next to nothing more.
const OPENING: usize = 16;

/// Which kinds of byte can stand at one place of an ID.
#[derive(Clone, Copy)]
pub struct Kinds {
    pub letters: bool,
    pub digits: bool,
    pub others: bool,
}

impl Kinds {
    fn of(bytes: &[u8]) -> Self {
        let any = |is: fn(&u8) -> bool| bytes.iter().any(is);
        Self {
            letters: any(u8::is_ascii_alphabetic),
            digits: any(u8::is_ascii_digit),
            others: any(|byte| !byte.is_ascii_alphanumeric()),
        }
    }
}

/// A format as sets of places: bit n stands for the format's byte n.
pub struct IdRule {
    accepts: [u128; 256],
    repeats: u128,
    ends: u128,
    /// The places that are at a fixed distance from the start.
    pub opening: Vec<Kinds>,
    /// Those of them that take only some bytes of their kinds.
    unproven: Vec<usize>,
    /// Whether the format has no other places, and so one length.
    is_all_opening: bool,
    /// The other way in which an IBAN is written.
    grouped: Option<GroupedIban>,
    /// How a row without an ID ends.
    pub missing: End,
}

/// Whether `c` would be part of an ID that it stands beside.
fn touches(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let class = Class::of(c);
    class.is(Class::LETTER | Class::DIGIT | Class::MARK) && !class.is(Class::UNSPACED)
}

impl IdRule {
    /// The length of the ID that `text` starts with, if its opening is known to have the right kinds of byte.
    #[inline(always)]
    pub fn length_after_opening(&self, text: &[u8]) -> Option<usize> {
        let fits =
            |&place: &usize| text.get(place).is_some_and(|&byte| self.accepts[usize::from(byte)] >> place & 1 != 0);
        if !self.unproven.iter().all(fits) {
            None
        } else if self.is_all_opening {
            may_precede(&text[self.opening.len()..]).then_some(self.opening.len())
        } else {
            self.length(text, self.opening.len() - 1)
        }
    }

    /// The length of the ID that `text` starts with, if it fits the first `known` places.
    #[inline(always)]
    fn length(&self, text: &[u8], known: usize) -> Option<usize> {
        match self.length_by_places(text, known) {
            None => self.grouped.as_ref()?.length(text, may_precede),
            length => length,
        }
    }

    #[inline(always)]
    fn length_by_places(&self, text: &[u8], known: usize) -> Option<usize> {
        let mut open = u128::from(1_u64 << known);
        for (at, &byte) in text.iter().enumerate().skip(known) {
            let taken = open & self.accepts[usize::from(byte)];
            if taken == 0 {
                return None;
            }
            if taken & self.ends != 0 && may_precede(&text[at + 1..]) {
                return Some(at + 1);
            }
            open = taken << 1 | taken & self.repeats;
        }
        None
    }

    fn find(&self, text: &[u8]) -> Option<Range<usize>> {
        let starts = (0..text.len()).filter(|&at| self.accepts[usize::from(text[at])] & 1 != 0);
        let mut free = starts.filter(|&at| may_follow(&text[..at]));
        free.find_map(|at| Some(at..at + self.length(&text[at..], 0)?))
    }

    pub(crate) fn apply(&self, text: &str, out: &mut String) -> End {
        match self.find(text.as_bytes()) {
            Some(id) => out.push_str(&text[id]),
            None if self.missing == End::Text => out.push_str(text),
            None => return self.missing,
        }
        End::Text
    }
}

/// Whether an ID can start after `before`.
#[inline(always)]
pub fn may_follow(before: &[u8]) -> bool {
    !decode_last(before).is_some_and(touches)
}

/// Whether an ID can end before `rest`. One that went on with `-02` would be another ID.
#[inline(always)]
fn may_precede(rest: &[u8]) -> bool {
    /// The bytes that settle it on their own.
    static ENDS_AN_ID: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = !byte.is_ascii_alphanumeric() && !is_separator(byte);
            byte += 1;
        }
        table[End::Text as usize] = true;
        table
    };
    match rest {
        [next, ..] if ENDS_AN_ID[usize::from(*next)] => true,
        [next, after @ ..] if is_separator(*next) => !starts_piece_of_id(after),
        _ => !decode_first(rest).is_some_and(touches),
    }
}

const fn is_separator(byte: u8) -> bool {
    matches!(byte, b'-' | b'/' | b'.' | b':' | b'_')
}

/// Whether `text` starts with a piece that is no word: it holds a digit, or has one or two letters.
fn starts_piece_of_id(text: &[u8]) -> bool {
    let mut letters = 0;
    for class in chars(text).take_while(|&c| touches(c)).map(Class::of) {
        if class.is(Class::DIGIT) {
            return true;
        }
        letters += usize::from(class.is(Class::LETTER));
    }
    matches!(letters, 1 | 2)
}
