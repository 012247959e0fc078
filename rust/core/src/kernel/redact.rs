//! `redact` on a tile. Masks pick the few places that each search must be asked about.
//!
//! A mask here is 128 bits, of a block and the next, so that `>> 4` marks what stands four bytes before something.

use std::ops::Range;

use super::Scratch;
use super::mend::Suspects;
use crate::ops::redact::{NAME_ENDING, Redact, Search};
use crate::scan::masks::{TextBlock, split};
use crate::simd::{AsciiTable, BLOCK, Level, Simd, dispatch};
use crate::{Fault, Tile};

/// For each search, in its order, the places in one block.
type Places = [u64; Search::COUNT];

pub struct RedactPass {
    op: Redact,
    /// All ones for the searches that the operation makes.
    wanted: Places,
    /// The names of secrets are dealt into eight groups. For each of the last four places in a name, a table gives the
    /// groups that may have a byte there.
    name_endings: [AsciiTable; NAME_ENDING + 1],
}

/// The kinds of byte that a search looks more than three bytes ahead for.
#[derive(Clone, Copy, Default)]
struct Kinds {
    digits: u64,
    letters: u64,
    dots: u64,
    colons: u64,
    equals: u64,
}

impl Kinds {
    #[inline(always)]
    fn of<S: Simd>(text: &TextBlock<S>) -> Self {
        Self {
            digits: text.ascii_digits(),
            letters: text.ascii_letters(),
            dots: text.block.is(b'.'),
            colons: text.block.is(b':'),
            equals: text.block.is(b'='),
        }
    }
}

impl RedactPass {
    pub fn new(op: Redact) -> Self {
        let mut wanted = [0; Search::COUNT];
        op.searches().for_each(|search| wanted[search as usize] = u64::MAX);
        let mut tables = [[0_u8; 128]; NAME_ENDING + 1];
        for name in op.secret_names() {
            // Names with the same last letter share a group, so that few chance mixtures fit one.
            let group = 1 << (name[name.len() - 1] % 8);
            for (table, back) in tables.iter_mut().rev().zip(1..) {
                let fits =
                    |byte: u8| name.len().checked_sub(back).is_none_or(|at| name[at].eq_ignore_ascii_case(&byte));
                (0..128).filter(|&byte| fits(byte)).for_each(|byte| table[usize::from(byte)] |= group);
            }
        }
        Self { op, wanted, name_endings: tables.map(AsciiTable::new) }
    }

    pub(super) fn run(
        &self,
        level: Level,
        input: &Tile,
        out: &mut Tile,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<(), Fault> {
        let count = input.blocks().len();
        let [suspects, ends] = split(&mut scratch.masks, count + 1);
        let places = &mut scratch.places;
        places.resize(count, [0; Search::COUNT]);
        dispatch!(level, simd => {
            // Backwards, so that the next block is known.
            let mut next = Kinds::default();
            for index in (0..count).rev() {
                let text = TextBlock::at(simd, input.padded(), index * BLOCK);
                let here = Kinds::of(&text);
                places[index] = self.places(&text, here, next);
                suspects[index] = places[index].iter().zip(self.wanted).fold(0, |any, (mask, wanted)| any | mask & wanted);
                ends[index] = text.ends;
                next = here;
            }
        });
        Suspects { suspects, ends }.mend(input, out, limit, &mut scratch.texts[0], |start, text, result| {
            let first_place = |search, among: Range<usize>| {
                Some(first_in(places, search, start + among.start..start + among.end)? - start)
            };
            self.op.mask(text, &first_place, result);
            true
        })
    }

    #[inline(always)]
    fn places<S: Simd>(&self, text: &TextBlock<S>, here: Kinds, next: Kinds) -> Places {
        let both = |kind: fn(Kinds) -> u64| u128::from(kind(next)) << 64 | u128::from(kind(here));
        let digits = both(|kinds| kinds.digits);
        let letters = both(|kinds| kinds.letters);
        let dots = both(|kinds| kinds.dots);
        let colons = both(|kinds| kinds.colons);
        let two_digits = digits & digits >> 1;
        let four_digits = two_digits & two_digits >> 2;
        // What has one of `marks` so many bytes after it, or up to three more.
        let near = |marks: u128, least: u32| {
            let two = marks | marks >> 1;
            (two | two >> 2) >> least
        };
        let word_starts = !((here.digits | here.letters) << 1);
        let (first, second, third) = (text.block, text.bytes_after(1), text.bytes_after(2));

        let mut places = [0; Search::COUNT];
        let mut set = |search: Search, mask: u64| places[search as usize] = mask;
        set(Search::UrlPassword, here.colons & second.is(b'/') & third.is(b'/'));
        set(
            Search::Bearer,
            first.caseless().is(b'b') & third.caseless().is(b'a') & text.bytes_after(3).caseless().is(b'r'),
        );
        set(Search::Jwt, first.is(b'e') & second.is(b'y') & third.is(b'J'));
        set(Search::Email, first.is(b'@') | first.is(b'%') & second.is(b'4') & third.is(b'0'));
        set(Search::InternationalPhone, first.is(b'+') & (second.within(b'1', b'9') | second.is(b'(')));
        set(Search::Iban, word_starts & (letters & letters >> 1 & two_digits >> 2) as u64);
        set(Search::Card, word_starts & (four_digits & four_digits >> 5 & digits >> 10 & digits >> 12) as u64);
        let local_numbers = two_digits & digits >> 2 & !(digits | letters) >> 3 & four_digits >> 4 & !digits >> 8;
        set(Search::AmericanPhone, word_starts & local_numbers as u64);

        let inner_dots = dots & digits >> 1;
        set(Search::Ipv4, (inner_dots & near(inner_dots & near(inner_dots, 2), 2)) as u64);
        // A date and time has up to three colons in a row.
        let four_colons = (0..3).fold(colons, |later, _| colons & near(later, 2));
        set(Search::Ipv6, (colons & colons >> 1 | four_colons) as u64);

        let [before_ending, ending @ ..] = &self.name_endings;
        let groups =
            first.look_up(&ending[0]).common_bits(second.look_up(&ending[1])).common_bits(third.look_up(&ending[2]));
        // What stands before the block's first byte is not known, and a byte outside ASCII is in no table.
        let unknown = 1 | first.at_least(0x80) << 1;
        let names = groups.meets(first.delayed().look_up(before_ending)) | groups.has_any(0xFF) & unknown;
        let separators = colons | both(|kinds| kinds.equals);
        set(Search::NamedSecret, names & ((near(separators, 0) & !letters) >> NAME_ENDING) as u64);
        places
    }
}

#[inline(always)]
fn first_in(places: &[Places], search: Search, among: Range<usize>) -> Option<usize> {
    let mut at = among.start;
    while at < among.end {
        let mask = places[at / BLOCK][search as usize] >> (at % BLOCK);
        if mask != 0 {
            return Some(at + mask.trailing_zeros() as usize).filter(|&at| at < among.end);
        }
        at = (at / BLOCK + 1) * BLOCK;
    }
    None
}
