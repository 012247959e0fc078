//! The operation `lookup`: a whole value becomes the valid value of its entry.

use std::cell::RefCell;
use std::sync::RwLock;

use foldhash::HashMap;
use textcleanse_core::ops::{RowOp, RowScratch};
use textcleanse_core::{End, Plan};

use crate::reference::Reference;
use crate::search::{Searcher, as_score};
use crate::split::Splitter;

/// The answers for so many similar values are remembered, so that a column's repeats cost one search.
const MOST_REMEMBERED: usize = 1 << 18;
const LONGEST_REMEMBERED: usize = 256;

thread_local!(static MEMORY: RefCell<(Splitter, Searcher)> = RefCell::default());

#[derive(Clone, Copy)]
pub enum Missing {
    Keep,
    Null,
    Error,
}

/// The number of an entry. `None` where entries with different valid values fit.
type Claim = Option<usize>;

struct Similar {
    reference: Reference,
    threshold: f32,
    /// By the first entry of each join key.
    claims: Vec<Claim>,
    remembered: RwLock<HashMap<String, Option<usize>>>,
}

pub struct Lookup {
    valid: Vec<String>,
    by_text: HashMap<String, usize>,
    key: Plan,
    by_key: HashMap<String, Claim>,
    similar: Option<Similar>,
    missing: Missing,
}

impl Lookup {
    /// `entries` are distinct, in NFC, and each has its `valid` value.
    pub fn new(entries: Vec<String>, valid: Vec<String>, key: Plan, threshold: Option<f32>, missing: Missing) -> Self {
        let contest = |claim: &mut Claim, entry: usize| *claim = claim.filter(|&first| valid[first] == valid[entry]);
        let mut splitter = Splitter::default();
        let mut by_key = HashMap::default();
        for (entry, text) in entries.iter().enumerate() {
            if let Some(key) = splitter.run(&key, text).filter(|key| !key.is_empty()) {
                contest(by_key.entry(key.to_owned()).or_insert(Some(entry)), entry);
            }
        }
        let similar = threshold.map(|threshold| {
            let reference = Reference::new(&entries.iter().map(|text| splitter.split(text, 0)).collect::<Vec<_>>());
            let mut claims: Vec<Claim> = (0..entries.len()).map(Some).collect();
            for entry in 0..entries.len() {
                if let Some(first) = reference.first_like(entry) {
                    contest(&mut claims[first], entry);
                }
            }
            Similar { reference, threshold, claims, remembered: RwLock::default() }
        });
        Self { by_text: entries.into_iter().zip(0..).collect(), valid, key, by_key, similar, missing }
    }

    fn entry(&self, text: &str) -> Option<usize> {
        if let Some(&entry) = self.by_text.get(text) {
            return Some(entry);
        }
        let claim = MEMORY.with_borrow_mut(|(splitter, _)| self.by_key.get(splitter.run(&self.key, text)?).copied());
        claim.unwrap_or_else(|| self.similar_entry(text))
    }

    /// The valid value that similarity alone gives. The pure engine asks for this.
    pub fn similar_valid(&self, text: &str) -> Option<&str> {
        self.similar_entry(text).map(|entry| &self.valid[entry][..])
    }

    fn similar_entry(&self, text: &str) -> Option<usize> {
        let similar = self.similar.as_ref()?;
        // Never waiting for the lock, a process that was forked while it was held goes on without the memory.
        if let Some(known) = similar.remembered.try_read().ok().and_then(|known| known.get(text).copied()) {
            return known;
        }
        let entry = self.search(similar, text);
        if let Ok(mut remembered) = similar.remembered.try_write()
            && remembered.len() < MOST_REMEMBERED
            && text.len() <= LONGEST_REMEMBERED
        {
            remembered.insert(text.to_owned(), entry);
        }
        entry
    }

    /// Spellings of one valid value are no rivals of each other, so their scores add up.
    fn search(&self, similar: &Similar, text: &str) -> Option<usize> {
        let matches = MEMORY.with_borrow_mut(|(splitter, searcher)| {
            searcher.find(&similar.reference, &splitter.split(text, 0), usize::MAX)
        });
        let best = similar.claims[matches.first()?.entry]?;
        let agrees = |entry: usize| similar.claims[entry].is_some_and(|entry| self.valid[entry] == self.valid[best]);
        let score: f32 = matches.iter().filter(|found| agrees(found.entry)).map(|found| found.score).sum();
        let score = if matches[0].score < 1.0 { as_score(score) } else { 1.0 };
        (score >= similar.threshold).then_some(best)
    }
}

impl RowOp for Lookup {
    fn apply(&self, text: &str, out: &mut String, _: &mut RowScratch) -> Option<End> {
        match (self.entry(text), self.missing) {
            (Some(entry), _) => {
                out.push_str(&self.valid[entry]);
                Some(End::Text)
            }
            (None, Missing::Keep) => None,
            (None, Missing::Null) => Some(End::Null),
            // Files write a null as an empty cell.
            (None, Missing::Error) => (!text.is_empty()).then_some(End::NoEntry),
        }
    }
}
