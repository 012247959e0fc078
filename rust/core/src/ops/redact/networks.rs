//! IP addresses.

use std::net::Ipv6Addr;
use std::ops::Range;

use super::{Place, count_digits, ends_in_word, starts_in_word};
use crate::ops::Texts;

/// An address has at most 45 bytes, and may have a label before it and a port after.
const LONGEST_RUN: usize = 64;

/// The words after which a dotted quad is a version.
pub struct Versions(Vec<Vec<u8>>);

impl Versions {
    pub fn new(words: &Texts) -> Self {
        Self(words.iter().map(Vec::from).collect())
    }

    fn end(&self, text: &[u8]) -> bool {
        let padding = text.iter().rev().take(4).take_while(|byte| b" :=/\"'.".contains(byte)).count();
        let text = &text[..text.len() - padding];
        let word = &text[text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count()..];
        self.0.iter().any(|known| known.eq_ignore_ascii_case(word))
    }
}

pub(super) fn ipv4(Place { text, at, .. }: Place, versions: &Versions) -> Option<Range<usize>> {
    let start = at - text[..at].iter().rev().take(3).take_while(|byte| byte.is_ascii_digit()).count();
    let before = &text[..start];
    if text[at] != b'.' || ends_in_word(before) || matches!(before, [.., b'0'..=b'9', b'.']) {
        return None;
    }
    let mut rest = &text[start..];
    for part in 0..4 {
        rest = if part == 0 { rest } else { rest.strip_prefix(b".")? };
        let digits = rest.split_off(..count_digits(rest, 2))?;
        if digits.is_empty() || digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')) > 255 {
            return None;
        }
    }
    let goes_on = starts_in_word(rest) || matches!(rest, [b'.', b'0'..=b'9', ..]);
    (!goes_on && !versions.end(before)).then_some(start..text.len() - rest.len())
}

pub(super) fn ipv6(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    if text[at] != b':' {
        return None;
    }
    let is_in_run = |byte: &&u8| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.');
    let mut start = at - text[..at].iter().rev().take(LONGEST_RUN).take_while(is_in_run).count();
    let end = at + text[at..].iter().take(LONGEST_RUN + 1).take_while(is_in_run).count();
    let mut address = str::from_utf8(&text[start..end]).ok().filter(|run| run.len() <= LONGEST_RUN)?;
    // The run may begin in a label, as in `src:`, and end in a word.
    if ends_in_word(&text[..start]) || (address.starts_with(':') && !address.starts_with("::")) {
        address = address.split_once(':')?.1;
        start = end - address.len();
    }
    if starts_in_word(&text[end..]) && !address.ends_with('.') {
        address = address.rsplit_once(':')?.0;
    }
    address = address.trim_end_matches('.');
    let (without_port, port) = address.rsplit_once(':')?;
    let may_be_port = port.bytes().all(|byte| byte.is_ascii_digit());
    let found = Some(address).filter(is_ipv6).or(may_be_port.then_some(without_port).filter(is_ipv6))?;
    Some(start..start + found.len())
}

/// Not `dead::beef`, which may be code, nor eight pairs, which are a fingerprint.
fn is_ipv6(text: &&str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
        && text.contains(|c: char| c.is_ascii_digit())
        && !text.split(':').all(|group| group.len() == 2)
}
