//! How one cell is spelt: where it ends, what its text is, and how new text takes its place.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::{Text, any_byte};

pub(super) const QUOTE: u8 = b'"';
pub(super) const BACKSLASH: u8 = b'\\';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// A quote inside a quoted cell is doubled.
    Csv,
    /// A backslash stands before a quote, a separator, a line end or another backslash.
    Backslash,
    /// Every quote is data.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub separator: u8,
    pub quoting: Quoting,
}

impl Dialect {
    /// Text with one value a line.
    pub const PLAIN: Self = Self { separator: b'\n', quoting: Quoting::None };

    /// The position after the spaces at `at`, which may stand on either side of a quoted cell.
    #[inline]
    pub(super) fn past_spaces(self, bytes: &[u8], at: usize) -> usize {
        at + bytes[at..].iter().take_while(|&&byte| byte == b' ' && byte != self.separator).count()
    }

    /// The quote that the cell at `start` begins with.
    #[inline]
    pub(super) fn opening_quote(self, bytes: &[u8], start: usize) -> Option<usize> {
        let at = self.past_spaces(bytes, start);
        (self.quoting != Quoting::None && bytes.get(at) == Some(&QUOTE)).then_some(at)
    }

    /// The first quote after `opening` that is not escaped.
    pub(super) fn closing_quote(self, bytes: &[u8], opening: usize) -> Option<usize> {
        let mut at = opening + 1;
        loop {
            let rest = bytes.get(at..)?;
            let is_escape = if self.quoting == Quoting::Backslash {
                at += memchr2(QUOTE, BACKSLASH, rest)?;
                bytes[at] == BACKSLASH
            } else {
                at += memchr(QUOTE, rest)?;
                bytes.get(at + 1) == Some(&QUOTE)
            };
            if !is_escape {
                return Some(at);
            }
            at += 2;
        }
    }

    #[inline]
    pub(super) fn ends_cell(self, byte: u8) -> bool {
        (byte == self.separator) | (byte == b'\n') | (byte == b'\r')
    }

    /// The end of a cell that is not quoted.
    pub(super) fn bare_end(self, bytes: &[u8], start: usize) -> usize {
        let mut at = start;
        while let Some(offset) = memchr3(self.separator, b'\n', b'\r', &bytes[at..]) {
            let end = at + offset;
            let backslashes = || bytes[at..end].iter().rev().take_while(|&&byte| byte == BACKSLASH).count();
            if self.quoting != Quoting::Backslash || backslashes() % 2 == 0 {
                return end;
            }
            at = end + 1;
        }
        bytes.len()
    }

    /// What stands between the quotes of a whole cell, if it is quoted.
    pub(super) fn inside_quotes(self, cell: &[u8]) -> Option<Range<usize>> {
        let opening = self.opening_quote(cell, 0)?;
        let closing = self.closing_quote(cell, opening)?;
        (self.past_spaces(cell, closing + 1) == cell.len()).then_some(opening + 1..closing)
    }

    pub(super) fn text(self, bytes: &[u8], cell: Range<usize>) -> Text {
        let inside = self.inside_quotes(&bytes[cell.clone()]);
        let escape = match self.quoting {
            Quoting::Backslash => BACKSLASH,
            _ if inside.is_some() => QUOTE,
            _ => return Text::At(cell),
        };
        let range = inside.map_or(cell.clone(), |inside| cell.start + inside.start..cell.start + inside.end);
        let mut rest = &bytes[range.clone()];
        if memchr(escape, rest).is_none() {
            return Text::At(range);
        }
        let mut text = Vec::with_capacity(rest.len());
        while let Some(at) = memchr(escape, rest) {
            let escaped = rest.get(at + 1).filter(|&&next| self.can_escape(next));
            text.extend_from_slice(&rest[..at]);
            text.push(*escaped.unwrap_or(&escape));
            rest = &rest[at + 1 + usize::from(escaped.is_some())..];
        }
        text.extend_from_slice(rest);
        Text::Unescaped(text)
    }

    /// A backslash before anything else is data, as in `C:\temp`.
    fn can_escape(self, byte: u8) -> bool {
        byte == QUOTE || byte == BACKSLASH || self.ends_cell(byte)
    }

    /// Whether a cell can have this text. `is_alone` says that it is its row's only one.
    pub fn can_hold(self, text: &[u8], is_alone: bool) -> bool {
        let would_be_blank_line = is_alone && text.is_empty() && self != Self::PLAIN;
        self.quoting != Quoting::None || !(would_be_blank_line || any_byte(text, |byte| self.ends_cell(byte)))
    }

