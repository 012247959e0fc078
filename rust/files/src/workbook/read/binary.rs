//! Finds the cells that are shown with leading zeros in the records of xls and xlsb files. See `shown`.
//! The numbers are those of Microsoft's specifications, MS-XLS and MS-XLSB.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use bytes::Bytes;

use super::Sheet;
use super::shown::{Padding, Shown};
use crate::workbook::Result;
use crate::workbook::package::Package;

/// The little-endian number in these bytes of a record; what it lacks counts as zeros.
fn number(record: &[u8], at: usize, len: usize) -> u32 {
    (0..len).map(|place| u32::from(*record.get(at + place).unwrap_or(&0)) << (8 * place)).sum()
}

fn utf16(bytes: &[u8], count: u32) -> String {
    let units = bytes.as_chunks::<2>().0.iter().take(count as usize);
    String::from_utf16_lossy(&units.map(|&unit| u16::from_le_bytes(unit)).collect::<Vec<_>>())
}

fn from(record: &[u8], at: usize) -> &[u8] {
    record.get(at..).unwrap_or_default()
}

#[derive(Default)]
struct Styles {
    paddings: HashMap<u32, Padding>,
    /// Each style's number format.
    formats: Vec<u32>,
    shown: Shown,
}

impl Styles {
    fn add_format(&mut self, id: u32, code: &str) {
        self.paddings.extend(Padding::of(code).map(|padding| (id, padding)));
    }

    fn add_cell(&mut self, style: u32, sheet: &Sheet, row: u32, column: u32) {
        if let Some(padding) = self.formats.get(style as usize).and_then(|format| self.paddings.get(format)) {
            self.shown.add(padding, sheet, row, column);
        }
    }
}

mod xls {
    pub const FORMULA: u32 = 0x06;
    pub const END: u32 = 0x0A;
    pub const SHEET: u32 = 0x85;
    pub const SHORT_NUMBERS: u32 = 0xBD;
    pub const STYLE: u32 = 0xE0;
    pub const NUMBER: u32 = 0x203;
    pub const SHORT_NUMBER: u32 = 0x27E;
    pub const FORMAT: u32 = 0x41E;
}

/// Each record's type and content, up to the end of the workbook's or a sheet's records.
fn xls_records(mut stream: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let kind = number(stream, 0, 2);
        let (record, rest) = stream.split_at_checked(4 + number(stream, 2, 2) as usize)?;
        stream = rest;
        (kind != xls::END).then_some((kind, &record[4..]))
    })
}

/// `index` is the sheet's place in the workbook.
pub fn shown_in_xls(bytes: &Bytes, index: usize, sheet: &mut Sheet) -> Result<()> {
    let mut stream = Vec::new();
    // Files from before Excel 97 have another stream, with other records.
    let Ok(mut file) = cfb::CompoundFile::open(Cursor::new(bytes)) else { return Ok(()) };
    let Ok(mut book) = file.open_stream("Workbook") else { return Ok(()) };
    book.read_to_end(&mut stream)?;
    let (mut styles, mut starts) = (Styles::default(), Vec::new());
    for (kind, record) in xls_records(&stream) {
        match kind {
            xls::SHEET => starts.push(number(record, 0, 4) as usize),
            xls::STYLE => styles.formats.push(number(record, 2, 2)),
            xls::FORMAT => {
                let (count, is_wide, text) = (number(record, 2, 2), number(record, 4, 1) & 1 == 1, from(record, 5));
                let code =
                    if is_wide { utf16(text, count) } else { text.iter().map(|&byte| char::from(byte)).collect() };
                styles.add_format(number(record, 0, 2), &code);
            }
            _ => {}
        }
    }
    for (kind, record) in xls_records(starts.get(index).map_or(&[], |&start| from(&stream, start))) {
        let count = match kind {
            xls::NUMBER | xls::SHORT_NUMBER | xls::FORMULA => 1,
            xls::SHORT_NUMBERS => record.len().saturating_sub(6) / 6,
            _ => 0,
        };
        for at in 0..count {
            styles.add_cell(
                number(record, 4 + 6 * at, 2),
                sheet,
                number(record, 0, 2),
                number(record, 2, 2) + at as u32,
            );
        }
    }
    styles.shown.apply(sheet);
    Ok(())
}

mod xlsb {
    pub const ROW: u32 = 0;
    pub const SHORT_NUMBER: u32 = 2;
    pub const NUMBER: u32 = 5;
    pub const FORMULA: u32 = 9;
    pub const FORMAT: u32 = 44;
    pub const STYLE: u32 = 47;
    pub const SHEET: u32 = 156;
    pub const CELL_STYLES: u32 = 617;
}

fn xlsb_records(mut part: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    /// Seven bits a byte, while the eighth is set.
    fn take_number(part: &mut &[u8]) -> Option<u32> {
        let len = 1 + part.iter().take(4).position(|byte| byte & 0x80 == 0)?;
        Some(part.split_off(..len)?.iter().rev().fold(0, |sum, byte| sum << 7 | u32::from(byte & 0x7F)))
    }
    std::iter::from_fn(move || {
        let kind = take_number(&mut part)?;
        let len = take_number(&mut part)?;
        Some((kind, part.split_off(..len as usize)?))
    })
}

/// A text, and what follows it.
fn xlsb_text(bytes: &[u8]) -> (String, &[u8]) {
    let count = number(bytes, 0, 4);
    (utf16(from(bytes, 4), count), from(bytes, 4 + 2 * count as usize))
}

pub fn shown_in_xlsb(bytes: &Bytes, sheet: &mut Sheet) -> Result<()> {
    let mut package = Package::open(bytes.clone())?;
    let main = package.main_part()?;
    let mut styles = Styles::default();
    for part in package.related(&main, "styles")? {
        for (kind, record) in xlsb_records(&package.bytes(&part)?) {
            match kind {
                xlsb::FORMAT => styles.add_format(number(record, 0, 2), &xlsb_text(from(record, 2)).0),
                // The styles before these are the named ones.
                xlsb::CELL_STYLES => styles.formats.clear(),
                xlsb::STYLE => styles.formats.push(number(record, 2, 2)),
                _ => {}
            }
        }
    }
    let book = package.bytes(&main)?;
    let links =
        xlsb_records(&book).filter(|&(kind, _)| kind == xlsb::SHEET).map(|(_, record)| xlsb_text(from(record, 8)));
    let id = links.filter(|(_, rest)| xlsb_text(rest).0 == sheet.name).map(|(id, _)| id).last();
    let link = package.relationships(&main)?.into_iter().find(|link| Some(&link.id) == id.as_ref());
    let Some(link) = link.filter(|_| !styles.paddings.is_empty()) else { return Ok(()) };
    let mut row = 0;
    for (kind, record) in xlsb_records(&package.bytes(&link.target)?) {
        match kind {
            xlsb::ROW => row = number(record, 0, 4),
            xlsb::SHORT_NUMBER | xlsb::NUMBER | xlsb::FORMULA => {
                styles.add_cell(number(record, 4, 3), sheet, row, number(record, 0, 4));
            }
            _ => {}
        }
    }
    styles.shown.apply(sheet);
    Ok(())
}
