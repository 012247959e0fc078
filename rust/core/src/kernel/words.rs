//! Finds the whitespace that goes because of the words around it.
//!
//! Each search reads the tile backwards for what depends on later text, then its masks forwards.

use super::masks::{Backward, Forward, Text};
use crate::Tile;
use crate::chars::Class;
use crate::simd::{BLOCK, Level, dispatch};

/// The verdict on one block, and what the backward reading leaves for the forward one.
#[derive(Clone, Copy, Default)]
pub struct WordMasks {
    pub dropped: u64,
    /// What becomes a plain space.
    pub blanked: u64,
    gaps: u64,
    /// The gaps that have what is needed on their right.
    open_gaps: u64,
    /// The characters that could be what is needed on the left.
    lefts: u64,
    tails: u64,
    marks: u64,
    /// Letters, digits and underscores.
    word: u64,
    /// What can stand between those in one whitespace-delimited word.
    filler: u64,
}

fn sized<'a>(masks: &'a mut Vec<WordMasks>, input: &Tile) -> &'a mut [WordMasks] {
    masks.resize(masks.len().max(input.blocks().len()), WordMasks::default());
    &mut masks[..input.blocks().len()]
}

pub fn join_initials<'a>(level: Level, input: &Tile, masks: &'a mut Vec<WordMasks>) -> &'a [WordMasks] {
    let (masks, padded) = (sized(masks, input), input.padded());
    dispatch!(level, simd => {
        let [mut to_word, mut to_initial]: [Backward; 2] = Default::default();
        for (index, m) in masks.iter_mut().enumerate().rev() {
            let text = Text::at(simd, padded, index * BLOCK);
            let classes = [Class::SPACE, Class::MARK, Class::LETTER | Class::DIGIT, Class::CASED_LETTER];
            let [spaces, marks, word, cased] = text.classify(text.leads, classes);
            (m.gaps, m.lefts, m.tails, m.marks) = (spaces | text.ascii_spaces(), cased | text.ascii_letters(), text.tails, marks);
            m.word = word | m.lefts | text.ascii_digits() | text.block.is(b'_');
            m.filler = !(m.gaps | text.ends | m.word);
            let last_in_word = m.lefts & !to_word.before(m.word, m.filler);
            m.open_gaps = m.gaps & to_initial.before(last_in_word, m.gaps | m.tails);
        }
        let [mut from_word, mut from_initial, mut along_gap]: [Forward; 3] = Default::default();
        for m in masks.iter_mut() {
            let first_in_word = m.lefts & !from_word.after(m.word, m.filler);
            let start = m.open_gaps & from_initial.after(first_in_word, m.tails | m.marks);
            (m.dropped, m.blanked) = (start | m.gaps & along_gap.after(start, (m.gaps | m.tails) & !start), 0);
        }
    });
    masks
}

pub fn separate_digits<'a>(level: Level, input: &Tile, masks: &'a mut Vec<WordMasks>) -> &'a [WordMasks] {
    let (masks, padded) = (sized(masks, input), input.padded());
    dispatch!(level, simd => {
        let mut to_digit = Backward::default();
        for (index, m) in masks.iter_mut().enumerate().rev() {
            let text = Text::at(simd, padded, index * BLOCK);
            let [blanks, marks, digits] = text.classify(text.leads, [Class::BLANK, Class::MARK, Class::DIGIT]);
            (m.gaps, m.lefts, m.tails, m.marks) = (blanks | text.ascii_spaces(), digits | text.ascii_digits(), text.tails, marks);
            m.open_gaps = m.gaps & to_digit.before(m.lefts, m.gaps | m.tails);
        }
        let mut from_digit = Forward::default();
        for m in masks.iter_mut() {
            m.blanked = m.open_gaps & from_digit.after(m.lefts, m.tails | m.marks);
            m.dropped = m.gaps & !m.blanked;
        }
    });
    masks
}
