//! Asks of all the three-byte characters of a block whether they are in a set.
//!
//! Their first two bytes divide them into 1,024 groups of 64. A bit for each group fills one table of
//! the size that a vector looks up, and in Chinese, Japanese and Korean most groups are treated alike throughout.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::masks::Text;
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
pub struct Triples<S: Simd> {
    /// Their first bytes. The last may have the others in the next block.
    pub leads: u64,
    byte: Block<S>,
    bit: Block<S>,
}

impl<S: Simd> Triples<S> {
    #[inline(always)]
    pub fn of(text: &Text<S>) -> Self {
        let (second, third) = (text.bytes_after(1), text.bytes_after(2));
        let leads = text.block.within(0xE0, 0xEF) & second.within(0x80, 0xBF) & third.within(0x80, 0xBF);
        let (byte, bit) = text.block.group_with(second);
        Self { leads, byte, bit }
    }

    /// The first bytes of those whose group is in a `Groups::table`.
    #[inline(always)]
    pub fn among(&self, groups: &AsciiTable) -> u64 {
        self.leads & self.byte.look_up(groups).meets(self.bit)
    }
}
