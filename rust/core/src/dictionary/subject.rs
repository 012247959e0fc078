//! Text made ready for matching: folded, with the positions where a match may start or end.

use icu_casemap::CaseMapper;

use crate::chars::{CharSet, CharTable, Class, decode_first, decode_last};
use crate::kernel::masks::Forward;
use crate::simd::{AsciiTable, BLOCK, Block, Level, bits, dispatch, first_bits};
use crate::tile::window;
use crate::{End, Tile};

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
    /// One for the ASCII characters that are part of a word.
    ascii_words: AsciiTable,
    /// Zero for the folded ASCII characters that no entry starts with.
    pub(super) firsts: AsciiTable,
}

impl Rules {
    pub fn new(case_sensitive: bool, whole_words: bool, delimiters: Option<&str>) -> Self {
        let delimiters =
            delimiters.map(|chars| chars.chars().map(|c| if case_sensitive { c } else { fold(c) }).collect());
        let mut rules = Self {
            case_sensitive,
            whole_words,
            delimiters,
            ascii_words: AsciiTable::new([0; 128]),
            firsts: AsciiTable::new([1; 128]),
        };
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

    /// `is_word` for the character at `at`, which folds to `c`. An apostrophe between letters is part of their word.
    #[inline]
    fn is_word_at(&self, c: char, text: &[u8], at: usize) -> bool {
        let class = |c| Class::of(self.key(c));
        let mut before = &text[..at];
        let mut earlier = std::iter::from_fn(|| {
            decode_last(before).inspect(|c| before = &before[..before.len() - c.len_utf8()]).map(class)
        });
        self.is_word(c)
            || Class::of(c).is(Class::APOSTROPHE)
                && self.whole_words
                && self.delimiters.is_none()
                && decode_first(&text[at + c.len_utf8()..]).is_some_and(|next| class(next).is(Class::LETTER))
                && earlier.find(|class| !class.is(Class::MARK)).is_some_and(|class| class.is(Class::LETTER))
    }
}

#[derive(Default)]
pub struct Subject {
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
        if self.fold_in_place(rules, text.as_bytes(), level).is_some() {
            self.folded.truncate(0);
            self.cuts.clear();
            self.firsts.clear();
            self.prepare_any(rules, text);
        }
        self.close();
    }

    /// Prepares the rows before the first that needs composing or that folding resizes, and returns their bytes.
    pub fn prepare_rows(&mut self, rules: &Rules, rows: &[u8], level: Level) -> usize {
        if let Some(stuck) = self.fold_in_place(rules, rows, level) {
            self.folded.truncate(rows[..stuck].iter().rposition(|&byte| byte >= End::LEAST).map_or(0, |end| end + 1));
        }
        self.close();
        self.folded.len()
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
    fn fold_in_place(&mut self, rules: &Rules, text: &[u8], level: Level) -> Option<usize> {
        self.folded.truncate(0);
        self.cuts.clear();
        self.firsts.clear();
        self.shifts.clear();
        let room = self.folded.room(text.len());
        let stuck = dispatch!(level, simd => {
            let (mut from_word, mut last, mut changed) = (Forward::default(), [End::Text as u8; BLOCK], None::<(usize, char)>);
            for (index, bytes) in text.chunks(BLOCK).enumerate() {
                let at = index * BLOCK;
                let block = Block::load(simd, bytes.first_chunk().unwrap_or_else(|| {
                    last[..bytes.len()].copy_from_slice(bytes);
                    &last
                }));
                let folded = block.flip_case(if rules.case_sensitive { 0 } else { block.within(b'A', b'Z') });
                folded.store(window(room, at));
                self.firsts.push(folded.look_up(&rules.firsts).within(1, End::LEAST - 1));
                // The last character of the block before may reach into this one.
                changed.take().map(|(at, c)| c.encode_utf8(&mut room[at..]));
                let (tails, mut word, mut stuck) = (block.within(0x80, 0xBF), block.look_up(&rules.ascii_words).is(1), None);
                for offset in bits(block.within(0xC0, End::LEAST - 1) | block.is(b'\'')) {
                    let given = decode_first(&text[at + offset..]).filter(|&c| Class::of(c).is(Class::COMPOSED));
                    let Some(c) = given.map(|c| rules.key(c)).filter(|c| Some(c.len_utf8()) == given.map(char::len_utf8)) else {
                        stuck = Some(at + offset);
                        break;
                    };
                    word |= u64::from(rules.is_word_at(c, text, at + offset)) << offset;
                    c.encode_utf8(&mut room[at + offset..]);
                    changed = Some((at + offset, c));
                }
                self.cuts.push(!(tails | word & from_word.after(word, tails)));
                if stuck.is_some() {
                    return stuck;
                }
            }
            None
        });
        self.folded.advance(text.len());
        stuck
    }

    fn prepare_any(&mut self, rules: &Rules, text: &str) {
        let mut in_word = false;
        for (at, given) in text.char_indices() {
            let (c, here, next) = (rules.key(given), self.folded.len(), at + given.len_utf8());
            let is_word = rules.is_word_at(c, text.as_bytes(), at);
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
