//! Looks up a block's three-byte characters all at once, in two ways.
//!
//! An alphabet such as Devanagari, Thai or kana lies in a page or two of 128 characters, as those of two
//! bytes do. Chinese and Korean spread over hundreds, but there most groups of 64 characters are treated
//! alike throughout, and a bit for each of the 1,024 groups fills just one table.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::masks::TextBlock;
use crate::simd::{AsciiTable, Block, Simd};

/// A set of groups that only grows, and takes no lock.
#[derive(Default)]
pub struct Groups([AtomicU64; 16]);

impl Groups {
    /// The characters in the group of `c`.
    pub fn members(c: char) -> impl Iterator<Item = char> {
        (c as u32 & !63..=c as u32 | 63).filter_map(char::from_u32)
    }

    pub fn insert(&self, c: char) {
        self.0[c as usize >> 12 & 15].fetch_or(1 << (c as usize >> 6 & 63), Relaxed);
    }

    pub fn words(&self) -> [u64; 16] {
        self.0.each_ref().map(|word| word.load(Relaxed))
    }

    pub fn table(words: [u64; 16]) -> AsciiTable {
        AsciiTable::new(words.map(u64::to_le_bytes).as_flattened().try_into().expect("they are 128 bytes"))
    }
}

/// The three-byte characters of a block.
pub struct Triples<'a, S: Simd> {
    text: &'a TextBlock<'a, S>,
    /// Their first bytes. The last may have the others in the next block.
    pub leads: u64,
}

impl<'a, S: Simd> Triples<'a, S> {
    #[inline(always)]
    pub fn of(text: &'a TextBlock<'a, S>) -> Self {
        let has_tails = text.bytes_after(1).within(0x80, 0xBF) & text.bytes_after(2).within(0x80, 0xBF);
        Self { text, leads: text.block.within(0xE0, 0xEF) & has_tails }
    }

    /// The first bytes of those whose group is in a `Groups::table`.
    #[inline(always)]
    pub fn among(&self, groups: &AsciiTable) -> u64 {
        let (byte, bit) = self.text.block.group_with(self.text.bytes_after(1));
        self.leads & byte.look_up(groups).meets(bit)
    }

    /// Those of `leads` that belong to alphabets, if they are enough to pay for `each_page`.
    #[inline(always)]
    pub fn of_alphabets(&self, leads: u64) -> u64 {
        let found = leads & self.leads & (self.text.block.within(0xE0, 0xE1) | self.text.block.is(0xE3));
        if found.count_ones() >= if S::IS_WIDE { 3 } else { 6 } { found } else { 0 }
    }

    /// Each page that occurs among `leads`, with its characters' first bytes, and their index there.
    #[inline(always)]
    pub fn each_page(&self, mut leads: u64, mut visit: impl FnMut(usize, u64, Block<S>)) {
        let second = self.text.bytes_after(1);
        while leads != 0 {
            let bytes = self.text.from(leads.trailing_zeros() as usize);
            let found = leads & self.text.block.is(bytes[0]) & second.within(bytes[1] & !1, bytes[1] | 1);
            let page = usize::from(bytes[0] & 15) << 5 | usize::from(bytes[1] >> 1 & 31);
            visit(page, found, second.index_with(self.text.bytes_after(2)));
            leads &= !found;
        }
    }
}
