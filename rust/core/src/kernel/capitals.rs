//! `title`, `sentence` and `capitalize`: masks find the starts, and the map pass changes the case.

use once_cell::race::OnceBox;

use super::Scratch;
use super::map::{self, CharMap, Entry, Mapping};
use crate::chars::{Class, chars};
use crate::ops::case::{Capitals, Case, DOT_ABOVE, two_letters};
use crate::scan::masks::{Forward, TextBlock, ascii_spaces, split};
use crate::simd::{BLOCK, Block, Level, Simd, bits, dispatch};
use crate::{Fault, Tile};

pub struct CapitalsPass(pub Capitals);

impl CapitalsPass {
    pub(super) fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        // One more mask than blocks lets the map pass read 64 bits from any position.
        let count = input.blocks().len();
        let [starts] = split(&mut scratch.masks, count + 1);
        let mapping = dispatch!(level, simd => self.mapping(simd, input.padded(), starts));
        map::run(level, &mapping, input, out, limit, &mut scratch.texts)
    }

    /// Fills all but the last of `starts` from as many blocks.
    #[inline(always)]
    pub(super) fn mapping<'a, S: Simd>(&self, simd: S, padded: &[u8], starts: &'a mut [u64]) -> Capitalised<'a> {
        static CASES: OnceBox<[CharMap; 2]> = OnceBox::new();
        let cases =
            CASES.get_or_init(|| Box::new([Case::Lower, Case::Title].map(|case| CharMap::new(vec![Box::new(case)]))));
        let count = starts.len() - 1;
        match self.0 {
            Capitals::Words => find_words(simd, padded, &mut starts[..count]),
            style => find_sentences(simd, padded, style == Capitals::Sentences, &mut starts[..count]),
        }
        Capitalised { style: self.0, starts, cases }
    }
}

#[inline(always)]
fn find_words<S: Simd>(simd: S, padded: &[u8], starts: &mut [u64]) {
    let [mut from_word, mut from_apostrophe, mut from_particle, mut from_elision]: [Forward; 4] = Default::default();
    for (index, starts) in starts.iter_mut().enumerate() {
        let text = TextBlock::at(simd, padded, index * BLOCK);
        let [letters, others] = text.classify([Class::LETTER, Class::DIGIT | Class::MARK]);
        let apostrophes = apostrophes(&text);
        let letters = letters & !apostrophes | text.ascii_letters();
        let in_word = from_word.after(letters | others | text.ascii_digits(), text.tails);
        *starts = letters & !in_word;
        // Few blocks have an apostrophe of their own, or one just before or after them.
        let has_none = apostrophes == 0 && !matches!(padded[index * BLOCK + BLOCK], b'\'' | 0xC2 | 0xCA | 0xE2);
        if has_none && from_apostrophe.is_idle() && from_elision.is_idle() {
            from_particle = Forward::default();
            continue;
        }
        *starts &= !from_apostrophe.after(apostrophes & in_word, text.tails);

        let caseless = text.block.caseless();
        let particles = *starts & (caseless.is(b'o') | caseless.is(b'd') | caseless.is(b'l'));
        let names = letters & from_elision.after(apostrophes & from_particle.next(particles), text.tails);
        for at in bits(names) {
            *starts |= u64::from(two_letters(chars(&padded[index * BLOCK + at..]))) << at;
        }
    }
}

/// The first bytes of `'`, `´`, `ʼ` and `’`. The tables of classes have no bit for them.
#[inline(always)]
fn apostrophes<S: Simd>(text: &TextBlock<S>) -> u64 {
    let block = text.block;
    if text.leads == 0 {
        return block.is(b'\'');
    }
    let (second, third) = (text.bytes_after(1), text.bytes_after(2));
    block.is(b'\'')
        | block.is(0xC2) & second.is(0xB4)
        | block.is(0xCA) & second.is(0xBC)
        | block.is(0xE2) & second.is(0x80) & third.is(0x99)
}

