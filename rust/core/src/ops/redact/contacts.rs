//! E-mail addresses and phone numbers.

use std::ops::Range;

use super::{Place, count_digits, ends_in_word, is_in_word, may_end_number, may_start_number, skip, starts_in_word};
use crate::chars::{Class, chars, decode_last};

const MOST_PHONE_DIGITS: usize = 15;

pub(super) fn email(Place { text, at, done }: Place) -> Option<Range<usize>> {
    let domain = match text[at..] {
        [b'@', ..] => at + 1,
        [b'%', b'4', b'0', ..] => at + 3,
        _ => return None,
    };
    let end = domain + domain_length(&text[domain..])?;
    let (mut start, mut read) = (at, at);
    while let Some(c) = decode_last(&text[done..read]) {
        read -= c.len_utf8();
        if is_in_word(c) || c == '_' {
            start = read;
        } else if !matches!(c, '.' | '%' | '+' | '-' | '\'' | '’') {
            break;
        }
    }
    (start < at).then_some(start..end)
}

fn length_while(text: &[u8], test: impl Fn(char) -> bool) -> usize {
    chars(text).take_while(|&c| test(c)).map(char::len_utf8).sum()
}

/// Up to the last label that can be a top-level domain.
fn domain_length(text: &[u8]) -> Option<usize> {
    // An image such as `logo@2x.png`.
    if matches!(text, [b'0'..=b'9', b'x', b'.', ..]) {
        return None;
    }
    let mut found = None;
    let mut at = 0;
    loop {
        let label = length_while(&text[at..], |c| is_in_word(c) || c == '-');
        at += label + 1;
        if label == 0 || text.get(at - 1) != Some(&b'.') {
            return found;
        }
        found = top_level_length(&text[at..]).map(|length| at + length).or(found);
    }
}

fn top_level_length(text: &[u8]) -> Option<usize> {
    if text.starts_with(b"xn--") {
        let length = skip(text, 4, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        if length > 4 && !starts_in_word(&text[length..]) {
            return Some(length);
        }
    }
    let length = length_while(text, |c| is_in_word(c) && !Class::of(c).is(Class::DIGIT));
    (chars(&text[..length]).nth(1).is_some() && !starts_in_word(&text[length..])).then_some(length)
}

/// As many groups of digits as one number can have.
pub(super) fn international_phone(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    if !matches!(text[at..], [b'+', b'1'..=b'9', ..] | [b'+', b'(', b'1'..=b'9', ..]) || ends_in_word(&text[..at]) {
        return None;
    }
    let mut found = None;
    let mut end = at + 1;
    let mut total = 0;
    for group in 0.. {
        let separator = text.get(end).filter(|byte| b"-. ".contains(byte));
        end += usize::from(separator.is_some());
        let has_brackets = text.get(end) == Some(&b'(');
        end += usize::from(has_brackets);
        let digits = count_digits(&text[end..], MOST_PHONE_DIGITS);
        end += digits;
        if digits == 0 || total + digits > MOST_PHONE_DIGITS || (has_brackets && text.get(end) != Some(&b')')) {
            break;
        }
        end += usize::from(has_brackets);
        // A time zone before a year, or a number with decimals, is shorter than this.
        let is_doubtful = group == 1 && (total > 3 || separator == Some(&b'.'));
        total += digits;
        if total >= if is_doubtful { 11 } else { 8 } && !has_brackets && may_end_number(&text[end..]) {
            found = Some(at..end);
        }
    }
    found
}

pub(super) fn american_phone(Place { text, at, .. }: Place) -> Option<Range<usize>> {
    let are_digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    let (local, after) = text[at..].split_first_chunk::<8>()?;
    let separator = local[3];
    if !are_digits(&local[..3]) || !b"-. ".contains(&separator) || !are_digits(&local[4..]) || !may_end_number(after) {
        return None;
    }
    let before_area = match &text[..at] {
        [before @ .., b'(', a, b, c, b')'] | [before @ .., b'(', a, b, c, b')', b'-' | b' ']
            if are_digits(&[*a, *b, *c]) =>
        {
            before
        }
        [before @ .., a, b, c, first] if *first == separator && separator != b' ' && are_digits(&[*a, *b, *c]) => {
            before
        }
        _ => return None,
    };
    let has_brackets = text[before_area.len()] == b'(';
    let before_country = match before_area {
        [before @ .., b'1', b'-' | b'.' | b' '] => Some(before),
        [before @ .., b'1'] if has_brackets => Some(before),
        _ => None,
    };
    match before_country.filter(|before| may_start_number(before)) {
        Some(before) => Some(before.len()..at + 8),
        None => (has_brackets || may_start_number(before_area)).then_some(before_area.len()..at + 8),
    }
}
