//! A workbook keeps copies of a cell's text in many places. Text that was replaced or removed must be in none.

use super::book::Book;
use super::gone::Gone;
use super::stale::Stale;
use crate::workbook::Result;
use crate::workbook::package::Package;
use crate::workbook::xml::{self, Element, Patch};

/// Empties the strings that no cell points to. They keep their places, so that no other cell changes.
pub fn shared_strings(package: &mut Package, book: &Book, used: &[usize]) -> Result<()> {
    for part in package.related(&book.main, "sharedStrings")? {
        package.patch(&part, |text| {
            let mut strings: Vec<_> = xml::find(text, "si")?.into_iter().map(Some).collect();
            for &index in used {
                strings.get_mut(index).map(Option::take);
            }
            let emptied = |string: Element| string.replaced_by(format!("<{0}si><{0}t/></{0}si>", string.prefix()));
            Ok(strings.into_iter().flatten().map(emptied).collect())
        })?;
    }
    Ok(())
}

/// Removes the criteria of a sheet's or a table's filter that name an old value.
pub fn filters(xml: &str, gone: &Gone) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for column in xml::find(xml, "filterColumn")? {
        let criteria = [column.find("filter")?, column.find("customFilter")?].concat();
        patches.extend(criteria.iter().any(|criterion| gone.is_value_of(criterion, "val")).then(|| column.removed()));
    }
    Ok(patches)
}

/// Empties the text boxes on a sheet that show a changed cell.
pub fn text_boxes(package: &mut Package, book: &Book, sheet: usize, stale: &Stale) -> Result<()> {
    for drawing in package.related(&book.sheets[sheet].path, "drawing")? {
        package.patch(&drawing, |text| {
            let mut patches = Vec::new();
            for shape in xml::find(text, "sp")? {
                let link = shape.attribute("textlink").unwrap_or_default();
                if stale.reaches(book.precedents(&link, Some(sheet)).as_deref()) {
                    patches.extend(shape.find("t")?.iter().map(Element::emptied));
                }
            }
            Ok(patches)
        })?;
    }
    Ok(())
}

/// How many of the formulas in some XML have an old value as text, as `COUNTIF(A:A,"old")` or a drop-down list has.
pub fn count_spelt(pieces: &[&str], gone: &Gone) -> Result<usize> {
    let mut count = 0;
    for xml in pieces.iter().filter(|xml| xml::may_have(xml, "f") || xml.contains("formula")) {
        for name in ["f", "formula", "formula1"] {
            for formula in xml::find(xml, name)? {
                let text = formula.text();
                let mut values =
                    text.split('"').skip(1).step_by(2).flat_map(|literal| literal.split(',').chain([literal]));
                count += usize::from(values.any(|value| gone.has(value)));
            }
        }
    }
    Ok(count)
}

/// Removes what charts have cached of changed cells. They are drawn from the cells when the file is opened.
pub fn charts(package: &mut Package, book: &Book, stale: &Stale) -> Result<()> {
    const WITH_CACHES: [&str; 8] =
        ["strRef", "numRef", "multiLvlStrRef", "datalabelsRange", "dlblFTEntry", "strDim", "numDim", "txData"];
    for chart in &book.charts {
        package.patch(chart, |text| {
            let mut patches = Vec::new();
            for name in WITH_CACHES {
                for holder in xml::find(text, name)? {
                    let children = holder.children()?;
                    let is_stale = |child: &Element| stale.reaches(book.precedents(&child.text(), None).as_deref());
                    if children.iter().any(|child| child.name() == "f" && is_stale(child)) {
                        let is_cache =
                            |child: &&Element| child.name().ends_with("Cache") || matches!(child.name(), "lvl" | "v");
                        patches.extend(children.iter().filter(is_cache).map(Element::removed));
                    }
                }
            }
            Ok(patches)
        })?;
    }
    Ok(())
}

/// A pivot table has a copy of all its source's rows. That is emptied, and is filled again when the file is opened.
/// Returns how many were.
pub fn pivot_caches(package: &mut Package, book: &Book, stale: &Stale, gone: &Gone) -> Result<usize> {
    let mut count = 0;
    for cache in book.pivot_caches.iter().filter(|cache| stale.reaches(book.precedents(&cache.source, None).as_deref()))
    {
        count += 1;
        package.remove_related(&cache.path, "pivotCacheRecords")?;
        package.patch(&cache.path, |text| {
            let root = xml::root(text)?;
            let link = root.attributes().map(|(name, _)| name).find(|name| name.ends_with(":id")).unwrap_or("r:id");
            let settings = [(link, None), ("recordCount", None), ("saveData", Some("0")), ("refreshOnLoad", Some("1"))];
            let mut patches = vec![root.with_attributes(&settings)];
            for items in root.find("sharedItems")? {
                patches.extend(pivot_items(&items, gone)?);
            }
            Ok(patches)
        })?;
    }
    Ok(count)
}

/// Pivot tables point to these by their places, so an old value gives way to a stand-in of its type.
fn pivot_items(items: &Element, gone: &Gone) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for (place, item) in items.children()?.iter().enumerate().filter(|(_, item)| gone.is_value_of(item, "v")) {
        let stand_in = match item.name() {
            "s" => format!("({})", place + 1),
            "d" => format!("1900-03-01T{:02}:{:02}:{:02}", place / 3600 % 24, place / 60 % 60, place % 60),
            _ => format!("{}E-99", place + 1),
        };
        patches.push(item.with_attributes(&[("v", Some(&stand_in))]));
    }
    let limits = ["minValue", "maxValue", "minDate", "maxDate"];
    if !patches.is_empty() || limits.iter().any(|limit| gone.is_value_of(items, limit)) {
        let removed: Vec<_> = limits.into_iter().chain(["containsInteger"]).map(|name| (name, None)).collect();
        patches.push(items.with_attributes(&removed));
    }
    Ok(patches)
}
