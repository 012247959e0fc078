//! Bit logic over blocks: which bytes are of what class, and what stands before or after them.
//!
//! A character's class is marked on its first byte only. Its other bytes are in `tails`, which the
//! searches below are told to pass through.

use std::ops::RangeInclusive;

use super::pairs::{Pages, Pairs};
use super::triples::Triples;
use crate::End;
use crate::chars::blanks::WIDE_BLANK_STARTS;
use crate::chars::{Class, decode_first};
use crate::simd::{AsciiTable, BLOCK, Block, Simd, bits};

/// Follows masks from one block into the next.
#[derive(Default)]
pub struct Forward {
    carry: u64,
}

impl Forward {
    /// A search that begins as if just after a row end.
    pub const AT_ROW_START: Self = Self { carry: 1 };

    /// Whether nothing reaches into the next block.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.carry == 0
    }

    /// `after` with nothing to pass through.
    #[inline(always)]
    pub fn next(&mut self, seed: u64) -> u64 {
        seed << 1 | std::mem::replace(&mut self.carry, seed >> 63)
    }

    /// The bytes that follow a `seed` with nothing but `through` between. No byte may be in both.
    #[inline(always)]
    pub fn after(&mut self, seed: u64, through: u64) -> u64 {
        let next = seed << 1 | self.carry;
        let (sum, ran_on) = through.overflowing_add(next & through);
        self.carry = seed >> 63 | u64::from(ran_on);
        next | (sum ^ through)
    }
}

/// Follows masks from one block into the one before.
#[derive(Default)]
pub struct Backward {
    carry: u64,
}

impl Backward {
    /// The bytes that precede a `seed` with nothing but `through` between.
    #[inline(always)]
    pub fn before(&mut self, seed: u64, through: u64) -> u64 {
        // A sum carries only upwards, so this spreads by steps. Runs are short: two steps are nearly always enough.
        let mut found = seed >> 1 | self.carry << 63;
        found |= (found & through) >> 1;
        found |= (found & through) >> 1;
        if (found & through) >> 1 & !found != 0 {
            found = spread_back(found, through);
        }
        self.carry = (seed | found & through) & 1;
        found
    }
}

/// `found`, and each byte that precedes a found byte of `through`, and so on.
#[inline(always)]
pub fn spread_back(mut found: u64, through: u64) -> u64 {
    let mut open = through >> 1;
    for shift in [1, 2, 4, 8, 16, 32] {
        found |= found >> shift & open;
        open &= open >> shift;
    }
    found
}

#[inline(always)]
pub fn ascii_spaces<S: Simd>(block: Block<S>) -> u64 {
    block.is(b' ') | block.within(b'\t', b'\r')
}

/// The first marked position at or after `at`. There is one.
#[inline(always)]
pub fn first_from(masks: &[u64], at: usize) -> usize {
    let (mut index, mut mask) = (at / BLOCK, masks[at / BLOCK] & u64::MAX << (at % BLOCK));
    while mask == 0 {
        index += 1;
        mask = masks[index];
    }
    index * BLOCK + mask.trailing_zeros() as usize
}

/// `N` runs of `len` masks out of `memory`, holding whatever they held.
pub fn split<const N: usize>(memory: &mut Vec<u64>, len: usize) -> [&mut [u64]; N] {
    if memory.len() < N * len {
        memory.resize(N * len, 0);
    }
    let mut parts = memory.chunks_exact_mut(len);
    std::array::from_fn(|_| parts.next().expect("room was made"))
}

/// One block of a tile, with the masks that every pass needs.
pub struct TextBlock<'a, S: Simd> {
    pub block: Block<S>,
    pub ends: u64,
    /// The second and later bytes of characters.
    pub tails: u64,
    /// The first bytes of characters outside ASCII.
    pub leads: u64,
    bytes: &'a [u8],
}

impl<'a, S: Simd> TextBlock<'a, S> {
    /// How many bytes it reads: the block, and the rest of its last character.
    pub const BYTES: usize = BLOCK + 3;

