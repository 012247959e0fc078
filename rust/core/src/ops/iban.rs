//! An IBAN as it is printed: in groups of four, the last of which may be shorter.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::Texts;

const LENGTHS: RangeInclusive<usize> = 15..=34;
/// Short words can stand in groups of four too.
const LEAST_DIGITS: usize = 10;

/// `lengths` are such as `GB22`.
pub fn lengths_by_country(lengths: &Texts) -> HashMap<[u8; 2], usize> {
    let parse = |text: &str| Some((*text.as_bytes().first_chunk()?, text.get(2..)?.parse().ok()?));
    lengths.iter().filter_map(parse).collect()
}

pub struct GroupedIban {
    /// By country.
    lengths: HashMap<[u8; 2], usize>,
}

impl GroupedIban {
    pub fn new(lengths: &Texts) -> Self {
        Self { lengths: lengths_by_country(lengths) }
    }

    /// The length of the one that `text` starts with. `may_end` says whether an ID can end before some text.
    ///
    /// A word or a number may follow it that looks like one more group. So it ends at its country's length, or
    /// failing that at the last group with a digit.
    pub fn length(&self, text: &[u8], may_end: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let (&[first, second, b'0'..=b'9', b'0'..=b'9'], mut rest) = text.split_first_chunk()? else { return None };
        let country = [first, second].map(|letter| letter.to_ascii_uppercase());
        if !country.iter().all(u8::is_ascii_uppercase) {
            return None;
        }
        let (mut length, mut digits, mut found) = (4, 2, None);
        while length % 4 == 0
            && let Some(next) = rest.strip_prefix(b" ").or_else(|| rest.strip_prefix("\u{a0}".as_bytes()))
        {
            let group = &next[..next.iter().take(5).take_while(|byte| byte.is_ascii_alphanumeric()).count()];
            if !(1..=4).contains(&group.len()) || length + group.len() > *LENGTHS.end() {
                break;
            }
            let group_digits = group.iter().filter(|byte| byte.is_ascii_digit()).count();
            rest = &next[group.len()..];
            length += group.len();
            digits += group_digits;
            if LENGTHS.contains(&length) && digits >= LEAST_DIGITS && may_end(rest) {
                if self.lengths.get(&country) == Some(&length) {
                    return Some(text.len() - rest.len());
                } else if group_digits > 0 {
                    found = Some(text.len() - rest.len());
                }
            }
        }
        found
    }
}
