//! Finds the three-byte characters of a block that stay or go, and so need no splicing.
//!
//! Every mask here marks first bytes. What goes must lie wholly in the block.

use super::Mapping;
use crate::chars::decode_first;
use crate::scan::masks::TextBlock;
use crate::scan::triples::{Groups, Triples};
use crate::simd::{AsciiTable, BLOCK, Simd, bits, first_bits};

/// Fewer three-byte characters than this are looked up one by one, for less than it costs to fetch the tables.
const LEAST_FOR_GROUPS: u32 = 9;
/// Where a block has this many and all are respelt, so are those of the next blocks, and they are not tried.
const LEAST_FOR_PAUSE: u32 = 4;
const PAUSED_BLOCKS: u8 = 24;

/// What `triples` keeps from one block to the next.
#[derive(Default)]
pub struct TripleMemory {
    /// `Mapping::groups` as tables.
    groups: Option<[AsciiTable; 3]>,
    /// How many more blocks not to try.
    pause: u8,
}

/// The three-byte characters that stay, and those that go.
#[inline(always)]
pub fn triples<S: Simd>(
    mapping: &impl Mapping,
    text: &TextBlock<S>,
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
    // A first block may be the only one.
    if left != 0 && (groups.is_some() || left.count_ones() >= LEAST_FOR_GROUPS && at > 0) {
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
    *pause = if same | gone == 0 && triples.leads.count_ones() >= LEAST_FOR_PAUSE { PAUSED_BLOCKS } else { 0 };
    (same, gone & first_bits(BLOCK - 2))
}

#[inline(always)]
fn code_at<S: Simd>(text: &TextBlock<S>, offset: usize) -> u32 {
    let bytes = text.from(offset);
    u32::from(bytes[0] & 0x0F) << 12 | u32::from(bytes[1] & 0x3F) << 6 | u32::from(bytes[2] & 0x3F)
}
