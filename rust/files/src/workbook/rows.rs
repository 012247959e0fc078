//! Walks the rows of a sheet's XML in one pass.

use std::borrow::Cow;
use std::ops::Range;

use super::area::Area;
use super::xml::{Element, Tag, Tags, cut_short};
use super::{Error, Result};

pub struct Cell<'a> {
    pub column: u32,
    pub element: Element<'a>,
    pub formula: Option<Element<'a>>,
    /// Its `v` or `is`.
    pub value: Option<Element<'a>>,
}

impl Cell<'_> {
    pub fn style(&self) -> Option<Cow<'_, str>> {
        self.element.attribute("s").filter(|style| style.bytes().all(|byte| byte.is_ascii_digit()))
    }

    /// Its place among the shared strings.
    pub fn shared_string(&self) -> Option<usize> {
        self.element.attribute("t").filter(|kind| kind == "s")?;
        self.value.as_ref()?.text().trim().parse().ok()
    }
}

pub struct Row<'a, 'r> {
    pub number: u32,
    pub element: &'r Element<'a>,
    pub cells: &'r [Cell<'a>],
}

/// A sheet's XML in three: what stands before its rows, the rows, and what stands after them.
pub fn rows_range(xml: &str) -> Result<Range<usize>> {
    let mut tags = Tags::new(xml, 0..xml.len());
    while let Some(tag) = tags.next()? {
        if let Tag::Open(element) = tag
            && element.name() == "sheetData"
        {
            let end = xml.rfind(&format!("</{}sheetData", element.prefix())).filter(|&end| end >= element.inner.start);
            return Ok(element.inner.start..end.ok_or_else(cut_short)?);
        }
    }
    Ok(0..0)
}

/// `xml` is what `rows_range` gives.
pub fn each_row<'a>(xml: &'a str, mut visit: impl FnMut(Row<'a, '_>) -> Result<()>) -> Result<()> {
    let (mut tags, mut cells) = (Tags::new(xml, 0..xml.len()), Vec::new());
    let mut next_number = 0;
    while let Some(tag) = tags.next()? {
        cells.clear();
        let element = match tag {
            Tag::Whole(element) if element.name() == "row" => element,
            Tag::Open(mut element) if element.name() == "row" => {
                element.close_at(read_cells(&mut tags, &mut cells)?);
                element
            }
            _ => continue,
        };
        // The cells' own names count, as they do in reading.
        let of_cells = cells.first().and_then(|cell| cell.element.area("r")).map(|area| area.rows.first);
        let number = of_cells.or(element.number("r").and_then(|number| number.checked_sub(1))).unwrap_or(next_number);
        next_number = number + 1;
        visit(Row { number, element: &element, cells: &cells })?;
    }
    Ok(())
}

/// Returns the row's closing tag.
fn read_cells<'a>(tags: &mut Tags<'a>, cells: &mut Vec<Cell<'a>>) -> Result<Range<usize>> {
    loop {
        let (element, is_open) = match tags.next()?.ok_or_else(cut_short)? {
            Tag::Close(tag) => return Ok(tag),
            Tag::Open(element) if element.name() != "c" => {
                tags.finish(element)?;
                continue;
            }
            Tag::Whole(element) if element.name() != "c" => continue,
            Tag::Open(element) => (element, true),
            Tag::Whole(element) => (element, false),
        };
        let column = match element.attribute("r") {
            Some(name) => Area::parse(&name).ok_or_else(|| Error::Damaged(format!("no cell is {name}")))?.columns.first,
            None => cells.last().map_or(0, |cell| cell.column + 1),
        };
        let mut cell = Cell { column, element, formula: None, value: None };
        if is_open {
            read_content(tags, &mut cell)?;
        }
        cells.push(cell);
    }
}

fn read_content<'a>(tags: &mut Tags<'a>, cell: &mut Cell<'a>) -> Result<()> {
    loop {
        let child = match tags.next()?.ok_or_else(cut_short)? {
            Tag::Open(child) => tags.finish(child)?,
            Tag::Whole(child) => child,
            Tag::Close(tag) => {
                cell.element.close_at(tag);
                return Ok(());
            }
        };
        match child.name() {
            "f" => cell.formula = Some(child),
            "v" | "is" => cell.value = Some(child),
            _ => {}
        }
    }
}
