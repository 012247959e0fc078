//! What an xlsx file holds that can refer to cells.

use std::collections::HashMap;
use std::ops::Range;

use crate::workbook::area::{Area, Span};
use crate::workbook::package::{Package, sheet_parts};
use crate::workbook::rows::rows_range;
use crate::workbook::xml;
use crate::workbook::{Error, Result};

pub struct SheetPart {
    /// In lower case, as are all names here: formulas may spell them in any.
    pub name: String,
    pub path: String,
    /// Its XML without the rows, which belong at `rows_at`.
    pub frame: String,
    pub rows_at: usize,
    xml: String,
    rows: Range<usize>,
}

impl SheetPart {
    pub fn rows(&self) -> &str {
        &self.xml[self.rows.clone()]
    }
}

pub struct Table {
    pub name: String,
    pub path: String,
    pub sheet: usize,
    pub area: Area,
    pub columns: Vec<String>,
    has_header: bool,
    /// The columns whose last cell is a label that the definition holds too.
    labelled_totals: Vec<u32>,
}

pub struct PivotCache {
    pub path: String,
    /// The cells that it copies, as a formula. Empty if they are not in this workbook.
    pub source: String,
    /// The sheet and area of each pivot table that shows it.
    pub shown_at: Vec<(usize, Area)>,
}

pub struct Book {
    pub main: String,
    pub sheets: Vec<SheetPart>,
    /// The sheet that is changed.
    pub chosen: usize,
    /// The formulas of each defined name. It can have one for each sheet.
    pub names: HashMap<String, Vec<String>>,
    pub tables: Vec<Table>,
    pub pivot_caches: Vec<PivotCache>,
    pub charts: Vec<String>,
}

impl Book {
    pub fn read(package: &mut Package, chosen: &str) -> Result<Self> {
        let main = package.main_part()?;
        let mut parts = sheet_parts(package)?;
        parts.retain(|(_, path)| package.has(path));
        let chosen =
            parts.iter().position(|(name, _)| name == chosen).ok_or(Error::Damaged("a sheet is missing".into()))?;
        let charts = package.names().filter(|name| name.contains("/charts/chart") && name.ends_with(".xml"));
        let mut book = Self {
            charts: charts.map(String::from).collect(),
            names: HashMap::new(),
            sheets: Vec::new(),
            tables: Vec::new(),
            pivot_caches: Vec::new(),
            main,
            chosen,
        };
        for name in xml::find(&package.text(&book.main)?, "definedName")? {
            let key = name.attribute("name").unwrap_or_default().to_lowercase();
            book.names.entry(key).or_default().push(name.text().into());
        }
        for path in package.related(&book.main, "pivotCacheDefinition")? {
            book.pivot_caches.push(PivotCache {
                source: pivot_source(&package.text(&path)?)?,
                path,
                shown_at: Vec::new(),
            });
        }
        for (name, path) in parts {
            book.read_sheet(package, &name, path)?;
        }
        Ok(book)
    }

    fn read_sheet(&mut self, package: &mut Package, name: &str, path: String) -> Result<()> {
        let index = self.sheets.len();
        for table in package.related(&path, "table")? {
            self.tables.push(Table::read(&package.text(&table)?, table.clone(), index)?);
        }
        for pivot in package.related(&path, "pivotTable")? {
            let areas: Vec<_> = xml::find(&package.text(&pivot)?, "location")?.iter().flat_map(pivot_areas).collect();
            let caches = package.related(&pivot, "pivotCacheDefinition")?;
            for cache in self.pivot_caches.iter_mut().filter(|cache| caches.contains(&cache.path)) {
                cache.shown_at.extend(areas.iter().map(|&area| (index, area)));
            }
        }
        let xml = package.text(&path)?;
        let rows = rows_range(&xml)?;
        let frame = [&xml[..rows.start], &xml[rows.end..]].concat();
        self.sheets.push(SheetPart { name: name.to_lowercase(), path, frame, rows_at: rows.start, xml, rows });
        Ok(())
    }

    pub fn chosen_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| table.sheet == self.chosen)
    }

    /// The cells of the chosen sheet that stay. Headings must equal a name in some definition, or Excel calls the
    /// file damaged. And if row `top` heads a table, a table further down is another one.
    pub fn protected(&self, top: u32) -> Vec<Area> {
        let first_row = |area: Area| Area { rows: Span::between(area.rows.first, area.rows.first), ..area };
        let mut areas = Vec::new();
        let heads_table = self.chosen_tables().any(|table| table.area.rows.first == top);
        for table in self.chosen_tables() {
            areas.extend((heads_table && table.area.rows.first > top).then_some(table.area));
            areas.extend(table.has_header.then(|| first_row(table.area)));
            areas.extend(table.labelled_totals.iter().map(|&column| Area::cell(table.area.rows.last, column)));
        }
        for cache in &self.pivot_caches {
            let sources = self.precedents(&cache.source, None).unwrap_or_default();
            areas.extend(
                sources.iter().filter(|source| source.sheet == self.chosen).map(|source| first_row(source.area)),
            );
        }
        areas
    }
}

impl Table {
    fn read(xml: &str, path: String, sheet: usize) -> Result<Self> {
        let table = xml::root(xml)?;
        let area = table.area("ref").ok_or(Error::Damaged("a table has no cells".into()))?;
        let columns = table.find("tableColumn")?;
        let has_totals = table.number("totalsRowCount").is_some_and(|count| count > 0);
        let labelled =
            (area.columns.first..).zip(&columns).filter(|(_, column)| column.attribute("totalsRowLabel").is_some());
        Ok(Self {
            name: table.attribute("displayName").unwrap_or_default().to_lowercase(),
            has_header: table.number("headerRowCount") != Some(0),
            labelled_totals: labelled.filter(|_| has_totals).map(|(at, _)| at).collect(),
            columns: columns.iter().map(|column| column.attribute("name").unwrap_or_default().to_lowercase()).collect(),
            path,
            sheet,
            area,
        })
    }
}

/// Where a pivot table stands, and where its filters do: above it, after a blank row.
fn pivot_areas(location: &xml::Element) -> Vec<Area> {
    let Some(table) = location.area("ref") else { return Vec::new() };
    let filters = || {
        let (rows, pairs) =
            (location.number("rowPageCount").filter(|&count| count > 0)?, location.number("colPageCount").unwrap_or(1));
        let last = table.rows.first.checked_sub(2)?;
        // Each is a name and a value, and a blank column parts them.
        let right = (table.columns.first + 3 * pairs.clamp(1, 256) - 2).min(Span::ALL_COLUMNS.last);
        Some(Area {
            rows: Span::between((last + 1).saturating_sub(rows), last),
            columns: Span::between(table.columns.first, right),
        })
    };
    [Some(table), filters()].into_iter().flatten().collect()
}

fn pivot_source(definition: &str) -> Result<String> {
    let as_formula = |source: &xml::Element| match (source.attribute("sheet"), source.attribute("ref")) {
        (Some(sheet), Some(area)) => format!("'{}'!{area}", sheet.replace('\'', "''")),
        _ => source.attribute("name").unwrap_or_default().into(),
    };
    let sources = [xml::find(definition, "worksheetSource")?, xml::find(definition, "rangeSet")?].concat();
    // One with a relationship is in another file.
    Ok(sources.iter().filter(|source| source.attribute("id").is_none()).map(as_formula).collect::<Vec<_>>().join(","))
}
