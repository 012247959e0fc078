//! `redact`: some searches in turn, each in what the earlier ones have left.
//!
//! A search is asked about one place at a time, and looks around it. The definition asks about every place; the kernel
//! only about those that its masks pick. Each `Search` says which place of a match it answers to.

mod accounts;
mod contacts;
mod networks;
mod secrets;

use std::ops::Range;

use super::{BuildError, Op, Spec};
use crate::MAX_VALUE_BYTES;
use crate::chars::{Class, decode_first, decode_last};
pub use secrets::NAME_ENDING;

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// The colon of `://`.
    UrlPassword,
    /// `NAME_ENDING` bytes before the name ends.
    NamedSecret,
    /// The start of the word.
    Bearer,
    /// Its start.
    Jwt,
    /// `@` or `%40`.
    Email,
    /// Its start.
    Iban,
    /// Its start.
    Card,
    /// Any of its colons.
    Ipv6,
    /// Its first dot.
    Ipv4,
    /// `+`.
    InternationalPhone,
    /// The seventh digit from its end.
    AmericanPhone,
}

impl Search {
    pub const COUNT: usize = Self::AmericanPhone as usize + 1;

    fn of_kind(kind: &str) -> &'static [Self] {
        match kind {
            "secret" => &[Self::UrlPassword, Self::NamedSecret, Self::Bearer, Self::Jwt],
            "email" => &[Self::Email],
            "iban" => &[Self::Iban],
            "card" => &[Self::Card],
            "ip" => &[Self::Ipv6, Self::Ipv4],
            _ => &[Self::InternationalPhone, Self::AmericanPhone],
        }
    }
}

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    if spec.kind != "redact" {
        return Ok(None);
    }
    let mut searches = Vec::new();
    for (kind, mask) in spec.texts("kinds")?.iter().zip(spec.texts("masks")?.iter()) {
        searches.extend(Search::of_kind(kind).iter().map(|&search| (search, mask.to_owned())));
    }
    Ok(Some(Op::Redact(Box::new(Redact {
        searches,
        secrets: secrets::Names::new(spec.texts("secret_names")?, spec.texts("schemes")?),
        ibans: accounts::Ibans::new(spec.texts("iban_lengths")?),
        cards: accounts::Cards::new(spec.texts("cards")?),
        versions: networks::Versions::new(spec.texts("version_words")?),
    }))))
}

pub struct Redact {
    /// Each with its mask.
    searches: Vec<(Search, String)>,
    secrets: secrets::Names,
    ibans: accounts::Ibans,
    cards: accounts::Cards,
    versions: networks::Versions,
}

/// A place in a stretch of text.
#[derive(Clone, Copy)]
struct Place<'a> {
    text: &'a [u8],
    at: usize,
    /// Where this search's last match ended.
    done: usize,
}

impl Redact {
    pub fn searches(&self) -> impl Iterator<Item = Search> {
        self.searches.iter().map(|&(search, _)| search)
    }

    pub fn secret_names(&self) -> impl Iterator<Item = &[u8]> {
        self.secrets.all()
    }

    pub(super) fn apply(&self, text: &str, out: &mut String) {
        self.mask(text, &|_, among| among.clone().next(), out);
    }

    /// `first_place` gives the first place in a range that a search must be asked about.
    pub fn mask(&self, text: &str, first_place: &impl Fn(Search, Range<usize>) -> Option<usize>, out: &mut String) {
        self.mask_stretch(text, 0..text.len(), &self.searches, first_place, out);
    }

    fn mask_stretch(
        &self,
        text: &str,
        stretch: Range<usize>,
        mut searches: &[(Search, String)],
        first_place: &impl Fn(Search, Range<usize>) -> Option<usize>,
        out: &mut String,
    ) {
        let Range { start, end } = stretch;
        let bytes = &text.as_bytes()[start..end];
        while let [(search, mask), later @ ..] = searches {
            searches = later;
            let (mut done, mut asked) = (0, 0);
            while let Some(at) = first_place(*search, start + asked..end).filter(|_| out.len() <= MAX_VALUE_BYTES) {
                asked = at - start + 1;
                let place = Place { text: bytes, at: at - start, done };
                if let Some(found) = self.find(*search, place).filter(|found| found.start >= done) {
                    self.mask_stretch(text, start + done..start + found.start, later, first_place, out);
                    out.push_str(mask);
                    done = found.end;
                    asked = asked.max(done);
                }
            }
            if done > 0 {
                return self.mask_stretch(text, start + done..end, later, first_place, out);
            }
        }
        out.push_str(&text[start..end]);
    }

    fn find(&self, search: Search, place: Place) -> Option<Range<usize>> {
        match search {
            Search::UrlPassword => secrets::url_password(place),
            Search::NamedSecret => self.secrets.value(place),
            Search::Bearer => secrets::bearer_token(place),
            Search::Jwt => secrets::jwt(place),
            Search::Email => contacts::email(place),
            Search::Iban => self.ibans.find(place),
            Search::Card => self.cards.find(place),
            Search::Ipv6 => networks::ipv6(place),
            Search::Ipv4 => networks::ipv4(place, &self.versions),
            Search::InternationalPhone => contacts::international_phone(place),
            Search::AmericanPhone => contacts::american_phone(place),
        }
    }
}

/// Scripts without spaces do not count, since their words touch whatever stands among them.
#[inline]
fn is_in_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    let class = Class::of(c);
    class.is(Class::LETTER | Class::MARK | Class::DIGIT) && !class.is(Class::UNSPACED)
}

fn ends_in_word(text: &[u8]) -> bool {
    decode_last(text).is_some_and(is_in_word)
}

fn starts_in_word(text: &[u8]) -> bool {
    decode_first(text).is_some_and(is_in_word)
}

fn may_start_number(before: &[u8]) -> bool {
    !ends_in_word(before) && !matches!(before, [.., b'0'..=b'9', b'-' | b'.'])
}

fn may_end_number(after: &[u8]) -> bool {
    !starts_in_word(after) && !matches!(after, [b'-' | b'.', b'0'..=b'9', ..])
}

/// Where the bytes that pass `test` end.
#[inline]
fn skip(text: &[u8], from: usize, test: impl Fn(&u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|byte| test(byte)).count()
}

/// How many digits `text` starts with, up to one more than `most`.
#[inline]
fn count_digits(text: &[u8], most: usize) -> usize {
    text.iter().take(most + 1).take_while(|byte| byte.is_ascii_digit()).count()
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// `text` without the `ending` that it has in any case.
fn without_ending<'a>(text: &'a [u8], ending: &[u8]) -> Option<&'a [u8]> {
    let (rest, last) = text.split_at(text.len().checked_sub(ending.len())?);
    last.eq_ignore_ascii_case(ending).then_some(rest)
}