    #[inline(always)]
    pub fn at(simd: S, padded: &'a [u8], at: usize) -> Self {
        // No tile has 4 GiB, and saying so leaves one bounds check of two.
        let at = at as u32 as usize;
        let bytes = &padded[at..at + Self::BYTES];
        let block = Block::load(simd, bytes.first_chunk().expect("it is longer than a block"));
        let (ends, leads) = (block.at_least(End::LEAST), block.within(0xC0, End::LEAST - 1));
        Self { block, ends, tails: block.within(0x80, 0xBF), leads, bytes }
    }

    /// The four bytes from an offset in the block.
    #[inline(always)]
    pub fn from(&self, offset: usize) -> &'a [u8] {
        &self.bytes[offset % BLOCK..][..4]
    }

    /// The block that starts up to three bytes later.
    #[inline(always)]
    pub fn bytes_after(&self, count: usize) -> Block<S> {
        Block::load(self.block.simd(), self.bytes[count..].first_chunk().expect("it is longer than a block"))
    }

    /// The first bytes of nearly all Chinese characters and Hangul syllables: plain letters without case.
    #[inline(always)]
    pub fn ideographs(&self) -> u64 {
        let (block, next) = (self.block, self.bytes_after(1));
        block.within(0xE5, 0xE9)
            | block.within(0xEB, 0xEC)
            | block.is(0xE4) & next.at_least(0xB8)
            | block.is(0xEA) & next.at_least(0xB0)
            | block.is(0xED) & !next.at_least(0x9E)
    }

    /// Few pairs of bytes start a blank outside ASCII, which spares most scripts a look-up.
    #[inline(always)]
    pub fn may_be_wide_blanks(&self) -> u64 {
        let mut found = 0;
        for start in WIDE_BLANK_STARTS {
            let firsts = self.block.is(start.first);
            found |= if let Some(second) = start.second { firsts & self.bytes_after(1).is(second) } else { firsts };
        }
        found
    }

    #[inline(always)]
    pub fn ascii_letters(&self) -> u64 {
        self.block.caseless().within(b'a', b'z')
    }

    #[inline(always)]
    pub fn ascii_digits(&self) -> u64 {
        self.block.within(b'0', b'9')
    }

    /// For each of `classes`, which of the characters outside ASCII are in it.
    #[inline(always)]
    pub fn classify<const N: usize>(&self, classes: [Class; N]) -> [u64; N] {
        static PAGES: Pages<AsciiTable> = Pages::new();
        self.flagged(classes.map(Class::bits), &PAGES, Some(Class::LETTER.bits()), |c| Class::of(c).bits())
    }

    /// For each of `wanted`, which of the characters outside ASCII have such a flag, one of the lowest eight.
    /// `of_ideographs` is what all the `ideographs` have, if they are alike.
    #[inline(always)]
    pub fn flagged<const N: usize>(
        &self,
        wanted: [u64; N],
        pages: &Pages<AsciiTable>,
        of_ideographs: Option<u64>,
        flags_of: impl Fn(char) -> u64,
    ) -> [u64; N] {
        let (mut masks, mut leads) = ([0; N], self.leads);
        let table_of = |page| {
            pages.get(page, |char_at| AsciiTable::new(std::array::from_fn(|index| flags_of(char_at(index)) as u8)))
        };
        if leads != 0
            && let Some(pairs) = Pairs::of(self)
        {
            pairs.each_page(
                #[inline(always)]
                |page, leads| mark_page(&mut masks, wanted, leads, pairs.index.look_up(table_of(page))),
            );
            leads &= !pairs.leads;
        }
        if leads != 0
            && let Some(flags) = of_ideographs
        {
            let ideographs = self.ideographs();
            for (mask, wanted) in masks.iter_mut().zip(wanted) {
                *mask |= if flags & wanted != 0 { ideographs } else { 0 };
            }
            leads &= !ideographs;
        }
        if leads != 0 {
            let triples = Triples::of(self);
            let paged = triples.of_alphabets(leads);
            triples.each_page(
                paged,
                #[inline(always)]
                |page, leads, index| mark_page(&mut masks, wanted, leads, index.look_up(table_of(page))),
            );
            leads &= !paged;
        }
        for at in bits(leads) {
            let flags = decode_first(self.from(at)).map_or(0, &flags_of);
            for (mask, wanted) in masks.iter_mut().zip(wanted) {
                *mask |= u64::from(flags & wanted != 0) << at;
            }
        }
        masks
    }
}

