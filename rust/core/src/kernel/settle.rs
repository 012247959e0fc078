//! Finds the characters of a block that simply stay or simply go, and so need no splicing.
//!
//! Every mask here marks first bytes. What goes must lie wholly in the block.

use super::map::Mapping;
use super::masks::Text;
use super::triples::{Groups, Triples};
use crate::chars::decode_first;
use crate::simd::{AsciiTable, BLOCK, Simd, bits, first_bits};

/// The accents among `others` that go from an ASCII letter.
#[inline(always)]
pub fn accents<S: Simd>(mapping: &impl Mapping, text: &Text<S>, others: u64) -> u64 {
    let accents = others & text.block.is(0xCC) & text.ascii_letters() << 1 & text.tails >> 1;
    let mut gone = 0;
    for offset in bits(accents) {
        let bytes = text.from(offset - 1);
        gone |=
            u64::from(mapping.peek_attached(bytes[0].into(), 0x300 | u32::from(bytes[2] & 0x3F)).is_gone()) << offset;
    }
    gone
}

/// The three-byte characters that stay, and those that go. `groups` keeps `Mapping::groups` as tables.
#[inline(always)]
pub fn triples<S: Simd>(
    mapping: &impl Mapping,
    text: &Text<S>,
    at: usize,
    groups: &mut Option<[AsciiTable; 3]>,
) -> (u64, u64) {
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
    (same, gone & first_bits(BLOCK - 2))
}

#[inline(always)]
fn code_at<S: Simd>(text: &Text<S>, offset: usize) -> u32 {
    let bytes = text.from(offset);
    u32::from(bytes[0] & 0x0F) << 12 | u32::from(bytes[1] & 0x3F) << 6 | u32::from(bytes[2] & 0x3F)
}
