//! Takes a value from its words to its scored matches.

use crate::align::Alignment;
use crate::index::{Candidate, Tally};
use crate::measure::{self, Compared, Setting, Sketch};
use crate::reference::Reference;
use crate::split::Split;
use crate::traits::MATCHING;
use crate::word::{self, Word};

/// So many candidates are compared by their sketches, and so many of those word by word.
const SKETCHED: usize = 32;
const ALIGNED: usize = 8;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Match {
    /// The place in the reference list of the first text with this key.
    pub entry: usize,
    pub score: f32,
}

/// The memory that one thread searches in.
#[derive(Default)]
pub struct Searcher {
    tally: Tally,
    candidates: Vec<Candidate>,
    alignment: Alignment,
    pub(crate) compared: Vec<Compared>,
}

impl Searcher {
    /// Up to `top` matches, best first.
    pub fn find(&mut self, reference: &Reference, value: &Split, top: usize) -> Vec<Match> {
        let same_key = reference.with_key_of(value).map(|name| reference.names[name as usize].entry as usize);
        let mut matches = Vec::from_iter(same_key.map(|entry| Match { entry, score: 1.0 }));
        if matches.len() < top {
            // The rivals are always the same few, so that a score does not depend on `top`.
            let rivals = scores(self.compare(reference, value)).filter(|found| Some(found.entry) != same_key);
            matches.extend(rivals);
            matches.sort_by(|one, other| other.score.total_cmp(&one.score).then(one.entry.cmp(&other.entry)));
            matches.truncate(top);
        }
        matches
    }

    /// The traits of a value's candidates.
    pub fn compare(&mut self, reference: &Reference, value: &Split) -> &[Compared] {
        let words = weighed_words(reference, value);
        self.compare_words(reference, &words, value.block, u32::MAX, ALIGNED);
        &self.compared
    }

    /// Fills `compared` with up to `most` of the names before `limit`.
    pub(crate) fn compare_words(&mut self, reference: &Reference, words: &[Word], block: u32, limit: u32, most: usize) {
        let candidates = &mut self.candidates;
        reference.index.candidates(words, block, limit, |term| reference.term(term), &mut self.tally, candidates);
        keep_best(candidates, SKETCHED);
        let sketch = Sketch::of(words);
        let most_promise = candidates.iter().map(|candidate| candidate.promise).fold(0.0, f32::max);
        for candidate in candidates.iter_mut() {
            let overlap = sketch.overlap(&reference.names[candidate.name as usize].sketch);
            candidate.promise = overlap + 0.5 * candidate.promise / most_promise;
        }
        keep_best(candidates, most);
        self.compare_candidates(reference, words, sketch);
    }

    fn compare_candidates(&mut self, reference: &Reference, words: &[Word], sketch: Sketch) {
        let mut others = Vec::new();
        self.compared.clear();
        for candidate in &self.candidates {
            let name = &reference.names[candidate.name as usize];
            reference.words_of(candidate.name, &mut others);
            self.alignment.pair(words, &others);
            let setting = Setting {
                overlap: sketch.overlap(&name.sketch),
                extensions: name.extensions,
                names: reference.names.len(),
            };
            let traits = measure::traits(words, &others, &self.alignment, setting);
            self.compared.push(Compared { entry: name.entry as usize, traits });
        }
    }
}

fn weighed_words<'a>(reference: &Reference, value: &'a Split) -> Vec<Word<'a>> {
    let mut words = Vec::with_capacity(8);
    word::cut(value, &mut words);
    words.iter_mut().for_each(|word| reference.weigh(word));
    words
}

fn scores(compared: &[Compared]) -> impl Iterator<Item = Match> {
    let odds: Vec<f32> = compared.iter().map(|one| one.traits.odds(&MATCHING)).collect();
    // The 1 is the odds that it is none of them.
    let total = 1.0 + odds.iter().sum::<f32>();
    compared.iter().zip(odds).map(move |(one, odds)| Match { entry: one.entry, score: as_score(odds / total) })
}

/// A score has the three decimals that are shown, and only the same key scores 1.
pub fn as_score(share: f32) -> f32 {
    (share * 1000.0).round().min(999.0) / 1000.0
}

fn keep_best(candidates: &mut Vec<Candidate>, count: usize) {
    if candidates.len() > count {
        // Positive floats are in the order of their bits.
        candidates
            .select_nth_unstable_by_key(count, |one| u64::from(!one.promise.to_bits()) << 32 | u64::from(one.name));
        candidates.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::Splitter;

    const DEFAULT_THRESHOLD: f32 = 0.86;

    fn best_of_all(reference: &Reference, value: &Split) -> Match {
        let candidates = (0..reference.names.len() as u32).map(|name| Candidate { name, promise: 0.0 }).collect();
        let mut searcher = Searcher { candidates, ..Searcher::default() };
        let words = weighed_words(reference, value);
        searcher.compare_candidates(reference, &words, Sketch::of(&words));
        scores(&searcher.compared).max_by(|one, other| one.score.total_cmp(&other.score)).unwrap()
    }

    fn mistyped(rng: &mut Rng, name: &str, letters: &[char]) -> String {
        let mut name: Vec<char> = name.chars().collect();
        let at = rng.usize(..name.len() - 1);
        match rng.u8(..4) {
            0 => name.swap(at, at + 1),
            1 => name.insert(at, *rng.choice(letters).unwrap()),
            2 => name[at] = *rng.choice(letters).unwrap(),
            _ => name = [&name[..at], &name[at + 1..]].concat(),
        }
        name.into_iter().collect()
    }

    #[test]
    fn the_index_finds_what_scoring_every_pair_finds() {
        let mut clear_matches = 0;
        for seed in 0..300 {
            let rng = &mut Rng::with_seed(seed);
            let alphabets = ['a'..='z', 'а'..='я', 'ア'..='ン', '一'..='亿'];
            let letters: Vec<char> = alphabets[seed as usize % 4].clone().collect();
            let word = |rng: &mut Rng| (0..rng.usize(4..10)).map(|_| rng.choice(&letters).unwrap()).collect();
            let words: Vec<String> = (0..40).map(|_| word(rng)).collect();
            let name =
                |rng: &mut Rng| -> Vec<&str> { (0..rng.usize(1..5)).map(|_| &words[rng.usize(..40)][..]).collect() };
            let names: Vec<String> = (0..60).map(|_| name(rng).join(" ")).collect();

            let mut splitter = Splitter::default();
            let reference = Reference::new(&names.iter().map(|name| splitter.split(name, 0)).collect::<Vec<_>>());
            for name in &names {
                let typed = mistyped(rng, name, &letters);
                let value = splitter.split(&typed, 0);
                let expected = best_of_all(&reference, &value);
                if expected.score > DEFAULT_THRESHOLD && reference.with_key_of(&value).is_none() {
                    let found = Searcher::default().find(&reference, &value, 1);
                    assert_eq!(found.first().map(|found| found.entry), Some(expected.entry), "{typed}");
                    assert!(found[0].score > expected.score - 0.001, "{typed}");
                    clear_matches += 1;
                }
            }
        }
        assert!(clear_matches > 3000);
    }
}