    /// As `push_cell`, but quicker. `old` must be plain RFC 4180.
    #[inline(always)]
    pub(super) fn push_regular_cell(self, text: &[u8], old: &[u8], out: &mut Vec<u8>) {
        if any_byte(text, |byte| self.ends_cell(byte) | (byte == QUOTE)) {
            out.push(QUOTE);
            self.push_escaped(text, old, false, out);
            return out.push(QUOTE);
        }
        let is_quoted = old.first() == Some(&QUOTE);
        // The quotes are always written and sometimes kept, since a branch on them could not be predicted.
        out.push(QUOTE);
        out.truncate(out.len() - usize::from(!is_quoted));
        out.extend_from_slice(text);
        out.push(QUOTE);
        out.truncate(out.len() - usize::from(!is_quoted));
    }

    /// Appends `text` in the manner of the cell `old`, which is empty for a new cell.
    pub(super) fn push_cell(self, text: &[u8], old: &[u8], out: &mut Vec<u8>) {
        if self.quoting == Quoting::None {
            return out.extend_from_slice(text);
        }
        if self.text(old, 0..old.len()).of(old) == text {
            return out.extend_from_slice(old);
        }
        if let Some(inside) = self.inside_quotes(old) {
            out.extend_from_slice(&old[..inside.start]);
            self.push_escaped(text, old, false, out);
            out.extend_from_slice(&old[inside.end..]);
        } else if !self.can_stay_bare(text, old) {
            out.push(QUOTE);
            self.push_escaped(text, old, false, out);
            out.push(QUOTE);
        } else if self.quoting == Quoting::Backslash {
            self.push_escaped(text, old, true, out);
        } else {
            out.extend_from_slice(text);
        }
    }

    /// A quote, separator or line end goes without quotes only where the old cell had one so, and it reads back the same.
    fn can_stay_bare(self, text: &[u8], old: &[u8]) -> bool {
        let is_new = |byte: u8| text.contains(&byte) && !old.contains(&byte);
        if [QUOTE, self.separator, b'\n', b'\r'].into_iter().any(is_new) {
            return false;
        }
        let opening = self.opening_quote(text, 0).filter(|_| self.quoting == Quoting::Csv);
        opening.is_none_or(|at| match self.closing_quote(text, at) {
            Some(_) => self.inside_quotes(text).is_none(),
            // After spaces a quote need not close, and the old cell's did not.
            None => at > 0 && self.opening_quote(old, 0).is_some_and(|at| self.closing_quote(old, at).is_none()),
        })
    }

    fn push_escaped(self, text: &[u8], old: &[u8], is_bare: bool, out: &mut Vec<u8>) {
        if self.quoting == Quoting::Csv {
            if !has_quote(text) {
                return out.extend_from_slice(text);
            }
            // The room is filled with quotes, so to pass over a place doubles one.
            let mut end = out.len();
            out.resize(end + 2 * text.len(), QUOTE);
            for &byte in text {
                out[end] = byte;
                end += 1 + usize::from(byte == QUOTE);
            }
            return out.truncate(end);
        }
        // Some writers double every backslash, and others only those that would escape something.
        let doubles_all = memchr::memmem::find(old, b"\\\\").is_some() || !old.contains(&BACKSLASH);
        for (at, &byte) in text.iter().enumerate() {
            let is_escaped = match byte {
                BACKSLASH => doubles_all || text.get(at + 1).is_none_or(|&next| self.can_escape(next)),
                _ => byte == QUOTE || (is_bare && self.ends_cell(byte)),
            };
            out.extend(is_escaped.then_some(BACKSLASH));
            out.push(byte);
        }
    }
}

/// The text between the quotes of a regular cell, in which every quote is doubled.
pub(super) fn undoubled(inner: &[u8]) -> Vec<u8> {
    let mut text = vec![0; inner.len()];
    let (mut len, mut is_first_of_two) = (0, false);
    for &byte in inner {
        text[len] = byte;
        is_first_of_two ^= byte == QUOTE;
        len += usize::from(!is_first_of_two);
    }
    text.truncate(len);
    text
}

#[inline]
pub(super) fn has_quote(bytes: &[u8]) -> bool {
    any_byte(bytes, |byte| byte == QUOTE)
}
