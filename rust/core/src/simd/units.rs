//! Between UTF-8 and the code units of one or two bytes that Python keeps text in.

use fearless_simd::{prelude::*, u8x64, u32x16};

use super::{BLOCK, Block, Simd, first_bits};

/// How many units `encode` takes at once.
pub const ENCODED_UNITS: usize = 16;

/// The UTF-8 of the first `count` units of `units`, which have one byte each or two, and its length.
/// `None` if one is a surrogate.
#[inline(always)]
pub fn encode<S: Simd>(units: Block<S>, have_two: bool, count: usize) -> Option<(Block<S>, usize)> {
    let simd = units.simd();
    static SPREADS: [[u8; BLOCK]; 2] = {
        let (mut spreads, mut unit) = ([[u8::MAX; BLOCK]; 2], 0);
        while unit < ENCODED_UNITS {
            spreads[0][4 * unit] = unit as u8;
            (spreads[1][4 * unit], spreads[1][4 * unit + 1]) = (2 * unit as u8, 2 * unit as u8 + 1);
            unit += 1;
        }
        spreads
    };
    let spread = u8x64::from_slice(simd, &SPREADS[usize::from(have_two)]);
    let codes: u32x16<S> = simd.swizzle_dyn_precise_u8x64(units.0, spread).bitcast();
    if ((codes >> 11).simd_eq(0xD800 >> 11).to_bitmask() & first_bits(count)) != 0 {
        return None;
    }
    // The bytes that a character lacks are 0xFF.
    let (one, two) = (codes | 0xFFFF_FF00, codes >> 6 | (codes & 0x3F) << 8 | 0xFFFF_80C0);
    let three = codes >> 12 | (codes >> 6 & 0x3F) << 8 | (codes & 0x3F) << 16 | 0xFF80_80E0;
    let bytes = simd.select_u32x16(codes.simd_lt(0x80), one, simd.select_u32x16(codes.simd_lt(0x800), two, three));
    let bytes = Block(bytes.bitcast());
    let keep = !bytes.is(0xFF) & first_bits(4 * count);
    Some((bytes.packed(keep), keep.count_ones() as usize))
}

/// The code points of a block, as the least units that hold them all.
pub enum Decoded<S: Simd> {
    Latin1(Block<S>),
    /// Two bytes each, the low one first.
    Wide([Block<S>; 2]),
}

/// The code points in the first `len` bytes of `text`, and their number. `None` if one has four bytes.
#[inline(always)]
pub fn decode<S: Simd>(text: Block<S>, len: usize) -> Option<(Decoded<S>, usize)> {
    let (simd, within) = (text.simd(), first_bits(len));
    if text.at_least(0xF0) & within != 0 {
        return None;
    }
    let (first, second, third) = (text.0, text.0.slide::<1>(text.0), text.0.slide::<2>(text.0));
    let (starts, leads, long_leads) = (!text.within(0x80, 0xBF) & within, text.at_least(0xC0), text.at_least(0xE0));
    let low = text.blend(leads, first << 6 | second & 0x3F).blend(long_leads, second << 6 | third & 0x3F);
    let (low, count) = (low.packed(starts), starts.count_ones() as usize);
    if text.at_least(0xC4) & within == 0 {
        return Some((Decoded::Latin1(low), count));
    }
    let high =
        Block(u8x64::splat(simd, 0)).blend(leads, first >> 2 & 7).blend(long_leads, first << 4 | second >> 2 & 15);
    let halves = simd.interleave_u8x64(low.0, high.packed(starts).0);
    Some((Decoded::Wide([Block(halves.0), Block(halves.1)]), count))
}
