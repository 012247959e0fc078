//! The second step of `join_key`: all but letters and digits goes, except for the signs that carry a meaning.
//!
//! Few signs can, going by their neighbours. Masks find those suspects, and only they are shown to the definition.

use once_cell::race::OnceBox;

use crate::Tile;
use crate::ops::key::signs::{self, RESPELT, Verdict};
use crate::scan::classifier::Classifier;
use crate::scan::masks::{Forward, TextBlock, split};
use crate::simd::{AsciiTable, BLOCK, Block, Level, Simd, dispatch, store_positions};
use crate::tile::window;

pub fn run(level: Level, input: &Tile, out: &mut Tile, memory: &mut Vec<u64>) {
    let masks = split(memory, input.blocks().len() + 1);
    let room = out.room(input.len());
    let written = dispatch!(level, simd => edit(simd, input.padded(), masks, room));
    out.advance(written - input.filling());
}

/// Writes the blocks of `padded`, and returns their bytes. There is one mask more of each kind than blocks.
#[inline(always)]
pub fn edit<S: Simd>(simd: S, padded: &[u8], [kept, numbers, suspects]: [&mut [u64]; 3], room: &mut [u8]) -> usize {
    let count = kept.len() - 1;
    static SCREEN: OnceBox<Screen> = OnceBox::new();
    let screen = SCREEN.get_or_init(|| Box::new(Screen::new()));
    // Nothing stands before the first byte, so it is always a suspect.
    let (mut from_before, mut from_time) = (Forward::AT_ROW_START, Forward::default());
    for (index, (kept, (numbers, suspects))) in
        kept[..count].iter_mut().zip(numbers.iter_mut().zip(&mut *suspects)).enumerate()
    {
        let text = TextBlock::at(simd, padded, index * BLOCK);
        *numbers = text.ascii_digits();
        *kept = *numbers | text.block.within(b'a', b'z') | text.block.at_least(0x80);
        let after_time = from_time.after(text.block.look_up(&screen.times).is(1), *numbers);
        let offsets = after_time & text.block.is(b'-') & text.bytes_after(1).within(b'0', b'9');
        *suspects = from_before.next(screen.before_suspects(&text)) | offsets;
        if text.leads != 0 {
            *suspects |= screen.wide_units.find(&text, [1])[0];
        }
    }
    numbers[count] = 0;
    judge(simd, padded, &suspects[..count], kept, numbers);

    let (mut from_number, mut written) = (Forward::default(), 0);
    for (block, (kept, numbers)) in padded.as_chunks().0.iter().zip(kept[..count].iter().zip(numbers.windows(2))) {
        let mut block = Block::load(simd, block);
        for (sign, spelling) in RESPELT {
            block = block.set(block.is(sign), spelling);
        }
        // The last byte of a gap between two numbers becomes a space.
        let spaces = !kept & from_number.after(numbers[0], !kept) & (numbers[0] >> 1 | numbers[1] << 63);
        written += block.set(spaces, b' ').compress(kept | spaces, window(room, written));
    }
    written
}

/// Puts the verdicts on the `suspects` into the masks of what is kept, and of what is part of a number.
#[inline(always)]
fn judge<S: Simd>(simd: S, padded: &[u8], suspects: &[u64], kept: &mut [u64], numbers: &mut [u64]) {
    // They are listed first, since whether a block has one cannot be predicted.
    let (mut places, mut count) = ([0; 2 * BLOCK], 0);
    for (index, &mask) in suspects.iter().enumerate() {
        count += store_positions(simd, mask, (index * BLOCK) as u32, window(&mut places, count));
        if count > BLOCK || index + 1 == suspects.len() {
            judge_places(padded, &places[..std::mem::take(&mut count)], kept, numbers);
        }
    }
}

#[inline(never)]
fn judge_places(padded: &[u8], places: &[u32], kept: &mut [u64], numbers: &mut [u64]) {
    for start in places.iter().map(|&place| place as usize) {
        let (len, stays) = match signs::verdict(padded, start) {
            Some(Verdict::Keep(len)) => (len, true),
            Some(Verdict::Drop(len)) => (len, false),
            None => continue,
        };
        let is_point = stays & matches!(padded[start], b'.' | b',');
        for at in start..start + len {
            let (index, offset) = (at / BLOCK, at % BLOCK);
            kept[index] = kept[index] & !(1 << offset) | u64::from(stays) << offset;
            numbers[index] = numbers[index] & !(1 << offset) | u64::from(is_point) << offset;
        }
    }
}

/// Stands for every byte outside ASCII, and so also for a row's end.
const UNKNOWN: u8 = 0x7F;

type Test = fn(u8) -> bool;

/// What can have a verdict: the byte before it, its first byte, and the two after that.
const PATTERNS: [[Test; 4]; 8] = {
    const ANY: Test = |_| true;
    const DIGIT: Test = |byte| byte.is_ascii_digit();
    const LETTER: Test = |byte| byte.is_ascii_lowercase() || byte == UNKNOWN;
    const GAP: Test = |byte| !byte.is_ascii_alphanumeric();
    const HYPHEN: Test = |byte| byte == b'-';
    [
        [GAP, |byte| byte == b'a', |byte| byte == b'n', |byte| byte == b'd'],
        [LETTER, |byte| matches!(byte, b'+' | b'#'), ANY, ANY],
        // A minus or a leading point.
        [GAP, |byte| matches!(byte, b'-' | b'.'), |byte| DIGIT(byte) || b".$%ip\x7F".contains(&byte), ANY],
        // A grade, at the row's end or before more gaps.
        [LETTER, HYPHEN, |byte| byte == UNKNOWN, ANY],
        [LETTER, HYPHEN, GAP, GAP],
        [DIGIT, |byte| matches!(byte, b'.' | b','), DIGIT, ANY],
        [GAP, |byte| byte == b'(', |byte| !byte.is_ascii_lowercase(), ANY],
        [ANY, |byte| b"$%<>".contains(&byte), ANY, ANY],
    ]
};

/// Finds every place that has a verdict, and few others.
struct Screen {
    /// For each of the four bytes, a bit for each of the `PATTERNS` that it fits.
    fits: [AsciiTable; 4],
    /// A time ends in digits after one of these, and `utc` and `gmt` end in the letters.
    times: AsciiTable,
    wide_units: Classifier,
}

impl Screen {
    fn new() -> Self {
        let table = |flags: &dyn Fn(u8) -> u8| AsciiTable::new(std::array::from_fn(|byte| flags(byte as u8)));
        let fits =
            |place: usize, byte| PATTERNS.iter().fold(0, |bits, pattern| bits << 1 | u8::from(pattern[place](byte)));
        Self {
            fits: [0, 1, 2, 3].map(|place| table(&|byte| fits(place, byte))),
            times: table(&|byte| b":.,tc".contains(&byte).into()),
            wide_units: Classifier::new(|c| signs::is_unit(c).into(), true),
        }
    }

    /// The bytes that stand before a suspect.
    #[inline(always)]
    fn before_suspects<S: Simd>(&self, text: &TextBlock<S>) -> u64 {
        let first_two = self.fits(text, 0).common_bits(self.fits(text, 1));
        first_two.meets(self.fits(text, 2).common_bits(self.fits(text, 3)))
    }

    #[inline(always)]
    fn fits<S: Simd>(&self, text: &TextBlock<S>, place: usize) -> Block<S> {
        text.bytes_after(place).at_most(UNKNOWN).look_up(&self.fits[place])
    }
}
