//! Builds the 16 bytes of a view: the length, then the text, or its first four bytes and where it is.

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

use fearless_simd::{prelude::*, u8x16, u8x64, u32x4, u32x16};
use textcleanse_core::simd::{bits, first_bits};
use textcleanse_core::{Rows, Tile};

/// The longest text that a view holds itself.
pub const INLINE: usize = 12;

/// The view of the first `len` bytes of `source`, which stand at `offset` in data buffer `buffer`.
#[inline(always)]
pub fn view(source: &[u8], len: usize, buffer: u32, offset: usize) -> u128 {
    /// By length: the bits of a view that hold text.
    static TEXT_BITS: [u128; INLINE + 2] = {
        let mut masks = [(u32::MAX as u128) << 32; INLINE + 2];
        let mut len = 0;
        while len <= INLINE {
            masks[len] = ((1 << (8 * len)) - 1) << 32;
            len += 1;
        }
        masks
    };
    let head = source
        .first_chunk::<INLINE>()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| source.get(at).copied().unwrap_or(0)));
    let [a, b, c, d, rest @ ..] = head;
    let text = u128::from(u32::from_le_bytes([a, b, c, d])) << 32 | u128::from(u64::from_le_bytes(rest)) << 64;
    let place = select_unpredictable(len > INLINE, u64::from(buffer) | (offset as u64) << 32, 0);
    len as u128 | text & TEXT_BITS[len.min(INLINE + 1)] | u128::from(place) << 64
}

/// Writes the views of `rows`, for a copy of their tile at `base` in data buffer `buffer`.
#[inline(always)]
pub fn write_all<S: Simd>(simd: S, rows: Rows, buffer: u32, base: usize, out: &mut [MaybeUninit<u128>]) {
    let (bytes, ends) = (rows.tile.padded(), rows.ends);
    let start_of = |row: usize| if row == 0 { 0 } else { ends[row - 1] as usize + 1 };
    let (groups, _) = out.as_chunks_mut::<4>();
    let (grouped, pick) = (4 * groups.len(), u8x64::from_fn(simd, |at| (at / 16 * 4 + at % 4) as u8));
    let each_row = |row: [u32; 4]| u32x16::block_splat(u32x4::from_slice(simd, &row));
    let (length_bits, offset_bits) = (each_row([u32::MAX, 0, 0, 0]), each_row([0, 0, 0, u32::MAX]));
    let (buffers, header_from) = (each_row([0, 0, buffer, 0]), each_row([0, u32::MAX, 13, 13]));
    let positions = u8x64::from_fn(simd, |at| (at % 16).saturating_sub(4) as u8);
    // Four rows at a time, each read from four bytes before its start; the first four may lack those.
    for (out, ends) in groups.iter_mut().skip(1).zip(ends.get(3..).unwrap_or_default().windows(5).step_by(4)) {
        let text =
            |row: usize| u8x16::from_slice(simd, &bytes[(ends[row] - 3) as usize..(ends[row] - 3) as usize + 16]);
        let text = simd.combine_u8x32(simd.combine_u8x16(text(0), text(1)), simd.combine_u8x16(text(2), text(3)));
        let starts = u32x4::from_slice(simd, &ends[..4]) + 1;
        let lengths = u32x4::from_slice(simd, &ends[1..]) - starts;
        let spread =
            |values: u32x4<S>, pick| simd.swizzle_dyn_within_blocks_u8x64(u32x16::block_splat(values).bitcast(), pick);
        let kept = positions.simd_lt(spread(lengths.min(13), pick & !3));
        let text: u32x16<S> = simd.select_u8x64(kept, text, u8x64::splat(simd, 0)).bitcast();
        let (lengths, offsets): (u32x16<S>, u32x16<S>) =
            (spread(lengths, pick).bitcast(), spread(starts + base as u32, pick).bitcast());
        let views = simd.select_u32x16(
            lengths.simd_ge(header_from),
            lengths & length_bits | offsets & offset_bits | buffers,
            text,
        );
        // SAFETY: four views are sixteen words.
        unsafe { out.as_mut_ptr().cast::<[u32; 16]>().write(*views.as_array()) };
    }
    for row in (0..grouped.min(4)).chain(grouped..out.len()) {
        let start = start_of(row);
        out[row].write(view(&bytes[start..], ends[row] as usize - start, buffer, base + start));
    }
}

/// The bytes in the rows that their views do not hold.
#[inline(always)]
pub fn long_bytes(rows: Rows) -> usize {
    let if_long = |len: u32| if len > INLINE as u32 { len } else { 0 };
    let later = rows.ends.iter().zip(&rows.ends[1..]).map(|(before, end)| if_long(end - before - 1));
    (if_long(rows.ends[0]) + later.sum::<u32>()) as usize
}

/// Copies to `data` only the rows that their views do not hold, and points those views at the copies,
/// for `data` at `base` in their buffer.
#[inline(always)]
pub fn keep_long_rows(rows: Rows, buffer: u32, base: usize, data: &mut Tile, out: &mut [MaybeUninit<u128>]) {
    const STEP: usize = 32;
    let (bytes, room, mut written) = (rows.tile.padded(), data.room(rows.tile.len()), 0);
    // With the end of a row before the first, every row lies between two of these.
    let mut fences = [u32::MAX; 65];
    for (ends, out) in rows.ends.chunks(64).zip(out.chunks_mut(64)) {
        fences[1..=ends.len()].copy_from_slice(ends);
        let is_long = |row: usize| u64::from(fences[row + 1].wrapping_sub(fences[row]) > INLINE as u32 + 1) << row;
        for row in bits((0..64).fold(0, |long, row| long | is_long(row)) & first_bits(ends.len())) {
            let (start, end) = (fences[row].wrapping_add(1) as usize, fences[row + 1] as usize);
            let (head, len) = (&bytes[start..start + STEP], end - start);
            room[written..written + STEP].copy_from_slice(head);
            if len > STEP {
                room[written..written + len].copy_from_slice(&bytes[start..end]);
            }
            out[row].write(view(head, len.max(INLINE + 1), buffer, base + written));
            written += len;
        }
        fences[0] = fences[64];
    }
    data.advance(written);
}
