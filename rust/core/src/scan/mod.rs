//! What the passes and the dictionaries share: ways to learn about all 64 bytes of a block at once.

pub mod classifier;
pub mod clusters;
pub mod masks;
pub mod pairs;
pub mod triples;
