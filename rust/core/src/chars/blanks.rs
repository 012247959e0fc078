//! The one list of blanks: Unicode's whitespace, and the zero-width spaces. The kernel's screens are made from it.

#[rustfmt::skip]
pub const BLANKS: [char; 28] = [
    '\t', '\n', '\u{B}', '\u{C}', '\r', ' ', '\u{85}', '\u{A0}', '\u{1680}',
    '\u{2000}', '\u{2001}', '\u{2002}', '\u{2003}', '\u{2004}', '\u{2005}', '\u{2006}', '\u{2007}', '\u{2008}', '\u{2009}',
    '\u{200A}', '\u{200B}', '\u{2028}', '\u{2029}', '\u{202F}', '\u{205F}', '\u{2060}', '\u{3000}', '\u{FEFF}',
];

/// How the blanks outside ASCII start that have this first byte.
#[derive(Clone, Copy)]
pub struct BlankStart {
    pub first: u8,
    /// The second byte, if they all have the same.
    pub second: Option<u8>,
}

pub const WIDE_BLANK_STARTS: [BlankStart; 5] = {
    let mut starts = [BlankStart { first: 0, second: None }; 5];
    let mut count = 0;
    let mut index = 0;
    while index < BLANKS.len() {
        let [first, second, ..] = utf8(BLANKS[index]);
        if count > 0 && starts[count - 1].first == first {
            if !matches!(starts[count - 1].second, Some(known) if known == second) {
                starts[count - 1].second = None;
            }
        } else if !first.is_ascii() {
            starts[count] = BlankStart { first, second: Some(second) };
            count += 1;
        }
        index += 1;
    }
    starts
};

/// Its bytes, and then zeros.
pub const fn utf8(c: char) -> [u8; 4] {
    let mut bytes = [0; 4];
    c.encode_utf8(&mut bytes);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chars::Class;

    #[test]
    fn all_whitespace_is_listed() {
        let mut spaces = ('\0'..'\u{10000}').filter(|&c| Class::of(c).is(Class::SPACE));
        assert!(spaces.all(|space| BLANKS.contains(&space)));
    }
}
