//! Finds the names in a reference list that a value is like. It knows only text, and starts no threads.
//!
//! | Step | Where |
//! |---|---|
//! | A text is folded as the join key does, and cut into words | `split`, `word` |
//! | The list's words are counted, since rare ones tell the most | `reference` |
//! | An index finds a few candidates, in a bounded time | `index` |
//! | The value's words are paired with those of each candidate | `align` |
//! | The pairing is measured, and the measures are weighed | `measure`, `traits` |
//! | A candidate's score is its share among its rivals and "none of these" | `search` |
//!
//! `cluster` and `lookup` are built on that.

mod align;
mod cluster;
mod index;
mod lookup;
mod measure;
mod reference;
mod search;
mod split;
mod traits;
mod word;

pub use cluster::{Clustering, Neighbour, Placement};
pub use lookup::{Lookup, Missing};
pub use measure::Compared;
pub use reference::Reference;
pub use search::{Match, Searcher};
pub use split::{Split, Splitter};
pub use traits::Traits;
