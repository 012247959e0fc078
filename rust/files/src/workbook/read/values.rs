//! What calamine's cells mean.

use calamine::{DataRef, ExcelDateTime};
use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta};

use crate::workbook::cell::Value;

/// From here on a float no longer holds every whole number.
pub const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

pub fn value(cell: DataRef) -> Value {
    match cell {
        DataRef::Empty => Value::Empty,
        DataRef::String(text) => Value::Text(text),
        DataRef::SharedString(text) => Value::Text(text.into()),
        DataRef::Int(number) => Value::Whole(number.into()),
        DataRef::Float(float) => number(float),
        DataRef::Bool(is_true) => Value::Bool(is_true),
        DataRef::Error(error) => Value::Error(error.to_string()),
        DataRef::DateTime(serial) => moment(serial).unwrap_or_else(|| number(serial.as_f64())),
        DataRef::DateTimeIso(text) => iso_moment(&text).unwrap_or(Value::Text(text)),
        DataRef::DurationIso(text) => iso_duration(&text).unwrap_or(Value::Text(text)),
    }
}

fn number(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < LARGEST_EXACT { Value::Whole(float as i128) } else { Value::Number(float) }
}

/// None for a number that has a date's format, but is no date.
fn moment(serial: ExcelDateTime) -> Option<Value> {
    let days = serial.as_f64();
    if serial.is_duration() {
        return serial.as_duration().filter(|_| days.abs() < 1e8).map(Value::Duration);
    }
    let moment =
        Some(serial).filter(|_| (0.0..1e7).contains(&days))?.as_datetime().filter(|moment| moment.year() <= 9999)?;
    Some(if days < 1.0 { Value::Time(moment.time()) } else { Value::Moment(moment) })
}

fn iso_moment(text: &str) -> Option<Value> {
    let text = text.trim_end_matches('Z');
    let day = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN));
    match text.parse().ok().or_else(day) {
        Some(moment) => (1..=9999).contains(&moment.year()).then_some(Value::Moment(moment)),
        None => text.parse().ok().map(Value::Time),
    }
}

/// ODS spells a time of day as a duration too: `PT12H30M00S`.
fn iso_duration(text: &str) -> Option<Value> {
    let (hours, rest) = text.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let seconds =
        3600.0 * hours.parse::<f64>().ok()? + 60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?;
    let span =
        TimeDelta::try_milliseconds((1000.0 * seconds).round() as i64).filter(|span| span.num_days() < 100_000_000)?;
    Some(if (0.0..86_400.0).contains(&seconds) { Value::Time(NaiveTime::MIN + span) } else { Value::Duration(span) })
}
