//! Rows with equal keys: their groups, the pairs of a join, and the counts of its report.

mod counts;
mod index;
mod pairs;

pub use self::counts::{PairCounts, count_pairs};
pub use self::index::{KeyIndex, Keys};
pub use self::pairs::pair_rows;
