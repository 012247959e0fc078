//! `sort_words` on a tile whose whitespace is plain spaces.

use std::cmp::Ordering;

use crate::simd::{BLOCK, Block, Level, bits, dispatch, first_bits};
use crate::{End, Tile};

#[derive(Clone, Copy, Default)]
pub struct Word {
    /// Its first bytes as a number, which orders most words without a branch.
    head: u64,
    start: u32,
    len: u32,
}

impl Word {
    #[inline(always)]
    fn at(padded: &[u8], start: usize, len: usize) -> Self {
        let bytes = u64::from_le_bytes(*padded[start..].first_chunk().expect("a tile is padded"));
        Self { head: (bytes & first_bits(8 * len)).swap_bytes(), start: start as u32, len: len as u32 }
    }

    #[inline(always)]
    fn compare(self, other: Self, padded: &[u8]) -> Ordering {
        let text = |word: Self| &padded[word.start as usize..][..word.len as usize];
        self.head.cmp(&other.head).then_with(|| text(self).cmp(text(other)))
    }
}

pub fn run(level: Level, unique: bool, input: &Tile, out: &mut Tile, words: &mut Vec<Word>) {
    let (padded, mut start) = (input.padded(), 0);
    words.clear();
    dispatch!(level, simd => for (at, block) in (0..).step_by(BLOCK).zip(input.blocks()) {
        let block = Block::load(simd, block);
        for end in bits((block.at_least(End::LEAST) | block.is(b' ')) & first_bits(input.len() - at)).map(|offset| at + offset) {
            if end > start {
                words.push(Word::at(padded, start, end - start));
            }
            start = end + 1;
            if padded[end] == b' ' {
                continue;
            }
            words.sort_unstable_by(|a, b| a.compare(*b, padded));
            words.dedup_by(|a, b| unique && a.compare(*b, padded).is_eq());
            for word in words.iter() {
                out.push_padded(simd, &padded[word.start as usize..], word.len as usize);
                out.push(b" ");
            }
            out.truncate(out.len() - usize::from(!words.is_empty()));
            out.push(&[padded[end]]);
            words.clear();
        }
    });
}
