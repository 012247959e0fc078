//! The instructions that `fearless_simd` lacks, each with plain code for the CPUs that lack it too.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64 as x86;
use std::mem::MaybeUninit;

use fearless_simd::prelude::*;

use super::{BLOCK, Block, Simd};

/// Asks for the memory `distance` bytes past `start`, which need not be ours.
#[inline(always)]
pub fn prefetch<T>(start: *const T, distance: usize) {
    let address = start.cast::<i8>().wrapping_add(distance);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, and it never faults.
    unsafe {
        x86::_mm_prefetch::<{ x86::_MM_HINT_T0 }>(address);
    }
    let _ = address;
}

/// The position of the bit of `mask` that has `n` below it, or 64 if there is none.
#[inline(always)]
pub fn nth_bit<S: Simd>(simd: S, mask: u64, n: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx2().is_some() {
        // SAFETY: that level includes BMI2.
        return unsafe { x86::_pdep_u64(u64::from(n < BLOCK) << (n % BLOCK), mask) }.trailing_zeros() as usize;
    }
    let _ = simd;
    (0..n.min(BLOCK)).fold(mask, |rest, _| rest & rest.wrapping_sub(1)).trailing_zeros() as usize
}

impl<S: Simd> Block<S> {
    /// Up to a block of `bytes`, and `filling` after them.
    #[inline(always)]
    pub fn load_filled(simd: S, bytes: &[u8], filling: u8) -> Self {
        #[cfg(target_arch = "x86_64")]
        if S::IS_WIDE {
            // SAFETY: only AVX-512 is wide, and this instruction of it reads only the bytes in its mask.
            return Self(unsafe {
                let (filling, mask) = (x86::_mm512_set1_epi8(filling as i8), super::first_bits(bytes.len()));
                x86::_mm512_mask_loadu_epi8(filling, mask, bytes.as_ptr().cast()).simd_into(simd)
            });
        }
        let (mut block, len) = ([filling; BLOCK], bytes.len().min(BLOCK));
        block[..len].copy_from_slice(&bytes[..len]);
        Self::load(simd, &block)
    }

    /// Stores as many bytes as `out` holds, up to a block.
    #[inline(always)]
    pub fn store_first(self, out: &mut [MaybeUninit<u8>]) {
        #[cfg(target_arch = "x86_64")]
        if S::IS_WIDE {
            // SAFETY: only AVX-512 is wide, and this instruction of it writes only the bytes in its mask.
            return unsafe {
                x86::_mm512_mask_storeu_epi8(out.as_mut_ptr().cast(), super::first_bits(out.len()), self.0.into());
            };
        }
        let len = out.len().min(BLOCK);
        // SAFETY: both hold `len` bytes, and a mutable slice overlaps no other.
        unsafe { out.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(self.0.as_array().as_ptr(), len) }
    }
}

/// Fills `out`, which is as long as `bytes`. Where it can, it spares the branches that `memcpy` takes on the length.
#[inline(always)]
pub fn copy_exactly<S: Simd>(simd: S, bytes: &[u8], out: &mut [MaybeUninit<u8>]) {
    assert_eq!(bytes.len(), out.len());
    if S::IS_WIDE && bytes.len() <= 2 * BLOCK {
        let second = bytes.len().saturating_sub(BLOCK);
        Block::load_filled(simd, bytes, 0).store_first(out);
        Block::load_filled(simd, &bytes[second..], 0).store_first(&mut out[second..]);
    } else {
        // SAFETY: the lengths are equal, and a mutable slice overlaps no other.
        unsafe { out.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}
