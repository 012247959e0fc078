//! Text made ready for matching: folded, with the positions where a match may start or end.

use super::rules::{APOSTROPHE, FOLDS, LOOSE, Rules, WORD};
use crate::chars::decode_first;
use crate::scan::masks::{Forward, TextBlock};
use crate::simd::{BLOCK, Level, bits, dispatch, first_bits};
use crate::tile::window;
use crate::{End, Row, Tile};

#[derive(Default)]
pub struct Subject {
    /// A copy of a single value, for its padding.
    given: Tile,
    folded: Tile,
    /// A bit for each position that is between characters and not inside a word, the end included.
    pub(super) cuts: Vec<u64>,
    /// The positions where an entry might start, going by one byte.
    pub(super) firsts: Vec<u64>,
    /// After each character that folding gave another length: the position here, and in the given text.
    shifts: Vec<(usize, usize)>,
}

impl Subject {
    /// Prepares one value, which is in NFC.
    pub fn prepare(&mut self, rules: &Rules, text: &str, level: Level) {
        let mut given = std::mem::take(&mut self.given);
        given.truncate(0);
        given.push(text.as_bytes());
        match self.fold_in_place(rules, given.row(0..text.len()), level) {
            Some(_) => self.prepare_any(rules, text),
            None => self.close(),
        }
        self.given = given;
    }

    /// Prepares the rows, in NFC, before the first that folding resizes. Returns their bytes.
    pub fn prepare_rows(&mut self, rules: &Rules, rows: Row, level: Level) -> usize {
        if let Some(stuck) = self.fold_in_place(rules, rows, level) {
            let last_end = rows.text()[..stuck].iter().rposition(|&byte| byte >= End::LEAST);
            self.folded.truncate(last_end.map_or(0, |end| end + 1));
        }
        self.close();
        self.folded.len()
    }

    fn clear(&mut self) {
        self.folded.truncate(0);
        self.cuts.clear();
        self.firsts.clear();
        self.shifts.clear();
    }

    fn close(&mut self) {
        let end = self.folded.len();
        self.cuts.resize(end / BLOCK + 1, 0);
        self.cuts[end / BLOCK] = self.cuts[end / BLOCK] & first_bits(end % BLOCK) | 1 << (end % BLOCK);
        self.cuts.push(0);
        self.firsts.resize(end / BLOCK + 1, u64::MAX);
        self.firsts[end / BLOCK] &= first_bits(end % BLOCK);
    }

    /// Folds a block at a time. Returns the position of a character that it cannot do so with.
    fn fold_in_place(&mut self, rules: &Rules, given: Row, level: Level) -> Option<usize> {
        self.clear();
        let room = self.folded.room(given.len);
        let stuck = dispatch!(level, simd => {
            let (mut from_word, mut changed) = (Forward::default(), None::<(usize, char)>);
            for at in (0..given.len).step_by(BLOCK) {
                let (text, within) = (TextBlock::at(simd, given.padded, at), first_bits(given.len - at));
                let [mut word, apostrophes, folds, loose] = rules.chars.find(&text, [WORD, APOSTROPHE, FOLDS, LOOSE]);
                let folded = text.block.flip_case(folds & !text.leads);
                folded.store(window(room, at));
                // The last character of the block before may reach into this one.
                changed.take().map(|(at, c)| c.encode_utf8(&mut room[at..]));
                let (mut firsts, mut stuck) = (folded.look_up(&rules.firsts[0]).is(1), None);
                if text.leads != 0 {
                    firsts |= text.leads & (folds | folded.flip(0x80).look_up(&rules.firsts[1]).is(1));
                }
                for offset in bits(folds & text.leads & within) {
                    let given = decode_first(text.from(offset));
                    let Some(c) = given.map(|c| rules.key(c)).filter(|c| Some(c.len_utf8()) == given.map(char::len_utf8)) else {
                        stuck = Some(at + offset);
                        break;
                    };
                    c.encode_utf8(&mut room[at + offset..]);
                    changed = Some((at + offset, c));
                }
                for offset in bits(apostrophes & within) {
                    let c = decode_first(&given.text()[at + offset..]);
                    word |= u64::from(c.is_some_and(|c| rules.is_inner_apostrophe(c, given.text(), at + offset))) << offset;
                }
                word &= !loose;
                self.firsts.push(firsts);
                self.cuts.push(!(text.tails | word & from_word.after(word, text.tails)));
                if stuck.is_some() {
                    return stuck;
                }
            }
            None
        });
        self.folded.advance(given.len);
        stuck
    }

    /// Prepares one value in NFC, a character at a time.
    pub fn prepare_any(&mut self, rules: &Rules, text: &str) {
        self.clear();
        let mut in_word = false;
        for (at, given) in text.char_indices() {
            let (c, here, next) = (rules.key(given), self.folded.len(), at + given.len_utf8());
            let is_part = rules.is_word(given) || rules.is_inner_apostrophe(given, text.as_bytes(), at);
            let is_word = is_part && rules.chars.flags(given) & LOOSE == 0;
            if self.cuts.len() <= here / BLOCK {
                self.cuts.push(0);
            }
            self.cuts[here / BLOCK] |= u64::from(!(in_word && is_word)) << (here % BLOCK);
            in_word = is_word;
            let width = c.encode_utf8(self.folded.room(4)).len();
            self.folded.advance(width);
            if width != given.len_utf8() {
                self.shifts.push((here + width, next));
            }
        }
        self.folded.room(0);
        self.close();
    }

    #[inline(always)]
    pub fn folded(&self) -> &Tile {
        &self.folded
    }

    /// The cuts after position `at`, in order.
    #[inline(always)]
    pub(super) fn cuts_after(&self, at: usize) -> Cuts<'_> {
        Cuts { masks: &self.cuts, index: at / BLOCK, mask: self.cuts[at / BLOCK] & !1 << (at % BLOCK) }
    }

    /// The position in the given text.
    #[inline(always)]
    pub(super) fn given(&self, at: usize) -> usize {
        if self.shifts.is_empty() {
            return at;
        }
        match self.shifts[..self.shifts.partition_point(|&(folded, _)| folded <= at)] {
            [.., (folded, given)] => given + (at - folded),
            [] => at,
        }
    }
}

pub(super) struct Cuts<'a> {
    masks: &'a [u64],
    index: usize,
    mask: u64,
}

impl Iterator for Cuts<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.index += 1;
            self.mask = *self.masks.get(self.index)?;
        }
        let at = self.index * BLOCK + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(at)
    }
}
