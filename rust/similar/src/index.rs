//! Finds the names that share the rarest features with a value.
//!
//! A feature is a word, a word's first or last letters, or two neighbouring words run together. The last kind stays
//! rare however long the list is, so a fixed number of postings is enough.

use std::ops::Range;

use foldhash::HashMap;

use crate::word::{EMPTY_HASH, Word, hash_on};

/// The postings that are read for one value.
const BUDGET: usize = 600;
/// The letters that stand for a word's start, and for its end.
const AFFIX: usize = 4;
/// Words of these lengths are also found when one letter is wrong. A longer one keeps its start or its end.
const CORRECTED: Range<u16> = 3..13;
const MOST_CORRECTIONS: usize = 6;
/// A word that so many names hold is taken to be spelt right.
const COMMON: u32 = 20;

/// Lists of numbers by hash, in one allocation.
struct Lists {
    places: HashMap<u64, u32>,
    ends: Vec<u32>,
    items: Vec<u32>,
}

#[derive(Default)]
struct ListsBuilder {
    places: HashMap<u64, u32>,
    lengths: Vec<u32>,
    lasts: Vec<u32>,
    /// Each item, after its list.
    pairs: Vec<(u32, u32)>,
}

impl ListsBuilder {
    /// Items come in order. One that is in the list already is left out.
    fn add(&mut self, hash: u64, item: u32) {
        let list = *self.places.entry(hash).or_insert(self.lengths.len() as u32);
        if list as usize == self.lengths.len() {
            self.lengths.push(0);
            self.lasts.push(u32::MAX);
        }
        if std::mem::replace(&mut self.lasts[list as usize], item) != item {
            self.lengths[list as usize] += 1;
            self.pairs.push((list, item));
        }
    }

    fn finish(self) -> Lists {
        // Each starts as its list's start, and moves on as the list is filled.
        let mut ends = self.lengths;
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![0; self.pairs.len()];
        for (list, item) in self.pairs {
            items[ends[list as usize] as usize] = item;
            ends[list as usize] += 1;
        }
        Lists { places: self.places, ends, items }
    }
}

impl Lists {
    fn range(&self, hash: u64) -> Range<u32> {
        self.places.get(&hash).map_or(0..0, |&list| {
            let start = list.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
            start..self.ends[list as usize]
        })
    }

    fn items(&self, range: Range<u32>) -> &[u32] {
        &self.items[range.start as usize..range.end as usize]
    }
}

fn in_block(hash: u64, block: u32) -> u64 {
    hash ^ u64::from(block).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Each feature, with how much it counts beside a whole word.
fn features(words: &[Word], mut visit: impl FnMut(u64, f32)) {
    for word in words {
        visit(word.shape.hash, 1.0);
        if word.is_spelt() && usize::from(word.shape.length) >= AFFIX {
            let start = word.text.char_indices().nth(AFFIX).map_or(word.text, |(at, _)| &word.text[..at]);
            let end = word.text.char_indices().nth_back(AFFIX - 1).map_or(word.text, |(at, _)| &word.text[at..]);
            visit(hash_on(EMPTY_HASH + 1, start), 0.6);
            visit(hash_on(EMPTY_HASH + 2, end), 0.3);
        }
    }
    for pair in words.windows(2) {
        visit(hash_on(pair[0].shape.hash, pair[1].text), 0.6);
    }
}

/// The hashes of a word, and of it without each letter. Two words that are one typo apart share one.
fn deletions(word: &Word, mut visit: impl FnMut(u64)) {
    if word.is_spelt() && CORRECTED.contains(&word.shape.length) {
        visit(word.shape.hash);
        for (at, c) in word.text.char_indices() {
            visit(hash_on(hash_on(EMPTY_HASH, &word.text[..at]), &word.text[at + c.len_utf8()..]));
        }
    }
}

#[derive(Default)]
pub struct IndexBuilder {
    postings: ListsBuilder,
    near_terms: ListsBuilder,
}

impl IndexBuilder {
    pub fn add_name(&mut self, name: u32, block: u32, words: &[Word]) {
        features(words, |hash, _| self.postings.add(in_block(hash, block), name));
    }

    pub fn add_term(&mut self, term: u32, word: &Word) {
        deletions(word, |hash| self.near_terms.add(hash, term));
    }

    pub fn finish(self, names: usize) -> Index {
        Index { postings: self.postings.finish(), near_terms: self.near_terms.finish(), names }
    }
}

pub struct Index {
    postings: Lists,
    near_terms: Lists,
    names: usize,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub name: u32,
    pub promise: f32,
}

/// What one thread reuses from search to search.
#[derive(Default)]
pub struct Tally {
    lists: Vec<(Range<u32>, f32)>,
    corrections: Vec<u32>,
    /// For each name, 1 more than its place among the candidates. All are 0 between searches.
    places: Vec<u16>,
}

impl Index {
    /// Replaces `found` by some of the names before `limit`. `term` gives a word of the reference by its number.
    pub fn candidates<'a>(
        &self,
        words: &[Word],
        block: u32,
        limit: u32,
        term: impl Fn(u32) -> Word<'a>,
        tally: &mut Tally,
        found: &mut Vec<Candidate>,
    ) {
        let Tally { lists, corrections, places } = tally;
        lists.clear();
        let mut add = |hash, share| lists.push((self.postings.range(in_block(hash, block)), share));
        features(words, &mut add);
        for (at, word) in words.iter().enumerate() {
            let before = at.checked_sub(1).map(|before| &words[before]);
            let after = words.get(at + 1);
            if let Some(after) = after {
                add(hash_on(after.shape.hash, word.text), 0.4);
            }
            self.corrections(word, corrections);
            for correction in corrections.iter().map(|&number| term(number)).filter(|other| !other.is_same(word)) {
                add(correction.shape.hash, 0.7);
                if let Some(before) = before {
                    add(hash_on(before.shape.hash, correction.text), 0.6);
                }
                if let Some(after) = after {
                    add(hash_on(correction.shape.hash, after.text), 0.6);
                }
            }
        }
        lists.retain(|(range, _)| !range.is_empty());
        lists.sort_by_key(|(range, _)| (range.len(), range.start));
        lists.dedup_by_key(|(range, _)| range.start);

        found.clear();
        places.resize(places.len().max(self.names), 0);
        let mut room = BUDGET;
        for (range, share) in lists.drain(..) {
            // A part of a list favours the first names, so it is read only for want of anything better.
            if range.len() > room && !found.is_empty() {
                break;
            }
            let promise = share * (1.0 + (self.names + 100) as f32 / range.len() as f32).ln();
            for &name in self.postings.items(range.clone()).iter().take(room).take_while(|&&name| name < limit) {
                let place = &mut places[name as usize];
                if *place == 0 {
                    found.push(Candidate { name, promise: 0.0 });
                    *place = found.len() as u16;
                }
                found[usize::from(*place) - 1].promise += promise;
                room -= 1;
            }
        }
        for candidate in found {
            places[candidate.name as usize] = 0;
        }
    }

    /// Some of the reference's words that may be one typo from `word`.
    fn corrections(&self, word: &Word, terms: &mut Vec<u32>) {
        terms.clear();
        if word.usage.count < COMMON {
            deletions(word, |hash| {
                terms.extend(self.near_terms.items(self.near_terms.range(hash)).iter().take(MOST_CORRECTIONS));
            });
        }
        // Terms are numbered from the commonest.
        terms.sort_unstable();
        terms.dedup();
        terms.truncate(MOST_CORRECTIONS);
    }
}
