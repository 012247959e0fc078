//! The pass that rewrites characters by table.
//!
//! A block of ASCII is one look-up and one compress, and two-byte characters add a look-up. What
//! is longer, before or after, is spliced in one character at a time, and a row with a character that no table can decide is done again by the operations' definitions.

use super::char_map::Entry;
use super::masks::Text;
use super::pairs::{Pairs, WORTHWHILE_BYTES};
use super::{as_text, within};
use crate::chars::decode_first;
use crate::simd::{BLOCK, Block, Level, Simd, bits, dispatch, first_bits};
use crate::tile::window;
use crate::{End, Fault, Tile};

/// Stands for a byte that goes. Like `LOOK_UP`, it is a byte that UTF-8 never uses.
pub const DROP: u8 = 0xF6;
/// Stands for a character whose result does not fit its place.
pub const LOOK_UP: u8 = 0xF5;

pub trait Mapping {
    /// Maps the ASCII bytes of the block that starts at `at`.
    fn map_ascii<S: Simd>(&self, block: Block<S>, at: usize) -> Block<S>;

    /// The two bytes that each character of `page` becomes, both at the position of its first byte.
    fn map_pairs<S: Simd>(&self, page: u8, index: Block<S>, at: usize) -> [Block<S>; 2];

    /// Whether `map_ascii` ever gives `DROP`.
    fn drops_ascii(&self) -> bool;

    /// The entry for the code point at `at`, as far as it is known.
    fn peek(&self, code: u32, at: usize) -> Entry;

    /// The entry for `c`, which stands at `at` in `text`. If it is not ready, it takes `map_row`.
    fn resolve(&self, text: &[u8], at: usize, c: char) -> Entry;

    /// For a combining `mark` at `at` on an ASCII letter: how many bytes the letter became, and the entry of the two together.
    fn accented(&self, _text: &[u8], _at: usize, _mark: char) -> Option<(usize, Entry)> {
        None
    }

    /// Leaves the row's result in the first of `texts`.
    fn map_row(&self, row: &str, texts: &mut [String; 2]);
}

pub fn run(
    level: Level,
    mapping: &impl Mapping,
    input: &Tile,
    out: &mut Tile,
    limit: usize,
    texts: &mut [String; 2],
) -> Result<(), Fault> {
    let mut at = 0;
    while at < input.len() {
        within(out.len(), limit)?;
        let stuck = match dispatch!(level, simd => map_by_table(simd, mapping, input, at, out)) {
            Ok(next) => {
                at = next;
                continue;
            }
            Err(stuck) => stuck,
        };
        let is_end = |byte: &u8| *byte >= End::LEAST;
        let row_start = |text: &[u8]| text.iter().rposition(is_end).map_or(0, |end| end + 1);
        let (before, after) = input.text().split_at(stuck);
        let end = stuck + after.iter().position(is_end).ok_or(Fault::NotUtf8)?;
        mapping.map_row(as_text(&input.text()[row_start(before)..end])?, texts);
        out.truncate(row_start(out.text()));
        within(out.len() + texts[0].len(), limit)?;
        out.push(texts[0].as_bytes());
        out.push(&input.text()[end..=end]);
        at = end + 1;
    }
    out.truncate(out.len() - (at - input.len()));
    Ok(())
}

