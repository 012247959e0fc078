//! Where each column of the changed sheet goes.
//!
//! Columns move only if nothing refers to a cell by position. Moving the references too would still break what
//! counts columns or spells a cell in text: `VLOOKUP`, `INDIRECT` and macros.

use std::collections::BTreeSet;

use super::Changes;
use super::book::{Book, SheetPart};
use crate::workbook::area::{MAX_COLUMNS, Span};
use crate::workbook::read::Sheet;
use crate::workbook::xml::{self, Element, Patch};
use crate::workbook::{Error, Result};

/// What a sheet may have around its rows without naming a cell that matters.
const UNANCHORED: [&str; 13] = [
    "sheetPr",
    "dimension",
    "sheetViews",
    "sheetFormatPr",
    "cols",
    "sheetData",
    "sheetCalcPr",
    "sheetProtection",
    "phoneticPr",
    "printOptions",
    "pageMargins",
    "pageSetup",
    "headerFooter",
];
/// What can name a cell of another sheet.
const REFERRING: [&str; 5] = ["f", "formula", "formula1", "hyperlink", "legacyDrawing"];

pub fn are_anchored(book: &Book) -> Result<bool> {
    if !(book.names.is_empty() && book.charts.is_empty() && book.pivot_caches.is_empty()) {
        return Ok(true);
    }
    let around = xml::root(&book.sheets[book.chosen].frame)?.children()?;
    // LibreOffice gives every sheet an extension list, with nothing in it but its own settings.
    let is_harmless = |child: &Element| {
        UNANCHORED.contains(&child.name()) || (child.name() == "extLst" && !child.content().contains("ref"))
    };
    let refers = |sheet: &SheetPart| {
        xml::may_have(sheet.rows(), "f") || REFERRING.iter().any(|name| xml::may_have(&sheet.frame, name))
    };
    Ok(!around.iter().all(is_harmless) || book.sheets.iter().any(refers))
}

pub struct Columns {
    /// The new place of each old column up to the last that is affected; `None` for one that goes.
    places: Vec<Option<u32>>,
    /// How far those after them move.
    shift: i64,
    /// The place of each added column.
    added: Vec<u32>,
    /// For each added column, the old one whose settings it takes.
    models: Vec<Option<u32>>,
}

impl Columns {
    pub fn arrange(book: &Book, sheet: &Sheet, changes: &Changes, is_anchored: bool) -> Result<Self> {
        let mut columns = Self {
            places: Vec::new(),
            shift: 0,
            added: Vec::new(),
            models: changes.added.iter().map(|one| one.after).collect(),
        };
        let (mut next, width) = (0, used_width(book, sheet)?);
        let mut add_after = |column: Option<u32>, next: &mut u32| {
            let is_here = |after| if is_anchored { column == width.checked_sub(1) } else { after == column };
            for _ in changes.added.iter().filter(|added| is_here(added.after)) {
                columns.added.push(*next);
                *next += 1;
            }
        };
        add_after(None, &mut next);
        for column in 0..width {
            let has_title = || sheet.column(column).first().is_some_and(|&(row, _)| row < changes.top);
            let stays = is_anchored || !changes.removed.contains(&column) || has_title();
            columns.places.push(stays.then_some(next));
            next += u32::from(stays);
            add_after(Some(column), &mut next);
        }
        if next > MAX_COLUMNS {
            return Err(Error::Refused("a sheet holds at most 16,384 columns; write CSV or Parquet".into()));
        }
        columns.shift = if is_anchored { 0 } else { i64::from(next) - i64::from(width) };
        Ok(columns)
    }

    pub fn added(&self) -> &[u32] {
        &self.added
    }

    pub fn are_unchanged(&self) -> bool {
        self.added.is_empty() && self.places.iter().all(Option::is_some)
    }

