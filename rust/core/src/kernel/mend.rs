//! The pass for repairs, which few rows need. Masks find the suspects, and only those go through the definition.

use std::ops::Range;

use super::{Scratch, as_text, within};
use crate::ops::{Clue, MendOp};
use crate::scan::masks::{TextBlock, first_from, split};
use crate::simd::{BLOCK, Level, Simd, dispatch, first_bits};
use crate::{End, Fault, Tile};

impl Clue {
    /// A row that its operation would change has one of these bytes.
    #[inline(always)]
    pub(super) fn bytes<S: Simd>(self, text: &TextBlock<S>) -> u64 {
        let (block, next) = (text.block, text.bytes_after(1));
        let references = || block.is(b'&') & (next.caseless().within(b'a', b'z') | next.is(b'#'));
        match self {
            Self::Reference => references(),
            Self::Markup => references() | block.is(b'<'),
            Self::Garbling => {
                let controls = block.is(0xC2) & !next.at_least(0xA0);
                controls | text.tails & (next.within(0xC0, End::LEAST - 1) | next.is(b' '))
            }
            Self::Emoji => {
                let third = text.bytes_after(2);
                // Of general punctuation only `‼` is one, and of kana and CJK signs `〰`, `〽`, `㊗` and `㊙`.
                let symbols = block.is(0xE2) & (!next.is(0x80) | third.is(0xBC));
                let cjk = block.is(0xE3) & (next.is(0x80) & third.at_least(0xB0) | next.is(0x8A));
                symbols | cjk | block.is(0xEF) & next.is(0xB8) | block.is(0xF0)
            }
        }
    }
}

pub fn run(
    level: Level,
    op: &dyn MendOp,
    input: &Tile,
    out: &mut Tile,
    limit: usize,
    scratch: &mut Scratch,
) -> Result<(), Fault> {
    let count = input.blocks().len();
    let [suspects, ends] = split(&mut scratch.masks, count + 1);
    let clue = op.clue();
    dispatch!(level, simd => for index in 0..count {
        let text = TextBlock::at(simd, input.padded(), index * BLOCK);
        suspects[index] = clue.bytes(&text);
        ends[index] = text.ends;
    });
    Suspects { suspects, ends }.mend(input, out, limit, &mut scratch.texts[0], |_, text, result| op.mend(text, result))
}

/// A mask for each block of a tile, and one more.
pub struct Suspects<'a> {
    pub suspects: &'a mut [u64],
    pub ends: &'a [u64],
}

impl Suspects<'_> {
    /// Copies the tile, with what `mend` makes of each row that has a suspect byte. It is given the row's start and
    /// text, and works as `MendOp::mend`.
    #[inline(always)]
    pub fn mend(
        self,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        result: &mut String,
        mut mend: impl FnMut(usize, &str, &mut String) -> bool,
    ) -> Result<(), Fault> {
        let text = input.text();
        // It ends every search.
        self.suspects[input.blocks().len()] = u64::MAX;
        let mut done = 0;
        let mut at = first_from(self.suspects, 0);
        while at < text.len() {
            let row = self.row_around(at);
            result.clear();
            if text[row.end] == End::Text as u8 && mend(row.start, as_text(&text[row.clone()])?, result) {
                out.push(&text[done..row.start]);
                out.push(result.as_bytes());
                within(out.len(), limit)?;
                done = row.end;
            }
            at = first_from(self.suspects, row.end + 1);
        }
        out.push(&text[done..]);
        Ok(())
    }

    #[inline(always)]
    fn row_around(&self, at: usize) -> Range<usize> {
        let mut index = at / BLOCK;
        let mut earlier = self.ends[index] & first_bits(at % BLOCK);
        while earlier == 0 && index > 0 {
            index -= 1;
            earlier = self.ends[index];
        }
        (index + 1) * BLOCK - earlier.leading_zeros() as usize..first_from(self.ends, at)
    }
}
