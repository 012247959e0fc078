//! HTML's character references.

use foldhash::HashMap;

use crate::ops::{BuildError, Spec};

pub struct Entities {
    /// Each name has its `;`.
    by_name: HashMap<Box<str>, Box<str>>,
    windows_1252: Vec<char>,
}

impl Entities {
    pub fn new(spec: &Spec) -> Result<Self, BuildError> {
        let entries = spec.texts("names")?.iter().zip(spec.texts("texts")?.iter());
        Ok(Self {
            by_name: entries.map(|(name, text)| (name.into(), text.into())).collect(),
            windows_1252: spec.text("windows_1252").unwrap_or_default().chars().take(32).collect(),
        })
    }

    pub fn decode(&self, mut text: &str, out: &mut String) {
        while let Some(at) = memchr::memchr(b'&', text.as_bytes()) {
            out.push_str(&text[..at]);
            text = &text[at + 1..];
            match self.push_reference(text, out) {
                Some(length) => text = &text[length..],
                None => out.push('&'),
            }
        }
        out.push_str(text);
    }

    /// For what follows a `&`. Returns the length that it has decoded.
    fn push_reference(&self, text: &str, out: &mut String) -> Option<usize> {
        let (start, radix) = match text.as_bytes() {
            [b'#', b'x' | b'X', ..] => (2, 16),
            [b'#', ..] => (1, 10),
            _ => (0, 36),
        };
        let digits = text[start..].bytes().map_while(|byte| char::from(byte).to_digit(radix));
        let end = start + digits.clone().count();
        if end == start || !text[end..].starts_with(';') {
            return None;
        }
        if start == 0 {
            out.push_str(self.by_name.get(&text[..=end])?);
        } else {
            out.push(self.numbered(digits.fold(0, |code, digit| code.saturating_mul(radix).saturating_add(digit))));
        }
        Some(end + 1)
    }

    fn numbered(&self, code: u32) -> char {
        let as_windows = self.windows_1252.get(code.wrapping_sub(0x80) as usize).copied();
        as_windows.or(char::from_u32(code)).filter(|&c| c != '\0').unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}
