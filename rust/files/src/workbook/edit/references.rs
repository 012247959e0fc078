//! The cells that a formula reads. In doubt that is more of them, never fewer.

use super::book::{Book, Table};
use crate::workbook::area::{Area, Span};

/// How many defined names one formula may lead through. They can name each other in a circle.
const MOST_NAMES: usize = 64;

#[derive(Clone, Copy)]
pub struct Precedent {
    pub sheet: usize,
    pub area: Area,
}

#[derive(Debug, PartialEq)]
enum Reference<'a> {
    /// The sheet is as the formula spells it: `Jan`, `Jan:Mar` or `[1]Jan`.
    Cells {
        sheet: Option<String>,
        area: Area,
        is_fixed: bool,
    },
    Name(&'a str),
    Table {
        name: &'a str,
        selector: &'a str,
    },
    /// It is worked out as the formula runs.
    Unknown,
}

impl Book {
    /// `sheet` is the one that the formula is on. `None` if it may read any cell.
    pub fn precedents(&self, formula: &str, sheet: Option<usize>) -> Option<Vec<Precedent>> {
        let mut found = Vec::new();
        let mut formulas = vec![formula];
        let mut visited = 0;
        while let Some(formula) = formulas.get(visited) {
            let is_of_name = visited > 0;
            visited += 1;
            for reference in references(formula) {
                match reference {
                    Reference::Cells { sheet: name, area, is_fixed } => {
                        // In a name, a reference without `$` moves with the cell that uses it.
                        let area = if is_of_name && !is_fixed { Area::ALL } else { area };
                        found.extend(self.sheets_called(name.as_deref(), sheet).map(|sheet| Precedent { sheet, area }));
                    }
                    Reference::Name(name) => {
                        formulas.extend(self.names.get(&name.to_lowercase()).into_iter().flatten().map(String::as_str));
                        found.extend(self.table(name).map(|table| Precedent { sheet: table.sheet, area: table.area }));
                    }
                    Reference::Table { name, selector } => found.push(selected(self.table(name)?, selector)),
                    Reference::Unknown => return None,
                }
            }
            if formulas.len() > MOST_NAMES {
                return None;
            }
        }
        Some(found)
    }

    fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name.to_lowercase())
    }

    fn sheets_called(&self, name: Option<&str>, own: Option<usize>) -> impl Iterator<Item = usize> + use<> {
        let place = |name: &str| self.sheets.iter().position(|sheet| sheet.name == name.to_lowercase());
        let (first, last) = match name {
            Some(name) => {
                name.split_once(':').map_or((place(name), place(name)), |(first, last)| (place(first), place(last)))
            }
            None => (own.or(Some(0)), own.or(Some(self.sheets.len() - 1))),
        };
        // A sheet that is not here is in another file.
        first.zip(last).into_iter().flat_map(|(first, last)| first.min(last)..=first.max(last))
    }
}

/// The columns of a table that `[[#This Row],[first]:[last]]` and the like name.
fn selected(table: &Table, selector: &str) -> Precedent {
    let items = selector
        .split(['[', ']'])
        .filter(|item| !item.trim_matches([',', ':', ' ']).is_empty() && !item.starts_with('#'));
    let place =
        |item: &str| table.columns.iter().position(|column| *column == item.trim_start_matches('@').to_lowercase());
    let column = |item| place(item).map(|at| table.area.columns.first + at as u32);
    // A name with escapes in it is not found, and then stands for every column.
    let spans = items.map(|item| column(item).map_or(table.area.columns, |column| Span::between(column, column)));
    Precedent {
        sheet: table.sheet,
        area: Area { columns: spans.reduce(Span::with).unwrap_or(table.area.columns), ..table.area },
    }
}

fn references(formula: &str) -> Vec<Reference<'_>> {
    let is_in_word = |c: char| c.is_alphanumeric() || !c.is_ascii() || "_.$:\\?".contains(c);
    let (mut found, mut rest) = (Vec::new(), formula);
    let mut sheet: Option<String> = None;
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '"' | '\'' => quoted_len(rest, first),
            // Another file's number, and perhaps a sheet in it.
            '[' => {
                let after = &rest[bracketed_len(rest)..];
                rest.len() - after.trim_start_matches(is_in_word).len()
            }
            _ if is_in_word(first) => rest.len() - rest.trim_start_matches(is_in_word).len(),
            _ => first.len_utf8(),
        };
        let word;
        (word, rest) = rest.split_at(len);
        let prefix = sheet.take();
        if let Some(after) = rest.strip_prefix('!') {
            rest = after;
            // As in `Jan!A1:Jan!B9`.
            found.extend(prefix.filter(|_| word.contains(':')).map(|_| Reference::Unknown));
            sheet = Some(
                word.strip_prefix('\'').and_then(|word| word.strip_suffix('\'')).unwrap_or(word).replace("''", "'"),
            );
        } else if first == '[' {
            found.push(Reference::Unknown);
        } else if is_in_word(first) && rest.starts_with('[') {
            let selector;
            (selector, rest) = rest.split_at(bracketed_len(rest));
            found.push(Reference::Table { name: word, selector });
        } else if is_in_word(first) {
            found.push(word_reference(word, prefix, rest.starts_with('(')));
        }
    }
    found
}

fn word_reference(word: &str, sheet: Option<String>, is_function: bool) -> Reference<'_> {
    let finds_cells = is_function && ["INDIRECT", "OFFSET"].iter().any(|name| name.eq_ignore_ascii_case(word));
    match Area::parse(word).filter(|_| !is_function) {
        Some(area) => {
            let is_fixed =
                |end: &str| end.starts_with('$') && (end.matches('$').count() == 2 || Area::parse(end).is_none());
            Reference::Cells { sheet, area, is_fixed: word.split(':').all(is_fixed) }
        }
        // A range with a function or a name at one end.
        None if finds_cells || word.contains(':') => Reference::Unknown,
        None => Reference::Name(word),
    }
}

/// With both quotes. One inside is doubled.
fn quoted_len(text: &str, quote: char) -> usize {
    let mut len = 0;
    while text[len..].starts_with(quote) {
        len = text[len + 1..].find(quote).map_or(text.len(), |at| len + at + 2);
    }
    len
}

/// Up to the bracket that closes the first. An apostrophe escapes the next character.
fn bracketed_len(text: &str) -> usize {
    let (mut depth, mut characters) = (0, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            '\'' => drop(characters.next()),
            '[' => depth += 1,
            ']' if depth == 1 => return at + 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(sheet: Option<&str>, area: &str, is_fixed: bool) -> Reference<'static> {
        Reference::Cells { sheet: sheet.map(String::from), area: Area::parse(area).unwrap(), is_fixed }
    }

    #[test]
    fn references_are_told_from_text_and_functions() {
        let found = references(r#"LOG10('It''s'!$A$1:$B$2)&"C3 ""D4"""&Jan:Mar!E:E&Stock[[#This Row],[a']b]]"#);
        let expected = [
            Reference::Name("LOG10"),
            cells(Some("It's"), "A1:B2", true),
            cells(Some("Jan:Mar"), "E:E", false),
            Reference::Table { name: "Stock", selector: "[[#This Row],[a']b]]" },
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn cells_that_are_worked_out_are_unknown() {
        for formula in [r#"indirect("A2")"#, "OFFSET(B1,0,-1)", "SUM(B1:INDEX(C:C,2))", "SUM(Jan!A1:Jan!C9)"] {
            assert!(references(formula).contains(&Reference::Unknown), "{formula}");
        }
    }
}
