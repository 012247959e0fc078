//! The pass that rewrites characters by table.
//!
//! The tables are made by running the operations' definitions on single characters (`char_map`, `entry`). For each
//! block of 64 bytes, every character takes the first of these routes that fits it:
//!
//! | Route | For | Example under `fold_latin`, `lower` |
//! |---|---|---|
//! | 1. One look-up for the block, and a compress if bytes go | ASCII | `A` to `a` |
//! | 2. One more look-up for each page of 128 characters (`scan::pairs`) | two bytes that become at most two | `É` to `e`, `Ж` to `ж` |
//! | 3. The same for a page, or a bit for each group of 64 (`settle`) | three bytes that stay or go | `東`, `क` |
//! | 4. Its entry is spliced in (`splice`) | a result that does not fit its place | `ệ` to `e` |
//! | 5. It is looked up with its base or its neighbours, and spliced in (`CharMap::resolve`) | marks, and what depends on context | `e` and U+0301; a final `Σ` |
//! | 6. Its whole row goes through the definitions (`Mapping::map_row`) | all that depends on more | three marks on one letter |
//!
//! The tables of routes 2 and 3 are made only once there has been enough such text to pay for them.

mod char_map;
mod entry;
mod memo;
mod settle;

pub use char_map::CharMap;
pub use entry::Entry;

use self::settle::TripleMemory;
use super::{as_text, within};
use crate::chars::decode_first;
use crate::scan::masks::TextBlock;
use crate::scan::pairs::Pairs;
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

    /// Counts a block with wider characters. Returns whether there have been enough to make their tables.
    fn is_warm(&self) -> bool;

    /// The two bytes that each character of `page` becomes, both at the position of its first byte.
    fn map_pairs<S: Simd>(&self, page: usize, index: Block<S>, at: usize) -> [Block<S>; 2];

    /// Where the three-byte characters of `page` stay as they are, where they go, and where they need their base.
    fn triple_verdicts<S: Simd>(&self, page: usize, index: Block<S>) -> [u64; 3];

    /// The entry for a `mark` directly on its `base`, as far as it is known.
    fn peek_attached(&self, base: u32, mark: u32) -> Entry;

    /// The `Groups` of three-byte characters that stay as they are, that go, and that have been examined.
    fn groups(&self) -> [[u64; 16]; 3];

    fn examine_group(&self, c: char);

    /// Whether `map_ascii` ever gives `DROP`.
    fn drops_ascii(&self) -> bool;

    /// The entry for the code point at `at`, as far as it is known.
    fn peek(&self, code: u32, at: usize) -> Entry;

    /// The entry for `c`, which stands at `at` in `text`. If it is not ready, it takes `map_row`.
    fn resolve(&self, text: &[u8], at: usize, c: char) -> Entry;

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
    let (mut written, full, mut memory) = (0, room.len() - SPLICE_ROOM, TripleMemory::default());
    let (padded, len) = (input.padded(), input.len());
    while at < len && written <= full {
        let (read, count) = map_while_ascii(simd, mapping, &padded[..len + BLOCK - 1], at, &mut room[written..]);
        (at, written) = (at + read, written + count);
        // After a block that was not ASCII, the next is seldom so either.
        let until = len.min(at + if read == 0 { 8 * BLOCK } else { 1 });
        while at < until && written <= full {
            match map_block(simd, mapping, padded, at, &mut memory, room, &mut written) {
                Ok(next) => at = next,
                stuck => {
                    out.advance(written);
                    return stuck;
                }
            }
        }
    }
    out.advance(written);
    Ok(at)
}

/// `map_block` for as long as the ASCII table is all it takes: a loop this small keeps its state in registers.
/// Returns the bytes read and written.
#[inline(always)]
fn map_while_ascii<S: Simd>(
    simd: S,
    mapping: &impl Mapping,
    text: &[u8],
    at: usize,
    room: &mut [u8],
) -> (usize, usize) {
    let (drops, mut read, mut written) = (mapping.drops_ascii(), 0, 0);
    for block in text[at..].as_chunks().0 {
        let block = Block::load(simd, block);
        let mapped = mapping.map_ascii(block, at + read);
        let Some(out) = room.get_mut(written..written + BLOCK) else { break };
        if block.within(0xC0, End::LEAST - 1) | mapped.is(LOOK_UP) != 0 {
            break;
        } else if drops {
            written += mapped.compress(!mapped.is(DROP), window(out, 0));
        } else {
            mapped.store(window(out, 0));
            written += BLOCK;
        }
        read += BLOCK;
    }
    (read, written)
}

