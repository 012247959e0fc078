//! Columns of lists: their items are cleansed as one column, and the cells keep their shape.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, FixedSizeListArray, GenericListArray, OffsetSizeTrait};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, FieldRef};
use textcleanse_core::Plan;

use super::{Cleansed, first_rows};
use crate::errors::Stop;

pub fn cleanse(plan: &Plan, item: &Field, chunks: &[ArrayRef]) -> Result<Cleansed, Stop> {
    let items: Vec<_> = chunks.iter().map(items).collect();
    let (first_items, first_rows) = (first_rows(&items), first_rows(chunks));
    let cell_of = |item: usize| {
        let index = first_items.partition_point(|&first| first <= item) - 1;
        (index, row_of(&chunks[index], item - first_items[index]))
    };
    let renumber = |item| {
        let (index, row) = cell_of(item);
        first_rows[index] + row
    };
    let Cleansed { chunks: items, mut failures } =
        super::cleanse(plan, item, &items).map_err(|stop| stop.map_row(renumber))?;
    // A null cell may lie over items, which then count for nothing.
    failures.retain(|&(item, _)| {
        let (index, row) = cell_of(item);
        chunks[index].is_valid(row)
    });
    failures.iter_mut().for_each(|(item, _)| *item = renumber(*item));
    failures.dedup_by_key(|&mut (row, _)| row);

    let item = Arc::new(Field::new(item.name(), items[0].data_type().clone(), true));
    let chunks = chunks.iter().zip(items).map(|(chunk, items)| with_items(chunk, item.clone(), items));
    Ok(Cleansed { chunks: chunks.collect::<Result<_, _>>()?, failures })
}

/// The items that the chunk's cells cover; a slice covers only some.
pub fn items(chunk: &ArrayRef) -> ArrayRef {
    fn covered<O: OffsetSizeTrait>(lists: &GenericListArray<O>) -> ArrayRef {
        let (start, end) = (lists.offsets()[0].as_usize(), lists.offsets()[lists.len()].as_usize());
        lists.values().slice(start, end - start)
    }
    match chunk.data_type() {
        DataType::List(_) => covered(chunk.as_list::<i32>()),
        DataType::LargeList(_) => covered(chunk.as_list::<i64>()),
        _ => chunk.as_fixed_size_list().values().clone(),
    }
}

/// The row that holds item number `item` of `items(chunk)`.
pub fn row_of(chunk: &ArrayRef, item: usize) -> usize {
    fn find<O: OffsetSizeTrait>(offsets: &[O], item: usize) -> usize {
        offsets.partition_point(|&offset| (offset - offsets[0]).as_usize() <= item) - 1
    }
    match chunk.data_type() {
        DataType::List(_) => find(chunk.as_list::<i32>().offsets(), item),
        DataType::LargeList(_) => find(chunk.as_list::<i64>().offsets(), item),
        DataType::Map(..) => find(chunk.as_map().offsets(), item),
        DataType::Struct(_) => item,
        _ => item / chunk.as_fixed_size_list().value_length() as usize,
    }
}

pub fn with_items(chunk: &ArrayRef, item: FieldRef, items: ArrayRef) -> Result<ArrayRef, Stop> {
    fn rebuilt<O: OffsetSizeTrait>(
        lists: &GenericListArray<O>,
        item: FieldRef,
        items: ArrayRef,
    ) -> Result<ArrayRef, Stop> {
        let given = lists.offsets();
        let offsets = if given[0].is_zero() { given.clone() } else { OffsetBuffer::from_lengths(given.lengths()) };
        Ok(Arc::new(GenericListArray::try_new(item, offsets, items, lists.nulls().cloned())?))
    }
    match *chunk.data_type() {
        DataType::List(_) => rebuilt(chunk.as_list::<i32>(), item, items),
        DataType::LargeList(_) => rebuilt(chunk.as_list::<i64>(), item, items),
        _ => {
            let size = chunk.as_fixed_size_list().value_length();
            Ok(Arc::new(FixedSizeListArray::try_new_with_length(
                item,
                size,
                items,
                chunk.nulls().cloned(),
                chunk.len(),
            )?))
        }
    }
}
