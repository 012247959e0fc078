//! Turns columns of numbers, switches and times into text, spelt as `libraries/spelling.py` spells them.

use std::fmt::Write;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, StringArray, downcast_integer_array, downcast_temporal_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, TimeUnit};
use arrow_select::nullif::nullif;
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, Timelike};

use super::spelled::column_of;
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
        Boolean => {
            let flags = array.as_boolean();
            each(array, |row, out| out.write_str(if flags.value(row) { "true" } else { "false" }).ok())
        }
        Date32 => {
            let days = array.as_primitive::<Date32Type>();
            each(array, |row, out| push_date(NaiveDate::from_epoch_days(days.value(row))?, out))
        }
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
        kind @ (Date64 | Time32(_) | Time64(_) | Timestamp(..)) => downcast_temporal_array!(
            array => each(array, |row, out| match kind {
                Date64 => push_date(array.value_as_date(row)?, out),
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
fn each(array: &dyn Array, push: impl Fn(usize, &mut String) -> Option<()> + Sync) -> Result<ArrayRef, Stop> {
    /// Spelling a value takes about as long as cleansing this many bytes.
    const BYTES_PER_ROW: usize = 64;
    let nulls = array.nulls();
    let texts = column_of(array.len(), BYTES_PER_ROW, |row, out| {
        if nulls.is_some_and(|nulls| nulls.is_null(row)) || push(row, out).is_some() {
            return Ok(());
        }
        Err(cleanse_error(format!("a value of type {} is out of range", array.data_type())).into())
    })?;
    let offsets = texts.value_offsets();
    let is_spelt = BooleanBuffer::collect_bool(texts.len(), |row| offsets[row] < offsets[row + 1]);
    Ok(if is_spelt.count_set_bits() == texts.len() { Arc::new(texts) } else { nullif(&texts, &(!&is_spelt).into())? })
}

fn floats<T: ArrowPrimitiveType, F: ryu::Float + Into<f64>>(
    array: &dyn Array,
    widen: impl Fn(T::Native) -> F + Sync,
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

fn push_date(date: NaiveDate, out: &mut String) -> Option<()> {
    let Ok(year @ ..10_000) = u32::try_from(date.year()) else { return write!(out, "{date}").ok() };
    push_two_digits(year / 100, out);
    push_three_pairs([year % 100, date.month(), date.day()], '-', out);
    Some(())
}

/// As in `23:59:07`. It is several times as fast as `write!`.
#[inline(always)]
fn push_three_pairs([first, second, third]: [u32; 3], separator: char, out: &mut String) {
    push_two_digits(first, out);
    out.push(separator);
    push_two_digits(second, out);
    out.push(separator);
    push_two_digits(third, out);
}

#[inline(always)]
fn push_two_digits(number: u32, out: &mut String) {
    out.push(char::from(b'0' + (number / 10 % 10) as u8));
    out.push(char::from(b'0' + (number % 10) as u8));
}

fn push_datetime(moment: NaiveDateTime, out: &mut String) -> Option<()> {
    push_date(moment.date(), out)?;
    out.push('T');
    push_time(moment.time(), out)
}

fn push_time(time: NaiveTime, out: &mut String) -> Option<()> {
    push_three_pairs([time.hour(), time.minute(), time.second()], ':', out);
    match time.nanosecond() {
        0 => Some(()),
        nanoseconds if nanoseconds % 1000 == 0 => write!(out, ".{:06}", nanoseconds / 1000).ok(),
        nanoseconds => write!(out, ".{nanoseconds:09}").ok(),
    }
}
