//! Groups the spellings of one thing under the commonest. Each member is like that one, so nothing chains.

use crate::measure::Compared;
use crate::reference::Reference;
use crate::search::{Match, Searcher, as_score};
use crate::traits::{CLUSTERING, Trait};

/// More than a match compares, since some of them are members and not centres.
const NEIGHBOURS: usize = 12;
const LEAST_ODDS: f32 = 0.02;

/// A commoner text, by its place in the list.
#[derive(Clone, Copy)]
pub struct Neighbour {
    entry: usize,
    odds: f32,
}

#[derive(Clone, Copy)]
pub enum Placement {
    /// It names a group, perhaps of itself alone. It may have come near to joining another.
    Centre {
        nearest: Option<Match>,
    },
    Member(Match),
}

pub struct Clustering {
    reference: Reference,
    /// For each name, the count of all its texts.
    counts: Vec<u64>,
}

impl Clustering {
    /// `reference` is made of distinct texts, the commonest first.
    pub fn new(reference: Reference, entry_counts: &[u64]) -> Self {
        let mut counts = vec![0; reference.names.len()];
        for (name, count) in reference.name_of_entry.iter().zip(entry_counts) {
            if let Some(name) = name {
                counts[*name as usize] += count;
            }
        }
        Self { reference, counts }
    }

    /// The traits of the earlier texts that are like this one. There are none unless it is the first with its key.
    pub fn compare<'a>(&self, entry: usize, searcher: &'a mut Searcher) -> &'a [Compared] {
        let reference = &self.reference;
        let Some(name) = reference.name_of_entry[entry].filter(|_| reference.first_like(entry) == Some(entry)) else {
            return &[];
        };
        let mut words = Vec::new();
        reference.words_of(name, &mut words);
        // Its own use of a word does not make that a real word.
        words.iter_mut().for_each(|word| word.usage.count -= 1);
        searcher.compare_words(reference, &words, 0, name, NEIGHBOURS);
        let count = self.counts[name as usize] as f32;
        for other in &mut searcher.compared {
            other.traits[Trait::Repeated] = count.ln().min(1.5);
        }
        &searcher.compared
    }

    /// Any thread can work these out, for any text.
    pub fn neighbours(&self, entry: usize, searcher: &mut Searcher) -> Vec<Neighbour> {
        let compared = self.compare(entry, searcher).iter();
        let weighed = compared.map(|other| Neighbour { entry: other.entry, odds: other.traits.odds(&CLUSTERING) });
        weighed.filter(|neighbour| neighbour.odds >= LEAST_ODDS).collect()
    }

    /// Where the next text goes, after all those that are `placed`.
    pub fn place(&self, placed: &[Placement], neighbours: &[Neighbour], threshold: f32) -> Placement {
        let entry = placed.len();
        if let Some(first) = self.reference.first_like(entry).filter(|&first| first != entry) {
            return match placed[first] {
                Placement::Centre { .. } => Placement::Member(Match { entry: first, score: 1.0 }),
                member => member,
            };
        }
        let centres = || neighbours.iter().filter(|other| matches!(placed[other.entry], Placement::Centre { .. }));
        // As for a match, a text that is like two centres is sure of neither.
        let total = 1.0 + centres().map(|centre| centre.odds).sum::<f32>();
        let best = centres().max_by(|one, other| one.odds.total_cmp(&other.odds).then(other.entry.cmp(&one.entry)));
        match best.map(|centre| Match { entry: centre.entry, score: as_score(centre.odds / total) }) {
            Some(centre) if centre.score >= threshold => Placement::Member(centre),
            nearest => Placement::Centre { nearest },
        }
    }
}
