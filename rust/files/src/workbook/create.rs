//! A new workbook of one sheet, packed as its rows arrive.

use std::io::{Cursor, Write};

use zip::ZipWriter;

use super::area::{MAX_COLUMNS, MAX_ROWS};
use super::cell::{Slot, Value};
use super::package::{CONTENT_TYPES, packing, workbook_type};
use super::{Error, Result};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const SHEET: &str = "xl/worksheets/sheet1.xml";
/// The number formats of styles 1 to 3.
const FORMATS: [&str; 3] = ["yyyy\\-mm\\-dd", "yyyy\\-mm\\-dd\\ hh:mm:ss", "hh:mm:ss"];
const FIRST_OWN_FORMAT: usize = 164;

pub struct NewWorkbook {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    /// XML that has yet to be packed.
    pending: String,
    row: u32,
    column: u32,
}

impl NewWorkbook {
    pub fn new(is_xlsm: bool) -> Result<Self> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in fixed_parts(is_xlsm) {
            zip.start_file(name, packing())?;
            zip.write_all([DECLARATION, &xml].concat().as_bytes())?;
        }
        zip.start_file(SHEET, packing())?;
        let pending = format!("{DECLARATION}<worksheet xmlns=\"{SCHEMAS}/spreadsheetml/2006/main\"><sheetData>");
        Ok(Self { zip, pending, row: 0, column: 0 })
    }

    pub fn push_text(&mut self, text: &str) -> Result<()> {
        let slot = self.next_slot(None)?;
        if text.is_empty() { Ok(()) } else { slot.push_text(text, &mut self.pending) }
    }

    pub fn push(&mut self, value: &Value) -> Result<()> {
        let style = match value {
            Value::Empty => return self.push_text(""),
            Value::Text(text) => return self.push_text(text),
            Value::Day(_) => Some("1"),
            Value::Moment(_) => Some("2"),
            Value::Time(_) => Some("3"),
            _ => None,
        };
        self.next_slot(style)?.push(value, &mut self.pending)
    }

    fn next_slot(&mut self, style: Option<&'static str>) -> Result<Slot<'static>> {
        if self.row == MAX_ROWS || self.column == MAX_COLUMNS {
            let limit = if self.row == MAX_ROWS { "1,048,576 rows" } else { "16,384 columns" };
            return Err(Error::Refused(format!("a sheet holds at most {limit}; write CSV or Parquet")));
        }
        if self.column == 0 {
            self.pending.extend(["<row r=\"", itoa::Buffer::new().format(self.row + 1), "\">"]);
        }
        self.column += 1;
        Ok(Slot { prefix: "", row: self.row, column: self.column - 1, style })
    }

    pub fn end_row(&mut self) -> Result<()> {
        if self.column > 0 {
            self.pending.push_str("</row>");
        }
        self.row += 1;
        self.column = 0;
        if self.pending.len() > 1 << 17 {
            self.zip.write_all(self.pending.as_bytes())?;
            self.pending.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.zip.write_all((self.pending + "</sheetData></worksheet>").as_bytes())?;
        Ok(self.zip.finish()?.into_inner())
    }
}

fn fixed_parts(is_xlsm: bool) -> [(&'static str, String); 5] {
    let main = format!("xmlns=\"{SCHEMAS}/spreadsheetml/2006/main\"");
    let kinds = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relationships = |links: &[(&str, &str)]| {
        let link = |(kind, target): &(&str, &str)| {
            format!("<Relationship Id=\"{kind}\" Type=\"{kinds}/{kind}\" Target=\"{target}\"/>")
        };
        let links: String = links.iter().map(link).collect();
        format!("<Relationships xmlns=\"{SCHEMAS}/package/2006/relationships\">{links}</Relationships>")
    };
    let spreadsheet = "application/vnd.openxmlformats-officedocument.spreadsheetml";
    let types = format!(
        "<Types xmlns=\"{SCHEMAS}/package/2006/content-types\">\
         <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>\
         <Default Extension=\"xml\" ContentType=\"application/xml\"/>\
         <Override PartName=\"/xl/workbook.xml\" ContentType=\"{}\"/>\
         <Override PartName=\"/{SHEET}\" ContentType=\"{spreadsheet}.worksheet+xml\"/>\
         <Override PartName=\"/xl/styles.xml\" ContentType=\"{spreadsheet}.styles+xml\"/></Types>",
        workbook_type(is_xlsm)
    );
    let workbook = format!(
        "<workbook {main} xmlns:r=\"{kinds}\"><sheets><sheet name=\"Sheet\" sheetId=\"1\" r:id=\"worksheet\"/></sheets></workbook>"
    );
    [
        (CONTENT_TYPES, types),
        ("_rels/.rels", relationships(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", workbook),
        (
            "xl/_rels/workbook.xml.rels",
            relationships(&[("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")]),
        ),
        ("xl/styles.xml", styles(&main)),
    ]
}

fn styles(namespace: &str) -> String {
    let style = |format: usize| format!("<xf numFmtId=\"{format}\" fontId=\"0\" fillId=\"0\" borderId=\"0\"");
    let ids = FIRST_OWN_FORMAT..FIRST_OWN_FORMAT + FORMATS.len();
    let formats: String = ids
        .clone()
        .zip(FORMATS)
        .map(|(id, code)| format!("<numFmt numFmtId=\"{id}\" formatCode=\"{code}\"/>"))
        .collect();
    let dates: String = ids.map(|id| style(id) + " xfId=\"0\" applyNumberFormat=\"1\"/>").collect();
    let plain = style(0);
    format!(
        "<styleSheet {namespace}><numFmts count=\"3\">{formats}</numFmts>\
         <fonts count=\"1\"><font><sz val=\"11\"/><name val=\"Calibri\"/></font></fonts>\
         <fills count=\"2\"><fill><patternFill patternType=\"none\"/></fill><fill><patternFill patternType=\"gray125\"/></fill></fills>\
         <borders count=\"1\"><border><left/><right/><top/><bottom/><diagonal/></border></borders>\
         <cellStyleXfs count=\"1\">{plain}/></cellStyleXfs><cellXfs count=\"4\">{plain} xfId=\"0\"/>{dates}</cellXfs>\
         <cellStyles count=\"1\"><cellStyle name=\"Normal\" xfId=\"0\" builtinId=\"0\"/></cellStyles></styleSheet>"
    )
}
