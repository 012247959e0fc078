//! Finds the characters of a block whose result fits their place, and so needs no splicing.
//!
//! Every mask here marks first bytes. What goes must lie wholly in the block.

use super::map::{DROP, Mapping};
use super::masks::Text;
use super::triples::{Groups, Triples};
use crate::chars::decode_first;
use crate::simd::{AsciiTable, BLOCK, Block, Simd, bits, first_bits};

/// Writes into `mapped` the accents among `others` that are on an ASCII letter, where the two leave room for
/// their result. Returns the block, and which those were.
#[inline(always)]
pub fn accents<S: Simd>(mapping: &impl Mapping, text: &Text<S>, mapped: Block<S>, others: u64) -> (Block<S>, u64) {
    let accents = others & text.block.is(0xCC) & (text.ascii_letters() & !others) << 1 & text.tails >> 1;
    if accents == 0 {
        return (mapped, 0);
    }
    let (mut bytes, mut settled) = ([0; BLOCK], accents);
    mapped.store(&mut bytes);
    for offset in bits(accents) {
        let given = text.from(offset - 1);
        let entry = mapping.peek_attached(given[0].into(), 0x300 | u32::from(given[2] & 0x3F));
        if !entry.is_ready() || entry.undone() > 1 || entry.len() > 2 + entry.undone() {
            settled ^= 1 << offset;
            continue;
        }
        let result = entry.0 & first_bits(8 * entry.len()) | u64::from_le_bytes([DROP; 8]) << (8 * entry.len());
        // Backwards, since a third byte that has no place of its own lands on the second.
        for index in (0..3).rev() {
            bytes[(offset - entry.undone() + index).min(offset + 1) % BLOCK] = (result >> (8 * index)) as u8;
        }
    }
    (Block::load(mapped.simd(), &bytes), settled)
}

/// What `triples` keeps from one block to the next.
#[derive(Default)]
pub struct TripleMemory {
    /// `Mapping::groups` as tables.
    groups: Option<[AsciiTable; 3]>,
    /// How many blocks not to try: where one has only characters that are respelt, so have the next.
    pause: u8,
}

/// The three-byte characters that stay, and those that go.
#[inline(always)]
pub fn triples<S: Simd>(
    mapping: &impl Mapping,
    text: &Text<S>,
    at: usize,
    TripleMemory { groups, pause }: &mut TripleMemory,
) -> (u64, u64) {
    if *pause > 0 {
        *pause -= 1;
        return (0, 0);
    }
    let triples = Triples::of(text);
    let (paged, [mut same, mut gone, mut marks]) = (triples.of_alphabets(u64::MAX), [0; 3]);
    triples.each_page(
        paged,
        #[inline(always)]
        |page, leads, index| {
            let found = mapping.triple_verdicts(page, index);
            (same, gone, marks) = (same | leads & found[0], gone | leads & found[1], marks | leads & found[2]);
        },
    );
    for offset in bits(marks & triples.leads << 3) {
        let entry = mapping.peek_attached(code_at(text, offset - 3), code_at(text, offset));
        (same, gone) = (same | u64::from(entry.is_same()) << offset, gone | u64::from(entry.is_gone()) << offset);
    }

    let mut left = triples.leads & !paged;
    // The tables cost more to fetch than a few characters do to look up, and a first block may be the only one.
    if left != 0 && (groups.is_some() || left.count_ones() > 8 && at > 0) {
        let tables = match groups {
            Some(tables) => tables,
            None => groups.insert(mapping.groups().map(Groups::table)),
        };
        (same, gone) = (same | left & triples.among(&tables[0]), gone | left & triples.among(&tables[1]));
        left &= !(same | gone);
        if left != 0
            && let Some(offset) = bits(left & !triples.among(&tables[2])).next()
            && let Some(c) = decode_first(text.from(offset))
        {
            mapping.examine_group(c);
            *groups = None;
        }
    }
    for offset in bits(left) {
        same |= u64::from(mapping.peek(code_at(text, offset), at + offset).is_same()) << offset;
    }
    *pause = if same | gone == 0 && triples.leads.count_ones() > 3 { 24 } else { 0 };
    (same, gone & first_bits(BLOCK - 2))
}

#[inline(always)]
fn code_at<S: Simd>(text: &Text<S>, offset: usize) -> u32 {
    let bytes = text.from(offset);
    u32::from(bytes[0] & 0x0F) << 12 | u32::from(bytes[1] & 0x3F) << 6 | u32::from(bytes[2] & 0x3F)
}
