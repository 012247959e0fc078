//! Finds the entries of a dictionary in text.
//!
//! Text is cut at every position where a match may start or end. From each such position the pieces
//! are hashed one after another, for as long as a filter says that some entry may go on that way.
//! Unlike a leftmost-longest automaton, this never finds a match that word boundaries then forbid,
//! and it needs a few bytes for each entry beside its text.

mod subject;
mod table;

use std::ops::Range;

pub use subject::{Rules, Subject};
pub use table::Dictionary;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Anywhere,
    Start,
    End,
    Whole,
}

/// Where a match may be.
pub struct Bounds {
    last_start: usize,
    first_end: usize,
    once: bool,
}

impl Bounds {
    pub const NONE: Self = Self { last_start: usize::MAX, first_end: 0, once: false };
}

impl Scope {
    /// All but `Anywhere` look past the whitespace at the ends of `text`.
    pub fn bounds(self, text: &str) -> Bounds {
        Bounds {
            last_start: if matches!(self, Self::Start | Self::Whole) {
                text.len() - text.trim_start().len()
            } else {
                usize::MAX
            },
            first_end: if matches!(self, Self::End | Self::Whole) { text.trim_end().len() } else { 0 },
            once: self != Self::Anywhere,
        }
    }
}

pub struct Match {
    /// In the text as it was given.
    pub range: Range<usize>,
    pub entry: usize,
}
