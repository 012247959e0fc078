//! What a rule makes of each distinct value, for a preview.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use pyo3::prelude::*;

use crate::arrow::{ArrowData, TextCells};
use crate::joining::{KeyIndex, Keys};
use crate::selecting::text_column;

/// A result, and the different values that give it.
type Merge<'a> = (&'a str, Vec<Option<&'a str>>);

struct Outcome {
    old: Option<Box<str>>,
    new: Option<Box<str>>,
}

/// The first `most` distinct values, each with its result.
#[pyclass(module = "textcleanse._native")]
pub struct Outcomes {
    most: usize,
    outcomes: Vec<Outcome>,
    /// Each old value's hash, and its place in `outcomes`.
    places: HashTable<(u64, usize)>,
    state: RandomState,
    /// Whether there were more.
    #[pyo3(get)]
    is_sample: bool,
    /// The values that change, among all that were added.
    #[pyo3(get)]
    changed: usize,
}

#[pymethods]
impl Outcomes {
    #[new]
    fn new(most: usize) -> Self {
        let (outcomes, places, state) = Default::default();
        Self { most, outcomes, places, state, is_sample: false, changed: 0 }
    }

    /// Notes the rows in the bitmap `chosen`, and returns those that become null or empty.
    fn add(&mut self, py: Python, before: &ArrowData, after: &ArrowData, chosen: &[u8]) -> PyResult<Vec<usize>> {
        let (before, after) = (TextCells::new(before)?, TextCells::new(after)?);
        let is_chosen = |row: &usize| chosen.get(row / 8).is_some_and(|byte| byte >> (row % 8) & 1 == 1);
        let mut lost = Vec::new();
        py.detach(|| {
            for row in (0..before.len().min(after.len())).filter(is_chosen) {
                let (old, new) = (before.text(row), after.text(row));
                if !self.is_sample {
                    self.remember(old, new);
                }
                if old != new {
                    self.changed += 1;
                    lost.extend(new.is_none_or(str::is_empty).then_some(row));
                }
            }
        });
        Ok(lost)
    }

    /// Each text that several values become, with those values.
    fn merges(&self) -> PyResult<Vec<Merge<'_>>> {
        let results = text_column(self.outcomes.iter().map(|outcome| outcome.new.as_deref()));
        let members = KeyIndex::new(Keys::new(&[results])?).members();
        let merges = members.iter().filter(|places| places.len() > 1).filter_map(|places| {
            let new = self.outcomes[places[0] as usize].new.as_deref().filter(|new| !new.is_empty())?;
            Some((new, places.iter().map(|&place| self.outcomes[place as usize].old.as_deref()).collect()))
        });
        Ok(merges.collect())
    }

    /// The edits that leave fewer characters.
    fn shorter(&self) -> Vec<(&str, &str)> {
        self.edits().filter(|(old, new)| new.chars().count() < old.chars().count()).collect()
    }

    fn first_edits(&self, count: usize) -> Vec<(&str, &str)> {
        self.edits().take(count).collect()
    }

    /// Up to `count` edits, at even steps.
    fn spread_edits(&self, count: usize) -> Vec<(&str, &str)> {
        self.edits().step_by(self.edits().count() / count.max(1) + 1).collect()
    }
}

impl Outcomes {
    fn remember(&mut self, old: Option<&str>, new: Option<&str>) {
        let hash = self.state.hash_one(old);
        let is_full = self.outcomes.len() >= self.most;
        let is_it = |&(known, place): &(u64, usize)| known == hash && self.outcomes[place].old.as_deref() == old;
        match self.places.find(hash, is_it) {
            Some(&(_, place)) if !is_full && self.outcomes[place].new.as_deref() != new => {
                self.outcomes[place].new = new.map(Box::from);
            }
            Some(_) => {}
            None if is_full => self.is_sample = true,
            None => {
                self.places.insert_unique(hash, (hash, self.outcomes.len()), |&(known, _)| known);
                self.outcomes.push(Outcome { old: old.map(Box::from), new: new.map(Box::from) });
            }
        }
    }

    /// The changes from some text to other text.
    fn edits(&self) -> impl Iterator<Item = (&str, &str)> {
        let texts = self.outcomes.iter().filter_map(|outcome| outcome.old.as_deref().zip(outcome.new.as_deref()));
        texts.filter(|(old, new)| old != new && !old.is_empty() && !new.is_empty())
    }
}
