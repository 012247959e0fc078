//! Writes a sheet's rows again. A cell that nothing concerns keeps its XML.

use std::ops::Range;

use quick_xml::escape::partial_escape;

use super::Changes;
use super::columns::Columns;
use super::gone::Gone;
use super::stale::Results;
use crate::workbook::Result;
use crate::workbook::area::Area;
use crate::workbook::cell::{Slot, Value};
use crate::workbook::read::Sheet;
use crate::workbook::rows::{Cell, Row, each_row};

/// What happens on the chosen sheet.
pub struct TableEdit<'a> {
    pub sheet: &'a Sheet,
    pub changes: &'a Changes,
    pub columns: &'a Columns,
    pub protected: &'a [Area],
}

enum Fate<'a> {
    Stays,
    Gets(&'a Value),
    LosesResult,
}

/// It is used for every sheet in turn, and keeps what it learns of them.
pub struct Rewriter<'g> {
    pub gone: Gone<'g>,
    /// Which shared strings some cell still points to.
    pub used_strings: Vec<usize>,
    pub formulas_kept: usize,
    pub cells_protected: usize,
}

impl<'g> Rewriter<'g> {
    pub fn new(gone: Gone<'g>) -> Self {
        Self { gone, used_strings: Vec::new(), formulas_kept: 0, cells_protected: 0 }
    }

    /// The new XML of some rows, if it differs.
    pub fn rewrite(&mut self, xml: &str, results: &Results, table: Option<&TableEdit>) -> Result<Option<String>> {
        if table.is_none() && results.cells.is_empty() {
            each_row(xml, |row| {
                self.used_strings.extend(row.cells.iter().filter_map(Cell::shared_string));
                Ok(())
            })?;
            return Ok(None);
        }
        let (mut out, mut done) = (String::with_capacity(xml.len() + xml.len() / 4), 0);
        let mut areas = results.areas.clone();
        areas.sort_by_key(|area| std::cmp::Reverse(area.rows.first));
        let (mut current, mut cells) = (Vec::new(), RowCells::default());
        each_row(xml, |row| {
            current.extend(std::iter::from_fn(|| areas.pop_if(|area| area.rows.first <= row.number)));
            current.retain(|area| area.rows.last >= row.number);
            let Some((first, last)) = row.cells.first().zip(row.cells.last()) else { return Ok(()) };
            if table.is_some_and(|table| !table.columns.are_unchanged()) {
                // Its stated extent is only a hint, and is now wrong.
                out.extend([
                    &xml[done..row.element.outer.start],
                    &row.element.with_attributes(&[("spans", None)]).text,
                ]);
            } else {
                out.push_str(&xml[done..first.element.outer.start]);
            }
            self.rewrite_row(&row, results, &current, table, &mut cells)?;
            cells.move_to(&mut out);
            done = last.element.outer.end;
            Ok(())
        })?;
        Ok(Some(out + &xml[done..]))
    }

