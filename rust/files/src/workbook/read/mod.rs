//! The values of a workbook of any kind.

mod binary;
mod sheet;
mod shown;
mod values;

use std::io::Cursor;

use bytes::Bytes;
use calamine::{DataRef, Ods, Reader, SheetType, Sheets, Xls, XlsError, Xlsb, Xlsx, XlsxError};

pub use self::sheet::Sheet;
use super::cell::Value;
use super::package::Package;
use super::{Error, Result};

const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Xlsx,
    Xls,
    Xlsb,
    Ods,
}

pub struct Workbook {
    pub kind: Kind,
    pub bytes: Bytes,
    reader: Sheets<Cursor<Bytes>>,
}

impl Workbook {
    /// The kind is judged by the content.
    pub fn open(bytes: Bytes) -> Result<Self> {
        let locked = || Error::Refused("the workbook has a password; save it without one".into());
        let cursor = || Cursor::new(bytes.clone());
        let (kind, reader) = if bytes.starts_with(COMPOUND_FILE) {
            match Xls::new(cursor()) {
                Ok(reader) => (Kind::Xls, Sheets::Xls(reader)),
                Err(XlsError::Password) => return Err(locked()),
                Err(_) if matches!(Xlsx::new(cursor()), Err(XlsxError::Password)) => return Err(locked()),
                Err(error) => return Err(error.into()),
            }
        } else {
            let mut package = Package::open(bytes.clone())?;
            if package.has("content.xml") {
                (Kind::Ods, Sheets::Ods(Ods::new(cursor())?))
            } else if package.main_part()?.ends_with(".bin") {
                (Kind::Xlsb, Sheets::Xlsb(Xlsb::new(cursor())?))
            } else {
                (Kind::Xlsx, Sheets::Xlsx(Xlsx::new(cursor())?))
            }
        };
        Ok(Self { kind, bytes, reader })
    }

    /// Those that have cells, and so not the charts.
    pub fn sheet_names(&self) -> Vec<String> {
        let sheets = self.reader.sheets_metadata().iter();
        sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect()
    }

    /// Enough of a sheet to hold its first `rows` rows that are not blank. Numbers are as they are stored.
    pub fn head(&mut self, name: &str, rows: usize) -> Result<Sheet> {
        Ok(self.read(name, rows)?.0)
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let (mut sheet, formats) = self.read(name, usize::MAX)?;
        let index = self.reader.sheets_metadata().iter().position(|sheet| sheet.name == name).unwrap_or(0);
        match self.kind {
            Kind::Xlsx => shown::in_xlsx(&self.bytes, &formats, &mut sheet)?,
            Kind::Ods => shown::in_ods(&self.bytes, &mut sheet)?,
            Kind::Xls => binary::shown_in_xls(&self.bytes, index, &mut sheet)?,
            Kind::Xlsb => binary::shown_in_xlsb(&self.bytes, &mut sheet)?,
        }
        Ok(sheet)
    }

    /// Also the number format of each style of an xlsx file.
    fn read(&mut self, name: &str, most_rows: usize) -> Result<(Sheet, Vec<String>)> {
        let (mut sheet, mut formats) = (Sheet::new(name), Vec::new());
        match &mut self.reader {
            Sheets::Xlsx(book) => {
                let mut cells = book.worksheet_cells_reader(name)?;
                let numbers = cells.styles().iter().map(|style| style.number_format.as_ref());
                formats
                    .extend(numbers.map(|format| format.map(|format| format.format_code.clone()).unwrap_or_default()));
                while let Some(cell) = cells.next_cell_with_formula()?.filter(|_| sheet.rows().len() <= most_rows) {
                    sheet.put(cell.pos, values::value(cell.value), cell.formula)?;
                }
            }
            Sheets::Xlsb(book) => {
                let mut cells = book.worksheet_cells_reader(name)?;
                while let Some(cell) = cells.next_cell()?.filter(|_| sheet.rows().len() <= most_rows) {
                    sheet.put(cell.get_position(), values::value(cell.get_value().clone()), None)?;
                }
            }
            other => {
                let range = other.worksheet_range(name)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    sheet.put((top + row as u32, left + column as u32), values::value(as_ref(value)), None)?;
                }
                // Only in ODS can a formula lack its result.
                let formulas = if self.kind == Kind::Ods { other.worksheet_formula(name)? } else { Default::default() };
                let (top, left) = formulas.start().unwrap_or_default();
                for (row, column, formula) in formulas.used_cells() {
                    let place = (top + row as u32, left + column as u32);
                    if range.get_value(place).is_none_or(|value| *value == calamine::Data::Empty) {
                        sheet.put(place, Value::Empty, Some(formula.clone()))?;
                    }
                }
            }
        }
        sheet.sort();
        Ok((sheet, formats))
    }
}

fn as_ref(value: &calamine::Data) -> DataRef<'_> {
    use calamine::Data;
    match value {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(is_true) => DataRef::Bool(*is_true),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
