//! The counts of a join's report. A value is a group of rows that are equal as typed, and goes by its number.

use std::cmp::Reverse;

use pyo3::prelude::*;

use super::index::{KeyIndex, Keys, Members, NONE};
use crate::arrow::ArrowData;
use crate::errors::{Stop, cleanse_error};
use crate::selecting::largest;

/// As `pure.joins.PairCounts`.
#[pyclass(frozen, get_all, module = "textcleanse._native")]
pub struct PairCounts {
    pairs: u64,
    exact_pairs: u64,
    gained: Vec<(u32, u32)>,
    alone: (u64, u64),
    commonest_alone: (Vec<usize>, Vec<usize>),
    shared: (Vec<Vec<u32>>, Vec<Vec<u32>>),
}

struct Side<'a> {
    values: &'a KeyIndex,
    /// The number of rows with each value.
    sizes: Vec<u64>,
    /// Its rows are the values.
    by_key: KeyIndex,
    members: Members,
}

impl<'a> Side<'a> {
    fn new(values: &'a KeyIndex, keys: &[ArrowData]) -> Result<Self, Stop> {
        let by_key = KeyIndex::new(Keys::new(keys)?);
        if by_key.keys.rows != values.firsts.len() {
            return Err(cleanse_error("each value needs one key".into()).into());
        }
        Ok(Self { values, sizes: values.sizes(), members: by_key.members(), by_key })
    }

    fn rows(&self, values: &[u32]) -> u64 {
        values.iter().map(|&value| self.sizes[value as usize]).sum()
    }

    /// The number of rows without a match, and their commonest values.
    fn alone(&self, is_matched: &[bool], examples: usize) -> (u64, Vec<usize>) {
        let values = (0..self.sizes.len()).filter(|&value| !is_matched[value]);
        let rows = values.clone().map(|value| self.sizes[value]).sum();
        (rows, largest(values, examples, |value| self.sizes[value]))
    }

    fn shared(&self) -> Vec<Vec<u32>> {
        let is_shared = |values: &&[u32]| values.len() > 1 && !self.by_key.keys.has_null(values[0] as usize);
        let mut shared: Vec<_> = self.members.iter().filter(is_shared).map(Vec::from).collect();
        shared.sort_by_key(|values| Reverse(values.len()));
        shared
    }
}

/// Each side is its values, and the key of each.
#[pyfunction]
pub fn count_pairs(
    py: Python,
    left: &KeyIndex,
    left_keys: Vec<ArrowData>,
    right: &KeyIndex,
    right_keys: Vec<ArrowData>,
    examples: usize,
) -> PyResult<PairCounts> {
    Ok(py.detach(|| count(&Side::new(left, &left_keys)?, &Side::new(right, &right_keys)?, examples))?)
}

fn count(left: &Side, right: &Side, examples: usize) -> Result<PairCounts, Stop> {
    let partners = right.by_key.matches(&left.by_key.keys)?;
    let twin_rows = right.values.find(&left.values.keys)?;
    // The right value that equals a left one as typed.
    let twin = |value: u32| {
        let row = twin_rows[left.values.firsts[value as usize] as usize];
        (row != NONE).then(|| right.values.groups[row as usize])
    };
    let (mut pairs, mut exact_pairs, mut gained) = (0, 0, Vec::new());
    let mut left_matched = vec![false; left.sizes.len()];
    let mut right_matched = vec![false; right.sizes.len()];
    for ours in left.members.iter() {
        let partner = partners[ours[0] as usize];
        if partner == NONE {
            continue;
        }
        let theirs = right.members.of(right.by_key.groups[partner as usize]);
        pairs += left.rows(ours) * right.rows(theirs);
        for &value in ours {
            left_matched[value as usize] = true;
            exact_pairs += twin(value).map_or(0, |twin| left.sizes[value as usize] * right.sizes[twin as usize]);
        }
        theirs.iter().for_each(|&value| right_matched[value as usize] = true);
        let some = ours.iter().take(2).flat_map(|&one| theirs.iter().take(2).map(move |&other| (one, other)));
        gained.extend(some.filter(|&(one, other)| twin(one) != Some(other)).take(examples - gained.len()));
    }
    let (left_alone, left_commonest) = left.alone(&left_matched, examples);
    let (right_alone, right_commonest) = right.alone(&right_matched, examples);
    Ok(PairCounts {
        pairs,
        exact_pairs,
        gained,
        alone: (left_alone, right_alone),
        commonest_alone: (left_commonest, right_commonest),
        shared: (left.shared(), right.shared()),
    })
}
