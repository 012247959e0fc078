//! A code such as 04217 is often stored as a number, with a format that shows its zeros. calamine gives only the
//! number, so such cells are looked up again here, and become the text that they show.

use std::collections::HashSet;

use bytes::Bytes;

use super::Sheet;
use super::values::LARGEST_EXACT;
use crate::workbook::Result;
use crate::workbook::area::{MAX_COLUMNS, MAX_ROWS};
use crate::workbook::cell::Value;
use crate::workbook::package::{Package, sheet_parts};
use crate::workbook::rows::{each_row, rows_range};
use crate::workbook::xml;

/// One character of what a number format shows.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// `0`, which shows a zero where the number has no digit.
    Digit,
    /// `#`, which then shows nothing.
    OptionalDigit,
    Sign(char),
}

/// A number format that can show a leading zero, such as `00000`, `000\-00\-0000` or `0#" "##`.
pub struct Padding {
    places: Vec<Place>,
    /// The limit in `[<=99999]`, and the format for larger numbers.
    otherwise: Option<(i128, Option<Box<Padding>>)>,
}

impl Padding {
    pub fn of(format: &str) -> Option<Self> {
        let (mut first, rest) = format.split_once(';').unwrap_or((format, ""));
        let mut otherwise = None;
        while let Some((note, after)) = first.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            if let Some(limit) = note.strip_prefix("<=") {
                otherwise = Some((limit.parse().ok()?, Self::of(rest).map(Box::new)));
            }
            first = after;
        }
        let (mut places, mut characters) = (Vec::new(), first.chars());
        while let Some(character) = characters.next() {
            match character {
                '0' => places.push(Place::Digit),
                '#' => places.push(Place::OptionalDigit),
                '-' | ' ' | '(' | ')' => places.push(Place::Sign(character)),
                '\\' => places.push(Place::Sign(characters.next()?)),
                '"' => places.extend(characters.by_ref().take_while(|&next| next != '"').map(Place::Sign)),
                // Room as wide as the next character.
                '_' => drop(characters.next()),
                _ => return None,
            }
        }
        let last_digit = places.iter().rposition(|place| !matches!(place, Place::Sign(_)))?;
        let has_zero = places[..last_digit].iter().any(|place| matches!(place, Place::Digit | Place::Sign('0')));
        // With a unit it is a quantity, and no code.
        let has_unit =
            places[last_digit..].iter().any(|place| matches!(place, Place::Sign(sign) if !" )".contains(*sign)));
        (has_zero && !has_unit).then_some(Self { places, otherwise })
    }

    fn show(&self, number: i128) -> Option<String> {
        if let Some((limit, larger)) = &self.otherwise
            && number > *limit
        {
            return larger.as_ref()?.show(number);
        }
        let first_digit = self.places.iter().position(|place| !matches!(place, Place::Sign(_)))?;
        let mut digits: Vec<char> = number.unsigned_abs().to_string().chars().collect();
        let mut backwards = Vec::new();
        for (at, place) in self.places.iter().enumerate().rev() {
            match place {
                Place::Sign(sign) => backwards.push(*sign),
                _ => backwards.extend(digits.pop().or((*place == Place::Digit).then_some('0'))),
            }
            // The first place takes the digits that the others have no room for.
            if at == first_digit {
                backwards.extend(digits.drain(..).rev());
            }
        }
        backwards.extend((number < 0).then_some('-'));
        Some(backwards.iter().rev().collect::<String>().trim().into())
    }
}

/// What some whole numbers show.
#[derive(Default)]
pub struct Shown(Vec<(u32, u32, String)>);

impl Shown {
    pub fn add(&mut self, padding: &Padding, sheet: &Sheet, row: u32, column: u32) {
        if let Value::Whole(number) = *sheet.get(row, column) {
            self.0.extend(padding.show(number).map(|text| (row, column, text)));
        }
    }

    /// Makes text of them in each column where one shows a leading zero, so that a column's codes are alike.
    pub fn apply(self, sheet: &mut Sheet) {
        let has_zero = |text: &str| digits_of(text).strip_prefix('0').is_some_and(|rest| !rest.is_empty());
        let columns: HashSet<_> =
            self.0.iter().filter(|(.., text)| has_zero(text)).map(|&(_, column, _)| column).collect();
        for (row, column, text) in self.0.into_iter().filter(|(_, column, _)| columns.contains(column)) {
            if let Some(value) = sheet.get_mut(row, column) {
                *value = Value::Text(text);
            }
        }
    }
}