    fn rewrite_row(
        &mut self,
        row: &Row,
        results: &Results,
        stale_areas: &[Area],
        table: Option<&TableEdit>,
        out: &mut RowCells,
    ) -> Result<()> {
        let slot = |column| Slot { prefix: row.element.prefix(), row: row.number, column, style: None };
        for cell in row.cells {
            let place = (row.number, cell.column);
            let Some(column) = table.map_or(Some(cell.column), |table| table.columns.place(cell.column)) else {
                continue;
            };
            let is_stale = (cell.formula.is_some() && results.cells.contains(&place))
                || stale_areas.iter().any(|area| area.columns.contains(cell.column));
            let fate = self.fate(row.number, cell, is_stale, table);
            let unshared = cell.formula.as_ref().and_then(|_| results.unshared.get(&place));
            if let (true, Some(result)) = (is_stale, &cell.value) {
                self.gone.add_result(result.text().into());
            }
            if matches!(fate, Fate::Stays) {
                self.used_strings.extend(cell.shared_string());
            }
            out.push(column, |out| match fate {
                Fate::Gets(value) => Slot { style: cell.style().as_deref(), ..slot(column) }.push(value, out),
                Fate::Stays if unshared.is_none() && table.is_none_or(|table| table.columns.are_unchanged()) => {
                    out.push_str(cell.element.source());
                    Ok(())
                }
                _ => {
                    push_again(cell, slot(column), unshared, matches!(fate, Fate::Stays), out);
                    Ok(())
                }
            })?;
        }
        let Some(TableEdit { changes, columns, protected, .. }) =
            table.filter(|table| !table.changes.rejected.contains(&row.number))
        else {
            return Ok(());
        };
        let cell_in = |column| row.cells.iter().find(|cell| cell.column == column);
        for (&old, values) in &changes.replaced {
            if let (Some(value), Some(column)) = (values.get(&row.number), columns.place(old))
                && cell_in(old).is_none()
            {
                out.push(column, |out| slot(column).push(value, out))?;
            }
        }
        for (added, &column) in changes.added.iter().zip(columns.added()) {
            let is_of_other_table = row.number != changes.top
                && protected.iter().any(|area| {
                    area.rows.contains(row.number) && added.after.is_some_and(|at| area.columns.contains(at))
                });
            if let Some(value) = added.values.get(&row.number).filter(|_| !is_of_other_table) {
                // Beside a date, a number would be shown as one too.
                let model = added.after.and_then(cell_in).filter(|_| matches!(value, Value::Text(_)));
                let style = model.and_then(Cell::style);
                out.push(column, |out| Slot { style: style.as_deref(), ..slot(column) }.push(value, out))?;
            }
        }
        Ok(())
    }

    fn fate<'a>(&mut self, row: u32, cell: &Cell, is_stale: bool, table: Option<&TableEdit<'a>>) -> Fate<'a> {
        let otherwise = if is_stale { Fate::LosesResult } else { Fate::Stays };
        let Some(TableEdit { sheet, changes, protected, .. }) = table else { return otherwise };
        let is_blanked = changes.blanks(row, cell.column);
        let Some(value) = changes.value_after(row, cell.column) else { return otherwise };
        if protected.iter().any(|area| area.contains(row, cell.column)) {
            self.cells_protected += 1;
            return otherwise;
        }
        if !is_blanked && sheet.formula(row, cell.column).is_some() {
            self.formulas_kept += 1;
            return otherwise;
        }
        let Some(formula) = &cell.formula else { return Fate::Gets(value) };
        // The formula of an array stands in its first cell, and belongs to all of them.
        let array = formula.area("ref").filter(|_| formula.attribute("t").is_some_and(|kind| kind != "shared"));
        if array.is_some_and(|area| !changes.blanks(area.rows.last, area.columns.last)) {
            Fate::LosesResult
        } else {
            Fate::Gets(value)
        }
    }
}

/// Appends a cell under its new name, with its own formula if it had shared one, and with or without its value.
fn push_again(cell: &Cell, slot: Slot, unshared: Option<&String>, keeps_value: bool, out: &mut String) {
    let prefix = slot.prefix;
    slot.open(out);
    cell.element.push_attributes_but(if keeps_value { &["r"] } else { &["r", "t", "vm"] }, out);
    out.push('>');
    match (unshared, &cell.formula) {
        (Some(formula), _) => out.extend(["<", prefix, "f>", &partial_escape(formula), "</", prefix, "f>"]),
        (None, formula) => out.extend(formula.as_ref().map(|formula| formula.source())),
    }
    out.extend(cell.value.as_ref().filter(|_| keeps_value).map(|value| value.source()));
    out.extend(["</", prefix, "c>"]);
}

/// The XML of one row's cells, which may come in any order.
#[derive(Default)]
struct RowCells {
    xml: String,
    places: Vec<(u32, Range<usize>)>,
}

impl RowCells {
    fn push(&mut self, column: u32, write: impl FnOnce(&mut String) -> Result<()>) -> Result<()> {
        let start = self.xml.len();
        write(&mut self.xml)?;
        self.places.push((column, start..self.xml.len()));
        Ok(())
    }

    fn move_to(&mut self, out: &mut String) {
        self.places.sort_by_key(|&(column, _)| column);
        out.extend(self.places.drain(..).map(|(_, range)| &self.xml[range]));
        self.xml.clear();
    }
}