#[inline(always)]
fn mark_page<S: Simd, const N: usize>(masks: &mut [u64; N], wanted: [u64; N], leads: u64, flags: Block<S>) {
    for (mask, wanted) in masks.iter_mut().zip(wanted) {
        *mask |= leads & flags.has_any(wanted as u8);
    }
}

/// The characters that `TextBlock::ideographs` finds.
pub const IDEOGRAPHS: [RangeInclusive<char>; 2] = ['\u{4E00}'..='\u{9FFF}', '\u{AC00}'..='\u{D77F}'];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chars::blanks::BLANKS;
    use crate::simd::out_of_line;

    /// Three blocks of `seed` and of `through`. Long runs of the second cross their edges.
    fn random_masks(rng: &mut fastrand::Rng) -> ([u64; 3], [u64; 3]) {
        let seeds = [0; 3].map(|_| rng.u64(..) & rng.u64(..) & rng.u64(..) & [0, u64::MAX][rng.usize(..2)]);
        (seeds, seeds.map(|seed| !seed & [rng.u64(..), u64::MAX][rng.usize(..2)]))
    }

    fn has(masks: &[u64; 3], at: usize) -> bool {
        masks[at / BLOCK] >> (at % BLOCK) & 1 == 1
    }

    /// Whether the first of `places` that is not in `through` is a seed.
    fn reaches_seed(seeds: &[u64; 3], through: &[u64; 3], mut places: impl Iterator<Item = usize>) -> bool {
        places.find(|&at| !has(through, at)).is_some_and(|at| has(seeds, at))
    }

    #[test]
    fn forward_finds_what_follows_a_seed() {
        for seed in 0..300 {
            let (seeds, through) = random_masks(&mut fastrand::Rng::with_seed(seed));
            let mut search = Forward::default();
            let found = [0, 1, 2].map(|block| search.after(seeds[block], through[block]));
            assert!(
                (0..3 * BLOCK).all(|at| has(&found, at) == reaches_seed(&seeds, &through, (0..at).rev())),
                "{seed}"
            );
        }
    }

    #[test]
    fn backward_finds_what_precedes_a_seed() {
        for seed in 0..300 {
            let (seeds, through) = random_masks(&mut fastrand::Rng::with_seed(seed));
            let mut search = Backward::default();
            let mut found = [2, 1, 0].map(|block| search.before(seeds[block], through[block]));
            found.reverse();
            assert!(
                (0..3 * BLOCK).all(|at| has(&found, at) == reaches_seed(&seeds, &through, at + 1..3 * BLOCK)),
                "{seed}"
            );
        }
    }

    fn first_bit_of(c: char, mask: impl Fn(&TextBlock<fearless_simd::Fallback>) -> u64) -> bool {
        let mut bytes = [0; 2 * BLOCK];
        c.encode_utf8(&mut bytes);
        out_of_line(|simd| mask(&TextBlock::at(simd, &bytes, 0))) & 1 == 1
    }

    #[test]
    fn no_blank_is_missed() {
        assert!(BLANKS.iter().all(|&c| first_bit_of(c, |text| ascii_spaces(text.block) | text.may_be_wide_blanks())));
    }

    #[test]
    fn ideographs_are_those_that_are_listed() {
        let is_listed = |c| IDEOGRAPHS.iter().any(|range| range.contains(&c));
        assert!(('\u{800}'..'\u{10000}').all(|c| first_bit_of(c, |text| text.ideographs()) == is_listed(c)));
    }
}
