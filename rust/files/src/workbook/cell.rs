//! A cell's value, and its XML.

use std::fmt::Write;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::area::push_reference;
use super::{Error, Result};

const MAX_UTF16_UNITS: usize = 32_767;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    Text(String),
    Whole(i128),
    Number(f64),
    Bool(bool),
    Day(NaiveDate),
    Moment(NaiveDateTime),
    Time(NaiveTime),
    Duration(TimeDelta),
    /// Such as `#N/A`.
    Error(String),
    /// A formula whose result the file does not have.
    Uncalculated,
}

pub fn fits_a_cell(text: &str) -> bool {
    text.len() <= MAX_UTF16_UNITS || text.encode_utf16().count() <= MAX_UTF16_UNITS
}

/// Where and how a cell is written.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    /// That of the sheet's elements, such as `x:`. Mostly empty.
    pub prefix: &'a str,
    pub row: u32,
    pub column: u32,
    pub style: Option<&'a str>,
}

impl Slot<'_> {
    /// Appends the cell's tag, all but its end.
    pub fn open(self, out: &mut String) {
        out.extend(["<", self.prefix, "c r=\""]);
        push_reference(self.row, self.column, out);
        if let Some(style) = self.style {
            out.extend(["\" s=\"", style]);
        }
        out.push('"');
    }

    /// An inline string is text even if it starts with `=`.
    pub fn push_text(self, text: &str, out: &mut String) -> Result<()> {
        if !fits_a_cell(text) {
            return Err(Error::Refused("a value is longer than the 32,767 characters that a cell holds".into()));
        }
        let prefix = self.prefix;
        self.open(out);
        out.extend([" t=\"inlineStr\"><", prefix, "is><", prefix, "t"]);
        let has_spaces_to_keep = text.starts_with(char::is_whitespace) || text.ends_with(char::is_whitespace);
        out.push_str(if has_spaces_to_keep || text.contains('\n') { " xml:space=\"preserve\">" } else { ">" });
        push_escaped(text, out);
        out.extend(["</", prefix, "t></", prefix, "is></", prefix, "c>"]);
        Ok(())
    }

    /// A date or time is written as a number, and shows as one unless the style says otherwise.
    pub fn push(self, value: &Value, out: &mut String) -> Result<()> {
        let (kind, spelt) = match value {
            Value::Text(text) | Value::Error(text) => return self.push_text(text, out),
            Value::Empty | Value::Uncalculated => {
                self.open(out);
                out.push_str("/>");
                return Ok(());
            }
            Value::Bool(is_true) => (" t=\"b\"", u8::from(*is_true).to_string()),
            Value::Whole(number) => ("", number.to_string()),
            Value::Number(number) => ("", format!("{number:?}")),
            Value::Day(day) => ("", serial(*day).to_string()),
            Value::Moment(moment) => ("", (serial(moment.date()) + part_of_day(moment.time())).to_string()),
            Value::Time(time) => ("", part_of_day(*time).to_string()),
            Value::Duration(span) => ("", (span.num_milliseconds() as f64 / MILLISECONDS_A_DAY).to_string()),
        };
        self.open(out);
        out.extend([kind, "><", self.prefix, "v>", &spelt, "</", self.prefix, "v></", self.prefix, "c>"]);
        Ok(())
    }
}

/// Days count from 1 on 1 January 1900, as if that had been a leap year.
fn serial(day: NaiveDate) -> f64 {
    let days = (day - NaiveDate::from_ymd_opt(1899, 12, 31).expect("it is a date")).num_days();
    (days + i64::from(days >= 60)) as f64
}

/// Readers round to a millisecond, which must not lead into the next day.
fn part_of_day(time: NaiveTime) -> f64 {
    let milliseconds = (time - NaiveTime::MIN).num_microseconds().unwrap_or(0) as f64 / 1000.0;
    milliseconds.min(MILLISECONDS_A_DAY - 1.0) / MILLISECONDS_A_DAY
}

/// What XML cannot hold is written as `_x000D_`, and so is the `_` of text that looks like that.
fn push_escaped(text: &str, out: &mut String) {
    let may_need_care = |byte| (byte < 0x20) | matches!(byte, b'&' | b'<' | b'>' | b'_' | 0xEF);
    if !crate::any_byte(text.as_bytes(), may_need_care) {
        return out.push_str(text);
    }
    for (at, character) in text.char_indices() {
        let looks_escaped = || {
            let next = text.as_bytes().get(at + 1..at + 6);
            next.is_some_and(|next| next[0] == b'x' && next[1..].iter().all(u8::is_ascii_hexdigit))
        };
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '_' if looks_escaped() => out.push_str("_x005F_"),
            '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => {
                write!(out, "_x{:04X}_", u32::from(character)).expect("a String takes anything");
            }
            _ => out.push(character),
        }
    }
}