/// Maps from `at` while there is text, and room for it. Returns where to go on or, as an error, where
/// a character needs its row.
#[inline(always)]
fn map_by_table<S: Simd>(
    simd: S,
    mapping: &impl Mapping,
    input: &Tile,
    mut at: usize,
    out: &mut Tile,
) -> Result<usize, usize> {
    let room = out.room(input.len() - at + SPLICE_ROOM);
    let (mut written, full) = (0, room.len() - SPLICE_ROOM);
    let (padded, len) = (input.padded(), input.len());
    let drops = mapping.drops_ascii();
    while at < len && written <= full {
        let text = Text::at(simd, padded, at);
        let mut mapped = mapping.map_ascii(text.block, at);
        let (mut others, mut drops, mut step) = (text.leads | mapped.is(LOOK_UP), drops, BLOCK);
        if others != 0
            && len >= WORTHWHILE_BYTES
            && let Some(pairs) = Pairs::of(&text)
        {
            pairs.each_page(
                #[inline(always)]
                |page, leads| {
                    let [first, second] = mapping.map_pairs(page, pairs.index, at);
                    mapped = mapped.with(leads, first).with(leads << 1, second.delayed());
                },
            );
            // A character that runs on into the next block starts that block.
            (drops, step) = (true, BLOCK - (pairs.leads >> 63) as usize);
            others = (others & !pairs.leads | pairs.leads & mapped.is(LOOK_UP)) & first_bits(step);
        }
        // Most scripts of three-byte characters have no case, and pass most tables unchanged.
        if others != 0 {
            let bytes: &[u8; BLOCK + 2] = padded[at..].first_chunk().expect("a tile has a block of padding");
            for offset in bits(others & text.block.within(0xE1, 0xEF)) {
                let [first, second, third] = [0, 1, 2].map(|next| u32::from(bytes[offset + next]));
                let entry = mapping.peek((first & 0x0F) << 12 | (second & 0x3F) << 6 | third & 0x3F, at + offset);
                others ^= u64::from(entry.is_same() & (second & 0xC0 == 0x80) & (third & 0xC0 == 0x80)) << offset;
            }
        }
        if others == 0 && !drops {
            mapped.store(window(room, written));
            (written, at) = (written + BLOCK, at + BLOCK);
        } else if others == 0 {
            written += mapped.compress(!mapped.is(DROP) & first_bits(step), window(room, written));
            at += step;
        } else {
            let keep = !mapped.is(DROP) & first_bits(step) | others;
            let mut ascii = [0; 2 * BLOCK];
            mapped.compress(keep, window(&mut ascii, 0));
            let room = room[written..].first_chunk_mut().expect("there is room");
            let (count, next) = splice(mapping, padded, at, others, keep, &ascii, room);
            written += count;
            match next {
                Ok(end) => at += end.max(step),
                Err(_) => {
                    out.advance(written);
                    return next;
                }
            }
        }
    }
    out.advance(written);
    Ok(at)
}

/// More than a block can grow to, with a power of two to mask positions by.
const SPLICE_ROOM: usize = 512 + BLOCK;

/// Writes the block at `at`: the entries of the characters in `others`, between stretches of `ascii`,
/// which holds the bytes in `keep`. Returns the bytes written, and the offset at which the last
/// entry ends or the position at which it is stuck.
#[inline(always)]
fn splice(
    mapping: &impl Mapping,
    text: &[u8],
    at: usize,
    others: u64,
    keep: u64,
    ascii: &[u8; 2 * BLOCK],
    out: &mut [u8; SPLICE_ROOM],
) -> (usize, Result<usize, usize>) {
    let (mut written, mut copied, mut end) = (0, 0, 0);
    // The masks change nothing, but spare the bounds checks.
    let copy = |out: &mut [u8; SPLICE_ROOM], to: usize, from: usize| {
        out[to & 511..][..BLOCK].copy_from_slice(&ascii[from & 63..][..BLOCK]);
    };
    let bytes: &[u8; BLOCK + 1] = text[at..].first_chunk().expect("a tile has a block of padding");
    for offset in bits(others) {
        let rank = (keep & ((1 << offset) - 1)).count_ones() as usize;
        copy(out, written, copied);
        written += rank - copied;

        let (first, second) = (bytes[offset], bytes[offset + 1]);
        let mut entry = mapping.peek(u32::from(first & 0x1F) << 6 | u32::from(second & 0x3F), at + offset);
        let mut width = 2;
        if !(matches!(first, 0xC2..0xE0) && second & 0xC0 == 0x80 && entry.is_ready()) {
            let Some(c) = decode_first(&text[at + offset..]) else { return (written, Err(at + offset)) };
            (entry, width) = (mapping.peek(c as u32, at + offset), c.len_utf8());
            if !entry.is_ready() {
                entry = mapping.resolve(text, at + offset, c);
                if !entry.is_ready() {
                    let accented = mapping.accented(text, at + offset, c).filter(|&(undone, _)| undone <= written);
                    let Some((undone, both)) = accented else { return (written, Err(at + offset)) };
                    (written, entry) = (written - undone, both);
                }
            }
        }
        out[written & 511..][..8].copy_from_slice(&entry.bytes());
        written += entry.len();
        (copied, end) = (rank + width, offset + width);
    }
    copy(out, written, copied);
    written += (keep & !first_bits(end)).count_ones() as usize;
    (written, Ok(end))
}
