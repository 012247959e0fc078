//! Turns columns of numbers, switches and times into text, spelt as `libraries/spelling.py` spells them.

use std::fmt::Write;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, StringArray, downcast_integer_array, downcast_temporal_array};
use arrow_schema::{DataType, TimeUnit};
use chrono::{NaiveDateTime, NaiveTime, Offset, Timelike};

use crate::errors::{Stop, cleanse_error};
use crate::numbers::{push_float, push_scaled};

pub fn spell(array: &ArrayRef) -> Result<ArrayRef, Stop> {
    use DataType::*;
    let array = array.as_ref();
    let nanoseconds_in = |unit: &TimeUnit| match unit {
        TimeUnit::Second => 1_000_000_000_i128,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    };
    match array.data_type() {
        Null => Ok(Arc::new(StringArray::new_null(array.len()))),
        Boolean => each(array, |row, out| write!(out, "{}", array.as_boolean().value(row)).ok()),
        Float16 => floats::<Float16Type, _>(array, |value| value.to_f32()),
        Float32 => floats::<Float32Type, _>(array, |value| value),
        Float64 => floats::<Float64Type, _>(array, |value| value),
        &Decimal32(_, scale) => decimals::<Decimal32Type>(array, scale),
        &Decimal64(_, scale) => decimals::<Decimal64Type>(array, scale),
        &Decimal128(_, scale) => decimals::<Decimal128Type>(array, scale),
        &Decimal256(_, scale) => decimals::<Decimal256Type>(array, scale),
        Duration(unit) => {
            let counts = array.to_data();
            each(array, |row, out| {
                let nanoseconds = i128::from(counts.buffer::<i64>(0)[row]) * nanoseconds_in(unit);
                out.push_str(if nanoseconds < 0 { "-PT" } else { "PT" });
                push_scaled(itoa::Buffer::new().format(nanoseconds.abs()), 9, out);
                out.write_char('S').ok()
            })
        }
        Timestamp(_, Some(zone)) => {
            let zone: Tz = zone.parse()?;
            downcast_temporal_array!(
                array => each(array, |row, out| {
                    let moment = array.value_as_datetime_with_tz(row, zone)?;
                    push_datetime(moment.naive_local(), out)?;
                    write!(out, "{}", moment.offset().fix()).ok()
                }),
                _ => unreachable!("a timestamp is temporal")
            )
        }
        kind @ (Date32 | Date64 | Time32(_) | Time64(_) | Timestamp(..)) => downcast_temporal_array!(
            array => each(array, |row, out| match kind {
                Date32 | Date64 => write!(out, "{}", array.value_as_date(row)?).ok(),
                Timestamp(..) => push_datetime(array.value_as_datetime(row)?, out),
                _ => push_time(array.value_as_time(row)?, out),
            }),
            _ => unreachable!("these are the temporal types")
        ),
        other => downcast_integer_array!(
            array => each(array, |row, out| out.write_str(itoa::Buffer::new().format(array.value(row))).ok()),
            _ => Err(cleanse_error(format!("a column of type {other} cannot be turned into text; cast it to text first")).into())
        ),
    }
}

/// `push` spells one row. It writes nothing for a null, and returns `None` for a value out of range.
fn each(array: &dyn Array, mut push: impl FnMut(usize, &mut String) -> Option<()>) -> Result<ArrayRef, Stop> {
    let (mut texts, mut text) = (LargeStringBuilder::with_capacity(array.len(), 0), String::new());
    for row in 0..array.len() {
        text.clear();
        if array.is_valid(row) && push(row, &mut text).is_none() {
            return Err(cleanse_error(format!("a value of type {} is out of range", array.data_type())).into());
        }
        texts.append_option(Some(&text).filter(|text| !text.is_empty()));
    }
    Ok(Arc::new(texts.finish()))
}

fn floats<T: ArrowPrimitiveType, F: ryu::Float + Into<f64>>(
    array: &dyn Array,
    widen: fn(T::Native) -> F,
) -> Result<ArrayRef, Stop> {
    let values = array.as_primitive::<T>();
    each(array, |row, out| {
        let value = widen(values.value(row));
        if !value.into().is_nan() {
            push_float(value, out);
        }
        Some(())
    })
}

fn decimals<T: DecimalType<Native: ToString>>(array: &dyn Array, scale: i8) -> Result<ArrayRef, Stop> {
    let values = array.as_primitive::<T>();
    each(array, |row, out| {
        push_scaled(&values.value(row).to_string(), scale.into(), out);
        Some(())
    })
}

fn push_datetime(moment: NaiveDateTime, out: &mut String) -> Option<()> {
    write!(out, "{}T", moment.date()).ok()?;
    push_time(moment.time(), out)
}

fn push_time(time: NaiveTime, out: &mut String) -> Option<()> {
    write!(out, "{}", time.with_nanosecond(0)?).ok()?;
    match time.nanosecond() {
        0 => Some(()),
        nanoseconds if nanoseconds % 1000 == 0 => write!(out, ".{:06}", nanoseconds / 1000).ok(),
        nanoseconds => write!(out, ".{nanoseconds:09}").ok(),
    }
}
