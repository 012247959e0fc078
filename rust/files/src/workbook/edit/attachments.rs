//! The links and comments of cells that change. Those of a blanked cell go, as do those that spell text it has lost.

use std::collections::{HashMap, HashSet};

use super::Changes;
use super::book::SheetPart;
use super::gone::{spells_lost_text, spelt};
use crate::workbook::Result;
use crate::workbook::package::Package;
use crate::workbook::read::Sheet;
use crate::workbook::xml::{self, Element, Patch};

enum Verdict {
    Unchanged,
    Changed,
    MustGo,
}

/// `element` is attached to the cell that its `ref` names, and holds `text`.
fn judge(element: &Element, text: &str, sheet: &Sheet, changes: &Changes) -> Verdict {
    let Some((row, column)) = element.area("ref").map(|area| (area.rows.first, area.columns.first)) else {
        return Verdict::Unchanged;
    };
    match changes.value_after(row, column) {
        None => Verdict::Unchanged,
        Some(_) if changes.blanks(row, column) => Verdict::MustGo,
        Some(new) if spells_lost_text(text, &spelt(sheet.get(row, column)), &spelt(new)) => Verdict::MustGo,
        Some(_) => Verdict::Changed,
    }
}

/// Patches for the sheet's frame. `removed` counts the links that go.
pub fn links(
    package: &mut Package,
    part: &SheetPart,
    sheet: &Sheet,
    changes: &Changes,
    removed: &mut usize,
) -> Result<Vec<Patch>> {
    let targets: HashMap<_, _> =
        package.relationships(&part.path)?.into_iter().map(|link| (link.id, link.target)).collect();
    let (mut patches, mut removed_ids, mut kept_ids) = (Vec::new(), HashSet::new(), HashSet::new());
    for list in xml::find(&part.frame, "hyperlinks")? {
        let mut is_empty = true;
        for link in list.children()? {
            let id = link.attribute("id").map(String::from);
            let mut text =
                id.as_ref().and_then(|id| targets.get(id)).map_or_else(String::new, |target| without_percents(target));
            text.extend(["location", "tooltip"].iter().filter_map(|name| link.attribute(name)));
            match judge(&link, &text, sheet, changes) {
                Verdict::MustGo => {
                    patches.push(link.removed());
                    removed_ids.extend(id);
                    *removed += 1;
                    continue;
                }
                // It is a copy of the cell's text.
                Verdict::Changed => patches.push(link.with_attributes(&[("display", None)])),
                Verdict::Unchanged => {}
            }
            kept_ids.extend(id);
            is_empty = false;
        }
        patches.extend(is_empty.then(|| list.removed()));
    }
    package.remove_relationships(&part.path, &(&removed_ids - &kept_ids))?;
    Ok(patches)
}

fn without_percents(address: &str) -> String {
    let mut pieces = address.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let byte = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A comment is emptied and not removed, since its box is drawn in another part.
pub fn comments(package: &mut Package, part: &SheetPart, sheet: &Sheet, changes: &Changes) -> Result<()> {
    for (kind, name) in [("comments", "comment"), ("threadedComment", "threadedComment")] {
        for path in package.related(&part.path, kind)? {
            package.patch(&path, |xml| {
                let mut patches = Vec::new();
                for comment in xml::find(xml, name)? {
                    if matches!(judge(&comment, comment.content(), sheet, changes), Verdict::MustGo) {
                        patches.extend(comment.find("text")?.iter().map(Element::emptied));
                    }
                }
                Ok(patches)
            })?;
        }
    }
    Ok(())
}
