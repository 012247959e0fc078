//! Text columns one cell at a time, for files: made from a file's bytes, and read to write them back.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayAccessor, ArrayRef, StringViewArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, NullBufferBuilder};
use arrow_schema::{DataType, Field};
use textcleanse_files::Text;

use super::view_bits::{INLINE, view};
use super::{ArrowData, texts};
use crate::errors::Stop;

impl ArrowData {
    pub fn of(array: ArrayRef) -> Self {
        Self::new(Field::new("", array.data_type().clone(), true), vec![array])
    }

    /// A column whose text stays where it is in `bytes`. Each cell must be UTF-8.
    #[inline]
    pub fn pointing_into(bytes: &Buffer, cells: impl ExactSizeIterator<Item = Option<Text>>) -> Self {
        let mut column = FileCells::new(bytes, cells.len());
        for cell in cells {
            column.push(cell);
        }
        column.finish()
    }
}

/// Builds a column whose text stays where it is in a file's bytes.
pub struct FileCells<'a> {
    bytes: &'a Buffer,
    views: Vec<u128>,
    nulls: NullBufferBuilder,
    unescaped: Vec<u8>,
}

impl<'a> FileCells<'a> {
    pub fn new(bytes: &'a Buffer, capacity: usize) -> Self {
        Self {
            bytes,
            views: Vec::with_capacity(capacity),
            nulls: NullBufferBuilder::new(capacity),
            unescaped: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    /// The text must be UTF-8.
    #[inline(always)]
    pub fn push(&mut self, cell: Option<Text>) {
        self.nulls.append(cell.is_some());
        let view = match cell {
            Some(Text::At(range)) => view(&self.bytes[range.start..], self.bytes[range.clone()].len(), 0, range.start),
            Some(Text::Unescaped(text)) => self.keep(text),
            None => 0,
        };
        self.views.push(view);
    }

    #[inline(never)]
    fn keep(&mut self, text: Vec<u8>) -> u128 {
        self.unescaped.extend_from_slice(&text);
        view(&text, text.len(), 1, self.unescaped.len() - text.len())
    }

    pub fn finish(mut self) -> ArrowData {
        let buffers = [self.bytes.clone(), self.unescaped.into()].into();
        // SAFETY: each view lies within its buffer, and callers have checked that the cells are UTF-8.
        ArrowData::of(Arc::new(unsafe {
            StringViewArray::new_unchecked(self.views.into(), buffers, self.nulls.finish())
        }))
    }
}

/// The rows that differ between two text columns.
pub fn differences(one: &ArrowData, other: &ArrowData, blank_is_null: bool) -> Result<BooleanBuffer, Stop> {
    let (one, other) = (one.in_one_chunk()?, other.in_one_chunk()?);
    Ok(match (one.data_type(), other.data_type()) {
        (DataType::Utf8, DataType::Utf8) => differing(one.as_string::<i32>(), other.as_string::<i32>(), blank_is_null),
        (DataType::LargeUtf8, DataType::LargeUtf8) => {
            differing(one.as_string::<i64>(), other.as_string::<i64>(), blank_is_null)
        }
        _ => {
            let (one, other) = (TextCells::new(&ArrowData::of(one))?.0, TextCells::new(&ArrowData::of(other))?.0);
            if one.null_count() + other.null_count() == 0 {
                differing_views(&one, &other)
            } else {
                differing(&one, &other, blank_is_null)
            }
        }
    })
}

/// The views alone settle most rows: they hold the length and the first bytes, and all of a short text.
fn differing_views(one: &StringViewArray, other: &StringViewArray) -> BooleanBuffer {
    let (ours, theirs) = (one.views(), other.views());
    BooleanBuffer::collect_bool(one.len(), |row| match (ours[row], theirs[row]) {
        (ours, theirs) if ours as u64 != theirs as u64 => true,
        (ours, theirs) if ours as u32 as usize <= INLINE => ours != theirs,
        _ => one.value(row) != other.value(row),
    })
}

fn differing<'a, A: ArrayAccessor<Item = &'a str>>(one: A, other: A, blank_is_null: bool) -> BooleanBuffer {
    let for_null = blank_is_null.then_some("");
    let text = |array: &A, row| if array.is_valid(row) { Some(array.value(row)) } else { for_null };
    BooleanBuffer::collect_bool(one.len(), |row| text(&one, row) != text(&other, row))
}

/// A text column that gives any row at once.
pub struct TextCells(StringViewArray);

impl TextCells {
    pub fn new(data: &ArrowData) -> Result<Self, Stop> {
        let array = data.in_one_chunk()?;
        Ok(Self(if array.data_type() == &DataType::Utf8View {
            array.as_string_view().clone()
        } else {
            match array.data_type() {
                DataType::Utf8 => array.as_string::<i32>().into(),
                DataType::LargeUtf8 => array.as_string::<i64>().into(),
                _ => texts(&array)?.collect(),
            }
        }))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        self.text(row).map(str::as_bytes)
    }

    #[inline]
    pub fn text(&self, row: usize) -> Option<&str> {
        self.0.is_valid(row).then(|| self.0.value(row))
    }

    /// The rows whose first byte passes `test`, and perhaps some nulls. Only the views are read.
    pub fn starting_with(&self, test: impl Fn(u8) -> bool) -> impl Iterator<Item = usize> {
        self.0.views().iter().enumerate().filter(move |&(_, &view)| test((view >> 32) as u8)).map(|(row, _)| row)
    }

    /// These cells in the `chosen` rows; elsewhere `others`, or null. Text is copied only to let go of far more.
    pub fn choose(&self, chosen: &BooleanBuffer, others: Option<&Self>) -> ArrowData {
        let nulls = StringViewArray::new_null(if others.is_some() { 0 } else { chosen.len() });
        let (first, second) = (&self.0, others.map_or(&nulls, |others| &others.0));
        assert!(first.len() == chosen.len() && second.len() == chosen.len());
        let renumbered = (first.data_buffers().len() as u128) << 64;
        let views =
            chosen.iter().zip(first.views().iter().zip(second.views())).map(|(is_chosen, (&first, &second))| {
                select_unpredictable(
                    is_chosen,
                    first,
                    second + select_unpredictable(second as u32 as usize > INLINE, renumbered, 0),
                )
            });
        let valid_in = |array: &StringViewArray, rows: &BooleanBuffer| {
            array.nulls().map_or_else(|| rows.clone(), |nulls| nulls.inner() & rows)
        };
        let valid = NullBuffer::new(&valid_in(first, chosen) | &valid_in(second, &!chosen));
        let buffers = first.data_buffers().iter().chain(second.data_buffers().iter()).cloned().collect();
        // SAFETY: each view is one of a valid array's, with its buffer's new number.
        let mixed = unsafe {
            StringViewArray::new_unchecked(views.collect(), buffers, Some(valid).filter(|nulls| nulls.null_count() > 0))
        };
        ArrowData::of(Arc::new(if is_wasteful(&mixed) { mixed.gc() } else { mixed }))
    }
}

/// Whether its buffers keep much more memory alive than its rows use.
///
/// The largest does not count: it is mostly the input's, such as a file's bytes, and lives on anyway. Each other one
/// may have come through Arrow's C interface, and then holds on to the views of the column that it came with.
fn is_wasteful(array: &StringViewArray) -> bool {
    const MOST_TIMES: usize = 3;
    let views = array.views().inner().len();
    let sizes = array.data_buffers().iter().map(|buffer| buffer.len() + views);
    let held = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
    held > MOST_TIMES * views && held > MOST_TIMES * (views + array.total_buffer_bytes_used())
}
