//! Text columns one cell at a time, for files: made from a file's bytes, and read to write them back.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_buffer::{Buffer, NullBufferBuilder};
use arrow_schema::{DataType, Field};
use textcleanse_files::Text;

use super::view_bits::view;
use super::{ArrowData, texts};
use crate::errors::Stop;

impl ArrowData {
    pub fn of(array: ArrayRef) -> Self {
        Self::new(Field::new("", array.data_type().clone(), true), vec![array])
    }

    /// A column whose text stays where it is in `bytes`, which are UTF-8.
    pub fn pointing_into(bytes: &Buffer, cells: impl ExactSizeIterator<Item = Option<Text>>) -> Self {
        let (mut nulls, mut unescaped) = (NullBufferBuilder::new(cells.len()), Vec::new());
        let views = cells.map(|cell| {
            nulls.append(cell.is_some());
            match cell {
                Some(Text::At(range)) => view(&bytes[range.start..], bytes[range.clone()].len(), 0, range.start),
                Some(Text::Unescaped(text)) => {
                    unescaped.extend_from_slice(&text);
                    view(&text, text.len(), 1, unescaped.len() - text.len())
                }
                None => 0,
            }
        });
        let views = views.collect::<Vec<_>>().into();
        // SAFETY: each view lies within its buffer, and cells begin and end at ASCII characters.
        Self::of(Arc::new(unsafe {
            StringViewArray::new_unchecked(views, [bytes.clone(), unescaped.into()].into(), nulls.finish())
        }))
    }
}

/// A text column that gives any row at once.
pub struct TextCells(StringViewArray);

impl TextCells {
    pub fn new(data: &ArrowData) -> Result<Self, Stop> {
        let array = data.in_one_chunk()?;
        Ok(Self(if array.data_type() == &DataType::Utf8View {
            array.as_string_view().clone()
        } else {
            texts(&array)?.collect()
        }))
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        self.0.is_valid(row).then(|| self.0.value(row).as_bytes())
    }
}
