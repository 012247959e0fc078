//! Bit logic over blocks: which bytes are of what class, and what stands before or after them.
//!
//! A character's class is marked on its first byte only. Its other bytes are in `tails`, which the
//! searches below are told to pass through.

use crate::chars::{Class, decode_first};
use crate::simd::{Block, Simd, bits};
use crate::{End, Tile};

/// Follows masks from one block into the next.
#[derive(Default)]
pub struct Forward {
    carry: u64,
}

impl Forward {
    /// A search that begins as if just after a row end.
    pub const AT_ROW_START: Self = Self { carry: 1 };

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
            let mut open = through >> 1;
            for shift in [1, 2, 4, 8, 16, 32] {
                found |= found >> shift & open;
                open &= open >> shift;
            }
        }
        self.carry = (seed | found & through) & 1;
        found
    }
}

/// One block of a tile, with the masks that every pass needs.
pub struct Text<'a, S: Simd> {
    pub block: Block<S>,
    /// The bytes that are not padding.
    pub valid: u64,
    pub ends: u64,
    /// The second and later bytes of characters.
    pub tails: u64,
    /// The first bytes of characters outside ASCII.
    pub leads: u64,
    bytes: &'a [u8],
}

impl<'a, S: Simd> Text<'a, S> {
    #[inline(always)]
    pub fn at(simd: S, tile: &'a Tile, at: usize) -> Self {
        let (block, valid) = tile.block(simd, at);
        let (high, from_leads, ends) = (block.at_least(0x80), block.at_least(0xC0), block.at_least(End::LEAST));
        let (tails, leads) = (high & !from_leads, from_leads & !ends & valid);
        Self { block, valid, ends: ends & valid, tails, leads, bytes: &tile.padded()[at..] }
    }

    #[inline(always)]
    pub fn ascii_spaces(&self) -> u64 {
        self.block.is(b' ') | self.block.within(b'\t', b'\r')
    }

    #[inline(always)]
    pub fn ascii_letters(&self) -> u64 {
        self.block.caseless().within(b'a', b'z')
    }

    #[inline(always)]
    pub fn ascii_digits(&self) -> u64 {
        self.block.within(b'0', b'9')
    }

    /// For each of `classes`, which of the characters that start at `leads` are in it.
    #[inline(always)]
    pub fn classify<const N: usize>(&self, leads: u64, classes: [Class; N]) -> [u64; N] {
        let mut masks = [0; N];
        for at in bits(leads) {
            let class = decode_first(&self.bytes[at..]).map_or(Class::NONE, Class::of);
            for (mask, wanted) in masks.iter_mut().zip(classes) {
                *mask |= u64::from(class.is(wanted)) << at;
            }
        }
        masks
    }

    /// The characters from byte `at` to the end of its row.
    pub fn chars_from(&self, at: usize) -> impl Iterator<Item = char> + use<'a, S> {
        let mut rest = &self.bytes[at..];
        std::iter::from_fn(move || decode_first(rest).inspect(|c| rest = &rest[c.len_utf8()..]))
    }
}
