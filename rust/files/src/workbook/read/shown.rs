//! A code such as 04217 is often stored as a number, with a format that shows its zeros. calamine gives only the
//! number, so such cells are looked up again here, and become the text that they show.

use bytes::Bytes;

use super::Sheet;
use super::values::LARGEST_EXACT;
use crate::workbook::Result;
use crate::workbook::area::{MAX_COLUMNS, MAX_ROWS};
use crate::workbook::cell::Value;
use crate::workbook::package::{Package, sheet_parts};
use crate::workbook::rows::{each_row, rows_range};
use crate::workbook::xml;

/// A number format of zeros and plain signs, such as `00000` or `000\-00\-0000`.
pub struct Padding {
    /// `None` stands for a digit.
    places: Vec<Option<char>>,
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
                '0' => places.push(None),
                '-' | ' ' | '(' | ')' => places.push(Some(character)),
                '\\' => places.push(Some(characters.next()?)),
                '"' => places.extend(characters.by_ref().take_while(|&next| next != '"').map(Some)),
                // Room as wide as the next character.
                '_' => drop(characters.next()),
                _ => return None,
            }
        }
        (places.iter().filter(|place| place.is_none()).count() > 1).then_some(Self { places, otherwise })
    }

    fn show(&self, number: i128) -> Option<String> {
        if let Some((limit, larger)) = &self.otherwise
            && number > *limit
        {
            return larger.as_ref()?.show(number);
        }
        let width = self.places.iter().filter(|place| place.is_none()).count();
        let digits = format!("{:0width$}", number.unsigned_abs());
        // The first place takes the digits that the others have no room for.
        let (mut digits, mut count) = (digits.chars(), digits.len() - width + 1);
        let mut shown = String::from(if number < 0 { "-" } else { "" });
        for place in &self.places {
            match place {
                Some(sign) => shown.push(*sign),
                None => shown.extend(digits.by_ref().take(std::mem::replace(&mut count, 1))),
            }
        }
        Some(shown.trim().into())
    }

    pub fn apply(&self, sheet: &mut Sheet, row: u32, column: u32) {
        if let Some(value) = sheet.get_mut(row, column)
            && let Value::Whole(number) = *value
            && let Some(text) = self.show(number)
        {
            *value = Value::Text(text);
        }
    }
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
    let xml = package.text(&part)?;
    each_row(&xml[rows_range(&xml)?], |row| {
        for cell in row.cells {
            if let Some(value) = sheet.get_mut(row.number, cell.column).filter(|value| is_rounded(value))
                && let Some(digits) = cell.value.as_ref().and_then(|stored| stored.content().parse().ok())
            {
                *value = Value::Whole(digits);
            }
            if let Some(Some(padding)) = paddings.get(cell.element.number("s").unwrap_or(0) as usize) {
                padding.apply(sheet, row.number, cell.column);
            }
        }
        Ok(())
    })
}

/// ODS stores the text that each cell shows.
pub fn in_ods(bytes: &Bytes, sheet: &mut Sheet) -> Result<()> {
    let xml = Package::open(bytes.clone())?.text("content.xml")?;
    let tables = xml::find(&xml, "table")?;
    let Some(table) = tables.iter().find(|table| table.attribute("name").is_some_and(|name| name == sheet.name)) else {
        return Ok(());
    };
    let mut top: u32 = 0;
    for row in table.find("table-row")? {
        let rows = top..top.saturating_add(row.number("number-rows-repeated").unwrap_or(1)).min(MAX_ROWS);
        let mut left: u32 = 0;
        for cell in if row.content().contains(">0") { row.children()? } else { Vec::new() } {
            let columns =
                left..left.saturating_add(cell.number("number-columns-repeated").unwrap_or(1)).min(MAX_COLUMNS);
            let shown = cell.children()?.iter().rfind(|child| child.name() == "p").map(xml::Element::text);
            if let Some(shown) = shown.filter(|shown| has_leading_zeros(shown)) {
                for (row, column) in rows.clone().flat_map(|row| columns.clone().map(move |column| (row, column))) {
                    if let Some(value @ Value::Whole(_)) = sheet.get_mut(row, column) {
                        *value = Value::Text(shown.to_string());
                    }
                }
            }
            left = columns.end;
        }
        top = rows.end;
    }
    Ok(())
}

fn has_leading_zeros(shown: &str) -> bool {
    matches!(shown.as_bytes(), [b'0', b'0'..=b'9', ..])
        && shown.bytes().all(|byte| byte.is_ascii_digit() || b"- ".contains(&byte))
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
        assert_eq!(shown(r#""K-"000_)"#, 7).unwrap(), "K-007");
        assert_eq!(shown(r"[<=99999]00000;00000\-0000", 21341234).unwrap(), "02134-1234");
    }

    #[test]
    fn other_formats_pad_nothing() {
        for format in ["General", "0", "0.00", "#,##0", "00%", "00.0", "@", "mm:ss", "0E+00"] {
            assert_eq!(shown(format, 7), None, "{format}");
        }
    }
}
