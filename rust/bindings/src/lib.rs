//! `textcleanse._native`: the core's plans, called on Python strings, lists and Arrow columns.

mod arrow;
mod engine;
mod errors;
mod files;
mod lists;
mod numbers;
mod settings;
#[allow(unsafe_code)]
mod strings;
mod threads;

/// Page faults on fresh memory cost more than the kernel does, and mimalloc reuses what is freed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrow::ArrowData;
    #[pymodule_export]
    use crate::engine::Engine;
    #[pymodule_export]
    use crate::files::CsvChunk;
    #[pymodule_export]
    use crate::settings::{code_paths, configure};
}