/// Maps the block at `at` to `written` in `room`, which has `SPLICE_ROOM` from there. Returns as `map_by_table`.
#[inline(always)]
pub fn map_block<S: Simd>(
    simd: S,
    mapping: &impl Mapping,
    padded: &[u8],
    at: usize,
    memory: &mut TripleMemory,
    room: &mut [u8],
    written: &mut usize,
) -> Result<usize, usize> {
    let text = TextBlock::at(simd, padded, at);
    let mut mapped = mapping.map_ascii(text.block, at);
    let (mut others, mut drops, mut step) = (text.leads | mapped.is(LOOK_UP), mapping.drops_ascii(), BLOCK);
    if others != 0 && mapping.is_warm() {
        if let Some(pairs) = Pairs::of(&text) {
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
        if others & text.block.within(0xE0, 0xEF) != 0 {
            let (same, gone) = settle::triples(mapping, &text, at, memory);
            (mapped, drops) = (mapped.set(gone | gone << 1 | gone << 2, DROP), true);
            others &= !(same | gone);
        }
    }
    if others == 0 && !drops {
        mapped.store(window(room, *written));
        *written += BLOCK;
        Ok(at + BLOCK)
    } else if others == 0 {
        *written += mapped.compress(!mapped.is(DROP) & first_bits(step), window(room, *written));
        Ok(at + step)
    } else {
        let keep = !mapped.is(DROP) & first_bits(step) | others;
        let mut ascii = [0; 2 * BLOCK];
        mapped.compress(keep, window(&mut ascii, 0));
        // A mark may take back what its base became.
        let start = written.saturating_sub(Entry::MOST_UNDONE);
        let room = room[start..].first_chunk_mut().expect("there is room");
        let (count, end) = splice(mapping, padded, at, (others, keep), &ascii, room, *written - start);
        *written = start + count;
        Ok(at + end?.max(step))
    }
}

/// More than a block can grow to, with a power of two to mask positions by.
pub const SPLICE_ROOM: usize = 512 + BLOCK;

/// Writes the block at `at` from `written` on: the entries of the characters in `others`, between stretches
/// of `ascii`, which holds the bytes in `keep`. Returns where it stopped writing, and the offset at
/// which the last entry ends or the position at which it is stuck.
#[inline(always)]
fn splice(
    mapping: &impl Mapping,
    text: &[u8],
    at: usize,
    (others, keep): (u64, u64),
    ascii: &[u8; 2 * BLOCK],
    out: &mut [u8; SPLICE_ROOM],
    mut written: usize,
) -> (usize, Result<usize, usize>) {
    let (mut copied, mut end) = (0, 0);
    // The masks change nothing, but spare the bounds checks.
    let copy = |out: &mut [u8; SPLICE_ROOM], to: usize, from: usize| {
        out[to & 511..][..BLOCK].copy_from_slice(&ascii[from & 63..][..BLOCK]);
    };
    let bytes: &[u8; BLOCK + 3] = text[at..].first_chunk().expect("a tile has a block of padding");
    for offset in bits(others) {
        let rank = (keep & ((1 << offset) - 1)).count_ones() as usize;
        copy(out, written, copied);
        written += rank - copied;

        let Some(c) = decode_first(&bytes[offset..offset + 4]) else { return (written, Err(at + offset)) };
        let mut entry = mapping.peek(c as u32, at + offset);
        if !entry.is_ready() {
            entry = mapping.resolve(text, at + offset, c);
            if !entry.is_ready() || entry.undone() > written {
                return (written, Err(at + offset));
            }
            written -= entry.undone();
        }
        out[written & 511..][..8].copy_from_slice(&entry.bytes());
        written += entry.len();
        (copied, end) = (rank + c.len_utf8(), offset + c.len_utf8());
    }
    copy(out, written, copied);
    written += (keep & !first_bits(end)).count_ones() as usize;
    (written, Ok(end))
}
