//! Passwords and tokens.

use std::ops::Range;

use super::{Place, is_space, skip, without_ending};
use crate::ops::Texts;

/// No name is shorter.
pub const NAME_ENDING: usize = 3;
/// The quotes, backslashes and spaces between a name and its `=` or `:`.
const MOST_PADDING: usize = 3;

pub struct Names {
    names: Vec<Vec<u8>>,
    schemes: Vec<Vec<u8>>,
}

impl Names {
    pub fn new(names: &Texts, schemes: &Texts) -> Self {
        let schemes = schemes.iter().map(|scheme| format!("{scheme} ").into()).collect();
        Self { names: names.iter().map(Vec::from).collect(), schemes }
    }

    pub fn all(&self) -> impl Iterator<Item = &[u8]> {
        self.names.iter().map(Vec::as_slice)
    }

    pub(super) fn value(&self, Place { text, at, done }: Place) -> Option<Range<usize>> {
        let name_end = at + NAME_ENDING;
        let before = text.get(done..name_end)?;
        let padding = text[name_end..].iter().take(MOST_PADDING).take_while(|byte| b"\"'\\ ".contains(byte)).count();
        let separator = match text[name_end + padding..] {
            [b'=', b'>', ..] | [b':', b'=', ..] => 2,
            [b':', b':', ..] => return None,
            [b'=' | b':', ..] => 1,
            _ => return None,
        };
        self.all().find_map(|name| without_ending(before, name))?;

        let mut start = skip(text, name_end + padding + separator, |byte| matches!(byte, b' ' | b'\t'));
        let is_there =
            |scheme: &&Vec<u8>| text[start..].get(..scheme.len()).is_some_and(|word| word.eq_ignore_ascii_case(scheme));
        start += self.schemes.iter().find(is_there).map_or(0, Vec::len);
        let value = match text[start..] {
            [quote @ (b'"' | b'\''), ..] => start + 1..closing_quote(text, start + 1, quote),
            // JSON inside a JSON string.
            [b'\\', quote @ (b'"' | b'\''), ..] => {
                let length = memchr::memmem::find(&text[start + 2..], &[b'\\', quote]);
                start + 2..length.map_or(text.len(), |length| start + 2 + length)
            }
            // An object or a list, whose own names tell.
            [b'{' | b'['] | [b'{' | b'[', b' ' | b'\t'..=b'\r' | b'"' | b'{', ..] => return None,
            // The working directory.
            [b'/', ..] if without_ending(before, b"pwd").is_some() => return None,
            _ => start..bare_end(text, start),
        };
        (!value.is_empty()).then_some(value)
    }
}

/// The end of the text if there is none.
fn closing_quote(text: &[u8], mut at: usize, quote: u8) -> usize {
    while text.get(at).is_some_and(|&byte| byte != quote) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at.min(text.len())
}

/// A password may hold `&`, `;` and `,`, so those end it only where something else begins.
fn bare_end(text: &[u8], start: usize) -> usize {
    let ends_here = |&at: &usize| match text[at] {
        b'&' | b';' | b',' => {
            let name_end = skip(text, at + 1, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
            let is_pair = name_end > at + 1 && matches!(text.get(name_end), Some(b'=' | b':'));
            is_pair || text.get(at + 1).is_none_or(|byte| is_space(byte) || b"\"'\\".contains(byte))
        }
        byte => is_space(&byte),
    };
    let end = (start..text.len()).find(ends_here).unwrap_or(text.len());
    end - text[start..end].iter().rev().take_while(|byte| b")]}\"'\\".contains(byte)).count()
}

pub(super) fn url_password(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    if !text[at..].starts_with(b"://") {
        return None;
    }
    let start = at + 3;
    let authority = &text[start..skip(text, start, |byte| !is_space(byte) && !b"/\"<>".contains(byte))];
    let end = authority.iter().rposition(|&byte| byte == b'@')?;
    let colon = authority[..end].iter().position(|&byte| byte == b':')?;
    (colon + 1 < end).then_some(start + colon + 1..start + end)
}

fn without_full_stops(text: &[u8], range: Range<usize>) -> Range<usize> {
    range.start..range.end - text[range].iter().rev().take_while(|&&byte| byte == b'.').count()
}

pub(super) fn bearer_token(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    const WORD: &[u8] = b"bearer ";
    let start = at + WORD.len();
    if without_ending(text.get(..start)?, WORD)?.last().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let end = skip(text, start, |byte| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(byte));
    let token = without_full_stops(text, start..end);
    // Not `bearer shares`.
    let is_word = text[token.clone()].iter().all(u8::is_ascii_alphabetic);
    (token.len() >= if is_word { 20 } else { 6 }).then_some(token)
}

pub(super) fn jwt(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    // It is how `{"` is encoded.
    if !text[at..].starts_with(b"eyJ") || text[..at].last().is_some_and(is_base64) {
        return None;
    }
    let mut end = skip(text, at, is_base64);
    let mut parts = 1;
    while parts < 5 && text.get(end) == Some(&b'.') {
        end = skip(text, end + 1, is_base64);
        parts += 1;
    }
    (parts >= 3).then(|| without_full_stops(text, at..end))
}
