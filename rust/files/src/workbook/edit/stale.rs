//! Finds the cached results that the changes make wrong, and that may show the old text.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Changes;
use super::book::Book;
use super::columns::Columns;
use super::references::Precedent;
use crate::workbook::Result;
use crate::workbook::area::{Area, Span};
use crate::workbook::rows::{Cell, each_row};
use crate::workbook::xml;

/// Each pass follows at least one step of a chain of formulas. After so many, a column is stale as a whole, which
/// keeps a chain that runs up a sheet from taking a pass for each row.
const EXACT_PASSES: usize = 8;

/// What becomes of the results on one sheet.
#[derive(Default)]
pub struct Results {
    /// The cells whose formula loses its result, by row and column.
    pub cells: HashSet<(u32, u32)>,
    /// Areas of results without a formula of their own: those of arrays and pivot tables.
    pub areas: Vec<Area>,
    /// The formula of each cell that shared it with one that is now blank.
    pub unshared: HashMap<(u32, u32), String>,
}

/// Something whose result fills an area.
struct Formula {
    sheet: usize,
    area: Area,
    /// `None` for any cell.
    precedents: Option<Vec<Precedent>>,
}

pub struct Stale<'a> {
    /// By sheet.
    pub results: Vec<Results>,
    pub has_formulas: bool,
    /// By sheet and column, the rows from the first to the last that has changed.
    changed: Vec<BTreeMap<u32, Span>>,
    chosen: usize,
    changes: &'a Changes,
}

impl<'a> Stale<'a> {
    pub fn find(book: &Book, changes: &'a Changes, columns: &Columns) -> Result<Self> {
        let mut stale = Self {
            results: book.sheets.iter().map(|_| Results::default()).collect(),
            changed: vec![BTreeMap::new(); book.sheets.len()],
            has_formulas: false,
            chosen: book.chosen,
            changes,
        };
        let below = |top| Span { first: top, ..Span::ALL_ROWS };
        let changed = &mut stale.changed[book.chosen];
        changed.extend(
            changes.replaced.keys().map(|&column| (column, below(changes.top + u32::from(changes.has_header)))),
        );
        changed.extend(changes.removed.iter().chain(columns.added()).map(|&column| (column, below(changes.top))));

        let mut formulas = Vec::new();
        for sheet in 0..book.sheets.len() {
            stale.read_formulas(book, sheet, changes, &mut formulas)?;
        }
        stale.has_formulas = !formulas.is_empty();
        for cache in &book.pivot_caches {
            let precedents = book.precedents(&cache.source, None);
            formulas.extend(cache.shown_at.iter().map(|&(sheet, area)| Formula {
                sheet,
                area,
                precedents: precedents.clone(),
            }));
        }
        for pass in 0.. {
            let count = formulas.len();
            formulas.retain(|formula| !stale.take_if_stale(formula, pass >= EXACT_PASSES));
            if formulas.len() == count {
                break;
            }
        }
        Ok(stale)
    }

    /// Whether a formula that reads these cells has lost its result.
    pub fn reaches(&self, precedents: Option<&[Precedent]>) -> bool {
        let has_changed = |&Precedent { sheet, area }: &Precedent| {
            let Changes { rejected, beside, .. } = self.changes;
            let is_rejected = sheet == self.chosen
                && rejected.range(area.rows.first..=area.rows.last).next().is_some()
                && !(area.columns.first..=area.columns.last).all(|column| beside.contains(&column));
            let mut columns = self.changed[sheet].range(area.columns.first..=area.columns.last);
            is_rejected || columns.any(|(_, rows)| rows.overlaps(area.rows))
        };
        precedents.is_none_or(|precedents| precedents.iter().any(has_changed))
    }

    fn take_if_stale(&mut self, formula: &Formula, spoils_column: bool) -> bool {
        if !self.reaches(formula.precedents.as_deref()) {
            return false;
        }
        let Formula { sheet, area, .. } = *formula;
        let rows = if spoils_column { Span::ALL_ROWS } else { area.rows };
        for column in area.columns.first..=area.columns.last {
            self.changed[sheet].entry(column).and_modify(|known| *known = known.with(rows)).or_insert(rows);
        }
        let (results, corner) = (&mut self.results[sheet], (area.rows.first, area.columns.first));
        results.cells.insert(corner);
        results.areas.extend((area != Area::cell(corner.0, corner.1)).then_some(area));
        true
    }

    fn read_formulas(
        &mut self,
        book: &Book,
        sheet: usize,
        changes: &Changes,
        formulas: &mut Vec<Formula>,
    ) -> Result<()> {
        let rows = book.sheets[sheet].rows();
        if !xml::may_have(rows, "f") {
            return Ok(());
        }
        // A filled-down formula is stored in its first cell alone.
        let mut shared: HashMap<u32, (String, (u32, u32))> = HashMap::new();
        each_row(rows, |row| {
            for Cell { column, formula, .. } in row.cells {
                let Some(element) = formula else { continue };
                let (place, kind) = ((row.number, *column), element.attribute("t").unwrap_or_default());
                let mut text = element.text().into_owned();
                let mut area = Area::cell(row.number, *column);
                if kind != "shared" {
                    area = element.area("ref").unwrap_or(area);
                } else if !text.is_empty() {
                    shared.extend(element.number("si").map(|id| (id, (text.clone(), place))));
                } else if let Some((first_text, first)) = element.number("si").and_then(|id| shared.get(&id)) {
                    text = calamine::expand_shared_formula(first_text, *first, place)?;
                    if sheet == self.chosen && changes.blanks(first.0, first.1) {
                        self.results[sheet].unshared.insert(place, text.clone());
                    }
                }
                let precedents = book.precedents(&text, Some(sheet)).filter(|_| kind != "dataTable");
                formulas.push(Formula { sheet, area, precedents });
            }
            Ok(())
        })
    }
}
