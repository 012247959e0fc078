//! Comparing, mapping and compressing the bytes of one block.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};

use super::{BLOCK, Simd, first_bits, out_of_line};

/// A byte for each ASCII character.
pub struct AsciiTable {
    bytes: [u8; 128],
    /// For 16-byte shuffles: each row's changes to its characters, XOR those of the row before.
    steps: [[u8; 16]; 8],
}

impl AsciiTable {
    pub fn new(bytes: [u8; 128]) -> Self {
        let change = |at: usize| bytes[at] ^ at as u8;
        let step = |at: usize| change(at) ^ at.checked_sub(16).map_or(0, change);
        Self { bytes, steps: std::array::from_fn(|row| std::array::from_fn(|column| step(row * 16 + column))) }
    }

    #[inline(always)]
    pub fn get(&self, ascii: u8) -> u8 {
        self.bytes[usize::from(ascii & 0x7F)]
    }
}

/// As scalar code a step is 64 times as long, and inlining it everywhere would slow the build.
macro_rules! shared_if_scalar {
    ($step:expr) => {
        if S::IS_SCALAR { out_of_line(|_| $step) } else { $step }
    };
}

/// 64 bytes of text. Masks have one bit for each, the first byte lowest.
#[derive(Clone, Copy)]
pub struct Block<S: Simd>(pub(super) u8x64<S>);

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub fn load(simd: S, bytes: &[u8; BLOCK]) -> Self {
        Self(u8x64::from_slice(simd, bytes))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.simd
    }

    #[inline(always)]
    pub fn store(self, out: &mut [u8; BLOCK]) {
        self.0.store_slice(out);
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> u64 {
        shared_if_scalar!(self.0.simd_eq(byte).to_bitmask())
    }

    #[inline(always)]
    pub fn at_least(self, byte: u8) -> u64 {
        shared_if_scalar!(self.0.simd_ge(byte).to_bitmask())
    }

    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> u64 {
        shared_if_scalar!((self.0 - low).simd_le(high - low).to_bitmask())
    }

    #[inline(always)]
    pub fn differs(self, other: Self) -> u64 {
        shared_if_scalar!(!self.0.simd_eq(other.0).to_bitmask())
    }

    /// The block with ASCII capitals lowered; bytes that are not letters may change too.
    #[inline(always)]
    pub fn caseless(self) -> Self {
        shared_if_scalar!(Self(self.0 | 0x20))
    }

    /// The bytes that have any of `bits`.
    #[inline(always)]
    pub fn has_any(self, bits: u8) -> u64 {
        shared_if_scalar!(!(self.0 & bits).simd_eq(0).to_bitmask())
    }

    /// Seven bits of each two-byte character: the lowest of its first byte here, and six of its second in `next`.
    #[inline(always)]
    pub fn index_with(self, next: Self) -> Self {
        shared_if_scalar!({
            let low = next.0 & 0x3F;
            Self(self.0.simd.select_u8x64((self.0 & 1).simd_eq(0), low, low | 0x40))
        })
    }

    /// Ten bits of each three-byte character, whose second byte is in `next`: the number of a byte in a
    /// table, and one bit of that byte.
    #[inline(always)]
    pub fn group_with(self, next: Self) -> (Self, Self) {
        shared_if_scalar!({
            let simd = self.0.simd;
            let powers = u8x64::from_fn(simd, |at| 1 << (at % 8));
            (Self((self.0 & 15) << 3 | next.0 >> 3 & 7), Self(simd.swizzle_dyn_within_blocks_u8x64(powers, next.0 & 7)))
        })
    }

    /// The bytes that share a bit with those of `other`.
    #[inline(always)]
    pub fn meets(self, other: Self) -> u64 {
        shared_if_scalar!(!(self.0 & other.0).simd_eq(0).to_bitmask())
    }

    #[inline(always)]
    pub fn common_bits(self, other: Self) -> Self {
        shared_if_scalar!(Self(self.0 & other.0))
    }

    /// `limit` in place of each byte above it.
    #[inline(always)]
    pub fn at_most(self, limit: u8) -> Self {
        shared_if_scalar!(Self(self.0.simd.min_u8x64(self.0, u8x64::splat(self.0.simd, limit))))
    }

    /// Each byte one place later.
    #[inline(always)]
    pub fn delayed(self) -> Self {
        shared_if_scalar!(Self(self.0.simd.slide_u8x64::<63>(self.0, self.0)))
    }

    /// `other` in the bytes of `mask`.
    #[inline(always)]
    pub fn with(self, mask: u64, other: Self) -> Self {
        self.blend(mask, other.0)
    }

    /// Each byte with `bits` inverted.
    #[inline(always)]
    pub fn flip(self, bits: u8) -> Self {
        shared_if_scalar!(Self(self.0 ^ bits))
    }

    #[inline(always)]
    pub fn flip_case(self, mask: u64) -> Self {
        self.blend(mask, self.0 ^ 0x20)
    }

    #[inline(always)]
    pub fn set(self, mask: u64, byte: u8) -> Self {
        self.blend(mask, u8x64::splat(self.0.simd, byte))
    }

    #[inline(always)]
    pub(super) fn blend(self, mask: u64, other: u8x64<S>) -> Self {
        shared_if_scalar!({
            let simd = self.0.simd;
            Self(simd.select_u8x64(simd.from_bitmask_mask8x64(mask), other, self.0))
        })
    }

    /// Maps the ASCII bytes and leaves the others.
    #[inline(always)]
    pub fn look_up(self, table: &AsciiTable) -> Self {
        shared_if_scalar!({
            let simd = self.0.simd;
            if S::IS_SCALAR {
                let bytes = self.0.as_array().map(|byte| if byte.is_ascii() { table.get(byte) } else { byte });
                return Self::load(simd, &bytes);
            }
            if S::IS_WIDE || cfg!(target_arch = "aarch64") {
                let (low, high) = table.bytes.split_at(BLOCK);
                let mapped =
                    simd.concat_swizzle_dyn_u8x64(u8x64::from_slice(simd, low), u8x64::from_slice(simd, high), self.0);
                return Self(simd.select_u8x64(self.0.simd_ge(0x80), self.0, mapped));
            }
            // An x86 shuffle reads the low four bits of an index, and gives zero for a negative one. So
            // counting the indices down by rows applies the steps up to each byte's own row, and no further.
            let mut mapped = self.0;
            let mut index: fearless_simd::i8x64<S> = self.0.bitcast();
            for step in &table.steps {
                let step = u8x64::block_splat(u8x16::from_slice(simd, step));
                mapped ^= simd.swizzle_dyn_within_blocks_u8x64(step, index.bitcast());
                index = simd.saturating_sub_i8x64(index, simd.splat_i8x64(16));
            }
            Self(mapped)
        })
    }

    /// The bytes in `keep` side by side, and then any bytes.
    #[inline(always)]
    pub fn packed(self, keep: u64) -> Self {
        let mut bytes = [0; BLOCK];
        self.compress(keep, &mut bytes);
        Self::load(self.simd(), &bytes)
    }

    /// Stores the bytes in `keep` side by side, and returns their number.
    #[inline(always)]
    pub fn compress(self, keep: u64, out: &mut [u8; BLOCK]) -> usize {
        shared_if_scalar!({
            let simd = self.0.simd;
            if S::IS_WIDE {
                Self(compress_register(self.0, keep)).store(out);
            } else if keep == u64::MAX {
                self.store(out);
            } else {
                for (lane, bytes) in self.0.as_array().as_chunks::<16>().0.iter().enumerate() {
                    let (low, high) = ((keep >> (lane * 16)) as u8, (keep >> (lane * 16 + 8)) as u8);
                    let order = [PACK[usize::from(low)], PACK[usize::from(high)] | 0x0808_0808_0808_0808];
                    let order: u8x16<S> = fearless_simd::u64x2::from_slice(simd, &order).bitcast();
                    let packed = simd.swizzle_dyn_within_blocks_u8x16(u8x16::from_slice(simd, bytes), order);
                    for (half, bytes) in packed.as_array().as_chunks::<8>().0.iter().enumerate() {
                        let at = (keep & first_bits(lane * 16 + half * 8)).count_ones() as usize;
                        out[at..at + 8].copy_from_slice(bytes);
                    }
                }
            }
            keep.count_ones() as usize
        })
    }
}

