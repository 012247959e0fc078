//! Finds the entries of a dictionary in text.
//!
//! Text is cut at every position where a match may start or end. From each such position the pieces
//! are hashed one after another, for as long as a filter says that some entry may go on that way.
//! Unlike a leftmost-longest automaton, this never finds a match that word boundaries then forbid,
//! and it needs a few bytes for each entry beside its text.

mod rules;
mod subject;
mod table;

use std::ops::Range;

pub use rules::Rules;
pub use subject::Subject;
pub use table::Dictionary;

pub struct Match {
    /// In the text as it was given.
    pub range: Range<usize>,
    pub entry: usize,
}
