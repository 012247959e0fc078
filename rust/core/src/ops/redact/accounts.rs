//! IBANs and payment cards. Both have check digits.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;

use super::{Place, count_digits, ends_in_word, may_end_number, may_start_number, starts_in_word};
use crate::ops::Texts;
use crate::ops::iban::lengths_by_country;

pub struct Ibans(HashMap<[u8; 2], usize>);

impl Ibans {
    pub fn new(lengths: &Texts) -> Self {
        Self(lengths_by_country(lengths))
    }

    pub(super) fn find(&self, Place { text, at, .. }: Place) -> Option<Range<usize>> {
        let opening @ &[first, second, b'0'..=b'9', b'0'..=b'9'] = text[at..].first_chunk()? else { return None };
        let length = *self.0.get(&[first, second].map(|letter| letter.to_ascii_uppercase()))?;
        if ends_in_word(&text[..at]) {
            return None;
        }
        // The check reads each letter as two digits, and the opening last.
        let add = |remainder: u32, &byte: &u8| {
            let value = char::from(byte).to_digit(36)?;
            Some((remainder * if value < 10 { 10 } else { 100 } + value) % 97)
        };
        let mut rest = &text[at + 4..];
        let mut remainder = 0;
        for count in 4..length {
            rest = match rest {
                [b' ' | b'-', after @ ..] | [0xC2, 0xA0, after @ ..] if count % 4 == 0 => after,
                _ => rest,
            };
            remainder = add(remainder, rest.split_off_first()?)?;
        }
        (opening.iter().try_fold(remainder, add)? == 1 && !starts_in_word(rest)).then_some(at..text.len() - rest.len())
    }
}

const MOST_CARD_DIGITS: usize = 19;
/// The digits in each group, as cards are printed.
const LAYOUTS: [&[RangeInclusive<usize>]; 4] =
    [&[13..=19], &[4..=4, 4..=4, 4..=4, 4..=4, 1..=3], &[4..=4, 4..=4, 4..=4, 1..=4], &[4..=4, 6..=6, 4..=5]];

struct Network {
    prefixes: RangeInclusive<Vec<u8>>,
    lengths: Vec<usize>,
}

pub struct Cards(Vec<Network>);

impl Cards {
    /// Each of `networks` is such as `51 55 16`: the lowest and highest prefix, then the lengths.
    pub fn new(networks: &Texts) -> Self {
        let parse = |network: &str| {
            let mut words = network.split(' ');
            let prefixes = words.next()?.into()..=words.next()?.into();
            Some(Network { prefixes, lengths: words.flat_map(str::parse).collect() })
        };
        Self(networks.iter().filter_map(parse).collect())
    }

    pub(super) fn find(&self, Place { text, at, .. }: Place) -> Option<Range<usize>> {
        // Generated names such as `blk_-4980916519894289629` pass the check one time in ten.
        let is_in_name = matches!(text[..at], [.., b'_'] | [.., b'_', b'-']);
        if count_digits(&text[at..], 3) < 4 || is_in_name || !may_start_number(&text[..at]) {
            return None;
        }
        LAYOUTS.iter().find_map(|layout| Some(at..at + self.length_in(layout, &text[at..])?))
    }

    fn length_in(&self, layout: &[RangeInclusive<usize>], text: &[u8]) -> Option<usize> {
        let mut digits = [0; MOST_CARD_DIGITS];
        let mut count = 0;
        let mut rest = text;
        for (group, lengths) in layout.iter().enumerate() {
            if group > 0 {
                rest.split_off_first()
                    .filter(|&&separator| matches!(separator, b' ' | b'-') && separator == text[4])?;
            }
            let length = Some(count_digits(rest, MOST_CARD_DIGITS)).filter(|length| lengths.contains(length))?;
            digits[count..count + length].copy_from_slice(rest.split_off(..length)?);
            count += length;
        }
        (may_end_number(rest) && self.is_card(&digits[..count])).then_some(text.len() - rest.len())
    }

    fn is_card(&self, digits: &[u8]) -> bool {
        let is_issued = |Network { prefixes, lengths }: &Network| {
            let prefix = &digits[..prefixes.start().len()];
            lengths.contains(&digits.len()) && prefixes.start()[..] <= *prefix && *prefix <= prefixes.end()[..]
        };
        // Luhn's check.
        let weighed = digits.iter().rev().enumerate().map(|(place, digit)| u32::from(digit - b'0') << (place % 2));
        weighed.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0 && self.0.iter().any(is_issued)
    }
}
