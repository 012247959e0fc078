//! The matcher, on Python's strings and on all cores.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use textcleanse_core::{End, Plan};
use textcleanse_similar::{Clustering, Lookup, Missing, Placement, Reference, Searcher, Split, Splitter};

use crate::errors::Stop;
use crate::{settings, threads};

const VALUES_A_TASK: usize = 512;
/// Cleansing this much text takes as long as splitting one value, and as searching for one.
const SPLIT_COST: usize = 200;
const SEARCH_COST: usize = 4000;

/// `work` for each of `items`, with memory that is handed from task to task.
fn on_threads<Memory: Default + Send, Done: Send + Sync>(
    items: Range<usize>,
    cost: usize,
    work: impl Fn(usize, &mut Memory) -> Done + Sync,
) -> Result<Vec<Done>, Stop> {
    let task_at = |start: usize| (start..items.end.min(start + VALUES_A_TASK), OnceLock::new());
    let tasks: Vec<(Range<usize>, OnceLock<Vec<Done>>)> = items.clone().step_by(VALUES_A_TASK).map(task_at).collect();
    let idle = Mutex::new(Vec::new());
    let idle = || idle.lock().expect("nothing panics with the lock held");
    threads::run(&tasks, items.len() * cost, |(range, done), _, _| {
        let mut memory = idle().pop().unwrap_or_default();
        done.get_or_init(|| range.clone().map(|item| work(item, &mut memory)).collect());
        idle().push(memory);
        Ok(())
    })?;
    Ok(tasks.into_iter().filter_map(|(_, done)| done.into_inner()).flatten().collect())
}

fn split_all<'a>(count: usize, entry: impl Fn(usize) -> (&'a str, u32) + Sync) -> Result<Vec<Split>, Stop> {
    on_threads(0..count, SPLIT_COST, |at, splitter: &mut Splitter| {
        let (text, block) = entry(at);
        splitter.split(text, block)
    })
}

fn indexed(entries: &[Split]) -> Result<Reference, Stop> {
    Reference::interruptible(entries, threads::check_signals)
}

/// Widened as it is, 0.9 would be 0.8999999761581421.
fn as_float(score: f32) -> f64 {
    f64::from((score * 1000.0).round()) / 1000.0
}

fn block_of(blocks: &Option<Vec<u32>>, at: usize) -> u32 {
    blocks.as_ref().map_or(0, |blocks| blocks[at])
}

#[pyclass(frozen, module = "textcleanse._native")]
pub struct Matcher {
    reference: Reference,
    /// For each entry of `reference`, its place among the texts that were given.
    order: Vec<usize>,
}

#[pymethods]
impl Matcher {
    /// With `blocks`, a value matches only the texts that have its number.
    #[new]
    fn new(py: Python, texts: Vec<PyBackedStr>, blocks: Option<Vec<u32>>) -> PyResult<Self> {
        Ok(py.detach(|| -> Result<Self, Stop> {
            // Sorted, so that no match depends on the order in which they came.
            let mut order: Vec<usize> = (0..texts.len()).collect();
            order.sort_by_key(|&at| &texts[at][..]);
            let entries = split_all(texts.len(), |at| (&texts[order[at]], block_of(&blocks, order[at])))?;
            Ok(Self { reference: indexed(&entries)?, order })
        })?)
    }

    /// For each value, the places and scores of its best matches.
    fn find(
        &self,
        py: Python,
        values: Vec<PyBackedStr>,
        blocks: Option<Vec<u32>>,
        threshold: f32,
        top: usize,
    ) -> PyResult<Vec<Vec<(usize, f64)>>> {
        let search = |at: usize, (splitter, searcher): &mut (Splitter, Searcher)| {
            let matches = searcher.find(&self.reference, &splitter.split(&values[at], block_of(&blocks, at)), top);
            let reached = matches.iter().filter(|found| found.score >= threshold);
            reached.map(|found| (self.order[found.entry], as_float(found.score))).collect()
        };
        Ok(py.detach(|| on_threads(0..values.len(), SEARCH_COST, search))?)
    }
}

#[pyclass(module = "textcleanse._native")]
pub struct Clusterer {
    clustering: Clustering,
    placed: Vec<Placement>,
    size: usize,
}

#[pymethods]
impl Clusterer {
    /// `texts` are distinct, the commonest first.
    #[new]
    fn new(py: Python, texts: Vec<PyBackedStr>, counts: Vec<u64>) -> PyResult<Self> {
        let reference = py.detach(|| indexed(&split_all(texts.len(), |at| (&texts[at], 0))?))?;
        Ok(Self { clustering: Clustering::new(reference, &counts), placed: Vec::new(), size: texts.len() })
    }

    /// Places the next texts. Each gets its best centre, the score, and whether it has joined.
    fn advance(&mut self, py: Python, count: usize, threshold: f32) -> PyResult<Vec<Option<(usize, f64, bool)>>> {
        let next = self.placed.len()..self.size.min(self.placed.len() + count);
        let search = |entry, searcher: &mut Searcher| self.clustering.neighbours(entry, searcher);
        for neighbours in py.detach(|| on_threads(next.clone(), SEARCH_COST, search))? {
            self.placed.push(self.clustering.place(&self.placed, &neighbours, threshold));
        }
        let outcome = |placement: &Placement| match *placement {
            Placement::Member(centre) => Some((centre.entry, as_float(centre.score), true)),
            Placement::Centre { nearest } => nearest.map(|centre| (centre.entry, as_float(centre.score), false)),
        };
        Ok(self.placed[next].iter().map(outcome).collect())
    }
}

/// The one part of `lookup` that the pure engine has no twin of.
#[pyclass(frozen, module = "textcleanse._native")]
pub struct SimilarEntries(Lookup);

#[pymethods]
impl SimilarEntries {
    #[new]
    fn new(entries: Vec<String>, valid: Vec<String>, threshold: f32) -> Self {
        let no_key = Plan::new([], End::Null, None, settings::level());
        Self(Lookup::new(entries, valid, no_key, Some(threshold), Missing::Keep))
    }

    fn valid(&self, text: &str) -> Option<&str> {
        self.0.similar_valid(text)
    }
}
