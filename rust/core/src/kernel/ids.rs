//! `extract_id` on a tile: masks find where an ID could start, and the rule checks only those places.

use super::Scratch;
use crate::ops::ids::{IdRule, may_follow};
use crate::scan::masks::{TextBlock, first_from, split};
use crate::simd::{BLOCK, Level, dispatch};
use crate::{End, Tile};

pub fn run(level: Level, rule: &IdRule, input: &Tile, out: &mut Tile, scratch: &mut Scratch) {
    let (count, padded) = (input.blocks().len(), input.padded());
    let [letters, digits, starts] = split(&mut scratch.masks, count + 1);
    let rows = input.rows(level, &mut scratch.ends);
    dispatch!(level, simd => {
        let mut carry = 0;
        for index in 0..count {
            let text = TextBlock::at(simd, padded, index * BLOCK);
            (letters[index], digits[index]) = (text.ascii_letters(), text.ascii_digits());
            starts[index] = !((letters[index] | digits[index]) << 1 | carry);
            carry = (letters[index] | digits[index]) >> 63;
        }
        for (distance, kinds) in rule.opening.iter().enumerate() {
            let [with_letters, with_digits, with_others] = [kinds.letters, kinds.digits, kinds.others].map(|is| u64::from(is).wrapping_neg());
            let fits = |letters: u64, digits: u64| letters & with_letters | digits & with_digits | !(letters | digits) & with_others;
            for (starts, (letters, digits)) in starts.iter_mut().zip(letters.windows(2).zip(digits.windows(2))) {
                *starts &= fits(letters[0], digits[0]) >> distance | fits(letters[1], digits[1]) << 1 << (63 - distance);
            }
        }
        // The last mask ends every search.
        starts[count] = u64::MAX;

        let (starts, mut next_start) = (&*starts, first_from(starts, 0));
        out.fill(simd, input.len(), 0, rows.ranges(), #[inline(always)] |range| {
            let end = End::of(padded[range.end]);
            // Looked for afresh where that takes no loop, since a branch here could not be predicted.
            let &[here, next] = starts[range.start / BLOCK..].first_chunk().expect("there is one mask more");
            let near = ((u128::from(next) << 64 | u128::from(here)) >> (range.start % BLOCK)) as u64;
            if near != 0 {
                next_start = range.start + near.trailing_zeros() as usize;
            } else if next_start < range.start {
                next_start = first_from(starts, range.start);
            }
            while next_start < range.end {
                // The masks know only the letters and digits of ASCII.
                let follows_wide = (0x80..0xC0).contains(&padded[next_start.saturating_sub(1)]);
                if let Some(len) = rule.length_after_opening(&padded[next_start..=range.end])
                    && (!follows_wide || may_follow(&padded[..next_start]))
                {
                    return (&padded[next_start..], len, end);
                }
                next_start = first_from(starts, next_start + 1);
            }
            let end = if end == End::Text { rule.missing } else { end };
            (&padded[range.start..], if end == End::Text { range.len() } else { 0 }, end)
        });
    });
}
