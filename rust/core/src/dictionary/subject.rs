//! Text made ready for matching: folded, with the positions where a match may start or end.

use icu_casemap::CaseMapper;

use crate::Tile;
use crate::chars::{CharSet, CharTable, Class};
use crate::simd::{AsciiTable, BLOCK, Block, Level, dispatch, first_bits};
use crate::tile::window;

/// Simple case folding.
#[inline]
fn fold(c: char) -> char {
    static FOLDED: CharTable = CharTable::new();
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    char::from_u32(FOLDED.get(c, |c| CaseMapper::new().simple_fold(c).into()) as u32).unwrap_or(c)
}

/// What counts as the same character, and as a word.
pub struct Rules {
    case_sensitive: bool,
    whole_words: bool,
    delimiters: Option<CharSet>,
    /// Zero for the ASCII characters that are no part of a word.
    ascii_words: AsciiTable,
}

impl Rules {
    pub fn new(case_sensitive: bool, whole_words: bool, delimiters: Option<&str>) -> Self {
        let delimiters =
            delimiters.map(|chars| chars.chars().map(|c| if case_sensitive { c } else { fold(c) }).collect());
        let mut rules = Self { case_sensitive, whole_words, delimiters, ascii_words: AsciiTable::new([0; 128]) };
        rules.ascii_words = AsciiTable::new(std::array::from_fn(|byte| rules.is_word(char::from(byte as u8)).into()));
        rules
    }

    #[inline]
    fn key(&self, c: char) -> char {
        if self.case_sensitive { c } else { fold(c) }
    }

    pub fn whole_words(&self) -> bool {
        self.whole_words
    }

    /// Whether `c` is part of a word wherever it stands.
    #[inline]
    pub fn is_word(&self, c: char) -> bool {
        self.whole_words
            && match &self.delimiters {
                Some(delimiters) => !delimiters.contains(self.key(c)),
                None => Class::of(c).is(Class::LETTER | Class::DIGIT | Class::MARK | Class::UNDERSCORE),
            }
    }

    fn joins_at_apostrophes(&self) -> bool {
        self.whole_words && self.delimiters.is_none()
    }
}

#[derive(Default)]
pub struct Subject {
    folded: Tile,
    /// A bit for each position that is between characters and not inside a word, the end included.
    cuts: Vec<u64>,
    /// After each character that folding gave another length: the position here, and in the given text.
    shifts: Vec<(usize, usize)>,
}

impl Subject {
    pub fn prepare(&mut self, rules: &Rules, text: &str, level: Level) {
        self.folded.truncate(0);
        self.cuts.clear();
        self.shifts.clear();
        if !(text.is_ascii() && self.prepare_ascii(rules, text.as_bytes(), level)) {
            self.folded.truncate(0);
            self.cuts.clear();
            self.prepare_any(rules, text);
        }
        let end = self.folded.len();
        self.cuts.resize(end / BLOCK + 1, 0);
        self.cuts[end / BLOCK] = self.cuts[end / BLOCK] & first_bits(end % BLOCK) | 1 << (end % BLOCK);
    }

    /// False if it met an apostrophe, whose meaning depends on its neighbours.
    fn prepare_ascii(&mut self, rules: &Rules, text: &[u8], level: Level) -> bool {
        self.folded.push(text);
        self.folded.truncate(0);
        let room = self.folded.room(text.len());
        let apostrophes = dispatch!(level, simd => {
            let (mut carry, mut apostrophes) = (0, 0);
            for at in (0..text.len()).step_by(BLOCK) {
                let block = Block::load(simd, window(room, at));
                if !rules.case_sensitive {
                    block.flip_case(block.within(b'A', b'Z')).store(window(room, at));
                }
                let word = !block.look_up(&rules.ascii_words).is(0);
                self.cuts.push(!(word & (word << 1 | carry)));
                carry = word >> 63;
                apostrophes |= block.is(b'\'') & first_bits(text.len() - at);
            }
            apostrophes
        });
        self.folded.advance(text.len());
        apostrophes == 0 || !rules.joins_at_apostrophes()
    }

    fn prepare_any(&mut self, rules: &Rules, text: &str) {
        let is_letter = |c: char| Class::of(rules.key(c)).is(Class::LETTER);
        let (mut in_word, mut after_letter) = (false, false);
        self.folded.room(0);
        for (at, given) in text.char_indices() {
            let (c, here, next) = (rules.key(given), self.folded.len(), at + given.len_utf8());
            let class = Class::of(c);
            let joins = after_letter && class.is(Class::APOSTROPHE) && text[next..].starts_with(is_letter);
            let is_word = rules.is_word(c) || joins && rules.joins_at_apostrophes();
            if self.cuts.len() <= here / BLOCK {
                self.cuts.push(0);
            }
            self.cuts[here / BLOCK] |= u64::from(!(in_word && is_word)) << (here % BLOCK);
            in_word = is_word;
            after_letter = class.is(Class::LETTER) || after_letter && class.is(Class::MARK);
            let width = c.encode_utf8(self.folded.room(4)).len();
            self.folded.advance(width);
            if width != given.len_utf8() {
                self.shifts.push((here + width, next));
            }
        }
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
        match self.shifts[..self.shifts.partition_point(|&(folded, _)| folded <= at)] {
            [.., (folded, given)] => given + (at - folded),
            [] => at,
        }
    }
}

#[derive(Clone)]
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
