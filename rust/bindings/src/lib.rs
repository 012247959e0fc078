//! `textcleanse._native`: the core's plans, called on Python strings, lists and Arrow columns.

#[allow(unsafe_code)]
mod allocator;
mod arrow;
mod conditions;
mod engine;
mod errors;
mod files;
mod joining;
mod lists;
mod numbers;
mod panics;
mod previewing;
mod profiling;
#[allow(unsafe_code)]
mod raw_list;
mod selecting;
mod settings;
mod similar;
mod single;
#[allow(unsafe_code)]
mod strings;
mod threads;
#[allow(unsafe_code)]
mod vectorcall;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrow::ArrowData;
    #[pymodule_export]
    use crate::conditions::Condition;
    #[pymodule_export]
    use crate::engine::Engine;
    #[pymodule_export]
    use crate::files::{
        CsvChunk, JsonChunk, JsonField, ParquetGroup, ParquetRewriter, QuoteCounts, cell_kinds, change_lines,
        check_utf8, formula_rows, guess_encoding, line_count, shield, unshield, write_csv,
    };
    #[pymodule_export]
    use crate::files::{EditedWorkbook, NewWorkbook, Sheet, Workbook, overlong_rows};
    #[pymodule_export]
    use crate::files::{
        GzipPacker, GzipUnpacker, ParquetConcatenation, numbers_from, pack_texts, spelt, split_lines, telling_rows,
        unpack_texts, write_json,
    };
    #[pymodule_export]
    use crate::joining::{KeyIndex, PairCounts, count_pairs, pair_rows};
    #[pymodule_export]
    use crate::previewing::Outcomes;
    #[pymodule_export]
    use crate::profiling::{Sifted, Spellings, Tallied, count_digits, tally};
    #[pymodule_export]
    use crate::selecting::{Pile, take_texts, without_nulls};
    #[pymodule_export]
    use crate::settings::{code_paths, configure, version};
    #[pymodule_export]
    use crate::similar::{Clusterer, Matcher, SimilarEntries};
    #[pymodule_export]
    use crate::threads::work_alone;
}
