//! Changes one sheet of an xlsx file, and answers for all that refers to its cells.
//!
//! | Concern | Where |
//! |---|---|
//! | Whether columns may move, and their settings | `columns` |
//! | Which formulas lose their cached results | `stale`, with `references` |
//! | The cells themselves | `cells` |
//! | The links and comments of changed cells | `attachments` |
//! | Other copies of the old text: shared strings, filters, text boxes, charts and pivot tables | `copies`, with `gone` |

mod attachments;
mod book;
mod cells;
mod columns;
mod copies;
mod gone;
mod references;
mod stale;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bytes::Bytes;

use self::book::Book;
use self::cells::{Rewriter, TableEdit};
use self::columns::Columns;
use self::gone::Gone;
use self::stale::Stale;
use super::cell::Value;
use super::package::{Package, workbook_type};
use super::read::Sheet;
use super::xml::{self, Patch};
use super::{Error, Result};

/// Rows and columns count from 0.
pub struct Changes {
    /// The header's row, or the first one of a table without a header.
    pub top: u32,
    pub has_header: bool,
    /// By column and row.
    pub replaced: BTreeMap<u32, HashMap<u32, Value>>,
    pub added: Vec<AddedColumn>,
    pub removed: BTreeSet<u32>,
    pub rejected: BTreeSet<u32>,
    /// The columns that rules have read.
    pub read: BTreeSet<u32>,
    /// The columns in which a rejected row keeps its cells. `edit` finds them.
    pub beside: BTreeSet<u32>,
}

pub struct AddedColumn {
    /// The column that it follows, and takes its looks from.
    pub after: Option<u32>,
    /// By row, its header too.
    pub values: HashMap<u32, Value>,
}

impl Changes {
    fn is_empty(&self) -> bool {
        self.replaced.is_empty() && self.added.is_empty() && self.removed.is_empty() && self.rejected.is_empty()
    }

    fn blanks(&self, row: u32, column: u32) -> bool {
        (self.rejected.contains(&row) && !self.beside.contains(&column))
            || (row >= self.top && self.removed.contains(&column))
    }

    /// What a cell holds afterwards, if that changes.
    fn value_after(&self, row: u32, column: u32) -> Option<&Value> {
        if self.blanks(row, column) { Some(&Value::Empty) } else { self.replaced.get(&column)?.get(&row) }
    }
}

#[derive(Default)]
pub struct Edited {
    pub bytes: Bytes,
    /// Whether columns kept their places, since something refers to them by position.
    pub is_anchored: bool,
    /// The cells that were left, since they hold a formula.
    pub formulas_kept: usize,
    /// The cells that were left, since they head a table or a pivot table's source, or belong to another table.
    pub cells_protected: usize,
    pub links_removed: usize,
    pub pivot_caches_emptied: usize,
    /// How often a formula, a validation or a conditional format spells an old value, which cannot be taken out.
    pub old_values_spelt: usize,
}

/// `sheet` is what was read of `bytes`. `is_xlsm` is what the output is to be.
pub fn edit(bytes: Bytes, sheet: &Sheet, changes: Changes, is_xlsm: bool) -> Result<Edited> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let has_macros =
        package.relationships(&main)?.iter().any(|link| link.kind == "vbaProject" || link.kind.ends_with("Macrosheet"));
    if has_macros && !is_xlsm {
        return Err(Error::Refused(
            "the workbook has macros, which an .xlsx file cannot hold; name the output .xlsm".into(),
        ));
    }
    package.set_content_type(&main, workbook_type(is_xlsm))?;
    let edited = if changes.is_empty() { Edited::default() } else { change(&mut package, sheet, changes, has_macros)? };
    Ok(Edited { bytes: package.finish()?, ..edited })
}

fn change(package: &mut Package, sheet: &Sheet, mut changes: Changes, has_macros: bool) -> Result<Edited> {
    let book = Book::read(package, &sheet.name)?;
    changes.beside = columns::beside_the_table(&book, sheet, &changes);
    let changes = &changes;
    let is_anchored = has_macros || columns::are_anchored(&book)?;
    let columns = Columns::arrange(&book, sheet, changes, is_anchored)?;
    let stale = Stale::find(&book, changes, &columns)?;
    let protected = book.protected(changes.top);
    let table = TableEdit { sheet, changes, columns: &columns, protected: &protected };

    let mut rewriter = Rewriter::new(Gone::of(sheet, changes));
    let mut new_rows = Vec::new();
    for (index, part) in book.sheets.iter().enumerate() {
        let table = (index == book.chosen).then_some(&table);
        new_rows.push(rewriter.rewrite(part.rows(), &stale.results[index], table)?);
    }
    let Rewriter { gone, used_strings, formulas_kept, cells_protected } = rewriter;
    let mut edited = Edited { is_anchored, formulas_kept, cells_protected, ..Edited::default() };
    for (index, (part, rows)) in book.sheets.iter().zip(new_rows).enumerate() {
        let mut patches = copies::filters(&part.frame, &gone)?;
        if index == book.chosen {
            patches.extend(columns.settings(&part.frame)?);
            patches.extend(attachments::links(package, part, sheet, changes, &mut edited.links_removed)?);
            attachments::comments(package, part, sheet, changes)?;
        }
        copies::text_boxes(package, &book, index, &stale)?;
        edited.old_values_spelt += copies::count_spelt(&[&part.frame, rows.as_deref().unwrap_or(part.rows())], &gone)?;
        if rows.is_some() || !patches.is_empty() {
            patches
                .push(Patch { replaced: part.rows_at..part.rows_at, text: rows.unwrap_or_else(|| part.rows().into()) });
            package.set(&part.path, xml::patched(&part.frame, patches))?;
        }
    }
    for table in &book.tables {
        package.patch(&table.path, |xml| copies::filters(xml, &gone))?;
    }
    copies::shared_strings(package, &book, &used_strings)?;
    copies::charts(package, &book, &stale)?;
    edited.pivot_caches_emptied = copies::pivot_caches(package, &book, &stale, &gone)?;
    if stale.has_formulas {
        ask_to_recalculate(package, &book.main)?;
    }
    Ok(edited)
}

fn ask_to_recalculate(package: &mut Package, main: &str) -> Result<()> {
    // The order of calculation lists cells that may have lost their formulas. It is rebuilt when it is missing.
    package.remove_related(main, "calcChain")?;
    package.patch(main, |text| {
        let children = xml::root(text)?.children()?;
        if let Some(settings) = children.iter().find(|child| child.name() == "calcPr") {
            return Ok(vec![settings.with_attributes(&[("fullCalcOnLoad", Some("1"))])]);
        }
        // The schema fixes its place.
        let comes_before = |child: &&xml::Element| {
            matches!(child.name(), "sheets" | "functionGroups" | "externalReferences" | "definedNames")
        };
        let insertion = |before: &xml::Element| Patch {
            replaced: before.outer.end..before.outer.end,
            text: format!("<{}calcPr fullCalcOnLoad=\"1\"/>", before.prefix()),
        };
        Ok(children.iter().rfind(comes_before).map(insertion).into_iter().collect())
    })
}
