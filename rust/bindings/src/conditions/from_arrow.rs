//! The values of an Arrow column as a condition sees them. Text is borrowed, and times are their ISO 8601 text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayAccessor, ArrayRef, GenericListArray, OffsetSizeTrait, downcast_integer_array};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Field};
use textcleanse_conditions::types::{CelBool, CelInt, CelList, CelNull, CelString, CelUInt};
use textcleanse_conditions::{Scalar, Value};

use super::{float, map, number};
use crate::arrow::{first_rows, spell};
use crate::errors::Stop;

pub fn is_readable(field: &Field) -> bool {
    field.extension_type_name().is_none() && is_readable_type(field.data_type())
}

fn is_readable_type(kind: &DataType) -> bool {
    use DataType::*;
    match kind {
        Dictionary(_, values) => is_readable_type(values),
        List(inner) | LargeList(inner) | Map(inner, _) => is_readable(inner),
        Struct(fields) => fields.iter().all(|field| is_readable(field)),
        Float16 | Interval(_) => false,
        _ => matches!(kind, Null | Boolean) || kind.is_string() || kind.is_numeric() || kind.is_temporal(),
    }
}

pub struct ArrowValues {
    first_rows: Vec<usize>,
    chunks: Vec<Chunk>,
}

impl ArrowValues {
    /// Their type `is_readable`.
    pub fn new(chunks: &[ArrayRef]) -> Result<Self, Stop> {
        Ok(Self { first_rows: first_rows(chunks), chunks: chunks.iter().map(Chunk::new).collect::<Result<_, _>>()? })
    }

    pub fn get(&self, row: usize) -> Value<'_> {
        let index = self.first_rows.partition_point(|&first| first <= row) - 1;
        self.chunks[index].get(row - self.first_rows[index])
    }

    /// Appends the values in `rows`.
    pub fn scalars<'a>(&'a self, mut rows: Range<usize>, out: &mut Vec<Scalar<'a>>) {
        while !rows.is_empty() {
            let next = self.first_rows.partition_point(|&first| first <= rows.start);
            let first = self.first_rows[next - 1];
            let end = self.first_rows.get(next).map_or(rows.end, |&end| end.min(rows.end));
            self.chunks[next - 1].scalars(rows.start - first..end - first, out);
            rows.start = end;
        }
    }
}

struct Chunk {
    nulls: Option<NullBuffer>,
    layout: Layout,
}

enum Layout {
    Flat(ArrayRef),
    /// Decimals, as their text.
    Decimals(ArrayRef),
    Coded {
        keys: Vec<usize>,
        categories: Box<Chunk>,
    },
    Lists {
        offsets: Vec<usize>,
        items: Box<Chunk>,
    },
    Maps {
        offsets: Vec<usize>,
        keys: Box<Chunk>,
        values: Box<Chunk>,
    },
    Structs(Vec<(String, Chunk)>),
}

impl Chunk {
    fn new(array: &ArrayRef) -> Result<Self, Stop> {
        fn lists<O: OffsetSizeTrait>(lists: &GenericListArray<O>) -> Result<Layout, Stop> {
            Ok(Layout::Lists { offsets: positions(lists.offsets()), items: Chunk::new(lists.values())?.into() })
        }
        fn positions<O: ArrowNativeType>(offsets: &[O]) -> Vec<usize> {
            offsets.iter().map(|offset| offset.as_usize()).collect()
        }
        let layout = match array.data_type() {
            DataType::Dictionary(..) => {
                let coded = array.as_any_dictionary();
                let keys = if coded.values().is_empty() { Vec::new() } else { coded.normalized_keys() };
                Layout::Coded { keys, categories: Self::new(coded.values())?.into() }
            }
            DataType::List(_) => lists(array.as_list::<i32>())?,
            DataType::LargeList(_) => lists(array.as_list::<i64>())?,
            DataType::Map(..) => {
                let maps = array.as_map();
                let (keys, values) = (Self::new(maps.keys())?.into(), Self::new(maps.values())?.into());
                Layout::Maps { offsets: positions(maps.offsets()), keys, values }
            }
            DataType::Struct(fields) => {
                let columns = fields.iter().zip(array.as_struct().columns());
                let named = columns.map(|(field, column)| Ok((field.name().clone(), Self::new(column)?)));
                Layout::Structs(named.collect::<Result<_, Stop>>()?)
            }
            kind if kind.is_decimal() => Layout::Decimals(spell(array)?),
            kind if kind.is_temporal() => Layout::Flat(spell(array)?),
            _ => Layout::Flat(array.clone()),
        };
        Ok(Self { nulls: array.logical_nulls(), layout })
    }

