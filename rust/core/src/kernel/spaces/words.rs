//! Finds the whitespace that goes because of the words around it.
//!
//! Each search reads the tile backwards for what depends on later text, then its masks forwards.

use crate::chars::Class;
use crate::scan::masks::{Backward, Forward, TextBlock};
use crate::simd::{BLOCK, Simd};

/// What the backward reading leaves for the forward one, for one block.
#[derive(Clone, Copy, Default)]
pub struct WordMasks {
    /// The gaps that have what is needed on their right.
    open_gaps: u64,
    /// The characters that could be what is needed on the left.
    lefts: u64,
    /// The rest of a character: its later bytes and its marks.
    attached: u64,
    /// Letters, digits and underscores.
    word: u64,
    /// What can stand between those in one whitespace-delimited word.
    filler: u64,
}

/// Marks in `dropped` the `spaces` between single letters. All three have a mask for each block of `padded`.
#[inline(always)]
pub fn join_initials<S: Simd>(simd: S, padded: &[u8], spaces: &[u64], dropped: &mut [u64], masks: &mut [WordMasks]) {
    let [mut to_word, mut to_initial]: [Backward; 2] = Default::default();
    for (index, (m, &gaps)) in masks.iter_mut().zip(spaces).enumerate().rev() {
        let text = TextBlock::at(simd, padded, index * BLOCK);
        let classes = [Class::MARK, Class::LETTER | Class::DIGIT, Class::CASED_LETTER];
        let [marks, word, cased] = text.classify(classes);
        (m.lefts, m.attached) = (cased | text.ascii_letters(), text.tails & !gaps | marks);
        m.word = word | m.lefts | text.ascii_digits() | text.block.is(b'_');
        m.filler = !(gaps | text.ends | m.word);
        let last_in_word = m.lefts & !to_word.before(m.word, m.filler);
        m.open_gaps = gaps & to_initial.before(last_in_word, gaps);
    }
    let [mut from_word, mut from_initial, mut along_gap]: [Forward; 3] = Default::default();
    for (m, dropped) in masks.iter().zip(dropped) {
        let first_in_word = m.lefts & !from_word.after(m.word, m.filler);
        let start = m.open_gaps & from_initial.after(first_in_word, m.attached);
        *dropped = start | m.open_gaps & along_gap.after(start, m.open_gaps & !start);
    }
}

/// Marks the first byte of each run of `blanks` between digits as blanked, and the other `blanks` as dropped.
#[inline(always)]
pub fn separate_digits<S: Simd>(
    simd: S,
    padded: &[u8],
    blanks: &[u64],
    (dropped, blanked): (&mut [u64], &mut [u64]),
    masks: &mut [WordMasks],
) {
    let mut to_digit = Backward::default();
    for (index, (m, &gaps)) in masks.iter_mut().zip(blanks).enumerate().rev() {
        let text = TextBlock::at(simd, padded, index * BLOCK);
        let [marks, digits] = text.classify([Class::MARK, Class::DIGIT]);
        (m.lefts, m.attached) = (digits | text.ascii_digits(), text.tails & !gaps | marks);
        m.open_gaps = gaps & to_digit.before(m.lefts, gaps);
    }
    let mut from_digit = Forward::default();
    for ((m, gaps), (dropped, blanked)) in masks.iter().zip(blanks).zip(dropped.iter_mut().zip(blanked)) {
        *blanked = m.open_gaps & from_digit.after(m.lefts, m.attached);
        *dropped = gaps & !*blanked;
    }
}
