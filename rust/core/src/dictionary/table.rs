//! The entries, by the hash of their pieces.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use hashbrown::HashTable;

use super::rules::matches_anywhere;
use super::subject::Subject;
use super::{Match, Rules};
use crate::ops::{Texts, compose};
use crate::simd::{AsciiTable, BLOCK, Level, bits};

pub struct Dictionary {
    pub rules: Rules,
    /// The folded keys from their seventeenth byte.
    rests: Vec<u8>,
    slots: HashTable<Slot>,
    /// By hash, four pairs of bits a byte: whether an entry may end here, and whether one may go on.
    filter: Vec<u8>,
    /// Random, so that no text can be made to collide.
    seeds: [u64; 2],
}

#[derive(Clone, Copy)]
struct Slot {
    head: [u8; 16],
    rest: u32,
    len: u32,
    entry: u32,
}

/// A place where the filter lets an entry start, and its first piece.
#[derive(Clone, Copy, Default)]
struct Candidate {
    hash: u64,
    at: u32,
    len: u8,
    signs: u8,
}

const ENDS: u8 = 1;
const GOES_ON: u8 = 2;

/// Up to 16 of the first `len` bytes, filled up with a byte that UTF-8 never uses.
#[inline(always)]
fn first_bytes(padded: &[u8], len: usize) -> u128 {
    static FILLINGS: [u128; 17] = {
        let (mut fillings, mut len) = ([0; 17], 0);
        while len < 16 {
            fillings[len] = u128::MAX << (8 * len);
            len += 1;
        }
        fillings
    };
    u128::from_le_bytes(*padded.first_chunk().expect("the text is padded")) | FILLINGS[len.min(16)]
}