#[inline(always)]
fn find_sentences<S: Simd>(simd: S, padded: &[u8], restarts: bool, starts: &mut [u64]) {
    let (mut from_opening, mut from_stop) = (Forward::AT_ROW_START, Forward::default());
    for (index, starts) in starts.iter_mut().enumerate() {
        let text = TextBlock::at(simd, padded, index * BLOCK);
        let [firsts, spaces] = text.classify([Class::LETTER | Class::DIGIT, Class::SPACE]);
        let firsts = firsts | text.ascii_letters() | text.ascii_digits();
        let mut openings = text.ends;
        if restarts {
            let stops = text.block.is(b'.') | text.block.is(b'!') | text.block.is(b'?');
            openings |= (spaces | ascii_spaces(text.block)) & from_stop.next(stops);
        }
        *starts = firsts & from_opening.after(openings, !firsts & !openings);
    }
}

pub(super) struct Capitalised<'a> {
    style: Capitals,
    starts: &'a [u64],
    /// Lower case, then title case.
    cases: &'a [CharMap; 2],
}

impl Capitalised<'_> {
    #[inline(always)]
    fn starts_from(&self, at: usize) -> u64 {
        ((u128::from(self.starts[at / BLOCK + 1]) << 64 | u128::from(self.starts[at / BLOCK])) >> (at % BLOCK)) as u64
    }

    #[inline(always)]
    fn case_at(&self, at: usize) -> &CharMap {
        &self.cases[(self.starts[at / BLOCK] >> (at % BLOCK) & 1) as usize]
    }
}

impl Mapping for Capitalised<'_> {
    #[inline(always)]
    fn map_ascii<S: Simd>(&self, block: Block<S>, at: usize) -> Block<S> {
        let starts = self.starts_from(at);
        block.flip_case(block.within(b'A', b'Z') & !starts | block.within(b'a', b'z') & starts)
    }

    #[inline(always)]
    fn map_pairs<S: Simd>(&self, page: usize, index: Block<S>, at: usize) -> [Block<S>; 2] {
        let (lower, title) = (self.cases[0].map_pairs(page, index, at), self.cases[1].map_pairs(page, index, at));
        [lower[0].with(self.starts_from(at), title[0]), lower[1].with(self.starts_from(at), title[1])]
    }

    #[inline(always)]
    fn is_warm(&self) -> bool {
        self.cases[0].is_warm()
    }

    #[inline(always)]
    fn triple_verdicts<S: Simd>(&self, page: usize, index: Block<S>) -> [u64; 3] {
        [self.cases[0].triple_verdicts(page, index)[0] & self.cases[1].triple_verdicts(page, index)[0], 0, 0]
    }

    #[inline(always)]
    fn peek_attached(&self, _: u32, _: u32) -> Entry {
        Entry::NEEDS_ROW
    }

    fn groups(&self) -> [[u64; 16]; 3] {
        let [lower, title] = self.cases.each_ref().map(CharMap::groups);
        std::array::from_fn(|set| std::array::from_fn(|word| lower[set][word] & title[set][word]))
    }

    fn examine_group(&self, c: char) {
        self.cases.iter().for_each(|case| case.examine_group(c));
    }

    #[inline(always)]
    fn drops_ascii(&self) -> bool {
        false
    }

    #[inline(always)]
    fn peek(&self, code: u32, at: usize) -> Entry {
        self.case_at(at).peek(code, at)
    }

    fn resolve(&self, text: &[u8], at: usize, c: char) -> Entry {
        // Whether the dot stays depends on the case of its letter, not on its own.
        if c == DOT_ABOVE { Entry::NEEDS_ROW } else { self.case_at(at).resolve(text, at, c) }
    }

    fn map_row(&self, row: &str, texts: &mut [String; 2]) {
        texts[0].clear();
        self.style.apply(row, &mut texts[0]);
    }
}