fn digits_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// `formats` are those of the styles. Whole numbers that a float would round get their stored digits too.
pub fn in_xlsx(bytes: &Bytes, formats: &[String], sheet: &mut Sheet) -> Result<()> {
    let paddings: Vec<_> = formats.iter().map(|format| Padding::of(format)).collect();
    let is_rounded = |value: &Value| matches!(value, Value::Number(number) if number.abs() >= LARGEST_EXACT);
    if paddings.iter().all(Option::is_none) && !sheet.values().any(is_rounded) {
        return Ok(());
    }
    let mut package = Package::open(bytes.clone())?;
    let Some((_, part)) = sheet_parts(&mut package)?.into_iter().find(|(name, _)| *name == sheet.name) else {
        return Ok(());
    };
    let (xml, mut shown) = (package.text(&part)?, Shown::default());
    each_row(&xml[rows_range(&xml)?], |row| {
        for cell in row.cells {
            if let Some(value) = sheet.get_mut(row.number, cell.column).filter(|value| is_rounded(value))
                && let Some(digits) = cell.value.as_ref().and_then(|stored| stored.content().parse().ok())
            {
                *value = Value::Whole(digits);
            }
            if let Some(Some(padding)) = paddings.get(cell.element.number("s").unwrap_or(0) as usize) {
                shown.add(padding, sheet, row.number, cell.column);
            }
        }
        Ok(())
    })?;
    shown.apply(sheet);
    Ok(())
}

/// ODS stores the text that each cell shows.
pub fn in_ods(bytes: &Bytes, sheet: &mut Sheet) -> Result<()> {
    let xml = Package::open(bytes.clone())?.text("content.xml")?;
    let tables = xml::find(&xml, "table")?;
    let Some(table) = tables.iter().find(|table| table.attribute("name").is_some_and(|name| name == sheet.name)) else {
        return Ok(());
    };
    let (mut top, mut shown) = (0u32, Shown::default());
    for row in table.find("table-row")? {
        let rows = top..top.saturating_add(row.number("number-rows-repeated").unwrap_or(1)).min(MAX_ROWS);
        let mut left = 0u32;
        for cell in row.children()? {
            let columns =
                left..left.saturating_add(cell.number("number-columns-repeated").unwrap_or(1)).min(MAX_COLUMNS);
            if let Some(text) = cell.children()?.iter().rfind(|child| child.name() == "p").map(xml::Element::text) {
                for (row, column) in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column))) {
                    match sheet.get_mut(row, column) {
                        Some(Value::Whole(number)) if is_code_for(&text, *number) => {
                            shown.0.push((row, column, text.to_string()))
                        }
                        // A result that is empty text has no value, only this.
                        Some(value @ Value::Uncalculated) if text.is_empty() => *value = Value::Text(String::new()),
                        _ => {}
                    }
                }
            }
            left = columns.end;
        }
        top = rows.end;
    }
    shown.apply(sheet);
    Ok(())
}

/// Whether `shown` is the number's digits, with no decimals and no unit after them.
fn is_code_for(shown: &str, number: i128) -> bool {
    let has_decimals = number == 0 && shown.contains(['.', ',']);
    digits_of(shown).parse() == Ok(number.unsigned_abs())
        && shown.ends_with(|c: char| c.is_ascii_digit())
        && !has_decimals
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(format: &str, number: i128) -> Option<String> {
        Padding::of(format)?.show(number)
    }

    #[test]
    fn zeros_are_filled_in() {
        assert_eq!(shown("00000", 4217).unwrap(), "04217");
        assert_eq!(shown("000", -1234).unwrap(), "-1234");
        assert_eq!(shown(r"000\-00\-0000", 12345678).unwrap(), "012-34-5678");
        assert_eq!(shown(r###"0#" "##" "##"###, 61234).unwrap(), "06 12 34");
        assert_eq!(shown(r#""0"0"#, 612).unwrap(), "0612");
        assert_eq!(shown(r#""K-"000_)"#, 7).unwrap(), "K-007");
        assert_eq!(shown(r"[<=99999]00000;00000\-0000", 21341234).unwrap(), "02134-1234");
    }

    #[test]
    fn other_formats_pad_nothing() {
        for format in ["General", "0", "0.00", "#,##0", "00%", "00.0", "@", "mm:ss", "0E+00", r#"00" kg""#, "###0"] {
            assert_eq!(shown(format, 7), None, "{format}");
        }
    }
}
