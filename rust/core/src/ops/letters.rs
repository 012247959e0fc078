//! `fold_latin`, `transliterate`, `to_ascii` and `normalize`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use any_ascii::any_ascii_char;
use unicode_normalization::UnicodeNormalization;

use super::{BuildError, Context, MapOp, Op, Spec, base_class, case, compose};
use crate::MAX_VALUE_BYTES;
use crate::chars::Class;

pub(super) fn build(spec: &Spec) -> Result<Option<Op>, BuildError> {
    let respell = |reach| {
        let chars = spec.text("respelt").unwrap_or_default().chars();
        let spellings = spec.texts("spellings").into_iter().flat_map(|texts| texts.iter().map(String::from));
        Op::map(Respell { reach, overrides: chars.zip(spellings).collect() })
    };
    Ok(Some(match spec.kind.as_str() {
        "fold_latin" => respell(Reach::Latin),
        "transliterate" => respell(Reach::Alphabets),
        "to_ascii" => respell(Reach::Everything),
        "normalize" => {
            let form = spec.text("form").unwrap_or("NFC");
            Op::map(Normalize { compatible: form.contains('K'), composed: form.ends_with('C') })
        }
        _ => return Ok(None),
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Latin,
    /// Latin, Cyrillic and Greek.
    Alphabets,
    Everything,
}

pub(super) struct Respell {
    reach: Reach,
    overrides: BTreeMap<char, String>,
}

impl Respell {
    pub(super) fn fold_latin() -> Self {
        Self { reach: Reach::Latin, overrides: BTreeMap::new() }
    }

    /// The spelling of `c` if it is overridden or a letter within reach. Its marks go with it.
    fn letter_spelling(&self, c: char, class: Class) -> Option<Cow<'_, str>> {
        if let Some(spelling) = self.overrides.get(&c) {
            return Some(Cow::Borrowed(spelling));
        }
        let beyond_latin = self.reach != Reach::Latin && class.is(Class::CYRILLIC_OR_GREEK_LETTER);
        if !beyond_latin && !class.is(Class::LATIN_LETTER) {
            return None;
        }
        if matches!(c, 'ъ' | 'ь' | 'Ъ' | 'Ь') {
            return Some(Cow::Borrowed(""));
        }
        let whole = any_ascii_char(c);
        let letters = if whole.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            Cow::Borrowed(whole)
        } else {
            whole.chars().filter(char::is_ascii_alphabetic).collect()
        };
        Some(letters).filter(|letters| !letters.is_empty())
    }

    fn other_spelling(&self, c: char) -> Option<Cow<'_, str>> {
        let spelling = any_ascii_char(c);
        let is_lost_space = c.is_whitespace() && !spelling.starts_with(char::is_whitespace);
        (self.reach == Reach::Everything).then_some(Cow::Borrowed(if is_lost_space { " " } else { spelling }))
    }

    /// Whether `c` is an upsilon that can end ου, αυ or ευ. A diaeresis says that it does not.
    fn ends_digraph(&self, c: char) -> bool {
        self.reach != Reach::Latin
            && matches!(c, '\u{370}'..'\u{400}' | '\u{1F00}'..'\u{2000}')
            && matches!([c].into_iter().nfd().next(), Some('υ' | 'Υ'))
            && !has_part(c, '\u{308}')
            && !self.overrides.contains_key(&c)
    }

    /// What must stand between a digit and `c`, so that the two do not become one number.
    fn parting(&self, c: char) -> Option<char> {
        let parting = match c {
            '¼'..='¾' | '⅐'..='⅟' | '↉' => ' ',
            '¹' | '²' | '³' | '⁰' | '⁴'..='⁻' => '^',
            _ => return None,
        };
        (self.reach == Reach::Everything && !self.overrides.contains_key(&c)).then_some(parting)
    }
}

fn has_part(c: char, part: char) -> bool {
    [c].into_iter().nfd().any(|found| found == part)
}

fn is_long_capital(class: Class, spelling: &str) -> bool {
    class.is(Class::CAPITAL) && spelling.chars().nth(1).is_some()
}

impl MapOp for Respell {
    fn map(&self, text: &str, out: &mut String) {
        let mut drops_marks = false;
        for (at, c) in text.char_indices() {
            let class = Class::of(c);
            if class.is(Class::MARK) && drops_marks && !self.overrides.contains_key(&c) {
                continue;
            }
            let letter = self.letter_spelling(c, class);
            if !class.is(Class::MARK) {
                drops_marks = letter.is_some();
            }
            let Some(spelling) = letter.or_else(|| self.other_spelling(c)) else {
                out.push(c);
                continue;
            };
            let before = text[..at].chars().rev();
            let in_capitals = || {
                let next = base_class(text[at + c.len_utf8()..].chars());
                (if next.is(Class::LETTER) { next } else { base_class(before.clone()) }).is(Class::CAPITAL)
            };
            out.extend(self.parting(c).filter(|_| base_class(before.clone()).is(Class::DIGIT)));
            match before.clone().next().filter(|_| self.ends_digraph(c)) {
                Some('ο' | 'Ο') => out.push(if class.is(Class::CAPITAL) { 'U' } else { 'u' }),
                Some('α' | 'Α' | 'ε' | 'Ε') => out.push(if class.is(Class::CAPITAL) { 'V' } else { 'v' }),
                _ if is_long_capital(class, &spelling) && in_capitals() => case::push_upper(&spelling, out),
                _ => out.push_str(&spelling),
            }
            if out.len() > MAX_VALUE_BYTES {
                return;
            }
        }
    }

    fn context(&self, c: char) -> Context {
        let class = Class::of(c);
        let spelling = self.letter_spelling(c, class).or_else(|| self.other_spelling(c)).unwrap_or_default();
        if class.is(Class::MARK) {
            Context::Base
        } else if is_long_capital(class, &spelling) || self.ends_digraph(c) || self.parting(c).is_some() {
            Context::Neighbours
        } else {
            Context::None
        }
    }
}

pub(crate) const COMPOSE: Normalize = Normalize { compatible: false, composed: true };
pub(super) const COMPATIBLE: Normalize = Normalize { compatible: true, composed: true };

pub(crate) struct Normalize {
    compatible: bool,
    composed: bool,
}

impl MapOp for Normalize {
    fn map(&self, text: &str, out: &mut String) {
        match (self.compatible, self.composed) {
            _ if text.is_ascii() => out.push_str(text),
            (false, true) => out.push_str(&compose(text)),
            (false, false) => out.extend(text.nfd()),
            (true, true) => out.extend(text.nfkc()),
            (true, false) => out.extend(text.nfkd()),
        }
    }

    /// A character stands apart if it begins with one that never joins, or swaps with, what precedes it.
    fn context(&self, c: char) -> Context {
        let alone = [c].into_iter();
        let first = if self.compatible { alone.nfkd().next() } else { alone.nfd().next() };
        if first.is_some_and(|first| Class::of(first).is(Class::COMPOSED)) { Context::None } else { Context::Base }
    }

    fn composes(&self) -> bool {
        false
    }
}