    fn scalars<'a>(&'a self, rows: Range<usize>, out: &mut Vec<Scalar<'a>>) {
        let start = out.len();
        let is_null = |row: usize| self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
        match &self.layout {
            Layout::Flat(array) => flat_scalars(array.as_ref(), rows.clone(), out),
            Layout::Coded { keys, categories } if !keys.is_empty() => {
                keys[rows.clone()].iter().for_each(|&key| categories.scalars(key..key + 1, out));
            }
            _ => out.resize(start + rows.len(), Scalar::Other),
        }
        if self.nulls.is_some() {
            rows.zip(&mut out[start..]).filter(|(row, _)| is_null(*row)).for_each(|(_, value)| *value = Scalar::Null);
        }
    }

    fn get(&self, row: usize) -> Value<'_> {
        let inside = |offsets: &[usize]| -> Range<usize> { offsets[row]..offsets[row + 1] };
        match &self.layout {
            _ if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) => Box::new(CelNull),
            Layout::Flat(array) => single(array.as_ref(), row),
            Layout::Decimals(texts) => number(text(texts.as_ref(), row).parse().unwrap_or(f64::NAN)),
            Layout::Coded { keys, categories } => categories.get(keys[row]),
            Layout::Lists { offsets, items } => {
                Box::new(CelList::from(inside(offsets).map(|item| items.get(item)).collect::<Vec<_>>()))
            }
            Layout::Maps { offsets, keys, values } => map(inside(offsets).map(|at| (keys.get(at), values.get(at)))),
            Layout::Structs(fields) => map(fields
                .iter()
                .map(|(name, column)| (Box::new(CelString::from(name.as_str())) as Value, column.get(row)))),
        }
    }
}

/// What lies under a null is appended too.
fn flat_scalars<'a>(array: &'a dyn Array, rows: Range<usize>, out: &mut Vec<Scalar<'a>>) {
    fn each<'a, A: ArrayAccessor>(
        array: A,
        rows: Range<usize>,
        out: &mut Vec<Scalar<'a>>,
        scalar: impl Fn(A::Item) -> Scalar<'a>,
    ) {
        out.extend(rows.map(|row| scalar(array.value(row))));
    }
    downcast_integer_array!(
        array => each(array, rows, out, |whole| whole.to_i64().map_or(Scalar::Other, Scalar::Whole)),
        DataType::Boolean => each(array.as_boolean(), rows, out, Scalar::Boolean),
        DataType::Float32 => each(array.as_primitive::<Float32Type>(), rows, out, |number| float(number.into())),
        DataType::Float64 => each(array.as_primitive::<Float64Type>(), rows, out, float),
        DataType::Utf8 => each(array.as_string::<i32>(), rows, out, Scalar::Text),
        DataType::LargeUtf8 => each(array.as_string::<i64>(), rows, out, Scalar::Text),
        DataType::Utf8View => each(array.as_string_view(), rows, out, Scalar::Text),
        _ => out.extend(rows.map(|_| Scalar::Other)),
    )
}

fn single(array: &dyn Array, row: usize) -> Value<'_> {
    downcast_integer_array!(
        array => match array.value(row).to_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelUInt::from(array.value(row).as_usize() as u64)),
        },
        DataType::Boolean => Box::new(CelBool::from(array.as_boolean().value(row))),
        DataType::Float32 => number(array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float64 => number(array.as_primitive::<Float64Type>().value(row)),
        _ => Box::new(CelString::from(text(array, row))),
    )
}

fn text(array: &dyn Array, row: usize) -> &str {
    match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(row),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row),
        _ => array.as_string_view().value(row),
    }
}
