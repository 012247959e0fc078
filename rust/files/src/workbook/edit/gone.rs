//! The text that a run takes out of a workbook.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::Changes;
use crate::workbook::cell::Value;
use crate::workbook::read::Sheet;
use crate::workbook::xml::Element;

/// Shorter words are in too many addresses by chance.
const SHORTEST_WORD: usize = 4;

pub struct Gone<'a> {
    sheet: &'a Sheet,
    changes: &'a Changes,
    /// The cached results of stale formulas.
    results: HashSet<String>,
    /// Most workbooks have nothing to look up in it.
    of_cells: OnceCell<OldValues>,
}

#[derive(Default)]
struct OldValues {
    exact: HashSet<String>,
    /// In lower case and trimmed, those that have lost more than their case, accents or punctuation.
    lost: HashSet<String>,
}

impl<'a> Gone<'a> {
    pub fn of(sheet: &'a Sheet, changes: &'a Changes) -> Self {
        Self { sheet, changes, results: HashSet::new(), of_cells: OnceCell::new() }
    }

    pub fn add_result(&mut self, text: String) {
        self.results.insert(text);
    }

    /// Filters and formulas compare without case, and may have wildcards.
    pub fn has(&self, text: &str) -> bool {
        let OldValues { exact, lost } = self.of_cells.get_or_init(|| self.old_values());
        let loose = text.trim_matches(['*', ' ']).to_lowercase();
        !text.is_empty() && (exact.contains(text) || self.results.contains(text) || lost.contains(&loose))
    }

    pub fn is_value_of(&self, element: &Element, attribute: &str) -> bool {
        element.attribute(attribute).is_some_and(|text| self.has(&without_escapes(&text)))
    }

    fn old_values(&self) -> OldValues {
        let mut values = OldValues::default();
        for column in 0..self.sheet.width() {
            for (row, value) in self.sheet.column(column) {
                let new = self.changes.value_after(*row, column).map(spelt);
                if let Some(new) = new {
                    let old = spelt(value);
                    values.lost.extend(loses_text(&old, &new).then(|| old.trim().to_lowercase()));
                    values.exact.insert(old);
                }
            }
        }
        values
    }
}

/// As filters and pivot caches spell a value.
pub fn spelt(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        Value::Whole(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Day(day) => format!("{day}T00:00:00"),
        Value::Moment(moment) => format!("{moment:?}"),
        _ => String::new(),
    }
}

/// Whether `new` lacks some of the letters and digits of `old`. Those outside ASCII count only where it has no others.
fn loses_text(old: &str, new: &str) -> bool {
    let has_ascii = old.contains(|c: char| c.is_ascii_alphanumeric());
    let counts = |c: &char| if has_ascii { c.is_ascii_alphanumeric() } else { c.is_alphanumeric() };
    let mut kept = new.chars().flat_map(char::to_lowercase);
    !old.chars().flat_map(char::to_lowercase).filter(counts).all(|wanted| kept.any(|found| found == wanted))
}

/// Whether `text` has what a cell lost in going from `old` to `new`: all of it, or a word.
pub fn spells_lost_text(text: &str, old: &str, new: &str) -> bool {
    if !loses_text(old, new) {
        return false;
    }
    let (text, old, new) = (text.to_lowercase(), old.to_lowercase(), new.to_lowercase());
    let words = old.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= SHORTEST_WORD);
    words.chain([old.trim()]).any(|lost| !new.contains(lost) && text.contains(lost))
}

/// An attribute spells a line break as `_x000a_`.
fn without_escapes(text: &str) -> String {
    let escapes = [("_x000a_", "\n"), ("_x000A_", "\n"), ("_x000d_", "\r"), ("_x000D_", "\r"), ("_x0009_", "\t")];
    escapes.iter().fold(text.into(), |text: String, (escape, character)| text.replace(escape, character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidying_loses_no_text_and_masking_does() {
        assert!(!spells_lost_text("/wiki/Zürich", "Zürich", "ZURICH"));
        assert!(!spells_lost_text("/browse/AB-12", "AB-12", "AB12"));
        assert!(spells_lost_text("mailto:sales@example.org", "Write to sales@example.org", "<EMAIL>"));
        assert!(spells_lost_text("/Иван", "Иван", "И"));
    }
}
