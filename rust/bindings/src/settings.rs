//! The choices that hold for the whole process: the code path and the most threads.

use std::sync::OnceLock;

use pyo3::prelude::*;
use textcleanse_core::simd::{self, Level};

use crate::errors::config_error;

/// As `settings.MAX_DEPTH`.
pub const MAX_DEPTH: usize = 200;

struct Settings {
    level: Level,
    threads: usize,
}

static SETTINGS: OnceLock<Settings> = OnceLock::new();

/// Only the first call counts.
#[pyfunction]
pub fn configure(code_path: Option<&str>, threads: Option<usize>) -> PyResult<()> {
    let level = simd::level(code_path).map_err(|why| config_error(format!("TEXTCLEANSE_SIMD: {why}")))?;
    SETTINGS.get_or_init(|| {
        crate::allocator::keep_large_blocks();
        Settings { level, threads: threads.unwrap_or(usize::MAX) }
    });
    Ok(())
}

#[pyfunction]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

/// The code paths that this CPU can run, slowest first.
#[pyfunction]
pub fn code_paths() -> Vec<&'static str> {
    simd::levels().into_iter().map(|(name, _)| name).collect()
}

pub fn level() -> Level {
    SETTINGS.get().map_or_else(Level::new, |settings| settings.level)
}

pub fn thread_cap() -> usize {
    SETTINGS.get().map_or(usize::MAX, |settings| settings.threads)
}
