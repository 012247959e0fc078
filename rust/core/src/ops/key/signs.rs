//! Which signs carry a meaning where they stand, in text that `fold` has made.
//!
//! The text may be a whole tile: a row's end is not UTF-8, so it stops every search as the end of the text does.
//! Each search stays within the run of digits or signs beside its place, which keeps the time linear.

use crate::chars::{Class, decode_first, decode_last};

/// Stands for the signs after which a word starts, such as `[` and `|`.
pub const OPENER: char = ';';
/// Stands for all other signs, such as `/` and `'`.
pub const TIE: char = '_';
/// A decimal comma, and the bracket of a negative amount, each with how the key writes it.
pub const RESPELT: [(u8, u8); 2] = [(b',', b'.'), (b'(', b'-')];

/// What becomes of so many bytes.
pub enum Verdict {
    Keep(usize),
    Drop(usize),
}

/// A currency sign, or a per cent sign.
pub fn is_unit(c: char) -> bool {
    matches!(c, '$' | '%') || !c.is_ascii() && (matches!(c, '‰' | '‱') || Class::of(c).is(Class::CURRENCY))
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || !c.is_ascii() && !is_unit(c)
}

pub fn is_alphanumeric(c: char) -> bool {
    c.is_ascii_digit() || is_letter(c)
}

/// The verdict on what starts at `at`. With none, letters and digits stay and all else goes.
pub fn verdict(text: &[u8], at: usize) -> Option<Verdict> {
    let c = decode_first(&text[at..])?;
    let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
    let keep_if = |holds: bool| holds.then_some(Verdict::Keep(1));
    match c {
        'a' => is_and(before, after).then_some(Verdict::Drop(3)),
        '+' | '#' => word_ending(before, &text[at..]).map(Verdict::Keep),
        '-' => keep_if(is_minus(before, after) || is_grade(before, after) || is_offset(before, after)),
        '.' | ',' if ends_with_digit(before) => decimal_separator(c, before, after),
        '.' => keep_if(is_leading_point(before, after)),
        '(' => keep_if(opens_negative_amount(before, after)),
        '<' | '>' => {
            let equals = usize::from(after.starts_with(b"="));
            starts_amount(skip(&after[equals..], one_of(" +-"))).then_some(Verdict::Keep(1 + equals))
        }
        _ if is_unit(c) => {
            let is_beside_number =
                ends_with_digit(skip_back(before, one_of(" )"))) || starts_number(skip(after, one_of(" +-(")));
            Some(if is_beside_number { Verdict::Keep(c.len_utf8()) } else { Verdict::Drop(c.len_utf8()) })
        }
        _ => None,
    }
}

/// `and` between two words. `after` follows its first letter.
fn is_and(before: &[u8], after: &[u8]) -> bool {
    let Some(after) = after.strip_prefix(b"nd") else { return false };
    let is_gap = |c| !is_alphanumeric(c);
    let (word_before, word_after) = (skip_back(before, is_gap), skip(after, is_gap));
    word_before.len() < before.len()
        && word_after.len() < after.len()
        && decode_last(word_before).is_some()
        && decode_first(word_after).is_some()
}

/// The length of the `++` in `C++`, or the `#` in `C#`. In `PO# 12` it only says that a number follows.
fn word_ending(before: &[u8], from_sign: &[u8]) -> Option<usize> {
    decode_last(before).filter(|&c| is_letter(c))?;
    let after = skip(from_sign, one_of("+#"));
    let signs = &from_sign[..from_sign.len() - after.len()];
    let ends_word = signs == b"++" || !decode_first(after).is_some_and(is_alphanumeric);
    let is_before_number = signs.ends_with(b"#") && starts_with_digit(skip(after, one_of(" :.-")));
    (ends_word && !is_before_number).then_some(signs.len())
}

/// As in `-5`, and in the spellings of an infinite number and of a duration.
fn is_minus(before: &[u8], after: &[u8]) -> bool {
    let is_infinity = after.strip_prefix(b"inf").is_some_and(|rest| decode_first(rest).is_none());
    let is_duration = after.strip_prefix(b"pt").is_some_and(starts_with_digit);
    starts_word(before) && (starts_amount(after) || is_infinity || is_duration)
}

/// As in `B-`.
fn is_grade(before: &[u8], after: &[u8]) -> bool {
    decode_last(before).is_some_and(is_letter)
        && decode_first(skip(after, |c| c.is_ascii() && !c.is_ascii_alphanumeric())).is_none()
}

/// As in `12:00:00-05:00` and `UTC-5`, but not in the range `09:00-11:00`.
fn is_offset(before: &[u8], after: &[u8]) -> bool {
    if before.ends_with(b"utc") || before.ends_with(b"gmt") {
        return starts_with_digit(after);
    }
    let Some(offset) = offset_at(after) else { return false };
    let (mut rest, mut last) = split_digits_back(before);
    if let [time @ .., b'.' | b','] = rest
        && !last.is_empty()
    {
        (rest, last) = split_digits_back(time);
    }
    let follows_date = |text: &[u8]| text.strip_suffix(b"t").is_some_and(ends_with_digit);
    match (rest.strip_suffix(b":").map(split_digits_back), last) {
        (None, _) => matches!(last.len(), 4 | 6) && follows_date(rest),
        (Some((earlier, [_, _])), [_, _]) if earlier.ends_with(b":") || follows_date(earlier) => true,
        // Without a date or seconds, it is an offset only if it cannot be a later time.
        (Some((_, &[tens, hours])), &[first, second]) => offset <= [tens, hours, first, second],
        _ => false,
    }
}