impl Dictionary {
    /// Of keys that match the same text the first counts; `on_repeat` is told its number and the later one's.
    pub fn new<E>(
        rules: Rules,
        keys: &Texts,
        mut on_repeat: impl FnMut(usize, usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let pieces = if rules.whole_words() { keys.bytes() / 4 + keys.len() } else { keys.bytes() };
        let mut this = Self {
            rules,
            rests: Vec::new(),
            slots: HashTable::with_capacity(keys.len()),
            filter: vec![0; (pieces * 2).next_power_of_two().clamp(1 << 14, 1 << 25)],
            seeds: [0, 1].map(|number| RandomState::new().hash_one(number)),
        };
        let (mut subject, level, mut firsts) = (Subject::default(), Level::new(), [0; 256]);
        for (entry, key) in keys.iter().enumerate() {
            subject.prepare(&this.rules, &compose(key), level);
            let (folded, mut hash, mut start) = (subject.folded(), 0, 0);
            firsts[usize::from(folded.padded()[0])] = 1;
            for end in subject.cuts_after(0) {
                hash = this.hash_on(hash, &folded.padded()[start..], end - start);
                let (byte, shift) = this.filter_place(hash);
                this.filter[byte] |= if end == folded.len() { ENDS } else { GOES_ON } << shift;
                start = end;
            }
            if let Some(first) = this.entry_of(hash, folded.padded(), folded.len()) {
                on_repeat(first, entry)?;
                continue;
            }
            let slot = Slot {
                head: first_bytes(folded.padded(), folded.len()).to_le_bytes(),
                rest: this.rests.len() as u32,
                len: folded.len() as u32,
                entry: entry as u32,
            };
            this.slots.insert_unique(hash, slot, |_| unreachable!("the table has room for every key"));
            this.rests.extend_from_slice(folded.text().get(16..).unwrap_or_default());
        }
        this.rules.firsts = [0, 128].map(|from| AsciiTable::new(std::array::from_fn(|byte| firsts[from + byte])));
        Ok(this)
    }

    /// Hashes in the first `len` bytes of `padded`.
    #[inline(always)]
    fn hash_on(&self, mut hash: u64, mut padded: &[u8], mut len: usize) -> u64 {
        loop {
            let bytes = first_bytes(padded, len);
            let product =
                u128::from(bytes as u64 ^ self.seeds[0] ^ hash) * u128::from((bytes >> 64) as u64 ^ self.seeds[1]);
            hash = product as u64 ^ (product >> 64) as u64;
            if len <= 16 {
                return hash;
            }
            (padded, len) = (&padded[16..], len - 16);
        }
    }

    #[inline(always)]
    fn filter_place(&self, hash: u64) -> (usize, u32) {
        ((hash >> 27) as usize & (self.filter.len() - 1), (hash >> 24) as u32 & 6)
    }

    #[inline(always)]
    fn entry_of(&self, hash: u64, padded: &[u8], len: usize) -> Option<usize> {
        let head = first_bytes(padded, len);
        // `HashTable::find` would not be inlined.
        for slot in self.slots.iter_hash(hash) {
            let is_rest_same = || len <= 16 || self.rests[slot.rest as usize..][..len - 16] == padded[16..len];
            if u128::from_le_bytes(slot.head) == head && slot.len as usize == len && is_rest_same() {
                return Some(slot.entry as usize);
            }
        }
        None
    }

    /// The end and number of the longest entry that starts at `start`.
    #[inline(always)]
    fn longest(&self, subject: &Subject, start: usize) -> Option<(usize, usize)> {
        let padded = subject.folded().padded();
        let (mut hash, mut done, mut found) = (0, start, None);
        for end in subject.cuts_after(start) {
            hash = self.hash_on(hash, &padded[done..], end - done);
            let (byte, shift) = self.filter_place(hash);
            let signs = self.filter[byte] >> shift;
            if signs & ENDS != 0 && (!self.rules.cuts_words || self.may_match(subject.folded().text(), start..end)) {
                found = self.entry_of(hash, &padded[start..], end - start).map(|entry| (end, entry)).or(found);
            }
            if signs & GOES_ON == 0 {
                break;
            }
            done = end;
        }
        found
    }

    /// Whether `range` breaks no word, or may do so.
    #[inline(never)]
    fn may_match(&self, text: &[u8], range: Range<usize>) -> bool {
        !(self.rules.is_inside_word(text, range.start) || self.rules.is_inside_word(text, range.end))
            || str::from_utf8(&text[range]).is_ok_and(matches_anywhere)
    }

    /// Shows `take` each match: leftmost, then longest. It returns the position from
    /// which the next may start, or `None` to stop.
    #[inline(always)]
    pub fn find(&self, subject: &Subject, mut take: impl FnMut(Match) -> Option<usize>) {
        let (padded, mut blocks) =
            (subject.folded().padded(), subject.firsts.iter().zip(subject.cuts.windows(2)).enumerate());
        let (filter, mut first_start, mut candidates, mut next) =
            (self.filter.as_slice(), 0, [Candidate::default(); 2 * BLOCK], 0);
        while next < subject.folded().len() {
            let mut count = 0;
            while count < BLOCK / 2
                && let Some((index, (firsts, cuts))) = blocks.next()
            {
                let bytes: &[u8; BLOCK + 16] = padded[index * BLOCK..].first_chunk().expect("the text is padded");
                // Whether a word is in the dictionary cannot be predicted, so the filter is asked without a branch.
                for offset in bits(firsts & cuts[0]) {
                    let len = ((cuts[0] >> 1 >> offset | cuts[1] << (63 - offset)).trailing_zeros() + 1) as usize;
                    let hash = self.hash_on(0, &bytes[offset..], len.min(16));
                    let (byte, shift) = self.filter_place(hash);
                    let signs = filter[byte] >> shift & (ENDS | GOES_ON) | if len > 16 { GOES_ON } else { 0 };
                    candidates[count % (2 * BLOCK)] =
                        Candidate { hash, at: (index * BLOCK + offset) as u32, len: len as u8, signs };
                    count += usize::from(signs != 0);
                }
                next += BLOCK;
            }
            for &Candidate { hash, at, len, signs } in &candidates[..count] {
                let (at, len) = (at as usize, usize::from(len));
                if subject.given(at) >= first_start
                    && let Some((end, entry)) = match signs {
                        ENDS if !self.rules.cuts_words => {
                            self.entry_of(hash, &padded[at..], len).map(|entry| (at + len, entry))
                        }
                        _ => self.longest(subject, at),
                    }
                {
                    let Some(next) = take(Match { range: subject.given(at)..subject.given(end), entry }) else {
                        return;
                    };
                    first_start = next;
                }
            }
        }
    }

    /// Whether the whole subject is an entry.
    pub fn holds(&self, subject: &Subject) -> bool {
        let folded = subject.folded();
        match self.longest(subject, 0) {
            Some((end, _)) => end == folded.len(),
            None => folded.is_empty() && self.entry_of(0, folded.padded(), 0).is_some(),
        }
    }
}
