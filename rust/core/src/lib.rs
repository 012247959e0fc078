//! The text engine of textcleanse. It knows nothing of Python or Arrow.
//!
//! [`ops`] defines what each operation does to one string. A [`Plan`] compiles a chain of them into
//! a few passes of the kernel over a [`Tile`], a run of rows that fits the CPU's cache.
//!
//! From the ground up: `chars`, `simd` and `tile`; `scan`; `ops` and `dictionary`; `kernel`; `plan` and `run`.

pub mod chars;
mod dictionary;
mod kernel;
pub mod ops;
mod plan;
mod run;
mod scan;
pub mod simd;
pub mod tally;
mod tile;

pub use kernel::Short;
pub use plan::{Plan, as_cut};
pub use run::{Fault, RowFault, Source, Workspace};
pub use tile::{Complaint, End, Row, Rows, Tile};

/// The most bytes that one value may hold, also between operations.
pub const MAX_VALUE_BYTES: usize = 256 << 20;