/// The four digits of an offset that `text` starts with.
fn offset_at(text: &[u8]) -> Option<[u8; 4]> {
    let (digits, rest) = match split_digits(text) {
        (&[a, b, c, d], rest) => ([a, b, c, d], rest),
        (&[a, b], [b':', rest @ ..]) if starts_with_digit(rest) => match split_digits(rest) {
            (&[c, d], rest) => ([a, b, c, d], rest),
            _ => return None,
        },
        (&[a, b], rest) => ([a, b, b'0', b'0'], rest),
        _ => return None,
    };
    let has_seconds = rest.strip_prefix(b":").is_some_and(starts_with_digit);
    (digits <= *b"1400" && matches!(&digits[2..], b"00" | b"30" | b"45") && !has_seconds).then_some(digits)
}

/// A number's only `.` or `,`. After a value that is a whole number, it goes with its zeros.
fn decimal_separator(separator: char, before: &[u8], after: &[u8]) -> Option<Verdict> {
    let (earlier, _) = split_digits_back(before);
    let (fraction, later) = split_digits(after);
    let is_second = matches!(earlier, [.., b'0'..=b'9', b'.' | b',']);
    let may_be_thousands = fraction.len() == 3;
    if fraction.is_empty() || is_second || starts_separator(later) || separator == ',' && may_be_thousands {
        return None;
    }
    let is_blank = |c| !is_alphanumeric(c) && !is_unit(c) && !matches!(c, '<' | '>');
    let is_whole_number = !may_be_thousands
        && fraction.iter().all(|&digit| digit == b'0')
        && decode_last(skip_back(earlier, is_blank)).is_none()
        && decode_first(skip(later, is_blank)).is_none();
    Some(if is_whole_number { Verdict::Drop(1 + fraction.len()) } else { Verdict::Keep(1) })
}

/// As in `.5` and `-.5`.
fn is_leading_point(before: &[u8], after: &[u8]) -> bool {
    let (fraction, later) = split_digits(after);
    let before_sign = match before {
        [earlier @ .., b'-' | b'+'] => earlier,
        _ => before,
    };
    !fraction.is_empty() && !starts_separator(later) && starts_word(before_sign)
}

/// Whether the whole value is a number in brackets, as accountants write `(1,250.00)`.
fn opens_negative_amount(before: &[u8], after: &[u8]) -> bool {
    let is_padding = |c| c == ' ' || is_unit(c);
    let number = skip(after, is_padding);
    if decode_last(skip_back(before, is_padding)).is_some() || !starts_number(number) {
        return false;
    }
    let mut rest = split_digits(number).1;
    while let [separator @ (b' ' | b'.' | b','), group @ ..] = rest {
        let (digits, later) = split_digits(group);
        // India groups by twos.
        if digits.len() != 3 && (*separator, digits.len()) != (b',', 2) {
            break;
        }
        rest = later;
    }
    if starts_separator(rest) {
        rest = split_digits(&rest[1..]).1;
    }
    skip(rest, is_padding).strip_prefix(b")").is_some_and(|rest| decode_first(skip(rest, is_padding)).is_none())
}

/// Whether a word can start after `before`. A quote or a currency sign may come first, but `5'-6` is one word.
fn starts_word(before: &[u8]) -> bool {
    let last = decode_last(skip_back(before, |c| c == TIE || c == ')' || is_unit(c)));
    last.is_none_or(|c| c == OPENER || " (=:,<>".contains(c))
}

/// A number, perhaps after a currency sign.
fn starts_amount(text: &[u8]) -> bool {
    match decode_first(text).filter(|&c| is_unit(c)) {
        Some(unit) => starts_number(skip(&text[unit.len_utf8()..], one_of(" "))),
        None => starts_number(text),
    }
}

fn starts_number(text: &[u8]) -> bool {
    starts_with_digit(text.strip_prefix(b".").unwrap_or(text))
}

fn starts_separator(text: &[u8]) -> bool {
    matches!(text, [b'.' | b',', b'0'..=b'9', ..])
}

fn starts_with_digit(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_digit)
}

fn ends_with_digit(text: &[u8]) -> bool {
    text.last().is_some_and(u8::is_ascii_digit)
}

/// The digits at the start, and the rest.
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// The rest, and the digits at the end.
fn split_digits_back(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count())
}

#[inline(always)]
fn one_of(signs: &'static str) -> impl Fn(char) -> bool {
    move |c| signs.bytes().any(|sign| char::from(sign) == c)
}

#[inline(always)]
fn skip(mut text: &[u8], goes: impl Fn(char) -> bool) -> &[u8] {
    while let Some(c) = decode_first(text).filter(|&c| goes(c)) {
        text = &text[c.len_utf8()..];
    }
    text
}

#[inline(always)]
fn skip_back(mut text: &[u8], goes: impl Fn(char) -> bool) -> &[u8] {
    while let Some(c) = decode_last(text).filter(|&c| goes(c)) {
        text = &text[..text.len() - c.len_utf8()];
    }
    text
}