    /// Where an old column goes. Past the values there are only empty cells, which an added column may cover.
    #[inline]
    pub fn place(&self, column: u32) -> Option<u32> {
        self.places.get(column as usize).copied().unwrap_or_else(|| {
            let place = u32::try_from(i64::from(column) + self.shift).ok()?;
            (place < MAX_COLUMNS && self.added.last().is_none_or(|&last| place > last)).then_some(place)
        })
    }

    /// Widths, styles and hiding stay with their columns, and a new column is like its source: a hidden one's is hidden.
    pub fn settings(&self, frame: &str) -> Result<Vec<Patch>> {
        if self.are_unchanged() {
            return Ok(Vec::new());
        }
        // The stated size is only a hint, and is now wrong.
        let mut patches: Vec<_> = xml::find(frame, "dimension")?.iter().map(Element::removed).collect();
        let (lists, settings) = (xml::find(frame, "cols")?, xml::find(frame, "col")?);
        let mut by_place: Vec<Option<usize>> = vec![None; MAX_COLUMNS as usize];
        for (index, setting) in settings.iter().enumerate() {
            let Some((first, last)) = setting.number("min").zip(setting.number("max")) else { continue };
            let span = Span::between(first.saturating_sub(1), last.clamp(1, MAX_COLUMNS) - 1);
            let modelled =
                self.added.iter().zip(&self.models).filter(|(_, model)| model.is_some_and(|at| span.contains(at)));
            for place in
                (span.first..=span.last).filter_map(|column| self.place(column)).chain(modelled.map(|(at, _)| *at))
            {
                by_place[place as usize] = Some(index);
            }
        }
        let (mut text, mut first) = (String::new(), 1);
        for run in by_place.chunk_by(|one, other| one == other) {
            if let Some(setting) = run[0].map(|index| &settings[index]) {
                text += &format!("<{}col min=\"{first}\" max=\"{}\"", setting.prefix(), first + run.len() - 1);
                setting.push_attributes_but(&["min", "max"], &mut text);
                text += "/>";
            }
            first += run.len();
        }
        for list in &lists {
            let text = std::mem::take(&mut text);
            patches.push(if text.is_empty() { list.removed() } else { Patch { replaced: list.inner.clone(), text } });
        }
        Ok(patches)
    }
}

/// The columns that only stand beside the table: an empty column parts them from all that rules have read, and they
/// are a table of their own or hold a few cells, such as a rate of tax.
pub fn beside_the_table(book: &Book, sheet: &Sheet, changes: &Changes) -> BTreeSet<u32> {
    let count = |column: u32| sheet.column(column).iter().filter(|&&(row, _)| row > changes.top).count();
    let rows = sheet.rows().iter().filter(|&&row| row > changes.top).count();
    let is_apart = |&column: &u32| {
        2 * count(column) <= rows || book.chosen_tables().any(|table| table.area.columns.contains(column))
    };
    let is_used = |&column: &u32| sheet.column(column).last().is_some_and(|&(row, _)| row >= changes.top);
    let used: Vec<_> = (0..sheet.width()).filter(is_used).collect();
    let blocks = used.chunk_by(|left, right| left + 1 == *right);
    let is_beside =
        |block: &&[u32]| !block.iter().any(|column| changes.read.contains(column)) && block.iter().all(is_apart);
    if changes.read.is_empty() { BTreeSet::new() } else { blocks.filter(is_beside).flatten().copied().collect() }
}

/// Up to the last column that has a value, or belongs to a merged cell or a table.
fn used_width(book: &Book, sheet: &Sheet) -> Result<u32> {
    let merged = xml::find(&book.sheets[book.chosen].frame, "mergeCell")?;
    let tables = book.chosen_tables().map(|table| table.area);
    let areas = merged.iter().filter_map(|cell| cell.area("ref")).chain(tables);
    // A title may be merged across a whole row.
    Ok(areas.map(|area| area.columns.last + 1).filter(|&width| width < MAX_COLUMNS).fold(sheet.width(), u32::max))
}
