//! A workbook keeps copies of a cell's text in many places. Text that was replaced or removed must be in none.

use std::collections::HashSet;

use super::Changes;
use super::book::{Book, SheetPart};
use super::stale::Stale;
use crate::workbook::Result;
use crate::workbook::cell::Value;
use crate::workbook::package::Package;
use crate::workbook::read::Sheet;
use crate::workbook::xml::{self, Element, Patch};

/// The old values of the cells that changed, as text.
pub struct Gone(HashSet<String>);

impl Gone {
    pub fn of(sheet: &Sheet, changes: &Changes) -> Self {
        let changed_in = |column| {
            let cells = sheet.column(column).iter();
            cells.filter(move |&&(row, _)| changes.blanks(row, column) || changes.new_value(row, column).is_some())
        };
        let is_affected = |column: &u32| {
            !changes.rejected.is_empty() || changes.removed.contains(column) || changes.replaced.contains_key(column)
        };
        Self(
            (0..sheet.width()).filter(is_affected).flat_map(changed_in).filter_map(|(_, value)| spelt(value)).collect(),
        )
    }

    pub fn insert(&mut self, text: String) {
        self.0.insert(text);
    }

    fn is_value_of(&self, element: &Element, attribute: &str) -> bool {
        element.attribute(attribute).is_some_and(|text| self.0.contains(&without_escapes(&text)))
    }
}

/// As filters and pivot caches spell a value.
fn spelt(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Whole(number) => Some(number.to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::Day(day) => Some(format!("{day}T00:00:00")),
        Value::Moment(moment) => Some(format!("{moment:?}")),
        _ => None,
    }
}

/// An attribute spells a line break as `_x000a_`.
fn without_escapes(text: &str) -> String {
    let escapes = [("_x000a_", "\n"), ("_x000A_", "\n"), ("_x000d_", "\r"), ("_x000D_", "\r"), ("_x0009_", "\t")];
    escapes.iter().fold(text.into(), |text: String, (escape, character)| text.replace(escape, character))
}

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

/// Removes the link of a blanked cell, and one that spells text which its cell has lost, as `mailto:` does.
pub fn links(package: &mut Package, part: &SheetPart, sheet: &Sheet, changes: &Changes) -> Result<Vec<Patch>> {
    let (mut patches, mut removed_ids, mut kept_ids) = (Vec::new(), Vec::new(), HashSet::new());
    let relationships = package.relationships(&part.path)?;
    let targets: std::collections::HashMap<_, _> =
        relationships.iter().map(|link| (link.id.as_str(), &link.target)).collect();
    for list in xml::find(&part.frame, "hyperlinks")? {
        let mut kept = 0;
        for link in list.children()? {
            let Some((row, column)) = link.area("ref").map(|area| (area.rows.first, area.columns.first)) else {
                continue;
            };
            let (id, new) = (link.attribute("id").map(String::from), changes.new_value(row, column));
            let spells_lost_text = new.is_some_and(|new| {
                let old = spelt(sheet.get(row, column)).unwrap_or_default().trim().to_lowercase();
                let has_it = |text: &str| text.replace("%20", " ").replace("%40", "@").to_lowercase().contains(&old);
                let target = id.as_deref().and_then(|id| targets.get(id));
                let others = ["location", "tooltip"].map(|name| link.attribute(name).unwrap_or_default());
                !has_it(&spelt(new).unwrap_or_default())
                    && (target.is_some_and(|target| has_it(target)) || others.iter().any(|text| has_it(text)))
            });
            if changes.blanks(row, column) || spells_lost_text {
                patches.push(link.removed());
                removed_ids.extend(id);
            } else {
                patches.extend(new.map(|_| link.with_attributes(&[("display", None)])));
                kept_ids.extend(id);
                kept += 1;
            }
        }
        patches.extend((kept == 0).then(|| list.removed()));
    }
    removed_ids.retain(|id| !kept_ids.contains(id));
    package.remove_relationships(&part.path, &removed_ids)?;
    Ok(patches)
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
pub fn pivot_caches(package: &mut Package, book: &Book, stale: &Stale, gone: &Gone) -> Result<()> {
    for cache in book.pivot_caches.iter().filter(|cache| stale.reaches(book.precedents(&cache.source, None).as_deref()))
    {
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
    Ok(())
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
        patches.push(items.with_attributes(
            &[&limits[..], &["containsInteger"]].concat().iter().map(|&name| (name, None)).collect::<Vec<_>>(),
        ));
    }
    Ok(patches)
}
