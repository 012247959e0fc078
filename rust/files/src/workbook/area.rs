//! Places on a sheet, and their spelling as `B2:C9`. Rows and columns count from 0.

pub const MAX_ROWS: u32 = 1 << 20;
pub const MAX_COLUMNS: u32 = 1 << 14;

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub const ALL_ROWS: Self = Self { first: 0, last: MAX_ROWS - 1 };
    pub const ALL_COLUMNS: Self = Self { first: 0, last: MAX_COLUMNS - 1 };

    pub fn between(one: u32, other: u32) -> Self {
        Self { first: one.min(other), last: one.max(other) }
    }

    pub fn contains(self, at: u32) -> bool {
        (self.first..=self.last).contains(&at)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn with(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub rows: Span,
    pub columns: Span,
}

impl Area {
    pub const ALL: Self = Self { rows: Span::ALL_ROWS, columns: Span::ALL_COLUMNS };

    pub fn cell(row: u32, column: u32) -> Self {
        Self { rows: Span::between(row, row), columns: Span::between(column, column) }
    }

    /// `B2`, `B2:C9`, `B:C` or `2:9`, with any `$`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((first, last)) = text.split_once(':') else {
            let Corner { row, column } = Corner::parse(text)?;
            return Some(Self::cell(row?, column?));
        };
        let (first, last) = (Corner::parse(first)?, Corner::parse(last)?);
        let span = |one, other, all| match (one, other) {
            (Some(one), Some(other)) => Some(Span::between(one, other)),
            (None, None) => Some(all),
            _ => None,
        };
        Some(Self {
            rows: span(first.row, last.row, Span::ALL_ROWS)?,
            columns: span(first.column, last.column, Span::ALL_COLUMNS)?,
        })
    }

    pub fn contains(self, row: u32, column: u32) -> bool {
        self.rows.contains(row) && self.columns.contains(column)
    }
}

struct Corner {
    row: Option<u32>,
    column: Option<u32>,
}

impl Corner {
    #[inline]
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('$');
        let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let digits = digits.trim_start_matches('$');
        if text.is_empty() || letters.len() > 3 {
            return None;
        }
        let column =
            letters.bytes().fold(0, |sum, letter| 26 * sum + u32::from(letter.to_ascii_uppercase() - b'A') + 1);
        let row = if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
        (column <= MAX_COLUMNS && row < Some(MAX_ROWS)).then_some(Self { row, column: column.checked_sub(1) })
    }
}

/// Appends a cell's name, such as `B2`.
pub fn push_reference(row: u32, column: u32, out: &mut String) {
    fn push_letters(column: u32, out: &mut String) {
        if column >= 26 {
            push_letters(column / 26 - 1, out);
        }
        out.push(char::from(b'A' + (column % 26) as u8));
    }
    push_letters(column, out);
    out.push_str(itoa::Buffer::new().format(row + 1));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_reads_back() {
        for column in 0..MAX_COLUMNS {
            let mut name = String::new();
            push_reference(6, column, &mut name);
            assert_eq!(Area::parse(&name), Some(Area::cell(6, column)));
        }
    }

    #[test]
    fn names_are_no_areas() {
        for text in ["", "A", "7", "A0", "XFE1", "Rate1", "A1:B", "A1048577"] {
            assert_eq!(Area::parse(text), None, "{text}");
        }
    }
}
