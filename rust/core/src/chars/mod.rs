//! What the engine knows about single characters.

pub mod blanks;
mod class;
mod set;
mod table;
mod utf8;

pub use class::Class;
pub use set::CharSet;
pub use table::CharTable;
pub use utf8::{chars, code_points, decode_first, decode_last};
