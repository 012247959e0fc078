//! One pass for any run of whitespace operations.
//!
//! It reads the tile backwards for what depends on later text, then forwards to decide and write.

use super::masks::{Backward, Forward, Text};
use crate::Tile;
use crate::chars::Class;
use crate::ops::slices::Sides;
use crate::ops::whitespace::SpaceOp;
use crate::simd::{BLOCK, Level, Simd, dispatch};

#[derive(Default)]
pub struct SpacesPass {
    collapse: bool,
    trim: Sides,
    join_initials: bool,
    separate_digits: bool,
}

/// What the backward reading leaves for the forward one, for one block.
#[derive(Clone, Copy, Default)]
pub struct SpaceMasks {
    ends: u64,
    tails: u64,
    spaces: u64,
    blanks: u64,
    trailing: u64,
    marks: u64,
    digits: u64,
    before_digit: u64,
    /// Letters, digits and underscores.
    word: u64,
    cased: u64,
    before_initial: u64,
}

impl SpaceMasks {
    /// What can stand between the letters of one whitespace-delimited word.
    #[inline(always)]
    fn filler(&self) -> u64 {
        !(self.spaces | self.ends | self.word)
    }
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

    pub(super) fn run(&self, level: Level, input: &Tile, out: &mut Tile, masks: &mut Vec<SpaceMasks>) {
        if masks.len() < input.block_count() {
            masks.resize(input.block_count(), SpaceMasks::default());
        }
        let masks = &mut masks[..input.block_count()];
        if self.reads_words() {
            dispatch!(level, simd => self.look_ahead::<_, true>(simd, input, masks));
            dispatch!(level, simd => self.write::<_, true>(simd, input, masks, out));
        } else {
            dispatch!(level, simd => self.look_ahead::<_, false>(simd, input, masks));
            dispatch!(level, simd => self.write::<_, false>(simd, input, masks, out));
        }
    }

    #[inline(always)]
    fn look_ahead<S: Simd, const WORDS: bool>(&self, simd: S, input: &Tile, masks: &mut [SpaceMasks]) {
        let [mut to_end, mut to_word, mut to_initial, mut to_digit]: [Backward; 4] = Default::default();
        for (index, m) in masks.iter_mut().enumerate().rev() {
            let text = Text::at(simd, input, index * BLOCK);
            let (mut spaces, mut blanks) = (text.ascii_spaces(), text.ascii_spaces());
            if text.leads != 0 {
                let [wide_spaces, wide_blanks] = text.classify(blank_leads(&text), [Class::SPACE, Class::BLANK]);
                spaces |= wide_spaces;
                blanks |= wide_blanks;
            }
            (m.ends, m.tails, m.spaces, m.blanks) = (text.ends, text.tails, spaces, blanks);
            m.trailing = if self.trim.end { blanks & to_end.before(text.ends, blanks | text.tails) } else { 0 };
            if WORDS {
                let classes = [Class::MARK, Class::DIGIT, Class::LETTER, Class::CASED_LETTER];
                let [marks, digits, letters, cased] = text.classify(text.leads, classes);
                (m.marks, m.digits, m.cased) = (marks, digits | text.ascii_digits(), cased | text.ascii_letters());
                m.word = letters | m.cased | m.digits | text.block.is(b'_');
                if self.join_initials {
                    let last_in_word = m.cased & !to_word.before(m.word, m.filler());
                    m.before_initial = to_initial.before(last_in_word, spaces | text.tails);
                }
                if self.separate_digits {
                    m.before_digit = to_digit.before(m.digits, blanks | text.tails);
                }
            }
        }
    }

    #[inline(always)]
    fn write<S: Simd, const WORDS: bool>(&self, simd: S, input: &Tile, masks: &[SpaceMasks], out: &mut Tile) {
        let mut from_start = Forward::AT_ROW_START;
        let [mut from_space, mut from_word, mut from_initial, mut along_gap, mut from_digit, mut from_edit]: [Forward; 6] =
            Default::default();
        let mut written = out.take_empty();
        for (index, m) in masks.iter().enumerate() {
            let (mut dropped, mut blanked) = (m.trailing, 0);
            if self.trim.start {
                dropped |= m.blanks & from_start.after(m.ends, m.blanks | m.tails);
            }
            if self.collapse {
                dropped |= m.spaces & from_space.after(m.spaces, m.tails);
                blanked = m.spaces;
            }
            if WORDS && self.join_initials {
                let first_in_word = m.cased & !from_word.after(m.word, m.filler());
                let gap_start = m.spaces & from_initial.after(first_in_word, m.tails | m.marks);
                let gap = gap_start | along_gap.after(gap_start, (m.spaces | m.tails) & !gap_start);
                dropped |= m.spaces & gap & m.before_initial;
            }
            if WORDS && self.separate_digits {
                let between = m.blanks & m.before_digit & from_digit.after(m.digits, m.tails | m.marks);
                dropped |= m.blanks & !between;
                blanked |= between;
            }
            dropped |= m.tails & from_edit.after(dropped | blanked, m.tails);
            let (block, valid) = input.block(simd, index * BLOCK);
            written.push_kept(block.set(blanked, b' '), !dropped & valid);
        }
        *out = written;
    }
}

/// The characters that might be blank, going by their first byte. It spares most scripts the look-up.
#[inline(always)]
fn blank_leads<S: Simd>(text: &Text<S>) -> u64 {
    text.leads & (text.block.is(0xC2) | text.block.within(0xE1, 0xE3) | text.block.is(0xEF))
}