/// A mask of the bytes that, as signed numbers, are below `least`. Where 16 are enough, it spares reading a block.
#[inline(always)]
pub fn signed_below<S: Simd>(simd: S, bytes: &[u8; 16], least: i8) -> u64 {
    u8x16::from_slice(simd, bytes).bitcast::<fearless_simd::i8x16<S>>().simd_lt(least).to_bitmask()
}

/// It merges into its input: on Zen the zeroing form waits for whatever its target register last held.
#[inline(always)]
fn compress_register<S: Simd>(bytes: u8x64<S>, keep: u64) -> u8x64<S> {
    bytes.simd.compress_merge_u8x64(bytes, bytes.simd.from_bitmask_mask8x64(keep), bytes)
}

/// For each mask of eight bytes, the shuffle that packs them.
static PACK: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

/// Stores `base` plus the position of each bit of `mask`, and returns their number.
#[inline(always)]
pub fn store_positions<S: Simd>(simd: S, mask: u64, base: u32, out: &mut [u32; BLOCK]) -> usize {
    let count = mask.count_ones() as usize;
    if S::IS_WIDE && count <= 16 {
        let all = u8x64::from_fn(simd, |at| at as u8);
        let (packed, _) = simd.split_u8x64(compress_register(all, mask));
        let positions = u32x16::from_fn(simd, |at| u32::from(packed[at]));
        (positions + base).store_slice(&mut out[..16]);
    } else {
        // Whole groups are stored whatever the count, which spares a mispredicted branch.
        let mut rest = mask;
        for (group, slots) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for slot in slots {
                *slot = base + rest.trailing_zeros();
                rest &= rest.wrapping_sub(1);
            }
            if count <= group * 4 + 4 {
                break;
            }
        }
    }
    count
}
