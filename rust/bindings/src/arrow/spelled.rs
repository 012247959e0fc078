//! Makes a text column from a function that writes one row, on several threads.

use arrow_array::LargeStringArray;
use arrow_buffer::OffsetBuffer;

use super::text::TASK_BYTES;
use crate::errors::Stop;
use crate::threads;

/// The rows of one task.
struct Part {
    text: String,
    ends: Vec<usize>,
}

/// `push` appends a row's text, and leaves what is there alone. A row is about as much work as `row_bytes` of text.
pub fn column_of(
    rows: usize,
    row_bytes: usize,
    push: impl Fn(usize, &mut String) -> Result<(), Stop> + Sync,
) -> Result<LargeStringArray, Stop> {
    let parts = threads::map_ranges(rows, TASK_BYTES.div_ceil(row_bytes), rows * row_bytes, |rows| {
        let (mut text, mut ends) = (String::new(), Vec::new());
        ends.try_reserve_exact(rows.len())?;
        for row in rows {
            text.try_reserve(row_bytes)?;
            push(row, &mut text)?;
            ends.push(text.len());
        }
        Ok(Part { text, ends })
    })?;
    let (mut values, mut offsets) = (Vec::<u8>::new(), vec![0]);
    values.try_reserve_exact(parts.iter().map(|part| part.text.len()).sum())?;
    offsets.try_reserve_exact(rows)?;
    for Part { text, ends } in parts {
        offsets.extend(ends.iter().map(|end| (values.len() + end) as i64));
        values.extend_from_slice(text.as_bytes());
    }
    // SAFETY: the values are strings end to end, and each offset is a length that one of them had as it grew.
    Ok(unsafe { LargeStringArray::new_unchecked(OffsetBuffer::new_unchecked(offsets.into()), values.into(), None) })
}
