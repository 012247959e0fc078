//! The rows that a join pairs.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_buffer::{BooleanBuffer, NullBuffer};
use pyo3::prelude::*;

use super::index::{KeyIndex, Keys, NONE};
use crate::arrow::ArrowData;
use crate::errors::{Stop, cleanse_error, config_error};

#[derive(Clone, Copy, PartialEq)]
enum How {
    Inner,
    Left,
    Full,
    Anti,
}

/// Each with `NONE` where the other side's row stands alone.
#[derive(Default)]
struct Pairs {
    left: Vec<u32>,
    right: Vec<u32>,
}

impl Pairs {
    /// Repeated keys multiply, and too many pairs must be an error rather than end the process.
    fn with_room(count: usize) -> Result<Self, Stop> {
        let mut pairs = Self::default();
        let reserved = pairs.left.try_reserve_exact(count).and_then(|()| pairs.right.try_reserve_exact(count));
        reserved.map_err(|_| cleanse_error(format!("the join has {count} rows, which do not fit in memory")))?;
        Ok(pairs)
    }

    #[inline]
    fn push(&mut self, left: u32, right: u32) {
        self.left.push(left);
        self.right.push(right);
    }
}

/// The left and the right row of each row of the result, in the order of the left rows, then of the right.
///
/// The left ones are `None` if they are just all the left rows. With `first_only`, of right rows with one key only the
/// first can match.
#[pyfunction]
pub fn pair_rows(
    py: Python,
    left: Vec<ArrowData>,
    right: &KeyIndex,
    how: &str,
    first_only: bool,
) -> PyResult<(Option<ArrowData>, ArrowData)> {
    let how = match how {
        "inner" => How::Inner,
        "left" => How::Left,
        "full" => How::Full,
        "anti" => How::Anti,
        _ => return Err(config_error(format!("there is no {how} join"))),
    };
    py.detach(|| {
        let left = Keys::new(&left)?;
        let pairs = pair(&left, right, how, first_only)?;
        let is_whole = pairs.left.iter().copied().eq(0..left.rows as u32);
        Ok(((!is_whole).then(|| column(pairs.left)), column(pairs.right)))
    })
}

fn pair(left: &Keys, right: &KeyIndex, how: How, first_only: bool) -> Result<Pairs, Stop> {
    let found = right.matches(left)?;
    let members = (right.has_repeats() && !first_only && how != How::Anti).then(|| right.members());
    let partners = |row: usize| match (found[row], &members) {
        (NONE, _) if how == How::Inner => &[],
        (NONE, _) => &[NONE][..],
        _ if how == How::Anti => &[],
        (first, Some(members)) => members.of(right.groups[first as usize]),
        (_, None) => &found[row..=row],
    };
    let most_alone = if how == How::Full { right.keys.rows } else { 0 };
    let mut pairs = Pairs::with_room((0..left.rows).map(|row| partners(row).len()).sum::<usize>() + most_alone)?;
    for row in 0..left.rows {
        partners(row).iter().for_each(|&partner| pairs.push(row as u32, partner));
    }
    if how == How::Full {
        let mut is_alone = vec![true; right.keys.rows];
        pairs.right.iter().filter(|&&row| row != NONE).for_each(|&row| is_alone[row as usize] = false);
        (0..right.keys.rows).filter(|&row| is_alone[row]).for_each(|row| pairs.push(NONE, row as u32));
    }
    Ok(pairs)
}

fn column(mut rows: Vec<u32>) -> ArrowData {
    let nulls = NullBuffer::new(BooleanBuffer::collect_bool(rows.len(), |at| rows[at] != NONE));
    // A library may read the row under a null.
    rows.iter_mut().filter(|row| **row == NONE).for_each(|row| *row = 0);
    ArrowData::of(Arc::new(UInt32Array::new(rows.into(), Some(nulls).filter(|nulls| nulls.null_count() > 0))))
}
