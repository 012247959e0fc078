//! Opens a column of structs, lists or maps, and closes it again with other values inside.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, MapArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field, FieldRef, Fields};
use pyo3::prelude::*;

use super::{ArrowData, nested};
use crate::errors::{Stop, cleanse_error};

/// Text under another name, such as JSON, does not count. Nor do a map's keys.
pub fn holds_text(field: &Field) -> bool {
    match field.data_type() {
        _ if field.extension_type_name().is_some() => false,
        DataType::Dictionary(_, values) => values.is_string(),
        DataType::Union(fields, _) => fields.iter().any(|(_, field)| holds_text(field)),
        DataType::ListView(item) | DataType::LargeListView(item) | DataType::RunEndEncoded(_, item) => holds_text(item),
        kind => kind.is_string() || inner_fields(kind).iter().any(|field| holds_text(field)),
    }
}

fn inner_fields(kind: &DataType) -> &[FieldRef] {
    match kind {
        DataType::Struct(fields) => fields,
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            std::slice::from_ref(item)
        }
        DataType::Map(entries, _) => inner_fields(entries.data_type()).get(1..).unwrap_or_default(),
        _ => &[],
    }
}

/// The entries that a slice of a map covers.
fn entries(maps: &MapArray) -> StructArray {
    let (start, end) = (maps.offsets()[0] as usize, maps.offsets()[maps.len()] as usize);
    maps.entries().slice(start, end - start)
}

/// None for a column that is not nested.
pub fn children(data: &ArrowData) -> Result<Vec<ArrowData>, Stop> {
    let kind = data.field.data_type();
    if inner_fields(kind).is_empty() && kind.is_nested() && holds_text(&data.field) {
        return Err(
            cleanse_error(format!("the text inside a column of type {kind} cannot be reached; cast it first")).into()
        );
    }
    let inside = |chunk: &ArrayRef, number: usize| match kind {
        DataType::Struct(_) => chunk.as_struct().column(number).clone(),
        DataType::Map(..) => entries(chunk.as_map()).column(1).clone(),
        _ => nested::items(chunk),
    };
    let child = |(number, field): (usize, &FieldRef)| ArrowData {
        field: field.clone(),
        chunks: data.chunks.iter().map(|chunk| inside(chunk, number)).collect(),
    };
    Ok(inner_fields(kind).iter().enumerate().map(child).collect())
}

/// `children` are as long as those that it has.
pub fn with_children(data: &ArrowData, children: &[ArrowData]) -> Result<ArrowData, Stop> {
    let olds = inner_fields(data.field.data_type());
    let renewed = |(old, new): (&FieldRef, &ArrowData)| {
        let field = old.as_ref().clone().with_data_type(new.field.data_type().clone());
        Arc::new(field.with_nullable(old.is_nullable() || holds_text(old)))
    };
    let fields: Fields = olds.iter().zip(children).map(renewed).collect();
    let wholes = |child: &ArrowData| -> Result<Vec<ArrayRef>, Stop> {
        // The pure engine gives one chunk for several.
        if child.chunks.len() == data.chunks.len() { Ok(child.chunks.clone()) } else { cut_like(child, data) }
    };
    let children = children.iter().map(wholes).collect::<Result<Vec<_>, _>>()?;
    let rebuilt = |(index, chunk): (usize, &ArrayRef)| -> Result<ArrayRef, Stop> {
        let arrays: Vec<ArrayRef> = children.iter().map(|chunks| chunks[index].clone()).collect();
        match chunk.data_type() {
            DataType::Struct(_) => Ok(Arc::new(StructArray::try_new(fields.clone(), arrays, chunk.nulls().cloned())?)),
            DataType::Map(field, is_sorted) => {
                let old = entries(chunk.as_map());
                let both = Fields::from(vec![old.fields()[0].clone(), fields[0].clone()]);
                let new = StructArray::try_new(both, vec![old.column(0).clone(), arrays[0].clone()], None)?;
                let field = Arc::new(field.as_ref().clone().with_data_type(new.data_type().clone()));
                let offsets = OffsetBuffer::from_lengths(chunk.as_map().offsets().lengths());
                Ok(Arc::new(MapArray::try_new(field, offsets, new, chunk.nulls().cloned(), *is_sorted)?))
            }
            _ => nested::with_items(chunk, fields[0].clone(), arrays[0].clone()),
        }
    };
    Ok(data.with_chunks(data.chunks.iter().enumerate().map(rebuilt).collect::<Result<_, _>>()?))
}

/// A child of `parent`, in a chunk for each of the parent's.
fn cut_like(child: &ArrowData, parent: &ArrowData) -> Result<Vec<ArrayRef>, Stop> {
    let whole = child.in_one_chunk()?;
    let olds = &children(parent)?[0].chunks;
    Ok(olds.iter().zip(super::first_rows(olds)).map(|(old, first)| whole.slice(first, old.len())).collect())
}

pub fn rows_of(data: &ArrowData, items: &[usize]) -> PyResult<Vec<Option<usize>>> {
    let first_items = super::first_rows(&children(data)?[0].chunks);
    let first_rows = super::first_rows(&data.chunks);
    let row_of = |&item: &usize| {
        let index = first_items.partition_point(|&first| first <= item) - 1;
        let row = nested::row_of(&data.chunks[index], item - first_items[index]);
        data.chunks[index].is_valid(row).then_some(first_rows[index] + row)
    };
    Ok(items.iter().map(row_of).collect())
}
